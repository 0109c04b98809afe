"""Giving the bills that an earlier release filed the fields of their payment, when there is nothing else to do."""

import logging
import time
from dataclasses import replace
from datetime import date

from scanward.daemon.export.public_json import document_data
from scanward.daemon.model import owing
from scanward.daemon.model.document import Document
from scanward.daemon.model.errors import BadFile
from scanward.daemon.model.fields import PAYMENT_DETAILS, Description, Fields
from scanward.daemon.pipeline import jobs
from scanward.daemon.pipeline.stage import Stage
from scanward.daemon.pipeline.telling_pages import payments_in, telling_pages
from scanward.daemon.service.core import Service
from scanward.daemon.workers.pool import Pool

log = logging.getLogger(__name__)

# A daemon that has just started has yet to look into its inboxes, so it cannot know whether it is idle.
_SECONDS_AFTER_START = 3


class FindingPayments(Stage[int]):
    """Changes no field that was found before, and so no name."""

    name = "finding what earlier bills ask for"

    def __init__(self, service: Service, pool: Pool) -> None:
        super().__init__(service)
        self._pool = pool
        self._not_before = time.monotonic() + _SECONDS_AFTER_START

    def seconds_until_more_work(self) -> float | None:
        left = self._not_before - time.monotonic()
        return left if left > 0 else None

    def claim(self) -> int | None:
        if time.monotonic() < self._not_before or not self.store.queue.is_idle():
            return None
        return self.store.queue.next_without_payment_fields()

    def document_of(self, job: int) -> int:
        return job

    async def work(self, job: int) -> None:
        async with self.service.locked(job):
            if not self.store.documents.exists(job):
                return
            document = self.store.documents.get(job)
            try:
                await self._renew_own_data(document)
                description = await self._describe(document)
            except BadFile as error:
                await self.archive.require()
                log.warning("document %d %s", job, error)
                description = Description(Fields(amount_due=document.fields.total, to_check=["amount_due"]), [])
            with self.store.transaction():
                self._save(document, description)

    async def _renew_own_data(self, document: Document) -> None:
        """Read a bill's payment codes and embedded invoice again, since earlier releases kept less of them."""
        for page in self.store.pages.of(document.id):
            if page.evidence.own_data:
                original = await self.archive.original(page.source.original)
                own_data = await self._pool.run(jobs.own_data_again, original, page)
                with self.store.transaction():
                    current = self.store.pages.get(document.id, page.number)
                    current.evidence.own_data = own_data
                    self.store.pages.save(document, current)

    async def _describe(self, document: Document) -> Description:
        pages = telling_pages(self.store, document)
        description = await self._pool.run(jobs.describe_payment, pages, self.service.date_order, document.fields)
        if document.fields.kind == "statement":
            description.fields.payments = await payments_in(self.store, self._pool, document.id)
        return description

    def _save(self, document: Document, description: Description) -> None:
        shown_before = document_data(document)
        was_listed = owing.is_owed(document) and document.fields.due_date is not None
        document.found = _with_payment(document.found, description.fields)
        document.add_findings(description.disagreements)
        document.progress.has_payment_fields = True
        if not was_listed:
            # Its owner has never been shown it as due, so an old one is taken as dealt with.
            document.progress.due_since = date.today().isoformat()
        self.service.commit(document, refile=document_data(document) != shown_before)


def _with_payment(found: Fields, new: Fields) -> Fields:
    """Add the fields of the payment to those that were found before."""
    fields = replace(found, printed_code=new.printed_code, instalments=new.instalments, payments=new.payments)
    fields = fields.without(*PAYMENT_DETAILS)
    for key in PAYMENT_DETAILS:
        setattr(fields, key, getattr(new, key))
        if key in new.evidence:
            fields.evidence[key] = new.evidence[key]
        if key in new.confidence:
            fields.confidence[key] = new.confidence[key]
        if key in new.alternatives:
            fields.alternatives[key] = new.alternatives[key]
        if key in new.to_check:
            fields.to_check.append(key)
    return fields
