"""The documents' own records."""

import json
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import date
from decimal import Decimal
from typing import NamedTuple

from scanward.daemon.basics.text import letters_only
from scanward.daemon.db.database import LISTED, Connection
from scanward.daemon.db.filters import ORDERS, Filter
from scanward.daemon.db.names import Names
from scanward.daemon.db.search import Search
from scanward.daemon.db.visibility import visible_to
from scanward.daemon.export.records import document_record, parse_document
from scanward.daemon.model.document import CREDIT_NOTE, Document
from scanward.daemon.model.errors import NotFound

_LARGEST_ID = 2**63 - 1
# In cents, a larger total would come too near the end of SQLite's integers.
_LARGEST_TOTAL = 1e16
# A reminder repeats a bill, a quote or an order is no bill yet, and a payslip is income.
_KINDS_NOT_SUMMED = ["reminder", "quote", "order", "payslip"]


class Sums(NamedTuple):
    """Totals by their currency, where "" stands for none, and the number of documents in them."""

    by_currency: dict[str, str]
    counted: int


class Selection:
    """The documents that pass a filter, and are among `ids` if there are any, in an order."""

    def __init__(
        self, db: Connection, get: Callable[[int], Document], wanted: Filter, ids: list[int] | None, sort: str | None
    ) -> None:
        self._db, self._get, self._order = db, get, ORDERS[sort or "received"]
        self._where, self._values = wanted.on_documents()
        self._names_a_kind = bool(wanted.values("kind")) or "unpaid" in wanted.flags
        if ids is not None:
            self._where += f" AND d.id IN {LISTED}"
            self._values.append(json.dumps(ids))

    def ids(self, limit: int = -1, offset: int = 0) -> list[int]:
        sql = f"SELECT id FROM documents d WHERE {self._where} ORDER BY {self._order} LIMIT ? OFFSET ?"
        return self._db.column(sql, *self._values, limit, offset)

    def documents(self, limit: int, offset: int = 0) -> list[Document]:
        return [self._get(id) for id in self.ids(limit, offset)]

    def without_backup(self) -> list[int]:
        """The ids of those that no backup is known to hold."""
        return self._db.column(f"SELECT id FROM documents d WHERE {self._where} AND NOT backed_up", *self._values)

    def count(self) -> int:
        return int(self._db.value(f"SELECT count(*) FROM documents d WHERE {self._where}", *self._values))

    def sums(self) -> Sums:
        """What the documents add up to. A duplicate counts once, and any kind counts if it is asked for."""
        left_out = [] if self._names_a_kind else _KINDS_NOT_SUMMED
        sql = f"""SELECT coalesce(currency, ''), total(iif(k.key IS ?, -abs(cents), cents)), count(*)
            FROM documents d LEFT JOIN kinds k ON k.id = kind_id
            WHERE cents IS NOT NULL AND coalesce(k.key, '') NOT IN {LISTED} AND {self._where}
            AND (duplicate_of IS NULL OR duplicate_of NOT IN (SELECT id FROM documents d WHERE {self._where}))
            GROUP BY 1 ORDER BY 1"""
        rows = self._db.run(sql, CREDIT_NOTE, json.dumps(left_out), *self._values, *self._values).fetchall()
        by_currency = {currency: f"{Decimal(round(cents)) / 100:.2f}" for currency, cents, _ in rows}
        return Sums(by_currency, counted=sum(count for _, _, count in rows))


class Documents:
    """Documents by id. Changes go through `Service.commit`, which ends in `save`."""

    def __init__(self, connection: Connection, search: Search, names: Names, viewer: str | None) -> None:
        self._db, self._search, self._names = connection, search, names
        self._viewer, self._visible = viewer, visible_to(viewer)

    def next_id(self) -> int:
        """An id that no document has ever had."""
        latest = self._db.value("SELECT seq FROM sqlite_sequence WHERE name = 'documents'") or 0
        latest_deleted = self._db.value("SELECT max(id) FROM tombstones") or 0
        return int(max(latest, latest_deleted)) + 1

    def save(self, document: Document) -> None:
        """Write a document's record, and all that it is found by."""
        tables, id = self._db.tables, document.id
        with self._db.transaction():
            tables.table("documents").upsert(_columns(document) | self._names.ids_for(document), pk="id")
            self._db.run("REPLACE INTO document_records VALUES (?, ?)", id, document_record(document))
            self._search.index_title(document)
            self._names.index(document)
            self._db.run("DELETE FROM own_dates WHERE document = ?", id)
            for name, value in document.owner.custom.items():
                if _is_a_day(value):
                    self._db.run("INSERT INTO own_dates VALUES (?, ?, ?)", id, name, value)

    def get(self, id: int) -> Document:
        """A document, in the trash or not."""
        sql = f"SELECT record FROM documents d JOIN document_records ON document = id WHERE id = ? AND {self._visible}"
        record = abs(id) < _LARGEST_ID and self._db.value(sql, id)
        if not record:
            raise NotFound(f"there is no document {id}. `scanward list` shows them.")
        return parse_document(record)

    def set_new(self, ids: list[int], *, is_new: bool) -> None:
        """Note whether the owner has yet to look at some documents."""
        with self._db.transaction():
            self._db.run(
                f"UPDATE documents SET is_new = ?1 WHERE is_new != ?1 AND id IN {LISTED}", is_new, json.dumps(ids)
            )

    def exists(self, id: int) -> bool:
        return bool(
            abs(id) < _LARGEST_ID and self._db.value(f"SELECT 1 FROM documents d WHERE id = ? AND {self._visible}", id)
        )

    def remove(self, id: int) -> None:
        """Forget a document and its pages for good."""
        self._db.run("DELETE FROM documents WHERE id = ?", id)
        self._names.forget_unused()

    def with_hash(self, sha256: str) -> list[Document]:
        """The documents that have pages of an original, oldest first."""
        ids = self._db.column("SELECT document FROM originals WHERE sha256 = ? ORDER BY document", sha256)
        return [self.get(id) for id in ids if self.exists(id)]

    def select(self, wanted: Filter, ids: list[int] | None = None, sort: str | None = None) -> Selection:
        """The documents that pass a filter, newest first unless they are sorted."""
        return Selection(self._db, self.get, replace(wanted, viewer=self._viewer), ids, sort)

    def every(self) -> Iterator[Document]:
        """All documents, the trash included, oldest first."""
        for id in self._db.column("SELECT id FROM documents ORDER BY id"):
            with suppress(NotFound):  # the trash was emptied meanwhile
                yield self.get(id)

    def own_dates(self, names: list[str], since: str) -> list[tuple[int, str, str]]:
        """The document, name and day of the owner's own dates of some names, earliest first."""
        sql = f"""SELECT id, name, o.day FROM own_dates o CROSS JOIN documents d ON id = document
            WHERE name IN {LISTED} AND o.day >= ? AND deleted IS NULL AND {self._visible} ORDER BY o.day, id"""
        return self._db.run(sql, json.dumps(names), since).fetchall()

    def owned_by(self, user: str) -> list[int]:
        """In the trash or not."""
        return self._db.column("SELECT id FROM documents WHERE owner = ?", user)

    def absorbed_by(self, id: int) -> list[int]:
        """The documents in the trash whose pages were merged into one."""
        sql = """SELECT id FROM documents JOIN document_records ON document = id
            WHERE deleted IS NOT NULL AND json_extract(record, '$.owner.absorbed_by') = ?"""
        return self._db.column(sql, id)

    def tied_to(self, id: int) -> list[int]:
        """The reminders of a document, what it reminds of, and its duplicates."""
        sql = f"""SELECT id FROM documents d WHERE deleted IS NULL AND {self._visible}
            AND (?1 IN (reminds_of, duplicate_of)
            OR id IN (SELECT coalesce(duplicate_of, reminds_of) FROM documents WHERE id = ?1))"""
        return self._db.column(sql, id)

    def deleted_before(self, time: str) -> list[int]:
        """The ids of what has been in the trash since then."""
        return self._db.column("SELECT id FROM documents WHERE deleted <= ?", time)

    def is_empty(self) -> bool:
        return not self._db.value("SELECT 1 FROM documents LIMIT 1")

    def counts(self) -> dict[str, int]:
        """How many documents are in each state, without the trash."""
        rows = self._db.run(
            f"SELECT state, count(*) FROM documents d WHERE deleted IS NULL AND {self._visible} GROUP BY 1"
        )
        return dict.fromkeys(("queued", "reading", "done", "failed"), 0) | dict(rows.fetchall())


def _columns(document: Document) -> dict[str, object]:
    fields = document.fields
    return {
        "id": document.id,
        "state": document.status.state,
        "day": fields.date or document.arrival.received[:10],
        "deleted": document.owner.deleted,
        "received": document.arrival.received,
        "keep": bool(document.status.shred_blockers),
        "paper": document.status.paper,
        "backed_up": document.progress.is_backed_up,
        "needs_owner": document.needs_owner,
        "to_check": bool(fields.to_check),
        "addressee": fields.addressee and letters_only(fields.addressee),
        "sender_letters": letters_only(fields.sender or ""),
        "cents": _cents(fields.total),
        "currency": fields.currency,
        "owner": document.owner.user,
        "due": fields.due_date if fields.paid is False else None,
        "duplicate_of": next((each.other for each in document.questions if each.code == "duplicate"), None),
        "reminds_of": next((each.other for each in document.findings_with("reminder")), None),
    }


def _is_a_day(text: str) -> bool:
    with suppress(ValueError):
        return date.fromisoformat(text).isoformat() == text
    return False


def _cents(total: str | None) -> int | None:
    if total and abs(float(total)) < _LARGEST_TOTAL:
        return round(float(total) * 100)
    return None
