"""Writing words into Markdown so that they stay text, and reading a page's Markdown back."""

import re
from dataclasses import dataclass, field
from typing import Literal

from markdown_it import MarkdownIt
from markdown_it.token import Token

PARSER = (
    MarkdownIt("commonmark", {"html": False})
    .enable("table")
    .disable(["code", "image", "link", "autolink", "reference"])
)
TAG_START = re.compile(r"<(?=[A-Za-z/!?])")

_SPECIAL = re.compile(r"[\\`*|]|~(?=~)|(?<![^\W_])_|_(?![^\W_])|\](?=[(\[:])|&(?=#?\w+;)")


@dataclass
class MarkdownBlock:
    """A block's plain text by cell, and the rows of the Markdown that it stands on, from `first` up to `last`."""

    kind: Literal["paragraph", "heading", "item", "table"]
    first: int
    last: int
    rows: list[list[str]] = field(default_factory=list)


def escape(text: str) -> str:
    """Text in which nothing is inline markup or a tag."""
    return TAG_START.sub("&lt;", _SPECIAL.sub(r"\\\g<0>", text))


def blocks_in(markdown: str) -> list[MarkdownBlock]:
    """The headings, paragraphs, items and tables of a page's Markdown. An item's number is part of its text."""
    blocks: list[MarkdownBlock] = []
    kind: Literal["paragraph", "heading", "item", "table"] = "paragraph"
    number = ""
    for token in PARSER.parse(markdown):
        first, last = token.map or (0, 0)
        if token.type == "heading_open":
            kind = "heading"
        elif token.type == "list_item_open":
            kind, number = "item", f"{token.info}{token.markup} " if token.info else ""
        elif token.type == "table_open":
            kind = "table"
            blocks.append(MarkdownBlock(kind, first, last))
        elif token.type == "tr_open":
            blocks[-1].rows.append([])
        elif token.type == "table_close":
            kind = "paragraph"
        elif token.type == "inline" and kind == "table":
            blocks[-1].rows[-1].append(_text_of(token))
        elif token.type in ("inline", "fence") or (token.type == "list_item_close" and number):
            blocks.append(MarkdownBlock(kind, first, last, [[(number + _text_of(token)).strip()]]))
            kind, number = "paragraph", ""
    return blocks


def _text_of(token: Token) -> str:
    if token.children is None:
        return token.content
    return "".join("\n" if child.type.endswith("break") else child.content for child in token.children)


def plain_text(markdown: str) -> str:
    """A page's words without markup, on one line."""
    return " ".join(word for block in blocks_in(markdown) for row in block.rows for word in " ".join(row).split())


def plain_word(markdown: str) -> str:
    """One word without its escapes and emphasis."""
    if not re.search(r"[\\&*_`]", markdown):
        return markdown
    bare = re.sub(r"^[*_`]+|(?<!\\)[*_`]+$", "", markdown) or markdown
    return _text_of(PARSER.parseInline(bare)[0])
