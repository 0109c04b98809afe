"""The dates on a page, and how likely each is to be the document's own."""

import datetime
import re
from contextlib import suppress
from dataclasses import dataclass
from functools import cache

from dateparser.languages.loader import default_loader

from scanward.daemon.config.settings import DateOrder
from scanward.daemon.fields import vocabulary
from scanward.daemon.fields.rows import Row, label_above, words_of
from scanward.daemon.records.document import Citation

_LANGUAGES = ["en", "de", "fr", "nl", "es", "it", "pt", "sv", "da", "nb", "pl", "fi", "cs", "ro", "hu"]
_MONTHS = "january february march april may june july august september october november december"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th|er|º)?"
_MONTH = r"(?P<month>[^\W\d_]{3,12})\.?"
_YEAR = r"(?P<year>(?:19|20)\d\d)"
_PATTERNS = [
    re.compile(rf"(?<![\d./-]){pattern}(?![\d/]|[.,-]\d)", re.IGNORECASE)
    for pattern in (
        rf"{_YEAR} ?[-./年] ?(?P<month>\d\d?) ?[-./月] ?(?P<day>\d\d?)",
        r"(?P<first>\d\d?)(?P<mark>[-./]) ?(?P<second>\d\d?)(?P=mark) ?(?P<year>(?:19|20)\d\d|\d\d)",
        rf"{_DAY}[ ./-]*(?:de |of )?{_MONTH}[ ,/-]*(?:de )?{_YEAR}",
        rf"(?P<day>\d\d?)[/-]{_MONTH}[/-](?P<year>\d\d)",
        rf"\b{_MONTH} ?{_DAY} ?[,.]? ?{_YEAR}",
    )
]


@dataclass(frozen=True)
class FoundDate:
    """`value` is None if day and month cannot be told apart. A score below zero rules a date out."""

    value: str | None
    score: float
    evidence: Citation


@cache
def _month_numbers() -> dict[str, int]:
    numbers: dict[str, int] = {}
    for language in _LANGUAGES:
        names = default_loader.get_locale(language).info
        for number, month in enumerate(_MONTHS.split(), 1):
            for name in names[month]:
                numbers.setdefault(words_of(name), number)
    return numbers


def _date(year: str, month: str, day: str) -> str | None:
    this_year = datetime.date.today().year
    full = int(year) if len(year) == 4 else int(year) + (2000 if int(year) <= this_year % 100 + 1 else 1900)
    with suppress(ValueError, KeyError):
        if full <= this_year + 1:
            return datetime.date(
                full, int(month) if month.isdigit() else _month_numbers()[words_of(month)], int(day)
            ).isoformat()
    return None


def _readings(match: re.Match[str], order: DateOrder | None) -> set[str]:
    if "first" not in match.re.groupindex:
        return set(filter(None, [_date(match["year"], match["month"], match["day"])]))
    first, second, year = match["first"], match["second"], match["year"]
    options = {"DMY": _date(year, second, first), "MDY": _date(year, first, second)}
    if order == "YMD" and len(first) == len(year) == 2:
        options["YMD"] = _date(first, second, year)
    preferred = options.get(order or "")
    return {preferred} if preferred else set(filter(None, options.values()))


def find_dates(rows: list[Row], order: DateOrder | None) -> list[FoundDate]:
    found = []
    for at, row in enumerate(rows):
        matches = sorted((match for pattern in _PATTERNS for match in pattern.finditer(row.text)), key=re.Match.start)
        position = 0
        for match in matches:
            if match.start() < position or not (readings := _readings(match, order)):
                continue
            evidence = row.evidence(*match.span())
            before = row.text[position : match.start()].rstrip(": \t").rpartition("\t")[2]
            label = " ".join(words_of(before).split()[-6:])
            score = _score(label, row, match, is_second=position > 0)
            if score == 1 and (above := label_above(rows, at, evidence.box)) and len(above.split()) <= 4:
                score = _score(above, row, match, is_second=False)
            found.append(FoundDate(readings.pop() if len(readings) == 1 else None, score, evidence))
            position = match.end()
    return found


def _score(label: str, row: Row, match: re.Match[str], *, is_second: bool) -> float:
    issue, other = (list(pattern.finditer(label)) for pattern in (vocabulary.ISSUE_DATE, vocabulary.OTHER_DATE))
    is_range = re.match(r" ?(?:[-–]|to|bis|au|t/m) ?\d\d?\b[^:]", row.text[match.end() :]) or (
        is_second and label in ("", "au")
    )
    if other and not (issue and issue[-1].end() > other[-1].end()):
        return -1
    if issue:
        return 4
    if is_range:
        return -1
    if vocabulary.SIDE_DATE.search(label):
        return 0.5
    is_in_prose = len(words_of(row.text[: match.start()].rpartition("\t")[2]).split()) > 5
    return 0.25 if is_in_prose else 3 if vocabulary.ANY_DATE.search(label) else 1


def best_date(found: list[FoundDate]) -> FoundDate | None:
    """The first of the best labelled. If that one is ambiguous, no lesser date stands in for it."""
    best = max((each for each in found if each.score >= 0.5), key=lambda each: each.score, default=None)
    return best if best and best.value else None
