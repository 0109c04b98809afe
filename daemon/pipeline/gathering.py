"""Waiting for the files that belong to a document, and putting them together."""

import time
from contextlib import suppress

from scanward.daemon.model.document import Document
from scanward.daemon.model.errors import BadFile
from scanward.daemon.pipeline import jobs
from scanward.daemon.pipeline.stage import Stage
from scanward.daemon.service import gathering
from scanward.daemon.service.core import Service
from scanward.daemon.workers.pool import Pool

_SHORTEST_PAUSE_SECONDS = 0.2


class Gathering(Stage[tuple[int, ...]]):
    """Joins a group of files once it is complete, or no further one has come in time.

    That time starts anew with the daemon, so that a restart between two passes changes nothing.
    """

    name = "gathering"

    def __init__(self, service: Service, pool: Pool) -> None:
        super().__init__(service)
        self._pool = pool
        self._started = time.time()
        self._next_due: float | None = None

    def claim(self) -> tuple[int, ...] | None:
        self._next_due = None
        ids = self.store.queue.with_task("gather")
        if not ids or self.active or self.store.queue.paused or self._is_more_to_open():
            return None
        waiting = [self.store.documents.get(id) for id in ids]
        while waiting:
            group, is_whole = gathering.group_of(waiting)
            gather = group[0].progress.gather
            due = max(gathering.arrived_at(group[-1]), self._started) + (gather.seconds if gather else 0)
            if is_whole or due <= time.time():
                return tuple(each.id for each in group)
            self._next_due = min(due, self._next_due or due)
            waiting = [each for each in waiting if not gathering.belong_together(each, group[0])]
        return None

    def _is_more_to_open(self) -> bool:
        id = self.store.queue.next_with_task("open")
        return id is not None and not self.store.documents.get(id).arrival.is_backlog

    def seconds_until_more_work(self) -> float | None:
        return self._next_due and max(self._next_due - time.time(), _SHORTEST_PAUSE_SECONDS)

    def document_of(self, job: tuple[int, ...]) -> int:
        return job[0]

    async def work(self, job: tuple[int, ...]) -> None:
        documents = [self.store.documents.get(id) for id in job]
        gather = documents[0].progress.gather
        ids = list(job)
        if gather and gather.kind != "duplex":
            times = {each.id: await self._taken_at(each) for each in documents}
            if all(times.values()):
                ids.sort(key=lambda id: times[id] or "")
        await gathering.put_together(self.service, ids)

    async def _taken_at(self, document: Document) -> str | None:
        with suppress(BadFile):
            original = await self.service.original(document.id, document.files.original)
            return await self._pool.run(jobs.taken_at, original)
        return None
