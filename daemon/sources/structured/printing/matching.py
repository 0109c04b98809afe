"""Finding a file's words on the pages that LibreOffice printed of it. If any is missing, those are no true picture."""

import unicodedata
from itertools import groupby
from typing import NamedTuple

import pymupdf

from scanward.daemon.basics.text import WORD
from scanward.daemon.model.page import Box
from scanward.daemon.sources import pdfs
from scanward.daemon.sources.structured import page_structure
from scanward.daemon.sources.structured.page_structure import PageBuilder, PlacedWord
from scanward.daemon.sources.structured.parts import BULLET, STRUCK, Paragraph, Part, Table
from scanward.daemon.sources.structured.printing.columns import width_in_columns

# A word that does not come next is looked for with so many words after it, and then with ever fewer.
_CONTEXTS = (8, 3, 1)
# A text of fewer characters is found within another word by chance.
_TELLING_LENGTH = 7
# Programs differ in these, and in the hyphen that they add at a line's end.
_IGNORED = str.maketrans("", "", f"-‐‑\xad{BULLET}{STRUCK}")
# The words of each page, by its index.
_Places = dict[int, list[PlacedWord]]


class _Printed(NamedTuple):
    """A word of the PDF. `line` counts through all pages."""

    text: str
    page: int
    line: int
    box: Box


class _Missing(Exception):
    """The PDF lacks a word of the file."""


def attach_structure(pdf: pymupdf.Document, parts: list[Part]) -> bool:
    """Give each page of a PDF the parts that stand on it. Returns False if it does not show them all."""
    finder, pages = _Finder(pdf), [PageBuilder(page.rect.width, page.rect.height) for page in pdf.pages()]
    try:
        for part in parts:
            if isinstance(part, Paragraph):
                _add_paragraph(part, finder, pages)
            elif isinstance(part, Table):
                _add_table(part, finder, pages)
    except _Missing:
        return False
    # What is left is what the pages repeat or add, such as a later page's header, its number or a chart's labels.
    for page, words in finder.lines_left():
        pages[page].add_paragraph(Paragraph(""), words)
    for sheet, builder in zip(pdf.pages(), pages, strict=True):
        builder.structure.has_pictures = bool(sheet.get_images())
        page_structure.attach(sheet, page_structure.packed(builder.structure))
    return True


def _add_paragraph(paragraph: Paragraph, finder: "_Finder", pages: list[PageBuilder]) -> None:
    # A header may be for pages that the file does not have.
    if paragraph.kind in ("page_header", "page_footer") and not finder.has(paragraph.text):
        return
    for page, words in finder.take(paragraph.text).items():
        pages[page].add_paragraph(paragraph, words)


def _add_table(table: Table, finder: "_Finder", pages: list[PageBuilder]) -> None:
    width = width_in_columns(table)
    for number, row in enumerate(table.rows):
        by_page: dict[int, dict[int, list[PlacedWord]]] = {}
        for column, cell in row.items():
            for page, words in finder.take(cell.text).items():
                by_page.setdefault(page, {})[column] = words
        for page, cells in by_page.items():
            pages[page].add_row(table, number, width, cells)


def _key(text: str) -> str:
    """Give the characters by which a text is found. A style may print it in capitals."""
    return "".join(unicodedata.normalize("NFKC", text).casefold().translate(_IGNORED).split())


class _Finder:
    """The words of a PDF as one text without spaces, of which each character can be taken once."""

    def __init__(self, pdf: pymupdf.Document) -> None:
        self._words: list[_Printed] = []
        line_number = 0
        for page in pdf.pages():
            for line in pdfs.contents(page).lines:
                line_number += 1
                self._words += [_Printed(word.text, page.number, line_number, word.box) for word in line.words]
        keys = [_key(word.text) for word in self._words]
        self._text = "".join(keys)
        # For each character, the index of its word.
        self._owners: list[int] = []
        for index, key in enumerate(keys):
            self._owners += [index] * len(key)
        self._is_taken = bytearray(len(self._text))
        self._next = 0

    def has(self, text: str) -> bool:
        """Tell whether a text stands in one piece among what is not yet taken."""
        return self._find(_key(text)) is not None

    def take(self, text: str) -> _Places:
        """Find each word of a text."""
        words, starts_a_row = [], []
        for row in text.split("\n"):
            own = WORD.findall(row)
            words += own
            starts_a_row += [at == 0 for at in range(len(own))]
        keys = list(map(_key, words))
        found = [self._take_first(keys[at : at + _CONTEXTS[0]], at == 0) for at in range(len(keys))]
        places: _Places = {}
        for word, printed, is_first in zip(words, self._with_dashes(found), starts_a_row, strict=True):
            places.setdefault(printed.page, []).append(PlacedWord(word, printed.box, printed.line, is_first))
        return places

    def lines_left(self) -> list[tuple[int, list[PlacedWord]]]:
        """List the page and the words of each line that has letters or digits of which none was taken."""
        taken = {owner for owner, is_taken in zip(self._owners, self._is_taken, strict=True) if is_taken}
        left = [word for at, word in enumerate(self._words) if at not in taken and any(map(str.isalnum, word.text))]
        lines = []
        for (page, line), words in groupby(left, lambda word: (word.page, word.line)):
            lines.append((page, [PlacedWord(word.text, word.box, line, True) for word in words]))
        return lines

    def _take_first(self, keys: list[str], starts_a_text: bool) -> _Printed | None:
        """Take the first of some words. One that has only ignored characters is not looked for."""
        if not keys[0]:
            return None
        start: int | None = self._next
        if starts_a_text or not self._is_free_at(self._next, keys[0]):
            starts = (self._find("".join(keys[:count])) for count in _CONTEXTS)
            start = next((each for each in starts if each is not None), None)
        if start is None:
            raise _Missing
        self._next = start + len(keys[0])
        self._is_taken[start : self._next] = b"\1" * len(keys[0])
        return self._words[self._owners[start]]

    def _with_dashes(self, found: list[_Printed | None]) -> list[_Printed]:
        """Give each dash or bullet a place at the edge of the word after it, or else of the one before."""
        if not self._words:
            raise _Missing
        known = [each for each in found if each] or [self._words[self._owners[self._next - 1] if self._next else 0]]
        places, passed = [], 0
        for each in found:
            if each:
                passed += 1
            else:
                beside = known[min(passed, len(known) - 1)]
                left, top, right, bottom = beside.box
                edge = left if passed < len(known) and any(found) else right
                each = beside._replace(box=(edge, top, edge, bottom))
            places.append(each)
        return places

    def _is_free_at(self, start: int, key: str) -> bool:
        return self._text.startswith(key, start) and self._is_taken.find(1, start, start + len(key)) < 0

    def _find(self, key: str) -> int | None:
        """Find a text from the last word on, or else before it."""
        for first, end in ((self._next, len(self._text)), (0, self._next + len(key))):
            start = self._text.find(key, first, end)
            while start >= 0:
                if self._is_free_at(start, key) and (len(key) >= _TELLING_LENGTH or self._is_at_a_word(start)):
                    return start
                start = self._text.find(key, start + 1, end)
        return None

    def _is_at_a_word(self, start: int) -> bool:
        return start in (0, self._next, len(self._text)) or self._owners[start - 1] != self._owners[start]
