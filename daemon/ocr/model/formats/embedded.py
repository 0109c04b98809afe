"""The tables and formulas that models put into Markdown and plain text alike."""

import re
from collections.abc import Callable

from scanward.daemon.ocr.model.formats import tables
from scanward.daemon.ocr.model.formats.blocks import AnswerBlock
from scanward.daemon.ocr.model.formats.latex import as_quantity

# Two dollar signs may be printed on the page. They open a formula only if LaTeX follows, or if it fills its line.
_EMBEDDED = re.compile(
    r"(?P<html><table\b.*?(?:</table>|\Z))"
    r"|(?P<otsl><(?:fcel|ecel|ched)>.*?(?:<nl>(?!\s*<\w{4}>)|\n\n|\Z))"
    r"|\$\$(?=\s*[^$\n]*[\\^_=])(?P<dollars>(?:(?!\n\n).)*?)(?:\$\$|\Z)"
    r"|^\$\$\s*(?P<simple>[^$\n]+?)\s*\$\$$"
    r"|^\\\[(?P<brackets>(?:(?!\n\n).)*?)\\\]$",
    re.DOTALL | re.MULTILINE,
)


def parse(text: str, prose: Callable[[str], list[AnswerBlock]]) -> list[AnswerBlock]:
    """An answer's blocks. `prose` parses what stands between its tables and formulas."""
    blocks, position = [], 0
    for match in _EMBEDDED.finditer(text):
        blocks += [*prose(text[position : match.start()]), _block(match)]
        position = match.end()
    return blocks + prose(text[position:])


def _block(match: re.Match[str]) -> AnswerBlock:
    if match["html"]:
        return tables.from_html(match["html"])
    if match["otsl"]:
        return tables.from_otsl(match["otsl"])
    latex = " ".join((match["dollars"] or match["simple"] or match["brackets"] or "").split())
    quantity = as_quantity(latex)
    return AnswerBlock("paragraph", [[quantity]]) if quantity else AnswerBlock("formula", [[latex]])
