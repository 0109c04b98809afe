"""The archive's folders and files."""

import asyncio
import filecmp
import fnmatch
import os
import re
import shutil
from collections.abc import Collection, Iterator
from pathlib import Path

from scanward.daemon.archive.names import ORIGINALS
from scanward.daemon.basics import files
from scanward.daemon.basics.files import SCRATCH_NAMES, Identity, identity_of
from scanward.daemon.model.document import Tombstone
from scanward.daemon.model.errors import BadFile, Unavailable

OWN_FOLDER = ".scanward"
_TOMBSTONE = re.compile("([0-9]{1,18})-([0-9a-f]{64})")
# What a NAS or a sync program keeps in a folder for itself.
_NOT_THE_OWNERS = {OWN_FOLDER, "@eaDir", "#recycle", "#snapshot", "lost+found"}
_NOT_THE_OWNERS |= {".stversions", ".stfolder", ".snapshot", ".snapshots", ".zfs"}


class Archive:
    """`pending` holds the JSON of documents whose owner's changes have not yet reached their files.

    While `is_being_indexed`, the database does not yet know what is here, so nothing may be added.
    """

    def __init__(self, root: Path) -> None:
        self.root = root
        self.scratch = root / OWN_FOLDER / "scratch"
        self.tombstones = root / OWN_FOLDER / "deleted"
        self.pending = root / OWN_FOLDER / "pending"
        self.settings = root / OWN_FOLDER / "settings.json"
        self.bookkeeping = root / OWN_FOLDER / "bookkeeping.json"
        self.originals_lock = asyncio.Lock()
        self.is_being_indexed = False

    def path(self, name: str) -> Path:
        return self.root / name

    def create(self) -> None:
        self.root.mkdir(mode=files.PRIVATE_FOLDER, parents=True, exist_ok=True)
        for folder in (self.scratch, self.tombstones, self.root / ORIGINALS):
            folder.mkdir(parents=True, exist_ok=True)

    def is_present(self) -> bool:
        """An empty mount point is not the archive, and nothing may be written to it."""
        return os.path.isdir(self.root / ORIGINALS)

    @property
    def why_missing(self) -> str:
        return (
            f"the archive {self.root} is missing. Mount it, or run `scanward restore`. "
            f"To start an empty one, create the folder {self.root / ORIGINALS}."
        )

    async def require(self) -> None:
        """Raise `Unavailable` unless the archive can be used."""

        def check() -> None:
            if not self.is_present():
                raise Unavailable(self.why_missing)
            if self.is_being_indexed:
                raise Unavailable(f"the archive {self.root} to be indexed.")
            self.scratch.mkdir(parents=True, exist_ok=True)

        await asyncio.to_thread(check)

    def clear_scratch(self) -> None:
        """Remove what a crash left half written."""
        for leftover in (*self.scratch.glob(SCRATCH_NAMES), *self.pending.glob(SCRATCH_NAMES)):
            shutil.rmtree(leftover) if leftover.is_dir() else leftover.unlink()

    @staticmethod
    def original_name(sha256: str, kind: str) -> str:
        return f"{ORIGINALS}/{sha256}.{kind}"

    def store_original(self, scratch: Path, sha256: str, kind: str) -> str:
        """Returns its name. Dropping a file again also mends a stored copy that went bad."""
        name = self.original_name(sha256, kind)
        if not (self.path(name).exists() and filecmp.cmp(scratch, self.path(name), shallow=False)):
            files.put_in_place(scratch, self.path(name))
        return name

    def store_copy(self, file: Path, name: str) -> None:
        """Store an original that its caller still needs."""
        if not (self.path(name).exists() and filecmp.cmp(file, self.path(name), shallow=False)):
            files.copy_into_place(file, self.path(name))

    async def require_original(self, name: str) -> None:
        """Raise `BadFile` if an original is missing."""
        if not await asyncio.to_thread(self.path(name).exists):
            await self.require()
            raise BadFile(
                f"its original, {name}, is missing. Drop the scan again or restore it from a backup, and retry."
            )

    def pending_json(self, id: int, *, with_pages: bool) -> Path:
        """Give the file for a change that waits to be filed. One without pages must not replace one that has them."""
        return self.pending / (f"{id}.json" if with_pages else f"{id}.pageless.json")

    def remove_pending(self, id: int) -> None:
        """Remove the changes of a document that has been filed or purged."""
        for with_pages in (False, True):
            self.pending_json(id, with_pages=with_pages).unlink(missing_ok=True)

    def add_tombstone(self, tombstone: Tombstone) -> None:
        """Record that a document of this original is gone for good."""
        id, sha256, *lines = tombstone
        text = "\n".join(str(line or "") for line in lines).rstrip()
        files.replace_text(self.tombstones / f"{id}-{sha256}", [text], self.scratch)

    def read_tombstones(self) -> Iterator[Tombstone]:
        """What `add_tombstone` was given."""
        for path in self.tombstones.glob("*"):
            if name := _TOMBSTONE.fullmatch(path.name):
                deleted, *users = path.read_text(encoding="utf-8").split("\n")
                yield Tombstone(int(name[1]), name[2], deleted, *(user or None for user in users[:2]))

    def every_file(self, *, with_hidden: bool = False, apart_from: Collection[Path] = ()) -> Iterator[str]:
        """The relative names of the files. Links to folders are followed, and each folder is listed once."""
        seen: set[Identity | None] = {identity_of(folder) for folder in (self.root, *apart_from)}
        linked = [str(self.root)]
        for top in linked:  # a folder's own name counts before a link to it
            if top != linked[0] and not _is_new(top, seen):
                continue
            for folder, children, names in os.walk(top):
                wanted = [child for child in sorted(children) if _is_listed(child, with_hidden)]
                links = [child for child in wanted if os.path.islink(os.path.join(folder, child))]
                linked += [os.path.join(folder, child) for child in links]
                children[:] = [
                    child for child in wanted if child not in links and _is_new(os.path.join(folder, child), seen)
                ]
                relative = os.path.relpath(folder, self.root)
                for name in sorted(names):
                    if _is_listed(name, with_hidden):
                        yield name if relative == "." else f"{relative}/{name}"


def _is_new(folder: str, seen: set[Identity | None]) -> bool:
    identity = identity_of(folder)
    is_new = identity not in seen
    seen.add(identity)
    return is_new


def _is_listed(name: str, with_hidden: bool) -> bool:
    if name.startswith("."):
        return with_hidden and name not in _NOT_THE_OWNERS and not fnmatch.fnmatch(name, SCRATCH_NAMES)
    return name not in _NOT_THE_OWNERS
