"""The amounts that may be what is left to pay, measured against the total."""

from itertools import product
from typing import NamedTuple

from scanward.daemon.basics.trees import Measurements
from scanward.daemon.fields.candidates import Candidate, named
from scanward.daemon.fields.sheet import Spot
from scanward.daemon.model.amount import Amount, cents_of

# An amount under one of these labels may be taken off the total, or added to it.
_DEDUCTIONS = {"paid", "deposit", "less", "refund", "credit_note"}
_ADDITIONS = {"earlier"}
# So many such amounts are combined, of those nearest to the total.
_MOST_ADJUSTMENTS = 5
# Measurements are cut off at these.
_MOST_ROWS = 12
_MOST_PAYABLE_AMOUNTS = 4


class _Adjustment(NamedTuple):
    """A printed amount that may be taken off the total or added to it. Its `cents` have no sign."""

    cents: int
    spot: Spot


def find_amounts_due(amounts: list[Candidate], total: Candidate | None) -> list[Candidate]:
    """Measure each printed amount against the total, and add the remainder if the bill leaves that to its reader."""
    if total is None or total.spot is None:
        return []
    total_cents = _cents(total)
    adjustments = _adjustments(amounts, total.spot)
    balances = _balances(total_cents, adjustments)
    printed = {_cents(each) for each in amounts}
    candidates = amounts + _remainder(total_cents, total.spot, adjustments, printed)
    payable = {_cents(each) for each in amounts if _is_payable(each)}
    rivals = (payable & balances.keys()) - {total_cents}
    whole: Measurements = {
        "has_another_balance": bool(rivals),
        "has_a_remainder": len(candidates) > len(amounts),
        "payable_amounts": min(len(payable), _MOST_PAYABLE_AMOUNTS),
        "total_is_payable": total_cents in payable,
    }
    return [each.measured(whole | _against(each, total_cents, total.spot, balances)) for each in candidates]


def _cents(candidate: Candidate) -> int:
    return cents_of(candidate.value) or 0


def _is_payable(amount: Candidate) -> bool:
    return any(amount.measurements.get(cue) for cue in ("label.payable", "label.balance", "label.due", "above.payable"))


def _adjustments(amounts: list[Candidate], total: Spot) -> list[_Adjustment]:
    """List the amounts that are negative, or labelled as paid, credited or brought forward, the nearest first."""
    found = []
    for each in amounts:
        if each.spot is None or each.spot == total or each.measurements.get("is_tail"):
            continue
        if (_DEDUCTIONS | _ADDITIONS) & each.spot.label.cues.keys() or _cents(each) < 0:
            found.append(_Adjustment(abs(_cents(each)), each.spot))
    found.sort(key=lambda adjustment: abs(adjustment.spot.at - total.at))
    return found[:_MOST_ADJUSTMENTS]


def _balances(total: int, adjustments: list[_Adjustment]) -> dict[int, Measurements]:
    """Give each sum that the total makes with some of the adjustments, and the labels of the fewest that make it."""
    balances: dict[int, Measurements] = {}
    # Each adjustment is left out, taken off or added. The ways that leave out most come first.
    every_way = product((0, -1, 1), repeat=len(adjustments))
    for signs in sorted(every_way, key=lambda signs: -signs.count(0)):
        used = [(sign, each) for sign, each in zip(signs, adjustments, strict=True) if sign]
        balance = total + sum(sign * each.cents for sign, each in used)
        if used and balance not in balances:
            balances[balance] = {"is_a_balance": True}
            for sign, each in used:
                balances[balance] |= named("less" if sign < 0 else "more", each.spot.label.cues)
    return balances


def _remainder(total: int, place: Spot, adjustments: list[_Adjustment], printed: set[int]) -> list[Candidate]:
    """Work out the total less the payments that are listed under it, if that is printed nowhere."""
    paid = [each for each in adjustments if each.spot.at > place.at and _DEDUCTIONS & each.spot.label.cues.keys()]
    left = total - sum(each.cents for each in paid)
    if not paid or left < 0 or left in printed:
        return []
    spot = paid[-1].spot
    measurements: Measurements = {"is_worked_out": True, "is_zero": left == 0, **named("deducted", spot.label.cues)}
    measurements["deducted_words"] = len(spot.label.text.split()) + len(spot.after.text.split())
    return [Candidate(Amount.of_cents(left).decimal, spot, measurements)]


def _against(candidate: Candidate, total: int, place: Spot, balances: dict[int, Measurements]) -> Measurements:
    """Measure an amount against the total, which has so many cents and stands at a `place`."""
    cents = _cents(candidate)
    rows_below = candidate.spot.at - place.at if candidate.spot else 0
    return {
        **balances.get(cents, {}),
        "equals_the_total": cents == total,
        "is_the_total": candidate.spot == place,
        "exceeds_the_total": cents > total,
        "rows_below_the_total": max(-_MOST_ROWS, min(rows_below, _MOST_ROWS)),
    }
