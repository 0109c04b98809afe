"""Masks of the parts of a sheet that damage and wear befall."""

import cv2
import numpy as np

from spoiling.scan import Pixels, Point, Scan, blot_at


def a_part(scan: Scan) -> Pixels:
    """Choose a few words, a patch, a band across the text, or one side of the sheet."""
    chance, (x, y), mask = scan.chance, scan.on_text(), scan.blank()
    shape = chance.choice(["words", "words", "words", "patch", "patch", "band", "side", "end"])
    if shape == "words":
        return a_few_words(scan)
    if shape == "patch":
        return blot_at(scan, (x, y), scan.letters(1.5, 7))
    if shape == "band":
        mask[max(y - scan.letters(0.8, 4), 0) : y + scan.letters(0.8, 4)] = 1
    elif shape == "side":
        mask[:, slice(x, None) if x > scan.size[0] / 2 else slice(x)] = 1
    else:
        mask[slice(y, None) if y > scan.size[1] / 2 else slice(y)] = 1
    return mask


def a_few_words(scan: Scan) -> Pixels:
    """Choose a small oval, oblong or blot on the text."""
    chance, (x, y) = scan.chance, scan.on_text()
    middle = x + round(chance.uniform(-1, 1) * scan.letter), y + round(chance.uniform(-0.3, 0.3) * scan.letter)
    across, down = scan.letters(1, 6), scan.letters(0.8, 2.6)
    slant = chance.choice([0, 0, chance.uniform(-25, 25)])
    shape = chance.choice(["oval", "oblong", "blot"])
    if shape == "oval":
        return cv2.ellipse(scan.blank(), middle, (across, down), slant, 0, 360, 1, cv2.FILLED)
    if shape == "oblong":
        outline = cv2.boxPoints((middle, (2 * across, 2 * down), slant))
        return cv2.fillPoly(scan.blank(), [outline.astype(np.int32)], 1)
    return blot_at(scan, middle, down)


def fold_through(scan: Scan) -> Pixels:
    """Choose the points of a fold that passes through a word. Most folds run along a line of text."""
    chance, (x, y) = scan.chance, scan.on_text()
    angle = chance.choices([0, chance.gauss(0, 0.012), np.pi / 2, chance.uniform(0, np.pi)], [4, 4, 1.2, 0.8])[0]
    reach = chance.choice([max(scan.size), scan.letters(4, 16)])
    steps = np.linspace(-reach, reach, max(round(reach / scan.letter), 3))
    wobble = scan.noise().normal(0, chance.choice([0, 0, 0.08]) * scan.letter, (len(steps), 2))
    y += round(chance.uniform(-0.12, 0.12) * scan.letter)
    return np.stack([x + steps * np.cos(angle), y + steps * np.sin(angle)], axis=1) + wobble


def along(scan: Scan, points: Pixels, thickness: int, shift: Point = (0, 0)) -> Pixels:
    """Give the mask of a stroke through some points."""
    return cv2.polylines(scan.blank(), [(points + shift).round().astype(np.int32)], False, 1, thickness)


def specks(scan: Scan, share: float, size: float) -> Pixels:
    """Give a mask that covers this share of a sheet, in specks of about so many letters' heights."""
    step = max(size * scan.letter, 1)
    cells = scan.noise().random((round(scan.size[1] / step) + 2, round(scan.size[0] / step) + 2), np.float32)
    grain = cv2.resize(cells, scan.size)
    return (grain < np.quantile(grain[::5, ::5], share)).astype(np.uint8)
