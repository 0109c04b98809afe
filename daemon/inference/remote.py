"""Files to download, and how far their download has come."""

import asyncio
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

# Gets the bytes that are here, and the bytes in all.
Progress = Callable[[int, int], None]

_SECONDS_BETWEEN_REPORTS = 0.5


@dataclass(frozen=True)
class RemoteFile:
    """A file with the size and hash that its publisher gives."""

    name: str
    size: int
    sha256: str | None
    url: str


def partial_of(target: Path) -> Path:
    """Where a download lies until it is whole."""
    return target.with_name(target.name + ".part")


@contextmanager
def reporting(targets: list[Path], total: int, progress: Progress) -> Iterator[None]:
    """Tell of some files' growth while another process downloads them."""

    async def report() -> None:
        paths = [*targets, *map(partial_of, targets)]
        while True:
            with suppress(OSError):
                progress(sum(path.stat().st_size for path in paths if path.exists()), total)
            await asyncio.sleep(_SECONDS_BETWEEN_REPORTS)

    reporter = asyncio.create_task(report())
    try:
        yield
    finally:
        reporter.cancel()
    progress(total, total)
