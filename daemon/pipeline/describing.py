"""Asking the text model for a document's title and summary, and to choose where a field is unsure."""

import logging

from scanward.daemon.fields import prompt
from scanward.daemon.inference.client import Request
from scanward.daemon.inference.server import ModelServer
from scanward.daemon.model.errors import BadFile, RequestRefused, ServerFault
from scanward.daemon.model.fields import Fields
from scanward.daemon.model.view import PageView
from scanward.daemon.model.work import Work
from scanward.daemon.pipeline import jobs
from scanward.daemon.pipeline.guards import despite_bugs
from scanward.daemon.pipeline.model_lane import ModelLane, SharedMemory
from scanward.daemon.pipeline.telling_pages import telling_pages
from scanward.daemon.pipeline.tools import Tools
from scanward.daemon.service.household import household_of

log = logging.getLogger(__name__)

# After this many faults of the server on one document, the fields that were found without it will do.
_MAX_FAULTS = 3


class DescribingLane(ModelLane):
    """Keeps what the text model claims and the pages bear out. The next step makes fields of that."""

    def __init__(self, tools: Tools, memory: SharedMemory, server: ModelServer) -> None:
        super().__init__(tools, memory, server, "describe", "the text model")
        self.store, self.service, self._pool = tools.store, tools.service, tools.file_pool

    async def use_server(self, work: Work) -> None:
        id = work.document
        if not self.store.queue.is_current(work):
            return
        pages = telling_pages(self.store, self.store.documents.get(id))
        claims = None
        try:
            with despite_bugs("asking the text model", id):
                claims = await self._claims_about(pages)
        except (RequestRefused, BadFile, ServerFault) as error:
            if isinstance(error, ServerFault) and self.store.queue.add_fault_points(work, 1) < _MAX_FAULTS:
                raise
            log.warning("document %d keeps the fields that were found without it: %s", id, error)
        async with self.service.changing(id) as document:
            count = document.progress.page_count
            is_of_same_pages = all(
                page.number <= count and self.store.pages.get(id, page.number).source == page.source for page in pages
            )
            if self.store.queue.has(id, "describe") and is_of_same_pages:
                document.progress.described_by = self.server.name if claims else "rules"
                document.progress.claims = claims
                self.store.queue.request(id, "fields")

    async def _claims_about(self, pages: list[PageView]) -> Fields:
        found, _ = await self._pool.run(jobs.describe, pages, self.service.date_order, None, household_of(self.service))
        question, schema = prompt.question(pages, found, self.server.context), prompt.schema(found)
        request = Request(question, temperature=0, seed=1, max_tokens=prompt.MAX_TOKENS, schema=schema)
        answer = await self.server.ask(request, lambda _: False)
        return await self._pool.run(jobs.claims_in, answer.text, pages, found)
