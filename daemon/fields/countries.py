"""Where a paper is from, which tells its currency and which of a date's numbers is the day."""

import re
import tomllib
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path

from scanward.daemon.basics.trees import Measurements
from scanward.daemon.config.settings import DateOrder
from scanward.daemon.fields.rows import words_of
from scanward.daemon.fields.sheet import Sheet
from scanward.daemon.fields.source import domains_in

_DIAL = re.compile(r"(?:\+ ?|(?<![\d.,:-])00(?!0))(\d{1,3})[\d ()./-]{8}")
_PREFIXED_NUMBER = re.compile(r"\b([A-Z]{2})[EU]?[ -]?\d(?:[ .]?\d){7}")
# Fewer words of a language than this may be names.
_LEAST_WORDS = 1.5
_MOST_COUNTED = 3


@dataclass(frozen=True)
class Country:
    """An entry of countries.toml."""

    currency: str
    dial: str
    places: str
    languages: list[str] = field(default_factory=list)
    words: str = ""
    orders: list[DateOrder] = field(default_factory=lambda: ["DMY"])
    domains: list[str] = field(default_factory=list)
    postcode: str = ""
    local_phone: str = ""
    former_currency: list[str] = field(default_factory=list)

    @cached_property
    def phrases(self) -> dict[str, list[str]]:
        listed = {"places": self.places, "words": self.words}
        return {name: [f" {words_of(each)} " for each in text.split(", ") if each] for name, text in listed.items()}


@cache
def countries() -> dict[str, Country]:
    """By code."""
    data = tomllib.loads(Path(__file__).with_name("countries.toml").read_text(encoding="utf-8"))
    return {code: Country(**entry) for code, entry in data.items()}


def signs_of_countries(sheet: Sheet) -> dict[str, Measurements]:
    """What speaks for each country, of those that anything speaks for. English alone speaks for none."""
    text, words = sheet.text, f" {words_of(sheet.text)} "
    dialled, prefixes = _DIAL.findall(text), set(_PREFIXED_NUMBER.findall(text))
    endings = {domain.rpartition(".")[2] for domain in domains_in(text)}
    is_telling = sheet.language != "en" and sheet.languages[sheet.language] >= _LEAST_WORDS
    found = {}
    for code, country in countries().items():
        signs: Measurements = {
            "postcode": bool(country.postcode and re.search(country.postcode, text)),
            "local_phone": bool(country.local_phone and re.search(country.local_phone, text)),
            "dial": any(number.startswith(country.dial) for number in dialled),
            "domain": bool(endings & {*country.domains, code.lower()}),
            "prefix": code in prefixes,
            "language": is_telling and sheet.language in country.languages,
        }
        for name, phrases in country.phrases.items():
            signs[name] = min(sum(phrase in words for phrase in phrases), _MOST_COUNTED)
        if count := sum(signs.values()):
            found[code] = signs | {"signs": count, "speaks": sheet.language in country.languages}
    return found


def best_of(signs: list[Measurements]) -> Measurements:
    """The signs of the country that has the most."""
    return max(signs, key=lambda each: (each["signs"], each["speaks"]), default={"signs": 0})
