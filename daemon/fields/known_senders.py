"""Finding the firms and authorities of known_senders.txt on a page."""

import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from scanward.daemon.basics.text import letters_only
from scanward.daemon.fields.sheet import Sheet, Spot

_WORD = re.compile(r"[^\W_]+")
_LONGEST_NAME = 4
# A shorter name counts only in its own case, since "Sky" and "TIM" are also a word and a person.
_SHORTEST_IN_ANY_CASE = 4


@cache
def known_senders() -> dict[str, str]:
    """Give each name by its letters."""
    lines = Path(__file__).with_name("known_senders.txt").read_text(encoding="utf-8").splitlines()
    return {letters_only(line): line for line in lines if not line.startswith("#")}


def mentions_of_known_senders(sheet: Sheet) -> Iterator[tuple[Spot, str]]:
    """Find each place where a known name stands, with that name in its usual spelling."""
    for piece in (piece for row in sheet.pieces for piece in row):
        words = list(_WORD.finditer(piece.row.text, piece.start, piece.end))
        keys = [letters_only(word[0]) for word in words]
        for first in range(len(words)):
            for last in range(first, min(first + _LONGEST_NAME, len(words))):
                name = known_senders().get("".join(keys[first : last + 1]))
                spot = name and piece.span(words[first].start(), words[last].end())
                if name and spot and _is_written_as_a_name(spot, name):
                    yield spot, name


def _is_written_as_a_name(spot: Spot, name: str) -> bool:
    if len(name) < _SHORTEST_IN_ANY_CASE:
        return spot.text == name
    is_a_logo = spot == spot.piece
    is_a_domain = spot.after.text[:1] == "." and spot.after.text[1:2].islower()
    return not spot.text.islower() or is_a_logo or is_a_domain
