"""Damage that destroys words. Each gives the concern that it should raise, and a mask of where, or None for all."""

from collections.abc import Callable

import cv2
import numpy as np

from scanward.daemon.model.page import Concern
from spoiling.scan import Pixels, Scan, blot_at, blurred, corner_of, finger_to

Ruin = tuple[Concern, Pixels | None]


def cut(scan: Scan) -> Ruin:
    """The sheet ran off the glass. The lid or the table may show where it ends."""
    chance, (width, height) = scan.chance, scan.size
    concern: Concern = chance.choice(["cut_left", "cut_right", "cut_left", "cut_right", "cut_top", "cut_bottom"])
    left, _, right, _ = scan.words.T
    row = chance.choice(sorted(scan.words.tolist(), key=lambda box: box[1] * (1 if concern == "cut_top" else -1))[:25])
    through = int(row[1] + (row[3] - row[1]) * chance.uniform(0.42, 0.58))
    inset = scan.letters(1.3, 7)
    boxes = {
        "cut_left": (int(np.quantile(left, 0.08)) + inset, 0, width, height),
        "cut_right": (0, 0, int(np.quantile(right, 0.92)) - inset, height),
        "cut_top": (0, through, width, height),
        "cut_bottom": (0, 0, width, through),
    }
    scan.crop(*boxes[concern])
    if chance.random() < 0.2:
        margins = [
            scan.letters(1, 5) * (concern == side) for side in ("cut_left", "cut_top", "cut_right", "cut_bottom")
        ]
        scan.pad(*margins, level=chance.choice([20, 60, 255]))
    return concern, None


def out_of_focus(scan: Scan) -> Ruin:
    scan.pixels = blurred(scan.pixels, scan.letter * scan.chance.choice([0.32, 0.35, 0.4, 0.5, 0.7]))
    return "blurred", None


def _shaken(scan: Scan, length: int) -> Pixels:
    angle = scan.chance.uniform(0, np.pi)
    reach = np.array([np.cos(angle), np.sin(angle)]) * length / 2
    ends = [tuple((length / 2 + side * reach).astype(int).tolist()) for side in (-1, 1)]
    kernel = cv2.line(np.zeros((length + 1, length + 1), np.float32), ends[0], ends[1], 1)
    return cv2.filter2D(scan.pixels, -1, kernel / kernel.sum())


def shaken(scan: Scan) -> Ruin:
    scan.pixels = _shaken(scan, scan.letters(1.1, 2.2))
    return "blurred", None


def _part(scan: Scan) -> Pixels:
    """A patch on the text, a band across it, or one side of the sheet."""
    x, y = scan.on_text()
    mask, shape = scan.blank(), scan.chance.choice(["patch", "band", "side", "end"])
    if shape == "patch":
        return blot_at(scan, (x, y), scan.letters(2.5, 8))
    if shape == "band":
        mask[max(y - scan.letters(1.2, 4), 0) : y + scan.letters(1.2, 4)] = 1
    elif shape == "side":
        mask[:, slice(x, None) if x > scan.size[0] / 2 else slice(x)] = 1
    else:
        mask[slice(y, None) if y > scan.size[1] / 2 else slice(y)] = 1
    return mask


def smeared(scan: Scan) -> Ruin:
    mask = _part(scan)
    smear = (
        blurred(scan.pixels, scan.letters(0.35, 0.6))
        if scan.chance.random() < 0.6
        else _shaken(scan, scan.letters(1.5, 4))
    )
    scan.paint(mask, smear, scan.letter / 2)
    return "blurred", mask


def too_small(scan: Scan) -> Ruin:
    scale = scan.chance.uniform(2.2, 3.6) / scan.letter
    scan.resize(scale)
    if scan.chance.random() < 0.25:
        scan.resize(0.7 / scale)
        return "blurred", None
    return "too_small", None


def streak(scan: Scan) -> Ruin:
    chance, mask = scan.chance, scan.blank()
    x, y = scan.on_text()
    if chance.random() < 0.75:
        lean = int(chance.choice([0, 0, 0.01, -0.01]) * scan.size[1])
        half = scan.letters(0.45, 1.4)
        ends = [
            (x - lean - half, 0),
            (x - lean + half, 0),
            (x + lean + half, scan.size[1]),
            (x + lean - half, scan.size[1]),
        ]
        cv2.fillPoly(mask, [np.array(ends, np.int32)], 1)
    else:
        mask[max(y - scan.letters(0.1, 0.9), 0) : y + scan.letters(0.5, 1.5)] = 1
    scan.paint(mask, chance.choice([255, 255, scan.paper, 15, 15, 110]))
    return "streak", mask


def glare(scan: Scan) -> Ruin:
    scan.pixels = scan.pixels * scan.chance.uniform(0.6, 0.92)
    radius = scan.letters(2.5, 7)
    axes = int(radius * scan.chance.uniform(1, 2)), radius
    mask = cv2.ellipse(scan.blank(), scan.on_text(), axes, scan.chance.uniform(0, 180), 0, 360, 1, cv2.FILLED)
    scan.paint(mask, 255, radius * scan.chance.uniform(0.1, 0.3))
    return "glare", mask


def folded(scan: Scan) -> Ruin:
    chance, (width, height) = scan.chance, scan.size
    right, low, slope = chance.random() < 0.5, chance.random() < 0.5, chance.choice([1, 1, 0.7, 1.4])
    x, y = (scan.words[:, :2] + scan.words[:, 2:]).T / 2
    reach = np.quantile((width - x if right else x) + (height - y if low else y) / slope, chance.uniform(0.01, 0.1))
    gone, flap = corner_of(scan, right, low, int(reach) + 2, int(reach * slope) + 2)
    paper = scan.paper
    scan.paint(gone, chance.choice([15, 40, 70, 110, 170, 250]))
    if is_folded := chance.random() < 0.75:  # or else it is torn off
        scan.paint(cv2.dilate(flap, np.ones((5, 5), np.uint8)), paper * chance.uniform(0.4, 0.85))
        scan.paint(flap, paper - chance.uniform(0, 20))
    return "folded", gone | flap * is_folded


def finger(scan: Scan) -> Ruin:
    mask = finger_to(scan, scan.on_text(), scan.letters(4, 9))
    shading = blurred(mask.astype(np.float32), scan.letter * 2)
    scan.paint(mask, scan.chance.uniform(50, 190) * (0.6 + 0.4 * shading), scan.letter * scan.chance.uniform(0.05, 0.4))
    return "covered", mask


def covered(scan: Scan) -> Ruin:
    """By a blot, a hole, a sticky note or tape."""
    chance, (x, y) = scan.chance, scan.on_text()
    if chance.random() < 0.55:
        mask = blot_at(scan, (x, y), scan.letters(1.3, 5))
        scan.paint(mask, chance.choice([10, 30, 60, 110]), chance.choice([0.7, scan.letter / 4]))
        return "covered", mask
    outline = cv2.boxPoints(((x, y), (scan.letters(6, 22), scan.letters(3, 14)), chance.uniform(-20, 20)))
    mask = cv2.fillPoly(scan.blank(), [outline.astype(np.int32)], 1)
    level = scan.paper * chance.choice([0.55, 0.75, 0.85, 0.93, 1])
    scan.paint(cv2.dilate(mask, np.ones((5, 5), np.uint8)), level * chance.uniform(0.6, 0.95))
    scan.paint(mask, level)
    return "covered", mask


def _paled(scan: Scan, strength: float) -> Pixels:
    paper = blurred(cv2.dilate(scan.pixels, np.ones((int(scan.letter) | 1,) * 2, np.uint8)), scan.letter)
    grain = scan.noise().normal(0, 1.5, scan.pixels.shape)
    return paper - (paper - blurred(scan.pixels, scan.letter * 0.13)) * strength + grain


def washed_out(scan: Scan) -> Ruin:
    mask = _part(scan)
    scan.paint(mask, _paled(scan, scan.chance.uniform(0.02, 0.09)), scan.letter * scan.chance.uniform(0.2, 1.2))
    return "faded", mask


def wetted(scan: Scan) -> Ruin:
    """Ink that has run is both soft and pale, as what shows through a sheet is."""
    mask = _part(scan)
    run = blurred(_paled(scan, scan.chance.uniform(0.15, 0.8)), scan.letters(0.3, 0.55))
    scan.paint(mask, run, scan.letter * scan.chance.uniform(0.1, 0.8))
    return "faded", mask


def broken_up(scan: Scan) -> Ruin:
    """As a black-and-white scan leaves of pale print."""
    mask = _part(scan) if scan.chance.random() < 0.6 else None
    grain = blurred(scan.noise().random(scan.pixels.shape, np.float32), scan.letter * 0.09)
    is_lost = (grain < np.quantile(grain[::4, ::4], scan.chance.uniform(0.78, 0.92))).astype(np.uint8)
    scan.paint(is_lost if mask is None else is_lost & mask, scan.paper, 0.4)
    return "faded", mask


def stamped_over(scan: Scan) -> Ruin:
    mask, (x, y), size = scan.blank(), scan.on_text(), scan.letter / scan.chance.uniform(9, 15)
    for row in range(scan.chance.randint(2, 4)):
        place = x - scan.letters(4, 6), y + int((row - 0.6) * 26 * size)
        cv2.putText(
            mask,
            "".join(scan.chance.choices("RECIVDPAB0248", k=8)),
            place,
            cv2.FONT_HERSHEY_SIMPLEX,
            size,
            1,
            scan.letters(0.35, 0.5),
        )
    scan.paint(mask, np.minimum(scan.pixels, scan.chance.uniform(20, 70)))
    return "covered", cv2.dilate(mask, np.ones((int(scan.letter),) * 2, np.uint8))


# Each with how often it is chosen.
RUINS: dict[Callable[[Scan], Ruin], float] = {
    cut: 5,
    out_of_focus: 1.3,
    shaken: 0.8,
    smeared: 1.5,
    wetted: 2,
    too_small: 1.2,
    streak: 4,
}
RUINS |= {glare: 2.2, folded: 2.8, finger: 1.3, covered: 2.2, washed_out: 2.2, broken_up: 1.3, stamped_over: 0.8}
