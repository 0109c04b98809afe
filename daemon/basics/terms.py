"""The terms of a search as they are written: finding them in what was typed, and writing them."""

import re
from typing import NamedTuple

FILTER_NAMES = (
    *("label", "verdict", "sender", "kind", "addressee", "paper", "total", "date", "period", "since", "until"),
    *("is", "has", "state", "arrived"),
)
_TERM = re.compile(
    rf"""
    (-(?=[^\s\d-]))?                                # a minus, unless it is a number's
    (?:({"|".join(FILTER_NAMES)}):(=(?=\S))?(?=\S))?  # a filter's name, perhaps with "="
    (?:"((?:\\["“”„]|[^"])*)"?|(\S+))                 # a phrase, whose closing mark may be missing, or a word
    """,
    re.IGNORECASE | re.VERBOSE,
)
_QUOTE = '["“”„]'


class Term(NamedTuple):
    """A word, a phrase or a filter. One that `is_whole` has "=" after its `key`, and asks for the whole name."""

    value: str
    key: str = ""
    is_negated: bool = False
    is_whole: bool = False
    is_quoted: bool = False

    def __str__(self) -> str:
        value = self.value
        if self.is_quoted or (self.key and (self.is_whole or re.search(rf"\s|^=|{_QUOTE}", value))):
            value = '"' + re.sub(_QUOTE, r"\\\g<0>", value) + '"'
        if self.key:
            value = f"{self.key}:={value}" if self.is_whole else f"{self.key}:{value}"
        return f"-{value}" if self.is_negated else value


_OR = Term("OR")


def terms_in(typed: str) -> list[Term]:
    """List the terms of a search. A quotation mark is part of a value if a backslash stands before it."""
    terms = []
    for minus, key, equals, phrase, word in _TERM.findall(re.sub(r"(?<!\\)[“”„]", '"', typed)):
        value = re.sub(rf"\\({_QUOTE})", r"\1", phrase) or word
        terms.append(Term(value, key.lower(), bool(minus), bool(equals), not word))
    return terms


def groups_in(typed: str) -> list[list[Term]]:
    """List the terms of a search, with those together that have OR between them."""
    terms = terms_in(typed)
    groups: list[list[Term]] = []
    is_joined = False
    for at, term in enumerate(terms):
        if term == _OR and groups and at + 1 < len(terms):
            is_joined = True
            continue
        if not is_joined:
            groups.append([])
        groups[-1].append(term)
        is_joined = False
    return groups


def joined(searches: list[str]) -> str:
    """Make one search that finds what all of some do. No open quotation mark or stray OR reaches into the next."""
    groups: list[list[Term]] = []
    for search in searches:
        groups += [group for group in groups_in(search) if group not in (*groups, [_OR])]
    return written(groups)


def written(groups: list[list[Term]]) -> str:
    """Write some groups as one search."""
    return " ".join(" OR ".join(map(str, group)) for group in groups)
