"""Reading files once under a progress bar, for `read`, `models compare` and `doctor`."""

import asyncio
import signal
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

from scanward.daemon.config import Config
from scanward.daemon.engine import Engine
from scanward.daemon.once import has_finished, submit, temporary_engine
from scanward.daemon.records import Document
from scanward.dashboard.cli.output import progress_bar

_REDRAW_SECONDS = 0.3


@asynccontextmanager
async def read_all(config: Config, paths: list[Path]) -> AsyncIterator[tuple[Engine, list[tuple[Path, Document]]]]:
    """Each file with its document, or once for each part if it was split."""
    asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, signal.raise_signal, signal.SIGINT)
    async with temporary_engine(config) as engine:
        with progress_bar() as bar:
            task = bar.add_task("Opening", total=None)
            taken = [(path, await submit(engine, path)) for path in paths]
            while not has_finished(engine):
                doing, done, total = _progress(engine)
                bar.update(task, description=doing, completed=done, total=total or None)
                await engine.until(lambda: has_finished(engine), _REDRAW_SECONDS)
        parts = engine.core.store.documents.with_hash
        yield (
            engine,
            [(path, part) for path, each in taken for part in engine.with_waiting(parts(each.sha256) or [each])],
        )


def _progress(engine: Engine) -> tuple[str, int, int]:
    store = engine.core.store
    waiting, read = store.queue.stage_counts(), sum(store.pages.verdict_counts().values())
    steps = 2 if engine.host.ocr else 1
    total = steps * (read + waiting["quick"])
    doing = [f"Waiting for {reason}" for reason in engine.waiting_for()]
    doing += [f"Loading {server.name}" for server in engine.host.by_role.values() if server.state == "loading"]
    doing += [f"{each.name}, page {each.page}: {each.reader}" for each in engine.core.activities]
    return (
        next(iter(doing), "Working"),
        total - steps * waiting["quick"] - waiting["model"] - waiting["fallback"],
        total,
    )
