"""One run of a managed server."""

import asyncio
import socket
from collections.abc import Callable
from contextlib import suppress
from typing import Self

import psutil

from scanward.daemon.basics.text import one_line
from scanward.daemon.workers.tethered import Tethered

_LINES_KEPT = 3
_LONGEST_LINE = 500


def free_port() -> int:
    """A port on loopback that nothing listens on now."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])


class ServerProcess:
    """`on_line` gets each line that the server prints, and `last_lines` keeps the latest."""

    def __init__(self, program: Tethered, on_line: Callable[[str], None]) -> None:
        self._program = program
        self._output = asyncio.create_task(self._read(on_line))
        self.last_lines: list[str] = []

    @classmethod
    async def start(cls, command: list[str], environment: dict[str, str], on_line: Callable[[str], None]) -> Self:
        return cls(await Tethered.start(command, environment=environment, keep_output=True), on_line)

    @property
    def exit_status(self) -> int | None:
        return self._program.process.returncode

    def resident_bytes(self) -> int:
        """The memory of the server and its children."""
        with suppress(psutil.Error):
            children = psutil.Process(self._program.process.pid).children(recursive=True)
            return sum(child.memory_info().rss for child in children)
        return 0

    async def stop(self) -> None:
        """End the server, and read the last that it printed."""
        await self._program.stop(with_leftovers=True)
        await asyncio.wait([self._output], timeout=1)
        self._output.cancel()

    async def _read(self, on_line: Callable[[str], None]) -> None:
        output = self._program.process.stdout
        assert output
        while not output.at_eof():
            with suppress(ValueError):  # a line longer than the buffer
                line = one_line((await output.readline()).decode(errors="replace"))[:_LONGEST_LINE]
                if line:
                    self.last_lines = [*self.last_lines, line][-_LINES_KEPT:]
                    on_line(line)
