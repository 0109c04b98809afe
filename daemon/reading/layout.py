"""Reading order from geometry alone: columns, then paragraphs, then rows."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise, permutations
from statistics import median

from scanward.daemon.geometry import Level, centre, line_text, overlap_x, same_row, union
from scanward.daemon.records import Box, Line, Page

_ENDS_IN_AMOUNT = re.compile(r"\d[.,]\d\d\W{0,3}\w?$")
_SENTENCE_ENDS = tuple('.!?:"”。')
_MAX_GUTTERS = 40


@dataclass(frozen=True)
class Row:
    """Indexes of lines, left to right. A row that `flows` is prose that goes on in the next row."""

    lines: list[int]
    flows: bool


@dataclass(frozen=True)
class _Item:
    index: int
    box: Box
    text: str

    @property
    def height(self) -> float:
        return self.box[3] - self.box[1]

    @property
    def is_wordy(self) -> bool:
        return not self.text or sum(char.isalpha() for char in self.text) >= max(6, len(self.text) / 2)

    @property
    def is_prose(self) -> bool:
        return self.is_wordy and self.box[2] - self.box[0] > 8.5 * self.height


def paragraphs(page: Page, lines: Sequence[Line]) -> list[list[Row]]:
    level = Level(page, lines)
    items = [_Item(index, level.line(line), line_text(line)) for index, line in enumerate(lines)]
    running_down = [item for item in items if item.height > 2 * (item.box[2] - item.box[0]) and len(item.text) > 2]
    aside = {item.index for item in running_down}
    regions = _regions([item for item in items if item.index not in aside]) + [[item] for item in running_down]
    return [paragraph for region in regions for paragraph in _paragraphs(_rows(region))]


def in_reading_order(page: Page, lines: Sequence[Line]) -> list[Line]:
    return [lines[index] for paragraph in paragraphs(page, lines) for row in paragraph for index in row.lines]


def _regions(items: list[_Item]) -> list[list[_Item]]:
    regions, pending = [], [items]
    while pending:
        group = pending.pop()
        if parts := _split_at_gutter(group):
            pending += reversed(parts)
        elif group:
            regions.append(group)
    return regions


def _split_at_gutter(items: list[_Item]) -> list[list[_Item]]:
    """What lies above, left of, right of and below the tallest gap that parts two columns."""
    if len(items) < 6:
        return []
    step = median(item.height for item in items) / 2 or 1
    starts: dict[int, list[float]] = {}
    for item in items:
        starts.setdefault(round(item.box[0] / step), []).append(item.box[0])
    best: tuple[int, list[_Item], list[_Item]] = (0, [], [])
    for edges in sorted(starts.values(), key=len, reverse=True)[:_MAX_GUTTERS]:
        x = min(edges)
        for run in _runs(items, x, step):
            left = [item for item in run if centre(item.box)[0] < x]
            right = [item for item in run if centre(item.box)[0] >= x]
            if len(run) > best[0] and _are_columns(left, right):
                best = len(run), left, right
    if not best[0]:
        return []
    _, left, right = best
    inside = {item.index for item in left + right}
    middle = centre(union(item.box for item in left + right))[1]
    rest = [item for item in items if item.index not in inside]
    above = [item for item in rest if centre(item.box)[1] < middle]
    return [above, left, right, [item for item in rest if centre(item.box)[1] >= middle]]


def _runs(items: list[_Item], x: float, slack: float) -> list[list[_Item]]:
    """Stretches of the page in which no line crosses `x`, parted also by a wide band of white."""
    runs: list[list[_Item]] = [[]]
    bottom = 0.0
    for item in sorted(items, key=lambda item: centre(item.box)[1]):
        if item.box[0] < x - slack and item.box[2] > x + slack:
            runs.append([])
        elif item.box[1] - bottom > 5 * slack:
            runs.append([item])
        else:
            runs[-1].append(item)
        bottom = max(bottom, item.box[3])
    return runs


def _are_columns(left: list[_Item], right: list[_Item]) -> bool:
    """Two columns of text, as opposed to the columns of a table or a receipt's items and prices."""
    if min(len(left), len(right)) < 3:
        return False

    def prose_share(side: list[_Item]) -> float:
        widths = [(item.box[2] - item.box[0], item.is_prose) for item in side]
        return sum(width for width, is_prose in widths if is_prose) / (sum(width for width, _ in widths) or 1)

    if all(prose_share(side) > 0.7 and sum(item.is_prose for item in side) >= 3 for side in (left, right)):
        return True
    if any(
        _is_running_text(side) and sum(item.is_wordy for item in other) >= 3
        for side, other in permutations((left, right))
    ):
        return True
    if not all(sum(item.is_wordy for item in side) >= 0.6 * len(side) for side in (left, right)):
        return False
    fewer, more = sorted((left, right), key=len)
    aligned = sum(any(abs(a.box[3] - b.box[3]) < 0.3 * a.height for b in more) for a in fewer)
    return aligned < len(fewer) / 2


def _is_running_text(side: list[_Item]) -> bool:
    widest = max(item.box[2] - item.box[0] for item in side)
    full = [item for item in side if item.is_prose and item.box[2] - item.box[0] > 0.85 * widest]
    return len(full) >= max(5, len(side) / 2) and sum(item.text[:1].islower() for item in full) >= len(full) / 3


def _rows(items: list[_Item]) -> list[list[_Item]]:
    rows: list[list[_Item]] = []
    for item in sorted(items, key=lambda item: centre(item.box)[1]):
        if rows and _belongs(item, rows[-1]):
            rows[-1].append(item)
        else:
            rows.append([item])
    return [sorted(row, key=lambda item: item.box[0]) for row in rows]


def _belongs(item: _Item, row: list[_Item]) -> bool:
    nearest = max(row, key=lambda other: overlap_x(item.box, other.box))
    narrower = min(item.box[2] - item.box[0], nearest.box[2] - nearest.box[0])
    return same_row(item.box, nearest.box) and overlap_x(item.box, nearest.box) < 0.5 * narrower


def _paragraphs(rows: list[list[_Item]]) -> list[list[Row]]:
    boxes = [union(item.box for item in row) for row in rows]
    heights = [median(item.height for item in row) for row in rows]
    steps = [centre(below)[1] - centre(above)[1] for above, below in pairwise(boxes)]
    pitch = min(median(steps), 2.2 * median(heights)) if steps else 0
    found: list[list[Row]] = [[]]
    for at, row in enumerate(rows):
        box, height = boxes[at], heights[at]
        is_last = at + 1 == len(rows)
        ends = is_last or steps[at] > 1.35 * max(pitch, height) or not 0.6 < heights[at + 1] / (height or 1) < 1.6
        right = max(other[2] for other in boxes[max(0, at - 1) : at + 2])
        goes_on = not is_last and rows[at + 1][0].text[:1].islower()
        is_full = box[2] - box[0] > 8 * height and (goes_on or right - box[2] < 3 * height)
        is_unbroken = all(b.box[0] - a.box[2] < 1.5 * height for a, b in pairwise(row))
        flows = not ends and is_full and is_unbroken and not _ENDS_IN_AMOUNT.search(row[-1].text)
        if not flows and found[-1] and found[-1][-1].flows and row[-1].text.endswith(_SENTENCE_ENDS):
            ends = True
        found[-1].append(Row([item.index for item in row], flows))
        if ends and not is_last:
            found.append([])
    return found
