"""The documents' own records."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

from pydantic_core import from_json, to_json

from scanward.daemon.export.json_format import document_data, parse_document
from scanward.daemon.records.document import Document
from scanward.daemon.records.errors import NotFound
from scanward.daemon.store.database import Connection

_LARGEST_ID = 2**63 - 1


@dataclass(frozen=True)
class Filter:
    """Which documents are wanted. Dates are a document's own, or else the day it came, and may be cut short."""

    state: str | None = None
    verdict: str | None = None
    label: str | None = None
    since: str | None = None
    until: str | None = None
    trash: bool = False

    def sql(self, verdict: str) -> tuple[str, list[str]]:
        """A condition on `documents d`, with its values. `verdict` is the clause that tests a page's."""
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
    """Documents by id. Changes go through `Catalog.commit`, which calls `save`."""

    def __init__(self, connection: Connection) -> None:
        self._db = connection

    def next_id(self) -> int:
        """An id that no document has ever had."""
        latest = self._db.value("SELECT seq FROM sqlite_sequence WHERE name = 'documents'") or 0
        return int(max(latest, self._db.value("SELECT max(id) FROM tombstones") or 0)) + 1

    def save(self, document: Document) -> None:
        """Write a document's record, and the columns that it is found by."""
        id, day = document.id, document.fields.date or document.arrival.received[:10]
        with self._db.transaction():
            self._db.run(
                """INSERT INTO documents (id, state, day, deleted) VALUES (?, ?, ?, ?)
                ON CONFLICT DO UPDATE SET state = excluded.state, day = excluded.day, deleted = excluded.deleted""",
                *(id, document.standing.state, day, document.owner.deleted),
            )
            self._db.run("REPLACE INTO document_records VALUES (?, ?)", id, to_json(document_data(document)).decode())
            self._db.run("DELETE FROM labels WHERE document = ?", id)
            for label in document.owner.labels:
                self._db.run("INSERT OR IGNORE INTO labels VALUES (?, ?)", label.casefold(), id)

    def get(self, id: int) -> Document:
        """A document, in the trash or not."""
        record = abs(id) < _LARGEST_ID and self._db.value("SELECT record FROM document_records WHERE document = ?", id)
        if not record:
            raise NotFound(f"there is no document {id}. `scanward list` shows them.")
        return parse_document(from_json(record))

    def exists(self, id: int) -> bool:
        return bool(self._db.value("SELECT 1 FROM documents WHERE id = ?", id))

    def remove(self, id: int) -> None:
        """Forget a document and its pages for good."""
        self._db.run("DELETE FROM documents WHERE id = ?", id)

    def with_hash(self, sha256: str) -> list[Document]:
        """The documents that have pages of an original, oldest first."""
        ids = self._db.column("SELECT document FROM originals WHERE sha256 = ? ORDER BY document", sha256)
        return [self.get(id) for id in ids]

    def newest(self, wanted: Filter, limit: int, before: int | None = None) -> list[Document]:
        """The documents that pass a filter, from the id `before` downwards."""
        where, values = wanted.sql("EXISTS (SELECT 1 FROM pages WHERE verdict = ? AND document = d.id)")
        sql = f"SELECT id FROM documents d WHERE id < ? AND {where} ORDER BY id DESC LIMIT ?"
        return [self.get(id) for id in self._db.column(sql, min(before or _LARGEST_ID, _LARGEST_ID), *values, limit)]

    def every(self) -> Iterator[Document]:
        """All documents, the trash included, oldest first."""
        for id in self._db.column("SELECT id FROM documents ORDER BY id"):
            with suppress(NotFound):  # the trash was emptied meanwhile
                yield self.get(id)

    def deleted_before(self, time: str) -> list[int]:
        """The ids of what has been in the trash since then."""
        return self._db.column("SELECT id FROM documents WHERE deleted <= ?", time)

    def is_empty(self) -> bool:
        return not self._db.value("SELECT 1 FROM documents LIMIT 1")

    def counts(self) -> dict[str, int]:
        """How many documents are in each state, without the trash."""
        rows = self._db.run("SELECT state, count(*) FROM documents WHERE deleted IS NULL GROUP BY state")
        return dict.fromkeys(("queued", "reading", "done", "failed"), 0) | dict(rows.fetchall())
