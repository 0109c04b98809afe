"""From the network's map to a page's damage. The scale is given, so that no trained weight decides these."""

from dataclasses import replace

import numpy as np
import pytest
from support.records import page_of

from scanward.daemon.model.geometry import corners, spread_words
from scanward.daemon.model.page import Edit, Line
from scanward.daemon.ocr.quality.damage import Scale, weigh
from scanward.daemon.ocr.quality.lost_print import CAUSES, LossMap
from scanward.daemon.text.edits import settlement
from scanward.daemon.text.view import draft_of, view_of

SCALE = Scale({"base": 0, "peak": 1, "area": 0, "illegible": 0, "unread": 0}, look=0, rescan=4, worn=-2)


def weighed(*spots, doubt=None):
    """A page of 100 by 100 cells. Each spot is a row, a column, its odds and its cause."""
    odds, causes = np.full((100, 100), -8.0), np.zeros((100, 100), int)
    for row, column, own, cause in spots:
        odds[row, column], causes[row, column] = own, CAUSES.index(cause)
    quad = corners((0.1, 0.48, 0.6, 0.53))
    total, amount = spread_words(quad, "Total 184.62", 0, 1)
    page = page_of([Line(quad, [total, replace(amount, doubt=doubt, other="134.62" if doubt else "")])])
    weigh(page.evidence, LossMap(odds, causes, (100, 100), 30), SCALE)
    return page


@pytest.mark.parametrize(
    ("odds", "concerns", "needs_a_look"), [(-0.1, [], False), (0.1, ["faded"], True), (4.1, ["faded"], False)]
)
def test_there_are_three_answers(odds, concerns, needs_a_look):
    page = view_of(weighed((20, 30, odds, "faded")))
    assert (page.concerns, page.needs_a_look) == (concerns, needs_a_look)


def test_every_place_is_shown_and_too_many_become_the_whole_page():
    first, second = view_of(weighed((20, 30, 1, "faded"), (70, 60, 2, "covered"), (90, 5, -1, "faded"))).damaged_places
    assert (first, second) == ((0.6, 0.7, 0.61, 0.71), (0.3, 0.2, 0.31, 0.21))
    assert view_of(weighed(*((row, 50, 1, "faded") for row in range(5, 100, 15)))).damaged_places == [(0, 0, 1, 1)]


@pytest.mark.parametrize(
    ("row", "column", "side"), [(50, 0, "cut_left"), (0, 50, "cut_top"), (50, 99, "cut_right"), (99, 50, "cut_bottom")]
)
def test_a_cut_is_named_by_its_side(row, column, side):
    assert view_of(weighed((row, column, 5, "cut"))).concerns == [side]


def test_a_disputed_number_on_worn_print_needs_a_look_until_it_is_settled():
    assert not view_of(weighed((50, 45, -1, "faded"))).needs_a_look
    assert not view_of(weighed((20, 45, -1, "faded"), doubt="disputed")).needs_a_look
    page = weighed((50, 45, -1, "faded"), doubt="disputed")
    [doubt] = (draft := draft_of(page)).doubts
    assert (view_of(page).needs_a_look, view_of(page).damaged_at) == (True, doubt.box)
    page.edits.append(settlement(draft, doubt, "184.62", 0))
    assert view_of(page).concerns == []


def test_a_disputed_number_on_worn_print_is_shown_beside_other_damage():
    page = view_of(weighed((50, 45, -1, "faded"), (10, 10, 1, "covered"), doubt="disputed"))
    assert page.damaged_places[1:] == [page.disputes[0].box]


def test_the_owners_no_stands_though_a_new_reading_finds_nothing():
    page = weighed()
    page.edits.append(Edit("reject"))
    assert (view_of(page).concerns, view_of(page).needs_a_look, view_of(page).verdict) == (
        ["illegible"],
        False,
        "quick",
    )
    page.edits.append(Edit("accept", accepts=["illegible"]))
    assert view_of(page).concerns == []
