"""Settling the differences between two readings of one line by its pixels."""

import re
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal, Protocol

from rapidfuzz import fuzz
from rapidfuzz.distance import Levenshtein

from scanward.daemon.geometry import box_along, line_text, stretch_of, union
from scanward.daemon.reading.transcript import symbols
from scanward.daemon.records import Line, Token, Word
from scanward.daemon.text import WORD, glue_between, has_digit, skeleton

# How much less likely than the quick reader's, in nats, the model's wording may be and still be taken.
WORD_MARGIN = 6.0
# A number is disputed unless the pixels favour the quick reader's by this much.
NUMBER_MARGIN = 4.0
# Handwriting: where the quick reader is this unsure of a word, the pixels can refute only what is far off.
UNSURE_WORD = 0.6
UNSURE_LINE = 0.93
NATS_A_CHARACTER = 4.0

_NUMBER = re.compile(r"-?\d(?:\d|[.,:/-](?=\d))*")


class Judge(Protocol):
    def can_judge(self, text: str) -> bool: ...

    def scorer(self, line: Line) -> Callable[[str], float]:
        """The log-likelihood of any text, given the line's pixels."""


@dataclass(frozen=True)
class Settled:
    """A token, its words, and the span of the model's text that it stands for."""

    token: Token
    words: list[Word]
    span: tuple[int, int]
    is_models: bool


@dataclass(frozen=True)
class _Choice:
    is_models: bool
    doubt: Literal["disputed", "unverified"] | None = None


class LineMerge:
    """`model` is the model's text for the line, and `math` the spans of it that are LaTeX."""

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
        settled: list[Settled] = []
        for quick_span, span in self._chunks():
            quick, model = self._quick[slice(*quick_span)], self._model[slice(*span)]
            choice = self._choose(quick_span, span)
            if choice.doubt == "unverified" and not keep_unverified:
                choice = _Choice(is_models=False)
            text, other = (model, quick) if choice.is_models else (quick, model)
            words = self._words(text, quick_span, is_kept=text == quick, is_sure=choice.doubt is None)
            box = union(word.box for word in words) if words else box_along(self._line.quad, 0, 0)
            source, start = (self._model, span[0]) if choice.is_models else (self._quick, quick_span[0])
            previous = next((each.token.text for each in reversed(settled) if each.token.text), "")
            glue = glue_between(previous, text) and ("" if start and source[start - 1] != " " else " ")
            is_math = choice.is_models and self._is_math(span)
            token = Token(text, box, glue, choice.doubt, other if choice.doubt else "", is_math)
            settled.append(Settled(token, words, span, choice.is_models))
        return settled

    def _is_math(self, span: tuple[int, int]) -> bool:
        return any(start < span[1] and span[0] < end for start, end in self._math)

    def _chunks(self) -> list[tuple[tuple[int, int], tuple[int, int]]]:
        """Both readings, cut wherever both have a break between words."""
        quick, model = self._quick, self._model
        breaks = [{edge for word in WORD.finditer(text) for edge in word.span()} for text in (quick, model)]
        cuts = [(0, 0)]
        for step in Levenshtein.opcodes(quick, model):
            if step.tag == "equal" or step.tag == "replace":
                for offset in range(step.src_end - step.src_start + 1):
                    a, b = step.src_start + offset, step.dest_start + offset
                    if a in breaks[0] and b in breaks[1] and not self._is_math((b, b)):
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
            return _Choice(is_models=True)
        if self._is_math(span):
            is_alike = fuzz.ratio(sorted(skeleton(quick)), sorted(skeleton(symbols(model)))) >= 60
            return _Choice(True, "unverified") if quick and is_alike else _Choice(False)
        if self._line.digital:
            return _Choice(is_models=False)
        weakest = min((word.confidence for word in self._overlapped(quick_span)), default=0.0)
        if not self._judge.can_judge(model):
            is_unread = weakest < 0.9 or self._line.confidence < UNSURE_LINE
            return _Choice(True, "unverified") if is_unread and self._has_room(quick_span, model) else _Choice(False)
        loss = self._loss(quick_span, model)
        if _numbers(quick) != _numbers(model) and (has_digit(model) or weakest >= UNSURE_WORD):
            if _has_stray_digit(quick, model) and loss < NUMBER_MARGIN:
                return _Choice(is_models=True)
            if _has_stray_letter(model, quick) and loss > 0 and weakest >= UNSURE_WORD:
                return _Choice(is_models=False)
            if loss < NUMBER_MARGIN:
                return _Choice((loss < NUMBER_MARGIN / 2 and bool(model)) or not quick, "disputed")
        elif loss < WORD_MARGIN:
            return _Choice(is_models=True)
        is_unsure = weakest < UNSURE_WORD and self._line.confidence < UNSURE_LINE
        is_possible = bool(model) and loss < WORD_MARGIN + NATS_A_CHARACTER * len(model) ** 0.75
        if is_unsure and is_possible and self._has_room(quick_span, model):
            return _Choice(True, "unverified")
        return _Choice(is_models=False)

    def _loss(self, quick_span: tuple[int, int], model: str) -> float:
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
        return (0.3 * letters + 0.6 if is_squeezed_in else 0.15 * letters) <= (last - first) * self._aspect

    def _words(self, text: str, span: tuple[int, int], *, is_kept: bool, is_sure: bool) -> list[Word]:
        old = self._overlapped(span)
        if is_kept:
            return old
        first, last = self._room(span)
        if old and len(text) < 1.5 * (span[1] - span[0]) + 2:
            first, last = stretch_of(self._line.quad, union(word.box for word in old))
        return spread_words(self._line, text, first, last, 1.0 if is_sure else 0.5)


def spread_words(line: Line, text: str, first: float, last: float, confidence: float) -> list[Word]:
    """The words of `text`, laid evenly over a stretch of the line."""
    step = (last - first) / max(len(text), 1)
    return [
        Word(match[0], box_along(line.quad, first + step * match.start(), first + step * match.end()), confidence)
        for match in WORD.finditer(text)
    ]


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
