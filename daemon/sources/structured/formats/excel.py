"""An Excel workbook's cells, as they are shown."""

import datetime
import re
import warnings
import zipfile
from pathlib import Path
from typing import Any

import openpyxl
from openpyxl.cell.rich_text import CellRichText, TextBlock

from scanward.daemon.model.page import BlockKind
from scanward.daemon.sources.structured.formats.cells import one_after_the_other, plain_date, plain_number
from scanward.daemon.sources.structured.formats.number_formats import shown_number, shown_text, shown_time
from scanward.daemon.sources.structured.formats.office import Office
from scanward.daemon.sources.structured.parts import Cell, Paragraph, Part, Picture, Row, Table, struck

# A formula whose result is an empty text says that it is text, so this is one that was never worked out.
_WITHOUT_A_RESULT = re.compile(rb'<c (?![^>]*t="str")[^>]*><f\b[^>]*(?:/>|>[^<]*</f>)(?:<v ?/>|<v></v>)?</c>')
# In a header, these stand for the page, the date, the name of the sheet and the like.
_FILLED_IN = re.compile(r"&[PNDTAFZG\[]")
_NOT_WORKED_OUT = "Some of its formulas were saved without a result, and are empty here. Open it, and save it again."


def read_excel(path: Path) -> Office:
    """Read an .xlsx, without its hidden sheets, rows and columns."""
    with path.open("rb") as file, warnings.catch_warnings(action="ignore"):
        book = openpyxl.load_workbook(file, data_only=True, keep_links=False, rich_text=True)
    sheets = {}
    for sheet in book.worksheets:
        if sheet.sheet_state == "visible" and (parts := _parts_of(sheet)):
            sheets[sheet.title] = parts
    return Office(one_after_the_other(sheets), note=_NOT_WORKED_OUT if _lacks_results(path) else None)


def _lacks_results(path: Path) -> bool:
    with zipfile.ZipFile(path) as file:
        sheets = [name for name in file.namelist() if name.startswith("xl/worksheets/")]
        return any(_WITHOUT_A_RESULT.search(file.read(name)) for name in sheets)


def _parts_of(sheet: Any) -> list[Part]:
    hidden_rows = {number for number, row in sheet.row_dimensions.items() if row.hidden or row.height == 0}
    hidden_columns: set[int] = set()
    for columns in sheet.column_dimensions.values():
        if columns.hidden or columns.width == 0:
            hidden_columns.update(range(columns.min, min(columns.max, sheet.max_column) + 1))
    merged = {(each.min_row, each.min_col): each.size for each in sheet.merged_cells.ranges}
    rows: dict[int, Row] = {}
    # The documented way through a sheet makes every empty cell too, and there may be billions before the last.
    for (row, column), source in sheet._cells.items():
        size = merged.get((row, column), {"rows": 1, "columns": 1})
        # A merged cell shows as long as one of its rows and one of its columns do.
        are_rows_hidden = hidden_rows.issuperset(range(row, row + size["rows"]))
        are_columns_hidden = hidden_columns.issuperset(range(column, column + size["columns"]))
        if source.value is not None and not are_rows_hidden and not are_columns_hidden:
            cell = _shown(source.value, source.number_format)
            if source.has_style and source.font.strike:
                cell = Cell(struck(cell.text))
            if (row, column) in merged:
                cell = cell._replace(columns=size["columns"], rows=size["rows"])
            rows.setdefault(row, {})[column] = cell
    parts: list[Part] = []
    for image in sheet._images:
        corner = getattr(image.anchor, "_from", None)
        if not (corner and (corner.row + 1 in hidden_rows or corner.col + 1 in hidden_columns)):
            parts.append(Picture(image.ref.getvalue()))
    if rows:
        parts.append(Table([rows.get(number, {}) for number in range(min(rows), max(rows) + 1)]))
    if not parts:
        return []
    return [*_at_the_edge(sheet.oddHeader, "page_header"), *parts, *_at_the_edge(sheet.oddFooter, "page_footer")]


def _at_the_edge(edge: Any, kind: BlockKind) -> list[Part]:
    """Give what a sheet prints above or below each page, without the parts that the program fills in."""
    texts = [each.text for each in (edge.left, edge.center, edge.right) if each.text]
    return [Paragraph(text.replace("&&", "&"), kind) for text in texts if not _FILLED_IN.search(text.replace("&&", ""))]


def _shown(value: object, code: str) -> Cell:
    if isinstance(value, bool):
        return Cell(str(value).upper())
    if isinstance(value, int | float):
        text = shown_number(value, code)
        return Cell(text, stands_for=plain_number(text, value))
    if isinstance(value, datetime.date):
        text = shown_time(value, code)
        return Cell(text, stands_for=plain_date(text, value.isoformat().partition("T")[0]))
    if isinstance(value, datetime.time | datetime.timedelta):
        return Cell(shown_time(value, code))
    if isinstance(value, CellRichText):
        value = "".join(
            struck(str(run)) if isinstance(run, TextBlock) and run.font.strike else str(run) for run in value
        )
    return Cell(shown_text(str(value), code))
