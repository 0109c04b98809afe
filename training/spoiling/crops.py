"""The lessons of the network for lost print: small crops of worn pages, half of them ruined."""

from dataclasses import dataclass, replace
from random import Random

import cv2
import numpy as np

from scanward.daemon.ocr.quality.lost_print import CAUSES, CELL, LINE_HEIGHT, OUTSIDE, planes_of
from spoiling.ruin import RUINS, cut, dog_ear_on_text, out_of_focus, shaken, too_small
from spoiling.scan import LETTERS_A_LINE, Pixels, Point, Scan
from spoiling.wear import MARKS, OF_THE_SHEET, back_of, wear

# In pixels of the network's input.
WIDTH = 192
HEIGHT = 128
_MOST_OUTSIDE = 28
# What a cell of a lesson's map says.
SOUND, LOST, UNCLEAR = 0, 1, 2
# These befall a sheet at its own edges, so they come before the crop.
_OF_THE_SHEET = (cut, dog_ear_on_text)
_OF_ALL_PRINT = (out_of_focus, shaken, too_small)
_SHARE_RUINED = 0.55
_SHARE_OF_BACKS = 0.02
# In squares of a letter's height: about two letters. With less gone, a crop is neither ruined nor sound.
_LEAST_LOSS = 1.3


@dataclass(frozen=True)
class Lesson:
    """The network's input, what each cell of its map should say, and the cause's place in `CAUSES`."""

    planes: Pixels
    cells: Pixels
    cause: int


def as_a_sheet(page: Scan, marks: int) -> Scan:
    """Make a page small enough to keep many of, with so many marks that change the sheet's shape."""
    page = replace(page)
    page.resize(min(page.chance.uniform(13, 18) / page.letter, 1))
    wear(page, OF_THE_SHEET, marks)
    return replace(page, pixels=page.pixels.clip(0, 255).astype(np.uint8))


def lesson_from(sheet: Scan, chance: Random) -> Lesson:
    """Crop a sheet, and perhaps wear and ruin the crop."""
    page = replace(sheet, chance=chance)
    ruin = chance.choices(list(RUINS), list(RUINS.values()))[0] if chance.random() < _SHARE_RUINED else None
    cause, mask = "faded", None
    middle = page.on_text() if chance.random() < (0.9 if ruin else 0.6) else tuple(map(chance.randrange, page.size))
    if ruin in _OF_THE_SHEET:
        cause, mask = ruin(page)
        middle = _a_word_under(page, mask) or middle
    scale = LINE_HEIGHT / LETTERS_A_LINE / page.letter * chance.triangular(0.72, 1.45, 1)
    if ruin in _OF_ALL_PRINT:  # no line is then read that could tell the scale
        scale *= chance.uniform(0.5, 1.6)
    left, top, right, bottom = _window(page, middle, scale)
    corner = round(max(-left, 0) * scale), round(max(-top, 0) * scale)
    page.crop(left, top, right, bottom)
    page.pixels = page.pixels.astype(np.float32)
    if mask is not None:
        mask = mask[max(top, 0) : bottom, max(left, 0) : right]
    size = [
        min(round(side * scale), most - at) for side, most, at in zip(page.size, (WIDTH, HEIGHT), corner, strict=True)
    ]
    if len(page.words) and chance.random() < _SHARE_OF_BACKS and not ruin:
        back_of(page)
    elif len(page.words):
        wear(page, MARKS, chance.choice([0, 0, 1, 1, 2, 3]))
        if ruin and ruin not in _OF_THE_SHEET:
            cause, mask = ruin(page)
    return _lesson(page, mask, cause, corner, (size[0], size[1]))


def _a_word_under(page: Scan, mask: Pixels) -> Point | None:
    rows, columns = np.nonzero((page.word_mask() & mask)[::3, ::3])
    if not len(rows):
        return None
    at = page.chance.randrange(len(rows))
    return 3 * int(columns[at]), 3 * int(rows[at])


def _window(page: Scan, middle: Point, scale: float) -> tuple[int, int, int, int]:
    """Place the crop around a point. It may hang a little over the page's edges."""
    starts, ends = [], []
    for at, side, wanted in zip(middle, page.size, (WIDTH, HEIGHT), strict=True):
        length, overhang = round(wanted / scale), round(page.chance.uniform(CELL, _MOST_OUTSIDE) / scale)
        start = at - round(length * page.chance.uniform(0.25, 0.75))
        start = max(min(start, side + overhang - length), -overhang)
        starts.append(start)
        ends.append(start + length)
    return starts[0], starts[1], ends[0], ends[1]


def _lesson(crop: Scan, mask: Pixels | None, cause: str, corner: Point, size: Point) -> Lesson:
    grey = crop.pixels.clip(0, 255).astype(np.uint8)
    if crop.chance.random() < 0.6:
        packed = cv2.imencode(".jpg", grey, [cv2.IMWRITE_JPEG_QUALITY, crop.chance.randint(50, 92)])[1]
        grey = cv2.imdecode(packed, cv2.IMREAD_GRAYSCALE)
    place = np.s_[corner[1] : corner[1] + size[1], corner[0] : corner[0] + size[0]]
    planes = np.full((2, HEIGHT, WIDTH), OUTSIDE, np.float32)
    planes[:, *place] = planes_of(cv2.resize(grey, size, interpolation=cv2.INTER_AREA))

    def in_cells(part: Pixels) -> Pixels:
        whole = np.zeros((HEIGHT, WIDTH), np.uint8)
        whole[place] = cv2.resize(part, size, interpolation=cv2.INTER_NEAREST)
        return whole.reshape(HEIGHT // CELL, CELL, WIDTH // CELL, CELL).max(axis=(1, 3))

    cells = np.full((HEIGHT // CELL, WIDTH // CELL), SOUND, np.uint8)
    if mask is not None and crop.lost_under(mask) > 0:
        cells[cv2.dilate(in_cells(mask), np.ones((5, 5), np.uint8)) > 0] = UNCLEAR
        if crop.lost_under(mask) >= _LEAST_LOSS:
            cells[in_cells(mask & crop.word_mask()) > 0] = LOST
    return Lesson(planes, cells, CAUSES.index(cause))
