"""Counting a new document's pages and queueing them."""

from contextlib import nullcontext, suppress
from dataclasses import replace
from pathlib import PurePosixPath

from scanward.daemon.editing import set_deleted
from scanward.daemon.errors import BadFile
from scanward.daemon.limits import PAGE_SECONDS
from scanward.daemon.records import Document, Original, Page, Source, now
from scanward.daemon.stages.stage import Stage
from scanward.daemon.store.queue import rank_of
from scanward.daemon.workers import jobs


class Opening(Stage[int]):
    """One at a time and oldest first, so that the versions of a growing file meet in order."""

    name = "opening"

    def claim(self) -> int | None:
        return None if self.core.store.ledger.paused else next(iter(self.core.store.queue.with_task("open", 1)), None)

    async def work(self, id: int) -> None:
        core, store = self.core, self.core.store
        document = store.documents.get(id)
        try:
            original = await core.original(document.files.original)
            count, warnings = await core.clerks.run(jobs.survey, original)
        except BadFile as error:
            await core.archive.require()
            async with core.changing(id) as document:
                store.queue.set_task(id, None)
                document.error = str(error)
            return
        shorter = await self._shorter_version(document, original, count)
        async with core.lock(id), core.lock(shorter) if shorter else nullcontext():
            if store.queue.task_of(id) == "open":
                with store.transaction():
                    document = store.documents.get(id)
                    self._queue(replace(document, page_count=count, warnings=document.warnings or warnings), shorter)
        core.events.changed(id)

    def _queue(self, document: Document, shorter: int | None) -> None:
        store = self.core.store
        document.state = "reading"
        store.documents.save(document)
        store.queue.set_task(document.id, None)
        store.queue.set_rank(document.id, rank_of(document.id, document.page_count))
        inherited = self._inherit(document, store.documents.get(shorter)) if shorter else 0
        for index in range(inherited, document.page_count):
            store.pages.save(document, Page(index + 1, Source(document.sha256, index)))

    async def _shorter_version(self, document: Document, original: Original, count: int) -> int | None:
        if not document.may_extend or count < 2:
            return None
        earlier = self.core.store.documents.with_hash(PurePosixPath(document.may_extend).stem)
        if len(earlier) != 1 or earlier[0].deleted or earlier[0].separators or not 0 < earlier[0].page_count < count:
            return None
        with suppress(BadFile):
            shorter = await self.core.original(document.may_extend)
            if await self.core.clerks.run(jobs.extends, original, shorter, seconds=PAGE_SECONDS + 2 * count):
                return earlier[0].id
        return None

    def _inherit(self, document: Document, shorter: Document) -> int:
        """Take over the pages already read and what the owner set. The shorter version goes to the trash."""
        store = self.core.store
        for key in shorter.owner_set:
            setattr(document, key, getattr(shorter, key))
        document.owner_set, document.history = shorter.owner_set, shorter.history
        for page in store.pages.of(shorter.id):
            store.pages.save(document, replace(page, source=replace(page.source, sha256=document.sha256)))
        set_deleted(store, shorter, now())
        for each in (document, shorter):
            store.documents.save(each)
        store.queue.request_filing(shorter.id)
        return shorter.page_count
