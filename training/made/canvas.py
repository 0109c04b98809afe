"""Pages that are made as a reader would give them: lines of words with boxes, and with a reader's errors."""

from dataclasses import dataclass
from random import Random
from typing import Literal

from scanward.daemon.model.geometry import corners, spread_words
from scanward.daemon.model.page import Line, Source, Word
from scanward.daemon.model.view import PageView

Align = Literal["left", "centre", "right"]

_LINE_HEIGHT = 1.3
# What the quick reader takes one letter for.
_CONFUSIONS = {
    "o": "0ae",
    "O": "0D",
    "l": "1I",
    "I": "1l",
    "i": "lí",
    "e": "co",
    "a": "oe",
    "S": "5",
    "B": "8",
    "t": "f",
}
_CONFUSIONS |= {"m": "n", "n": "h", "M": "HN", "N": "H", "T": "I", "ä": "a", "ü": "u", "é": "e", ",": ".", ".": ","}
_CONFUSIONS |= {"€": "E6", "£": "E", "$": "S"}


@dataclass
class _Text:
    text: str
    left: float
    top: float
    size: float
    width: float
    slant: float


class Canvas:
    """Sizes are in points. `pitch` is a letter's width against its size."""

    def __init__(self, chance: Random, width: float, size: float, pitch: float) -> None:
        self._chance, self.width, self.size, self.pitch = chance, width, size, pitch
        self._pages: list[list[_Text]] = [[]]

    def put(self, text: str, x: float, y: float, scale: float = 1, align: Align = "left", slant: float = 0) -> None:
        """Set a line. It is condensed if it would not fit on the page."""
        size = self.size * scale
        width = min(len(text) * size * self.pitch, self.width * 0.94)
        left = x - width * {"left": 0, "centre": 0.5, "right": 1}[align]
        if text.strip():
            self._pages[-1].append(_Text(text, max(min(left, self.width - width), 0), y, size, width, slant))

    def turn_page(self) -> None:
        self._pages.append([])

    def pages(self, error_rate: float | None) -> list[PageView]:
        """As digital pages, or as scans on which this share of the words is misread."""
        views = []
        for number, texts in enumerate(filter(None, self._pages), 1):
            height = max(842.0, *(text.top + 3 * text.size for text in texts))
            lines = [self._line(text, height, error_rate) for text in texts]
            views.append(PageView(number, Source("", number - 1), width=self.width, height=height, lines=lines))
        return views

    def _line(self, text: _Text, page_height: float, error_rate: float | None) -> Line:
        chance, is_scan = self._chance, error_rate is not None
        top = text.top + is_scan * chance.gauss(0, 0.06) * text.size
        height = text.size * _LINE_HEIGHT * (chance.uniform(0.86, 1.14) if is_scan else 1)
        box = (
            text.left / self.width,
            top / page_height,
            (text.left + text.width) / self.width,
            (top + height) / page_height,
        )
        first, (x1, y1), (x2, y2), last = corners(box)
        drop = text.slant * text.width / page_height
        quad = first, (x1, y1 + drop), (x2, y2 + drop), last
        written = text.text
        if error_rate and chance.random() < error_rate:
            written = written.replace(" ", "", 1)
        words = spread_words(quad, written, 0, 1)
        return Line(quad, words if error_rate is None else [self._read(word, error_rate) for word in words])

    def _read(self, word: Word, error_rate: float) -> Word:
        chance, text = self._chance, word.text
        if chance.random() >= error_rate:
            return Word(text, word.box, max(1 - chance.expovariate(1 / (0.004 + error_rate / 2)), 0.3))
        at = chance.randrange(len(text))
        instead = chance.choice(_CONFUSIONS.get(text[at], text[at]))
        if text[at].isalpha() and len(text) > 3 and chance.random() < 0.3:
            instead = ""
        doubt = "unverified" if chance.random() < 0.3 else None
        return Word(text[:at] + instead + text[at + 1 :], word.box, chance.uniform(0.45, 0.99), doubt)
