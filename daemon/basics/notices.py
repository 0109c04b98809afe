"""What the owner should be told, gathered until `system/notify.py` sends it."""

import time
from collections import deque

from scanward.daemon.basics.events import Signal
from scanward.daemon.basics.text import capitalized

LISTED = 10
_MAX_PROBLEMS = 1000


class Notices:
    """Finished documents and problems. A wait becomes a problem once it has lasted `stall_seconds`."""

    def __init__(self, stall_seconds: float) -> None:
        self.signal = Signal()
        self.done_headings: list[str] = []
        self.done_count = 0
        self.to_review = 0
        self.problems: deque[str] = deque(maxlen=_MAX_PROBLEMS)
        self._stall_seconds = stall_seconds
        self._stalled_since: dict[str, float | None] = {}

    def done(self, heading: str, *, needs_review: bool) -> None:
        """A document is finished."""
        self.done_headings = [*self.done_headings, heading][:LISTED]
        self.done_count += 1
        if needs_review:
            self.to_review += 1
        self.signal.fire()

    def failed(self, problem: str, user: str | None = None) -> None:
        """Something went wrong that will not mend itself. Notifications go to all, so a user's own is left out."""
        if user is None and problem not in self.problems:
            self.problems.append(problem)
            self.signal.fire()

    def stalled(self, stage: str, reason: str) -> None:
        """A stage cannot go on. It is told once for each wait."""
        since = self._stalled_since.setdefault(stage, time.monotonic())
        if since is not None and time.monotonic() - since >= self._stall_seconds:
            self._stalled_since[stage] = None
            self.failed(f"{capitalized(stage)} is waiting: {reason}")

    def recovered(self, stage: str) -> None:
        """A stage goes on."""
        self._stalled_since.pop(stage, None)

    def forget_done(self) -> None:
        """The finished documents have been told of."""
        self.done_headings, self.done_count, self.to_review = [], 0, 0
