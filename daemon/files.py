"""Writing files so that a crash leaves the old one or the new one, never half of either."""

import hashlib
import os
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path


def sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


@contextmanager
def scratch_file(folder: Path) -> Iterator[Path]:
    """An unused name. Whatever still has that name afterwards is removed."""
    path = folder / f".scanward-{uuid.uuid4().hex}.tmp"
    try:
        yield path
    finally:
        path.unlink(missing_ok=True)


def _make_folder(folder: Path) -> None:
    if not folder.is_dir():
        _make_folder(folder.parent)
        folder.mkdir(exist_ok=True)
        sync(folder.parent)


def put_in_place(scratch: Path, target: Path) -> None:
    sync(scratch)
    _make_folder(target.parent)
    os.replace(scratch, target)
    sync(target.parent)


def write_text(path: Path, parts: Iterable[str]) -> None:
    with path.open("w", encoding="utf-8") as file:
        file.writelines(parts)


def replace_text(target: Path, parts: Iterable[str], scratch_folder: Path) -> None:
    with scratch_file(scratch_folder) as scratch:
        write_text(scratch, parts)
        put_in_place(scratch, target)


def sha256_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
