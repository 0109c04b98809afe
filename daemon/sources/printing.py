"""Text, printed on pages that are wide enough for all of it."""

import io
import math
from functools import lru_cache
from pathlib import Path

import pymupdf

from scanward.daemon.basics.limits import MAX_PAGES
from scanward.daemon.model.errors import BadFile
from scanward.daemon.sources import mail
from scanward.daemon.sources.markup import plain_text_of, without_tables

# In points.
_WIDTH, _HEIGHT = pymupdf.paper_size("a4")
_MARGIN, _TYPE_SIZE = 56, 11
# Lines are kept whole on a page up to this wide. Beyond it they are broken, even within a word.
_WIDEST_WITH_WHOLE_LINES = 3 * _WIDTH
_WIDEST_PDF_PAGE = 14_400
# In characters. A layout that takes more pages than this allows for goes round in circles.
_LEAST_HTML_A_PAGE = 50
_RULED = " .ruled {border-collapse: collapse; margin: 1em 0} .ruled td {border: 0.5pt solid; padding: 3pt 8pt}"
_WHOLE_LINES = "* {font-family: sans-serif}"
_BROKEN_LINES = "* {font-family: sans-serif; overflow-wrap: break-word} pre {white-space: pre-wrap}"


@lru_cache(maxsize=1)
def printed_mail(path: Path) -> bytes:
    """A saved message as a PDF."""
    return printed(mail.as_html(mail.parse(path)))


def printed(html: str) -> bytes:
    """Some plain HTML as a PDF. Its pages are A4, or wider if a line or a table would be cut off."""
    pdf = _wide_enough(html)
    if "<table" in html and not (pdf and _holds_all(pdf, html)):  # MuPDF cannot break a cell across pages
        pdf = _wide_enough(without_tables(html))
    if not pdf:
        raise BadFile(f"has more pages than the limit of {MAX_PAGES}. Split it into smaller files.")
    return pdf


def _wide_enough(html: str) -> bytes | None:
    for style, widest in ((_WHOLE_LINES, _WIDEST_WITH_WHOLE_LINES), (_BROKEN_LINES, _WIDEST_PDF_PAGE)):
        width = _WIDTH
        while width <= widest:
            pdf, needed = _printed(html, style, width)
            if needed <= width:
                return pdf
            width = needed
    raise BadFile("has a table too wide for any page. Save it as PDF instead.")


def _printed(html: str, style: str, width: int) -> tuple[bytes | None, int]:
    """The PDF, or None if its pages never end; and the width of page that its text needs."""
    output, sheet = io.BytesIO(), pymupdf.Rect(0, 0, width, _HEIGHT)
    story = pymupdf.Story(html, style + _RULED, _TYPE_SIZE)
    writer = pymupdf.DocumentWriter(output)
    needed = 0
    for _ in range(min(len(html) // _LEAST_HTML_A_PAGE + 1, MAX_PAGES)):
        device = writer.begin_page(sheet)
        has_more, (_, _, right, _) = story.place(pymupdf.Rect(_MARGIN, _MARGIN, width - _MARGIN, _HEIGHT - _MARGIN))
        needed = max(needed, math.ceil(right) + _MARGIN)
        story.draw(device)
        writer.end_page()
        if not has_more:
            break
    writer.close()
    return None if has_more else output.getvalue(), needed


def _holds_all(pdf: bytes, html: str) -> bool:
    with pymupdf.open("pdf", pdf) as pages:
        shown = "".join(page.get_text(flags=pymupdf.TEXT_MEDIABOX_CLIP) for page in pages)
    return sum(map(str.isalnum, shown)) >= sum(map(str.isalnum, plain_text_of(html)))
