"""Taking files out of a backup: all of them, or the originals that have gone bad."""

import os
from pathlib import Path, PurePosixPath

from scanward.daemon.archive.backup import DATABASE, backups_in
from scanward.daemon.archive.folder import Archive
from scanward.daemon.archive.names import ORIGINALS
from scanward.daemon.archive.ownership import name_for_copy
from scanward.daemon.archive.presence import forget_latest, note_archive_in_use, restore_markers
from scanward.daemon.archive.reindex import reindex
from scanward.daemon.basics.files import PRIVATE_FOLDER, SCRATCH_NAMES, copy_into_place, put_in_place, sha256_of
from scanward.daemon.config.settings import Config
from scanward.daemon.db.database import remove_database
from scanward.daemon.db.store import Store
from scanward.daemon.model.errors import ScanwardError, UsageError

_CHUNK = 1 << 20


def restore(config: Config, source: Path) -> Path:
    """Returns the backup that was used. The caller holds the state lock.

    A restore that broke off goes on where it was, and leaves alone what has been changed since.
    """
    folder = source if (source / DATABASE).exists() else next(reversed(backups_in(source)), None)
    if folder is None:
        raise UsageError(f"{source} holds no backup. Name the folder that `scanward backup` wrote to.")
    archive, markers = Archive(config.archive), restore_markers(config)
    with Store(config.database) as current:
        was_used = not current.documents.is_empty()
    if not any(marker.exists() for marker in markers) and (was_used or any(archive.every_file())):
        raise ScanwardError(
            f"a restore never overwrites. Move {config.archive} and {config.database} away, or configure other paths."
        )
    fresh = _upgraded_copy(folder / DATABASE, config.database.with_suffix(".restored"))
    config.archive.mkdir(mode=PRIVATE_FOLDER, parents=True, exist_ok=True)
    for marker in markers:
        marker.parent.mkdir(parents=True, exist_ok=True)
        marker.touch()
    os.sync()
    _copy_missing(folder / "archive", archive)
    archive.create()
    forget_latest(archive)
    if was_used:
        remove_database(fresh)
        reindex(config)
    else:
        remove_database(config.database)
        put_in_place(fresh, config.database)
    note_archive_in_use(config)
    for marker in markers:
        marker.unlink()
    return folder


def _upgraded_copy(database: Path, target: Path) -> Path:
    """A backup that is too new or damaged is refused before anything else is written."""
    remove_database(target)
    with Store(database) as stored:
        if damage := stored.connection.damage():
            raise ScanwardError(f"{database} is damaged: {damage}. Name an earlier backup.")
        stored.connection.snapshot(target)
    return target


def _copy_missing(source: Path, archive: Archive) -> None:
    """Modes come from the new place, not from the backup's disk."""
    for leftover in archive.root.rglob(SCRATCH_NAMES):
        leftover.unlink()
    for path in sorted(source.rglob("*")):
        target = archive.root / path.relative_to(source)
        if path.is_file() and (not os.path.lexists(target) or _is_cut_off_copy(target, path)):
            copy_into_place(path, target)


def _is_cut_off_copy(copy: Path, whole: Path) -> bool:
    if not copy.is_file() or copy.stat().st_size >= whole.stat().st_size:
        return False
    with copy.open("rb") as start, whole.open("rb") as full:
        return all(chunk == full.read(len(chunk)) for chunk in iter(lambda: start.read(_CHUNK), b""))


def mend_originals(archive: Archive, names: list[str], source: Path) -> list[str]:
    """Take those of `names` that are originals from the newest backup that has them whole. Returns the mended."""
    backups = [source] if (source / DATABASE).exists() else backups_in(source)[::-1]
    mended = []
    for name in (name for name in names if name.startswith(f"{ORIGINALS}/")):
        copies = (backup / "archive" / name for backup in backups)
        sha256 = PurePosixPath(name).stem
        if sound := next((copy for copy in copies if copy.is_file() and sha256_of(copy) == sha256), None):
            if os.path.lexists(archive.path(name)):  # the owner may have annotated it
                put_in_place(archive.path(name), archive.path(name_for_copy(archive, name, f"{ORIGINALS}/{sha256}")))
            copy_into_place(sound, archive.path(name))
            mended.append(name)
    return mended
