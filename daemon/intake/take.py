"""Taking one quiet file out of an inbox without losing what its writer may still add."""

import asyncio
import fcntl
import os
import re
import signal
import stat
import uuid
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from itertools import chain, takewhile
from pathlib import Path
from typing import BinaryIO

from scanward.daemon.basics.files import scratch_file
from scanward.daemon.basics.text import display_name
from scanward.daemon.config.settings import Inbox
from scanward.daemon.db.intake_log import Seen, Signature
from scanward.daemon.intake import jobs
from scanward.daemon.intake.accept import Drop, write_copy
from scanward.daemon.intake.arrivals import accept_any
from scanward.daemon.intake.folders import LEAVING_PREFIX
from scanward.daemon.intake.kinds import HEAD_BYTES, checked_kind, kind_of
from scanward.daemon.intake.paperless import EXPORT_ADVICE, is_a_manifest
from scanward.daemon.model.document import Gather
from scanward.daemon.model.errors import BadFile
from scanward.daemon.model.file_kinds import CONTAINERS, PRINTED
from scanward.daemon.service import accounts
from scanward.daemon.service.core import Service

_CHUNK = 1 << 20
_PHOTO_KINDS = ("jpg", "heic", "avif", "webp", "png")
# What Syncthing, Resilio Sync, Nextcloud and Dropbox keep at the top of a folder that they sync.
_MARKS_OF_SYNCING = (".stfolder", ".sync/ID", ".nextcloudsync.log", ".dropbox.cache")
_START_OF_TABLE = re.compile(rb"startxref\s+(\d{1,15})\s+%%EOF")
_TABLE = re.compile(rb"\s*(?:xref|\d+ \d+ obj)")
_TABLE_HEAD_BYTES, _EDGE_BYTES = 64, 1100


class Changed(Exception):
    """The file was written to while it was being taken."""


class Incomplete(Exception):
    """The file ends before its format says that it should."""


@dataclass(frozen=True)
class Opened:
    """An inbox file, held open so that its name cannot come to mean another."""

    path: Path
    file: BinaryIO
    signature: Signature

    def is_untouched(self) -> bool:
        """Whether it still has the size and time that it was noticed with."""
        return Signature.of(os.fstat(self.file.fileno())).has_same_content(self.signature)

    def has_writer(self) -> bool | None:
        """None if the system will not say. The kernel grants a read lease only on a file that no one writes."""
        try:
            # A writer that comes in between raises this signal. The default one would end the process.
            fcntl.fcntl(self.file, fcntl.F_SETSIG, signal.SIGURG)
            fcntl.fcntl(self.file, fcntl.F_SETLEASE, fcntl.F_RDLCK)
        except BlockingIOError:
            return True
        except OSError:
            return None
        fcntl.fcntl(self.file, fcntl.F_SETLEASE, fcntl.F_UNLCK)
        return False


def open_quiet(path: Path, signature: Signature) -> Opened:
    """Open a file, unless it has changed since it was noticed."""
    file = os.fdopen(os.open(path, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK), "rb", buffering=0)
    found = os.fstat(file.fileno())
    if not stat.S_ISREG(found.st_mode) or Signature.of(found) != signature:
        file.close()
        raise Changed
    return Opened(path, file, signature)


def chunks_of(file: BinaryIO, start: int = 0) -> Iterator[bytes]:
    """A file's content, piece by piece."""
    file.seek(start)
    return iter(partial(file.read, _CHUNK), b"")


async def store(service: Service, inbox: Inbox, opened: Opened, *, is_kept: bool) -> None:
    """Copy a file into the archive, and accept it. One that `is_kept` stays in its inbox."""
    earlier = service.store.intake_log.seen_at(opened.path)
    await service.archive.require()
    accounts.require_user(service, inbox.owner)
    await asyncio.to_thread(_refuse_an_export, inbox, opened.path)
    with scratch_file(service.archive.scratch) as scratch:
        earlier_original = service.archive.path(earlier.original) if earlier else None
        await asyncio.to_thread(_copy, opened, scratch, earlier_original)
        sha256, kind, is_complete = await service.intake_pool.run(jobs.examine, scratch, opened.path.name)
        if not is_complete:
            raise Incomplete
        drop = Drop(
            display_name(opened.path.name),
            [display_name(part) for part in opened.path.parent.relative_to(inbox.path).parts],
            may_extend=earlier.original if earlier else None,
            is_new=partial(_is_new_drop, is_kept, opened.signature, earlier),
            gather=_gather(inbox, opened.path, kind),
            user=inbox.owner,
        )
        await accept_any(service, scratch, sha256, kind, drop)
    service.store.intake_log.remember(opened.path, Seen(opened.signature, service.archive.original_name(sha256, kind)))


def stays_in_inbox(inbox: Inbox, path: Path) -> bool:
    """Whether a file is left where it is. Unless a mode is set, it is in a folder that is synced with other devices."""
    if "mode" in inbox.model_fields_set:
        return inbox.mode == "keep"
    return any(os.path.lexists(folder / mark) for folder in path.parents for mark in _MARKS_OF_SYNCING)


def _gather(inbox: Inbox, path: Path, kind: str) -> Gather | None:
    folder = display_name(path.parent)
    if inbox.join_seconds and kind in _PHOTO_KINDS:
        return Gather("photos", folder, inbox.join_seconds)
    return (
        Gather("duplex", folder, inbox.duplex_seconds) if inbox.duplex and kind not in (*CONTAINERS, *PRINTED) else None
    )


def _refuse_an_export(inbox: Inbox, path: Path) -> None:
    """Taken file by file, each document of a paperless-ngx export would come three times, and without its details."""
    for folder in takewhile(lambda folder: folder.is_relative_to(inbox.path), path.parents):
        if is_a_manifest(folder / "manifest.json"):
            raise BadFile(f"is part of a paperless-ngx export. {EXPORT_ADVICE}")


def _is_new_drop(is_kept: bool, signature: Signature, earlier: Seen | None, deleted: str) -> bool:
    if not is_kept:
        return earlier is None or earlier.signature != signature
    is_same = earlier is not None and earlier.signature.has_same_content(signature)
    return not is_same and signature.changed / 10**9 > datetime.fromisoformat(deleted).timestamp()


def _copy(opened: Opened, scratch: Path, earlier: Path | None) -> None:
    head = opened.file.read(HEAD_BYTES)
    if kind_of(head, opened.path.name) is None and earlier and _continues(opened, earlier):
        with earlier.open("rb") as start:
            skipped = 0 if any(head[:_EDGE_BYTES]) else earlier.stat().st_size
            write_copy(chain(chunks_of(start), chunks_of(opened.file, skipped)), scratch)
    elif not any(head[:_EDGE_BYTES]):
        raise Incomplete
    else:
        checked_kind(head, opened.signature.size, opened.path.name)
        write_copy(chunks_of(opened.file), scratch)
    if not opened.is_untouched():
        raise Changed


def _continues(opened: Opened, earlier: Path) -> bool:
    """Whether this is the rest of a PDF whose writer opened the name again after the first part was taken.

    It either starts where that part ended, or has a hole in that part's place.
    """
    if earlier.suffix != ".pdf" or not earlier.exists():
        return False
    descriptor, taken = opened.file.fileno(), earlier.stat().st_size
    ending = os.pread(descriptor, _EDGE_BYTES, max(0, opened.signature.size - _EDGE_BYTES))
    tables = _START_OF_TABLE.findall(ending)
    if not tables:
        return False
    table = int(tables[-1])
    if table < taken:
        return False
    has_hole = not any(os.pread(descriptor, _EDGE_BYTES, 0))
    if has_hole and not _starts_with_zeros(descriptor, taken):
        return False
    place = table if has_hole else table - taken
    return bool(_TABLE.match(os.pread(descriptor, _TABLE_HEAD_BYTES, place)))


def _starts_with_zeros(descriptor: int, size: int) -> bool:
    chunks = (os.pread(descriptor, min(_CHUNK, size - at), at) for at in range(0, size, _CHUNK))
    return not any(chunk.strip(b"\0") for chunk in chunks)


def remove(opened: Opened) -> None:
    """Delete an inbox file. Renaming it first makes sure that it is the one stored, not a new one of that name."""
    if not opened.is_untouched():
        raise Changed
    leaving = opened.path.with_name(LEAVING_PREFIX + uuid.uuid4().hex)
    with suppress(FileNotFoundError):
        opened.path.rename(leaving)
        found = leaving.lstat()
        if os.path.samestat(found, os.fstat(opened.file.fileno())) and opened.is_untouched():
            return leaving.unlink()
        leaving.rename(free_name(opened.path))
        raise Changed
    return None


def free_name(path: Path) -> Path:
    """The path itself, or another in its folder if that is taken."""
    return path.with_name(f"{uuid.uuid4().hex[:8]}{path.suffix}") if os.path.lexists(path) else path
