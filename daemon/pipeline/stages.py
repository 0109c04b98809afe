"""The stages together, from a stored original to a filed and delivered document."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any

from scanward.daemon.fields.date_order import date_order
from scanward.daemon.inference.host import Host
from scanward.daemon.inference.server import ModelServer
from scanward.daemon.model.document import Document
from scanward.daemon.pipeline.activity import Activity
from scanward.daemon.pipeline.catching_up import CatchingUp
from scanward.daemon.pipeline.comparing import Comparing
from scanward.daemon.pipeline.delivery import Commanding, Copying, Delivery
from scanward.daemon.pipeline.describing import Describing
from scanward.daemon.pipeline.filing import Filing
from scanward.daemon.pipeline.finding_fields import FindingFields
from scanward.daemon.pipeline.gathering import Gathering
from scanward.daemon.pipeline.judging import Judging
from scanward.daemon.pipeline.laying_out import LayingOut
from scanward.daemon.pipeline.model_reading import ModelReading
from scanward.daemon.pipeline.model_stage import SharedMemory
from scanward.daemon.pipeline.opening import Opening
from scanward.daemon.pipeline.pace import Pace
from scanward.daemon.pipeline.quick_reading import QuickReading
from scanward.daemon.pipeline.splitting import Splitting
from scanward.daemon.pipeline.stage import Stage
from scanward.daemon.service.core import Service
from scanward.daemon.workers.pool import Pool

_SECONDS_BETWEEN_LOOKS = 5
# With the stages' back-off, this is about fifteen seconds of trying.
_FAILURES_BEFORE_GIVING_UP = 6


class Pipeline:
    """`reader_pool` reads pages and `file_pool` opens and writes files, so that a long PDF holds up no reading."""

    def __init__(self, service: Service, host: Host, reader_pool: Pool, file_pool: Pool) -> None:
        config, memory = service.config, SharedMemory(host)
        self._service, self._store, self.host = service, service.store, host
        service.machine_setup, service.waiting_for = host.setup, self._waiting_for_document
        self.activity = Activity(service.events.news, Pace(service.config))
        self.finding_fields, self.filing = FindingFields(service, file_pool), Filing(service, file_pool)
        self.deliveries: list[Delivery] = []
        if config.filing.copy_to:
            self.deliveries.append(Copying(service, config.filing.copy_to))
        if config.filing.command:
            self.deliveries.append(Commanding(service, config.filing.command))
        self.stages: list[Stage[Any]] = [
            Opening(service, file_pool),
            Gathering(service, file_pool),
            QuickReading(service, reader_pool, self.activity),
            LayingOut(service, reader_pool, self.activity),
            Splitting(service, file_pool),
            Judging(service, reader_pool),
            CatchingUp(service, file_pool),
            Comparing(service),
        ]

        def stage_for(server: ModelServer) -> Stage[Any]:
            if server is host.text:
                return Describing(service, memory, server, file_pool, date_order(config))
            return ModelReading(service, memory, server, reader_pool, self.activity, config.ocr)

        self._stage_for = stage_for
        self.stages += [*map(stage_for, host.by_role.values()), self.finding_fields, self.filing, *self.deliveries]

    async def run(self) -> None:
        """Run every stage until cancelled."""
        work = self._service.events.work
        async with asyncio.TaskGroup() as group:
            for stage in self.stages:
                group.create_task(stage.run())
            group.create_task(self._take_up_programs(group))
            while True:
                seen = work.version
                self.activity.stop_void(self._store.queue.is_current)
                await work.wait(seen)

    async def _take_up_programs(self, group: asyncio.TaskGroup) -> None:
        """A server that is installed while the daemon runs is used without a restart."""
        while self.host.missing:
            await asyncio.sleep(_SECONDS_BETWEEN_LOOKS)
            for server in self.host.look_for_programs():
                self._service.machine_setup = self.host.setup
                self.stages.append(self._stage_for(server))
                group.create_task(self.stages[-1].run())
                self._service.events.changed()

    def plan_anew(self) -> None:
        """Work that waited for something which is no longer configured goes on without it."""
        store, queue, setup = self._store, self._store.queue, self._service.setup
        pages: list[tuple[int, int]] = []
        if not setup.has_fallback:
            pages += queue.pages_at("fallback")
        if not setup.has_model:
            pages += queue.pages_at("model")
        ids = {id for id, _ in pages} | set(queue.with_task("split"))
        if not setup.has_text_model:
            ids |= set(queue.with_task("describe"))
        with store.transaction():
            if not setup.has_model:
                for id, number in pages:
                    page = replace(store.pages.get(id, number), reason="no_model", wanted=None)
                    store.pages.save(store.documents.get(id), page)
            for id in ids:
                self._service.commit(store.documents.get(id), refile=False)

    def waiting_for(self) -> list[str]:
        """All that holds work up, in words for the owner."""
        return self.waits_of_all() + [reason for stage in self.stages for reason in stage.single_waits()]

    def waits_of_all(self) -> list[str]:
        """The part of that which names no document."""
        reasons = ["the owner to resume"] if self._store.queue.paused else []
        reasons += [reason for stage in self.stages for reason in stage.waiting_for()]
        downloading = [server for server in self.host.by_role.values() if server.state == "downloading"]
        return reasons + [f"the download of {server.name} ({server.progress:.0%})" for server in downloading]

    def _waiting_for_document(self, document: Document) -> str | None:
        if wait := self.filing.waits.get(document.id):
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
        return any(stage.has_failed(_FAILURES_BEFORE_GIVING_UP) for stage in (self.finding_fields, self.filing))

    async def until_filed(self, ids: list[int]) -> None:
        """Wait until documents have been filed, or cannot be."""
        await self.until(lambda: all(map(self._store.queue.is_filed, ids)) or self.cannot_file)

    def has_finished(self) -> bool:
        """Whether all work is done, or all that can be while something stays out of reach."""
        queue = self._store.queue
        if (queue.to_file(1) or queue.next_for_fields()) and not self.cannot_file:
            return False
        if not queue.waiting_documents(1):
            return True
        going = [stage for stage in self.stages if not stage.has_failed(_FAILURES_BEFORE_GIVING_UP)]
        return going != self.stages and not any(stage.active or stage.claim() for stage in going)

    def try_now(self) -> None:
        """End every wait."""
        for stage in self.stages:
            stage.try_now()
        self._service.events.changed()

    async def until(self, condition: Callable[[], object], seconds: float | None = None) -> None:
        """Wait for a condition, looking whenever there is news."""
        news = self._service.events.news
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                while not condition():
                    await news.wait(news.version)
