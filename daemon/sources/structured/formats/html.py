"""The parts of a web page or of a mail's HTML. Nothing that it links to is loaded."""

import base64
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace

import lxml.html
from lxml.html import HtmlElement
from selectolax.lexbor import LexborHTMLParser

from scanward.daemon.basics.text import TICKED, UNTICKED
from scanward.daemon.sources.structured.formats.html_nesting import without_deep_nesting
from scanward.daemon.sources.structured.formats.html_styles import inline_styles
from scanward.daemon.sources.structured.formats.html_tables import HtmlCell, parts_of_table
from scanward.daemon.sources.structured.formats.office import numeral
from scanward.daemon.sources.structured.parts import BULLET, USUAL_SIZE, Paragraph, Part, Picture, raised, struck

_NEVER_SHOWN = {"head", "title", "script", "style", "template", "datalist", "svg", "iframe"}
_HEADING_SIZES = {"h1": 20, "h2": 16, "h3": 13, "h4": 11, "h5": 11, "h6": 11}
_BLOCKS = {
    "p", "div", "li", "ul", "ol", "dl", "dt", "dd", "blockquote", "pre", "address", "center", "hr", "form", "fieldset",
    "main", "section", "article", "header", "footer", "aside", "nav", "figure", "figcaption", "caption", "details",
    "tr", "td", "th", "body", *_HEADING_SIZES,
}  # fmt: skip
_ROWS = "tr | thead/tr | tbody/tr | tfoot/tr"
_WHITE_SPACE = re.compile(r"[ \t\r\n\f]+")
_LENGTH = re.compile(r"(\d*\.?\d+)(px|pt)?|0*\.?0+[a-z%]+")
_POINTS_A_PIXEL = 0.75
# In points. Smaller type is how a mail hides the line that only the list of mails is to show.
_SMALLEST_SEEN = 2
_WIDEST_SPAN = 1000


@dataclass(frozen=True)
class _Look:
    """What an element passes on to those within it. `paragraph` has all but the text."""

    paragraph: Paragraph
    is_struck: bool = False


def parts_of_html(html: str, pictures: Mapping[str, bytes] | None = None) -> list[Part]:
    """Read some HTML. `pictures` are those that a mail carries for it, by their ids."""
    # lxml drops what is misplaced, such as a row in a form. Lexbor first mends the page as a browser does.
    html = LexborHTMLParser(without_deep_nesting(html.replace("\0", ""))).html or ""
    parser = lxml.html.HTMLParser(encoding="utf-8", huge_tree=True, remove_comments=True, remove_pis=True)
    root = lxml.html.document_fromstring(html.encode(errors="replace"), parser)
    try:
        inline_styles(root)
        return _Flow(pictures or {}).parts_in(root, _Look(Paragraph("")))
    except RecursionError:  # it is nested far deeper than any page that a person made
        return [Paragraph(text) for text in root.xpath("//body//text()[not(parent::script or parent::style)]")]


def _style_of(element: HtmlElement) -> dict[str, str]:
    style = {}
    declarations = element.get("style", "").lower().split(";")
    for declaration in sorted(declarations, key=lambda declaration: "!important" in declaration):
        name, _, value = declaration.partition(":")
        style[name.strip()] = value.replace("!important", "").strip()
    return style


def _points(length: str | None) -> float | None:
    """Give a CSS length in points, or None if that depends on its surroundings. A bare number is in pixels."""
    match = _LENGTH.fullmatch(length or "")
    if match is None:
        return None
    number = float(match[1] or 0)  # a zero in any other unit matches without a number
    return number if match[2] == "pt" else number * _POINTS_A_PIXEL


def _is_hidden(element: HtmlElement) -> bool:
    style = _style_of(element)
    is_flat = 0 in (_points(style.get("max-height")), _points(style.get("height")), _points(style.get("max-width")))
    return (
        element.tag in _NEVER_SHOWN
        or element.get("hidden") is not None
        or style.get("display") == "none"
        or style.get("visibility") in ("hidden", "collapse")
        or _points(style.get("opacity")) == 0
        or (is_flat and "hidden" in (style.get("overflow"), style.get("overflow-y")))
    )


def _look_of(element: HtmlElement, outer: _Look) -> _Look:
    style, paragraph, name = _style_of(element), outer.paragraph, str(element.tag)
    if name in _HEADING_SIZES:
        paragraph = replace(paragraph, kind="heading", level=int(name[1]), size=_HEADING_SIZES[name])
    if name == "pre" or style.get("white-space", "").startswith("pre"):
        paragraph = replace(paragraph, is_monospaced=True)
    if font := style.get("font-size") or style.get("font"):
        size = _points(font)
        paragraph = replace(paragraph, size=max(paragraph.size, USUAL_SIZE) if size is None else size)
    elif name == "font" and element.get("size"):
        paragraph = replace(paragraph, size=max(paragraph.size, USUAL_SIZE))
    is_struck = name in ("s", "strike", "del") or "line-through" in style.get("text-decoration", "")
    return _Look(paragraph, outer.is_struck or is_struck)


def _is_raised(element: HtmlElement) -> bool:
    return not len(element) and (element.tag == "sup" or _style_of(element).get("vertical-align") == "super")


def _stands_apart(element: HtmlElement) -> bool:
    """Tell whether an element has a box of its own within a line, so that its text does not run into the next."""
    style, parent = _style_of(element), element.getparent()
    around = "" if parent is None else _style_of(parent).get("display", "")
    has_a_box = style.get("display") in ("table-cell", "inline-block") or style.get("float") in ("left", "right")
    return has_a_box or around.endswith(("flex", "grid"))


def _shown_in(control: HtmlElement) -> str:
    """Give what a form's control shows."""
    if control.tag == "select":
        chosen = control.xpath(".//option[@selected]") or control.xpath(".//option")
        return str(chosen[0].text_content()) if chosen else ""
    kind = control.get("type", "").lower()
    if kind in ("checkbox", "radio"):
        return UNTICKED if control.get("checked") is None else TICKED
    return "" if kind in ("hidden", "password", "image") else control.get("value", "")


class _Flow:
    """Gathers the parts of a page, or of one of its cells."""

    def __init__(self, pictures: Mapping[str, bytes]) -> None:
        self._pictures = pictures
        self._parts: list[Part] = []
        # The paragraph under way, which looks as its first text does, and the label that is to start it.
        self._texts: list[str] = []
        self._paragraph: Paragraph | None = None
        self._label = ""

    def parts_in(self, element: HtmlElement, look: _Look) -> list[Part]:
        self._add(element, look)
        self._end_paragraph()
        return self._parts

    def _add(self, element: HtmlElement, outer: _Look) -> None:
        if _is_hidden(element):
            return
        look = _look_of(element, outer)
        is_a_block = element.tag in _BLOCKS or _style_of(element).get("display") in ("block", "flex", "table-row")
        if is_a_block or element.tag == "table":
            self._end_paragraph()
        if element.tag == "table":
            self._add_table(element, look)
        elif element.tag == "br":
            self._texts.append("\n")
        elif element.tag == "img":
            self._add_picture(element)
        elif element.tag in ("input", "select"):
            self._add_text(f" {_shown_in(element)} ", look)
        elif _is_raised(element):
            self._add_text(raised(element.text_content(), after="".join(self._texts[-1:])), look)
        elif _stands_apart(element):
            self._add_text(" ", outer)
            self._add_children(element, look)
            self._add_text(" ", outer)
        else:
            self._add_children(element, look)
        if is_a_block:
            self._end_paragraph()

    def _add_children(self, element: HtmlElement, look: _Look) -> None:
        start = element.get("start", "")
        number = int(start) if start.isdecimal() else 1
        self._add_text(element.text, look)
        for child in element:
            if child.tag == "li" and not _is_hidden(child):
                self._end_paragraph()
                self._label = f"{numeral(number, element.get('type', '1'))}." if element.tag == "ol" else BULLET
                number += 1
            self._add(child, look)
            self._add_text(child.tail, look)

    def _add_text(self, text: str | None, look: _Look) -> None:
        if not text or look.paragraph.size < _SMALLEST_SEEN:
            return
        if not look.paragraph.is_monospaced:
            text = _WHITE_SPACE.sub(" ", text)
            if not self._texts or self._texts[-1].endswith((" ", "\n")):
                text = text.lstrip(" ")
        if text:
            self._paragraph = self._paragraph or look.paragraph
            self._texts.append(struck(text) if look.is_struck else text)

    def _end_paragraph(self) -> None:
        text = "".join(self._texts)
        if self._paragraph and text.strip():
            paragraph = replace(self._paragraph, text=f"{self._label} {text}" if self._label else text)
            self._parts.append(replace(paragraph, kind="item") if self._label == BULLET else paragraph)
            self._label = ""
        self._texts, self._paragraph = [], None

    def _add_picture(self, image: HtmlElement) -> None:
        source = image.get("src", "")
        content = self._pictures.get(source.removeprefix("cid:"))
        if source.startswith("data:image/"):
            with suppress(ValueError):
                content = base64.b64decode(source.partition(",")[2])
        if content:
            self._end_paragraph()
            self._parts.append(Picture(content, _points(image.get("width"))))

    def _add_table(self, table: HtmlElement, look: _Look) -> None:
        for caption in table.xpath("caption"):
            self._add(caption, look)
        rows = []
        for row in table.xpath(_ROWS):
            if not (_is_hidden(row) or _is_hidden(row.getparent())):
                cells = [cell for cell in row.xpath("td | th") if not _is_hidden(cell)]
                rows.append([self._cell(cell, _look_of(row, look)) for cell in cells])
        self._parts += parts_of_table(rows)

    def _cell(self, cell: HtmlElement, look: _Look) -> HtmlCell:
        columns = _span_of(cell, "colspan")
        rows = _span_of(cell, "rowspan")
        return HtmlCell(_Flow(self._pictures).parts_in(cell, look), columns, rows)


def _span_of(cell: HtmlElement, attribute: str) -> int:
    span = cell.get(attribute, "")
    if not span.isdecimal():
        return 1
    return min(max(int(span), 1), _WIDEST_SPAN)
