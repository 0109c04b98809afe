"""Moving all that is placed on a page, when that is turned, flattened, or shown plain again."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from scanward.daemon.model.geometry import between, bounds, centre, rounded, turned_box, turned_line
from scanward.daemon.model.page import Anchor, Box, Edit, Flattening, Page, Point, Source, Token

_NEWTON_STEPS, _NUDGE = 8, 1e-3


def turn_page(page: Page, degrees: int) -> None:
    """Turn a page clockwise with all that is placed on it."""
    if not degrees:
        return
    evidence, reading, turn = page.evidence, page.reading, partial(turned_box, degrees=degrees)
    page.source = replace(page.source, rotation=(page.source.rotation + degrees) % 360)
    if degrees % 180:
        evidence.width, evidence.height = evidence.height, evidence.width
    evidence.lines = [turned_line(line, degrees) for line in evidence.lines]
    evidence.figures = list(map(turn, evidence.figures))
    evidence.damaged_at = evidence.damaged_at and turn(evidence.damaged_at)
    evidence.also_damaged_at = list(map(turn, evidence.also_damaged_at))
    evidence.worn_at = list(map(turn, evidence.worn_at))
    reading.lines = {index: turned_line(line, degrees) for index, line in reading.lines.items()}
    reading.tokens = [_moved_token(token, turn) for token in reading.tokens]
    page.edits = [_moved_edit(edit, turn) for edit in page.edits]


def carried_over(edits: list[Edit], old: Source, new: Source) -> list[Edit]:
    """The edits at the same places on the paper, when a new reading turns or flattens the page in another way."""

    def move(box: Box) -> Box:
        box = turned_box(box, -old.rotation)
        if old.flattening != new.flattening:
            (x, y), (left, top, right, bottom) = centre(box), box
            # A tilted word's corners stand out further than its letters do, so the middles of its sides are used.
            points = [in_photo(point, old.flattening) for point in ((left, y), (right, y), (x, top), (x, bottom))]
            box = rounded(bounds(on_sheet(point, new.flattening) for point in points))
        return turned_box(box, new.rotation)

    return [_moved_edit(edit, move) for edit in edits]


def _moved_token(token: Token, move: Callable[[Box], Box]) -> Token:
    mark = token.mark and replace(token.mark, box=move(token.mark.box))
    return replace(token, word=replace(token.word, box=move(token.word.box)), mark=mark)


def _moved_edit(edit: Edit, move: Callable[[Box], Box]) -> Edit:
    def moved(anchor: Anchor) -> Anchor:
        return Anchor(anchor.id, replace(anchor.word, box=move(anchor.word.box)))

    rewordings = [
        replace(each, at=list(map(moved, each.at)), tokens=[_moved_token(token, move) for token in each.tokens])
        for each in edit.rewordings
    ]
    respacings = [replace(each, at=moved(each.at)) for each in edit.respacings]
    return replace(edit, rewordings=rewordings, respacings=respacings)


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
