"""An upright page's pixels with its ink, for all that looks at a page after its lines are read."""

import math
from functools import cached_property

import cv2
import numpy as np

from scanward.daemon.model.geometry import rounded
from scanward.daemon.model.page import Box
from scanward.daemon.ocr.quick import ink
from scanward.daemon.ocr.quick.ink import Pixels

# Ink is at least this share as dark as the page's darkest writing, and this dark in any case.
_SHARE_OF_DARKEST, _LEAST_DARKNESS = 0.5, 0.12


class PageImage:
    """A page's image and its ink. `scale` is its pixels a point, and boxes are in pixels unless called shares."""

    def __init__(self, pixels: Pixels, contrast: float, width_in_points: float) -> None:
        self.pixels = pixels
        self.height, self.width = pixels.shape[:2]
        self.scale = self.width / width_in_points
        self._threshold = 255 * max(_SHARE_OF_DARKEST * contrast, _LEAST_DARKNESS)

    @cached_property
    def darkness(self) -> Pixels:
        """How much darker each pixel is than the paper, from 0 to 255."""
        return ink.darkness(self.pixels)

    @cached_property
    def ink(self) -> Pixels:
        """1 where there is ink."""
        return cv2.threshold(self.darkness, self._threshold, 1, cv2.THRESH_BINARY)[1].astype(np.uint8)

    def cut(self, box: Box) -> Pixels:
        """The pixels within a box."""
        return self.pixels[self.window(box)]

    def ink_in(self, box: Box) -> Pixels:
        """The ink within a box."""
        return self.ink[self.window(box)]

    def window(self, box: Box) -> tuple[slice, slice]:
        """The rows and columns of a box, of which there is at least one."""
        left, top, right, bottom = box
        row = min(max(int(top), 0), self.height - 1)
        column = min(max(int(left), 0), self.width - 1)
        return slice(row, max(math.ceil(bottom), row + 1)), slice(column, max(math.ceil(right), column + 1))

    def as_shares(self, box: Box) -> Box:
        """A box in pixels, as shares of the page."""
        left, top, right, bottom = box
        return rounded((left / self.width, top / self.height, right / self.width, bottom / self.height))

    def as_pixels(self, box: Box) -> Box:
        """The inverse of `as_shares`."""
        left, top, right, bottom = box
        return left * self.width, top * self.height, right * self.width, bottom * self.height
