"""The service: what every question and change is given. The functions in this folder each take one."""

import asyncio
from collections.abc import AsyncIterator, Callable, Iterator, Mapping
from contextlib import AsyncExitStack, ExitStack, asynccontextmanager, contextmanager
from copy import copy
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from pathlib import Path
from typing import Self
from weakref import WeakValueDictionary

from scanward.daemon.archive.folder import Archive
from scanward.daemon.archive.presence import note_latest
from scanward.daemon.basics.events import Events
from scanward.daemon.basics.files import put_in_place, replace_text, scratch_file, write_text
from scanward.daemon.basics.notices import Notices
from scanward.daemon.config.settings import Config
from scanward.daemon.db.actions import Action, SettingBefore
from scanward.daemon.db.store import Store
from scanward.daemon.db.visibility import HOUSEHOLD
from scanward.daemon.export.records import pageless_json
from scanward.daemon.fields.date_order import date_order
from scanward.daemon.model.changes import Change
from scanward.daemon.model.document import Document, Status, now
from scanward.daemon.model.errors import Stale, Unavailable, UsageError
from scanward.daemon.model.page import Original
from scanward.daemon.model.plan import plan
from scanward.daemon.model.setup import Setup
from scanward.daemon.workers.pool import Pool

_INTAKE_WORKERS = 2


@dataclass
class ActionInHand:
    """The action that one request is. It gets its `id` with the first thing that it changes."""

    id: int | None = None


class Service:
    """A document changes in one way: under its lock, in one transaction, and ending in `commit`.

    `user` is who asks, or None for the daemon itself and for an owner without an account.
    Its `store` holds only what that user may see. What the daemon does by itself is no `action`.
    """

    def __init__(self, config: Config, store: Store, archive: Archive) -> None:
        self.config, self.store, self.archive = config, store, archive
        self._whole = store
        self.events, self.notices = Events(), Notices(config.notify.stall_seconds)
        self.date_order = date_order(config)
        # What the config and the machine allow. The pipeline replaces this when a server's program comes or goes.
        self.machine_setup = config.setup
        # The pipeline replaces this, since only it knows what holds a document up.
        self.waiting_for: Callable[[Document], str | None] = lambda _: None
        self.keeps_files_whole = False
        self.user: str | None = None
        self.action: ActionInHand | None = None
        self._based_on: Mapping[int, int] = {}
        self._locks: WeakValueDictionary[int, asyncio.Lock] = WeakValueDictionary()
        # The ids that the change under way has edited, in order. Such a change never awaits, so there is only one.
        self._edited: dict[int, None] = {}
        # The children that look into a file before it is taken.
        self.intake_pool = Pool(_INTAKE_WORKERS, config.ocr.idle_seconds)

    @property
    def setup(self) -> Setup:
        """All that a plan may count on, with what the owner has said on the screens."""
        setup = self.machine_setup
        if self._whole.settings.own_backup.all():
            return replace(setup, keeping=replace(setup.keeping, second_copy="own"))
        return setup

    @classmethod
    @contextmanager
    def for_questions(cls, config: Config) -> Iterator[Self]:
        """A service that changes nothing, for a command that runs beside the daemon or without it."""
        with Store(config.database) as store:
            yield cls(config, store, Archive(config.archive))

    def asked_by(self, user: str | None, based_on: Mapping[int, int], action: ActionInHand | None = None) -> Self:
        """Give the service for one request.

        `based_on` has the version that the user saw of some documents, by id. One that has changed since is refused.
        `asked_by(None, {})` thus gives a service that sees every user's documents and checks no version.
        """
        own = copy(self)
        own.user = user
        own._based_on = based_on
        own.store = self._whole.seen_by(user)
        own.action = action
        return own

    def for_document(self, document: Document) -> Self:
        """Give a service that sees only what every viewer of a document may see.

        What the document learns through it cannot give away another user's private documents.
        """
        own = copy(self)
        own.store = self._whole.seen_by(document.owner.user or HOUSEHOLD)
        return own

    def document(self, id: int) -> Document:
        """A document that the user asks for by its id."""
        document = self.store.documents.get(id)
        if self._based_on.get(id, document.version) != document.version:
            raise Stale(f"document {id} has changed since you opened it. Look at it again, and repeat your change.")
        return document

    def openable(self, id: int, name: str) -> Original:
        """Give one of a document's originals with the passwords to try on it, whether or not it is there."""
        return Original(self.archive.path(name), (*self.config.pdf.passwords, *self._whole.passwords.of(id)))

    async def original(self, id: int, name: str) -> Original:
        """Give one of a document's originals. Raises `BadFile` if it is missing."""
        await self.archive.require_original(name)
        return self.openable(id, name)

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
        async with self.securing(ids):
            documents = [self.document(id) for id in dict.fromkeys(ids)]
            if not in_trash_too:
                for document in documents:
                    require_alive(document)
            yield documents
            for document in documents:
                self.commit_edit(document)

    @asynccontextmanager
    async def securing(self, ids: list[int]) -> AsyncIterator[None]:
        """One transaction under some documents' locks, whose edits also go into the archive. The body must not await.

        The documents' JSON is written before the transaction ends, so what the archive cannot take is not changed.
        """
        await self.archive.require()
        async with self.locked(*ids):
            with ExitStack() as scratches:
                with self.store.transaction():
                    self._edited.clear()
                    self.store.pages.changed.clear()
                    yield
                    documents = [self._whole.documents.get(id) for id in self._edited]
                    with _blaming_the_archive("so nothing was changed"):
                        written = [self._write_pending(each, scratches) for each in documents]
                with _blaming_the_archive("so the change is in the database only, until it can be filed"):
                    await asyncio.to_thread(self._put_pending_in_place, written)
                    if documents:
                        note_latest(self.archive, documents[-1])

    def _write_pending(self, document: Document, scratches: ExitStack) -> tuple[Path, Path]:
        """Write a changed document to a scratch file. Gives that file, and the name that it is to get."""
        self.archive.pending.mkdir(exist_ok=True)
        scratch = scratches.enter_context(scratch_file(self.archive.pending))
        with_pages = document.status.state != "done" or document.id in self.store.pages.changed
        write_text(scratch, self.store.archive_json(document) if with_pages else [pageless_json(document)])
        return scratch, self.archive.pending_json(document.id, with_pages=with_pages)

    def _put_pending_in_place(self, written: list[tuple[Path, Path]]) -> None:
        for scratch, target in written:
            put_in_place(scratch, target)

    @contextmanager
    def changing_settings(self, *, can_be_undone: bool = False) -> Iterator[None]:
        """One transaction on the settings. It is made only if they can be copied into the archive."""
        settings = self._whole.settings
        with self.store.transaction():
            before = settings.rows() if can_be_undone else {}
            yield
            if can_be_undone:
                self._note_settings(before, settings.rows())
            with _blaming_the_archive("so nothing was changed"):
                self.secure_settings()
        self.events.changed()

    def secure_settings(self) -> None:
        """Copy the settings into the archive, so that they outlive the database."""
        text = self._whole.settings.as_json()
        file = self.archive.settings
        in_the_archive = file.read_text(encoding="utf-8") if file.exists() else "[]"
        if text == in_the_archive:
            return
        if not self.archive.is_present():
            raise Unavailable(self.archive.why_missing)
        self.archive.scratch.mkdir(parents=True, exist_ok=True)
        replace_text(file, [text], self.archive.scratch, is_private=True)

    def _note_settings(self, before: dict[tuple[int, str], str], after: dict[tuple[int, str], str]) -> None:
        changed = [key for key in before.keys() | after.keys() if before.get(key) != after.get(key)]
        if changed:
            with self.noting() as action:
                action.settings += [SettingBefore(*key, before.get(key), after.get(key)) for key in changed]

    @contextmanager
    def noting(self) -> Iterator[Action]:
        """Yield the action in hand, for the body to add what it takes to undo it, and save it afterwards."""
        id = self._action_id()
        action = self.store.actions.get(id) if id else None
        if not id or action is None:
            yield Action(self.user)  # nobody can undo this change, so what the body notes is dropped
            return
        yield action
        self.store.actions.save(id, action)

    def _action_id(self) -> int | None:
        """Give the id of the action in hand, which is stored at the first call. The daemon's own work has none."""
        if self.action is None:
            return None
        if self.action.id is None:
            self.action.id = self.store.actions.add(Action(self.user))
        return self.action.id

    def remember(self, document: Document, change: Change) -> None:
        """Add a step to a document's history, as the user's and as a part of the action in hand."""
        change.time = change.time or next_time(document)
        change.by = self.user
        change.action = self._action_id()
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
        self._edited[document.id] = None

    def status_once_filed(self, document: Document) -> Status:
        """What a document's files are to say of it."""
        return plan(document, self.store.pages.by_status(document.id), self.setup, is_filed=True).status


@contextmanager
def _blaming_the_archive(outcome: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        problem = f"the archive cannot be written to ({error.strerror}), {outcome}."
        raise Unavailable(f"{problem} Check its disk and its permissions.") from error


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
