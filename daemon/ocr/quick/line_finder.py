"""Finding a page's lines: quickly by a small network, which `training/lines.py` makes, or thoroughly by PP-OCRv6."""

import math
from pathlib import Path

import cv2
import numpy as np

from scanward.daemon.ocr.pixels import scaled
from scanward.daemon.ocr.quick import networks
from scanward.daemon.ocr.quick.boxes import boxes_in
from scanward.daemon.ocr.quick.ink import Pixels, grey
from scanward.daemon.ocr.quick.page_image import PageImage
from scanward.daemon.ocr.sessions import session_of

WEIGHTS = Path(__file__).with_name("lines.onnx")
_USUAL_PIXELS = 1_200_000
_MOST_PIXELS = 5_000_000
_SHORTEST_SIDE = 640
_MOST_ENLARGEMENT = 1.5
# The networks take sides that are multiples of this.
_STEP = 32
# In line heights: the least and most height of a letter, and its least and most width.
_LETTER_HEIGHTS = (0.3, 1.2)
_LETTER_WIDTHS = (0.15, 3)
# To see which letters they hold, lines are drawn on an image that is this many times smaller than the page.
_SHRINKING = 4


def find_lines(pixels: Pixels, *, is_thorough: bool = False) -> list[Pixels]:
    """Give the corners of each line, in pixels, clockwise from the top left. A thorough search asks only PP-OCRv6."""
    page = at_finding_size(pixels)
    return boxes_in(teachers_map(page) if is_thorough else _small_map(page), pixels.shape[1], pixels.shape[0])


def text_map(pixels: Pixels) -> Pixels:
    """Tell how likely each place of a photo is to lie on the middle of a line, at the size for finding lines."""
    return teachers_map(at_finding_size(grey(pixels)))


def stray_share(image: PageImage, lines: list[Pixels]) -> float:
    """Measure the share of a page's marks of a letter's size that lie in none of some lines."""
    if not lines:
        return 1.0
    line_height = float(np.median([min(networks.extent(corners)) for corners in lines]))
    left, top, width, height = image.outlines.boxes[~image.outlines.is_a_hole].T
    is_a_letter = (_LETTER_HEIGHTS[0] * line_height < height) & (height < _LETTER_HEIGHTS[1] * line_height)
    is_a_letter &= (_LETTER_WIDTHS[0] * line_height < width) & (width < _LETTER_WIDTHS[1] * line_height)
    is_in_a_line = np.zeros((image.height // _SHRINKING + 1, image.width // _SHRINKING + 1), np.uint8)
    for corners in lines:
        cv2.fillConvexPoly(is_in_a_line, (corners / _SHRINKING).astype(np.int32), 1)
    held = is_in_a_line[(top + height // 2) // _SHRINKING, (left + width // 2) // _SHRINKING][is_a_letter]
    return 1 - float(held.mean()) if len(held) else 0.0


def at_finding_size(page: Pixels) -> Pixels:
    """Scale a grey page to the size at which lines are looked for."""
    height, width = page.shape
    scale = max(math.sqrt(_USUAL_PIXELS / (width * height)), _SHORTEST_SIDE / min(width, height))
    scale = min(scale, _MOST_ENLARGEMENT, math.sqrt(_MOST_PIXELS / (width * height)))
    across, down = (max(round(side * scale / _STEP), 1) * _STEP for side in (width, height))
    return scaled(page, across, down)


def _small_map(page: Pixels) -> Pixels:
    """Give the small finder's map of a page that is at the size for finding lines."""
    likelihoods: Pixels = session_of(WEIGHTS).run(None, {"x": page[None, None] / np.float32(127.5) - 1})[0][0, 0]
    return likelihoods


def teachers_map(page: Pixels) -> Pixels:
    """Give PP-OCRv6's map of a page that is at the size for finding lines."""
    likelihoods: Pixels = networks.run("det", page)[0, 0]
    return likelihoods
