"""Finding and reading the lines of a page image, and which way up it is."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from scanward.daemon.model.geometry import box_along
from scanward.daemon.model.page import Line, Quad, Word
from scanward.daemon.ocr.quick import ink, small_reader
from scanward.daemon.ocr.quick.ctc import Decoded, decode
from scanward.daemon.ocr.quick.ink import Pixels
from scanward.daemon.ocr.quick.line_finder import find_lines, stray_share
from scanward.daemon.ocr.quick.line_reader import Glance, read_lines
from scanward.daemon.ocr.quick.networks import crop, extent, recognise
from scanward.daemon.ocr.quick.page_image import PageImage


class _Lead(NamedTuple):
    """How far one way of reading must lead another: by so many sure characters, and by this factor."""

    characters: float
    factor: float


# A line's confidence: above doubt, enough for faint and blurred print, and enough to have words at all.
_SURE_LINE = 0.95
_SURE_THOUGH_BLURRED = 0.8
_LEGIBLE = 0.6
# The small finder hands a page on if this share of its letters is in no line, or of its words unsure.
_MOST_STRAY = 0.04
_MOST_UNSURE = 0.45
# A box that is this much longer one way tells which way its line runs.
_OBLONG = 1.5
# A page's turn is told from the starts of its longest lines.
_SAMPLE_LINES = 6
_SAMPLE_LENGTH_IN_HEIGHTS = 10
_SAMPLE_SQUEEZE = 0.8
_CLEAR_TURN = _Lead(characters=20, factor=1.5)
_TO_TURN_A_PAGE = _Lead(characters=2, factor=1.25)
_TO_BE_MIRRORED = _Lead(characters=1, factor=1.15)
# A line that is this sure, with so many different letters, need not be tried the other way.
_BEYOND_A_TURN = 0.99
_TELLING_LETTERS = 9
# A line of up to this many characters, such as 808, may read as well in a mirror.
_SYMMETRIC_BY_CHANCE = 3
# In sure characters.
_TO_TURN_A_LINE = 0.5


@dataclass(frozen=True)
class Scan:
    """The lines of an image, the clockwise turn under which they were read, and the image under that turn."""

    lines: list[Line]
    rotation: int
    image: PageImage

    @property
    def has_ink(self) -> bool:
        return bool(self.lines) or self.image.contrast >= ink.FAINT


def corners_in(pixels: Pixels, quad: Quad) -> Pixels:
    """A line's corners in pixels."""
    return np.array(quad, dtype=np.float32) * np.array(pixels.shape[1::-1], dtype=np.float32)


def scan(image: PageImage, *, may_turn: bool, may_be_thorough: bool = True) -> Scan:
    """Find and read every line of a page image. The small finder hands a hard page on, if it `may_be_thorough`."""
    if image.contrast == 0:
        return Scan([], 0, image)
    # Faint print that the small finder overlooked would leave the page a blank.
    is_thorough = may_be_thorough and image.contrast < ink.FAINT
    found = find_lines(image.pixels, is_thorough=is_thorough)
    if may_be_thorough and not is_thorough and stray_share(image, found) > _MOST_STRAY:
        is_thorough = True
        found = find_lines(image.pixels, is_thorough=True)
    rotation = _rotation(image.pixels, found) if may_turn else 0
    upright = image.turned(rotation)
    raw, pixels = upright.unstrengthened, upright.pixels
    if rotation:
        found = find_lines(pixels, is_thorough=is_thorough)
    glance = Glance([crop(pixels, box) for box in found])
    if may_be_thorough and not is_thorough and glance.unsure_share > _MOST_UNSURE:
        found = find_lines(pixels, is_thorough=True)
        glance = Glance([crop(pixels, box) for box in found])
    level = glance.finished()
    read = [_best_way(pixels, box, decoded) for box, decoded in zip(found, level, strict=True)]
    kept = [each for each in read if not _shows_through(raw, pixels, *each)]
    if len(kept) < len(read):
        kept = [each for each in kept if not _may_show_through_too(raw, pixels, *each)]
    lines = [as_line(pixels, *each) for each in kept]
    return Scan(lines, rotation, upright) if lines else Scan([], 0, image)


def as_line(pixels: Pixels, corners: Pixels, decoded: Decoded) -> Line:
    """A decoded line with its words' boxes, as shares of the page."""
    height, width = pixels.shape[:2]
    points = [(round(float(x) / width, 4), round(float(y) / height, 4)) for x, y in corners]
    quad = points[0], points[1], points[2], points[3]
    words = [
        Word(word.text, box_along(quad, word.first, word.last), round(word.confidence, 2)) for word in decoded.words
    ]
    return Line(quad, words if decoded.confidence >= _LEGIBLE else [], round(decoded.confidence, 2))


def _is_tall(corners: Pixels) -> bool:
    length, height = extent(corners)
    return height > _OBLONG * length


def _best_way(pixels: Pixels, box: Pixels, level: Decoded) -> tuple[Pixels, Decoded]:
    """Choose the way in which a line reads best. A tall box may be a lone letter, or a line that runs down or up."""
    best_corners, best = box, level
    if _is_tall(box):
        for quarter_turns in (1, 3):
            corners = np.roll(box, -quarter_turns, axis=0)
            (decoded,) = read_lines([crop(pixels, corners)])
            if _sure_characters(decoded) > _sure_characters(best) + _TO_TURN_A_LINE:
                best_corners, best = corners, decoded
    return best_corners, best


def _sure_characters(decoded: Decoded) -> float:
    return decoded.length * max(0.0, 2 * decoded.confidence - 1) ** 2


def _beats(score: float, other: float, lead: _Lead) -> bool:
    return score > lead.characters + lead.factor * other


def _reads_one_way_only(seen: Decoded) -> bool:
    """Digits, and Chinese, may read well upside down. So many different small letters do not."""
    letters = {char for word in seen.words for char in word.text if char.isascii() and char.islower()}
    return seen.confidence > _BEYOND_A_TURN and len(letters) >= _TELLING_LETTERS


def _is_plainly_upright(lines: list[Pixels]) -> bool:
    """Tell whether the small reader is sure of so many different letters that the lines can read no other way."""
    read = map(decode, small_reader.frames_of([line[:, : _SAMPLE_LENGTH_IN_HEIGHTS * line.shape[0]] for line in lines]))
    words = [word for each in read for word in each.words]
    its_own = [word for word in words if small_reader.NOT_MINE not in word.text]
    sure = "".join(word.text for word in its_own if word.confidence > _SURE_LINE)
    is_mostly_sure = len(sure) > sum(len(word.text) for word in words) / 2
    return is_mostly_sure and len(set(filter(str.isalpha, sure))) >= _TELLING_LETTERS


def _rotation(pixels: Pixels, found: list[Pixels]) -> int:
    """The clockwise turn under which the longest lines read best."""
    tall = [box for box in found if _is_tall(box)]
    wide = [box for box in found if extent(box)[0] > _OBLONG * extent(box)[1]]
    sideways = sum(extent(box)[1] for box in tall) > sum(extent(box)[0] for box in wide)
    sample = sorted(tall if sideways else wide, key=lambda box: -max(extent(box)))[:_SAMPLE_LINES]
    turns = (90, 270) if sideways else (0, 180)
    for turn in turns:
        if _is_plainly_upright([crop(pixels, np.roll(box, turn // 90, axis=0)) for box in sample]):
            return turn
    scores = dict.fromkeys(turns, 0.0)
    for box in sample:
        for turn in turns:
            line = crop(pixels, np.roll(box, turn // 90, axis=0))
            start = line[:, : _SAMPLE_LENGTH_IN_HEIGHTS * line.shape[0]]
            seen = decode(recognise(start, _SAMPLE_SQUEEZE, is_rough=True))
            scores[turn] += _sure_characters(seen)
            if _reads_one_way_only(seen):
                break
        if _beats(max(scores.values()), min(scores.values()), _CLEAR_TURN):
            break
    best = max(turns, key=scores.__getitem__)
    return best if _beats(scores[best], scores.get(0, 0), _TO_TURN_A_PAGE) else 0


def _shows_through(raw: Pixels, pixels: Pixels, corners: Pixels, decoded: Decoded) -> bool:
    """Print from the back of the sheet is faint and reads better in a mirror, or is too blurred to read."""
    if decoded.confidence >= _SURE_LINE and decoded.length > _SYMMETRIC_BY_CHANCE:
        return False
    raw_line = crop(raw, corners)
    if ink.line_contrast(raw_line) >= ink.FAINT:
        return False
    if _beats(_sure_in_a_mirror(crop(pixels, corners)), _sure_characters(decoded), _TO_BE_MIRRORED):
        return True
    return decoded.confidence < _SURE_THOUGH_BLURRED and not ink.is_sharp(raw_line)


def _may_show_through_too(raw: Pixels, pixels: Pixels, corners: Pixels, decoded: Decoded) -> bool:
    """Where some print is known to show through, any lead of the mirror settles it for another faint line."""
    is_faint = decoded.length > _SYMMETRIC_BY_CHANCE and ink.line_contrast(crop(raw, corners)) < ink.FAINT
    return is_faint and _sure_in_a_mirror(crop(pixels, corners)) > _sure_characters(decoded)


def _sure_in_a_mirror(line: Pixels) -> float:
    return max(_sure_characters(decode(recognise(np.flip(line, axis).copy()))) for axis in (0, 1))
