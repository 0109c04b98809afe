"""A page as rows of text that know where each character stands, and the label that a value has."""

from dataclasses import dataclass

from scanward.daemon.basics.text import fold, glue_between, runs_leftwards
from scanward.daemon.layout import order
from scanward.daemon.records.document import Citation
from scanward.daemon.records.geometry import Level, height_of, line_text, overlap_x, rounded, union
from scanward.daemon.records.page import Box, Evidence, Line, Word
from scanward.daemon.records.view import PageView

GAP = "\t"
# In heights: words this far apart are in two pieces, and a label stands at most this far over its value.
_GAP_WIDTH, _LABEL_REACH = 1.0, 3.0
_ROWS_ABOVE = 4


@dataclass(frozen=True)
class Row:
    """Words that are far apart in a row have a `GAP` between them. Each of `words` comes with its span of `text`."""

    page: int
    text: str
    words: list[tuple[int, int, Word]]

    def evidence(self, start: int, end: int) -> Citation:
        """A span of the text, with its place."""
        box = union(word.box for word in self.words_in(start, end))
        return Citation(self.page, rounded(box), self.text[start:end].replace(GAP, " "))

    def words_in(self, start: int, end: int) -> list[Word]:
        return [word for first, last, word in self.words if first < end and start < last]

    def pieces(self) -> list[tuple[int, int]]:
        """The spans between the gaps."""
        spans, start = [], 0
        for piece in self.text.split(GAP):
            spans.append((start, start + len(piece)))
            start += len(piece) + 1
        return spans


def words_of(text: str) -> str:
    """Text as the vocabulary has it."""
    return " ".join(fold(text).split())


def rows_of(pages: list[PageView]) -> list[Row]:
    """The pages' rows from the top down. A row runs across the whole page, as a label and its value may."""
    rows = []
    for page in pages:
        lines = [line for line in page.lines if line.words]
        level = Level(Evidence("scan", page.width or 1, page.height or 1, lines))
        items = [order.Item(at, level.line(line), line_text(line)) for at, line in enumerate(lines)]
        across = order.rows_of([item for item in items if not item.runs_down])
        for row in across + [[item] for item in items if item.runs_down]:
            rows.append(_row(page.number, level, [lines[item.index] for item in row]))
    return rows


def _row(page: int, level: Level, lines: list[Line]) -> Row:
    text, words = "", []
    previous: Box | None = None
    for line in reversed(lines) if runs_leftwards("".join(map(line_text, lines))) else lines:
        for word in line.words:
            box = level.words(line, [word])
            is_apart = previous is not None and -overlap_x(previous, box) > _GAP_WIDTH * min(
                height_of(box), height_of(previous)
            )
            text += GAP if is_apart else glue_between(text, word.text)
            words.append((len(text), len(text) + len(word.text), word))
            text += word.text
            previous = box
    return Row(page, text, words)


def label_above(rows: list[Row], at: int, box: Box) -> str:
    """The words directly over a box, as a column's heading stands over its value."""
    for above in reversed(rows[max(at - _ROWS_ABOVE, 0) : at]):
        pieces = [above.evidence(*span) for span in above.pieces()]
        over = [piece for piece in pieces if overlap_x(piece.box, box) > 0 and above.page == rows[at].page]
        if over:
            is_near = box[1] - over[0].box[1] < _LABEL_REACH * max(height_of(box), height_of(over[0].box))
            return words_of(" ".join(piece.text for piece in over)) if is_near else ""
    return ""


def label_before(row: Row, start: int, position: int = 0) -> str:
    """The words before a value, back to the gap before them or to `position`."""
    return words_of(row.text[position:start].rstrip(":#. \t").rpartition(GAP)[2])
