"""Accepting an e-mail. Each scan attached to it is a document; with none, the message itself is."""

import asyncio
import hashlib
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from scanward.daemon.archive.names import ORIGINALS
from scanward.daemon.basics.files import scratch_file, sha256_of
from scanward.daemon.basics.text import one_line
from scanward.daemon.intake.accept import Drop, accept, add_mail, checked_kind, write_copy
from scanward.daemon.intake.kinds import HEAD_BYTES, MAIL, is_complete, kind_of
from scanward.daemon.model.document import Document, Mail
from scanward.daemon.model.errors import BadFile
from scanward.daemon.service.core import Service
from scanward.daemon.sources.mail import Attachment, attachments, parse, plain_text

# Longer text is in the stored message only.
_MAX_TEXT = 100_000


async def accept_any(service: Service, scratch: Path, sha256: str, kind: str, drop: Drop) -> list[Document]:
    """The documents of a file of any kind, without those that the owner deleted."""
    name = service.archive.original_name(sha256, kind)
    mail, scans = await asyncio.to_thread(_opened, scratch, name) if kind == MAIL else (None, [])
    if not scans:
        document = await accept(service, scratch, sha256, kind, drop)
        return [document] if document else []
    documents, drop = [], replace(drop, may_extend=None, gather=None, mail=mail, mail_file=scratch)
    for scan_kind, scan in scans:
        with scratch_file(service.archive.scratch) as copy:
            scan_sha256 = await asyncio.to_thread(write_copy, [scan.content], copy)
            is_whole = await asyncio.to_thread(is_complete, copy, scan_kind)
            own = replace(drop, name=scan.name or drop.name, is_truncated=not is_whole)
            documents.append(await accept(service, copy, scan_sha256, scan_kind, own))
    return [document for document in documents if document]


async def accept_whole(service: Service, scratch: Path, drop: Drop) -> list[Document]:
    """Accept a file that no writer will add to. If it is truncated, what can be read of it is kept."""

    def examine() -> tuple[str, str, bool]:
        with scratch.open("rb") as file:
            kind = checked_kind(file.read(HEAD_BYTES), scratch.stat().st_size, drop.name)
        return sha256_of(scratch), kind, is_complete(scratch, kind)

    sha256, kind, is_whole = await asyncio.to_thread(examine)
    return await accept_any(service, scratch, sha256, kind, replace(drop, is_truncated=not is_whole))


async def adopt_loose_mails(service: Service) -> None:
    """Give each stored mail that no document names to those of its scans. It goes if all of them were purged."""
    store, archive = service.store, service.archive
    paths = await asyncio.to_thread(lambda: list(archive.path(ORIGINALS).glob(f"{'[0-9a-f]' * 64}.{MAIL}")))
    for path in paths:
        async with archive.originals_lock:
            if not store.documents.with_hash(path.stem):
                with suppress(BadFile, FileNotFoundError):
                    await _adopt(service, path)


async def _adopt(service: Service, path: Path) -> None:
    store = service.store
    mail, scans = await asyncio.to_thread(_opened, path, service.archive.original_name(path.stem, MAIL))
    hashes = [hashlib.sha256(scan.content).hexdigest() for _, scan in scans]
    ids = {document.id for sha256 in hashes for document in store.documents.with_hash(sha256)}
    for id in ids:
        async with service.changing(id, refile=False) as document:
            add_mail(store, document, mail)
    if hashes and not ids and all(map(store.intake_log.deleted_at, hashes)):
        path.unlink()


def _opened(path: Path, original: str) -> tuple[Mail, list[tuple[str, Attachment]]]:
    """What a message says, and its scans with their kinds."""
    message = parse(path)
    parts = [(kind_of(part.content[:HEAD_BYTES]), part) for part in attachments(message)]
    scans = [(kind, part) for kind, part in parts if kind and _is_a_scan(kind, part)]
    others = [part.name for kind, part in parts if part.name and not kind]
    sender, subject, date = (one_line(str(message[name] or "")) for name in ("From", "Subject", "Date"))
    return Mail(original, sender, subject, date, plain_text(message)[:_MAX_TEXT], others), scans


def _is_a_scan(kind: str, part: Attachment) -> bool:
    return kind == "pdf" or (kind != MAIL and not part.is_ornament())
