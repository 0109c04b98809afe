"""Asking the text model for a document's title and summary, and to choose where a field is unsure."""

import logging
from collections import Counter

from scanward.daemon.config.settings import DateOrder
from scanward.daemon.fields import prompt
from scanward.daemon.inference.client import Request
from scanward.daemon.inference.server import ModelServer
from scanward.daemon.model.errors import BadFile, RequestRefused, ServerFault
from scanward.daemon.model.fields import Fields
from scanward.daemon.model.view import PageView
from scanward.daemon.pipeline import jobs
from scanward.daemon.pipeline.guards import despite_bugs
from scanward.daemon.pipeline.model_stage import ModelStage, SharedMemory
from scanward.daemon.pipeline.telling_pages import telling_pages
from scanward.daemon.service.core import Service
from scanward.daemon.service.household import household_of
from scanward.daemon.workers.pool import Pool

log = logging.getLogger(__name__)

# After this many faults of the server on one document, the fields that were found without it will do.
_MAX_FAULTS = 3


class Describing(ModelStage[int]):
    """Keeps what the text model claims and the pages bear out. The next step makes fields of that."""

    name = "the text model"

    def __init__(
        self,
        service: Service,
        memory: SharedMemory,
        server: ModelServer,
        pool: Pool,
        date_order: DateOrder | None,
    ) -> None:
        super().__init__(service, memory, server)
        self._pool, self._date_order = pool, date_order
        self._faults: Counter[int] = Counter()

    def next_job(self) -> int | None:
        return self.store.queue.next_with_task("describe")

    def document_of(self, job: int) -> int:
        return job

    async def use_server(self, id: int) -> None:
        pages = telling_pages(self.store, self.store.documents.get(id))
        claims = None
        try:
            with despite_bugs("asking the text model", id):
                claims = await self._claims_about(pages)
        except (RequestRefused, BadFile, ServerFault) as error:
            self._faults[id] += 1
            if isinstance(error, ServerFault) and self._faults[id] < _MAX_FAULTS:
                raise
            log.warning("document %d keeps the fields that were found without it: %s", id, error)
        del self._faults[id]
        async with self.service.changing(id) as document:
            count = document.progress.page_count
            is_of_same_pages = all(
                page.number <= count and self.store.pages.get(id, page.number).source == page.source for page in pages
            )
            if self.store.queue.task_of(id) == "describe" and is_of_same_pages:
                document.progress.described_by = self.server.name if claims else "rules"
                document.progress.claims = claims
                self.store.queue.request_fields(id)

    async def _claims_about(self, pages: list[PageView]) -> Fields:
        found, _ = await self._pool.run(jobs.describe, pages, self._date_order, None, household_of(self.service))
        question, schema = prompt.question(pages, found, self.server.context), prompt.schema(found)
        request = Request(question, temperature=0, seed=1, max_tokens=prompt.MAX_TOKENS, schema=schema)
        answer = await self.server.ask(request, lambda _: False)
        return await self._pool.run(jobs.claims_in, answer.text, pages, found)
