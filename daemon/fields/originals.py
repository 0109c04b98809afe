"""Telling that a paper has a value of its own, as a deed or a voucher has."""

from scanward.daemon.fields.amounts import has_amount
from scanward.daemon.fields.sheet import Sheet, Spot
from scanward.daemon.model.geometry import height_of

# These list what was bought or paid, which may be a passport or a voucher.
_OF_ACCOUNTS = ("invoice", "receipt", "reminder", "payslip", "statement", "quote", "order")
# A heading has no more words, and is among the first rows or in type this much larger than the usual.
_HEADING_WORDS, _FIRST_ROWS, _LARGE = 8, 10, 1.3
# A shorter word counts only as it is spelt: "Leeds" is one letter from "deeds".
_SHORTEST_GUESS = 8


def is_an_original(sheet: Sheet, kind: str | None) -> bool:
    """Whether the first page calls itself one."""
    pieces = (piece for row in sheet.pieces for piece in row if piece.frame.position == 0)
    return any(_names_one(piece) and _is_a_heading(piece, kind) for piece in pieces)


def _names_one(piece: Spot) -> bool:
    hits = (hit for hit in piece.hits if hit.cue == "original")
    return any(hit.weight == 1 or hit.end - hit.start >= _SHORTEST_GUESS for hit in hits)


def _is_a_heading(piece: Spot, kind: str | None) -> bool:
    is_large = height_of(piece.box) > _LARGE * piece.frame.line_height
    if kind in _OF_ACCOUNTS:
        return is_large or (
            piece.at < _FIRST_ROWS // 2 and not has_amount(piece.row.text) and "number" not in piece.cues
        )
    starts_with_it = any(hit.cue == "original" and hit.start == piece.start for hit in piece.hits)
    is_short = len(piece.text.split()) <= _HEADING_WORDS and not piece.text.endswith((".", ","))
    return is_large or (is_short and (piece.at < _FIRST_ROWS or starts_with_it))
