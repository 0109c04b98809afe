"""The stretches of time that a document may cover, such as a statement's month, a tax year or a policy's term.

A period's value is its first and its last day, with a slash between them.
"""

import calendar
import datetime
import re
from collections import Counter
from collections.abc import Iterator
from itertools import groupby, pairwise, product

from scanward.daemon.basics.trees import Measurements
from scanward.daemon.fields.candidates import Candidate, surroundings_of
from scanward.daemon.fields.date_forms import dates_in
from scanward.daemon.fields.dates import meaning_of_date_label
from scanward.daemon.fields.months import common_month_number
from scanward.daemon.fields.sheet import Sheet, Spot

_MONTH_OR_YEAR = re.compile(r"(?<![\w/.,-])(?:(?P<month>[^\W\d_]{3,14})\.? )?(?P<year>(?:19|20)\d\d)(?![\w/-]|[.,]\d)")
# A start without its year, as in "14 January - 10 February 2021".
_START_WITHOUT_A_YEAR = re.compile(
    r"(?P<start>\b[^\W\d_]{3,14}\.? \d\d?|\b\d\d?\.? [^\W\d_]{3,14}\.?|\b\d\d?\.\d\d?\.)(?: ?[-–—] ?| [^\W\d_]{1,7} )$"
)
# The two ends of a period stand no more rows apart.
_ROWS_APART = 2
_MOST_DAYS = 800
_MOST_CHARACTERS = 40
_MOST_COUNTED = 4


def find_periods(sheet: Sheet, dates: list[Candidate], issued: Candidate | None) -> list[Candidate]:
    """Measure each two dates that follow each other, and each month or year that is named by itself."""
    found = [*_between_dates(dates), *_with_an_open_start(dates), *_months_and_years(sheet, dates)]
    repeats = Counter(each.value for each in found)
    return [
        each.measured(_length(each.value, issued) | {"repeats": min(repeats[each.value] - 1, _MOST_COUNTED)})
        for each in found
    ]


def _between_dates(dates: list[Candidate]) -> Iterator[Candidate]:
    places = [(spot, list(readings)) for spot, readings in groupby(dates, lambda each: each.spot) if spot]
    for (first, starts), (second, ends) in pairwise(places):
        if second.at - first.at > _ROWS_APART:
            continue
        is_one_row = first.at == second.at
        layout = {
            **meaning_of_date_label(second, "end_"),
            "rows_apart": second.at - first.at,
            "characters_between": min(second.start - first.end, _MOST_CHARACTERS) if is_one_row else -1,
            "is_one_piece": first.piece == second.piece,
        }
        spot = first.span(first.start, second.end) if is_one_row else first
        for start, end in product(starts, ends):
            if start.value < end.value and _have_one_order(start, end):
                yield Candidate(f"{start.value}/{end.value}", spot, start.measurements | layout)


def _have_one_order(one: Candidate, other: Candidate) -> bool:
    """Whether two dates can be read with day and month in the same order. One that names no order fits any."""
    ours = {name for name in one.measurements if name.startswith("order.")}
    theirs = {name for name in other.measurements if name.startswith("order.")}
    return not ours or not theirs or bool(ours & theirs)


def _with_an_open_start(dates: list[Candidate]) -> Iterator[Candidate]:
    """Find the periods whose start has no year. That is the end's year, or else the one before."""
    for end in dates:
        match = end.spot and _START_WITHOUT_A_YEAR.search(end.spot.row.text, end.spot.before.start, end.spot.start)
        if not (end.spot and match):
            continue
        year = int(end.value[:4])
        gap = "" if match["start"].replace(".", "").isdigit() else " "
        printed = [date for each in (year, year - 1) for date in dates_in(f"{match['start']}{gap}{each}")]
        days = [date.days.get(None) or date.days.get("DMY") for date in printed]
        if start := next((day for day in days if day and day < end.value), None):
            spot = end.spot.span(match.start(), end.spot.end)
            own = surroundings_of(spot) | meaning_of_date_label(spot) | {"has_an_open_start": True}
            yield Candidate(f"{start}/{end.value}", spot, own)


def _months_and_years(sheet: Sheet, dates: list[Candidate]) -> Iterator[Candidate]:
    ends_of_dates = {(each.spot.at, each.spot.end) for each in dates if each.spot}
    for spot, match in sheet.find(_MONTH_OR_YEAR):
        if spot.frame.position > 0 or (spot.at, spot.end) in ends_of_dates:
            continue
        year = int(match["year"])
        if month := common_month_number(match["month"] or ""):
            _, last_day = calendar.monthrange(year, month)
            value = f"{year}-{month:02}-01/{year}-{month:02}-{last_day}"
        else:
            spot = Spot(sheet, spot.at, *match.span("year"))
            value = f"{year}-01-01/{year}-12-31"
        form = "is_a_month" if month else "is_a_year"
        yield Candidate(value, spot, surroundings_of(spot) | meaning_of_date_label(spot) | {form: True})


def _length(period: str, issued: Candidate | None) -> Measurements:
    start, end = map(datetime.date.fromisoformat, period.split("/"))
    own: Measurements = {"days": min((end - start).days, _MOST_DAYS)}
    if issued:
        day = datetime.date.fromisoformat(issued.value)
        own["starts_after_issue"] = max(-_MOST_DAYS, min((start - day).days, _MOST_DAYS))
        own["ends_after_issue"] = max(-_MOST_DAYS, min((end - day).days, _MOST_DAYS))
    return own
