"""Asking for a document to be read again, sooner, or no further."""

from pathlib import PurePosixPath

from scanward.daemon.db.store import Store
from scanward.daemon.model.document import Document
from scanward.daemon.model.errors import UsageError
from scanward.daemon.model.file_kinds import PRINTED
from scanward.daemon.model.page import Page
from scanward.daemon.service.core import Service


def want_reading(store: Store, document: Document, page: Page) -> None:
    """Have a page read from the start. The owner's edits are laid over the new reading."""
    page.wanted = "reading"
    store.pages.save(document, page)
    store.queue.void(document.id, page.number)
    document.progress.described_by = document.progress.fault = None


async def reread(service: Service, id: int, numbers: list[int] | None = None) -> None:
    """Read some pages again, or all."""
    async with service.editing(id) as document:
        _read_again(service.store, document, numbers)


async def retry(service: Service, id: int) -> None:
    """Read again what failed, or everything if nothing did. After a fault of Scanward's, go on from there."""
    document = service.document(id)
    failed = []
    for page, numbers in service.store.pages.by_status(id).items():
        if page.verdict in (None, "failed") or page.reason in ("model_rejected", "cancelled"):
            failed += numbers
    if service.store.queue.retry_afterwards(id) and not (failed or document.progress.fault):
        service.events.changed(id)
        return
    async with service.editing(id) as document:
        failed = [number for number in failed if number <= document.progress.page_count]
        has_a_failure = bool(failed or document.progress.fault)
        _read_again(service.store, document, failed if has_a_failure else None)


async def retry_with_password(service: Service, id: int, password: str) -> None:
    """Keep a password for the locked PDFs of a document's owner, and open that document again."""
    with service.store.transaction():
        service.store.passwords.add(password, service.document(id).owner.user)
    await retry(service, id)


def _read_again(store: Store, document: Document, numbers: list[int] | None) -> None:
    """Have some pages read again, or with None all. A document without pages is opened again."""
    progress = document.progress
    progress.fault = None
    store.queue.request(document.id, "fields")
    if not progress.page_count or (numbers is None and _is_better_printed_anew(store, document)):
        progress.opening, progress.opening_error, progress.described_by = "due", None, None
        return
    if numbers is None:
        numbers = list(range(1, progress.page_count + 1))
    for number in numbers:
        want_reading(store, document, store.pages.get(document.id, number))


def _is_better_printed_anew(store: Store, document: Document) -> bool:
    """Tell whether a document is an office file or a mail that an earlier release read back from a PDF.

    New pages would lose the owner's corrections and arrangement, so one that has any keeps its own.
    """
    if PurePosixPath(document.files.original).suffix.removeprefix(".") not in PRINTED:
        return False
    is_arranged = any(change.kind == "arrangement" for change in document.owner.history)
    return not is_arranged and not any(page.edits or page.source.has_structure for page in store.pages.of(document.id))


async def retry_all(service: Service) -> list[int]:
    """Retry all that has failed. Returns the ids of its documents."""
    ids = service.store.pages.documents_to_retry()
    for id in ids:
        await retry(service, id)
    afterwards = service.store.queue.retry_afterwards()
    return list(dict.fromkeys(filter(None, [*ids, *afterwards])))


def set_paused(service: Service, is_paused: bool) -> None:
    """Stop reading after the pages in hand, or go on."""
    service.store.flags.set_paused(is_paused)


async def cancel(service: Service, id: int) -> None:
    """Stop reading. What has been read is kept."""
    async with service.editing(id, in_trash_too=True) as document:
        progress = document.progress
        if document.status.state not in ("queued", "reading"):
            raise UsageError(f"document {id} is not in the queue.")
        if progress.opening == "due":
            progress.opening = "given_up"
        progress.gather = None
        progress.described_by = progress.described_by or "rules"
        for page in service.store.pages.of(id):
            is_unfinished = not page.is_read or page.reason in ("pending", "no_model")
            if page.wanted or is_unfinished:
                page.wanted = None
                if is_unfinished:
                    page.reason = "cancelled"
                service.store.pages.save(document, page)


async def move_to_front(service: Service, id: int) -> None:
    """Read this document next."""
    service.store.queue.move_to_front(service.document(id).id)
    service.events.changed(id)
