"""A Word file's parts."""

import io
import re
import zipfile
from pathlib import Path
from typing import IO, Any

from docx.opc.constants import CONTENT_TYPE, RELATIONSHIP_TYPE
from docx.opc.part import PartFactory, XmlPart
from docx.package import Package
from docx.parts.document import DocumentPart

from scanward.daemon.model.errors import BadFile
from scanward.daemon.model.page import BlockKind
from scanward.daemon.sources.charsets import text_in
from scanward.daemon.sources.structured.formats.office import Office, says_only_the_page
from scanward.daemon.sources.structured.formats.word.cleaning import clean, has_a_page_number
from scanward.daemon.sources.structured.formats.word.numbering import Numbering
from scanward.daemon.sources.structured.formats.word.styles import Styles
from scanward.daemon.sources.structured.formats.word.xml import NAMESPACES, Element, found, is_on, tag, value_at
from scanward.daemon.sources.structured.parts import (
    BULLET,
    USUAL_SIZE,
    Cell,
    Paragraph,
    Part,
    Picture,
    Row,
    Table,
    pictures_in,
    raised,
    struck,
    text_of,
)

_UNITS_A_POINT = 12_700
_DEEPEST_HEADING = 6
_NO_HEADING = 9
_NOTES = (RELATIONSHIP_TYPE.FOOTNOTES, RELATIONSHIP_TYPE.ENDNOTES)
_DANGLING = re.compile(rb'<Relationship [^>]*Target="(?:\.\./)?NULL"[^>]*/>')
_RUNS = tag("w:r"), tag("m:r")
_CHARACTERS = {
    tag("w:tab"): "\t",
    tag("w:ptab"): "\t",
    tag("w:br"): "\n",
    tag("w:cr"): "\n",
    tag("w:noBreakHyphen"): "-",
}

# python-docx keeps notes as bytes, and takes no template or file with macros for a document, unless it is told to.
PartFactory.part_type_for.update(
    {
        CONTENT_TYPE.WML_FOOTNOTES: XmlPart,
        CONTENT_TYPE.WML_ENDNOTES: XmlPart,
        "application/vnd.ms-word.document.macroEnabled.main+xml": DocumentPart,
        "application/vnd.openxmlformats-officedocument.wordprocessingml.template.main+xml": DocumentPart,
    }
)


def read_word(path: Path) -> Office:
    """Read a .docx: its headers, its body, its notes and its footers."""
    package = Package.open(_without_dangling_links(path))
    main: Any = package.main_document_part
    styles = Styles(main.styles.element)
    for part in package.iter_parts():
        if isinstance(part, XmlPart) and found(part.element, "(.//w:p)[1]"):
            clean(part.element, styles)
    lists = _related(main, RELATIONSHIP_TYPE.NUMBERING)
    numbering = Numbering(lists[0].element if lists else None, styles)
    stories: list[tuple[Any, BlockKind]] = [(part, "page_header") for part in _shown_at_the_edge(main, "header")]
    stories += [(part, "paragraph") for part in (main, *_related(main, *_NOTES))]
    stories += [(part, "page_footer") for part in _shown_at_the_edge(main, "footer")]
    parts = []
    for part, kind in stories:
        parts += _Story(part, kind, styles, numbering).parts_in(part.element)

    def as_seen() -> bytes:
        copy = io.BytesIO()
        package.save(copy)
        return copy.getvalue()

    return Office(parts, as_seen)


def _without_dangling_links(path: Path) -> IO[bytes]:
    """Give the file without links to "NULL". Some programs leave those, and python-docx fails where Word does not."""
    with zipfile.ZipFile(path) as original:
        links = {name: original.read(name) for name in original.namelist() if name.endswith(".rels")}
        if not any(map(_DANGLING.search, links.values())):
            return io.BytesIO(path.read_bytes())
        copy = io.BytesIO()
        with zipfile.ZipFile(copy, "w") as file:
            for name in original.namelist():
                file.writestr(name, _DANGLING.sub(b"", links[name]) if name in links else original.read(name))
    return copy


def _related(main: Any, *kinds: str) -> list[Any]:
    return [each.target_part for each in main.rels.values() if each.reltype in kinds and not each.is_external]


def _shown_at_the_edge(main: Any, edge: str) -> list[Any]:
    """List the headers or the footers that are switched on, the first page's first."""
    has_even_pages = is_on(value_at(main.settings.element, "w:evenAndOddHeaders"))
    shown: dict[str, Any] = {}
    for section in found(main.element, ".//w:sectPr"):
        is_used = {"first": is_on(value_at(section, "w:titlePg")), "default": True, "even": has_even_pages}
        for pages in filter(is_used.get, is_used):
            for reference in found(section, f"w:{edge}Reference[@w:type='{pages}']"):
                part = main.related_parts[reference.get(tag("r:id"))]
                shown.setdefault("".join(each.text or "" for each in found(part.element, ".//w:t")), part)
    return list(shown.values())


def _parts_of_chunk(chunk: Any) -> list[Part]:
    """Read a piece in another format, which Word takes into the text on opening the file."""
    from scanward.daemon.sources.structured.formats import html, plain_text, rich_text

    if chunk.content_type.endswith("rtf"):
        return rich_text.parts_of_rich_text(chunk.blob)
    if "html" in chunk.content_type:
        return html.parts_of_html(text_in(chunk.blob))
    if chunk.content_type == "text/plain":
        return plain_text.parts_of_text(text_in(chunk.blob))
    raise BadFile("has another file within its text that cannot be read. Open it in Word, and save it again.")


class _Story:
    """A body, a header or the like, whose plain paragraphs are of one `kind`."""

    def __init__(self, part: Any, kind: BlockKind, styles: Styles, numbering: Numbering) -> None:
        self._part, self._kind, self._styles, self._numbering = part, kind, styles, numbering

    def parts_in(self, container: Element) -> list[Part]:
        parts = []
        for child in container:
            if child.tag == tag("w:p"):
                parts += self._paragraph(child)
            elif child.tag == tag("w:tbl"):
                parts += self._table(child)
            elif child.tag == tag("w:altChunk"):
                parts += _parts_of_chunk(self._part.related_parts[child.get(tag("r:id"))])
            else:
                parts += self.parts_in(child)
        return parts

    def _paragraph(self, paragraph: Element) -> list[Part]:
        """Give a paragraph, after the text boxes and the pictures that are anchored in it."""
        runs = [run for run in paragraph.iter(*_RUNS) if next(run.iterancestors(tag("w:p"))) is paragraph]
        anchored: list[Part] = []
        for run in runs:
            anchored += self._drawn_in(run)
        text = ""
        for run in runs:
            own = self._text_of(run)
            text += raised(own, after=text) if self._styles.of_run(run, "w:vertAlign") == "superscript" else own
        if has_a_page_number(paragraph) and says_only_the_page(text):
            return anchored
        label = self._numbering.label_of(paragraph)
        if label and text.strip():
            text = f"{label} {text}"
        half_points = self._styles.of_run(runs[0], "w:sz") if runs else None
        size = int(half_points) / 2 if half_points and half_points.isdigit() else USUAL_SIZE
        level = self._heading_level(paragraph)
        kind = self._kind
        if kind != "paragraph":  # a header or a footer has no headings or items
            level = 0
        elif level:
            kind = "heading"
        elif label == BULLET:
            kind = "item"
        return [*anchored, Paragraph(text, kind, level, size)]

    def _heading_level(self, paragraph: Element) -> int:
        if self._styles.of_paragraph(paragraph, "w:name") == "Title":
            return 1
        outline = int(self._styles.of_paragraph(paragraph, "w:pPr/w:outlineLvl") or _NO_HEADING)
        return 0 if outline >= _NO_HEADING else min(outline + 1, _DEEPEST_HEADING)

    def _text_of(self, run: Element) -> str:
        text = ""
        for child in run:
            text += (child.text or "") if child.tag in (tag("w:t"), tag("m:t")) else _CHARACTERS.get(str(child.tag), "")
        is_struck = is_on(self._styles.of_run(run, "w:strike")) or is_on(self._styles.of_run(run, "w:dstrike"))
        return struck(text) if is_struck else text

    def _drawn_in(self, run: Element) -> list[Part]:
        """Give the pictures of a run, and what its text boxes hold."""
        parts: list[Part] = []
        for drawn in run.iter(tag("w:txbxContent"), tag("a:blip"), tag("v:imagedata")):
            if next(drawn.iterancestors(tag("w:r")), None) is not run:
                continue  # it is within a text box, and comes with that
            if drawn.tag == tag("w:txbxContent"):
                parts += self.parts_in(drawn)
            elif image := self._part.related_parts.get(drawn.get(tag("r:embed")) or drawn.get(tag("r:id"))):
                extents = found(drawn, "ancestor::w:drawing[1]/*/wp:extent")
                parts.append(Picture(image.blob, int(extents[0].get("cx", "0")) / _UNITS_A_POINT if extents else None))
        return parts

    def _table(self, table: Element) -> list[Part]:
        rows: list[Row] = []
        inner: list[Part] = []
        # For each column, the row of the last cell that started in it.
        starts: dict[int, Row] = {}
        for source in table.iterfind("w:tr", NAMESPACES):
            rows.append({})
            column = int(value_at(source, "w:trPr/w:gridBefore") or 0)
            for cell in source.iterfind("w:tc", NAMESPACES):
                span = int(value_at(cell, "w:tcPr/w:gridSpan") or 1)
                if value_at(cell, "w:tcPr/w:vMerge") not in (None, "restart") and column in starts:
                    above = starts[column][column]
                    starts[column][column] = above._replace(rows=above.rows + 1)
                else:
                    own = self.parts_in(cell)
                    inner += own
                    rows[-1][column] = Cell(text_of(own), span)
                    starts[column] = rows[-1]
                column += span
        # A table in a header or a footer, or one of a single column, only arranges its text.
        if self._kind != "paragraph" or len(starts) < 2:
            return inner
        return [*pictures_in(inner), Table(rows)]
