"""What intake remembers: what each inbox path last held, the last message of each mailbox, and what was purged."""

import os
from pathlib import Path
from typing import NamedTuple

from scanward.daemon.db.database import Connection

_REFUSALS_SHOWN = 500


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

    def last_message(self, mailbox: str, validity: int) -> int:
        """The UID of the last message taken, or 0 if the server has numbered the folder anew."""
        return int(self._db.value("SELECT uid FROM mailboxes WHERE name = ? AND validity = ?", mailbox, validity) or 0)

    def set_last_message(self, mailbox: str, validity: int, uid: int) -> None:
        self._db.run("REPLACE INTO mailboxes VALUES (?, ?, ?)", mailbox, validity, uid)

    def add_refusal(self, name: str, reason: str) -> None:
        self._db.run("REPLACE INTO refusals (name, reason) VALUES (?, ?)", name, reason)

    def refusals(self) -> list[tuple[str, str]]:
        """The name and the reason of the latest files that were not taken."""
        return self._db.run("SELECT name, reason FROM refusals ORDER BY rowid DESC LIMIT ?", _REFUSALS_SHOWN).fetchall()

    def clear_refusals(self) -> None:
        """Those that did not fit the list are shown next."""
        shown = "SELECT rowid FROM refusals ORDER BY rowid DESC LIMIT ?"
        self._db.run(f"DELETE FROM refusals WHERE rowid IN ({shown})", _REFUSALS_SHOWN)

    def add_tombstone(self, id: int, sha256: str, deleted: str) -> None:
        self._db.run("REPLACE INTO tombstones VALUES (?, ?, ?)", id, sha256, deleted)

    def deleted_at(self, sha256: str) -> str | None:
        """When a document of this content was last deleted for good."""
        time: str | None = self._db.value("SELECT max(deleted) FROM tombstones WHERE sha256 = ?", sha256)
        return time
