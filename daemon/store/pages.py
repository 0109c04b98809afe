"""Pages, each saved as it finishes."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from pydantic_core import from_json

from scanward.daemon.derive.harm import harm_of
from scanward.daemon.derive.view import view_of
from scanward.daemon.export.json_format import is_of_format_1, page_json, parse_page, parse_view
from scanward.daemon.records.document import Document
from scanward.daemon.records.errors import NotFound
from scanward.daemon.records.page import Page, Verdict, Wanted
from scanward.daemon.records.plan import PagesByStatus, PageStatus
from scanward.daemon.records.view import PageView
from scanward.daemon.store.database import Connection
from scanward.daemon.store.holdings import Holdings
from scanward.daemon.store.queue import STATUS_COLUMNS, Queue
from scanward.daemon.store.search import Search

_LARGEST_NUMBER = 2**31


class Summary(NamedTuple):
    """What a list of pages shows of each."""

    number: int
    verdict: Verdict | None
    approved: bool
    doubts: int


class Pages:
    """A page's layers and what is derived from them are saved together, so they cannot disagree."""

    def __init__(self, connection: Connection, search: Search, holdings: Holdings, queue: Queue) -> None:
        self._db = connection
        self._search = search
        self._holdings = holdings
        self._queue = queue

    def save(self, document: Document, page: Page) -> None:
        """Write a page and index it. The caller then commits the document, which queues its work."""
        view = view_of(page)
        is_approved = any(edit.kind == "approve" for edit in page.edits)
        gravity = max((harm_of(view, doubt) for doubt in view.doubts), default=0)
        with self._db.transaction():
            id = self._db.value(
                """INSERT INTO pages (document, number, rank)
                VALUES (?1, ?2, (SELECT rank FROM documents WHERE id = ?1))
                ON CONFLICT DO UPDATE SET number = ?2 RETURNING id""",
                *(document.id, page.number),
            )
            self._db.run(
                """UPDATE pages SET verdict = ?, reason = ?, wanted = ?, error = ?, concerns = ?, doubts = ?,
                gravity = ?, approved = ?, separator = ?, audited = ? WHERE id = ?""",
                *(view.verdict, page.reason, page.wanted, page.error, " ".join(view.concerns), len(view.doubts)),
                *(gravity, is_approved, view.separator, view.ink_checked, id),
            )
            if view.plain != self._db.value("SELECT plain FROM page_records WHERE page = ?", id):
                self._queue.request_fields(document.id)
            self._db.run(
                """INSERT INTO page_records (page, plain, record) VALUES (?1, ?2, ?3)
                ON CONFLICT DO UPDATE SET plain = ?2, record = ?3""",
                *(id, view.plain, page_json(page, view)),
            )
            self._holdings.hold_original(document.id, page.source.original)
            self._search.index(id, document, view)

    def replace_all(self, document: Document, pages: list[Page], set_aside: list[Page]) -> None:
        """Give a document these pages, numbered anew. Work in hand on its earlier ones is void."""
        self._db.run("DELETE FROM pages WHERE document = ?", document.id)
        self._db.run("DELETE FROM pages_set_aside WHERE document = ?", document.id)
        self._holdings.release_originals(document.id)
        for original in (document.files.original, *(mail.original for mail in document.arrival.mails)):
            self._holdings.hold_original(document.id, original)
        for number, page in enumerate(pages, 1):
            self.save(document, replace(page, number=number))
        for page in set_aside:
            self._db.run("INSERT INTO pages_set_aside VALUES (?, ?)", document.id, page_json(page, view_of(page)))
            self._holdings.hold_original(document.id, page.source.original)

    def get(self, document: int, number: int) -> Page:
        """A page's layers."""
        return self._parsed(document, *self._row(document, number))

    def record(self, document: int, number: int) -> str:
        """A page as JSON."""
        record, wanted = self._row(document, number)
        if is_of_format_1(record):
            page = self._parsed(document, record, wanted)
            return page_json(page, view_of(page))
        return record

    def view(self, document: int, number: int) -> PageView:
        """A page as it is seen."""
        return parse_view(self.record(document, number))

    def of(self, document: int) -> Iterator[Page]:
        """A document's pages, in order and one at a time."""
        return (self.get(document, number) for number in self._numbers(document))

    def records(self, document: int) -> Iterator[str]:
        return (self.record(document, number) for number in self._numbers(document))

    def views(self, document: int) -> Iterator[PageView]:
        return map(parse_view, self.records(document))

    def records_set_aside(self, document: int) -> list[str]:
        return self._db.column("SELECT record FROM pages_set_aside WHERE document = ? ORDER BY rowid", document)

    def set_aside(self, document: int) -> list[Page]:
        """The pages that were taken out of a document."""
        return [parse_page(from_json(record), "") for record in self.records_set_aside(document)]

    def hashes(self, document: int) -> list[str]:
        """The originals of a document's pages, without those of pages that were set aside."""
        sql = """SELECT DISTINCT json_extract(record, '$.source.sha256')
            FROM pages JOIN page_records ON page = id WHERE document = ? ORDER BY number"""
        return self._db.column(sql, document)

    def count(self, document: int) -> int:
        return int(self._db.value("SELECT count(*) FROM pages WHERE document = ?", document))

    def _numbers(self, document: int) -> list[int]:
        return self._db.column("SELECT number FROM pages WHERE document = ? ORDER BY number", document)

    def _row(self, document: int, number: int) -> tuple[str, Wanted | None]:
        sql = "SELECT record, wanted FROM pages JOIN page_records ON page = id WHERE document = ? AND number = ?"
        rows = self._db.run(sql, document, number).fetchall() if abs(number) < _LARGEST_NUMBER else []
        if not rows:
            raise NotFound(f"document {document} has no page {number}.")
        record, wanted = rows[0]
        return record, wanted

    def _parsed(self, document: int, record: str, wanted: Wanted | None) -> Page:
        data = from_json(record)
        page = parse_page(data, self._holdings.original(document, data["source"]["sha256"]))
        page.wanted = wanted  # format 1 kept a waiting reread in the queue alone
        return page

    def by_status(self, document: int) -> PagesByStatus:
        """What `plan` needs to know of a document's pages."""
        sql = f"SELECT group_concat(number), {STATUS_COLUMNS} FROM pages WHERE document = ? GROUP BY {STATUS_COLUMNS}"
        rows = self._db.run(sql, document)
        return {PageStatus(*status): sorted(map(int, numbers.split(","))) for numbers, *status in rows}

    def summaries(self, document: int) -> list[Summary]:
        sql = f"SELECT {', '.join(Summary._fields)} FROM pages WHERE document = ? ORDER BY number"
        return [Summary(*row) for row in self._db.run(sql, document)]

    def refresh_title(self, document: Document) -> None:
        """Index a document's name and fields again. They go with its first page."""
        if id := self._db.value("SELECT id FROM pages WHERE document = ? AND number = 1", document.id):
            self._search.index(id, document, self.view(document.id, 1))

    def in_doubt(self, limit: int) -> list[tuple[int, int]]:
        """The document and number of pages with doubts, worst first."""
        return self._db.run(
            """SELECT document, number FROM pages p CROSS JOIN documents d ON d.id = document
            WHERE doubts > 0 AND deleted IS NULL ORDER BY gravity DESC, document DESC, number LIMIT ?""",
            limit,
        ).fetchall()

    def vouched_for(self) -> list[tuple[int, int]]:
        """The document and number of pages that the owner corrected or approved, and left no doubt on. Latest first."""
        return self._db.run(
            """SELECT document, number FROM pages p CROSS JOIN documents d ON d.id = document
            WHERE verdict = 'corrected' AND doubts = 0 AND deleted IS NULL ORDER BY document DESC, number"""
        ).fetchall()

    def doubt_count(self) -> int:
        """How many doubts wait for review, without the trash."""
        everywhere = self._db.value("SELECT total(doubts) FROM pages WHERE doubts > 0")
        in_trash = self._db.value(
            "SELECT total(doubts) FROM documents d CROSS JOIN pages ON document = d.id WHERE deleted IS NOT NULL"
        )
        return int(everywhere - in_trash)

    def verdict_counts(self) -> dict[str, int]:
        rows = self._db.run("SELECT verdict, count(*) FROM pages WHERE verdict IS NOT NULL GROUP BY verdict")
        return dict(rows.fetchall())

    def documents_to_retry(self) -> list[int]:
        """Those that failed, or have a page that did or that the model could not read."""
        return self._db.column(
            """SELECT id FROM documents d WHERE deleted IS NULL AND (state = 'failed' OR EXISTS
            (SELECT 1 FROM pages WHERE document = d.id AND (verdict = 'failed' OR reason = 'model_rejected')))"""
        )
