"""All SQL."""

import sqlite3
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, Self

from scanward.daemon.export.json_format import document_json
from scanward.daemon.records.document import Document
from scanward.daemon.store.database import Connection
from scanward.daemon.store.documents import Documents
from scanward.daemon.store.holdings import Holdings
from scanward.daemon.store.ledger import Ledger
from scanward.daemon.store.pages import Pages
from scanward.daemon.store.queue import Queue
from scanward.daemon.store.search import Search
from scanward.daemon.store.sources import Sources

Rows = dict[str, list[tuple[Any, ...]]]

_NOT_IN_THE_ARCHIVE = ("deliveries", "inbox_files", "flags", "mailboxes")


class Store:
    """The database, by subject."""

    def __init__(self, path: Path, *, write: bool = False) -> None:
        self.connection = Connection(path, write=write)
        self.transaction = self.connection.transaction
        self.holdings = Holdings(self.connection)
        self.search = Search(self.connection)
        self.sources = Sources(self.connection)
        self.documents = Documents(self.connection, self.search, self.sources)
        self.queue = Queue(self.connection)
        self.pages = Pages(self.connection, self.search, self.holdings, self.queue)
        self.ledger = Ledger(self.connection)

    def json_of(self, document: Document) -> Iterator[str]:
        """A document with its pages, in pieces."""
        return document_json(document, self.pages.records(document.id), self.pages.records_set_aside(document.id))

    def rows_to_hand_over(self) -> Rows:
        """What a rebuilt database cannot learn from the archive."""
        return {table: self.connection.run(f"SELECT * FROM {table}").fetchall() for table in _NOT_IN_THE_ARCHIVE}

    def take_over(self, rows: Rows) -> None:
        """Add what `rows_to_hand_over` gave."""
        for table, values in rows.items():
            for row in values:
                with suppress(sqlite3.IntegrityError):  # its document is gone
                    self.connection.run(f"INSERT INTO {table} VALUES ({', '.join('?' * len(row))})", *row)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.connection.raw.close()
