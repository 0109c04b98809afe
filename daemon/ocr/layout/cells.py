"""The pieces of text that a table is made of, and the rows and columns that they stand in."""

import re
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from scanward.daemon.basics.text import TICKED, UNTICKED
from scanward.daemon.model.geometry import centre, height_of, overlap_x, same_row, union, width_of
from scanward.daemon.model.page import Box
from scanward.daemon.ocr.layout.level_page import LevelPage, Phrase

_NUMBER = re.compile(r"[-+−–(<>≤≥~$€£¥₹₺#]*\.?\d[\d.,:/'’ –-]*[)%*†‡]*[a-zA-Z€$£]?")
_THOUSANDS = re.compile(r"\d{3}(?:[.,]\d+)?\D?")
_LEADER = re.compile(r"[.…·_]{3,}$")
_CURRENCY_SIGNS = set("$€£¥₹₺")
# In line heights: a gap that parts two cells, one that parts two numbers, and one that is no gap between two lines.
_CELL_GAP, _NUMBER_GAP, _NO_GAP = 0.75, 0.55, 0.3
# In line heights. Text this near a tick box is its label.
_LABEL_GAP = 2.5
# Text that reaches over this share of another's width stands in its column.
_IN_COLUMN = 0.1
# A heading has at most this many lines.
_HEADING_LINES = 2


@dataclass(frozen=True, eq=False)
class Piece:
    """Words that stand together in one row of text."""

    phrases: tuple[Phrase, ...]
    box: Box

    @property
    def text(self) -> str:
        return " ".join(phrase.text for phrase in self.phrases)

    @property
    def is_number(self) -> bool:
        return is_number(self.text)


@dataclass(frozen=True)
class _Column:
    box: Box
    rows: set[int]

    def joined(self, other: "_Column") -> "_Column":
        return _Column(union([self.box, other.box]), self.rows | other.rows)


def is_number(text: str) -> bool:
    """Whether text is a number, an amount, a date in digits or a range of these."""
    bare = _LEADER.sub("", text).lstrip("".join(_CURRENCY_SIGNS)).strip()
    return bool(_NUMBER.fullmatch(bare))


def text_rows(page: LevelPage, phrases: list[Phrase]) -> list[list[Piece]]:
    """Phrases as rows of pieces, from the top down and left to right."""
    rows: list[list[Phrase]] = []
    parts = [part for phrase in phrases for part in phrase.cut(_breaks(page, phrase))]
    for part in sorted(parts, key=lambda part: centre(part.box)[1]):
        if rows and _is_level_with(part, rows[-1]):
            rows[-1].append(part)
        else:
            rows.append([part])
    return [_pieces(page, sorted(row, key=lambda part: part.box[0])) for row in rows]


def _is_level_with(part: Phrase, row: list[Phrase]) -> bool:
    tallest = max((other.box for other in row), key=height_of)
    is_under_one = any(
        overlap_x(part.box, other.box) > min(width_of(part.box), width_of(other.box)) / 2 for other in row
    )
    return same_row(part.box, tallest) and not is_under_one


def _breaks(page: LevelPage, phrase: Phrase) -> list[int]:
    words = zip(phrase.texts, phrase.boxes, strict=False)
    return [at for at, (left, right) in enumerate(pairwise(words), 1) if _are_apart(page, left, right)]


def _are_apart(page: LevelPage, left: tuple[str, Box], right: tuple[str, Box]) -> bool:
    (left_text, left_box), (right_text, right_box) = left, right
    gap = -overlap_x(left_box, right_box) / (height_of(left_box) or 1)
    if page.has_rule_beside(left_box, right_box):
        return True
    if _LEADER.fullmatch(right_text):
        return False
    if is_number(left_text) and is_number(right_text):
        is_one_number = left_text.lstrip("-−$€£").isdigit() and _THOUSANDS.fullmatch(right_text)
        is_a_day_and_year = left_text.endswith(",")
        return gap > _NUMBER_GAP or not (is_one_number or is_a_day_and_year)
    return gap > _CELL_GAP or bool(_LEADER.search(left_text))


def _pieces(page: LevelPage, row: list[Phrase]) -> list[Piece]:
    """Parts of different lines are one piece if they all but touch, and a currency sign goes with its amount."""
    groups = [[row[0]]]
    for left, right in pairwise(row):
        gap = -overlap_x(left.box, right.box)
        is_touching = left.line != right.line and gap < _NO_GAP * height_of(left.box)
        are_numbers = is_number(left.text) or is_number(right.text)
        is_sign = left.text in _CURRENCY_SIGNS and is_number(right.text.lstrip("( "))
        is_label = left.text in (TICKED, UNTICKED) and gap < _LABEL_GAP * height_of(right.box)
        if (is_sign or is_label or (is_touching and not are_numbers)) and not page.has_rule_beside(left.box, right.box):
            groups[-1].append(right)
        else:
            groups.append([right])
    return [Piece(tuple(group), union(phrase.box for phrase in group)) for group in groups]


def overlaps(a: Box, b: Box) -> bool:
    """Whether two boxes share a column."""
    return overlap_x(a, b) > _IN_COLUMN * min(width_of(a), width_of(b), 2 * height_of(a))


def columns_of(rows: list[list[Piece]]) -> list[Box]:
    """The extent of each column. Text that spans two others' columns does not join them."""
    spanning = _spanning(rows)
    columns: list[_Column] = []
    plain = [(piece.box, at) for at, row in enumerate(rows) for piece in row if piece not in spanning]
    for box, at in sorted(plain):
        column = _Column(box, {at})
        if columns and overlap_x(columns[-1].box, box) > _IN_COLUMN * height_of(box):
            columns[-1] = columns[-1].joined(column)
        else:
            columns.append(column)
    return [column.box for column in _without_offset_headings(columns)]


def _spanning(rows: list[list[Piece]]) -> set[Piece]:
    """The pieces that bridge a gap which at least as many rows leave open."""
    pieces = [piece for row in rows for piece in row]
    lefts, rights = np.array([(piece.box[0], piece.box[2]) for piece in pieces]).T
    slack = _IN_COLUMN * np.array([height_of(piece.box) for piece in pieces])
    gaps = [(left.box[2], right.box[0]) for row in rows for left, right in pairwise(row)]
    starts, ends = np.array(gaps).reshape(-1, 2).T
    spans = np.zeros(len(pieces), bool)
    for start, end in set(gaps):
        bridges = (lefts < start - slack) & (rights > end + slack)
        if np.count_nonzero((starts < end) & (ends > start)) >= np.count_nonzero(bridges):
            spans |= bridges
    return {piece for piece, does in zip(pieces, spans, strict=True) if does}


def _without_offset_headings(columns: list[_Column]) -> list[_Column]:
    """A heading that is set off from its column's values shares no row with them, and is no column of its own."""
    while True:
        pairs = [
            (right.box[0] - left.box[2], at)
            for at, (left, right) in enumerate(pairwise(columns))
            if not left.rows & right.rows and min(len(left.rows), len(right.rows)) <= _HEADING_LINES
        ]
        if not pairs:
            return columns
        _, at = min(pairs)
        columns[at : at + 2] = [columns[at].joined(columns[at + 1])]
