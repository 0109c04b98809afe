"""The network that sees where print is lost. `training/lost_print.py` makes it."""

import math
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from scanward.daemon.model.geometry import rounded
from scanward.daemon.model.page import Box, Line
from scanward.daemon.ocr.pixels import Pixels, scaled
from scanward.daemon.ocr.sessions import session_of

WEIGHTS = Path(__file__).with_name("lost_print.onnx")
# In pixels: the height that a page's usual line is scaled to, and the side of one cell of the network's map.
LINE_HEIGHT = 18
CELL = 8
# What the network tells apart.
CAUSES = ("faded", "covered", "streak", "blurred", "glare", "folded", "illegible", "cut")
# No pixel has this value, so the network can tell where the image ends.
OUTSIDE = -3.0
# In pixels: the outside that the network is shown on each side. An image's sides must be multiples of it.
_MARGIN = 2 * CELL
_MOST_PIXELS = 4_000_000
# With no line to go by, a page is taken to be this many lines across.
_LINES_ACROSS = 35
_LEAST_LINES_ACROSS = 22
# Of fewer lines than this, only those count whose every word is this sure.
_LINES_TO_GO_BY = 3
_SURELY_READ = 0.92
# In pixels: how far around a pixel its paper is measured.
_SURROUNDINGS = 15
# This brings out print that is a few grey levels from its paper.
_GAIN = 12.0
_DARKEST_PAPER = 40.0
# In cells, down and across: cells that lie this near each other are one place.
_NEAR = (3, 5)


@dataclass(frozen=True)
class Place:
    """Where print may be lost, in shares of the page, with the log odds of its worst cell and the likeliest cause."""

    box: Box
    odds: float
    cause: str


@dataclass(frozen=True)
class LossMap:
    """The log odds that print is lost in each cell of a page, and each cell's likeliest cause.

    `size` is the page's width and height in cells, and `line_pixels` the height of its usual line as scanned.
    """

    odds: Pixels
    causes: Pixels
    size: tuple[float, float]
    line_pixels: float

    def places(self, least_odds: float) -> list[Place]:
        """List the places at which the odds are at least so high, worst first."""
        is_lost = (self.odds >= least_odds).astype(np.uint8)
        count, labels, boxes, _ = cv2.connectedComponentsWithStats(cv2.dilate(is_lost, np.ones(_NEAR, np.uint8)))
        places = []
        for label in range(1, count):
            left, top, width, height, _ = boxes[label].tolist()
            window = np.s_[top : top + height, left : left + width]
            odds = np.where(labels[window] == label, self.odds[window], -np.inf)
            cause = CAUSES[self.causes[window].flat[odds.argmax()]]
            x, y, width, height = cv2.boundingRect((odds >= least_odds).astype(np.uint8))
            left, top = left + x, top + y
            across, down = self.size
            box = left / across, top / down, (left + width) / across, (top + height) / down
            places.append(Place(rounded(box), float(odds.max()), cause))
        return sorted(places, key=lambda place: -place.odds)


def map_of_losses(grey: Pixels, lines: list[Line]) -> LossMap:
    """Run the network on an upright page, whose lines tell how large its print is."""
    height, width = grey.shape
    line_pixels = _usual_height(lines, width, height)
    usual = line_pixels or min(width, height) / _LINES_ACROSS
    read = [line for line in lines if line.words]
    if len(read) < _LINES_TO_GO_BY:  # perhaps only a large heading could be read
        usual = min(usual, width / _LEAST_LINES_ACROSS)
    scale = LINE_HEIGHT / usual
    scale = min(scale, math.sqrt(_MOST_PIXELS / (width * height)))
    across, down = max(round(width * scale), 1), max(round(height * scale), 1)
    planes = planes_of(scaled(grey, across, down))
    padded = np.pad(planes, ((0, 0), _margins_of(down), _margins_of(across)), constant_values=OUTSIDE)
    # The first plane of the scores has the odds, and each of the others one cause.
    scores = session_of(WEIGHTS).run(None, {"x": padded[None]})[0][0]
    first = _MARGIN // CELL
    inside = scores[:, first : first + math.ceil(down / CELL), first : first + math.ceil(across / CELL)]
    return LossMap(inside[0], inside[1:].argmax(axis=0), (across / CELL, down / CELL), line_pixels)


def _margins_of(side: int) -> tuple[int, int]:
    """Give the pixels to add before and after a side, so that it has a margin and is a multiple of `_MARGIN`."""
    to_next_multiple = -side % _MARGIN
    return _MARGIN, _MARGIN + to_next_multiple


def _usual_height(lines: list[Line], width: int, height: int) -> float:
    """Give the height of the usual line in pixels, or 0. In a blur, the finder may take a whole block for a line."""
    read = [line for line in lines if line.words]
    if len(read) < _LINES_TO_GO_BY:
        read = [line for line in read if min(word.confidence for word in line.words) >= _SURELY_READ]
    quads = [np.array(line.quad) * (width, height) for line in read]
    return float(np.median([math.dist(quad[0], quad[3]) for quad in quads])) if quads else 0.0


def planes_of(grey: Pixels) -> Pixels:
    """Turn a scan into the network's input: its brightness, and how each pixel differs from its surroundings."""
    levels = grey.astype(np.float32)
    surroundings = cv2.blur(levels, (_SURROUNDINGS, _SURROUNDINGS))
    contrast = (levels - surroundings) / np.maximum(surroundings, _DARKEST_PAPER)
    return np.stack([levels / 127.5 - 1.5, np.arcsinh(_GAIN * contrast) / 2])
