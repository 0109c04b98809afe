"""A text's blocks as the JSON shows them. The gaps between its tokens give them, so typed markup counts too."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import islice, pairwise

from scanward.daemon.basics.text import HYPHENS
from scanward.daemon.model.geometry import centre, union
from scanward.daemon.model.page import Block, BlockKind, Page, Token
from scanward.daemon.model.view import BlockView

# Stands for a word in a row of markup. No text holds it.
_WORD = "\0"
_RULE = re.compile(r"[ \t]*\|?[ \t:|]*-{3}[- \t:|]*")
_LEADING_MARKS = re.compile(r"[ \t]*(?:> +)*(?:(?P<heading>#{1,6} +)|(?P<item>[-+*] +))?")
_ITEM_NUMBER = re.compile(r"(\d{1,9})[.)]")
_KINDS_WITHOUT_MARKUP = ("formula", "figure", "page_header", "page_footer")


@dataclass
class _Block:
    kind: BlockKind
    rows: list[list[str]] = field(default_factory=list)
    tokens: list[Token] = field(default_factory=list)


def blocks_of(page: Page, tokens: list[Token]) -> list[BlockView]:
    """The blocks in reading order. A picture has no words, and stands before the first block below it."""
    views = [_view(page, block) for block in _blocks(tokens) if block.tokens]
    for box in sorted(page.evidence.figures, key=lambda box: box[1]):
        below = (at for at, block in enumerate(views) if block.box[1] > centre(box)[1])
        views.insert(next(below, len(views)), BlockView("figure", box, ""))
    return views


def _blocks(tokens: list[Token]) -> list[_Block]:
    rows = "".join(token.gap + (_WORD if token.written else "") for token in tokens).split("\n")
    words = (token for token in tokens if token.written)
    blocks: list[_Block] = []
    open_kind: BlockKind | None = None
    for row, following in pairwise([*rows, ""]):
        if not row.strip():
            open_kind = None
        if not row.strip() or _RULE.fullmatch(row):
            continue
        own = list(islice(words, row.count(_WORD)))
        marks = _LEADING_MARKS.match(row)
        assert marks
        if kind := _kind_started(marks, own, open_kind, has_rule="|" in row and bool(_RULE.fullmatch(following))):
            blocks.append(_Block(kind))
        open_kind = blocks[-1].kind
        cells = (
            row.strip().removeprefix("|").removesuffix("|").split("|") if open_kind == "table" else [row[marks.end() :]]
        )
        texts = map(_plain, own)
        blocks[-1].rows.append([_filled(cell, texts) for cell in cells])
        blocks[-1].tokens += own
    return blocks


def _kind_started(
    marks: re.Match[str], own: list[Token], open_kind: BlockKind | None, *, has_rule: bool
) -> BlockKind | None:
    """The kind of block that a row starts, or None if it goes on with the open one."""
    if marks["heading"]:
        return "heading"
    number = _ITEM_NUMBER.fullmatch(own[0].written) if own and marks.string.startswith(_WORD, marks.end()) else None
    # As in Markdown, only the number 1 breaks into a paragraph.
    if marks["item"] or (number and (open_kind != "paragraph" or int(number[1]) == 1)):
        return "item"
    if has_rule and open_kind != "table":
        return "table"
    return "paragraph" if open_kind in (None, "heading") else None


def _plain(token: Token) -> str:
    """A word's text, without the hyphen that it has on the paper only."""
    text = token.word.text
    return text[:-1] if text.endswith(HYPHENS) and text[-1] not in token.written[-1:] else text


def _filled(markup: str, texts: Iterator[str]) -> str:
    first, *rest = markup.strip().split(_WORD)
    return first + "".join(next(texts) + gap for gap in rest)


def _view(page: Page, block: _Block) -> BlockView:
    box, read_as = union(token.word.box for token in block.tokens), block.tokens[0].kind
    if block.kind != "table":
        kind = read_as if block.kind == "paragraph" and read_as in _KINDS_WITHOUT_MARKUP else block.kind
        return BlockView(kind, box, "\n".join(text for (text,) in block.rows))
    width = max(map(len, block.rows))
    rows = [row + [""] * (width - len(row)) for row in block.rows]
    view = BlockView("table", box, "\n".join(map("\t".join, rows)), rows)
    # Markdown cannot say what follows, so that is taken from the table as it was read.
    lines = {token.line for token in block.tokens}
    for read in page.reading.blocks:
        if read.kind == "table" and _has_any(read, lines):
            is_same_shape = list(map(len, read.rows)) == list(map(len, rows))
            return replace(view, spans=read.spans if is_same_shape else [], goes_on=read.goes_on)
    return view


def _has_any(block: Block, lines: set[int]) -> bool:
    return any(run.line in lines for cell in block.cells for run in cell)
