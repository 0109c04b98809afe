"""Bank account numbers as they are printed."""

import re
from collections.abc import Iterator
from functools import cache

from stdnum import iban, numdb

_START = re.compile(r"(?:IBAN:?)?([A-Z]{2})\d\d[A-Z\d]*[.,;]?")
_GROUP = re.compile(r"[A-Z\d]+[.,;)]?")


def compact(text: str) -> str:
    """An IBAN without its label, spaces and punctuation."""
    return re.sub(r"^IBAN|[^A-Z\d]", "", text.upper())


def is_iban(text: str) -> bool:
    """Whether its country, length and check digits are right."""
    return iban.is_valid(compact(text), check_country=False)


def ibans_in(words: list[str]) -> Iterator[range]:
    """The runs of words that have the country and length of an IBAN, whether or not its check digits are right."""
    for first, word in enumerate(words):
        match = _START.fullmatch(word)
        length = _length_in(match[1]) if match else 0
        if not length:
            continue
        end = first + 1
        while len(compact("".join(words[first:end]))) < length and end < len(words) and _GROUP.fullmatch(words[end]):
            end += 1
        if len(compact("".join(words[first:end]))) == length:
            yield range(first, end)


@cache
def _length_in(country: str) -> int:
    pattern = numdb.get("iban").info(country)[0][1].get("bban", "")
    return sum(map(int, re.findall(r"\d+", pattern))) + len("XX00") if pattern else 0
