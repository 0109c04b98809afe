"""The checks and the layout of each page, after its document has become searchable."""

import logging
from functools import partial

from scanward.daemon.db.queue import PageJob
from scanward.daemon.model.document import Document
from scanward.daemon.model.errors import BadFile
from scanward.daemon.model.page import Original, Page
from scanward.daemon.pipeline import jobs
from scanward.daemon.pipeline.page_stage import PageStage

log = logging.getLogger(__name__)


class LayingOut(PageStage):
    """Gives a scan its doubts and its verdict, and replaces a page's plain paragraphs by tables, headings and lists."""

    name = "layout"
    page_work = "layout"

    def claim(self) -> PageJob | None:
        job = super().claim()
        return None if job and self.store.queue.has_work(job.document, "quick") else job

    async def process(self, original: Original, page: Page) -> Page:
        finish = partial(self.pool.run, jobs.finish_page, original, page, self.service.config.checks)
        try:
            return await finish(True)
        except BadFile as error:
            log.warning("page %d keeps its plain paragraphs: it %s", page.number, error)
            return await finish(False)

    def keep(self, job: PageJob, document: Document, page: Page, result: Page | BadFile) -> None:
        page.wanted, was_audited = None, page.evidence.is_audited
        if isinstance(result, Page):
            page.evidence, page.reading = result.evidence, result.reading
        elif not was_audited:
            page.evidence.medium, page.evidence.concerns = "paper", ["failed"]
        if not was_audited and page.reason != "cancelled":
            page.reason = self.reason_of(page)
            self.activity.streaks.see(page.key, page.evidence.streaks)
        self.store.pages.save(document, page)
        is_last = self.store.queue.work_counts(document.id)["layout"] == 1
        self.service.commit(document, refile=is_last)
