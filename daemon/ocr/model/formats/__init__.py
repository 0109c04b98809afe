"""Every model's answer becomes the same blocks, also when it was cut off mid-way."""

import re
from collections.abc import Callable

from scanward.daemon.basics.text import printable
from scanward.daemon.config.profiles import Format
from scanward.daemon.ocr.model.formats import doctags, grounding, layout_json, markdown, plain_text
from scanward.daemon.ocr.model.formats.blocks import AnswerBlock

_PARSERS: dict[Format, Callable[[str], list[AnswerBlock]]] = {
    "markdown": markdown.parse,
    "plain": plain_text.parse,
    "doctags": doctags.parse,
    "grounding": grounding.parse,
    "layout-json": layout_json.parse,
}
_THINKING = re.compile(r"<think>.*?(?:</think>|\Z)|<\|channel>.*?(?:<channel\|>|\Z)", re.DOTALL)
_FENCE = re.compile(r"^ *```[\w-]* *$", re.MULTILINE)
_END_TOKEN = re.compile(r"<[|｜](?!/?(?:ref|det)\|)[^<>\s]{1,30}[|｜]>|<end_of_\w+>|</s>")
_UNFINISHED_TAG = re.compile(r"<[/|a-z][^<>\n]{0,40}\Z|<\Z")


def unwrap(answer: str) -> str:
    """An answer without thinking, code fences and end-of-text tokens."""
    answer = _THINKING.sub("", printable(answer)).rpartition("</think>")[2]
    return _UNFINISHED_TAG.sub("", _END_TOKEN.sub("", _FENCE.sub("", answer))).strip()


def parse(answer: str, kind: Format) -> list[AnswerBlock]:
    """An answer's blocks, without empty ones."""
    return [block for block in _PARSERS[kind](unwrap(answer)) if any(any(row) for row in block.rows)]


def parse_formula(answer: str, kind: Format) -> list[AnswerBlock]:
    """The blocks of an answer about a formula. Some models write its LaTeX with nothing around it."""
    blocks = parse(answer, kind)
    if not blocks or any(block.kind == "formula" for block in blocks):
        return blocks
    latex = unwrap(answer) if kind in ("markdown", "plain") else plain(blocks)
    return [AnswerBlock("formula", [[" ".join(latex.strip("$").split())]])]


def plain(blocks: list[AnswerBlock]) -> str:
    """Blocks as rows of plain text."""
    return "\n".join(" ".join(filter(None, row)) for block in blocks for row in block.rows)
