"""How wide the columns of a table are printed."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import accumulate, pairwise

from scanward.daemon.sources.structured.parts import Row, Table
from scanward.daemon.sources.structured.printing.wrapping import PLAIN, Typeface

TYPEFACE = Typeface(PLAIN, 9.5)
# In points: the white on either side of a cell's text, and the least width of that.
PADDING = 7
_NARROWEST = 12
# A column's text is broken at the first of these widths that lets the table fit. If none does, the page is widened.
_WIDEST = (300, 200, 130)
_NUMBER = re.compile(r"[-+(]?\D{0,4}\d[\d.,' ]*\D{0,4}")


def width_in_columns(table: Table) -> int:
    """Count a table's columns."""
    return max(max(row) for row in table.rows) + 1


def columns_of_numbers(table: Table) -> set[int]:
    """Find the columns that are set to the right, since at least half of their cells are numbers."""
    lead: Counter[int] = Counter()
    for row in table.rows:
        for column, cell in row.items():
            lead[column] += 1 if _NUMBER.fullmatch(cell.text) else -1
    return {column for column, count in lead.items() if count >= 0}


def stretches_of(row: Row, width: int) -> Iterator[tuple[int, int]]:
    """Give each cell's first column, and that after its last. Text runs on into empty cells, as in a spreadsheet."""
    for column, following in pairwise([*row, width]):
        cell = row[column]
        yield column, min(column + cell.columns, following) if _NUMBER.fullmatch(cell.text) else following


def edges_of(table: Table, room: float) -> list[float]:
    """Give the left edge of each column, and the right edge of the last. They fill the `room`, and may need more."""
    width = width_in_columns(table)
    wanted = [float(_NARROWEST)] * width
    for row in table.rows:
        for first, end in stretches_of(row, width):
            own_width = max(map(TYPEFACE.width_of, row[first].text.split("\n"))) + 1
            # A long title must not widen its column, and a text that runs on must still find room.
            share = own_width if end == first + 1 else min(own_width, _WIDEST[-1]) / (end - first)
            for column in range(first, end):
                wanted[column] = max(wanted[column], share)
    for widest in _WIDEST:
        widths = [min(each, widest) + 2 * PADDING for each in wanted]
        if sum(widths) <= room:
            break
    stretch = max(room / sum(widths), 1)
    return [0, *accumulate(each * stretch for each in widths)]
