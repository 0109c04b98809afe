"""The lanes together: one for each step."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from scanward.daemon.inference.host import Host
from scanward.daemon.inference.server import ModelServer
from scanward.daemon.model.document import Document
from scanward.daemon.model.errors import NotFound
from scanward.daemon.model.work import Kind, Work
from scanward.daemon.pipeline import steps
from scanward.daemon.pipeline.activity import Activity
from scanward.daemon.pipeline.describing import DescribingLane
from scanward.daemon.pipeline.lane import Lane, Step
from scanward.daemon.pipeline.model_lane import ModelLane, SharedMemory
from scanward.daemon.pipeline.model_reading import ReadingLane
from scanward.daemon.pipeline.pace import Pace
from scanward.daemon.pipeline.tools import Tools
from scanward.daemon.service.core import Service
from scanward.daemon.workers.pool import Pool

_SECONDS_BETWEEN_LOOKS = 5
# With the lanes' back-off, this is about fifteen seconds of trying.
_FAILURES_BEFORE_GIVING_UP = 6
_IF_CONFIGURED: tuple[Kind, ...] = ("copy", "command", "notice", "due notice")


class Pipeline:
    """`more_steps` are those of the folders above this one."""

    def __init__(
        self, service: Service, host: Host, reader_pool: Pool, file_pool: Pool, more_steps: list[Step]
    ) -> None:
        self._service = service
        self._store = service.store
        self.host = host
        service.machine_setup = host.setup
        service.waiting_for = self._waiting_for_document
        self.activity = Activity(service.events.news, Pace(service.config))
        self._tools = Tools(service, reader_pool, file_pool, self.activity)
        self._memory = SharedMemory(host)
        self.lanes = {step.kind: Lane(self._tools, step) for step in [*steps.steps_for(self._tools), *more_steps]}
        for server in host.by_role.values():
            self._add_lane_for(server)

    def _add_lane_for(self, server: ModelServer) -> Lane:
        lane_class = DescribingLane if server is self.host.text else ReadingLane
        lane = lane_class(self._tools, self._memory, server)
        self.lanes[lane.step.kind] = lane
        return lane

    def lane_of(self, role: str) -> ModelLane:
        """Give the lane that uses the server of a role."""
        for lane in self._memory.lanes:
            if lane.server is self.host.by_role.get(role):
                return lane
        raise NotFound(f"there is no server for {role}. `scanward status` lists those that there are.")

    async def run(self) -> None:
        """Run every lane until cancelled."""
        signal = self._service.events.work
        async with asyncio.TaskGroup() as group:
            for lane in self.lanes.values():
                group.create_task(lane.run())
            group.create_task(self._take_up_programs(group))
            group.create_task(self._wake_once_settled())
            while True:
                seen = signal.version
                self.activity.break_off(lambda page: not self._store.queue.is_current(page.work))
                await signal.wait(seen)

    async def _wake_once_settled(self) -> None:
        await asyncio.sleep(steps.SECONDS_AFTER_START)
        self._service.events.work.fire()

    async def _take_up_programs(self, group: asyncio.TaskGroup) -> None:
        """Use a server that is installed while the daemon runs, without a restart."""
        await self.plan_pages_without_the_model()
        while self.host.missing:
            await asyncio.sleep(_SECONDS_BETWEEN_LOOKS)
            for server in self.host.look_for_programs():
                self._service.machine_setup = self.host.setup
                group.create_task(self._add_lane_for(server).run())
                self._service.events.changed()
                await self.plan_pages_without_the_model()

    async def plan_pages_without_the_model(self) -> None:
        """Queue the pages that were read without a model if there is one now, and take them out if there is none."""
        store = self._store
        queued = set(store.queue.documents_with("later"))
        wanted = set(store.pages.documents_read_without_the_model()) if self._service.setup.has_model else set()
        for id in sorted(queued ^ wanted, reverse=True):
            if store.documents.exists(id):
                store.queue_as_planned(store.documents.get(id), self._service.setup)
                self._service.events.changed()
            await asyncio.sleep(0)

    def plan_anew(self) -> None:
        """Let the work that waited for something which is no longer configured go on without it."""
        store = self._store
        queue = store.queue
        setup = self._service.setup
        has_its_model: dict[Kind, bool] = {
            "model": setup.has_model,
            "fallback": setup.has_fallback,
            "describe": setup.has_text_model,
        }
        ids: set[int] = set()
        for kind, is_there in has_its_model.items():
            if not is_there:
                ids.update(queue.documents_with(kind))
        ids.update(queue.documents_with("split"))  # the settings for splitting may have changed too
        with store.transaction():
            for id in ids:
                document = store.documents.get(id)
                if not setup.has_model and queue.has(id, "model", "fallback"):
                    self._stop_waiting_for_the_model(document)
                self._service.commit(document, refile=False)
        for kind in _IF_CONFIGURED:
            if kind not in self.lanes:
                queue.withdraw_all(kind)

    def _stop_waiting_for_the_model(self, document: Document) -> None:
        for page in self._store.pages.of(document.id):
            if page.reason == "pending" and page.wanted in (None, "fallback"):
                self._store.pages.save(document, replace(page, reason="no_model", wanted=None))

    def running(self) -> list[Work]:
        """List the work in hand."""
        in_hand: list[Work] = []
        for lane in self.lanes.values():
            in_hand += lane.active
        return in_hand

    def why_it_waits(self, work: Work) -> str | None:
        """Tell what holds some work up, other than what is before it in the queue."""
        lane = self.lanes.get("model" if work.kind == "later" else work.kind)
        if lane is None:
            return None
        if lane.step.stops_when_paused and self._store.flags.is_paused:
            return "the owner to resume"
        if work.id in lane.postponed:
            return lane.postponed[work.id][1].reason
        return next(iter(lane.waiting_for()), None)

    def waiting_for(self) -> list[str]:
        """List all that holds work up, in words for the owner."""
        reasons = self.waits_of_all()
        for lane in self.lanes.values():
            reasons += lane.single_waits()
        if slow := self.activity.slow_command:
            reasons.append(f"{self.lanes['command'].step.name}: {slow}")
        return reasons

    def waits_of_all(self) -> list[str]:
        """List what holds up whole steps. Unlike `waiting_for`, this names no document."""
        reasons = ["the owner to resume"] if self._store.flags.is_paused else []
        for lane in self.lanes.values():
            reasons += lane.waiting_for()
        downloading = [server for server in self.host.by_role.values() if server.state == "downloading"]
        return reasons + [f"the download of {server.name} ({server.progress:.0%})" for server in downloading]

    def _waiting_for_document(self, document: Document) -> str | None:
        for work, wait in self.lanes["file"].postponed.values():
            if work.document == document.id:
                return f"filing: {wait.reason}"
        if document.status.state not in ("queued", "reading"):
            return None
        if general := self.waits_of_all():
            return general[0]
        if gather := document.progress.gather:
            return "its backs" if gather.kind == "duplex" else "more photos"
        return None

    @property
    def cannot_file(self) -> bool:
        """Whether all that is left to file has failed time after time."""
        return any(self.lanes[kind].has_failed(_FAILURES_BEFORE_GIVING_UP) for kind in ("fields", "file"))

    async def until_filed(self, ids: list[int]) -> None:
        """Wait until documents have been filed, or cannot be."""
        await self.until(lambda: all(map(self._store.queue.is_filed, ids)) or self.cannot_file)

    def has_finished(self) -> bool:
        """Tell whether all work is done, or all that can be while something stays out of reach."""
        queue = self._store.queue
        if (queue.next("file") or queue.next("fields")) and not self.cannot_file:
            return False
        if not queue.waiting_documents(1):
            return True
        going = [lane for lane in self.lanes.values() if not lane.has_failed(_FAILURES_BEFORE_GIVING_UP)]
        return len(going) < len(self.lanes) and not any(lane.active or lane.claim() for lane in going)

    def try_now(self) -> None:
        """End every wait."""
        for lane in self.lanes.values():
            lane.try_now()
        self._service.events.changed()

    async def until(self, condition: Callable[[], object], seconds: float | None = None) -> None:
        """Wait for a condition, looking whenever there is news."""
        news = self._service.events.news
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                while not condition():
                    await news.wait(news.version)
