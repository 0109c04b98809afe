"""Markdown, with the HTML tables, OTSL tables and LaTeX that models put into it."""

import re

from markdown_it import MarkdownIt
from markdown_it.token import Token

from scanward.daemon.ocr.model.formats import embedded, tables
from scanward.daemon.ocr.model.formats.blocks import AnswerBlock
from scanward.daemon.ocr.model.formats.latex import INLINE_MATH, with_plain_quantities

# A row of dashes under a line is a rule on the page, and makes no heading.
_UNUSED = ["code", "reference", "autolink", "lheading"]
_PARSER = MarkdownIt("commonmark", {"html": False}).enable("table").disable(_UNUSED)
_MARKUP = re.compile(r"</?(?:b|i|u|em|strong|sup|sub|span|center|div|p|img|html|body|otsl|h[1-6])(?: [^<>]*)?/?>")
_BREAK = re.compile(r"<br */?>")
# Before a number, a bullet may be its sign. The pixels decide.
_SIGN = re.compile(r"^( *)([-+])(?= +[$€£]? ?\d)", re.MULTILINE)


def parse(text: str) -> list[AnswerBlock]:
    """The blocks of an answer in this format."""
    return embedded.parse(text, _prose)


def _prose(text: str) -> list[AnswerBlock]:
    text = with_plain_quantities(_BREAK.sub(" ", _MARKUP.sub("", text)))
    text = _SIGN.sub(r"\1\\\2", text)
    text = INLINE_MATH.sub(lambda math: re.sub(r"[\\*_\[\]`]", r"\\\g<0>", math[0]), text)
    blocks: list[AnswerBlock] = []
    grid: list[list[str]] | None = None
    pending = AnswerBlock("paragraph", [[""]])
    for token in _PARSER.parse(text):
        if token.type == "heading_open":
            pending.kind, pending.level = "heading", int(token.tag[1])
        elif token.type == "list_item_open":
            # An item's number is text on the page, and must be checked like any other.
            if token.info:
                pending = AnswerBlock("paragraph", [[f"{token.info}{token.markup} "]])
            else:
                pending = AnswerBlock("item", [[""]])
        elif token.type == "table_open":
            grid = []
        elif token.type == "tr_open" and grid is not None:
            grid.append([])
        elif token.type == "table_close" and grid is not None:
            blocks.append(tables.table(grid))
            grid = None
        elif token.type == "inline" and grid is not None:
            grid[-1].append(_inline(token))
        elif token.type in ("inline", "fence") or (token.type == "list_item_close" and pending.rows[0][0]):
            pending.rows[0][0] = (pending.rows[0][0] + _inline(token)).strip()
            blocks.append(pending)
            pending = AnswerBlock("paragraph", [[""]])
    return blocks


def _inline(token: Token) -> str:
    if token.children is None:
        return token.content
    kept = (child for child in token.children if child.type != "image")
    return "".join("\n" if child.type.endswith("break") else child.content for child in kept)
