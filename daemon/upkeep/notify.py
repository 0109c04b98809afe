"""Notifications, batched: one message for a finished backlog, and one for each failure or stall."""

import asyncio
import logging
import time
from collections.abc import Callable

from scanward.daemon.config import Notify
from scanward.daemon.errors import ScanwardError
from scanward.daemon.events import Signal
from scanward.daemon.records import Document
from scanward.daemon.text import counted
from scanward.daemon.workers import jobs
from scanward.daemon.workers.pool import Pool

log = logging.getLogger(__name__)

_LISTED = 10


class Report:
    def __init__(self, settings: Notify) -> None:
        self._settings = settings
        self._signal = Signal()
        self._done: list[str] = []
        self._done_count = self._to_review = 0
        self._problems: dict[str, None] = {}
        self._stalled_since: dict[str, float | None] = {}

    def done(self, document: Document) -> None:
        self._done = [*self._done, document.heading][:_LISTED]
        self._done_count += 1
        self._to_review += bool(document.shred_blockers)
        self._signal.fire()

    def failed(self, problem: str) -> None:
        if self._settings.urls:
            self._problems[problem] = None
            self._signal.fire()

    def stalled(self, stage: str, reason: str) -> None:
        since = self._stalled_since.setdefault(stage, time.monotonic())
        if since is not None and time.monotonic() - since >= self._settings.stall_seconds:
            self._stalled_since[stage] = None
            self.failed(f"{stage.capitalize()} is waiting: {reason}")

    def recovered(self, stage: str) -> None:
        self._stalled_since.pop(stage, None)

    async def run(self, pool: Pool, is_busy: Callable[[], bool]) -> None:
        while self._settings.urls:
            if not (self._problems or self._done_count):
                await self._signal.wait(self._signal.version)
                continue
            seen = self._signal.version
            await asyncio.sleep(self._settings.quiet_seconds)
            if problems := list(self._problems):
                await self._send(pool, counted(len(problems), "problem"), problems[:_LISTED], len(problems))
                self._problems = dict.fromkeys(list(self._problems)[len(problems) :])
            if self._done_count and seen == self._signal.version and not is_busy():
                title = f"{counted(self._done_count, 'document')} done" + f", {self._to_review} to review" * bool(
                    self._to_review
                )
                done, count = self._done, self._done_count
                self._done, self._done_count, self._to_review = [], 0, 0
                await self._send(pool, title, done, count)

    async def _send(self, pool: Pool, title: str, lines: list[str], count: int) -> None:
        body = "\n".join(lines + [f"and {count - len(lines)} more"] * (count > len(lines)))
        try:
            await pool.run(jobs.send, self._settings.urls, f"Scanward: {title}", body)
        except ScanwardError as error:
            log.warning("%s", error)
