"""Text as the search index holds it, and a search as its user typed it."""

import re
from bisect import bisect_left
from contextlib import suppress
from dataclasses import dataclass, field
from difflib import get_close_matches
from functools import cached_property
from itertools import accumulate
from typing import get_args

from scanward.daemon.basics.terms import FILTER_NAMES, Term, groups_in, terms_in
from scanward.daemon.basics.text import CJK, capitalized, has_digit, printable, searchable
from scanward.daemon.config.settings import DateOrder
from scanward.daemon.db.filters import FLAGS, Condition
from scanward.daemon.fields.typed import start_in_utc, typed_day, typed_period
from scanward.daemon.model.amount import Amount
from scanward.daemon.model.errors import UsageError

# In the index, this parts a first page's title from its text.
TITLE_END = "||"

_GROUP = r"(?:\w*\d\w*|[a-z]{1,4})(?!\S)"
_GROUPS = re.compile(rf"(?<!\S){_GROUP}(?: {_GROUP})+", re.ASCII)
# In a term, this parts the words of which any will do.
EITHER = "|"
_AFTER_IS = (*FLAGS, "trash")
_MAY_BE_A_DAY = re.compile(r"\d{1,2}[./-]\d{1,2}[./-]\d{2,4}")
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


def spellings(term: str) -> list[str]:
    """What a term may stand as. A number may be typed in groups that the page does not have."""
    return list(dict.fromkeys(each for word in term.split(EITHER) for each in (word, _unspaced(word))))


def _unspaced(word: str) -> str:
    joined = word.replace(word.strip(), word.replace(" ", ""))
    return joined if has_digit(word) and len(joined.strip()) > _TRIGRAM else word


def _slip(word: str) -> str | None:
    """What is wrong with a word that was meant as a filter."""
    name, colon, _ = word.lower().partition(":")
    close = get_close_matches(name, FILTER_NAMES, 1) if colon else []
    return f"Did you mean `{close[0]}:` with its value right after it?" if close else None


@dataclass(frozen=True)
class Demand:
    """A term, or some conditions, that a document is to meet, or with `is_negated` is not."""

    term: str = ""
    conditions: tuple[Condition, ...] = ()
    is_negated: bool = False


def _demand(term: Term, order: DateOrder | None) -> Demand | None:
    value = printable(term.value).casefold()
    if term.key and value:
        return Demand(conditions=_conditions(term, value, order), is_negated=term.is_negated)
    words = searchable(value).strip()
    if not words:
        return None
    forms = [f" {words} " if term.is_quoted else _padded(words)]
    if _MAY_BE_A_DAY.fullmatch(value):
        for each_order in [order] if order else get_args(DateOrder):
            with suppress(UsageError):
                forms.append(searchable(typed_day(value, each_order)))  # the owner's own dates are stored so
    return Demand(EITHER.join(dict.fromkeys(forms)), (), term.is_negated)


def _padded(words: str) -> str:
    """Tie a term's short ends to the edges of words. Else "W-2" would be found in "new 2026"."""
    first, *rest = words.split()
    if not rest:
        return words if len(words) >= _TRIGRAM else f" {words}".ljust(_TRIGRAM)
    starts_a_word = len(first) < _TRIGRAM and first.isalpha()
    is_all_short = starts_a_word and all(len(part) < _TRIGRAM for part in rest)
    ends_a_word = is_all_short or (len(rest[-1]) < _TRIGRAM and rest[-1].isalpha())
    return (" " if starts_a_word else "") + words + (" " if ends_a_word else "")


def _conditions(term: Term, value: str, order: DateOrder | None) -> tuple[Condition, ...]:
    key = term.key
    if key == "is" and value not in _AFTER_IS:
        raise UsageError(f"after `is:` comes one of: {', '.join(_AFTER_IS)}.")
    if key == "sender" and term.is_whole:
        return (("sender_is", value),)
    if key == "arrived":
        return ((key, start_in_utc(typed_period(value, order))),)
    least, dots, most = value.partition("..")
    ends = (least, most) if dots else (value, value)
    if key == "total":
        return tuple(
            (name, Amount.typed(end).decimal) for name, end in zip(("at_least", "at_most"), ends, strict=True) if end
        )
    if key in ("date", "period"):
        names = ("since", "until") if key == "date" else ("covers_since", "covers_until")
        return tuple((name, typed_period(end, order)) for name, end in zip(names, ends, strict=True) if end)
    if key == "label" and value == "*" and not term.is_whole:
        return (("labelled", "1"),)
    return ((key, typed_period(value, order) if key in ("since", "until") else value),)


@dataclass(frozen=True)
class Query:
    """Every term must occur, every filter apply, and of each of the `choices` one demand be met.

    A term of three letters or more may be part of a word, unless it was in quotes. A shorter one starts a word.
    """

    terms: list[str]
    filters: list[Condition]
    mistake: str | None = None
    # It finds nothing, since leaving out what is not understood would find too much.
    is_unusable: bool = False
    choices: list[list[Demand]] = field(default_factory=list)

    @classmethod
    def parse(cls, typed: str, order: DateOrder | None = None) -> "Query":
        """What a user typed. No text is an error."""
        parts = terms_in(typed[:_MAX_CHARACTERS])
        if len(typed) > _MAX_CHARACTERS or len(parts) > _MAX_TERMS:
            return cls([], [], f"A search may have {_MAX_TERMS} terms and {_MAX_CHARACTERS} characters.", True)
        try:
            groups = _groups(typed, order)
        except UsageError as error:
            return cls([], [], capitalized(str(error)), True)
        if typed.strip() and not groups:
            return cls([], [], "A search needs a letter or a digit.", True)
        terms, filters, choices = [], list[Condition](), []
        for group in groups:
            if all(each.term and not each.is_negated for each in group):
                terms.append(EITHER.join(each.term for each in group))
            elif len(group) == 1 and not group[0].is_negated:
                filters += group[0].conditions
            else:
                choices.append(group)
        slips = (_slip(term.value) for term in parts if not (term.key or term.is_quoted))
        return cls(terms, filters, next(filter(None, slips), None), choices=choices)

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
        words = [word for term in self.terms for word in term.split(EITHER)]
        return [re.compile(_grouped_anyhow(word) if has_digit(word) else re.escape(word)) for word in words]


def _grouped_anyhow(word: str) -> str:
    return word.replace(word.strip(), " ?".join(word.replace(" ", "")))


def _groups(typed: str, order: DateOrder | None) -> list[list[Demand]]:
    """Demands with OR between them are one group."""
    groups = []
    for terms in groups_in(typed):
        if len(terms) > 1 and any(term.key == "is" and term.value.lower() == "trash" for term in terms):
            raise UsageError("`is:trash` cannot stand beside OR, since a list is of the trash or of the rest.")
        if demands := list(filter(None, (_demand(term, order) for term in terms))):
            groups.append(demands)
    return groups
