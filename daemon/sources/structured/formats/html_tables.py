"""Telling a table of data from one that only arranges a page, as the tables of most mails do."""

from itertools import groupby
from typing import NamedTuple

from scanward.daemon.sources.structured.parts import Cell, Paragraph, Part, Row, Table, pictures_in, text_of

# A cell with more paragraphs than this is a column of the page.
_MOST_PARAGRAPHS = 4


class HtmlCell(NamedTuple):
    """What a cell holds, and how many columns and rows it spans."""

    parts: list[Part]
    columns: int
    rows: int


def parts_of_table(rows: list[list[HtmlCell]]) -> list[Part]:
    """Give each run of rows that hold data as a table, and what the other rows hold as it is."""
    parts: list[Part] = []
    for are_plain, group in groupby(rows, _is_plain):
        run, inner = list(group), []
        for row in run:
            for cell in row:
                inner += cell.parts
        if are_plain and any(map(_has_text_side_by_side, run)):
            parts += [*pictures_in(inner), Table(_in_columns(run))]
        else:
            parts += inner
    return parts


def _is_plain(row: list[HtmlCell]) -> bool:
    """Tell whether a row's cells hold no table, no heading and no long text."""
    for cell in row:
        paragraphs = [part for part in cell.parts if isinstance(part, Paragraph)]
        has_a_heading = any(each.kind == "heading" for each in paragraphs)
        if has_a_heading or len(paragraphs) > _MOST_PARAGRAPHS or any(isinstance(part, Table) for part in cell.parts):
            return False
    return True


def _has_text_side_by_side(row: list[HtmlCell]) -> bool:
    with_text = [cell for cell in row if text_of(cell.parts).strip()]
    return len(with_text) > 1


def _in_columns(rows: list[list[HtmlCell]]) -> list[Row]:
    """Give each cell the first column that no cell from above reaches into."""
    placed: list[Row] = []
    # For each column, the number of the first row in which it is free.
    free_from: dict[int, int] = {}
    for number, row in enumerate(rows):
        placed.append({})
        column = 0
        for cell in row:
            while free_from.get(column, 0) > number:
                column += 1
            placed[-1][column] = Cell(text_of(cell.parts), cell.columns, cell.rows)
            if cell.rows > 1:
                free_from |= dict.fromkeys(range(column, column + cell.columns), number + cell.rows)
            column += cell.columns
    return placed
