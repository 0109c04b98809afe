"""Printing a file's parts one under the other, in time and memory that grow only as they do."""

import io
from contextlib import suppress

import pymupdf
from PIL import Image

from scanward.daemon.basics.limits import MAX_PAGES, READING_PIXELS
from scanward.daemon.model.errors import BadFile
from scanward.daemon.model.geometry import rounded
from scanward.daemon.sources import images
from scanward.daemon.sources.decoding import parsing
from scanward.daemon.sources.structured import page_structure
from scanward.daemon.sources.structured.page_structure import PageBuilder, PlacedWord
from scanward.daemon.sources.structured.parts import PageBreak, Paragraph, Part, Picture, Table
from scanward.daemon.sources.structured.printing import columns
from scanward.daemon.sources.structured.printing.canvas import Canvas
from scanward.daemon.sources.structured.printing.wrapping import BOLD, MONOSPACED, PLAIN, SetLine, Typeface, wrapped

# In points.
_A4_WIDTH, _A4_HEIGHT = pymupdf.paper_size("a4")
_MARGIN = 56
_GAP_BETWEEN_PARTS = 6
_ROW_PADDING = 2
_SMALLEST_TYPE = 7
_LARGEST_TYPE = 28
_MONOSPACED_SIZE = 9.5
_POINTS_A_PIXEL = 0.75
# The height of a word's box, as a share of the type's size.
_WORD_HEIGHT = 1.15
_JPEG_QUALITY = 90


def printed(parts: list[Part]) -> pymupdf.Document:
    """Print some tidied parts. Each page keeps its structure. Pages are A4, or larger if a table needs that."""
    room = _A4_WIDTH - 2 * _MARGIN
    edges = {part: columns.edges_of(part, room) for part in parts if isinstance(part, Table)}
    printer = _Printer(max([room, *(each[-1] for each in edges.values())]))
    for part in parts:
        if isinstance(part, Paragraph):
            printer.paragraph(part)
        elif isinstance(part, Table):
            printer.table(part, edges[part])
        elif isinstance(part, Picture):
            printer.picture(part)
        elif isinstance(part, PageBreak):
            printer.end_page()
    return printer.finished()


class _Printer:
    """`room` is the width of the text. A page is started by the first thing that is put on it."""

    def __init__(self, room: float) -> None:
        self._room, self._width = room, room + 2 * _MARGIN
        self._canvas = Canvas()
        self._structures: list[bytes] = []
        self._page: PageBuilder | None = None
        self._height = self._top = 0.0
        self._lines = 0

    def paragraph(self, paragraph: Paragraph) -> None:
        typeface = _typeface_of(paragraph)
        words: list[PlacedWord] = []
        for line in wrapped(paragraph.text, self._room, typeface):
            if self._page and not self._has_room(typeface.line_step):
                self._page.add_paragraph(paragraph, words)
                words = []
            self._page_with_room(typeface.line_step)
            words += self._write(line, _MARGIN, self._top, typeface)
            self._top += typeface.line_step
        if self._page:
            self._page.add_paragraph(paragraph, words)
        self._top += _GAP_BETWEEN_PARTS

    def table(self, table: Table, edges: list[float]) -> None:
        typeface, width = columns.TYPEFACE, len(edges) - 1
        of_numbers = columns.columns_of_numbers(table)
        for number, row in enumerate(table.rows):
            cells = {}
            for first, end in columns.stretches_of(row, width):
                room = edges[end] - edges[first] - 2 * columns.PADDING
                lines = list(wrapped(row[first].text, room, typeface))
                is_to_the_right = first in of_numbers and end == first + 1 and len(lines) == 1
                indent = max(room - max(piece.right for piece in lines[0].pieces), 0) if is_to_the_right else 0
                cells[first] = lines, _MARGIN + edges[first] + columns.PADDING + indent
            height = max(len(lines) for lines, _ in cells.values()) * typeface.line_step + 2 * _ROW_PADDING
            page = self._page_with_room(height)
            words = {column: self._write_cell(lines, left) for column, (lines, left) in cells.items()}
            page.add_row(table, number, width, words)
            self._top += height
            self._canvas.rule(_MARGIN, _MARGIN + edges[-1], self._top)
        self._top += 2 * _GAP_BETWEEN_PARTS

    def picture(self, picture: Picture) -> None:
        """Print a picture. One that cannot be decoded, such as a drawing of Word's own, is left out."""
        if not (image := _decoded(picture.content)):
            return
        width = min(picture.width or image.width * _POINTS_A_PIXEL, self._room)
        width = min(width, (_A4_HEIGHT - 2 * _MARGIN) * image.width / image.height)
        height = width * image.height / image.width
        jpeg = io.BytesIO()
        image.save(jpeg, "JPEG", quality=_JPEG_QUALITY)
        self._page_with_room(height).structure.has_pictures = True
        self._canvas.picture(jpeg.getvalue(), _MARGIN, self._top, width, height)
        self._top += height + _GAP_BETWEEN_PARTS

    def end_page(self) -> None:
        if self._page:
            self._canvas.end_page()
            self._structures.append(page_structure.packed(self._page.structure))
            self._page = None

    def finished(self) -> pymupdf.Document:
        if not self._structures:
            self._page_with_room(0)
        self.end_page()
        pdf = self._canvas.finished()
        for page, structure in zip(pdf.pages(), self._structures, strict=True):
            page_structure.attach(page, structure)
        return pdf

    def _has_room(self, height: float) -> bool:
        return self._top + height <= self._height - _MARGIN

    def _page_with_room(self, height: float) -> PageBuilder:
        """Give the page in hand, or start another. A row that is taller than A4 gets a page that is as tall."""
        if self._page and self._has_room(height):
            return self._page
        self.end_page()
        if len(self._structures) >= MAX_PAGES:
            raise BadFile(f"has more pages than the limit of {MAX_PAGES}. Split it into smaller files.")
        self._top, self._height = _MARGIN, max(_A4_HEIGHT, height + 2 * _MARGIN)
        self._page = PageBuilder(self._width, self._height)
        self._canvas.start_page(self._width, self._height)
        return self._page

    def _write_cell(self, lines: list[SetLine], left: float) -> list[PlacedWord]:
        words = []
        for at, line in enumerate(lines):
            top = self._top + _ROW_PADDING + at * columns.TYPEFACE.line_step
            words += self._write(line, left, top, columns.TYPEFACE)
        return words

    def _write(self, line: SetLine, left: float, top: float, typeface: Typeface) -> list[PlacedWord]:
        self._lines += 1
        upper, lower = top / self._height, (top + _WORD_HEIGHT * typeface.size) / self._height
        words = []
        for piece in line.pieces:
            start, end = left + piece.left, left + piece.right
            self._canvas.write(piece.text, start, end, top, typeface)
            if piece.word:
                box = rounded((start / self._width, upper, end / self._width, lower))
                words.append(PlacedWord(piece.word, box, self._lines, line.starts_a_row))
        return words


def _typeface_of(paragraph: Paragraph) -> Typeface:
    if paragraph.is_monospaced:
        return Typeface(MONOSPACED, _MONOSPACED_SIZE)
    size = min(max(paragraph.size, _SMALLEST_TYPE), _LARGEST_TYPE)
    return Typeface(BOLD if paragraph.kind == "heading" else PLAIN, size)


def _decoded(content: bytes) -> Image.Image | None:
    """Give an image file as it is displayed on white, at no more than the size at which pages are read."""
    with suppress(BadFile), parsing():
        image = images.frame(images.identified(io.BytesIO(content)), 0)
        return images.render(image, READING_PIXELS).convert("RGB")
    return None
