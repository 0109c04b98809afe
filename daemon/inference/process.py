"""One run of a managed server."""

import asyncio
import signal
import socket
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Self

import psutil

from scanward.daemon.basics.text import one_line
from scanward.daemon.workers.tethered import Tethered

_LINES_KEPT = 3
_BUSY_SHARE = 0.1
_LONGEST_LINE = 500
_SHELLS_OFFSET = 128
_FAULTS = signal.SIGSEGV, signal.SIGILL, signal.SIGBUS, signal.SIGABRT, signal.SIGFPE


def free_port() -> int:
    """A port on loopback that nothing listens on now."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])


def crash_of(status: int) -> str | None:
    """The signal of a fault in a program, if that ended it. A shell gives a signal's number with 128 added."""
    number = -status if status < 0 else status - _SHELLS_OFFSET
    return next((f"{each.name} ({signal.strsignal(each)})" for each in _FAULTS if each == number), None)


def ending_of(status: int) -> str:
    """How a program ended, to follow its name."""
    if status in (-signal.SIGKILL, _SHELLS_OFFSET + signal.SIGKILL):
        return "was ended by SIGKILL, perhaps for want of memory,"
    return f"crashed with {crash}" if (crash := crash_of(status)) else f"exited with status {status}"


class ServerProcess:
    """`on_line` gets each line that the server prints, and `last_lines` keeps the latest."""

    def __init__(self, program: Tethered, on_line: Callable[[str], None]) -> None:
        self._program = program
        self._output = asyncio.create_task(self._read(on_line))
        self.last_lines: list[str] = []
        self._cpu_seconds, self._looked_at = 0.0, time.monotonic()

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

    def is_working(self) -> bool:
        """Whether it has kept a core busy for a good part of the time since this was last asked."""
        before, since = self._cpu_seconds, self._looked_at
        with suppress(psutil.Error):
            children = psutil.Process(self._program.process.pid).children(recursive=True)
            self._cpu_seconds, self._looked_at = sum(child.cpu_times().user for child in children), time.monotonic()
        return self._cpu_seconds - before > _BUSY_SHARE * (time.monotonic() - since)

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
