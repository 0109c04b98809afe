"""Accepting a file: its original is stored and recorded before anything else happens to it."""

import asyncio
import hashlib
import logging
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path

from scanward.daemon.archive.names import unread_stem
from scanward.daemon.archive.ownership import is_occupied
from scanward.daemon.archive.presence import note_latest
from scanward.daemon.basics.files import replace_text
from scanward.daemon.basics.limits import MAX_BYTES
from scanward.daemon.db.store import Store
from scanward.daemon.intake.kinds import HEAD_BYTES, SUPPORTED, kind_of
from scanward.daemon.model.document import Arrival, Document, Filed, Files, Gather, Mail, OwnerChanges, now
from scanward.daemon.model.errors import BadFile
from scanward.daemon.model.findings import Finding
from scanward.daemon.service import trash
from scanward.daemon.service.core import Service

log = logging.getLogger(__name__)

_OFFICE_FILE = re.compile(r"\.(?:docx?|xlsx?|pptx?|od[tsp]|rtf|pages)$", re.IGNORECASE)
_MAX_OTHER_NAMES = 20
_TRUNCATED = "The file ends too early. Check that no page is missing."


@dataclass(frozen=True)
class Drop:
    """How a file came. `is_new` is asked, with the time of deletion, about content that the owner has deleted."""

    name: str
    labels: list[str] = field(default_factory=list)
    may_extend: str | None = None
    is_truncated: bool = False
    is_new: Callable[[str], bool] = lambda deleted: True
    gather: Gather | None = None
    is_backlog: bool = False
    mail: Mail | None = None
    mail_file: Path | None = None


def checked_kind(head: bytes, size: int, name: str) -> str:
    """The extension that a file's content calls for. Raises `BadFile` if it cannot be taken."""
    if size > MAX_BYTES:
        raise BadFile(f"is larger than the limit of {MAX_BYTES // 1024**3} GiB. Split it into smaller files.")
    if (kind := kind_of(head[:HEAD_BYTES])) is None:
        advice = "Save it as PDF." if _OFFICE_FILE.search(name) else f"Scanward reads {SUPPORTED}."
        raise BadFile(f"{'is not a supported kind of file' if size else 'is empty'}. {advice}")
    return kind


def write_copy(chunks: Iterable[bytes], scratch: Path) -> str:
    """Write a private copy, and return its hash."""
    digest = hashlib.sha256()
    with scratch.open("wb") as file:
        for chunk in chunks:
            digest.update(chunk)
            file.write(chunk)
    return digest.hexdigest()


async def accept(service: Service, scratch: Path, sha256: str, kind: str, drop: Drop) -> Document | None:
    """The file's document, new or not; None if the owner deleted it and this is no new drop."""
    store, archive = service.store, service.archive
    async with archive.originals_lock:
        twins = store.documents.with_hash(sha256)
        twins = [twin for twin in twins if twin.owner.absorbed_by is None] or twins
        alive = [twin for twin in twins if not twin.owner.deleted]
        deleted = twins[-1].owner.deleted if twins else store.intake_log.deleted_at(sha256)
        if deleted and not alive and not drop.is_new(deleted):
            return None
        original = await asyncio.to_thread(archive.store_original, scratch, sha256, kind)
        if drop.mail and drop.mail_file:
            await asyncio.to_thread(archive.store_copy, drop.mail_file, drop.mail.original)
        if not twins:
            return await _add(service, sha256, original, drop)
        for twin in twins:
            # Dropping a stack again brings back its deleted parts, even while others are still there.
            deleted = twin.owner.deleted
            if deleted and (not alive or (twin.progress.separators and drop.is_new(deleted))):
                await trash.undelete(service, twin.id)
        return await _link(service, (alive or twins)[0].id, drop)


async def _add(service: Service, sha256: str, original: str, drop: Drop) -> Document:
    """Its JSON is written at once, so that the archive knows of it even if the database is lost."""
    store, archive = service.store, service.archive
    id = store.documents.next_id()
    arrival = Arrival(drop.name, sha256, now())
    arrival.may_extend, arrival.is_backlog = drop.may_extend, drop.is_backlog
    arrival.mails = [drop.mail] if drop.mail else []
    files = Files(original, json=f"{unread_stem(id, drop.name)}.json")
    document = Document(id, arrival, Filed(files), owner=OwnerChanges(drop.labels))
    document.progress.gather = drop.gather
    document.add_findings([Finding("damaged_file", _TRUNCATED)] if drop.is_truncated else [])
    is_name_taken = is_occupied(archive, files.stem)
    with store.transaction():
        service.commit(document, refile=is_name_taken)
        store.documents.set_new([id], is_new=not drop.is_backlog)
        text = "".join(store.archive_json(document))
        for name in (original, *(mail.original for mail in arrival.mails)):
            store.files.hold_original(id, name)
        store.files.add_written(id, {"json": hashlib.sha256(text.encode()).hexdigest()})
        if not is_name_taken:
            store.files.hold_stem(id, files.stem)
    if not is_name_taken:
        async with service.locked(id):
            await asyncio.to_thread(replace_text, archive.path(files.json), [text], archive.scratch)
            note_latest(archive, document)
    log.info("took %s as document %d", document.name, id)
    return document


async def _link(service: Service, id: int, drop: Drop) -> Document:
    """The same content again gives its document its name, labels and mail. Its JSON is written if it is missing."""
    log.info("%s is identical to document %d", drop.name, id)
    document = service.store.documents.get(id)
    has_name = drop.name in (document.name, *document.arrival.other_names)
    has_json = service.archive.path(document.files.json).exists()
    has_mail = drop.mail in (None, *document.arrival.mails)
    if has_name and has_json and has_mail and set(drop.labels) <= set(document.owner.labels):
        return document
    async with service.editing(id, in_trash_too=True) as document:
        document.owner.labels = list(dict.fromkeys([*document.owner.labels, *drop.labels]))
        if drop.mail:
            add_mail(service.store, document, drop.mail)
        if not has_name:
            document.arrival.other_names = [*document.arrival.other_names, drop.name][-_MAX_OTHER_NAMES:]
    return document


def add_mail(store: Store, document: Document, mail: Mail) -> None:
    """Let a document keep a mail that it came with, within a change that is under way."""
    if mail not in document.arrival.mails:
        document.arrival.mails.append(mail)
        store.files.hold_original(document.id, mail.original)
        store.pages.refresh_title(document)
