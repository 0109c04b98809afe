"""A second look at every number, for the likeliest other number that its pixels could show."""

import re
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from scanward.daemon.basics.text import has_digit, join_words
from scanward.daemon.recognition.ctc import decode, log_likelihood, rivals_in
from scanward.daemon.recognition.networks import Frames, crop, recognise
from scanward.daemon.recognition.page_image import PageImage
from scanward.daemon.recognition.scan import corners_in
from scanward.daemon.records.geometry import part_of, stretch_of
from scanward.daemon.records.page import Line

# The first look was squeezed and rough. This one is stretched, at full precision, and from a little further away.
_STRETCH, _MORE_MARGIN = 1.15, 0.08
# A first look that was this sure counts for this many nats.
_SURE_AT_FIRST, _FOR_A_SURE_FIRST_LOOK = 0.95, 1.0
_DIGITS = re.compile(r"\d+")
# In a code of letters and digits, no look can tell an O from a 0.
_MIXED_CODE = re.compile(r"[A-NP-Z]O|O[A-NP-Z]|[A-NP-Z]0")
_AS_DIGITS = str.maketrans("IlOo", "1100")
_NUMBER = re.compile(r"\d\d|\d[.,]\d")

# A line's index and a word's index in it.
Place = tuple[int, int]


@dataclass(frozen=True)
class Rival:
    """Another reading of a number, and by how many nats the pixels favour the first over it."""

    text: str
    margin: float


def rivals_of_numbers(image: PageImage, lines: list[Line]) -> dict[Place, Rival]:
    """The numbers that have a rival at all. Numbers that stand together are looked at together."""
    rivals = {}
    for index, line in enumerate(lines):
        if line.digital:
            continue
        for run in _runs_with_digits(line):
            texts = [line.words[at].text for at in run]
            if not any(map(_NUMBER.search, texts)):
                continue
            frames = _second_look(image, line, run[0], run[-1])
            for position, rival in _rivals(frames, texts).items():
                at = run[position]
                if line.words[at].confidence < _SURE_AT_FIRST:
                    rivals[index, at] = rival
                elif not _is_of_the_cut(line, at, rival.text):
                    rivals[index, at] = Rival(rival.text, rival.margin + _FOR_A_SURE_FIRST_LOOK)
    return rivals


def _runs_with_digits(line: Line) -> list[list[int]]:
    groups = groupby(range(len(line.words)), lambda at: has_digit(line.words[at].text))
    return [list(run) for have_digits, run in groups if have_digits]


def _is_of_the_cut(line: Line, at: int, rival: str) -> bool:
    """Whether a rival differs only by a character at the edge towards another word, where the crop may be off.

    A doubled character is a real difference.
    """
    short, long = sorted((line.words[at].text, rival), key=len)
    is_before = at > 0 and long[1:] == short and long[0] != long[1]
    return is_before or (at + 1 < len(line.words) and long[:-1] == short and long[-1] != long[-2])


def _second_look(image: PageImage, line: Line, first: int, last: int) -> Frames:
    stretches = [stretch_of(line.quad, word.box) for word in line.words]
    start = (stretches[first - 1][1] + stretches[first][0]) / 2 if first else 0
    end = (stretches[last][1] + stretches[last + 1][0]) / 2 if last + 1 < len(stretches) else 1
    outline = corners_in(image.pixels, part_of(line.quad, start, end))
    down = (outline[3] - outline[0]) * _MORE_MARGIN
    return recognise(crop(image.pixels, outline + np.array([-down, -down, down, down])), _STRETCH)


def _rivals(frames: Frames, texts: list[str]) -> dict[int, Rival]:
    """For each word, the likeliest reading with other digits."""
    seen = [word.text for word in decode(frames).words]
    best: dict[int, Rival] = {}
    for candidate in [seen, *rivals_in(frames)]:
        for at, text in _differing(texts, candidate):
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
    return _digits(text) != _digits(other)


def _digits(text: str) -> str:
    return "".join(_DIGITS.findall(text))
