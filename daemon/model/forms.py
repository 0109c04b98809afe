"""Telling that two papers of one sender are of the same form, and carrying the owner's title from one to the other."""

import re
from datetime import date

from scanward.daemon.basics.text import fold, has_digit
from scanward.daemon.model.fields import Fields

# Two papers of one form share so much of the shorter one's words, and so much of all their words together.
_SHARE_OF_THE_SHORTER = 0.7
_SHARE_OF_ALL = 0.45
# The entries of a statement differ from month to month, so only a paper's first words count.
_WORDS_COMPARED = 120
_SHORT_MONTH = 3
_DATE_FORMS = ("%Y", "%Y-%m", "%m/%Y", "%m.%Y", "%m-%Y", "%Y-%m-%d", "%d.%m.%Y")
_BETWEEN_WORDS = re.compile(r"([\s,()]+)")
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

    `months` has the twelve names in each language, the likeliest first. Returns None if the title has a month or a
    number that cannot be made to fit.
    """
    parts = _BETWEEN_WORDS.split(title)
    on_the_paper = {word.strip(".:") for word in _BETWEEN_WORDS.split(pupils_text.casefold())}
    month_names = {form.casefold() for names in months for name in names for form in _forms_of(name)}
    particular = [at for at, part in enumerate(parts) if has_digit(part) or _is_a_month(parts, at, month_names)]
    numbers = {teacher.reference.casefold(): pupil.reference} if teacher.reference and pupil.reference else {}
    # The title's month and year are those of one day, which may be the date or an end of the period.
    days = [(getattr(teacher, key), getattr(pupil, key)) for key in ("period_start", "period_end", "date")]
    choices = [_swaps_of_day(ours, theirs, months) | numbers for ours, theirs in days if ours and theirs]
    words = [parts[at].casefold() for at in particular]
    swaps = max(choices, key=lambda each: sum(word in each for word in words), default=numbers)
    if any(word not in swaps and (word in month_names or word not in on_the_paper) for word in words):
        return None
    for at, word in zip(particular, words, strict=True):
        parts[at] = swaps.get(word, parts[at])
    return "".join(parts)


def _is_a_month(parts: list[str], at: int, month_names: set[str]) -> bool:
    """A month ends a title, or a number follows it. In "Dr May invoice" it is a name."""
    following = "".join(parts[at + 1 :]).strip(" ,()")
    return parts[at].casefold() in month_names and (not following or following[0].isdigit())


def _forms_of(month: str) -> list[str]:
    return [month, month[:_SHORT_MONTH]]


def _swaps_of_day(ours: str, theirs: str, months: list[list[str]]) -> dict[str, str]:
    """Give each way of writing one day's month or year, with the other day's."""
    old, new = date.fromisoformat(ours), date.fromisoformat(theirs)
    swaps = {old.strftime(form): new.strftime(form) for form in _DATE_FORMS}
    for names in months:
        for old_name, new_name in zip(_forms_of(names[old.month - 1]), _forms_of(names[new.month - 1]), strict=True):
            swaps.setdefault(old_name.casefold(), new_name)
    return swaps
