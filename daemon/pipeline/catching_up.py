"""Bringing the fields that an earlier release found up to date, when there is nothing else to do.

Each gets its meaning and its period, and a bill the fields of its payment. A sender that was learnt from a merge or a
stack is put right.
"""

import logging
from contextlib import suppress
from dataclasses import replace
from datetime import date

from scanward.daemon.basics.names import sender_key
from scanward.daemon.export.public_json import document_data
from scanward.daemon.model import owing
from scanward.daemon.model.document import Document
from scanward.daemon.model.errors import BadFile
from scanward.daemon.model.fields import PAYMENT_DETAILS, PERIOD_DETAILS, Description, Fields
from scanward.daemon.model.work import Work
from scanward.daemon.pipeline import jobs
from scanward.daemon.pipeline.guards import despite_bugs
from scanward.daemon.pipeline.telling_pages import payments_in, telling_pages
from scanward.daemon.pipeline.tools import Tools
from scanward.daemon.service.core import let_name_follow
from scanward.daemon.service.household import household_of
from scanward.daemon.service.learning import name_the_sender

log = logging.getLogger(__name__)


async def update_fields(tools: Tools, work: Work) -> None:
    """Add today's fields. None that was found before changes, and so no name, unless the sender was wrongly learnt."""
    async with tools.service.locked(work.document):
        if not tools.store.documents.exists(work.document):
            return
        document = tools.store.documents.get(work.document)
        shown_before = document_data(document)
        with suppress(BadFile), despite_bugs("finding fields", work.document):
            pages = telling_pages(tools.store, document)
            household = household_of(tools.service)
            found, _ = await tools.file_pool.run(jobs.describe, pages, tools.service.date_order, None, household)
            _mend_source(tools, document, found)
            _add_meaning_and_period(document, found)
        # Release 0.2, whose fields have no confidence, knew nothing of what is due.
        if document.found.confidence or document.standing.due:
            _add_payment(document, await _payment_of(tools, document))
        document.progress.is_up_to_date = True
        with tools.store.transaction():
            tools.store.pages.refresh_title(document)
            tools.service.commit(document, refile=document_data(document) != shown_before)


async def _payment_of(tools: Tools, document: Document) -> Description:
    """Find the fields of a document's payment. If its file cannot be read, the total is due and is to be checked."""
    try:
        await _renew_own_data(tools, document)
        return await _describe(tools, document)
    except BadFile as error:
        await tools.service.archive.require()
        log.warning("document %d %s", document.id, error)
        return Description(Fields(amount_due=document.fields.total, to_check=["amount_due"]), [])


async def _renew_own_data(tools: Tools, document: Document) -> None:
    """Read a bill's payment codes and embedded invoice again, since earlier releases kept less of them."""
    for page in tools.store.pages.of(document.id):
        if page.evidence.own_data:
            original = await tools.service.original(document.id, page.source.original)
            own_data = await tools.file_pool.run(jobs.own_data_again, original, page)
            with tools.store.transaction():
                current = tools.store.pages.get(document.id, page.number)
                current.evidence.own_data = own_data
                tools.store.pages.save(document, current)


async def _describe(tools: Tools, document: Document) -> Description:
    pages = telling_pages(tools.store, document)
    description = await tools.file_pool.run(jobs.describe_payment, pages, tools.service.date_order, document.fields)
    if document.fields.kind == "statement":
        description.fields.payments = await payments_in(tools.store, tools.file_pool, document.id)
    return description


def _mend_source(tools: Tools, document: Document, found: Fields) -> None:
    """Give a document today's keys. If its sender came from another document, see whether it still would."""
    old = document.found
    is_borrowed = old.sender is not None and "sender" not in old.evidence and "sender" not in document.owner.details
    if not old.confidence or not (is_borrowed or document.progress.page_count > 1):
        return
    old.source_keys = found.source_keys
    name_the_sender(tools.service.for_document(document).store, document, found)
    if is_borrowed and sender_key(found.sender or "") != sender_key(old.sender or ""):
        let_name_follow(document)
        tools.store.queue.request(document.id, "fields")
        tools.store.queue.request(document.id, "file")


def _add_meaning_and_period(document: Document, found: Fields) -> None:
    """Give a document today's meaning, and its period if today's reading agrees on what kind of paper it is."""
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
