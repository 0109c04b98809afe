"""Passages as Markdown in which the page's words stay text, with the place of every doubt."""

import re
from dataclasses import dataclass, field

from scanward.daemon.geometry import union
from scanward.daemon.reading.align import HYPHENS
from scanward.daemon.records import Doubt, Fragment, Passage, Token
from scanward.daemon.text import glue_between

_SPECIAL = re.compile(r"[\\`*|]|~(?=~)|(?<![^\W_])_|_(?![^\W_])|\](?=[(\[:])|&(?=#?\w+;)")
_TAG_START = re.compile(r"<(?=[A-Za-z/!?])")
_BLOCK_START = re.compile(r"^(?:#+$|>|[-+]$|[-=]+$)")
_ITEM_NUMBER = re.compile(r"(\d{1,9})([.)])")
_BULLETS = {"•", "·", "●", "▪", "■", "◆", "-", "–", "*"}


@dataclass
class Rendered:
    text: str = ""
    disputes: list[Doubt] = field(default_factory=list)
    unverified: list[Doubt] = field(default_factory=list)


def escape(text: str) -> str:
    return _TAG_START.sub("&lt;", _SPECIAL.sub(r"\\\g<0>", text))


def render(passages: list[Passage]) -> Rendered:
    writer = _Writer()
    for passage in passages:
        if any(any(row) for row in passage.rows):
            writer.write(passage)
    return writer.out


class _Writer:
    def __init__(self) -> None:
        self.out = Rendered()
        self._last_kind = ""
        self._next_number: int | None = None

    def write(self, passage: Passage) -> None:
        if self.out.text:
            self.out.text += "\n" if passage.kind == self._last_kind == "item" else "\n\n"
        self._last_kind = passage.kind
        cell = passage.rows[0][0]
        if passage.kind == "table":
            self._table([row for row in passage.rows if any(row)])
        elif passage.kind == "formula":
            self.out.text += "$$"
            self._cell(cell, " ")
            self.out.text += "$$"
        elif passage.kind == "heading":
            self.out.text += "#" * passage.level + " "
            self._cell(cell, " ")
        elif passage.kind == "item" and not _ITEM_NUMBER.fullmatch(cell[0].tokens[0].text):
            self.out.text += "- "
            if cell[0].tokens[0].text in _BULLETS and len(cell[0].tokens) > 1:
                del cell[0].tokens[0]
            self._cell(cell, " ")
        else:
            self._cell(cell, "  \n")

    def _table(self, rows: list[list[list[Fragment]]]) -> None:
        for number, row in enumerate(rows):
            self.out.text += "\n|" if number else "|"
            for cell in row:
                self.out.text += " "
                self._cell(cell, " ")
                self.out.text += " |"
            if number == 0:
                self.out.text += "\n|" + " --- |" * len(row)

    def _cell(self, fragments: list[Fragment], row_break: str) -> None:
        previous = None
        for fragment in fragments:
            for at, token in enumerate(fragment.tokens):
                if at:
                    self.out.text += token.glue
                elif previous:
                    self._join(previous, fragment, row_break)
                self._token(token, fragment.line)
            previous = fragment

    def _join(self, previous: Fragment, fragment: Fragment, row_break: str) -> None:
        last, first = previous.tokens[-1], fragment.tokens[0].text
        if not (last.text.endswith(HYPHENS) and last.text[-2:-1].isalpha() and first[0].islower()):
            self.out.text += row_break if fragment.starts_row else glue_between(last.text, first)
        elif not previous.keeps_hyphen and not last.doubt:
            self.out.text = self.out.text[:-1]

    def _token(self, token: Token, line: int) -> None:
        text = _TAG_START.sub("< ", token.text).replace("](", "] (") if token.math else escape(token.text)
        if self.out.text[-1:] in ("", "\n") or self.out.text[-3:] == "\n- ":
            text = self._at_line_start(text)
        start = len(self.out.text)
        self.out.text += text
        if token.doubt:
            doubts = self.out.disputes if token.doubt == "disputed" else self.out.unverified
            doubt = Doubt(token.text, token.other, token.box, start, len(self.out.text), line)
            if token.doubt == "unverified" and doubts and doubts[-1].line == line and start - doubts[-1].end <= 1:
                doubt = _joined(doubts.pop(), doubt, token.glue)
            doubts.append(doubt)

    def _at_line_start(self, text: str) -> str:
        """Markdown numbers a list's items itself, so a number out of sequence must not start one."""
        first, space, rest = text.partition(" ")
        if number := _ITEM_NUMBER.fullmatch(first):
            if self._next_number not in (None, int(number[1])):
                return f"{number[1]}\\{number[2]}{space}{rest}"
            self._next_number = int(number[1]) + 1
        return "\\" + text if _BLOCK_START.match(first) else text


def _joined(a: Doubt, b: Doubt, glue: str) -> Doubt:
    other = (a.other + glue + b.other).strip()
    return Doubt(a.text + glue + b.text, other, union([a.box, b.box]), a.start, b.end, a.line)
