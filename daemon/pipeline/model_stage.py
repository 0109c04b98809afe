"""A stage that needs a model server, and takes turns with others when memory holds only one."""

import asyncio
import logging
from abc import abstractmethod
from contextlib import nullcontext
from typing import Any

from scanward.daemon.inference.host import Host
from scanward.daemon.inference.managed import ManagedServer
from scanward.daemon.inference.server import ModelServer
from scanward.daemon.pipeline.stage import Job, Stage
from scanward.daemon.service.core import Service

log = logging.getLogger(__name__)


class SharedMemory:
    """The stages whose servers share the machine's memory. One server loads at a time."""

    def __init__(self, host: Host) -> None:
        self.host = host
        self.stages: list[ModelStage[Any]] = []
        self.loading = asyncio.Lock()


class ModelStage(Stage[Job]):
    """Has its server loaded before each job."""

    def __init__(self, service: Service, memory: SharedMemory, server: ModelServer) -> None:
        super().__init__(service)
        self.server = server
        self._memory = memory
        self._users = 0
        self._is_prepared = self._must_restart = False
        memory.stages.append(self)

    @abstractmethod
    def next_job(self) -> Job | None:
        """The job that would be claimed if it were this server's turn."""

    @abstractmethod
    async def use_server(self, job: Job) -> None:
        """Do a job, now that the server is ready."""

    def claim(self) -> Job | None:
        if self.store.queue.paused or self._must_restart or (self._is_prepared and not self._has_turn()):
            return None
        return self.next_job()

    async def work(self, job: Job) -> None:
        await self.server.prepare()
        self._is_prepared = True
        async with self._memory.loading if self.server.is_managed else nullcontext():
            if not self._has_turn():
                return
            for rival in self._memory.host.rivals(self.server):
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
        rivals = self._memory.host.rivals(self.server)
        return not any(stage._has_work() for stage in self._memory.stages if stage.server in rivals)

    def _has_work(self) -> bool:
        return bool(self._users) or (self.wait is None and self.next_job() is not None)

    async def _restart_if_grown(self) -> None:
        self._must_restart |= isinstance(self.server, ManagedServer) and self.server.has_outgrown_budget
        if self._must_restart and not self._users:
            log.warning("%s grew past `memory_budget`, and is restarted", self.server.name)
            self._must_restart = False
            await self.server.stop()
