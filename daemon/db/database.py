"""Opening, migrating and locking the state."""

import os
import sqlite3
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from itertools import chain
from pathlib import Path
from typing import Any

from pydantic_core import from_json

from scanward.daemon.basics.files import Identity, identity_of, put_in_place
from scanward.daemon.model.errors import Damaged, ScanwardError, TooNew, Unavailable
from scanward.migrations import NAMES, Database, migrations

# SQL for a list of any length, whose value is given as JSON.
LISTED = "(SELECT value FROM json_each(?))"
# Strict tables came with this version.
_OLDEST_SQLITE = (3, 37)
_BUSY_SECONDS = 10
_SUFFIXES = ("", "-wal", "-shm")


class Connection:
    """One connection. For reading, a database that does not exist yet is an empty one."""

    def __init__(self, path: Path, *, write: bool) -> None:
        self.path = path
        self.tables = _connect(path, write=write)
        self._files = self._identities() if write else None

    @property
    def raw(self) -> sqlite3.Connection:
        return self.tables.conn

    @property
    def is_writable(self) -> bool:
        """Whether this is the writer's connection, or a reader's own upgraded copy, which has no file."""
        return self._files is not None or not self.raw.execute("PRAGMA database_list").fetchone()[2]

    def run(self, sql: str, *values: Any) -> sqlite3.Cursor:
        return self.raw.execute(sql, values)

    def value(self, sql: str, *values: Any) -> Any:
        """The first column of the first row, or None."""
        rows = self.run(sql, *values).fetchall()
        return rows[0][0] if rows else None

    def column(self, sql: str, *values: Any) -> list[Any]:
        """The first column of every row."""
        return [row[0] for row in self.run(sql, *values)]

    def gather(self, sql: str, batches: list[tuple[Any, ...]]) -> list[int]:
        """The numbers of a query that gives one JSON array, for several sets of values.

        The daemon gives each set a core of its own. Single rows would be slower, since each takes Python's lock.
        """

        def run_apart(values: tuple[Any, ...]) -> str:
            with closing(sqlite3.connect(f"{self.path.as_uri()}?mode=ro", uri=True)) as reader:
                return str(reader.execute(sql, values).fetchone()[0])

        if len(batches) > 1 and self._files == self._identities() and not self.raw.in_transaction:
            with ThreadPoolExecutor(len(batches)) as threads:
                arrays = list(threads.map(run_apart, batches))
        else:
            arrays = [self.value(sql, *values) for values in batches]
        return list(chain.from_iterable(map(from_json, arrays)))

    @contextmanager
    def transaction(self, kind: str = "IMMEDIATE") -> Iterator[None]:
        """All of the body's writes or none. Never await inside one: the whole daemon shares the connection."""
        if self.raw.in_transaction:
            yield
            return
        self.require_in_place()
        self.raw.execute(f"BEGIN {kind}")  # sqlite-utils' own begins deferred, and then cannot wait for the lock
        try:
            yield
            self.raw.commit()
        except BaseException:
            self.raw.rollback()
            raise

    def snapshot(self, target: Path) -> None:
        """Copy the database as it is now."""
        _copy(self.raw, target)

    def damage(self) -> str | None:
        """What SQLite finds wrong with the database, if anything."""
        try:
            result = self.value("PRAGMA integrity_check(1)")
        except sqlite3.DatabaseError as error:
            return str(error)
        return None if result == "ok" else " ".join(result.split())

    def require_in_place(self) -> None:
        """Raise if the files that this connection writes to have been deleted or replaced."""
        if self._files not in (None, self._identities()):
            raise Unavailable(
                f"the database {self.path} was deleted or replaced while it was in use, so Scanward stops. "
                "Its next start brings the database up to date from the archive."
            )

    def close(self) -> None:
        """Close the connection. The write-ahead log of a database that was replaced would damage the new one."""
        found = self._identities() if self._files else []
        self.tables.close()
        if self._files and found[0] != self._files[0]:
            for suffix, own, there in zip(_SUFFIXES, self._files, found, strict=True):
                if own == there:
                    Path(f"{self.path}{suffix}").unlink(missing_ok=True)

    def _identities(self) -> list[Identity | None]:
        return [identity_of(f"{self.path}{suffix}") for suffix in _SUFFIXES]


def _connect(path: Path, *, write: bool) -> Database:
    if sqlite3.sqlite_version_info < _OLDEST_SQLITE:
        raise ScanwardError(
            f"this Python has SQLite {sqlite3.sqlite_version}, and Scanward needs 3.37 or later. "
            "Upgrade the system, or install with `uv tool install --managed-python`."
        )
    try:
        raw = sqlite3.connect(_address(path, write=write), uri=True, timeout=_BUSY_SECONDS, isolation_level=None)
        return _migrated(Database(raw, execute_plugins=False), path, write=write)
    except sqlite3.OperationalError as error:
        raise ScanwardError(f"cannot open {path}: {error}. Check its permissions and the disk's free space.") from error
    except sqlite3.DatabaseError as error:
        raise Damaged(f"{path} is damaged: {error}. Run `scanward reindex` to rebuild it.") from error


def _address(path: Path, *, write: bool) -> str:
    if write:
        return f"{path.as_uri()}?mode=rwc"
    if not os.path.exists(path):
        if path.parent.exists() and not os.access(path.parent, os.X_OK):
            raise ScanwardError(f"you may not read {path.parent}. Join its group and log in again.")
        return ":memory:"
    if not os.access(path.parent, os.W_OK) and not os.path.exists(f"{path}-wal"):
        return f"{path.as_uri()}?mode=ro&immutable=1"  # SQLite would otherwise have to create the write-ahead log
    return f"{path.as_uri()}?mode=ro"


def _migrated(db: Database, path: Path, *, write: bool) -> Database:
    applied = [step.name for step in migrations.applied(db)]
    if set(applied) - set(NAMES):
        raise TooNew(f"{path} was written by a newer Scanward. Upgrade Scanward, or restore a backup.")
    if write:
        db.enable_wal()
        db.execute("PRAGMA synchronous = FULL")
        db.execute("PRAGMA secure_delete = ON")
    if len(applied) < len(NAMES):
        if not write:
            # A reader may not change the file, so it upgrades a temporary copy.
            copy = sqlite3.connect("", isolation_level=None)
            db.conn.backup(copy)
            db.close()
            db = Database(copy, execute_plugins=False)
        elif applied:
            _copy(db.conn, path.with_name(f"{path.name}.before-{NAMES[len(applied)]}"))
        migrations.apply(db)
    db.execute("PRAGMA foreign_keys = ON")
    db.execute("SELECT count(*) FROM sqlite_master").fetchall()  # this opens the write-ahead log
    return db


def _copy(source: sqlite3.Connection, target: Path) -> None:
    """The copy gets its name only once it is whole."""
    partial = target.with_name(f"{target.name}.part")
    remove_database(partial)
    with closing(sqlite3.connect(partial)) as copy:
        copy.execute("PRAGMA journal_mode = OFF")
        source.backup(copy)
    put_in_place(partial, target)


def remove_database(path: Path) -> None:
    """Delete a database with its write-ahead log."""
    for suffix in _SUFFIXES:
        Path(f"{path}{suffix}").unlink(missing_ok=True)


def remove_copies_before(path: Path, moment: float) -> None:
    """Delete the copies of a database that an upgrade or a reindex left, since they hold what was purged later."""
    for copy in (path.with_suffix(".old"), *path.parent.glob(f"{path.name}.before-*")):
        if copy.exists() and copy.stat().st_ctime < moment:
            remove_database(copy)
