"""What the readers of spreadsheets share."""

import re

from scanward.daemon.sources.structured.parts import PageBreak, Paragraph, Part

_NUMERIC_DATE = re.compile(r"\d{1,4}([./-])\d{1,2}\1\d{1,4}\b\.?")
# On paper, "121.975" may be a whole number with its thousands set apart.
_THREE_DECIMALS = re.compile(r"(?<![\d.,])([1-9]\d{0,2})[.,](\d{3})(?![\d.,])")
_SHEET_NAME_SIZE = 13


def plain_date(shown: str, day: str) -> str:
    """Give the `day`, as in 2026-03-04, if a cell shows it in numbers whose order could be mistaken."""
    return day if _NUMERIC_DATE.match(shown) and not shown.startswith(day) else ""


def plain_number(shown: str, value: float) -> str:
    """Give a cell's number with a fourth decimal, if its three could be taken for thousands."""
    word = next((each for each in shown.split() if _THREE_DECIMALS.search(each)), "")
    return _THREE_DECIMALS.sub(r"\1.\g<2>0", word) if abs(value) < 1000 else ""


def one_after_the_other(sheets: dict[str, list[Part]]) -> list[Part]:
    """Join some sheets that are not empty. If there are several, each starts a page, under its name."""
    if len(sheets) == 1:
        return next(iter(sheets.values()))
    parts: list[Part] = []
    for name, own in sheets.items():
        # A sheet's name is not printed on paper, so it must not be taken for the sender's or for a title.
        parts += [PageBreak(), Paragraph(name, "heading", 2, _SHEET_NAME_SIZE, is_aside=True), *own]
    return parts
