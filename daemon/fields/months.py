"""The months' names in every language that dateparser knows."""

from functools import cache

from dateparser.data.languages_info import language_order
from dateparser.languages.loader import default_loader

from scanward.daemon.fields.rows import words_of

_MONTHS = "january february march april may june july august september october november december"
# Loading all languages takes a second, so these are asked first. Their abbreviations count too.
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
        if numbers := _numbers(tuple(language_order)).get(stem):
            return numbers[0] if len(set(numbers)) == 1 else None
    return None


@cache
def _numbers(languages: tuple[str, ...]) -> dict[str, list[int]]:
    numbers: dict[str, list[int]] = {}
    for language in languages:
        names = default_loader.get_locale(language).info
        for number, month in enumerate(_MONTHS.split(), 1):
            for name in names[month]:
                numbers.setdefault(words_of(name), []).append(number)
    return numbers
