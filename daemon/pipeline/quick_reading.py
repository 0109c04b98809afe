"""The quick reading of each page."""

import logging

from scanward.daemon.archive.folder import Archive
from scanward.daemon.basics.notices import Notices
from scanward.daemon.config.settings import Config
from scanward.daemon.pipeline import jobs
from scanward.daemon.pipeline.activity import Activity
from scanward.daemon.pipeline.stage import Stage
from scanward.daemon.records.errors import BadFile
from scanward.daemon.records.page import Page, Reason
from scanward.daemon.store.catalog import Catalog
from scanward.daemon.store.queue import PageJob
from scanward.daemon.vision.ladder import is_doubtful
from scanward.daemon.workers.pool import Pool

log = logging.getLogger(__name__)


class QuickReading(Stage[PageJob]):
    """Gives a page its evidence and a first reading, after which it is searchable."""

    name = "quick reading"

    def __init__(
        self, catalog: Catalog, notices: Notices, archive: Archive, pool: Pool, activity: Activity, config: Config
    ) -> None:
        super().__init__(catalog, notices)
        self._archive, self._pool, self._activity = archive, pool, activity
        self._separator_codes = tuple(config.filing.separator_codes) if config.filing.split else ()
        self._languages = tuple(config.ocr.languages)
        self._asks_model_always = config.ocr.when == "always"

    def capacity(self) -> int:
        return self._pool.size

    def claim(self) -> PageJob | None:
        if self.store.ledger.paused:
            return None
        return self.store.queue.next_page("quick", [job.id for job in self.active])

    def document_of(self, job: PageJob) -> int:
        return job.document

    async def work(self, job: PageJob) -> None:
        store = self.store
        if not store.queue.is_current(job):
            return
        document, source = store.documents.get(job.document), store.pages.get(job.document, job.number).source
        result: Page | BadFile
        with self._activity.reading(job, document, "quick"):
            try:
                original = await self._archive.original(source.original)
                result = await self._pool.run(jobs.read_page, original, source, self._separator_codes, self._languages)
            except BadFile as error:
                await self._archive.require()
                log.warning("page %d of %s %s", job.number, document.name, error)
                result = error
        if store.queue.is_current(job):
            self._save(job, result)
            self._activity.count_page("quick")

    def _save(self, job: PageJob, result: Page | BadFile) -> None:
        """The page is fetched again, since its owner may have edited it meanwhile."""
        store = self.store
        with store.transaction():
            document, page = store.documents.get(job.document), store.pages.get(job.document, job.number)
            page.wanted = None
            if isinstance(result, Page):
                page.source, page.evidence, page.reading = result.source, result.evidence, result.reading
                page.error, page.reason = None, self._reason(result)
                page.wanted = "layout" if len(page.evidence.lines) > 1 else None
            elif not page.evidence.lines:  # a reread that fails leaves an earlier reading in place
                page.error, page.reason = str(result), None
            store.pages.save(document, page)
            store.queue.save_trials(job, [])
            waiting = store.queue.work_counts(document.id)
            is_last = waiting["quick"] == 1 and not waiting["layout"] and not page.wanted
            self.catalog.commit(document, refile=is_last)

    def _reason(self, page: Page) -> Reason | None:
        if page.evidence.kind != "scan":
            return None
        if not page.evidence.lines:
            return "not_doubtful"
        if not self.catalog.setup.has_model:
            return "no_model"
        return "pending" if self._asks_model_always or is_doubtful(page.evidence) else "not_doubtful"
