"""A page's evidence: its own text if that is sound, and what the quick reader finds for the rest."""

import math
from collections import Counter
from dataclasses import replace

import numpy as np
import zxingcpp
from rapidfuzz import fuzz

from scanward.daemon.basics.text import HAN, has_digit, letters_only
from scanward.daemon.model.geometry import line_size, line_text, narrowed_to, turned_line
from scanward.daemon.model.moving import turn_page
from scanward.daemon.model.page import Evidence, Line, Original, OwnData, Page, Source
from scanward.daemon.model.setup import Checks
from scanward.daemon.ocr.quality.damage import judge
from scanward.daemon.ocr.quick import ink
from scanward.daemon.ocr.quick.amount_marks import with_amount_marks
from scanward.daemon.ocr.quick.audit import audit
from scanward.daemon.ocr.quick.ctc import decode
from scanward.daemon.ocr.quick.forms import with_form_boxes
from scanward.daemon.ocr.quick.ink import Pixels
from scanward.daemon.ocr.quick.networks import crop, recognise
from scanward.daemon.ocr.quick.own_data import embedded_invoice, payment_codes
from scanward.daemon.ocr.quick.page_image import PageImage
from scanward.daemon.ocr.quick.photos.flattening import flattening_of
from scanward.daemon.ocr.quick.scan import corners_in, prepare, scan
from scanward.daemon.sources import pdfs, sheets
from scanward.daemon.sources.images import Origin

# A PDF's own text is tested on the first words of its longest lines. One that reads this much alike bears it out.
_LINES_TESTED, _WORDS_TESTED = 3, 5
_ALIKE_PERCENT = 50
# Only a reading this sure speaks against the PDF, since a wrong verdict throws exact text away.
_SURE_OF_ANOTHER_TEXT = 0.97
_SQUEEZE_FOR_TEST = 0.8
# Less sure text in a PDF's pictures is mostly ornament.
_SURE_IN_ARTWORK = 0.8
# Up to this many words in pictures are a logo, and leave a page digital.
_LOGO_WORDS = 4
_NEARLY_ALL = 0.75


def recognise_page(original: Original, source: Source, checks: Checks) -> Page:
    """A page with its lines and its turn. A turn that the owner set stands. A scan has yet to be audited."""
    origin = sheets.origin_of(original)
    source, sheet = _flat_sheet(original, source, origin)
    fixed = source.rotation if source.rotation_set_by_owner else None
    evidence = Evidence(None, round(sheet.width, 2), round(sheet.height, 2))
    page = Page(0, replace(source, rotation=0), evidence)
    contents = sheets.contents(original, source.index)
    evidence.has_concealed_text = contents.has_concealed_text
    pixels = np.asarray(sheet.image)
    if has_own_text := _is_sound(evidence, pixels, contents.lines):
        _take_own_text(evidence, pixels, contents, checks.languages)
        turn_page(page, _turn_of(evidence) if fixed is None else fixed)
    else:
        found = scan(_turned(_without_dots(pixels, evidence), fixed or 0), may_turn=fixed is None)
        turn_page(page, fixed or found.rotation)
        # Nobody takes a photo of a blank back.
        evidence.kind, evidence.lines = "scan" if found.has_ink or origin == "camera" else "blank", found.lines
    if has_own_text or evidence.kind == "blank":
        is_a_scan = _is_of_paper(original, contents, has_own_text)
        _conclude(original, page, _turned(pixels, page.source.rotation), checks, is_a_scan=is_a_scan)
    return page


def audit_page(original: Original, page: Page, pixels: Pixels, checks: Checks) -> None:
    """Give a scan that has its lines all the rest of its evidence. `pixels` are upright."""
    evidence, contents = page.evidence, sheets.contents(original, page.source.index)
    image = PageImage(*prepare(_without_dots(pixels, evidence)), evidence.width)
    evidence.lines = with_form_boxes(image, evidence.lines, is_digital=False)
    layer = [turned_line(line, page.source.rotation) for line in contents.hidden_lines]
    audit(image, evidence, layer, checks.languages)
    if page.source.flattening:  # in a photo, those are the edges of the sheet
        evidence.streaks = []
    _conclude(original, page, pixels, checks, is_a_scan=_is_of_paper(original, contents, has_own_text=False))


def _conclude(original: Original, page: Page, pixels: Pixels, checks: Checks, *, is_a_scan: bool) -> None:
    evidence = page.evidence
    judge(evidence, pixels, is_a_scan=is_a_scan, is_cut_out=bool(page.source.flattening))
    evidence.own_data = _own_data(original, page, pixels)
    evidence.is_separator = bool(checks.separator_codes) and _is_separator(pixels, evidence, checks.separator_codes)
    evidence.is_audited = True


def _own_data(original: Original, page: Page, pixels: Pixels) -> list[OwnData]:
    found = payment_codes(pixels, page.evidence.lines)
    if page.source.index == 0:
        found += embedded_invoice(sheets.attached_invoice(original))
    return found


def own_data_again(original: Original, page: Page) -> list[OwnData]:
    """Read the payment codes and the embedded invoice of a page that an earlier release read."""
    return _own_data(original, page, np.asarray(sheets.upright(original, page.source)))


def judge_again(original: Original, page: Page) -> Page:
    """A page that an earlier release read, with today's verdict on its scan."""
    has_own_text = any(line.digital for line in page.evidence.lines)
    is_a_scan = _is_of_paper(original, sheets.contents(original, page.source.index), has_own_text)
    pixels = np.asarray(sheets.upright(original, page.source))
    judge(page.evidence, pixels, is_a_scan=is_a_scan, is_cut_out=bool(page.source.flattening))
    return page


def _is_of_paper(original: Original, contents: pdfs.Contents, has_own_text: bool) -> bool:
    """An e-mail never was, nor a PDF with no picture of a page in it."""
    if original.path.suffix in pdfs.MAIL_SUFFIXES:
        return False
    return contents.is_a_scan or (contents.has_artwork and not has_own_text)


def _flat_sheet(original: Original, source: Source, origin: Origin) -> tuple[Source, sheets.Sheet]:
    sheet, flattening = sheets.load(original, source.index), None
    if origin != "scanner" and not source.keep_plain:
        flattening = flattening_of(np.asarray(sheet.image), is_from_a_camera=origin == "camera")
    source = replace(source, flattening=flattening)
    return source, sheets.unturned(original, source) if flattening else sheet


def _take_own_text(page: Evidence, pixels: Pixels, contents: pdfs.Contents, languages: tuple[str, ...]) -> None:
    drawn = _text_in_artwork(pixels, contents.lines) if contents.has_artwork else []
    image = PageImage(*prepare(pixels), page.width)
    page.lines = with_form_boxes(image, contents.lines + drawn, is_digital=True)
    page.kind = "digital" if _is_at_most_a_logo([line for line in page.lines if not line.digital]) else "scan"
    if contents.is_a_scan:
        if drawn:
            page.kind = "scan"
        audit(image, page, [], languages)
    else:
        page.lines = with_amount_marks(image, page.lines)


def _turn_of(page: Evidence) -> int:
    """The turn that makes nearly all of a page's own text run from left to right."""
    letters = Counter[int]()
    for line in page.lines:
        (left, top), (right, level) = line.quad[:2]
        slope = math.degrees(math.atan2((level - top) * page.height, (right - left) * page.width))
        letters[round(-slope / 90) % 4 * 90] += 0 if HAN.search(line_text(line)) else len(line_text(line))
    return next((turn for turn, count in letters.items() if count > _NEARLY_ALL * letters.total()), 0)


def _without_dots(pixels: Pixels, page: Evidence) -> Pixels:
    scale = pixels.shape[1] / page.width
    is_dotted = ink.is_dotted((ink.darkness(pixels) > 255 * ink.FAINT / 2).astype(np.uint8), scale)
    return ink.thickened(pixels, scale) if is_dotted else pixels


def _turned(pixels: Pixels, degrees: int) -> Pixels:
    return np.ascontiguousarray(np.rot90(pixels, -degrees // 90))


def _is_sound(page: Evidence, pixels: Pixels, lines: list[Line]) -> bool:
    """A PDF's text is unsound if its longest lines clearly show other words than they claim to."""
    if not lines or pdfs.is_garbled(lines):
        return False
    contradicted = 0
    for line in map(_start_of, sorted(lines, key=lambda line: -len(line_text(line)))[:_LINES_TESTED]):
        seen = decode(recognise(crop(pixels, corners_in(pixels, line.quad)), _SQUEEZE_FOR_TEST))
        shown = letters_only("".join(word.text for word in seen.words))
        if fuzz.ratio(shown, letters_only(line_text(line))) > _ALIKE_PERCENT:
            return True
        length, height = line_size(page, line.quad)
        if seen.confidence > _SURE_OF_ANOTHER_TEXT and seen.length > length / height:
            contradicted += 1
    return contradicted < min(2, len(lines))


def _start_of(line: Line) -> Line:
    return line if len(line.words) <= _WORDS_TESTED else narrowed_to(line, line.words[:_WORDS_TESTED])


def _text_in_artwork(pixels: Pixels, digital: list[Line]) -> list[Line]:
    rest = pixels.copy()
    height, width = rest.shape[:2]
    for left, top, right, bottom in (word.box for line in digital for word in line.words):
        rest[int(top * height) : int(bottom * height) + 2, max(0, int(left * width) - 2) : int(right * width) + 3] = 255
    lines = scan(rest, may_turn=False).lines
    return [line for line in lines if line.confidence > _SURE_IN_ARTWORK and len(line_text(line)) > 1]


def _is_at_most_a_logo(lines: list[Line]) -> bool:
    words = [word.text for line in lines for word in line.words]
    return len(words) <= _LOGO_WORDS and not any(map(has_digit, words))


def _is_separator(pixels: Pixels, page: Evidence, codes: tuple[str, ...]) -> bool:
    wanted = {letters_only(code) for code in codes}
    lines = {letters_only(line_text(line)) for line in page.lines if len(line_text(line)) > 1}
    # A true patch code is four bars that no barcode library reads, so its caption stands in for it.
    if lines and lines <= wanted:
        return True
    return any(letters_only(code.text) in wanted for code in zxingcpp.read_barcodes(pixels))
