"""Telling from "Page 1 of 2" that a page was not scanned."""

import re
from collections.abc import Iterable

from scanward.daemon.basics.text import fold
from scanward.daemon.records.view import PageView

_NUMBERING = re.compile(
    r"\b(?:page|seite|blatt|pagina|pag|blad|sida|side|strona|strana|sayfa|sivu|folio) *(\d{1,3}) +"
    r"(?:(?:of|von|sur|de|di|van|av|af|z|ze) +)?(\d{1,3}) *$"
)


def numbering_of(page: PageView) -> tuple[int, int] | None:
    """A page's own number and its count of pages, where a line ends with them."""
    for line in page.lines:
        text = " ".join(word.text for word in line.words)
        match = _NUMBERING.search(fold(text))
        is_a_range = re.search(r"\d ?[-–,] ?\d+\W*$", text)
        if match and not is_a_range and 1 <= int(match[1]) <= int(match[2]):
            return int(match[1]), int(match[2])
    return None


def missing_pages(pages: Iterable[PageView], others: int) -> str | None:
    """A warning if a scan names more pages than it has. A page without a number may be any, as may the `others`."""
    seen: dict[int, set[int]] = {}
    unnumbered = others
    for page in (page for page in pages if page.verdict != "blank"):
        numbering = numbering_of(page)
        if numbering and page.verdict != "digital":
            seen.setdefault(numbering[1], set()).add(numbering[0])
        else:
            unnumbered += 1
    for count, numbers in seen.items():
        if len(numbers) + unnumbered < count:
            missing = min(set(range(1, count + 1)) - numbers)
            return f"It says that it has {count} pages, but page {missing} is missing. Scan it, and merge the two."
    return None
