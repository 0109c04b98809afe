"""Pages, each saved as it finishes."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from scanward.daemon.errors import NotFound
from scanward.daemon.markup import plain_text
from scanward.daemon.records import Document, Page, Reason, Trial, Verdict
from scanward.daemon.serial import PAGE, TRIALS
from scanward.daemon.store.database import Connection
from scanward.daemon.store.search import Search
from scanward.daemon.text import has_digit

# "later" holds the pages of done documents that were read when there was no model.
Stage = Literal["quick", "model", "fallback", "later"]


class Summary(NamedTuple):
    number: int
    verdict: Verdict | None
    reason: Reason | None
    legible: bool
    approved: bool
    separator: bool
    doubts: int
    stage: Stage | None


def stage_of(page: Page) -> Stage | None:
    """What a page waits for, going by its record alone."""
    if page.verdict is None:
        return None if page.reason == "cancelled" else "quick"
    return "model" if page.reason == "pending" else "later" if page.reason == "no_model" and page.lines else None


def _gravity(page: Page) -> int:
    if page.disputes:
        return 3
    return 2 if any(has_digit(doubt.text) for doubt in page.unverified) else 1


class Pages:
    def __init__(self, connection: Connection, search: Search) -> None:
        self._db = connection
        self._search = search

    def save(self, document: Document, page: Page) -> None:
        """Work that began before this save is void: see `Queue.is_current`."""
        plain = plain_text(page.text)
        with self._db.transaction():
            id = self._db.value(
                """INSERT INTO pages (document, number, rank)
                VALUES (?1, ?2, (SELECT rank FROM documents WHERE id = ?1))
                ON CONFLICT DO UPDATE SET epoch = epoch + 1, strikes = 0 RETURNING id""",
                *(document.id, page.number),
            )
            doubts = 0 if document.deleted else len(page.disputes) + len(page.unverified)
            self._db.run(
                """UPDATE pages SET verdict = ?, reason = ?, legible = ?, separator = ?, doubts = ?, gravity = ?,
                approved = ?, stage = ? WHERE id = ?""",
                *(page.verdict, page.reason, page.legible, page.separator, doubts, _gravity(page)),
                *(page.is_approved, None if document.deleted else stage_of(page), id),
            )
            self._db.run("REPLACE INTO page_records VALUES (?, ?, NULL, ?)", id, plain, PAGE.dump_json(page).decode())
            self._search.index(id, document, page, plain)

    def get(self, document: int, number: int) -> Page:
        record = abs(number) < 2**31 and self._db.value(
            "SELECT record FROM pages JOIN page_records ON page = id WHERE document = ? AND number = ?",
            document,
            number,
        )
        if not record:
            raise NotFound(f"document {document} has no page {number}.")
        return PAGE.validate_json(record)

    def records(self, document: int) -> Iterator[str]:
        for id in self._db.column("SELECT id FROM pages WHERE document = ? ORDER BY number", document):
            yield self._db.value("SELECT record FROM page_records WHERE page = ?", id)

    def of(self, document: int) -> Iterator[Page]:
        return map(PAGE.validate_json, self.records(document))

    def summaries(self, document: int) -> list[Summary]:
        sql = f"SELECT {', '.join(Summary._fields)} FROM pages WHERE document = ? ORDER BY number"
        return [Summary(*row) for row in self._db.run(sql, document)]

    def remove_after(self, document: int, number: int) -> None:
        self._db.run("DELETE FROM pages WHERE document = ? AND number > ?", document, number)

    def trials(self, id: int) -> list[Trial]:
        return TRIALS.validate_json(self._db.value("SELECT trials FROM page_records WHERE page = ?", id) or "[]")

    def save_trials(self, id: int, page: Page, trials: list[Trial]) -> None:
        record, progress = PAGE.dump_json(page).decode(), TRIALS.dump_json(trials).decode()
        self._db.run("UPDATE page_records SET record = ?, trials = ? WHERE page = ?", record, progress, id)

    def refresh_title(self, document: Document) -> None:
        """A document's name and fields are indexed with its first page."""
        sql = "SELECT id, plain, record FROM pages JOIN page_records ON page = id WHERE document = ? AND number = 1"
        for id, plain, record in self._db.run(sql, document.id).fetchall():
            self._search.index(id, document, PAGE.validate_json(record), plain)

    def in_doubt(self, limit: int) -> list[tuple[int, int]]:
        """Document and page number, worst first."""
        sql = "SELECT document, number FROM pages WHERE doubts > 0 ORDER BY gravity DESC, id DESC LIMIT ?"
        return self._db.run(sql, limit).fetchall()

    def doubt_count(self) -> int:
        return int(self._db.value("SELECT total(doubts) FROM pages WHERE doubts > 0"))

    def verdict_counts(self) -> dict[str, int]:
        return dict(
            self._db.run("SELECT verdict, count(*) FROM pages WHERE verdict IS NOT NULL GROUP BY verdict").fetchall()
        )

    def documents_to_retry(self) -> list[int]:
        return self._db.column(
            """SELECT id FROM documents d WHERE deleted IS NULL AND (state = 'failed' OR EXISTS
            (SELECT 1 FROM pages WHERE document = d.id AND (verdict = 'failed' OR reason = 'model_rejected')))"""
        )
