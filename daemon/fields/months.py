"""The months' names in some 200 languages. `training/word_lists.py` writes them."""

from functools import cache
from pathlib import Path

from scanward.daemon.fields.rows import words_of

NAMES = Path(__file__).with_name("months.tsv")
# These are asked first, and their abbreviations count too.
_COMMON = ("en", "de", "fr", "nl", "es", "it", "pt", "sv", "da", "nb", "pl", "fi", "cs", "ro", "hu")
# A shorter word is a month in some language by chance.
_SHORTEST_RARE_NAME = 4
# A case ending has at most this many letters.
_LONGEST_ENDING = 3


def common_month_number(name: str) -> int | None:
    """Give a month's number, if a word is its name in one of the commonest languages."""
    numbers = _numbers(_COMMON).get(words_of(name))
    return numbers[0] if numbers else None


def month_number(name: str) -> int | None:
    """A month's number, whatever its name's case ending. None if it is no month, or two months in two languages."""
    if number := common_month_number(name):
        return number
    word = words_of(name)
    for cut in range(_LONGEST_ENDING + 1):
        stem = word[: len(word) - cut]
        if len(stem) < _SHORTEST_RARE_NAME:
            continue
        if numbers := _numbers(None).get(stem):
            return numbers[0] if len(set(numbers)) == 1 else None
    return None


@cache
def _numbers(languages: tuple[str, ...] | None) -> dict[str, list[int]]:
    """Give the months that each name stands for, in some languages or in all. The first language's come first."""
    rows = (line.split("\t") for line in NAMES.read_text(encoding="utf-8").splitlines())
    by_language = {language: months for language, *months in rows}
    numbers: dict[str, list[int]] = {}
    for language in languages or by_language:
        for number, names in enumerate(by_language[language], 1):
            for name in names.split(","):
                numbers.setdefault(name, []).append(number)
    return numbers
