"""Judging the scans that an earlier release filed, when there is nothing else to do."""

import logging
from dataclasses import replace

from scanward.daemon.db.filters import Filter
from scanward.daemon.db.visibility import HOUSEHOLD
from scanward.daemon.export.public_json import document_data, page_data
from scanward.daemon.model.document import Document, Paper
from scanward.daemon.model.errors import BadFile
from scanward.daemon.model.fields import PossibleKind
from scanward.daemon.model.page import Evidence, Page
from scanward.daemon.model.shredding import verdict_on_paper
from scanward.daemon.model.work import Work
from scanward.daemon.pipeline import jobs
from scanward.daemon.pipeline.telling_pages import kinds_of_pages
from scanward.daemon.pipeline.tools import Tools
from scanward.daemon.text.damage import has_damage
from scanward.daemon.text.view import view_of

log = logging.getLogger(__name__)

_IDS_LISTED = 20


async def judge_scan(tools: Tools, work: Work) -> None:
    """Change the verdict on a page's scan and nothing else, so that its text, its fields and its name stay."""
    store = tools.store
    if not store.queue.is_current(work):
        return
    page = store.pages.get(work.document, work.page)
    judged = await _judged(tools, work, page)
    kinds = []
    if judged.medium == "paper":
        kinds = await kinds_of_pages(tools.reader_pool, work.document, [view_of(page)])
    async with tools.service.locked(work.document):
        if store.queue.is_current(work):
            with store.transaction():
                _save(tools, store.documents.get(work.document), work.page, judged, kinds)
    if store.queue.next("judge") is None:
        _tell_of_changes(tools)


async def _judged(tools: Tools, work: Work, page: Page) -> Evidence:
    """Give a page's evidence with today's verdict. A page whose original cannot be read has failed."""
    if page.evidence.medium and any(has_damage(edit.accepts) for edit in page.edits):  # the owner has seen it
        return replace(page.evidence, is_verdict_current=True)
    try:
        original = await tools.service.original(work.document, page.source.original)
        return (await tools.reader_pool.run(jobs.judge_again, original, page)).evidence
    except BadFile as error:
        await tools.service.archive.require()
        log.warning("page %d of document %d %s", work.page, work.document, error)
        return replace(page.evidence, medium="paper", concerns=["failed"], is_verdict_current=True)


def _save(tools: Tools, document: Document, number: int, judged: Evidence, kinds: list[PossibleKind]) -> None:
    """Save a page's new verdict, and mark its document if that was safe to shred and no longer is."""
    page = tools.store.pages.get(document.id, number)
    could_go = _verdict_with_a_backup(tools, document) == "shred"
    shown_before = page_data(view_of(page)), document_data(document)
    page.evidence = replace(judged, own_data=page.evidence.own_data)  # that may have been read anew meanwhile
    tools.store.pages.save(document, page)
    document.found.may_be = [each for each in document.found.may_be if each.page != number] + kinds
    document.found.may_be.sort(key=lambda each: each.page)
    if could_go and _verdict_with_a_backup(tools, document) != "shred":
        tools.store.documents.set_rejudged(document.id)
    document.status = tools.service.status_once_filed(document)
    shown_now = page_data(view_of(page)), document_data(document)
    tools.service.commit(document, refile=shown_now != shown_before)


def _verdict_with_a_backup(tools: Tools, document: Document) -> Paper:
    """Give the verdict as release 0.3 did, which let paper go that had no second copy."""
    keeping = replace(tools.service.setup.keeping, second_copy="own")
    paper, _ = verdict_on_paper(document, tools.store.pages.by_status(document.id), "done", None, keeping)
    return paper


def _tell_of_changes(tools: Tools) -> None:
    ids = tools.store.seen_by(HOUSEHOLD).documents.select(Filter(flags=("rejudged",)), sort="fed").ids()
    if ids:
        listed = ", ".join(map(str, ids[:_IDS_LISTED])) + (" and more" if len(ids) > _IDS_LISTED else "")
        news = f"Of the scans that were safe to shred, {len(ids)} may need the paper. Their ids: {listed}."
        log.warning(news)
        tools.service.notices.failed(f"{news} The pile shows why.")
