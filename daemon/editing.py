"""What the owner can do to a document as a whole."""

from dataclasses import replace

from scanward.daemon.core import Core
from scanward.daemon.errors import UsageError
from scanward.daemon.records import Document, Page, now
from scanward.daemon.store import Store
from scanward.daemon.store.queue import rank_of


def _needs_retry(page: Page) -> bool:
    return page.verdict in (None, "failed") or page.reason in ("model_rejected", "cancelled")


def require_alive(document: Document) -> None:
    if document.deleted:
        raise UsageError(f"document {document.id} is in the trash. Undelete it first.")


def reopen(document: Document) -> None:
    require_alive(document)
    document.state, document.error, document.described_by = "reading", None, None


async def retry(core: Core, id: int) -> None:
    """Read again what failed, or everything if nothing did."""
    await reread(core, id, [page.number for page in core.store.pages.of(id) if _needs_retry(page)] or None)


async def reread(core: Core, id: int, numbers: list[int] | None = None) -> None:
    """Pages that the owner corrected stay as they are."""
    async with core.changing(id) as document:
        reopen(document)
        if not document.page_count:
            document.state = "queued"
            core.store.queue.set_task(id, "open")
        for number in numbers or range(1, document.page_count + 1):
            if not core.store.pages.get(id, number).corrections:
                core.store.queue.set_stage(id, number, "quick")


async def cancel(core: Core, id: int) -> None:
    """Stop reading. What has been read is kept."""
    async with core.changing(id) as document:
        if document.state not in ("queued", "reading"):
            raise UsageError(f"document {id} is not in the queue.")
        core.store.queue.set_task(id, None)
        document.described_by = document.described_by or "rules"
        for summary in core.store.pages.summaries(id):
            if summary.stage:
                page = core.store.pages.get(id, summary.number)
                is_unfinished = page.verdict is None or page.reason in ("pending", "no_model")
                core.store.pages.save(document, replace(page, reason="cancelled") if is_unfinished else page)
    core.interrupt(id)


async def move_to_front(core: Core, id: int) -> None:
    core.store.queue.move_to_front(core.store.documents.get(id).id)
    core.events.changed(id)


def set_deleted(store: Store, document: Document, deleted: str | None) -> None:
    document.deleted = deleted
    store.queue.set_task(document.id, "open" if document.state == "queued" and not deleted else None)
    for page in store.pages.of(document.id):
        store.pages.save(document, page)


async def delete(core: Core, id: int) -> None:
    async with core.changing(id) as document:
        set_deleted(core.store, document, document.deleted or now())
    core.interrupt(id)


async def undelete(core: Core, id: int) -> None:
    async with core.changing(id) as document:
        set_deleted(core.store, document, None)


async def keep_blanks(core: Core, id: int) -> None:
    async with core.changing(id) as document:
        document.keep_blanks = True


def set_pages(store: Store, document: Document, pages: list[Page]) -> None:
    document.page_count = len(pages)
    store.documents.save(document)
    store.pages.remove_after(document.id, len(pages))
    store.queue.set_rank(document.id, rank_of(document.id, len(pages)))
    for number, page in enumerate(pages, 1):
        store.pages.save(document, replace(page, number=number))
