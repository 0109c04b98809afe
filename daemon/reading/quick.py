"""The first reading of a page: its own text if that is sound, and the quick reader for the rest."""

from dataclasses import replace

import numpy as np
import zxingcpp
from rapidfuzz import fuzz

from scanward.daemon.geometry import line_size, line_text, turn_page
from scanward.daemon.pages import pdfs, source
from scanward.daemon.pages.ink import Pixels
from scanward.daemon.reading.compose import compose
from scanward.daemon.reading.ctc import decode
from scanward.daemon.reading.layout import in_reading_order
from scanward.daemon.reading.recognizer import crop, recognise
from scanward.daemon.reading.scan import corners_in, scan
from scanward.daemon.records import Line, Original, Page
from scanward.daemon.text import has_digit, skeleton

_LOGO_WORDS = 4
_LEGIBLE_CONFIDENCE = 0.85


def read_page(original: Original, unread: Page, separator_codes: tuple[str, ...]) -> Page:
    sheet = source.load(original, unread.source.index)
    fixed = unread.source.rotation if unread.source.rotation_set_by_owner else None
    page = Page(unread.number, replace(unread.source, rotation=0))
    page.width, page.height = round(sheet.width, 2), round(sheet.height, 2)
    contents = source.contents(original, page.source.index)
    pixels = np.asarray(sheet.image)
    digital = contents.lines if _is_sound(page, pixels, contents.lines) else []
    if digital:
        drawn = _text_in_artwork(pixels, digital) if contents.has_artwork else []
        page.lines = digital + drawn
        page.verdict = "digital" if _is_at_most_a_logo(drawn) else "quick"
        turn_page(page, fixed or 0)
    else:
        found = scan(np.asarray(source.turn(sheet.image, fixed)) if fixed else pixels, may_turn=fixed is None)
        turn_page(page, fixed or found.rotation)
        page.lines = found.lines
        page.verdict = "quick" if found.has_ink else "blank"
    page.lines = in_reading_order(page, page.lines)
    page.text = page.quick_text = compose(page, []).text
    page.legible = _is_legible(page)
    page.separator = bool(separator_codes) and _is_separator(pixels, page, separator_codes)
    return page


def _is_sound(page: Page, pixels: Pixels, lines: list[Line]) -> bool:
    """A PDF's text is unsound if its longest lines clearly show other words than they claim to."""
    if not lines or pdfs.is_garbled(lines):
        return False
    contradicted = 0
    for line in sorted(lines, key=lambda line: -len(line_text(line)))[:3]:
        seen = decode(recognise(crop(pixels, corners_in(pixels, line.quad)), 0.8))
        shown = skeleton("".join(word.text for word in seen.words))
        if fuzz.ratio(shown, skeleton(line_text(line))) > 50:
            return True
        length, height = line_size(page, line.quad)
        contradicted += seen.confidence > 0.97 and seen.length > length / height
    return contradicted < min(2, len(lines))


def _text_in_artwork(pixels: Pixels, digital: list[Line]) -> list[Line]:
    rest = pixels.copy()
    height, width = rest.shape[:2]
    for left, top, right, bottom in (word.box for line in digital for word in line.words):
        rest[int(top * height) : int(bottom * height) + 2, max(0, int(left * width) - 2) : int(right * width) + 3] = 255
    return [line for line in scan(rest, may_turn=False).lines if line.confidence > 0.8 and len(line_text(line)) > 1]


def _is_at_most_a_logo(lines: list[Line]) -> bool:
    words = [word.text for line in lines for word in line.words]
    return len(words) <= _LOGO_WORDS and not any(map(has_digit, words))


def _is_legible(page: Page) -> bool:
    lengths = [line_size(page, line.quad)[0] for line in page.lines]
    poor = sum(size for size, line in zip(lengths, page.lines, strict=True) if line.confidence < _LEGIBLE_CONFIDENCE)
    return poor <= 0.25 * sum(lengths)


def _is_separator(pixels: Pixels, page: Page, codes: tuple[str, ...]) -> bool:
    wanted = {skeleton(code) for code in codes}
    lines = {skeleton(line_text(line)) for line in page.lines if len(line_text(line)) > 1}
    # A true patch code is four bars that no barcode library reads, so its caption stands in for it.
    if lines and lines <= wanted:
        return True
    return any(skeleton(code.text) in wanted for code in zxingcpp.read_barcodes(pixels))
