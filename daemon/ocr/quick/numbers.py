"""A second look at every number, for the likeliest other number that its pixels could show."""

import re
import unicodedata
from dataclasses import dataclass, replace
from itertools import groupby

import numpy as np

from scanward.daemon.basics.text import has_digit, join_words
from scanward.daemon.model.geometry import box_along, part_of, stretch_of
from scanward.daemon.model.page import Line, Quad, Word
from scanward.daemon.ocr.quick.ctc import decode, log_likelihood, rivals_in
from scanward.daemon.ocr.quick.frames import Frames
from scanward.daemon.ocr.quick.networks import crop, extent, recognise
from scanward.daemon.ocr.quick.page_image import PageImage
from scanward.daemon.ocr.quick.scan import corners_in

# The 8-bit reader gives the second opinion, at this share of a number's width.
_SQUEEZE = 0.85
# Where the two differ or either is unsure, PP-OCRv6 looks at it stretched, and from a little further away.
_STRETCH = 1.15
_MORE_MARGIN = 0.08
_SURE_AT_SECOND = 0.9
# A first look that was this sure counts for this many nats.
_SURE_AT_FIRST = 0.99
_FOR_A_SURE_FIRST_LOOK = 1.0
# In nats, and in line heights.
_SURE_OF_A_SPACE, _ROOM_FOR_A_CHARACTER = 1.0, 0.7
# A stretched look also parts "12. 50", and letters that stand in a form's boxes.
_NEEDLESS_SPACE = re.compile(r"\W | \W|(?<!\S)\w \w(?!\S)")
_DIGITS = re.compile(r"\d+")
# In a code of letters and digits, no look can tell an O from a 0.
_MIXED_CODE = re.compile(r"[A-NP-Z]O|O[A-NP-Z]|[A-NP-Z]0")
_AS_DIGITS = str.maketrans("IlOo", "1100")
_WITH_CENTS = re.compile(r"\d[.,]\d\d\b")
_NUMBER = re.compile(r"\d\d|\d[.,]\d")

# A line's index and a word's index in it.
Place = tuple[int, int]


@dataclass(frozen=True)
class Rival:
    """Another reading of a number, and by how many nats the pixels favour the first over it."""

    text: str
    margin: float


def look_at_numbers(image: PageImage, lines: list[Line]) -> tuple[list[Line], dict[Place, Rival]]:
    """The lines with the spaces that their numbers had lost, and the numbers that have a rival at all."""
    seen_again = []
    rivals: dict[Place, Rival] = {}
    scripts: set[str] = set()
    for line in lines:
        scripts |= _scripts_of("".join(word.text for word in line.words if word.confidence >= _SURE_AT_SECOND))
    for index, line in enumerate(lines):
        line, own = (line, {}) if line.digital else _look_at_line(image, line, scripts)
        seen_again.append(line)
        rivals |= {(index, at): rival for at, rival in own.items()}
    return seen_again, rivals


def is_a_number(text: str) -> bool:
    """A single digit does not count."""
    return bool(_NUMBER.search(text))


def _scripts_of(text: str) -> set[str]:
    """Such as LATIN or THAI, of the characters beyond ASCII."""
    return {unicodedata.name(char, "").partition(" ")[0] for char in text if not char.isascii()}


def _look_at_line(image: PageImage, line: Line, scripts: set[str]) -> tuple[Line, dict[int, Rival]]:
    """Numbers that stand together are looked at together."""
    words: list[Word] = []
    rivals: dict[int, Rival] = {}
    for _, group in groupby(range(len(line.words)), lambda at: has_digit(line.words[at].text)):
        places = list(group)
        run = [line.words[at] for at in places]
        if any(_NUMBER.search(word.text) for word in run):
            quad = _surroundings(line, places[0], places[-1])
            frames = _second_look(image, quad, run)
            run = _with_lost_spaces(run, frames, quad)
            rivals |= {
                len(words) + at: rival for at, rival in _rivals(frames, [word.text for word in run], scripts).items()
            }
        words += run
    line = replace(line, words=words)
    weighed = {}
    for at, rival in rivals.items():
        if words[at].confidence < _SURE_AT_FIRST:
            weighed[at] = rival
        elif not _is_of_the_cut(image, line, at, rival.text):
            weighed[at] = Rival(rival.text, rival.margin + _FOR_A_SURE_FIRST_LOOK)
    return line, weighed


def _surroundings(line: Line, first: int, last: int) -> Quad:
    """The part of a line that holds some words, up to the middle of the gap on either side."""
    stretches = [stretch_of(line.quad, word.box) for word in line.words]
    start = (stretches[first - 1][1] + stretches[first][0]) / 2 if first else 0
    end = (stretches[last][1] + stretches[last + 1][0]) / 2 if last + 1 < len(stretches) else 1
    return part_of(line.quad, start, end)


def _second_look(image: PageImage, quad: Quad, run: list[Word]) -> Frames:
    outline = corners_in(image.pixels, quad)
    if all(word.confidence >= _SURE_AT_SECOND for word in run):
        frames = recognise(crop(image.pixels, outline), _SQUEEZE, is_rough=True)
        seen = decode(frames).words
        is_sure = all(word.confidence >= _SURE_AT_SECOND for word in seen)
        if is_sure and [_DIGITS.findall(word.text) for word in seen] == [_DIGITS.findall(word.text) for word in run]:
            return frames
    down = (outline[3] - outline[0]) * _MORE_MARGIN
    return recognise(crop(image.pixels, outline + np.array([-down, -down, down, down])), _STRETCH)


def _with_lost_spaces(run: list[Word], frames: Frames, quad: Quad) -> list[Word]:
    """The squeezed first look runs a date into the time after it."""
    seen = decode(frames).words
    before, after = (" ".join(word.text for word in each) for each in (run, seen))
    is_only_parted = len(seen) > len(run) and before.replace(" ", "") == after.replace(" ", "")
    if not is_only_parted or any(word.doubt for word in run):
        return run
    if len(_NEEDLESS_SPACE.findall(after)) != len(_NEEDLESS_SPACE.findall(before)):
        return run
    if log_likelihood(frames, after) - log_likelihood(frames, before) < _SURE_OF_A_SPACE:
        return run
    confidence = min(word.confidence for word in run)
    return [Word(word.text, box_along(quad, word.first, word.last), confidence) for word in seen]


def _is_of_the_cut(image: PageImage, line: Line, at: int, rival: str) -> bool:
    """Whether a rival differs only by a character at the edge towards a near word, where the crop may be off.

    A doubled character is a real difference.
    """
    short, long = sorted((line.words[at].text, rival), key=len)
    is_before = long[1:] == short and long[0] != long[1] and _is_near_next(image, line, at - 1)
    return is_before or (long[:-1] == short and long[-1] != long[-2] and _is_near_next(image, line, at))


def _is_near_next(image: PageImage, line: Line, at: int) -> bool:
    """Whether a word has one after it, with no room for an unread character between them."""
    if not 0 <= at < len(line.words) - 1:
        return False
    (_, end), (start, _) = (stretch_of(line.quad, word.box) for word in line.words[at : at + 2])
    length, height = extent(corners_in(image.pixels, line.quad))
    return (start - end) * length < _ROOM_FOR_A_CHARACTER * height


def _rivals(frames: Frames, texts: list[str], scripts: set[str]) -> dict[int, Rival]:
    """For each word, the likeliest reading with other digits that is in the page's own scripts."""
    seen = [word.text for word in decode(frames).words]
    best: dict[int, Rival] = {}
    for candidate in [seen, *rivals_in(frames)]:
        for at, text in _differing(texts, candidate):
            if _scripts_of(text) - _scripts_of(texts[at]) - scripts:
                continue
            other = [*texts[:at], text, *texts[at + 1 :]]
            margin = log_likelihood(frames, join_words(texts)) - log_likelihood(frames, join_words(other))
            if at not in best or margin < best[at].margin:
                best[at] = Rival(text, margin)
    return best


def _differing(texts: list[str], candidate: list[str]) -> list[tuple[int, str]]:
    if len(candidate) != len(texts):
        candidate = [text for text in candidate if has_digit(text)]
    if len(texts) == 1 and candidate:
        candidate = ["".join(candidate)]
    if len(candidate) != len(texts):
        return []
    pairs = enumerate(zip(texts, candidate, strict=True))
    return [(at, other) for at, (text, other) in pairs if _NUMBER.search(text) and _is_another_number(text, other)]


def _is_another_number(text: str, other: str) -> bool:
    if text.isdigit():  # among plain digits, an I or an O is no other number
        other = other.translate(_AS_DIGITS)
    if _MIXED_CODE.search(text):
        text, other = text.replace("O", "0"), other.replace("O", "0")
    has_lost_its_point = bool(_WITH_CENTS.search(other)) and not _WITH_CENTS.search(text)
    return _digits(text) != _digits(other) or has_lost_its_point


def _digits(text: str) -> str:
    return "".join(_DIGITS.findall(text))
