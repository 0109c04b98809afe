"""The stages together, from a stored original to a filed and delivered document."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any

from scanward.daemon.basics.notices import Notices
from scanward.daemon.config.settings import Config
from scanward.daemon.fields.date_order import date_order
from scanward.daemon.inference.host import Host
from scanward.daemon.inference.server import ModelServer
from scanward.daemon.library.library import Library
from scanward.daemon.pipeline.activity import Activity
from scanward.daemon.pipeline.delivery import Commanding, Copying, Delivery
from scanward.daemon.pipeline.describing import Describing
from scanward.daemon.pipeline.filing import Filing
from scanward.daemon.pipeline.finding_fields import FindingFields
from scanward.daemon.pipeline.gathering import Gathering
from scanward.daemon.pipeline.laying_out import LayingOut
from scanward.daemon.pipeline.model_reading import ModelReading
from scanward.daemon.pipeline.model_stage import SharedMemory
from scanward.daemon.pipeline.opening import Opening, Splitting
from scanward.daemon.pipeline.quick_reading import QuickReading
from scanward.daemon.pipeline.stage import Stage
from scanward.daemon.records.document import Document
from scanward.daemon.workers.pool import Pool

_SECONDS_BETWEEN_LOOKS = 5


class Pipeline:
    """`reader_pool` reads pages and `file_pool` opens and writes files, so that a long PDF holds up no reading."""

    def __init__(
        self, config: Config, library: Library, host: Host, notices: Notices, reader_pool: Pool, file_pool: Pool
    ) -> None:
        catalog, archive, memory = library.catalog, library.archive, SharedMemory(host)
        self._catalog, self._store, self.host = catalog, catalog.store, host
        self.activity = Activity(catalog.events.news)
        self.finding_fields = FindingFields(catalog, notices, file_pool, config)
        self.filing = Filing(catalog, notices, archive, file_pool, config)
        self.deliveries: list[Delivery] = []
        if config.filing.copy_to:
            self.deliveries.append(Copying(catalog, notices, archive, config.filing.copy_to))
        if config.filing.command:
            self.deliveries.append(Commanding(catalog, notices, archive, config.filing.command))
        self.stages: list[Stage[Any]] = [
            Opening(catalog, notices, archive, file_pool),
            Gathering(library, notices, file_pool),
            QuickReading(catalog, notices, archive, reader_pool, self.activity, config),
            LayingOut(catalog, notices, archive, reader_pool, self.activity),
            Splitting(library, notices),
        ]

        def stage_for(server: ModelServer) -> Stage[Any]:
            if server is host.text:
                return Describing(catalog, notices, memory, server, file_pool, date_order(config))
            return ModelReading(catalog, notices, memory, server, archive, reader_pool, self.activity, config.ocr)

        self._stage_for = stage_for
        self.stages += [*map(stage_for, host.by_role.values()), self.finding_fields, self.filing, *self.deliveries]

    async def run(self) -> None:
        """Run every stage until cancelled."""
        work = self._catalog.events.work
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
                self._catalog.setup = self.host.setup
                self.stages.append(self._stage_for(server))
                group.create_task(self.stages[-1].run())
                self._catalog.events.changed()

    def plan_anew(self) -> None:
        """Work that waited for something which is no longer configured goes on without it."""
        store, queue, setup = self._store, self._store.queue, self._catalog.setup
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
                self._catalog.commit(store.documents.get(id), refile=False)

    def waiting_for(self) -> list[str]:
        """All that holds work up, in words for the owner."""
        return self._waits_of_all() + [reason for stage in self.stages for reason in stage.single_waits()]

    def _waits_of_all(self) -> list[str]:
        reasons = ["the owner to resume"] if self._store.ledger.paused else []
        reasons += [reason for stage in self.stages for reason in stage.waiting_for()]
        downloading = [server for server in self.host.by_role.values() if server.state == "downloading"]
        return reasons + [f"the download of {server.name} ({server.progress:.0%})" for server in downloading]

    def with_waiting(self, documents: list[Document]) -> list[Document]:
        """The documents, each with what it waits for if it does."""
        general = next(iter(self._waits_of_all()), None)
        for document in documents:
            if wait := self.filing.waits.get(document.id):
                document.standing.waiting_for = f"filing: {wait.reason}"
            elif (gather := document.progress.gather) and not general:
                document.standing.waiting_for = "its backs" if gather.kind == "duplex" else "more photos"
            elif document.standing.state in ("queued", "reading"):
                document.standing.waiting_for = general
        return documents

    def try_now(self) -> None:
        """End every wait."""
        for stage in self.stages:
            stage.try_now()
        self._catalog.events.changed()

    async def until(self, condition: Callable[[], object], seconds: float | None = None) -> None:
        """Wait for a condition, looking whenever there is news."""
        news = self._catalog.events.news
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                while not condition():
                    await news.wait(news.version)
