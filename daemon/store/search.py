"""Full-text search."""

from dataclasses import dataclass, replace

from pydantic_core import from_json

from scanward.daemon.basics.text import HYPHENS
from scanward.daemon.export.json_format import parse_document
from scanward.daemon.records.document import Document
from scanward.daemon.records.view import PageView
from scanward.daemon.store.database import Connection
from scanward.daemon.store.documents import Filter
from scanward.daemon.store.query import Query, indexed, unspaced

# Ranking every page that holds a common word would take seconds, so only the newest matches are ranked.
_CANDIDATES = 200
_TITLE_END = "||"
_LONGEST_WORD = 40
_BM25_K1, _BM25_B, _USUAL_CHARACTERS = 1.2, 0.75, 2000
# What a page gains on top of BM25, which gives each term up to 1.
_FOR_THE_PHRASE, _FOR_A_WHOLE_WORD, _FOR_THE_TITLE = 1.0, 0.5, 0.3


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


class Search:
    """The index of the pages' text."""

    def __init__(self, connection: Connection) -> None:
        self._db = connection

    def index(self, id: int, document: Document, page: PageView) -> None:
        """Make a page findable by its text, by its doubts' other readings, and if first by its document's name."""
        fields = document.fields
        about = [document.name, fields.title, fields.sender, *fields.tags] if page.number == 1 else []
        others = [doubt.other for doubt in page.doubts] + _spellings_at_line_ends(page)
        text = indexed(" ".join(filter(None, about))) + _TITLE_END + indexed(page.plain)
        text += "".join(f"|{indexed(other)}" for other in others)
        if text != self._db.value("SELECT text FROM search WHERE rowid = ?", id):
            self._db.run("REPLACE INTO search (rowid, text) VALUES (?, ?)", id, text)

    def find(self, typed: str, wanted: Filter, limit: int) -> list[Hit]:
        """The pages that hold every term, best first."""
        query = Query.parse(typed)
        where, values = replace(wanted, trash=False, **query.filters).sql("p.verdict = ?")
        if not query.terms:
            sql = f"""SELECT p.id FROM documents d CROSS JOIN pages p ON p.document = d.id
                WHERE {where} ORDER BY d.id DESC, number LIMIT ?"""
            return [self._hit(id, query) for id in self._db.column(sql, *values, limit if query.filters else 0)]
        first, last = self._id_range(where, values)
        sql = f"""SELECT search.rowid, text FROM search CROSS JOIN pages p ON p.id = search.rowid
            CROSS JOIN documents d ON d.id = p.document
            WHERE search MATCH ? AND search.rowid BETWEEN ? AND ? AND {where} ORDER BY search.rowid DESC LIMIT ?"""
        most = max(limit, _CANDIDATES)
        texts = dict(self._db.run(sql, _all_of(query.terms), first, last, *values, most))
        whole_words = [f" {term.strip()} " for term in query.terms]
        with_whole_words = sum(all(word in text for word in whole_words) for text in texts.values())
        if len(texts) == most and with_whole_words < limit:
            texts |= self._db.run(sql, _all_of(whole_words), first, min(texts), *values, most)
        best_first = sorted(texts, key=lambda id: (-_score(texts[id], query), -id))
        return [self._hit(id, query) for id in best_first[:limit]]

    def _id_range(self, where: str, values: list[str]) -> tuple[int, int]:
        """A year's pages mostly lie together, so the index need not be read outside their range."""
        if "d.day" not in where:
            return 0, 2**62
        sql = f"SELECT min(p.id), max(p.id) FROM documents d CROSS JOIN pages p ON p.document = d.id WHERE {where}"
        first, last = self._db.run(sql, *values).fetchone()
        return first or 0, last or 0

    def _hit(self, id: int, query: Query) -> Hit:
        number, verdict, plain, record = self._db.run(
            """SELECT number, verdict, plain, r.record FROM pages p JOIN page_records ON page = id
            JOIN document_records r ON r.document = p.document WHERE id = ?""",
            id,
        ).fetchall()[0]
        document = parse_document(from_json(record))
        return Hit(document.id, number, *query.snippet(plain), document.heading, document.fields.date, verdict)


def _all_of(terms: list[str]) -> str:
    """Terms hold only letters, digits and spaces, so none can be an operator."""
    either = [f'("{term}" OR "{unspaced(term)}")' if unspaced(term) != term else f'"{term}"' for term in terms]
    return " AND ".join(either)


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
