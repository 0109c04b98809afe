"""An outside program that ends with the daemon, together with all that it starts."""

import asyncio
import os
import signal
import sys
from asyncio.subprocess import DEVNULL, PIPE, STDOUT, Process
from contextlib import suppress
from pathlib import Path
from typing import Self

from scanward.daemon.workers import tether

_GRACE_SECONDS = 3


class Tethered:
    """One run of a program, under `tether.py`."""

    def __init__(self, process: Process, leash: int) -> None:
        self.process = process
        self._leash: int | None = leash

    @classmethod
    async def start(
        cls,
        command: list[str],
        *,
        stdin: int = DEVNULL,
        stderr: int | None = None,
        cwd: Path | None = None,
        environment: dict[str, str] | None = None,
        keep_output: bool = False,
    ) -> Self:
        """With `keep_output`, both of its output streams can be read from `process.stdout`."""
        watched, leash = os.pipe()
        try:
            process = await asyncio.create_subprocess_exec(
                *(sys.executable, "-I", "-S", tether.__file__, str(watched), *command),
                stdin=stdin,
                stdout=PIPE if keep_output else DEVNULL,
                stderr=STDOUT if keep_output else stderr,
                cwd=cwd,
                env=environment,
                pass_fds=[watched],
                start_new_session=True,
            )
        except BaseException:
            os.close(leash)
            raise
        finally:
            os.close(watched)
        return cls(process, leash)

    async def wait(self, seconds: float) -> int | None:
        """Its exit status, or None if it still runs after this long."""
        with suppress(TimeoutError):
            await asyncio.wait_for(self.process.wait(), seconds)
        return self.process.returncode

    async def stop(self, *, with_leftovers: bool = False) -> None:
        """Ask it to end, then make it. What it left running when it ended by itself goes only `with_leftovers`."""
        must_kill = with_leftovers or self.process.returncode is None
        try:
            if must_kill:
                self._signal(signal.SIGTERM)
                await self.wait(_GRACE_SECONDS)
        finally:
            if must_kill:
                self._signal(signal.SIGKILL)
            if self._leash is not None:
                os.close(self._leash)
                self._leash = None

    def _signal(self, number: int) -> None:
        with suppress(ProcessLookupError):
            os.killpg(self.process.pid, number)
