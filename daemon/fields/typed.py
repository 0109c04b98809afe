"""Dates as people type them."""

import datetime
import re

from scanward.daemon.basics.text import letters_only
from scanward.daemon.config.settings import DateOrder
from scanward.daemon.fields.lexicon import languages
from scanward.daemon.model.errors import UsageError

_YEARS = range(1800, 2200)
_SHORTEST_MONTH = 3
_EXAMPLES = "a date should look like 2026-03-12, 12.3.2026 or 12 March 2026."


def typed_period(text: str, order: DateOrder | None) -> str:
    """A year, a month or a day, as 2026, 2026-03 or 2026-03-12."""
    if text.lower() == "today":
        return datetime.date.today().isoformat()
    numbers = re.findall("[0-9]{1,5}", text)
    names = re.findall(r"[^\W\d_]{3,}", text)
    if not 0 < len(numbers) + len(names) <= 3 or len(names) > 1 or not (years := [n for n in numbers if len(n) == 4]):
        raise UsageError(_EXAMPLES)
    year, rest = int(years[0]), [int(each) for each in numbers if each is not years[0]]
    if year not in _YEARS:
        raise UsageError(f"the year {years[0]} cannot be right.")
    if names:
        rest.insert(0, _month(names[0]))
    elif len(rest) == 2 and numbers[0] is not years[0] and _is_day_first(text, *rest, order=order):
        rest.reverse()
    try:
        day = datetime.date(year, *[*rest, 1, 1][:2])
    except ValueError:
        raise UsageError(f"there is no day {text}.") from None
    return "-".join(day.isoformat().split("-")[: len(rest) + 1])


def typed_day(text: str, order: DateOrder | None) -> str:
    """A whole date, as 2026-03-12."""
    if (day := typed_period(text, order)).count("-") < 2:
        raise UsageError(_EXAMPLES)
    return day


def _month(name: str) -> int:
    typed = letters_only(name)
    months = (enumerate(words.get("months", []), 1) for words in languages().values())
    named = {number: letters_only(month) for each in months for number, month in each if letters_only(month) == typed}
    for words in (languages()["en"], *languages().values()):
        named = named or {n: m for n, m in enumerate(words.get("months", []), 1) if letters_only(m).startswith(typed)}
    if len(named) != 1 or len(typed) < _SHORTEST_MONTH:
        raise UsageError(_EXAMPLES)
    return next(iter(named))


def _is_day_first(text: str, *numbers: int, order: DateOrder | None) -> bool:
    first, second = numbers
    if max(numbers) > 12 or first == second:
        return first >= second
    if "." in text or order in ("DMY", "MDY"):
        return "." in text or order == "DMY"
    raise UsageError(f"{text} could be in either order. Name the month, or set `date_order` under [describe].")


def start_in_utc(day: str) -> str:
    """Give the time in UTC at which a local day, month or year began."""
    first_day = f"{day}-01-01"[: len("2026-01-01")]
    try:
        start = datetime.datetime.fromisoformat(first_day).astimezone(datetime.UTC)
        return start.isoformat()[: len("2026-01-01T00:00:00")]
    except (ValueError, OverflowError):
        raise UsageError(f"there is no day {day}.") from None
