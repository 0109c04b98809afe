"""Accepting a file: its original is stored and recorded before anything else happens to it."""

import asyncio
import hashlib
import logging
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from scanward.daemon.archive.names import unread_stem
from scanward.daemon.archive.ownership import is_occupied
from scanward.daemon.archive.presence import note_latest
from scanward.daemon.basics.files import replace_text
from scanward.daemon.db.store import Store
from scanward.daemon.model.changes import OwnerChanges
from scanward.daemon.model.document import Arrival, Document, Filed, Files, Gather, KeptFile, now
from scanward.daemon.model.findings import Finding
from scanward.daemon.model.mail import Mail
from scanward.daemon.service import trash
from scanward.daemon.service.core import Service

log = logging.getLogger(__name__)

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
    # Files to keep with it, and the scratch file of each of those, or of its mail's, that is not stored yet.
    kept_files: tuple[KeptFile, ...] = ()
    to_store: Mapping[str, Path] = field(default_factory=dict)
    user: str | None = None
    import_key: str | None = None
    received: str | None = None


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
        holders = [each for each in store.documents.with_hash(sha256) if not each.arrival.was_attached_to(sha256)]
        twins = [each for each in holders if _is_twin(each, drop)]
        twins = [twin for twin in twins if twin.owner.absorbed_by is None] or twins
        alive = [twin for twin in twins if not twin.owner.deleted]
        # An earlier release gave the household what an import now gives its owner.
        users = {drop.user, None} if drop.import_key else {drop.user}
        purged = [each for each in store.intake_log.tombstones(sha256) if users & {each.owner, each.came_for}]
        deleted = twins[-1].owner.deleted if twins else purged[-1].deleted if purged else None
        if deleted and not alive and not drop.is_new(deleted):
            return None
        original = await asyncio.to_thread(archive.store_original, scratch, sha256, kind)
        for name, file in drop.to_store.items():
            await asyncio.to_thread(archive.store_copy, file, name)
        if not twins:
            return await _add(service, sha256, original, drop)
        for twin in twins:
            # Dropping a stack again brings back its deleted parts, even while others are still there.
            deleted = twin.owner.deleted
            if deleted and (not alive or (twin.progress.separators and drop.is_new(deleted))):
                await trash.undelete(service, twin.id)
        return await _link(service, (alive or twins)[0].id, drop)


def _is_twin(document: Document, drop: Drop) -> bool:
    """Another owner's document is one only if this is the drop that brought it. Another record of an import is none."""
    arrival = document.arrival
    was_given_away = arrival.came_for == drop.user and not drop.is_new(arrival.received)
    if drop.import_key and drop.import_key == arrival.import_key:
        return True
    is_another_record = drop.import_key and arrival.import_key not in (None, drop.import_key)
    return (document.owner.user == drop.user or was_given_away) and not is_another_record


async def _add(service: Service, sha256: str, original: str, drop: Drop) -> Document:
    """Its JSON is written at once, so that the archive knows of it even if the database is lost."""
    store, archive = service.store, service.archive
    id = store.documents.next_id()
    arrival = Arrival(
        drop.name, sha256, drop.received or now(), kept_files=list(drop.kept_files), import_key=drop.import_key
    )
    arrival.may_extend, arrival.is_backlog, arrival.came_for = drop.may_extend, drop.is_backlog, drop.user
    arrival.is_fed = not (drop.is_backlog or drop.import_key)
    arrival.mails = [drop.mail] if drop.mail else []
    files = Files(original, json=f"{unread_stem(id, drop.name)}.json")
    document = Document(id, arrival, Filed(files), owner=OwnerChanges(drop.labels))
    document.owner.details = {"owner": drop.user} if drop.user else {}
    document.progress.gather = drop.gather
    is_one = drop.import_key or (drop.gather and drop.gather.kind != "duplex")
    document.progress.may_be_several = service.config.filing.find_documents and not is_one
    document.progress.splits_digital_pdf = True
    document.add_findings([Finding("damaged_file", _TRUNCATED)] if drop.is_truncated else [])
    is_name_taken = is_occupied(archive, files.stem)
    with store.transaction():
        service.commit(document, refile=is_name_taken)
        store.documents.set_new([id], is_new=not drop.is_backlog)
        text = "".join(store.archive_json(document))
        for name in (original, *arrival.other_originals):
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
    has_mail = drop.mail in (None, *document.arrival.mails) and {*drop.kept_files} <= {*document.arrival.kept_files}
    if has_name and has_json and has_mail and set(drop.labels) <= set(document.owner.labels):
        return document
    async with service.editing(id, in_trash_too=True) as document:
        document.owner.labels = list(dict.fromkeys([*document.owner.labels, *drop.labels]))
        if drop.mail:
            add_mail(service.store, document, drop.mail)
        for each in drop.kept_files:
            keep_file(service.store, document, each)
        if not has_name:
            document.arrival.other_names = [*document.arrival.other_names, drop.name][-_MAX_OTHER_NAMES:]
    return document


def add_mail(store: Store, document: Document, mail: Mail) -> None:
    """Let a document keep a mail that it came with, within a change that is under way."""
    if mail not in document.arrival.mails:
        document.arrival.mails.append(mail)
        store.files.hold_original(document.id, mail.original)
        store.pages.refresh_title(document)


def keep_file(store: Store, document: Document, file: KeptFile) -> None:
    """Let a document keep a stored file, within a change that is under way."""
    if file.original not in document.arrival.other_originals:
        document.arrival.kept_files.append(file)
        store.files.hold_original(document.id, file.original)
