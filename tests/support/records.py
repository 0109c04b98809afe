"""Records made by hand, for tests of what is derived from them."""

from scanward.daemon.layout.order import plain_blocks
from scanward.daemon.records.document import Arrival, Document, Filed, Files
from scanward.daemon.records.geometry import corners, spread_words
from scanward.daemon.records.page import Evidence, Line, Page, Reading, Source


def new_document(id=1, name="scan"):
    return Document(id, Arrival(name, "", "2026-12-01"), Filed(Files("", "")))


def page_of(lines, width=595, height=842):
    evidence = Evidence("scan", width, height, lines)
    return Page(1, Source("", 0), evidence, Reading(plain_blocks(evidence)))


def page_with(*texts):
    """A line for each text, from the top down."""
    lines = []
    for row, text in enumerate(texts):
        quad = corners((0.05, 0.05 + 0.03 * row, 0.05 + min(0.01 * len(text), 0.9), 0.065 + 0.03 * row))
        lines.append(Line(quad, spread_words(quad, text, 0, 1)))
    return page_of(lines)


def assert_holds(current, stored):
    """A later release may add fields."""
    if isinstance(stored, dict):
        for key, value in stored.items():
            assert_holds(current[key], value)
    elif isinstance(stored, list):
        for pair in zip(current, stored, strict=True):
            assert_holds(*pair)
    else:
        assert current == stored
