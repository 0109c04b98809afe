"""What a creditor asks to have on a transfer: a reference, and the name of the account's holder."""

import re
from collections.abc import Iterator

from scanward.daemon.basics.references import structured_form
from scanward.daemon.basics.text import has_digit
from scanward.daemon.fields.sheet import Sheet, Spot

_INTERNATIONAL = re.compile(r"\bRF ?\d\d(?: ?[A-Z\d]){1,21}\b")
_BELGIAN = re.compile(r"[+*]{3} ?\d{3} ?/ ?\d{4} ?/ ?\d{5} ?[+*]{3}")
_SWISS = re.compile(r"\b\d\d(?: ?\d{5}){5}\b")
# What parts a label from its value.
_AFTER_A_LABEL = re.compile(r"[ \t:.#]*")
# What ends a value within its line: the end of a sentence, a bracket, a list's mark, or the account.
_END_OF_A_VALUE = re.compile(r"(?<=\d)[.,;](?: |$)| [(|·•]|,? (?:IBAN|BIC)\b|$")
_A_CODE = re.compile(r"(?:[A-Z][\w./-]* )?\S*\d\S*(?: \S*\d\S*)*")
_A_NAME = re.compile(r"[^\W\d_a-z][^,:]{2,69}")
# With one of these, what follows a label is another label.
_LABELS = {"payee", "payment_reference", "number", "amount"}
# The holder's name stands no further from the account.
_MOST_ROWS_FROM_ACCOUNT = 4


def find_checked_reference(sheet: Sheet, iban: str | None) -> tuple[str, Spot] | None:
    """Find the first reference whose check digits are right."""
    for spot, _ in sheet.find(_INTERNATIONAL):
        # The pattern may have run on into the next words.
        for word in reversed(spot.words):
            part = spot.span(spot.start, min(word.end, spot.end))
            if reference := structured_form(part.text, None):
                return reference, part
    for pattern in (_BELGIAN, _SWISS):
        for spot, _ in sheet.find(pattern):
            if structured_form(spot.text, iban):
                return spot.text.replace(" ", ""), spot
    return None


def find_labelled_reference(sheet: Sheet) -> Spot | None:
    """Find what stands after a label such as "Payment reference". In a sentence, only the code itself is taken."""
    for label, value in _labelled(sheet, "payment_reference"):
        if label.start == label.piece.start and has_digit(value.text):
            return value
        if code := _A_CODE.match(value.text):
            return value.span(value.start, value.start + code.end())
    return None


def find_payee(sheet: Sheet, account: Spot) -> Spot | None:
    """Find the name after a label such as "Account holder", near the account to pay into."""
    names = []
    for _, value in _labelled(sheet, "payee"):
        name = _A_NAME.match(value.text)
        is_near = abs(value.at - account.at) <= _MOST_ROWS_FROM_ACCOUNT
        if name and is_near and not has_digit(name[0]) and not _LABELS & value.cues.keys():
            names.append(value.span(value.start, value.start + len(name[0].rstrip())))
    return min(names, key=lambda name: abs(name.at - account.at), default=None)


def _labelled(sheet: Sheet, cue: str) -> Iterator[tuple[Spot, Spot]]:
    """Give each label that has a cue, with the value after it or under it."""
    for at, hits in enumerate(sheet.hits):
        for hit in hits:
            if hit.cue != cue or hit.weight < 1:
                continue
            label = Spot(sheet, at, hit.start, hit.end)
            gap = _AFTER_A_LABEL.match(label.row.text, label.end)
            start = gap.end() if gap else label.end
            if start < len(label.row.text):
                value = label.span(start, label.span(start, start + 1).piece.end)
                yield label, _up_to_its_end(value)
            if label.piece.end <= start and label.below:
                yield label, _up_to_its_end(label.below)


def _up_to_its_end(value: Spot) -> Spot:
    end = _END_OF_A_VALUE.search(value.text)
    return value.span(value.start, value.start + end.start()) if end else value
