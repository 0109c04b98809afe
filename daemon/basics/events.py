"""Waking the loops and the screens when something changes. Nothing polls."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field


class Signal:
    """A waiter names the version that it last saw, so no change slips between its look and its wait."""

    def __init__(self) -> None:
        self.version = 0
        self._event = asyncio.Event()

    def fire(self) -> None:
        """Wake every waiter."""
        self.version += 1
        self._event.set()
        self._event = asyncio.Event()

    async def wait(self, seen: int, seconds: float | None = None) -> None:
        """Wait until the signal has fired since version `seen`, or for some seconds."""
        if seen != self.version:
            return await asyncio.sleep(0)
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await self._event.wait()
        return None


@dataclass(eq=False)
class Subscription:
    """The documents that have changed since one listener last looked."""

    documents: set[int] = field(default_factory=set)


class Events:
    """`work` fires when there may be something to do, and `news` when there is something to show."""

    def __init__(self) -> None:
        self.work = Signal()
        self.news = Signal()
        self._subscriptions: set[Subscription] = set()

    def changed(self, document: int | None = None) -> None:
        """Something changed, in one document or elsewhere."""
        if document is not None:
            for subscription in self._subscriptions:
                subscription.documents.add(document)
        self.work.fire()
        self.news.fire()

    @contextmanager
    def subscription(self) -> Iterator[Subscription]:
        """Gather the changed documents while this is entered."""
        subscription = Subscription()
        self._subscriptions.add(subscription)
        try:
            yield subscription
        finally:
            self._subscriptions.remove(subscription)
