"""The two steps of reading a page without the model: one makes it searchable, and one checks it and lays it out."""

import logging

import numpy as np

from scanward.daemon.model.errors import is_bug
from scanward.daemon.model.page import Original, Page, Source
from scanward.daemon.model.setup import Checks
from scanward.daemon.ocr.layout.blocks import lay_out
from scanward.daemon.ocr.layout.hyphens import join_hyphenated
from scanward.daemon.ocr.layout.order import in_reading_order, plain_blocks
from scanward.daemon.ocr.quick.evidence import audit_page, recognise_page
from scanward.daemon.sources import sheets

log = logging.getLogger(__name__)

_PIXELS_FOR_LAYOUT = 2_000_000


def first_look(original: Original, source: Source, checks: Checks) -> Page:
    """Recognise a page, and put its lines in reading order."""
    return _in_paragraphs(recognise_page(original, source, checks))


def finish_page(original: Original, page: Page, checks: Checks, with_layout: bool = True) -> Page:
    """Audit a page that has had its first look, and find its tables and headings."""
    if page.evidence.is_audited:
        pixels = np.asarray(sheets.upright(original, page.source, _PIXELS_FOR_LAYOUT))
    else:
        pixels = np.asarray(sheets.upright(original, page.source))
        audit_page(original, page, pixels, checks)
        page = _in_paragraphs(page)
    if not with_layout or len(page.evidence.lines) <= 1:
        return page
    try:
        return lay_out(page, pixels)
    except Exception as error:
        if not is_bug(error):
            raise
        log.exception("the layout met an internal error, so the page stays in plain paragraphs")
        return page


def read_page(original: Original, source: Source, checks: Checks | None = None, with_layout: bool = False) -> Page:
    """Both steps at once."""
    checks = checks or Checks()
    return finish_page(original, first_look(original, source, checks), checks, with_layout)


def _in_paragraphs(page: Page) -> Page:
    page.evidence.lines = in_reading_order(page.evidence)
    page.reading.blocks = join_hyphenated(plain_blocks(page.evidence), page.evidence.lines)
    return page
