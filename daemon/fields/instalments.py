"""A bill's plan of instalments. It is known by its arithmetic: dated amounts that add up to what is owed."""

import datetime
from typing import NamedTuple

from scanward.daemon.fields.candidates import Candidate
from scanward.daemon.fields.sheet import Spot
from scanward.daemon.model.amount import cents_of

# Dated amounts that follow each other faster are the items of the bill, such as the nights of a stay.
_LEAST_DAYS_APART = 13
_MOST_ROWS_APART = 3
_MOST_INSTALMENTS = 60
_CUES = {"instalment", "due", "deposit"}


class DatedAmount(NamedTuple):
    """A row that has a date and an amount."""

    day: str
    day_spot: Spot
    amount: str
    amount_spot: Spot


def find_instalments(
    dates: list[Candidate], amounts: list[Candidate], issued: str | None, sums: set[int]
) -> list[DatedAmount]:
    """Find two or more rows, each later than the last, that add up to one of some `sums` in cents."""
    rows = _dated_amounts(dates, amounts, issued)
    for first, row in enumerate(rows):
        if not _is_announced(row.amount_spot):
            continue
        plan = [row]
        for following in rows[first + 1 : first + 2 * _MOST_INSTALMENTS]:
            if _follows(plan[-1], following):
                plan.append(following)
                if sum(cents_of(each.amount) or 0 for each in plan) in sums:
                    return plan
    return []


def _dated_amounts(dates: list[Candidate], amounts: list[Candidate], issued: str | None) -> list[DatedAmount]:
    """Pair each date with the last amount of its row. Of two readings of a date, the likelier comes first."""
    last_amounts = {}
    for amount in amounts:
        if amount.spot and (cents_of(amount.value) or 0) > 0 and not amount.measurements.get("is_tail"):
            last_amounts[amount.spot.at] = amount.value, amount.spot
    rows = []
    for date in sorted(dates, key=_unlikeliness):
        if date.spot and date.spot.at in last_amounts and date.value >= (issued or ""):
            rows.append(DatedAmount(date.value, date.spot, *last_amounts[date.spot.at]))
    return sorted(rows, key=lambda row: row.day_spot.at)


def _unlikeliness(date: Candidate) -> tuple[float, ...]:
    """Give a key that sorts the likelier reading of a date first."""
    return tuple(-date.measurements.get(name, 0) for name in ("shown_elsewhere", "country_lead", "is_usual"))


def _is_announced(first: Spot) -> bool:
    """Whether a word such as "instalment" stands in an amount's row, or just above it."""
    return any(_CUES & first.cues_of_row(-up).keys() for up in range(_MOST_ROWS_APART))


def _follows(earlier: DatedAmount, later: DatedAmount) -> bool:
    rows_apart = later.day_spot.at - earlier.day_spot.at
    time_apart = datetime.date.fromisoformat(later.day) - datetime.date.fromisoformat(earlier.day)
    return 0 < rows_apart <= _MOST_ROWS_APART and time_apart.days >= _LEAST_DAYS_APART
