"""A page's first reading: its evidence, in paragraphs by geometry alone."""

from scanward.daemon.model.page import Original, Page, Source
from scanward.daemon.ocr.layout.hyphens import join_hyphenated
from scanward.daemon.ocr.layout.order import in_reading_order, plain_blocks
from scanward.daemon.ocr.quick.evidence import recognise_page


def read_page(
    original: Original, source: Source, separator_codes: tuple[str, ...] = (), languages: tuple[str, ...] = ()
) -> Page:
    """Recognise a page, and put its lines in reading order."""
    page = recognise_page(original, source, separator_codes, languages)
    page.evidence.lines = in_reading_order(page.evidence)
    page.reading.blocks = join_hyphenated(plain_blocks(page.evidence), page.evidence.lines)
    return page
