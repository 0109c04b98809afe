"""Drawing words, rules and pictures on the pages of a new PDF.

This uses MuPDF's own calls, since the time of PyMuPDF's `TextWriter` grows with the square of a page's words.
"""

import io
import re
from html import escape

import pymupdf
from pymupdf import mupdf

from scanward.daemon.basics.text import glue_between
from scanward.daemon.sources.structured.parts import STRUCK
from scanward.daemon.sources.structured.printing.wrapping import Typeface, font_of

# As shares of the type's size, from the top of a line.
_BASELINE = 0.9
_MIDDLE = 0.6
_RULE_WIDTH = 0.5
_LAST_OF_TWO_BYTES = "\uffff"
_BLACK = 0.0
_GREY = 0.7
# Hebrew, Arabic and the scripts of India and South-East Asia, whose letters join or change places.
_NEEDS_SHAPING = re.compile("[\u0590-\u109f\u1780-\u17ff\ufb1d-\ufdff\ufe70-\ufefc]")
_SHAPED = "body, p {{margin: 0; font-family: sans-serif; font-size: {size}pt; white-space: pre; line-height: 1.2}}"


class Canvas:
    """Places are in points from a page's top left corner."""

    def __init__(self) -> None:
        self._output = io.BytesIO()
        self._writer = pymupdf.DocumentWriter(self._output, "compress")
        self._text = mupdf.FzText()
        self._has_long_characters = False
        self._shade = mupdf.new_floats(1)

    def start_page(self, width: float, height: float) -> None:
        self._page = self._writer.begin_page(pymupdf.Rect(0, 0, width, height))

    def end_page(self) -> None:
        colour = mupdf.fz_device_gray(), [_BLACK], 1, mupdf.FzColorParams()
        mupdf.fz_fill_text(self._page.this, self._text, mupdf.FzMatrix(), *colour)
        self._text = mupdf.FzText()
        self._writer.end_page()

    def finished(self) -> pymupdf.Document:
        """Give the PDF. Its last page has been ended."""
        self._writer.close()
        pdf = pymupdf.open("pdf", self._output.getvalue())
        if self._has_long_characters:
            _mend_long_characters(pdf)
        return pdf

    def write(self, word: str, left: float, right: float, top: float, typeface: Typeface) -> None:
        """Draw a word that has been measured."""
        size = typeface.size
        self._has_long_characters |= max(word) > _LAST_OF_TWO_BYTES
        if STRUCK in word:
            word = word.replace(STRUCK, "")
            self.rule(left, right, top + _MIDDLE * size, _BLACK)
        if _NEEDS_SHAPING.search(word):
            story = pymupdf.Story(f"<p>{escape(word)}</p>", _SHAPED.format(size=size))
            story.place(pymupdf.Rect(left, top, right + size, top + 3 * size))
            story.draw(self._page)
        else:
            place = mupdf.FzMatrix(size, 0, 0, -size, left, top + _BASELINE * size)
            # Programs that copy text from a PDF part its words more surely by a space than by a gap.
            text = word + glue_between(word, word[-1:])
            mupdf.fz_show_string(self._text, font_of(typeface.font).this, place, text, 0, 0, 0, 0)

    def rule(self, left: float, right: float, top: float, shade: float = _GREY) -> None:
        """Draw a thin line across."""
        path = mupdf.FzPath()
        mupdf.fz_rectto(path, left, top, right, top + _RULE_WIDTH)
        mupdf.floats_setitem(self._shade, 0, shade)
        fill = mupdf.fz_device_gray(), self._shade, 1, mupdf.FzColorParams()
        mupdf.fz_fill_path(self._page.this, path, 0, mupdf.FzMatrix(), *fill)

    def picture(self, jpeg: bytes, left: float, top: float, width: float, height: float) -> None:
        image = mupdf.fz_new_image_from_buffer(mupdf.fz_new_buffer_from_copied_data(jpeg))
        mupdf.fz_fill_image(
            self._page.this, image, mupdf.FzMatrix(width, 0, 0, height, left, top), 1, mupdf.FzColorParams()
        )


def _mend_long_characters(pdf: pymupdf.Document) -> None:
    """Write each emoji in a PDF's tables of characters in UTF-16.

    MuPDF names it by its code point, so whoever copied it would get a Greek letter.
    """

    def as_utf16(code: re.Match[bytes]) -> bytes:
        return f"<{chr(int(code[1], 16)).encode('utf-16-be').hex()}>".encode()

    for xref in range(1, pdf.xref_length()):
        kind, reference = pdf.xref_get_key(xref, "ToUnicode")
        if kind == "xref":
            table = int(reference.split()[0])
            pdf.update_stream(table, re.sub(rb"<([0-9a-fA-F]{5})>", as_utf16, pdf.xref_stream(table)))
