"""A page as rows of text that know where each character stands."""

import math
from bisect import bisect_left, bisect_right
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from scanward.daemon.basics.text import fold, glue_between, runs_leftwards
from scanward.daemon.model.geometry import Level, centre, contains, height_of, line_text, overlap_x, union
from scanward.daemon.model.page import Box, Evidence, Line, Word
from scanward.daemon.model.view import PageView
from scanward.daemon.ocr.layout import order

GAP = "\t"
# In heights: words this far apart are in two pieces.
_GAP_WIDTH = 1.0


class RowWord(NamedTuple):
    """A word and its span of a row's text. `box` is in points and `slant` in degrees, without the page's skew."""

    start: int
    end: int
    word: Word
    box: Box
    slant: float


@dataclass(frozen=True)
class Row:
    """The text across a page at one height. Words that are far apart have a `GAP` between them."""

    page: int
    text: str
    words: list[RowWord]

    def words_in(self, start: int, end: int) -> list[RowWord]:
        """The words that a span of the text touches."""
        first = bisect_right(self.words, start, key=lambda each: each.end)
        return self.words[first : bisect_left(self.words, end, key=lambda each: each.start)]

    @cached_property
    def box(self) -> Box:
        return union(word.box for word in self.words)

    @cached_property
    def pieces(self) -> list[tuple[int, int]]:
        """The spans between the gaps."""
        spans, start = [], 0
        for piece in self.text.split(GAP):
            spans.append((start, start + len(piece)))
            start += len(piece) + 1
        return spans


def words_of(text: str) -> str:
    """Folded text with one space between words."""
    return " ".join(fold(text).split())


def rows_of(pages: list[PageView]) -> list[Row]:
    """The pages' rows from the top down. A row runs across the whole page, as a label and its value may."""
    rows = []
    for page in pages:
        lines = [line for line in _lines_with_doubts(page) if line_text(line).strip() and not line.is_aside]
        level = Level(Evidence("scan", page.width or 1, page.height or 1, lines))
        items = [order.Item(at, level.line(line), line_text(line)) for at, line in enumerate(lines)]
        across = order.rows_of([item for item in items if not item.runs_down])
        down = [[item] for item in items if item.runs_down]
        for row in across + down:
            rows.append(_row(page.number, level, [lines[item.index] for item in row]))
    return rows


def _lines_with_doubts(page: PageView) -> list[Line]:
    """A view lists its doubts apart from its words."""
    lines = list(page.lines)
    for doubt in page.doubts:
        line = lines[doubt.line]
        words = [
            replace(word, doubt=doubt.kind) if contains(doubt.box, centre(word.box)) else word for word in line.words
        ]
        lines[doubt.line] = replace(line, words=words)
    return lines


def _row(page: int, level: Level, lines: list[Line]) -> Row:
    text, words = "", list[RowWord]()
    if runs_leftwards("".join(map(line_text, lines))):
        lines = lines[::-1]
    for line in lines:
        (left, left_y), (right, right_y) = map(level.point, line.quad[:2])
        slant = abs(math.degrees(math.atan2(right_y - left_y, right - left)))
        for word in (word for word in line.words if word.text.strip()):
            box = level.words(line, [word])
            text += GAP if words and _are_apart(words[-1].box, box) else glue_between(text, word.text)
            meant = word.stands_for or word.text
            words.append(RowWord(len(text), len(text) + len(meant), word, box, slant))
            text += " ".join(meant.split()).ljust(len(meant))
    return Row(page, text, words)


def _are_apart(one: Box, other: Box) -> bool:
    gap = -overlap_x(one, other)
    return gap > _GAP_WIDTH * min(height_of(other), height_of(one))
