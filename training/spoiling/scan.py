"""A scan that is being spoilt, with the places of its words."""

from dataclasses import dataclass
from random import Random
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

Pixels = NDArray[Any]
Point = tuple[int, int]

# A line's height against its letters'.
LETTERS_A_LINE = 1.8


@dataclass
class Scan:
    """`pixels` are grey floats, `words` has a box in pixels in each row, and `letter` is a letter's height."""

    pixels: Pixels
    words: Pixels
    letter: float
    chance: Random

    @property
    def size(self) -> Point:
        return self.pixels.shape[1], self.pixels.shape[0]

    @property
    def paper(self) -> float:
        return float(np.quantile(self.pixels[::8, ::8], 0.7))

    def letters(self, least: float, most: float) -> int:
        """A length in pixels, between so many letters' heights."""
        return max(round(self.chance.uniform(least, most) * self.letter), 1)

    def noise(self) -> np.random.Generator:
        return np.random.default_rng(self.chance.getrandbits(32))

    def on_text(self) -> Point:
        """Choose the middle of a word. Long ones are likelier, and those at the very edge are not."""
        middles = (self.words[:, :2] + self.words[:, 2:]) / 2
        room = np.minimum(middles, self.size - middles).min(axis=1)
        ends = np.cumsum((self.words[:, 2] - self.words[:, 0] + 1) * np.where(room > 1.5 * self.letter, 1, 0.02))
        x, y = middles[np.searchsorted(ends, self.chance.uniform(0, ends[-1]))].clip(0, np.array(self.size) - 1)
        return int(x), int(y)

    def off_text(self, room: int) -> Point | None:
        """A place with no word near it, if one is found."""
        for _ in range(60):
            x, y = (self.chance.randrange(side) for side in self.size)
            left, top, right, bottom = self.words.T
            if not ((left < x + room) & (right > x - room) & (top < y + room) & (bottom > y - room)).any():
                return x, y
        return None

    def blank(self) -> Pixels:
        return np.zeros(self.pixels.shape, np.uint8)

    def paint(self, mask: Pixels, other: Pixels | float, softness: float = 0.7) -> None:
        """Put something else where a mask is 1."""
        share = blurred(mask.astype(np.float32), softness)
        self.pixels = (self.pixels * (1 - share) + other * share).astype(np.float32)

    def pad(self, left: int, top: int, right: int, bottom: int, level: float) -> None:
        self.pixels = np.pad(self.pixels, ((top, bottom), (left, right)), constant_values=level)
        self.words = self.words + np.array([left, top, left, top])

    def crop(self, left: int, top: int, right: int, bottom: int) -> None:
        left, top = max(left, 0), max(top, 0)
        self.pixels = self.pixels[top:bottom, left:right]
        words = self.words - np.array([left, top, left, top])
        self.words = words[(words[:, 2:] > 0).all(axis=1) & (words[:, :2] < self.size).all(axis=1)]

    def resize(self, scale: float) -> None:
        width, height = (max(round(side * scale), 8) for side in self.size)
        self.pixels = cv2.resize(
            self.pixels, (width, height), interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC
        )
        self.words, self.letter = self.words * scale, self.letter * scale

    def word_mask(self) -> Pixels:
        """Give a mask of the middle of each word's height, where its small letters stand."""
        mask = self.blank()
        for left, top, right, bottom in self.words.astype(int).tolist():
            inset = (bottom - top) // 4
            cv2.rectangle(mask, (left, top + inset), (right, bottom - inset), 1, cv2.FILLED)
        return mask

    def lost_under(self, mask: Pixels) -> float:
        """Measure how much of the words' area a mask covers, in squares of a letter's height."""
        return cv2.countNonZero(self.word_mask() & mask) / self.letter**2


def blurred(pixels: Pixels, radius: float) -> Pixels:
    """A wide blur is made on a smaller copy, which is much faster."""
    step = max(int(radius / 3), 1)
    small = cv2.resize(pixels, None, fx=1 / step, fy=1 / step, interpolation=cv2.INTER_AREA)
    return cv2.resize(cv2.GaussianBlur(small, (0, 0), radius / step), pixels.shape[::-1])


def corner_of(scan: Scan, right: bool, low: bool, across: int, down: int) -> tuple[Pixels, Pixels]:
    """Masks of a corner's triangle, and of where it lies when it is folded over."""
    width, height = scan.size

    def triangle(points: list[Point]) -> Pixels:
        placed = [(width - x if right else x, height - y if low else y) for x, y in points]
        return cv2.fillPoly(scan.blank(), [np.array(placed, np.int32)], 1)

    reach = 2 * across * down / (across**2 + down**2)
    tip = int(reach * down), int(reach * across)
    return triangle([(0, 0), (across, 0), (0, down)]), triangle([(across, 0), tip, (0, down)])


def finger_to(scan: Scan, tip: Point, thickness: int) -> Pixels:
    """A mask of a finger that reaches a point from the nearest side."""
    start = 0 if tip[0] < scan.size[0] / 2 else scan.size[0]
    return cv2.line(scan.blank(), (start, tip[1] + scan.chance.randint(-thickness, 2 * thickness)), tip, 1, thickness)


def blot_at(scan: Scan, middle: Point, radius: int) -> Pixels:
    """A mask of an uneven patch."""
    angles = np.linspace(0, 2 * np.pi, scan.chance.choice([7, 14, 30]), endpoint=False)
    radii = radius * scan.noise().uniform(0.7, 1.2, len(angles))
    stretch = scan.chance.uniform(1, 2)
    points = np.stack([middle[0] + stretch * radii * np.cos(angles), middle[1] + radii * np.sin(angles)], axis=1)
    return cv2.fillPoly(scan.blank(), [points.astype(np.int32)], 1)
