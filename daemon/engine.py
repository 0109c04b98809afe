"""The pipeline, from a stored original to a filed document. The daemon and `scanward read` both run it."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from dataclasses import replace
from typing import Any

from scanward.daemon.config import Config
from scanward.daemon.core import Core
from scanward.daemon.inference.host import Host
from scanward.daemon.intake.watcher import Watcher
from scanward.daemon.records import Document
from scanward.daemon.stages.delivery import Delivery
from scanward.daemon.stages.describing import Describing
from scanward.daemon.stages.filing import Filing
from scanward.daemon.stages.lane import Lanes
from scanward.daemon.stages.model import ModelReading
from scanward.daemon.stages.opening import Opening
from scanward.daemon.stages.quick import QuickReading
from scanward.daemon.stages.stage import Stage
from scanward.daemon.store import Store


class Engine:
    def __init__(self, core: Core) -> None:
        self.core = core
        host = self.host = Host(core.config, core.events.changed)
        lanes, filing = Lanes(host), core.config.filing
        self.watchers = [Watcher(core, inbox) for inbox in core.config.inbox]
        self.readings = [ModelReading(core, lanes, server) for server in (host.ocr, host.fallback) if server]
        self.filing = Filing(core, has_text_model=host.text is not None)
        self.deliveries = [Delivery(core, kind) for kind in filing.deliveries]
        self.stages: list[Stage[Any]] = [
            Opening(core),
            QuickReading(core, has_model=host.ocr is not None),
            *self.readings,
            *([Describing(core, lanes, host.text)] if host.text else []),
            self.filing,
            *self.deliveries,
        ]

    @classmethod
    @asynccontextmanager
    async def running(cls, config: Config, store: Store) -> AsyncIterator["Engine"]:
        """If any loop dies, so does the whole: a daemon that looks alive but reads nothing is the worse failure."""
        engine = cls(Core(config, store))
        try:
            engine._adapt_queue()
            async with asyncio.TaskGroup() as group:
                loops = [group.create_task(watcher.run()) for watcher in engine.watchers]
                loops += [group.create_task(stage.run()) for stage in engine.stages]
                loops.append(group.create_task(engine.core.report.run(engine.core.clerks, engine.is_busy)))
                yield engine
                for loop in loops:
                    loop.cancel()
        except ExceptionGroup as errors:
            raise errors.exceptions[0] from None
        finally:
            await asyncio.gather(engine.host.close(), engine.core.close())

    def _adapt_queue(self) -> None:
        """Work that waited for a model which is no longer configured goes on without it."""
        store = self.core.store
        with store.transaction():
            for id, number in store.queue.pages_at("fallback") if self.host.fallback is None else []:
                store.queue.set_stage(id, number, "model")
            for id, number in store.queue.pages_at("model") if self.host.ocr is None else []:
                store.pages.save(store.documents.get(id), replace(store.pages.get(id, number), reason="no_model"))
                store.queue.request_filing(id)
            for id in store.queue.with_task("describe") if self.host.text is None else []:
                store.queue.set_task(id, None)
                store.queue.request_filing(id)

    def is_busy(self) -> bool:
        is_arriving = any(
            each.state == "settling" for watcher in self.watchers for each in watcher.gate.candidates.values()
        )
        return is_arriving or bool(self.core.store.queue.waiting_documents(1))

    def waiting_for(self) -> list[str]:
        store = self.core.store
        reasons = ["the owner to resume"] if store.ledger.paused else []
        reasons += [f"{stage.name}: {stage.trouble}" for stage in self.stages if stage.trouble]
        for server in self.host.by_role.values():
            if server.state == "downloading":
                reasons.append(f"the download of {server.name} ({server.progress:.0%})")
        if self.readings and not self.readings[0].is_in_hours and store.queue.next_page("model"):
            reasons.append(f"the model's hours ({self.core.config.ocr.hours})")
        return reasons

    def with_waiting(self, documents: list[Document]) -> list[Document]:
        reason = next(iter(self.waiting_for()), None)
        return [
            replace(each, waiting_for=reason) if each.state in ("queued", "reading") else each for each in documents
        ]

    def try_now(self) -> None:
        for stage in self.stages:
            stage.try_now()
        for watcher in self.watchers:
            watcher.look_again()
        self.core.events.changed()

    async def until(self, condition: Callable[[], object], seconds: float | None = None) -> None:
        news = self.core.events.news
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                while not condition():
                    await news.wait(news.version)
