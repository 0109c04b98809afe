"""The numbers of an OpenDocument file's clauses and the bullets of its lists, which the file does not store."""

from odfdo import Element

from scanward.daemon.sources.structured.formats.office import numeral
from scanward.daemon.sources.structured.parts import BULLET


class Counter:
    """Counts through the items of one list, or through the headings."""

    def __init__(self, style: Element | None) -> None:
        levels = style.get_elements("*[@text:level]") if style else []
        self._levels = {level.get_attribute_integer("text:level"): level for level in levels}
        self._counts: dict[int, int] = {}

    def label_of(self, depth: int, start: int | None) -> str:
        """Count an item at a depth from 1, and give its number or bullet. It may `start` the count anew."""
        if start is None:
            start = self._counts[depth] + 1 if depth in self._counts else self._first_number(depth)
        self._counts = {other: count for other, count in self._counts.items() if other < depth} | {depth: start}
        level = self._levels.get(depth)
        if level is None or level.tag.endswith(("-bullet", "-image")):
            return BULLET
        if not level.get_attribute_string("style:num-format"):
            return ""
        shown = min(level.get_attribute_integer("text:display-levels") or 1, depth)
        number = ".".join(map(self._numeral, range(depth - shown + 1, depth + 1)))
        before, after = (level.get_attribute_string(f"style:num-{side}") or "" for side in ("prefix", "suffix"))
        return f"{before}{number}{after}".strip()

    def _first_number(self, depth: int) -> int:
        if depth not in self._levels:
            return 1
        return self._levels[depth].get_attribute_integer("text:start-value") or 1

    def _numeral(self, depth: int) -> str:
        style = self._levels[depth].get_attribute_string("style:num-format") if depth in self._levels else None
        return numeral(self._counts.get(depth, self._first_number(depth)), style or "1")
