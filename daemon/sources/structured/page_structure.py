"""What a file itself says of one page of its PDF. This is kept in that PDF, so the page need not be read back."""

import zlib
from dataclasses import dataclass, field
from itertools import groupby
from typing import NamedTuple

import pymupdf

from scanward.daemon.basics.stored import Stored
from scanward.daemon.model.geometry import corners, union
from scanward.daemon.model.page import Block, Box, Line, Run, Span, Word
from scanward.daemon.sources.structured.parts import STRUCK, Paragraph, Table

_KEY = "ScanwardStructure"


@dataclass
class PageStructure:
    """A page's words in their places, and the blocks that point at them. The text in its pictures is not here."""

    width: float
    height: float
    lines: list[Line] = field(default_factory=list)
    blocks: list[Block] = field(default_factory=list)
    has_pictures: bool = False


_STRUCTURE = Stored(PageStructure)


class PlacedWord(NamedTuple):
    """A word, its box as shares of its page, and a number that the words of one printed line share."""

    text: str
    box: Box
    line: int
    starts_a_row: bool


class PageBuilder:
    """Gathers the `structure` of one page from the words that stand on it."""

    def __init__(self, width: float, height: float) -> None:
        self.structure = PageStructure(round(width, 2), round(height, 2))
        self._table: Table | None = None

    def add_paragraph(self, paragraph: Paragraph, words: list[PlacedWord]) -> None:
        """Add as much of a paragraph as stands on this page."""
        if words:
            self._table = None
            runs = self._runs(words, is_aside=paragraph.is_aside)
            self.structure.blocks.append(Block(paragraph.kind, [[runs]], paragraph.level))

    def add_row(self, table: Table, number: int, width: int, words: dict[int, list[PlacedWord]]) -> None:
        """Add a row of a table that is `width` columns wide. `words` are those of each cell, by its column."""
        if table is not self._table:
            self._table = table
            self.structure.blocks.append(Block("table", [], goes_on=number > 0))
        block = self.structure.blocks[-1]
        block.rows.append([[] for _ in range(width)])
        for column, own in words.items():
            cell = table.rows[number][column]
            block.rows[-1][column] = self._runs(own, stands_for=cell.stands_for)
            if cell.columns > 1 or cell.rows > 1:
                block.spans.append(Span(len(block.rows) - 1, column, cell.rows, cell.columns))

    def _runs(self, words: list[PlacedWord], *, is_aside: bool = False, stands_for: str = "") -> list[Run]:
        """Add some words as lines. `stands_for` belongs to the first that has a digit."""
        lines, runs = self.structure.lines, []
        for _, group in groupby(words, lambda word: word.line):
            placed, own = list(group), []
            for each in placed:
                meant = ""
                if stands_for and any(map(str.isdigit, each.text)):
                    meant = stands_for
                    stands_for = ""
                text = each.text.replace(STRUCK, "")
                own.append(Word(text, each.box, is_struck=STRUCK in each.text, stands_for=meant))
            runs.append(Run(len(lines), 0, len(own), "row" if placed[0].starts_a_row else "space"))
            lines.append(Line(corners(union(word.box for word in own)), own, digital=True, is_aside=is_aside))
        return runs


def packed(structure: PageStructure) -> bytes:
    """Give a page's structure in the form that `attach` takes. It is small enough to keep for all pages."""
    return zlib.compress(_STRUCTURE.to_json(structure).encode(), 1)


def attach(page: pymupdf.Page, structure: bytes) -> None:
    """Keep a packed structure in its page."""
    pdf = page.parent
    stream = pdf.get_new_xref()
    pdf.update_object(stream, "<<>>")
    pdf.update_stream(stream, structure, compress=False)
    pdf.xref_set_key(stream, "Filter", "/FlateDecode")
    pdf.xref_set_key(page.xref, _KEY, f"{stream} 0 R")


def structure_of(page: pymupdf.Page) -> PageStructure | None:
    """Give the structure that a page keeps. Anybody could forge one, so ask this only of a PDF that Scanward made."""
    kind, reference = page.parent.xref_get_key(page.xref, _KEY)
    if kind != "xref":
        return None
    return _STRUCTURE.from_json(page.parent.xref_stream(int(reference.split()[0])))


def detach(page: pymupdf.Page) -> None:
    """Remove any structure from a page."""
    if page.parent.xref_get_key(page.xref, _KEY)[0] != "null":
        page.parent.xref_set_key(page.xref, _KEY, "null")
