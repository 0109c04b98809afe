"""Reading order from geometry alone: columns, then paragraphs, then rows. Distances are in line heights."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise, permutations
from statistics import median

from scanward.daemon.basics.text import HAN, POSTCODE, runs_leftwards
from scanward.daemon.model.geometry import Level, centre, height_of, line_text, overlap_x, same_row, union, width_of
from scanward.daemon.model.page import Block, Box, Evidence, Line, Run

_ENDS_IN_AMOUNT = re.compile(r"\d[.,]\d\d\W{0,3}\w?$")
_LABEL_AND_VALUE = re.compile(r"[^\W\d_]\.? ?: *\S")
_SENTENCE_ENDS = tuple('.!?:"”。')

# Text with fewer letters is a figure or a unit, as in a table.
_WORDY_LETTERS = 6
# A line of prose is longer than this. A table's cells mostly are not.
_PROSE_LENGTH = 8.5
# Each place that is tried for a gutter costs a pass over the page.
_MAX_GUTTERS = 40
_LEAST_COLUMN_LINES = 3
# White this high parts two stretches of columns.
_BAND_OF_WHITE = 2.5
# Two sides are columns if this share of each is prose, or if this share is words and their rows are not level.
_PROSE_SHARE, _WORDY_SHARE = 0.7, 0.6
_LEVEL_BASELINES = 0.3
# In running text, at least this many lines have this share of the widest one's width.
_RUNNING_LINES, _FULL_WIDTH = 5, 0.85

# A step between rows this much larger than the usual one ends a paragraph, as does a change of size beyond these.
_PARAGRAPH_STEP = 1.35
_LARGEST_PITCH = 2.2
_SMALLER_TYPE, _LARGER_TYPE = 0.6, 1.6
# A row flows on if it is this long, ends this near the margin, and has no gap this wide.
_FULL_ROW, _NEAR_THE_MARGIN, _GAP_IN_A_ROW = 8, 3, 1.5


@dataclass(frozen=True)
class Row:
    """Indexes of items, left to right. A row that `flows` is prose that goes on in the next row."""

    lines: list[int]
    flows: bool


@dataclass(frozen=True)
class Item:
    """A line, or a part of one, on the levelled page."""

    index: int
    box: Box
    text: str

    @property
    def width(self) -> float:
        return width_of(self.box)

    @property
    def height(self) -> float:
        return height_of(self.box)

    @cached_property
    def is_wordy(self) -> bool:
        return not self.text or sum(char.isalpha() for char in self.text) >= max(_WORDY_LETTERS, len(self.text) / 2)

    @cached_property
    def is_prose(self) -> bool:
        return self.is_wordy and self.width > _PROSE_LENGTH * self.height

    @property
    def runs_down(self) -> bool:
        return self.height > 2 * self.width and len(self.text) > 2


def paragraphs(page: Evidence) -> list[list[Row]]:
    """A page's lines as paragraphs of rows, in reading order."""
    level = Level(page)
    return paragraphs_of([Item(index, level.line(line), line_text(line)) for index, line in enumerate(page.lines)])


def paragraphs_of(items: list[Item]) -> list[list[Row]]:
    """Items as paragraphs of rows, in reading order. Those that run down the margin come last."""
    across = [item for item in items if not item.runs_down]
    down = [item for item in items if item.runs_down]
    if sum(len(HAN.findall(item.text)) for item in down) > sum(len(item.text) for item in across):
        # Vertical Chinese and Japanese are read like the page turned to the left.
        upright = [item for item in items if item.height >= item.width / 2]
        turned = [_turned_left(item) for item in upright]
        regions = _regions(turned) + _regions([item for item in items if item.height < item.width / 2])
    else:
        regions = _regions(across) + [[item] for item in down]
    return [paragraph for region in regions for paragraph in _paragraphs(rows_of(region))]


def _turned_left(item: Item) -> Item:
    left, top, right, bottom = item.box
    return replace(item, box=(top, -right, bottom, -left))


def in_reading_order(page: Evidence) -> list[Line]:
    """A page's lines, sorted."""
    return [page.lines[index] for paragraph in paragraphs(page) for row in paragraph for index in row.lines]


def plain_blocks(page: Evidence) -> list[Block]:
    """Paragraphs, in which a row that does not flow on ends in a break."""
    blocks = []
    for rows in paragraphs(page):
        runs, flows = [], False
        for row in rows:
            for at, index in enumerate(row.lines):
                runs.append(Run(index, 0, len(page.lines[index].words), "space" if at or flows else "row"))
            flows = row.flows
        blocks.append(Block("paragraph", [[runs]]))
    return blocks


def _regions(items: list[Item]) -> list[list[Item]]:
    regions, pending = [], [items]
    while pending:
        group = pending.pop()
        if parts := _split_at_gutter(group):
            pending += reversed(parts)
        elif group:
            regions.append(group)
    return regions


def _split_at_gutter(items: list[Item]) -> list[list[Item]]:
    """What lies above, left of, right of and below the tallest gap that parts two columns."""
    if len(items) < 2 * _LEAST_COLUMN_LINES:
        return []
    height = median(item.height for item in items) or 2
    starts: dict[int, list[float]] = {}
    for item in items:
        starts.setdefault(round(2 * item.box[0] / height), []).append(item.box[0])
    left: list[Item] = []
    right: list[Item] = []
    for edges in sorted(starts.values(), key=len, reverse=True)[:_MAX_GUTTERS]:
        x = min(edges)
        for run in _runs(items, x, height):
            before = [item for item in run if centre(item.box)[0] < x]
            after = [item for item in run if centre(item.box)[0] >= x]
            if len(run) > len(left) + len(right) and _are_columns(before, after):
                left, right = before, after
    if not left:
        return []
    inside = {item.index for item in left + right}
    middle = centre(union(item.box for item in left + right))[1]
    rest = [item for item in items if item.index not in inside]
    above = [item for item in rest if centre(item.box)[1] < middle]
    return [above, left, right, [item for item in rest if centre(item.box)[1] >= middle]]


def _runs(items: list[Item], x: float, height: float) -> list[list[Item]]:
    """Stretches of the page in which no line crosses `x`, parted also by a wide band of white."""
    runs: list[list[Item]] = [[]]
    bottom = 0.0
    for item in sorted(items, key=lambda item: centre(item.box)[1]):
        if item.box[0] < x - height / 2 and item.box[2] > x + height / 2:
            runs.append([])
        elif item.box[1] - bottom > _BAND_OF_WHITE * height:
            runs.append([item])
        else:
            runs[-1].append(item)
        bottom = max(bottom, item.box[3])
    return runs


def _are_columns(left: list[Item], right: list[Item]) -> bool:
    """Two columns of text, as opposed to the columns of a table or a receipt's items and prices."""
    if min(len(left), len(right)) < _LEAST_COLUMN_LINES:
        return False
    if all(map(_is_mostly_prose, (left, right))):
        return True
    for side, other in permutations((left, right)):
        if _has_one_address(side) and (_has_one_address(other) or _is_labelled(other)):
            return True
        if is_running_text(side) and _count_wordy(other) >= _LEAST_COLUMN_LINES:
            return True
    if any(_count_wordy(side) < _WORDY_SHARE * len(side) for side in (left, right)):
        return False
    fewer, more = sorted((left, right), key=len)
    level = sum(any(abs(a.box[3] - b.box[3]) < _LEVEL_BASELINES * a.height for b in more) for a in fewer)
    return level < len(fewer) / 2


def _has_one_address(side: list[Item]) -> bool:
    """A table's column has an address in every row or in none, and a form's labels have none."""
    return 0 < sum(bool(POSTCODE.search(item.text)) for item in side) <= len(side) / _LEAST_COLUMN_LINES


def _is_labelled(side: list[Item]) -> bool:
    """Whether rows have both their label and their value, as a letter's date and references do."""
    rows = (" ".join(item.text for item in row) for row in rows_of(side))
    return sum(bool(_LABEL_AND_VALUE.search(row)) for row in rows) >= _LEAST_COLUMN_LINES


def _count_wordy(items: Iterable[Item]) -> int:
    return sum(item.is_wordy for item in items)


def _is_mostly_prose(side: list[Item]) -> bool:
    prose = [item.width for item in side if item.is_prose]
    return len(prose) >= _LEAST_COLUMN_LINES and sum(prose) > _PROSE_SHARE * sum(item.width for item in side)


def is_running_text(items: list[Item]) -> bool:
    """Whether lines fill their width and often begin in the middle of a sentence."""
    widest = max(item.width for item in items)
    full = [item for item in items if item.is_prose and item.width > _FULL_WIDTH * widest]
    continuing = sum(item.text[:1].islower() for item in full)
    return len(full) >= max(_RUNNING_LINES, len(items) / 2) and continuing >= len(full) / 3


def rows_of(items: list[Item]) -> list[list[Item]]:
    """Items that stand side by side, from the top down and left to right."""
    rows: list[list[Item]] = []
    for item in sorted(items, key=lambda item: centre(item.box)[1]):
        if rows and _belongs(item, rows[-1]):
            rows[-1].append(item)
        else:
            rows.append([item])
    return [sorted(row, key=lambda item: item.box[0]) for row in rows]


def _belongs(item: Item, row: list[Item]) -> bool:
    nearest = max(row, key=lambda other: overlap_x(item.box, other.box))
    return same_row(item.box, nearest.box) and overlap_x(item.box, nearest.box) < min(item.width, nearest.width) / 2


def _paragraphs(rows: list[list[Item]]) -> list[list[Row]]:
    boxes = [union(item.box for item in row) for row in rows]
    heights = [median(item.height for item in row) for row in rows]
    steps = [centre(below)[1] - centre(above)[1] for above, below in pairwise(boxes)]
    pitch = min(median(steps), _LARGEST_PITCH * median(heights)) if steps else 0
    found: list[list[Row]] = [[]]
    for at, row in enumerate(rows[:-1]):
        is_far_from_next = steps[at] > _PARAGRAPH_STEP * max(pitch, heights[at])
        keeps_its_size = _SMALLER_TYPE < heights[at + 1] / (heights[at] or 1) < _LARGER_TYPE
        ends = is_far_from_next or not keeps_its_size
        margin = max(box[2] for box in boxes[max(0, at - 1) : at + 2])
        flows = not ends and _flows(row, rows[at + 1], heights[at], margin)
        is_flowed_into = bool(found[-1]) and found[-1][-1].flows
        ends_prose = is_flowed_into and not flows and row[-1].text.endswith(_SENTENCE_ENDS)
        found[-1].append(Row(_in_order(row), flows))
        if ends or ends_prose:
            found.append([])
    found[-1].append(Row(_in_order(rows[-1]), flows=False))
    return found


def _in_order(row: list[Item]) -> list[int]:
    is_leftwards = runs_leftwards("".join(item.text for item in row))
    return [item.index for item in (reversed(row) if is_leftwards else row)]


def _flows(row: list[Item], following: list[Item], height: float, margin: float) -> bool:
    box = union(item.box for item in row)
    are_labelled = all(_LABEL_AND_VALUE.search(each[0].text) for each in (row, following))
    goes_on = following[0].text[:1].islower() or (margin - box[2] < _NEAR_THE_MARGIN * height and not are_labelled)
    is_unbroken = all(b.box[0] - a.box[2] < _GAP_IN_A_ROW * height for a, b in pairwise(row))
    return width_of(box) > _FULL_ROW * height and goes_on and is_unbroken and not _ENDS_IN_AMOUNT.search(row[-1].text)
