"""Accepting a file: its original is stored and recorded before anything else happens to it."""

import asyncio
import hashlib
import logging
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path

from scanward.daemon import editing
from scanward.daemon.core import Core
from scanward.daemon.errors import BadFile
from scanward.daemon.files import sha256_of
from scanward.daemon.filing.names import unread_stem
from scanward.daemon.intake.kinds import HEAD_BYTES, SUPPORTED, is_complete, kind_of
from scanward.daemon.limits import MAX_BYTES
from scanward.daemon.records import Document, Files, now

log = logging.getLogger(__name__)

_MAX_OTHER_NAMES = 20


@dataclass(frozen=True)
class Arrival:
    """`is_new_drop` is asked, with the time of deletion, about content that the owner has deleted."""

    name: str
    labels: list[str] = field(default_factory=list)
    may_extend: str | None = None
    is_truncated: bool = False
    is_new_drop: Callable[[str], bool] = lambda deleted: True


def checked_kind(head: bytes, size: int) -> str:
    if size > MAX_BYTES:
        raise BadFile(f"is larger than the limit of {MAX_BYTES // 1024**3} GiB. Split it into smaller files.")
    if (kind := kind_of(head[:HEAD_BYTES])) is None:
        raise BadFile(f"{'is not a supported kind of file' if size else 'is empty'}. Scanward reads {SUPPORTED}.")
    return kind


def stage(chunks: Iterable[bytes], scratch: Path) -> str:
    """Write a private copy, and return its hash."""
    digest = hashlib.sha256()
    with scratch.open("wb") as file:
        for chunk in chunks:
            digest.update(chunk)
            file.write(chunk)
    return digest.hexdigest()


async def accept(core: Core, scratch: Path, sha256: str, kind: str, arrival: Arrival) -> Document | None:
    """The file's document, new or not; None if the owner deleted it and this is no new drop."""
    async with core.intake_lock:
        twins = core.store.documents.with_hash(sha256)
        alive = [twin for twin in twins if not twin.deleted]
        deleted = twins[-1].deleted if twins else core.store.ledger.deleted_at(sha256)
        if deleted and not alive and not arrival.is_new_drop(deleted):
            return None
        original = await asyncio.to_thread(core.archive.store_original, scratch, sha256, kind)
        if not twins:
            return await _add(core, sha256, original, arrival)
    for twin in twins:
        if twin.deleted and (not alive or (twin.separators and arrival.is_new_drop(twin.deleted))):
            await editing.undelete(core, twin.id)
    return await _link(core, (alive or twins)[0].id, arrival)


async def accept_whole(core: Core, scratch: Path, name: str) -> Document:
    """For a file that no writer will add to. If it is truncated, what can be read of it is kept."""

    def examine() -> tuple[str, str, bool]:
        with scratch.open("rb") as file:
            kind = checked_kind(file.read(HEAD_BYTES), scratch.stat().st_size)
        return sha256_of(scratch), kind, is_complete(scratch, kind)

    sha256, kind, is_whole = await asyncio.to_thread(examine)
    document = await accept(core, scratch, sha256, kind, Arrival(name, is_truncated=not is_whole))
    assert document
    return document


async def _add(core: Core, sha256: str, original: str, arrival: Arrival) -> Document:
    id = core.store.documents.next_id()
    files = Files(original, json=f"{unread_stem(id, arrival.name)}.json")
    document = Document(id=id, name=arrival.name, sha256=sha256, files=files, received=now(), labels=arrival.labels)
    document.may_extend = arrival.may_extend
    document.warnings = ["The file ends too early. Check that no page is missing."] * arrival.is_truncated
    async with core.lock(id):
        with core.store.transaction():
            core.store.documents.save(document)
            core.store.documents.hold_stem(id, document.stem)
            core.store.queue.set_task(id, "open")
        core.events.changed(id)
        await asyncio.to_thread(core.archive.write_json, document, [])
    log.info("took %s as document %d", document.name, id)
    return document


async def _link(core: Core, id: int, arrival: Arrival) -> Document:
    log.info("%s is identical to document %d", arrival.name, id)
    document = core.store.documents.get(id)
    if set(arrival.labels) <= set(document.labels) and arrival.name in (document.name, *document.other_names):
        return document
    async with core.changing(id) as document:
        document.labels += [label for label in arrival.labels if label not in document.labels]
        if arrival.name not in (document.name, *document.other_names):
            document.other_names = [*document.other_names, arrival.name][-_MAX_OTHER_NAMES:]
    return document
