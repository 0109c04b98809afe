"""The parts of plain text and of CSV."""

import csv
import io
import re
from collections import Counter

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
    rows = csv.reader(io.StringIO(text, newline=""), delimiter=named[1] if named else _delimiter_of(text))
    return [Table([dict(enumerate(map(Cell, row))) for row in rows])]


def _delimiter_of(text: str) -> str:
    """Sniff the delimiter from the usual lines. A title above the table or a sum below it would mislead."""

    def shape_of(line: str) -> tuple[int, ...]:
        return tuple(map(line.count, _DELIMITERS[:-1]))

    lines = [line[:_LONGEST_SNIFFED] for line in text.splitlines()[:_LINES_SNIFFED] if line.strip()]
    shapes = Counter(map(shape_of, lines))
    usual = max(shapes, key=lambda shape: (shapes[shape] * (sum(shape) + 1), shape), default=())
    sniffer = csv.Sniffer()
    sniffer.preferred = list(_DELIMITERS)
    try:
        return sniffer.sniff("\n".join(line for line in lines if shape_of(line) == usual), _DELIMITERS).delimiter
    except csv.Error:
        return ","
