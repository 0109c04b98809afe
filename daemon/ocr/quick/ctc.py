"""Reading text out of a line's probabilities, and scoring any text against them."""

import unicodedata
from dataclasses import dataclass, replace
from functools import cache
from statistics import fmean, median

import numpy as np

from scanward.daemon.basics.text import WORD
from scanward.daemon.ocr.quick.frames import Frames
from scanward.daemon.ocr.quick.networks import alphabet

# The least probability and log-likelihood, so that scores stay finite and can be compared.
_FLOOR, _IMPOSSIBLE = 1e-8, -1e6
# Each rival costs a scoring, so a line gets this many, of characters at least this probable.
_MAX_RIVALS, _LEAST_RIVAL = 12, 0.002
_MORE_THAN_CERTAIN = 2
# How far a character reaches on either side of the frame that names it, in character widths.
_BEFORE_A_PEAK, _AFTER_A_PEAK = 0.6, 0.7
# Marks that print alike. A text is not wrong for choosing another of its group.
_ALIKE = ["'‘’`´′", '"“”„″', "-‐‑–—―−¬\xad", ",，", ":：", ";；", "(（", ")）", "?？", "!！", "·•●"]
_GROUP_OF = {char: group for group in _ALIKE for char in group}


@dataclass(frozen=True)
class Spelled:
    """A word, with its place as shares of the line's length and its characters' lowest and mean probability."""

    text: str
    first: float
    last: float
    confidence: float
    mean: float
    # The probability of the space before it.
    space: float = 1.0


@dataclass(frozen=True)
class Decoded:
    """A line's likeliest words."""

    words: list[Spelled]

    @property
    def confidence(self) -> float:
        return sum(word.mean * len(word.text) for word in self.words) / max(self.length, 1)

    @property
    def length(self) -> int:
        return sum(len(word.text) for word in self.words)

    def unsure_spaces(self, sure: float) -> list[int]:
        """List the words, by their indexes, after which a space is less probable than this."""
        return [at for at, word in enumerate(self.words[1:]) if word.space < sure]


def decode(frames: Frames) -> Decoded:
    """The likeliest character of each frame, put together as words."""
    best = frames.probabilities.argmax(axis=1)
    starts = np.flatnonzero(np.diff(best, prepend=-1))
    peaks = np.maximum.reduceat(frames.probabilities.max(axis=1), starts)
    is_a_character = best[starts] > 0
    chars = [frames.characters[column][:1] for column in best[starts[is_a_character]].tolist()]
    places = [frames.place_of(at) for at in starts[is_a_character].tolist()]
    certainties = peaks[is_a_character].tolist()
    pitch = median(np.diff(places).tolist()) if len(places) > 1 else 1.0
    words = []
    for match in WORD.finditer("".join(chars)):
        start, end = match.span()
        gap_before = (places[start - 1] + places[start]) / 2 if start else 0
        gap_after = (places[end - 1] + places[end]) / 2 if end < len(places) else 1
        first = max(places[start] - _BEFORE_A_PEAK * pitch, gap_before)
        last = min(places[end - 1] + _AFTER_A_PEAK * pitch, gap_after)
        own = certainties[start:end]
        space = certainties[start - 1] if start and chars[start - 1] == " " else 1.0
        last = max(last, 0)
        words.append(Spelled(match[0], min(first, last), last, min(own), fmean(own), space))
    return Decoded(words)


def places_passed_over(frames: Frames, least: float) -> list[float]:
    """Where a character at least this probable was not read. A dropped one leaves no other trace."""
    best = frames.probabilities.argmax(axis=1)
    unread = frames.probabilities.copy()
    unread[:, 0] = 0
    for shift in (-1, 0, 1):
        unread[np.arange(len(best)), np.roll(best, shift)] = 0
    return [frames.place_of(int(at)) for at in np.flatnonzero(unread.max(axis=1) > least)]


@cache
def _known() -> frozenset[str]:
    return frozenset(alphabet())


def _spelling(text: str) -> str:
    if text.isascii():  # this spares the loading of the large recogniser
        return text
    return "".join(char if char in _known() else unicodedata.normalize("NFKC", char) for char in text)


def can_judge(text: str) -> bool:
    """Whether the recogniser has every character of a text."""
    return all(char in _known() or char in _GROUP_OF for char in _spelling(text))


def log_likelihood(frames: Frames, text: str) -> float:
    """The CTC forward algorithm: how well the line's pixels bear out `text`."""
    labels = [_GROUP_OF.get(char, char) for char in _spelling(" ".join(text.split()))]
    columns = {char: column for column, char in enumerate(frames.characters)}
    emitted = np.full((len(frames.probabilities), 2 * len(labels) + 1), _FLOOR)
    emitted[:, ::2] += frames.probabilities[:, :1]
    for at, group in enumerate(labels):
        for char in group:
            if (column := columns.get(char)) is not None:
                emitted[:, 2 * at + 1] += frames.probabilities[:, column]
    may_skip = np.full(emitted.shape[1], -np.inf)
    may_skip[3::2] = [0 if labels[at] != labels[at - 1] else -np.inf for at in range(1, len(labels))]
    paths = np.full(emitted.shape[1] + 2, -np.inf)
    paths[2] = 0
    for row in np.log(emitted):
        paths[2:] = np.logaddexp(np.logaddexp(paths[2:], paths[1:-1]), paths[:-2] + may_skip) + row
    return max(float(np.logaddexp(paths[-1], paths[-2])), _IMPOSSIBLE)


def rivals_in(frames: Frames) -> list[list[str]]:
    """The words of each reading that differs from the likeliest in one character, likeliest first."""
    probabilities, best = frames.probabilities, frames.probabilities.argmax(axis=1)
    others = probabilities.copy()
    others[np.arange(len(best)), best] = 0
    readings = []
    for at in np.argsort(-others.max(axis=1))[:_MAX_RIVALS]:
        if others[at].max() < _LEAST_RIVAL:
            break
        first = last = int(at)
        while best[at] and first and best[first - 1] == best[at]:
            first -= 1
        while best[at] and last + 1 < len(best) and best[last + 1] == best[at]:
            last += 1
        changed = probabilities.copy()
        changed[first : last + 1, others[at].argmax()] = _MORE_THAN_CERTAIN
        readings.append([word.text for word in decode(replace(frames, probabilities=changed)).words])
    return readings
