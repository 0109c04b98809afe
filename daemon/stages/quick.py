"""The quick reading of each page."""

import logging
from dataclasses import replace

from scanward.daemon.core import Core
from scanward.daemon.errors import BadFile
from scanward.daemon.reading.ladder import is_doubtful
from scanward.daemon.records import Page, Reason
from scanward.daemon.stages.stage import Stage
from scanward.daemon.store.queue import PageJob
from scanward.daemon.workers import jobs

log = logging.getLogger(__name__)


class QuickReading(Stage[PageJob]):
    name = "quick reading"

    def __init__(self, core: Core, *, has_model: bool) -> None:
        super().__init__(core)
        self._has_model = has_model

    def capacity(self) -> int:
        return self.core.readers.size

    def claim(self) -> PageJob | None:
        store = self.core.store
        return None if store.ledger.paused else store.queue.next_page("quick", [job.id for job in self.active])

    async def work(self, job: PageJob) -> None:
        core, store, filing = self.core, self.core.store, self.core.config.filing
        document, page = store.documents.get(job.document), store.pages.get(job.document, job.number)
        with core.reading(document, job.number, "quick"):
            try:
                original = await core.original(document.files.original)
                codes = tuple(filing.separator_codes) if filing.split else ()
                page = await core.readers.run(jobs.read_page, original, page, codes)
                page.reason = self._reason(page)
            except BadFile as error:
                await core.archive.require()
                log.warning("page %d of %s %s", job.number, document.name, error)
                # A reread that fails leaves the earlier reading in place.
                page = page if page.lines else replace(page, verdict="failed", reason=None, error=str(error))
        if store.queue.is_current(job):
            with store.transaction():
                store.pages.save(store.documents.get(job.document), page)
                if not store.queue.has_stage(job.document, "quick"):
                    store.queue.request_filing(job.document)
            core.count_page("quick")
            core.events.changed(job.document)

    def _reason(self, page: Page) -> Reason | None:
        if page.verdict != "quick":
            return None
        if not self._has_model:
            return "no_model"
        is_wanted = page.lines and (self.core.config.ocr.when == "always" or is_doubtful(page))
        return "pending" if is_wanted else "not_doubtful"
