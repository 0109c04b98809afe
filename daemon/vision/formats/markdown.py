"""Markdown, with the HTML tables, OTSL tables and LaTeX that models put into it."""

import re

from markdown_it import MarkdownIt
from markdown_it.token import Token

from scanward.daemon.vision.formats import tables
from scanward.daemon.vision.formats.blocks import AnswerBlock

INLINE_MATH = re.compile(r"\$(?=[^$\n]{0,300}[\\^_=])(?![\d.,]+\s[^$\\^_]*\$)[^$\n]{1,300}\$(?!\d)|\$[A-Za-z]{1,2}\$")

_PARSER = MarkdownIt("commonmark", {"html": False}).enable("table").disable(["code", "reference", "autolink"])
_EMBEDDED = re.compile(
    r"(?P<html><table\b.*?(?:</table>|\Z))"
    r"|(?P<otsl><(?:fcel|ecel|ched)>.*?(?:<nl>(?!\s*<\w{4}>)|\n\n|\Z))"
    r"|\$\$(?P<dollars>.*?)(?:\$\$|\Z)"
    r"|^\\\[(?P<brackets>(?:(?!\n\n).)*?)\\\]$",
    re.DOTALL | re.MULTILINE,
)
_MARKUP = re.compile(r"</?(?:b|i|u|em|strong|sup|sub|span|center|div|p|img|html|body|otsl|h[1-6])(?: [^<>]*)?/?>")
_BREAK = re.compile(r"<br */?>")
_PARENTHESISED_MATH = re.compile(r"\\\((.{1,300}?)\\\)")


def parse(text: str) -> list[AnswerBlock]:
    """The blocks of an answer in this format."""
    blocks, position = [], 0
    for match in _EMBEDDED.finditer(text):
        blocks += _prose(text[position : match.start()])
        if match["html"]:
            blocks.append(tables.from_html(match["html"]))
        elif match["otsl"]:
            blocks.append(tables.from_otsl(match["otsl"]))
        else:
            blocks.append(AnswerBlock("formula", [[" ".join((match["dollars"] or match["brackets"] or "").split())]]))
        position = match.end()
    return blocks + _prose(text[position:])


def _prose(text: str) -> list[AnswerBlock]:
    text = _PARENTHESISED_MATH.sub(r"$\1$", _BREAK.sub(" ", _MARKUP.sub("", text)))
    text = INLINE_MATH.sub(lambda math: re.sub(r"[\\*_\[\]`]", r"\\\g<0>", math[0]), text)
    blocks: list[AnswerBlock] = []
    grid: list[list[str]] | None = None
    pending = AnswerBlock("paragraph", [[""]])
    for token in _PARSER.parse(text):
        if token.type == "heading_open":
            pending.kind, pending.level = "heading", int(token.tag[1])
        elif token.type == "list_item_open":
            # An item's number is text on the page, and must be checked like any other.
            pending = (
                AnswerBlock("paragraph", [[f"{token.info}{token.markup} "]])
                if token.info
                else AnswerBlock("item", [[""]])
            )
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
