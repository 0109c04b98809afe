"""Asking the text model for a document's title, date and the rest."""

import logging
from collections import Counter

from scanward.daemon.core import Core
from scanward.daemon.errors import BadFile, RequestRefused, ServerFault
from scanward.daemon.filing import prompt
from scanward.daemon.filing.fields import apply_fields, date_order, telling_pages
from scanward.daemon.inference.client import Request
from scanward.daemon.inference.server import ModelServer
from scanward.daemon.stages.lane import Lane, Lanes
from scanward.daemon.workers import jobs

log = logging.getLogger(__name__)

_MAX_FAULTS = 3


class Describing(Lane[int]):
    name = "the text model"

    def __init__(self, core: Core, lanes: Lanes, server: ModelServer) -> None:
        super().__init__(core, lanes, server)
        self._faults: Counter[int] = Counter()

    def next_job(self) -> int | None:
        return next(iter(self.core.store.queue.with_task("describe", 1)), None)

    async def use_server(self, id: int) -> None:
        core = self.core
        pages = telling_pages(core.store, core.store.documents.get(id))
        question = prompt.question(pages, self.server.context)
        request = Request(question, 0, 1, prompt.MAX_TOKENS, schema=prompt.SCHEMA)
        try:
            answer = await self.server.ask(request, lambda _: False)
            fields = await core.clerks.run(jobs.describe_by_model, pages, date_order(core.config), answer.text)
        except (RequestRefused, BadFile, ServerFault) as error:
            self._faults[id] += 1
            if isinstance(error, ServerFault) and self._faults[id] < _MAX_FAULTS:
                raise
            log.warning("document %d keeps the fields that rules found: %s", id, error)
            fields = None
        del self._faults[id]
        async with core.changing(id) as document:
            if core.store.queue.task_of(id) == "describe":
                core.store.queue.set_task(id, None)
                document.described_by = self.server.name if fields else "rules"
                if fields:
                    apply_fields(document, fields)
