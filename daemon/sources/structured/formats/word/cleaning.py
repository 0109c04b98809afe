"""Leaving of a Word file what is seen of it: changes accepted, nothing hidden, and each field as it was saved."""

import re
from dataclasses import dataclass, field

from lxml import etree

from scanward.daemon.basics.text import TICKED, UNTICKED
from scanward.daemon.sources.structured.formats.word.styles import Styles
from scanward.daemon.sources.structured.formats.word.xml import (
    NAMESPACES,
    Element,
    found,
    is_on,
    remove,
    replace_with,
    replace_with_text,
    tag,
    value_at,
)

# These fields are left for LibreOffice to fill, since they differ from page to page.
_PAGE_NUMBER = re.compile(r"\s*(?:PAGE|NUMPAGES|SECTIONPAGES)\b", re.IGNORECASE)
_RECORDS = (
    *("del", "moveFrom", "moveFromRangeStart", "moveFromRangeEnd", "moveToRangeStart", "moveToRangeEnd"),
    *("rPrChange", "pPrChange", "sectPrChange", "tblPrChange", "trPrChange", "tcPrChange", "tblGridChange"),
    *("numberingChange", "commentReference", "commentRangeStart", "commentRangeEnd"),
)
# A header or a footer often stands on a banner, and a page may have a colour or a picture behind its text.
_MAY_HAVE_A_BACKDROP = "self::w:hdr | self::w:ftr | w:background | .//wp:anchor[@behindDoc='1']"
_WRAPPERS = ("ins", "moveTo", "smartTag", "customXml")
# By the last byte of their code in each font.
_SYMBOLS = {
    "wingdings": dict.fromkeys((0xA8, 0x6F, 0x71, 0x72), UNTICKED) | dict.fromkeys((0xFD, 0xFE, 0x78), TICKED),
    "wingdings 2": dict.fromkeys((0xA3, 0x2A), UNTICKED) | dict.fromkeys((0x51, 0x52, 0x53, 0x54), TICKED),
    # The signs of the font Symbol that change what a number means.
    "symbol": dict(zip(b"mW\xb0\xb1\xa3\xb3\xb4\xb8\xb9\xbb-", "µΩ°±≤≥\N{MULTIPLICATION SIGN}÷≠≈-", strict=True)),
}
_SYMBOLS["wingdings"] |= {0xFC: "✓", 0xFB: "✗"}
# Word also stores such a character as text, with this added to its code.
_PRIVATE_USE = 0xF000


@dataclass
class _Field:
    """A field that is being gone through. Its `marks` are all of it but its result."""

    start: Element
    marks: list[Element] = field(default_factory=list)
    code: str = ""
    is_in_its_result: bool = False


def clean(root: Element, styles: Styles) -> None:
    """Change a body, a header or the like in place."""
    _take_one_alternative(root)
    _accept_changes(root)
    for control in reversed(found(root, ".//w:sdt")):
        replace_with(control, found(control, "w:sdtContent/*"))
    _remove_hidden(root, styles)
    _freeze_fields(root)
    for symbol in found(root, ".//w:sym"):
        by_code = _SYMBOLS.get(symbol.get(tag("w:font"), "").lower(), {})
        if box := by_code.get(int(symbol.get(tag("w:char"), "0"), 16) & 0xFF):
            replace_with_text(symbol, box)
    for font in found(root, ".//w:r/w:rPr/w:rFonts[@w:ascii]"):
        if by_code := _SYMBOLS.get(font.get(tag("w:ascii"), "").lower(), {}):
            for text in found(font, "../../w:t"):
                text.text = (text.text or "").translate({_PRIVATE_USE + code: sign for code, sign in by_code.items()})


def has_a_page_number(paragraph: Element) -> bool:
    """Tell whether a cleaned paragraph has a page's number, which is the only field that is left."""
    return bool(found(paragraph, ".//w:instrText | .//w:fldSimple"))


def _take_one_alternative(root: Element) -> None:
    """A text box is stored twice, once for older programs. So is an emoji, of which only the older form is text."""
    for alternatives in found(root, ".//mc:AlternateContent"):
        if found(alternatives, "mc:Choice//w:drawing"):
            for fallback in found(alternatives, "mc:Fallback"):
                remove(fallback)
        elif older := found(alternatives, "mc:Fallback/*"):
            replace_with(alternatives, older)


def _accept_changes(root: Element) -> None:
    for gone in found(root, ".//w:tr[w:trPr/w:del] | .//w:tc[w:tcPr/w:cellDel]"):
        remove(gone)
    for table in found(root, ".//w:tbl[not(.//w:tr)]"):
        remove(table)
    joined = found(root, ".//w:p[w:pPr/w:rPr/w:del or w:pPr/w:rPr/w:moveFrom]")
    etree.strip_elements(root, *(tag(f"w:{name}") for name in _RECORDS))
    etree.strip_tags(root, *(tag(f"w:{name}") for name in _WRAPPERS))
    for paragraph in joined:
        _join_to_the_next(paragraph)


def _join_to_the_next(paragraph: Element) -> None:
    """Remove a paragraph whose end is deleted or hidden. Its text starts the next one."""
    following = paragraph.getnext()
    if following is not None and following.tag == tag("w:p") and not found(paragraph, "w:pPr/w:sectPr"):
        after_properties = len(found(following, "w:pPr"))
        following[after_properties:after_properties] = found(paragraph, "*[not(self::w:pPr)]")
        remove(paragraph)


def _remove_hidden(root: Element, styles: Styles) -> None:
    for run in found(root, ".//w:r"):
        if styles.is_hidden(run):
            for child in found(run, "*[not(self::w:rPr or self::w:fldChar or self::w:instrText)]"):
                remove(child)
    for run in _white_on_white(root, styles):
        for text in found(run, "w:t"):
            remove(text)
    for paragraph in found(root, ".//w:p[not(.//w:t)]"):
        is_hidden = value_at(paragraph, "w:pPr/w:rPr/w:vanish") or styles.of_paragraph(paragraph, "w:rPr/w:vanish")
        if is_on(is_hidden):  # or it would keep its clause's number
            _join_to_the_next(paragraph)


def _white_on_white(root: Element, styles: Styles) -> list[Element]:
    """List the runs that are white, and stand where nothing is likely to lie behind them."""
    if found(root, _MAY_HAVE_A_BACKDROP):
        return []
    shaded_tables = {table for table in root.iter(tag("w:tbl")) if styles.has_shading(table)}
    runs = []
    for run in found(root, ".//w:p//w:r[not(ancestor::w:txbxContent)]"):
        if (styles.of_run(run, "w:color") or "").upper() != "FFFFFF":
            continue
        paragraph = next(run.iterancestors(tag("w:p")))
        has_a_ground = styles.of_run(run, "w:shd") or styles.of_run(run, "w:highlight")
        is_shaded = has_a_ground or styles.of_paragraph(paragraph, "w:pPr/w:shd")
        if not is_shaded and shaded_tables.isdisjoint(run.iterancestors(tag("w:tbl"))):
            runs.append(run)
    return runs


def _freeze_fields(root: Element) -> None:
    """Replace each field by its saved result, or else a date would become today's."""
    for simple in found(root, ".//w:fldSimple"):
        if not _PAGE_NUMBER.match(simple.get(tag("w:instr"), "")):
            replace_with(simple, list(simple))
    open_fields: list[_Field] = []
    for child in found(root, ".//w:r/*[not(self::w:rPr)]"):
        mark = child.get(tag("w:fldCharType"))
        if mark == "begin":
            open_fields.append(_Field(child))
        elif mark and open_fields:
            open_fields[-1].marks.append(child)
            open_fields[-1].is_in_its_result = True
            if mark == "end":
                _freeze(open_fields.pop())
        elif in_code := [each for each in open_fields if not each.is_in_its_result]:
            in_code[-1].marks.append(child)
            in_code[-1].code += child.text or ""


def _freeze(ended: _Field) -> None:
    if _PAGE_NUMBER.match(ended.code):
        return
    for mark in ended.marks:
        remove(mark)
    replace_with_text(ended.start, _choice_in(ended.start))


def _choice_in(start: Element) -> str:
    """Give what a tick box or a drop-down list shows. Those fields have no saved result."""
    if (box := start.find("w:ffData/w:checkBox", NAMESPACES)) is not None:
        return TICKED if is_on(value_at(box, "w:checked") or value_at(box, "w:default")) else UNTICKED
    if (choices := start.find("w:ffData/w:ddList", NAMESPACES)) is not None:
        entries = [each.get(tag("w:val"), "") for each in found(choices, "w:listEntry")]
        chosen = int(value_at(choices, "w:result") or value_at(choices, "w:default") or 0)
        return entries[chosen] if chosen < len(entries) else ""
    return ""
