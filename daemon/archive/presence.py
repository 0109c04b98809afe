"""Whether the archive and the database belong together, and are both there, when the daemon starts."""

from contextlib import suppress
from pathlib import Path

from scanward.daemon.archive.folder import OWN_FOLDER, Archive
from scanward.daemon.config.settings import Config
from scanward.daemon.db.store import Store
from scanward.daemon.model.document import Document
from scanward.daemon.model.errors import ScanwardError

_IN_USE = "archive-in-use"
_RESTORING = "restoring"


def had_archive(config: Config) -> bool:
    """Whether this state folder has been used with the archive, so that its absence is no fresh start."""
    with suppress(FileNotFoundError):
        return (config.state / _IN_USE).read_bytes() == bytes(config.archive)
    return False


def note_archive_in_use(config: Config) -> None:
    marker = config.state / _IN_USE
    if not marker.exists() or marker.read_bytes() != bytes(config.archive):
        marker.write_bytes(bytes(config.archive))


def restore_markers(config: Config) -> list[Path]:
    """The files that exist while a restore is unfinished. Either alone may be lost with its disk."""
    return [config.state / _RESTORING, config.archive / OWN_FOLDER / _RESTORING]


def require_whole(config: Config) -> None:
    """Refuse to work on what a restore left unfinished."""
    if any(marker.exists() for marker in restore_markers(config)):
        raise ScanwardError("a restore broke off, so the archive is not whole. Run `scanward restore` again to finish.")


def _latest(archive: Archive) -> Path:
    return archive.root / OWN_FOLDER / "latest"


def note_latest(archive: Archive, document: Document) -> None:
    """Record the last document filed, by which an older copy of the database is known."""
    edited, revision = document.age
    _latest(archive).write_text(f"{document.id} {revision} {edited}", encoding="utf-8")


def forget_latest(archive: Archive) -> None:
    _latest(archive).unlink(missing_ok=True)


def is_ahead_of(archive: Archive, store: Store) -> bool:
    """Whether the archive holds documents or changes that the database does not."""
    if store.documents.is_empty():
        has_unknown_tombstones = any(not store.intake_log.tombstones(each.sha256) for each in archive.read_tombstones())
        return has_unknown_tombstones or any(name.endswith(".json") for name in archive.every_file())
    with suppress(OSError, ValueError):
        id, revision, edited = _latest(archive).read_text(encoding="utf-8").split(" ")
        if store.documents.exists(int(id)):
            return store.documents.get(int(id)).age < (edited, int(revision))
        return int(id) >= store.documents.next_id()
    return False
