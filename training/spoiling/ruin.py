"""Damage that destroys words. Each kind gives its cause, as `lost_print.CAUSES` names it, and a mask of where."""

from collections.abc import Callable

import cv2
import numpy as np

from spoiling.regions import a_few_words, a_part, along, fold_through, specks
from spoiling.scan import Pixels, Scan, blot_at, blurred, corner_of, finger_to

Ruin = tuple[str, Pixels]


def cut(scan: Scan) -> Ruin:
    """Let the sheet run off the glass, through a word. The lid or the table may show where it ends."""
    chance, (width, height) = scan.chance, scan.size
    side = chance.choice([0, 0, 1, 2, 2, 3])  # left, top, right or bottom
    outermost = sorted(scan.words.tolist(), key=lambda box: box[side], reverse=side >= 2)
    word = chance.choice(outermost[: max(len(outermost) // 4, 1)])
    share = chance.uniform(0.42, 0.58) if side % 2 else chance.uniform(0.25, 0.75)
    box = [0, 0, width, height]
    box[side] = int(word[side % 2] + share * (word[side % 2 + 2] - word[side % 2]))
    if min(box[2] - box[0], box[3] - box[1]) < 6 * scan.letter:
        return "cut", scan.blank()
    scan.crop(*box)
    mask, depth = scan.blank(), scan.letters(0.4, 0.4) if side % 2 else scan.letters(1.5, 1.5)
    np.rot90(mask, side)[:, :depth] = 1
    if chance.random() < 0.25:
        margins = [0] * 4
        margins[side] = scan.letters(1, 5)
        scan.pad(*margins, level=chance.choice([20, 60, 255]))
        mask = np.pad(mask, (margins[1::2], margins[::2]))
    return "cut", mask


def out_of_focus(scan: Scan) -> Ruin:
    scan.pixels = blurred(scan.pixels, scan.letter * scan.chance.choice([0.32, 0.35, 0.4, 0.5, 0.7]))
    return "blurred", scan.word_mask()


def _shaken(scan: Scan, length: int) -> Pixels:
    angle = scan.chance.uniform(0, np.pi)
    reach = np.array([np.cos(angle), np.sin(angle)]) * length / 2
    ends = [tuple((length / 2 + side * reach).astype(int).tolist()) for side in (-1, 1)]
    kernel = cv2.line(np.zeros((length + 1, length + 1), np.float32), ends[0], ends[1], 1)
    return cv2.filter2D(scan.pixels, -1, kernel / kernel.sum())


def shaken(scan: Scan) -> Ruin:
    scan.pixels = _shaken(scan, scan.letters(1.1, 2.2))
    return "blurred", scan.word_mask()


def smeared(scan: Scan) -> Ruin:
    mask = a_part(scan)
    smear = (
        blurred(scan.pixels, scan.letters(0.35, 0.6))
        if scan.chance.random() < 0.6
        else _shaken(scan, scan.letters(1.5, 4))
    )
    scan.paint(mask, smear, scan.letter / 2)
    return "blurred", mask


def too_small(scan: Scan) -> Ruin:
    """Scan with too few pixels, and enlarge the result."""
    scale = scan.chance.uniform(2.2, 3.6) / scan.letter
    small = cv2.resize(scan.pixels, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    scan.pixels = cv2.resize(small, scan.size, interpolation=scan.chance.choice([cv2.INTER_LINEAR, cv2.INTER_AREA]))
    return "blurred", scan.word_mask()


def streak(scan: Scan) -> Ruin:
    chance, mask = scan.chance, scan.blank()
    x, y = scan.on_text()
    if chance.random() < 0.75:
        lean = int(chance.choice([0, 0, 0.01, -0.01]) * scan.size[1])
        half = scan.letters(0.28, 1.2)
        ends = [
            (x - lean - half, 0),
            (x - lean + half, 0),
            (x + lean + half, scan.size[1]),
            (x + lean - half, scan.size[1]),
        ]
        cv2.fillPoly(mask, [np.array(ends, np.int32)], 1)
    else:
        mask[max(y - scan.letters(0.1, 0.9), 0) : y + scan.letters(0.5, 1.5)] = 1
    scan.paint(mask, chance.choice([255, 255, 255, scan.paper, 15, 110]))
    return "streak", mask


def glare(scan: Scan) -> Ruin:
    scan.pixels = scan.pixels * scan.chance.uniform(0.6, 0.92)
    radius = scan.letters(1.5, 6)
    axes = int(radius * scan.chance.uniform(1, 2)), radius
    mask = cv2.ellipse(scan.blank(), scan.on_text(), axes, scan.chance.uniform(0, 180), 0, 360, 1, cv2.FILLED)
    scan.paint(mask, 255, radius * scan.chance.uniform(0.1, 0.3))
    return "glare", mask


def folded(scan: Scan) -> Ruin:
    chance, (width, height) = scan.chance, scan.size
    right, low, slope = chance.random() < 0.5, chance.random() < 0.5, chance.choice([1, 1, 0.7, 1.4])
    x, y = (scan.words[:, :2] + scan.words[:, 2:]).T / 2
    reach = np.quantile((width - x if right else x) + (height - y if low else y) / slope, chance.uniform(0.01, 0.1))
    reach = max(reach, scan.letter)
    gone, flap = corner_of(scan, right, low, int(reach) + 2, int(reach * slope) + 2)
    paper = scan.paper
    scan.paint(gone, chance.choice([15, 40, 70, 110, 170, 250]))
    if is_folded := chance.random() < 0.75:  # or else it is torn off
        scan.paint(cv2.dilate(flap, np.ones((5, 5), np.uint8)), paper * chance.uniform(0.4, 0.85))
        scan.paint(flap, paper - chance.uniform(0, 20))
    return "folded", gone | flap * is_folded


def dog_ear_on_text(scan: Scan) -> Ruin:
    """Fold a corner of a sheet with narrow margins. Only that corner is kept, which saves time."""
    left, top = scan.words[:, :2].min(axis=0).astype(int) - (scan.letters(1, 5), scan.letters(1, 5))
    scan.crop(left, top, left + scan.letters(45, 45), top + scan.letters(35, 35))
    if not len(scan.words):
        return "folded", scan.blank()
    nearest = float((scan.words[:, 0] + scan.words[:, 3]).min())
    reach = max(round(nearest / 2), 0) + scan.letters(1, 6)
    gone, flap = corner_of(scan, False, False, reach, round(reach * scan.chance.uniform(0.8, 1.25)))
    paper = scan.paper
    scan.paint(gone, scan.chance.choice([15, 50, 70, 150, 250]))
    scan.paint(cv2.dilate(flap, np.ones((3, 3), np.uint8)), paper * scan.chance.choice([0.5, 0.8, 0.92]))
    scan.paint(flap, paper - scan.chance.uniform(5, 25))
    return "folded", gone | flap


def thin_streak(scan: Scan) -> Ruin:
    """Take half of each letter in one column. What is left of an 8 may be a 3."""
    (x, _), mask = scan.on_text(), scan.blank()
    mask[:, x : x + scan.letters(0.3, 0.55)] = 1
    scan.paint(mask, scan.chance.choice([255, 255, scan.paper, 20]), 0.4)
    return "streak", cv2.dilate(mask, np.ones((1, scan.letters(0.5, 0.5)), np.uint8))


def finger(scan: Scan) -> Ruin:
    mask = finger_to(scan, scan.on_text(), scan.letters(4, 9))
    shading = blurred(mask.astype(np.float32), scan.letter * 2)
    scan.paint(mask, scan.chance.uniform(50, 190) * (0.6 + 0.4 * shading), scan.letter * scan.chance.uniform(0.05, 0.4))
    return "covered", mask


def blotted(scan: Scan) -> Ruin:
    """Spill ink, burn a hole or paint over a few words. A trace of the print may be left."""
    chance = scan.chance
    mask = a_few_words(scan) if chance.random() < 0.6 else blot_at(scan, scan.on_text(), scan.letters(1, 5))
    level = chance.choice([chance.uniform(0, 60), chance.uniform(0, 60), chance.uniform(60, 220)])
    trace = chance.choice([0, 0, chance.uniform(0, 0.06)]) * (scan.paper - scan.pixels)
    scan.paint(mask, level - trace, chance.choice([0.5, 0.7, scan.letter * chance.uniform(0.1, 0.4)]))
    return "covered", mask


def covered(scan: Scan) -> Ruin:
    """Stick a note or tape on the text."""
    chance = scan.chance
    outline = cv2.boxPoints((scan.on_text(), (scan.letters(4, 22), scan.letters(2, 14)), chance.uniform(-20, 20)))
    mask = cv2.fillPoly(scan.blank(), [outline.astype(np.int32)], 1)
    level = scan.paper * chance.choice([0.55, 0.75, 0.85, 0.93, 1])
    scan.paint(cv2.dilate(mask, np.ones((5, 5), np.uint8)), level * chance.uniform(0.6, 1))
    scan.paint(mask, level)
    return "covered", mask


def _paled(scan: Scan, strength: float) -> Pixels:
    """Give the sheet with this share of its ink left."""
    chance = scan.chance
    paper = blurred(cv2.dilate(scan.pixels, np.ones((int(scan.letter) | 1,) * 2, np.uint8)), scan.letter)
    paper = chance.choice([paper, scan.paper])
    grain = scan.noise().standard_normal(scan.pixels.shape, np.float32) * chance.choice([0, 0, 1.5, 4])
    return paper - (paper - blurred(scan.pixels, scan.letter * chance.uniform(0.02, 0.2))) * strength + grain


def washed_out(scan: Scan) -> Ruin:
    mask = a_part(scan)
    softness = scan.letter * scan.chance.triangular(0.05, 1, 0.2)
    wider = cv2.dilate(mask, np.ones((round(2 * softness) | 1,) * 2, np.uint8))
    scan.paint(wider, _paled(scan, scan.chance.uniform(0.015, 0.11)), softness)
    return "faded", mask


def erased(scan: Scan) -> Ruin:
    """Leave nothing of a few words, so that only the letters around them tell."""
    mask = a_few_words(scan)
    scan.paint(mask, scan.chance.choice([scan.paper, _paled(scan, 0)]), scan.letter * scan.chance.uniform(0.03, 0.5))
    return "faded", mask


def worn_through(scan: Scan) -> Ruin:
    """Wear the print off along a fold. The tips of tall letters, some crumbs and the crease may stay."""
    chance, fold = scan.chance, fold_through(scan)
    mask = along(scan, fold, scan.letters(0.55, 1.5))
    worn = mask & specks(scan, chance.uniform(0.75, 0.95), chance.uniform(0.05, 0.3)) if chance.random() < 0.4 else mask
    rest = chance.choice([scan.paper, scan.paper, 255, _paled(scan, chance.uniform(0, 0.15))])
    scan.paint(worn, rest, scan.letter * chance.uniform(0.03, 0.16))
    if chance.random() < 0.4:
        crease = along(scan, fold, scan.letters(0.05, 0.25), (0, round(chance.gauss(0, 0.25) * scan.letter)))
        scan.paint(crease, scan.pixels * chance.uniform(0.5, 0.92), scan.letter * chance.uniform(0.04, 0.15))
    return "illegible", mask


def wetted(scan: Scan) -> Ruin:
    """Ink that has run is both soft and pale, as what shows through a sheet is."""
    mask = a_part(scan)
    run = blurred(_paled(scan, scan.chance.uniform(0.15, 0.8)), scan.letters(0.3, 0.55))
    scan.paint(mask, run, scan.letter * scan.chance.uniform(0.1, 0.8))
    return "faded", mask


def broken_up(scan: Scan) -> Ruin:
    """Leave only crumbs, as a black-and-white scan does of pale print."""
    mask = a_part(scan) if scan.chance.random() < 0.8 else scan.word_mask()
    is_lost = specks(scan, scan.chance.uniform(0.78, 0.93), scan.chance.uniform(0.08, 0.25))
    scan.paint(is_lost & cv2.dilate(mask, np.ones((int(scan.letter),) * 2, np.uint8)), scan.paper, 0.4)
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


def scribbled_out(scan: Scan) -> Ruin:
    """Strike a few words out with a pen, until they cannot be read."""
    (x, y), half = scan.on_text(), scan.letters(2, 5)
    noise, strokes = scan.noise(), round(8 * half / scan.letter)
    across = np.linspace(x - half, x + half, strokes) + noise.normal(0, scan.letter / 3, strokes)
    down = y + scan.letter * np.resize([-0.8, 0.8], strokes) * noise.uniform(0.7, 1.2, strokes)
    mask = along(scan, np.stack([across, down], axis=1), scan.letters(0.14, 0.35))
    scan.paint(mask, scan.chance.uniform(20, 70))
    return "covered", mask


def slipped(scan: Scan) -> Ruin:
    """Stop the sheet in the feeder, so that one row of pixels is drawn out over a line."""
    (_, y), mask = scan.on_text(), scan.blank()
    top, bottom = max(y - scan.letters(0.2, 0.4), 0), y + scan.letters(0.8, 2.5)
    scan.pixels[top:bottom] = scan.pixels[top]
    mask[top:bottom] = 1
    return "streak", mask


def mouldy(scan: Scan) -> Ruin:
    """Grow dark spots over a few words."""
    mask = a_few_words(scan)
    scan.paint(
        mask & specks(scan, scan.chance.uniform(0.55, 0.8), scan.chance.uniform(0.15, 0.5)),
        scan.chance.uniform(10, 110),
    )
    return "covered", mask


def jumbled(scan: Scan) -> Ruin:
    """Crumple a place so hard that its letters fall apart."""
    mask, (width, height) = a_few_words(scan), scan.size
    cells = scan.noise().normal(
        0, 0.4 * scan.letter, (round(3 * height / scan.letter), round(3 * width / scan.letter), 2)
    )
    places = np.stack(np.meshgrid(np.arange(width), np.arange(height)), axis=2) + cv2.resize(cells, scan.size)
    moved = cv2.remap(scan.pixels, places.astype(np.float32), None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    scan.paint(mask, moved)
    return "illegible", mask


def grained_over(scan: Scan) -> Ruin:
    """Drown a place in coarse noise, as toner or dirt does."""
    chance, mask, (width, height) = scan.chance, a_part(scan), scan.size
    step = max(chance.uniform(0.08, 0.4) * scan.letter, 1)
    cells = scan.noise().random((round(height / step) + 2, round(width / step) + 2), np.float32)
    grain = cv2.resize(cells, scan.size) * chance.uniform(150, 330)
    scan.paint(mask, np.minimum(scan.pixels * 0.15 + grain * 0.85, scan.paper), scan.letter * chance.uniform(0.03, 0.3))
    return "covered", mask


# Each with how often it is chosen.
RUINS: dict[Callable[[Scan], Ruin], float] = {
    cut: 3,
    out_of_focus: 1,
    shaken: 0.4,
    too_small: 1,
    smeared: 1.3,
    wetted: 1.3,
    washed_out: 3.5,
    erased: 1.5,
    worn_through: 4.5,
    broken_up: 1.3,
    streak: 2.5,
    thin_streak: 2,
    dog_ear_on_text: 2,
    glare: 1.2,
    folded: 1.3,
    finger: 0.5,
    blotted: 2.8,
    covered: 1,
    stamped_over: 0.6,
    scribbled_out: 1.5,
    slipped: 1.2,
    mouldy: 1.5,
    jumbled: 1.2,
    grained_over: 0.6,
}
