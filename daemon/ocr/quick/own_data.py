"""The data that a document carries for machines: EPC and Swiss payment codes, and Factur-X or ZUGFeRD."""

import re

import zxingcpp

from scanward.daemon.basics.text import one_line
from scanward.daemon.model.geometry import line_text
from scanward.daemon.model.page import Line, OwnData
from scanward.daemon.ocr.quick.ink import Pixels
from scanward.daemon.sources.invoices import invoice_values

# Looking for a code takes time, and a page that has one also prints the account.
_ACCOUNT = re.compile(r"\bIBAN|\b[A-Z]{2}\d\d ?[A-Z\d]{4} ?\d")
_EPC_ROWS = {"sender": 5, "iban": 6}
_EPC_AMOUNT_ROW = 7
_SWISS_ROWS = {"iban": 3, "sender": 5, "total": 18, "currency": 19}
_MAX_CHARACTERS = 140


def payment_codes(pixels: Pixels, lines: list[Line]) -> list[OwnData]:
    """What the payment codes on a page say."""
    if not any(_ACCOUNT.search(line_text(line)) for line in lines):
        return []
    found = []
    for code in zxingcpp.read_barcodes(pixels, zxingcpp.BarcodeFormats(zxingcpp.BarcodeFormat.QRCode)):
        rows = dict(enumerate(code.text.splitlines()))
        if rows.get(0) == "BCD":
            amount = rows.get(_EPC_AMOUNT_ROW, "")  # as in "EUR12.30"
            values = {key: rows.get(at) for key, at in _EPC_ROWS.items()}
            values |= {"currency": amount[:3], "total": amount[3:]}
            found.append(OwnData("payment code", _tidy(values)))
        elif rows.get(0) == "SPC":
            found.append(OwnData("payment code", _tidy({key: rows.get(at) for key, at in _SWISS_ROWS.items()})))
    return found


def embedded_invoice(xml: bytes | None) -> list[OwnData]:
    """What a PDF's attached invoice says. One that is not well-formed says nothing."""
    values = invoice_values(xml) if xml else {}
    return [OwnData("embedded invoice", _tidy({**values}))] if values else []


def _tidy(values: dict[str, str | None]) -> dict[str, str]:
    kept = {key: one_line(value)[:_MAX_CHARACTERS] for key, value in values.items() if value and value.strip()}
    if re.fullmatch(r"-?\d+(?:\.\d+)?", kept.get("total", "")):
        kept["total"] = f"{float(kept['total']):.2f}"
    return {key: value for key, value in kept.items() if key != "currency" or re.fullmatch("[A-Z]{3}", value)}
