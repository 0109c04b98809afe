"""The layout of each page, after its document has become searchable."""

import logging

from scanward.daemon.db.queue import PageJob
from scanward.daemon.model.document import Document
from scanward.daemon.model.errors import BadFile
from scanward.daemon.model.page import Original, Page
from scanward.daemon.pipeline import jobs
from scanward.daemon.pipeline.page_stage import PageStage

log = logging.getLogger(__name__)


class LayingOut(PageStage):
    """Replaces a page's plain paragraphs by tables, headings and lists."""

    name = "layout"
    page_work = "layout"

    def claim(self) -> PageJob | None:
        job = super().claim()
        return None if job and self.store.queue.has_work(job.document, "quick") else job

    async def process(self, original: Original, page: Page) -> Page:
        return await self.pool.run(jobs.finish_page, original, page)

    def keep(self, job: PageJob, document: Document, page: Page, result: Page | BadFile) -> None:
        page.wanted = None
        if isinstance(result, Page):
            page.evidence, page.reading = result.evidence, result.reading
        else:
            log.warning("page %d keeps its plain paragraphs: it %s", page.number, result)
        self.store.pages.save(document, page)
        is_last = self.store.queue.work_counts(document.id)["layout"] == 1
        self.service.commit(document, refile=is_last)
