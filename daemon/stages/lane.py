"""A stage that needs a model server, and takes turns with others when memory holds only one."""

import asyncio
import logging
from abc import abstractmethod
from contextlib import nullcontext
from typing import Any

from scanward.daemon.core import Core
from scanward.daemon.inference.host import Host
from scanward.daemon.inference.managed import ManagedServer
from scanward.daemon.inference.server import ModelServer
from scanward.daemon.stages.stage import Job, Stage

log = logging.getLogger(__name__)


class Lanes:
    def __init__(self, host: Host) -> None:
        self.host = host
        self.all: list[Lane[Any]] = []
        self.loading = asyncio.Lock()


class Lane(Stage[Job]):
    def __init__(self, core: Core, lanes: Lanes, server: ModelServer) -> None:
        super().__init__(core)
        self.server = server
        self._lanes = lanes
        self._users = 0
        self._is_prepared = self._must_restart = False
        lanes.all.append(self)

    @abstractmethod
    def next_job(self) -> Job | None: ...

    @abstractmethod
    async def use_server(self, job: Job) -> None: ...

    def claim(self) -> Job | None:
        if self.core.store.ledger.paused or self._must_restart or (self._is_prepared and not self._has_turn()):
            return None
        return self.next_job()

    async def work(self, job: Job) -> None:
        await self.server.prepare()
        self._is_prepared = True
        async with self._lanes.loading if self.server.is_managed else nullcontext():
            if not self._has_turn():
                return
            for rival in self._lanes.host.rivals(self.server):
                await rival.stop()
            await self.server.ready()
        self._users += 1
        try:
            await self.use_server(job)
        finally:
            self._users -= 1
            await self._restart_if_grown()

    def _has_turn(self) -> bool:
        """A loaded model keeps its memory while it has work, so that models are not swapped page by page."""
        rivals = self._lanes.host.rivals(self.server)
        others = [lane for lane in self._lanes.all if lane.server in rivals]
        return not any(lane._users or (not lane.trouble and lane.next_job() is not None) for lane in others)

    async def _restart_if_grown(self) -> None:
        self._must_restart |= isinstance(self.server, ManagedServer) and self.server.has_outgrown_budget
        if self._must_restart and not self._users:
            log.warning("%s grew past `memory_budget`, and is restarted", self.server.name)
            self._must_restart = False
            await self.server.stop()
