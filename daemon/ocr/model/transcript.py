"""A model's blocks as one run of text, with its bare letters and digits to align on."""

import re
import unicodedata
from bisect import bisect_right
from dataclasses import dataclass
from functools import cached_property

from scanward.daemon.basics.text import WORD, letters_only
from scanward.daemon.ocr.model.formats.blocks import AnswerBlock
from scanward.daemon.ocr.model.formats.latex import INLINE_MATH

_COMMAND = re.compile(r"\\(?:begin|end)\{[^{}]*\}(?:\{[lcr| ]*\})?|\\([A-Za-z]+)")
_SPELLED_OUT = {"sin", "cos", "tan", "log", "ln", "exp", "lim", "max", "min", "det", "gcd", "mod"}


@dataclass(frozen=True)
class Cell:
    """A place in an answer's blocks."""

    block: int
    row: int
    column: int


def symbols(latex: str) -> str:
    """LaTeX with its commands blanked, or replaced by the letters that they print. The length is kept."""

    def printed(command: re.Match[str]) -> str:
        name = command[1] or ""
        try:
            letter = unicodedata.lookup(f"GREEK SMALL LETTER {name.removeprefix('var').replace('lambda', 'lamda')}")
        except KeyError:
            letter = name if name in _SPELLED_OUT else ""
        return letter.ljust(len(command[0]))

    return _COMMAND.sub(printed, latex)


class Transcript:
    """An answer as one text.

    `offsets` gives the place in `text` of each of `letters`. `math` and `formulas` are spans of LaTeX.
    """

    def __init__(self, blocks: list[AnswerBlock]) -> None:
        self.blocks = blocks
        self.text = ""
        self.math: list[tuple[int, int]] = []
        self.formulas: dict[int, tuple[int, int]] = {}
        self._cells: list[Cell] = []
        self._starts: list[int] = []
        visible = ""
        for index, block in enumerate(blocks):
            for row, cells in enumerate(block.rows):
                for column, content in enumerate(cells):
                    self._cells.append(Cell(index, row, column))
                    self._starts.append(len(self.text))
                    visible += self._add(index, block, content) + "\n"
        self.words = [match.span() for match in WORD.finditer(self._with_math_as_words())]
        pieces = [letters_only(char) for char in visible]
        self.letters = "".join(pieces)
        self.offsets = [offset for offset, piece in enumerate(pieces) for _ in piece]

    def has_word(self, word: str) -> bool:
        """Whether the answer has a word anywhere, whatever its case and punctuation."""
        return letters_only(word) in self._bare_words

    @cached_property
    def _bare_words(self) -> set[str]:
        return {letters_only(self.text[start:end]) for start, end in self.words} - {""}

    def _add(self, index: int, block: AnswerBlock, content: str) -> str:
        start = len(self.text)
        self.text += content + "\n"
        if block.kind == "formula":
            self.formulas[index] = start, start + len(content)
            return " " * len(content)
        self.math += [(start + match.start(), start + match.end()) for match in INLINE_MATH.finditer(content)]
        return INLINE_MATH.sub(lambda match: symbols(match[0]), content)

    def _with_math_as_words(self) -> str:
        chars = list(self.text)
        for start, end in self.math:
            chars[start:end] = "x" * (end - start)
        for start, end in self.formulas.values():
            chars[start:end] = " " * (end - start)
        return "".join(chars)

    def cell_at(self, offset: int) -> Cell:
        """The cell that an offset lies in."""
        return self._cells[bisect_right(self._starts, offset) - 1]

    def word_at(self, offset: int) -> tuple[int, int]:
        """The span of the word at an offset."""
        return self.words[bisect_right(self.words, (offset, len(self.text))) - 1]

    def words_in(self, start: int, end: int) -> list[tuple[int, int]]:
        """The spans of the words in a span, cut to it."""
        first = max(bisect_right(self.words, (start, len(self.text))) - 1, 0)
        last = bisect_right(self.words, (end, 0))
        return [(max(a, start), min(b, end)) for a, b in self.words[first:last] if b > start]
