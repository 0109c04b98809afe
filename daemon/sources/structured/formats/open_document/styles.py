"""The properties that the styles of an OpenDocument file give."""

from functools import cache

from odfdo import Document, Element


class Styles:
    """The styles of one file."""

    def __init__(self, document: Document) -> None:
        self._by_name: dict[str | None, Element] = {}
        for part in (document.styles, document.content):
            for style in part.get_elements("//style:style | //text:list-style"):
                self._by_name[style.get_attribute_string("style:name")] = style
        self.property_of = cache(self._look_up)

    def named(self, name: str | None) -> Element | None:
        return self._by_name.get(name)

    def of_text(self, element: Element, attribute: str) -> str | None:
        """Give a property of a paragraph's or a span's style, such as "fo:font-size"."""
        return self.property_of(element.get_attribute_string("text:style-name"), attribute)

    def _look_up(self, name: str | None, attribute: str) -> str | None:
        """Give a property of a style, or of the nearest that it is based on."""
        seen = set()
        while name is not None and name in self._by_name and name not in seen:
            seen.add(name)
            if values := self._by_name[name].xpath(f"*/@{attribute} | @{attribute}"):
                return str(values[0])
            name = self._by_name[name].get_attribute_string("style:parent-style-name")
        return None
