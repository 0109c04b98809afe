"""The signs of currencies on a page, and the currencies that a document may be in."""

import re
import tomllib
from collections import Counter
from functools import cache
from pathlib import Path

from scanward.daemon.basics.trees import Measurements
from scanward.daemon.fields.candidates import Candidate, named
from scanward.daemon.fields.countries import best_of, countries
from scanward.daemon.fields.sheet import Sheet, Spot

_DATA: dict[str, list[str]] = tomllib.loads(Path(__file__).with_name("currencies.toml").read_text(encoding="utf-8"))
# How each currency is printed.
SIGNS = {code: [*signs, code] for code, signs in _DATA.items()}
ANY_SIGN = "|".join(map(re.escape, sorted({sign for signs in SIGNS.values() for sign in signs}, key=len, reverse=True)))
_SIGN = rf"(?:(?<![^\W\d_])|(?=\W))(?:{ANY_SIGN})(?![^\W\d_])"
_STATED = re.compile(_SIGN)
_LEADS = re.compile(rf"({_SIGN})[^\w]{{0,4}}$")
# A sign that leads a later number belongs to that number.
_FOLLOWS = re.compile(rf"[ \t\-−–]{{0,3}}({_SIGN})(?! ?\d)")
_BY_A_NUMBER = re.compile(r"\d\W{0,2}$"), re.compile(r"\W{0,3}\d")
_MOST_COUNTED, _SHORT_SIGN = 5, 3


def signs_beside(amount: Spot) -> list[str]:
    """The signs just before and just after an amount."""
    before = _LEADS.search(amount.row.text, max(amount.start - 10, 0), amount.start)
    after = _FOLLOWS.match(amount.row.text, amount.end)
    return [match[1] for match in (before, after) if match]


@cache
def _meanings(sign: str) -> list[str]:
    return [code for code, signs in SIGNS.items() if sign in signs]


def find_currencies(
    sheet: Sheet, by_country: dict[str, Measurements], total: Spot | None, date: str | None
) -> list[Candidate]:
    """Each currency that is printed, or is that of a country that the paper may be from."""
    counts = Counter((manner, spot.text) for spot, _ in sheet.find(_STATED) if (manner := _manner(spot)))
    counts.update(("total", sign) for sign in (signs_beside(total) if total else []))
    printed: dict[str, Measurements] = {}
    for (manner, sign), count in counts.items():
        for code in _meanings(sign):
            name = f"{manner}.{'own' if len(_meanings(sign)) == 1 else 'shared'}_sign"
            own = printed.setdefault(code, {})
            own[name] = min(own.get(name, 0) + count, _MOST_COUNTED)
            own["is_likeliest_of_sign"] = own.get("is_likeliest_of_sign") or code == _meanings(sign)[0]
    lands: dict[str, list[Measurements]] = {}
    for land, signs in by_country.items():
        former, until = countries()[land].former_currency or ("", "")
        lands.setdefault(former if date and date < until else countries()[land].currency, []).append(signs)
    found = {
        code: printed.get(code, {}) | named("country", best_of(lands.get(code, []))) | {"is_printed": code in printed}
        for code in SIGNS
        if code in printed or code in lands
    }
    return [
        Candidate(code, None, own | _rivals(code, found) | {"has_total": bool(total)}) for code, own in found.items()
    ]


def _manner(sign: Spot) -> str | None:
    """A few letters in a name or a sentence, such as CAD, are no currency."""
    text = sign.row.text
    ends_one, starts_one = _BY_A_NUMBER
    if ends_one.search(text, max(sign.start - 3, 0), sign.start) or starts_one.match(text, sign.end):
        return "amount"
    is_in_brackets = text[sign.start - 1 : sign.start] == "(" or text[sign.end : sign.end + 1] == ")"
    is_announced = any(hit.cue not in ("trade", "legal_form") for hit in sign.label.hits)
    if is_in_brackets or is_announced or sign.piece.text == sign.text:
        return "stated"
    return None if sign.text.isalpha() and len(sign.text) <= _SHORT_SIGN else "word"


def _rivals(code: str, found: dict[str, Measurements]) -> Measurements:
    """The most that any other currency has of each measurement."""
    most: Measurements = {}
    for other in (measurements for each, measurements in found.items() if each != code):
        most |= {name: max(value, most.get(name, 0)) for name, value in other.items()}
    return named("rival", most) | {"lead": found[code]["country.signs"] - most.get("country.signs", 0)}
