"""Telling systemd that the daemon is ready, what it is doing, and that it is alive."""

import asyncio
import os
import socket
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from scanward.daemon.basics.text import counted, one_line
from scanward.daemon.intake.watcher import Watcher
from scanward.daemon.model.work import PAGE_KINDS
from scanward.daemon.pipeline.pipeline import Pipeline
from scanward.daemon.service.core import Service

_FEEDS_A_TIMEOUT = 3


def _send(message: str) -> None:
    address = os.environ["NOTIFY_SOCKET"]
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM | socket.SOCK_NONBLOCK) as channel, suppress(OSError):
        channel.sendto(message.encode(), "\0" + address[1:] if address.startswith("@") else address)


def _status_line(service: Service, pipeline: Pipeline) -> str:
    counts = service.store.queue.counts()
    pages = sum(counts.get(kind, 0) for kind in PAGE_KINDS)
    other_work = f"{counted(sum(counts.values()), 'task')} to do" if counts else "Idle"
    line = f"{counted(pages, 'page')} to read" if pages else other_work
    return "; waiting for ".join([line, *map(one_line, pipeline.waiting_for()[:1])])


async def _report_status(service: Service, pipeline: Pipeline) -> None:
    news, said = service.events.news, ""
    while True:
        seen, line = news.version, _status_line(service, pipeline)
        if line != said:
            _send(f"STATUS={line}")
            said = line
        await asyncio.sleep(1)
        await news.wait(seen)


async def _feed_watchdog(watchers: list[Watcher]) -> None:
    """A loop that dies ends the daemon, and a job that hangs is killed. That leaves a watcher stuck on its disk."""
    timeout_seconds = int(os.environ.get("WATCHDOG_USEC", 0)) / 10**6
    while timeout_seconds:
        if all(watcher.is_alive for watcher in watchers):
            _send("WATCHDOG=1")
        await asyncio.sleep(timeout_seconds / _FEEDS_A_TIMEOUT)


@asynccontextmanager
async def reporting(service: Service, pipeline: Pipeline, watchers: list[Watcher]) -> AsyncIterator[None]:
    """Keep systemd informed, if it started this process."""
    if not os.environ.get("NOTIFY_SOCKET"):
        yield
        return
    _send("READY=1")
    tasks = [asyncio.create_task(_report_status(service, pipeline)), asyncio.create_task(_feed_watchdog(watchers))]
    try:
        yield
    finally:
        for task in tasks:
            task.cancel()
        _send("STOPPING=1")
