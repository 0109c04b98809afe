"""Splitting a stack at its separator sheets, and joining it again."""

from contextlib import AsyncExitStack
from dataclasses import replace
from itertools import groupby

from scanward.daemon.core import Core
from scanward.daemon.editing import reopen, set_deleted, set_pages
from scanward.daemon.errors import UsageError
from scanward.daemon.filing.names import unread_stem
from scanward.daemon.records import Document, Files, Page, Source, now
from scanward.daemon.store import Store


def split(store: Store, document: Document) -> None:
    """The first part keeps the document's id. Every part records which pages of the original were separators."""
    summaries = store.pages.summaries(document.id)
    if (
        document.keep_whole
        or document.history
        or document.name_is_final
        or not any(each.separator for each in summaries)
    ):
        return
    pages = list(store.pages.of(document.id))
    runs = [list(run) for is_separator, run in groupby(pages, lambda page: page.separator) if not is_separator]
    # A duplex scanner also scans the separator's back.
    separators = [page.source.index for page in pages if page.separator]
    separators += [page.source.index for run in runs if _is_blank(run) for page in run]
    if not (parts := [run for run in runs if not _is_blank(run)]):
        return
    document.separators = sorted(separators)
    with store.transaction():
        set_pages(store, document, parts[0])
        for part in parts[1:]:
            id = store.documents.next_id()
            files = Files(document.files.original, f"{unread_stem(id, document.name)}.json")
            set_pages(store, replace(document, id=id, files=files, revision=0, checksums={}), part)
            store.queue.request_filing(id)


def _is_blank(pages: list[Page]) -> bool:
    return all(page.verdict == "blank" for page in pages)


async def join(core: Core, id: int) -> int:
    """Returns the id of the whole. The other parts go to the trash."""
    store, sha256 = core.store, core.store.documents.get(id).sha256
    ids = [part.id for part in store.documents.with_hash(sha256) if part.separators]
    if id not in ids:
        raise UsageError(f"document {id} was not split from a stack.")
    async with AsyncExitStack() as locks:
        for other in ids[1:]:
            await locks.enter_async_context(core.lock(other))
        async with core.changing(ids[0]) as whole:
            read = {page.source.index: page for part in ids for page in store.pages.of(part)}
            indexes = range(max([*read, *whole.separators]) + 1)
            whole.keep_whole, whole.separators, whole.history, whole.deleted = True, [], [], None
            reopen(whole)
            set_pages(store, whole, [read.get(index) or Page(0, Source(sha256, index)) for index in indexes])
            for part in map(store.documents.get, ids[1:]):
                part.separators = []
                set_deleted(store, part, part.deleted or now())
                store.documents.save(part)
                store.queue.request_filing(part.id)
    return ids[0]
