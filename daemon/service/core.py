"""The service: what every question and change is given. The functions in this folder each take one."""

import asyncio
import logging
from collections.abc import AsyncIterator, Callable, Iterable, Iterator, Mapping
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager, suppress
from copy import copy
from datetime import datetime, timedelta
from typing import Self
from weakref import WeakValueDictionary

from scanward.daemon.archive.folder import Archive
from scanward.daemon.archive.presence import note_latest
from scanward.daemon.basics.events import Events
from scanward.daemon.basics.files import put_in_place, scratch_file, write_text
from scanward.daemon.basics.notices import Notices
from scanward.daemon.config.settings import Config
from scanward.daemon.db.store import Store
from scanward.daemon.db.visibility import HOUSEHOLD
from scanward.daemon.fields.date_order import date_order
from scanward.daemon.model.document import Change, Document, Status, now
from scanward.daemon.model.errors import Stale, Unavailable, UsageError
from scanward.daemon.model.plan import plan

log = logging.getLogger(__name__)


class Service:
    """A document changes in one way: under its lock, in one transaction, and ending in `commit`.

    `user` is who asks, or None for the daemon itself and for an owner without an account.
    Its `store` holds only what that user may see.
    """

    def __init__(self, config: Config, store: Store, archive: Archive) -> None:
        self.config, self.store, self.archive = config, store, archive
        self._whole = store
        self.events, self.notices = Events(), Notices(config.notify.stall_seconds)
        self.setup, self.date_order = config.setup, date_order(config)
        archive.passwords += store.settings.passwords()
        # The pipeline replaces this, since only it knows what holds a document up.
        self.waiting_for: Callable[[Document], str | None] = lambda _: None
        self.keeps_files_whole = False
        self.user: str | None = None
        self._based_on: Mapping[int, int] = {}
        self._locks: WeakValueDictionary[int, asyncio.Lock] = WeakValueDictionary()

    @classmethod
    @contextmanager
    def for_questions(cls, config: Config) -> Iterator[Self]:
        """A service that changes nothing, for a command that runs beside the daemon or without it."""
        with Store(config.database) as store:
            yield cls(config, store, Archive(config.archive, config.pdf.passwords))

    def asked_by(self, user: str | None, based_on: Mapping[int, int]) -> Self:
        """The service for one request. It refuses a document that no longer has the version that the user saw."""
        own = copy(self)
        own.user, own._based_on, own.store = user, based_on, self._whole.seen_by(user)
        return own

    def for_document(self, document: Document) -> Self:
        """The service that sees only what all who see a document may, so that it learns nothing from the rest."""
        own = copy(self)
        own.store = self._whole.seen_by(document.owner.user or HOUSEHOLD)
        return own

    def secure_settings(self) -> None:
        """Copy the settings into the archive, so that they outlive the database."""
        text, file = self._whole.settings.as_json(), self.archive.settings
        with suppress(OSError):
            is_current = file.read_text(encoding="utf-8") == text if file.exists() else text == "[]"
            if self.archive.is_present() and not is_current:
                with scratch_file(self.archive.scratch) as scratch:
                    scratch.touch(mode=0o600)
                    write_text(scratch, [text])
                    put_in_place(scratch, file)
        self.events.changed()

    def document(self, id: int) -> Document:
        """A document that the user asks for by its id."""
        document = self.store.documents.get(id)
        if self._based_on.get(id, document.version) != document.version:
            raise Stale(f"document {id} has changed since you opened it. Look at it again, and repeat your change.")
        return document

    @asynccontextmanager
    async def locked(self, *ids: int) -> AsyncIterator[None]:
        """Held by whoever changes these documents' own records or their files."""
        async with AsyncExitStack() as locks:
            for id in sorted(set(ids)):
                await locks.enter_async_context(self._locks.setdefault(id, asyncio.Lock()))
            yield

    @asynccontextmanager
    async def changing(self, id: int, *, refile: bool = True) -> AsyncIterator[Document]:
        """A document for the daemon to change, which is committed afterwards. The body must not await."""
        async with self.locked(id):
            with self.store.transaction():
                document = self.store.documents.get(id)
                yield document
                self.commit(document, refile=refile)

    @asynccontextmanager
    async def editing(self, id: int, *, in_trash_too: bool = False) -> AsyncIterator[Document]:
        """A document for the user to change. The body must not await."""
        async with self.editing_all([id], in_trash_too=in_trash_too) as (document,):
            yield document

    @asynccontextmanager
    async def editing_all(self, ids: list[int], *, in_trash_too: bool = False) -> AsyncIterator[list[Document]]:
        """Documents of which the user changes all or none. The body must not await."""
        async with self.locked(*ids):
            with self.store.transaction():
                documents = [self.document(id) for id in dict.fromkeys(ids)]
                for document in () if in_trash_too else documents:
                    require_alive(document)
                yield documents
                for document in documents:
                    self.commit_edit(document)
            await self.secure(ids)

    def remember(self, document: Document, change: Change) -> None:
        """Add a step to a document's history, as the user's."""
        change.time, change.by = change.time or next_time(document), self.user
        document.owner.history.append(change)

    def commit(self, document: Document, *, refile: bool = True, is_filed: bool = False) -> None:
        """Save a document, queue its work, and tell whoever waits for news of it.

        Without `refile`, its files are written again only if that is all that it still waits for.
        """
        of_its_debt = self.store.commit(document, self.setup, refile=refile, is_filed=is_filed)
        for id in {document.id, *of_its_debt}:
            self.events.changed(id)

    def commit_edit(self, document: Document) -> None:
        """Commit a change of the user's. Its time is later than the last one's, whatever the clock says."""
        document.owner.edited = next_time(document)
        self.store.documents.set_new([document.id], is_new=False)
        self.commit(document)

    def status_once_filed(self, document: Document) -> Status:
        """What a document's files are to say of it."""
        return plan(document, self.store.pages.by_status(document.id), self.setup, is_filed=True).status

    async def secure(self, ids: Iterable[int]) -> None:
        """Put documents' JSON into the archive at once, so that a change outlives the database until it is filed."""
        try:
            await self.archive.require()
            for id in ids:
                document = self._whole.documents.get(id)
                with scratch_file(self.archive.scratch) as scratch:
                    write_text(scratch, self.store.archive_json(document))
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
