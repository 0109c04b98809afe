"""Whether a scan has lost words that a person could have read on the paper. `training/damage.py` makes the weights."""

from functools import cache
from pathlib import Path

import numpy as np

from scanward.daemon.basics.model_files import load_models
from scanward.daemon.basics.trees import Forest
from scanward.daemon.model.page import Evidence
from scanward.daemon.ocr.quality.print import Pixels, Print
from scanward.daemon.ocr.quality.suspects import Suspect, suspects_on

FORESTS = Path(__file__).with_name("forests.npz")
# As a share of the page.
_RIM = 0.04
# What hides text also makes it look cut off or illegible, so it is named first. The odds are logarithmic.
_CAUSES, _ODDS_FOR_A_CAUSE = ("folded", "covered", "glare", "streak"), 0.5


def judge(page: Evidence, pixels: Pixels, *, is_a_scan: bool, is_cut_out: bool) -> None:
    """Give a page its medium, and the concern of its worst damage if it has any. `pixels` are upright.

    A photo's sheet `is_cut_out` only if all text lies within it, so what shows at its rim is the table.
    """
    page.medium = "paper" if is_a_scan else "digital"
    page.concerns, page.damaged_at = [each for each in page.concerns if each == "other_letters" and is_a_scan], None
    if not is_a_scan:
        return
    damage = _damage_on(Print(pixels, page.lines), is_cut_out)
    if damage and (page.lines or damage.concern != "faded"):  # contrast is measured on lines
        page.concerns.append(damage.concern)
        page.damaged_at = damage.box
    elif page.kind == "scan" and not page.lines:
        page.concerns.append("no_text")


def _damage_on(page: Print, is_cut_out: bool) -> Suspect | None:
    suspects = [each for each in suspects_on(page) if not (is_cut_out and _is_the_table(each))]
    scores = _forest().scores([each.measurements for each in suspects])
    # Training shifts the scores, so that its threshold lies at 0.
    if np.logaddexp.reduce(scores) <= 0:
        return None
    is_a_cause = np.array([each.concern in _CAUSES for each in suspects])
    return suspects[int((scores + _ODDS_FOR_A_CAUSE * is_a_cause).argmax())]


def _is_the_table(suspect: Suspect) -> bool:
    left, top, right, bottom = suspect.box
    return suspect.concern == "folded" or (
        suspect.concern == "covered" and min(right, bottom, 1 - left, 1 - top) < _RIM
    )


@cache
def _forest() -> Forest:
    return load_models(FORESTS, Forest)["damage"]
