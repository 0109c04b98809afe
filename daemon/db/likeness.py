"""Words that are nearly a given one, and documents that are like a given one."""

import json
import math
import string
from collections import Counter

from scanward.daemon.basics.text import searchable
from scanward.daemon.db.database import LISTED, Connection
from scanward.daemon.db.filters import Filter

# A shorter word is one letter away from too many others.
_NEAR_LENGTHS = range(6, 41)
# A reader takes some letters for digits, and some pairs for one letter.
_CHARACTERS = string.ascii_lowercase + "015"
_LOOK_ALIKE = (("rn", "m"), ("m", "rn"), ("cl", "d"), ("d", "cl"))
_TELLING_WORDS, _WORDS_LOOKED_UP, _SHORTEST_TELLING = 25, 300, 4
_PAGES_A_DOCUMENT = 5
# A document is like another if it scores this share of what the other scores against itself.
_ALIKE = 0.15


def near_words(db: Connection, term: str) -> list[str]:
    """The indexed words that one slip turns a term into, as whole words. A number or a quoted word has none."""
    if not term.isalpha() or len(term) not in _NEAR_LENGTHS:
        return []
    slips = set()
    for at in range(len(term) + 1):
        start, rest = term[:at], term[at:]
        slips |= {start + char + rest[cut:] for char in ("", *_CHARACTERS) for cut in (0, 1)}
        slips |= {start + rest[1:2] + rest[:1] + rest[2:]}
        slips |= {start + other + rest.removeprefix(own) for own, other in _LOOK_ALIKE if rest.startswith(own)}
    return [f" {word} " for word in _pages_with(db, sorted(slips - {term}))]


def _pages_with(db: Connection, words: list[str]) -> dict[str, int]:
    return dict(db.run(f"SELECT term, doc FROM vocabulary WHERE term IN {LISTED}", json.dumps(words)))


def documents_like(db: Connection, document: int, text: str, wanted: Filter, limit: int) -> list[int]:
    """By BM25 on the words of a document's text that are rarest elsewhere."""
    own = Counter(word for word in searchable(text).split() if len(word) >= _SHORTEST_TELLING)
    pages = db.value("SELECT count(*) FROM pages") + 1
    counts = _pages_with(db, [word for word, _ in own.most_common(_WORDS_LOOKED_UP)])
    weights = {word: math.sqrt(own[word]) * math.log(pages / count) for word, count in counts.items() if count > 1}
    telling = sorted(weights, key=weights.__getitem__, reverse=True)[:_TELLING_WORDS]
    where, values = wanted.on_documents()
    sql = f"""SELECT d.id, -bm25(words) FROM words CROSS JOIN pages p ON p.id = words.rowid
        CROSS JOIN documents d ON d.id = document WHERE words MATCH ? AND {where} ORDER BY 2 DESC LIMIT ?"""
    asked = " OR ".join(f'"{word}"' for word in telling)
    rows = db.run(sql, asked, *values, _PAGES_A_DOCUMENT * (limit + 1)).fetchall() if telling else []
    return list(dict.fromkeys(id for id, score in rows if id != document and score >= _ALIKE * rows[0][1]))[:limit]
