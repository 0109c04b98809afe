"""Holding a table against the positions of its words."""

from dataclasses import replace
from itertools import pairwise
from statistics import median

from scanward.daemon.model.geometry import Level, centre, height_of, overlap_x, overlap_y, same_row, union
from scanward.daemon.model.page import Block, Box, Cell, Evidence, Run

# A cell shares at least this much of its row's height.
_IN_ITS_ROW = 0.3
# A table with more than this share of its text in the wrong place is no table.
_MOST_MISPLACED = 0.3
# Text in one cell has no gap as wide as this many line heights.
_GAP_BETWEEN_CELLS = 1.5
# The model's table replaces the page's own only if it has this share of its faults or fewer.
_FEWER_FAULTS = 0.5

_ACROSS, _DOWN = 0, 1


class Grids:
    """The geometry of the tables on one page."""

    def __init__(self, page: Evidence) -> None:
        self._lines = page.lines
        self._level = Level(page)

    def fitted(self, table: Block, others: list[Run]) -> Block | None:
        """A model's table with every word in the cell where it stands, left-out ones too. None if it is far off."""
        table = replace(table, rows=[[list(cell) for cell in row] for row in table.rows if any(row)])
        total = sum(map(len, table.cells))
        strays = self._take_misplaced(table)
        table.rows = [row for row in table.rows if any(row)]
        table.rows.sort(key=lambda row: centre(self._typical(row, _DOWN))[_DOWN])
        if len(strays) > _MOST_MISPLACED * total or not table.rows:
            return None
        outline = union(self._box(cell) for cell in table.cells if cell)
        for run in (run for run in strays + others if run.start < run.end):
            box = self._box([run])
            if outline[1] < centre(box)[1] < outline[3] and overlap_x(box, outline) > 0:
                self._cell_for(table, box).append(replace(run, join="space"))
        return table

    def is_better(self, table: Block, rival: Block) -> bool:
        """Whether a table holds all of a rival's words, and clearly fits their positions better."""
        holds_all = _word_count(table) >= _word_count(rival)
        return holds_all and self._faults(table) < _FEWER_FAULTS * self._faults(rival)

    def _faults(self, table: Block) -> int:
        """Cells that hold text of two columns, and neighbours whose text is not side by side or one above the other."""
        faults = sum(self._has_gap(cell) for cell in table.cells)
        for row in table.rows:
            boxes = [self._box(cell) for cell in row if _has_words(cell)]
            faults += sum(overlap_x(left, right) > 0 or overlap_y(left, right) <= 0 for left, right in pairwise(boxes))
        for column in zip(*table.rows, strict=True):
            boxes = [self._box(cell) for cell in column if _has_words(cell)]
            faults += sum(same_row(above, below) for above, below in pairwise(boxes))
        return faults

    def _has_gap(self, cell: Cell) -> bool:
        boxes = [self._box([replace(run, start=at, end=at + 1)]) for run in cell for at in range(run.start, run.end)]
        return any(same_row(a, b) and -overlap_x(a, b) > _GAP_BETWEEN_CELLS * height_of(a) for a, b in pairwise(boxes))

    def _box(self, cell: Cell) -> Box:
        lines = self._lines
        runs = (run for run in cell if run.start < run.end)
        return union(self._level.words(lines[run.line], lines[run.line].words[run.start : run.end]) for run in runs)

    def _typical(self, cells: list[Cell], axis: int) -> Box:
        """The cell whose centre is the median of a row's or a column's."""
        boxes = [self._box(cell) for cell in cells if cell]
        middle = median(centre(box)[axis] for box in boxes)
        return min(boxes, key=lambda box: abs(centre(box)[axis] - middle))

    def _columns(self, table: Block) -> dict[int, Box]:
        columns = enumerate(zip(*table.rows, strict=True))
        return {at: self._typical(list(column), _ACROSS) for at, column in columns if any(column)}

    def _take_misplaced(self, table: Block) -> list[Run]:
        """Empty the cells that lie outside their row, or in another column."""
        strays, columns = [], self._columns(table)
        for row in table.rows:
            band = self._typical(row, _DOWN)
            for at, cell in ((at, cell) for at, cell in enumerate(row) if cell):
                box = self._box(cell)
                is_in_some_column = any(overlap_x(box, each) > 0 for each in columns.values())
                is_in_another_column = is_in_some_column and overlap_x(box, columns[at]) <= 0
                if is_in_another_column or overlap_y(box, band) < _IN_ITS_ROW * height_of(band):
                    strays += cell
                    cell.clear()
        return strays

    def _cell_for(self, table: Block, box: Box) -> Cell:
        """The cell that a box lies in, in a new row if the model left one out."""
        columns = self._columns(table)
        column = max(columns, key=lambda at: overlap_x(box, columns[at]))
        bands = [union(self._box(cell) for cell in row if cell) for row in table.rows]
        for row, band in zip(table.rows, bands, strict=True):
            if same_row(box, band):
                return row[column]
        at = sum(centre(band)[1] < centre(box)[1] for band in bands)
        table.rows.insert(at, [[] for _ in table.rows[0]])
        return table.rows[at][column]


def _has_words(cell: Cell) -> bool:
    return any(run.start < run.end for run in cell)


def _word_count(table: Block) -> int:
    return sum(run.end - run.start for cell in table.cells for run in cell)
