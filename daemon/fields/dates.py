"""The dates on a page, and which are the document's own and its due date."""

import datetime
import re
from contextlib import suppress
from dataclasses import dataclass

from scanward.daemon.config.settings import DateOrder
from scanward.daemon.fields import vocabulary
from scanward.daemon.fields.months import month_number
from scanward.daemon.fields.rows import GAP, Row, label_above, label_before, words_of
from scanward.daemon.model.document import Citation

_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th|er|º)?"
_MONTH = r"(?P<month>[^\W\d_]{3,14})\.?"
_YEAR = r"(?P<year>(?:19|20)\d\d)"
_PATTERNS = [
    re.compile(rf"(?<![\d./-]){pattern}(?![\d/]|[.,-]\d)", re.IGNORECASE)
    for pattern in (
        rf"{_YEAR} ?[-./年] ?(?P<month>\d\d?) ?[-./月] ?(?P<day>\d\d?)",
        r"(?P<first>\d\d?)(?P<mark>[-./]) ?(?P<second>\d\d?)(?P=mark) ?(?P<year>(?:19|20)\d\d|\d\d)",
        rf"{_DAY}[ ./-]*(?:de |of )?{_MONTH}[\s,/-]*(?:de )?{_YEAR}",
        rf"(?P<day>\d\d?)[/-]{_MONTH}[/-](?P<year>\d\d)",
        rf"\b{_MONTH} ?{_DAY} ?[,.]?\s?{_YEAR}",
        rf"{_YEAR}\. ?(?:gada|g\.) ?{_DAY}\. ?{_MONTH}",
        rf"{_YEAR}(?:\.| m\.) ?{_MONTH} {_DAY}",
    )
]
_RANGE_GOES_ON = re.compile(r" ?(?:[-–]|to|bis|au|t/m) ?\d\d?\b[^:]")
_US_ADDRESS = re.compile(r"\b[A-Z]{2},? \d{5}(?:-\d{4})?(?=\t|$)|\bUSA\b|United States", re.MULTILINE)
_DAY_FIRST_COUNTRY = re.compile(
    r"[£€₹₺]|\b[A-Z]{1,2}\d[A-Z\d]? \d[A-Z]{2}\b|\b(?:United Kingdom|Ireland|Australia|New Zealand|India|EUR|GBP|CHF)\b"
)
# Fewer words of another language than this may be names on an English page.
_LEAST_FOREIGN_WORDS = 3
# Only this many words before a date are its label. Earlier ones are about something else.
_LABEL_WORDS = 6
# More words than this over a date are a line of text, and no column's heading.
_HEADING_WORDS = 4
# After more words than this, a date stands in a sentence.
_PROSE_WORDS = 5
# A date further ahead than this is a misreading, or with a two-digit year of the last century.
_YEARS_AHEAD = 10
# Payment may be due years ahead, but a document's own date is no later than the next year.
_YEARS_AHEAD_OF_ISSUE = 1

# How likely a date is to be the document's own, by what stands before it.
_RULED_OUT = -1
_IN_PROSE = 0.25
_OF_A_SIDE_MATTER = 0.5
_UNLABELLED = 1
_A_DATE = 3
_OF_ISSUE = 4


@dataclass(frozen=True)
class FoundDate:
    """`value` is None if day and month cannot be told apart. A score below zero rules it out as the document's."""

    value: str | None
    score: float
    evidence: Citation
    is_due: bool


def find_dates(rows: list[Row], order: DateOrder | None) -> list[FoundDate]:
    """Every date. `order` counts only where the page does not settle it."""
    matches = [_matches(row) for row in rows]
    order = _order_on_page(rows, [match for each in matches for match in each]) or order
    found = []
    for at, row in enumerate(rows):
        position = 0
        for match in matches[at]:
            readings, evidence = _readings(match, order), row.evidence(*match.span())
            label = " ".join(label_before(row, match.start(), position).split()[-_LABEL_WORDS:])
            is_second = position > 0 and GAP not in row.text[position : match.start()]
            score = _score(label, row, match, is_second=is_second)
            above = label_above(rows, at, evidence.box)
            if score == _UNLABELLED and above and len(above.split()) <= _HEADING_WORDS:
                label, score = above, _score(above, row, match, is_second=False)
            is_due = score < _OF_ISSUE and _is_due(label, words_of(row.text[match.end() :]))
            value = readings.pop() if len(readings) == 1 else None
            found.append(FoundDate(value, score, evidence, is_due))
            position = match.end()
    return found


def best_date(found: list[FoundDate]) -> FoundDate | None:
    """The document's own date: the first with the best label. If that is ambiguous, no other stands in for it."""
    too_late = str(datetime.date.today().year + _YEARS_AHEAD_OF_ISSUE + 1)
    possible = (each for each in found if each.score >= _OF_A_SIDE_MATTER and (each.value or "") < too_late)
    best = max(possible, key=lambda each: each.score, default=None)
    return best if best and best.value else None


def due_date(found: list[FoundDate]) -> FoundDate | None:
    """The day by which to pay. An earlier one is that of a discount, or of an earlier bill."""
    due = [each for each in found if each.is_due and each.value]
    return max(due, key=lambda each: each.value or "", default=None)


def _is_due(label: str, following: str) -> bool:
    is_debit = vocabulary.DEBIT_DAY.search(label) and vocabulary.DEBIT.search(f"{label} {following}")
    return bool(vocabulary.DUE_DATE.search(label) or is_debit)


def _matches(row: Row) -> list[re.Match[str]]:
    """A row's possible dates, from the left. Of two that overlap, the first counts."""
    candidates = [match for pattern in _PATTERNS for match in pattern.finditer(row.text)]
    found: list[re.Match[str]] = []
    for match in sorted(candidates, key=re.Match.start):
        overlaps = found and match.start() < found[-1].end()
        if not overlaps and _readings(match, None):
            found.append(match)
    return found


def _needs_an_order(match: re.Match[str]) -> bool:
    """Whether a date is of the form 03/09/2026, which does not say which number is the day."""
    return "first" in match.re.groupindex


def _order_on_page(rows: list[Row], matches: list[re.Match[str]]) -> DateOrder | None:
    """By another date with a day above 12, by dots, by the country, or by the language."""
    numeric = [match for match in matches if _needs_an_order(match)]
    orders = [set(_by_order(match)) for match in numeric]
    certain = {order for each in orders if len(each) == 1 for order in each}
    if len(certain) == 1:
        return certain.pop()
    if numeric and all(match["mark"] == "." for match in numeric):
        return "DMY"
    text = "\n".join(row.text for row in rows)
    is_foreign = len(set(vocabulary.NOT_ENGLISH.findall(words_of(text)))) >= _LEAST_FOREIGN_WORDS
    is_day_first = is_foreign or bool(_DAY_FIRST_COUNTRY.search(text))
    is_american = bool(_US_ADDRESS.search(text))
    if is_day_first == is_american:
        return None
    return "DMY" if is_day_first else "MDY"


def _date(year: str, month: str, day: str) -> str | None:
    """As an ISO date, or None if there is no such day or it lies too far ahead."""
    this_year = datetime.date.today().year
    full_year = int(year)
    if len(year) <= 2:
        full_year += 2000 if full_year <= this_year % 100 + _YEARS_AHEAD else 1900
    if full_year > this_year + _YEARS_AHEAD:
        return None
    with suppress(ValueError):
        number = int(month) if month.isdigit() else month_number(month)
        if number:
            return datetime.date(full_year, number, int(day)).isoformat()
    return None


def _by_order(match: re.Match[str]) -> dict[DateOrder, str]:
    first, second, year = match["first"], match["second"], match["year"]
    options: dict[DateOrder, str | None] = {"DMY": _date(year, second, first), "MDY": _date(year, first, second)}
    return {order: date for order, date in options.items() if date}


def _readings(match: re.Match[str], order: DateOrder | None) -> set[str]:
    """The ISO dates that a match may stand for."""
    if not _needs_an_order(match):
        date = _date(match["year"], match["month"], match["day"])
        return {date} if date else set()
    options = _by_order(match)
    is_year_first = order == "YMD" and len(match["first"]) == len(match["year"])
    if is_year_first and (date := _date(match["first"], match["second"], match["year"])):
        return {date}
    return {options[order]} if order in options else set(options.values())


def _score(label: str, row: Row, match: re.Match[str], *, is_second: bool) -> float:
    """`is_second` if it follows another date with no gap between them, as the end of a period does."""
    issue = list(vocabulary.ISSUE_DATE.finditer(label))
    other = list(vocabulary.OTHER_DATE.finditer(label))
    if other and not (issue and issue[-1].end() > other[-1].end()):
        return _RULED_OUT
    if issue:
        return _OF_ISSUE
    if _RANGE_GOES_ON.match(row.text[match.end() :]) or (is_second and label in ("", "au")):
        return _RULED_OUT
    if vocabulary.SIDE_DATE.search(label):
        return _OF_A_SIDE_MATTER
    if any(kind.search(label) for kind in vocabulary.KINDS.values()) and vocabulary.ENDS_IN_DATED.search(label):
        return _A_DATE
    _, _, since_gap = row.text[: match.start()].rpartition(GAP)
    if len(words_of(since_gap).split()) > _PROSE_WORDS:
        return _IN_PROSE
    return _A_DATE if vocabulary.ANY_DATE.search(label) else _UNLABELLED
