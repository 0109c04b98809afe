"""Every model's answer becomes the same blocks, also when it was cut off mid-way."""

import re
from collections.abc import Callable
from typing import Literal

from scanward.daemon.reading.formats import doctags, grounding, layout_json, markdown
from scanward.daemon.records import Block
from scanward.daemon.text import printable

Format = Literal["markdown", "doctags", "grounding", "layout-json"]

_PARSERS: dict[Format, Callable[[str], list[Block]]] = {
    "markdown": markdown.parse,
    "doctags": doctags.parse,
    "grounding": grounding.parse,
    "layout-json": layout_json.parse,
}
_THINKING = re.compile(r"<think>.*?(?:</think>|\Z)|<\|channel>.*?(?:<channel\|>|\Z)", re.DOTALL)
_FENCE = re.compile(r"^ *```[\w-]* *$", re.MULTILINE)
_END_TOKEN = re.compile(r"<[|｜](?!/?(?:ref|det)\|)[^<>\s]{1,30}[|｜]>|<end_of_\w+>|</s>")
_UNFINISHED_TAG = re.compile(r"<[/|a-z][^<>\n]{0,40}\Z|<\Z")


def unwrap(answer: str) -> str:
    """Without thinking, code fences and end-of-text tokens."""
    answer = _THINKING.sub("", printable(answer)).rpartition("</think>")[2]
    return _UNFINISHED_TAG.sub("", _END_TOKEN.sub("", _FENCE.sub("", answer))).strip()


def parse(answer: str, kind: Format) -> list[Block]:
    return [block for block in _PARSERS[kind](unwrap(answer)) if any(any(row) for row in block.rows)]


def plain(blocks: list[Block]) -> str:
    return "\n".join(" ".join(filter(None, row)) for block in blocks for row in block.rows)
