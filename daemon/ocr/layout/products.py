"""Setting a table's rows right by its own arithmetic. On a curled sheet, whole columns slip up or down a row."""

from decimal import Decimal
from itertools import combinations

from scanward.daemon.model.amount import Amount
from scanward.daemon.ocr.layout.grid import Grid, GridCell, GridRow

# Fewer products may come out right by chance.
_LEAST_ROWS = 3
# The columns that are multiplied are among so many at the right.
_MOST_COLUMNS = 5
_CENT = Decimal("0.01")


def by_its_products(grid: Grid) -> Grid:
    """If quantity times price is the amount all down three columns, each such three belong in one row."""
    numbers = {column: _numbers(grid, column) for column in range(grid.width)[-_MOST_COLUMNS:]}
    for columns in combinations(numbers, 3):
        cells = [numbers[column] for column in columns]
        if len(cells[0]) < _LEAST_ROWS or len({len(each) for each in cells}) > 1:
            continue
        triples = list(zip(*cells, strict=True))
        is_torn = any(len({row for row, _ in triple}) > 1 for triple in triples)
        if is_torn and all(abs(a * b - c) <= _CENT for (_, a), (_, b), (_, c) in triples):
            return _in_order(grid, len(triples)) or _beside_the_first(grid, columns, cells)
    return grid


def _numbers(grid: Grid, column: int) -> list[tuple[int, Decimal]]:
    """Each number in a column, with its row."""
    texts = (
        (at, " ".join(piece.text for piece in row[column].pieces)) for at, row in enumerate(grid.rows) if column in row
    )
    amounts = ((at, Amount.in_word(text)) for at, text in texts)
    return [(at, abs(amount.value)) for at, amount in amounts if amount]


def _in_order(grid: Grid, count: int) -> Grid | None:
    """The columns side by side, if each has so many cells and at most a heading."""
    columns: list[list[GridCell]] = [[row[at] for row in grid.rows if at in row] for at in range(grid.width)]
    if any(len(cells) - count not in (0, 1) for cells in columns):
        return None
    rows: list[GridRow] = [{} for _ in range(count + 1)]
    for at, cells in enumerate(columns):
        for row, cell in zip(rows[-len(cells) :], cells, strict=True):
            row[at] = GridCell(cell.pieces, at, at)
    return Grid([row for row in rows if row], grid.width)


def _beside_the_first(grid: Grid, columns: tuple[int, ...], cells: list[list[tuple[int, Decimal]]]) -> Grid:
    rows = [dict(row) for row in grid.rows]
    for column, own in zip(columns[1:], cells[1:], strict=True):
        moved = [rows[at].pop(column) for at, _ in own]
        for cell, (at, _) in zip(moved, cells[0], strict=True):
            there = rows[at].get(column)
            rows[at][column] = GridCell([*(there.pieces if there else []), *cell.pieces], column, column)
    return Grid([dict(sorted(row.items())) for row in rows if row], grid.width)
