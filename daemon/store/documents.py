"""Documents, and the names that their files hold."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

from scanward.daemon.errors import NotFound
from scanward.daemon.records import Document
from scanward.daemon.serial import DOCUMENT
from scanward.daemon.store.database import Connection

_LARGEST_ID = 2**63 - 1


@dataclass(frozen=True)
class Filter:
    """Dates are a document's own, or else the day it was received. They may be cut short, as in 2026-03."""

    state: str | None = None
    verdict: str | None = None
    label: str | None = None
    since: str | None = None
    until: str | None = None
    trash: bool = False

    def sql(self, verdict: str) -> tuple[str, list[str]]:
        clauses = {
            "d.state = ?": self.state,
            verdict: self.verdict,
            "EXISTS (SELECT 1 FROM labels WHERE label = ? AND document = d.id)": self.label and self.label.casefold(),
            "d.day >= ?": self.since,
            "d.day <= ? || '~'": self.until,
        }
        used = {clause: value for clause, value in clauses.items() if value}
        return " AND ".join([f"d.deleted IS {'NOT ' if self.trash else ''}NULL", *used]), list(used.values())


class Documents:
    def __init__(self, connection: Connection) -> None:
        self._db = connection

    def next_id(self) -> int:
        latest = self._db.value("SELECT seq FROM sqlite_sequence WHERE name = 'documents'") or 0
        return int(max(latest, self._db.value("SELECT max(id) FROM tombstones") or 0)) + 1

    def save(self, document: Document) -> None:
        with self._db.transaction():
            self._db.run(
                """INSERT INTO documents (id, sha256, state, day, deleted) VALUES (?, ?, ?, ?, ?)
                ON CONFLICT DO UPDATE SET state = excluded.state, day = excluded.day, deleted = excluded.deleted""",
                *(
                    document.id,
                    document.sha256,
                    document.state,
                    document.date or document.received[:10],
                    document.deleted,
                ),
            )
            self._db.run(
                "REPLACE INTO document_records VALUES (?, ?)", document.id, DOCUMENT.dump_json(document).decode()
            )
            for label in document.labels:
                self._db.run("INSERT OR IGNORE INTO labels VALUES (?, ?)", label.casefold(), document.id)

    def get(self, id: int) -> Document:
        record = abs(id) < _LARGEST_ID and self._db.value("SELECT record FROM document_records WHERE document = ?", id)
        if not record:
            raise NotFound(f"there is no document {id}. `scanward list` shows them.")
        return DOCUMENT.validate_json(record)

    def remove(self, id: int) -> None:
        self._db.run("DELETE FROM documents WHERE id = ?", id)

    def with_hash(self, sha256: str) -> list[Document]:
        return [self.get(id) for id in self._db.column("SELECT id FROM documents WHERE sha256 = ? ORDER BY id", sha256)]

    def newest(self, wanted: Filter, limit: int, before: int | None = None) -> list[Document]:
        where, values = wanted.sql("EXISTS (SELECT 1 FROM pages WHERE verdict = ? AND document = d.id)")
        sql = f"SELECT id FROM documents d WHERE id < ? AND {where} ORDER BY id DESC LIMIT ?"
        return [self.get(id) for id in self._db.column(sql, min(before or _LARGEST_ID, _LARGEST_ID), *values, limit)]

    def every(self) -> Iterator[Document]:
        for id in self._db.column("SELECT id FROM documents ORDER BY id"):
            with suppress(NotFound):  # the trash was emptied meanwhile
                yield self.get(id)

    def deleted_before(self, time: str) -> list[Document]:
        return [self.get(id) for id in self._db.column("SELECT id FROM documents WHERE deleted <= ?", time)]

    def is_empty(self) -> bool:
        return not self._db.value("SELECT 1 FROM documents LIMIT 1")

    def counts(self) -> dict[str, int]:
        rows = self._db.run("SELECT state, count(*) FROM documents WHERE deleted IS NULL GROUP BY state")
        return dict.fromkeys(("queued", "reading", "done", "failed"), 0) | dict(rows.fetchall())

    def holder_of(self, stem: str) -> int | None:
        holder: int | None = self._db.value("SELECT document FROM stems WHERE folded = ?", stem.casefold())
        return holder

    def stems(self, id: int) -> list[str]:
        return self._db.column("SELECT stem FROM stems WHERE document = ?", id)

    def hold_stem(self, id: int, stem: str) -> None:
        self._db.run("INSERT OR IGNORE INTO stems VALUES (?, ?, ?)", stem.casefold(), stem, id)

    def release_other_stems(self, id: int, kept: str) -> None:
        self._db.run("DELETE FROM stems WHERE document = ? AND stem != ?", id, kept)
