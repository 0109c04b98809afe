"""Finding a document's fields. They then stay as they are until its words change."""

from contextlib import suppress
from dataclasses import replace
from functools import partial

from scanward.daemon.db.store import Store
from scanward.daemon.fields.household import Household, Lesson
from scanward.daemon.fields.page_numbers import missing_pages
from scanward.daemon.model.document import Document
from scanward.daemon.model.errors import BadFile
from scanward.daemon.model.fields import DETAILS, KINDS, Description, PossibleKind
from scanward.daemon.model.findings import Finding
from scanward.daemon.model.plan import has_text
from scanward.daemon.model.work import Work
from scanward.daemon.pipeline import jobs
from scanward.daemon.pipeline.guards import despite_bugs
from scanward.daemon.pipeline.telling_pages import (
    PAGES_AT_ONCE,
    kinds_that_paper_may_be,
    labelled_pages,
    payments_in,
    telling_pages,
    written_pages,
)
from scanward.daemon.pipeline.tools import Tools
from scanward.daemon.service import oddities, rules
from scanward.daemon.service.household import household_of
from scanward.daemon.service.learning import model_for, take_fields
from scanward.daemon.service.learning_forms import kind_taught_for, learn_from_its_form


async def find_fields(tools: Tools, work: Work) -> None:
    """Find a document's fields, just before it is filed."""
    store = tools.store
    async with tools.service.locked(work.document):
        if not store.documents.exists(work.document):
            return
        document = store.documents.get(work.document)
        if has_text(store.pages.by_status(document.id)) and not document.progress.fault:
            await _find(tools, document)
        with store.transaction():
            _show_the_model(tools, document)
            store.pages.refresh_title(document)
            store.debts.note_new_text(document.id)
            store.documents.save(document)
            if not document.progress.fault:
                rules.apply_all(tools.service, document)
                oddities.compare(tools.service.for_document(document), document)
            store.queue.finish(work)
            if store.queue.has_overtaken(document.id):
                store.queue.request(document.id, "compare")
            else:
                store.queue.withdraw(document.id, "compare")
            tools.service.commit(document, refile=False)
    await oddities.end_wait_for_statement(tools.service, document)


async def _find(tools: Tools, document: Document) -> None:
    """Give a document its fields, the kinds that its pages may be, and the findings that follow from its words."""
    store = tools.service.for_document(document).store
    household = replace(household_of(tools.service), mails=document.arrival.mails)
    may_be = await _possible_kinds(tools, document)
    with suppress(BadFile), despite_bugs("finding fields", document.id):
        found, disagreements = await _describe(tools, store, document, household)
        if not found.title:
            mails = document.arrival.mails
            found.title = mails[0].subject if mails and mails[0].subject else None
        if "statement" in (found.kind, document.fields.kind):
            found.payments = await payments_in(store, tools.file_pool, document.id)
        learn_from_its_form(store, document, found)
        take_fields(store, document, found)
        document.set_findings("disagreement", disagreements)
    document.found.may_be = may_be
    pages = telling_pages(store, document)
    written = [page for page in store.pages.summaries(document.id) if page.verdict != "blank"]
    missing = missing_pages(pages, len(written) - len(pages))
    document.set_findings("missing_page", [Finding("missing_page", missing)] if missing else [])


async def _describe(tools: Tools, store: Store, document: Document, household: Household) -> Description:
    """Find the fields from the pages alone, and a second time if that shows a sender of whom something is known."""
    pages = telling_pages(store, document, await _cited_anywhere(tools, document))
    describe = partial(tools.file_pool.run, jobs.describe, pages, tools.service.date_order, document.progress.claims)
    first: Description = await describe(household)
    found = first.fields

    informed = household
    if found.sender and store.names.is_addressee(found.sender):
        informed = replace(informed, recipients=[found.sender])
    if model := model_for(store, document, found):
        values = {key: getattr(model.fields, key) for key in DETAILS if key in model.owner.details}
        informed = replace(informed, lesson=Lesson(telling_pages(store, model), values))
    owners_kind = document.owner.details.get("kind")
    is_corrected = owners_kind in KINDS and owners_kind != found.kind
    kind = str(owners_kind) if is_corrected else kind_taught_for(store, document, found)
    if kind:
        informed = replace(informed, kind=kind)
    if informed is household:
        return first

    second: Description = await describe(informed)
    second.fields.form = found.form
    if is_corrected:  # what was found is what an undo goes back to, and what tells that it was corrected
        second.fields.kind = found.kind
    return second


async def _possible_kinds(tools: Tools, document: Document) -> list[PossibleKind]:
    """List what each scanned page may well be. A long document keeps its list when the owner only corrects it."""
    if document.status.state == "done" and document.progress.page_count > PAGES_AT_ONCE:
        return document.found.may_be
    return await kinds_that_paper_may_be(tools.store, tools.file_pool, document.id)


def _show_the_model(tools: Tools, document: Document) -> None:
    """Send a page that the vision model would skip to it after all, once, if an unsure field stands on it."""
    if not tools.service.setup.has_model or document.status.state == "done":
        return
    found = document.fields
    places = [place for key, place in found.evidence.items() if key in found.to_check]
    for number in {place.page for place in places}:
        page = tools.store.pages.get(document.id, number)
        if page.reason == "not_doubtful" and not page.in_question:
            page.reason = "pending"
            page.in_question = [place.box for place in places if place.page == number]
            tools.store.pages.save(document, page)


async def _cited_anywhere(tools: Tools, document: Document) -> set[int]:
    """Find the pages of a long document that its fields stand on. A short one, or one searched before, gives none.

    It is searched a stretch at a time, and the best pages so far compete with each stretch.
    """
    summaries = tools.store.pages.summaries(document.id)
    numbers = written_pages(tools.store, document.id)
    is_due = document.progress.surveyed != len(summaries) and all(page.verdict for page in summaries)
    cited: set[int] = set()
    household = household_of(tools.service)
    if len(numbers) > PAGES_AT_ONCE and is_due:
        labelled = await labelled_pages(tools.store, tools.file_pool, document.id)
        for at in range(0, len(labelled), PAGES_AT_ONCE):
            wanted = sorted({numbers[0], *cited, *labelled[at : at + PAGES_AT_ONCE]})
            pages = [tools.store.pages.view(document.id, number) for number in wanted]
            found, _ = await tools.file_pool.run(jobs.describe, pages, tools.service.date_order, None, household)
            cited = {place.page for place in found.evidence.values()}
        document.progress.surveyed = len(summaries)
    return cited
