"""The parts of plain text and of CSV."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator

from scanward.daemon.basics.limits import MAX_TEXT_BYTES
from scanward.daemon.sources.structured.parts import Cell, Paragraph, Part, Table

_EMPTY_LINES = re.compile(r"\n(?:[ \t]*\n)+")
# Excel takes such a first line for its delimiter, and does not show it.
_NAMED_DELIMITER = re.compile(r"sep=(.)\r?\n")
# Where several would do, the first counts: a comma is as often a decimal mark.
_DELIMITERS = "\t;|,"
_LINES_SNIFFED = 50
_LONGEST_SNIFFED = 1000


def parts_of_text(text: str) -> list[Part]:
    """Give the paragraphs of a text, line for line."""
    lines = "\n".join(text.splitlines())
    return [Paragraph(each, is_monospaced=True) for each in _EMPTY_LINES.split(lines)]


def parts_of_csv(text: str) -> list[Part]:
    """Give the rows of a CSV file as one table."""
    text = text.replace("\0", "")
    if named := _NAMED_DELIMITER.match(text):
        text = text[named.end() :]
    csv.field_size_limit(MAX_TEXT_BYTES)
    rows = _rows_of(text, named[1] if named else _delimiter_of(text))
    return [Table([dict(enumerate(map(Cell, row))) for row in rows])]


def _rows_of(text: str, delimiter: str) -> Iterator[list[str]]:
    return csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)


def _delimiter_of(text: str) -> str:
    """Choose the delimiter that gives the most rows the same number of cells.

    `csv.Sniffer` is misled by a title above the table, and by quotes and other delimiters within the cells.
    """
    start = "\n".join(line[:_LONGEST_SNIFFED] for line in text.splitlines()[:_LINES_SNIFFED])
    rows_alike = {}
    for delimiter in _DELIMITERS:
        widths = Counter(len(row) for row in _rows_of(start, delimiter) if len(row) > 1)
        rows_alike[delimiter] = max(widths.values(), default=0)
    return max(_DELIMITERS, key=rows_alike.__getitem__) if any(rows_alike.values()) else ","
