"""HTML and OTSL tables as rectangular grids. A merged cell's text stands in its first position."""

import re
from html.parser import HTMLParser

from scanward.daemon.ocr.model.formats.blocks import AnswerBlock
from scanward.daemon.ocr.model.formats.latex import with_plain_quantities

OTSL_CELL = re.compile(r"<(fcel|ecel|lcel|ucel|xcel|ched|rhed|srow|nl)>")
_MAX_SPAN = 50
# Anything else in angle brackets, such as an address or a placeholder, is the page's own text.
_NO_TAG = re.compile(
    r"<(?!/?(?:table|thead|tbody|tfoot|caption|colgroup|col|tr|td|th|br|hr|p|div|span|ul|ol|li|img|a|font|center"
    r"|b|i|u|s|em|strong|sub|sup)[ />])"
)


def table(rows: list[list[str]]) -> AnswerBlock:
    """Rows of cells, filled up to one width."""
    rows = [[" ".join(with_plain_quantities(cell).split()) for cell in row] for row in rows if row]
    width = max(map(len, rows), default=0)
    return AnswerBlock("table", [row + [""] * (width - len(row)) for row in rows])


def from_otsl(text: str) -> AnswerBlock:
    """A table from OTSL's tags."""
    rows: list[list[str]] = [[]]
    parts = OTSL_CELL.split(text)
    for tag, content in zip(parts[1::2], parts[2::2], strict=True):
        if tag != "nl":
            rows[-1].append(content)
        else:
            rows.append([content] if content.strip() else [])
    return table(rows)


def from_html(text: str) -> AnswerBlock:
    """A table from HTML, however broken."""
    parser = _TableParser()
    parser.feed(_NO_TAG.sub("&lt;", text))
    parser.close()
    return table(parser.rows)


class _TableParser(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.rows: list[list[str]] = [[]]
        self._covered: set[tuple[int, int]] = set()
        self._column: int | None = None

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag == "tr":
            self.rows.append([])
            self._column = None
        elif tag in ("td", "th"):
            attributes = dict(attrs)
            self._open_cell(_span(attributes.get("rowspan")), _span(attributes.get("colspan")))
        elif tag in ("br", "p", "li"):
            self.handle_data(" ")

    def handle_data(self, data: str) -> None:
        if self._column is None and data.strip():
            self._open_cell(1, 1)
        if self._column is not None:
            self.rows[-1][self._column] += data

    def _open_cell(self, rows: int, columns: int) -> None:
        row, top = self.rows[-1], len(self.rows) - 1
        while (top, len(row)) in self._covered:
            row.append("")
        self._column = len(row)
        row += [""] * columns
        self._covered |= {(top + down, self._column + across) for down in range(1, rows) for across in range(columns)}


def _span(value: str | None) -> int:
    return min(max(int(value[:4]), 1), _MAX_SPAN) if value and value.isdecimal() else 1
