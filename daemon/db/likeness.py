"""Words that are nearly a given one."""

import json
import string

from scanward.daemon.db.database import LISTED, Connection

# A shorter word is one letter away from too many others.
_NEAR_LENGTHS = range(6, 41)
# A reader takes some letters for digits, and some pairs for one letter.
_CHARACTERS = string.ascii_lowercase + "015"
_LOOK_ALIKE = (("rn", "m"), ("m", "rn"), ("cl", "d"), ("d", "cl"))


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
