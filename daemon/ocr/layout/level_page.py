"""A page as layout sees it: level, measured in points, with its words, its grey image and its ruled lines."""

import math
from bisect import bisect_left, bisect_right
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from operator import itemgetter
from statistics import median

import cv2
import numpy as np

from scanward.daemon.model.geometry import Level, height_of, overlap_x, overlap_y, union
from scanward.daemon.model.page import Box, Evidence, Run
from scanward.daemon.ocr.quick.ink import Pixels, mark_table

PIXELS_A_POINT = 2
_TOP = itemgetter(1)
_MAX_PIXELS = 4_000_000
# A ruled line is thinner than this many points, this many grey levels from its ground, and longer than so many lines.
_RULE_THICKNESS, _RULE_CONTRAST = 3, 24
_RULE_ACROSS, _RULE_DOWN = 3.0, 1.3


@dataclass(frozen=True, eq=False)
class Phrase:
    """Some words of one line, with the box of each. A line without words is one phrase without text."""

    line: int
    start: int
    texts: tuple[str, ...]
    boxes: tuple[Box, ...]

    @cached_property
    def box(self) -> Box:
        return union(self.boxes)

    @property
    def text(self) -> str:
        return " ".join(self.texts)

    @property
    def run(self) -> Run:
        return Run(self.line, self.start, self.start + len(self.texts))

    def cut(self, before: list[int]) -> list["Phrase"]:
        """The pieces that are left when it is cut before some of its words."""
        spans = pairwise([0, *before, len(self.boxes)])
        return [Phrase(self.line, self.start + a, self.texts[a:b], self.boxes[a:b]) for a, b in spans]


class LevelPage:
    """`across` and `down` are the boxes of the ruled lines, and `line_height` is that of the usual line."""

    def __init__(self, page: Evidence, pixels: Pixels) -> None:
        self.width, self.height = page.width, page.height
        self.level = Level(page)
        self.lines = []
        for index, line in enumerate(page.lines):
            boxes = tuple(self.level.words(line, [word]) for word in line.words) or (self.level.line(line),)
            self.lines.append(Phrase(index, 0, tuple(word.text for word in line.words), boxes))
        self.line_height = median([height_of(line.box) for line in self.lines] or [12])
        self._scale = min(PIXELS_A_POINT, math.sqrt(_MAX_PIXELS / (self.width * self.height)))
        self.image = self._levelled(pixels)
        self.across = sorted(self._rules(_RULE_ACROSS, is_across=True), key=_TOP)
        self.down = self._rules(_RULE_DOWN, is_across=False)

    def has_rule_beside(self, left: Box, right: Box) -> bool:
        """Whether a line runs down between two boxes of one row."""
        slack = height_of(left) / 4
        start, end = min(left[2], right[0]) - slack, max(left[2], right[0]) + slack
        return any(start <= rule[0] <= end and overlap_y(rule, left) > height_of(left) / 2 for rule in self.down)

    def rules_between(self, top: float, bottom: float) -> list[Box]:
        """The lines that run across between two heights."""
        return self.across[bisect_right(self.across, top, key=_TOP) : bisect_left(self.across, bottom, key=_TOP)]

    def has_rule_under(self, above: Box, below: Box) -> bool:
        """Whether a line runs across between two boxes of one column."""
        top, bottom = (above[1] + above[3]) / 2, (below[1] + below[3]) / 2
        return any(min(overlap_x(rule, above), overlap_x(rule, below)) > 0 for rule in self.rules_between(top, bottom))

    def stroke_width(self, box: Box) -> float:
        """How thick the print in a box is: its ink against the length of its edges."""
        left, top, right, bottom = (max(round(edge * self._scale), 0) for edge in box)
        patch = np.ascontiguousarray(self.image[top : bottom + 1, left : right + 1])
        if min(patch.shape[:2]) < 2:
            return 0
        darkness = (np.quantile(patch, 0.8) - patch).clip(0)
        return float(darkness.sum() / max(np.hypot(*np.gradient(darkness)).sum(), 1))

    def _levelled(self, pixels: Pixels) -> Pixels:
        size = max(1, round(self.width * self._scale)), max(1, round(self.height * self._scale))
        image = cv2.resize(pixels, size, interpolation=cv2.INTER_AREA)
        if not self.level.skew:
            return image
        turn = cv2.getRotationMatrix2D((size[0] / 2, size[1] / 2), math.degrees(self.level.skew), 1)
        return cv2.warpAffine(image, turn, size, borderMode=cv2.BORDER_REPLICATE)

    def _rules(self, least_length: float, *, is_across: bool) -> list[Box]:
        """Thin lines, dark or light, and the edges of shaded cells. What lies within a word is one of its strokes."""
        length = max(3, round(least_length * self.line_height * self._scale))
        along = np.ones((1, length) if is_across else (length, 1), np.uint8)
        step = np.ones((3, 1) if is_across else (1, 3), np.uint8)
        edges = cv2.morphologyEx(self.image, cv2.MORPH_GRADIENT, step) > _RULE_CONTRAST
        mask = cv2.morphologyEx(edges.astype(np.uint8), cv2.MORPH_OPEN, along)
        return [box for box in self._boxes_in(mask, is_across) if not self._is_in_words(box, is_across)]

    def _boxes_in(self, mask: Pixels, is_across: bool) -> list[Box]:
        """Each as a box without thickness."""
        boxes = []
        for left, top, width, height, _ in mark_table(mask) / self._scale:
            x, y = left + width / 2, top + height / 2
            if (height if is_across else width) <= 2 * _RULE_THICKNESS:
                boxes.append((left, y, left + width, y) if is_across else (x, top, x, top + height))
        return boxes

    def _is_in_words(self, rule: Box, is_across: bool) -> bool:
        for line in self.lines:
            box = line.box
            inset = height_of(box) / 8
            is_within = box[0] - 2 * inset <= rule[0] and rule[2] <= box[2] + 2 * inset
            if is_within and is_across and box[1] + inset < rule[1] < box[3] - inset:
                return True
            if is_within and not is_across and box[1] - inset <= rule[1] and rule[3] <= box[3] + inset:
                return True
        return False
