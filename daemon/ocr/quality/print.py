"""A scan at the size at which damage is looked for, parted into paper, ink and what was read."""

import math
from functools import cached_property
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from scanward.daemon.model.geometry import bounds, corners
from scanward.daemon.model.page import Line

Pixels = NDArray[Any]

# A line is scaled down to this height in pixels, and a page to this many.
_LINE_HEIGHT, _MOST_PIXELS = 18, 1_500_000
# With no line to go by, a page is taken to be this many lines across.
_LINES_ACROSS = 35
# Ink is at least this share as dark as the page's print.
_INK = 0.45
# In line heights: how far a line is followed beyond its end.
_TRAIL = 4


class Print:
    """Lengths are in pixels of the small image, and `unit` is a line's height in them.

    `words` and `lines` have a row for each: its box, then its confidence. Writing that was not read has 0.
    """

    def __init__(self, pixels: Pixels, lines: list[Line]) -> None:
        height, width = pixels.shape[:2]
        sides = [np.array(line.quad) * (width, height) for line in lines if line.words]
        heights = [math.dist(quad[0], quad[3]) for quad in sides]
        self.line_pixels = float(np.median(heights)) if heights else 0.0
        usual = self.line_pixels or min(width, height) / _LINES_ACROSS
        scale = min(1, _LINE_HEIGHT / usual, math.sqrt(_MOST_PIXELS / (width * height)))
        self.width, self.height = max(round(width * scale), 4), max(round(height * scale), 4)
        self.unit = max(usual * scale, 4)
        plain = pixels if pixels.ndim == 2 else cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)
        self.grey = cv2.resize(plain, (self.width, self.height), interpolation=cv2.INTER_AREA)
        size = np.array([self.width, self.height] * 2 + [1])
        self.words = (
            np.array([(*word.box, word.confidence) for line in lines for word in line.words]).reshape(-1, 5) * size
        )
        self.lines = (
            np.array([(*bounds(line.quad), line.confidence * bool(line.words)) for line in lines]).reshape(-1, 5) * size
        )
        self.is_read = np.zeros_like(self.grey)
        for line in (line for line in lines if line.words):
            outline = corners(bounds(line.quad)) if line.digital else line.quad
            cv2.fillConvexPoly(self.is_read, (np.array(outline) * size[:2]).astype(np.int32), 1)

    def brush(self, across: float, down: float) -> Pixels:
        """A rectangle of so many line heights."""
        return np.ones((round(down * self.unit) | 1, round(across * self.unit) | 1), np.uint8)

    @cached_property
    def paper(self) -> Pixels:
        """The page without its print. Blots and shadows stay."""
        return cv2.morphologyEx(cv2.blur(self.grey, (3, 3)), cv2.MORPH_CLOSE, self.brush(0.8, 0.8))

    @cached_property
    def darkness(self) -> Pixels:
        """How much darker than its paper each pixel is, from 0 to 1."""
        paper = self.paper.astype(np.float32)
        return np.asarray(np.maximum(paper - self.grey, 0) / np.maximum(paper, 60))

    @cached_property
    def haze(self) -> Pixels:
        """Darkness that is too wide and soft to be strokes, as blurred print is."""
        soft = cv2.blur(self.grey, self.brush(0.3, 0.3).shape)
        paper = cv2.morphologyEx(soft, cv2.MORPH_CLOSE, self.brush(0, 2.5)).astype(np.float32)
        return np.asarray((paper - soft) / np.maximum(paper, 60))

    @cached_property
    def _under_text(self) -> Pixels:
        return self.is_read > 0 if self.is_read.any() else np.ones(self.grey.shape, bool)

    @cached_property
    def contrast(self) -> float:
        """How dark the print is."""
        return max(float(np.quantile(self.darkness[self._under_text], 0.95 if self.is_read.any() else 0.995)), 0.01)

    @cached_property
    def ink(self) -> Pixels:
        return (self.darkness > _INK * self.contrast).astype(np.uint8)

    @cached_property
    def stray(self) -> Pixels:
        """The darkness that is in no line that was read, without ruled lines, against the print's."""
        rules = [cv2.morphologyEx(self.darkness, cv2.MORPH_OPEN, self.brush(*size)) for size in ((5, 0), (0, 3))]
        is_free = 1 - cv2.dilate(self.is_read, self.brush(0.3, 0.2))
        return np.asarray((self.darkness - np.maximum(*rules)) * is_free / self.contrast)

    @cached_property
    def trails(self) -> Pixels:
        """For both ends of each line: a point beyond it, and how much darker it is there than between the rows.

        Print that was lost goes on in its own row. What shows through from the back keeps to none.
        """
        found, reach = [], round(_TRAIL * self.unit)
        for left, top, right, bottom in self.lines[self.lines[:, 4] > 0, :4].clip(0).astype(int).tolist():
            for start, end in ((max(left - reach, 0), left), (right, min(right + reach, self.width))):
                strip = self.stray[top : bottom + 1, start:end]
                if strip.size and len(strip) > 2:
                    rows = strip.mean(axis=1)
                    found.append(((start + end) / 2, (top + bottom) / 2, np.median(rows) - max(rows[0], rows[-1])))
        return np.array(found).reshape(-1, 3)

    @cached_property
    def brightness(self) -> Pixels:
        """The paper against what it is under the text. Light that falls off evenly does not count."""
        rows, columns = np.nonzero(self._under_text[::4, ::4])
        places = np.stack([np.ones(len(rows)), 4 * columns / self.width, 4 * rows / self.height], axis=1)
        levels = self.paper[::4, ::4][rows, columns].astype(float)
        if not len(levels):
            return np.ones(self.grey.shape, np.float32)
        usual = float(np.median(levels))
        offset, across, down = np.linalg.solve(
            places.T @ places + np.eye(3), places.T @ np.clip(levels - usual, -50, 50)
        )
        plane = usual + offset + across * np.linspace(0, 1, self.width) + down * np.linspace(0, 1, self.height)[:, None]
        return np.asarray(self.paper / np.maximum(plane, 20), np.float32)

    @cached_property
    def steepness(self) -> Pixels:
        """How much the darkness changes between a pixel's neighbours."""
        return cv2.morphologyEx(self.darkness, cv2.MORPH_GRADIENT, np.ones((2, 2), np.uint8))

    @cached_property
    def unsureness(self) -> Pixels:
        """From 0 to 1 where the reader was unsure, or read nothing."""
        unsure = np.zeros(self.grey.shape, np.float32)
        for left, top, right, bottom, confidence in (*self.lines[self.lines[:, 4] == 0], *self.words):
            unsure[int(top) : int(bottom) + 1, int(left) : int(right) + 1] = 1 - confidence
        return unsure
