"""Writing files so that a crash leaves the old one or the new one, never half of either."""

import errno
import hashlib
import os
import shutil
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

SCRATCH_NAMES = ".scanward-*.tmp"
# The mode of a folder that Scanward creates for documents: other users of the machine cannot enter it.
PRIVATE_FOLDER = 0o750

# A device and an inode: what a file or folder is, by whatever path it is reached.
Identity = tuple[int, int]


def identity_of(path: Path | str) -> Identity | None:
    """None if nothing can be reached there. Links are followed."""
    try:
        found = os.stat(path)
    except OSError:
        return None
    return found.st_dev, found.st_ino


def sync(path: Path) -> None:
    """Wait until a file, or a folder's list of names, is on the disk."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


@contextmanager
def scratch_file(folder: Path) -> Iterator[Path]:
    """An unused name. Whatever still has that name afterwards is removed."""
    path = folder / SCRATCH_NAMES.replace("*", uuid.uuid4().hex)
    try:
        yield path
    finally:
        if path.exists():
            path.unlink()


@contextmanager
def scratch_folder(folder: Path) -> Iterator[Path]:
    """An empty folder, which is removed afterwards with all that it holds."""
    (path := folder / SCRATCH_NAMES.replace("*", uuid.uuid4().hex)).mkdir()
    try:
        yield path
    finally:
        shutil.rmtree(path, ignore_errors=True)


def _make_folder(folder: Path) -> None:
    if not folder.is_dir():
        _make_folder(folder.parent)
        folder.mkdir(exist_ok=True)
        sync(folder.parent)


def put_in_place(source: Path, target: Path) -> None:
    """Move a finished file to its name, also on another mount."""
    sync(source)
    _make_folder(target.parent)
    try:
        os.replace(source, target)
    except OSError as error:
        if error.errno != errno.EXDEV:
            raise
        copy_into_place(source, target)
        source.unlink()
    sync(target.parent)


def copy_into_place(source: Path, target: Path) -> None:
    """Copy a file, which gets its name only once it is whole."""
    _make_folder(target.parent)
    with scratch_file(target.parent) as scratch:
        shutil.copyfile(source, scratch)
        put_in_place(scratch, target)


def write_text(path: Path, parts: Iterable[str]) -> None:
    """Write a scratch file."""
    with path.open("w", encoding="utf-8") as file:
        file.writelines(parts)


def replace_text(target: Path, parts: Iterable[str], scratch_folder: Path, *, is_private: bool = False) -> None:
    """Write a file under a scratch name, and put it in place. Only its owner may read one that `is_private`."""
    with scratch_file(scratch_folder) as scratch:
        if is_private:
            scratch.touch(mode=0o600)
        write_text(scratch, parts)
        put_in_place(scratch, target)


def sha256_of(path: Path) -> str:
    """A file's hash, in hexadecimal."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
