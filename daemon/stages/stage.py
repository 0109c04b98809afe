"""The loop that every stage runs: claim work, do it, and wait without spending anything when it cannot be done."""

import asyncio
import logging
import sqlite3
import time
from abc import ABC, abstractmethod
from collections.abc import Hashable
from functools import partial
from typing import Generic, TypeVar

from scanward.daemon.core import Core
from scanward.daemon.errors import ScanwardError

log = logging.getLogger(__name__)

Job = TypeVar("Job", bound=Hashable)

_FIRST_WAIT_SECONDS = 0.5
_LONGEST_WAIT_SECONDS = 30


class Stage(ABC, Generic[Job]):
    name: str

    def __init__(self, core: Core) -> None:
        self.core = core
        self.active: dict[Job, asyncio.Task[None]] = {}
        self.trouble: str | None = None
        self.failures = 0
        self._resume_at = 0.0

    @abstractmethod
    def claim(self) -> Job | None:
        """The next job that is not in `active`. Claiming writes nothing."""

    @abstractmethod
    async def work(self, job: Job) -> None: ...

    def capacity(self) -> int:
        return 1

    def try_now(self) -> None:
        self._resume_at = 0

    def recovered(self) -> None:
        if self.trouble:
            log.info("%s goes on", self.name)
            self.core.report.recovered(self.name)
        self.trouble, self.failures = None, 0

    async def run(self) -> None:
        async with asyncio.TaskGroup() as tasks:
            while True:
                seen, delay = self.core.events.work.version, self._resume_at - time.monotonic()
                has_room = len(self.active) < (1 if self.trouble else self.capacity())
                if delay <= 0 and has_room and (job := self.claim()) is not None:
                    self.active[job] = tasks.create_task(self._attempt(job))
                    self.active[job].add_done_callback(partial(self._release, job))
                    continue
                if delay <= 0 and not self.active:
                    self.recovered()  # whatever it waited for is no longer needed
                await self.core.events.work.wait(seen, delay if delay > 0 else None)

    def _release(self, job: Job, _: object) -> None:
        del self.active[job]
        self.core.events.changed()

    async def _attempt(self, job: Job) -> None:
        try:
            await self.work(job)
        except Exception as error:
            self._back_off(error)
        else:
            self.recovered()

    def _back_off(self, error: Exception) -> None:
        is_expected = isinstance(error, (ScanwardError, OSError, sqlite3.OperationalError))
        reason = str(error) if is_expected else f"an internal error ({error!r}). Please report it, with the log."
        if reason != self.trouble:
            log.warning("%s waits: %s", self.name, reason, exc_info=None if is_expected else error)
        self.core.report.stalled(self.name, reason)
        self._resume_at = time.monotonic() + min(
            _FIRST_WAIT_SECONDS * 2 ** min(self.failures, 10), _LONGEST_WAIT_SECONDS
        )
        self.trouble, self.failures = reason, self.failures + 1
