"""What the print of an amount says beyond its digits: raised cents, a stroke through it, and rare currency signs."""

import re
from dataclasses import replace
from functools import cache

import cv2
import numpy as np
import pymupdf

from scanward.daemon.model.geometry import part_of, stretch_of
from scanward.daemon.model.page import Line, Word
from scanward.daemon.ocr.quick.ink import Mark, Pixels, marks_in
from scanward.daemon.ocr.quick.networks import crop
from scanward.daemon.ocr.quick.page_image import PageImage
from scanward.daemon.ocr.quick.scan import corners_in

_AMOUNT = re.compile(r"\d[.,]\d\d\b|[$€£¥]\d|\d[$€£]")
_WHOLE_AMOUNT = re.compile(r"[$€£¥]?\d[\d,.]*\d\d[€$£]?")
_CENTS = re.compile(r"(?<=\d)(?=\d\d\D?$)")
# Raised digits are at most this share as high as the others, and end this share of that height above them.
_SMALL, _RAISED = 0.8, 0.2
# A stroke runs through this share of a word's width, within its middle half.
_STRUCK = 0.88
# The recogniser knows the first signs in name only, so they are told from the others by their shape.
_RARE_SIGNS, _OTHER_SIGNS = "₹₺", "$€£¥#0123456789"
# Shapes are compared at this size and blur, which hide the typeface, and must correlate this well.
_SHAPE, _BLUR, _ALIKE = (16, 24), 1.5, 0.55
# An amount with one character before it that is no known sign.
_ODD_START = re.compile(r"([^\W\dA-Za-z]?)(\d[\d.,]*\d)?")


def with_amount_marks(image: PageImage, lines: list[Line]) -> list[Line]:
    """The lines, with a point before raised cents, and with struck-out amounts marked as such."""
    return [replace(line, words=[_marked(image, line, word) for word in line.words]) for line in lines]


def _marked(image: PageImage, line: Line, word: Word) -> Word:
    if not _AMOUNT.search(word.text):
        return word
    patch = _ink_of(image, line, word)
    if _WHOLE_AMOUNT.fullmatch(word.text) and _CENTS.search(word.text) and _has_raised_cents(patch, word.text):
        return replace(word, text=_CENTS.sub(".", word.text))
    return replace(word, is_struck=True) if _is_struck(patch) else word


def with_rare_signs(image: PageImage, lines: list[Line]) -> list[Line]:
    """Where the first mark of an amount is in doubt and has the shape of ₹ or ₺, that is what it is shown as."""
    return [replace(line, words=[_with_rare_sign(image, line, word) for word in line.words]) for line in lines]


def _with_rare_sign(image: PageImage, line: Line, word: Word) -> Word:
    match = _ODD_START.fullmatch(word.text)
    if not word.doubt or not match:
        return word
    patch = _ink_of(image, line, word)
    marks = _marks(patch)
    if not marks:
        return word
    first = marks[0]
    shape = _shape(patch[first.top : first.bottom, first.left : first.right])
    likeness = {
        sign: float(cv2.matchTemplate(shape, other, cv2.TM_CCOEFF_NORMED)[0, 0]) for sign, other in _shapes().items()
    }
    best = max(likeness, key=likeness.__getitem__)
    if best in _RARE_SIGNS and likeness[best] > _ALIKE:
        return replace(word, text=best + (match[2] or ""))
    return word


def _ink_of(image: PageImage, line: Line, word: Word) -> Pixels:
    first, last = (0, 1) if len(line.words) == 1 else stretch_of(line.quad, word.box)
    return crop(image.ink, corners_in(image.ink, part_of(line.quad, first, last)))


def _marks(patch: Pixels) -> list[Mark]:
    """From left to right, without points and commas."""
    marks = marks_in(patch)
    tallest = max((mark.height for mark in marks), default=0)
    return sorted(mark for mark in marks if mark.height > tallest / 3)


def _has_raised_cents(patch: Pixels, text: str) -> bool:
    """Two small digits at the top, which may touch. One alone is a footnote's mark."""
    marks = _marks(patch)
    if not text[-1].isdigit():
        marks = marks[:-1]  # the currency sign
    for count in (1, 2):
        if len(marks) > count:
            digit, cents = marks[-count - 1], marks[-count:]
            are_small = all(mark.height < _SMALL * digit.height for mark in cents)
            are_raised = all(mark.bottom < digit.top + (1 - _RAISED) * digit.height for mark in cents)
            are_two_wide = sum(mark.width for mark in cents) > cents[0].height
            if are_small and are_raised and are_two_wide:
                return True
    return False


def _is_struck(patch: Pixels) -> bool:
    rows, columns = np.flatnonzero(patch.any(axis=1)), np.flatnonzero(patch.any(axis=0))
    if not len(rows) or len(columns) < 2 * len(rows):
        return False
    quarter = (rows[-1] - rows[0]) // 4
    middle = cv2.dilate(patch, np.ones((2, 1), np.uint8))[rows[0] + quarter : rows[-1] - quarter + 1]
    stroke = np.ones((1, round(_STRUCK * (columns[-1] - columns[0])) | 1), np.uint8)
    is_on_dark = patch.mean() > 1 / 2
    return bool(cv2.erode(middle, stroke, borderType=cv2.BORDER_CONSTANT, borderValue=0).any()) and not is_on_dark


def _shape(mark: Pixels) -> Pixels:
    small = cv2.resize(mark.astype(np.float32), _SHAPE, interpolation=cv2.INTER_AREA)
    return cv2.GaussianBlur(small, (0, 0), _BLUR)


@cache
def _shapes() -> dict[str, Pixels]:
    shapes = {}
    for sign in _RARE_SIGNS + _OTHER_SIGNS:
        with pymupdf.open() as pdf:
            page = pdf.new_page(width=100, height=100)
            writer = pymupdf.TextWriter(page.rect)
            writer.append((20, 75), sign, fontsize=64)
            writer.write_text(page)
            pixmap = page.get_pixmap(colorspace="gray")
        mark = (np.frombuffer(pixmap.samples, np.uint8).reshape(pixmap.height, pixmap.width) < 128).astype(np.uint8)
        left, top, width, height = cv2.boundingRect(mark)
        shapes[sign] = _shape(mark[top : top + height, left : left + width])
    return shapes
