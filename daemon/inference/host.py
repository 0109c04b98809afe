"""The configured model servers, and the memory that the managed ones share."""

import asyncio
import logging
import shutil
from collections.abc import Callable

import aiohttp

from scanward.daemon.config.dialects import DIALECTS, NO_SERVER
from scanward.daemon.config.settings import Config, Server
from scanward.daemon.inference.managed import ManagedServer
from scanward.daemon.inference.server import ModelServer

log = logging.getLogger(__name__)


class Host:
    """A role's server is None if it is not configured, or if its program is missing, which `notes` then says."""

    def __init__(self, config: Config, on_change: Callable[[], None]) -> None:
        self.notes: list[str] = []
        self._config = config
        self._on_change = on_change
        self._session = aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=0, force_close=True))
        self.ocr = self._server(config.ocr, "pages get the quick reading only")
        fallback = config.ocr.fallback_server()
        self.fallback = self._server(fallback, "there is no fallback") if self.ocr and fallback else None
        self.text = self._server(config.describe, "documents are named by rules")

    @property
    def by_role(self) -> dict[str, ModelServer]:
        """The servers that there are."""
        roles = {"ocr": self.ocr, "fallback": self.fallback, "describe": self.text}
        return {role: server for role, server in roles.items() if server}

    def _server(self, settings: Server, consequence: str) -> ModelServer | None:
        if settings.server == NO_SERVER:
            return None
        dialect = DIALECTS[settings.server]
        if settings.url or dialect.default_url:
            return ModelServer(settings, self._config.profile(settings.model), self._session, self._on_change)
        server = ManagedServer(self._config, settings, self._session, self._on_change)
        if shutil.which(server.program):
            return server
        self.notes.append(f"{server.program} was not found, so {consequence}. {dialect.how_to_get}")
        log.warning("%s", self.notes[-1])
        return None

    def rivals(self, server: ModelServer) -> list[ModelServer]:
        """The servers that cannot be loaded at the same time as this one."""
        if not server.is_managed:
            return []
        others = [other for other in self.by_role.values() if other is not server and other.is_managed]
        plans = [each.plan for each in (server, *(other for other in others if other.state in ("loading", "ready")))]
        known = [plan for plan in plans if plan]
        fits = len(known) == len(plans) and sum(plan.total for plan in known) <= min(plan.budget for plan in known)
        return [] if fits else [other for other in others if other.state in ("loading", "ready")]

    async def close(self) -> None:
        """Stop every server."""
        await asyncio.gather(*(server.stop() for server in self.by_role.values()))
        await self._session.close()
