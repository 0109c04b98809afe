"""What is being read now, and what has been lately."""

import asyncio
import time
from collections import Counter, deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import NamedTuple

from scanward.daemon.basics.events import Signal
from scanward.daemon.db.queue import PageJob
from scanward.daemon.model.document import Document
from scanward.daemon.pipeline.pace import Pace
from scanward.daemon.pipeline.streaks import StreakWatch

_PAGES_REMEMBERED = 5000


@dataclass(eq=False)
class PageInHand:
    """A page that is being read. `text` is the model's answer so far, unchecked."""

    job: PageJob
    name: str
    pages: int
    reader: str
    text: str = ""
    has_slot: bool = False
    task: asyncio.Task[object] | None = field(default_factory=asyncio.current_task)


class FinishedPage(NamedTuple):
    """When a stage finished a page, in seconds since the epoch."""

    moment: float
    stage: str


class Activity:
    """The pages in hand, and the latest that were finished. `outcomes` counts the model's answers."""

    def __init__(self, news: Signal, pace: Pace) -> None:
        self.pace = pace
        self.in_hand: list[PageInHand] = []
        self.finished: deque[FinishedPage] = deque(maxlen=_PAGES_REMEMBERED)
        self.outcomes: Counter[str] = Counter()
        self.streaks = StreakWatch()
        self._news = news

    @contextmanager
    def reading(self, job: PageJob, document: Document, reader: str) -> Iterator[PageInHand]:
        """Show a page as being read."""
        page = PageInHand(job, document.name, document.progress.page_count, reader)
        self.in_hand.append(page)
        self._news.fire()
        try:
            yield page
        finally:
            self.in_hand.remove(page)
            self._news.fire()

    def count_page(self, stage: str) -> None:
        self.finished.append(FinishedPage(time.time(), stage))

    def stop_void(self, is_current: Callable[[PageJob], bool]) -> None:
        """Break off the readings whose result is no longer wanted."""
        for page in self.in_hand:
            if page.task and not page.task.cancelling() and not is_current(page.job):
                page.task.cancel()
