"""A JSON list of layout elements, each with a category and its text in Markdown."""

import re

from pydantic_core import from_json

from scanward.daemon.basics.text import printable
from scanward.daemon.ocr.model.formats import markdown
from scanward.daemon.ocr.model.formats.blocks import AnswerBlock

# A page's own text may begin with a bracket too.
_IS_JSON = re.compile(r'(?:\[\s*)?\{\s*(?:"|$)|\[\s*\]?$')


def parse(text: str) -> list[AnswerBlock]:
    """The blocks of an answer in this format."""
    if not _IS_JSON.match(text):
        return markdown.parse(text)
    try:
        data = from_json(text, allow_partial="trailing-strings")
    except ValueError:
        return []
    blocks = []
    for element in data if isinstance(data, list) else [data]:
        if isinstance(element, dict) and isinstance(element.get("text"), str):
            blocks += _blocks(element.get("category"), printable(element["text"]))
    return blocks


def _blocks(category: object, text: str) -> list[AnswerBlock]:
    if category == "Formula":
        return [AnswerBlock("formula", [[" ".join(text.strip("$ \n").split())]])]
    blocks = markdown.parse(text)
    if category in ("Title", "Section-header") and blocks and blocks[0].kind == "paragraph":
        blocks[0].kind = "heading"
        blocks[0].level = 1 if category == "Title" else 2
    return blocks
