"""Telling from "Page 1 of 2" that a page was not scanned."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from scanward.daemon.basics.text import fold
from scanward.daemon.model.view import PageView

_NUMBERING = re.compile(
    r"\b(?:page|seite|blatt|pagina|pag|blad|sida|side|strona|strana|sayfa|sivu|folio) *(\d{1,3}) +"
    r"(?:(?:of|von|sur|de|di|van|av|af|z|ze) +)?(\d{1,3}) *$"
)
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


def missing_pages(pages: Iterable[PageView], others: int) -> str | None:
    """A warning if a scan names more pages than it has. A page without a number may be any, as may the `others`."""
    seen: dict[int, set[int]] = {}
    unnumbered = others
    for page in pages:
        if page.verdict == "blank":
            continue
        numbering = numbering_of(page)
        if numbering and page.verdict != "digital":
            seen.setdefault(numbering.total, set()).add(numbering.number)
        else:
            unnumbered += 1
    for count, numbers in seen.items():
        if len(numbers) + unnumbered < count:
            missing = min(set(range(1, count + 1)) - numbers)
            return f"It says that it has {count} pages, but page {missing} is missing. Scan it, and merge the two."
    return None
