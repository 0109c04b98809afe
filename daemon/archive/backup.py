"""Backups. Each is a whole folder; files that did not change are hard links to the last one."""

import fcntl
import os
import shutil
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path

from scanward.daemon.archive.backup_copy import Copier
from scanward.daemon.archive.folder import Archive
from scanward.daemon.archive.names import ORIGINALS
from scanward.daemon.archive.presence import is_ahead_of, require_whole
from scanward.daemon.basics.files import PRIVATE_FOLDER, identity_of, sync
from scanward.daemon.config.settings import Config
from scanward.daemon.db.store import Store
from scanward.daemon.model.errors import Damaged, ScanwardError, UsageError

DATABASE, CONFIG = "scanward.db", "config.toml"
# Backups are ordered by the count in this file, since a name shows only what the clock said.
_NUMBER = "number"
_UNFINISHED, _LOCK = ".scanward-unfinished", ".scanward-lock"
_NAMES = "[0-9][0-9][0-9][0-9]-*Z"


@dataclass
class Result:
    """What a backup did."""

    folder: Path
    copied: int = 0
    unchanged: int = 0
    problems: list[str] = field(default_factory=list)


def backups_in(destination: Path) -> list[Path]:
    """The finished backups in a folder, oldest first."""
    folders = [folder for folder in destination.glob(_NAMES) if (folder / DATABASE).exists()]
    return sorted(folders, key=lambda folder: (_number_of(folder), folder))


def _number_of(backup: Path) -> int:
    with suppress(OSError, ValueError):
        return int((backup / _NUMBER).read_text())
    return 0


def back_up(config: Config, destination: Path) -> Result:
    """Add a backup and prune the oldest. The database's snapshot says what it holds, so the daemon may be working."""
    _check(config, destination)
    destination.mkdir(mode=PRIVATE_FOLDER, exist_ok=True)
    with (destination / _LOCK).open("a") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        work, earlier = destination / _UNFINISHED, backups_in(destination)
        shutil.rmtree(work, ignore_errors=True)
        work.mkdir()
        copier = Copier(Archive(config.archive), work / "archive", [each / "archive" for each in reversed(earlier)])
        try:
            _fill(config, work, copier, destination)
        except BaseException:
            shutil.rmtree(work, ignore_errors=True)
            raise
        (work / _NUMBER).write_text(str(max(map(_number_of, earlier), default=0) + 1))
        os.sync()
        folder = work.rename(destination / datetime.now(UTC).strftime("%Y-%m-%dT%H%M%S.%fZ"))
        sync(destination)
        result = Result(folder, copier.copied, copier.unchanged, copier.problems)
        if not copier.lacks_files:
            result.problems += _prune(earlier, config.upkeep.backup_keep - 1, Archive(folder / "archive"))
    return result


def _check(config: Config, destination: Path) -> None:
    require_whole(config)
    if not Archive(config.archive).is_present() or not config.database.exists():
        raise ScanwardError(
            "there is no archive or no database to back up. If only the database is gone, run `scanward reindex`."
        )
    forbidden = {identity_of(path) for path in (config.archive, *(inbox.path for inbox in config.inbox))} - {None}
    real = destination.resolve()
    if any(identity_of(folder) in forbidden for folder in (real, *real.parents)):
        raise UsageError("a backup belongs outside the archive and the inboxes.")
    if not destination.parent.is_dir():
        raise ScanwardError(f"{destination.parent} does not exist. Mount the disk, or create that folder.")


def _fill(config: Config, work: Path, copier: Copier, destination: Path) -> None:
    archive = Archive(config.archive)
    if config.file:
        shutil.copy(config.file, work / CONFIG)
    # Listed before the snapshot, so that what the daemon files meanwhile is not taken for the owner's.
    names = list(archive.every_file(with_hidden=True, apart_from=[destination, config.state]))
    try:
        with Store(config.database) as live:
            if damage := live.connection.damage():
                raise Damaged(f"the database is damaged: {damage}.")
            if live.documents.is_empty() and is_ahead_of(archive, live):
                raise Damaged("the database knows none of the archive's documents.")
            live.connection.snapshot(work / DATABASE)
            with Store(work / DATABASE, write=True) as snapshot, snapshot.transaction():
                copier.copy_all(snapshot, live, names)
    except Damaged as error:
        raise ScanwardError(
            f"{error} No backup was made, and none was pruned. Run `scanward verify --repair`."
        ) from error


def _prune(earlier: list[Path], keep: int, newest: Archive) -> list[str]:
    """A backup stays while it has the last copy of an original that the owner never deleted."""
    accounted_for = {path.stem for path in newest.path(ORIGINALS).iterdir()}
    accounted_for |= {each.sha256 for each in newest.read_tombstones()}
    problems = []
    for age, old in enumerate(reversed(earlier)):
        last_copies = {path.stem for path in old.glob(f"archive/{ORIGINALS}/*")} - accounted_for
        accounted_for |= last_copies
        if age < keep:
            continue
        if last_copies:
            problems.append(f"{old} is kept, since it holds {len(last_copies)} originals that the archive has lost.")
        else:
            (old / DATABASE).unlink()  # so that what a crash leaves of it is not taken for a backup
            shutil.rmtree(old)
    return problems
