"""Whether a document asks its addressee to pay."""

from scanward.daemon.basics.text import has_digit
from scanward.daemon.fields.sheet import Sheet
from scanward.daemon.model.document import NOTHING_TO_PAY, Fields

# A row that names a direct debit with one of these tells how this sum is paid. Without, it may only offer one.
_ABOUT_THE_SUM = {"amount", "total", "payable", "paid", "bank"}


def is_to_be_paid(fields: Fields, sheet: Sheet) -> bool:
    """A bill is, and anything else with a total and a due date, unless the sum is collected."""
    if fields.kind in NOTHING_TO_PAY or not fields.total or float(fields.total) <= 0:
        return False
    return fields.kind == "reminder" or (bool(fields.due_date or fields.kind == "invoice") and not _is_collected(sheet))


def _is_collected(sheet: Sheet) -> bool:
    for row, hits, cues in zip(sheet.rows, sheet.hits, sheet.row_cues, strict=True):
        mentions = len({hit.start for hit in hits if hit.cue == "debit" and hit.weight == 1})
        if mentions > 1 or (mentions and (has_digit(row.text) or _ABOUT_THE_SUM & cues.keys())):
            return True
    return False
