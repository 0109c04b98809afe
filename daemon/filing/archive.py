"""The archive's folders and files."""

import asyncio
import filecmp
import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from scanward.daemon import files
from scanward.daemon.errors import Unavailable
from scanward.daemon.filing.names import ORIGINALS, UNREAD
from scanward.daemon.records import Document
from scanward.daemon.serial import document_json

# The JSON comes last: it is the commit point.
SUFFIXES = (".pdf", ".md", ".json")
OWN_FOLDER = ".scanward"


class Archive:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.scratch = root / OWN_FOLDER / "scratch"
        self.tombstones = root / OWN_FOLDER / "deleted"

    def path(self, name: str) -> Path:
        return self.root / name

    def create(self) -> None:
        for folder in (self.scratch, self.tombstones, self.root / ORIGINALS):
            folder.mkdir(parents=True, exist_ok=True)

    def is_present(self) -> bool:
        """An empty mount point is not the archive, and nothing may be written to it."""
        return os.path.isdir(self.root / ORIGINALS)

    async def require(self) -> None:
        def check() -> None:
            if not self.is_present():
                raise Unavailable(f"the archive {self.root} is missing. Mount it, or run `scanward restore`.")
            self.scratch.mkdir(parents=True, exist_ok=True)

        await asyncio.to_thread(check)

    def clear_scratch(self) -> None:
        for leftover in self.scratch.glob(".scanward-*.tmp"):
            leftover.unlink()

    @staticmethod
    def original_name(sha256: str, kind: str) -> str:
        return f"{ORIGINALS}/{sha256}.{kind}"

    def store_original(self, scratch: Path, sha256: str, kind: str) -> str:
        """Dropping a file again also mends a stored copy that went bad."""
        name = self.original_name(sha256, kind)
        if not (self.path(name).exists() and filecmp.cmp(scratch, self.path(name), shallow=False)):
            files.put_in_place(scratch, self.path(name))
        return name

    def write_json(self, document: Document, pages: Iterable[str]) -> None:
        files.replace_text(self.path(document.files.json), document_json(document, pages), self.scratch)

    def is_occupied(self, stem: str) -> bool:
        return any(os.path.lexists(self.path(stem + suffix)) for suffix in SUFFIXES)

    def remove_files(self, stem: str) -> None:
        for suffix in reversed(SUFFIXES):
            self.path(stem + suffix).unlink(missing_ok=True)
        with suppress(OSError):
            for folder in Path(stem).parents[:-1]:
                if folder != Path(UNREAD):  # intake may be writing there
                    (self.root / folder).rmdir()

    def add_tombstone(self, document: Document) -> None:
        name = f"{document.id}-{document.sha256}"
        files.replace_text(self.tombstones / name, [document.deleted or ""], self.scratch)

    def read_tombstones(self) -> Iterator[tuple[int, str, str]]:
        for path in self.tombstones.glob("[0-9]*-*"):
            id, _, sha256 = path.name.partition("-")
            yield int(id), sha256, path.read_text(encoding="utf-8")

    def every_file(self) -> Iterator[str]:
        """Relative names, without Scanward's own folder and what a NAS or sync program keeps here."""
        for folder, children, names in os.walk(self.root):
            children[:] = sorted(child for child in children if not child.startswith((".", "@eaDir")))
            for name in sorted(names):
                if not name.startswith("."):
                    yield os.path.relpath(os.path.join(folder, name), self.root)
