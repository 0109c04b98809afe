"""Asking the text model for a document's title, date and the rest."""

import logging
from collections import Counter

from scanward.daemon.config.settings import DateOrder
from scanward.daemon.db.store import Store
from scanward.daemon.fields import prompt
from scanward.daemon.inference.client import Request
from scanward.daemon.inference.server import ModelServer
from scanward.daemon.model.errors import BadFile, RequestRefused, ServerFault
from scanward.daemon.model.view import PageView
from scanward.daemon.pipeline import jobs
from scanward.daemon.pipeline.model_stage import ModelStage, SharedMemory
from scanward.daemon.service.core import Service
from scanward.daemon.workers.pool import Pool

log = logging.getLogger(__name__)

# After this many faults of the server on one document, the fields that rules found will do.
_MAX_FAULTS = 3
_FIRST_PAGES = 3


def telling_pages(store: Store, id: int) -> list[PageView]:
    """The first pages and the last: a sender, a date and a total are found there or nowhere."""
    numbers = [page.number for page in store.pages.summaries(id) if page.verdict not in (None, "blank", "failed")]
    return [store.pages.view(id, number) for number in sorted({*numbers[:_FIRST_PAGES], *numbers[-1:]})]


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
        pages = telling_pages(self.store, id)
        question = prompt.question(pages, self.server.context)
        request = Request(question, temperature=0, seed=1, max_tokens=prompt.MAX_TOKENS, schema=prompt.SCHEMA)
        try:
            answer = await self.server.ask(request, lambda _: False)
            claims = await self._pool.run(jobs.claims_in, answer.text, pages, self._date_order)
        except (RequestRefused, BadFile, ServerFault) as error:
            self._faults[id] += 1
            if isinstance(error, ServerFault) and self._faults[id] < _MAX_FAULTS:
                raise
            log.warning("document %d keeps the fields that rules found: %s", id, error)
            claims = None
        del self._faults[id]
        async with self.service.changing(id) as document:
            pages_now = telling_pages(self.store, id)
            is_of_same_pages = [page.source for page in pages] == [page.source for page in pages_now]
            if self.store.queue.task_of(id) == "describe" and is_of_same_pages:
                document.progress.described_by = self.server.name if claims else "rules"
                document.progress.claims = claims
                self.store.queue.request_fields(id)
