"""Accepting a file of any kind. Each file in a container is a document; a mail with none is one itself."""

from dataclasses import replace
from pathlib import Path

from scanward.daemon.basics.files import scratch_folder
from scanward.daemon.intake import jobs
from scanward.daemon.intake.accept import Drop, accept
from scanward.daemon.intake.contents import Contents
from scanward.daemon.model.document import Document, KeptFile
from scanward.daemon.model.errors import BadFile
from scanward.daemon.model.file_kinds import CONTAINERS, MAILS
from scanward.daemon.service import unfiled
from scanward.daemon.service.core import Service


async def accept_any(
    service: Service, scratch: Path, sha256: str, kind: str, drop: Drop, *, needs_attachment: bool = False
) -> list[Document]:
    """The documents of a file, without those that the owner deleted."""
    if kind in CONTAINERS:
        original = service.archive.original_name(sha256, kind)
        with scratch_folder(service.archive.scratch) as folder:
            found = await service.intake_pool.run(jobs.unpack, scratch, kind, drop.name, original, folder)
            if not found.members and kind not in MAILS:
                reasons = " ".join(f"{each.name} {each.reason}" for each in found.refused[:1])
                raise BadFile(f"holds nothing that can be read. {reasons}".strip())
            kept = () if kind in MAILS else (KeptFile(original, drop.name),)
            inner = replace(drop, kept_files=(*drop.kept_files, *kept), to_store={**drop.to_store, original: scratch})
            documents = await accept_members(service, found, scratch, inner)
            if found.members or needs_attachment:
                return documents
    document = await accept(service, scratch, sha256, kind, drop)
    return [document] if document else []


async def accept_members(service: Service, found: Contents, container: Path, drop: Drop) -> list[Document]:
    """Accept what a container held, and keep what it held that cannot be read."""
    await unfiled.keep(service, found.refused, container, drop.name, drop.user)
    documents = []
    for member in found.members:
        own = replace(drop, name=member.name, is_truncated=not member.is_complete, may_extend=None, gather=None)
        own = replace(own, mail=member.mail or drop.mail)
        if document := await accept(service, member.file, member.sha256, member.kind, own):
            documents.append(document)
            drop = replace(drop, to_store={})
    return documents


async def accept_whole(service: Service, scratch: Path, drop: Drop) -> list[Document]:
    """Accept a file that no writer will add to. If it is truncated, what can be read of it is kept."""
    sha256, kind, is_whole = await service.intake_pool.run(jobs.examine, scratch, drop.name)
    return await accept_any(service, scratch, sha256, kind, replace(drop, is_truncated=not is_whole))
