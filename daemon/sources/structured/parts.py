"""The parts that every file with a structure of its own is read into: paragraphs, tables and pictures."""

import re
import unicodedata
from bisect import bisect_left
from dataclasses import dataclass, replace
from typing import NamedTuple

from scanward.daemon.basics.text import printable
from scanward.daemon.model.errors import BadFile
from scanward.daemon.model.page import BlockKind

BULLET = "•"
# Unicode's own mark for a character that is struck through.
STRUCK = "\u0336"
USUAL_SIZE = 10.5
MAX_COLUMNS = 500
_MAX_CELLS = 10_000_000
# Where a number that is struck through runs into the one that replaces it.
_OLD_AND_NEW_PRICE = re.compile(f"(?<=\\d{STRUCK})(?=[\\d$£€](?!{STRUCK}))")
_WHOLE_PRICE = re.compile(r"[$£€] ?\d[\d,]*$")
_RAISED_DIGITS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
_LINE_END = re.compile("\r\n|[\r\x0b\x0c\x85\u2028\u2029]")
# These are never drawn. The joiners shape the letters of some scripts, so they go only where no letter is before them.
_UNSEEN = re.compile("[\xad\u034f\u200b\u2060\ufeff]|(?<![^\\s\u034f\u200b\u200c\u200d])[\u200c\u200d]+")


@dataclass(frozen=True, slots=True)
class Paragraph:
    """Some text, in which a newline starts a new row. Its `size` is in points, and only a heading has a `level`.

    One that `is_aside` is shown, but gives no field, as the note of someone who forwards a bill.
    """

    text: str
    kind: BlockKind = "paragraph"
    level: int = 0
    size: float = USUAL_SIZE
    is_monospaced: bool = False
    is_aside: bool = False


class Cell(NamedTuple):
    """A table's cell, which may span several `columns` and `rows`.

    `stands_for` is a date or a number in a form that cannot be misread, if the text could be.
    """

    text: str
    columns: int = 1
    rows: int = 1
    stands_for: str = ""


# The cells that have text, by the index of their first column.
Row = dict[int, Cell]


@dataclass(frozen=True, slots=True, eq=False)
class Table:
    """Rows of cells."""

    rows: list[Row]


@dataclass(frozen=True, slots=True)
class Picture:
    """An image file, and its width in points if its document gives one."""

    content: bytes
    width: float | None = None


@dataclass(frozen=True, slots=True)
class PageBreak:
    """The start of a new slide or sheet."""


@dataclass(frozen=True, slots=True)
class AttachedPdf:
    """A PDF that a file carries. Its pages follow the file's own."""

    content: bytes


Part = Paragraph | Table | Picture | PageBreak | AttachedPdf


def struck(text: str) -> str:
    """Mark each character of a text as struck through."""
    return re.sub(r"\S", rf"\g<0>{STRUCK}", text)


def raised(text: str, *, after: str) -> str:
    """Write a superscript so that its digits do not join the number before it."""
    if not (after[-1:].isdigit() and text[:1].isdigit()):
        return text
    is_cents = re.fullmatch(r"\d\d", text) and _WHOLE_PRICE.search(after)
    return f".{text}" if is_cents else f" {text.translate(_RAISED_DIGITS)}"


def text_of(parts: list[Part]) -> str:
    """Give the words of some parts, with a line for each paragraph and for each row of a table."""
    lines = []
    for part in parts:
        if isinstance(part, Paragraph):
            lines.append(part.text)
        elif isinstance(part, Table):
            lines += ["\t".join(cell.text for cell in row.values()) for row in part.rows]
    return "\n".join(lines)


def pictures_in(parts: list[Part]) -> list[Part]:
    """Give the pictures among some parts. A cell holds only text, so its pictures go before its table."""
    return [part for part in parts if isinstance(part, Picture)]


def tidied(parts: list[Part]) -> list[Part]:
    """Give some parts with only the characters that can be seen, and without what is then empty."""
    kept: list[Part] = []
    for part in parts:
        if isinstance(part, Paragraph):
            if text := _seen(part.text):
                kept.append(replace(part, text=text))
        elif isinstance(part, Table):
            if rows := _without_gaps(part.rows):
                kept.append(Table(rows))
        else:
            kept.append(part)
    return kept


def _seen(text: str) -> str:
    if not (text.isascii() and text.isprintable()):
        text = unicodedata.normalize("NFC", _UNSEEN.sub("", printable(_LINE_END.sub("\n", text))))
        text = _OLD_AND_NEW_PRICE.sub(" ", text)
    return text.rstrip().lstrip("\n")


def _without_gaps(rows: list[Row]) -> list[Row]:
    """Leave out the rows and the columns in which no text starts."""
    filled: dict[int, Row] = {}
    used_columns: set[int] = set()
    for number, row in enumerate(rows):
        for column, cell in sorted(row.items()):
            if text := _seen(cell.text).lstrip():
                filled.setdefault(number, {})[column] = cell if text == cell.text else cell._replace(text=text)
                used_columns.add(column)
    if len(used_columns) > MAX_COLUMNS or len(used_columns) * len(filled) > _MAX_CELLS:
        raise BadFile(
            f"has a table of more than {MAX_COLUMNS} columns or {_MAX_CELLS:,} cells. Save the part that matters."
        )
    numbers, columns = list(filled), sorted(used_columns)
    packed = []
    for new_number, (number, row) in enumerate(filled.items()):
        new_row = {}
        for column, cell in row.items():
            first = bisect_left(columns, column)
            if cell.columns > 1 or cell.rows > 1:
                width = bisect_left(columns, column + cell.columns) - first
                cell = cell._replace(columns=width, rows=bisect_left(numbers, number + cell.rows) - new_number)
            new_row[first] = cell
        packed.append(new_row)
    return packed
