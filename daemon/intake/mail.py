"""Accepting an e-mail. Each scan attached to it is a document; with none, the message itself is."""

import asyncio
from dataclasses import replace
from pathlib import Path

from scanward.daemon.basics.files import scratch_file, sha256_of
from scanward.daemon.intake.accept import Drop, accept, checked_kind, write_copy
from scanward.daemon.intake.kinds import HEAD_BYTES, MAIL, is_complete, kind_of
from scanward.daemon.library.library import Library
from scanward.daemon.records.document import Document
from scanward.daemon.sources import mail


async def accept_any(library: Library, scratch: Path, sha256: str, kind: str, drop: Drop) -> list[Document]:
    """The documents of a file of any kind, without those that the owner deleted."""
    scans = await asyncio.to_thread(_scans_in, scratch) if kind == MAIL else []
    if not scans:
        document = await accept(library, scratch, sha256, kind, drop)
        return [document] if document else []
    documents = []
    for scan_kind, scan in scans:
        with scratch_file(library.archive.scratch) as copy:
            scan_sha256 = await asyncio.to_thread(write_copy, [scan.content], copy)
            is_whole = await asyncio.to_thread(is_complete, copy, scan_kind)
            own = replace(drop, name=scan.name or drop.name, may_extend=None, is_truncated=not is_whole, gather=None)
            documents.append(await accept(library, copy, scan_sha256, scan_kind, own))
    # Its words and other attachments are kept too.
    await asyncio.to_thread(library.archive.store_original, scratch, sha256, kind)
    return [document for document in documents if document]


async def accept_whole(library: Library, scratch: Path, drop: Drop) -> list[Document]:
    """Accept a file that no writer will add to. If it is truncated, what can be read of it is kept."""

    def examine() -> tuple[str, str, bool]:
        with scratch.open("rb") as file:
            kind = checked_kind(file.read(HEAD_BYTES), scratch.stat().st_size, drop.name)
        return sha256_of(scratch), kind, is_complete(scratch, kind)

    sha256, kind, is_whole = await asyncio.to_thread(examine)
    return await accept_any(library, scratch, sha256, kind, replace(drop, is_truncated=not is_whole))


def _scans_in(path: Path) -> list[tuple[str, mail.Attachment]]:
    parts = [(kind_of(part.content[:HEAD_BYTES]), part) for part in mail.attachments(mail.parse(path))]
    return [(kind, part) for kind, part in parts if kind and kind != MAIL and (kind == "pdf" or not part.is_ornament())]
