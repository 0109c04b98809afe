"""A page's grey image with its ink. Each is worked out once, for all the steps that look at the page."""

import math
from functools import cached_property

import cv2
import numpy as np

from scanward.daemon.model.geometry import rounded
from scanward.daemon.model.page import Box
from scanward.daemon.ocr.quick import ink
from scanward.daemon.ocr.quick.ink import Outlines, Pixels

# Ink is at least this share as dark as the page's darkest writing, and this dark in any case.
_SHARE_OF_DARKEST, _LEAST_DARKNESS = 0.5, 0.12
# A page of less contrast is darkened, which darkens its noise too.
_NEEDS_STRENGTHENING = 0.2


class PageImage:
    """`raw` is a page as scanned, and `pixels` the same as the readers see it.

    `scale` is its pixels a point, and boxes are in pixels unless called shares.
    """

    def __init__(self, raw: Pixels, width_in_points: float, joined: Pixels | None = None) -> None:
        self.raw, self._joined = raw, joined
        self.height, self.width = raw.shape
        self.scale = self.width / width_in_points

    @property
    def unstrengthened(self) -> Pixels:
        """The page with its own contrast, and with a dot-matrix printer's dots joined."""
        return self.raw if self._joined is None else self._joined

    @cached_property
    def contrast(self) -> float:
        """The contrast of the page's darkest writing, from 0 to 1."""
        return ink.peak_contrast(self.unstrengthened)

    @property
    def is_faint(self) -> bool:
        return 0 < self.contrast < _NEEDS_STRENGTHENING

    @cached_property
    def pixels(self) -> Pixels:
        """The page with its marks made dark, if they are all faint."""
        return ink.strengthen(self.unstrengthened, self.contrast) if self.is_faint else self.unstrengthened

    @cached_property
    def darkness(self) -> Pixels:
        """How much darker each pixel is than the paper, from 0 to 255."""
        return ink.darkness(self.pixels)

    @cached_property
    def ink(self) -> Pixels:
        """1 where there is ink."""
        least = 255 * max(_SHARE_OF_DARKEST * self.contrast, _LEAST_DARKNESS)
        return cv2.threshold(self.darkness, least, 1, cv2.THRESH_BINARY)[1]

    @cached_property
    def outlines(self) -> Outlines:
        """The outlines of the ink's marks, and of the holes in them."""
        return Outlines(self.ink)

    def turned(self, degrees: int) -> "PageImage":
        """Give the page turned clockwise."""
        if not degrees:
            return self

        def turn(pixels: Pixels) -> Pixels:
            return np.ascontiguousarray(np.rot90(pixels, -degrees // 90))

        raw = turn(self.raw)
        return PageImage(raw, raw.shape[1] / self.scale, None if self._joined is None else turn(self._joined))

    def with_dots_joined(self) -> "PageImage":
        """Give a page from a dot-matrix printer with its dots run together, and any other as it is."""
        if self.contrast >= ink.FAINT and not ink.may_be_dotted(self.outlines, self.scale):
            return self
        # Dots are too small to give a page its contrast, so its ink would be a blur of them, or only their middles.
        dots = (ink.darkness(self.raw) > 255 * ink.FAINT / 2).astype(np.uint8)
        if not ink.is_dotted(dots, self.scale):
            return self
        return PageImage(self.raw, self.width / self.scale, ink.thickened(self.raw, self.scale))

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
