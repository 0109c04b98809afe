"""Damage that no network and no threshold is fitted on. It shows how they do on what they have never met."""

import cv2
import numpy as np

from spoiling.regions import a_few_words
from spoiling.ruin import Ruin
from spoiling.scan import Scan


def overprinted(scan: Scan) -> Ruin:
    """Print a few words three times over, each time a little aside."""
    mask, printed = a_few_words(scan), scan.pixels
    for across, down in ((0.4, 0.15), (-0.9, -0.2)):
        shift = round(down * scan.letter), round(across * scan.letter)
        printed = np.minimum(printed, np.roll(scan.pixels, shift, axis=(0, 1)))
    scan.paint(mask, printed)
    return "illegible", mask


def scratched(scan: Scan) -> Ruin:
    """Scrape most of the ink off a few words, in slanting strokes."""
    mask, (width, height) = a_few_words(scan), scan.size
    slant = np.add.outer(np.arange(height) * scan.chance.uniform(0.5, 2), np.arange(width))
    scan.paint(mask & (slant / scan.letter % 0.9 < 0.7), scan.paper)
    return "faded", mask


def in_blocks(scan: Scan) -> Ruin:
    """Leave only the mean of each block, as a damaged JPEG file does."""
    mask, scale = a_few_words(scan), 1 / (0.6 * scan.letter)
    means = cv2.resize(scan.pixels, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    scan.paint(mask, cv2.resize(means, scan.size, interpolation=cv2.INTER_NEAREST))
    return "blurred", mask


def pleated(scan: Scan) -> Ruin:
    """Feed a sheet with a pleat in it, which hides most of one line's height."""
    (_, y), mask, hidden = scan.on_text(), scan.blank(), scan.letters(0.6, 0.8)
    top = max(y - hidden // 2, 0)
    mask[top : top + hidden] = 1
    scan.pixels[top:-hidden] = scan.pixels[top + hidden :]
    scan.pixels[top : top + 2] *= 0.8
    return "folded", mask


LEFT_OUT = (overprinted, scratched, in_blocks, pleated)
