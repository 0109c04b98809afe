"""Whether a scan has lost words that a person could have read on the paper. `training/damage.py` makes the weights."""

import json
import math
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import cast

import numpy as np

from scanward.daemon.basics.trees import Measurements
from scanward.daemon.model.geometry import bounds, width_of
from scanward.daemon.model.page import WHOLE_PAGE, Box, Concern, Evidence, Line
from scanward.daemon.ocr.pixels import Pixels
from scanward.daemon.ocr.quality.lost_print import CAUSES, LossMap, Place, map_of_losses
from scanward.daemon.ocr.quality.streaks import wide_streaks

WEIGHTS = Path(__file__).with_name("damage.json")
# With more places than this, the owner is shown the whole page.
_MOST_PLACES = 4
_MOST_WORN_PLACES = 30
# As a share of the page: the rim of a photo's sheet, where the table may show.
_RIM = 0.04
_OF_THE_TABLE = [CAUSES.index("covered"), CAUSES.index("folded")]
# A word is less sure than this only where the readers could hardly make it out.
_ILLEGIBLE_WORD = 0.55
_ODDS_UNDER_A_STREAK = 3.0
# Blurred print whose lines have fewer pixels than this was scanned too coarsely.
_MIN_LINE_HEIGHT_IN_PIXELS = 11
_SIDES: tuple[Concern, ...] = ("cut_left", "cut_top", "cut_right", "cut_bottom")


@dataclass(frozen=True)
class Scale:
    """The `weights` that make a page's score of its measurements, and the thresholds.

    From a score of `look` up the page is no longer safe to shred, and from `rescan` up it is to be scanned again.
    A place whose odds reach `worn` is damaged, if only a little.
    """

    weights: dict[str, float]
    look: float
    rescan: float
    worn: float

    def score(self, measured: Measurements) -> float:
        return sum(self.weights[name] * value for name, value in measured.items())


@cache
def shipped() -> Scale:
    """Load the scale that training wrote."""
    return Scale(**json.loads(WEIGHTS.read_bytes()))


def judge(page: Evidence, grey: Pixels, *, is_a_scan: bool, is_cut_out: bool) -> None:
    """Give an upright page its medium, and its damage if it has any.

    A photo's sheet `is_cut_out` only if all text lies within it, so what shows at its rim is the table.
    """
    page.medium = "paper" if is_a_scan else "digital"
    page.is_verdict_current = True
    # Any earlier verdict goes. "other_letters" is about the reading, so it stays.
    page.concerns = [each for each in page.concerns if each == "other_letters" and is_a_scan]
    page.damaged_at = None
    page.also_damaged_at = []
    page.worn_at = []
    page.is_loss_in_doubt = False
    if is_a_scan:
        weigh(page, losses_on(grey, page.lines, is_cut_out=is_cut_out), shipped())


def losses_on(grey: Pixels, lines: list[Line], *, is_cut_out: bool) -> LossMap:
    """Map where print is lost. The table around a photo's sheet covers none."""
    losses = map_of_losses(grey, lines)
    if not is_cut_out:
        return _with_streaks(losses, grey, lines)
    down, across = (math.ceil(_RIM * side) for side in losses.odds.shape)
    is_the_table = np.isin(losses.causes, _OF_THE_TABLE)
    is_the_table[down:-down, across:-across] = False
    return replace(losses, odds=np.where(is_the_table, losses.odds.min(), losses.odds))


def _with_streaks(losses: LossMap, grey: Pixels, lines: list[Line]) -> LossMap:
    """Mark each word that a streak runs through. A streak shows from edge to edge, further than the network sees."""
    odds = losses.odds.copy()
    causes = losses.causes.copy()
    across, down = losses.size
    boxes = [word.box for line in lines for word in line.words]
    for columns in wide_streaks(grey, losses.line_pixels):
        middle = (columns.start + columns.stop) / 2 / grey.shape[1]
        for left, top, right, bottom in boxes:
            if left < middle < right:
                cells = np.s_[int(top * down) : math.ceil(bottom * down), int(middle * across)]
                odds[cells] = np.maximum(odds[cells], _ODDS_UNDER_A_STREAK)
                causes[cells] = CAUSES.index("streak")
    return replace(losses, odds=odds, causes=causes)


def weigh(page: Evidence, losses: LossMap, scale: Scale) -> None:
    """Give a scan the concern of its worst place, if its score calls for one."""
    measured = measure(losses, page.lines)
    score = scale.score(measured)
    page.worn_at = [place.box for place in losses.places(scale.worn)[:_MOST_WORN_PLACES]]
    places = []
    if score >= scale.look:
        # Every place is shown that would by itself have kept the page from the shredder.
        odds_to_spare = (score - scale.look) / scale.weights["peak"]
        places = losses.places(measured["peak"] - odds_to_spare)
    if places and _may_be_damage(page, places[0]):
        page.concerns.append(_concern_of(places[0], losses))
        page.is_loss_in_doubt = score < scale.rescan or page.kind == "blank"
        page.damaged_at, *page.also_damaged_at = _boxes_to_show(places, is_in_doubt=page.is_loss_in_doubt)
    elif page.kind == "scan" and not losses.line_pixels:  # nothing on it was read for sure
        page.concerns.append("illegible" if page.lines else "no_text")
        page.damaged_at, page.is_loss_in_doubt = WHOLE_PAGE, True


def _may_be_damage(page: Evidence, worst: Place) -> bool:
    """Whether the worst place on a page counts as damage.

    With no line to go by, what shows through a blank back looks faded, and a picture looks like anything.
    """
    if page.lines:
        return True
    return worst.cause != "faded" if page.kind == "blank" else worst.cause == "blurred"


def measure(losses: LossMap, lines: list[Line]) -> Measurements:
    """Measure a page by the network's map, and by how well it was read."""
    confidences = [word.confidence for line in lines for word in line.words]
    lengths = [width_of(bounds(line.quad)) for line in lines]
    unread = [length for line, length in zip(lines, lengths, strict=True) if not line.words]
    return {
        "base": 1,
        "peak": float(losses.odds.max()),
        "area": math.log1p(np.count_nonzero(losses.odds > 0)),
        "illegible": float(np.mean(np.array(confidences) < _ILLEGIBLE_WORD)) if confidences else 0,
        "unread": sum(unread) / sum(lengths) if sum(lengths) else 0,
    }


def _boxes_to_show(places: list[Place], *, is_in_doubt: bool) -> list[Box]:
    """Choose the places to show to the owner.

    Their "I can read it" settles the whole page, so it must not be asked of only some of its places.
    """
    if is_in_doubt and len(places) > _MOST_PLACES:
        return [WHOLE_PAGE]
    return [place.box for place in places[:_MOST_PLACES]]


def _concern_of(place: Place, losses: LossMap) -> Concern:
    """Name the concern for a place. Print that is cut off is named by the nearest edge."""
    if place.cause == "cut":
        left, top, right, bottom = place.box
        across, down = losses.size
        x, y = (left + right) / 2, (top + bottom) / 2
        distances = [x * across, y * down, (1 - x) * across, (1 - y) * down]
        return _SIDES[distances.index(min(distances))]
    if place.cause == "blurred" and 0 < losses.line_pixels < _MIN_LINE_HEIGHT_IN_PIXELS:
        return "too_small"
    return cast(Concern, place.cause)
