"""Marks that make a scan look worse and destroy nothing."""

from collections.abc import Callable

import cv2
import numpy as np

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
    scan.pixels = blurred(scan.pixels, scan.letter * scan.chance.uniform(0.04, 0.1))


def coarse(scan: Scan) -> None:
    scan.resize(min(scan.chance.uniform(8, 12) / scan.letter, 1))


def grainy(scan: Scan) -> None:
    noise = scan.noise()
    scan.pixels = (scan.pixels + noise.normal(0, scan.chance.uniform(3, 14), scan.pixels.shape)).astype(np.float32)
    scan.pixels[noise.random(scan.pixels.shape) < scan.chance.choice([0, 0.0005, 0.003])] = 30


def pale(scan: Scan) -> None:
    paper = scan.paper * scan.chance.uniform(0.8, 1)
    scan.pixels = paper - (scan.paper - scan.pixels) * scan.chance.uniform(0.3, 0.7)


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


def back_of(scan: Scan) -> Scan:
    """The blank back of a sheet, through which its front may show."""
    front = blurred(scan.pixels[:, ::-1], scan.letter * scan.chance.uniform(0.03, 0.16))
    strength, paper = scan.chance.choice([0, 0.03, 0.06, 0.1, 0.15, 0.2]), scan.chance.uniform(225, 255)
    scan.pixels = paper * (1 - strength * np.clip(1 - front / scan.paper, 0, 1))
    for mark in scan.chance.sample([punched, shaded, creased, grainy, bordered, hairline], scan.chance.randint(0, 2)):
        mark(scan)
    return scan


WEAR: list[Callable[[Scan], None]] = [
    askew,
    askew,
    shaded,
    shaded,
    shadow,
    bordered,
    bordered,
    creased,
    creased,
    hairline,
]
WEAR += [
    punched,
    dog_eared,
    dog_eared,
    held,
    soft,
    coarse,
    grainy,
    pale,
    highlighted,
    on_a_dark_bar,
    stained,
    decorated,
]
WEAR += [decorated, signed, showing_through, cropped_close]
