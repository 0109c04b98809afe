"""A form's boxes as words: ☒ and ☐ for tick boxes, and one word for a row of boxed letters."""

import re
from dataclasses import replace
from itertools import groupby

import numpy as np

from scanward.daemon.basics.text import HAN, TICKED, UNTICKED
from scanward.daemon.model.geometry import (
    bounds,
    centre,
    contains,
    corners,
    covered_share,
    grown,
    height_of,
    part_of,
    stretch_of,
    union,
    width_of,
)
from scanward.daemon.model.page import Box, Line, Word
from scanward.daemon.ocr.quick.ctc import decode
from scanward.daemon.ocr.quick.form_shapes import combs, tick_boxes
from scanward.daemon.ocr.quick.line_reader import read_lines
from scanward.daemon.ocr.quick.networks import crop, recognise
from scanward.daemon.ocr.quick.page_image import PageImage
from scanward.daemon.ocr.quick.scan import as_line, corners_in

# As shares of a letter's box: the rim that may hold its outline, and the ink of the least letter.
_CELL_RIM, _LEAST_LETTER = 0.1, 0.01
_TICK_MARKS = set("xXvV×✓✔✗✘√")
_SURE_LETTER = 0.9
# A small letter is less than this share of its line's height, and a tick box is more.
_SMALL_LETTER = 0.45
_IN_A_WORD = re.compile(r"[A-Za-zÀ-ÿ\d]{2}")


def with_form_boxes(image: PageImage, lines: list[Line], *, is_digital: bool) -> list[Line]:
    """A page's lines, with its boxes in place of whatever was made of them."""
    taken: list[Box] = []
    for cells in combs(image.outlines, image.scale):
        if words := _comb_words(image, cells, lines if is_digital else None):
            box = image.as_shares(union(cells))
            taken.append(box)
            confidence = min(word.confidence for word in words)
            lines = [*_without(image, lines, box), Line(corners(box), words, confidence, is_digital)]
    for tick in tick_boxes(image.ink, image.outlines, image.scale):
        box = image.as_shares(tick.box)
        is_free = not any(contains(each, centre(box)) for each in taken)
        if is_free and not _is_a_character(box, lines) and not (tick.is_ticked and _holds_a_letter(image, tick.box)):
            word = Word(TICKED if tick.is_ticked else UNTICKED, box)
            lines = [*_without(image, lines, box), Line(corners(box), [word], digital=is_digital)]
    return lines


def _within_rim(box: Box) -> Box:
    return grown(box, -_CELL_RIM * width_of(box), -_CELL_RIM * height_of(box))


def _is_a_character(box: Box, lines: list[Line]) -> bool:
    """Some Chinese characters are square, as are coarse letters, and a PDF may have the box as text."""
    return any(_is_in_text(box, line) for line in lines if contains(bounds(line.quad), centre(box)))


def _is_in_text(box: Box, line: Line) -> bool:
    is_chinese = sum(bool(HAN.match(word.text)) for word in line.words) > 1
    own = [word for word in line.words if covered_share(box, word.box) > 1 / 2]
    is_in_a_word = any(word.confidence > _SURE_LETTER and _IN_A_WORD.match(word.text) for word in own)
    if is_chinese or is_in_a_word:
        return True
    if line.digital:
        return any(word.text not in _TICK_MARKS for word in own)
    is_small = height_of(box) < _SMALL_LETTER * height_of(bounds(line.quad))
    return is_small and len(line.words) > 1 and bool(own)


def _holds_a_letter(image: PageImage, box: Box) -> bool:
    seen = decode(recognise(image.cut(_within_rim(box))))
    text = "".join(word.text for word in seen.words)
    return seen.confidence > _SURE_LETTER and text.isascii() and text.isalnum() and text not in _TICK_MARKS


def _comb_words(image: PageImage, cells: list[Box], digital: list[Line] | None) -> list[Word]:
    """An empty box parts two words. Boxes that hold more than a letter each, or only ticks, give none."""
    insides = [_within_rim(cell) for cell in cells]
    words = []
    for has_ink, group in groupby(insides, lambda inside: image.ink_in(inside).mean() > _LEAST_LETTER):
        run = list(group)
        if not has_ink:
            continue
        box = image.as_shares(union(run))
        text, confidence = _read_together(image, run) if digital is None else (_text_in(digital, box), 1.0)
        if len(text) > len(run) or not text:
            return []
        has_every_letter = len(text) == len(run)
        words.append(Word(text, box, round(confidence, 2) if has_every_letter else 0.0))
    return words if not all(set(word.text) <= _TICK_MARKS for word in words) else []


def _text_in(lines: list[Line], box: Box) -> str:
    inside = [word for line in lines for word in line.words if contains(box, centre(word.box))]
    return "".join(word.text for word in sorted(inside, key=lambda word: word.box[0]))


def _read_together(image: PageImage, insides: list[Box]) -> tuple[str, float]:
    """The letters are moved up to each other, since the recogniser knows words better than letters."""
    height = min(int(height_of(inside)) for inside in insides)
    letters = []
    for inside in insides:
        columns = np.flatnonzero(image.ink_in(inside).any(axis=0))
        margin = height // 10
        letters.append(image.cut(inside)[:height, max(columns[0] - margin, 0) : columns[-1] + 1 + margin])
    seen = decode(recognise(np.hstack(letters)))
    return "".join(word.text for word in seen.words), min((word.confidence for word in seen.words), default=0.0)


def _without(image: PageImage, lines: list[Line], box: Box) -> list[Line]:
    """A line that runs through the box is parted there."""
    kept = []
    for line in lines:
        outline = bounds(line.quad)
        if max(covered_share(box, outline), covered_share(outline, box)) < 1 / 4 or not _is_level(outline, box):
            kept.append(line)
            continue
        first, last = stretch_of(line.quad, grown(box, 2 / image.width, 0))
        for start, end in ((0.0, first), (last, 1.0)):
            if start < end and (part := _part(image, line, start, end)).words:
                kept.append(part)
    return kept


def _is_level(line: Box, box: Box) -> bool:
    return box[1] < centre(line)[1] < box[3]


def _part(image: PageImage, line: Line, start: float, end: float) -> Line:
    quad = part_of(line.quad, start, end)
    if line.digital or not image.ink_in(image.as_pixels(bounds(quad))).any():
        own = [word for word in line.words if start < sum(stretch_of(line.quad, word.box)) / 2 < end]
        return replace(line, quad=quad, words=own if line.digital else [])
    outline = corners_in(image.pixels, quad)
    return as_line(image.pixels, outline, read_lines([crop(image.pixels, outline)])[0])
