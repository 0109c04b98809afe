"""A page's way from its file to its first reading, step by step. No model takes part in this."""

import logging
from dataclasses import replace

import numpy as np

from scanward.daemon.model.errors import is_bug
from scanward.daemon.model.geometry import line_text, turned_line
from scanward.daemon.model.moving import turn_page
from scanward.daemon.model.page import Evidence, Line, Original, OwnData, Page, Reading, Source
from scanward.daemon.model.setup import Checks
from scanward.daemon.ocr.layout.blocks import lay_out
from scanward.daemon.ocr.layout.hyphens import join_hyphenated
from scanward.daemon.ocr.layout.order import in_reading_order, plain_blocks
from scanward.daemon.ocr.pixels import Pixels
from scanward.daemon.ocr.quality.damage import judge
from scanward.daemon.ocr.quality.streaks import streaks_on
from scanward.daemon.ocr.quick import own_text
from scanward.daemon.ocr.quick.amount_marks import with_amount_marks, with_rare_signs
from scanward.daemon.ocr.quick.forms import with_form_boxes
from scanward.daemon.ocr.quick.misreads import unsure_numbers
from scanward.daemon.ocr.quick.missed_letters import doubt_missed_letters
from scanward.daemon.ocr.quick.numbers import look_at_numbers
from scanward.daemon.ocr.quick.other_readers import with_tesseract, with_text_layer
from scanward.daemon.ocr.quick.own_data import embedded_invoice, is_a_separator, payment_codes
from scanward.daemon.ocr.quick.page_image import PageImage
from scanward.daemon.ocr.quick.photos.flattening import flattening_of
from scanward.daemon.ocr.quick.proofs import settle_numbers
from scanward.daemon.ocr.quick.scan import scan
from scanward.daemon.ocr.quick.unread_ink import account_for_ink
from scanward.daemon.sources import pdfs, sheets
from scanward.daemon.sources.images import Origin
from scanward.daemon.sources.structured.page_structure import PageStructure

log = logging.getLogger(__name__)

_PIXELS_FOR_LAYOUT = 2_000_000
# This many words with letters in doubt point to another script.
_ANOTHER_SCRIPT = 4


def first_look(original: Original, source: Source, checks: Checks) -> Page:
    """Give a page all its evidence, and plain paragraphs. It can then be searched, and its paper is judged."""
    if structure := sheets.structure(original, source):
        return _from_its_structure(original, source, structure, checks)
    # A page that Scanward printed itself was never on paper, even if its structure is not to be had.
    is_made_here = source.has_structure
    source = replace(source, has_structure=False)
    origin = sheets.origin_of(original)
    contents = sheets.contents(original, source.index)
    source, sheet = _flat_sheet(original, source, origin)
    page = Page(0, replace(source, rotation=0), Evidence(None, round(sheet.width, 2), round(sheet.height, 2)))
    evidence = page.evidence
    image = PageImage(np.asarray(sheet.image), sheet.width)
    owners_turn = source.rotation if source.rotation_set_by_owner else None

    has_own_text = own_text.is_sound(evidence, image, contents.lines)
    if has_own_text:
        _take_own_text(evidence, image, contents, checks)
        turn_page(page, own_text.turn_of(evidence) if owners_turn is None else owners_turn)
        image = image.turned(page.source.rotation)
    else:
        image = _read_scan(page, image, owners_turn, origin)
        if evidence.kind == "scan":
            layer = [turned_line(line, page.source.rotation) for line in contents.hidden_lines]
            evidence.lines = with_form_boxes(image, evidence.lines, is_digital=False)
            _audit(evidence, image, layer, checks)
    if source.flattening:  # in a photo, those are the edges of the sheet
        evidence.streaks = []

    is_a_scan = not is_made_here and _is_of_paper(original, contents, has_own_text)
    judge(evidence, image.raw, is_a_scan=is_a_scan, is_cut_out=bool(source.flattening))
    evidence.own_data = _own_data(original, page, image.raw)
    evidence.is_separator = is_a_separator(image.raw, evidence.lines, checks.separator_codes)
    evidence.has_concealed_text = contents.has_concealed_text
    evidence.is_audited = True

    evidence.lines = in_reading_order(evidence)
    page.reading.blocks = join_hyphenated(plain_blocks(evidence), evidence.lines)
    return page


def finish_page(original: Original, page: Page) -> Page:
    """Find the tables, headings and lists of a page that has had its first look."""
    if not page.needs_layout:
        return page
    pixels = np.asarray(sheets.upright(original, page.source, _PIXELS_FOR_LAYOUT, is_grey=True))
    try:
        return lay_out(page, pixels)
    except Exception as error:
        if not is_bug(error):
            raise
        log.exception("the layout met an internal error, so the page stays in plain paragraphs")
        return page


def read_page(original: Original, source: Source, checks: Checks | None = None, with_layout: bool = False) -> Page:
    """Take both steps at once."""
    page = first_look(original, source, checks or Checks())
    return finish_page(original, page) if with_layout else page


def judge_again(original: Original, page: Page) -> Page:
    """Give a page that an earlier release read today's verdict on its scan."""
    has_own_text = any(line.digital for line in page.evidence.lines)
    is_a_scan = _is_of_paper(original, sheets.contents(original, page.source.index), has_own_text)
    grey = np.asarray(sheets.upright(original, page.source, is_grey=True))
    judge(page.evidence, grey, is_a_scan=is_a_scan, is_cut_out=bool(page.source.flattening))
    return page


def own_data_again(original: Original, page: Page) -> list[OwnData]:
    """Read the payment codes and the embedded invoice of a page that an earlier release read."""
    return _own_data(original, page, np.asarray(sheets.upright(original, page.source, is_grey=True)))


def text_in_picture(original: Original, pixels: int) -> list[str]:
    """Read the lines of an image quickly, with no check of them."""
    sheet = sheets.load(original, 0, pixels, is_grey=True)
    found = scan(PageImage(np.asarray(sheet.image), sheet.width), may_turn=False, may_be_thorough=False)
    return list(map(line_text, found.lines))


def _from_its_structure(original: Original, source: Source, structure: PageStructure, checks: Checks) -> Page:
    """Take a page's words and blocks from the file that it was printed of. Only its pictures are read."""
    evidence = Evidence("digital", structure.width, structure.height, structure.lines, is_audited=True)
    evidence.medium, evidence.is_verdict_current = "digital", True
    page = Page(0, replace(source, rotation=0), evidence, Reading(structure.blocks))
    if structure.has_pictures:
        sheet = sheets.load(original, source.index, is_grey=True)
        _read_pictures(page, PageImage(np.asarray(sheet.image), sheet.width), checks)
    elif not evidence.lines:
        evidence.kind = "blank"
    if source.index == 0:
        evidence.own_data += embedded_invoice(sheets.attached_invoice(original))
    turn_page(page, source.rotation if source.rotation_set_by_owner else 0)
    return page


def _read_pictures(page: Page, image: PageImage, checks: Checks) -> None:
    """Add what is written in a page's pictures, each paragraph before the first of its own blocks that is lower."""
    evidence, blocks = page.evidence, page.reading.blocks
    bare = own_text.without_lines(image, evidence.lines)
    drawn = replace(evidence, lines=own_text.text_in_artwork(bare, may_be_thorough=True))
    if not own_text.is_at_most_a_logo(drawn.lines):
        evidence.kind = "scan"
        _audit(drawn, bare, [], checks)
    own_tops = [evidence.lines[block.first_line].quad[0][1] for block in blocks]
    for block in reversed(join_hyphenated(plain_blocks(drawn), drawn.lines)):
        top = drawn.lines[block.first_line].quad[0][1]
        runs = [replace(run, line=len(evidence.lines) + run.line) for run in block.rows[0][0]]
        at = next((at for at, own_top in enumerate(own_tops) if own_top > top), len(own_tops))
        blocks.insert(at, replace(block, rows=[[runs]]))
        own_tops.insert(at, top)
    evidence.lines = evidence.lines + drawn.lines
    evidence.own_data = payment_codes(image.raw, evidence.lines)


def _flat_sheet(original: Original, source: Source, origin: Origin) -> tuple[Source, sheets.Sheet]:
    """Load a page in grey. A photo is flattened, and its source then says how."""
    if origin == "scanner" or source.keep_plain:
        source = replace(source, flattening=None)
        return source, sheets.unturned(original, source, is_grey=True)
    photo = sheets.load(original, source.index)  # its colours tell the sheet from the table
    source = replace(source, flattening=flattening_of(np.asarray(photo.image), is_from_a_camera=origin == "camera"))
    if source.flattening:
        return source, sheets.unturned(original, source, is_grey=True)
    return source, replace(photo, image=photo.image.convert("L"))


def _take_own_text(page: Evidence, image: PageImage, contents: pdfs.Contents, checks: Checks) -> None:
    """Take a PDF's own text, with what is written in its pictures and ticked in its boxes."""
    drawn = []
    if contents.has_artwork:
        bare = own_text.without_lines(image, contents.lines)
        drawn = own_text.text_in_artwork(bare, may_be_thorough=contents.is_a_scan)
    page.lines = contents.lines + drawn
    if contents.has_artwork or contents.has_drawn_lines:
        page.lines = with_form_boxes(image, page.lines, is_digital=True)
    is_digital = own_text.is_at_most_a_logo([line for line in page.lines if not line.digital])
    page.kind = "digital" if is_digital and not (contents.is_a_scan and drawn) else "scan"
    if contents.is_a_scan:
        _audit(page, image, [], checks)
    else:
        page.lines = with_amount_marks(image, page.lines)


def _read_scan(page: Page, image: PageImage, owners_turn: int | None, origin: Origin) -> PageImage:
    """Find and read a scan's lines, and turn it upright unless the owner has turned it. Gives the upright image."""
    image = image.with_dots_joined().turned(owners_turn or 0)
    found = scan(image, may_turn=owners_turn is None)
    turn_page(page, owners_turn or found.rotation)
    # Nobody takes a photo of a blank back.
    page.evidence.kind = "scan" if found.has_ink or origin == "camera" else "blank"
    page.evidence.lines = found.lines
    return found.image


def _audit(page: Evidence, image: PageImage, text_layer: list[Line], checks: Checks) -> None:
    """Give a scan the lines that were missed, its figures, and its doubts."""
    account = account_for_ink(image, page.lines)
    lines = account.lines
    if text_layer:
        lines = with_text_layer(image, lines, text_layer)
    if checks.languages:
        lines = with_tesseract(image, lines, checks.languages)
    lines = doubt_missed_letters(image, lines)
    lines = with_rare_signs(image, lines)
    if sum(word.doubt is not None for line in lines for word in line.words) >= _ANOTHER_SCRIPT:
        page.concerns.append("other_letters")
    lines, rivals = look_at_numbers(image, lines)
    lines = settle_numbers(lines, rivals, unsure_numbers(lines, rivals))
    page.lines = with_amount_marks(image, lines)
    page.figures = account.figures
    page.streaks = streaks_on(image.pixels, image.scale)


def _own_data(original: Original, page: Page, pixels: Pixels) -> list[OwnData]:
    found = payment_codes(pixels, page.evidence.lines)
    if page.source.index == 0:
        found += embedded_invoice(sheets.attached_invoice(original))
    return found


def _is_of_paper(original: Original, contents: pdfs.Contents, has_own_text: bool) -> bool:
    """Tell whether a page was ever on paper. An e-mail never was, nor a PDF with no picture of a page in it."""
    if original.path.suffix in pdfs.MAIL_SUFFIXES:
        return False
    return contents.is_a_scan or (contents.has_artwork and not has_own_text)
