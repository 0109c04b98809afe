"""The plain HTML that every kind of text is turned into before it is printed."""

import re
from collections.abc import Sequence
from html import escape

import nh3

_TAGS = {"p", "br", "div", "b", "strong", "i", "em", "ul", "ol", "li", "blockquote", "pre", "h1", "h2", "h3", "h4"}
_TAGS |= {"table", "thead", "tbody", "tr", "td", "th"}
# The time to lay a table out grows faster than its length.
_ROWS_A_TABLE = 200


def harmless(html: str) -> str:
    """Somebody's HTML with nothing that could load or run."""
    return nh3.clean(html, tags=_TAGS, attributes={}, clean_content_tags={"script", "style", "title"})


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
