"""Leaving of an OpenDocument file what is seen of it: changes accepted, nothing hidden, and dates as saved."""

from odfdo import Element, Span

from scanward.daemon.basics.text import TICKED, UNTICKED
from scanward.daemon.sources.structured.formats.open_document.styles import Styles

_UNSEEN = (
    "//text:tracked-changes",
    "//text:change",
    "//text:change-start",
    "//text:change-end",
    "//office:annotation",
    "//office:annotation-end",
    "//presentation:notes",
    "//text:section[@text:display='none']",
    "//text:hidden-text[not(@text:is-hidden='false')]",
    "//text:p[.//text:hidden-paragraph/@text:is-hidden='true']",
)
_FIELDS = ("date", "time", "print-date", "creation-date", "modification-date", "file-name", "drop-down")


def clean(root: Element, styles: Styles) -> None:
    """Change a file's content or its styles in place."""
    for element in root.get_elements(" | ".join(_UNSEEN)):
        element.delete()
    for element in root.get_elements("//text:p | //text:h | //text:span"):
        if styles.of_text(element, "text:display") == "none":
            element.delete()
    for slide in root.get_elements("//draw:page"):
        if styles.property_of(slide.get_attribute_string("draw:style-name"), "presentation:visibility") == "hidden":
            slide.delete()
    for field in root.get_elements(" | ".join(f"//text:{name}" for name in _FIELDS)):
        _replace(field, "".join(map(str, field.xpath("text()"))))
    _write_tick_boxes(root)


def _write_tick_boxes(root: Element) -> None:
    """Replace the tick boxes of LibreOffice's forms, and those that came from Word, by characters."""
    states = {}
    for box in root.get_elements("//form:checkbox"):
        state = box.get_attribute_string("form:current-state") or box.get_attribute_string("form:state")
        label = box.get_attribute_string("form:label") or ""
        states[box.get_attribute_string("form:id")] = f"{TICKED if state == 'checked' else UNTICKED} {label}"
    for control in root.get_elements("//text:p//draw:control"):
        if text := states.get(control.get_attribute_string("draw:control")):
            _replace(control, text)
    for mark in root.get_elements("//*[local-name()='fieldmark'][@*[contains(., 'FORMCHECKBOX')]]"):
        _replace(mark, TICKED if mark.xpath("*[@*='Checkbox_Checked'][@*='true']") else UNTICKED)


def _replace(element: Element, text: str) -> None:
    if parent := element.parent:
        span = Span(text)
        span.tail, element.tail = element.tail, None
        parent.replace_element(element, span)
