"""Reading files once under a progress bar, for `read`, `models compare` and `doctor`."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

from scanward.daemon.config.settings import Config
from scanward.daemon.once import has_finished, submit, temporary_parts
from scanward.daemon.parts import Parts
from scanward.daemon.records.document import Document
from scanward.dashboard.cli.output import progress_bar

_REDRAW_SECONDS = 0.3


@asynccontextmanager
async def read_all(config: Config, paths: list[Path]) -> AsyncIterator[tuple[Parts, list[tuple[Path, Document]]]]:
    """Read files, and give each path with its document. A file that was split comes once for each part."""
    async with temporary_parts(config) as parts:
        with progress_bar() as bar:
            task = bar.add_task("Opening", total=None)
            taken = [(path, document) for path in paths for document in await submit(parts, path)]
            while not has_finished(parts):
                doing, done, total = _progress(parts)
                bar.update(task, description=doing, completed=done, total=total or None)
                await parts.pipeline.until(lambda: has_finished(parts), _REDRAW_SECONDS)
        results = []
        for path, document in taken:
            found = parts.store.documents.with_hash(document.arrival.sha256) or [document]
            results += [(path, each) for each in parts.pipeline.with_waiting(found)]
        yield parts, results


def _progress(parts: Parts) -> tuple[str, int, int]:
    """What is being done, the steps that are done, and all steps. A page takes one step for each reader."""
    waiting = parts.store.queue.work_counts()
    read = sum(parts.store.pages.verdict_counts().values())
    readers = 2 if parts.host.ocr else 1
    total = readers * (read + waiting["quick"])
    left = readers * waiting["quick"] + waiting["layout"] + waiting["model"] + waiting["fallback"]
    doing = [f"Waiting for {reason}" for reason in parts.pipeline.waiting_for()]
    doing += [f"Loading {server.name}" for server in parts.host.by_role.values() if server.state == "loading"]
    doing += [f"{each.name}, page {each.job.number}: {each.reader}" for each in parts.pipeline.activity.in_hand]
    return next(iter(doing), "Working"), total - left, total
