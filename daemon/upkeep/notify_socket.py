"""Telling systemd that the daemon is ready, what it is doing, and that it is alive."""

import asyncio
import os
import socket
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from scanward.daemon.engine import Engine
from scanward.daemon.text import counted, one_line

# Copying one large file from a slow share can take this long.
_WATCHER_SILENCE_SECONDS = 600


def _send(message: str) -> None:
    address = os.environ["NOTIFY_SOCKET"]
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM | socket.SOCK_NONBLOCK) as channel, suppress(OSError):
        channel.sendto(message.encode(), "\0" + address[1:] if address.startswith("@") else address)


def _status_line(engine: Engine) -> str:
    counts = engine.core.store.queue.stage_counts()
    waiting = sum(counts.values()) - counts["later"]
    line = f"{counted(waiting, 'page')} to read" if waiting else "Idle"
    return "; waiting for ".join([line, *map(one_line, engine.waiting_for()[:1])])


async def _report_status(engine: Engine) -> None:
    news, said = engine.core.events.news, ""
    while True:
        seen = news.version
        if (line := _status_line(engine)) != said:
            _send(f"STATUS={(said := line)}")
        await asyncio.sleep(1)
        await news.wait(seen)


def is_alive(engine: Engine) -> bool:
    """A loop that dies ends the daemon, and a job that hangs is killed. That leaves a watcher stuck on its disk."""
    return all(time.monotonic() - watcher.heartbeat < _WATCHER_SILENCE_SECONDS for watcher in engine.watchers)


async def _feed_watchdog(engine: Engine) -> None:
    while seconds := int(os.environ.get("WATCHDOG_USEC", 0)) / 1e6:
        if is_alive(engine):
            _send("WATCHDOG=1")
        await asyncio.sleep(seconds / 3)


@asynccontextmanager
async def reporting(engine: Engine) -> AsyncIterator[None]:
    if not os.environ.get("NOTIFY_SOCKET"):
        yield
        return
    _send("READY=1")
    tasks = [asyncio.create_task(loop(engine)) for loop in (_report_status, _feed_watchdog)]
    try:
        yield
    finally:
        for task in tasks:
            task.cancel()
        _send("STOPPING=1")
