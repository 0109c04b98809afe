"""Accepting a file of any kind. Each file in a container is a document; a mail with none is one itself."""

import asyncio
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from scanward.daemon.archive.names import ORIGINALS
from scanward.daemon.basics.files import scratch_folder, sha256_of
from scanward.daemon.intake.accept import Drop, accept, add_mail, checked_kind
from scanward.daemon.intake.containers import Member, Unpacking
from scanward.daemon.intake.kinds import CONTAINERS, HEAD_BYTES, MAIL, MAILS, exact_kind, is_complete
from scanward.daemon.model.document import Document, KeptFile
from scanward.daemon.model.errors import BadFile
from scanward.daemon.service import refusals
from scanward.daemon.service.core import Service


async def accept_any(
    service: Service, scratch: Path, sha256: str, kind: str, drop: Drop, *, needs_attachment: bool = False
) -> list[Document]:
    """The documents of a file, without those that the owner deleted."""
    if kind in CONTAINERS:
        original = service.archive.original_name(sha256, kind)
        with scratch_folder(service.archive.scratch) as folder:
            found = Unpacking(original, folder)
            await asyncio.to_thread(found.open, scratch, kind)
            if not found.members and kind not in MAILS:
                reasons = " ".join(f"{name} {reason}" for name, reason in found.refused[:1])
                raise BadFile(f"holds nothing that can be read. {reasons}".strip())
            kept = () if kind in MAILS else (KeptFile(original, drop.name),)
            inner = replace(drop, kept_files=(*drop.kept_files, *kept), to_store={**drop.to_store, original: scratch})
            documents = await accept_members(service, found, inner)
            if found.members or needs_attachment:
                return documents
    document = await accept(service, scratch, sha256, kind, drop)
    return [document] if document else []


async def accept_members(service: Service, found: Unpacking, drop: Drop) -> list[Document]:
    """Accept what a container held, and list what it held that cannot be read."""
    documents = []
    for member in found.members:
        sha256, is_whole = await asyncio.to_thread(_examined, member)
        own = replace(drop, name=member.name, is_truncated=not is_whole, may_extend=None, gather=None)
        if document := await accept(
            service, member.file, sha256, member.kind, replace(own, mail=member.mail or drop.mail)
        ):
            documents.append(document)
            drop = replace(drop, to_store={})
    for name, reason in found.refused:
        refusals.add(service, f"{name} in {drop.name}", reason, drop.user)
    return documents


def _examined(member: Member) -> tuple[str, bool]:
    return sha256_of(member.file), is_complete(member.file, member.kind)


async def accept_whole(service: Service, scratch: Path, drop: Drop) -> list[Document]:
    """Accept a file that no writer will add to. If it is truncated, what can be read of it is kept."""
    sha256, kind, is_whole = await asyncio.to_thread(examine, scratch, drop.name)
    return await accept_any(service, scratch, sha256, kind, replace(drop, is_truncated=not is_whole))


def examine(file: Path, name: str) -> tuple[str, str, bool]:
    """A private copy's hash and kind, and whether it is complete. Raises `BadFile` if it cannot be taken."""
    with file.open("rb") as opened:
        kind = exact_kind(file, checked_kind(opened.read(HEAD_BYTES), file.stat().st_size, name))
    return sha256_of(file), kind, is_complete(file, kind)


async def adopt_loose_mails(service: Service) -> None:
    """Give each stored mail that no document names to those of its scans. It goes if all of them were purged."""
    store, archive = service.store, service.archive
    paths = await asyncio.to_thread(lambda: list(archive.path(ORIGINALS).glob(f"{'[0-9a-f]' * 64}.{MAIL}")))
    for path in paths:
        async with archive.originals_lock:
            if not store.documents.with_hash(path.stem):
                with suppress(BadFile, FileNotFoundError), scratch_folder(archive.scratch) as folder:
                    await _adopt(service, path, Unpacking(archive.original_name(path.stem, MAIL), folder))


async def _adopt(service: Service, path: Path, found: Unpacking) -> None:
    store = service.store
    await asyncio.to_thread(found.open, path, MAIL)
    mails = {await asyncio.to_thread(sha256_of, each.file): each.mail for each in found.members if each.mail}
    held = {each.id: mail for sha256, mail in mails.items() for each in store.documents.with_hash(sha256)}
    for id, mail in held.items():
        async with service.changing(id, refile=False) as document:
            add_mail(store, document, mail)
    if mails and not held and all(map(store.intake_log.tombstones, mails)):
        path.unlink()
