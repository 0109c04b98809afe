"""How likely a number is to be misread. `training/misreads.py` makes the weights."""

import json
import math
from collections import Counter
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from scanward.daemon.basics.trees import Measurements
from scanward.daemon.model.page import Line
from scanward.daemon.ocr.quick.numbers import Place, Rival, is_a_number

WEIGHTS = Path(__file__).with_name("misreads.json")
# In nats. A rival that is further ahead or behind says no more.
_MARGINS = -3, 8
# A number that leads its rival by no more than this is a guess, whatever else is measured.
TOSS_UP = 1.0


def numbers_measured(lines: list[Line], rivals: dict[Place, Rival]) -> Iterator[tuple[Place, Measurements]]:
    """Each number that was read from pixels: by its first look, its second, its count of letters and its repeats."""
    counts = Counter(word.text for line in lines for word in line.words)
    for index, line in enumerate(lines):
        for at, word in enumerate(() if line.digital else line.words):
            if is_a_number(word.text):
                margin = rivals[index, at].margin if (index, at) in rivals else math.inf
                yield (
                    (index, at),
                    {
                        "base": 1,
                        "margin": min(max(margin, _MARGINS[0]), _MARGINS[1]),
                        "first_look": math.log(1.01 - word.confidence),
                        "lacks_letters": word.doubt == "unverified",
                        "is_repeated": counts[word.text] > 1,
                        "digits": math.log(sum(map(str.isdigit, word.text))),
                    },
                )


def unsure_numbers(lines: list[Line], rivals: dict[Place, Rival]) -> list[Place]:
    """List the numbers that earn a mark: by their chance of being misread, or as a toss-up."""
    weights, threshold = _model()
    measured = numbers_measured(lines, rivals)
    return [place for place, own in measured if own["margin"] <= TOSS_UP or chance_of(own, weights) >= threshold]


def chance_of(measured: Measurements, weights: dict[str, float]) -> float:
    """The chance that a number with these measurements is misread."""
    return 1 / (1 + math.exp(-sum(weights[name] * value for name, value in measured.items())))


@cache
def _model() -> tuple[dict[str, float], float]:
    data = json.loads(WEIGHTS.read_bytes())
    return data["weights"], data["threshold"]
