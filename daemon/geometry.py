"""Boxes and lines on a page."""

import math
from collections.abc import Iterable, Sequence
from statistics import median

from scanward.daemon.records import Box, Line, Page, Point, Quad
from scanward.daemon.text import join_words


def line_text(line: Line) -> str:
    return join_words(word.text for word in line.words)


def bounds(points: Iterable[Point]) -> Box:
    xs, ys = zip(*points, strict=True)
    return min(xs), min(ys), max(xs), max(ys)


def union(boxes: Iterable[Box]) -> Box:
    return bounds(corner for box in boxes for corner in (box[:2], box[2:]))


def corners(box: Box) -> Quad:
    left, top, right, bottom = box
    return (left, top), (right, top), (right, bottom), (left, bottom)


def rounded(box: Box) -> Box:
    left, top, right, bottom = (round(min(max(float(edge), 0.0), 1.0), 4) for edge in box)
    return left, top, right, bottom


def surroundings(box: Box) -> Box:
    """A box with enough of the page around it to read it in context."""
    return rounded((box[0] - 0.12, box[1] - 0.02, box[2] + 0.12, box[3] + 0.02))


def centre(box: Box) -> Point:
    return (box[0] + box[2]) / 2, (box[1] + box[3]) / 2


def contains(box: Box, point: Point) -> bool:
    return box[0] <= point[0] <= box[2] and box[1] <= point[1] <= box[3]


def overlap_x(a: Box, b: Box) -> float:
    return min(a[2], b[2]) - max(a[0], b[0])


def overlap_y(a: Box, b: Box) -> float:
    return min(a[3], b[3]) - max(a[1], b[1])


def same_row(a: Box, b: Box) -> bool:
    return overlap_y(a, b) > 0.5 * min(a[3] - a[1], b[3] - b[1])


def between(a: Point, b: Point, share: float) -> Point:
    return a[0] + (b[0] - a[0]) * share, a[1] + (b[1] - a[1]) * share


def turned_point(point: Point, degrees: int) -> Point:
    """Where a point goes when its page is turned clockwise."""
    x, y = point
    for _ in range(degrees // 90 % 4):
        x, y = round(1 - y, 4), x
    return x, y


def turned_box(box: Box, degrees: int) -> Box:
    return bounds(turned_point(corner, degrees) for corner in corners(box))


def turned_quad(quad: Quad, degrees: int) -> Quad:
    a, b, c, d = (turned_point(point, degrees) for point in quad)
    return a, b, c, d


def turn_page(page: Page, degrees: int) -> None:
    """Turn a page clockwise with all that is placed on it."""
    page.source.rotation = (page.source.rotation + degrees) % 360
    if degrees % 180:
        page.width, page.height = page.height, page.width
    for line in page.lines:
        line.quad = turned_quad(line.quad, degrees)
        for word in line.words:
            word.box = turned_box(word.box, degrees)
    for doubt in page.disputes + page.unverified:
        doubt.box = turned_box(doubt.box, degrees)


def _axis(quad: Quad) -> tuple[Point, Point, int]:
    start, end = between(quad[0], quad[3], 0.5), between(quad[1], quad[2], 0.5)
    return start, end, int(abs(end[1] - start[1]) > abs(end[0] - start[0]))


def box_along(quad: Quad, first: float, last: float) -> Box:
    """The box of a stretch of a line, given as shares of its length."""
    start, end, along = _axis(quad)
    half = abs(quad[3][1 - along] - quad[0][1 - along]) / 2
    left, top, right, bottom = bounds([between(start, end, first), between(start, end, last)])
    return rounded((left - half, top, right + half, bottom) if along else (left, top - half, right, bottom + half))


def stretch_of(quad: Quad, box: Box) -> tuple[float, float]:
    """The inverse of `box_along`."""
    start, end, along = _axis(quad)
    length = (end[along] - start[along]) or 1e-9
    first, last = sorted((box[edge] - start[along]) / length for edge in (along, along + 2))
    return first, last


def line_size(page: Page, quad: Quad) -> tuple[float, float]:
    """Length and height in points."""
    a, b, _, d = ((x * page.width, y * page.height) for x, y in quad)
    return max(math.dist(a, b), 0.1), max(math.dist(a, d), 0.1)


class Level:
    """The page's coordinates in points, with its skew taken out."""

    def __init__(self, page: Page, lines: Sequence[Line]) -> None:
        self._page = page
        slopes = []
        for line in lines:
            (x0, y0), (x1, y1) = line.quad[:2]
            length, height = line_size(page, line.quad)
            slope = math.atan2((y1 - y0) * page.height, (x1 - x0) * page.width)
            if length > 4 * height and abs(slope) < math.pi / 4:
                slopes.append(slope)
        self.skew = median(slopes) if slopes else 0.0

    def point(self, point: Point) -> Point:
        x, y = point[0] * self._page.width, point[1] * self._page.height
        cos, sin = math.cos(self.skew), math.sin(self.skew)
        return x * cos + y * sin, y * cos - x * sin

    def line(self, line: Line) -> Box:
        return self.part(line, 0, 1)

    def part(self, line: Line, first: float, last: float) -> Box:
        start, end, along = _axis(line.quad)
        if along:
            return bounds(map(self.point, line.quad))
        (x0, y0), (x1, y1) = (self.point(between(start, end, share)) for share in (first, last))
        half = line_size(self._page, line.quad)[1] / 2
        return min(x0, x1), (y0 + y1) / 2 - half, max(x0, x1), (y0 + y1) / 2 + half
