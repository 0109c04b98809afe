"""Full-text search."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from scanward.daemon.basics.text import HYPHENS
from scanward.daemon.basics.token_table import is_a_known_word, meaning_of_query
from scanward.daemon.config.settings import DateOrder
from scanward.daemon.db.database import Connection
from scanward.daemon.db.filters import ORDERS, Filter
from scanward.daemon.db.likeness import near_words
from scanward.daemon.db.matching import Match
from scanward.daemon.db.meanings import nearest
from scanward.daemon.db.query import EITHER, TITLE_END, Query, indexed
from scanward.daemon.db.ranking import best_pages
from scanward.daemon.export.records import parse_document
from scanward.daemon.model.document import Document
from scanward.daemon.model.view import PageView

_LONGEST_WORD = 40
_SIMILAR_WORDS = 5
_PAGES_A_MERGE = 200
# A word says much less than a page, so it is never as like a document as another document can be.
_LEAST_LIKE_A_QUERY = 0.42
_LEAST_LIKE_A_DOCUMENT = 0.7
_SHARE_OF_THE_BEST = 0.75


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
    # Whether it has only a word that is nearly the one asked for, or only a like meaning.
    near: bool = False
    by_meaning: bool = False


@dataclass(frozen=True)
class Results:
    """Some of the hits, and how many there are in all."""

    hits: list[Hit]
    count: int


class Search:
    """The index of the pages' text, and of what is known of each document as a whole."""

    def __init__(self, connection: Connection, viewer: str | None) -> None:
        self._db, self._viewer = connection, viewer

    def index(self, id: int, document: Document, page: PageView) -> None:
        """Make a page findable by its text, by its doubts' other readings, and if first by its document's name."""
        others = [doubt.other for doubt in page.doubts] + _spellings_at_line_ends(page)
        text = indexed(document.about if page.number == 1 else "") + TITLE_END + indexed(page.plain)
        text += "".join(f"|{indexed(other)}" for other in others)
        self._replace(id, text)

    def index_name(self, id: int, document: Document) -> None:
        """Make a first page findable by its document's name as that is now. Its own words stay as they are."""
        _, _, words = self._text_of(id).partition(TITLE_END)
        self._replace(id, indexed(document.about) + TITLE_END + words)

    def _text_of(self, id: int) -> str:
        return str(self._db.value("SELECT text FROM search WHERE rowid = ?", id) or "")

    def _replace(self, id: int, text: str) -> None:
        if text != self._text_of(id):
            parts = "* FROM search_parts WHERE id = ?"
            self._db.run(f"INSERT INTO words (words, rowid, title, text) SELECT 'delete', {parts}", id)
            self._db.run("REPLACE INTO search (rowid, text) VALUES (?, ?)", id, text)
            self._db.run(f"INSERT INTO words (rowid, title, text) SELECT {parts}", id)

    def index_title(self, document: Document) -> None:
        """Make a document findable by its name and details, before it has pages too."""
        text = indexed(document.about)
        if text != self._db.value("SELECT text FROM titles WHERE rowid = ?", document.id):
            self._db.run("REPLACE INTO titles (rowid, text) VALUES (?, ?)", document.id, text)

    def merge_in_steps(self) -> Iterator[None]:
        """Write the indexes again without what was deleted from them, pausing after each short step."""
        for table in ("search", "words", "titles"):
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
        return Match(self._db, query, replace(wanted.narrowed(query.filters), viewer=self._viewer))

    def hits(
        self, match: Match, limit: int, offset: int = 0, sort: str | None = None, *, counts: bool = True
    ) -> Results:
        """Some of a match's pages, best first. Documents that are not read yet go before them.

        Without `counts`, the count is only of these hits, which is faster.
        """
        query, wanted = match.query, match.wanted
        if query.is_unusable:
            return Results([], 0)
        if not query.terms:
            return (
                self._filtered(query, wanted, limit, offset, sort)
                if wanted != Filter(viewer=self._viewer)
                else Results([], 0)
            )
        unread = match.unread_documents
        first = [self._hit_of_unread(id) for id in unread[offset : offset + limit]]
        offset, limit = max(offset - len(unread), 0), limit - len(first)
        ids = match.sorted(sort, limit, offset) if sort else best_pages(self._db, match, limit, offset)
        hits = first + [self._hit(id, query) for id in ids]
        return Results(hits, match.count() if counts else len(hits))

    def near_hits(self, match: Match, limit: int) -> list[Hit]:
        """The best pages that a slip of one letter keeps a match from finding."""
        terms = [EITHER.join([term, *near_words(self._db, term)]) for term in match.query.terms]
        if terms == match.query.terms:
            return []
        wider, exact = Match(self._db, Query(terms, []), match.wanted), set(match.documents() or ())
        hits = (self._hit(id, wider.query) for id in best_pages(self._db, wider, limit + match.count(), 0))
        return [replace(hit, near=True) for hit in hits if hit.document not in exact][:limit]

    def similar_words(self, typed: str, *, in_trash: bool) -> list[str]:
        """List the words in the viewer's documents that are a slip away from one that is in none of them."""
        among = Filter(trash=in_trash)
        match = self.match(typed, among)
        if len(match.query.terms) != 1 or match.documents():
            return []
        words = [word.strip() for word in near_words(self._db, match.query.terms[0])]
        return [word for word in words if " " not in word and self.match(word, among).documents()][:_SIMILAR_WORDS]

    def hits_by_meaning(self, match: Match, known: set[int], limit: int) -> list[Hit]:
        """Find the first pages of documents that have none of a match's words, but mean the same.

        Those that are `known` are left out. A query with a name, a number, a quoted word or an exclusion finds none.
        """
        query = match.query
        if query.choices or not query.terms or not all(map(is_a_known_word, query.terms)):
            return []
        meaning = meaning_of_query(" ".join(query.terms))
        found = nearest(self._db, meaning, match.wanted, limit + len(known))
        if not found:
            return []
        _, best_likeness = found[0]
        least = max(_LEAST_LIKE_A_QUERY, _SHARE_OF_THE_BEST * best_likeness)
        ids = [id for id, likeness in found if likeness >= least and id not in known][:limit]
        pages = [self._db.value("SELECT id FROM pages WHERE document = ? ORDER BY number LIMIT 1", id) for id in ids]
        return [replace(self._hit(page, query), near=True, by_meaning=True) for page in pages if page]

    def like(self, document: Document, limit: int) -> list[int]:
        """List the other documents whose meaning is most like a document's, the likeliest first."""
        found = nearest(self._db, bytes.fromhex(document.found.gist), Filter(viewer=self._viewer), limit + 1)
        return [id for id, likeness in found if id != document.id and likeness >= _LEAST_LIKE_A_DOCUMENT][:limit]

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
