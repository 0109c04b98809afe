"""The quick reading of each page."""

import logging

from scanward.daemon.db.queue import PageJob
from scanward.daemon.model.document import Document
from scanward.daemon.model.errors import BadFile
from scanward.daemon.model.moving import carried_over
from scanward.daemon.model.page import Original, Page
from scanward.daemon.pipeline import jobs
from scanward.daemon.pipeline.page_stage import PageStage

log = logging.getLogger(__name__)

# So many files are opened in about the time that one page takes.
_SOON_OPENED = 100


class QuickReading(PageStage):
    """Gives a page its lines, its doubts and the verdict on its scan, after which it is searchable."""

    name = "quick reading"
    page_work = "quick"

    def claim(self) -> PageJob | None:
        """Opening is quick, and a file that is shown before this page in the queue may be about to have its own."""
        job = super().claim()
        return None if job and self.store.queue.is_overtaken(job, _SOON_OPENED) else job

    async def process(self, original: Original, page: Page) -> Page:
        return await self.pool.run(jobs.first_look, original, page.source, self.service.config.checks)

    def keep(self, job: PageJob, document: Document, page: Page, result: Page | BadFile) -> None:
        page.wanted = None
        if isinstance(result, Page):
            self._take_over(page, result)
        else:
            log.warning("page %d of %s %s", job.number, document.name, result)
            if not page.evidence.lines:  # a reread that fails leaves an earlier reading in place
                page.error, page.reason = str(result), None
        self.store.pages.save(document, page)
        self.store.queue.save_trials(job, [])
        waiting = self.store.queue.work_counts(document.id)
        is_last = waiting["quick"] == 1 and not waiting["layout"] and not page.wanted
        self.service.commit(document, refile=is_last)
        self.activity.count_page("quick")

    def _take_over(self, page: Page, result: Page) -> None:
        page.edits = carried_over(page.edits, page.source, result.source)
        page.source, page.evidence, page.reading = result.source, result.evidence, result.reading
        page.error, page.reason, page.in_question = None, self.reason_of(result), []
        page.wanted = "layout" if page.needs_layout else None
        self.activity.streaks.see(page.key, page.evidence.streaks)
