"""One run of a managed server."""

import asyncio
import os
import signal
import socket
import sys
from asyncio.subprocess import PIPE, STDOUT, Process
from collections.abc import Callable
from contextlib import suppress
from typing import Self

import psutil

from scanward.daemon.inference import tether
from scanward.daemon.text import one_line

_GRACE_SECONDS = 3


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])


class ServerProcess:
    def __init__(self, process: Process, on_line: Callable[[str], None]) -> None:
        self._process = process
        self._output = asyncio.create_task(self._read(on_line))
        self.last_lines: list[str] = []

    @classmethod
    async def start(cls, command: list[str], environment: dict[str, str], on_line: Callable[[str], None]) -> Self:
        process = await asyncio.create_subprocess_exec(
            *(sys.executable, "-I", "-S", tether.__file__, *command),
            stdin=PIPE,
            stdout=PIPE,
            stderr=STDOUT,
            env=environment,
            start_new_session=True,
        )
        return cls(process, on_line)

    @property
    def exit_status(self) -> int | None:
        return self._process.returncode

    def resident_bytes(self) -> int:
        with suppress(psutil.Error):
            return sum(child.memory_info().rss for child in psutil.Process(self._process.pid).children(recursive=True))
        return 0

    async def stop(self) -> None:
        try:
            self._signal(signal.SIGTERM)
            with suppress(TimeoutError):
                await asyncio.wait_for(self._process.wait(), _GRACE_SECONDS)
        finally:
            self._signal(signal.SIGKILL)
            assert self._process.stdin
            self._process.stdin.close()
        await asyncio.wait([self._output], timeout=1)
        self._output.cancel()

    def _signal(self, number: int) -> None:
        with suppress(ProcessLookupError):
            os.killpg(self._process.pid, number)

    async def _read(self, on_line: Callable[[str], None]) -> None:
        assert self._process.stdout
        while not self._process.stdout.at_eof():
            with suppress(ValueError):  # a line longer than the buffer
                if line := one_line((await self._process.stdout.readline()).decode(errors="replace"))[:500]:
                    self.last_lines = [*self.last_lines[-2:], line]
                    on_line(line)
