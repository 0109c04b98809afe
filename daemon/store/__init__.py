"""All SQL."""

from pathlib import Path
from typing import Self

from scanward.daemon.store.database import connect
from scanward.daemon.store.documents import Documents
from scanward.daemon.store.ledger import Ledger
from scanward.daemon.store.pages import Pages
from scanward.daemon.store.queue import Queue
from scanward.daemon.store.search import Search


class Store:
    def __init__(self, path: Path, *, write: bool = False) -> None:
        self.connection = connect(path, write=write)
        self.transaction = self.connection.transaction
        self.documents = Documents(self.connection)
        self.search = Search(self.connection)
        self.pages = Pages(self.connection, self.search)
        self.queue = Queue(self.connection)
        self.ledger = Ledger(self.connection)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.connection.raw.close()
