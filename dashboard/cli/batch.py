"""Reading files once under a progress bar, for `read`, `models compare` and `doctor`."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

from scanward.daemon.app import Daemon
from scanward.daemon.config.settings import Config
from scanward.daemon.model.document import Document
from scanward.daemon.once import results_of, submit, temporary_daemon
from scanward.daemon.service import questions
from scanward.dashboard.cli.output import progress_bar

_REDRAW_SECONDS = 0.3


@asynccontextmanager
async def read_all(config: Config, paths: list[Path]) -> AsyncIterator[tuple[Daemon, list[tuple[Path, Document]]]]:
    """Read files, and give each path with its document. A file that was split comes once for each part."""
    async with temporary_daemon(config) as daemon:
        with progress_bar() as bar:
            task = bar.add_task("Opening", total=None)
            taken = [(path, document) for path in paths for document in await submit(daemon, path)]
            while not daemon.pipeline.has_finished():
                doing, done, total = _progress(daemon)
                bar.update(task, description=doing, completed=done, total=total or None)
                await daemon.pipeline.until(daemon.pipeline.has_finished, _REDRAW_SECONDS)
        yield daemon, [(path, each) for path, document in taken for each in results_of(daemon, document)]


def _progress(daemon: Daemon) -> tuple[str, int, int]:
    """What is being done, the steps that are done, and all steps. A page takes one step for each reader."""
    counts = questions.counts(daemon.service)
    waiting, read = counts["pages_waiting"], sum(counts["pages"].values())
    readers = 2 if daemon.host.ocr else 1
    total = readers * (read + waiting["quick"])
    left = readers * waiting["quick"] + waiting["layout"] + waiting["model"] + waiting["fallback"]
    doing = [f"Waiting for {reason}" for reason in daemon.pipeline.waiting_for()]
    doing += [f"Loading {server.name}" for server in daemon.host.by_role.values() if server.state == "loading"]
    doing += [f"{each.name}, page {each.job.number}: {each.reader}" for each in daemon.pipeline.activity.in_hand]
    return next(iter(doing), "Working"), total - left, total
