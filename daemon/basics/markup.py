"""Writing words into Markdown so that they stay text, and reading a typed word back."""

import re

from markdown_it import MarkdownIt

PARSER = (
    MarkdownIt("commonmark", {"html": False})
    .enable("table")
    .disable(["code", "image", "link", "autolink", "reference"])
)
TAG_START = re.compile(r"<(?=[A-Za-z/!?])")

_SPECIAL = re.compile(r"[\\`*|]|~(?=~)|(?<![^\W_])_|_(?![^\W_])|\](?=[(\[:])|&(?=#?\w+;)")


def escape(text: str) -> str:
    """Text in which nothing is inline markup or a tag."""
    return TAG_START.sub("&lt;", _SPECIAL.sub(r"\\\g<0>", text))


def plain_word(markdown: str) -> str:
    """One word without its escapes and emphasis."""
    if not re.search(r"[\\&*_`]", markdown):
        return markdown
    bare = re.sub(r"^[*_`]+|(?<!\\)[*_`]+$", "", markdown) or markdown
    return "".join(part.content for part in PARSER.parseInline(bare)[0].children or [])
