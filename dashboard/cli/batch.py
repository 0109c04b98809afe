"""Reading files once under a progress bar, for `read`, `models compare` and `doctor`."""

from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import asynccontextmanager
from functools import partial
from pathlib import Path

from scanward.daemon.app import Daemon
from scanward.daemon.config.settings import Config
from scanward.daemon.model.document import Document
from scanward.daemon.once import has_finished, results_of, submit, temporary_daemon
from scanward.daemon.service import questions
from scanward.dashboard.cli.output import progress_bar

_REDRAW_SECONDS = 0.3


async def read_each(daemon: Daemon, paths: list[Path]) -> AsyncGenerator[tuple[Path, list[Document]], None]:
    """Read files in their order, and give each with its documents as soon as they are finished."""
    with progress_bar() as bar:
        task = bar.add_task("Opening", total=None)
        taken = [(path, await submit(daemon, path)) for path in paths]
        for path, documents in taken:
            is_finished = partial(has_finished, daemon, documents)
            while not is_finished():
                doing, done, total = _progress(daemon)
                bar.update(task, description=doing, completed=done, total=total or None)
                await daemon.pipeline.until(is_finished, _REDRAW_SECONDS)
            yield path, [each for document in documents for each in results_of(daemon, document)]


@asynccontextmanager
async def read_all(config: Config, paths: list[Path]) -> AsyncIterator[tuple[Daemon, list[tuple[Path, Document]]]]:
    """Read files, and give each path with its document. A file that was split comes once for each part."""
    async with temporary_daemon(config) as daemon:
        yield daemon, [(path, each) async for path, documents in read_each(daemon, paths) for each in documents]


def _progress(daemon: Daemon) -> tuple[str, int, int]:
    """What is being done, the steps that are done, and all steps. A page takes one step for each reader."""
    counts = questions.counts(daemon.service)
    waiting, read = counts["pages_waiting"], sum(counts["pages"].values())
    readers = 2 if daemon.host.ocr else 1
    total = readers * (read + waiting["quick"])
    left = readers * waiting["quick"] + waiting["layout"] + waiting["model"] + waiting["fallback"]
    doing = [f"Waiting for {reason}" for reason in daemon.pipeline.waiting_for()]
    doing += [f"Loading {server.name}" for server in daemon.host.by_role.values() if server.state == "loading"]
    doing += [f"{each.name}, page {each.work.page}: {each.reader}" for each in daemon.pipeline.activity.in_hand]
    return next(iter(doing), "Working"), total - left, total
