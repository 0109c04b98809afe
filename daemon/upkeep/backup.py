"""Backups and restoring. Each backup is a whole folder; files that did not change are hard links to the last one."""

import fcntl
import os
import shutil
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, date, datetime
from pathlib import Path

from scanward.daemon.config import Config
from scanward.daemon.errors import ScanwardError, UsageError
from scanward.daemon.files import put_in_place, sha256_of, sync, write_text
from scanward.daemon.filing.archive import Archive
from scanward.daemon.records import Document
from scanward.daemon.serial import document_json
from scanward.daemon.store import Store
from scanward.daemon.store.database import remove_database

DATABASE, CONFIG = "scanward.db", "config.toml"
_UNFINISHED, _LOCK = ".scanward-unfinished", ".scanward-lock"
_CHECK_ONE_IN = 30
_NAMES = "[0-9][0-9][0-9][0-9]-*Z"


@dataclass
class Result:
    folder: Path
    copied: int = 0
    unchanged: int = 0
    problems: list[str] = field(default_factory=list)


def backups_in(destination: Path) -> list[Path]:
    return sorted(folder for folder in destination.glob(_NAMES) if (folder / DATABASE).exists())


def back_up(config: Config, destination: Path) -> Result:
    """The database's snapshot says what the backup holds, which keeps it consistent while the daemon works."""
    archive = Archive(config.archive)
    if not archive.is_present() or not config.database.exists():
        raise ScanwardError(
            "there is no archive or no database to back up. If only the database is gone, run `scanward reindex`."
        )
    if any(
        destination.resolve().is_relative_to(each.resolve())
        for each in (config.archive, *(i.path for i in config.inbox))
    ):
        raise UsageError("a backup belongs outside the archive and the inboxes.")
    if not destination.parent.is_dir():
        raise ScanwardError(f"{destination.parent} does not exist. Mount the disk, or create that folder.")
    destination.mkdir(exist_ok=True)
    with (destination / _LOCK).open("a") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        work = destination / _UNFINISHED
        shutil.rmtree(work, ignore_errors=True)
        result = Result(destination / datetime.now(UTC).strftime("%Y-%m-%dT%H%M%S.%fZ"))
        _Copier(config, work, next(reversed(backups_in(destination)), None), result).run()
        os.sync()
        work.rename(result.folder)
        sync(destination)
        # An older backup may be the only place left that holds what is missing now.
        for old in [] if result.problems else backups_in(destination)[: -config.upkeep.backup_keep]:
            shutil.rmtree(old)
    return result


class _Copier:
    def __init__(self, config: Config, work: Path, previous: Path | None, result: Result) -> None:
        self._config, self._work, self._result = config, work, result
        self._source, self._target = Archive(config.archive), Archive(work / "archive")
        self._previous = previous and previous / "archive"

    def run(self) -> None:
        self._target.create()
        if self._config.file:
            shutil.copy(self._config.file, self._work / CONFIG)
        for tombstone in self._source.tombstones.glob("*"):
            self._copy(str(tombstone.relative_to(self._source.root)))
        with Store(self._config.database) as live:
            live.connection.snapshot(self._work / DATABASE)
            with Store(self._work / DATABASE, write=True) as snapshot, snapshot.transaction():
                for document in snapshot.documents.every():
                    self._copy_document(document, snapshot, live)

    def _copy_document(self, document: Document, snapshot: Store, live: Store) -> None:
        files, id = document.files, document.id
        if not self._copy(files.original, document.sha256) and not document.deleted:
            self._result.problems.append(
                f"{files.original} is missing or damaged in the archive. Run `scanward verify`."
            )
        is_whole = all([self._copy(name) for name in (files.pdf, files.markdown, files.json) if name])  # noqa: C419
        is_settled = document.state in ("done", "failed") and snapshot.queue.is_filed(id) and live.queue.is_filed(id)
        if not (is_whole and is_settled and document in live.documents.with_hash(document.sha256)):
            json = self._target.path(files.json)
            json.parent.mkdir(parents=True, exist_ok=True)
            json.unlink(missing_ok=True)  # it may be a link into the last backup
            write_text(json, document_json(document, snapshot.pages.records(id)))
            snapshot.queue.request_filing(id)

    def _copy(self, name: str, sha256: str | None = None) -> bool:
        """An original never changes, so the last backup's sound copy serves even if the archive's has gone bad."""
        source, target = self._source.path(name), self._target.path(name)
        if target.exists():
            return True
        target.parent.mkdir(parents=True, exist_ok=True)
        with suppress(OSError):
            if self._previous and _still_serves(self._previous / name, source, sha256):
                os.link(self._previous / name, target)
                self._result.unchanged += 1
                return True
        try:
            shutil.copy2(source, target)
        except FileNotFoundError:
            return False
        self._result.copied += 1
        if sha256 and sha256_of(target) != sha256:
            target.unlink()
        return target.exists()


def _still_serves(kept: Path, source: Path, sha256: str | None) -> bool:
    """All backups share one copy of an original, so a share of those copies is hashed each day."""
    is_same = source.exists() and _signature(kept) == _signature(source)
    if sha256 and (not is_same or (int(sha256[:4], 16) + date.today().toordinal()) % _CHECK_ONE_IN == 0):
        return sha256_of(kept) == sha256
    return is_same


def _signature(path: Path) -> tuple[int, int]:
    stat = path.stat()
    return stat.st_size, stat.st_mtime_ns


def restore(config: Config, source: Path) -> Path:
    """Returns the backup that was used. The caller holds the state lock."""
    folder = source if (source / DATABASE).exists() else next(reversed(backups_in(source)), None)
    if folder is None:
        raise UsageError(f"{source} holds no backup. Name the folder that `scanward backup` wrote to.")
    archive, marker = Archive(config.archive), config.state / "restoring"
    with Store(config.database) as current:
        if not marker.exists() and (not current.documents.is_empty() or any(archive.every_file())):
            raise ScanwardError(
                f"a restore never overwrites. Move {config.archive} and {config.database} away, "
                "or configure other paths."
            )
    marker.touch()
    for path in (folder / "archive").rglob("*"):
        if path.is_file():  # modes come from the new place, not from the backup's disk
            (target := config.archive / path.relative_to(folder / "archive")).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, target)
    archive.create()
    os.sync()
    shutil.copyfile(folder / DATABASE, fresh := config.database.with_suffix(".new"))
    with Store(fresh, write=True):
        pass  # refuses a newer backup, and migrates an older one
    remove_database(config.database)
    put_in_place(fresh, config.database)
    marker.unlink()
    return folder
