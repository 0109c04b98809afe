"""The properties that a run or a paragraph has, by itself or through its styles."""

from functools import cache

from scanward.daemon.sources.structured.formats.word.xml import NAMESPACES, Element, is_on, tag, value_at


class Styles:
    """The styles of one file."""

    def __init__(self, root: Element) -> None:
        self._by_id = {style.get(tag("w:styleId")): style for style in root.iterfind("w:style", NAMESPACES)}
        self._defaults = root.find("w:docDefaults/w:rPrDefault", NAMESPACES)
        self._of_style = cache(self._look_up)

    def of_paragraph(self, paragraph: Element, path: str) -> str | None:
        """Give a paragraph's property, such as "w:pPr/w:outlineLvl"."""
        return value_at(paragraph, path) or self._of_style(value_at(paragraph, "w:pPr/w:pStyle"), path)

    def of_run(self, run: Element, name: str) -> str | None:
        """Give a run's property, such as "w:sz"."""
        path = f"w:rPr/{name}"
        paragraph = next(run.iterancestors(tag("w:p")), None)
        return (
            value_at(run, path)
            or self._of_style(value_at(run, "w:rPr/w:rStyle"), path)
            or self._of_style(value_at(paragraph, "w:pPr/w:pStyle"), path)
            or value_at(self._defaults, path)
        )

    def has_shading(self, table: Element) -> bool:
        """Tell whether any part of a table may be shaded, by itself or by its style."""
        style = value_at(table, "w:tblPr/w:tblStyle")
        return bool(value_at(table, ".//w:shd") or self._of_style(style, ".//w:shd"))

    def is_hidden(self, run: Element) -> bool:
        return is_on(self.of_run(run, "w:vanish"))

    def _look_up(self, id: str | None, path: str) -> str | None:
        """Give a property of a style, or of the nearest that it is based on."""
        seen = set()
        while id is not None and id in self._by_id and id not in seen:
            seen.add(id)
            if value := value_at(self._by_id[id], path):
                return value
            id = value_at(self._by_id[id], "w:basedOn")
        return None
