"""Accounting for a page's ink: what no line, rule or dust explains is read, doubted, or a figure."""

from dataclasses import dataclass, replace
from statistics import median

import cv2
import numpy as np

from scanward.daemon.basics.text import letters_only
from scanward.daemon.model.geometry import (
    bounds,
    corners,
    covered_share,
    grown,
    height_of,
    line_text,
    narrowed_to,
    width_of,
)
from scanward.daemon.model.page import Box, Line, Word
from scanward.daemon.ocr.quick import ink
from scanward.daemon.ocr.quick.dark_fills import rows_on_fills
from scanward.daemon.ocr.quick.ink import Pixels
from scanward.daemon.ocr.quick.line_finder import find_lines
from scanward.daemon.ocr.quick.line_reader import read_lines
from scanward.daemon.ocr.quick.networks import crop
from scanward.daemon.ocr.quick.page_image import PageImage
from scanward.daemon.ocr.quick.scan import as_line, corners_in

# In points. A straight stroke this long is a rule. Marks this near each other, across and down, are one patch.
_RULE_LENGTH, _NEAR_ACROSS, _NEAR_DOWN = 28, 9, 2
# In points: the least and most height of a letter, the least side of a figure, and the sheet's edge.
_LETTER_HEIGHTS, _LEAST_FIGURE, _SHEET_EDGE = (3.5, 26), 16, 6
# Writing has this many letters, which hold this share of its ink. A letter is no thinner for its height than a bar.
_LEAST_LETTERS, _IN_LETTERS, _BAR = 3, 0.6, 0.2
# Strokes leave at least this share of a word's box white, and of a paragraph's. A picture or a QR code does not.
_LEAST_WHITE, _LEAST_WHITE_IN_ROWS = 0.5, 0.7
# A second look is believed if it is this sure; of a letter or two, only if it is surer.
_SURE, _SURE_OF_LITTLE = 0.85, 0.98
# Second looks cost time: a page gets this many, and none at more than this share of it.
_MAX_LOOKS, _MAX_LOOK_SHARE = 24, 0.25
# In heights. The letters of one word may run together.
_LONGEST_WORD = 12
# A word that covers this share of a known one is that word.
_ON_THE_SAME_SPOT = 0.5


@dataclass
class Account:
    """A page's lines with those that were missed, and the boxes of its pictures, logos, stamps and signatures."""

    lines: list[Line]
    figures: list[Box]


def account_for_ink(image: PageImage, lines: list[Line]) -> Account:
    """Look again wherever there is ink and no word. Writing that stays unread becomes a line that says so."""
    account = Account([line for line in lines if line.words], [])
    rest = _without_rules(image)
    _erase(image, rest, account.lines)
    for line in (line for line in lines if not line.words):
        if _is_writing(image, crop(rest, corners_in(rest, line.quad))):
            account.lines.append(replace(line, is_unread=True))
            _erase(image, rest, [line])
    worth_a_look = [patch for patch in _patches(image, rest) if _may_hold_text(image, rest[image.window(patch)])]
    for patch in worth_a_look[:_MAX_LOOKS]:
        if found := _look_again(image, rest, patch):
            account.lines += _not_read_before(found, account.lines)
            _erase(image, rest, found)
    for patch in _patches(image, rest):
        if _is_writing(image, rest[image.window(patch)]):
            account.lines.append(_unread(image, patch))
        elif min(width_of(patch), height_of(patch)) > _LEAST_FIGURE * image.scale:
            account.figures.append(image.as_shares(patch))
    account.lines += [_unread(image, row) for row in rows_on_fills(image, account.lines)]
    return account


def _unread(image: PageImage, writing: Box) -> Line:
    box = image.as_shares(grown(writing, image.scale, image.scale))
    return Line(corners(box), [], 0.0, is_unread=True)


def _without_rules(image: PageImage) -> Pixels:
    length, edge = round(_RULE_LENGTH * image.scale) | 1, round(_SHEET_EDGE * image.scale) + 1
    thick = cv2.dilate(image.ink, np.ones((2, 2), np.uint8))
    across = cv2.morphologyEx(thick, cv2.MORPH_OPEN, np.ones((1, length), np.uint8))
    down = cv2.morphologyEx(thick, cv2.MORPH_OPEN, np.ones((length, 1), np.uint8))
    solid = cv2.morphologyEx(image.ink, cv2.MORPH_OPEN, np.ones((edge, edge), np.uint8))
    rules = cv2.subtract(cv2.bitwise_or(across, down), solid)
    rest: Pixels = cv2.subtract(image.ink, cv2.dilate(rules, np.ones((3, 3), np.uint8)))
    rest[:edge] = rest[-edge:] = rest[:, :edge] = rest[:, -edge:] = 0
    return rest


def _erase(image: PageImage, rest: Pixels, lines: list[Line]) -> None:
    for line in lines:
        outline = corners_in(rest, line.quad).astype(np.int32)
        cv2.fillConvexPoly(rest, outline, 0)
        cv2.polylines(rest, [outline], True, 0, max(1, round(3 * image.scale)))


def _patches(image: PageImage, rest: Pixels) -> list[Box]:
    """Groups of marks that are as high as a letter, those with the most ink first."""
    near = ink.brush(_NEAR_ACROSS, _NEAR_DOWN, image.scale)
    groups = ink.marks_in(cv2.morphologyEx(rest, cv2.MORPH_CLOSE, near))
    least = _LETTER_HEIGHTS[0] * image.scale
    large = [group for group in groups if group.height >= least and group.area > least**2 / 4]
    large.sort(key=lambda group: -group.area)
    return [(group.left, group.top, group.right, group.bottom) for group in large]


def _may_hold_text(image: PageImage, patch: Pixels) -> bool:
    """A look takes time by a patch's size, which a dashed rule or a photograph is not worth."""
    height, width = patch.shape
    is_a_word = height <= _LETTER_HEIGHTS[1] * image.scale and width <= _LONGEST_WORD * height
    heights, share_of_ink = _letters_in(image, patch)
    return is_a_word or (len(heights) >= _LEAST_LETTERS and share_of_ink > _IN_LETTERS / 2)


def _is_writing(image: PageImage, patch: Pixels) -> bool:
    """Several separate marks of a letter's size. A signature has a few large ones, and a barcode has bars."""
    heights, share_of_ink = _letters_in(image, patch)
    is_one_line = min(patch.shape) <= _LETTER_HEIGHTS[1] * image.scale
    if len(heights) < _LEAST_LETTERS or 1 - patch.mean() < (_LEAST_WHITE if is_one_line else _LEAST_WHITE_IN_ROWS):
        return False
    is_in_rows = max(patch.shape) >= _LEAST_LETTERS / 2 * median(heights)
    return is_in_rows and share_of_ink > _IN_LETTERS


def _letters_in(image: PageImage, patch: Pixels) -> tuple[list[int], float]:
    """The heights of the marks that could be letters, and their share of the ink."""
    least, most = (height * image.scale for height in _LETTER_HEIGHTS)
    joined = ink.join_dots(patch, image.scale) if ink.is_dotted(patch, image.scale) else patch
    _, _, widths, heights, areas = ink.mark_table(joined).T
    is_letter = (least <= heights) & (heights <= most) & (widths > _BAR * heights)
    return heights[is_letter].tolist(), float(areas[is_letter].sum() / max(areas.sum(), 1))


def _look_again(image: PageImage, rest: Pixels, patch: Box) -> list[Line]:
    """The detector finds on a crop what it misses on a page. A patch of one line needs no detector."""
    if width_of(patch) * height_of(patch) > _MAX_LOOK_SHARE * image.width * image.height:
        return []
    is_one_line = height_of(patch) <= _LETTER_HEIGHTS[1] * image.scale
    margin = height_of(patch) / 4 if is_one_line else _NEAR_ACROSS * image.scale
    rows, columns = image.window(grown(patch, margin, margin))
    pixels, origin = image.pixels[rows, columns], np.array([columns.start, rows.start], np.float32)
    if ink.is_dotted(rest[rows, columns], image.scale):
        pixels = ink.thickened(pixels, image.scale)
    whole = np.array(corners((0, 0, pixels.shape[1], pixels.shape[0])), np.float32)
    lines = []
    for outline in [whole] if is_one_line else find_lines(pixels, is_thorough=True):
        line = as_line(image.pixels, outline + origin, read_lines([crop(pixels, outline)])[0])
        window = image.window(image.as_pixels(bounds(line.quad)))
        is_new = rest[window].sum() > image.ink[window].sum() / 2
        if is_new and _is_believed(line):
            lines.append(line)
    return lines


def _not_read_before(found: list[Line], known: list[Line]) -> list[Line]:
    """A dark fill is ink too, so a look at it also sees the words on it that are known."""
    known_words = [word for line in known for word in line.words]
    lines = []
    for line in found:
        words = [word for word in line.words if not any(_is_same(word, other) for other in known_words)]
        if len(words) == len(line.words):
            lines.append(line)
        elif words:
            lines.append(narrowed_to(line, words))
    return lines


def _is_same(word: Word, known: Word) -> bool:
    return covered_share(known.box, word.box) > _ON_THE_SAME_SPOT


def _is_believed(line: Line) -> bool:
    """Any speck passes for some character, so alone only a digit counts, and not the 1 or 0 of a dash or hole."""
    text = letters_only(line_text(line))
    if len(text) >= _LEAST_LETTERS:
        return line.confidence >= _SURE
    return line.confidence >= _SURE_OF_LITTLE and text.isascii() and (len(text) > 1 or text in set("23456789"))
