"""Bringing the fields that an earlier release found up to date, when there is nothing else to do.

Each gets its meaning and its period, and a bill the fields of its payment. A sender that was learnt from a merge or a
stack is put right.
"""

import logging
import time
from contextlib import suppress
from dataclasses import replace
from datetime import date

from scanward.daemon.basics.names import sender_key
from scanward.daemon.export.public_json import document_data
from scanward.daemon.model import owing
from scanward.daemon.model.document import Document
from scanward.daemon.model.errors import BadFile
from scanward.daemon.model.fields import PAYMENT_DETAILS, PERIOD_DETAILS, Description, Fields
from scanward.daemon.pipeline import jobs
from scanward.daemon.pipeline.guards import despite_bugs
from scanward.daemon.pipeline.stage import Stage
from scanward.daemon.pipeline.telling_pages import payments_in, telling_pages
from scanward.daemon.service.core import Service, let_name_follow
from scanward.daemon.service.household import household_of
from scanward.daemon.service.learning import name_the_sender
from scanward.daemon.workers.pool import Pool

log = logging.getLogger(__name__)

# A daemon that has just started has yet to look into its inboxes, so it cannot know whether it is idle.
_SECONDS_AFTER_START = 3


class CatchingUp(Stage[int]):
    """Changes no field that was found before, and so no name, unless the sender was wrongly learnt."""

    name = "updating earlier documents"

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
        return self.store.queue.next_behind()

    def document_of(self, job: int) -> int:
        return job

    async def work(self, job: int) -> None:
        async with self.service.locked(job):
            if not self.store.documents.exists(job):
                return
            document = self.store.documents.get(job)
            shown_before = document_data(document)
            with suppress(BadFile), despite_bugs("finding fields", job):
                pages, household = telling_pages(self.store, document), household_of(self.service)
                found, _ = await self._pool.run(jobs.describe, pages, self.service.date_order, None, household)
                self._mend_source(document, found)
                _add_meaning_and_period(document, found)
            # Release 0.2, whose fields have no confidence, knew nothing of what is due.
            if document.found.confidence or document.standing.due:
                _add_payment(document, await self._payment_of(document))
            document.progress.is_up_to_date = True
            with self.store.transaction():
                self.store.pages.refresh_title(document)
                self.service.commit(document, refile=document_data(document) != shown_before)

    async def _payment_of(self, document: Document) -> Description:
        try:
            await self._renew_own_data(document)
            return await self._describe(document)
        except BadFile as error:
            await self.archive.require()
            log.warning("document %d %s", document.id, error)
            return Description(Fields(amount_due=document.fields.total, to_check=["amount_due"]), [])

    async def _renew_own_data(self, document: Document) -> None:
        """Read a bill's payment codes and embedded invoice again, since earlier releases kept less of them."""
        for page in self.store.pages.of(document.id):
            if page.evidence.own_data:
                original = await self.service.original(document.id, page.source.original)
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

    def _mend_source(self, document: Document, found: Fields) -> None:
        """Give a document today's keys. If its sender came from another document, see whether it still would."""
        old = document.found
        is_borrowed = old.sender is not None and "sender" not in old.evidence and "sender" not in document.owner.details
        if not old.confidence or not (is_borrowed or document.progress.page_count > 1):
            return
        old.source_keys = found.source_keys
        name_the_sender(self.service.for_document(document).store, document, found)
        if is_borrowed and sender_key(found.sender or "") != sender_key(old.sender or ""):
            let_name_follow(document)
            self.store.queue.request_fields(document.id)
            self.store.queue.request_filing(document.id)


def _add_meaning_and_period(document: Document, found: Fields) -> None:
    """A period is taken only where today's reading agrees on what the paper is."""
    old = document.found
    old.gist = found.gist
    for key in PERIOD_DETAILS:
        if old.confidence and found.kind == document.fields.kind and key in found.evidence:
            old.settle(key, getattr(found, key), found.confidence[key])
            old.evidence[key] = found.evidence[key]


def _add_payment(document: Document, description: Description) -> None:
    was_listed = owing.is_owed(document) and document.fields.due_date is not None
    document.found = _with_payment(document.found, description.fields)
    document.add_findings(description.disagreements)
    if not was_listed:
        # Its owner has never been shown it as due, so an old one is taken as dealt with.
        document.progress.due_since = date.today().isoformat()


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
