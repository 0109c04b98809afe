"""Taking lines from a reader that has letters which ours lacks: Tesseract, or a scan's existing text layer."""

import csv
import io
import logging
import os
import subprocess
from dataclasses import replace
from statistics import fmean

import numpy as np
from PIL import Image

from scanward.daemon.basics.text import letters_only, printable
from scanward.daemon.model.geometry import bounds, box_along, centre, contains, line_text, stretch_of
from scanward.daemon.model.page import Line, Word
from scanward.daemon.ocr.quick.ctc import can_judge, log_likelihood
from scanward.daemon.ocr.quick.ink import grey
from scanward.daemon.ocr.quick.networks import crop, recognise
from scanward.daemon.ocr.quick.page_image import PageImage
from scanward.daemon.ocr.quick.scan import corners_in

log = logging.getLogger(__name__)

_TESSERACT_SECONDS = 120
# Tesseract's confidence: that of a line worth taking, and of a word that needs no doubt.
_GOOD_LINE, _SURE_WORD = 0.6, 0.6
# Their text may be this many nats less likely than ours, where ours is no surer than this.
_AS_LIKELY, _UNSURE_LINE = 3.0, 0.95
_LAST_COMMON_LETTER = "ÿ"
_LETTERS_SEEN_BY_BOTH = 3
# The letters of a line stand about this many to a height of its length.
_LETTERS_A_HEIGHT = (0.6, 4.0)


def with_text_layer(image: PageImage, ours: list[Line], layer: list[Line]) -> list[Line]:
    """Our lines, each with the layer's words at its place if those are better."""
    words = [word for line in layer for word in line.words]
    lines = []
    for line in ours:
        box = bounds(line.quad)
        theirs = [_on(line, word) for word in words if contains(box, centre(word.box))]
        lines.append(_better(image, line, theirs))
    return lines


def with_tesseract(image: PageImage, ours: list[Line], languages: tuple[str, ...]) -> list[Line]:
    """Our lines, each with Tesseract's words if it is sure of letters there that ours lacks."""
    read = _tesseract(image, ours, languages) if ours else []
    lines = list(ours)
    for at, words in enumerate(read):
        if _is_another_script(ours[at], words):
            doubted = [word if word.confidence >= _SURE_WORD else replace(word, doubt="unverified") for word in words]
            lines[at] = _better(image, ours[at], doubted)
    return lines


def _on(line: Line, word: Word) -> Word:
    return Word(word.text, box_along(line.quad, *stretch_of(line.quad, word.box)))


def _is_another_script(ours: Line, theirs: list[Word]) -> bool:
    """Tesseract makes its own letters of any line. It must be sure of them, or our reader must have seen some too."""
    letters = _other_letters(theirs)
    if len(letters & _other_letters(ours.words)) >= _LETTERS_SEEN_BY_BOTH:
        return True
    return bool(letters) and fmean(word.confidence for word in theirs) >= _GOOD_LINE


def _other_letters(words: list[Word]) -> set[str]:
    return {char for word in words for char in word.text if char > _LAST_COMMON_LETTER and char.isalpha()}


def _better(image: PageImage, ours: Line, words: list[Word]) -> Line:
    if ours.digital or not words:
        return ours
    theirs = Line(ours.quad, words, round(fmean(word.confidence for word in words), 2))
    text, pixels = line_text(theirs), crop(image.pixels, corners_in(image.pixels, ours.quad))
    if text == line_text(ours):
        return ours
    if not can_judge("".join(filter(str.isalpha, text))) or (
        _other_letters(words) and min(_confidences(ours)) < _UNSURE_LINE
    ):
        density = len(letters_only(text)) * pixels.shape[0] / pixels.shape[1]
        return theirs if _LETTERS_A_HEIGHT[0] < density < _LETTERS_A_HEIGHT[1] else ours
    if ours.confidence >= _UNSURE_LINE:
        return ours
    frames = recognise(pixels)
    return theirs if log_likelihood(frames, text) > log_likelihood(frames, line_text(ours)) - _AS_LIKELY else ours


def _confidences(line: Line) -> list[float]:
    return [word.confidence for word in line.words] or [0.0]


def _tesseract(image: PageImage, lines: list[Line], languages: tuple[str, ...]) -> list[list[Word]]:
    """Each line is a page of one TIFF, so that the program starts once."""
    crops = [grey(crop(image.pixels, corners_in(image.pixels, line.quad))) for line in lines]
    pages = [
        Image.fromarray(np.pad(each, len(each) // 4, constant_values=int(np.percentile(each, 90)))) for each in crops
    ]
    tiff = io.BytesIO()
    pages[0].save(tiff, "TIFF", save_all=True, append_images=pages[1:])
    command = ["tesseract", "-", "-", "-l", "+".join(languages), "--psm", "7", "-c", "tessedit_create_tsv=1"]
    environment = os.environ | {"OMP_THREAD_LIMIT": "1"}
    try:
        result = subprocess.run(
            command, input=tiff.getvalue(), capture_output=True, check=True, timeout=_TESSERACT_SECONDS, env=environment
        )
    except (OSError, subprocess.SubprocessError) as error:
        log.warning("Tesseract did not read the page, and `scanward doctor` says why: %s", error)
        return []
    read: list[list[Word]] = [[] for _ in lines]
    for row in csv.DictReader(io.StringIO(result.stdout.decode()), delimiter="\t", quoting=csv.QUOTE_NONE):
        if text := "".join(printable(row["text"] or "").split()):
            at = int(row["page_num"]) - 1
            first = (int(row["left"]) - len(crops[at]) // 4) / crops[at].shape[1]
            box = box_along(lines[at].quad, first, first + int(row["width"]) / crops[at].shape[1])
            read[at].append(Word(text, box, round(float(row["conf"]) / 100, 2)))
    return read
