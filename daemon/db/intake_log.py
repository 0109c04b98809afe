"""What intake remembers: what each inbox path last held, the last message of each mailbox, and what was purged."""

import os
from pathlib import Path
from typing import NamedTuple

from scanward.daemon.db.database import Connection
from scanward.daemon.model.document import Tombstone

_SHOWN = "FROM refusals WHERE ?1 IS NULL OR user IN ('', ?1) ORDER BY rowid DESC LIMIT 500"


class Signature(NamedTuple):
    """What tells one version of an inbox file from the next."""

    size: int
    modified: int
    changed: int

    @classmethod
    def of(cls, stat: os.stat_result) -> "Signature":
        """A scanner's clock can be off by centuries, which SQLite's integers would not hold."""
        return cls(stat.st_size, stat.st_mtime_ns % 2**63, stat.st_ctime_ns % 2**63)

    def has_same_content(self, other: "Signature") -> bool:
        """Judged by size and time of writing, which a rename or a chmod leaves alone."""
        return self.size == other.size and self.modified == other.modified


class Seen(NamedTuple):
    """An inbox file as it was taken, and the original that it became."""

    signature: Signature
    original: str


class Mark(NamedTuple):
    """How far a mailbox has been read under one numbering. Mail from before the day that it `started` is not wanted."""

    validity: int
    uid: int
    started: str | None


class IntakeLog:
    """By this, nothing is taken in twice."""

    def __init__(self, connection: Connection) -> None:
        self._db = connection

    def seen_at(self, path: Path) -> Seen | None:
        sql = "SELECT size, modified, changed, original FROM inbox_files WHERE path = ?"
        rows = self._db.run(sql, os.fsencode(path)).fetchall()
        if not rows:
            return None
        size, modified, changed, original = rows[0]
        return Seen(Signature(size, modified, changed), original)

    def remember(self, path: Path, seen: Seen) -> None:
        self._db.run(
            "REPLACE INTO inbox_files VALUES (?, ?, ?, ?, ?)", os.fsencode(path), *seen.signature, seen.original
        )

    def mark_of(self, mailbox: str) -> Mark | None:
        rows = self._db.run("SELECT validity, uid, started FROM mailboxes WHERE name = ?", mailbox).fetchall()
        return Mark(*rows[0]) if rows else None

    def set_mark(self, mailbox: str, mark: Mark) -> None:
        self._db.run("REPLACE INTO mailboxes (name, validity, uid, started) VALUES (?, ?, ?, ?)", mailbox, *mark)

    def add_refusal(self, name: str, reason: str, user: str | None) -> None:
        self._db.run("REPLACE INTO refusals VALUES (?, ?, ?)", name, reason, user or "")

    def refusals(self, user: str | None) -> list[tuple[str, str]]:
        """The name and the reason of the latest files that were not taken: the household's, and a user's."""
        return self._db.run(f"SELECT name, reason {_SHOWN}", user).fetchall()

    def clear_refusals(self, user: str | None) -> None:
        """Those that did not fit the list are shown next."""
        self._db.run(f"DELETE FROM refusals WHERE rowid IN (SELECT rowid {_SHOWN})", user)

    def add_tombstone(self, tombstone: Tombstone) -> None:
        self._db.run("REPLACE INTO tombstones VALUES (?, ?, ?, ?, ?)", *tombstone)

    def tombstones(self, sha256: str) -> list[Tombstone]:
        """Those of some content, the latest last."""
        rows = self._db.run("SELECT * FROM tombstones WHERE sha256 = ? ORDER BY deleted", sha256)
        return [Tombstone(*row) for row in rows]
