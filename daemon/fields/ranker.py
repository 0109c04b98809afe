"""Weighing candidates by their measurements. `training/fields.py` makes the weights."""

import json
import math
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from scanward.daemon.basics.trees import Forest, Measurements, load_forests
from scanward.daemon.fields.candidates import Candidate
from scanward.daemon.fields.survey import agree, key_of

FORESTS, CALIBRATION = Path(__file__).with_name("forests.npz"), Path(__file__).with_name("calibration.json")
# A value with a smaller share of the probability is not worth naming.
_LEAST_SHARE = 0.005
_MOST_CHOICES = 5
_NEAR_ONE = 0.9999
# The ranker knows which words are a field, and not whether they are read rightly. These must be, to the digit.
_EXACT = ("total", "date", "due_date", "reference", "amount_due")
_MOST_IN_DOUBT = 0.7


@dataclass(frozen=True)
class Choice:
    """A value at its best place, with the `share` of the probability that all its places have together.

    It `is_in_doubt` if the readers doubt it at every place.
    """

    candidate: Candidate
    share: float
    is_in_doubt: bool

    @property
    def value(self) -> str:
        return self.candidate.value

    def signs(self, field: str) -> Measurements:
        """What its confidence rests on."""
        share = min(self.share, _NEAR_ONE)
        odds = math.log(share / (1 - share))
        reading = {"unsure_reading": self.candidate.measurements.get("unsure_reading", 0), "doubt": self.is_in_doubt}
        return {"odds": odds, "base": 1, f"odds.{field}": odds, f"base.{field}": 1, **reading}


@dataclass(frozen=True)
class Ranker:
    """A forest for each field, the `weights` that make a confidence of a choice's signs, and when that is `sure`."""

    forests: dict[str, Forest]
    weights: dict[str, float]
    sure: float

    def rank(self, field: str, candidates: list[Candidate], favour: list[float]) -> list[Choice]:
        """The likeliest values, best first. `favour` is added to the scores, and "none" scores 0."""
        if not candidates:
            return []
        scores = self.forests[field].scores([each.measurements for each in candidates]) + favour
        shares = np.exp(scores - np.logaddexp.reduce([0, *scores]))
        ranked = [(candidates[at], float(shares[at])) for at in np.argsort(-shares, kind="stable")]
        likely = [(each, share) for each, share in ranked if share >= _LEAST_SHARE / len(ranked)]
        best: dict[str, Candidate] = {}
        for each, _ in likely:
            if len(best) < 2 * _MOST_CHOICES:
                best.setdefault(key_of(field, each.value), each)
        undoubted = {key_of(field, each.value) for each in candidates if not each.measurements.get("doubt")}
        choices = [
            Choice(
                each,
                sum(share for other, share in likely if agree(field, each.value, other.value)),
                key not in undoubted,
            )
            for key, each in best.items()
        ]
        return _distinct(field, [each for each in choices if each.share >= _LEAST_SHARE])[:_MOST_CHOICES]

    def by_score(self, field: str, candidates: list[Candidate]) -> list[Candidate]:
        """Some candidates, best first."""
        scores = self.forests[field].scores([each.measurements for each in candidates])
        return [candidates[at] for at in np.argsort(-scores, kind="stable")]

    def confidence(self, field: str, choice: Choice) -> float:
        """How often such a choice is right, for senders that training has not seen."""
        odds = sum(self.weights.get(name, 0) * value for name, value in choice.signs(field).items())
        return min(1 / (1 + math.exp(-odds)), _MOST_IN_DOUBT if choice.is_in_doubt and field in _EXACT else 1)


def _distinct(field: str, choices: list[Choice]) -> list[Choice]:
    """By their shares. Of spellings that agree, that of the best single place stays."""
    kept: list[Choice] = []
    for choice in choices:
        if not any(agree(field, choice.value, each.value) for each in kept):
            kept.append(choice)
    return sorted(kept, key=lambda each: -each.share)


@cache
def shipped() -> Ranker:
    """The ranker that comes with Scanward."""
    return Ranker(load_forests(FORESTS), **json.loads(CALIBRATION.read_bytes()))
