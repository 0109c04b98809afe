"""Showing a cell's value as its number format says, such as `#,##0.00 "€"` or `dd/mm/yyyy`."""

import datetime
import operator
import re
from decimal import ROUND_HALF_UP, Context, Decimal
from functools import cache

_TOKEN = re.compile(r'"[^"]*"|[\\_*].|\[[^\]]*\]|(?i:general|am/pm|a/p|y+|m+|d+|h+|s+|e[-+])|.', re.DOTALL)
_CONDITION = re.compile(r"\[([<>=]{1,2})(-?\d+\.?\d*)\]")
_COMPARISONS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge, "=": operator.eq}
# These stand for no cents, as in "12.-".
_DASHES = ("-", "--", "\N{EN DASH}")
_DIGITS = ("0", "#", "?")
# A spreadsheet keeps this many digits. The rest of a float is noise.
_SIGNIFICANT_DIGITS = 15
_DIGITS_OF_GENERAL = 10
_ROUNDING = Context(prec=400, rounding=ROUND_HALF_UP)
# These show a date as the reader's own computer is set to, so the file does not say in which order.
_OF_THE_SYSTEM = {"mm-dd-yy": "yyyy-mm-dd", "m/d/yy h:mm": "yyyy-mm-dd hh:mm"}
_LONG_DATE_OF_THE_SYSTEM = re.compile(r"\[\$-(?:F800|x-sysdate)\]", re.IGNORECASE)
_DAYS_AND_MONTHS = {"mmm": "%b", "mmmm": "%B", "ddd": "%a", "dddd": "%A"}
_SECONDS_AN_HOUR = 3600


def shown_number(value: float, code: str) -> str:
    """Show a number. A format that is not understood, such as a fraction's, gives all its digits."""
    number = Decimal(f"{value:.{_SIGNIFICANT_DIGITS}g}")
    tokens, has_own_sign = _section_for(number, _sections(code))
    is_unknown = any(token.lower() in ("e+", "e-") for token in tokens) or ("/" in tokens and "?" in tokens)
    if is_unknown or not number.is_finite():
        return f"{number:f}"
    if any(token in _DIGITS for token in tokens):
        text = _filled(abs(number), tokens)
    else:
        whole = _as_general(abs(number))
        text = "".join(whole if token.lower() in ("general", "@") else _literal(token) for token in tokens)
    is_negative = number < 0 and not has_own_sign and re.search("[1-9]", text)
    return f"-{text.strip()}" if is_negative else text.strip()


def _as_general(number: Decimal) -> str:
    """Round a long fraction as a cell of the usual width does. Digits before the point are all kept."""
    decimals = max(_DIGITS_OF_GENERAL - max(number.adjusted(), -_SIGNIFICANT_DIGITS) - 1, 2)
    return f"{number.quantize(Decimal(1).scaleb(-decimals), context=_ROUNDING).normalize(_ROUNDING):f}"


def shown_text(text: str, code: str) -> str:
    """Show a cell of text, which the fourth section of a format may hide or add to."""
    sections = _sections(code)
    if len(sections) < 4 and "@" not in sections[-1]:
        return text
    return "".join(text if token == "@" else _literal(token) for token in sections[-1]).strip()


def shown_time(value: datetime.date | datetime.time | datetime.timedelta, code: str) -> str:
    """Show a date, a time of day or a length of time."""
    if isinstance(value, datetime.timedelta):
        hours, seconds = divmod(round(abs(value.total_seconds())), _SECONDS_AN_HOUR)
        text = f"{'-' if value.days < 0 else ''}{hours}:{seconds // 60:02}"
        return f"{text}:{seconds % 60:02}" if "s" in code.lower() else text
    if isinstance(value, datetime.time):
        value = datetime.datetime.combine(datetime.date(1900, 1, 1), value)
    elif not isinstance(value, datetime.datetime):
        value = datetime.datetime.combine(value, datetime.time())
    code = "d mmmm yyyy" if _LONG_DATE_OF_THE_SYSTEM.search(code) else _OF_THE_SYSTEM.get(code, code)
    tokens = _sections(code)[0]
    return "".join(_part_of_a_time(value, tokens, at) for at in range(len(tokens))).strip()


@cache
def _sections(code: str) -> list[list[str]]:
    """Give the tokens for positive numbers, for negative ones, for zero and for text, as far as a format has them."""
    sections: list[list[str]] = [[]]
    for token in _TOKEN.findall(code or "General"):
        if token == ";":
            sections.append([])
        else:
            sections[-1].append(token)
    return sections


def _section_for(number: Decimal, sections: list[list[str]]) -> tuple[list[str], bool]:
    """Choose a number's section, and tell whether that shows a minus in a way of its own."""
    if _CONDITION.search("".join(sections[0])):
        for section in sections:
            condition = _CONDITION.search("".join(section))
            if not condition or _COMPARISONS.get(condition[1], operator.ne)(number, Decimal(condition[2])):
                return section, "-" in map(_literal, section)
        return ["General"], False
    of_numbers = [section for section in sections[:3] if "@" not in section] or [["General"]]
    if number < 0 and len(of_numbers) > 1:
        # Where only a colour says that it is negative, it needs its minus, since the page has no colours.
        is_like_a_positive = _without_room(of_numbers[1]) == _without_room(of_numbers[0])
        return of_numbers[1], not is_like_a_positive
    if number == 0 and len(of_numbers) > 2:
        return of_numbers[2], False
    return of_numbers[0], False


def _without_room(tokens: list[str]) -> str:
    return "".join(map(_literal, tokens)).replace(" ", "")


def _literal(token: str) -> str:
    """Give what a token prints that stands for no digit."""
    if token.startswith('"'):
        return token[1:-1]
    if token.startswith("[$"):
        return token[2:-1].partition("-")[0]
    if token.startswith("["):
        return ""
    if token.startswith("\\"):
        return token[1:]
    if token.startswith(("_", "*")):  # these leave room, or fill the cell
        return " "
    return token


def _filled(number: Decimal, tokens: list[str]) -> str:
    """Put a number's digits into the places of a format."""
    places = [at for at, token in enumerate(tokens) if token in _DIGITS]
    points = [at for at, token in enumerate(tokens) if token == "." and {at - 1, at + 1} & set(places)]
    point = points[0] if points else len(tokens)
    is_grouped = "," in tokens[places[0] : min(places[-1], point)]
    # Each percent sign multiplies by a hundred, and each comma right after the last digit divides by a thousand.
    after = "".join(tokens[places[-1] + 1 :])
    trailing_commas = len(after) - len(after.lstrip(","))
    number = number.scaleb(2 * tokens.count("%") - 3 * trailing_commas)
    decimals = len([at for at in places if at > point])
    whole, _, fraction = f"{number.quantize(Decimal(1).scaleb(-decimals), context=_ROUNDING):f}".partition(".")
    whole = whole.lstrip("0").zfill(tokens[:point].count("0"))
    if is_grouped and whole:
        whole = f"{int(whole):,}".zfill(len(whole))
    return _whole_part(whole, tokens[:point], is_grouped) + _fraction_part(fraction, tokens[point + 1 :])


def _whole_part(digits: str, tokens: list[str], is_grouped: bool) -> str:
    """Fill the places from the right. The first takes all digits that are left."""
    first = next((at for at, token in enumerate(tokens) if token in _DIGITS), len(tokens))
    text = digits if first == len(tokens) else ""
    for at in reversed(range(len(tokens))):
        if tokens[at] in _DIGITS:
            taken = digits if at == first or is_grouped else digits[-1:]
            text, digits = taken + text, digits.removesuffix(taken)
        elif tokens[at] != ",":
            text = _literal(tokens[at]) + text
    return text


def _fraction_part(digits: str, tokens: list[str]) -> str:
    digits = digits.rstrip("0").ljust(tokens.count("0"), "0")
    text = "." if digits or (tokens and _literal(tokens[0]) in _DASHES) else ""
    for token in tokens:
        if token in _DIGITS:
            text, digits = text + digits[:1], digits[1:]
        elif token != ",":
            text += _literal(token)
    return text


def _part_of_a_time(time: datetime.datetime, tokens: list[str], at: int) -> str:
    token = tokens[at].lower()
    if token[:4] in _DAYS_AND_MONTHS:
        return time.strftime(_DAYS_AND_MONTHS[token[:4]])
    if token in ("am/pm", "a/p"):
        return "PM" if time.hour >= 12 else "AM"
    if token[0] == "y":
        return f"{time.year:04}"[-2:] if len(token) <= 2 else str(time.year)
    has_half_days = any(each.lower() in ("am/pm", "a/p") for each in tokens)
    numbers = {
        "d": time.day,
        "m": time.minute if _is_minutes(tokens, at) else time.month,
        "h": (time.hour - 1) % 12 + 1 if has_half_days else time.hour,
        "s": time.second,
    }
    if token[0] not in numbers:
        return _literal(tokens[at])
    digits = min(len(token), 2)
    return str(numbers[token[0]]).zfill(digits)


def _is_minutes(tokens: list[str], at: int) -> bool:
    """Tell whether an "m" follows the hours or comes before the seconds. Elsewhere it is the month."""
    before = [token[0].lower() for token in tokens[:at] if token[0].lower() in "ymdhs"]
    after = [token[0].lower() for token in tokens[at + 1 :] if token[0].lower() in "ymdhs"]
    return before[-1:] == ["h"] or after[:1] == ["s"]
