"""The order of a search's hits."""

import json
import sqlite3
from collections.abc import Iterable
from contextlib import closing

from scanward.daemon.db.database import LISTED, Connection
from scanward.daemon.db.matching import Match, newest_holding
from scanward.daemon.db.query import EITHER, TITLE_END, Query

# Ranking every page that holds a common word would take seconds, so only the newest matches are ranked.
_CANDIDATES = 200
# If fewer candidates than this have the terms as whole words, older pages that do are ranked too.
_WITH_WHOLE_WORDS = 20
_WEIGHT_OF_THE_TITLE = 1.5


def best_pages(db: Connection, match: Match, limit: int, offset: int) -> list[int]:
    """Some of the pages found. The ranked ones come first, and after them the others from the newest."""
    newest, older = match.by_text[:_CANDIDATES], match.by_text[_CANDIDATES:]
    texts = _texts(db, newest)
    whole_words = [f" {term.strip()} " for term in match.query.terms if EITHER not in term]
    if older and whole_words and _count_with_all(whole_words, texts.values()) < _WITH_WHOLE_WORDS:
        texts |= _texts(db, newest_holding(db, whole_words, older, _CANDIDATES))
    ids = _ranked(texts, match.query) + match.by_title
    if len(ids) < offset + limit:
        ids += [id for id in older if id not in texts]
    return ids[offset : offset + limit]


def _texts(db: Connection, ids: list[int]) -> dict[int, str]:
    return dict(db.run(f"SELECT rowid, text FROM search WHERE rowid IN {LISTED}", json.dumps(ids)))


def _count_with_all(words: list[str], texts: Iterable[str]) -> int:
    return sum(all(word in text for word in words) for text in texts)


def _ranked(texts: dict[int, str], query: Query) -> list[int]:
    """By SQLite's BM25. It weighs each term against the whole of an index, so it gets one of these pages alone."""
    words = [word.strip() for term in query.terms for word in term.split(EITHER)]
    wanted = [f'"{" ".join(words)}"', *(f'"{word}"' for word in words), *(f'"{word}"*' for word in words)]
    with closing(sqlite3.connect(":memory:")) as index:
        index.execute("CREATE VIRTUAL TABLE pages USING fts5 (title, text, tokenize = 'ascii', content = '')")
        rows = ((id, *text.split(TITLE_END, 1)) for id, text in texts.items())
        index.executemany("INSERT INTO pages (rowid, title, text) VALUES (?, ?, ?)", rows)
        sql = "SELECT rowid, bm25(pages, ?) FROM pages WHERE pages MATCH ?"
        scores = dict(index.execute(sql, (_WEIGHT_OF_THE_TITLE, " OR ".join(wanted))))
    return sorted(texts, key=lambda id: (scores.get(id, 0), -id))
