"""The documents' own records."""

import json
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import date

from scanward.daemon.basics.text import letters_only
from scanward.daemon.db.database import LISTED, Connection
from scanward.daemon.db.filters import Filter
from scanward.daemon.db.meanings import store_meaning
from scanward.daemon.db.names import Names, telling
from scanward.daemon.db.search import Search
from scanward.daemon.db.selection import Selection
from scanward.daemon.db.visibility import visible_to
from scanward.daemon.export.records import document_record, parse_document
from scanward.daemon.model.amount import Amount, cents_of
from scanward.daemon.model.document import Document
from scanward.daemon.model.errors import NotFound
from scanward.daemon.model.fields import KINDS_THAT_END
from scanward.daemon.model.owing import stated_reason
from scanward.daemon.model.sums import spent

_LARGEST_ID = 2**63 - 1
# With larger amounts, a sum could pass the end of SQLite's integers.
_LARGEST_CENTS = 10**14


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
            store_meaning(self._db, id, bytes.fromhex(document.found.gist))
            self._names.index(document)
            self._db.run("DELETE FROM own_dates WHERE document = ?", id)
            self._db.run("DELETE FROM own_fields WHERE document = ?", id)
            for name, value in document.owner.custom.items():
                self._db.run("INSERT OR IGNORE INTO own_fields VALUES (?, ?, ?)", name.casefold(), id, name)
                if _is_a_day(value):
                    self._db.run("INSERT INTO own_dates VALUES (?, ?, ?)", id, name, value)
            self._db.run("DELETE FROM instalments WHERE document = ?", id)
            for day in _days_of_later_instalments(document):
                self._db.run("INSERT INTO instalments VALUES (?, ?)", id, day)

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

    def set_rejudged(self, id: int) -> None:
        """Note that a document's paper was safe to shred until it was judged again."""
        self._db.run("UPDATE documents SET is_rejudged = 1 WHERE id = ?", id)

    def forget_rejudged(self, ids: list[int]) -> list[int]:
        """Clear the mark of `set_rejudged` on some documents, now that the owner has seen it. Returns which had it."""
        sql = f"UPDATE documents AS d SET is_rejudged = 0 WHERE id IN {LISTED} AND is_rejudged AND {self._visible}"
        return self._db.column(f"{sql} RETURNING id", json.dumps(ids))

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

    def own_field_names(self) -> list[str]:
        """List the names of the owner's own fields that documents outside the trash have."""
        sql = f"""SELECT DISTINCT name FROM own_fields CROSS JOIN documents d ON id = document
            WHERE deleted IS NULL AND {self._visible} ORDER BY name"""
        return self._db.column(sql)

    def owned_by(self, user: str) -> list[int]:
        """List a user's documents, in the trash or not."""
        return self._db.column("SELECT id FROM documents WHERE owner = ?", user)

    def absorbed(self) -> dict[int, list[int]]:
        """List the documents in the trash whose pages were merged into another, by the id of that other."""
        sql = """SELECT json_extract(record, '$.owner.absorbed_by') AS heir, id
            FROM documents JOIN document_records ON document = id WHERE deleted IS NOT NULL AND heir IS NOT NULL"""
        by_heir: dict[int, list[int]] = {}
        for heir, id in self._db.run(sql):
            by_heir.setdefault(heir, []).append(id)
        return by_heir

    def alive_with_hash(self, sha256: str) -> list[int]:
        """List the documents outside the trash that hold an original."""
        sql = f"""SELECT id FROM originals CROSS JOIN documents d ON id = document
            WHERE sha256 = ? AND deleted IS NULL AND {self._visible} ORDER BY id"""
        return self._db.column(sql, sha256)

    def owners(self) -> list[str]:
        """List the users who own a document."""
        return self._db.column("SELECT DISTINCT owner FROM documents WHERE owner IS NOT NULL")

    def with_instalments(self, since: str) -> list[int]:
        """List the bills that have a later instalment from some day on."""
        sql = f"""SELECT DISTINCT id FROM instalments i CROSS JOIN documents d ON id = document
            WHERE i.day >= ? AND deleted IS NULL AND {self._visible}"""
        return self._db.column(sql, since)

    def ending(self, since: str) -> list[int]:
        """List the policies and contracts that end from some day on, unless their renewal is here already."""
        sql = f"""SELECT id FROM documents d WHERE ends >= ? AND deleted IS NULL AND {self._visible} AND NOT EXISTS (
            SELECT 1 FROM documents renewal WHERE renewal.ends > d.ends AND renewal.deleted IS NULL
            AND renewal.sender_id = d.sender_id AND renewal.kind_id = d.kind_id AND renewal.owner IS d.owner
            AND renewal.period_start BETWEEN d.ends AND date(d.ends, '+1 day'))"""
        return self._db.column(sql, since)

    def replacing(self, id: int) -> list[int]:
        """List the documents that are due in the place of one."""
        sql = f"""SELECT id FROM debt_replacements CROSS JOIN documents d ON id = document
            WHERE replaced = ? AND {self._visible}"""
        return self._db.column(sql, id)

    def with_source_keys(self, keys: list[str], wanted: Filter, limit: int) -> list[int]:
        """List the latest documents that pass a filter, so many for each key that tells a source."""
        where, values = replace(wanted, viewer=self._viewer).on_documents()
        sql = f"""SELECT id FROM source_keys CROSS JOIN documents d ON id = document
            WHERE key = ? AND {where} ORDER BY document DESC LIMIT ?"""
        return [id for key in telling(keys) for id in self._db.column(sql, key, *values, limit)]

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
    fields, due = document.fields, document.standing.due
    is_account_in_question = any(each.code == "other_account" for each in document.questions)
    return {
        "id": document.id,
        "state": document.status.state,
        "day": fields.date or fields.day_of_period or document.arrival.received[:10],
        "deleted": document.owner.deleted,
        "received": document.arrival.received,
        "keep": bool(document.status.shred_blockers),
        "paper": document.status.paper,
        "is_fed": document.arrival.is_fed,
        "is_scan_poor": document.progress.is_scan_poor,
        "backed_up": document.progress.is_backed_up,
        "needs_owner": document.needs_owner,
        "to_check": bool(fields.to_check),
        "addressee": fields.addressee and letters_only(fields.addressee),
        "sender_letters": letters_only(fields.sender or ""),
        "cents": _cents(fields.amount("total")),
        "spent_cents": _cents(spent(document)),
        "currency": fields.currency,
        "owner": document.owner.user,
        "due": due.day if due else None,
        "due_cents": _cents(Amount.of(due.amount)) if due else None,
        "duplicate_of": document.standing.copy_of,
        "account": None if is_account_in_question else fields.iban,
        "period_start": fields.period_start or fields.period_end,
        "period_end": fields.period_end or fields.period_start,
        "ends": fields.period_end if fields.kind in KINDS_THAT_END and not document.standing.copy_of else None,
    }


def _is_a_day(text: str) -> bool:
    with suppress(ValueError):
        return date.fromisoformat(text).isoformat() == text
    return False


def _cents(amount: Amount | None) -> int | None:
    return amount.cents if amount and abs(amount.cents) < _LARGEST_CENTS else None


def _days_of_later_instalments(document: Document) -> list[str]:
    """List the days on which to remind of a bill's later instalments.

    They remind once the first is no longer due, unless the owner has paid another amount.
    """
    fields, standing = document.fields, document.standing
    if not fields.instalments or standing.due or standing.copy_of or stated_reason(document):
        return []
    first, *later = fields.instalments
    is_on_plan = cents_of(fields.amount_due) == cents_of(first.amount)
    return [each.day for each in later] if is_on_plan else []
