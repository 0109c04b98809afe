"""The two steps of a page that need no model: its first look, after which it is searchable, and its layout."""

import logging
from collections.abc import Awaitable, Callable

from scanward.daemon.model.document import Document
from scanward.daemon.model.errors import BadFile
from scanward.daemon.model.moving import carried_over
from scanward.daemon.model.page import Original, Page, Reason
from scanward.daemon.model.work import Work
from scanward.daemon.ocr.model.ladder import is_doubtful
from scanward.daemon.pipeline import jobs
from scanward.daemon.pipeline.tools import Tools

log = logging.getLogger(__name__)


async def read_quickly(tools: Tools, work: Work) -> None:
    """Give a page its lines, its doubts and the verdict on its scan."""
    store, checks = tools.store, tools.service.config.checks
    result = await _read(
        tools, work, lambda file, page: tools.reader_pool.run(jobs.first_look, file, page.source, checks)
    )
    if not store.queue.is_current(work):
        return
    with store.transaction():
        # The page is fetched again, since its owner may have edited it meanwhile.
        document, page = store.documents.get(work.document), store.pages.get(work.document, work.page)
        page.wanted = None
        if isinstance(result, Page):
            _take_over(tools, page, result)
        elif result:
            log.warning("page %d of %s %s", work.page, document.name, result)
            if not page.evidence.lines:  # a reread that fails leaves an earlier reading in place
                page.error, page.reason = str(result), None
        store.pages.save_trials(work.document, work.page, [])
        waiting = store.queue.page_counts(document.id)
        # This page's own row is still in the queue.
        is_last = waiting["quick"] == 1 and not waiting["layout"] and not page.wanted
        _save(tools, document, page, is_last=is_last)


async def lay_out(tools: Tools, work: Work) -> None:
    """Replace a page's plain paragraphs by tables, headings and lists."""
    store = tools.store
    result = await _read(tools, work, lambda file, page: tools.reader_pool.run(jobs.finish_page, file, page))
    if not store.queue.is_current(work):
        return
    with store.transaction():
        document, page = store.documents.get(work.document), store.pages.get(work.document, work.page)
        page.wanted = None
        if isinstance(result, Page):
            page.evidence, page.reading = result.evidence, result.reading
        else:
            log.warning("page %d keeps its plain paragraphs: it %s", page.number, result)
        _save(tools, document, page, is_last=store.queue.page_counts(document.id)["layout"] == 1)


async def _read(tools: Tools, work: Work, read: Callable[[Original, Page], Awaitable[Page]]) -> Page | BadFile | None:
    """Read a page, and show it as in hand meanwhile. Gives None if that is no longer wanted."""
    store, service = tools.store, tools.service
    if not store.queue.is_current(work):
        return None
    page = store.pages.get(work.document, work.page)
    with tools.activity.reading(work, store.documents.get(work.document), "quick"):
        try:
            return await read(await service.original(work.document, page.source.original), page)
        except BadFile as error:
            await service.archive.require()
            return error


def _save(tools: Tools, document: Document, page: Page, *, is_last: bool) -> None:
    tools.store.queue.request(document.id, "fields")  # the same words may stand elsewhere now
    tools.store.pages.save(document, page)
    tools.service.commit(document, refile=is_last)


def _take_over(tools: Tools, page: Page, result: Page) -> None:
    page.edits = carried_over(page.edits, page.source, result.source)
    page.source, page.evidence, page.reading = result.source, result.evidence, result.reading
    page.error = None
    page.reason = _reason_of(tools, result)
    page.in_question = []
    page.wanted = "layout" if page.needs_layout else None
    tools.activity.streaks.see(page.key, page.evidence.streaks)


def _reason_of(tools: Tools, page: Page) -> Reason | None:
    """Tell why the model has not checked a page that was just read."""
    if page.evidence.kind != "scan":
        return None
    if not page.evidence.lines:
        return "not_doubtful"
    if not tools.service.setup.has_model:
        return "no_model"
    return "not_doubtful" if tools.activity.pace.is_sparing and not is_doubtful(page.evidence) else "pending"
