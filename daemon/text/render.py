"""A page's reading as tokens of Markdown in which its words stay text."""

import re
from dataclasses import replace
from itertools import accumulate

from scanward.daemon.basics.markup import TAG_START, escape
from scanward.daemon.basics.text import WORD, glue_between
from scanward.daemon.model.geometry import bounds, rounded, spread_words, stretch_of, union
from scanward.daemon.model.page import END, Block, BlockKind, Cell, Line, Mark, Reading, Run, Token, Word
from scanward.daemon.text.draft import Draft

_BLOCK_START = re.compile(r"^(?:#+$|>|[-+]$|[-=]+$)")
_ITEM_NUMBER = re.compile(r"(\d{1,9})([.)])")
_BULLETS = {"•", "·", "●", "▪", "■", "◆", "-", "–", "*"}
_ROW_BREAK = "  \n"


def render(reading: Reading, lines: list[Line]) -> Draft:
    """The text of a reading whose blocks point into `lines`."""
    writer = _Writer(lines)
    if reading.tokens:
        return Draft(reading.tokens, writer.lines)
    unread = {index for index, line in enumerate(lines) if line.is_unread and not line.words}
    for block in reading.blocks:
        rows = [[[run for run in cell if run.start < run.end] for cell in row] for row in block.rows]
        if any(any(row) for row in rows):
            writer.write(replace(block, rows=rows))
        for index in dict.fromkeys(run.line for cell in block.cells for run in cell if run.line in unread):
            unread.remove(index)
            writer.note_unread(index)
    for index in sorted(unread):
        writer.note_unread(index)
    return writer.draft()


def _single_words(line: Line, word: Word) -> list[Word]:
    """A word as the page's `lines` show it: without its doubt, and parted if it is several."""
    if not WORD.fullmatch(word.text):
        return spread_words(line.quad, word.text, *stretch_of(line.quad, word.box), word.confidence)
    return [Word(word.text, word.box, word.confidence, is_struck=word.is_struck, stands_for=word.stands_for)]


class _Writer:
    def __init__(self, lines: list[Line]) -> None:
        self._lines = lines
        self._singles = [[_single_words(line, word) for word in line.words] for line in lines]
        self._positions = [[0, *accumulate(map(len, words))] for words in self._singles]
        self.lines = [
            replace(line, words=[single for singles in words for single in singles])
            for line, words in zip(lines, self._singles, strict=True)
        ]
        self._tokens: list[Token] = []
        # Each doubt, by the index of its first token.
        self._marks: list[tuple[int, Mark]] = []
        self._gap = ""
        self._kind: BlockKind | None = None
        self._next_number: int | None = None

    def draft(self) -> Draft:
        tokens = [*self._tokens, replace(END, gap=self._gap)]
        for first, mark in self._marks:
            for at in range(first, first + mark.length):
                tokens[at] = replace(tokens[at], mark=mark)
        return Draft(tokens, self.lines)

    def write(self, block: Block) -> None:
        if self._kind:
            self._gap += "\n" if block.kind == self._kind == "item" else "\n\n"
        self._kind = block.kind
        cell = block.rows[0][0]
        if block.kind == "table":
            self._table([row for row in block.rows if any(row)])
        elif block.kind == "formula" and self._first_word(cell[0]).is_math:
            self._gap += "$$"
            self._cell(cell, " ")
            self._gap += "$$"
        elif block.kind == "heading":
            self._gap += "#" * block.level + " "
            self._cell(cell, " ")
        elif block.kind == "item" and not _ITEM_NUMBER.fullmatch(self._first_word(cell[0]).text):
            self._gap += "- "
            self._cell(self._without_bullet(cell), " ")
        else:
            self._cell(cell, _ROW_BREAK)

    def note_unread(self, line: int) -> None:
        """Writing that nobody has read is a doubt without text, after the block that it stands in."""
        self._word(Word("", rounded(bounds(self._lines[line].quad)), doubt="unverified"), line, 0)

    def _first_word(self, run: Run) -> Word:
        return self._lines[run.line].words[run.start]

    def _without_bullet(self, cell: Cell) -> Cell:
        first = replace(cell[0], start=cell[0].start + 1)
        rest = [first, *cell[1:]] if first.start < first.end else cell[1:]
        return rest if rest and self._first_word(cell[0]).text in _BULLETS else cell

    def _table(self, rows: list[list[Cell]]) -> None:
        for number, row in enumerate(rows):
            self._gap += "\n|" if number else "|"
            for cell in row:
                self._gap += " "
                self._cell(cell, " ")
                self._gap += " |"
            if number == 0:
                self._gap += "\n|" + " --- |" * len(row)

    def _cell(self, runs: Cell, row_break: str) -> None:
        previous = ""
        for run in runs:
            for index in range(run.start, run.end):
                word = self._lines[run.line].words[index]
                if previous and index == run.start and run.join != "space":
                    self._join(run, row_break)
                elif not (word.is_glued and index > run.start):
                    self._gap += glue_between(previous, word.text)
                self._word(word, run.line, index)
                previous = word.text

    def _join(self, run: Run, row_break: str) -> None:
        if run.join == "row":
            self._gap += row_break
        elif run.join == "word" and not self._last_mark():
            self._tokens[-1] = replace(self._tokens[-1], written=self._tokens[-1].written[:-1])

    def _word(self, word: Word, line: int, index: int) -> None:
        first, position, gap, last_mark = len(self._tokens), 0, self._gap, self._last_mark()
        for at, match in enumerate(WORD.finditer(word.text)):
            self._gap += word.text[position : match.start()]
            written = TAG_START.sub("< ", match[0]).replace("](", "] (") if word.is_math else escape(match[0])
            if self._is_at_line_start():
                written = self._at_line_start(written)
            self._add(f"{line}.{self._positions[line][index] + at}", written, self._singles[line][index][at], line)
            position = match.end()
        if not word.doubt:
            return
        if first == len(self._tokens):
            self._add(f"{line}.{index}?", "", Word("", word.box), line)
        mark = Mark(word.doubt, word.text, word.other, word.box, len(self._tokens) - first)
        is_next_to_last = first > 0 and self._tokens[first - 1].line == line and len(gap) <= 1
        if last_mark and is_next_to_last and last_mark.kind == mark.kind == "unverified":
            first, mark = self._marks.pop()[0], _together(last_mark, gap, mark)
        self._marks.append((first, mark))

    def _add(self, id: str, written: str, word: Word, line: int) -> None:
        self._tokens.append(Token(id, self._gap, written, word, line, self._kind or "paragraph"))
        self._gap = ""

    def _last_mark(self) -> Mark | None:
        """The doubt on the last token, if it has one."""
        if not self._marks:
            return None
        first, mark = self._marks[-1]
        return mark if first + mark.length == len(self._tokens) else None

    def _is_at_line_start(self) -> bool:
        if self._gap:
            return self._gap.endswith(("\n", "\n- "))
        return not any(token.written for token in reversed(self._tokens))

    def _at_line_start(self, word: str) -> str:
        """Markdown numbers a list's items itself, so a number out of sequence must not start one."""
        if number := _ITEM_NUMBER.fullmatch(word):
            if self._next_number not in (None, int(number[1])):
                return f"{number[1]}\\{number[2]}"
            self._next_number = int(number[1]) + 1
        return "\\" + word if _BLOCK_START.match(word) else word


def _together(first: Mark, gap: str, second: Mark) -> Mark:
    """Unverified words that stand together are one doubt."""
    other, box = (first.other + gap + second.other).strip(), union([first.box, second.box])
    return Mark(first.kind, first.text + gap + second.text, other, box, first.length + second.length)
