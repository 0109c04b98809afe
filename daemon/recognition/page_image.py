"""An upright page's pixels with its ink, for all that looks at a page after its lines are read."""

import math
from functools import cached_property

import cv2
import numpy as np

from scanward.daemon.recognition import ink
from scanward.daemon.recognition.ink import Pixels
from scanward.daemon.records.geometry import rounded
from scanward.daemon.records.page import Box

# Ink is at least this share as dark as the page's darkest writing, and this dark in any case.
_SHARE_OF_DARKEST, _LEAST_DARKNESS = 0.5, 0.12


class PageImage:
    """`scale` is its pixels a point. Boxes are in pixels unless they are said to be shares of the page."""

    def __init__(self, pixels: Pixels, contrast: float, width_in_points: float) -> None:
        self.pixels = pixels
        self.height, self.width = pixels.shape[:2]
        self.scale = self.width / width_in_points
        self._threshold = 255 * max(_SHARE_OF_DARKEST * contrast, _LEAST_DARKNESS)

    @cached_property
    def darkness(self) -> Pixels:
        return ink.darkness(self.pixels)

    @cached_property
    def ink(self) -> Pixels:
        """1 where there is ink."""
        return cv2.threshold(self.darkness, self._threshold, 1, cv2.THRESH_BINARY)[1].astype(np.uint8)

    def cut(self, box: Box) -> Pixels:
        return self.pixels[self.window(box)]

    def ink_in(self, box: Box) -> Pixels:
        return self.ink[self.window(box)]

    def window(self, box: Box) -> tuple[slice, slice]:
        """The rows and columns of a box, of which there is at least one."""
        left, top = min(max(int(box[0]), 0), self.width - 1), min(max(int(box[1]), 0), self.height - 1)
        return slice(top, max(math.ceil(box[3]), top + 1)), slice(left, max(math.ceil(box[2]), left + 1))

    def as_shares(self, box: Box) -> Box:
        return rounded((box[0] / self.width, box[1] / self.height, box[2] / self.width, box[3] / self.height))

    def as_pixels(self, box: Box) -> Box:
        return box[0] * self.width, box[1] * self.height, box[2] * self.width, box[3] * self.height
