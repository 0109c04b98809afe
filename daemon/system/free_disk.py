"""How much room is left on the archive's disk."""

import asyncio
import shutil
from pathlib import Path

from scanward.daemon.basics.events import Events

_SECONDS_BETWEEN_LOOKS = 10
_LONGEST_REST_SECONDS = 600
# The screens hear of each change, so a small one is rounded away.
_STEP_BYTES = 10**7


def free_bytes(folder: Path) -> int | None:
    """Give the free room on a folder's disk, or None if the folder is not there."""
    try:
        return shutil.disk_usage(folder).free // _STEP_BYTES * _STEP_BYTES
    except OSError:
        return None


class FreeDisk:
    """Keeps `free` up to date from a thread, since a network share that has gone may never answer."""

    def __init__(self, folder: Path, events: Events) -> None:
        self._folder, self._events = folder, events
        self.free: int | None = None

    async def run(self) -> None:
        """Look again after any work, until cancelled."""
        while True:
            seen = self._events.work.version
            free = await asyncio.to_thread(free_bytes, self._folder)
            if free != self.free:
                self.free = free
                self._events.news.fire()
            await self._events.work.wait(seen, _LONGEST_REST_SECONDS)
            await asyncio.sleep(_SECONDS_BETWEEN_LOOKS)
