"""Measuring text, and breaking it into lines."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import pymupdf

from scanward.daemon.basics.text import WORD, runs_leftwards
from scanward.daemon.sources.structured.parts import STRUCK

# MuPDF's names for Helvetica, Helvetica Bold and Courier.
PLAIN = "helv"
BOLD = "hebo"
MONOSPACED = "cour"
# As shares of the type's size.
_LINE_STEP = 1.3
_ONE_OF_SEVERAL_SPACES = 0.6
_TAB_STOP = 3.4
_LEAST_TAB = 1.5
_TABS_OF_A_TYPEWRITER = 8


class _Widths(dict[str, float]):
    """The width of each character in one font, at a size of 1."""

    def __init__(self, font: pymupdf.Font) -> None:
        super().__init__({STRUCK: 0})
        self._font = font

    def __missing__(self, char: str) -> float:
        self[char] = self._font.text_length(char, fontsize=1)
        return self[char]


@cache
def font_of(name: str) -> pymupdf.Font:
    """Give one of MuPDF's own fonts. It takes the characters that it lacks from the others."""
    return pymupdf.Font(name)


@cache
def _widths_of(name: str) -> _Widths:
    return _Widths(font_of(name))


@dataclass(frozen=True)
class Typeface:
    """A font at a size in points."""

    font: str
    size: float

    @property
    def line_step(self) -> float:
        return _LINE_STEP * self.size

    def width_of(self, text: str) -> float:
        return self.size * sum(map(_widths_of(self.font).__getitem__, text))


class Piece(NamedTuple):
    """What is drawn in one go: a word, or a part of one that is wider than a line. Only its first has the `word`."""

    text: str
    left: float
    right: float
    word: str


class SetLine(NamedTuple):
    """A line of pieces. It `starts_a_row` if the text has a break before it, and was not merely too long."""

    pieces: list[Piece]
    starts_a_row: bool


def wrapped(text: str, width: float, typeface: Typeface) -> Iterator[SetLine]:
    """Break a text into lines of no more than a width."""
    for row in text.split("\n"):
        if typeface.font == MONOSPACED:
            row = row.expandtabs(_TABS_OF_A_TYPEWRITER)
        lines = _lines_of(row, width, typeface)
        if not row.isascii() and runs_leftwards(row):
            lines = [_mirrored(line, width) for line in lines]
        yield from lines


def _lines_of(row: str, width: float, typeface: Typeface) -> list[SetLine]:
    lines = [SetLine([], starts_a_row=True)]
    left, end = 0.0, 0
    for match in WORD.finditer(row):
        left = _after_gap(left, row[end : match.start()], typeface)
        word, end = match[0], match.end()
        for text in _pieces_of(word, width, typeface):
            own_width = typeface.width_of(text)
            if left + own_width > width:
                left = 0
                if lines[-1].pieces:
                    lines.append(SetLine([], starts_a_row=False))
            lines[-1].pieces.append(Piece(text, left, left + own_width, word))
            left, word = left + own_width, ""
    return lines


def _after_gap(left: float, gap: str, typeface: Typeface) -> float:
    """Give the place at which the word after some white space starts."""
    if "\t" in gap:
        stop = _TAB_STOP * typeface.size
        return ((left + _LEAST_TAB * typeface.size) // stop + gap.count("\t")) * stop
    if len(gap) == 1:
        return left + typeface.width_of(" ")
    return left + len(gap) * _ONE_OF_SEVERAL_SPACES * typeface.size


def _pieces_of(word: str, width: float, typeface: Typeface) -> list[str]:
    if typeface.width_of(word) <= width:
        return [word]
    pieces, start, taken = [], 0, 0.0
    for at, char in enumerate(word):
        own_width = typeface.width_of(char)
        if taken and taken + own_width > width:
            pieces.append(word[start:at])
            start, taken = at, 0
        taken += own_width
    return [*pieces, word[start:]]


def _mirrored(line: SetLine, width: float) -> SetLine:
    pieces = [piece._replace(left=width - piece.right, right=width - piece.left) for piece in line.pieces]
    return line._replace(pieces=pieces)
