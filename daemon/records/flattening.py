"""Carrying the owner's edits over when a photo is flattened, flattened anew, or shown plain again."""

import math
from dataclasses import replace

from scanward.daemon.records.geometry import between, bounds, centre, rounded
from scanward.daemon.records.page import Edit, Flattening, Point, Word

_NEWTON_STEPS, _NUDGE = 8, 1e-3


def carried_over(edits: list[Edit], old: Flattening | None, new: Flattening | None) -> list[Edit]:
    """The edits, at the same places on the paper. None is the plain image."""

    def moved(word: Word) -> Word:
        (x, y), (left, top, right, bottom) = centre(word.box), word.box
        # A tilted word's corners stand out further than its letters do, so the middles of its sides are used.
        points = [in_photo(point, old) for point in ((left, y), (right, y), (x, top), (x, bottom))]
        return replace(word, box=rounded(bounds(on_sheet(point, new) for point in points)))

    if old == new:
        return edits
    return [
        replace(
            edit,
            changes=[
                replace(change, at=list(map(moved, change.at)), words=list(map(moved, change.words)))
                for change in edit.changes
            ],
        )
        for edit in edits
    ]


def in_photo(point: Point, flattening: Flattening | None) -> Point:
    """Where a point of the flat sheet lies in the photo."""
    if flattening is None:
        return point
    mesh = flattening.mesh
    column, across = _cell(point[0], len(mesh[0]))
    row, down = _cell(point[1], len(mesh))
    above, below = (between(each[column], each[column + 1], across) for each in mesh[row : row + 2])
    return between(above, below, down)


def on_sheet(point: Point, flattening: Flattening | None) -> Point:
    """Where a point of the photo lies on the flat sheet, or on its edge if it is beside the sheet."""
    x, y = 0.5, 0.5
    for _ in range(_NEWTON_STEPS):
        here = complex(*in_photo((x, y), flattening))
        across = (complex(*in_photo((x + _NUDGE, y), flattening)) - here) / _NUDGE
        down = (complex(*in_photo((x, y + _NUDGE), flattening)) - here) / _NUDGE
        miss, area = complex(*point) - here, _cross(across, down) or math.inf
        x = min(max(x + _cross(miss, down) / area, 0), 1)
        y = min(max(y + _cross(across, miss) / area, 0), 1)
    return x, y


def _cell(share: float, points: int) -> tuple[int, float]:
    place = share * (points - 1)
    index = min(max(int(place), 0), points - 2)
    return index, place - index


def _cross(a: complex, b: complex) -> float:
    return a.real * b.imag - a.imag * b.real
