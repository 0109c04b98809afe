"""Telling ink from paper."""

import math
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

Pixels = NDArray[Any]

# Contrast, from 0 to 1, below which a mark may be show-through or pencil.
FAINT = 0.35
_PAPER_NOISE = 0.05
_SURVEY_PIXELS = 1_000_000


def grey(pixels: Pixels) -> Pixels:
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
    if float(np.median(small)) < 100:
        small = cv2.bitwise_not(small)
    dark = cv2.blur(darkness(small), (2, 2))
    for contrast in (0.6, FAINT, 0.2, 0.12, 0.08, _PAPER_NOISE):
        _, _, marks, _ = cv2.connectedComponentsWithStats((dark > 255 * contrast).astype(np.uint8))
        if sum(mark[4] for mark in marks[1:] if _is_writing(mark, size)) >= 30:
            return contrast
    return 0.0


def _is_writing(mark: Pixels, size: tuple[int, int]) -> bool:
    left, top, width, height, area = (int(value) for value in mark)
    x, y = (left + width / 2) / size[0], (top + height / 2) / size[1]
    margin = min(x, y, 1 - x, 1 - y)
    is_hole = margin < 0.1 and 0.7 < width / height < 1.4 and area > 0.7 * width * height
    is_frame = width > 0.95 * size[0] and height > 0.95 * size[1] and area < 0.15 * width * height
    return max(width, height) >= 7 and margin > 0.015 and not is_hole and not is_frame


def strengthen(pixels: Pixels, contrast: float) -> Pixels:
    """A faint page with its marks made dark."""
    dark = cv2.GaussianBlur(darkness(pixels), (3, 3), 0)
    return cv2.bitwise_not(cv2.convertScaleAbs(dark, alpha=min(6.0, 0.6 / contrast)))


def line_contrast(crop: Pixels) -> float:
    low, high = np.percentile(grey(crop), (2, 98))
    return float((high - low) / max(high, 1))


def is_sharp(crop: Pixels) -> bool:
    """A stroke on this side of the sheet has edges; one seen through it is blurred."""
    plain = cv2.GaussianBlur(grey(crop).astype(np.float32), (0, 0), 0.7)
    low, high = np.percentile(plain, (1, 90))
    slope = np.hypot(*np.gradient(plain))
    return bool(high - low > 15 and np.percentile(slope, 98) > 0.2 * (high - low))
