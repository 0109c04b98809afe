"""Pages, each saved as it finishes."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from scanward.daemon.basics.stored import Stored
from scanward.daemon.db.archive_files import ArchiveFiles
from scanward.daemon.db.database import Connection
from scanward.daemon.db.queue import Queue
from scanward.daemon.db.search import Search
from scanward.daemon.db.visibility import visible_to
from scanward.daemon.export.records import page_record, parse_page
from scanward.daemon.model.document import Document
from scanward.daemon.model.errors import NotFound
from scanward.daemon.model.page import Medium, Page, PageKey, Verdict
from scanward.daemon.model.page_status import PagesByStatus, PageStatus
from scanward.daemon.model.view import PageView
from scanward.daemon.ocr.model.trials import Trial
from scanward.daemon.text.damage import has_damage
from scanward.daemon.text.harm import harm_of
from scanward.daemon.text.view import view_of

_LARGEST_NUMBER = 2**31
_FIRST_PAGES = 3
_STATUS_COLUMNS = """verdict, reason, wanted, error, concerns, doubts > 0, approved, separator, audited, medium,
    needs_a_look, is_damaged, is_judged"""
_TRIALS = Stored(list[Trial])
_OF_A_PAGE = "(SELECT id FROM pages WHERE document = ? AND number = ?)"


class Summary(NamedTuple):
    """What a list of pages shows of each."""

    number: int
    verdict: Verdict | None
    approved: bool
    doubts: int
    concerns: str
    needs_a_look: bool
    medium: Medium | None


class PageSource(NamedTuple):
    """What the pile needs to know of a page: where it comes from, and whether it is a blank or no paper."""

    key: PageKey
    verdict: Verdict | None
    medium: Medium | None


class Pages:
    """A page's record and all that it is found by are saved together, so they cannot disagree.

    `changed` gets the id of each document whose pages are written.
    """

    def __init__(
        self,
        connection: Connection,
        search: Search,
        files: ArchiveFiles,
        queue: Queue,
        changed: set[int],
        viewer: str | None,
    ) -> None:
        self.changed = changed
        self._visible = visible_to(viewer)
        self._db = connection
        self._search = search
        self._files = files
        self._queue = queue

    def save(self, document: Document, page: Page) -> None:
        """Write a page and index it. The caller then commits the document, which queues its work."""
        self.changed.add(document.id)
        view = view_of(page)
        is_approved = any(edit.kind in ("approve", "accept") for edit in page.edits)
        harm = max((harm_of(view, doubt) for doubt in view.doubts), default=0)
        with self._db.transaction():
            id = self._db.value(
                """INSERT INTO pages (document, number) VALUES (?1, ?2)
                ON CONFLICT DO UPDATE SET number = ?2 RETURNING id""",
                *(document.id, page.number),
            )
            status: dict[str, object] = {
                "verdict": view.verdict,
                "reason": page.reason,
                "wanted": page.wanted,
                "error": page.error,
                "concerns": " ".join(view.concerns),
                "doubts": len(view.doubts),
                "harm": harm,
                "approved": is_approved,
                "separator": view.separator,
                "audited": view.ink_checked,
                "medium": page.evidence.medium,
                "needs_a_look": view.needs_a_look,
                "is_damaged": has_damage(page.evidence.concerns),
                "is_judged": page.evidence.is_verdict_current or page.evidence.medium == "digital",
            }
            has_other_words = view.plain != self._db.value("SELECT plain FROM page_records WHERE page = ?", id)
            has_other_doubts = len(view.doubts) != self._db.value("SELECT doubts FROM pages WHERE id = ?", id)
            self._db.tables.table("pages").update(id, status)
            # Doubts weigh only on a confidence, and the fields that an earlier release found have none.
            if has_other_words or (has_other_doubts and document.found.confidence):
                self._queue.request(document.id, "fields")
            self._db.run(
                """INSERT INTO page_records (page, plain, record) VALUES (?1, ?2, ?3)
                ON CONFLICT DO UPDATE SET plain = ?2, record = ?3""",
                *(id, view.plain, page_record(page)),
            )
            self._files.hold_original(document.id, page.source.original)
            self._search.index(id, document, view)

    def replace_all(self, document: Document, pages: list[Page], set_aside: list[Page]) -> None:
        """Give a document these pages, numbered anew. Work in hand on its earlier ones is void."""
        self.changed.add(document.id)
        self._db.run("DELETE FROM pages WHERE document = ?", document.id)
        self._db.run("DELETE FROM pages_set_aside WHERE document = ?", document.id)
        self._files.release_originals(document.id)
        for original in (document.files.original, *document.arrival.other_originals):
            self._files.hold_original(document.id, original)
        for number, page in enumerate(pages, 1):
            self.save(document, replace(page, number=number))
        for page in set_aside:
            self._db.run("INSERT INTO pages_set_aside VALUES (?, ?)", document.id, page_record(page))
            self._files.hold_original(document.id, page.source.original)

    def get(self, document: int, number: int) -> Page:
        """A page's layers."""
        sql = "SELECT record FROM pages JOIN page_records ON page = id WHERE document = ? AND number = ?"
        record = abs(number) < _LARGEST_NUMBER and self._db.value(sql, document, number)
        if not record:
            raise NotFound(f"document {document} has no page {number}.")
        return parse_page(record)

    def view(self, document: int, number: int) -> PageView:
        """A page as it is seen."""
        return view_of(self.get(document, number))

    def of(self, document: int) -> Iterator[Page]:
        """A document's pages, in order and one at a time."""
        numbers = self._db.column("SELECT number FROM pages WHERE document = ? ORDER BY number", document)
        return (self.get(document, number) for number in numbers)

    def views(self, document: int) -> Iterator[PageView]:
        return map(view_of, self.of(document))

    def first_words(self, document: int) -> str:
        """The plain text of a document's first pages."""
        sql = "SELECT plain FROM pages JOIN page_records ON page = id WHERE document = ? ORDER BY number LIMIT ?"
        return " ".join(self._db.column(sql, document, _FIRST_PAGES))

    def plain_text(self, document: int, number: int) -> str:
        """Give a page's words on one line."""
        sql = "SELECT plain FROM pages JOIN page_records ON page = id WHERE document = ? AND number = ?"
        return str(self._db.value(sql, document, number))

    def sources_and_words(self, document: int) -> list[tuple[str, str]]:
        """Give each page's original, its index and turn, and its words, in a form that is only for comparing."""
        sql = """SELECT json_extract(record, '$.source.sha256', '$.source.index')
                || coalesce(json_extract(record, '$.source.rotation'), 0)
                || (json_extract(record, '$.source.flattening') IS NULL), plain
            FROM pages JOIN page_records ON page = id WHERE document = ? ORDER BY number"""
        return self._db.run(sql, document).fetchall()

    def trials(self, document: int, number: int) -> list[Trial]:
        """List the model's answers to a page so far."""
        stored = self._db.value(f"SELECT trials FROM page_records WHERE page = {_OF_A_PAGE}", document, number)
        return _TRIALS.from_json(stored or "[]")

    def save_trials(self, document: int, number: int, trials: list[Trial]) -> None:
        stored = _TRIALS.to_json(trials)
        self._db.run(f"UPDATE page_records SET trials = ? WHERE page = {_OF_A_PAGE}", stored, document, number)

    def documents_read_without_the_model(self) -> list[int]:
        """List the documents outside the trash that have a page which was read while there was no model."""
        sql = """SELECT DISTINCT document FROM pages CROSS JOIN documents d ON d.id = document
            WHERE reason = 'no_model' AND deleted IS NULL AND state != 'failed'"""
        return self._db.column(sql)

    def count_read_without_the_model(self) -> int:
        """Count the pages that were read while there was no model, and that wait for no other reading."""
        sql = f"""SELECT count(*) FROM pages WHERE reason = 'no_model' AND wanted IS NULL
            AND document NOT IN (SELECT id FROM documents WHERE deleted IS NOT NULL)
            AND document NOT IN (SELECT id FROM documents d WHERE NOT {self._visible})"""
        return int(self._db.value(sql))

    def set_aside(self, document: int) -> list[Page]:
        """The pages that were taken out of a document."""
        sql = "SELECT record FROM pages_set_aside WHERE document = ? ORDER BY rowid"
        return list(map(parse_page, self._db.column(sql, document)))

    def hashes(self, document: int) -> list[str]:
        """The originals of a document's pages, without those of pages that were set aside."""
        sql = """SELECT DISTINCT json_extract(record, '$.source.sha256')
            FROM pages JOIN page_records ON page = id WHERE document = ? ORDER BY number"""
        return self._db.column(sql, document)

    def sources(self, document: int) -> list[PageSource]:
        """List where each of a document's pages comes from."""
        sql = """SELECT json_extract(record, '$.source.sha256'), json_extract(record, '$.source.index'), verdict, medium
            FROM pages JOIN page_records ON page = id WHERE document = ? ORDER BY number"""
        return [PageSource((sha256, index), *rest) for sha256, index, *rest in self._db.run(sql, document)]

    def count(self, document: int) -> int:
        return int(self._db.value("SELECT count(*) FROM pages WHERE document = ?", document))

    def by_status(self, document: int) -> PagesByStatus:
        """What `plan` needs to know of a document's pages."""
        sql = f"SELECT group_concat(number), {_STATUS_COLUMNS} FROM pages WHERE document = ? GROUP BY {_STATUS_COLUMNS}"
        rows = self._db.run(sql, document)
        return {PageStatus(*status): sorted(map(int, numbers.split(","))) for numbers, *status in rows}

    def summaries(self, document: int) -> list[Summary]:
        sql = f"SELECT {', '.join(Summary._fields)} FROM pages WHERE document = ? ORDER BY number"
        return [Summary(*row) for row in self._db.run(sql, document)]

    def refresh_title(self, document: Document) -> None:
        """Index a document's name and fields again. They go with its first page."""
        if id := self._db.value("SELECT id FROM pages WHERE document = ? AND number = 1", document.id):
            self._search.index_name(id, document)

    def in_doubt(self, limit: int) -> list[tuple[int, int]]:
        """The document and number of pages with doubts, worst first."""
        return self._db.run(
            f"""SELECT document, number FROM pages p CROSS JOIN documents d ON d.id = document
            WHERE doubts > 0 AND deleted IS NULL AND {self._visible}
            ORDER BY harm DESC, document DESC, number LIMIT ?""",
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
            f"""SELECT total(doubts) FROM documents d CROSS JOIN pages ON document = d.id
            WHERE deleted IS NOT NULL OR NOT {self._visible}"""
        )
        return int(everywhere - in_trash)

    def verdict_counts(self) -> dict[str, int]:
        rows = self._db.run(
            f"""SELECT verdict, count(*) FROM pages WHERE verdict IS NOT NULL
            AND document NOT IN (SELECT id FROM documents d WHERE NOT {self._visible}) GROUP BY verdict"""
        )
        return dict(rows.fetchall())

    def documents_to_retry(self) -> list[int]:
        """Those that failed, or have a page that did or that the model could not read."""
        return self._db.column(
            f"""SELECT id FROM documents d WHERE deleted IS NULL AND {self._visible} AND (state = 'failed' OR EXISTS
            (SELECT 1 FROM pages WHERE document = d.id AND (verdict = 'failed' OR reason = 'model_rejected')))"""
        )
