"""Plain text, in which every character is the page's own."""

import re

from scanward.daemon.ocr.model.formats import embedded
from scanward.daemon.ocr.model.formats.blocks import AnswerBlock
from scanward.daemon.ocr.model.formats.latex import with_plain_quantities

_EMPTY_LINE = re.compile(r"\n\s*\n")


def parse(text: str) -> list[AnswerBlock]:
    """The blocks of an answer in this format."""
    return embedded.parse(text, _paragraphs)


def _paragraphs(text: str) -> list[AnswerBlock]:
    parts = _EMPTY_LINE.split(with_plain_quantities(text))
    return [AnswerBlock("paragraph", [[part.strip()]]) for part in parts]
