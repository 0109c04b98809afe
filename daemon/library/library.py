"""How the owner's actions reach a document, and are safe before they are acknowledged."""

import asyncio
import logging
from collections.abc import AsyncIterator, Iterable, Mapping
from contextlib import asynccontextmanager
from datetime import datetime, timedelta

from scanward.daemon.archive.folder import Archive
from scanward.daemon.archive.presence import note_latest
from scanward.daemon.basics.files import put_in_place, scratch_file, write_text
from scanward.daemon.records.document import Document, now
from scanward.daemon.records.errors import Stale, Unavailable, UsageError
from scanward.daemon.store.catalog import Catalog

log = logging.getLogger(__name__)


class Library:
    """The documents as their owner changes them."""

    def __init__(self, catalog: Catalog, archive: Archive, based_on: Mapping[int, int] | None = None) -> None:
        self.catalog = catalog
        self.store = catalog.store
        self.archive = archive
        self._based_on = based_on or {}

    def based_on(self, versions: Mapping[int, int]) -> "Library":
        """The same library, which refuses a change to a document that no longer has its version here."""
        return Library(self.catalog, self.archive, versions)

    def current(self, id: int) -> Document:
        """A document as the owner last saw it. The caller holds its lock."""
        document = self.store.documents.get(id)
        if self._based_on.get(id, document.version) != document.version:
            raise Stale(f"document {id} has changed since you opened it. Look at it again, and repeat your change.")
        return document

    @asynccontextmanager
    async def editing(self, id: int, *, in_trash_too: bool = False) -> AsyncIterator[Document]:
        """A document to change, in one transaction. The body must not await."""
        async with self.editing_all([id], in_trash_too=in_trash_too) as (document,):
            yield document

    @asynccontextmanager
    async def editing_all(self, ids: list[int], *, in_trash_too: bool = False) -> AsyncIterator[list[Document]]:
        """Documents of which all change or none. The body must not await."""
        async with self.catalog.locked(*ids):
            with self.store.transaction():
                documents = [self.current(id) for id in dict.fromkeys(ids)]
                for document in () if in_trash_too else documents:
                    require_alive(document)
                yield documents
                for document in documents:
                    self.commit(document)
            await self.secure(ids)

    def commit(self, document: Document) -> None:
        """Save a change of the owner's. Its time is later than the last one's, whatever the clock says."""
        document.owner.edited = next_time(document)
        self.catalog.commit(document)

    async def secure(self, ids: Iterable[int]) -> None:
        """Put documents' JSON into the archive at once, so that a change outlives the database until it is filed."""
        try:
            await self.archive.require()
            for id in ids:
                document = self.store.documents.get(id)
                with scratch_file(self.archive.scratch) as scratch:
                    write_text(scratch, self.store.json_of(document))
                    await asyncio.to_thread(put_in_place, scratch, self.archive.pending_json(id))
                note_latest(self.archive, document)
        except (OSError, Unavailable) as error:
            log.warning("a change is in the database only, until it can be filed: %s", error)


def next_time(document: Document) -> str:
    """Now, or just after the document's last change if the clock has gone back."""
    if not document.owner.edited:
        return now()
    just_after = datetime.fromisoformat(document.owner.edited) + timedelta(milliseconds=1)
    return max(now(), just_after.isoformat(timespec="milliseconds"))


def require_alive(document: Document) -> None:
    """Refuse a document that is in the trash."""
    if document.owner.deleted:
        raise UsageError(f"document {document.id} is in the trash. Undelete it first.")


def let_name_follow(document: Document) -> None:
    """After a change to what a document says, its files are named anew, unless the owner put them where they are."""
    if document.filed.naming == "settled":
        document.filed.naming = "follows_fields"
