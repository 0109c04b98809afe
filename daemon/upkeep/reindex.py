"""Rebuilding the database from the archive. The caller holds the state lock."""

import os
import sqlite3
from dataclasses import replace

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


def reindex(config: Config) -> tuple[int, list[str]]:
    """Returns the number of documents, and what could not be used. The old database is kept beside the new."""
    archive, problems = Archive(config.archive), []
    if not archive.is_present():
        raise ScanwardError(f"there is no archive at {archive.root}. Mount it, or check `archive` in the config.")
    archive.create()
    _save_what_only_the_database_knows(config, archive)
    fresh = config.database.with_suffix(".new")
    remove_database(fresh)
    ids = set()
    with Store(fresh, write=True) as store, store.transaction():
        for tombstone in archive.read_tombstones():
            store.ledger.add_tombstone(*tombstone)
        names = [name for name in archive.every_file() if name.endswith(".json")]
        # A crash during a rename leaves two sets of files, and the later one counts.
        for name in sorted(names, key=lambda name: archive.path(name).stat().st_mtime_ns):
            try:
                document, pages = _read(archive, name)
            except (ValueError, KeyError, TypeError, OSError):
                problems.append(f"{name} is not a Scanward document, and was left out.")
                continue
            _add(store, archive, document, pages, name.removesuffix(".json"), is_twin=document.id in ids)
            ids.add(document.id)
    if config.database.exists():
        os.replace(config.database, config.database.with_suffix(".old"))
    remove_database(config.database)
    put_in_place(fresh, config.database)
    return len(ids), problems


def _save_what_only_the_database_knows(config: Config, archive: Archive) -> None:
    try:
        with Store(config.database, write=True) as old:
            for document in old.documents.every():
                is_behind = (
                    document.state != "done"
                    or not old.queue.is_filed(document.id)
                    or old.queue.has_stage(document.id, "later")
                )
                if is_behind and archive.path(document.files.json).exists():
                    archive.write_json(document, old.pages.records(document.id))
                    if not old.queue.is_filed(document.id) and document.files.markdown:
                        archive.path(document.files.markdown).unlink(missing_ok=True)  # so that it is filed anew
    except TooNew:
        raise
    except (ScanwardError, sqlite3.DatabaseError):
        pass  # a damaged database is what this is for


def _read(archive: Archive, name: str) -> tuple[Document, list[Page]]:
    data = from_json(archive.path(name).read_bytes())
    if data["format"] > FORMAT and "sha256" in data:
        raise TooNew(f"{name} was written by a newer Scanward. Upgrade Scanward.")
    return DOCUMENT.validate_python(data), [PAGE.validate_python(page) for page in data["pages"]]


def _add(store: Store, archive: Archive, document: Document, pages: list[Page], stem: str, *, is_twin: bool) -> None:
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
    if is_twin or is_moved or is_incomplete or document.state == "reading":
        store.queue.request_filing(document.id)
