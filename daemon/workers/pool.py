"""Child processes that start on demand, are killed when they hang, and exit when idle."""

import asyncio
import os
import pickle
import sys
from asyncio.subprocess import DEVNULL, PIPE, Process
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, TypeVarTuple

from scanward.daemon.basics.limits import PAGE_SECONDS
from scanward.daemon.model.errors import BadFile
from scanward.daemon.workers.child import HEADER, framed

Arguments = TypeVarTuple("Arguments")
Result = TypeVar("Result")

_ENVIRONMENT = {
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    # Page images are reused from the heap. Asking the kernel for each anew takes a tenth of a page's time.
    "GLIBC_TUNABLES": "glibc.malloc.mmap_max=0:glibc.malloc.trim_threshold=0x10000000:glibc.malloc.hugetlb=1",
}


class Pool:
    """Up to `size` processes, each of which runs one job at a time."""

    def __init__(self, size: int, idle_seconds: float) -> None:
        self.size = size
        self._idle_seconds = idle_seconds
        self._places = asyncio.Semaphore(size)
        self._idle: dict[Process, asyncio.TimerHandle] = {}
        self._endings: set[asyncio.Task[object]] = set()

    async def run(
        self, job: Callable[[*Arguments], Result], *arguments: *Arguments, seconds: float | None = PAGE_SECONDS
    ) -> Result:
        """Run a job in a child. A crash is tried once more in a fresh one, since it may not have been the job's."""
        async with self._places:
            for fresh in (False, True):
                with suppress(asyncio.IncompleteReadError, ConnectionError):
                    result: Result = await self._run(await self._process(fresh), framed((job, arguments)), seconds)
                    return result
        raise BadFile("crashed the decoder. Scan or export it again.")

    async def close(self) -> None:
        """End the idle processes."""
        for process in list(self._idle):
            self._end(process)
        await asyncio.gather(*self._endings)

    async def _process(self, fresh: bool) -> Process:
        if self._idle and not fresh:
            process, timer = self._idle.popitem()
            timer.cancel()
            return process
        return await asyncio.create_subprocess_exec(
            *(sys.executable, "-P", "-m", "scanward.daemon.workers.child"),
            stdin=PIPE,
            stdout=PIPE,
            stderr=None if os.environ.get("SCANWARD_DEBUG") else DEVNULL,
            env=os.environ | _ENVIRONMENT,
            start_new_session=True,
        )

    async def _run(self, process: Process, request: bytes, seconds: float | None) -> Any:
        assert process.stdin and process.stdout
        try:
            async with asyncio.timeout(seconds):
                process.stdin.write(request)
                await process.stdin.drain()
                (size,) = HEADER.unpack(await process.stdout.readexactly(HEADER.size))
                result, error = pickle.loads(await process.stdout.readexactly(size))
        except BaseException as failure:
            self._end(process)
            if isinstance(failure, TimeoutError):
                raise BadFile(f"hung the decoder for {seconds:.0f} seconds. Scan or export it again.") from None
            raise
        self._idle[process] = asyncio.get_running_loop().call_later(self._idle_seconds, self._end, process)
        if error:
            raise error
        return result

    def _end(self, process: Process) -> None:
        if timer := self._idle.pop(process, None):
            timer.cancel()
        with suppress(ProcessLookupError):
            process.kill()
        ending = asyncio.create_task(process.communicate())
        self._endings.add(ending)
        ending.add_done_callback(self._endings.discard)
