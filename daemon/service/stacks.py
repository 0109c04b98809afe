"""Splitting a stack at its separator sheets or where its documents begin, and joining it again."""

from itertools import groupby, pairwise

from scanward.daemon.model.document import Document, KeptFile
from scanward.daemon.model.errors import UsageError
from scanward.daemon.model.findings import Finding
from scanward.daemon.model.heads import Head
from scanward.daemon.model.page import Page, PageKey, Source
from scanward.daemon.model.sources import is_same_source
from scanward.daemon.service.arranging import arranging, record
from scanward.daemon.service.core import Service
from scanward.daemon.service.page_lists import PageLists


async def split_at_separators(service: Service, id: int) -> None:
    """The first part keeps the document's id. Every part records which pages of the original were separators."""
    async with arranging(service, [id]) as (pages, lists):
        if not service.store.queue.has(id, "split"):
            return
        stack = pages.documents[id]
        stack.progress.stack, stack.progress.may_be_several = "checked", False
        sheets = [pages.pages[key] for key in pages.keys(id)]
        runs = [list(run) for is_separator, run in groupby(sheets, _is_separator) if not is_separator]
        # A duplex scanner also scans the separator's back.
        parts = [run[1:] if run[0] is not sheets[0] and _is_blank(run[0]) else run for run in runs]
        parts = [part for part in parts if not all(map(_is_blank, part))]
        for part in parts or [sheets]:
            part_id = pages.new_document(stack) if lists else id
            lists[part_id] = [page.key for page in part]
        kept = {key for keys in lists.values() for key in keys}
        left_out = [
            page.source.index for page in sheets if page.key not in kept and page.key[0] == stack.arrival.sha256
        ]
        for part_id in lists:
            pages.documents[part_id].progress.separators = list(left_out)


async def split_as_found(service: Service, id: int, heads: list[Head], cut_out: list[Source]) -> None:
    """Split where it is sure, as a step that can be undone, and ask about the rest.

    `cut_out` are the receipts of a single page, which is set aside for them.
    Where files are kept whole, the receipts become pages, and every beginning is asked about.
    """
    async with arranging(service, [id]) as (pages, lists):
        if not service.store.queue.has(id, "split"):
            return
        stack, keys = pages.documents[id], pages.keys(id)
        stack.progress.may_be_several = False
        sure, unsure = beginnings(heads)
        made = [Page(0, source, wanted="reading") for source in cut_out if not pages.pages[keys[0]].edits]
        if made:
            pages.pages |= {page.key: page for page in made}
            stack.arrival.kept_files.append(KeptFile(stack.files.original, stack.name))
            keys, sure = [page.key for page in made], list(range(2, len(made) + 1))
        if service.keeps_files_whole:
            sure, unsure = [], sorted(sure + unsure)
        for start, end in pairwise([1, *sure, len(keys) + 1]):
            lists[pages.new_document(stack) if lists else id] = keys[start - 1 : end - 1]
        if sure or made:
            step = record(service, pages, lists)
            step.made = [page.key for page in made]
            step.fed_again = pages.keys(id) if made else []
        for part_id, part in lists.items():
            doubted = [part.index(keys[number - 1]) + 1 for number in unsure if keys[number - 1] in part]
            pages.documents[part_id].add_findings(_question(doubted))
        if not (sure or made):
            lists.clear()
            service.commit(stack, refile=True)


def beginnings(heads: list[Head]) -> tuple[list[int], list[int]]:
    """The pages at which another document surely begins, and those at which one may."""
    sure, unsure = [], []
    first = heads[0] if heads else Head(0)
    for before, head in pairwise(heads):
        if not head.may_begin:
            continue
        has_both = head.has_letterhead and first.has_letterhead
        has_another_date = bool(head.date and first.date and head.date != first.date)
        is_another = has_both and not is_same_source(list(first.source_keys), list(head.source_keys))
        # Another firm may mention the first one too, so a sure letterhead is still asked about.
        is_linked = head.goes_on_from(first)
        seems_to_go_on = (has_both and not is_another) or (is_linked and not head.is_sure)
        if seems_to_go_on and not (head.number or (has_another_date and not is_another)):
            continue
        is_unfinished = bool(before.number and before.number != before.total)
        is_numbered_anew = head.number == 1 and has_both and (is_another or has_another_date)
        if is_numbered_anew or (is_another and head.is_sure and not (is_unfinished or is_linked)):
            sure.append(head.page)
        elif is_another or not is_unfinished:
            unsure.append(head.page)
        first = head if head.has_letterhead else first
    return sure, unsure


def _question(numbers: list[int]) -> list[Finding]:
    text = f"Another document may begin at page {', '.join(map(str, numbers))}."
    return [Finding("several_documents", text, numbers[0])] if numbers else []


def _is_blank(page: Page) -> bool:
    return page.evidence.kind == "blank" and not page.edits


def _is_separator(page: Page) -> bool:
    return page.evidence.is_separator and not page.edits


async def join(service: Service, id: int) -> int:
    """Put a stack's parts and separators together, and return the id of the whole. Deleted parts stay deleted."""
    named = service.document(id)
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
