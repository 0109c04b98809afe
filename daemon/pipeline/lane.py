"""The loop that runs a step: take work, do it, and wait without spending anything when it cannot be done."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable, Collection
from dataclasses import dataclass
from functools import partial

from scanward.daemon.model.errors import blame_for, is_bug
from scanward.daemon.model.work import AFTERWARDS, Kind, Work
from scanward.daemon.pipeline.tools import Tools

log = logging.getLogger(__name__)

_FIRST_WAIT_SECONDS = 0.5
_LONGEST_WAIT_SECONDS = 30
_MAX_DOUBLINGS = 12
_SHORTEST_PAUSE_SECONDS = 0.1
_WAITS_SHOWN = 10


@dataclass(frozen=True)
class Step:
    """A function that does one `kind` of work and saves its result, with the terms on which it runs.

    `may_start` is asked about the next row. If it says no, that kind waits until something changes.
    """

    kind: Kind
    name: str
    run: Callable[[Tools, Work], Awaitable[None]]
    at_once: int = 1
    may_start: Callable[[Tools, Work], bool] = lambda _tools, _work: True
    stops_when_paused: bool = False
    longest_wait_seconds: float = _LONGEST_WAIT_SECONDS


class Postponed(Exception):
    """This work cannot be done now, and the rest of its kind goes on.

    With `seconds`, it is an ordinary wait of that length. Without, it is a failure: the owner is told, and each wait
    is longer than the last.
    """

    def __init__(self, reason: str, seconds: float | None = None) -> None:
        super().__init__(reason)
        self.seconds = seconds


@dataclass
class Wait:
    """Why something cannot go on, how often it has failed in a row, and when it is tried again."""

    reason: str
    failures: int = 0
    until: float = 0.0

    def lengthen(self, reason: str, longest: float) -> None:
        """Count one more failure, and wait twice as long as before, up to the `longest` number of seconds."""
        seconds = _FIRST_WAIT_SECONDS * 2 ** min(self.failures, _MAX_DOUBLINGS)
        self.until = time.monotonic() + min(seconds, longest)
        self.reason = reason
        self.failures += 1


class Lane:
    """Runs one step. `wait` is set while none of its work can go on, and `postponed` has single rows that cannot."""

    def __init__(self, tools: Tools, step: Step) -> None:
        self.tools, self.step = tools, step
        self._service, self._queue = tools.service, tools.store.queue
        self.active: dict[Work, asyncio.Task[None]] = {}
        self.wait: Wait | None = None
        self.postponed: dict[int, tuple[Work, Wait]] = {}

    def claim(self) -> Work | None:
        """Give the next work that is not in hand. What has not been postponed goes first."""
        if self.step.stops_when_paused and self.tools.store.flags.is_paused:
            return None
        self.postponed = {id: each for id, each in self.postponed.items() if self._queue.is_listed(id)}
        busy = [work.id for work in self.active]
        not_yet = [id for id, (_, wait) in self.postponed.items() if wait.until > time.monotonic()]
        work = self.next_work([*busy, *self.postponed])
        if work is None and self.postponed:
            work = self.next_work([*busy, *not_yet])
        return work if work and self.step.may_start(self.tools, work) else None

    def next_work(self, busy: Collection[int]) -> Work | None:
        return self._queue.next(self.step.kind, busy)

    def capacity(self) -> int:
        """Tell how many rows may be in hand at once."""
        return self.step.at_once

    def waiting_for(self) -> list[str]:
        """List what holds all of this step up, in words for the owner."""
        return [f"{self.step.name}: {self.wait.reason}"] if self.wait else []

    def single_waits(self) -> list[str]:
        """List the troubles that hold up single documents while the step goes on."""
        troubles = [(work, wait) for work, wait in self.postponed.values() if wait.failures]
        return [f"{self._name_of(work)}: {wait.reason}" for work, wait in troubles[:_WAITS_SHOWN]]

    def has_failed(self, times: int) -> bool:
        """Tell whether all the work that it has left has failed this often in a row."""
        if self.wait is not None and self.wait.failures >= times and not self.active:
            return True
        stuck = [id for id, (_, wait) in self.postponed.items() if wait.failures >= times]
        return bool(stuck) and self.next_work(stuck) is None

    def try_now(self) -> None:
        """End any wait."""
        if self.wait:
            self.wait.until = 0
        for _, wait in self.postponed.values():
            wait.until = 0

    def recovered(self) -> None:
        """Note that what the step waited for is there again."""
        if self.wait:
            log.info("%s goes on", self.step.name)
            self._service.notices.recovered(self.step.name)
        self.wait = None

    async def run(self) -> None:
        """Work until cancelled."""
        signal = self._service.events.work
        async with asyncio.TaskGroup() as tasks:
            while True:
                seen = signal.version
                delay = self.wait.until - time.monotonic() if self.wait else 0
                # After a failure, one row alone finds out whether the step can go on.
                capacity = 1 if self.wait else self.capacity()
                has_room = len(self.active) < capacity
                work = self.claim() if delay <= 0 and has_room else None
                if work is not None:
                    self.active[work] = tasks.create_task(self._attempt(work))
                    self.active[work].add_done_callback(partial(self._release, work))
                    continue
                if delay <= 0 and not self.active:
                    self.recovered()  # whatever it waited for is no longer needed
                await signal.wait(seen, delay if delay > 0 else self._seconds_until_one_is_due())

    def _seconds_until_one_is_due(self) -> float | None:
        ahead = [wait.until - time.monotonic() for _, wait in self.postponed.values()]
        return max(min(ahead), _SHORTEST_PAUSE_SECONDS) if ahead else None

    def _release(self, work: Work, _: object) -> None:
        del self.active[work]
        self._service.events.changed()

    async def _attempt(self, work: Work) -> None:
        started = time.time()
        try:
            await self._run_or_blame(work)
        except Postponed as postponed:
            self._postpone(work, postponed)
        except Exception as error:
            self._back_off(error)
        else:
            self.recovered()
            if self.postponed.pop(work.id, None):
                self._service.notices.recovered(self._name_of(work))
            if not self._queue.is_listed(work.id):
                self.tools.activity.note_finished(work.kind, started)

    async def _run_or_blame(self, work: Work) -> None:
        try:
            await self.step.run(self.tools, work)
        except Postponed:
            raise
        except Exception as error:
            if not is_bug(error):
                raise
            await self._blame(work, error)

    async def _blame(self, work: Work, bug: Exception) -> None:
        """Let a bug hold up the work or the document that met it, and no other."""
        fault = blame_for(bug)
        if work.kind in ("fields", "file") and self.tools.store.documents.get(work.document).progress.fault:
            raise Postponed(fault)  # not even the fault can be filed
        log.error("%s met an internal error on document %d", self.step.name, work.document, exc_info=bug)
        if work.kind in AFTERWARDS:
            self._queue.fail(work, fault)
            return
        async with self._service.changing(work.document) as document:
            document.progress.fault = fault
        self._service.notices.failed(f"{document.name}: {fault}", document.owner.user)

    def _postpone(self, work: Work, postponed: Postponed) -> None:
        reason = str(postponed)
        if postponed.seconds is not None:
            self.postponed[work.id] = work, Wait(reason, until=time.monotonic() + postponed.seconds)
            return
        if work.id not in self.postponed:
            log.warning("%s waits: %s", self._name_of(work), reason)
        _, wait = self.postponed.setdefault(work.id, (work, Wait(reason)))
        wait.lengthen(reason, self.step.longest_wait_seconds)
        documents = self.tools.store.documents
        if documents.exists(work.document) and not documents.get(work.document).owner.user:
            self._service.notices.stalled(self._name_of(work), reason)

    def _name_of(self, work: Work) -> str:
        return f"{self.step.name} document {work.document}" if work.document else self.step.name

    def _back_off(self, error: Exception) -> None:
        reason = blame_for(error) if is_bug(error) else str(error)
        if self.wait is None or reason != self.wait.reason:
            log.warning("%s waits: %s", self.step.name, reason, exc_info=error if is_bug(error) else None)
        self._service.notices.stalled(self.step.name, reason)
        self.wait = self.wait or Wait(reason)
        self.wait.lengthen(reason, self.step.longest_wait_seconds)
