"""The pages of a mail that release 0.2 or 0.3 filed.

Those releases stored no PDF of a mail, and printed it each time that a page was needed. The stored words and
corrections of such pages lie where this prints them, so it must not change.
"""

import io
import math
import re
from email.message import EmailMessage
from functools import lru_cache
from html import escape, unescape
from pathlib import Path

import nh3
import pymupdf

from scanward.daemon.basics.limits import MAX_PAGES
from scanward.daemon.model.errors import BadFile
from scanward.daemon.sources import mail
from scanward.daemon.sources.structured.formats.html_nesting import without_deep_nesting

_SHOWN_HEADERS = ("From", "To", "Date", "Subject")
# In points.
_WIDTH, _HEIGHT = pymupdf.paper_size("a4")
_MARGIN = 56
_TYPE_SIZE = 11
# Lines are kept whole on a page up to this wide. Beyond it they are broken, even within a word.
_WIDEST_WITH_WHOLE_LINES = 3 * _WIDTH
_WIDEST_PDF_PAGE = 14_400
# In characters. A layout that takes more pages than this allows for goes round in circles.
_LEAST_HTML_A_PAGE = 50
_WHOLE_LINES = "* {font-family: sans-serif}"
_BROKEN_LINES = "* {font-family: sans-serif; overflow-wrap: break-word} pre {white-space: pre-wrap}"
_TAGS = {"p", "br", "div", "b", "strong", "i", "em", "ul", "ol", "li", "blockquote", "pre", "h1", "h2", "h3", "h4"}
_TAGS |= {"table", "thead", "tbody", "tr", "td", "th"}
# These part their text from its neighbours, and are otherwise of no account.
_OTHER_BLOCKS = {"h5", "h6", "dl", "dt", "dd", "address", "center", "caption", "figcaption", "hr"}
_OTHER_BLOCKS |= {"main", "section", "article", "header", "footer", "aside", "nav"}


@lru_cache(maxsize=1)
def printed_mail(path: Path) -> bytes:
    """Print a saved message. Its pages are A4, or wider if a line or a table would be cut off."""
    message = mail.parse(path)
    html = _headers_as_html(message) + _parts_as_html(message)
    pdf = _wide_enough(html)
    if "<table" in html and not (pdf and _holds_all(pdf, html)):  # MuPDF cannot break a cell across pages
        pdf = _wide_enough(_without_tables(html))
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
    story = pymupdf.Story(html, style, _TYPE_SIZE)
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
    return sum(map(str.isalnum, shown)) >= sum(map(str.isalnum, unescape(nh3.clean(html, tags=set()))))


def _without_tables(html: str) -> str:
    """Harmless HTML with each row of a table as a paragraph."""
    rows = re.sub(r"<(/?)(?:table|thead|tbody|tr)>", r"<\1div>", html)
    return re.sub(r"</?t[dh]>", " ", rows)


def _headers_as_html(message: EmailMessage) -> str:
    rows = (f"<div>{name}: {escape(str(message[name]))}</div>" for name in _SHOWN_HEADERS if message[name])
    return "".join(rows) + "<hr>"


def _parts_as_html(part: EmailMessage) -> str:
    """Every part that a mail program shows as text. Of alternatives, that is the richest."""
    kind = part.get_content_type()
    if kind == "message/rfc822":
        return "".join(f"<hr>{_headers_as_html(each)}{_parts_as_html(each)}" for each in mail.inner_parts(part))
    if kind == "multipart/alternative":
        return next(filter(None, map(_parts_as_html, reversed(mail.inner_parts(part)))), "")
    if part.is_multipart():
        return "".join(map(_parts_as_html, mail.inner_parts(part)))
    if not mail.is_text(part):
        return ""
    if kind == "text/html":
        return _harmless(mail.text_of(part))
    return "".join(f"<div>{escape(row) or '&nbsp;'}</div>" for row in mail.text_of(part).splitlines())


def _harmless(html: str) -> str:
    """Give somebody's HTML with nothing that could load or run."""
    tags, unseen = _TAGS | _OTHER_BLOCKS, {"script", "style", "title"}
    clean = nh3.clean(without_deep_nesting(html), tags=tags, attributes={}, clean_content_tags=unseen)
    return re.sub(rf"<(/?)(?:{'|'.join(_OTHER_BLOCKS - {'hr'})})>", r"<\1div>", clean)
