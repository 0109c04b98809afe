"""Telling that two papers of one sender are of the same form, and carrying the owner's title from one to the other."""

import re

from scanward.daemon.basics.text import fold, has_digit
from scanward.daemon.model.fields import Fields

# Two papers of one form share so much of the shorter one's words, and so much of all their words together.
_SHARE_OF_THE_SHORTER = 0.7
_SHARE_OF_ALL = 0.45
# The entries of a statement differ from month to month, so only a paper's first words count.
_WORDS_COMPARED = 120
_PERIOD_AT_THE_END = re.compile(r", (?:[^\W\d_]+ )?\d{4}(?:-\d{4})?$")


def has_same_wording(text: str, other: str) -> bool:
    """Whether two texts start with much the same words, whatever their numbers."""
    ours, theirs = _first_words(text), _first_words(other)
    shared = len(ours & theirs)
    return shared >= max(_SHARE_OF_THE_SHORTER * min(len(ours), len(theirs)), _SHARE_OF_ALL * len(ours | theirs), 1)


def _first_words(text: str) -> set[str]:
    return set([word for word in fold(text).split() if not has_digit(word)][:_WORDS_COMPARED])


def form_of(fields: Fields) -> str:
    """Say what a paper looks like before the owner's word: its kind, and its title without the period."""
    return " ".join(fold(f"{fields.kind} {_PERIOD_AT_THE_END.sub('', fields.title or '')}").split())


def title_for(title: str, teacher: Fields, pupil: Fields, pupils_text: str, months: list[list[str]]) -> str | None:
    """Make the owner's title for one paper fit another, with that one's month, year and number.

    `months` has the twelve names in each language. Returns None if the title has a number that the other paper lacks.
    """
    swaps: dict[str, str] = {}
    for key in ("period_start", "period_end", "date"):
        ours, theirs = getattr(teacher, key), getattr(pupil, key)
        if ours and theirs:
            swaps |= _swaps_of_day(ours, theirs, months)
    if teacher.reference and pupil.reference:
        swaps[teacher.reference.casefold()] = pupil.reference
    all_months = {name.casefold() for names in months for name in names}
    on_the_paper = set(fold(pupils_text).split())
    parts = []
    for part in re.split(r"([\s,()]+)", title):
        is_particular = has_digit(part) or part.casefold() in all_months
        if part.casefold() not in swaps and is_particular and not set(fold(part).split()) <= on_the_paper:
            return None
        parts.append(swaps.get(part.casefold(), part))
    return "".join(parts)


def _swaps_of_day(ours: str, theirs: str, months: list[list[str]]) -> dict[str, str]:
    (our_year, our_month, _), (their_year, their_month, _) = ours.split("-"), theirs.split("-")
    swaps = {ours: theirs, our_year: their_year, f"{our_year}-{our_month}": f"{their_year}-{their_month}"}
    for names in reversed(months):
        swaps[names[int(our_month) - 1].casefold()] = names[int(their_month) - 1]
    return swaps
