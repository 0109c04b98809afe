"""The loop that every stage runs: claim work, do it, and wait without spending anything when it cannot be done."""

import asyncio
import logging
import time
from abc import ABC, abstractmethod
from collections.abc import Hashable
from dataclasses import dataclass
from functools import partial
from typing import Generic, TypeVar

from scanward.daemon.model.errors import blame_for, is_bug
from scanward.daemon.service.core import Service

log = logging.getLogger(__name__)

Job = TypeVar("Job", bound=Hashable)

_FIRST_WAIT_SECONDS = 0.5
_LONGEST_WAIT_SECONDS = 30
_MAX_DOUBLINGS = 10


@dataclass
class Wait:
    """Why something cannot go on, how often it has failed in a row, and when it is tried again."""

    reason: str
    failures: int = 0
    until: float = 0.0

    def lengthen(self, reason: str) -> None:
        seconds = _FIRST_WAIT_SECONDS * 2 ** min(self.failures, _MAX_DOUBLINGS)
        self.until = time.monotonic() + min(seconds, _LONGEST_WAIT_SECONDS)
        self.reason = reason
        self.failures += 1


class Stage(ABC, Generic[Job]):
    """One step of the pipeline. `wait` is set while the whole stage cannot go on."""

    name: str

    def __init__(self, service: Service) -> None:
        self.service = service
        self.store, self.archive, self.notices = service.store, service.archive, service.notices
        self.active: dict[Job, asyncio.Task[None]] = {}
        self.wait: Wait | None = None

    @abstractmethod
    def claim(self) -> Job | None:
        """The next job that is not in `active`. Claiming writes nothing."""

    @abstractmethod
    async def work(self, job: Job) -> None:
        """Do a job and save its result."""

    @abstractmethod
    def document_of(self, job: Job) -> int:
        """The id of the document that a job is for."""

    def capacity(self) -> int:
        """How many jobs may run at once."""
        return 1

    def waiting_for(self) -> list[str]:
        """What holds this stage up, in words for the owner."""
        return [f"{self.name}: {self.wait.reason}"] if self.wait else []

    def single_waits(self) -> list[str]:
        """What holds up single documents while the stage goes on."""
        return []

    def has_failed(self, times: int) -> bool:
        """Whether all the work that it has left has failed this often in a row."""
        return self.wait is not None and self.wait.failures >= times and not self.active

    def try_now(self) -> None:
        """End any wait."""
        if self.wait:
            self.wait.until = 0

    def recovered(self) -> None:
        """Note that what the stage waited for is there again."""
        if self.wait:
            log.info("%s goes on", self.name)
            self.notices.recovered(self.name)
        self.wait = None

    def seconds_until_more_work(self) -> float | None:
        """When to look again although nothing has happened."""
        return None

    async def run(self) -> None:
        """Work until cancelled."""
        work = self.service.events.work
        async with asyncio.TaskGroup() as tasks:
            while True:
                seen = work.version
                delay = self.wait.until - time.monotonic() if self.wait else 0
                has_room = len(self.active) < (1 if self.wait else self.capacity())
                job = self.claim() if delay <= 0 and has_room else None
                if job is not None:
                    self.active[job] = tasks.create_task(self._attempt(job))
                    self.active[job].add_done_callback(partial(self._release, job))
                    continue
                if delay <= 0 and not self.active:
                    self.recovered()  # whatever it waited for is no longer needed
                await work.wait(seen, delay if delay > 0 else self.seconds_until_more_work())

    def _release(self, job: Job, _: object) -> None:
        del self.active[job]
        self.service.events.changed()

    async def _attempt(self, job: Job) -> None:
        try:
            await self._work_or_blame(job)
        except Exception as error:
            self._back_off(error)
        else:
            self.recovered()

    async def _work_or_blame(self, job: Job) -> None:
        try:
            await self.work(job)
        except Exception as error:
            if not is_bug(error):
                raise
            await self.blame(self.document_of(job), error)

    async def blame(self, id: int, bug: Exception) -> None:
        """A bug holds up the document that met it, and no other."""
        log.error("%s met an internal error on document %d", self.name, id, exc_info=bug)
        async with self.service.changing(id) as document:
            document.progress.fault = blame_for(bug)
        self.notices.failed(f"{document.name}: {document.progress.fault}", document.owner.user)

    def _back_off(self, error: Exception) -> None:
        reason = blame_for(error) if is_bug(error) else str(error)
        if self.wait is None or reason != self.wait.reason:
            log.warning("%s waits: %s", self.name, reason, exc_info=error if is_bug(error) else None)
        self.notices.stalled(self.name, reason)
        self.wait = self.wait or Wait(reason)
        self.wait.lengthen(reason)
