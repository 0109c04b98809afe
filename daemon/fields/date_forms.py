"""Dates as they are printed, and the days that each may stand for."""

import datetime
import re
from contextlib import suppress
from typing import NamedTuple

from scanward.daemon.config.settings import DateOrder
from scanward.daemon.fields.months import month_number

_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th|er|º)?"
_MONTH = r"(?P<month>[^\W\d_]{3,14}|0[ck]t|N0V)\.?"
_YEAR = r"(?P<year>(?:19|20)\d\d)"
_ANY_YEAR = r"(?P<year>(?:19|20)\d\d|\d\d)"
# A till may print the time right after the date.
_END = r"(?:(?=[/-]?\d\d?:\d\d)|(?![\d/]|[.,:'’-]\d))"
_PATTERNS = [
    re.compile(rf"(?<!\d)(?<!\d[.-])(?<!\d\d/){pattern}{_END}", re.IGNORECASE)
    for pattern in (
        rf"{_YEAR} ?[-./年] ?(?P<month>\d\d?) ?[-./月] ?(?P<day>\d\d?)",
        rf"(?P<first>\d\d?) ?(?P<mark>[-./]) ?(?P<second>\d\d?) ?(?P=mark) ?{_ANY_YEAR}",
        rf"(?P<first>\d\d)(?P<mark>[-./, ]) ?(?P<second>\d\d)[-./, ] ?{_YEAR}",
        rf"{_DAY}[ ./-]{{0,3}}(?:de |of |day of )?{_MONTH}[\s,/'-]{{0,3}}(?:de )?{_ANY_YEAR}",
        rf"\b{_MONTH}[ /-]?{_DAY} ?[,./-]?\s?{_YEAR}",
        rf"\b{_MONTH} ?{_DAY}(?: ?['’]|, ?)(?P<year>\d\d)",
        rf"{_YEAR}\. ?(?:gada|g\.) ?{_DAY}\. ?{_MONTH}",
        rf"{_YEAR}(?:\.| m\.|-|/) ?{_MONTH}[ /-]{_DAY}",
    )
]
# A date further ahead than this is a misreading, or with a two-digit year of the last century.
_YEARS_AHEAD = 10


class PrintedDate(NamedTuple):
    """`days` are ISO dates by the order that gives each. A date that shows its own order has one, under None."""

    match: re.Match[str]
    days: dict[DateOrder | None, str]


def dates_in(text: str) -> list[PrintedDate]:
    """A text's dates, from the left. Of two that overlap, one with its whole year counts, or else the first."""
    found: list[PrintedDate] = []
    for match in sorted((match for pattern in _PATTERNS for match in pattern.finditer(text)), key=re.Match.start):
        if not (days := _days(match)):
            continue
        if not found or match.start() >= found[-1].match.end():
            found.append(PrintedDate(match, days))
        elif len(match["year"]) > len(found[-1].match["year"]):
            found[-1] = PrintedDate(match, days)
    return found


def _days(match: re.Match[str]) -> dict[DateOrder | None, str]:
    year = match["year"]
    days: dict[DateOrder | None, str | None]
    if "first" in match.re.groupindex:
        first, second = match["first"], match["second"]
        days = {"DMY": _day(year, second, first), "MDY": _day(year, first, second)}
        if len(first) == len(second) == len(year):
            days["YMD"] = _day(first, second, year)
    else:
        days = {None: _day(year, match["month"], match["day"])}
    return {order: day for order, day in days.items() if day}


def _day(year: str, month: str, day: str) -> str | None:
    this_year = datetime.date.today().year
    full_year = int(year)
    if len(year) <= 2:
        full_year += 2000 if full_year <= this_year % 100 + _YEARS_AHEAD else 1900
    if full_year > this_year + _YEARS_AHEAD:
        return None
    with suppress(ValueError):
        number = int(month) if month.isdigit() else month_number(month.replace("0", "o"))
        if number:
            return datetime.date(full_year, number, int(day)).isoformat()
    return None
