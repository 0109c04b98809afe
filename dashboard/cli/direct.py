"""The API for commands that also work while no daemon runs. They then serve it themselves."""

import asyncio
import tempfile
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any, TypeVar

from scanward.daemon.config import loading
from scanward.daemon.config.settings import Config
from scanward.daemon.export.document_answers import Document
from scanward.daemon.export.public_json import Json
from scanward.dashboard.cli.options import become_owner
from scanward.dashboard.client import Client, DaemonDown

Answer = TypeVar("Answer")

_DOCUMENTS_AT_ONCE = 1000


def ask(config: Config, question: Callable[[Client], Awaitable[Answer]]) -> Answer:
    """Put a question that changes nothing. With no daemon, it needs only the right to read the state."""

    async def answer() -> Answer:
        try:
            return await question(Client(config.state))
        except DaemonDown:
            async with _reading_client(config) as client:
                return await question(client)

    return asyncio.run(answer())


def get(config: Config, path: str, **parameters: Any) -> Json:
    """GET some JSON."""
    return ask(config, lambda client: client.get(path, **parameters))


def documents(config: Config, limit: int, **filters: Any) -> Iterator[Document]:
    """List the documents that pass some filters. A limit of 0 is none."""
    seen: set[int] = set()
    offset = 0
    while not limit or offset < limit:
        wanted = min(limit - offset, _DOCUMENTS_AT_ONCE) if limit else _DOCUMENTS_AT_ONCE
        found = get(config, "documents", limit=wanted, offset=offset, **filters)["documents"]
        # One that arrives meanwhile pushes the last of a stretch into the next.
        yield from (each for each in found if each["id"] not in seen)
        seen |= {each["id"] for each in found}
        if len(found) < wanted:
            return
        offset += wanted


def send(config: Path | None, path: str, method: str = "POST", **body: Any) -> Json:
    """Make one request, with the config that a command was given. What a GET is given is its query."""
    settings = loading.load(loading.find(config), serves=False)
    if method == "GET":
        return get(settings, path, **body)

    async def change() -> Json:
        async with client_of(settings) as client:
            return await client.send(path, method, **body)

    return asyncio.run(change())


@asynccontextmanager
async def client_of(config: Config) -> AsyncIterator[Client]:
    """Give a client for changes. With no daemon, this takes its lock, and what it queues waits for the next start."""
    client = Client(config.state)
    try:
        await client.get("users")
    except DaemonDown:
        from scanward.daemon.once import idle_daemon
        from scanward.dashboard.web.server import on_the_socket

        become_owner(config)
        async with idle_daemon(config) as daemon, on_the_socket(daemon, config.state):
            yield client
    else:
        yield client


@asynccontextmanager
async def _reading_client(config: Config) -> AsyncIterator[Client]:
    from scanward.daemon.once import reading_daemon
    from scanward.dashboard.web.server import on_the_socket

    with tempfile.TemporaryDirectory(prefix="scanward-") as folder:
        async with reading_daemon(config) as daemon, on_the_socket(daemon, Path(folder)):
            yield Client(Path(folder))
