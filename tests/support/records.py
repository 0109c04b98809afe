"""Records made by hand, for tests of what is derived from them."""

from scanward.daemon.model.document import Arrival, Document, Filed, Files
from scanward.daemon.model.geometry import corners, spread_words
from scanward.daemon.model.page import Evidence, Line, Page, Reading, Source
from scanward.daemon.ocr.layout.order import plain_blocks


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


# What releases 0.1 and 0.2 wrote without promising it, and what only repeated another field.
NOT_PROMISED = """history edited accepted_warnings keep_blanks keep_whole stack may_extend opening opening_error
claims fault naming name_is_final pdf_problem cautions source_keys gather is_imported is_backlog imported_text
layers corrections legible"""


def assert_holds(current, stored):
    """A later release may add fields."""
    if isinstance(stored, dict):
        for key in stored.keys() - NOT_PROMISED.split():
            assert_holds(current[key], stored[key])
    elif isinstance(stored, list):
        for pair in zip(current, stored, strict=True):
            assert_holds(*pair)
    else:
        assert current == stored
