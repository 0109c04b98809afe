"""Full-text search."""

from dataclasses import dataclass, replace

from scanward.daemon.query import Query, indexed, unspaced
from scanward.daemon.records import Document, Page
from scanward.daemon.serial import DOCUMENT
from scanward.daemon.store.database import Connection
from scanward.daemon.store.documents import Filter

# Ranking every page that holds a common word would take seconds, so only the newest matches are ranked.
_CANDIDATES = 200
_TITLE_END = "||"


@dataclass(frozen=True)
class Hit:
    document: int
    page: int
    snippet: str
    marks: list[tuple[int, int]]
    title: str
    date: str | None
    verdict: str | None


class Search:
    def __init__(self, connection: Connection) -> None:
        self._db = connection

    def index(self, id: int, document: Document, page: Page, plain: str) -> None:
        about = [document.name, document.title, document.sender, *document.tags] if page.number == 1 else []
        others = "".join(f"|{indexed(doubt.other)}" for doubt in page.disputes + page.unverified)
        text = indexed(" ".join(filter(None, about))) + _TITLE_END + indexed(plain) + others
        if text != self._db.value("SELECT text FROM search WHERE rowid = ?", id):
            self._db.run("REPLACE INTO search (rowid, text) VALUES (?, ?)", id, text)

    def find(self, typed: str, wanted: Filter, limit: int) -> list[Hit]:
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
        most, words = max(limit, _CANDIDATES), [f" {term.strip()} " for term in query.terms]
        texts = dict(self._db.run(sql, _all_of(query.terms), first, last, *values, most))
        if len(texts) == most and sum(all(word in text for word in words) for text in texts.values()) < limit:
            texts |= self._db.run(sql, _all_of(words), first, min(texts), *values, most)
        scores = {id: _score(text, query) for id, text in texts.items()}
        return [self._hit(id, query) for id in sorted(scores, key=lambda id: (-scores[id], -id))[:limit]]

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
        document = DOCUMENT.validate_json(record)
        return Hit(document.id, number, *query.snippet(plain), document.heading, document.date, verdict)


def _all_of(terms: list[str]) -> str:
    """Terms hold only letters, digits and spaces, so none can be an operator."""
    either = [f'("{term}" OR "{unspaced(term)}")' if unspaced(term) != term else f'"{term}"' for term in terms]
    return " AND ".join(either)


def _score(text: str, query: Query) -> float:
    """BM25's weighing of frequency against length, with more for whole words, the title and the exact phrase."""
    title = text.partition(_TITLE_END)[0]
    damping = 1.2 * (0.25 + 0.75 * len(text) / 2000)
    score = float(len(query.terms) > 1 and " ".join(term.strip() for term in query.terms) in text)
    for term in query.terms:
        word = f" {term.strip()} "
        count = text.count(term) + text.count(word)
        score += count / (count + damping) + 0.5 * (word in text) + 0.3 * (term in title)
    return score
