"""Finding a document's fields. They then stay as they are until its words change."""

from contextlib import suppress
from dataclasses import replace

from scanward.daemon.basics.notices import Notices
from scanward.daemon.config.settings import Config
from scanward.daemon.fields.date_order import date_order
from scanward.daemon.fields.household import Household
from scanward.daemon.fields.page_numbers import missing_pages
from scanward.daemon.library.learning import take_fields
from scanward.daemon.pipeline import jobs
from scanward.daemon.pipeline.describing import telling_pages
from scanward.daemon.pipeline.stage import Stage
from scanward.daemon.records.document import Document
from scanward.daemon.records.errors import BadFile
from scanward.daemon.records.plan import has_text
from scanward.daemon.store.catalog import Catalog
from scanward.daemon.store.queue import FieldsJob
from scanward.daemon.workers.pool import Pool


class FindingFields(Stage[FieldsJob]):
    """Runs just before filing, also while reading is paused, so that a correction reaches the fields."""

    name = "finding fields"

    def __init__(self, catalog: Catalog, notices: Notices, pool: Pool, config: Config) -> None:
        super().__init__(catalog, notices)
        self._pool, self._date_order, self._household = pool, date_order(config), Household.of(config)

    def claim(self) -> FieldsJob | None:
        return self.store.queue.next_for_fields()

    def document_of(self, job: FieldsJob) -> int:
        return job.document

    async def work(self, job: FieldsJob) -> None:
        store = self.store
        async with self.catalog.locked(job.document):
            if not store.documents.exists(job.document):
                return
            document = store.documents.get(job.document)
            if has_text(store.pages.by_status(document.id)) and not document.progress.fault:
                await self._find(document)
            with store.transaction():
                store.pages.refresh_title(document)
                store.queue.mark_fields_found(job)
                self.catalog.commit(document, refile=False)

    async def _find(self, document: Document) -> None:
        store, household = self.store, self._household
        pages, claims = telling_pages(store, document.id), document.progress.claims
        written = sum(page.verdict != "blank" for page in store.pages.summaries(document.id))
        with suppress(BadFile):
            found = await self._pool.run(jobs.describe, pages, self._date_order, claims, household)
            if found.sender and store.sources.is_addressee(found.sender):
                household = replace(household, owner=[*household.owner, found.sender])
                found = await self._pool.run(jobs.describe, pages, self._date_order, claims, household)
            take_fields(store, document, found)
        document.fields.cautions = list(filter(None, [missing_pages(pages, written - len(pages))]))
