"""The numbers of a Word file's clauses and the bullets of its lists, which the file does not store."""

import re

from scanward.daemon.sources.structured.formats.office import numeral
from scanward.daemon.sources.structured.formats.word.styles import Styles
from scanward.daemon.sources.structured.formats.word.xml import Element, found, is_on, tag, value_at
from scanward.daemon.sources.structured.parts import BULLET

_STYLES = {"lowerLetter": "a", "upperLetter": "A", "lowerRoman": "i", "upperRoman": "I", "decimalZero": "01"}


class _List:
    """A list's `levels`. Lists of the same `family` count on from each other, apart from their `restarts`."""

    def __init__(self, own: Element, families: dict[str | None, Element]) -> None:
        self.family = value_at(own, "w:abstractNumId")
        inherited = found(families[self.family], "w:lvl") if self.family in families else []
        self.levels = {_depth_of(level): level for level in inherited + found(own, "w:lvlOverride/w:lvl")}
        self.restarts = {}
        for override in found(own, "w:lvlOverride[w:startOverride]"):
            self.restarts[_depth_of(override)] = int(value_at(override, "w:startOverride") or 1)

    def first_number(self, depth: int) -> int:
        return int(value_at(self.levels.get(depth), "w:start") or 0)


class Numbering:
    """Counts through a file's lists. It is asked about each paragraph once, in order."""

    def __init__(self, root: Element | None, styles: Styles) -> None:
        self._styles = styles
        self._lists: dict[str | None, _List] = {}
        self._counts: dict[str | None, dict[int, int]] = {}
        if root is not None:
            families = {each.get(tag("w:abstractNumId")): each for each in found(root, "w:abstractNum")}
            self._lists = {each.get(tag("w:numId")): _List(each, families) for each in found(root, "w:num")}

    def label_of(self, paragraph: Element) -> str:
        """Give a paragraph's number or bullet, if it has one."""
        own = self._lists.get(self._styles.of_paragraph(paragraph, "w:pPr/w:numPr/w:numId"))
        depth = int(self._styles.of_paragraph(paragraph, "w:pPr/w:numPr/w:ilvl") or 0)
        if own is None or depth not in own.levels:
            return ""
        counts = self._count(own, depth)
        level = own.levels[depth]
        if value_at(level, "w:numFmt") == "bullet":
            return BULLET

        def number_at(placeholder: re.Match[str]) -> str:
            other = int(placeholder[1]) - 1
            form = value_at(own.levels.get(other), "w:numFmt") or ""
            style = "1" if is_on(value_at(level, "w:isLgl")) else _STYLES.get(form, "1")
            return "" if form == "none" else numeral(counts.get(other, own.first_number(other)), style)

        return re.sub(r"%(\d)", number_at, value_at(level, "w:lvlText") or "")

    def _count(self, own: _List, depth: int) -> dict[int, int]:
        """Count a paragraph, and start the levels below it anew. Gives the numbers of all levels."""
        counts = self._counts.setdefault(own.family, {})
        if depth in own.restarts:
            counts[depth] = own.restarts.pop(depth)
        else:
            counts[depth] = counts[depth] + 1 if depth in counts else own.first_number(depth)
        deeper_levels = [each for each in counts if each > depth]
        for deeper in deeper_levels:
            del counts[deeper]
        return counts


def _depth_of(level: Element) -> int:
    return int(level.get(tag("w:ilvl"), "0"))
