"""Looking into the XML of a Word file."""

from lxml.etree import XPath, _Element

Element = _Element
NAMESPACES = {
    "w": "http://schemas.openxmlformats.org/wordprocessingml/2006/main",
    "m": "http://schemas.openxmlformats.org/officeDocument/2006/math",
    "mc": "http://schemas.openxmlformats.org/markup-compatibility/2006",
    "r": "http://schemas.openxmlformats.org/officeDocument/2006/relationships",
    "a": "http://schemas.openxmlformats.org/drawingml/2006/main",
    "wp": "http://schemas.openxmlformats.org/drawingml/2006/wordprocessingDrawing",
    "v": "urn:schemas-microsoft-com:vml",
}


def tag(name: str) -> str:
    """Give the full form of a name such as "w:p"."""
    prefix, local = name.split(":")
    return f"{{{NAMESPACES[prefix]}}}{local}"


def found(element: Element, path: str) -> list[Element]:
    """List the elements at an XPath."""
    return list(XPath(path, namespaces=NAMESPACES)(element))


def value_at(element: Element | None, path: str) -> str | None:
    """Give the value of a property. One that is there without a value is switched on, and gives "1"."""
    child = None if element is None else element.find(path, NAMESPACES)
    return None if child is None else child.get(tag("w:val"), "1")


def is_on(value: str | None) -> bool:
    return value not in (None, "0", "false", "off")


def remove(element: Element) -> None:
    if (parent := element.getparent()) is not None:
        parent.remove(element)


def replace_with(element: Element, others: list[Element]) -> None:
    """Put some elements in the place of one."""
    for each in others:
        element.addprevious(each)
    remove(element)


def replace_with_text(element: Element, text: str) -> None:
    """Put a text in the place of a run's child."""
    written = element.makeelement(tag("w:t"))
    written.text = text
    replace_with(element, [written])
