"""Finding the text of a PDF page that nobody can see: covered up, or in the colour of what lies behind it."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
import pymupdf
from numpy.typing import NDArray

from scanward.daemon.model.geometry import centre, covered_share, grown, height_of, width_of
from scanward.daemon.model.page import Box

# MuPDF's own dictionaries for a span and for a character.
Raw = dict[str, Any]

# The page is drawn at this many pixels, which is A4 at about 100 dpi.
_PIXELS = 1_000_000
# Two shades that differ by less than this, of 255, look the same.
_LEAST_CONTRAST = 16
# Type smaller than this many points is a speck.
_SMALLEST_TYPE = 1.5
# A neighbour's ink may reach into this share of a character's box, on each side.
_MARGIN = 0.2
# A character is written over if this share of it lies under another.
_WRITTEN_OVER = 0.1
# Text more than this many times as large as what it crosses is a watermark, and replaces nothing.
_WATERMARK_SIZE = 2.5
_EVERYWHERE = (-1e6, -1e6, 1e6, 1e6)


def blank_out(page: pymupdf.Page, spans: list[Raw]) -> bool:
    """Put a space in the place of each character that cannot be seen. Returns whether any was a letter or digit."""
    if not spans:
        return False
    painting = _Painting(page, spans)
    unseen = (char for at in range(len(spans)) for char in painting.concealed_in(at))
    concealed = [char for char in unseen if char["c"].isprintable()]
    has_words = any(char["c"].isalnum() for char in concealed)
    for char in concealed:
        char["c"] = " "
    return has_words


class _Painting:
    """A page drawn with and without its text, and the order in which its parts are painted."""

    def __init__(self, page: pymupdf.Page, spans: list[Raw]) -> None:
        self._spans = spans
        self._span_boxes = np.array([span["bbox"] for span in spans])
        self._scale = math.sqrt(_PIXELS / abs(page.rect))
        matrix = page.derotation_matrix * pymupdf.Matrix(self._scale, self._scale)
        drawing = page.get_displaylist()
        self._backdrop = _drawn(drawing, matrix, without_text_in=[_EVERYWHERE])
        self._contrast = np.abs(_drawn(drawing, matrix, without_text_in=[]) - self._backdrop)
        steps = [step for step in page.get_bboxlog() if step[0] not in ("ignore-text", "stroke-path")]
        self._step_boxes = np.array([box for _, box in steps]).reshape(-1, 4)
        self._is_text = np.array([kind.endswith("text") for kind, _ in steps], dtype=bool)

    def concealed_in(self, at: int) -> Iterator[Raw]:
        """The characters of one span that cannot be seen."""
        span = self._spans[at]
        if span["size"] < _SMALLEST_TYPE or not self._shows_text(span["bbox"]):
            yield from span["chars"]
            return
        colour = pymupdf.sRGB_to_rgb(span["color"])
        if not (self._has_colour(span["bbox"], colour).any() or self._is_painted_over(span["bbox"])):
            return
        for char in span["chars"]:
            box = _core(char)
            is_covered = self._is_painted_over((*centre(box), *centre(box)))
            is_gone = is_covered and (not self._shows_text(box) or self._is_written_over(box, at))
            if is_gone or self._has_colour(box, colour).all():
                yield char

    def _shows_text(self, box: Box) -> bool:
        return bool((self._contrast[self._region(box)] >= _LEAST_CONTRAST).any())

    def _has_colour(self, box: Box, colour: tuple[int, int, int]) -> NDArray[np.bool_]:
        """For each pixel behind a box, whether it has this colour."""
        is_alike = np.abs(self._backdrop[self._region(box)] - colour) < _LEAST_CONTRAST
        return np.asarray(is_alike.all(axis=2))

    def _region(self, box: Box) -> tuple[slice, slice]:
        left, top, right, bottom = (max(int(edge * self._scale), 0) for edge in box)
        return slice(top, bottom + 1), slice(left, right + 1)

    def _is_painted_over(self, box: Box) -> bool:
        """Whether a shape or an image follows some text at this place. It may be transparent."""
        is_text = self._is_text[_touching(self._step_boxes, box)]
        return bool(is_text.any() and not is_text[is_text.argmax() :].all())

    def _is_written_over(self, box: Box, at: int) -> bool:
        """Whether later text stands at this place. The pixels then cannot tell which of the two they show."""
        size = self._spans[at]["size"]
        touching = np.flatnonzero(_touching(self._span_boxes, box))
        later = [self._spans[other] for other in touching if other > at]
        chars = [char for span in later if span["size"] < _WATERMARK_SIZE * size for char in span["chars"]]
        inked = [_core(char, side_margin=0) for char in chars if not char["c"].isspace()]
        return any(covered_share(box, other) > _WRITTEN_OVER for other in inked)


def _drawn(drawing: pymupdf.DisplayList, matrix: pymupdf.Matrix, without_text_in: list[Box]) -> NDArray[np.int16]:
    mupdf = pymupdf.mupdf
    boxes = [mupdf.ll_fz_make_rect(*box) for box in without_text_in]
    drawn = mupdf.fz_new_pixmap_from_display_list_culling_text2(
        drawing.this, pymupdf.JM_matrix_from_py(matrix), mupdf.fz_device_rgb(), 0, boxes
    )
    pixmap = pymupdf.Pixmap(drawn, 0)
    return np.frombuffer(pixmap.samples, np.uint8).reshape(pixmap.height, pixmap.width, 3).astype(np.int16)


def _core(char: Raw, side_margin: float = _MARGIN) -> Box:
    """The part of a character's box that holds its own ink alone. Punctuation may lie at the very top or bottom."""
    box = char["bbox"]
    down = _MARGIN * height_of(box) if char["c"].isalnum() else 0
    return grown(box, -side_margin * width_of(box), -down)


def _touching(boxes: NDArray[np.float64], box: Box) -> NDArray[np.bool_]:
    lefts, tops, rights, bottoms = boxes.T
    left, top, right, bottom = box
    return np.asarray((lefts <= right) & (left <= rights) & (tops <= bottom) & (top <= bottoms))
