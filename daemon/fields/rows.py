"""A page as rows of text that know where each character stands."""

from dataclasses import dataclass

from scanward.daemon.basics.text import fold, glue_between
from scanward.daemon.layout.order import paragraphs
from scanward.daemon.records.document import Citation
from scanward.daemon.records.geometry import Level, height_of, overlap_x, rounded, union
from scanward.daemon.records.page import Box, Evidence, Line
from scanward.daemon.records.view import PageView

GAP = "\t"


@dataclass(frozen=True)
class Row:
    """Lines that are far apart in a row have a `GAP` between them."""

    page: int
    text: str
    words: list[tuple[int, int, Box]]
    height: float

    @property
    def box(self) -> Box:
        return union(box for *_, box in self.words)

    def evidence(self, start: int, end: int) -> Citation:
        boxes = [box for first, last, box in self.words if first < end and start < last]
        return Citation(self.page, rounded(union(boxes)), self.text[start:end].replace(GAP, " "))

    def pieces(self) -> list[tuple[int, int]]:
        spans, start = [], 0
        for piece in self.text.split(GAP):
            spans.append((start, start + len(piece)))
            start += len(piece) + 1
        return spans


def words_of(text: str) -> str:
    return " ".join(fold(text).split())


def rows_of(pages: list[PageView]) -> list[Row]:
    """The pages' rows in reading order."""
    rows = []
    for page in pages:
        lines = [line for line in page.lines if line.words]
        evidence = Evidence("scan", page.width or 1, page.height or 1, lines)
        level = Level(evidence)
        for row in (row for paragraph in paragraphs(evidence) for row in paragraph):
            rows.append(_row(page.number, level, [lines[index] for index in row.lines]))
    return rows


def _row(page: int, level: Level, lines: list[Line]) -> Row:
    text, words, right = "", [], None
    height = max(height_of(level.line(line)) for line in lines)
    for line in lines:
        box = level.line(line)
        for at, word in enumerate(line.words):
            text += GAP if not at and right is not None and box[0] - right > height else glue_between(text, word.text)
            words.append((len(text), len(text) + len(word.text), word.box))
            text += word.text
        right = box[2]
    return Row(page, text, words, height)


def label_above(rows: list[Row], at: int, box: Box) -> str:
    """The words directly over a box, as a column's heading stands over its value."""
    if at == 0 or rows[at - 1].page != rows[at].page or not 0 < box[1] - rows[at - 1].box[1] < 3.5 * (box[3] - box[1]):
        return ""
    above = rows[at - 1]
    over = [span for span in above.pieces() if overlap_x(above.evidence(*span).box, box) > 0]
    return words_of(" ".join(above.text[start:end] for start, end in over))
