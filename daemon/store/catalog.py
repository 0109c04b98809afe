"""The one way in which a document changes: under its lock, in one transaction, and ending in `plan`."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from weakref import WeakValueDictionary

from scanward.daemon.basics.events import Events
from scanward.daemon.records.document import FORMAT, Document, Standing
from scanward.daemon.records.plan import Setup, plan
from scanward.daemon.store import Store


class Catalog:
    """The documents in a store, with their locks and those who wait for news of them."""

    def __init__(self, store: Store, events: Events, setup: Setup) -> None:
        self.store = store
        self.events = events
        self.setup = setup
        self._locks: WeakValueDictionary[int, asyncio.Lock] = WeakValueDictionary()

    @asynccontextmanager
    async def locked(self, *ids: int) -> AsyncIterator[None]:
        """Held by whoever changes these documents' own records or their files."""
        async with AsyncExitStack() as locks:
            for id in sorted(set(ids)):
                await locks.enter_async_context(self._locks.setdefault(id, asyncio.Lock()))
            yield

    @asynccontextmanager
    async def changing(self, id: int, *, refile: bool = True) -> AsyncIterator[Document]:
        """A document to change, which is committed afterwards. The body must not await."""
        async with self.locked(id):
            with self.store.transaction():
                document = self.store.documents.get(id)
                yield document
                self.commit(document, refile=refile)

    def commit(self, document: Document, *, refile: bool = True) -> None:
        """Save a document with the standing and the work that `plan` gives it.

        Without `refile`, its files are written again only if that is all that it still waits for.
        """
        self._commit(document, refile=refile, is_filed=False)

    def commit_filed(self, document: Document) -> None:
        """Save a document whose files say what it says."""
        self._commit(document, refile=False, is_filed=True)

    def standing_once_filed(self, document: Document) -> Standing:
        """What a document's files are to say of it."""
        return plan(document, self.store.pages.by_status(document.id), self.setup, is_filed=True).standing

    def _commit(self, document: Document, *, refile: bool, is_filed: bool) -> None:
        store = self.store
        with store.transaction():
            planned = plan(document, store.pages.by_status(document.id), self.setup, is_filed=is_filed)
            document.standing = planned.standing
            refile = refile or planned.awaits_files
            if refile:
                document.filed.format = FORMAT
            store.documents.save(document)
            store.queue.apply(document, planned)
            if refile:
                store.queue.request_filing(document.id)
        self.events.changed(document.id)
