"""Opening, migrating and locking the state."""

import fcntl
import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from scanward.daemon.errors import ScanwardError, TooNew
from scanward.migrations import NAMES, Database, migrations


class Connection:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self.raw = connection

    def run(self, sql: str, *values: Any) -> sqlite3.Cursor:
        return self.raw.execute(sql, values)

    def value(self, sql: str, *values: Any) -> Any:
        rows = self.run(sql, *values).fetchall()
        return rows[0][0] if rows else None

    def column(self, sql: str, *values: Any) -> list[Any]:
        return [row[0] for row in self.run(sql, *values)]

    @contextmanager
    def transaction(self, kind: str = "IMMEDIATE") -> Iterator[None]:
        """Never await inside one: the whole daemon shares the connection."""
        if self.raw.in_transaction:
            yield
            return
        self.raw.execute(f"BEGIN {kind}")
        try:
            yield
            self.raw.commit()
        except BaseException:
            self.raw.rollback()
            raise

    def snapshot(self, target: Path) -> None:
        with closing(sqlite3.connect(target)) as copy:
            self.raw.backup(copy)


def connect(path: Path, *, write: bool) -> Connection:
    """For reading, a database that does not exist yet is an empty one."""
    exists = os.path.exists(path)
    if not write and not exists and path.parent.exists() and not os.access(path.parent, os.X_OK):
        raise ScanwardError(f"you may not read {path.parent}. Join its group and log in again.")
    target = f"{path.as_uri()}?mode={'rwc' if write else 'ro'}" if write or exists else ":memory:"
    if exists and not write and not os.access(path.parent, os.W_OK) and not os.path.exists(f"{path}-wal"):
        target += "&immutable=1"  # SQLite would otherwise have to create the write-ahead log to read
    try:
        db = Database(sqlite3.connect(target, uri=True, timeout=10, isolation_level=None), execute_plugins=False)
        connection = Connection(db.conn)
        applied = connection.column("SELECT name FROM _sqlite_migrations") if db["_sqlite_migrations"].exists() else []
        if set(applied) - set(NAMES):
            raise TooNew(f"{path} was written by a newer Scanward. Upgrade Scanward, or restore a backup.")
        if write:
            db.enable_wal()
            connection.run("PRAGMA synchronous = FULL")
        if len(applied) < len(NAMES):
            if applied and not write:
                raise ScanwardError(f"{path} is from an older Scanward. Start the daemon once to upgrade it.")
            if applied:
                connection.snapshot(path.with_name(f"{path.name}.before-{NAMES[len(applied)]}"))
            if exists and not write:
                return connect(path.with_name("absent"), write=False)
            migrations.apply(db)
        connection.run("PRAGMA foreign_keys = ON")
    except sqlite3.OperationalError as error:
        raise ScanwardError(f"cannot open {path}: {error}. Check its permissions and the disk's free space.") from error
    except sqlite3.DatabaseError as error:
        raise ScanwardError(f"{path} is damaged: {error}. Run `scanward reindex` to rebuild it.") from error
    return connection


def remove_database(path: Path) -> None:
    for suffix in ("", "-wal", "-shm"):
        Path(f"{path}{suffix}").unlink(missing_ok=True)


@contextmanager
def state_lock(state: Path) -> Iterator[None]:
    """Whoever holds this writes. The kernel lets go of it however the process ends."""
    state.mkdir(parents=True, exist_ok=True, mode=0o750)
    with (state / "lock").open("a") as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise ScanwardError(f"Scanward is already running on {state}. Stop it first.") from None
        yield
