"""The data that a document carries for machines: payment codes, Factur-X or ZUGFeRD, and a separator's code."""

import re

import zxingcpp

from scanward.daemon.basics.text import letters_only, one_line
from scanward.daemon.model.amount import Amount
from scanward.daemon.model.geometry import line_text
from scanward.daemon.model.page import Line, OwnData
from scanward.daemon.model.payment_codes import is_sound_epc, values_in
from scanward.daemon.ocr.quick.ink import Pixels
from scanward.daemon.sources.invoices import invoice_values

# Looking for a code takes time, and a page that has one also prints the account.
_ACCOUNT = re.compile(r"\bIBAN|\b[A-Z]{2}\d\d ?[A-Z\d]{4} ?\d")
_MAX_CHARACTERS = 140


def payment_codes(pixels: Pixels, lines: list[Line]) -> list[OwnData]:
    """Read the payment codes on a page. An EPC code also keeps its whole `text`."""
    if not any(_ACCOUNT.search(line_text(line)) for line in lines):
        return []
    found = []
    for code in zxingcpp.read_barcodes(pixels, zxingcpp.BarcodeFormats(zxingcpp.BarcodeFormat.QRCode)):
        values = _tidy(values_in(code.text))
        if is_sound_epc(code.text):
            values["text"] = code.text
        if values:
            found.append(OwnData("payment code", values))
    return found


def is_a_separator(pixels: Pixels, lines: list[Line], codes: tuple[str, ...]) -> bool:
    """Tell whether a page is a separator sheet with one of some codes."""
    if not codes:
        return False
    wanted = {letters_only(code) for code in codes}
    texts = {letters_only(line_text(line)) for line in lines if len(line_text(line)) > 1}
    # A true patch code is four bars that no barcode library reads, so its caption stands in for it.
    if texts and texts <= wanted:
        return True
    return any(letters_only(code.text) in wanted for code in zxingcpp.read_barcodes(pixels))


def embedded_invoice(xml: bytes | None) -> list[OwnData]:
    """What a PDF's attached invoice says. One that is not well-formed says nothing."""
    values = invoice_values(xml) if xml else {}
    return [OwnData("embedded invoice", _tidy(values))] if values else []


def _tidy(values: dict[str, str]) -> dict[str, str]:
    """Cut long values, and drop an amount or a currency that is none."""
    kept = {key: one_line(value)[:_MAX_CHARACTERS] for key, value in values.items()}
    for key in kept.keys() & {"total", "amount_due"}:
        amount = Amount.of(kept[key])
        kept[key] = amount.decimal if amount else ""
    if not re.fullmatch("[A-Z]{3}", kept.get("currency", "")):
        kept["currency"] = ""
    return {key: value for key, value in kept.items() if value}
