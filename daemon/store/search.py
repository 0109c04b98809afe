"""Full-text search."""

import json
import os
import sqlite3
from collections.abc import Iterable
from dataclasses import dataclass, replace

from pydantic_core import from_json

from scanward.daemon.basics.text import HYPHENS
from scanward.daemon.export.json_format import parse_document
from scanward.daemon.records.document import Document
from scanward.daemon.records.view import PageView
from scanward.daemon.store.database import Connection
from scanward.daemon.store.filters import ORDERS, Filter
from scanward.daemon.store.query import Query, indexed, unspaced

# Ranking every page that holds a common word would take seconds, so only the newest matches are ranked.
_CANDIDATES = 200
# If fewer candidates than this have the terms as whole words, older pages that do are ranked too.
_WITH_WHOLE_WORDS = 20
_TITLE_END = "||"
_LONGEST_WORD = 40
_BM25_K1, _BM25_B, _USUAL_CHARACTERS = 1.2, 0.75, 2000
# What a page gains on top of BM25, which gives each term up to 1.
_FOR_THE_PHRASE, _FOR_A_WHOLE_WORD, _FOR_THE_TITLE = 1.0, 0.5, 0.3
_PAGES = "search CROSS JOIN pages p ON p.id = search.rowid CROSS JOIN documents d ON d.id = p.document"
_PAGES_OF_DOCUMENTS = "documents d CROSS JOIN pages p ON p.document = d.id"
# Counting a common word's pages is most of a search's time, and is shared among the cores.
_PAGES_WORTH_A_CORE, _MOST_CORES = 20_000, 4
_LISTED = "(SELECT value FROM json_each(?))"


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
        text = indexed(document.about if page.number == 1 else "") + _TITLE_END + indexed(page.plain)
        self._set("search", id, text + "".join(f"|{indexed(other)}" for other in others))

    def index_title(self, document: Document) -> None:
        """Make a document findable by its name and details, and until it is read by the text that it came with."""
        self._set("titles", document.id, indexed(f"{document.about} {document.arrival.imported_text}"))

    def _set(self, table: str, id: int, text: str) -> None:
        if text != self._db.value(f"SELECT text FROM {table} WHERE rowid = ?", id):
            self._db.run(f"REPLACE INTO {table} (rowid, text) VALUES (?, ?)", id, text)

    def find(self, typed: str, wanted: Filter, limit: int, offset: int = 0, sort: str | None = None) -> Results:
        """The pages that hold every term, best first. A term may be in the document's name or details instead."""
        query = Query.parse(typed)
        wanted = replace(wanted, trash=False, **query.filters)
        if not query.terms:
            return self._filtered(query, wanted, limit, offset, sort) if wanted != Filter() else Results([], 0)
        match = _Match(self._db, query, wanted)
        unread = match.unread_documents()
        first = [self._hit_of_unread(id) for id in unread[offset : offset + limit]]
        offset, limit = max(offset - len(unread), 0), limit - len(first)
        ids = match.sorted(sort, limit, offset) if sort else match.best(limit, offset)
        return Results(first + [self._hit(id, query) for id in ids], len(unread) + match.count())

    def documents_with(self, typed: str, wanted: Filter) -> tuple[Filter, list[int] | None]:
        """`wanted` with the query's own filters added, and the ids of the documents found. None if it has no terms."""
        query = Query.parse(typed)
        wanted = replace(wanted, **query.filters)
        return wanted, _Match(self._db, query, wanted).documents() if query.terms else None

    def _filtered(self, query: Query, wanted: Filter, limit: int, offset: int, sort: str | None) -> Results:
        where, values = wanted.sql("p.verdict = ?")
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
        snippet = document.standing.error or "It has not been read yet."
        return Hit(id, 1, snippet, [], document.heading, document.fields.date, None)

    def _document(self, id: int) -> Document:
        return parse_document(from_json(self._db.value("SELECT record FROM document_records WHERE document = ?", id)))


class _Match:
    """The pages that a query finds: each term is on the page, or in its document's title."""

    def __init__(self, connection: Connection, query: Query, wanted: Filter) -> None:
        self._db, self._query, self._is_filtered = connection, query, wanted != Filter()
        self._where, self._values = wanted.sql("p.verdict = ?")
        self._of_documents = wanted.sql("EXISTS (SELECT 1 FROM pages WHERE verdict = ? AND document = d.id)")
        self._range = self._id_range()
        self._with_title = self._pages_with_title() if len(query.terms) > 1 else []

    def count(self) -> int:
        """Looking up each page of a common word takes longer than finding it, so pages are tested against a list."""
        if self._is_filtered:
            sql = f"SELECT json_group_array(p.id) FROM {_PAGES_OF_DOCUMENTS} WHERE {self._where}"
            test, listed = f"+rowid IN {_LISTED}", self._db.value(sql, *self._values)
        else:
            sql = f"SELECT json_group_array(p.id) FROM {_PAGES_OF_DOCUMENTS} WHERE deleted IS NOT NULL"
            test, listed = f"+rowid NOT IN {_LISTED}", self._db.value(sql)
        sql = f"SELECT count(*) FROM search WHERE search MATCH ? AND rowid BETWEEN ? AND ? AND {test}"
        batches = [(_all_of(self._query.terms), first, last, listed) for first, last in self._parts_of_range()]
        return self._db.total(sql, batches) + len(self._with_title)

    def _parts_of_range(self) -> list[tuple[int, int]]:
        first, last = self._range
        last = min(last, self._db.value("SELECT max(id) FROM pages") or 0)
        cores = min(len(os.sched_getaffinity(0)), _MOST_CORES)
        step = max((last - first) // cores + 1, _PAGES_WORTH_A_CORE)
        return [(start, min(start + step - 1, last)) for start in range(first, last + 1, step)]

    def best(self, limit: int, offset: int) -> list[int]:
        """The ranked pages, and after them the others from the newest."""
        query, newest = self._query, f"ORDER BY search.rowid DESC LIMIT {_CANDIDATES}"
        texts = dict(self._select("search.rowid, text", query.terms, newest))
        whole_words = [f" {term.strip()} " for term in query.terms]
        has_more = len(texts) == _CANDIDATES
        if has_more and _count_with_all(whole_words, texts.values()) < _WITH_WHOLE_WORDS:
            texts |= self._select("search.rowid, text", whole_words, f"AND search.rowid < ? {newest}", min(texts))
        ranked = sorted(texts, key=lambda id: (-_score(texts[id], query), -id)) + self._with_title
        ids = ranked[offset : offset + limit]
        if has_more and len(ids) < limit:
            rest = f"AND +search.rowid NOT IN {_LISTED} ORDER BY search.rowid DESC LIMIT ? OFFSET ?"
            values = json.dumps(ranked), limit - len(ids), max(offset - len(ranked), 0)
            ids += [id for (id,) in self._select("search.rowid", query.terms, rest, *values)]
        return ids

    def sorted(self, sort: str, limit: int, offset: int) -> list[int]:
        ids = [id for (id,) in self._select("search.rowid", self._query.terms)] + self._with_title
        sql = f"""SELECT p.id FROM pages p CROSS JOIN documents d ON d.id = p.document WHERE p.id IN {_LISTED}
            ORDER BY {ORDERS[sort]}, number LIMIT ? OFFSET ?"""
        return self._db.column(sql, json.dumps(ids), limit, offset)

    def documents(self) -> list[int]:
        ids = [id for (id,) in self._select("DISTINCT d.id", self._query.terms)] + self.unread_documents()
        return ids + self._db.column(f"SELECT document FROM pages WHERE id IN {_LISTED}", json.dumps(self._with_title))

    def unread_documents(self) -> list[int]:
        """Those that are found by their title, and by none of their pages so far."""
        where, values = self._of_documents
        sql = f"""SELECT d.id FROM titles CROSS JOIN documents d ON d.id = titles.rowid
            WHERE titles MATCH ? AND d.state != 'done' AND {where}
            AND NOT EXISTS (SELECT 1 FROM pages p CROSS JOIN search ON search.rowid = p.id
                WHERE document = d.id AND search MATCH ?) ORDER BY d.id DESC"""
        terms = _all_of(self._query.terms)
        return self._db.column(sql, terms, *values, terms)

    def _select(self, columns: str, terms: list[str], rest: str = "", *values: object) -> sqlite3.Cursor:
        sql = f"SELECT {columns} FROM {_PAGES} WHERE search MATCH ? AND search.rowid BETWEEN ? AND ? AND {self._where}"
        return self._db.run(f"{sql} {rest}", _all_of(terms), *self._range, *self._values, *values)

    def _pages_with_title(self) -> list[int]:
        """A first page is indexed with its title already."""
        in_title: dict[int, list[str]] = {}
        for term in self._query.terms:
            for id in self._db.column("SELECT rowid FROM titles WHERE titles MATCH ?", _all_of([term])):
                in_title.setdefault(id, []).append(term)
        groups: dict[tuple[str, ...], list[int]] = {}
        for id, terms in in_title.items():
            groups.setdefault(tuple(terms), []).append(id)
        found = []
        for had, ids in groups.items():
            if rest := [term for term in self._query.terms if term not in had]:
                sql = f"""SELECT p.id FROM {_PAGES} WHERE search MATCH ? AND number > 1 AND +d.id IN {_LISTED}
                    AND {self._where}"""
                match = f"({_all_of(rest)}) NOT ({_all_of(list(had))})"
                found += self._db.column(sql, match, json.dumps(ids), *self._values)
        return sorted(found, reverse=True)

    def _id_range(self) -> tuple[int, int]:
        """A year's pages mostly lie together, so the index need not be read outside their range."""
        if "d.day" not in self._where:
            return 0, 2**62
        sql = "SELECT min(p.id), max(p.id) FROM documents d CROSS JOIN pages p ON p.document = d.id WHERE "
        first, last = self._db.run(sql + self._where, *self._values).fetchone()
        return first or 0, last or 0


def _count_with_all(words: list[str], texts: Iterable[str]) -> int:
    return sum(all(word in text for word in words) for text in texts)


def _all_of(terms: list[str]) -> str:
    """Terms hold only letters, digits and spaces, so none can be an operator."""
    either = [f'("{term}" OR "{unspaced(term)}")' if unspaced(term) != term else f'"{term}"' for term in terms]
    return " AND ".join(dict.fromkeys(either))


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


def _score(text: str, query: Query) -> float:
    """BM25's weighing of frequency against length, with more for whole words, the title and the exact phrase."""
    title = text.partition(_TITLE_END)[0]
    damping = _BM25_K1 * (1 - _BM25_B + _BM25_B * len(text) / _USUAL_CHARACTERS)
    phrase = " ".join(term.strip() for term in query.terms)
    score = _FOR_THE_PHRASE if len(query.terms) > 1 and phrase in text else 0.0
    for term in query.terms:
        word = f" {term.strip()} "
        count = text.count(term) + text.count(word)
        score += count / (count + damping)
        score += _FOR_A_WHOLE_WORD if word in text else 0
        score += _FOR_THE_TITLE if term in title else 0
    return score
