"""Splitting, merging and reordering documents. No page is read again, and each takes its corrections along."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from itertools import chain, pairwise

from scanward.daemon.model.changes import Change, Unopened
from scanward.daemon.model.document import Document, KeptFile
from scanward.daemon.model.errors import UsageError
from scanward.daemon.model.findings import OF_ARRIVAL
from scanward.daemon.model.owing import paid
from scanward.daemon.model.page import PageKey
from scanward.daemon.service.core import Service, next_time, require_alive
from scanward.daemon.service.details import change_details
from scanward.daemon.service.learning import unique
from scanward.daemon.service.page_lists import PageLists

Lists = dict[int, list[PageKey]]


@asynccontextmanager
async def arranging(service: Service, ids: list[int]) -> AsyncIterator[tuple[PageLists, Lists]]:
    """Yields some documents' pages and an empty `Lists`, which the body fills in without awaiting.

    Afterwards each document in it is given its list.
    """
    async with service.securing(ids):
        lists: Lists = {}
        pages = PageLists(service, [service.document(id) for id in ids])
        yield pages, lists
        if lists:
            pages.give(lists)


def record(service: Service, pages: PageLists, lists: Lists, *, is_of_one_paper: bool = False) -> Change:
    """Put an arrangement into the history of its first document, and return that step.

    That document gains the labels and details of those that it absorbs.
    """
    first = pages.documents[next(iter(lists))]
    require_one_owner(pages, list(lists))
    ended = first.findings_with("several_documents")
    first.set_findings("several_documents", [])
    time = max(next_time(document) for document in pages.documents.values())
    change = Change("arrangement", time, page_lists={id: pages.keys(id) for id in lists})
    change.separators = first.progress.separators
    change.findings, change.is_of_one_paper = ended, is_of_one_paper
    change.labels = first.owner.labels
    absorbed = [pages.documents[id] for id, keys in lists.items() if not keys]
    _absorb(service, first, absorbed, change)
    change.labels_after = first.owner.labels
    service.remember(first, change)
    first.owner.edited = time
    first.progress.may_be_several = False
    if first.progress.stack == "unchecked":
        first.progress.stack = "checked"
    return change


def require_one_owner(pages: PageLists, ids: list[int]) -> None:
    """Refuse to move pages from one owner to another."""
    if len({pages.documents[id].owner.user for id in ids}) > 1:
        raise UsageError("these documents have different owners. Give them the same one first.")


def _absorb(service: Service, first: Document, absorbed: list[Document], change: Change) -> None:
    """Give the first document what the absorbed ones had, and note in `change` how it was before.

    Where several have a detail that the owner set, the earliest in the list wins.
    """
    gained: dict[str, str | bool | None] = {}
    for document in reversed(absorbed):
        gained |= document.owner.details
    new = {key: value for key, value in gained.items() if key not in first.owner.details}
    if new.get("paid") and any(paid(each) is False for each in (first, *absorbed)):
        del new["paid"]  # one paper's payment does not pay another's bill
    new.pop("keep", None)
    keep = _keep_of_all([first, *absorbed], is_one_paper=change.is_of_one_paper)
    if keep != first.owner.details.get("keep"):
        new["keep"] = keep
    change_details(service.store, first, new, change)
    first.owner.labels = unique([label for each in (first, *absorbed) for label in each.owner.labels])
    if absorbed:
        change.imported, change.mails = dict(first.arrival.imported), list(first.arrival.mails)
        change.comments = first.owner.comments
        change.kept_originals = [each.original for each in first.arrival.kept_files]
    for document in absorbed:
        first.take_in(document)
        first.add_findings(document.findings_with(*OF_ARRIVAL))


def _keep_of_all(documents: list[Document], *, is_one_paper: bool) -> bool | None:
    """Give the owner's word on keeping the paper of documents that become one. None leaves it to Scanward.

    That one paper may go says nothing of another, which may be a will.
    """
    decisions = {each.owner.details.get("keep") for each in documents}
    if True in decisions:
        return True
    may_go = False in decisions if is_one_paper else decisions == {False}
    return False if may_go else None


async def split(service: Service, id: int, before: list[int]) -> list[int]:
    """Start a new document before each of these pages. Returns the parts' ids; the first keeps its own."""
    async with arranging(service, [id]) as (pages, lists):
        keys = _keys_of(pages, id)
        if not before or not all(1 < number <= len(keys) for number in before):
            raise UsageError(f"`before` should name pages from 2 to {len(keys)}, the last of document {id}.")
        for start, end in pairwise([1, *sorted(set(before)), len(keys) + 1]):
            part_id = pages.new_document(pages.documents[id]) if lists else id
            lists[part_id] = keys[start - 1 : end - 1]
        record(service, pages, lists)
    return list(lists)


async def merge(service: Service, ids: list[int], *, is_duplex: bool = False, is_one_paper: bool = False) -> int:
    """Put documents together in the first. With `is_duplex`, the second holds the backs, last first."""
    if len(set(ids)) != len(ids) or len(ids) < 2 or (is_duplex and len(ids) > 2):
        raise UsageError("name two different documents to collate, or two or more to merge.")
    async with arranging(service, ids) as (pages, lists):
        parts = [_keys_of(pages, id) for id in ids]
        keys = collated(*parts) if is_duplex else list(chain(*parts))
        if len(set(keys)) < len(keys):
            raise UsageError("these documents hold some of the same pages. Remove those from one of them first.")
        lists |= {id: [] for id in ids}
        lists[ids[0]] = keys
        record(service, pages, lists, is_of_one_paper=is_duplex or is_one_paper)
        if is_duplex:
            pages.documents[ids[0]].set_findings("not_collated", [])
            note_backs(pages.documents[ids[0]], *parts)
    return ids[0]


async def replace_scan(service: Service, id: int, better: int) -> None:
    """Give a document the pages of a better scan of its paper. Its details stay, and its own pages are set aside."""
    if id == better:
        raise UsageError("name the poor scan, and then the better one.")
    async with arranging(service, [id, better]) as (pages, lists):
        document = pages.documents[id]
        require_alive(document)
        lists |= {id: _keys_of(pages, better), better: []}
        ended = document.findings_with(*OF_ARRIVAL)
        document.findings = [each for each in document.findings if each not in ended]
        step = record(service, pages, lists, is_of_one_paper=True)
        step.findings += ended
        step.new_name = pages.documents[better].name
        if any(pages.pages[key].evidence.medium != "digital" for key in lists[id]):
            step.fed_again = pages.keys(id)
        if not pages.keys(id):
            step.unopened = Unopened(document.files.original, document.progress.opening_error)
            document.arrival.kept_files.append(KeptFile(document.files.original, document.arrival.name))
        document.progress.opening, document.progress.opening_error, document.progress.fault = "done", None, None


async def reorder(service: Service, id: int, numbers: list[int]) -> None:
    """Keep these pages, in this order. The others are set aside, and an undo brings them back."""
    async with arranging(service, [id]) as (pages, lists):
        keys = _keys_of(pages, id)
        if not numbers or len(set(numbers)) < len(numbers) or not all(1 <= each <= len(keys) for each in numbers):
            raise UsageError(f"`pages` should name one or more of the pages 1 to {len(keys)}, each once.")
        if numbers != list(range(1, len(keys) + 1)):
            lists[id] = [keys[number - 1] for number in numbers]
            record(service, pages, lists)


def _keys_of(pages: PageLists, id: int) -> list[PageKey]:
    require_alive(pages.documents[id])
    if not (keys := pages.keys(id)):
        raise UsageError(f"document {id} has no pages yet. Wait until it has been opened.")
    return keys


def collated(fronts: list[PageKey], backs: list[PageKey]) -> list[PageKey]:
    """Each front with its back. The backs were scanned last first."""
    if len(fronts) != len(backs):
        raise UsageError(f"there are {len(fronts)} fronts and {len(backs)} backs. Scan the missing side, or merge.")
    return list(chain(*zip(fronts, reversed(backs), strict=True)))


def note_backs(document: Document, fronts: list[PageKey], backs: list[PageKey]) -> None:
    """Note which page of a collated document is the back of which, so that the pile counts each sheet once."""
    pairs = zip(reversed(backs), fronts, strict=True)
    document.arrival.backs = list(dict.fromkeys([*document.arrival.backs, *pairs]))
