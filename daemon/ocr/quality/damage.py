"""Whether a scan has lost words that a person could have read on the paper. `training/damage.py` makes the weights."""

from functools import cache
from pathlib import Path

import numpy as np

from scanward.daemon.basics.trees import Forest, load_forests
from scanward.daemon.model.page import Line
from scanward.daemon.ocr.quality.print import Pixels, Print
from scanward.daemon.ocr.quality.suspects import Suspect, suspects_on

FORESTS = Path(__file__).with_name("forests.npz")


def damage_on(pixels: Pixels, lines: list[Line]) -> Suspect | None:
    """The worst damage on an upright page that has these lines, if there is any."""
    suspects = suspects_on(Print(pixels, lines))
    scores = _forest().scores([each.measurements for each in suspects])
    # Training shifts the scores, so that its threshold lies at 0.
    return suspects[int(scores.argmax())] if np.logaddexp.reduce(scores) > 0 else None


@cache
def _forest() -> Forest:
    return load_forests(FORESTS)["damage"]
