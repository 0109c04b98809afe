"""Telling apart several receipts that lay on the scanner's glass together."""

from dataclasses import replace
from statistics import median

from scanward.daemon.basics.names import sender_key
from scanward.daemon.config.settings import DateOrder
from scanward.daemon.fields.describe import describe
from scanward.daemon.fields.survey import Survey
from scanward.daemon.model.fields import Fields
from scanward.daemon.model.geometry import bounds, centre, contains, grown, height_of, mapped, union, width_of
from scanward.daemon.model.page import Box, Line, Point
from scanward.daemon.model.view import PageView

_LEAST_LINES = 6
# In line heights: the least white between two papers, side by side and one below the other.
_GUTTERS = 1.5, 3
_CUTS_TRIED = 3
_MARGIN = 0.02


def papers_on(page: PageView, order: DateOrder | None, box: Box = (0, 0, 1, 1)) -> list[Box]:
    """The parts of a page that are each a receipt of their own. Together they are all of it."""
    for axis, halves in _cuts(page, box)[:_CUTS_TRIED]:
        parts = [_part(page, half) for half in halves]
        if not all(_has_an_amount_and_a_date(part, order) for part in parts):
            continue
        one, other = (describe([part], order).fields for part in parts)
        if _are_two_receipts(one, other, are_side_by_side=axis == 0):
            return papers_on(page, order, halves[0]) + papers_on(page, order, halves[1])
    return [box]


def _has_an_amount_and_a_date(part: PageView, order: DateOrder | None) -> bool:
    """Tell quickly whether a part is worth describing."""
    survey = Survey([part], order)
    return bool(survey.dates.candidates and survey.amounts)


def _are_two_receipts(one: Fields, other: Fields, *, are_side_by_side: bool) -> bool:
    """A card slip or a table of taxes below a receipt has a total and a date too, but no other shop's name."""
    if not all(each.total and each.date and each.sender for each in (one, other)):
        return False
    # A slip that names no means of payment may have no kind.
    if {one.kind, other.kind} - {None} != {"receipt"}:
        return False
    are_sure = not {"sender", "total"} & {*one.to_check, *other.to_check}
    are_two_shops = are_sure and sender_key(one.sender or "") != sender_key(other.sender or "")
    return one.total != other.total and (are_side_by_side or are_two_shops)


def _lines_in(page: PageView, box: Box) -> list[Line]:
    return [line for line in page.lines if contains(box, centre(bounds(line.quad)))]


def _cuts(page: PageView, box: Box) -> list[tuple[int, tuple[Box, Box]]]:
    """The white lanes that run through a box with enough lines on both sides, widest first."""
    boxes = [bounds(line.quad) for line in _lines_in(page, box)]
    if len(boxes) < 2 * _LEAST_LINES:
        return []
    unit, cuts = median(min(width_of(each) * page.width, height_of(each) * page.height) for each in boxes), []
    for axis, side in enumerate((page.width, page.height)):
        reach = 0.0
        for count, (start, end) in enumerate(sorted((each[axis], each[axis + 2]) for each in boxes)):
            lanes = (start - reach) * side / (_GUTTERS[axis] * unit)
            if lanes > 1 and _LEAST_LINES <= count <= len(boxes) - _LEAST_LINES:
                cuts.append((lanes, axis, _halves(box, axis, (start + reach) / 2)))
            reach = max(reach, end)
    return [(axis, halves) for _, axis, halves in sorted(cuts, reverse=True)]


def _halves(box: Box, axis: int, at: float) -> tuple[Box, Box]:
    left, top, right, bottom = box
    if axis == 0:
        return (left, top, at, bottom), (at, top, right, bottom)
    return (left, top, right, at), (left, at, right, bottom)


def _part(page: PageView, box: Box) -> PageView:
    """The lines in a box, as a page that is just large enough for them."""
    lines = _lines_in(page, box)
    frame = grown(union(bounds(line.quad) for line in lines), _MARGIN, _MARGIN)

    def moved(point: Point) -> Point:
        return (point[0] - frame[0]) / width_of(frame), (point[1] - frame[1]) / height_of(frame)

    def line_moved(line: Line) -> Line:
        words = [replace(word, box=(*moved(word.box[:2]), *moved(word.box[2:]))) for word in line.words]
        return replace(line, quad=mapped(line.quad, moved), words=words)

    size = page.width * width_of(frame), page.height * height_of(frame)
    return PageView(
        page.number,
        page.source,
        verdict=page.verdict,
        width=size[0],
        height=size[1],
        lines=list(map(line_moved, lines)),
    )
