"""The text of payment codes: the EPC's (guideline 069-12), which is read and written, and the Swiss QR-bill's."""

import re

from scanward.daemon.basics.iban import compact
from scanward.daemon.basics.references import structured_form
from scanward.daemon.basics.text import one_line
from scanward.daemon.model.amount import Amount

MAX_BYTES = 331
LARGEST_CENTS = 99_999_999_999
_MAX_NAME_CHARACTERS = 70
_MAX_TEXT_CHARACTERS = 140
_EPC_HEADER = "BCD"
_SWISS_HEADER = "SPC"
# By the number in an EPC code's third line.
_CHARSETS = ("utf-8", *(f"iso-8859-{part}" for part in (1, 2, 4, 5, 7, 10, 15)))


def values_in(text: str) -> dict[str, str]:
    """Read what a payment code says, by the names of fields. Any other text says nothing."""
    # Each standard fixes the line of every value. A code may leave out its last lines.
    lines = dict(enumerate(map(one_line, text.splitlines())))
    if lines.get(0) == _EPC_HEADER:
        amount = lines.get(7, "")  # as in "EUR12.30"
        values = {
            "sender": lines.get(5),
            "iban": lines.get(6),
            "currency": amount[:3],
            "total": amount[3:],
            "payment_reference": lines.get(9) or lines.get(10),  # a structured one, or else free text
        }
    elif lines.get(0) == _SWISS_HEADER:
        values = {
            "sender": lines.get(5),
            "iban": lines.get(3),
            "currency": lines.get(19),
            "total": lines.get(18),
            "payment_reference": lines.get(28) or lines.get(29),
        }
    else:
        return {}
    values["iban"] = compact(values["iban"] or "")
    return {key: value for key, value in values.items() if value}


def is_sound_epc(text: str) -> bool:
    """Whether a text is an EPC code that can be drawn again as it is."""
    if not re.match(r"BCD\r?\n00[12]\r?\n[1-8]\r?\n(SCT|INST)\r?\n", text):
        return False
    try:
        return len(text.encode(charset_of(text))) <= MAX_BYTES
    except UnicodeEncodeError:
        return False


def charset_of(epc: str) -> str:
    """Name the encoding that an EPC code declares."""
    return _CHARSETS[int(epc.splitlines()[2]) - 1]


def epc_text(name: str, iban: str, amount: Amount, reference: str) -> str:
    """Write an EPC code. Where its bytes would be too many, the longer of the name and the free text is cut."""
    name = one_line(name)[:_MAX_NAME_CHARACTERS]
    structured = structured_form(reference, iban) or ""
    free_text = "" if structured else one_line(reference)[:_MAX_TEXT_CHARACTERS]
    while True:
        # Version 002, in UTF-8, for a SEPA credit transfer. The BIC and the purpose stay empty.
        lines = [_EPC_HEADER, "002", "1", "SCT", "", name, iban, f"EUR{amount.decimal}", "", structured, free_text]
        text = "\n".join(lines).rstrip()
        if len(text.encode()) <= MAX_BYTES:
            return text
        if len(free_text.encode()) > len(name.encode()):
            free_text = free_text[:-1]
        else:
            name = name[:-1]
