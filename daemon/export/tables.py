"""A document's tables, and CSV that a spreadsheet opens as it should."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from scanward.daemon.basics.text import counted, letters_only, printable
from scanward.daemon.model.errors import NotFound
from scanward.daemon.model.view import PageView

# Without it, Excel takes UTF-8 for the local code page.
BYTE_ORDER_MARK = "\ufeff"
_CSV_FIELDS = ("id", "date", "sender", "title", "kind", "total", "currency", "labels", "tags", "state", "name")
_LATER_CSV_FIELDS = ("reference", "due_date", "iban")
_LAST_CSV_FIELDS = ("amount_due", "payment_reference", "payee", "counted", "period_start", "period_end")

# Some spreadsheets split a row at semicolons too.
_FORMULA_START = re.compile(r"(?:^|(?<=[;\t\n]))(?=[\s\"]*[=+\-@])")
_SIGNED_NUMBER = re.compile(r"[-+]? ?[$€£¥₹₺]? ?\d[\d.,'’ ]*[%$€£¥₹₺]?")
_MINUS = re.compile(r"^[−–‑-] ?")


@dataclass
class Table:
    """Its `number` counts from 1 within the document. It stands on `pages`."""

    number: int
    pages: list[int]
    rows: list[list[str]]


def tables_of(pages: Iterable[PageView]) -> list[Table]:
    """List the pages' tables. A page's first goes on from the page before if its file says so, or by its header."""
    tables: list[Table] = []
    previous = 0
    for page in (page for page in pages if page.verdict != "blank"):
        blocks_with_rows = [block for block in page.blocks if block.rows]
        for at, block in enumerate(blocks_with_rows):
            rows = block.rows or []
            last = tables[-1] if tables and not at and tables[-1].pages[-1] == previous else None
            if last and (block.goes_on or _header(last.rows) == _header(rows)):
                last.pages.append(page.number)
                last.rows += rows if block.goes_on else rows[1:]
            else:
                tables.append(Table(len(tables) + 1, [page.number], list(rows)))
        previous = page.number
    return tables


def _header(rows: list[list[str]]) -> list[str]:
    return [letters_only(cell) for cell in rows[0]]


def csv_row(cells: Iterable[str]) -> str:
    """One line of CSV. An apostrophe keeps a cell from being a formula, and a negative amount stays a number."""
    output = io.StringIO()
    csv.writer(output).writerow(_harmless(printable(cell)) for cell in cells)
    return output.getvalue()


def _harmless(cell: str) -> str:
    number = _MINUS.sub("-", cell)
    return number if _SIGNED_NUMBER.fullmatch(number) else _FORMULA_START.sub("'", cell)


def csv_file(rows: Iterable[Iterable[str]]) -> str:
    """The text of a .csv file."""
    return BYTE_ORDER_MARK + "".join(map(csv_row, rows))


def csv_of(found: Iterable[dict[str, Any]]) -> Iterator[str]:
    """Give listed documents' fields as lines of CSV. The column `counted` adds up to the list's sums."""
    yield csv_row([*_CSV_FIELDS, "pdf", *_LATER_CSV_FIELDS, "paid", "comments", "custom", *_LAST_CSV_FIELDS])
    for document in found:
        values = [*map(document.get, _CSV_FIELDS), document["files"]["pdf"], *map(document.get, _LATER_CSV_FIELDS)]
        values += [
            {True: "yes", False: "no"}.get(document["paid"]),
            "\n".join(each["text"] for each in document["comments"]),
        ]
        values += ["\n".join(f"{name}: {value}" for name, value in document["custom"].items())]
        values += map(document.get, _LAST_CSV_FIELDS)
        yield csv_row(", ".join(value) if isinstance(value, list) else str(value or "") for value in values)


def table_rows(found: dict[str, Any], number: int) -> list[list[str]]:
    """The rows of one of the tables in the API's answer."""
    if not 1 <= number <= len(found["tables"]):
        raise NotFound(f"there is no table {number}: the document has {counted(len(found['tables']), 'table')}.")
    rows: list[list[str]] = found["tables"][number - 1]["rows"]
    return rows
