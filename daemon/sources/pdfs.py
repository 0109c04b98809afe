"""PDF files: opening them, drawing a page, and the text that a page holds itself."""

import math
import unicodedata
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any

import pymupdf
from PIL import Image

from scanward.daemon.basics.limits import MAX_TEXT_BYTES
from scanward.daemon.model.document import NEEDS_A_PASSWORD
from scanward.daemon.model.errors import BadFile
from scanward.daemon.model.geometry import centre, contains, narrowed_to
from scanward.daemon.model.page import Box, Line, Original
from scanward.daemon.sources import concealed, pdf_text
from scanward.daemon.sources.earlier_mail_pages import printed_mail

pymupdf.TOOLS.mupdf_display_errors(False)

MAIL_SUFFIXES = (".eml", ".msg")
# An image that covers this share of a page is its scan, and hides what was drawn before it.
_WHOLE_PAGE = 0.8
# Images that cover this share of a page may be a scan, even if it has some text of its own.
_SCAN_SHARE = 0.4
# Text is garbled if this share of its characters is unknown.
_MOST_UNKNOWN = 0.1
# A filled path of more segments than this may be a letter.
_SEGMENTS_OF_A_SHAPE = 8
INVOICE_FILES = ("factur-x.xml", "zugferd-invoice.xml", "xrechnung.xml")
_ICONS = (pymupdf.PDF_ANNOT_TEXT, pymupdf.PDF_ANNOT_FILE_ATTACHMENT, pymupdf.PDF_ANNOT_SOUND, pymupdf.PDF_ANNOT_CARET)
_LEAST_PIXELS = 2_000_000


@dataclass(frozen=True)
class Contents:
    """What a page holds. `hidden_lines` are the text layer of a scan that has been through OCR before."""

    lines: list[Line]
    has_artwork: bool
    has_hidden_text: bool
    hidden_lines: list[Line] = field(default_factory=list)
    is_a_scan: bool = False
    has_concealed_text: bool = False
    has_drawn_lines: bool = False


def open_pdf(original: Original) -> pymupdf.Document:
    """A stored PDF, unlocked; or an e-mail that an earlier release filed without one."""
    original.path.stat()  # a missing file is the disk's fault, not the file's
    if original.path.suffix in MAIL_SUFFIXES:
        return pymupdf.open("pdf", printed_mail(original.path))
    try:
        pdf = pymupdf.open(original.path, filetype="pdf")
    except RuntimeError as error:
        raise BadFile("not a readable PDF. Scan or export it again.") from error
    if pdf.needs_pass and not any(pdf.authenticate(password) for password in original.passwords):
        raise BadFile(f"{NEEDS_A_PASSWORD}. Enter it on the document's screen, or with `scanward unlock`.")
    if pdf.page_count == 0:
        raise BadFile("not a readable PDF: it has no pages. Scan or export it again.")
    return pdf


def warnings(pdf: pymupdf.Document) -> list[str]:
    """What the owner should know about a PDF."""
    found = []
    if pdf.xref_get_key(pdf.pdf_catalog(), "AcroForm/XFA")[0] != "null":
        found.append("This is an XFA form: some of it may show only in Adobe Reader. Compare it with the original.")
    if pdf.is_repaired:
        found.append("The PDF was damaged and was read from a repaired copy. Check that no page is missing.")
    return found


def without_icons(page: pymupdf.Page) -> pymupdf.Page:
    """The page with the icons of notes and attachments hidden, in memory only. They are no part of what it says."""
    for annotation in page.annots(types=_ICONS):
        annotation.set_flags(pymupdf.PDF_ANNOT_IS_HIDDEN)
    return page


def render(page: pymupdf.Page, pixels: int, *, is_grey: bool = False) -> Image.Image:
    """Drawn no larger than `pixels`, and no finer than the scan on it calls for."""
    area = page.rect.width * page.rect.height
    for image in page.get_image_info():
        if abs(pymupdf.Rect(image["bbox"])) > _WHOLE_PAGE * area and len(page.get_images()) == 1:
            pixels = min(pixels, max(image["width"] * image["height"], _LEAST_PIXELS))
    scale = math.sqrt(pixels / area)
    colours = pymupdf.csGRAY if is_grey else pymupdf.csRGB
    pixmap = page.get_pixmap(matrix=pymupdf.Matrix(scale, scale), colorspace=colours, alpha=False)
    pymupdf.TOOLS.store_shrink(100)
    return Image.frombytes("L" if is_grey else "RGB", (pixmap.width, pixmap.height), pixmap.samples_mv)


def contents(page: pymupdf.Page) -> Contents:
    """The visible text and form values, placed on the page as it is displayed."""
    area = abs(page.rect)
    buried: list[Box] = []
    drawn: list[Box] = []
    covered = 0.0
    has_images = has_paths = has_invisible_text = False
    for kind, box in page.get_bboxlog():
        has_invisible_text |= kind == "ignore-text"
        has_paths |= kind.endswith("path")
        if kind in ("fill-image", "fill-imgmask"):
            has_images = True
            covered += abs(pymupdf.Rect(box))
        if kind in ("fill-text", "stroke-text"):
            drawn.append(box)
        elif kind == "fill-image" and abs(pymupdf.Rect(box)) > _WHOLE_PAGE * area:
            buried, drawn = buried + drawn, []
    has_hidden_text = has_invisible_text or bool(buried)
    raws = pdf_text.raw_lines(page) if drawn or has_hidden_text else []
    on_top = [raw for raw in raws if not buried or any(contains(box, centre(raw["bbox"])) for box in drawn)]
    is_concealed = concealed.blank_out(page, [span for raw in on_top for span in pdf_text.painted_spans(raw)])
    lines = pdf_text.with_form_values(page, pdf_text.lines_of(page, on_top))
    unseen = pdf_text.lines_of(page, raws, is_hidden=True) if has_hidden_text and not lines else []
    has_curves = has_paths and any(_looks_like_lettering(path) for path in page.get_cdrawings())
    mapped = lines if is_garbled(lines) else _without_unmapped_words(lines)
    has_unmapped_words, lines = mapped != lines, mapped
    # Where text was left out, the quick reader looks at the pixels, so a wrong judgement loses no words.
    has_artwork = has_images or has_curves or is_concealed or has_unmapped_words
    is_a_scan = covered > _SCAN_SHARE * area
    return Contents(lines, has_artwork, has_hidden_text, unseen, is_a_scan, is_concealed, has_paths)


def is_garbled(lines: list[Line]) -> bool:
    """Whether the fonts fail to say which characters they draw."""
    text = "".join(word.text for line in lines for word in line.words)
    unknown = sum(char == "\ufffd" or unicodedata.category(char) in ("Co", "Cn") for char in text)
    return unknown > _MOST_UNKNOWN * len(text)


def _without_unmapped_words(lines: list[Line]) -> list[Line]:
    """Leave out each word with a glyph whose font does not say which character it is, such as an icon."""
    kept = []
    for line in lines:
        for is_mapped, run in groupby(line.words, lambda word: "\ufffd" not in word.text):
            words = list(run)
            if is_mapped:
                kept.append(line if len(words) == len(line.words) else narrowed_to(line, words))
    return kept


def _looks_like_lettering(path: dict[str, Any]) -> bool:
    return "f" in path["type"] and len(path["items"]) > _SEGMENTS_OF_A_SHAPE


def attached_invoice(pdf: pymupdf.Document) -> bytes | None:
    """The XML of a Factur-X or ZUGFeRD invoice."""
    for at in range(pdf.embfile_count()):
        about = pdf.embfile_info(at)
        if about["filename"].lower() in INVOICE_FILES and about["size"] <= MAX_TEXT_BYTES:
            xml: bytes = pdf.embfile_get(at)
            return xml
    return None
