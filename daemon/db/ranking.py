"""The order of a search's hits."""

from scanward.daemon.db.database import Connection
from scanward.daemon.db.filters import Filter
from scanward.daemon.db.matching import Match, all_of

_WEIGHT_OF_THE_TITLE = 1.5


def best_pages(db: Connection, match: Match, limit: int, offset: int) -> list[int]:
    """Some of the pages found, by SQLite's BM25. Those with whole words come first, and those found by a title last."""
    terms, end = match.query.terms, offset + limit
    in_a_row = f'"{" ".join(terms)}"'
    # The second half holds wherever the first does. It lets words that stand together count twice.
    whole_words = f"{all_of(terms)} AND ({in_a_row} OR {all_of(terms[:1])})" if len(terms) > 1 else all_of(terms)
    ids = _ranked(db, "words", whole_words, match.wanted, end)
    if len(ids) < end:
        ids = list(dict.fromkeys(ids + _ranked(db, "search", all_of(terms), match.wanted, end + len(ids))))
    return (ids + match.by_title if len(ids) < end else ids)[offset:end]


def _ranked(db: Connection, index: str, asked: str, wanted: Filter, limit: int) -> list[int]:
    where, values = wanted.on_pages()
    if wanted == Filter():  # most pages pass, so those that do not are listed
        in_trash = "SELECT p.id FROM documents d CROSS JOIN pages p ON p.document = d.id WHERE deleted IS NOT NULL"
        passes = f"NOT IN ({in_trash})"
    else:
        passes = f"IN (SELECT p.id FROM documents d JOIN pages p ON p.document = d.id WHERE {where})"
    sql = f"""SELECT rowid FROM {index} WHERE {index} MATCH ? AND +rowid {passes}
        ORDER BY bm25({index}, {_WEIGHT_OF_THE_TITLE}), rowid DESC LIMIT ?"""
    return db.column(sql, asked, *values, limit)
