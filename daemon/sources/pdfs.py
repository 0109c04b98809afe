"""PDF files: opening them, drawing a page, and the text that a page holds itself."""

import math
import unicodedata
from dataclasses import dataclass
from itertools import groupby
from typing import Any

import pymupdf
from PIL import Image

from scanward.daemon.basics.text import WORD, printable
from scanward.daemon.records.errors import BadFile
from scanward.daemon.records.geometry import bounds, box_along, centre, contains, corners, rounded, turned_point
from scanward.daemon.records.page import Box, Line, Original, Point, Quad, Word

pymupdf.TOOLS.mupdf_display_errors(False)

_TEXT_FLAGS = pymupdf.TEXT_MEDIABOX_CLIP | pymupdf.TEXT_PRESERVE_WHITESPACE
_FILLED_OR_STROKED = 16 | 32
_LEAST_PIXELS = 2_000_000


@dataclass(frozen=True)
class Contents:
    lines: list[Line]
    has_artwork: bool
    has_hidden_text: bool


def open_pdf(original: Original) -> pymupdf.Document:
    original.path.stat()  # a missing file is the disk's fault, not the file's
    try:
        pdf = pymupdf.open(original.path, filetype="pdf")
    except RuntimeError as error:
        raise BadFile("not a readable PDF. Scan or export it again.") from error
    if pdf.needs_pass and not any(pdf.authenticate(password) for password in original.passwords):
        raise BadFile("needs a password. Add it to `passwords` under [pdf] in the config, restart, and retry.")
    if pdf.page_count == 0:
        raise BadFile("not a readable PDF: it has no pages. Scan or export it again.")
    return pdf


def warnings(pdf: pymupdf.Document) -> list[str]:
    found = []
    if pdf.xref_get_key(pdf.pdf_catalog(), "AcroForm/XFA")[0] != "null":
        found.append("This is an XFA form: some of it may show only in Adobe Reader. Compare it with the original.")
    if pdf.is_repaired:
        found.append("The PDF was damaged and was read from a repaired copy. Check that no page is missing.")
    return found


def render(page: pymupdf.Page, pixels: int) -> Image.Image:
    """Drawn no larger than `pixels`, and no finer than the scan on it calls for."""
    area = page.rect.width * page.rect.height
    for image in page.get_image_info():
        if abs(pymupdf.Rect(image["bbox"])) > 0.9 * area and len(page.get_images()) == 1:
            pixels = min(pixels, max(image["width"] * image["height"], _LEAST_PIXELS))
    scale = math.sqrt(pixels / area)
    pixmap = page.get_pixmap(matrix=pymupdf.Matrix(scale, scale), alpha=False)
    pymupdf.TOOLS.store_shrink(100)
    return Image.frombytes("RGB", (pixmap.width, pixmap.height), pixmap.samples)


def contents(page: pymupdf.Page) -> Contents:
    """The visible text and form values, placed on the page as it is displayed."""
    area = abs(page.rect)
    buried: list[Box] = []
    drawn: list[Box] = []
    artwork = paths = 0
    hidden = False
    for kind, box in page.get_bboxlog():
        hidden |= kind == "ignore-text"
        paths += kind.endswith("path")
        artwork += kind in ("fill-image", "fill-imgmask")
        if kind in ("fill-text", "stroke-text"):
            drawn.append(box)
        elif kind == "fill-image" and abs(pymupdf.Rect(box)) > 0.8 * area:
            buried, drawn = buried + drawn, []
    lines = []
    if drawn:
        for block in page.get_text("rawdict", flags=_TEXT_FLAGS)["blocks"]:
            for raw in block["lines"]:
                middle = centre(raw["bbox"])
                if not buried or any(contains(box, middle) for box in drawn):
                    lines += _lines(page, raw)
    lines += _missing_form_values(page, lines)
    has_curves = paths > 0 and any(_looks_like_lettering(path) for path in page.get_cdrawings())
    return Contents(lines, bool(artwork) or has_curves, hidden or bool(buried))


def is_garbled(lines: list[Line]) -> bool:
    """Whether the fonts fail to say which characters they draw."""
    text = "".join(word.text for line in lines for word in line.words)
    unknown = sum(char == "\ufffd" or unicodedata.category(char) in ("Co", "Cn") for char in text)
    return unknown > 0.1 * len(text)


def _looks_like_lettering(path: dict[str, Any]) -> bool:
    return "f" in path["type"] and len(path["items"]) > 8


def _fraction(page: pymupdf.Page, point: Point) -> Point:
    width, height = (page.rect.height, page.rect.width) if page.rotation % 180 else (page.rect.width, page.rect.height)
    return turned_point((round(point[0] / width, 4), round(point[1] / height, 4)), page.rotation)


def _quad(page: pymupdf.Page, box: Box, direction: Point) -> Quad:
    first = round(math.atan2(direction[1], direction[0]) / (math.pi / 2)) % 4
    a, b, c, d = (_fraction(page, corners(box)[(first + step) % 4]) for step in range(4))
    return a, b, c, d


def _box_of(chars: list[dict[str, Any]]) -> Box:
    return bounds(corner for char in chars for corner in corners(char["bbox"]))


def _lines(page: pymupdf.Page, raw: dict[str, Any]) -> list[Line]:
    visible = [span for span in raw["spans"] if span["char_flags"] & _FILLED_OR_STROKED and span["alpha"]]
    chars = [char for span in visible for char in span["chars"]]
    words, inked = [], []
    for is_space, group in groupby(chars, lambda char: char["c"].isspace()):
        run = list(group)
        if is_space:
            continue
        inked += run
        for match in WORD.finditer("".join(char["c"][:1] or " " for char in run)):
            box = bounds(_fraction(page, corner) for corner in corners(_box_of(run[match.start() : match.end()])))
            words.append(Word(printable(match[0]) or "\ufffd", rounded(box)))
    return [Line(_quad(page, _box_of(inked), raw["dir"]), words, digital=True)] if words else []


def _missing_form_values(page: pymupdf.Page, lines: list[Line]) -> list[Line]:
    """Values that a form holds but does not draw."""
    shown = "".join(word.text for line in lines for word in line.words)
    missing = []
    for widget in page.widgets():
        is_text = widget.field_type_string in ("Text", "ComboBox", "ListBox")
        texts = printable(str(widget.field_value or "")).split() if is_text else []
        if "".join(texts) not in shown:
            quad, share = _quad(page, tuple(widget.rect), (1, 0)), 1 / len(texts)
            words = [Word(text, box_along(quad, at * share, (at + 0.9) * share)) for at, text in enumerate(texts)]
            missing.append(Line(quad, words, digital=True))
    return missing
