"""A page as rows of text that know where each character stands, and the label that a value has."""

from dataclasses import dataclass
from typing import NamedTuple

from scanward.daemon.basics.text import fold, glue_between, runs_leftwards
from scanward.daemon.model.document import Citation
from scanward.daemon.model.geometry import Level, height_of, line_text, overlap_x, rounded, union
from scanward.daemon.model.page import Box, Evidence, Line, Word
from scanward.daemon.model.view import PageView
from scanward.daemon.ocr.layout import order

GAP = "\t"
# In heights: words this far apart are in two pieces, and a label stands at most this far over its value.
_GAP_WIDTH, _LABEL_REACH = 1.0, 3.0
# Other columns put rows of their own between a label and its value, so this many are searched.
_ROWS_ABOVE = 4


class RowWord(NamedTuple):
    """A word and its span of a row's text."""

    start: int
    end: int
    word: Word


@dataclass(frozen=True)
class Row:
    """The text across a page at one height. Words that are far apart have a `GAP` between them."""

    page: int
    text: str
    words: list[RowWord]

    def evidence(self, start: int, end: int) -> Citation:
        """A span of the text, with its place."""
        box = union(word.box for word in self.words_in(start, end))
        return Citation(self.page, rounded(box), self.text[start:end].replace(GAP, " "))

    def words_in(self, start: int, end: int) -> list[Word]:
        """The words that a span of the text touches."""
        return [each.word for each in self.words if each.start < end and start < each.end]

    def pieces(self) -> list[tuple[int, int]]:
        """The spans between the gaps."""
        spans, start = [], 0
        for piece in self.text.split(GAP):
            spans.append((start, start + len(piece)))
            start += len(piece) + 1
        return spans


def words_of(text: str) -> str:
    """Text in the form that the vocabulary matches: folded, with one space between words."""
    return " ".join(fold(text).split())


def rows_of(pages: list[PageView]) -> list[Row]:
    """The pages' rows from the top down. A row runs across the whole page, as a label and its value may."""
    rows = []
    for page in pages:
        lines = [line for line in page.lines if line.words]
        level = Level(Evidence("scan", page.width or 1, page.height or 1, lines))
        items = [order.Item(at, level.line(line), line_text(line)) for at, line in enumerate(lines)]
        across = order.rows_of([item for item in items if not item.runs_down])
        down = [[item] for item in items if item.runs_down]
        for row in across + down:
            rows.append(_row(page.number, level, [lines[item.index] for item in row]))
    return rows


def _row(page: int, level: Level, lines: list[Line]) -> Row:
    text, words = "", []
    previous: Box | None = None
    if runs_leftwards("".join(map(line_text, lines))):
        lines = lines[::-1]
    for line in lines:
        for word in line.words:
            box = level.words(line, [word])
            is_apart = previous is not None and _are_apart(previous, box)
            text += GAP if is_apart else glue_between(text, word.text)
            words.append(RowWord(len(text), len(text) + len(word.text), word))
            text += word.text
            previous = box
    return Row(page, text, words)


def _are_apart(one: Box, other: Box) -> bool:
    gap = -overlap_x(one, other)
    return gap > _GAP_WIDTH * min(height_of(other), height_of(one))


def top_of(box: Box) -> float:
    """How far down the page a box starts."""
    _, top, _, _ = box
    return top


def label_above(rows: list[Row], at: int, box: Box) -> str:
    """The words directly over a box, as a column's heading stands over its value."""
    for above in reversed(rows[max(at - _ROWS_ABOVE, 0) : at]):
        pieces = [above.evidence(*span) for span in above.pieces()]
        over = [piece for piece in pieces if overlap_x(piece.box, box) > 0 and above.page == rows[at].page]
        if over:
            label = over[0].box
            is_near = top_of(box) - top_of(label) < _LABEL_REACH * max(height_of(box), height_of(label))
            return words_of(" ".join(piece.text for piece in over)) if is_near else ""
    return ""


def label_before(row: Row, start: int, position: int = 0) -> str:
    """The words before a value, back to the gap before them or to `position`."""
    _, _, label = row.text[position:start].rstrip(":#. \t").rpartition(GAP)
    return words_of(label)
