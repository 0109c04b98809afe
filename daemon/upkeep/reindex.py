"""Rebuilding the database from the archive. The caller holds the state lock."""

import os
import sqlite3
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from pydantic_core import from_json

from scanward.daemon.config import Config
from scanward.daemon.errors import ScanwardError, TooNew
from scanward.daemon.files import put_in_place
from scanward.daemon.filing.archive import Archive
from scanward.daemon.records import FORMAT, Document, Files, Page
from scanward.daemon.serial import DOCUMENT, PAGE
from scanward.daemon.store import Store
from scanward.daemon.store.database import remove_database
from scanward.daemon.store.queue import rank_of

_UNREADABLE = (ValueError, KeyError, TypeError, OSError)


def reindex(config: Config) -> tuple[int, list[str]]:
    """Returns the number of documents, and what could not be used. The old database is kept beside the new."""
    archive = Archive(config.archive)
    if not archive.is_present():
        raise ScanwardError(f"there is no archive at {archive.root}. Mount it, or check `archive` in the config.")
    archive.create()
    carry_over = _rescue(config, archive)
    fresh = config.database.with_suffix(".new")
    remove_database(fresh)
    with Store(fresh, write=True) as store, store.transaction():
        for tombstone in archive.read_tombstones():
            store.ledger.add_tombstone(*tombstone)
        count, problems = _index(store, archive)
        carry_over(store)
    if config.database.exists():
        os.replace(config.database, config.database.with_suffix(".old"))
    remove_database(config.database)
    put_in_place(fresh, config.database)
    return count, problems


def _index(store: Store, archive: Archive) -> tuple[int, list[str]]:
    known: dict[int, tuple[str, str]] = {}
    clashing, problems = [], []
    names = [name for name in archive.every_file() if name.endswith(".json")]
    # A crash during a rename leaves two sets of files, and the later one counts.
    for name in sorted(names, key=lambda name: archive.path(name).stat().st_mtime_ns):
        try:
            document, pages = _read(archive, name)
        except _UNREADABLE:
            problems.append(f"{name} is damaged or is no Scanward document, and was left out.")
            continue
        is_twin = document.id in known
        if known.setdefault(document.id, (document.sha256, document.received)) == (document.sha256, document.received):
            _add(store, archive, document, pages, name.removesuffix(".json"), is_stale=is_twin)
        else:
            clashing.append(name)
    for name in clashing:  # two archives were put together
        document, pages = _read(archive, name)
        _add(
            store,
            archive,
            replace(document, id=store.documents.next_id()),
            pages,
            name.removesuffix(".json"),
            is_stale=True,
        )
    return len(known) + len(clashing), problems


def _rescue(config: Config, archive: Archive) -> Callable[[Store], None]:
    """Write to the archive what only the old database knows. The result carries over what the archive never holds."""
    try:
        with Store(config.database, write=True) as old:
            present = {_identity(archive, name) for name in archive.every_file() if name.endswith(".json")}
            for document in old.documents.every():
                _rescue_document(old, archive, document, is_present=(document.id, document.sha256) in present)
            return partial(Store.take_over, rows=old.rows_to_hand_over())
    except TooNew:
        raise
    except (ScanwardError, sqlite3.DatabaseError):
        return lambda _: None  # a damaged database is what this is for


def _identity(archive: Archive, name: str) -> tuple[int, str] | None:
    try:
        document, _ = _read(archive, name)
    except _UNREADABLE:
        return None
    return document.id, document.sha256


def _rescue_document(old: Store, archive: Archive, document: Document, *, is_present: bool) -> None:
    files, is_filed = document.files, old.queue.is_filed(document.id)
    is_behind = document.state != "done" or not is_filed or old.queue.has_stage(document.id, "later")
    is_lost = not is_present and archive.path(files.original).exists() and not _identity(archive, files.json)
    if is_lost or (is_behind and _identity(archive, files.json) == (document.id, document.sha256)):
        archive.write_json(document, old.pages.records(document.id))
        if not is_filed and files.markdown:
            archive.path(files.markdown).unlink(missing_ok=True)  # so that it is filed anew


def _read(archive: Archive, name: str) -> tuple[Document, list[Page]]:
    data = from_json(archive.path(name).read_bytes())
    if data["format"] > FORMAT and "sha256" in data:
        raise TooNew(f"{name} was written by a newer Scanward. Upgrade Scanward.")
    return DOCUMENT.validate_python(data), [PAGE.validate_python(page) for page in data["pages"]]


def _add(store: Store, archive: Archive, document: Document, pages: list[Page], stem: str, *, is_stale: bool) -> None:
    files = document.files
    is_moved = stem != document.stem
    if is_moved:
        files = Files(files.original, f"{stem}.json", files.pdf and f"{stem}.pdf", files.markdown and f"{stem}.md")
    document = replace(document, files=files)
    store.documents.save(document)
    store.documents.hold_stem(document.id, stem)
    store.queue.set_rank(document.id, rank_of(document.id, len(pages)))
    store.pages.remove_after(document.id, len(pages))
    for page in pages:
        store.pages.save(document, page)
    is_unopened = document.state == "queued" and not document.deleted
    store.queue.set_task(document.id, "open" if is_unopened else None)
    is_incomplete = any(name and not archive.path(name).exists() for name in (files.pdf, files.markdown))
    if is_stale or is_moved or is_incomplete or document.state == "reading":
        store.queue.request_filing(document.id)
