"""A page's first reading: its evidence, in paragraphs by geometry alone."""

from scanward.daemon.layout.hyphens import join_hyphenated
from scanward.daemon.layout.order import in_reading_order, plain_blocks
from scanward.daemon.recognition.evidence import recognise_page
from scanward.daemon.records.page import Original, Page, Source


def read_page(
    original: Original, source: Source, separator_codes: tuple[str, ...] = (), languages: tuple[str, ...] = ()
) -> Page:
    """Recognise a page, and put its lines in reading order."""
    page = recognise_page(original, source, separator_codes, languages)
    page.evidence.lines = in_reading_order(page.evidence)
    page.reading.blocks = join_hyphenated(plain_blocks(page.evidence), page.evidence.lines)
    return page
