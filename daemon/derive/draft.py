"""A page's Markdown, with the place on the paper of every word in it."""

import re
import zlib
from bisect import bisect_left, bisect_right
from dataclasses import dataclass, field
from typing import NamedTuple

from scanward.daemon.basics.text import CJK
from scanward.daemon.records.page import BlockKind, Doubt, Line, Word

# A table's rule, and a line's leading marks, are markup. So is a bar. All else that is not space is a word.
_PIECE = re.compile(
    rf"^[ \t]*\|[ \t:|]*-{{3}}[- \t:|]*$|^[ \t]*(?:(?:#{{1,6}}|[-+*>]) +)+"
    rf"|(?P<word>[{CJK}]|(?:\\\||[^\s|{CJK}])+)",
    re.MULTILINE,
)


class Placed(NamedTuple):
    """A span of the Markdown, the word that it stands for, and that word's line and kind of block."""

    start: int
    end: int
    word: Word
    line: int
    kind: BlockKind = "paragraph"
    is_owners: bool = False


@dataclass
class Draft:
    """A page's text. `placed` and `doubts` are in its order, and each placed word is an object in `lines` too."""

    text: str = ""
    placed: list[Placed] = field(default_factory=list)
    doubts: list[Doubt] = field(default_factory=list)
    lines: list[Line] = field(default_factory=list)

    @property
    def fingerprint(self) -> int:
        """A checksum by which an edit knows the text that it was made on."""
        return zlib.crc32(self.text.encode())

    def placed_in(self, start: int, end: int) -> list[Placed]:
        """The placed words that a span of the text touches."""
        first = bisect_right(self.placed, start, key=lambda each: each.end)
        last = bisect_left(self.placed, end, key=lambda each: each.start)
        return self.placed[first:last] if start < end else []

    def placed_before(self, offset: int) -> Placed | None:
        """The last placed word that ends at or before an offset."""
        count = bisect_right(self.placed, offset, key=lambda each: each.end)
        return self.placed[count - 1] if count else None

    def placed_after(self, offset: int) -> Placed | None:
        """The first placed word that starts at or after an offset."""
        count = bisect_left(self.placed, offset, key=lambda each: each.start)
        return self.placed[count] if count < len(self.placed) else None


def word_spans(markdown: str) -> list[tuple[int, int]]:
    """Where the words of some Markdown stand. What lies between them is space and markup."""
    return [match.span() for match in _PIECE.finditer(markdown) if match["word"]]
