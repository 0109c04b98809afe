"""An invisible text layer: every character is one glyph of `text_layer.ttf`, stretched over its word."""

import math
from importlib.resources import files
from itertools import pairwise

import pymupdf

from scanward.daemon.basics.text import WORD, glue_between, join_words, runs_leftwards
from scanward.daemon.model.geometry import between, stretch_of, turned_point
from scanward.daemon.model.page import Line, Point

_FONT_NAME = "ScanwardText"
# The glyph's width, as a share of the type's size.
_ADVANCE = 0.5
# As shares of a line's height: how far down its baseline lies, and the type's size.
_ASCENT, _TYPE_SIZE = 0.8, 0.85
# As shares of the type's size: the gap between words, the least room for a letter, and how far a line may slant.
_WORD_GAP, _NARROWEST, _MOST_DRIFT = 0.2, 0.18, 0.3
_WIDEST_SPACE = 0.6
_MAX_PARENTS = 64
_CMAP = """/CIDInit /ProcSet findresource begin 12 dict begin begincmap
/CIDSystemInfo << /Registry (Adobe) /Ordering (UCS) /Supplement 0 >> def
/CMapName /Adobe-Identity-UCS def /CMapType 2 def
1 begincodespacerange <0000> <FFFF> endcodespacerange
{}
endcmap CMapName currentdict /CMap defineresource pop end end"""
# The most that a CMap allows in one group.
_RANGES_A_GROUP = 100
_SURROGATES = range(0xD800, 0xE000)


def new_object(pdf: pymupdf.Document, source: str, stream: bytes | None = None, *, compress: bool = True) -> int:
    """Add an object to a PDF, and return its number."""
    xref: int = pdf.get_new_xref()
    pdf.update_object(xref, source)
    if stream is not None:
        pdf.update_stream(xref, stream, compress=compress)
    return xref


class TextLayer:
    """Adds text to a PDF's pages, all in one font."""

    def __init__(self) -> None:
        self._font = self._to_unicode = 0
        # A character beyond two bytes borrows a surrogate's code, which no character has.
        self._borrowed: dict[str, int] = {}

    def add(self, page: pymupdf.Page, lines: list[Line]) -> None:
        """Add the text of lines, whose places are those on the page as it is displayed."""
        if not any(line.words for line in lines):
            return
        pdf, rotation = page.parent, page.rotation
        page.set_rotation(0)
        to_pdf = pymupdf.Matrix(page.rect.width, page.rect.height) * ~page.transformation_matrix
        page.set_rotation(rotation)
        operators = []
        for line in lines:
            a, b, c, d = (tuple(pymupdf.Point(turned_point(corner, -rotation)) * to_pdf) for corner in line.quad)
            operators += self._line(line, between(a, d, _ASCENT), between(b, c, _ASCENT), math.dist(a, d))
        content = f"q BT 3 Tr 0 Tc 0 Tw 0 Ts /{_FONT_NAME} 1 Tf\n{''.join(operators)}ET Q"
        page.wrap_contents()
        streams = [*page.get_contents(), new_object(pdf, "<<>>", content.encode())]
        pdf.xref_set_key(page.xref, "Contents", f"[{' '.join(f'{xref} 0 R' for xref in streams)}]")
        _add_font(page, self._font or self._create_font(pdf))

    def finish(self, pdf: pymupdf.Document) -> None:
        """Complete the font, once every page has its text."""
        if not self._font:
            return
        ranges = [
            f"<{high:02X}00> <{high:02X}FF> <{high:02X}00>" for high in range(256) if high << 8 not in _SURROGATES
        ]
        ranges += [
            f"<{code:04X}> <{code:04X}> <{char.encode('utf-16-be').hex()}>" for char, code in self._borrowed.items()
        ]
        groups = (ranges[at : at + _RANGES_A_GROUP] for at in range(0, len(ranges), _RANGES_A_GROUP))
        table = "\n".join("\n".join([f"{len(group)} beginbfrange", *group, "endbfrange"]) for group in groups)
        pdf.update_stream(self._to_unicode, _CMAP.format(table).encode())

    def _line(self, line: Line, start: Point, end: Point, height: float) -> list[str]:
        length = math.dist(start, end)
        if not length or not line.words:
            return []
        cos, sin = (end[0] - start[0]) / length, (end[1] - start[1]) / length
        texts, stretches, size = _as_seen(line, length, _TYPE_SIZE * height)
        operators = [
            f"{size * cos:.2f} {size * sin:.2f} {-size * sin:.2f} {size * cos:.2f} {start[0]:.1f} {start[1]:.1f} Tm\n"
        ]
        position = 0.0
        for at, (text, (first, last)) in enumerate(zip(texts, stretches, strict=True)):
            space = glue_between(text, texts[at + 1]) if at + 1 < len(texts) else ""
            following = stretches[at + 1][0] if at + 1 < len(texts) else last
            # Poppler finds words by the gaps between them, so a gap is there where a space is, and only there.
            last = min(last, following - _WORD_GAP * size / length) if space else following
            width = max((last - first) * length / size, _NARROWEST / 2 * len(text))
            offset = round(first * length / size, 2)
            codes = "".join(f"{self._code(char):04X}" for char in text)
            operators.append(f"{offset - position:.2f} 0 Td {100 * width / (_ADVANCE * len(text)):.0f} Tz<{codes}>Tj")
            # MuPDF ends a line at a wide gap, so the space fills half of it.
            filled = min(max((following - last) * length / size / 2, _NARROWEST), _WIDEST_SPACE)
            operators.append(f" {100 * filled / _ADVANCE:.0f} Tz<0020>Tj\n" if space else "\n")
            position = offset
        if min(abs(cos), abs(sin)) * length < _MOST_DRIFT * size:
            return operators
        # Poppler cuts a slanting line up by its baselines, unless it is told what the whole of it says.
        return [f"/Span<</ActualText<FEFF{join_words(texts).encode('utf-16-be').hex()}>>>BDC\n", *operators, "EMC\n"]

    def _code(self, char: str) -> int:
        if ord(char) <= 0xFFFF:
            return ord(char)
        if char not in self._borrowed and len(self._borrowed) < len(_SURROGATES):
            self._borrowed[char] = _SURROGATES[len(self._borrowed)]
        return self._borrowed.get(char, 0xFFFD)

    def _create_font(self, pdf: pymupdf.Document) -> int:
        # Without an embedded font, some viewers lose the text on turned pages.
        font = files(__package__).joinpath("text_layer.ttf").read_bytes()
        file = new_object(pdf, f"<</Length1 {len(font)}>>", font)
        descriptor = new_object(
            pdf,
            f"<</Type/FontDescriptor/FontName/{_FONT_NAME}/Flags 5/FontBBox[0 -200 500 800]/ItalicAngle 0"
            f"/Ascent 800/Descent -200/CapHeight 800/StemV 80/FontFile2 {file} 0 R>>",
        )
        glyphs = new_object(pdf, "<<>>", b"\0\1" * 0x10000)
        descendant = new_object(
            pdf,
            f"<</Type/Font/Subtype/CIDFontType2/BaseFont/{_FONT_NAME}/DW 500/FontDescriptor {descriptor} 0 R"
            f"/CIDSystemInfo<</Registry(Adobe)/Ordering(Identity)/Supplement 0>>/CIDToGIDMap {glyphs} 0 R>>",
        )
        self._to_unicode = new_object(pdf, "<<>>", b" ")
        self._font = new_object(
            pdf,
            f"<</Type/Font/Subtype/Type0/BaseFont/{_FONT_NAME}/Encoding/Identity-H"
            f"/DescendantFonts[{descendant} 0 R]/ToUnicode {self._to_unicode} 0 R>>",
        )
        return self._font


def _as_seen(line: Line, length: float, size: float) -> tuple[list[str], list[tuple[float, float]], float]:
    """A line's words from left to right, their stretches of it, and the size of type at which they fit."""
    texts = [word.text for word in line.words]
    stretches = [stretch_of(line.quad, word.box) for word in line.words]
    if runs_leftwards("".join(texts)):
        texts = [text[::-1] if runs_leftwards(text) else text for text in reversed(texts)]
        stretches.reverse()
    starts = [first for first, _ in stretches] + [stretches[-1][1]]
    rooms = [
        (following - first) * length / len(text)
        for text, (first, following) in zip(texts, pairwise(starts), strict=True)
    ]
    if min(rooms) >= _NARROWEST * size:
        return texts, stretches, size
    # A long correction has crowded its place, so the words share the whole line.
    whole = join_words(texts)
    spread = [(match.start() / len(whole), match.end() / len(whole)) for match in WORD.finditer(whole)]
    return WORD.findall(whole), spread, min(size, length / len(whole) / _ADVANCE)


def _add_font(page: pymupdf.Page, font: int) -> None:
    """Resources may be inherited, and they and their fonts may each be an object of their own."""
    pdf, holder, path = page.parent, page.xref, ""
    for _ in range(_MAX_PARENTS):
        parent_kind, parent = pdf.xref_get_key(holder, "Parent")
        resources_kind, _ = pdf.xref_get_key(holder, "Resources")
        if resources_kind != "null" or parent_kind != "xref":
            break
        holder = int(parent.split()[0])
    for key in ("Resources", "Font"):
        kind, value = pdf.xref_get_key(holder, path + key)
        if kind == "xref":
            holder, path = int(value.split()[0]), ""
        else:
            path += f"{key}/"
    pdf.xref_set_key(holder, path + _FONT_NAME, f"{font} 0 R")
