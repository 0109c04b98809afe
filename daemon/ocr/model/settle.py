"""Settling the differences between two readings of one line by its pixels."""

import re
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Protocol

from rapidfuzz import fuzz
from rapidfuzz.distance import Levenshtein

from scanward.daemon.basics.text import WORD, glue_between, has_digit, join_words, letters_only
from scanward.daemon.model.geometry import line_text, spread_words, stretch_of, union
from scanward.daemon.model.page import DoubtKind, Line, Word
from scanward.daemon.ocr.model.transcript import symbols

# How much less likely than the quick reader's, in nats, the model's wording may be and still be taken.
WORD_MARGIN = 6.0
# A number is disputed unless the pixels favour the quick reader's by this much.
NUMBER_MARGIN = 4.0
# Handwriting: where the quick reader is this unsure of a word, the pixels can refute only what is far off.
UNSURE_WORD = 0.6
UNSURE_LINE = 0.93
# Far off is this many nats more for each character, with the number of characters raised to this power.
NATS_A_CHARACTER = 4.0
_GROWTH_WITH_LENGTH = 0.75
# A word that the quick reader is this sure of is not in a script that it lacks.
_SURE_OF_ITS_ALPHABET = 0.9
# LaTeX must have this much in common with the quick reader's symbols.
_ALIKE_PERCENT = 60
# In line heights.
_NARROW_LETTER = 0.3
# Text up to this many times as long as what it replaces keeps that one's box.
_FITS_OLD_PLACE = 1.5
# The confidence that a doubted word is given.
_IN_DOUBT = 0.5

_NUMBER = re.compile(r"-?\d(?:\d|[.,:/-](?=\d))*")
# These change what an amount means as much as a digit does.
_SIGNS = re.compile(r"[$€£¥₹₺%]|\((?=[\d.,]+\))")


class Judge(Protocol):
    """What can tell how well a line's pixels bear out a text."""

    def can_judge(self, text: str) -> bool:
        """Whether it knows every character of a text."""

    def scorer(self, line: Line) -> Callable[[str], float]:
        """The log-likelihood of any text, given the line's pixels."""


@dataclass(frozen=True)
class Settled:
    """The words that stand for a span of the model's text. It is borne out if it was taken or is in doubt."""

    words: list[Word]
    span: tuple[int, int]
    is_borne_out: bool

    @property
    def text(self) -> str:
        return join_words(word.text for word in self.words)

    @property
    def model_length(self) -> int:
        start, end = self.span
        return end - start


@dataclass(frozen=True)
class _Choice:
    is_models: bool
    doubt: DoubtKind | None = None


_QUICK = _Choice(is_models=False)
_MODEL = _Choice(is_models=True)
_MODEL_UNVERIFIED = _Choice(is_models=True, doubt="unverified")


class LineMerge:
    """Two readings of a line. `model` is the model's text for it, and `math` the spans of that which are LaTeX."""

    def __init__(self, line: Line, aspect: float, model: str, math: list[tuple[int, int]], judge: Judge) -> None:
        self._line, self._aspect, self._model, self._math, self._judge = line, aspect, model, math, judge
        self._quick = line_text(line)
        self._places: list[tuple[int, int]] = []
        for word in line.words:
            start = self._quick.index(word.text, self._places[-1][1] if self._places else 0)
            self._places.append((start, start + len(word.text)))
        self._score: Callable[[str], float] | None = None
        self._base = 0.0

    def settle(self, *, keep_unverified: bool) -> list[Settled]:
        """Choose between the readings, piece by piece."""
        settled: list[Settled] = []
        previous = ""
        for quick_span, span in self._chunks():
            choice = self._choose(quick_span, span)
            if choice.doubt == "unverified" and not keep_unverified:
                choice = _QUICK
            words = self._chosen_words(choice, quick_span, span)
            source, start = (self._model, span[0]) if choice.is_models else (self._quick, quick_span[0])
            if words and start and source[start - 1] != " " and glue_between(previous, words[0].text):
                words[0] = replace(words[0], is_glued=True)
            previous = words[-1].text if words else previous
            settled.append(Settled(words, span, choice.is_models or choice.doubt is not None))
        return settled

    def _chosen_words(self, choice: _Choice, quick_span: tuple[int, int], span: tuple[int, int]) -> list[Word]:
        """Words in doubt, and LaTeX, stay together as one."""
        quick, model = self._quick[slice(*quick_span)], self._model[slice(*span)]
        text, other = (model, quick) if choice.is_models else (quick, model)
        words = self._words(text, quick_span, is_kept=text == quick, is_sure=choice.doubt is None)
        if quick == model:
            words = [_agreed_on(word) for word in words]
        is_math = choice.is_models and self._is_math(span)
        if not words or not (choice.doubt or is_math):
            return words
        box, confidence = union(word.box for word in words), min(word.confidence for word in words)
        return [Word(text, box, confidence, choice.doubt, other if choice.doubt else "", is_math=is_math)]

    def _is_math(self, span: tuple[int, int]) -> bool:
        return any(start < span[1] and span[0] < end for start, end in self._math)

    def _chunks(self) -> list[tuple[tuple[int, int], tuple[int, int]]]:
        """Both readings, cut wherever both have a break between words."""
        quick, model = self._quick, self._model
        quick_breaks, model_breaks = _word_edges(quick), _word_edges(model)
        cuts = [(0, 0)]
        for step in Levenshtein.opcodes(quick, model):
            if step.tag in ("equal", "replace"):
                for offset in range(step.src_end - step.src_start + 1):
                    a, b = step.src_start + offset, step.dest_start + offset
                    if a in quick_breaks and b in model_breaks and not self._is_math((b, b)):
                        cuts.append((a, b))
        cuts.append((len(quick), len(model)))
        chunks = []
        for (a0, b0), (a1, b1) in pairwise(cuts):
            spans = _stripped(quick, a0, a1), _stripped(model, b0, b1)
            if any(start < end for start, end in spans):
                chunks.append(spans)
        return chunks

    def _choose(self, quick_span: tuple[int, int], span: tuple[int, int]) -> _Choice:
        quick, model = self._quick[slice(*quick_span)], self._model[slice(*span)]
        if quick == model:
            return _MODEL
        if self._is_math(span):
            is_alike = fuzz.ratio(sorted(letters_only(quick)), sorted(letters_only(symbols(model)))) >= _ALIKE_PERCENT
            return _MODEL_UNVERIFIED if quick and is_alike else _QUICK
        if self._line.digital:
            return _QUICK
        weakest = min((word.confidence for word in self._overlapped(quick_span)), default=0.0)
        if not self._judge.can_judge(model):
            is_unread = weakest < _SURE_OF_ITS_ALPHABET or self._line.confidence < UNSURE_LINE
            return _MODEL_UNVERIFIED if is_unread and self._has_room(quick_span, model) else _QUICK
        loss = self._loss(quick_span, model)
        is_doubted = any(word.doubt for word in self._overlapped(quick_span))
        if is_doubted and not model:
            return _QUICK  # that the model is silent is no evidence, so the word stays with its doubt
        # An unsure digit may be a misread letter, but only if the model has a letter for it.
        is_left_out = letters_only(model) in letters_only(quick)
        is_a_number = has_digit(model) or weakest >= UNSURE_WORD or is_doubted or is_left_out
        if _numbers(quick) != _numbers(model) and is_a_number:
            if choice := _choose_number(quick, model, loss, weakest):
                return choice
        elif has_digit(quick) and loss > 0 and _SIGNS.findall(quick) != _SIGNS.findall(model):
            return _Choice(is_models=False, doubt="disputed") if loss < NUMBER_MARGIN else _QUICK
        elif loss < WORD_MARGIN:
            return _MODEL
        is_unsure = weakest < UNSURE_WORD and self._line.confidence < UNSURE_LINE
        is_possible = loss < WORD_MARGIN + NATS_A_CHARACTER * len(model) ** _GROWTH_WITH_LENGTH
        may_be_right = (is_unsure and is_possible) or self._line.is_unread
        return _MODEL_UNVERIFIED if model and may_be_right and self._has_room(quick_span, model) else _QUICK

    def _loss(self, quick_span: tuple[int, int], model: str) -> float:
        """How many nats less likely the line becomes with the model's text in the place of a span."""
        if self._score is None:
            self._score = self._judge.scorer(self._line)
            self._base = self._score(self._quick)
        before, after = self._quick[: quick_span[0]], self._quick[quick_span[1] :]
        if quick_span[0] == quick_span[1]:
            model = glue_between(before, model) + model + glue_between(model, after)
        return self._base - self._score(before + model + after)

    def _overlapped(self, span: tuple[int, int]) -> list[Word]:
        pairs = zip(self._line.words, self._places, strict=True)
        return [word for word, (start, end) in pairs if start < span[1] and span[0] < end]

    def _room(self, span: tuple[int, int]) -> tuple[float, float]:
        """The stretch of the line between the words on either side of `span`."""
        first, last = 0.0, 1.0
        for word, (start, end) in zip(self._line.words, self._places, strict=True):
            stretch = stretch_of(self._line.quad, word.box)
            first = stretch[1] if end <= span[0] else first
            last = min(last, stretch[0]) if start >= span[1] else last
        return first, max(first, last)

    def _has_room(self, span: tuple[int, int], text: str) -> bool:
        first, last = self._room(span)
        letters = sum(unicodedata.category(char)[0] != "M" for char in text)
        # Between two words that were read with confidence, an ordinary space is no room.
        is_squeezed_in = span[0] == span[1] and self._line.confidence >= UNSURE_LINE
        needed = _NARROW_LETTER * (letters + 2) if is_squeezed_in else _NARROW_LETTER * letters / 2
        return needed <= (last - first) * self._aspect

    def _words(self, text: str, span: tuple[int, int], *, is_kept: bool, is_sure: bool) -> list[Word]:
        old = self._overlapped(span)
        if is_kept:
            return old
        first, last = self._room(span)
        if old and len(text) < _FITS_OLD_PLACE * (span[1] - span[0]) + 2:
            first, last = stretch_of(self._line.quad, union(word.box for word in old))
        words = spread_words(self._line.quad, text, first, last, 1.0 if is_sure else _IN_DOUBT)
        return _with_marks_of(old, words)


def _agreed_on(word: Word) -> Word:
    """That two readers agree ends the quick reader's own doubt. A number's may be of its checksum, and stays."""
    stays = word.doubt == "unverified" and has_digit(word.text)
    return word if stays else replace(word, doubt=None, other="")


def _with_marks_of(old: list[Word], words: list[Word]) -> list[Word]:
    """Other spacing or punctuation neither lifts a stroke through an amount nor mends a checksum."""
    before, after = (letters_only(join_words(word.text for word in each)) for each in (old, words))
    is_struck = any(word.is_struck for word in old)
    is_doubted = before == after and has_digit(before) and any(word.doubt == "unverified" for word in old)
    return [replace(word, is_struck=is_struck, doubt="unverified" if is_doubted else None) for word in words]


def _choose_number(quick: str, model: str, loss: float, weakest: float) -> _Choice | None:
    """The choice between readings whose numbers differ. None if the pixels are clearly against the model's."""
    if _has_stray_digit(quick, model) and loss < NUMBER_MARGIN:
        return _MODEL
    if _has_stray_letter(model, quick) and loss > 0 and weakest >= UNSURE_WORD:
        return _QUICK
    if loss < NUMBER_MARGIN:
        shows_model = not quick or (bool(model) and loss < NUMBER_MARGIN / 2)
        return _Choice(is_models=shows_model, doubt="disputed")
    return None


def _word_edges(text: str) -> set[int]:
    return {edge for word in WORD.finditer(text) for edge in word.span()}


def _stripped(text: str, start: int, end: int) -> tuple[int, int]:
    piece = text[start:end]
    start += len(piece) - len(piece.lstrip())
    return start, start + len(piece.strip())


def _has_stray_digit(misread: str, word: str) -> bool:
    """As "H0USE" is to "HOUSE". That is a misread word, not a number."""
    return (
        word.isalpha()
        and len(word) >= 4
        and misread[:1] + misread[-1:] == word[0] + word[-1]
        and _differs_once(misread, word)
    )


def _has_stray_letter(misread: str, number: str) -> bool:
    """As "1O5" is to "105". That is no second number."""
    return number.isdigit() and len(number) >= 2 and any(map(str.isalpha, misread)) and _differs_once(misread, number)


def _differs_once(a: str, b: str) -> bool:
    return len(a) == len(b) and Levenshtein.distance(a, b) == 1


def _numbers(text: str) -> list[str]:
    compact = "".join(unicodedata.normalize("NFKC", text).split())
    return _NUMBER.findall(re.sub("[‐‑–—−]", "-", compact))
