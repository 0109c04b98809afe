"""A client for commands that also work while no daemon runs."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any

from scanward.daemon.config import loading
from scanward.daemon.config.settings import Config
from scanward.daemon.export.public_json import Json
from scanward.daemon.once import idle_daemon
from scanward.dashboard.cli.options import become_owner
from scanward.dashboard.client import Client, DaemonDown
from scanward.dashboard.logs import Tail


@asynccontextmanager
async def client_of(config: Config) -> AsyncIterator[Client]:
    """With no daemon, this serves the API itself. What it queues is read at the daemon's next start."""
    client = Client(config.state)
    try:
        await client.get("users")
    except DaemonDown:
        from scanward.dashboard.web.server import on_the_socket

        become_owner(config)
        async with idle_daemon(config) as daemon, on_the_socket(daemon, Tail(lambda: None)):
            yield client
    else:
        yield client


def send(config: Path | None, path: str, method: str = "POST", **body: Any) -> Json:
    """One request, with the daemon running or not. What a GET is given is its query."""

    async def ask() -> Json:
        async with client_of(loading.load(loading.find(config), serves=False)) as client:
            return await (client.get(path, **body) if method == "GET" else client.send(path, method, **body))

    return asyncio.run(ask())
