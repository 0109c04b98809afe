"""Boxes and lines on a page."""

import math
from collections.abc import Callable, Iterable
from dataclasses import replace
from itertools import product
from statistics import median
from typing import Generic, TypeVar

from scanward.daemon.basics.text import WORD, join_words
from scanward.daemon.model.page import Box, Evidence, Line, Point, Quad, Word

# Around a doubt, as shares of the page: a few words across and a line up and down.
_CONTEXT_ACROSS, _CONTEXT_DOWN = 0.12, 0.02
_WIDE_CONTEXT_ACROSS = 0.3
# A line shorter than this many heights says little about the page's skew.
_TELLING_LINE = 4
_LEAST_SIZE = 0.1
# As a share of the page.
_SQUARE = 1 / 32

Item = TypeVar("Item")


def line_text(line: Line) -> str:
    """A line's words as one text."""
    return join_words(word.text for word in line.words)


def bounds(points: Iterable[Point]) -> Box:
    """The smallest box around the points."""
    xs, ys = zip(*points, strict=True)
    return min(xs), min(ys), max(xs), max(ys)


def union(boxes: Iterable[Box]) -> Box:
    """The smallest box around the boxes."""
    lefts, tops, rights, bottoms = zip(*boxes, strict=True)
    return min(lefts), min(tops), max(rights), max(bottoms)


def corners(box: Box) -> Quad:
    """A box's corners, clockwise from the top left."""
    left, top, right, bottom = box
    return (left, top), (right, top), (right, bottom), (left, bottom)


def mapped(quad: Quad, move: Callable[[Point], Point]) -> Quad:
    """A quad with each corner moved."""
    return move(quad[0]), move(quad[1]), move(quad[2]), move(quad[3])


def rounded(box: Box) -> Box:
    """A box as records hold it: within the page, to four places."""

    def within(edge: float) -> float:
        return round(min(max(float(edge), 0.0), 1.0), 4)

    return within(box[0]), within(box[1]), within(box[2]), within(box[3])


def grown(box: Box, across: float, down: float) -> Box:
    """A box with a margin on every side."""
    return box[0] - across, box[1] - down, box[2] + across, box[3] + down


def surroundings(box: Box) -> Box:
    """A box with enough of the page around it to read it in context."""
    return rounded(grown(box, _CONTEXT_ACROSS, _CONTEXT_DOWN))


def wide_surroundings(box: Box) -> Box:
    """A box with enough of its lines around it to tell whether any of their print is lost."""
    return rounded(grown(box, _WIDE_CONTEXT_ACROSS, _CONTEXT_DOWN))


def width_of(box: Box) -> float:
    return box[2] - box[0]


def height_of(box: Box) -> float:
    return box[3] - box[1]


def centre(box: Box) -> Point:
    return (box[0] + box[2]) / 2, (box[1] + box[3]) / 2


def contains(box: Box, point: Point) -> bool:
    return box[0] <= point[0] <= box[2] and box[1] <= point[1] <= box[3]


def overlap_x(a: Box, b: Box) -> float:
    """The width that two boxes share. Below zero, it is the gap between them."""
    return min(a[2], b[2]) - max(a[0], b[0])


def overlap_y(a: Box, b: Box) -> float:
    """The height that two boxes share. Below zero, it is the gap between them."""
    return min(a[3], b[3]) - max(a[1], b[1])


def covered_share(box: Box, cover: Box) -> float:
    """How much of `box` lies under `cover`, from 0 to 1."""
    area = width_of(box) * height_of(box)
    return max(overlap_x(box, cover), 0) * max(overlap_y(box, cover), 0) / area if area else 0.0


class BoxIndex(Generic[Item]):
    """Items by the squares of the page that their boxes lie in, so that a look around one costs little."""

    def __init__(self, entries: Iterable[tuple[Box, Item]] = ()) -> None:
        self._items: list[Item] = []
        self._squares: dict[tuple[int, int], list[int]] = {}
        for box, item in entries:
            self.add(box, item)

    def add(self, box: Box, item: Item) -> None:
        for square in self._squares_under(box):
            self._squares.setdefault(square, []).append(len(self._items))
        self._items.append(item)

    def near(self, box: Box) -> list[Item]:
        """Every item whose box touches this one, and some that are close, in the order of adding."""
        found = {at for square in self._squares_under(box) for at in self._squares.get(square, ())}
        return [self._items[at] for at in sorted(found)]

    def _squares_under(self, box: Box) -> Iterable[tuple[int, int]]:
        left, top, right, bottom = (math.floor(edge / _SQUARE) for edge in box)
        return product(range(left, right + 1), range(top, bottom + 1))


def same_row(a: Box, b: Box) -> bool:
    """Whether more than half of the less tall box is level with the other."""
    return overlap_y(a, b) > min(height_of(a), height_of(b)) / 2


def between(a: Point, b: Point, share: float) -> Point:
    """The point a share of the way from `a` to `b`."""
    return a[0] + (b[0] - a[0]) * share, a[1] + (b[1] - a[1]) * share


def turned_point(point: Point, degrees: int) -> Point:
    """Where a point goes when its page is turned clockwise."""
    x, y = point
    for _ in range(degrees // 90 % 4):
        x, y = round(1 - y, 4), x
    return x, y


def turned_box(box: Box, degrees: int) -> Box:
    """Where a box goes when its page is turned clockwise."""
    return bounds(turned_point(corner, degrees) for corner in corners(box))


def turned_line(line: Line, degrees: int) -> Line:
    """Where a line goes when its page is turned clockwise."""
    quad = mapped(line.quad, lambda corner: turned_point(corner, degrees))
    return replace(line, quad=quad, words=[replace(word, box=turned_box(word.box, degrees)) for word in line.words])


def _axis(quad: Quad) -> tuple[Point, Point, int]:
    """The ends of a line's middle, and the axis that it runs along: 0 across, 1 down."""
    start, end = between(quad[0], quad[3], 0.5), between(quad[1], quad[2], 0.5)
    return start, end, int(abs(end[1] - start[1]) > abs(end[0] - start[0]))


def narrowed_to(line: Line, words: list[Word]) -> Line:
    """The part of a line that holds these words of it."""
    stretches = [place for word in words for place in stretch_of(line.quad, word.box)]
    return replace(line, quad=part_of(line.quad, min(stretches), max(stretches)), words=words)


def box_along(quad: Quad, first: float, last: float) -> Box:
    """The box of a stretch of a line, given as shares of its length."""
    start, end, along = _axis(quad)
    half = abs(quad[3][1 - along] - quad[0][1 - along]) / 2
    stretch = bounds([between(start, end, first), between(start, end, last)])
    return rounded(grown(stretch, half, 0) if along else grown(stretch, 0, half))


def part_of(quad: Quad, first: float, last: float) -> Quad:
    """The corners of a stretch of a line, given as shares of its length."""
    top_left, top_right, bottom_right, bottom_left = quad
    exact = (
        between(top_left, top_right, first),
        between(top_left, top_right, last),
        between(bottom_left, bottom_right, last),
        between(bottom_left, bottom_right, first),
    )
    return mapped(exact, lambda point: (round(point[0], 4), round(point[1], 4)))


def stretch_of(quad: Quad, box: Box) -> tuple[float, float]:
    """The inverse of `box_along`."""
    start, end, along = _axis(quad)
    length = (end[along] - start[along]) or 1e-9
    first, last = sorted((box[edge] - start[along]) / length for edge in (along, along + 2))
    return first, last


def spread_words(quad: Quad, text: str, first: float, last: float, confidence: float = 1.0) -> list[Word]:
    """The words of `text`, laid evenly over a stretch of a line."""
    step = (last - first) / max(len(text), 1)
    return [
        Word(match[0], box_along(quad, first + step * match.start(), first + step * match.end()), confidence)
        for match in WORD.finditer(text)
    ]


def line_size(page: Evidence, quad: Quad) -> tuple[float, float]:
    """A line's length and height in points."""
    top_left, top_right, _, bottom_left = mapped(quad, lambda at: (at[0] * page.width, at[1] * page.height))
    return max(math.dist(top_left, top_right), _LEAST_SIZE), max(math.dist(top_left, bottom_left), _LEAST_SIZE)


class Level:
    """The page's coordinates in points, with its skew taken out."""

    def __init__(self, page: Evidence) -> None:
        self._page = page
        slopes = []
        for line in page.lines:
            (x0, y0), (x1, y1) = line.quad[:2]
            length, height = line_size(page, line.quad)
            slope = math.atan2((y1 - y0) * page.height, (x1 - x0) * page.width)
            if length > _TELLING_LINE * height and abs(slope) < math.pi / 4:
                slopes.append(slope)
        self.skew = median(slopes) if slopes else 0.0

    def point(self, point: Point) -> Point:
        middle_x, middle_y = self._page.width / 2, self._page.height / 2
        x, y = point[0] * self._page.width - middle_x, point[1] * self._page.height - middle_y
        cos, sin = math.cos(self.skew), math.sin(self.skew)
        return middle_x + x * cos + y * sin, middle_y + y * cos - x * sin

    def line(self, line: Line) -> Box:
        """The box of a whole line."""
        return self._stretch(line, 0, 1)

    def words(self, line: Line, words: list[Word]) -> Box:
        """The box of some words of a line."""
        return self._stretch(line, *stretch_of(line.quad, union(word.box for word in words)))

    def _stretch(self, line: Line, first: float, last: float) -> Box:
        start, end, along = _axis(line.quad)
        if along:
            return bounds(map(self.point, line.quad))
        (x0, y0), (x1, y1) = self.point(between(start, end, first)), self.point(between(start, end, last))
        half = line_size(self._page, line.quad)[1] / 2
        return min(x0, x1), (y0 + y1) / 2 - half, max(x0, x1), (y0 + y1) / 2 + half
