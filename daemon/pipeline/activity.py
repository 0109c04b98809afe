"""What is being done now, and what has been lately."""

import asyncio
import time
from collections import Counter, deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import date
from typing import NamedTuple

from scanward.daemon.basics.events import Signal
from scanward.daemon.model.document import Document
from scanward.daemon.model.page import Attempt
from scanward.daemon.model.work import Kind, Work
from scanward.daemon.pipeline.pace import Pace
from scanward.daemon.pipeline.streaks import StreakWatch

_WORK_REMEMBERED = 10_000
_DOCUMENTS_REMEMBERED = 20


@dataclass(eq=False)
class PageInHand:
    """A page that is being read. `text` is the model's answer so far, unchecked.

    The model's `earlier` attempts have ended, and one is under way at a `temperature`.
    """

    work: Work
    name: str
    pages: int
    reader: str
    text: str = ""
    earlier: list[Attempt] = field(default_factory=list)
    temperature: float | None = None
    has_slot: bool = False
    task: asyncio.Task[object] | None = field(default_factory=asyncio.current_task)


class FinishedWork(NamedTuple):
    """When some work was started and finished, in seconds since the epoch."""

    kind: Kind
    start: float
    end: float


@dataclass
class Answers:
    """The model's answers on one `day`. One that failed a check was `retried`, or `rejected` for good, by its cause."""

    day: date = field(default_factory=date.today)
    accepted: int = 0
    retried: Counter[str] = field(default_factory=Counter)
    rejected: Counter[str] = field(default_factory=Counter)


class Activity:
    """`outcomes` counts the model's answers since the start, and `filed` has the latest finished documents' ids."""

    def __init__(self, news: Signal, pace: Pace) -> None:
        self.pace = pace
        self.in_hand: list[PageInHand] = []
        self.finished: deque[FinishedWork] = deque(maxlen=_WORK_REMEMBERED)
        self.filed: deque[int] = deque(maxlen=_DOCUMENTS_REMEMBERED)
        self.outcomes: Counter[str] = Counter()
        self.streaks = StreakWatch()
        self.slow_command: str | None = None
        self._answers = Answers()
        self._news = news

    @contextmanager
    def reading(self, work: Work, document: Document, reader: str) -> Iterator[PageInHand]:
        """Show a page as being read."""
        page = PageInHand(work, document.name, document.progress.page_count, reader)
        self.in_hand.append(page)
        self._news.fire()
        try:
            yield page
        finally:
            self.in_hand.remove(page)
            self._news.fire()

    @property
    def answers_today(self) -> Answers:
        if self._answers.day != date.today():
            self._answers = Answers()
        return self._answers

    def note_answer(self, attempt: Attempt, *, is_retried: bool) -> None:
        """Count one of the model's answers."""
        self.outcomes[attempt.outcome] += 1
        today = self.answers_today
        if attempt.outcome == "accepted":
            today.accepted += 1
        elif is_retried:
            today.retried[attempt.outcome] += 1
        else:
            today.rejected[attempt.outcome] += 1

    def note_finished(self, kind: Kind, start: float) -> None:
        self.finished.append(FinishedWork(kind, start, time.time()))

    def break_off(self, is_void: Callable[[PageInHand], bool]) -> None:
        """Break off some readings. Their rows stay as they are."""
        for page in self.in_hand:
            if page.task and not page.task.cancelling() and is_void(page):
                page.task.cancel()
