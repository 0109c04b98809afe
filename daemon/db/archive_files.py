"""What each document holds in the archive: names, originals, and the hashes of the files written for it."""

import json
from collections.abc import Iterable
from pathlib import PurePosixPath

from scanward.daemon.db.database import LISTED, Connection


class ArchiveFiles:
    """A stem is a path without its suffix. A document holds two during a rename."""

    def __init__(self, connection: Connection) -> None:
        self._db = connection

    def holder_of(self, stem: str) -> int | None:
        """The document that holds a stem, in any letter case."""
        holder: int | None = self._db.value("SELECT document FROM stems WHERE folded = ?", stem.casefold())
        return holder

    def stems(self, id: int) -> list[str]:
        return self._db.column("SELECT stem FROM stems WHERE document = ?", id)

    def every_stem(self) -> set[str]:
        return set(self._db.column("SELECT stem FROM stems"))

    def stems_by_document(self) -> dict[int, list[str]]:
        found: dict[int, list[str]] = {}
        for id, stem in self._db.run("SELECT document, stem FROM stems"):
            found.setdefault(id, []).append(stem)
        return found

    def hold_stem(self, id: int, stem: str) -> None:
        """Reserve a stem, unless another document has it."""
        self._db.run(
            "INSERT INTO stems VALUES (?1, ?2, ?3) ON CONFLICT DO UPDATE SET stem = ?2 WHERE document = ?3",
            *(stem.casefold(), stem, id),
        )

    def release_other_stems(self, id: int, kept: str) -> None:
        self._db.run("DELETE FROM stems WHERE document = ? AND stem != ?", id, kept)

    def originals(self, id: int) -> dict[str, str]:
        """The paths of a document's originals, by their hashes."""
        return dict(self._db.run("SELECT sha256, name FROM originals WHERE document = ?", id))

    def holders(self, sha256: str, limit: int = -1) -> list[int]:
        """List the documents that hold an original, whoever owns them."""
        return self._db.column("SELECT document FROM originals WHERE sha256 = ? ORDER BY 1 LIMIT ?", sha256, limit)

    def every_original(self) -> dict[str, str]:
        return dict(self._db.run("SELECT sha256, name FROM originals"))

    def hold_original(self, id: int, name: str) -> None:
        self._db.run("INSERT OR IGNORE INTO originals VALUES (?, ?, ?)", PurePosixPath(name).stem, id, name)

    def release_originals(self, id: int) -> None:
        self._db.run("DELETE FROM originals WHERE document = ?", id)

    def written(self, id: int) -> dict[str, str]:
        """The hashes of what Scanward wrote for a document, each with its kind: pdf, md or json."""
        return dict(self._db.run("SELECT sha256, kind FROM written WHERE document = ?", id))

    def add_written(self, id: int, hashes: dict[str, str]) -> None:
        """Record files, by kind, before they are put in place."""
        with self._db.transaction():
            for kind, sha256 in hashes.items():
                self._db.run("INSERT OR IGNORE INTO written VALUES (?, ?, ?)", id, sha256, kind)

    def set_written(self, id: int, hashes: dict[str, str]) -> None:
        """Record files, and forget those that they replaced."""
        self._db.run("DELETE FROM written WHERE document = ?", id)
        self.add_written(id, hashes)

    def forget_written(self, id: int, hashes: Iterable[str]) -> None:
        """Forget files that are gone from the archive."""
        self._db.run(f"DELETE FROM written WHERE document = ? AND sha256 IN {LISTED}", id, json.dumps(list(hashes)))
