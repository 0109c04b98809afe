"""DocTags. Some servers strip the element tags and leave only the locations, so those part blocks too."""

import re

from scanward.daemon.ocr.model.formats import tables
from scanward.daemon.ocr.model.formats.blocks import AnswerBlock

_ELEMENT = re.compile(
    r"<(otsl|text|title|section_header_level_[1-6]|list_item|formula|caption|footnote|code|paragraph|picture|chart"
    r"|page_header|page_footer|checkbox_\w+|key_\d+|value_\d+)>|</(?:otsl|caption)>"
)
_LOCATION = re.compile(r"(?:<loc_\d+>)+")
# A formula comes a symbol at a time. LaTeX ignores the spaces, but a search for the number does not.
_SPACE_IN_NUMBER = re.compile(r"(?<=\d) (?=[\d.])|(?<=\d \.) (?=\d)")
_OTHER_TAG = re.compile(r"</?(?!(?:fcel|ecel|lcel|ucel|xcel|ched|rhed|srow|nl)>)[a-z_][a-z_0-9]*>|<_[\w+#]+_>")


def parse(text: str) -> list[AnswerBlock]:
    """The blocks of an answer in this format."""
    parts = _ELEMENT.split(text)
    blocks = []
    for tag, body in zip([None, *parts[1::2]], parts[::2], strict=True):
        if tables.OTSL_CELL.search(body):
            # A chart's cells are the model's estimates, not text on the page.
            if tag not in ("chart", "picture"):
                blocks.append(tables.from_otsl(_OTHER_TAG.sub("", body)))
            continue
        blocks += [_block(tag or "", _OTHER_TAG.sub("", piece).strip()) for piece in _LOCATION.split(body)]
    return blocks


def _block(tag: str, content: str) -> AnswerBlock:
    if tag == "title":
        return AnswerBlock("heading", [[content]], 1)
    if tag.startswith("section_header"):
        return AnswerBlock("heading", [[content]], min(int(tag[-1]) + 1, 6))
    if tag == "formula":
        return AnswerBlock("formula", [[_SPACE_IN_NUMBER.sub("", content)]])
    return AnswerBlock("item" if tag == "list_item" else "paragraph", [[content]])
