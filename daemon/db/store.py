"""The database, by subject."""

from collections.abc import Iterator
from copy import copy
from pathlib import Path
from typing import Self

from scanward.daemon.db.actions import Actions
from scanward.daemon.db.archive_files import ArchiveFiles
from scanward.daemon.db.database import Connection
from scanward.daemon.db.debts import Debts
from scanward.daemon.db.deliveries import Deliveries
from scanward.daemon.db.documents import Documents
from scanward.daemon.db.flags import Flags
from scanward.daemon.db.intake_log import IntakeLog
from scanward.daemon.db.logins import Logins
from scanward.daemon.db.names import Names
from scanward.daemon.db.pages import Pages
from scanward.daemon.db.passwords import Passwords
from scanward.daemon.db.queue import Queue
from scanward.daemon.db.search import Search
from scanward.daemon.db.settings import Settings
from scanward.daemon.export.public_json import document_data
from scanward.daemon.export.records import archive_json
from scanward.daemon.model.document import FORMAT, Document
from scanward.daemon.model.plan import plan
from scanward.daemon.model.setup import Setup

_NOT_IN_THE_ARCHIVE = (
    *("senders", "labels", "kinds", "flags", "settings", "passwords", "actions", "logins"),
    *("inbox_files", "mailboxes", "refusals"),
)


class Store:
    """One connection, with all the SQL that is run on it."""

    def __init__(self, path: Path, *, write: bool = False) -> None:
        self.connection = Connection(path, write=write)
        self.transaction = self.connection.transaction
        self.actions = Actions(self.connection)
        self.passwords = Passwords(self.connection)
        self.flags = Flags(self.connection)
        self.deliveries = Deliveries(self.connection)
        self.logins = Logins(self.connection)
        self._with_changed_pages: set[int] = set()
        self._look_as(None)
        self._all_documents = self.documents
        self.debts = Debts(self.connection, self.documents.get, self.pages.first_words)
        if self.connection.is_writable and self.debts.are_missing():
            self.work_out_debts()

    def seen_by(self, viewer: str | None) -> "Store":
        """The same database, as if it held only the household's documents and one user's. With None it holds all."""
        seen = copy(self)
        seen._look_as(viewer)
        return seen

    def _look_as(self, viewer: str | None) -> None:
        self.files = ArchiveFiles(self.connection)
        self.search = Search(self.connection, viewer)
        self.names = Names(self.connection, viewer)
        self.documents = Documents(self.connection, self.search, self.names, viewer)
        self.queue = Queue(self.connection, viewer)
        self.pages = Pages(self.connection, self.search, self.files, self.queue, self._with_changed_pages, viewer)
        self.settings = Settings(self.connection, viewer)
        self.intake_log = IntakeLog(self.connection)

    def save_as_planned(self, document: Document, setup: Setup, *, refile: bool, is_filed: bool = False) -> None:
        """Save a document with the status and the work that `plan` gives it."""
        with self.transaction():
            planned = plan(document, self.pages.by_status(document.id), setup, is_filed=is_filed)
            document.status, progress = planned.status, document.progress
            progress.is_scan_poor, progress.written_pages = planned.is_scan_poor, planned.written_pages
            is_finished = document.status.state in ("done", "failed") and not self.queue.has(document.id, "later")
            # Fields are found only for a filing, so a request for them must not be left behind.
            refile = refile or planned.awaits_files or (is_finished and self._has_only_fields_to_find(document.id))
            if refile:
                document.filed.format = FORMAT
            self.passwords.follow(document)
            self.documents.save(document)
            self.actions.index(document)
            self.queue.apply(document, planned)
            if refile:
                self.queue.request(document.id, "file")

    def _has_only_fields_to_find(self, id: int) -> bool:
        return self.queue.has(id, "fields") and self.queue.is_filed(id)

    def queue_as_planned(self, document: Document, setup: Setup) -> None:
        """Give a document that stays as it is the work that `plan` now calls for."""
        with self.transaction():
            self.queue.apply(document, plan(document, self.pages.by_status(document.id), setup, is_filed=False))

    def commit(self, document: Document, setup: Setup, *, refile: bool, is_filed: bool = False) -> list[int]:
        """Save a document as planned, and bring its debt up to date. Returns the ids of the debt's changed papers."""
        with self.transaction():
            # Another paper may have changed its standing while its caller held it.
            document.take_standing(self.debts.standing_of(document.id))
            self.save_as_planned(document, setup, refile=refile, is_filed=is_filed)
            changed = self.debts.update(document)
            for id in changed:
                self._save_standing(document if id == document.id else self._all_documents.get(id))
            return changed

    def work_out_debts(self) -> None:
        """Give every document that has no standing in its debt one."""
        with self.transaction():
            for id in self.debts.take_in_all():
                self._save_standing(self._all_documents.get(id))

    def _save_standing(self, document: Document) -> None:
        """Save a document with its standing. Its files are written again if they show the difference."""
        shown_before = document_data(document)
        document.take_standing(self.debts.standing_of(document.id))
        self._all_documents.save(document)
        if document_data(document) != shown_before:
            self.queue.request(document.id, "file")

    def archive_json(self, document: Document) -> Iterator[str]:
        """A document's JSON file, in pieces."""
        return archive_json(document, self.pages.of(document.id), self.pages.set_aside(document.id))

    def take_over(self, old: "Store") -> None:
        """Copy into a new database what it cannot learn from the archive, such as the ids of names."""
        for table in _NOT_IN_THE_ARCHIVE:
            self.connection.tables.table(table).insert_all(old.connection.tables.table(table).rows)

    def take_over_deliveries(self, old: "Store") -> None:
        """Copy what was delivered and what is still to be, for the documents that are here."""
        rows = old.connection.tables.table("deliveries").rows
        known = (row for row in rows if self.documents.exists(row["document"]))
        self.connection.tables.table("deliveries").insert_all(known)
        self.queue.take_over_deliveries(old.queue)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.connection.close()
