"""The configured model servers, and the memory that the managed ones share."""

import asyncio
import logging
from collections.abc import Callable
from dataclasses import replace

import aiohttp

from scanward.daemon.config.dialects import NO_SERVER
from scanward.daemon.config.settings import Config, Server
from scanward.daemon.inference import programs
from scanward.daemon.inference.managed import ManagedServer
from scanward.daemon.inference.server import ModelServer
from scanward.daemon.model.setup import Setup

log = logging.getLogger(__name__)


class Host:
    """A role's server is None if it is not configured, or while its program is missing, which `missing` then says."""

    def __init__(self, config: Config, on_change: Callable[[], None]) -> None:
        self._config = config
        self._on_change = on_change
        self._session = aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=0, force_close=True))
        self.ocr: ModelServer | None = None
        self.fallback: ModelServer | None = None
        self.text: ModelServer | None = None
        self.missing: list[str] = []
        self.look_for_programs()
        for note in self.missing:
            log.warning("%s", note)

    @property
    def by_role(self) -> dict[str, ModelServer]:
        """The servers that there are."""
        roles = {"ocr": self.ocr, "fallback": self.fallback, "describe": self.text}
        return {role: server for role, server in roles.items() if server}

    @property
    def notes(self) -> list[str]:
        """What the owner should know of the servers. Each has two sentences: the trouble, and what to do."""
        return self.missing + [note for server in self.by_role.values() for note in server.notes.values()]

    @property
    def setup(self) -> Setup:
        """What `plan` may count on."""
        return replace(
            self._config.setup,
            has_model=self.ocr is not None,
            has_fallback=self.fallback is not None,
            has_text_model=self.text is not None,
        )

    def look_for_programs(self) -> list[ModelServer]:
        """Set up the servers that can now be had, and return the new ones."""
        config, before = self._config, self.by_role
        self.missing = programs.missing_programs(config)
        self.ocr = self.ocr or self._server(config.ocr)
        self.fallback = self.fallback or (self.ocr and self._server(config.ocr.fallback_server()))
        self.text = self.text or self._server(config.describe)
        return [server for role, server in self.by_role.items() if role not in before]

    def _server(self, settings: Server | None) -> ModelServer | None:
        if settings is None or settings.server == NO_SERVER:
            return None
        if not programs.is_managed(settings):
            return ModelServer(settings, self._config.profile(settings.model), self._session, self._on_change)
        program = programs.program_of(self._config, settings)
        return ManagedServer(self._config, settings, program, self._session, self._on_change) if program else None

    def rivals(self, server: ModelServer) -> list[ModelServer]:
        """The servers that cannot be loaded at the same time as this one."""
        if not server.is_managed:
            return []
        others = [other for other in self.by_role.values() if other is not server and other.is_managed]
        loaded = [other for other in others if other.state in ("loading", "ready")]
        plans = [each.plan for each in (server, *loaded) if each.plan]
        if len(plans) <= len(loaded):  # one of them has no plan, so its size is unknown
            return loaded
        fits = sum(plan.total for plan in plans) <= min(plan.budget for plan in plans)
        return [] if fits else loaded

    async def close(self) -> None:
        """Stop every server."""
        await asyncio.gather(*(server.stop() for server in self.by_role.values()))
        await self._session.close()
