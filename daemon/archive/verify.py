"""Comparing the archive with the database and with its own hashes."""

import sqlite3
from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from scanward.daemon.archive.folder import Archive
from scanward.daemon.archive.moves import files_at, moved_documents
from scanward.daemon.archive.ownership import has_its_json, names_of
from scanward.daemon.archive.presence import is_ahead_of, require_whole
from scanward.daemon.basics.files import sha256_of
from scanward.daemon.config.settings import Config
from scanward.daemon.db.store import Store
from scanward.daemon.model.document import Document
from scanward.daemon.model.errors import Damaged, NotFound, ScanwardError


@dataclass
class Report:
    """`moved` are files that the owner moved, and `documents` are those whose own files are missing or changed."""

    checked: int = 0
    missing: list[str] = field(default_factory=list)
    changed: list[str] = field(default_factory=list)
    stray: list[str] = field(default_factory=list)
    moved: list[str] = field(default_factory=list)
    documents: list[int] = field(default_factory=list)
    database: str | None = None

    @property
    def damage(self) -> list[str]:
        return self.missing + self.changed + (["the database"] if self.database else [])

    @property
    def problem(self) -> str | None:
        """The damage in a sentence, if there is any."""
        if not self.damage:
            return None
        return f"{len(self.damage)} files are missing or changed, such as {self.damage[0]}. Run `scanward verify`."


def verify(config: Config) -> Report:
    """Check the database and every file. Safe while the daemon runs: a document being filed is passed over."""
    require_whole(config)
    archive = Archive(config.archive)
    try:
        with Store(config.database) as store:
            if not archive.is_present() and not store.documents.is_empty():
                raise ScanwardError(archive.why_missing)
            if damage := store.connection.damage():
                return Report(database=f"is damaged: {damage}")
            if store.documents.is_empty() and is_ahead_of(archive, store):
                return Report(database="knows none of the archive's documents")
            return _compared(archive, store)
    except (Damaged, sqlite3.DatabaseError, ValueError) as error:
        return Report(database=f"is damaged: {error.__cause__ or error}")


def _compared(archive: Archive, store: Store) -> Report:
    report, present = Report(), set(archive.every_file())
    for sha256, name in store.files.every_original().items():
        if (fault := _fault(archive, name, {sha256})) and store.files.holders(sha256):
            getattr(report, fault).append(name)
        report.checked += 1
    for name in {each.file for each in store.settings.unfiled.all().values()}:
        if fault := _fault(archive, name, {PurePosixPath(name).name}):
            getattr(report, fault).append(name)
        report.checked += 1
        present.discard(name)
    moved = moved_documents(archive, store)
    for document in store.documents.every():
        faults = _faults_of(archive, store, document, moved.get(document.id))
        if not _is_unchanged(store, document):
            continue
        report.checked += len(faults)
        for name, fault in faults.items():
            if fault:
                getattr(report, fault).append(name)
        if any(faults.values()):
            report.documents.append(document.id)
    present -= set(store.files.every_original().values())
    present -= {name for stem in (*store.files.every_stem(), *filter(None, moved.values())) for name in names_of(stem)}
    report.stray = sorted(name for name in present if archive.path(name).exists())
    return report


def _is_unchanged(store: Store, document: Document) -> bool:
    try:
        return store.queue.is_filed(document.id) and store.documents.get(document.id) == document
    except NotFound:
        return False


def _faults_of(archive: Archive, store: Store, document: Document, moved_to: str | None) -> dict[str, str | None]:
    """For each of a document's files: missing, changed, moved, or None."""
    written, faults = store.files.written(document.id), {}
    here, there = document.files, files_at(document.files, moved_to or document.files.stem)
    for name, new_name in ((here.pdf, there.pdf), (here.markdown, there.markdown), (here.json, there.json)):
        if not name or not new_name:
            continue
        fault = _fault(archive, name, written)
        if fault == "missing" and moved_to and archive.path(new_name).exists():
            name, fault = new_name, _fault(archive, new_name, written) or "moved"
        faults[name] = fault
    if faults.get(here.json) == "changed" and "json" not in written.values() and has_its_json(archive, document):
        faults[here.json] = None  # with no hash on record, its id is all there is to check
    return faults


def _fault(archive: Archive, name: str, hashes: Collection[str]) -> str | None:
    try:
        return None if sha256_of(archive.path(name)) in hashes else "changed"
    except FileNotFoundError:
        return "missing"
    except OSError:
        return "changed"
