"""Print on a dark fill of almost its own shade, which the rest of the accounting takes for one blot of ink."""

from collections.abc import Iterator

import cv2
import numpy as np

from scanward.daemon.model.geometry import bounds, grown
from scanward.daemon.model.page import Box, Line
from scanward.daemon.ocr.quick import ink
from scanward.daemon.ocr.quick.ink import Mark, Pixels
from scanward.daemon.ocr.quick.page_image import PageImage

# A fill is darker than this grey level, and covers this share of its rectangle.
_DARK, _RECTANGULAR = 110, 0.85
# Nothing in dim print is as light as this.
_LIGHT = 170
# In points: the widest stroke of light lettering on a fill, a fill's least side, and the rim that sharpening spoils.
_STROKE, _LEAST_FILL, _RIM = 3, 10, 1.5
# In points. A fill that is larger than this both ways may be a photograph by night.
_LARGEST_FILL = 108
# In points. Averaging over this much, across and down, turns letters into a band and evens out grain.
_ACROSS, _DOWN = 6, 1.5
# In points: the least and most height of a row of print. It is at least this many heights long.
_ROW_HEIGHTS, _LEAST_LENGTH = (3.5, 18), 2
# A row differs from the fill above and below it by this many grey levels, and by this share of the fill's level.
_LEAST_LEVELS, _LEAST_SHARE = 4, 0.1
# Most of a fill is within this many grey levels of its usual one. A picture is not.
_EVEN = 8


def rows_on_fills(image: PageImage, lines: list[Line]) -> list[Box]:
    """The rows of print on dark fills that `lines` do not account for."""
    plain, is_open = ink.grey(image.pixels), _open_area(image, lines)
    rows: list[Box] = []
    for place, area in _fills(plain, image.scale):
        window = slice(place.top, place.bottom), slice(place.left, place.right)
        free = area & is_open[window]
        if _is_even(plain[window][free]):
            rows += [
                (place.left + row.left, place.top + row.top, place.left + row.right, place.top + row.bottom)
                for row in _rows_in(plain[window], free, image.scale)
            ]
    return rows


def _open_area(image: PageImage, lines: list[Line]) -> Pixels:
    """A line may span a whole fill and have read only part of it, so it counts as far as its words go."""
    is_open, margin = np.ones((image.height, image.width), bool), _RIM * image.scale
    for line in lines:
        for box in [word.box for word in line.words] or [bounds(line.quad)]:
            is_open[image.window(grown(image.as_pixels(box), margin, margin))] = False
    return is_open


def _fills(plain: Pixels, scale: float) -> Iterator[tuple[Mark, Pixels]]:
    """Each dark bar or box, and which pixels of its box lie within its rim."""
    dark = (plain < _DARK).astype(np.uint8)
    closed = cv2.morphologyEx(dark, cv2.MORPH_CLOSE, ink.brush(_STROKE, _STROKE, scale))
    solid = cv2.morphologyEx(closed, cv2.MORPH_OPEN, ink.brush(_LEAST_FILL, _LEAST_FILL, scale))
    for place in ink.marks_in(solid):
        area = solid[place.top : place.bottom, place.left : place.right]
        _, (length, height), _ = cv2.minAreaRect(cv2.findNonZero(area))
        if place.area > _RECTANGULAR * length * height and min(length, height) < _LARGEST_FILL * scale:
            yield place, cv2.erode(area, ink.brush(2 * _RIM, 2 * _RIM, scale), borderValue=0).astype(bool)


def _is_even(levels: Pixels) -> bool:
    return len(levels) > 0 and bool(np.median(np.abs(levels - np.median(levels))) < _EVEN)


def _rows_in(plain: Pixels, free: Pixels, scale: float) -> list[Mark]:
    """Bands that are darker or lighter than the fill both above and below them, as no shadow or gradient is."""
    weights = free.astype(np.float32)
    size = ink.brush(_ACROSS, _DOWN, scale).shape[::-1]
    smooth = cv2.blur(plain * weights, size) / np.maximum(cv2.blur(weights, size), np.finfo(np.float32).eps)
    least_depth = max(_LEAST_LEVELS, _LEAST_SHARE * float(np.median(plain[free])))
    depth = np.maximum(_dips(smooth, free, scale), _dips(255 - smooth, free, scale))
    bands = cv2.morphologyEx((depth > least_depth).astype(np.uint8), cv2.MORPH_CLOSE, ink.brush(_ACROSS, 0, scale))
    return [band for band in ink.marks_in(bands) if _is_dim_print(band, plain, free, scale)]


def _is_dim_print(band: Mark, plain: Pixels, free: Pixels, scale: float) -> bool:
    """Light lettering is left to the detector. A band from end to end of its fill is a sheen, or lies in a frame."""
    is_a_row = band.area >= _ROW_HEIGHTS[0] * scale * band.width and band.width >= _LEAST_LENGTH * band.height
    rows, columns = slice(band.top, band.bottom), slice(band.left, band.right)
    is_dim = (plain[rows, columns][free[rows, columns]] < _LIGHT).all()
    middle = np.pad(free[band.top + band.height // 2], 1)
    has_an_end = middle[band.left] or middle[band.right + 1]
    return bool(is_a_row and is_dim and has_an_end)


def _dips(levels: Pixels, free: Pixels, scale: float) -> Pixels:
    """How far each pixel lies below the levels on both sides of it, up and down."""
    upright = ink.brush(0, _ROW_HEIGHTS[1], scale)
    reach = len(upright)
    padded = np.pad(levels * free, ((reach, reach), (0, 0)))
    dips: Pixels = cv2.morphologyEx(padded, cv2.MORPH_BLACKHAT, upright)[reach:-reach] * free
    return dips
