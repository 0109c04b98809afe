"""A page's reading as Markdown in which its words stay text."""

import re
from dataclasses import replace

from scanward.daemon.basics.markup import TAG_START, escape
from scanward.daemon.basics.text import WORD, glue_between
from scanward.daemon.derive.draft import Draft, Placed
from scanward.daemon.records.geometry import bounds, rounded, spread_words, stretch_of, union
from scanward.daemon.records.page import Block, BlockKind, Cell, Doubt, Line, Run, Word

_BLOCK_START = re.compile(r"^(?:#+$|>|[-+]$|[-=]+$)")
_ITEM_NUMBER = re.compile(r"(\d{1,9})([.)])")
_BULLETS = {"•", "·", "●", "▪", "■", "◆", "-", "–", "*"}
_ROW_BREAK = "  \n"


def render(blocks: list[Block], lines: list[Line]) -> Draft:
    """The Markdown of blocks that point into `lines`."""
    writer = _Writer(lines)
    unread = {index for index, line in enumerate(lines) if line.is_unread and not line.words}
    for block in blocks:
        rows = [[[run for run in cell if run.start < run.end] for cell in row] for row in block.rows]
        if any(any(row) for row in rows):
            writer.write(replace(block, rows=rows))
        for index in dict.fromkeys(run.line for cell in block.cells for run in cell if run.line in unread):
            unread.remove(index)
            writer.note_unread(index)
    for index in sorted(unread):
        writer.note_unread(index)
    return writer.draft


def _single_words(line: Line, word: Word) -> list[Word]:
    """A word as the page's `lines` show it: without its doubt, and parted if it is several."""
    if not WORD.fullmatch(word.text):
        return spread_words(line.quad, word.text, *stretch_of(line.quad, word.box), word.confidence)
    return [Word(word.text, word.box, word.confidence, is_struck=word.is_struck)]


class _Writer:
    def __init__(self, lines: list[Line]) -> None:
        self._lines = lines
        self._singles = [[_single_words(line, word) for word in line.words] for line in lines]
        self.draft = Draft(
            lines=[
                replace(line, words=[single for singles in words for single in singles])
                for line, words in zip(lines, self._singles, strict=True)
            ]
        )
        self._kind: BlockKind | None = None
        self._next_number: int | None = None

    def write(self, block: Block) -> None:
        if self.draft.text:
            self.draft.text += "\n" if block.kind == self._kind == "item" else "\n\n"
        self._kind = block.kind
        cell = block.rows[0][0]
        if block.kind == "table":
            self._table([row for row in block.rows if any(row)])
        elif block.kind == "formula" and self._first_word(cell[0]).is_math:
            self.draft.text += "$$"
            self._cell(cell, " ")
            self.draft.text += "$$"
        elif block.kind == "heading":
            self.draft.text += "#" * block.level + " "
            self._cell(cell, " ")
        elif block.kind == "item" and not _ITEM_NUMBER.fullmatch(self._first_word(cell[0]).text):
            self.draft.text += "- "
            self._cell(self._without_bullet(cell), " ")
        else:
            self._cell(cell, _ROW_BREAK)

    def note_unread(self, line: int) -> None:
        """Writing that nobody has read is a doubt without text, after the block that it stands in."""
        end = len(self.draft.text)
        self.draft.doubts.append(Doubt("", "", rounded(bounds(self._lines[line].quad)), end, end, line))

    def _first_word(self, run: Run) -> Word:
        return self._lines[run.line].words[run.start]

    def _without_bullet(self, cell: Cell) -> Cell:
        first = replace(cell[0], start=cell[0].start + 1)
        rest = [first, *cell[1:]] if first.start < first.end else cell[1:]
        return rest if rest and self._first_word(cell[0]).text in _BULLETS else cell

    def _table(self, rows: list[list[Cell]]) -> None:
        for number, row in enumerate(rows):
            self.draft.text += "\n|" if number else "|"
            for cell in row:
                self.draft.text += " "
                self._cell(cell, " ")
                self.draft.text += " |"
            if number == 0:
                self.draft.text += "\n|" + " --- |" * len(row)

    def _cell(self, runs: Cell, row_break: str) -> None:
        previous = ""
        for run in runs:
            for index in range(run.start, run.end):
                word = self._lines[run.line].words[index]
                if previous and index == run.start and run.join != "space":
                    self._join(run, row_break)
                elif not (word.is_glued and index > run.start):
                    self.draft.text += glue_between(previous, word.text)
                self._word(word, run.line, self._singles[run.line][index])
                previous = word.text

    def _join(self, run: Run, row_break: str) -> None:
        draft = self.draft
        is_in_doubt = bool(draft.doubts) and draft.doubts[-1].end == len(draft.text)
        if run.join == "row":
            draft.text += row_break
        elif run.join == "word" and not is_in_doubt:
            draft.text = draft.text[:-1]
            draft.placed[-1] = draft.placed[-1]._replace(end=len(draft.text))

    def _word(self, word: Word, line: int, singles: list[Word]) -> None:
        draft, start, position = self.draft, len(self.draft.text), 0
        for match, single in zip(WORD.finditer(word.text), singles, strict=True):
            draft.text += word.text[position : match.start()]
            written = TAG_START.sub("< ", match[0]).replace("](", "] (") if word.is_math else escape(match[0])
            if draft.text[-1:] in ("", "\n") or draft.text[-3:] == "\n- ":
                written = self._at_line_start(written)
            span = len(draft.text), len(draft.text) + len(written)
            draft.placed.append(Placed(*span, single, line, self._kind or "paragraph"))
            draft.text += written
            position = match.end()
        if word.doubt:
            self._add_doubt(Doubt(word.text, word.other, word.box, start, len(draft.text), line, word.doubt))

    def _add_doubt(self, doubt: Doubt) -> None:
        """Unverified words that stand together are one doubt."""
        doubts = self.draft.doubts
        last = doubts[-1] if doubts else None
        if last and last.kind == doubt.kind == "unverified" and last.line == doubt.line and doubt.start - last.end <= 1:
            glue = self.draft.text[last.end : doubt.start]
            other = (last.other + glue + doubt.other).strip()
            box = union([last.box, doubt.box])
            doubts[-1] = replace(last, text=last.text + glue + doubt.text, other=other, box=box, end=doubt.end)
        else:
            doubts.append(doubt)

    def _at_line_start(self, word: str) -> str:
        """Markdown numbers a list's items itself, so a number out of sequence must not start one."""
        if number := _ITEM_NUMBER.fullmatch(word):
            if self._next_number not in (None, int(number[1])):
                return f"{number[1]}\\{number[2]}"
            self._next_number = int(number[1]) + 1
        return "\\" + word if _BLOCK_START.match(word) else word
