"""A stage that gives pages to the quick readers, one each."""

from abc import abstractmethod

from scanward.daemon.archive.folder import Archive
from scanward.daemon.basics.notices import Notices
from scanward.daemon.pipeline.activity import Activity
from scanward.daemon.pipeline.stage import Stage
from scanward.daemon.records.document import Document
from scanward.daemon.records.errors import BadFile
from scanward.daemon.records.page import Original, Page
from scanward.daemon.records.plan import PageWork
from scanward.daemon.store.catalog import Catalog
from scanward.daemon.store.queue import PageJob
from scanward.daemon.workers.pool import Pool


class PageStage(Stage[PageJob]):
    """Claims the pages that wait for `page_work`."""

    page_work: PageWork

    def __init__(self, catalog: Catalog, notices: Notices, archive: Archive, pool: Pool, activity: Activity) -> None:
        super().__init__(catalog, notices)
        self.pool, self.activity = pool, activity
        self._archive = archive

    @abstractmethod
    async def process(self, original: Original, page: Page) -> Page:
        """Do the stage's work on a page."""

    @abstractmethod
    def keep(self, job: PageJob, document: Document, page: Page, result: Page | BadFile) -> None:
        """Save a result into the page as it now stands, since its owner may have edited it meanwhile."""

    def capacity(self) -> int:
        return self.pool.size

    def claim(self) -> PageJob | None:
        if self.store.ledger.paused:
            return None
        return self.store.queue.next_page(self.page_work, [job.id for job in self.active])

    def document_of(self, job: PageJob) -> int:
        return job.document

    async def work(self, job: PageJob) -> None:
        store = self.store
        if not store.queue.is_current(job):
            return
        page = store.pages.get(job.document, job.number)
        result: Page | BadFile
        with self.activity.reading(job, store.documents.get(job.document), "quick"):
            try:
                result = await self.process(await self._archive.original(page.source.original), page)
            except BadFile as error:
                await self._archive.require()
                result = error
        if store.queue.is_current(job):
            with store.transaction():
                store.queue.request_fields(job.document)  # the same words may stand elsewhere now
                self.keep(job, store.documents.get(job.document), store.pages.get(job.document, job.number), result)
