"""Copying the archive's files into a new backup, each checked against its hash."""

import os
import shutil
import zlib
from collections.abc import Collection
from contextlib import suppress
from datetime import date
from pathlib import Path

from scanward.daemon.archive.folder import Archive
from scanward.daemon.archive.moves import moved_documents
from scanward.daemon.archive.names import ORIGINALS
from scanward.daemon.archive.ownership import name_for_copy, names_of
from scanward.daemon.basics.files import sha256_of, write_text
from scanward.daemon.db.store import Store
from scanward.daemon.model.document import Document

# All backups share one copy of a file, so each copy is hashed again once in this many days.
_DAYS_BETWEEN_CHECKS = 30


class Copier:
    """`earlier` are the archives in the other backups, newest first. `lacks_files` means that one could not be had."""

    def __init__(self, source: Archive, target: Path, earlier: list[Path]) -> None:
        self._source, self._target, self._earlier = source, Archive(target), earlier
        self.copied = self.unchanged = 0
        self.problems: list[str] = []
        self.lacks_files = False

    def copy_all(self, snapshot: Store, live: Store, names: list[str]) -> None:
        """Copy the snapshot's documents, and whatever else of `names` is the owner's."""
        among_originals = {name for name in names if name.startswith(f"{ORIGINALS}/")}
        self._copy_documents(snapshot, live, [name for name in names if name not in among_originals])
        # An original is stored a moment before it is recorded, so those that look like the owner's are asked for last.
        recorded = {*snapshot.files.every_original().values(), *live.files.every_original().values()}
        for name in sorted(among_originals - recorded):
            self._copy_as_it_is(name)

    def _copy_documents(self, snapshot: Store, live: Store, names: list[str]) -> None:
        self._target.create()
        for tombstone in self._source.tombstones.glob("*"):
            self._copy_as_it_is(str(tombstone.relative_to(self._source.root)))
        originals = snapshot.files.every_original()
        ours = {name for stem in snapshot.files.every_stem() for name in names_of(stem)}
        for name in (name for name in names if name not in ours):
            self._copy_as_it_is(name)
        for sha256, name in originals.items():
            if not self._copy_sound(name, {sha256}) and live.documents.with_hash(sha256):
                self._report(name)
        moved = moved_documents(self._source, snapshot)
        for document in snapshot.documents.every():
            self._copy_document(document, snapshot, live, is_moved=document.id in moved)

    def _copy_document(self, document: Document, snapshot: Store, live: Store, *, is_moved: bool) -> None:
        """One that is being changed gets its JSON from the snapshot, and is filed anew after a restore."""
        id, files = document.id, document.files
        written = snapshot.files.written(id)
        names = [name for name in (files.pdf, files.markdown, files.json) if name]
        unsound = [name for name in names if not self._copy_sound(name, written)]
        is_still = live.documents.exists(id) and live.queue.is_filed(id) and live.documents.get(id) == document
        is_settled = is_still and snapshot.queue.is_filed(id) and document.status.state in ("done", "failed")
        for name in unsound:
            if self._source.path(name).exists() and not _is_sound(self._source.path(name), live.files.written(id)):
                self._copy_as_it_is(name, name_for_copy(self._target, name, files.stem))
            if is_settled and not is_moved:
                self._report(name)
        if not is_settled or any(not self._target.path(name).exists() for name in names):
            snapshot.queue.request(id, "file")
        if not is_moved and (not is_settled or not self._target.path(files.json).exists()):
            json = self._target.path(files.json)
            json.parent.mkdir(parents=True, exist_ok=True)
            json.unlink(missing_ok=True)  # it may be a link into the last backup
            write_text(json, snapshot.archive_json(document))
            snapshot.files.add_written(id, {"json": sha256_of(json)})

    def _report(self, name: str) -> None:
        is_kept = self._target.path(name).exists()
        self.lacks_files |= not is_kept
        kept = " The backup has its last sound version." if is_kept else ""
        self.problems.append(f"{name} is missing or changed in the archive.{kept} Run `scanward verify --repair`.")

    def _copy_sound(self, name: str, hashes: Collection[str]) -> bool:
        """False if the archive's file is missing or has another hash. An earlier backup's sound copy then serves."""
        source, target = self._source.path(name), self._target.path(name)
        if self._earlier and _is_same(self._earlier[0] / name, source):
            kept = self._earlier[0] / name
            if (not _is_due_for_check(name) or _is_sound(kept, hashes)) and self._link(kept, target):
                return True
        if self._copy(source, target):
            if sha256_of(target) in hashes:
                return True
            target.unlink()
            self.copied -= 1
        kept_copies = (folder / name for folder in self._earlier)
        if sound := next((kept for kept in kept_copies if _is_sound(kept, hashes)), None):
            self._link_or_copy(sound, target)
        return False

    def _copy_as_it_is(self, name: str, new_name: str | None = None) -> None:
        source, target = self._source.path(name), self._target.path(new_name or name)
        if not source.is_file() or target.exists():
            return
        kept = self._earlier[0] / (new_name or name) if self._earlier else None
        try:
            if not (kept and _is_same(kept, source) and self._link(kept, target)):
                self._copy(source, target)
        except PermissionError:
            self.lacks_files = True
            self.problems.append(f"{name} may not be read, and was left out. Let Scanward's user read it.")

    def _link_or_copy(self, kept: Path, target: Path) -> None:
        if not self._link(kept, target):
            self._copy(kept, target)

    def _link(self, kept: Path, target: Path) -> bool:
        target.parent.mkdir(parents=True, exist_ok=True)
        with suppress(OSError):  # the disk has no hard links
            os.link(kept, target)
            self.unchanged += 1
        return target.exists()

    def _copy(self, source: Path, target: Path) -> bool:
        target.parent.mkdir(parents=True, exist_ok=True)
        with suppress(FileNotFoundError):
            shutil.copy2(source, target)
            self.copied += 1
        return target.exists()


def _is_same(kept: Path, source: Path) -> bool:
    try:
        return all(getattr(kept.stat(), key) == getattr(source.stat(), key) for key in ("st_size", "st_mtime_ns"))
    except OSError:
        return False


def _is_due_for_check(name: str) -> bool:
    return (zlib.crc32(os.fsencode(name)) + date.today().toordinal()) % _DAYS_BETWEEN_CHECKS == 0


def _is_sound(path: Path, hashes: Collection[str]) -> bool:
    try:
        return sha256_of(path) in hashes
    except OSError:
        return False
