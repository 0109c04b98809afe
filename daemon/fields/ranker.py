"""Weighing candidates by their measurements. `training/fields.py` makes the weights."""

import json
import math
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from scanward.daemon.basics.model_files import load_models
from scanward.daemon.basics.network import Network
from scanward.daemon.basics.text import letters_only
from scanward.daemon.basics.trees import Forest, Measurements
from scanward.daemon.fields.candidates import Candidate
from scanward.daemon.fields.survey import agree, key_of

FORESTS = Path(__file__).with_name("forests.npz")
NETWORKS = Path(__file__).with_name("networks.npz")
CALIBRATION = Path(__file__).with_name("calibration.json")
# A value with a smaller share of the probability is not worth naming.
_LEAST_SHARE = 0.005
_MOST_CHOICES = 5
_NEAR_ONE = 0.9999
# The ranker knows which words are a field, and not whether they are read rightly. These must be, to the digit.
_EXACT = ("total", "date", "due_date", "reference", "amount_due")
_MOST_IN_DOUBT = 0.7
_SAME_START = 5


@dataclass(frozen=True)
class Choice:
    """A value at its best place, with the `share` of the probability that all its places have together.

    It `is_in_doubt` if the readers doubt it at every place. `kin_share` also counts a sender's other names, such as
    a brand beside its firm, since any of them will do.
    """

    candidate: Candidate
    share: float
    is_in_doubt: bool
    kin_share: float

    @property
    def value(self) -> str:
        return self.candidate.value

    def signs(self, field: str) -> Measurements:
        """What its confidence rests on."""
        odds = _log_odds(self.share)
        reading = {"unsure_reading": self.candidate.measurements.get("unsure_reading", 0), "doubt": self.is_in_doubt}
        signs = {"odds": odds, "base": 1, f"odds.{field}": odds, f"base.{field}": 1, **reading}
        signs["odds_from_kin"] = _log_odds(self.kin_share) - odds
        # Receipts are much alike, and other post is not, so the same share means more on a receipt.
        if {"is.receipt", "of.receipt"} & self.candidate.measurements.keys():
            signs[f"receipt.{field}"] = 1
        return signs


@dataclass(frozen=True)
class Ranker:
    """Each field has a forest, and most have a network too. The two err on different pages, so their mean errs less.

    The `weights` make a confidence of a choice's signs, and `sure` is the least at which nobody is asked.
    """

    forests: dict[str, Forest]
    networks: dict[str, Network]
    weights: dict[str, float]
    sure: float

    def rank(self, field: str, candidates: list[Candidate], favour: list[float]) -> list[Choice]:
        """The likeliest values, best first. `favour` is added to the scores, and "none" scores 0."""
        if not candidates:
            return []
        scores = self._scores(field, candidates) + favour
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
                sum(share for other, share in likely if _are_kin(field, each.value, other.value)),
            )
            for key, each in best.items()
        ]
        return _distinct(field, [each for each in choices if each.share >= _LEAST_SHARE])[:_MOST_CHOICES]

    def by_score(self, field: str, candidates: list[Candidate]) -> list[Candidate]:
        """Some candidates, best first."""
        scores = self._scores(field, candidates)
        return [candidates[at] for at in np.argsort(-scores, kind="stable")]

    def _scores(self, field: str, candidates: list[Candidate]) -> NDArray[np.float64]:
        cases = [each.measurements for each in candidates]
        scores = self.forests[field].scores(cases)
        if field not in self.networks:
            return scores
        return (scores + self.networks[field].scores(cases)) / 2

    def confidence(self, field: str, choice: Choice) -> float:
        """How often such a choice is right, for senders that training has not seen."""
        odds = sum(self.weights.get(name, 0) * value for name, value in choice.signs(field).items())
        return min(1 / (1 + math.exp(-odds)), _MOST_IN_DOUBT if choice.is_in_doubt and field in _EXACT else 1)


def _log_odds(share: float) -> float:
    share = min(share, _NEAR_ONE)
    return math.log(share / (1 - share))


def _are_kin(field: str, one: str, other: str) -> bool:
    """Whether two values agree, or are names that start alike."""
    starts = {letters_only(name)[:_SAME_START] for name in (one, other)}
    return agree(field, one, other) or (field == "sender" and len(starts) == 1)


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
    return Ranker(load_models(FORESTS, Forest), load_models(NETWORKS, Network), **json.loads(CALIBRATION.read_bytes()))
