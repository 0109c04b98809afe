"""A model server that Scanward starts on demand, restarts after a crash, and stops when idle."""

import asyncio
import logging
import re
import secrets
import time
from collections.abc import Callable
from pathlib import Path

import aiohttp

from scanward.daemon.config.settings import Config, Server
from scanward.daemon.inference import jobs, memory, programs
from scanward.daemon.inference.client import Answer, Client, Request, Watcher
from scanward.daemon.inference.process import ServerProcess, crash_of, ending_of, free_port
from scanward.daemon.inference.server import ModelServer
from scanward.daemon.inference.weights import Weights
from scanward.daemon.model.errors import Unavailable
from scanward.daemon.workers.pool import Pool

log = logging.getLogger(__name__)
output_log = logging.getLogger("scanward.server")

_PROBE_SECONDS = 0.2
_SECONDS_BETWEEN_MEASUREMENTS = 2
_CHOOSES_A_DEVICE = {"--device", "-dev", "-ngl", "--gpu-layers", "--n-gpu-layers"}
_OUT_OF_MEMORY = re.compile(r"out ?of ?(?:device ?)?memory|(?:failed|unable) to allocate", re.IGNORECASE)


class ManagedServer(ModelServer):
    """A server that is a child of the daemon."""

    is_managed = True

    def __init__(
        self,
        config: Config,
        settings: Server,
        program: str,
        session: aiohttp.ClientSession,
        on_change: Callable[[], None],
    ) -> None:
        super().__init__(settings, config.profile(settings.model), session, on_change)
        self.state = "stopped"
        self.program = program
        self.budget = memory.budget_of(config)
        self.weights = Weights(config, self.profile, settings)
        self._paths: list[Path] = []
        self._facts: memory.Facts | None = None
        self._card: memory.Gpu | None = None
        self._card_given_up: memory.Gpu | None = None
        self._process: ServerProcess | None = None
        self._turn = asyncio.Lock()
        self._idle_stop: asyncio.Task[None] | None = None
        self._requests = self._safer_steps = 0
        self._memory, self._measured_at = 0, 0.0

    @property
    def has_outgrown_budget(self) -> bool:
        """Only a server with a plan is held to the budget; the others manage a GPU's memory themselves."""
        return bool(self.plan and self._process and self._process.resident_bytes() > self.budget)

    @property
    def memory_bytes(self) -> int | None:
        if self._process is None:
            return None
        # Finding its children goes through all processes, and the status is asked for several times a second.
        if time.monotonic() - self._measured_at > _SECONDS_BETWEEN_MEASUREMENTS:
            self._memory, self._measured_at = self._process.resident_bytes(), time.monotonic()
        return self._memory

    async def prepare(self) -> None:
        async with self._turn:
            if self.dialect.source != "gguf" or (self.plan and all(path.exists() for path in self._paths)):
                return
            try:
                self._paths = await self.weights.fetch(self._show_download)
            finally:
                self._set_state("stopped")
            pool = Pool(1, idle_seconds=60)
            try:
                self._facts, cards = await asyncio.gather(
                    pool.run(jobs.facts_of, self._paths, self.profile),
                    asyncio.to_thread(programs.cards_seen_by, self.program, self.settings),
                )
            finally:
                await pool.close()
            self._make_plan(memory.best_card(cards))

    def _make_plan(self, card: memory.Gpu | None) -> None:
        assert self._facts
        self._card = card
        self.plan = memory.plan(self._facts, self.profile, self.settings.concurrency, self.budget, card)
        self.slots = self.plan.slots
        log.info("%s will use %s", self.name, self.plan)

    def _plan_for_cpu(self, full_card: str, reason: str) -> None:
        self.notes["device"] = (
            f"{self.name} did not fit on the {full_card}, so it runs on the CPU. "
            "Free the card's memory, and restart Scanward."
        )
        log.warning("%s %s", self.notes["device"], reason)
        self._make_plan(None)

    def _make_safer(self, crash: str) -> bool:
        """Take the next safer way to start, if one is left. The last is the CPU."""
        if self._safer_steps < len(self.dialect.safer_flags):
            self._safer_steps += 1
        elif self.plan and self.plan.gpu:
            self._safer_steps, self._card_given_up = 0, self._card
            self._make_plan(None)
        else:
            if self._card_given_up:  # the card was not the cause
                self._make_plan(self._card_given_up)
            self._safer_steps, self._card_given_up = 0, None
            self.notes.pop("crash", None)
            return False
        how = f"with {' '.join(self._safer_flags())}" if self._safer_steps else "on the CPU"
        self.notes["crash"] = f"{self.name} crashed with {crash} while loading, so it runs {how}. Try another build."
        log.warning("%s", self.notes["crash"])
        return True

    def _safer_flags(self) -> list[str]:
        return [flag for step in self.dialect.safer_flags[: self._safer_steps] for flag in step]

    def is_working(self) -> bool:
        return self._process is not None and self._process.is_working()

    async def ready(self) -> Client:
        await self.prepare()
        async with self._turn:
            if self._client is None or self._process is None or self._process.exit_status is not None:
                await self._stop()
                try:
                    self._client = await self._start()
                except BaseException:
                    await self._stop()
                    raise
            self._stop_when_idle()
            return self._client

    async def ask(self, request: Request, watch: Watcher) -> Answer:
        self._requests += 1
        try:
            return await super().ask(request, watch)
        finally:
            self._requests -= 1
            self._stop_when_idle()

    async def stop(self) -> None:
        async with self._turn:
            await self._stop()

    async def _stop(self) -> None:
        if self._idle_stop and self._idle_stop is not asyncio.current_task():
            self._idle_stop.cancel()
        process, self._process, self._client, self._idle_stop = self._process, None, None, None
        if process:
            await process.stop()
            log.info("stopped the server for %s", self.name)
        self._set_state("stopped")

    def _stop_when_idle(self) -> None:
        async def wait_and_stop() -> None:
            await asyncio.sleep(self.settings.idle_seconds)
            if not self._requests:
                await self.stop()

        if self._idle_stop:
            self._idle_stop.cancel()
        self._idle_stop = asyncio.create_task(wait_and_stop()) if self._process else None

    def _show_download(self, done: int, total: int) -> None:
        is_next_tenth = self.progress is None or int(10 * done / total) > int(10 * self.progress)
        if is_next_tenth:
            log.info("downloading %s: %d of %d MiB", self.name, done // memory.MIB, total // memory.MIB)
        self._set_state("downloading", done / total)

    def command(self, port: int) -> list[str]:
        """The command line that starts the server."""
        dialect = self.dialect
        values = {
            "port": port,
            "context": self.context,
            "slots": self.slots,
            "total_context": self.context * self.slots,
        }
        command = [self.program, *(part.format(model=self._source(), **values) for part in dialect.launch)]
        if dialect.projector_flag and self._paths[1:]:
            command += [dialect.projector_flag, str(self._paths[1])]
        if dialect.special_tokens_flag and self.profile.special_tokens:
            command.append(dialect.special_tokens_flag)
        if dialect.remote_code_flag and self.settings.trust_remote_code:
            command.append(dialect.remote_code_flag)
        if self.plan and self.plan.gpu and self._card:
            command += [flag.format(device=self._card.device) for flag in dialect.gpu_flags]
        elif self.plan and not _CHOOSES_A_DEVICE.intersection(self.settings.args):
            command += dialect.cpu_flags
        return [*command, *self._safer_flags(), *self.profile.args.get(self.settings.server, []), *self.settings.args]

    def _advice(self) -> str:
        if not self.profile.needs_remote_code or not self.dialect.remote_code_flag or self.settings.trust_remote_code:
            return ""
        return f". {self.name} comes with code of its maker's. To let that run, set `trust_remote_code = true`."

    def _source(self) -> str:
        return str(next(iter(self._paths), self.settings.weights) or self.profile.sources[str(self.dialect.source)])

    async def _start(self) -> Client:
        port, environment = free_port(), programs.environment_of(self.settings)
        key = secrets.token_urlsafe(24)
        if self.dialect.key_variable:
            environment[self.dialect.key_variable] = key
        client = Client(
            self._session, f"http://127.0.0.1:{port}/v1", self.dialect, key if self.dialect.key_variable else None
        )
        log.info("loading %s with %s", self.name, self.settings.server)
        self._set_state("loading")
        is_out_of_memory = False

        def on_line(line: str) -> None:
            nonlocal is_out_of_memory
            is_out_of_memory |= bool(_OUT_OF_MEMORY.search(line))
            output_log.info("%s", line.replace(key, "…"))

        process = self._process = await ServerProcess.start(self.command(port), environment, on_line)
        deadline = asyncio.get_running_loop().time() + self.settings.load_seconds
        while not await client.is_healthy():
            if process.exit_status is not None:
                await self._stop()
                reason = " / ".join(process.last_lines).replace(key, "…")
                if self.plan and self.plan.gpu and is_out_of_memory:
                    self._plan_for_cpu(self.plan.gpu, reason)
                    return await self._start()
                if (crash := crash_of(process.exit_status)) and self._make_safer(crash):
                    return await self._start()
                ending = ending_of(process.exit_status)
                raise Unavailable(f"{self.program} {ending} while loading: {reason}{self._advice()}")
            if asyncio.get_running_loop().time() > deadline:
                raise Unavailable(f"{self.program} was not ready after `load_seconds`.")
            await asyncio.sleep(_PROBE_SECONDS)
        listed = [] if self.dialect.lists_cache else await client.models()
        self._model = listed[0] if len(listed) == 1 else self._source()
        log.info("%s is ready", self.name)
        self._measured_at = 0.0
        self._set_state("ready")
        return client
