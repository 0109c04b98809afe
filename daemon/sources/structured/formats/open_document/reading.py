"""The parts of an OpenDocument text, spreadsheet or presentation."""

import io
import re
import sys
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from odfdo import Document, Element
from odfdo.security import security

from scanward.daemon.model.errors import BadFile
from scanward.daemon.model.page import BlockKind
from scanward.daemon.sources.structured.formats.cells import one_after_the_other, plain_date, plain_number
from scanward.daemon.sources.structured.formats.office import Office, says_only_the_page
from scanward.daemon.sources.structured.formats.open_document.cleaning import clean
from scanward.daemon.sources.structured.formats.open_document.lists import Counter
from scanward.daemon.sources.structured.formats.open_document.styles import Styles
from scanward.daemon.sources.structured.parts import (
    BULLET,
    MAX_COLUMNS,
    USUAL_SIZE,
    Cell,
    PageBreak,
    Paragraph,
    Part,
    Picture,
    Row,
    Table,
    pictures_in,
    struck,
    text_of,
)

_CHARACTERS = {"text:tab": "\t", "text:line-break": "\n"}
_WITHOUT_TEXT = ("svg:title", "svg:desc", "office:forms", "text:number", "text:note-citation", "office:binary-data")
_WHITE_SPACE = re.compile(r"[ \t\r\n]+")
_GROUPS = ("-header-rows", "-rows", "-row-group", "-header-columns", "-columns", "-column-group")
_NO_STYLES = b'<document-styles xmlns="urn:oasis:names:tc:opendocument:xmlns:office:1.0"/>'
_MOST_SPACES = 100
_MOST_ROWS = 1_048_576
_LAST_COLUMN = 16_384
_DEEPEST_HEADING = 6

# A sheet of like rows packs further than odfdo allows. `require_within_limit` bounds what is unpacked.
security.max_compression_ratio = sys.maxsize


def read_open_document(path: Path, *, is_a_spreadsheet: bool) -> Office:
    """Read an .odt, an .ods or an .odp."""
    document = Document(io.BytesIO(path.read_bytes()))
    if "styles.xml" not in document.parts:  # the format does not require one
        document.set_part("styles.xml", _NO_STYLES)
    styles = Styles(document)
    for part in (document.content, document.styles):
        clean(part.root, styles)
    reader = _Reader(document, styles)
    if is_a_spreadsheet:
        return Office(reader.sheets())
    parts = [*reader.at_the_edge("header", "page_header"), *reader.parts_in(document.body), *reader.notes]

    def as_seen() -> bytes:
        copy = io.BytesIO()
        changed = {"content.xml": document.content, "styles.xml": document.styles}
        with zipfile.ZipFile(path) as original, zipfile.ZipFile(copy, "w") as file:
            for name in original.namelist():
                file.writestr(name, changed[name].serialize() if name in changed else original.read(name))
        return copy.getvalue()

    return Office(parts + reader.at_the_edge("footer", "page_footer"), as_seen)


class _Reader:
    """`notes` are the footnotes of what has been read so far."""

    def __init__(self, document: Document, styles: Styles) -> None:
        self._document, self._styles = document, styles
        self.notes: list[Part] = []
        self._headings = Counter(document.styles.get_element("//text:outline-style"))
        self._lists: dict[str | None, Counter] = {}

    def sheets(self) -> list[Part]:
        sheets = {}
        for sheet in self._document.body.get_elements("table:table"):
            is_shown = (
                self._styles.property_of(sheet.get_attribute_string("table:style-name"), "table:display") != "false"
            )
            if is_shown and (parts := self._table(sheet)):
                sheets[sheet.get_attribute_string("table:name") or ""] = parts
        return one_after_the_other(sheets)

    def at_the_edge(self, edge: str, kind: BlockKind) -> list[Part]:
        """Give the headers or the footers of the styles of page that are in use."""
        parts: list[Part] = []
        for page in self._pages_in_use():
            for shown in page.get_elements(f"*[starts-with(local-name(), '{edge}')][not(@style:display='false')]"):
                parts += self.parts_in(shown)
        return [*pictures_in(parts), *(Paragraph(row, kind) for row in dict.fromkeys(text_of(parts).split("\n")))]

    def _pages_in_use(self) -> list[Element]:
        """List the style of the first page, those that later paragraphs ask for, and those that follow any of them."""
        first = self._document.body.get_element("(.//text:p | .//text:h)[1]")
        names = [(first and self._styles.of_text(first, "style:master-page-name")) or "Standard"]
        names += map(str, self._document.content.xpath("//style:style/@style:master-page-name"))
        pages = self._document.styles.get_elements("//style:master-page")
        by_name = {page.get_attribute_string("style:name"): page for page in pages}
        used = []
        while names:
            if page := by_name.pop(names.pop(0), None):
                used.append(page)
                names.insert(0, page.get_attribute_string("style:next-style-name") or "")
        return used

    def parts_in(self, container: Element) -> list[Part]:
        parts: list[Part] = []
        for child in container.children:
            parts += self._parts_of(child)
        return parts

    def _parts_of(self, element: Element) -> list[Part]:
        match element.tag:
            case "text:p" | "text:h":
                return self._paragraph(element)
            case "text:list":
                return self._list(element, self._counter_for(element), 1)
            case "table:table":
                return self._table(element)
            case "draw:image":
                return self._picture(element)
            case "draw:page":
                return [PageBreak(), *self.parts_in(element)]
        return [] if element.tag in _WITHOUT_TEXT else self.parts_in(element)

    def _paragraph(self, paragraph: Element) -> list[Part]:
        """Give a paragraph, after the text boxes and the pictures that are anchored in it."""
        anchored: list[Part] = []
        text = self._text_of(paragraph, anchored).strip(" ")
        if paragraph.get_element(".//text:page-number") and says_only_the_page(text):
            return anchored
        size = re.fullmatch(r"(\d+\.?\d*)pt", self._styles.of_text(paragraph, "fo:font-size") or "")
        own = Paragraph(text, size=float(size[1]) if size else USUAL_SIZE)
        if paragraph.tag == "text:h":
            level = paragraph.get_attribute_integer("text:outline-level") or 1
            label = "" if paragraph.get_element("parent::text:list-item") else self._headings.label_of(level, None)
            text = f"{label.strip(BULLET)} {text}".lstrip()
            own = replace(own, text=text, kind="heading", level=min(level, _DEEPEST_HEADING))
        return [*anchored, own]

    def _text_of(self, element: Element, anchored: list[Part]) -> str:
        """Give the text within a paragraph or a span, and add to `anchored` what is drawn there."""
        text = _WHITE_SPACE.sub(" ", element.text or "")
        for child in element.children:
            if child.tag == "text:s":
                text += " " * min(child.get_attribute_integer("text:c") or 1, _MOST_SPACES)
            elif child.tag == "text:note":
                self.notes += self.parts_in(child)
            elif child.tag.startswith("draw:"):
                anchored += self._parts_of(child)
            elif child.tag not in _WITHOUT_TEXT:
                text += _CHARACTERS.get(child.tag) or self._text_of(child, anchored)
            text += _WHITE_SPACE.sub(" ", child.tail or "")
        is_struck = self._styles.of_text(element, "style:text-line-through-style") not in (None, "none")
        return struck(text) if is_struck else text

    def _counter_for(self, outermost: Element) -> Counter:
        style = outermost.get_attribute_string("text:style-name")
        goes_on = outermost.xpath("@text:continue-list | @text:continue-numbering[.='true']")
        if not (goes_on and style in self._lists):
            self._lists[style] = Counter(self._styles.named(style))
        return self._lists[style]

    def _list(self, element: Element, counter: Counter, depth: int) -> list[Part]:
        parts: list[Part] = []
        for item in element.children:
            children = [each for each in item.children if each.tag != "text:number"]
            for at, child in enumerate(children):
                own = self._list(child, counter, depth + 1) if child.tag == "text:list" else self._parts_of(child)
                is_labelled = at == 0 and item.tag == "text:list-item" and child.tag != "text:list"
                if is_labelled and own and isinstance(last := own[-1], Paragraph):
                    label = counter.label_of(depth, item.get_attribute_integer("text:start-value"))
                    text = f"{label} {last.text}".lstrip() if last.text else ""
                    own[-1] = replace(last, text=text, kind="item" if label == BULLET else last.kind)
                parts += own
        return parts

    def _picture(self, image: Element) -> list[Part]:
        """Give a picture that is within the file. A frame may hold several forms of one, of which the first counts."""
        name = image.get_attribute_string("xlink:href") or ""
        if name.startswith("Pictures/") and not image.xpath("preceding-sibling::*"):
            with suppress(KeyError):
                if isinstance(content := self._document.get_part(name), bytes):
                    return [Picture(content)]
        return []

    def _table(self, table: Element) -> list[Part]:
        """Give a table without its hidden rows and columns. The file writes a run of equal ones once."""
        is_column_hidden: list[bool] = []
        for column in _within_groups(table, "table:table-column"):
            times = min(_times(column, "columns"), _LAST_COLUMN - len(is_column_hidden))
            is_column_hidden += [_is_hidden(column)] * times
        hidden_columns = {at for at, is_hidden in enumerate(is_column_hidden) if is_hidden}
        rows: list[Row] = []
        shapes = table.get_element("table:shapes")
        pictures = pictures_in(self.parts_in(shapes)) if shapes else []
        for source in _within_groups(table, "table:table-row"):
            if not _is_hidden(source):
                row = self._row(source, hidden_columns, pictures)
                # A sheet ends in a million empty rows, so a run of those counts as one.
                times = min(_times(source, "rows"), _MOST_ROWS + 1) if row else 1
                rows += [row] * times
            if len(rows) > _MOST_ROWS:
                raise BadFile(f"has a table of more than {_MOST_ROWS:,} rows. Save the part that matters.")
        return [*pictures, Table(rows)] if any(rows) else pictures

    def _row(self, source: Element, hidden_columns: set[int], pictures: list[Part]) -> Row:
        row: Row = {}
        column = 0
        for element in source.children:
            times = _times(element, "columns")
            places = [at for at in range(column, column + min(times, MAX_COLUMNS + 1)) if at not in hidden_columns]
            if element.tag == "table:table-cell" and places and (inner := self.parts_in(element)):
                pictures += pictures_in(inner)
                if (cell := _cell(element, text_of(inner))).text:
                    row |= dict.fromkeys(places, cell)
            column += times
        return row


def _within_groups(table: Element, tag: str) -> Iterator[Element]:
    """Give a table's own rows or columns, in whichever groups they are."""
    for child in table.children:
        if child.tag == tag:
            yield child
        elif child.tag.endswith(_GROUPS):
            yield from _within_groups(child, tag)


def _is_hidden(row_or_column: Element) -> bool:
    return row_or_column.get_attribute_string("table:visibility") in ("collapse", "filter")


def _times(element: Element, what: str) -> int:
    return element.get_attribute_integer(f"table:number-{what}-repeated") or 1


def _cell(element: Element, text: str) -> Cell:
    """Make a cell of the text as it was shown, with what the value beside it says that it stands for."""
    columns = element.get_attribute_integer("table:number-columns-spanned") or 1
    cell = Cell(text, columns, element.get_attribute_integer("table:number-rows-spanned") or 1)
    if day := element.get_attribute_string("office:date-value"):
        return cell._replace(stands_for=plain_date(text, day.partition("T")[0]))
    if value := element.get_attribute_string("office:value"):
        return cell._replace(stands_for=plain_number(text, float(value)))
    return cell
