"""What every loop and command works with."""

import asyncio
import time
from collections import Counter, deque
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from dataclasses import dataclass, field
from weakref import WeakValueDictionary

from scanward.daemon.config import Config
from scanward.daemon.errors import BadFile
from scanward.daemon.events import Events
from scanward.daemon.filing.archive import Archive
from scanward.daemon.records import Document, Original
from scanward.daemon.store import Store
from scanward.daemon.upkeep.notify import Report
from scanward.daemon.workers.pool import Pool


@dataclass(eq=False)
class Activity:
    """A page that is being read now. `text` is the model's answer so far, unchecked."""

    document: int
    name: str
    page: int
    pages: int
    reader: str
    text: str = ""
    has_slot: bool = False
    task: asyncio.Task[object] | None = field(default_factory=asyncio.current_task)


class Core:
    def __init__(self, config: Config, store: Store) -> None:
        self.config = config
        self.store = store
        self.archive = Archive(config.archive)
        self.events = Events()
        # Separate pools, so that a long PDF being written holds up neither reading nor a page being looked at.
        self.readers, self.clerks, self.viewers, self.keeper = (
            Pool(size, config.ocr.idle_seconds) for size in (config.workers, 2, 1, 1)
        )
        self.report = Report(config.notify)
        self.intake_lock = asyncio.Lock()
        self.activities: list[Activity] = []
        self.finished: deque[tuple[float, str]] = deque(maxlen=5000)
        self.outcomes: Counter[str] = Counter()
        self._locks: WeakValueDictionary[int, asyncio.Lock] = WeakValueDictionary()

    def lock(self, id: int) -> asyncio.Lock:
        """Held by whoever changes a document's own record or files."""
        return self._locks.setdefault(id, asyncio.Lock())

    @asynccontextmanager
    async def changing(self, id: int) -> AsyncIterator[Document]:
        """One transaction, after which the document is saved and filed anew. The body must not await."""
        async with self.lock(id):
            with self.store.transaction():
                document = self.store.documents.get(id)
                yield document
                self.store.documents.save(document)
                self.store.queue.request_filing(id)
        self.events.changed(id)

    async def original(self, name: str) -> Original:
        path = self.archive.path(name)
        if not await asyncio.to_thread(path.exists):
            await self.archive.require()
            raise BadFile(
                f"its original, {name}, is missing. Drop the scan again or restore it from a backup, and retry."
            )
        return Original(path, tuple(self.config.pdf.passwords))

    @contextmanager
    def reading(self, document: Document, page: int, reader: str) -> Iterator[Activity]:
        self.activities.append(activity := Activity(document.id, document.name, page, document.page_count, reader))
        self.events.news.fire()
        try:
            yield activity
        finally:
            self.activities.remove(activity)
            self.events.news.fire()

    def count_page(self, stage: str) -> None:
        self.finished.append((time.time(), stage))

    def interrupt(self, id: int) -> None:
        for activity in self.activities:
            if activity.document == id and activity.task:
                activity.task.cancel()

    async def close(self) -> None:
        for pool in (self.readers, self.clerks, self.viewers, self.keeper):
            await pool.close()
