"""A table's cells, from the positions of its words and the lines ruled between them."""

from dataclasses import dataclass
from itertools import pairwise
from statistics import median

from scanward.daemon.model.geometry import centre, height_of, overlap_x, union
from scanward.daemon.model.page import Box
from scanward.daemon.ocr.layout.cells import Piece, columns_of, overlaps
from scanward.daemon.ocr.layout.level_page import LevelPage

# A step between two rows of text that is this much smaller than the usual one is within a cell.
_TIGHT_STEP = 0.85
# A table rules off each row if it has this many bands between rules, and this share of them hold one row.
_LEAST_RULED_ROWS, _RULED_SHARE = 4, 0.8


@dataclass(eq=False)
class GridCell:
    """Text in the columns from `first` to `last`, and in `rows` rows."""

    pieces: list[Piece]
    first: int
    last: int
    rows: int = 1

    @property
    def box(self) -> Box:
        return union(piece.box for piece in self.pieces)

    @property
    def is_number(self) -> bool:
        return all(piece.is_number for piece in self.pieces)


# A row's cells by their first column.
GridRow = dict[int, GridCell]


@dataclass
class Grid:
    """A table's rows, and its number of columns."""

    rows: list[GridRow]
    width: int


def grid_of(page: LevelPage, text_rows: list[list[Piece]]) -> Grid:
    """Sort a table's rows of text into cells."""
    columns = columns_of(text_rows)
    if not columns:
        return Grid([], 0)
    lines = [_in_columns(row, columns) for row in text_rows]
    rows = [lines[0]]
    for line, starts_row in zip(lines[1:], _RowStarts(page, lines).starts(), strict=True):
        if starts_row:
            rows.append(line)
        else:
            _add_to(rows[-1], line)
    _join_spanning(page, rows)
    return Grid([row for row in rows if row], len(columns))


def _in_columns(row: list[Piece], columns: list[Box]) -> GridRow:
    cells: GridRow = {}
    for piece in row:
        nearest = max(range(len(columns)), key=lambda at: overlap_x(piece.box, columns[at]))
        spanned = [at for at, column in enumerate(columns) if overlaps(piece.box, column)]
        spanned = [at for at in spanned if at not in cells] if not piece.is_number else []
        _add_to(cells, {0: GridCell([piece], min([nearest, *spanned]), max([nearest, *spanned]))})
    return cells


def _add_to(row: GridRow, more: GridRow) -> None:
    for cell in more.values():
        if cell.first in row:
            row[cell.first].pieces += cell.pieces
        else:
            row[cell.first] = GridCell(list(cell.pieces), cell.first, cell.last)


def _box_of(row: GridRow) -> Box:
    return union(cell.box for cell in row.values())


def _middle(row: GridRow) -> float:
    return median(centre(cell.box)[1] for cell in row.values())


def _starts_with_label(row: GridRow) -> bool:
    return 0 in row and row[0].pieces[-1].text.endswith(":")


def _clash(above: GridRow, below: GridRow) -> bool:
    """Two numbers in one column are in two rows."""
    return any(cell.is_number and at in above and above[at].is_number for at, cell in below.items())


def _is_row_of_values(row: GridRow) -> bool:
    return 0 in row and sum(cell.is_number for cell in row.values()) > len(row) / 2


def _heads(above: GridRow, below: GridRow) -> bool:
    """Whether a cell stands over several of the next line."""
    return any(sum(cell.first <= at <= cell.last for at in below) > 1 for cell in above.values())


class _RowStarts:
    """For each line of text after the first, whether it starts a row of the table."""

    def __init__(self, page: LevelPage, lines: list[GridRow]) -> None:
        self._lines = lines
        self._is_ruled = [_is_ruled_off(page, above, below) for above, below in pairwise(lines)]
        self._steps = [_middle(below) - _middle(above) for above, below in pairwise(lines)]
        self._usual_step = median(self._steps or [0])
        self._first_values = next((at for at, line in enumerate(lines) if _is_row_of_values(line)), len(lines))

    def starts(self) -> list[bool]:
        edges = [0, *(at + 1 for at, is_ruled in enumerate(self._is_ruled) if is_ruled), len(self._lines)]
        bands = [range(start, end) for start, end in pairwise(edges)]
        single_rows = sum(self._is_one_row(band) for band in bands)
        has_ruled_rows = len(bands) >= _LEAST_RULED_ROWS and single_rows > _RULED_SHARE * len(bands)
        starts = []
        for band in bands:
            is_heading = (band.start == 0 and len(bands) > 1) or self._is_in_heading(band)
            is_one_row = (has_ruled_rows or is_heading) and self._is_one_row(band)
            row = dict(self._lines[band.start])
            starts.append(True)
            for at in band[1:]:
                line = self._lines[at]
                is_start = _heads(self._lines[at - 1], line) or (
                    not is_one_row and (_clash(row, line) or self._seems_start(at, row))
                )
                row = dict(line) if is_start else line | row
                starts.append(is_start)
        return starts[1:]

    def _is_in_heading(self, band: range) -> bool:
        is_near_the_top = band.stop < len(self._lines) / 2
        return is_near_the_top and band.stop <= self._first_values

    def _is_one_row(self, band: range) -> bool:
        with_numbers = [self._lines[at] for at in band if 0 in self._lines[at] or band.start]
        numbers = [at for line in with_numbers for at, cell in line.items() if cell.is_number]
        labels = sum(_starts_with_label(line) and len(line) > 1 for line in with_numbers)
        columns = len(set(numbers))
        stacked_numbers = len(numbers) - columns
        return labels < 2 and stacked_numbers < max(1, columns / 2)

    def _seems_start(self, at: int, row: GridRow) -> bool:
        above, line = self._lines[at - 1], self._lines[at]
        if centre(_box_of(line))[1] < _box_of(above)[3]:
            return False
        if _starts_with_label(row) and _starts_with_label(line):
            return True
        has_number = any(cell.is_number for cell in line.values())
        goes_on = (
            0 not in line
            or line[0].pieces[0].text[:1].islower()
            or self._steps[at - 1] < _TIGHT_STEP * self._usual_step
        )
        return len(line) >= len(row) > 1 or has_number or not goes_on


def _is_ruled_off(page: LevelPage, above: GridRow, below: GridRow) -> bool:
    """Whether a rule runs under most of two lines of text."""
    rules = page.rules_between(_middle(above), _middle(below))
    cells = [cell.box for cell in (*above.values(), *below.values())]
    return sum(any(overlap_x(rule, box) > 0 for rule in rules) for box in cells) > len(cells) / 2


def _join_spanning(page: LevelPage, rows: list[GridRow]) -> None:
    """Text that goes on across a rule which stops short of it is one cell of several rows."""
    open_cells: dict[int, tuple[GridCell, int]] = {}
    for at, row in enumerate(rows):
        for column, cell in list(row.items()):
            above, start = open_cells.get(column, (None, 0))
            if above and start + above.rows >= at - 1 and _goes_on(page, above, cell, rows[at - 1], row):
                above.pieces += row.pop(column).pieces
                above.rows = at - start + 1
            else:
                open_cells[column] = cell, at


def _goes_on(page: LevelPage, above: GridCell, below: GridCell, upper: GridRow, lower: GridRow) -> bool:
    last, first = above.pieces[-1].box, below.pieces[0].box
    if above.is_number or below.is_number or above.last != below.last or page.has_rule_under(last, first):
        return False
    have_values = all(any(cell.is_number for cell in row.values()) for row in (upper, lower))
    if have_values and below.pieces[0].text[:1].isupper():
        return False
    is_near = first[1] - last[3] < height_of(first) / 2
    has_short_rule = bool(page.rules_between(centre(last)[1], centre(first)[1]))
    return is_near and (has_short_rule or _heads(upper, lower))
