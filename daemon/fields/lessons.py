"""Looking for a field where it stood on a document from the same source that the owner has checked."""

import re

from rapidfuzz import fuzz

from scanward.daemon.basics.text import has_digit
from scanward.daemon.config.settings import DateOrder
from scanward.daemon.fields.candidates import Candidate
from scanward.daemon.fields.household import Lesson
from scanward.daemon.fields.lexicon import key_of
from scanward.daemon.fields.ranker import Ranker
from scanward.daemon.fields.sheet import Spot
from scanward.daemon.fields.survey import RANKED, Survey, agree
from scanward.daemon.model.fields import PAYMENT_DETAILS

# In log odds: what is added for the place that the owner showed, and taken off for a field that they left empty.
_SAME_PLACE = 14.0
_LEFT_EMPTY = -4.0
# In percent, and as shares of the text's width and height.
_SAME_LABEL, _SAME_COLUMN, _SAME_HEIGHT = 80, 0.1, 0.1
_ORDERS: tuple[DateOrder, ...] = ("DMY", "MDY", "YMD")


class Precedent:
    """The places of a lesson's values. `order` is that of its dates, and `kinds` are what it is or looks like."""

    def __init__(self, lesson: Lesson, ranker: Ranker, usual: DateOrder | None) -> None:
        # The sender is known by its source's keys, which must not change with the lesson.
        # What was left of one bill, and how that was paid, says nothing of the next.
        # A kind and a title follow only to papers of the same form, which a lesson need not be.
        untaught = ("sender", "kind", "title", *PAYMENT_DETAILS)
        self._values = {field: value for field, value in lesson.values.items() if field not in untaught}
        survey = Survey(lesson.pages, usual)
        self._places: dict[str, list[Candidate]] = {}
        looks = ranker.by_score("kind", survey.candidates("kind", {}))[:1]
        chosen = {"kind": looks[0]} if looks else {}
        for field in RANKED:
            if value := self._values.get(field):
                found = survey.candidates(field, chosen) + (survey.dates.undecided if field == "date" else [])
                same = [each for each in found if agree(field, each.value, value)]
                self._places[field] = ranker.by_score(field, same)
                if same:
                    chosen[field] = self._places[field][0]
        self.kinds = {lesson.values.get("kind"), *(each.value for each in looks)}
        date = chosen["date"].measurements if "date" in chosen else {}
        orders = [order for order in _ORDERS if date.get(f"order.{order}")]
        self.order = orders[0] if len(orders) == 1 else None

    def with_taught(self, field: str, candidates: list[Candidate]) -> list[Candidate]:
        """A currency need not be printed to be the same again."""
        value = self._values.get(field)
        is_missing = field == "currency" and value and all(each.value != value for each in candidates)
        return [*candidates, Candidate(value, None, {})] if value and is_missing else candidates

    def favour(self, field: str, candidate: Candidate) -> float:
        """What a candidate gains or loses by the lesson."""
        if field not in self._values:
            return 0
        if self._values[field] is None:
            return _LEFT_EMPTY
        if field in ("currency", "iban"):
            return _SAME_PLACE * (candidate.value == self._values[field])
        if candidate.measurements.get("doubt") or not self._has_its_order(candidate):
            return 0
        return _SAME_PLACE * any(_is_same_place(candidate, place) for place in self._places.get(field, []))

    def _has_its_order(self, candidate: Candidate) -> bool:
        is_open = candidate.measurements.get("has_other_reading")
        return not (is_open and self.order) or bool(candidate.measurements.get(f"order.{self.order}"))


def _is_same_place(one: Candidate, other: Candidate) -> bool:
    """By the label and the column; or where there is no label, by the place on the page."""
    if not (one.spot and other.spot):
        return False

    def is_near(name: str, most: float) -> bool:
        return abs(one.measurements.get(name, 0) - other.measurements.get(name, 0)) <= most

    ours, theirs = _label(one.spot), _label(other.spot)
    is_in_column = is_near("left", _SAME_COLUMN) or is_near("right", _SAME_COLUMN)
    if ours or theirs:
        return is_in_column and fuzz.ratio(ours, theirs) >= _SAME_LABEL
    return is_in_column and (is_near("down", _SAME_HEIGHT) or is_near("rows_below", 1) or is_near("rows_above", 1))


def _label(spot: Spot) -> str:
    above = spot.above.text if spot.above and not has_digit(spot.above.text) else ""
    return key_of(re.sub(r"[\W\d]", "", spot.label.text if spot.label.hits else above if spot.piece == spot else ""))
