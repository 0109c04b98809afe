"""The requests that a model server works on at once."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from scanward.daemon.basics.events import Signal
from scanward.daemon.inference.server import ModelServer
from scanward.daemon.pipeline.activity import PageInHand


class Slots:
    """Pages get a server's slots in the order in which they ask."""

    def __init__(self, server: ModelServer, freed: Signal) -> None:
        self._server = server
        self._freed = freed
        self._taken = 0
        self._queue = asyncio.Lock()

    @asynccontextmanager
    async def held_by(self, page: PageInHand, *, alone: bool) -> AsyncIterator[None]:
        """One slot, or all of them for a page that is to be `alone` on the server."""
        count = self._server.slots if alone else 1
        async with self._queue:
            while self._taken and self._taken + count > self._server.slots:
                await self._freed.wait(self._freed.version)
        self._taken += count
        page.has_slot = True
        try:
            yield
        finally:
            self._taken -= count
            page.has_slot = False
            self._freed.fire()
