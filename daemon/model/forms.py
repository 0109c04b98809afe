"""Telling that two papers of one sender are of the same form, and carrying the owner's title from one to the other."""

import re
from datetime import date
from itertools import chain

from scanward.daemon.basics.text import fold, has_digit
from scanward.daemon.model.fields import Fields

# Two papers of one form share so much of the shorter one's words, and so much of all their words together.
_SHARE_OF_THE_SHORTER = 0.7
_SHARE_OF_ALL = 0.45
# The entries of a statement differ from month to month, so only a paper's first words count.
_WORDS_COMPARED = 120
_LETTERS_OF_A_SHORT_MONTH = 3
_DATE_FORMS = ("%Y", "%Y-%m", "%m/%Y", "%m.%Y", "%m-%Y", "%Y-%m-%d", "%d.%m.%Y")
_BETWEEN_WORDS = re.compile(r"([\s,()]+)")
_PERIOD_AT_THE_END = re.compile(r", (?:[^\W\d_]+ )?\d{4}(?:-\d{4})?$")


def has_same_wording(text: str, other: str) -> bool:
    """Whether two texts start with much the same words, whatever their numbers."""
    ours = _first_words(text)
    theirs = _first_words(other)
    shared = len(ours & theirs)
    in_the_shorter = min(len(ours), len(theirs))
    in_all = len(ours | theirs)
    return shared > 0 and shared >= _SHARE_OF_THE_SHORTER * in_the_shorter and shared >= _SHARE_OF_ALL * in_all


def _first_words(text: str) -> set[str]:
    words = [word for word in fold(text).split() if not has_digit(word)]
    return set(words[:_WORDS_COMPARED])


def form_of(fields: Fields) -> str:
    """Say what a paper looks like before the owner's word: its kind, and its title without the period."""
    title = _PERIOD_AT_THE_END.sub("", fields.title or "")
    return " ".join(fold(f"{fields.kind} {title}").split())


def title_for(title: str, teacher: Fields, pupil: Fields, pupils_text: str, months: list[list[str]]) -> str | None:
    """Make the owner's title for one paper, the `teacher`, fit another, with that one's month, year and number.

    `months` has the twelve names in each language, the likeliest first. Returns None if the title has a month or a
    number that cannot be made to fit.
    """
    parts = _BETWEEN_WORDS.split(title)
    on_the_paper = {word.strip(".:") for word in _BETWEEN_WORDS.split(pupils_text.casefold())}
    month_names = _all_month_names(months)
    # The positions of the numbers and months, which differ from one paper to the next.
    varying = [at for at, part in enumerate(parts) if has_digit(part) or _is_a_month(parts, at, month_names)]
    words = [parts[at].casefold() for at in varying]
    swaps = _best_swaps(words, teacher, pupil, months)
    for at, word in zip(varying, words, strict=True):
        if word in swaps:
            parts[at] = swaps[word]
        elif word in month_names or word not in on_the_paper:
            return None
    return "".join(parts)


def _all_month_names(months: list[list[str]]) -> set[str]:
    found: set[str] = set()
    for name in chain.from_iterable(months):
        found.update(form.casefold() for form in _forms_of(name))
    return found


def _best_swaps(words: list[str], teacher: Fields, pupil: Fields, months: list[list[str]]) -> dict[str, str]:
    """Map the teacher's reference, month and year to the pupil's, so that as many of some words as can be are met."""
    of_reference = {}
    if teacher.reference and pupil.reference:
        of_reference[teacher.reference.casefold()] = pupil.reference
    # The title's month and year are those of one day, which may be the date or an end of the period.
    choices = []
    for key in ("period_start", "period_end", "date"):
        teachers_day = getattr(teacher, key)
        pupils_day = getattr(pupil, key)
        if teachers_day and pupils_day:
            choices.append(_swaps_of_day(teachers_day, pupils_day, months) | of_reference)

    def words_met(swaps: dict[str, str]) -> int:
        return len([word for word in words if word in swaps])

    return max(choices, key=words_met, default=of_reference)


def _is_a_month(parts: list[str], at: int, month_names: set[str]) -> bool:
    """Whether a part of a title is a month, which ends it or has a number after it. "Dr May invoice" has none."""
    following = "".join(parts[at + 1 :]).strip(" ,()")
    return parts[at].casefold() in month_names and (not following or following[0].isdigit())


def _forms_of(month: str) -> list[str]:
    return [month, month[:_LETTERS_OF_A_SHORT_MONTH]]


def _swaps_of_day(ours: str, theirs: str, months: list[list[str]]) -> dict[str, str]:
    """Give each way of writing one day's month or year, with the other day's."""
    old, new = date.fromisoformat(ours), date.fromisoformat(theirs)
    swaps = {old.strftime(form): new.strftime(form) for form in _DATE_FORMS}
    for names in months:
        for old_name, new_name in zip(_forms_of(names[old.month - 1]), _forms_of(names[new.month - 1]), strict=True):
            swaps.setdefault(old_name.casefold(), new_name)
    return swaps
