"""Files to download, and how far their download has come."""

import asyncio
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from scanward.daemon.model.errors import Unavailable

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


@dataclass(frozen=True)
class Build:
    """A build of llama.cpp, and the libraries that come apart from it. Unless it sees a card, another may be better."""

    files: list[RemoteFile]
    must_see_a_card: bool

    @property
    def size(self) -> int:
        return sum(each.size for each in self.files)

    def archives_beside(self, folder: Path) -> list[Path]:
        return [folder.with_name(each.name) for each in self.files]


class DoesNotRun(Unavailable):
    """A build came whole, and is not for this machine."""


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
