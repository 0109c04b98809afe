"""Telling from "Page 1 of 2" that a page was not scanned."""

import re
from typing import NamedTuple

from scanward.daemon.basics.text import fold
from scanward.daemon.fields.lexicon import cues_in
from scanward.daemon.model.geometry import line_text
from scanward.daemon.model.view import PageView

PAGE_WORD = r"\b(?:page|seite|blatt|pagina|pag|blad|sida|side|strona|strana|sayfa|sivu|folio)"
_NUMBERING = re.compile(rf"{PAGE_WORD} *(\d{{1,3}}) +(?:(?:of|von|sur|de|di|van|av|af|z|ze) +)?(\d{{1,3}}) *$")
_BETWEEN_PARTS = re.compile(r" [-–—·•|] (?=\D)")
_RANGE = re.compile(r"\d ?[-–,] ?\d+\W*$")


class Numbering(NamedTuple):
    """As in "Page `number` of `total`"."""

    number: int
    total: int


def numbering_of(page: PageView) -> Numbering | None:
    """A page's own number and its count of pages, where a line or a part of one ends with them."""
    lines = (" ".join(word.text for word in line.words) for line in page.lines)
    for text in (part for line in lines for part in _BETWEEN_PARTS.split(line)):
        match = _NUMBERING.search(fold(text))
        if match and not _RANGE.search(text):
            number, total = map(int, match.groups())
            if 1 <= number <= total:
                return Numbering(number, total)
    return None


def _goes_on(page: PageView) -> bool:
    return any(hit.cue == "overleaf" for line in page.lines for hit in cues_in(line_text(line), "en"))


def missing_pages(pages: list[PageView], others: int) -> str | None:
    """A warning if a scan names more pages than it has. A page without a number may be any, as may the `others`."""
    if pages and pages[-1].verdict != "digital" and _goes_on(pages[-1]):
        return f"Page {pages[-1].number} says that it goes on, but nothing follows. Scan its back, and merge the two."
    written = [page for page in pages if page.verdict != "blank"]
    numberings = [None if page.verdict == "digital" else numbering_of(page) for page in written]
    unnumbered = others + numberings.count(None)
    totals = [each.total for each in numberings if each]
    for count in dict.fromkeys(totals):
        numbers = [each.number if each and each.total == count else None for each in numberings]
        if len(set(numbers) - {None}) + unnumbered < count:
            missing = min(set(range(1, count + 1)) - _by_their_place(numbers, numberings), default=count)
            return f"It says that it has {count} pages, but page {missing} is missing. Scan it, and merge the two."
    return None


def _by_their_place(numbers: list[int | None], numberings: list[Numbering | None]) -> set[int]:
    """Give the numbers that are there. A page without one counts on from the nearest page that has one."""
    known = {at: number for at, number in enumerate(numbers) if number}
    present = set(known.values())
    unnumbered = [at for at, numbering in enumerate(numberings) if numbering is None]
    for at in unnumbered:
        nearest = min(known, key=lambda other: abs(other - at))
        present.add(known[nearest] + at - nearest)
    return present
