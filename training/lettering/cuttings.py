"""Pieces of real lines, with the words that PP-OCRv6 read on them or that their PDF holds."""

from random import Random

import numpy as np
from corpus import Example

from lettering.printing import Piece, scanned, stretched
from lettering.texts import spelled
from scanward.daemon.model.geometry import part_of, stretch_of
from scanward.daemon.model.page import Line, Original
from scanward.daemon.ocr.quick.ctc import decode
from scanward.daemon.ocr.quick.ink import Pixels
from scanward.daemon.ocr.quick.networks import crop, recognise
from scanward.daemon.ocr.quick.scan import as_line, corners_in
from scanward.daemon.sources import sheets

_PAGES_A_DOCUMENT = 2
# The teacher's less sure words are too often wrong to learn from.
_SURE_WORD = 0.8
_WORDS_A_PIECE = 5
# In line heights.
_MOST_JITTER = 0.1
# A PDF's own box for a line is tighter than a found one, by about so many of its heights.
_DIGITAL_MARGIN = 0.12


def real_pieces(example: Example, cuts_a_line: int, chance: Random) -> list[Piece]:
    """Cut each line of a document's first pages so many times."""
    pieces = []
    for page in example.pages[:_PAGES_A_DOCUMENT]:
        pixels = np.asarray(sheets.upright(Original(example.file), page.source).convert("L"))
        lines = [line if line.digital else _as_the_teacher_reads(pixels, line) for line in page.lines]
        written = [line for line in lines if line.words]
        for line in written * cuts_a_line:
            first = chance.choice([0, chance.randrange(len(line.words))])
            last = min(first + chance.randint(2, _WORDS_A_PIECE), len(line.words))
            words = line.words[first:last]
            if all(word.confidence >= _SURE_WORD for word in words):
                cutting = _cutting(pixels, line, first, last, chance)
                if cutting.std() > 1:  # a PDF may hide its text
                    pieces.append((cutting, spelled(" ".join(word.text for word in words))))
    return pieces


def _as_the_teacher_reads(pixels: Pixels, line: Line) -> Line:
    """Read a line again. Its stored words are mostly the small reader's, which would teach it its own errors."""
    corners = corners_in(pixels, line.quad)
    return as_line(pixels, corners, decode(recognise(crop(pixels, corners))))


def _cutting(pixels: Pixels, line: Line, first: int, last: int, chance: Random) -> Pixels:
    stretches = [stretch_of(line.quad, word.box) for word in line.words]
    start = (stretches[first - 1][1] + stretches[first][0]) / 2 if first else 0
    end = (stretches[last - 1][1] + stretches[last][0]) / 2 if last < len(stretches) else 1
    corners = corners_in(pixels, part_of(line.quad, start, end))
    down = corners[3] - corners[0]
    along = np.array([down[1], -down[0]])
    margin = _DIGITAL_MARGIN if line.digital else 0
    corners[:2] -= down * (margin / 2 + chance.uniform(-_MOST_JITTER, _MOST_JITTER))
    corners[2:] += down * (margin / 2 + chance.uniform(-_MOST_JITTER, _MOST_JITTER))
    if first == 0:
        corners[[0, 3]] -= along * (margin + chance.uniform(0, _MOST_JITTER))
    if last == len(stretches):
        corners[[1, 2]] += along * (margin + chance.uniform(0, _MOST_JITTER))
    cutting = crop(pixels, corners)
    return scanned(cutting, chance) if line.digital else stretched(cutting, chance)
