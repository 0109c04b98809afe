"""What some files need before their pages can be counted: a PDF made of them, or their attachments taken out."""

import asyncio
from dataclasses import replace
from pathlib import Path, PurePosixPath

from scanward.daemon.basics.files import scratch_file, scratch_folder, sha256_of
from scanward.daemon.basics.limits import MAX_DEPTH
from scanward.daemon.intake.accept import Drop, keep_file
from scanward.daemon.intake.arrivals import accept_members
from scanward.daemon.intake.contents import Member
from scanward.daemon.intake.jobs import unpack_attached
from scanward.daemon.model.document import Document, KeptFile
from scanward.daemon.model.errors import PastLimit
from scanward.daemon.model.file_kinds import PRINTED
from scanward.daemon.model.findings import Finding
from scanward.daemon.model.settings import Refused
from scanward.daemon.pipeline import jobs
from scanward.daemon.service import unfiled
from scanward.daemon.service.core import Service
from scanward.daemon.workers.pool import Pool

# A sheet at the limit takes some minutes.
_SECONDS_TO_PRINT = 900


async def file_with_pages(service: Service, pool: Pool, document: Document) -> str:
    """A document's original, or the PDF that is stored beside one that has no pages."""
    name = document.files.original
    if PurePosixPath(name).suffix.removeprefix(".") not in PRINTED:
        return name
    with scratch_file(service.archive.scratch) as scratch:
        original = await service.original(document.id, name)
        may_use_libreoffice = service.config.pdf.libreoffice
        notes = await pool.run(
            jobs.write_rendition, original.path, scratch, may_use_libreoffice, seconds=_SECONDS_TO_PRINT
        )
        rendition = await store_for(service, document.id, scratch, "pdf")
    async with service.changing(document.id, refile=False) as document:
        keep_file(service.store, document, KeptFile(name, document.name))  # it outlasts any arrangement of the pages
        document.set_findings("plain_setting", [Finding("plain_setting", note) for note in notes])
    return rendition


async def store_for(service: Service, id: int, scratch: Path, kind: str) -> str:
    """Store a file that was made of a document's original. Returns its path."""
    async with service.archive.originals_lock:
        sha256 = await asyncio.to_thread(sha256_of, scratch)
        name = await asyncio.to_thread(service.archive.store_original, scratch, sha256, kind)
        service.store.files.hold_original(id, name)
    return name


async def take_attached(service: Service, pool: Pool, id: int) -> None:
    """Make a document of each file that a PDF carries. The first takes the place of a portfolio's empty cover."""
    document = service.store.documents.get(id)
    name, arrival, owner = document.files.original, document.arrival, document.owner
    if not name.endswith(".pdf"):
        return
    with scratch_folder(service.archive.scratch) as folder:
        original = await service.original(id, name)
        try:
            found, names = await pool.run(unpack_attached, original, name, folder)
            if names and len(arrival.kept_files) >= MAX_DEPTH:
                raise PastLimit(f"lies more than {MAX_DEPTH} deep in other files. Save its attachments yourself.")
        except PastLimit as error:
            whole = [Refused(document.name, str(error), original.path)]
            await unfiled.keep(service, whole, original.path, document.name, owner.user)
            return
        first = found.members.pop(0) if found.is_only_a_cover and found.members else None
        kept = (*arrival.kept_files, KeptFile(name, document.name))
        drop = Drop(document.name, list(owner.labels), is_new=lambda _: False, kept_files=kept, user=owner.user)
        drop = replace(drop, is_backlog=arrival.is_backlog, mail=next(iter(arrival.mails), None))
        await accept_members(service, found, original.path, drop)
        if first:
            await _become(service, id, first)
            await take_attached(service, pool, id)
        elif found.members:
            async with service.changing(id, refile=False) as document:
                refused = {each.name for each in found.refused}
                document.arrival.taken_out = [each for each in names if each not in refused]


async def _become(service: Service, id: int, member: Member) -> None:
    name = await store_for(service, id, member.file, member.kind)
    async with service.changing(id) as document:
        keep_file(service.store, document, KeptFile(document.files.original, document.name))
        document.arrival.name, document.arrival.sha256 = member.name, PurePosixPath(name).stem
        document.filed.files = replace(document.files, original=name)
