"""A document's text with its cues, and what stands around any spot of it."""

import math
import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from statistics import median
from typing import NamedTuple

from scanward.daemon.basics.trees import Measurements
from scanward.daemon.fields.lexicon import Hit, cues_in, languages_of
from scanward.daemon.fields.rows import GAP, Row, RowWord, rows_of
from scanward.daemon.model.fields import Citation
from scanward.daemon.model.geometry import centre, height_of, overlap_x, rounded, union, width_of
from scanward.daemon.model.page import Box
from scanward.daemon.model.view import PageView

# A cue's weight, by its name.
Cues = dict[str, float]

# In characters: a label starts no further before its value, and what follows a value matters this far.
_LABEL_REACH, _REACH_AFTER = 70, 45
# Other columns put rows of their own between two lines of a block, so this many are searched.
_ROWS_SEARCHED = 4
# In heights: the lines of one block are nearer than this.
_BLOCK_STEP = 3.0
_A_WORD = re.compile(r"[^\W\d_]{4}")
_SMALLEST_SIZE = 1e-6


class Frame(NamedTuple):
    """A page's text: the box around it, its usual height, its `rows`, and which of the sheet's pages it is."""

    box: Box
    line_height: float
    rows: range
    position: int


class Sheet:
    """The rows of some pages."""

    def __init__(self, pages: list[PageView]) -> None:
        self.rows = rows_of(pages)
        self.text = "\n".join(row.text for row in self.rows)
        self.languages = languages_of(row.text for row in self.rows)
        self.language = next(iter(self.languages), "en")
        self.hits = [cues_in(row.text, self.language) for row in self.rows]
        self.frames: dict[int, Frame] = {}
        for page, members in groupby(range(len(self.rows)), lambda at: self.rows[at].page):
            first, *rest = members
            rows = self.rows[first : first + len(rest) + 1]
            height = max(median(height_of(word.box) for row in rows for word in row.words), _SMALLEST_SIZE)
            box = union(row.box for row in rows)
            self.frames[page] = Frame(box, height, range(first, first + len(rows)), len(self.frames))
        self.pieces = [[Spot(self, at, *span) for span in row.pieces] for at, row in enumerate(self.rows)]
        self.row_cues = [strongest(hits) for hits in self.hits]

    def find(self, pattern: re.Pattern[str]) -> Iterator[tuple["Spot", re.Match[str]]]:
        """Each match of a pattern, with its spot."""
        for at, row in enumerate(self.rows):
            for match in pattern.finditer(row.text):
                yield Spot(self, at, *match.span()), match

    @cached_property
    def cue_counts(self) -> Counter[str]:
        """In how many rows each cue stands plainly."""
        return Counter(cue for cues in self.row_cues for cue, weight in cues.items() if weight == 1)

    @cached_property
    def shape(self) -> Measurements:
        """What tells a till's slip from a letter."""
        first = next(iter(self.frames.values()))
        telling = ("change", "cash", "till", "greeting", "closing", "balance", "net_pay", "reminder", "invoice", "bank")
        return {
            "sheet.rows": round(math.log2(len(first.rows)), 1),
            "sheet.width": round(width_of(first.box) / first.line_height / 4),
            **{f"sheet.{cue}": min(self.cue_counts[cue], 3) for cue in telling},
        }


@dataclass(frozen=True)
class Spot:
    """A span of the row `at` an index."""

    sheet: Sheet
    at: int
    start: int
    end: int

    @property
    def row(self) -> Row:
        return self.sheet.rows[self.at]

    @property
    def frame(self) -> Frame:
        return self.sheet.frames[self.row.page]

    @property
    def text(self) -> str:
        return self.row.text[self.start : self.end].replace(GAP, " ")

    @cached_property
    def words(self) -> list[RowWord]:
        return self.row.words_in(self.start, self.end)

    @cached_property
    def box(self) -> Box:
        """In points, with the page's skew taken out."""
        return union(word.box for word in self.words)

    @property
    def citation(self) -> Citation:
        return Citation(self.row.page, rounded(union(each.word.box for each in self.words)), self.text)

    @cached_property
    def hits(self) -> list[Hit]:
        hits = self.sheet.hits[self.at]
        first = bisect_left(hits, self.start, key=lambda hit: hit.start)
        return hits[first : bisect_left(hits, self.end, key=lambda hit: hit.start)]

    @cached_property
    def cues(self) -> Cues:
        return strongest(self.hits)

    def span(self, start: int, end: int) -> "Spot":
        """Another span of the same row."""
        return Spot(self.sheet, self.at, max(start, 0), min(end, len(self.row.text)))

    @property
    def piece(self) -> "Spot":
        """The text between two gaps that this starts in."""
        return self.sheet.pieces[self.at][bisect_right(self.row.pieces, (self.start, math.inf)) - 1]

    @property
    def before(self) -> "Spot":
        return self.span(self.start - _LABEL_REACH, self.start)

    @property
    def after(self) -> "Spot":
        return self.span(self.end, self.end + _REACH_AFTER)

    @cached_property
    def label(self) -> "Spot":
        """What stands before this, back to the nearest piece that has a word."""
        before, start = self.before, self.start
        while start > before.start:
            start = max(self.row.text.rfind(GAP, before.start, start), before.start)
            label = self.span(start, self.start)
            if label.hits or _A_WORD.search(label.text):
                return label
        return self.span(self.start, self.start)

    @cached_property
    def above(self) -> "Spot | None":
        """The piece directly over this, as a heading stands over its value."""
        return self._neighbour(range(self.at - 1, self.at - 1 - _ROWS_SEARCHED, -1))

    @cached_property
    def below(self) -> "Spot | None":
        return self._neighbour(range(self.at + 1, self.at + 1 + _ROWS_SEARCHED))

    def upwards(self, most: int) -> list["Spot"]:
        """The lines of this block that stand over this, nearest first."""
        return [self.above, *self.above.upwards(most - 1)] if most and self.above else []

    def downwards(self, most: int) -> list["Spot"]:
        """The lines of this block that stand under this."""
        return [self.below, *self.below.downwards(most - 1)] if most and self.below else []

    def cues_of_row(self, offset: int) -> Cues:
        """Those of a row that is some rows further down the page."""
        return self.sheet.row_cues[self.at + offset] if self.at + offset in self.frame.rows else {}

    def _neighbour(self, rows: range) -> "Spot | None":
        for at in (at for at in rows if at in self.frame.rows):
            pieces = self.sheet.pieces[at]
            first = bisect_right(pieces, self.box[0], key=lambda piece: piece.box[2])
            nearest = max(pieces[first : first + 2], key=lambda piece: overlap_x(piece.box, self.box), default=None)
            if nearest and overlap_x(nearest.box, self.box) > 0:
                step = abs(centre(nearest.box)[1] - centre(self.box)[1])
                return nearest if step < _BLOCK_STEP * max(height_of(nearest.box), height_of(self.box)) else None
        return None


def strongest(hits: Iterable[Hit]) -> Cues:
    """Each cue with its greatest weight."""
    return {hit.cue: hit.weight for hit in sorted(hits, key=lambda hit: hit.weight)}
