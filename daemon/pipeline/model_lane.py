"""A lane that needs a model server, and takes turns with others when memory holds only one."""

import asyncio
import logging
from abc import ABC, abstractmethod
from contextlib import nullcontext

from scanward.daemon.inference.host import Host
from scanward.daemon.inference.managed import ManagedServer
from scanward.daemon.inference.server import ModelServer
from scanward.daemon.model.errors import UsageError
from scanward.daemon.model.work import Kind, Work
from scanward.daemon.pipeline.lane import Lane, Step
from scanward.daemon.pipeline.tools import Tools

log = logging.getLogger(__name__)


class SharedMemory:
    """The lanes whose servers share the machine's memory. One server loads at a time."""

    def __init__(self, host: Host) -> None:
        self.host = host
        self.lanes: list[ModelLane] = []
        self.loading = asyncio.Lock()


class ModelLane(Lane, ABC):
    """Has its server loaded before each piece of work."""

    def __init__(self, tools: Tools, memory: SharedMemory, server: ModelServer, kind: Kind, name: str) -> None:
        super().__init__(tools, Step(kind, name, self._load_and_use, stops_when_paused=True))
        self.server = server
        self._memory = memory
        self._users = 0
        self._is_prepared = self._must_restart = False
        memory.lanes.append(self)

    @abstractmethod
    async def use_server(self, work: Work) -> None:
        """Do some work, now that the server is ready."""

    def claim(self) -> Work | None:
        if self._must_restart or (self._is_prepared and not self._has_turn()):
            return None
        return super().claim()

    async def unload(self) -> None:
        """Stop the server. What it was working on stays in the queue, and nothing counts against that."""
        if not self.server.is_managed:
            raise UsageError(f"Scanward does not run the server of {self.server.name}, so it cannot unload it.")
        await self._let_go()

    async def restart(self) -> None:
        """Stop the server and load it again. With one that somebody else runs, only connect again."""
        await self._let_go()
        self.try_now()
        await self._load()

    async def _let_go(self) -> None:
        for task in self.active.values():
            task.cancel()
        await self.server.stop()

    async def _load(self) -> bool:
        """Have the server ready. Returns False if another has the memory, and work to do with it."""
        await self.server.prepare()
        self._is_prepared = True
        async with self._memory.loading if self.server.is_managed else nullcontext():
            if not self._has_turn():
                return False
            for rival in self._memory.host.rivals(self.server):
                await rival.stop()
            await self.server.ready()
        return True

    async def _load_and_use(self, _: Tools, work: Work) -> None:
        if not await self._load():
            return
        self._users += 1
        try:
            await self.use_server(work)
        finally:
            self._users -= 1
            await self._restart_if_grown()

    def _has_turn(self) -> bool:
        """Whether no model that competes for the memory has work.

        A loaded model keeps its memory while it has work, so that models are not swapped page by page.
        """
        rivals = self._memory.host.rivals(self.server)
        return not any(lane._has_work() for lane in self._memory.lanes if lane.server in rivals)

    def _has_work(self) -> bool:
        return bool(self._users) or (self.wait is None and self.next_work(()) is not None)

    async def _restart_if_grown(self) -> None:
        """Stop a server that has outgrown its budget, once no work uses it. The next work starts it again."""
        if isinstance(self.server, ManagedServer) and self.server.has_outgrown_budget:
            self._must_restart = True
        if self._must_restart and not self._users:
            log.warning("%s grew past `memory_budget`, and is restarted", self.server.name)
            self._must_restart = False
            await self.server.stop()
