"""Bringing a document's files up to date. A document is done only once they are."""

import errno
import logging
from contextlib import suppress
from pathlib import PurePosixPath

from scanward.daemon.archive.moves import follow_if_moved
from scanward.daemon.archive.names import variants
from scanward.daemon.archive.ownership import FilesChanged
from scanward.daemon.archive.presence import note_latest
from scanward.daemon.basics.text import counted, searchable
from scanward.daemon.model.document import Document, State
from scanward.daemon.model.plan import has_text
from scanward.daemon.model.work import Work
from scanward.daemon.pipeline.file_writer import FileWriter
from scanward.daemon.pipeline.lane import Postponed
from scanward.daemon.pipeline.tools import Tools

log = logging.getLogger(__name__)


async def write_files(tools: Tools, work: Work) -> None:
    """Write a document's files. One that cannot be filed, as into a read-only folder, waits by itself."""
    await tools.service.archive.require()
    try:
        async with tools.service.locked(work.document):
            if tools.store.queue.has(work.document, "file") and not tools.store.queue.has(work.document, "fields"):
                await _file(tools, work)
    except FilesChanged:
        return
    except OSError as error:
        await tools.service.archive.require()
        if error.errno in (errno.ENOSPC, errno.EDQUOT) and FileWriter(tools.service, tools.file_pool).is_disk_full():
            raise
        raise Postponed(f"{error.strerror or error}: {error.filename2 or error.filename}") from error


async def _file(tools: Tools, work: Work) -> None:
    document = tools.store.documents.get(work.document)
    state_before = document.status.state
    if await follow_if_moved(tools.service.archive, tools.store, document):
        tools.store.files.hold_stem(document.id, document.files.stem)
        tools.service.commit(document, refile=False)
    if document.arrival.imported_text and tools.service.status_once_filed(document).state == "done":
        _keep_only_other_words(tools, document)
    is_read = has_text(tools.store.pages.by_status(document.id))
    document, hashes = await FileWriter(tools.service, tools.file_pool).write(document, has_text=is_read)
    _commit(tools, work, document, hashes)
    _tell(tools, document, state_before)


def _keep_only_other_words(tools: Tools, document: Document) -> None:
    """Cut an import's text down to the words that ours lacks. The owner may have corrected those, so they stay."""
    ours: set[str] = set()
    for page in tools.store.pages.views(document.id):
        ours.update(searchable(page.plain).split())
    theirs = document.arrival.imported_text.split()
    lacking = [word for word in theirs if not ours.issuperset(searchable(word).split())]
    document.arrival.imported_text = " ".join(lacking)
    tools.store.pages.refresh_title(document)


def _commit(tools: Tools, work: Work, document: Document, hashes: dict[str, str]) -> None:
    store = tools.store
    with store.transaction():
        store.files.release_other_stems(document.id, document.files.stem)
        store.files.set_written(document.id, hashes)
        store.queue.finish(work)
        if store.queue.is_filed(document.id):
            tools.service.commit(document, refile=False, is_filed=True)
        else:
            tools.service.commit(document, refile=False)
        _request_deliveries(tools, document)
    with suppress(OSError):
        tools.service.archive.remove_pending(document.id)
        note_latest(tools.service.archive, document)


def _request_deliveries(tools: Tools, document: Document) -> None:
    store, id = tools.store, document.id
    for kind in tools.service.config.filing.deliveries:
        if document.owner.deleted:
            is_due = kind == "copy" and store.deliveries.copy_of(id) is not None
        else:
            is_due = document.status.state == "done" and store.deliveries.is_new(id, kind, document.filed.revision)
        if is_due or (kind == "copy" and _has_another_name_than_its_copy(tools, document)):
            store.queue.request(id, kind)


def _has_another_name_than_its_copy(tools: Tools, document: Document) -> bool:
    copy = tools.store.deliveries.copy_of(document.id)
    if copy is None or document.status.state != "done":
        return False
    return PurePosixPath(copy.name).stem not in variants(PurePosixPath(document.files.json).stem, document.id)


def _tell(tools: Tools, document: Document, state_before: State) -> None:
    """Tell the log and the owner if a document has just become done or has failed."""
    state = document.status.state
    if state == state_before or document.owner.deleted:
        return
    if state == "done":
        pages = counted(document.progress.page_count, "page")
        log.info("%s is done: %s, %s", document.name, pages, document.files.pdf)
        tools.activity.filed.append(document.id)
        if not document.owner.user:
            tools.service.notices.done(document.heading, needs_review=document.needs_owner)
    elif state == "failed":
        log.error("%s failed: %s", document.name, document.status.error)
        tools.service.notices.failed(f"{document.name}: {document.status.error}", document.owner.user)
