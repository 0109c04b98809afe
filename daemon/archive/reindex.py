"""Rebuilding the database from the archive. The caller holds the state lock. No file in the archive is changed."""

import hashlib
import os
import sqlite3
from collections.abc import Callable
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

from pydantic_core import from_json

from scanward.daemon.archive import bookkeeping
from scanward.daemon.archive.folder import Archive
from scanward.daemon.archive.moves import follow
from scanward.daemon.archive.names import unread_stem
from scanward.daemon.archive.ownership import COPY_MARK
from scanward.daemon.archive.presence import forget_latest
from scanward.daemon.basics.files import put_in_place
from scanward.daemon.basics.text import display_name, is_utf8
from scanward.daemon.config.settings import Config
from scanward.daemon.db.database import remove_database
from scanward.daemon.db.store import Store
from scanward.daemon.export.records import document_in, is_too_new, pages_in
from scanward.daemon.model.document import FORMAT, Document, Files
from scanward.daemon.model.errors import Damaged, ScanwardError, TooNew
from scanward.daemon.model.page import Page

_UNREADABLE = (ValueError, AttributeError, KeyError, TypeError, IndexError, OSError)

# A document's pages, and those set aside.
_Pages = tuple[list[Page], list[Page]]


@dataclass
class Outcome:
    """`problems` are files that could not be used, and `notes` are copies that were left alone."""

    count: int = 0
    problems: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


@dataclass(eq=False)
class _Version:
    """One record of a document. Only a JSON file among the document's own has a `name`.

    A pending change that left the pages alone has no `pages`.
    """

    document: Document
    pages: Callable[[], _Pages] | None
    name: str | None = None
    written: list[tuple[str, str]] = field(default_factory=list)
    stems: list[str] = field(default_factory=list)
    is_ahead_of_files: bool = False

    @property
    def rank(self) -> tuple[object, ...]:
        """The owner's latest change wins, then the later revision, then the file that lies where it says."""
        is_in_place = self.name == self.document.files.json
        return *self.document.age, self.is_ahead_of_files, is_in_place, self.name is not None


def reindex(config: Config) -> Outcome:
    """Make a new database. The old one is kept beside it, and is asked for what the archive does not yet hold."""
    archive = Archive(config.archive)
    if not archive.is_present():
        raise ScanwardError(f"there is no archive at {archive.root}. Mount it, or check `archive` in the config.")
    fresh = config.database.with_suffix(".new")
    remove_database(fresh)
    with ExitStack() as stores:
        old = _sound_store(config.database, stores)
        store = stores.enter_context(Store(fresh, write=True))
        with store.transaction():
            if old:
                store.take_over(old)
            known = _versions_in(old, archive) if old else []
            outcome = index_archive(config, store, known, bookkeeping.of(old) if old and known else None)
            if old:
                store.take_over_deliveries(old)
    if config.database.exists():
        os.replace(config.database, config.database.with_suffix(".old"))
    remove_database(config.database)
    put_in_place(fresh, config.database)
    return outcome


def index_into_empty(config: Config) -> Outcome:
    """Fill a database that is in use and has no documents."""
    with Store(config.database, write=True) as store, store.transaction():
        return index_archive(config, store, [])


def index_archive(config: Config, store: Store, known: list[_Version], kept: dict[str, Any] | None = None) -> Outcome:
    """Fill a database from the archive, and from the versions and the bookkeeping that an old one has."""
    archive, outcome = Archive(config.archive), Outcome()
    kept = kept or bookkeeping.saved_in(archive)
    if kept:
        store.names.fill_from(kept["names"])
    with suppress(FileNotFoundError):
        store.settings.fill_from(archive.settings.read_text(encoding="utf-8"))
    gone = set()
    for tombstone in archive.read_tombstones():
        store.intake_log.add_tombstone(tombstone)
        gone.add((tombstone.id, tombstone.sha256))
    documents: dict[tuple[int, str], list[_Version]] = {}
    for version in known + _versions_on_disk(archive, {each.document.files.json for each in known}, outcome):
        document = version.document
        if (document.id, document.arrival.sha256) not in gone:
            documents.setdefault((document.id, document.arrival.received), []).append(version)
    archive.create()
    clashing = []
    earlier_stems = {}
    for (id, _), versions in documents.items():
        if store.documents.exists(id):
            clashing.append(versions)  # two archives were put together
        else:
            earlier_stems[id] = _add(store, config, id, versions, outcome)
    for versions in clashing:
        id = store.documents.next_id()
        earlier_stems[id] = _add(store, config, id, versions, outcome)
    # This comes last, since a name belongs to the document whose files lie under it now.
    for id, stems in earlier_stems.items():
        if stems:
            _hold_what_is_free(store, id, stems)
    store.work_out_debts()
    if kept:
        bookkeeping.restore_what_is_new(store, kept)
    forget_latest(archive)
    return outcome


def _sound_store(path: Path, stores: ExitStack) -> Store | None:
    """None if the database is damaged, which is what a reindex is for."""
    with suppress(Damaged):
        store = stores.enter_context(Store(path, write=True))
        return None if store.connection.damage() else store
    return None


def _versions_in(old: Store, archive: Archive) -> list[_Version]:
    def pages(id: int) -> _Pages:
        return list(old.pages.of(id)), old.pages.set_aside(id)

    versions = []
    for document in old.documents.every():
        id = document.id
        is_filed = old.queue.is_filed(id)
        is_unfinished = document.status.state not in ("done", "failed") or old.queue.has(id, "later")
        written = [(kind, sha256) for sha256, kind in old.files.written(id).items()]
        stems = [] if is_filed else old.files.stems(id)
        if archive.path(document.files.original).exists() or archive.path(document.files.json).exists():
            versions.append(_Version(document, partial(pages, id), None, written, stems, is_unfinished or not is_filed))
    return versions


def _versions_on_disk(archive: Archive, known_names: set[str], outcome: Outcome) -> list[_Version]:
    versions = []
    named = [(archive.path(name), name) for name in archive.every_file() if name.endswith(".json")]
    for path, name in [*named, *((path, None) for path in archive.pending.glob("*.json"))]:
        try:
            content = path.read_bytes()
            data = from_json(content)
            if isinstance(data, dict) and is_too_new(data):
                raise TooNew(f"{name or path} was written by a newer Scanward. Upgrade Scanward.")
            document = document_in(data)
        except _UNREADABLE:
            if name in known_names:
                outcome.notes.append(f"{name} is damaged. It is written again from the old database.")
            elif COPY_MARK not in path.name:
                outcome.problems.append(
                    f"{display_name(name or path)} is damaged or is no Scanward document, and was left out."
                )
            continue
        written = [*document.filed.checksums.items(), ("json", hashlib.sha256(content).hexdigest())]
        pages = partial(_pages_in, path) if "pages" in data else None
        if name and not is_utf8(name):
            outcome.notes.append(f"{display_name(name)} has a name that is not UTF-8, and was left as it is.")
            name, written = None, []
        versions.append(_Version(document, pages, name, written if name else [], is_ahead_of_files=name is None))
    return versions


def _pages_in(path: Path) -> _Pages:
    data = from_json(path.read_bytes())
    return pages_in(data, "pages"), pages_in(data, "set_aside")


def _add(store: Store, config: Config, id: int, versions: list[_Version], outcome: Outcome) -> list[str]:
    """Add the best version of a document. Returns the stems that it had, but at which its files were not found."""
    archive = Archive(config.archive)
    versions.sort(key=lambda version: version.rank, reverse=True)
    if not (read := _first_readable(versions, outcome)):
        return []
    best, pages = read
    document, is_renumbered = best.document, best.document.id != id
    document.id, stored_format = id, document.filed.format
    on_disk = _own_files(versions, document)
    is_moved = _take_place(document, on_disk)
    store.documents.save(document)
    store.pages.replace_all(document, *pages)
    if document.status.state in ("done", "failed") and not best.is_ahead_of_files:
        store.queue.withdraw(id, "fields")
    earlier_stems = []
    for version in (each for each in versions if each is on_disk or each.name is None):
        for kind, sha256 in version.written:
            store.files.add_written(id, {kind: sha256})
        earlier_stems += version.stems
    if on_disk:
        store.files.hold_stem(id, document.files.stem)
    else:
        earlier_stems.append(document.files.stem)
    files = document.files
    is_whole = all(archive.path(name).exists() for name in (files.pdf, files.markdown, files.json) if name)
    is_current = best is on_disk and is_whole and not is_moved and not is_renumbered
    store.save_as_planned(document, config.setup, refile=not is_current)
    if stored_format < FORMAT:
        store.flags.set_unexamined_containers(True)
    outcome.count += 1
    for copy in (each for each in versions if each.name and each is not on_disk):
        outcome.notes.append(f"{copy.name} is a copy of document {id}, and was left as it is.")
    return earlier_stems


def _hold_what_is_free(store: Store, id: int, stems: list[str]) -> None:
    """Give a document its earlier stems. If another has the one that it goes by, it is named anew when it is filed."""
    for stem in stems:
        store.files.hold_stem(id, stem)
    document = store.documents.get(id)
    if store.files.holder_of(document.files.stem) != id:
        document.filed.files = Files(document.files.original, f"{unread_stem(id, document.name)}.json")
        document.filed.naming = "follows_fields"
        store.documents.save(document)


def _own_files(versions: list[_Version], document: Document) -> _Version | None:
    """The files that are the document's place. An older copy is not, nor is either of two that are alike."""
    current = [each for each in versions if each.name and each.document.filed.revision >= document.filed.revision]
    best = [each for each in current if each.rank == current[0].rank]
    return best[0] if len(best) == 1 else None


def _first_readable(versions: list[_Version], outcome: Outcome) -> tuple[_Version, _Pages] | None:
    """Give the best version with its pages. One that has none takes those of the next."""
    for version in list(versions):
        if version.pages is None:
            continue
        try:
            return versions[0], version.pages()
        except (*_UNREADABLE, sqlite3.DatabaseError):
            versions.remove(version)
            outcome.problems.append(f"{version.name or version.document.name} is damaged, and was left out.")
    if versions:
        outcome.problems.append(f"{versions[0].document.name} has lost the JSON file with its pages, and was left out.")
    return None


def _take_place(document: Document, on_disk: _Version | None) -> bool:
    """Give the document the files that are on the disk. True if the owner had moved them."""
    if on_disk is None or on_disk.name is None:
        return False
    document.filed.files = replace(on_disk.document.files, original=document.files.original)
    document.filed.revision = on_disk.document.filed.revision
    document.filed.checksums = on_disk.document.filed.checksums
    is_moved = on_disk.name != document.files.json
    if is_moved:
        follow(document, on_disk.name.removesuffix(".json"))
    return is_moved
