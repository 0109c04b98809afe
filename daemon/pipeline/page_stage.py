"""A stage that gives pages to the quick readers, one each."""

from abc import abstractmethod

from scanward.daemon.db.queue import PageJob
from scanward.daemon.model.document import Document
from scanward.daemon.model.errors import BadFile
from scanward.daemon.model.page import Original, Page, Reason
from scanward.daemon.model.plan import PageWork
from scanward.daemon.ocr.model.ladder import is_doubtful
from scanward.daemon.pipeline.activity import Activity
from scanward.daemon.pipeline.stage import Stage
from scanward.daemon.service.core import Service
from scanward.daemon.workers.pool import Pool


class PageStage(Stage[PageJob]):
    """Claims the pages that wait for `page_work`."""

    page_work: PageWork

    def __init__(self, service: Service, pool: Pool, activity: Activity) -> None:
        super().__init__(service)
        self.pool, self.activity = pool, activity

    @abstractmethod
    async def process(self, original: Original, page: Page) -> Page:
        """Do the stage's work on a page."""

    @abstractmethod
    def keep(self, job: PageJob, document: Document, page: Page, result: Page | BadFile) -> None:
        """Save a result into the page as it now stands, since its owner may have edited it meanwhile."""

    def capacity(self) -> int:
        return self.pool.size

    def claim(self) -> PageJob | None:
        if self.store.queue.paused:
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
                result = await self.process(await self.service.original(job.document, page.source.original), page)
            except BadFile as error:
                await self.archive.require()
                result = error
        if store.queue.is_current(job):
            with store.transaction():
                store.queue.request_fields(job.document)  # the same words may stand elsewhere now
                self.keep(job, store.documents.get(job.document), store.pages.get(job.document, job.number), result)

    def reason_of(self, page: Page) -> Reason | None:
        """Why the model has not checked a page that was just read."""
        if page.evidence.kind != "scan":
            return None
        if not page.evidence.lines:
            return "not_doubtful"
        if not self.service.setup.has_model:
            return "no_model"
        return "not_doubtful" if self.activity.pace.is_sparing and not is_doubtful(page.evidence) else "pending"
