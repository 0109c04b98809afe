"""Parting a scan that is several documents: at separator sheets, where letters begin, or between receipts."""

from contextlib import suppress

from scanward.daemon.basics.files import scratch_file
from scanward.daemon.model.errors import BadFile
from scanward.daemon.model.heads import Head
from scanward.daemon.model.page import Source
from scanward.daemon.pipeline import jobs
from scanward.daemon.pipeline.guards import despite_bugs
from scanward.daemon.pipeline.stage import Stage
from scanward.daemon.pipeline.telling_pages import in_stretches, written_pages
from scanward.daemon.pipeline.unwrapping import store_for
from scanward.daemon.service import stacks
from scanward.daemon.service.core import Service
from scanward.daemon.service.household import household_of
from scanward.daemon.workers.pool import Pool


async def heads_in(service: Service, pool: Pool, id: int) -> list[Head]:
    """What each of a document's pages with words says of itself."""
    heads = []
    for pages in in_stretches(service.store, id, written_pages(service.store, id)):
        heads += await pool.run(jobs.heads_of, pages, service.date_order, household_of(service))
    return heads


class Splitting(Stage[int]):
    """Where there are separators, they alone count."""

    name = "splitting"

    def __init__(self, service: Service, pool: Pool) -> None:
        super().__init__(service)
        self._pool = pool

    def claim(self) -> int | None:
        return self.store.queue.next_with_task("split")

    def document_of(self, job: int) -> int:
        return job

    async def work(self, id: int) -> None:
        has_separators = any(page.separator for page in self.store.pages.by_status(id))
        if self.service.setup.splits and has_separators and self.store.documents.get(id).progress.stack == "unchecked":
            return await stacks.split_at_separators(self.service, id)
        numbers, heads, parts = written_pages(self.store, id), [], []
        with suppress(BadFile), despite_bugs("looking for other documents", id):
            if len(numbers) > 1:
                heads = await heads_in(self.service, self._pool, id)
            elif numbers and self.store.pages.count(id) == 1:
                parts = await self._receipts_cut_out(id)
        return await stacks.split_as_found(self.service, id, heads, parts)

    async def _receipts_cut_out(self, id: int) -> list[Source]:
        page, parts = self.store.pages.view(id, 1), []
        boxes = await self._pool.run(jobs.papers_on, page, self.service.date_order)
        for box in boxes if len(boxes) > 1 else ():
            with scratch_file(self.archive.scratch) as scratch:
                await self._pool.run(
                    jobs.cut_out, await self.service.original(id, page.source.original), page.source, box, scratch
                )
                parts.append(Source.of(await store_for(self.service, id, scratch, "jpg"), 0))
        return parts
