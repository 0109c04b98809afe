"""Markdown with a label and a box before each block, or a pair of points after each line."""

import re

from scanward.daemon.ocr.model.formats import markdown
from scanward.daemon.ocr.model.formats.blocks import AnswerBlock

_LABEL = re.compile(
    r"<\|ref\|>[a-z_]*(?:<\|/ref\|>|\Z)"
    r"|<\|det\|>[\[\]\d, ]*(?:<\|/det\|>|\Z)"
    r"|^[a-z_]+\[\[[\[\]\d, ]*$"
    r"|\(\d+,\d+\),\(\d+,\d+\)",
    re.MULTILINE,
)
_REFERENCE = re.compile(r"<\|/?ref\|>")


def parse(text: str) -> list[AnswerBlock]:
    """The blocks of an answer in this format."""
    return markdown.parse(_REFERENCE.sub("", _LABEL.sub("\n\n", text)))
