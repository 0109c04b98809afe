"""The layout step of each page, after its document has become searchable."""

import logging

from scanward.daemon.archive.folder import Archive
from scanward.daemon.basics.notices import Notices
from scanward.daemon.pipeline import jobs
from scanward.daemon.pipeline.activity import Activity
from scanward.daemon.pipeline.stage import Stage
from scanward.daemon.records.errors import BadFile
from scanward.daemon.records.page import Page
from scanward.daemon.store.catalog import Catalog
from scanward.daemon.store.queue import PageJob
from scanward.daemon.workers.pool import Pool

log = logging.getLogger(__name__)


class LayingOut(Stage[PageJob]):
    """Replaces a page's plain paragraphs by its tables, headings and lists."""

    name = "layout"

    def __init__(self, catalog: Catalog, notices: Notices, archive: Archive, pool: Pool, activity: Activity) -> None:
        super().__init__(catalog, notices)
        self._archive, self._pool, self._activity = archive, pool, activity

    def capacity(self) -> int:
        return self._pool.size

    def claim(self) -> PageJob | None:
        queue = self.store.queue
        job = None if self.store.ledger.paused else queue.next_page("layout", [job.id for job in self.active])
        return None if job and queue.has_work(job.document, "quick") else job

    def document_of(self, job: PageJob) -> int:
        return job.document

    async def work(self, job: PageJob) -> None:
        store = self.store
        if not store.queue.is_current(job):
            return
        document, page = store.documents.get(job.document), store.pages.get(job.document, job.number)
        with self._activity.reading(job, document, "quick"):
            try:
                page = await self._pool.run(jobs.lay_out, await self._archive.original(page.source.original), page)
            except BadFile as error:
                await self._archive.require()
                log.warning("page %d of %s keeps its plain paragraphs: it %s", job.number, document.name, error)
        if store.queue.is_current(job):
            self._save(job, page)

    def _save(self, job: PageJob, result: Page) -> None:
        """The page is fetched again, since its owner may have edited it meanwhile."""
        store = self.store
        with store.transaction():
            document, page = store.documents.get(job.document), store.pages.get(job.document, job.number)
            page.wanted, page.evidence, page.reading = None, result.evidence, result.reading
            store.pages.save(document, page)
            self.catalog.commit(document, refile=store.queue.work_counts(document.id)["layout"] == 1)
