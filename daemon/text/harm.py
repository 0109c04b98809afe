"""How much harm a doubt could do if it were left wrong. Review takes the worst first."""

import re

from scanward.daemon.basics.text import fold, has_digit
from scanward.daemon.model.page import Doubt
from scanward.daemon.model.view import PageView

_BARCODE_CAPTION, _WORDS, _UNREAD_INK, _A_NUMBER, _A_DISPUTE, _A_KEY_NUMBER = range(6)
_KEY_SHAPE = re.compile(r"\d[.,]\d\d\b|\d[./-]\d\d?[./-]\d|\b[A-Z]{2}\d\d")
_KEY_LABEL = re.compile(
    r"\b(?:tota\w+|due|date|dat[au]m?|fecha|iban|account|konto\w*|compte|ref\w*|no|nr|\w*num\w+|\w*betrag|pin)\b"
)
_CAPTION = re.compile(r"\*\w+\*|[\d ]{12,}")
_LABEL_CHARACTERS = 40


def harm_of(page: PageView, doubt: Doubt) -> int:
    """A doubt's rank. Totals, dates, account and reference numbers are highest, and barcodes' captions lowest."""
    if not doubt.text:
        return _UNREAD_INK
    if not has_digit(doubt.text + doubt.other):
        return _WORDS
    before = page.text[max(doubt.start - _LABEL_CHARACTERS, 0) : doubt.start].rpartition("\n")[2]
    if _KEY_SHAPE.search(doubt.text) or _KEY_LABEL.search(fold(before)):
        return _A_KEY_NUMBER
    if _CAPTION.fullmatch(" ".join(word.text for word in page.lines[doubt.line].words)):
        return _BARCODE_CAPTION
    return _A_DISPUTE if doubt.kind == "disputed" else _A_NUMBER
