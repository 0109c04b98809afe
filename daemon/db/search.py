"""Full-text search."""

from collections.abc import Iterator
from dataclasses import dataclass

from scanward.daemon.basics.text import HYPHENS
from scanward.daemon.config.settings import DateOrder
from scanward.daemon.db.database import Connection
from scanward.daemon.db.filters import ORDERS, Filter
from scanward.daemon.db.matching import Match
from scanward.daemon.db.query import TITLE_END, Query, indexed
from scanward.daemon.db.ranking import best_pages
from scanward.daemon.export.records import parse_document
from scanward.daemon.model.document import Document
from scanward.daemon.model.view import PageView

_LONGEST_WORD = 40
_PAGES_A_MERGE = 200


@dataclass(frozen=True)
class Hit:
    """A page that a search found. `marks` are the spans of the hits in `snippet`."""

    document: int
    page: int
    snippet: str
    marks: list[tuple[int, int]]
    title: str
    date: str | None
    verdict: str | None


@dataclass(frozen=True)
class Results:
    """Some of the hits, and how many there are in all."""

    hits: list[Hit]
    count: int


class Search:
    """The index of the pages' text, and of what is known of each document as a whole."""

    def __init__(self, connection: Connection) -> None:
        self._db = connection

    def index(self, id: int, document: Document, page: PageView) -> None:
        """Make a page findable by its text, by its doubts' other readings, and if first by its document's name."""
        others = [doubt.other for doubt in page.doubts] + _spellings_at_line_ends(page)
        text = indexed(document.about if page.number == 1 else "") + TITLE_END + indexed(page.plain)
        self._set("search", id, text + "".join(f"|{indexed(other)}" for other in others))

    def index_title(self, document: Document) -> None:
        """Make a document findable by its name and details, and until it is read by the text that it came with."""
        self._set("titles", document.id, indexed(f"{document.about} {document.arrival.imported_text}"))

    def _set(self, table: str, id: int, text: str) -> None:
        if text != self._db.value(f"SELECT text FROM {table} WHERE rowid = ?", id):
            self._db.run(f"REPLACE INTO {table} (rowid, text) VALUES (?, ?)", id, text)

    def merge_in_steps(self) -> Iterator[None]:
        """Write the indexes again without what was deleted from them, pausing after each short step."""
        for table in ("search", "titles"):
            pages = -_PAGES_A_MERGE  # a negative number starts a merge of everything
            while True:
                before = self._db.raw.total_changes
                self._db.run(f"INSERT INTO {table} ({table}, rank) VALUES ('merge', ?)", pages)
                if self._db.raw.total_changes - before < 2:  # FTS5's sign that nothing was left to do
                    break
                pages = _PAGES_A_MERGE
                yield

    def match(self, typed: str, wanted: Filter, order: DateOrder | None = None) -> Match:
        """What some typed text finds. Its own filters are added to `wanted`."""
        query = Query.parse(typed, order)
        return Match(self._db, query, wanted.narrowed(query.filters))

    def hits(self, match: Match, limit: int, offset: int = 0, sort: str | None = None) -> Results:
        """Some of a match's pages, best first. Documents that are not read yet go before them."""
        query, wanted = match.query, match.wanted
        if query.is_unusable:
            return Results([], 0)
        if not query.terms:
            return self._filtered(query, wanted, limit, offset, sort) if wanted != Filter() else Results([], 0)
        unread = match.unread_documents
        first = [self._hit_of_unread(id) for id in unread[offset : offset + limit]]
        offset, limit = max(offset - len(unread), 0), limit - len(first)
        ids = match.sorted(sort, limit, offset) if sort else best_pages(self._db, match, limit, offset)
        return Results(first + [self._hit(id, query) for id in ids], match.count())

    def _filtered(self, query: Query, wanted: Filter, limit: int, offset: int, sort: str | None) -> Results:
        where, values = wanted.on_pages()
        pages = f"documents d CROSS JOIN pages p ON p.document = d.id WHERE {where}"
        sql = f"SELECT p.id FROM {pages} ORDER BY {ORDERS[sort or 'received']}, number LIMIT ? OFFSET ?"
        hits = [self._hit(id, query) for id in self._db.column(sql, *values, limit, offset)]
        return Results(hits, self._db.value(f"SELECT count(*) FROM {pages}", *values))

    def _hit(self, id: int, query: Query) -> Hit:
        sql = "SELECT document, number, verdict, plain FROM pages JOIN page_records ON page = id WHERE id = ?"
        document_id, number, verdict, plain = self._db.run(sql, id).fetchall()[0]
        document = self._document(document_id)
        return Hit(document.id, number, *query.snippet(plain), document.heading, document.fields.date, verdict)

    def _hit_of_unread(self, id: int) -> Hit:
        document = self._document(id)
        snippet = document.status.error or "It has not been read yet."
        return Hit(id, 1, snippet, [], document.heading, document.fields.date, None)

    def _document(self, id: int) -> Document:
        return parse_document(self._db.value("SELECT record FROM document_records WHERE document = ?", id))


def _spellings_at_line_ends(page: PageView) -> list[str]:
    """A word that is hyphenated at a line's end is found both whole and in its parts, however the text has it."""
    ends = [line.words[-1].text for line in page.lines if line.words]
    heads = {word[:-1] for word in ends if word.endswith(HYPHENS) and len(word) > 1}
    if not heads:
        return []
    tails = {line.words[0].text for line in page.lines if line.words}
    spellings = []
    for word in set(page.plain.split()):
        for cut in range(1, min(len(word), _LONGEST_WORD)):
            head, tail = word[:cut], word[cut:].lstrip("".join(HYPHENS))
            if head in heads and tail in tails:
                spellings += [head + tail, f"{head} {tail}"]
    return sorted(spellings)
