"""Keeping one current copy of each finished document's PDF in `copy_to`."""

import asyncio
import hashlib
import logging
import os
import shutil
from pathlib import Path

from scanward.daemon.archive import copies
from scanward.daemon.archive.names import variants
from scanward.daemon.basics.files import PRIVATE_FOLDER, put_in_place, sha256_of
from scanward.daemon.db.deliveries import Copy
from scanward.daemon.db.store import Store
from scanward.daemon.model.changes import Change
from scanward.daemon.model.document import Document
from scanward.daemon.model.work import Work
from scanward.daemon.pipeline.lane import Postponed
from scanward.daemon.pipeline.tools import Tools

log = logging.getLogger(__name__)


async def copy_pdf(tools: Tools, work: Work) -> None:
    """Put a document's PDF in the place of its earlier copy, or remove that if the document is in the trash."""
    store = tools.store
    folder = tools.service.config.filing.copy_to
    assert folder
    await tools.service.archive.require()
    async with tools.service.locked(work.document):
        if not (store.queue.is_current(work) and store.queue.is_filed(work.document)):
            return
        document = store.documents.get(work.document)
        copy = store.deliveries.copy_of(work.document)
        await asyncio.to_thread(folder.mkdir, mode=PRIVATE_FOLDER, exist_ok=True)
        try:
            copy = await _brought_up_to_date(tools, folder, document, copy)
        except OSError as error:
            # Only this document waits, and only those who may see it learn the file's name.
            raise Postponed(str(error)) from error
        revision = 0 if document.owner.deleted else document.filed.revision
        with store.transaction():
            store.deliveries.note(document.id, "copy", revision, copy)
            store.queue.finish(work)


async def _brought_up_to_date(tools: Tools, folder: Path, document: Document, copy: Copy | None) -> Copy | None:
    """Write, replace or remove a document's copy. Returns the copy that there is now."""
    if document.owner.deleted:
        await asyncio.to_thread(copies.remove, folder, copy)
        return None
    if not document.files.pdf:
        return copy
    pdf = tools.service.archive.path(document.files.pdf)
    contents = _contents_of(tools.store, document)
    if copy and copy.contents is None:
        # Release 0.3 made this copy, and did not sum up its contents. That release's steps belong to no action, so a
        # step that has one came later.
        has_changed_since = any(step.action and _changes_pages(step) for step in document.owner.history)
        if not has_changed_since:
            copy = Copy(copy.name, copy.sha256, contents)
    return await asyncio.to_thread(_renew, folder, pdf, document, copy, contents)


def _changes_pages(step: Change) -> bool:
    return step.kind in ("edit", "turn", "photo", "arrangement", "blanks")


def _contents_of(store: Store, document: Document) -> str:
    """Sum up what a document's PDF shows and says. Its name, its title and its other fields do not count."""
    digest = hashlib.sha256(repr(document.status.omitted_pages).encode())
    for source, words in store.pages.sources_and_words(document.id):
        digest.update(f"{source}\0{words}\0".encode())
    return digest.hexdigest()


def _renew(folder: Path, pdf: Path, document: Document, earlier: Copy | None, contents: str) -> Copy | None:
    """Write the copy, unless another program has taken the earlier one and would only get the same again."""
    if not pdf.exists():
        log.error("%s is missing, so it was not copied", pdf)
        return earlier
    if earlier and earlier.contents == contents and not os.path.lexists(folder / earlier.name):
        return earlier
    sha256 = sha256_of(pdf)
    last_resort = f"{pdf.stem} ({document.id} r{document.filed.revision})"
    for stem in (*variants(pdf.stem, document.id), last_resort):
        copy = Copy(f"{stem}.pdf", sha256, contents)
        replaces_the_earlier = earlier is not None and earlier.name == copy.name and copies.is_there(folder, earlier)
        if replaces_the_earlier or not os.path.lexists(folder / copy.name):
            # The name is fixed, so that a copy cut off by a crash is overwritten by the next one.
            scratch = shutil.copyfile(pdf, folder / ".scanward-copy.tmp")
            put_in_place(scratch, folder / copy.name)
        if copies.is_there(folder, copy):
            if earlier and _is_another_file(folder / earlier.name, folder / copy.name):
                copies.remove(folder, earlier)
            return copy
    raise FileExistsError(f"every variant of the name {pdf.name} is taken in {folder}")


def _is_another_file(one: Path, other: Path) -> bool:
    """Whether `one` exists and is not `other`. On some disks, names that differ only in case are one file."""
    return one.exists() and not one.samefile(other)
