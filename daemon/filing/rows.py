"""A page as rows of text that know where each character stands."""

from dataclasses import dataclass

from scanward.daemon.geometry import Level, line_size, overlap_x, rounded, union
from scanward.daemon.reading import layout
from scanward.daemon.records import Box, Evidence, Line, Page
from scanward.daemon.text import fold, glue_between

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

    def evidence(self, start: int, end: int) -> Evidence:
        boxes = [box for first, last, box in self.words if first < end and start < last]
        return Evidence(self.page, rounded(union(boxes)), self.text[start:end].replace(GAP, " "))

    def pieces(self) -> list[tuple[int, int]]:
        spans, start = [], 0
        for piece in self.text.split(GAP):
            spans.append((start, start + len(piece)))
            start += len(piece) + 1
        return spans


def words_of(text: str) -> str:
    return " ".join(fold(text).split())


def rows_of(pages: list[Page]) -> list[Row]:
    rows = []
    for page in pages:
        lines = [line for line in page.lines if line.words]
        level = Level(page, lines)
        found = [row for paragraph in layout.paragraphs(page, lines) for row in paragraph]
        rows += [_row(page, level, [lines[index] for index in row.lines]) for row in found]
    return rows


def _row(page: Page, level: Level, lines: list[Line]) -> Row:
    text, words, right = "", [], None
    height = max(line_size(page, line.quad)[1] for line in lines)
    for line in lines:
        box = level.line(line)
        for at, word in enumerate(line.words):
            text += GAP if not at and right is not None and box[0] - right > height else glue_between(text, word.text)
            words.append((len(text), len(text) + len(word.text), word.box))
            text += word.text
        right = box[2]
    return Row(page.number, text, words, height)


def label_above(rows: list[Row], at: int, box: Box) -> str:
    """The words directly over a box, as a column's heading stands over its value."""
    if at == 0 or rows[at - 1].page != rows[at].page or not 0 < box[1] - rows[at - 1].box[1] < 3.5 * (box[3] - box[1]):
        return ""
    above = rows[at - 1]
    over = [span for span in above.pieces() if overlap_x(above.evidence(*span).box, box) > 0]
    return words_of(" ".join(above.text[start:end] for start, end in over))
