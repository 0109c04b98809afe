"""The order of a search's hits."""

import json
from collections.abc import Iterable

from scanward.daemon.store.database import LISTED, Connection
from scanward.daemon.store.matching import Match, newest_holding
from scanward.daemon.store.query import TITLE_END, Query

# Ranking every page that holds a common word would take seconds, so only the newest matches are ranked.
_CANDIDATES = 200
# If fewer candidates than this have the terms as whole words, older pages that do are ranked too.
_WITH_WHOLE_WORDS = 20
_BM25_K1, _BM25_B, _USUAL_CHARACTERS = 1.2, 0.75, 2000
# What a page gains on top of BM25, which gives each term up to 1.
_FOR_THE_PHRASE, _FOR_A_WHOLE_WORD, _FOR_THE_TITLE = 1.0, 0.5, 0.3


def best_pages(db: Connection, match: Match, limit: int, offset: int) -> list[int]:
    """Some of the pages found. The ranked ones come first, and after them the others from the newest."""
    newest, older = match.by_text[:_CANDIDATES], match.by_text[_CANDIDATES:]
    texts = _texts(db, newest)
    whole_words = [f" {term.strip()} " for term in match.query.terms]
    if older and _count_with_all(whole_words, texts.values()) < _WITH_WHOLE_WORDS:
        texts |= _texts(db, newest_holding(db, whole_words, older, _CANDIDATES))
    ids = sorted(texts, key=lambda id: (-_score(texts[id], match.query), -id)) + match.by_title
    if len(ids) < offset + limit:
        ids += [id for id in older if id not in texts]
    return ids[offset : offset + limit]


def _texts(db: Connection, ids: list[int]) -> dict[int, str]:
    return dict(db.run(f"SELECT rowid, text FROM search WHERE rowid IN {LISTED}", json.dumps(ids)))


def _count_with_all(words: list[str], texts: Iterable[str]) -> int:
    return sum(all(word in text for word in words) for text in texts)


def _score(text: str, query: Query) -> float:
    """BM25's weighing of frequency against length, with more for whole words, the title and the exact phrase."""
    title = text.partition(TITLE_END)[0]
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
