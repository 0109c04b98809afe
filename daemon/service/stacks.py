"""Splitting a stack at its separator sheets, and joining it again."""

from itertools import groupby

from scanward.daemon.model.document import Document
from scanward.daemon.model.errors import UsageError
from scanward.daemon.model.page import Page, PageKey, Source
from scanward.daemon.service.arranging import arranging, record
from scanward.daemon.service.core import Service
from scanward.daemon.service.page_lists import PageLists


async def split_at_separators(service: Service, id: int) -> None:
    """The first part keeps the document's id. Every part records which pages of the original were separators."""
    async with arranging(service, [id]) as (pages, lists):
        if service.store.queue.task_of(id) != "split":
            return
        stack = pages.documents[id]
        stack.progress.stack = "checked"
        sheets = [pages.pages[key] for key in pages.keys(id)]
        runs = [list(run) for is_separator, run in groupby(sheets, _is_separator) if not is_separator]
        # A duplex scanner also scans the separator's back.
        parts = [run for run in runs if not all(map(_is_blank, run))]
        for part in parts or [sheets]:
            part_id = pages.new_document(stack) if lists else id
            lists[part_id] = [page.key for page in part]
        kept = {key for keys in lists.values() for key in keys}
        left_out = [page.source.index for page in sheets if page.key not in kept]
        for part_id in lists:
            pages.documents[part_id].progress.separators = list(left_out)


def _is_blank(page: Page) -> bool:
    return page.evidence.kind == "blank" and not page.edits


def _is_separator(page: Page) -> bool:
    return page.evidence.is_separator and not page.edits


async def join(service: Service, id: int) -> int:
    """Put a stack's parts and separators together, and return the id of the whole. Deleted parts stay deleted."""
    named = service.store.documents.get(id)
    ids = [part.id for part in service.store.documents.with_hash(named.arrival.sha256) if _is_live_part(part)]
    if not named.progress.separators or not ids:
        raise UsageError(f"document {id} is not part of a stack that was split and is still there.")
    async with arranging(service, ids) as (pages, lists):
        if not all(map(_is_live_part, pages.documents.values())):
            raise UsageError("the stack has just changed. Look at it again.")
        whole = pages.documents[ids[0]]
        keys = list(dict.fromkeys(key for part in ids for key in pages.keys(part)))
        lists |= {part: [] for part in ids}
        lists[whole.id] = _with_separators(pages, keys, named)
        record(service, pages, lists)
        whole.progress.stack, whole.progress.separators = "joined", []
    return whole.id


def _is_live_part(document: Document) -> bool:
    return bool(document.progress.separators) and not document.owner.deleted


def _with_separators(pages: PageLists, keys: list[PageKey], part: Document) -> list[PageKey]:
    sha256 = part.arrival.sha256
    waiting = [(sha256, index) for index in part.progress.separators if (sha256, index) not in keys]
    for _, index in waiting:
        pages.pages.setdefault((sha256, index), Page(0, Source.of(part.files.original, index), wanted="reading"))
    whole = []
    for key in keys:
        while waiting and key[0] == sha256 and waiting[0] < key:
            whole.append(waiting.pop(0))
        whole.append(key)
    return whole + waiting
