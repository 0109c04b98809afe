"""Following a document whose files the owner moved or renamed by hand. They are known by their hashes."""

import asyncio
import os
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import PurePosixPath

from scanward.daemon.archive.folder import Archive
from scanward.daemon.archive.names import ORIGINALS, TRASH, UNREAD
from scanward.daemon.archive.ownership import KINDS
from scanward.daemon.basics.files import sha256_of
from scanward.daemon.basics.text import is_utf8
from scanward.daemon.db.store import Store
from scanward.daemon.model.document import Document, Files, now


@dataclass(frozen=True)
class Lost:
    """A document with files that are not at their place. `hashes` gives each one's kind; `present` are the others."""

    id: int
    hashes: dict[str, str]
    present: set[str]


def files_at(files: Files, stem: str) -> Files:
    """The same files under another stem."""
    return replace(
        files, json=f"{stem}.json", pdf=files.pdf and f"{stem}.pdf", markdown=files.markdown and f"{stem}.md"
    )


def lost_files(archive: Archive, id: int, stems: list[str], written: dict[str, str]) -> Lost | None:
    """The files that Scanward wrote for a document and that lie under none of its stems."""
    present = {kind for kind in KINDS for stem in stems if os.path.lexists(archive.path(f"{stem}.{kind}"))}
    hashes = {sha256: kind for sha256, kind in written.items() if kind not in present}
    return Lost(id, hashes, present) if hashes and "pdf" not in present else None


def find_moved(archive: Archive, lost: list[Lost], held: Collection[str]) -> dict[int, str | None]:
    """The stems that documents' files have now. It is None where they cannot be told from a copy of the owner's."""
    if not lost:
        return {}
    holders = {sha256: each for each in lost for sha256 in each.hashes}
    kinds = {kind for each in lost for kind in each.hashes.values()}
    places: dict[int, dict[str, set[str]]] = {}
    for name in archive.every_file():
        stem, _, kind = name.rpartition(".")
        if kind not in kinds or stem in held or name.startswith(f"{ORIGINALS}/") or not is_utf8(name):
            continue
        with suppress(OSError):
            holder = holders.get(sha256_of(archive.path(name))) if archive.path(name).is_file() else None
            # Beside a file that also lies at the document's place, it is the owner's copy.
            if holder and not any(os.path.lexists(archive.path(f"{stem}.{other}")) for other in holder.present):
                places.setdefault(holder.id, {}).setdefault(kind, set()).add(stem)
    return {id: _only_place(stems) for id, stems in places.items()}


def _only_place(stems: dict[str, set[str]]) -> str | None:
    """If files were parted, the PDF's place counts, since it is what people move. An older copy may have that PDF."""
    candidates = next(stems[kind] for kind in KINDS if kind in stems)
    if len(candidates) > 1:
        candidates = candidates & stems.get("json", set())
    return next(iter(candidates)) if len(candidates) == 1 else None


def follow(document: Document, stem: str) -> None:
    """Let a document stay where its files are. Out of the trash is undeleted, and into it is deleted."""
    folder = PurePosixPath(stem).parts[0]
    was_in_trash = document.files.stem.startswith(f"{TRASH}/")
    document.filed.files = files_at(document.files, stem)
    document.filed.naming = "follows_fields" if folder in (UNREAD, TRASH) else "by_hand"
    if was_in_trash and folder != TRASH:
        document.owner.deleted = document.owner.absorbed_by = None
    elif folder == TRASH and not was_in_trash:
        document.owner.deleted = document.owner.deleted or now()


async def follow_if_moved(archive: Archive, store: Store, document: Document) -> bool:
    """Whether the document's files had been moved. The caller holds its lock, and commits it."""
    id, files = document.id, store.files
    stems = [document.files.stem, *files.stems(id)]
    if not (lost := await asyncio.to_thread(lost_files, archive, id, stems, files.written(id))):
        return False
    found = await asyncio.to_thread(find_moved, archive, [lost], files.every_stem())
    if stem := found.get(id):
        follow(document, stem)
    return id in found


def moved_documents(archive: Archive, store: Store) -> dict[int, str | None]:
    """Every document that has been moved, with its stem if that is certain."""
    files = store.files
    lost = [lost_files(archive, id, stems, files.written(id)) for id, stems in files.stems_by_document().items()]
    return find_moved(archive, [each for each in lost if each], files.every_stem())
