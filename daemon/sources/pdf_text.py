"""The text that a PDF page holds itself, as a person sees it."""

import math
import unicodedata
from itertools import groupby, pairwise
from typing import Any, NamedTuple

import pymupdf

from scanward.daemon.basics.text import TICKED, UNTICKED, WORD, printable, runs_leftwards
from scanward.daemon.model.geometry import (
    BoxIndex,
    box_along,
    centre,
    contains,
    corners,
    covered_share,
    height_of,
    overlap_x,
    rounded,
    turned_box,
    turned_point,
    union,
    width_of,
)
from scanward.daemon.model.page import Box, Line, Point, Quad, Word

_TEXT_FLAGS = pymupdf.TEXT_MEDIABOX_CLIP | pymupdf.TEXT_PRESERVE_WHITESPACE
_FILLED_OR_STROKED = 16 | 32
_COMB_FIELD = 1 << 24
_SOFT_HYPHEN = "\xad"
_WITHOUT_WIDTH = _SOFT_HYPHEN + "\u200b\u2060\ufeff"
# TeX draws an accent as a character of its own, over or under its letter.
_ACCENTS = {accent: unicodedata.normalize("NFKD", accent)[1] for accent in "´˜¯˘˙¨˚˝¸˛"}
_ACCENTS |= {"`": "\u0300", "ˆ": "\u0302", "^": "\u0302", "~": "\u0303", "ˇ": "\u030c"}
_DOTTED = {"ı": "i", "ȷ": "j"}
_WINGDINGS_BOXES = dict.fromkeys("\xa8oqr", UNTICKED) | dict.fromkeys("\xfd\xfex", TICKED)
# The same text is printed twice, for bold or a shadow, if this share of it lies on the first.
_OVERPRINTED = 0.75
# In heights. Characters this far apart are in two words.
_JUMP = 0.5
# So many capitals in a row are a spaced word, which ends at a gap this many times the narrowest.
_SPACED_LETTERS, _WORD_GAP = 5, 1.5
# The share of its room that each of a form value's words is given.
_WORD_SHARE = 0.9


class _Char(NamedTuple):
    text: str
    box: Box


class _Display:
    """Turns a PDF page's own coordinates into shares of the page as it is displayed."""

    def __init__(self, page: pymupdf.Page) -> None:
        self._rotation = page.rotation
        shown = page.rect.width, page.rect.height
        self._width, self._height = reversed(shown) if self._rotation % 180 else shown

    def box(self, box: Box) -> Box:
        shares = box[0] / self._width, box[1] / self._height, box[2] / self._width, box[3] / self._height
        return turned_box(rounded(shares), self._rotation) if self._rotation else rounded(shares)

    def quad(self, box: Box, direction: Point) -> Quad:
        first = round(math.atan2(direction[1], direction[0]) / (math.pi / 2)) % 4
        a, b, c, d = (self._point(corners(box)[(first + step) % 4]) for step in range(4))
        return a, b, c, d

    def _point(self, point: Point) -> Point:
        return turned_point((round(point[0] / self._width, 4), round(point[1] / self._height, 4)), self._rotation)


def raw_lines(page: pymupdf.Page) -> list[dict[str, Any]]:
    """MuPDF's lines of a page."""
    return [raw for block in page.get_text("rawdict", flags=_TEXT_FLAGS)["blocks"] for raw in block["lines"]]


def lines_of(page: pymupdf.Page, raws: list[dict[str, Any]], *, is_hidden: bool = False) -> list[Line]:
    """The visible text of MuPDF's lines, or all of it, placed on the page as it is displayed."""
    lines, display = [], _Display(page)
    printed = BoxIndex[_Char]()
    for raw in raws:
        spans = raw["spans"] if is_hidden else painted_spans(raw)
        words = _words([char for span in spans for char in _chars(span)])
        placed, boxes = [], []
        for word in words:
            place = display.box(word.box)
            if _is_first_print(word, place, printed):
                placed.append(Word(printable(word.text) or "\ufffd", place))
                boxes.append(word.box)
        if placed:
            lines.append(Line(display.quad(union(boxes), raw["dir"]), placed, digital=True))
    return lines


def with_form_values(page: pymupdf.Page, lines: list[Line]) -> list[Line]:
    """The lines with a form's values: those of tick boxes and rows of letter boxes, and any that it does not draw."""
    words = [word for line in lines for word in line.words]
    display = _Display(page)
    for widget in page.widgets():
        is_tick_box = widget.field_type_string in ("CheckBox", "RadioButton")
        if is_tick_box:
            texts = [TICKED if _is_ticked(page, widget) else UNTICKED]
        elif widget.field_type_string in ("Text", "ComboBox", "ListBox"):
            texts = printable(str(widget.field_value or "")).split()
        else:
            continue
        box = display.box(tuple(widget.rect))
        shown = "".join(word.text for word in words if covered_share(word.box, box) > 0)
        if texts and (is_tick_box or widget.field_flags & _COMB_FIELD or "".join(texts) not in shown):
            lines = [line for line in lines if not all(contains(box, centre(word.box)) for word in line.words)]
            lines.append(_spread(display.quad(tuple(widget.rect), (1, 0)), texts))
    return lines


def _is_ticked(page: pymupdf.Page, widget: pymupdf.Widget) -> bool:
    kind, appearance = page.parent.xref_get_key(widget.xref, "AS")
    if kind == "name":
        return bool(appearance != "/Off")
    return widget.field_value not in (None, False, "", "Off")


def _spread(quad: Quad, texts: list[str]) -> Line:
    share = 1 / len(texts)
    words = [Word(text, box_along(quad, at * share, (at + _WORD_SHARE) * share)) for at, text in enumerate(texts)]
    return Line(quad, words, digital=True)


def painted_spans(raw: dict[str, Any]) -> list[dict[str, Any]]:
    """The spans of one of MuPDF's lines that are painted at all, unlike the text layer of a scan."""
    return [span for span in raw["spans"] if span["char_flags"] & _FILLED_OR_STROKED and span["alpha"]]


def _chars(span: dict[str, Any]) -> list[_Char]:
    chars = [_Char(char["c"][:1] or " ", tuple(char["bbox"])) for char in span["chars"]]
    if "wingdings" in span["font"].lower():
        return [char._replace(text=_WINGDINGS_BOXES.get(chr(ord(char.text) & 0xFF), char.text)) for char in chars]
    return [char._replace(text=TICKED) if char.text == "☑" else char for char in chars]


def _words(chars: list[_Char]) -> list[_Char]:
    chars = _with_accents_joined(_without_unseen(chars))
    is_leftwards = runs_leftwards("".join(char.text for char in chars))
    runs: list[list[_Char]] = [[]]
    for char in chars:
        if char.text.isspace() or (is_leftwards and runs[-1] and _jumps(runs[-1][-1], char)):
            runs.append([])
        if not char.text.isspace():
            runs[-1].append(char)
    words = []
    for run in runs:
        for match in WORD.finditer("".join(char.text[0] for char in run)):
            own = run[match.start() : match.end()]
            words.append(_Char("".join(char.text for char in own), union(char.box for char in own)))
    return _from_the_right(words) if is_leftwards else _without_letter_spacing(words)


def _without_letter_spacing(words: list[_Char]) -> list[_Char]:
    """A heading that is set as "T O T A L" is one word. A gap much wider than its narrowest parts two."""
    joined: list[_Char] = []
    for are_letters, group in groupby(words, lambda word: len(word.text) == 1 and word.text.isupper()):
        letters = list(group)
        gaps = [-overlap_x(one.box, other.box) for one, other in pairwise(letters)]
        if not are_letters or len(letters) < _SPACED_LETTERS or not 0 < min(gaps) < height_of(letters[0].box):
            joined += letters
            continue
        joined.append(letters[0])
        for gap, letter in zip(gaps, letters[1:], strict=True):
            if gap > _WORD_GAP * min(gaps):
                joined.append(letter)
            else:
                joined[-1] = _Char(joined[-1].text + letter.text, union([joined[-1].box, letter.box]))
    return joined


def _without_unseen(chars: list[_Char]) -> list[_Char]:
    """A soft hyphen is seen only at a line's end, or where a font uses it for its hyphen."""
    seen = []
    for at, char in enumerate(chars):
        if char.text == _SOFT_HYPHEN and not "".join(each.text for each in chars[at + 1 :]).strip():
            seen.append(char)
        elif char.text == _SOFT_HYPHEN and width_of(char.box) > height_of(char.box) / 8:
            seen.append(char._replace(text="-"))
        elif char.text not in _WITHOUT_WIDTH:
            seen.append(char)
    return seen


def _with_accents_joined(chars: list[_Char]) -> list[_Char]:
    joined = dict(enumerate(chars))
    for at, accent in enumerate(chars):
        if accent.text not in _ACCENTS:
            continue
        for other in (at + 1, at - 1):
            letter = joined.get(other)
            if letter and letter.text[0].isalpha() and overlap_x(accent.box, letter.box) > width_of(accent.box) / 2:
                composed = _DOTTED.get(letter.text, letter.text) + _ACCENTS[accent.text]
                joined[other] = letter._replace(text=unicodedata.normalize("NFC", composed))
                del joined[at]
                break
    return list(joined.values())


def _jumps(last: _Char, char: _Char) -> bool:
    return -overlap_x(last.box, char.box) > _JUMP * height_of(char.box)


def _from_the_right(words: list[_Char]) -> list[_Char]:
    """Latin words within such a line keep their own direction."""

    def is_latin(word: _Char) -> bool:
        return any(unicodedata.bidirectional(char) == "L" for char in word.text)

    groups = groupby(sorted(words, key=lambda word: -word.box[0]), is_latin)
    return [word for are_latin, group in groups for word in (reversed(list(group)) if are_latin else group)]


def _is_first_print(word: _Char, place: Box, printed: BoxIndex[_Char]) -> bool:
    """Whether no copy of a word lies under it yet. If so, it is noted in `printed`."""
    if any(each.text == word.text and covered_share(word.box, each.box) > _OVERPRINTED for each in printed.near(place)):
        return False
    printed.add(place, word)
    return True
