"""Telling ink from paper."""

import math
from typing import NamedTuple

import cv2
import numpy as np

from scanward.daemon.ocr.pixels import Pixels as Pixels

# Contrast, from 0 to 1, below which a mark may be show-through or pencil.
FAINT = 0.35
# The contrasts at which writing is looked for. The last is just above the paper's own noise.
_CONTRASTS = (0.6, FAINT, 0.2, 0.12, 0.08, 0.05)
_MOST_GAIN = 6.0
# Paper darker than this is a negative.
_DARK_PAPER = 100

# A page is surveyed at this size, at which these are the least for writing, and for one mark that is not dust.
_SURVEY_PIXELS = 1_000_000
_LEAST_INK_PIXELS, _DUST_PIXELS = 30, 7
# As shares of the page: where the sheet's edge and punch holes lie, and a frame around it all.
_SHEET_EDGE, _HOLE_MARGIN = 0.015, 0.1
_ROUND = 0.7
_FRAME_SIZE, _FRAME_FILL = 0.95, 0.15

# A sharp stroke is this many grey levels deep, and falls by this share of that in one pixel once the grain is gone.
_LEAST_STROKE, _STEEP_EDGE, _GRAIN = 15, 0.2, 0.7

# Dot-matrix print: a dot's size and the gap to the next in points, and how many there are at least.
_DOT_POINTS, _DOT_GAP = 2.5, 1.8
_LEAST_DOTS, _DOTS_A_LETTER, _IN_DOTS = 30, 5, 0.7
# This share of dots' ink lies where a square of this share of their side fits.
_IN_CORES, _DOT_CORE = 0.5, 0.4


class Mark(NamedTuple):
    """Some ink that hangs together. Its `area` is its number of pixels."""

    left: int
    top: int
    width: int
    height: int
    area: int

    @property
    def right(self) -> int:
        return self.left + self.width

    @property
    def bottom(self) -> int:
        return self.top + self.height


class Outlines:
    """The `points` of each outline in some ink. Row by row, `boxes` has their left, top, width and height."""

    def __init__(self, ink: Pixels) -> None:
        self.points, family = cv2.findContours(ink, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
        self.boxes = np.array([cv2.boundingRect(each) for each in self.points], int).reshape(-1, 4)
        _, _, first_child, parent = family[0].T if self.points else np.empty((4, 0), int)
        self.has_a_hole, self.is_a_hole = first_child >= 0, parent >= 0

    def sized(self, least: float, most: float) -> Pixels:
        """Tell for each outline whether both its sides lie between these."""
        sides = self.boxes[:, 2:]
        return np.asarray(((least <= sides) & (sides <= most)).all(axis=1))


def marks_in(ink: Pixels) -> list[Mark]:
    """The separate marks of an image that is 1 where there is ink."""
    return [Mark(*row) for row in mark_table(ink).tolist()]


def mark_table(ink: Pixels) -> Pixels:
    """`marks_in` as an array with a row for each mark."""
    # Time goes with area, so of each run of empty rows only the first is kept.
    has_ink = ink.any(axis=1)
    rows = np.flatnonzero(has_ink | np.roll(has_ink, 1))
    if not len(rows):
        return np.empty((0, len(Mark._fields)), np.int32)
    marks: Pixels = cv2.connectedComponentsWithStats(ink[rows])[2][1:]  # the first is the paper
    marks[:, cv2.CC_STAT_TOP] = rows[marks[:, cv2.CC_STAT_TOP]]
    return marks


def brush(across: float, down: float, scale: float) -> Pixels:
    """A rectangle of this many points to work on ink with. Its sides are odd, so that it has a middle."""
    return np.ones((round(down * scale) | 1, round(across * scale) | 1), np.uint8)


def grey(pixels: Pixels) -> Pixels:
    """An image without its colour."""
    return pixels if pixels.ndim == 2 else cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)


def darkness(pixels: Pixels) -> Pixels:
    """How much darker each pixel is than the paper around it, from 0 to 255."""
    plain = grey(pixels)
    height, width = plain.shape
    small = cv2.resize(plain, (max(1, width // 8), max(1, height // 8)), interpolation=cv2.INTER_AREA)
    paper = cv2.resize(cv2.medianBlur(cv2.dilate(small, np.ones((3, 3), np.uint8)), 15), (width, height))
    return cv2.bitwise_not(cv2.divide(plain, np.maximum(paper, 1), scale=255))


def peak_contrast(pixels: Pixels) -> float:
    """The contrast of the darkest marks that are more than dust, punch holes or the sheet's edge."""
    scale = min(1.0, math.sqrt(_SURVEY_PIXELS / (pixels.shape[0] * pixels.shape[1])))
    size = max(1, round(pixels.shape[1] * scale)), max(1, round(pixels.shape[0] * scale))
    small = cv2.resize(grey(pixels), size, interpolation=cv2.INTER_LINEAR)
    if float(np.median(small)) < _DARK_PAPER:
        small = cv2.bitwise_not(small)
    dark = cv2.blur(darkness(small), (2, 2))
    for contrast in _CONTRASTS:
        marks = mark_table((dark > 255 * contrast).astype(np.uint8))
        if _ink_in_writing(marks, size) >= _LEAST_INK_PIXELS:
            return contrast
    return 0.0


def _ink_in_writing(marks: Pixels, size: tuple[int, int]) -> int:
    left, top, width, height, area = marks.T
    x, y = (left + width / 2) / size[0], (top + height / 2) / size[1]
    margin = np.minimum.reduce([x, y, 1 - x, 1 - y])
    fill, short, long = area / (width * height), np.minimum(width, height), np.maximum(width, height)
    is_hole = (margin < _HOLE_MARGIN) & (short > _ROUND * long) & (fill > _ROUND)
    is_frame = (np.minimum(width / size[0], height / size[1]) > _FRAME_SIZE) & (fill < _FRAME_FILL)
    return int(area[(long >= _DUST_PIXELS) & (margin > _SHEET_EDGE) & ~is_hole & ~is_frame].sum())


def strengthen(pixels: Pixels, contrast: float) -> Pixels:
    """A faint page with its marks made dark."""
    dark = cv2.GaussianBlur(darkness(pixels), (3, 3), 0)
    return cv2.bitwise_not(cv2.convertScaleAbs(dark, alpha=min(_MOST_GAIN, _CONTRASTS[0] / contrast)))


def line_contrast(crop: Pixels) -> float:
    """How dark a line's ink is against its paper, from 0 to 1."""
    low, high = np.percentile(grey(crop), (2, 98))
    return float((high - low) / max(high, 1))


def is_sharp(crop: Pixels) -> bool:
    """A stroke on this side of the sheet has edges; one seen through it is blurred."""
    plain = cv2.GaussianBlur(grey(crop).astype(np.float32), (0, 0), _GRAIN)
    low, high = np.percentile(plain, (1, 90))
    slope = np.hypot(*np.gradient(plain))
    return bool(high - low > _LEAST_STROKE and np.percentile(slope, 98) > _STEEP_EDGE * (high - low))


def may_be_dotted(outlines: Outlines, scale: float) -> bool:
    """Tell quickly whether a page has so many dots that `is_dotted` is worth asking."""
    sides = outlines.boxes[~outlines.is_a_hole, 2:].max(axis=1, initial=0)
    return bool(np.count_nonzero(sides < _DOT_POINTS * scale) > _IN_DOTS * len(sides))


def is_dotted(marks: Pixels, scale: float) -> bool:
    """Whether most ink is in separate dots that stand in strokes, as a dot-matrix printer makes them."""
    _, _, widths, heights, areas = mark_table(marks).T
    sides = np.maximum(widths, heights)
    is_small = sides < _DOT_POINTS * scale
    if is_small.sum() < _LEAST_DOTS or areas[is_small].sum() < _IN_DOTS * areas.sum():
        return False
    if not _are_solid(marks, float(np.median(np.repeat(sides[is_small], areas[is_small])))):
        return False
    joined_count, _ = cv2.connectedComponents(join_dots(marks, scale))
    return bool(joined_count < len(areas) / _DOTS_A_LETTER)


def _are_solid(marks: Pixels, usual_side: float) -> bool:
    """Letters are as small as dots in a file that misstates its size, but their strokes are thin for their height."""
    core = max(1, int(_DOT_CORE * usual_side))
    solid = cv2.morphologyEx(marks, cv2.MORPH_OPEN, np.ones((core, core), np.uint8))
    return bool(solid.sum() > _IN_CORES * marks.sum())


def join_dots(marks: Pixels, scale: float) -> Pixels:
    """Ink with the gaps between its dots filled."""
    return cv2.dilate(marks, _dot_brush(scale))


def thickened(pixels: Pixels, scale: float) -> Pixels:
    """An image in which dots have run together."""
    return cv2.GaussianBlur(cv2.erode(pixels, _dot_brush(scale)), (0, 0), scale / 2)


def _dot_brush(scale: float) -> Pixels:
    return cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (round(_DOT_GAP * scale) | 1,) * 2)
