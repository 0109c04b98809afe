"""How much room text takes in an ordinary typeface."""

from functools import cache

import pymupdf


def width_in_type(text: str) -> float:
    """A text's width in Helvetica, in units of the type's size."""
    return sum(map(_width_of, text))


@cache
def _width_of(char: str) -> float:
    return float(pymupdf.get_text_length(char, fontsize=1))
