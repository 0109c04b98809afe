"""Marks that make a scan look worse and destroy nothing."""

from collections.abc import Callable

import cv2
import numpy as np

from spoiling.regions import a_part, along, fold_through, specks
from spoiling.scan import Scan, blot_at, blurred, corner_of, finger_to


def _margins(scan: Scan, least: float, most: float) -> None:
    scan.pad(*(scan.letters(least, most) for _ in range(4)), level=scan.paper)


def askew(scan: Scan) -> None:
    scan.pad(*[max(scan.size) // 22] * 4, level=scan.paper)
    turn = cv2.getRotationMatrix2D((scan.size[0] / 2, scan.size[1] / 2), scan.chance.uniform(-4.5, 4.5), 1)
    scan.pixels = cv2.warpAffine(
        scan.pixels, turn, scan.size, borderValue=scan.chance.choice([scan.paper, scan.paper, 255, 30])
    )
    middles = (scan.words[:, :2] + scan.words[:, 2:]) / 2
    scan.words = scan.words + np.tile(middles @ turn[:, :2].T + turn[:, 2] - middles, 2)


def shaded(scan: Scan) -> None:
    across, down = (np.linspace(*scan.chance.sample([1, scan.chance.uniform(0.55, 1)], 2), side) for side in scan.size)
    scan.pixels = (scan.pixels * np.sqrt(across[None] ** 2 * down[:, None])).astype(np.float32)


def shadow(scan: Scan) -> None:
    mask = blot_at(scan, scan.on_text(), scan.letters(4, 20))
    scan.paint(mask, scan.pixels * scan.chance.uniform(0.55, 0.85), scan.letter * scan.chance.uniform(0.1, 2))


def bordered(scan: Scan) -> None:
    _margins(scan, 0.7, 3)
    scan.pad(
        *(scan.letters(0.5, 6) * (scan.chance.random() < 0.75) for _ in range(4)),
        level=scan.chance.choice([10, 30, 90, 170]),
    )


def torn_off(scan: Scan) -> None:
    """Give a receipt the toothed end that a till leaves, against the lid."""
    chance, depth, tooth = scan.chance, scan.letters(1, 4), scan.letters(0.3, 1.2)
    is_at_the_top = chance.random() < 0.6
    room = depth + scan.letters(0.5, 2)
    scan.pad(0, room if is_at_the_top else 0, 0, 0 if is_at_the_top else room, scan.paper)
    across = np.arange(scan.size[0])
    teeth = np.abs(across % tooth - tooth / 2) * chance.uniform(0.5, 1.5) + scan.noise().normal(0, 0.7, len(across))
    mask = (np.arange(scan.size[1])[:, None] < chance.uniform(0.1, 0.8) * depth + teeth).astype(np.uint8)
    scan.paint(mask if is_at_the_top else mask[::-1], chance.choice([10, 40, 120, 200, 255]))


def panelled(scan: Scan) -> None:
    """Shade a form's panels and bars, behind the text or beside it."""
    for _ in range(scan.chance.randint(1, 3)):
        left, top, _, bottom = scan.chance.choice(scan.words.astype(int).tolist())
        edge = left - scan.letters(0.2, 1)
        sides = scan.chance.choice([(0, edge), (edge, scan.size[0]), (0, scan.size[0])])
        ends = scan.chance.choice([(top, bottom), (0, top), (bottom, scan.size[1]), (0, scan.size[1])])
        mask = cv2.rectangle(scan.blank(), (sides[0], ends[0]), (sides[1], ends[1]), 1, cv2.FILLED)
        scan.paint(mask, scan.pixels * scan.chance.uniform(0.78, 0.96), 0.4)


def creased(scan: Scan) -> None:
    for _ in range(scan.chance.randint(1, 3)):
        (x, y), (width, height), lean = scan.on_text(), scan.size, scan.letters(0, 2)
        ends = (
            ((0, y - lean), (width, y + lean)) if scan.chance.random() < 0.65 else ((x - lean, 0), (x + lean, height))
        )
        mask = cv2.line(scan.blank(), *ends, 1, scan.letters(0.05, 0.25))
        scan.paint(mask, scan.pixels * scan.chance.uniform(0.45, 0.85), scan.letter * 0.08)


def hairline(scan: Scan) -> None:
    mask, (x, _) = scan.blank(), scan.on_text()
    mask[:, x : x + scan.letters(0.03, 0.08)] = 1
    scan.paint(mask, scan.chance.choice([40, 120, 255]), 0.4)


def punched(scan: Scan) -> None:
    radius = scan.letters(1, 1.8)
    scan.pad(4 * radius, 0, 0, 0, scan.paper)
    for share in (0.35, 0.65):
        scan.paint(cv2.circle(scan.blank(), (2 * radius, int(share * scan.size[1])), radius, 1, cv2.FILLED), 25)


def dog_eared(scan: Scan) -> None:
    _margins(scan, 2, 7)
    reach = scan.letters(4, 12)
    gone, flap = corner_of(scan, scan.chance.random() < 0.5, scan.chance.random() < 0.5, reach, reach)
    if not scan.lost_under(cv2.dilate(gone | flap, np.ones((int(2 * scan.letter),) * 2, np.uint8))):
        paper = scan.paper
        scan.paint(gone, scan.chance.choice([15, 70, 150]))
        scan.paint(flap, paper - 12)


def held(scan: Scan) -> None:
    thickness = scan.letters(4, 8)
    scan.pad(thickness + scan.letters(2, 4), 0, 0, 0, scan.paper)
    scan.paint(
        finger_to(scan, (thickness // 3, scan.on_text()[1]), thickness), scan.chance.uniform(60, 170), scan.letter / 5
    )


def soft(scan: Scan) -> None:
    scan.pixels = blurred(scan.pixels, scan.letter * scan.chance.uniform(0.04, 0.13))


def coarse(scan: Scan) -> None:
    scale = min(scan.chance.uniform(7, 12) / scan.letter, 1)
    scan.pixels = cv2.resize(cv2.resize(scan.pixels, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA), scan.size)


def grainy(scan: Scan) -> None:
    noise = scan.noise()
    scan.pixels = (scan.pixels + noise.normal(0, scan.chance.uniform(3, 14), scan.pixels.shape)).astype(np.float32)
    scan.pixels[noise.random(scan.pixels.shape) < scan.chance.choice([0, 0.0005, 0.003])] = 30


def pale(scan: Scan) -> None:
    paper = scan.paper * scan.chance.uniform(0.8, 1)
    scan.pixels = paper - (scan.paper - scan.pixels) * scan.chance.uniform(0.3, 0.7)


def paler_in_part(scan: Scan) -> None:
    paler = scan.paper - (scan.paper - scan.pixels) * scan.chance.uniform(0.4, 0.8)
    scan.paint(a_part(scan), paler, scan.letter * scan.chance.uniform(0.1, 1.5))


def black_and_white(scan: Scan) -> None:
    darkest = float(np.quantile(scan.pixels[::2, ::2], 0.01))
    if darkest < 0.5 * scan.paper:
        level = darkest + (scan.paper - darkest) * scan.chance.uniform(0.6, 0.75)
        scan.pixels = (scan.pixels > level) * np.float32(255)


def cracked(scan: Scan) -> None:
    """Crack the ink along a fold, too finely to take a letter."""
    crack = along(scan, fold_through(scan), scan.letters(0.03, 0.1))
    scan.paint(crack, scan.paper, 0.5)


def pitted(scan: Scan) -> None:
    scan.paint(specks(scan, scan.chance.uniform(0.05, 0.2), 0.08), scan.paper, 0.5)


def ruled(scan: Scan) -> None:
    """Draw a form's or a table's lines, whole or dashed, between the words."""
    chance, mask, (width, height) = scan.chance, scan.blank(), scan.size
    thickness = scan.letters(0.04, 0.2)
    for left, _, _, bottom in chance.choices(scan.words.astype(int).tolist(), k=chance.randint(1, 6)):
        cv2.line(mask, (chance.choice([0, left]), bottom), (width, bottom), 1, thickness)
        if chance.random() < 0.3:
            cv2.line(mask, (left - scan.letters(0.3, 1), 0), (left - scan.letters(0.5, 0.5), height), 1, thickness)
    if chance.random() < 0.3:
        dash = scan.letters(0.15, 0.8)
        mask[:, np.arange(width) // dash % 2 == 0] = 0
    scan.paint(mask & (1 - scan.word_mask()), np.minimum(scan.pixels, chance.choice([0, 0, 120, 210])), 0.4)


def watermarked(scan: Scan) -> None:
    """Print large pale letters behind the text, or a thin stamp over it."""
    chance, is_a_stamp = scan.chance, scan.chance.random() < 0.4
    size = scan.letter / 22 * (chance.uniform(1.3, 2.5) if is_a_stamp else chance.uniform(4, 10))
    thickness = scan.letters(0.08, 0.15) if is_a_stamp else scan.letters(0.4, 1.2)
    text = "".join(chance.choices("COPYSAMPLEDRAFT0123", k=6))
    mask = cv2.putText(scan.blank(), text, scan.on_text(), cv2.FONT_HERSHEY_DUPLEX, size, 1, thickness)
    turn = cv2.getRotationMatrix2D(scan.on_text(), chance.choice([0, 10, 35, 45]), 1)
    level = chance.uniform(0.45, 0.7) if is_a_stamp else chance.uniform(0.72, 0.95)
    scan.paint(cv2.warpAffine(mask, turn, scan.size), scan.pixels * level)


def spotted(scan: Scan) -> None:
    """Drop a blot where nothing is written."""
    radius = scan.letters(0.3, 2.5)
    if middle := scan.off_text(2 * radius + scan.letters(1, 2)):
        scan.paint(
            blot_at(scan, middle, radius), scan.chance.uniform(0, 200), scan.letter * scan.chance.uniform(0.03, 0.3)
        )


def highlighted(scan: Scan) -> None:
    """By a marker, or as a form's shaded row."""
    left, top, right, bottom = scan.chance.choice(scan.words.astype(int).tolist())
    span = (0, scan.size[0]) if scan.chance.random() < 0.5 else (left, right + scan.letters(0, 12))
    mask = cv2.rectangle(scan.blank(), (span[0], top), (span[1], bottom), 1, cv2.FILLED)
    scan.paint(mask, scan.pixels * scan.chance.uniform(0.65, 0.9))


def on_a_dark_bar(scan: Scan) -> None:
    """A heading in white on dark."""
    _, top, _, bottom = scan.chance.choice(scan.words.astype(int).tolist())
    level = (scan.words[:, 1] < bottom) & (scan.words[:, 3] > top)
    left, top = scan.words[level, :2].min(axis=0).astype(int) - (scan.letters(0.5, 3), 0)
    right, bottom = scan.words[level, 2:].max(axis=0).astype(int) + np.array([scan.letters(0.5, 9), 0])
    mask = cv2.rectangle(scan.blank(), (left, top), (right, bottom), 1, cv2.FILLED)
    scan.paint(mask, np.clip(scan.paper - scan.pixels + scan.chance.uniform(10, 80), 0, 255), 0.4)


def stained(scan: Scan) -> None:
    ring = cv2.circle(
        scan.blank(), scan.on_text(), scan.letters(5, 14), 1, scan.chance.choice([cv2.FILLED, scan.letters(0.3, 1)])
    )
    scan.paint(ring, scan.pixels * scan.chance.uniform(0.7, 0.9), scan.letter / 5)


def decorated(scan: Scan) -> None:
    """With a logo, a picture or a code where nothing is written."""
    room = scan.letters(2, 7)
    scan.pad(0, *scan.chance.sample([0, 3 * room], 2)[:1], 0, room, scan.paper)
    if not (middle := scan.off_text(room + scan.letters(0.3, 1))):
        return
    square = cv2.rectangle(
        scan.blank(), (middle[0] - room, middle[1] - room), (middle[0] + room, middle[1] + room), 1, cv2.FILLED
    )
    disc = cv2.circle(scan.blank(), middle, room, 1, cv2.FILLED)
    cells = scan.noise().random(
        (scan.size[1] // scan.letters(0.3, 1.5) + 1, scan.size[0] // scan.letters(0.3, 1.5) + 1), np.float32
    )
    code, picture = cv2.resize(cells.round(), scan.size, interpolation=cv2.INTER_NEAREST), cv2.resize(cells, scan.size)
    scan.paint(
        scan.chance.choice([square, disc]),
        scan.chance.choice([255 * code, 220 * picture, scan.chance.uniform(10, 200)]),
    )


def signed(scan: Scan) -> None:
    x, y = scan.off_text(scan.letters(1, 3)) or scan.on_text()
    steps = np.linspace(0, scan.chance.uniform(12, 40), 200)
    points = np.stack(
        [
            x + scan.letter * (steps / 3.5 + np.cos(steps) - 4),
            y + scan.letter * np.sin(steps) * (1.3 + np.sin(steps / 2.7)),
        ],
        axis=1,
    )
    mask = cv2.polylines(scan.blank(), [points.astype(np.int32)], False, 1, scan.letters(0.05, 0.12))
    scan.paint(mask, np.minimum(scan.pixels, scan.chance.uniform(30, 120)))


def showing_through(scan: Scan) -> None:
    back = blurred(np.roll(scan.pixels[:, ::-1], scan.letters(1, 9), axis=0), scan.letter * 0.12)
    scan.pixels = scan.pixels * (1 - scan.chance.uniform(0.04, 0.16) * np.clip(1 - back / scan.paper, 0, 1))


def cropped_close(scan: Scan) -> None:
    left, top = scan.words[:, :2].min(axis=0).astype(int) - (scan.letters(0.4, 1.5), scan.letters(0.2, 1.5))
    right, bottom = scan.words[:, 2:].max(axis=0).astype(int) + np.array(
        [scan.letters(0.4, 1.5), scan.letters(0.2, 1.5)]
    )
    scan.crop(left, top, right, bottom)


def back_of(scan: Scan) -> None:
    """Turn a sheet to its blank back, through which its front may show."""
    front = blurred(scan.pixels[:, ::-1], scan.letter * scan.chance.uniform(0.03, 0.16))
    strength, paper = scan.chance.choice([0, 0.03, 0.06, 0.1, 0.15, 0.2]), scan.chance.uniform(225, 255)
    scan.pixels = paper * (1 - strength * np.clip(1 - front / scan.paper, 0, 1))
    wear(scan, [shaded, creased, grainy, hairline], scan.chance.randint(0, 2))


Mark = Callable[[Scan], None]

# These change the sheet's shape or its size. One that is named twice is twice as likely.
OF_THE_SHEET: list[Mark] = [askew, askew, bordered, bordered, punched, dog_eared, held, decorated, cropped_close]
OF_THE_SHEET += [cropped_close, torn_off, torn_off, decorated]
# Two of these together may make print illegible.
_LOSE_DETAIL: list[Mark] = [soft, coarse, pale, paler_in_part, pitted, black_and_white]
MARKS: list[Mark] = [shaded, shaded, shadow, stained, grainy, showing_through, creased, creased, cracked, hairline]
MARKS += [panelled, panelled, highlighted, on_a_dark_bar, ruled, ruled, watermarked, signed, spotted, *_LOSE_DETAIL]


def wear(scan: Scan, marks: list[Mark], count: int) -> None:
    """Give a scan up to so many of some marks."""
    chosen = list(dict.fromkeys(scan.chance.sample(marks, count)))
    losing_detail = [mark for mark in chosen if mark in _LOSE_DETAIL]
    others = [mark for mark in chosen if mark not in _LOSE_DETAIL]
    for mark in losing_detail[:1] + others:
        mark(scan)
