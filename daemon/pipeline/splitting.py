"""Parting a scan that is several documents: at separator sheets, where letters begin, or between receipts."""

from contextlib import suppress

from scanward.daemon.basics.files import scratch_file
from scanward.daemon.model.errors import BadFile
from scanward.daemon.model.heads import Head
from scanward.daemon.model.page import Source
from scanward.daemon.model.work import Work
from scanward.daemon.pipeline import jobs
from scanward.daemon.pipeline.guards import despite_bugs
from scanward.daemon.pipeline.telling_pages import in_stretches, written_pages
from scanward.daemon.pipeline.tools import Tools
from scanward.daemon.pipeline.unwrapping import store_for
from scanward.daemon.service import stacks
from scanward.daemon.service.core import Service
from scanward.daemon.service.household import household_of
from scanward.daemon.workers.pool import Pool


async def heads_in(service: Service, pool: Pool, id: int) -> list[Head]:
    """What each of a document's pages with words says of itself."""
    heads = []
    for pages in in_stretches(service.store, id, written_pages(service.store, id)):
        heads += await pool.run(jobs.heads_of, pages, service.date_order, household_of(service))
    return heads


async def split(tools: Tools, work: Work) -> None:
    """Part a document if it is several. Where there are separators, they alone count."""
    id = work.document
    has_separators = any(page.separator for page in tools.store.pages.by_status(id))
    if tools.service.setup.splits and has_separators and tools.store.documents.get(id).progress.stack == "unchecked":
        return await stacks.split_at_separators(tools.service, id)
    numbers = written_pages(tools.store, id)
    heads = []
    parts = []
    with suppress(BadFile), despite_bugs("looking for other documents", id):
        if len(numbers) > 1:
            heads = await heads_in(tools.service, tools.file_pool, id)
        elif numbers and tools.store.pages.count(id) == 1:
            parts = await _receipts_cut_out(tools, id)
    return await stacks.split_as_found(tools.service, id, heads, parts)


async def _receipts_cut_out(tools: Tools, id: int) -> list[Source]:
    """Store each receipt on a scan of several as an original of its own. A scan of one paper gives none."""
    page = tools.store.pages.view(id, 1)
    boxes = await tools.file_pool.run(jobs.papers_on, page, tools.service.date_order)
    if len(boxes) <= 1:
        return []
    parts = []
    for box in boxes:
        with scratch_file(tools.service.archive.scratch) as scratch:
            original = await tools.service.original(id, page.source.original)
            await tools.file_pool.run(jobs.cut_out, original, page.source, box, scratch)
            stored = await store_for(tools.service, id, scratch, "jpg")
            parts.append(Source.of(stored, 0))
    return parts
