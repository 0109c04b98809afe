"""The text and tables of an office file, as plain HTML."""

import datetime
import re
import zipfile
from collections.abc import Iterator
from html import escape
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from python_calamine import CalamineWorkbook

from scanward.daemon.basics.limits import MAX_TEXT_BYTES
from scanward.daemon.model.errors import BadFile
from scanward.daemon.sources.markup import table_as_html

# The parts that hold each kind's text, in the order of reading. A letterhead is often a header.
_PARTS = {
    "docx": (r"word/header\d*", "word/document", "word/(?:foot|end)notes", r"word/footer\d*"),
    "pptx": (r"ppt/slides/slide\d+",),
    "odt": ("styles", "content"),
    "odp": ("content",),
}
# Elements by their names in both families of formats.
_PARAGRAPHS, _TABLES, _ROWS, _CELLS = {"p", "h"}, {"tbl", "table"}, {"tr", "table-row"}, {"tc", "table-cell"}
_MOST_REPEATS = 30
_SPACES = {"tab": " ", "s": " ", "br": "\n", "cr": "\n", "line-break": "\n", "noBreakHyphen": "-"}
# What was deleted, is a comment or a formula, or repeats other text for older programs.
_UNSEEN = {"del", "moveFrom", "tracked-changes", "annotation", "instrText", "Fallback", "pPr", "posOffset", "align"}


def require_within_limit(path: Path) -> None:
    """Refuse an office file whose text would unpack to too much."""
    with zipfile.ZipFile(path) as file:
        if sum(each.file_size for each in file.infolist() if each.filename.endswith(".xml")) > MAX_TEXT_BYTES:
            raise BadFile(
                f"holds more than {MAX_TEXT_BYTES // 1024**2} MiB of text. Save the part that matters as PDF."
            )


def document_as_html(path: Path, kind: str) -> str:
    """A text document or a presentation."""
    with zipfile.ZipFile(path) as file:
        names = sorted(file.namelist(), key=lambda name: (len(name), name))
        wanted = [name for part in _PARTS[kind] for name in names if re.fullmatch(f"{part}.xml", name)]
        return "<hr>".join(filter(None, ("".join(_blocks(ElementTree.fromstring(file.read(name)))) for name in wanted)))


def _name(element: Element) -> str:
    return element.tag.rpartition("}")[2]


def _is_seen(element: Element) -> bool:
    return _name(element) not in _UNSEEN and element.find("{*}rPr/{*}vanish") is None


def _outermost(element: Element, names: set[str]) -> Iterator[Element]:
    for child in filter(_is_seen, element):
        yield from [child] if _name(child) in names else _outermost(child, names)


def _blocks(root: Element) -> Iterator[str]:
    for block in _outermost(root, _PARAGRAPHS | _TABLES):
        if _name(block) in _TABLES:
            rows = (_outermost(row, _CELLS) for row in _outermost(block, _ROWS))
            yield table_as_html([[text for cell in row for text in _texts_of(cell)] for row in rows])
        elif text := _text(block).strip():
            is_heading = _name(block) == "h" or block.find("{*}pPr/{*}outlineLvl") is not None
            lines = escape(text).replace("\n", "<br>")
            yield f"<h2>{lines}</h2>" if is_heading else f"<p>{lines}</p>"


def _texts_of(cell: Element) -> list[str]:
    """OpenDocument writes a run of equal cells once."""
    times = next((int(value) for key, value in cell.items() if key.endswith("}number-columns-repeated")), 1)
    return [_text(cell).strip()] * min(times, _MOST_REPEATS)


def _text(element: Element) -> str:
    inner = "".join((_text(child) if _is_seen(child) else "") + (child.tail or "") for child in element)
    return _SPACES.get(_name(element), "") + (element.text or "") + inner + "\n" * (_name(element) in _PARAGRAPHS)


def workbook_as_html(path: Path) -> str:
    """Each sheet of a spreadsheet under its name, with the values that its formulas last had."""
    with path.open("rb") as file:
        book = CalamineWorkbook.from_filelike(file)
    sheets = {name: book.get_sheet_by_name(name).to_python() for name in book.sheet_names}
    tables = {name: table_as_html([list(map(_shown, row)) for row in rows]) for name, rows in sheets.items() if rows}
    return "".join(f"<h2>{escape(name)}</h2>" * (len(tables) > 1) + table for name, table in tables.items())


def _shown(value: object) -> str:
    """The file's own number formats are not at hand, so a number with one decimal is taken for an amount."""
    if isinstance(value, float):
        return re.sub(r"\.\d$", r"\g<0>0", f"{value:.15g}")
    return str(value).removesuffix(" 00:00:00") if isinstance(value, datetime.datetime) else str(value)
