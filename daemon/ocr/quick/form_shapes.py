"""The shapes of a form's boxes in a page's ink: tick boxes, and rows of boxes for one letter each."""

from dataclasses import dataclass

import cv2
import numpy as np

from scanward.daemon.model.geometry import centre, height_of, overlap_x, overlap_y, same_row, union, width_of
from scanward.daemon.model.page import Box
from scanward.daemon.ocr.quick.ink import Outlines, Pixels

# In points: the side of a tick box, and of a letter's box.
_TICK_SIDES, _CELL_SIDES = (5.5, 24), (7, 36)
# A square fills this share of the rectangle around it, and its sides are this much alike. No letter does.
_RECTANGULAR, _SQUARE = 0.92, 0.8
# As shares of a box's side: its outline is no thicker than the first, and its inside begins at the second.
_OUTLINE, _RIM = 0.13, 0.26
# The share of the inside that is ink: above the first it is ticked, and above the second it is no box.
_TICKED, _SOLID = 0.04, 0.8
# Other ink keeps this share of the side away from a box, unlike from a letter.
_CLEARANCE = 0.25
# A corner is there if this share of it is ink. A box has three at least, and a round letter has not.
_INKED_CORNER = 0.3
_LEAST_CELLS = 4
# Boxes of one row are this much alike in size, and at most this share of their width apart.
_ALIKE, _CELL_GAP = 0.8, 0.5


@dataclass(frozen=True)
class TickBox:
    """Its box is in pixels, and includes a tick that overshoots it."""

    box: Box
    is_ticked: bool


def tick_boxes(ink: Pixels, outlines: Outlines, scale: float) -> list[TickBox]:
    """Find the tick boxes. `ink` is 1 where there is some, and `scale` is its pixels a point."""
    least, most = (side * scale for side in _TICK_SIDES)
    found = []
    for at in np.flatnonzero(outlines.has_a_hole & outlines.sized(least, 2 * most))[::-1].tolist():
        left, top, width, height = outlines.boxes[at].tolist()
        rows, columns = slice(top, top + height), slice(left, left + width)
        filled = np.zeros((height, width), np.uint8)
        cv2.drawContours(filled, [outlines.points[at]], 0, 1, cv2.FILLED, offset=(-left, -top))
        if square := _square_in(filled, least, most):
            x, y, side = square
            own = ink[rows, columns][y : y + side, x : x + side]
            inside = _inset(own, _RIM)
            room = round(_CLEARANCE * side)
            around = ink[rows, max(left + x - room, 0) : left + x + side + room].sum()
            within = (ink[rows, columns] & filled)[:, max(x - room, 0) : x + side + room].sum()
            is_clear = int(around) - int(within) <= room
            is_ticked = bool(inside.mean() > _TICKED)
            # What sticks out of an empty box is the stem of a "d" or a "p".
            has_no_stem = is_ticked or side > _SQUARE * max(width, height)
            if is_clear and has_no_stem and _has_thin_outline(own) and _has_corners(own) and inside.mean() < _SOLID:
                found.append(TickBox((left, top, left + width, top + height), is_ticked))
    return found


def _has_thin_outline(square: Pixels) -> bool:
    within, inside = _inset(square, _OUTLINE), _inset(square, _RIM)
    return bool(within.sum() - inside.sum() < (within.size - inside.size) / 2)


def _has_corners(square: Pixels) -> bool:
    """In few pixels, an "o" fills nearly as much of its box as a square does."""
    size = max(round(_OUTLINE * len(square)), 1)
    ends = slice(None, size), slice(-size, None)
    return sum(bool(square[rows, columns].mean() > _INKED_CORNER) for rows in ends for columns in ends) > 2


def _inset(square: Pixels, share: float) -> Pixels:
    margin = min(round(share * len(square)), (len(square) - 1) // 2)
    return square[margin : len(square) - margin, margin : len(square) - margin]


def _square_in(filled: Pixels, least: float, most: float) -> tuple[int, int, int] | None:
    """The left, top and side of the square that a mark encloses, once thin strokes beyond it are gone."""
    brush = np.ones((round(least / 2) | 1,) * 2, np.uint8)
    opened = cv2.morphologyEx(filled, cv2.MORPH_OPEN, brush, borderType=cv2.BORDER_CONSTANT, borderValue=0)
    outlines = cv2.findContours(opened, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
    if len(outlines) != 1:
        return None
    short, long = sorted(cv2.minAreaRect(outlines[0])[1])
    is_square = short > _SQUARE * long and cv2.contourArea(outlines[0]) > _RECTANGULAR * short * long
    x, y, width, height = cv2.boundingRect(outlines[0])
    return (x, y, min(width, height)) if is_square and least <= short and long <= most else None


def combs(outlines: Outlines, scale: float) -> list[list[Box]]:
    """Rows of equal boxes side by side, each as the insides of its boxes. Rows that are stacked are a table."""
    rows: list[list[Box]] = []
    for cell in sorted(_cells(outlines, scale)):
        if row := next((each for each in rows if _is_next_cell(each[-1], cell)), None):
            row.append(cell)
        else:
            rows.append([cell])
    rows = [row for row in rows if len(row) >= _LEAST_CELLS]
    boxes = [union(row) for row in rows]
    return [row for row, box in zip(rows, boxes, strict=True) if not any(_is_stacked(box, other) for other in boxes)]


def _cells(outlines: Outlines, scale: float) -> list[Box]:
    least, most = (side * scale for side in _CELL_SIDES)
    cells: list[Box] = []
    for at in np.flatnonzero(outlines.is_a_hole & outlines.sized(least, most)).tolist():
        outline, (left, top, width, height) = outlines.points[at], outlines.boxes[at].tolist()
        sides = cv2.minAreaRect(outline)[1]
        if cv2.contourArea(cv2.convexHull(outline)) > _RECTANGULAR * sides[0] * sides[1]:
            cells.append((left, top, left + width, top + height))
    return cells


def _is_next_cell(left: Box, right: Box) -> bool:
    is_alike = all(
        min(size(left), size(right)) > _ALIKE * max(size(left), size(right)) for size in (width_of, height_of)
    )
    is_beside = centre(right)[0] > left[2] and -overlap_x(left, right) < _CELL_GAP * width_of(left)
    return is_alike and is_beside and same_row(left, right)


def _is_stacked(a: Box, b: Box) -> bool:
    return a != b and overlap_x(a, b) > 0 and -overlap_y(a, b) < height_of(a) / 8
