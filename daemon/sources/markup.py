"""The plain HTML that every kind of text is turned into before it is printed."""

import re
from collections import Counter
from collections.abc import Sequence
from html import escape, unescape

import nh3

from scanward.daemon.basics.text import one_line

_TAGS = {"p", "br", "div", "b", "strong", "i", "em", "ul", "ol", "li", "blockquote", "pre", "h1", "h2", "h3", "h4"}
_TAGS |= {"table", "thead", "tbody", "tr", "td", "th"}
# These part their text from its neighbours, and are otherwise of no account.
_OTHER_BLOCKS = {"h5", "h6", "dl", "dt", "dd", "address", "center", "caption", "figcaption", "hr"}
_OTHER_BLOCKS |= {"main", "section", "article", "header", "footer", "aside", "nav"}
_BLOCK_END = re.compile(r"<[bh]r>|</(?:p|div|li|tr|pre|blockquote|h\d)>")
_CELL_END = re.compile(r"</t[dh]>")
_TAG = re.compile(r"<(?P<ends>/?)(?P<name>[a-zA-Z][^\s/<>]*+)[^<>]*+>?")
# These have no end tag, or are ended by the next of their kind.
_NEVER_NESTED = {"br", "hr", "img", "meta", "link", "input", "col", "wbr", "p", "li", "dt", "dd", "tr", "td", "th"}
_MAX_NESTING = 1000
# The time to lay a table out grows faster than its length.
_ROWS_A_TABLE = 200


def harmless(html: str) -> str:
    """Somebody's HTML with nothing that could load or run. If it is nested absurdly deep, only its text is kept."""
    if _is_too_deep(html):
        html = _TAG.sub("\n", html)
    clean = nh3.clean(html, tags=_TAGS | _OTHER_BLOCKS, attributes={}, clean_content_tags={"script", "style", "title"})
    return re.sub(rf"<(/?)(?:{'|'.join(_OTHER_BLOCKS - {'hr'})})>", r"<\1div>", clean)


def _is_too_deep(html: str) -> bool:
    """Whether more elements are open at once than a parser can take: its time grows with the square of that."""
    open_elements: Counter[str] = Counter()
    depth = 0
    for tag in _TAG.finditer(html):
        name = tag["name"].lower()
        if tag["ends"] and open_elements[name]:
            open_elements[name] -= 1
            depth -= 1
        elif not tag["ends"] and name not in _NEVER_NESTED:
            open_elements[name] += 1
            depth += 1
        if depth > _MAX_NESTING:
            return True
    return False


def plain_text_of(html: str) -> str:
    """Harmless HTML without its markup, a line for each block."""
    parted = _BLOCK_END.sub("\n", _CELL_END.sub(" ", html))
    return "\n".join(filter(None, map(one_line, unescape(nh3.clean(parted, tags=set())).splitlines())))


def without_tables(html: str) -> str:
    """Harmless HTML with each row of a table as a paragraph."""
    rows = re.sub(r"<(/?)(?:table(?: class=ruled)?|thead|tbody|tr)>", r"<\1div>", html)
    return re.sub(r"</?t[dh]>", " ", rows)


def with_ruled_tables(html: str) -> str:
    """Harmless HTML with lines around the cells of each table that holds no other, so that it is read as one."""
    return re.sub(r"<table>(?=(?:(?!<table>).)*?</table>)", "<table class=ruled>", html, flags=re.DOTALL)


def lines_as_html(text: str) -> str:
    """Plain text, line for line."""
    return "".join(f"<div>{escape(row) or '&nbsp;'}</div>" for row in text.splitlines())


def table_as_html(rows: Sequence[Sequence[str]]) -> str:
    """Rows of plain cells as a ruled table, without those that are empty."""
    cells = ["".join(f"<td>{escape(cell)}</td>" for cell in row) for row in rows if any(row)]
    parts = (cells[at : at + _ROWS_A_TABLE] for at in range(0, len(cells), _ROWS_A_TABLE))
    return "".join(f"<table class=ruled><tr>{'</tr><tr>'.join(part)}</tr></table>" for part in parts)
