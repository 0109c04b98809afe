"""Text as the search index holds it, and a search as its user typed it."""

import re
from bisect import bisect_left
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cached_property
from itertools import accumulate

from scanward.daemon.basics.text import CJK, has_digit, printable, searchable
from scanward.daemon.db.filters import Condition

# In the index, this parts a first page's title from its text.
TITLE_END = "||"

_GROUP = r"(?:\w*\d\w*|[a-z]{1,4})(?!\S)"
_GROUPS = re.compile(rf"(?<!\S){_GROUP}(?: {_GROUP})+", re.ASCII)
_TERM = re.compile(r'(?:(label|verdict|sender|kind|date|since|until):(?=\S))?(?:"([^"]*)"?|(\S+))', re.IGNORECASE)
_DAY = re.compile(r"(\d{4})(?:[-/.](0?[1-9]|1[0-2])(?:[-/.](0?[1-9]|[12]\d|3[01]))?)?", re.ASCII)
_FILTERS = ("label", "verdict", "sender", "kind", "date", "since", "until")
_MAX_TERMS = 32
_MAX_CHARACTERS = 500
_SNIPPET_WORDS = 24
_WORDS_BEFORE_THE_HIT = _SNIPPET_WORDS // 4
_WORD = re.compile(rf"[{CJK}]|[^\s{CJK}]{{1,60}}")
_STRETCH = re.compile(rf"(?:(?:{_WORD.pattern})\s*){{1,{_WORDS_BEFORE_THE_HIT}}}")
# The index is of trigrams, so a shorter term is padded with the spaces around a word.
_TRIGRAM = 3


def indexed(text: str) -> str:
    """Text as the index holds it. Numbers printed in groups, such as an IBAN, are also there without their spaces."""
    folded = searchable(text)
    return folded + "".join(f"| {run.replace(' ', '')} " for run in _GROUPS.findall(folded) if has_digit(run))


def unspaced(term: str) -> str:
    """A number may be typed in groups that the page does not have."""
    joined = term.replace(" ", "")
    return joined if has_digit(term) and len(joined) > _TRIGRAM else term


def day_of(typed: str) -> str | None:
    """A year, month or day in the form that dates are compared in."""
    match = _DAY.fullmatch(typed.strip())
    return "-".join(part.zfill(2) for part in match.groups() if part) if match else None


def _mistake(key: str, word: str) -> str | None:
    """What is wrong with a term that was meant as a filter."""
    if key:
        return f"`{key}:` should be followed by a date such as 2026, 2026-03 or 2026-03-12."
    name, colon, _ = word.lower().partition(":")
    close = get_close_matches(name, _FILTERS, 1) if colon else []
    return f"Did you mean `{close[0]}:` with its value right after it?" if close else None


@dataclass(frozen=True)
class Query:
    """Every term must occur. One of three letters or more may be part of a word; a shorter one starts a word."""

    terms: list[str]
    filters: list[Condition]
    mistake: str | None = None
    # It finds nothing, since leaving out what is not understood would find too much.
    is_unusable: bool = False

    @classmethod
    def parse(cls, typed: str) -> "Query":
        """What a user typed, as terms and filters. No text is an error."""
        terms: list[str] = []
        filters: list[Condition] = []
        mistake = None
        for key, phrase, word in _TERM.findall(re.sub("[“”„]", '"', typed[:_MAX_CHARACTERS])):
            key, value = key.lower(), printable(phrase or word).casefold()
            if key in ("label", "verdict", "sender", "kind") and value:
                filters.append((key, value))
            elif key and (day := day_of(value)):
                filters += [(each, day) for each in (("since", "until") if key == "date" else (key,))]
            elif term := searchable(value).strip():
                terms.append(term if len(term) >= _TRIGRAM else f" {term}".ljust(_TRIGRAM))
                mistake = mistake or _mistake(key, word)
        if len(typed) > _MAX_CHARACTERS or len(terms) > _MAX_TERMS:
            return cls([], [], f"A search may have {_MAX_TERMS} terms and {_MAX_CHARACTERS} characters.", True)
        if typed.strip() and not (terms or filters):
            return cls([], [], "A search needs a letter or a digit.", True)
        return cls(terms, filters, mistake)

    def place_in(self, words: list[str]) -> list[int]:
        """The indexes of the words that a term touches."""
        pieces = [searchable(word).lstrip() for word in words]
        text, ends = " " + "".join(pieces), list(accumulate(map(len, pieces)))
        found: set[int] = set()
        for pattern in self._patterns:
            for match in pattern.finditer(text):
                start, end = match.start() + match[0].startswith(" "), match.end() - match[0].endswith(" ")
                found.update(range(bisect_left(ends, start), bisect_left(ends, end - 1) + 1))
        return sorted(index for index in found if pieces[index])

    def snippet(self, plain: str) -> tuple[str, list[tuple[int, int]]]:
        """A short stretch around the first hit, and the spans of the hits in it."""
        spans = [match.span() for match in _WORD.finditer(plain, *self._around_first_hit(plain))]
        hits = self.place_in([plain[start:end] for start, end in spans])
        first = max(0, hits[0] - _WORDS_BEFORE_THE_HIT) if hits else 0
        shown = spans[first : first + _SNIPPET_WORDS]
        if not shown:
            return "", []
        (start, _), (_, end) = shown[0], shown[-1]
        prefix = "…" if plain[:start].strip() else ""
        suffix = "…" if plain[end:].strip() else ""
        text = prefix + plain[start:end] + suffix
        shift = len(prefix) - start
        marks = [spans[at] for at in hits if at < first + _SNIPPET_WORDS]
        return text, [(left + shift, right + shift) for left, right in marks]

    def _around_first_hit(self, plain: str) -> tuple[int, int]:
        """The part of a text that its snippet comes from. To place every word of a page takes several times as long."""
        stretches = list(_STRETCH.finditer(plain))
        if not stretches:
            return 0, 0
        first = next(iter(self.place_in([stretch[0] for stretch in stretches])), 0)
        words_after = _SNIPPET_WORDS + sum(term.count(" ") for term in self.terms)
        around = stretches[max(first - 1, 0) : first + words_after // _WORDS_BEFORE_THE_HIT + 1]
        return around[0].start(), around[-1].end()

    @cached_property
    def _patterns(self) -> list[re.Pattern[str]]:
        """A number may be grouped in any way."""
        return [
            re.compile(" ?".join(map(re.escape, unspaced(term))) if has_digit(term) else re.escape(term))
            for term in self.terms
        ]
