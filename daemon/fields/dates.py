"""The dates on a page, and which are the document's own and its due date."""

import datetime
import re
from contextlib import suppress
from dataclasses import dataclass

from scanward.daemon.config.settings import DateOrder
from scanward.daemon.fields import vocabulary
from scanward.daemon.fields.months import month_number
from scanward.daemon.fields.rows import GAP, Row, label_above, label_before, words_of
from scanward.daemon.records.document import Citation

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
_LEAST_FOREIGN_WORDS = 3
_LABEL_WORDS, _HEADING_WORDS, _PROSE_WORDS = 6, 4, 5

# How likely a date is to be the document's own, by what stands before it.
_RULED_OUT, _IN_PROSE, _OF_A_SIDE_MATTER, _UNLABELLED, _A_DATE, _OF_ISSUE = -1, 0.25, 0.5, 1, 3, 4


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
            score = _score(label, row, match, is_second=position > 0 and GAP not in row.text[position : match.start()])
            above = label_above(rows, at, evidence.box)
            if score == _UNLABELLED and above and len(above.split()) <= _HEADING_WORDS:
                label, score = above, _score(above, row, match, is_second=False)
            is_due = score < _OF_ISSUE and _is_due(label, words_of(row.text[match.end() :]))
            found.append(FoundDate(readings.pop() if len(readings) == 1 else None, score, evidence, is_due))
            position = match.end()
    return found


def best_date(found: list[FoundDate]) -> FoundDate | None:
    """The first of the best labelled. If that one is ambiguous, no lesser date stands in for it."""
    possible = (each for each in found if each.score >= _OF_A_SIDE_MATTER)
    best = max(possible, key=lambda each: each.score, default=None)
    return best if best and best.value else None


def due_date(found: list[FoundDate]) -> FoundDate | None:
    """The day by which to pay. An earlier one is that of a discount, or of an earlier bill."""
    return max((each for each in found if each.is_due and each.value), key=lambda each: each.value or "", default=None)


def _is_due(label: str, following: str) -> bool:
    is_debit = vocabulary.DEBIT_DAY.search(label) and vocabulary.DEBIT.search(f"{label} {following}")
    return bool(vocabulary.DUE_DATE.search(label) or is_debit)


def _matches(row: Row) -> list[re.Match[str]]:
    found: list[re.Match[str]] = []
    for match in sorted((match for pattern in _PATTERNS for match in pattern.finditer(row.text)), key=re.Match.start):
        if (not found or match.start() >= found[-1].end()) and _readings(match, None):
            found.append(match)
    return found


def _order_on_page(rows: list[Row], matches: list[re.Match[str]]) -> DateOrder | None:
    """By another date with a day above 12, by dots, by the country, or by the language."""
    numeric = [match for match in matches if "first" in match.re.groupindex]
    orders = [set(_by_order(match)) for match in numeric]
    if len(certain := {order for each in orders if len(each) == 1 for order in each}) == 1:
        return certain.pop()
    if numeric and all(match["mark"] == "." for match in numeric):
        return "DMY"
    text = "\n".join(row.text for row in rows)
    is_foreign = len(set(vocabulary.NOT_ENGLISH.findall(words_of(text)))) >= _LEAST_FOREIGN_WORDS
    is_day_first, is_american = is_foreign or bool(_DAY_FIRST_COUNTRY.search(text)), bool(_US_ADDRESS.search(text))
    return None if is_day_first == is_american else "DMY" if is_day_first else "MDY"


def _date(year: str, month: str, day: str) -> str | None:
    this_year = datetime.date.today().year
    full = int(year) if len(year) > 2 else int(year) + (2000 if int(year) <= this_year % 100 + 1 else 1900)
    with suppress(ValueError):
        if full <= this_year + 1:
            return datetime.date(
                full, int(month) if month.isdigit() else month_number(month) or 0, int(day)
            ).isoformat()
    return None


def _by_order(match: re.Match[str]) -> dict[DateOrder, str]:
    first, second, year = match["first"], match["second"], match["year"]
    options: dict[DateOrder, str | None] = {"DMY": _date(year, second, first), "MDY": _date(year, first, second)}
    return {order: date for order, date in options.items() if date}


def _readings(match: re.Match[str], order: DateOrder | None) -> set[str]:
    if "first" not in match.re.groupindex:
        return set(filter(None, [_date(match["year"], match["month"], match["day"])]))
    options = _by_order(match)
    is_year_first = order == "YMD" and len(match["first"]) == len(match["year"])
    if is_year_first and (date := _date(match["first"], match["second"], match["year"])):
        return {date}
    return {options[order]} if order in options else set(options.values())


def _score(label: str, row: Row, match: re.Match[str], *, is_second: bool) -> float:
    issue, other = (list(pattern.finditer(label)) for pattern in (vocabulary.ISSUE_DATE, vocabulary.OTHER_DATE))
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
    if len(words_of(row.text[: match.start()].rpartition(GAP)[2]).split()) > _PROSE_WORDS:
        return _IN_PROSE
    return _A_DATE if vocabulary.ANY_DATE.search(label) else _UNLABELLED
