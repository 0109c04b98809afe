"""Doubts about letters that the recogniser does not have. It leaves them out, or gives something like them."""

from dataclasses import replace

import cv2
import numpy as np

from scanward.daemon.basics.text import HAN
from scanward.daemon.model.geometry import box_along, line_text, stretch_of
from scanward.daemon.model.page import Line, Word
from scanward.daemon.ocr.quick.ink import marks_in
from scanward.daemon.ocr.quick.line_reader import MOST_AFTER_A_DOUBT
from scanward.daemon.ocr.quick.networks import crop
from scanward.daemon.ocr.quick.page_image import PageImage
from scanward.daemon.ocr.quick.scan import corners_in
from scanward.daemon.sources.typeface import width_in_type

# A letter is at least this share as high as its line's tall ones, and no wider than this for that height.
_LETTER_HEIGHT, _WIDEST_LETTER = 0.55, 4
# A piece of a broken letter is narrower than this for the line's letters' height.
_NARROWEST_LETTER = 0.42
# A word lacks a letter only if it takes this much more room than its text needs. Less would doubt broken print.
_TOO_WIDE = 1.18
# A page is Chinese if more than one in this many of its characters is.
_CHARACTERS_A_HAN = 20
_SMALL_MARKS = set(".,'’‘-–—_·")
_TWO_MARKS = set('"“”„«»%‰ыЫ№½¼¾m')
# A rare letter that the recogniser is less sure of than this is likely to stand for another.
_SURE_OF_A_RARE_LETTER = 0.8
_LAST_COMMON_LETTER = "ÿ"
_COMMON_TOO = set("œŒ")


def doubt_missed_letters(image: PageImage, lines: list[Line]) -> list[Line]:
    """The lines, with a doubt on each word that has more letters on the paper, or an unsure rare one."""
    text = "".join(line_text(line) for line in lines)
    is_chinese = len(HAN.findall(text)) > len(text) / _CHARACTERS_A_HAN
    return [_doubted(image, line, is_chinese) if _may_lack_letters(line) else line for line in lines]


def _may_lack_letters(line: Line) -> bool:
    """Tell whether PP-OCRv6 read any of a line. The small reader hands on every letter that is strange to it."""
    return not line.digital and any(word.confidence <= MOST_AFTER_A_DOUBT for word in line.words)


def _doubted(image: PageImage, line: Line, is_chinese: bool) -> Line:
    if (is_chinese and HAN.search(line_text(line))) or set(line_text(line)) <= {*_SMALL_MARKS, " "}:
        return line
    stretches = [stretch_of(line.quad, word.box) for word in line.words]
    owned: list[list[tuple[float, float]]] = [[] for _ in line.words]
    for first, last in _letters_on_paper(image, line):
        middle = (first + last) / 2
        distances = [max(start - middle, middle - end) for start, end in stretches]
        owned[distances.index(min(distances))].append((first, last))
    words = []
    usual = _usual_width(line.words, owned)
    for word, (start, end), letters in zip(line.words, stretches, owned, strict=True):
        if _lacks_letters(word, letters, usual):
            box = box_along(line.quad, min(start, letters[0][0]), max(end, letters[-1][1]))
            words.append(replace(word, box=box, doubt="unverified"))
        else:
            words.append(replace(word, doubt="unverified") if _has_unsure_rare_letter(word, is_chinese) else word)
    return replace(line, words=words)


def _lacks_letters(word: Word, letters: list[tuple[float, float]], usual_width: float | None) -> bool:
    is_a_rule = len(word.text) > 1 and set(word.text) <= _SMALL_MARKS
    if is_a_rule or len(letters) <= _marks_of(word.text):
        return False
    # A broken letter is two marks too, but takes no more room.
    return not usual_width or _width(word, letters) > _TOO_WIDE * usual_width


def _width(word: Word, letters: list[tuple[float, float]]) -> float:
    """The room that a word takes on its line, against what it takes in an ordinary typeface."""
    plain = "".join(char if char.isascii() else "n" for char in word.text.strip("".join(_SMALL_MARKS))) or "."
    return (letters[-1][1] - letters[0][0]) / width_in_type(plain)


def _usual_width(words: list[Word], owned: list[list[tuple[float, float]]]) -> float | None:
    pairs = zip(words, owned, strict=True)
    widths = [_width(word, letters) for word, letters in pairs if 1 < len(letters) == _marks_of(word.text)]
    return float(np.percentile(widths, 75)) if widths else None


def _marks_of(text: str) -> int:
    """How many separate marks of a letter's size a text prints as."""
    large = [char for char in text if char not in _SMALL_MARKS]
    return sum(2 if char in _TWO_MARKS or HAN.match(char) else 1 for char in large)


def _has_unsure_rare_letter(word: Word, is_chinese: bool) -> bool:
    is_rare = any(char.isalpha() and char > _LAST_COMMON_LETTER and char not in _COMMON_TOO for char in word.text)
    return is_rare and not is_chinese and word.confidence < _SURE_OF_A_RARE_LETTER


def _letters_on_paper(image: PageImage, line: Line) -> list[tuple[float, float]]:
    """The stretch of the line that each whole, separate letter takes. What the line's box cuts is not its own."""
    patch = crop(image.ink, corners_in(image.ink, line.quad))
    patch = cv2.morphologyEx(patch, cv2.MORPH_CLOSE, np.ones((max(len(patch) // 6, 1), 1), np.uint8))
    middle = len(patch) / 2
    marks = [mark for mark in marks_in(patch) if mark.top < middle < mark.bottom and mark.height < len(patch) - 1]
    if not marks:
        return []
    tall = float(np.percentile([mark.height for mark in marks], 80))
    letters: list[tuple[int, int]] = []
    for left, _, width, height, _ in sorted(marks):
        is_letter = height >= _LETTER_HEIGHT * tall and _NARROWEST_LETTER * tall <= width <= _WIDEST_LETTER * tall
        if is_letter and (not letters or left + width / 2 > letters[-1][1]):
            letters.append((left, left + width))
    return [(left / patch.shape[1], right / patch.shape[1]) for left, right in letters]
