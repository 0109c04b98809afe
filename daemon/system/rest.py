"""Giving memory back to the system when the daemon has nothing to do."""

import asyncio
import ctypes
import gc
from contextlib import suppress

from scanward.daemon.service.core import Service


async def release_memory_at_rest(service: Service) -> None:
    """Release what the last work has left behind, each time that no more has come for a while."""
    work = service.events.work
    while True:
        seen = work.version
        await asyncio.sleep(service.config.ocr.idle_seconds)
        if work.version == seen:
            _release(service)
            await work.wait(seen)


def _release(service: Service) -> None:
    service.store.connection.run("PRAGMA shrink_memory")
    gc.collect()
    with suppress(AttributeError):  # only glibc has this
        ctypes.CDLL(None).malloc_trim(0)
