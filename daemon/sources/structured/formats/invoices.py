"""An electronic invoice as a page that a person can read, with the files that it carries."""

import base64
from contextlib import suppress
from xml.etree.ElementTree import Element

from scanward.daemon.model.amount import Amount
from scanward.daemon.model.fields import CARD, DIRECT_DEBIT, SELF_BILLED
from scanward.daemon.sources.invoices import FIELDS, MANDATE, elements_at, invoice_in, text_at, values_of
from scanward.daemon.sources.structured.parts import AttachedPdf, Cell, Paragraph, Part, Picture, Table

_MEANS_IN_WORDS = {
    DIRECT_DEBIT: "Collected by direct debit",
    CARD: "Paid by card",
    SELF_BILLED: "Self-billed by the buyer",
}
_LABELS = {
    "reference": "Invoice number",
    "date": "Invoice date",
    "due_date": "Due date",
    "payee": "Payee",
    "iban": "IBAN",
    "payment_reference": "Payment reference",
}
_PARTIES = "SellerTradeParty AccountingSupplierParty", "BuyerTradeParty AccountingCustomerParty"
_ADDRESS = (
    "/Name RegistrationName PartyName/Name",
    "LineOne StreetName",
    "PostcodeCode PostalZone",
    "CityName",
    "SpecifiedTaxRegistration/ID PartyTaxScheme/CompanyID",
)
_LINES = "IncludedSupplyChainTradeLineItem", "InvoiceLine", "CreditNoteLine"
_COLUMNS = {
    "Item": "SpecifiedTradeProduct/Name Item/Name",
    "Details": "SpecifiedTradeProduct/Description Item/Description",
    "Quantity": "BilledQuantity InvoicedQuantity CreditedQuantity",
    "Price": "NetPriceProductTradePrice/ChargeAmount PriceAmount",
    "Amount": "LineTotalAmount LineExtensionAmount",
}
_SUMS = {
    "Discounts": "AllowanceTotalAmount",
    "Charges": "ChargeTotalAmount",
    "Net": "TaxBasisTotalAmount TaxExclusiveAmount",
    "VAT": "TaxTotalAmount /TaxTotal/TaxAmount",
    "Total": FIELDS["total"],
    "Prepaid": "TotalPrepaidAmount PrepaidAmount",
    "Rounding": "RoundingAmount PayableRoundingAmount",
    "Amount due": FIELDS["amount_due"],
}
_NOTES = "IncludedNote/Content", "Note", "SpecifiedTradePaymentTerms/Description"
_CARRIED = "EmbeddedDocumentBinaryObject AttachmentBinaryObject"
_HEADING_SIZE = 20


def parts_of_invoice(xml: bytes) -> list[Part]:
    """Give an invoice's parties, lines, sums and notes, and then the files that it carries."""
    root = invoice_in(xml)
    values = values_of(root)
    parts: list[Part] = []
    for paths in _PARTIES:
        for party in elements_at(root, paths)[:1]:
            parts.append(_lines([text_at(party, each) for each in _ADDRESS]))
    parts.append(Paragraph(values.get("kind", "invoice").capitalize(), "heading", 1, _HEADING_SIZE))
    parts += [_lines(_facts(root, values)), _items(root), _lines(_sums(root, values.get("currency", "")))]
    for path in _NOTES:
        parts += [Paragraph((note.text or "").strip()) for note in elements_at(root, path)]
    for carried in elements_at(root, _CARRIED):
        parts += _carried(carried)
    return parts


def _lines(lines: list[str]) -> Paragraph:
    return Paragraph("\n".join(filter(None, lines)))


def _facts(root: Element, values: dict[str, str]) -> list[str]:
    facts = [f"{label}: {values[key]}" for key, label in _LABELS.items() if key in values]
    if means := _MEANS_IN_WORDS.get(values.get("payment_means", "")):
        mandate = text_at(root, MANDATE)
        facts.append(f"{means}, mandate {mandate}" if mandate else means)
    return facts


def _items(root: Element) -> Table:
    rows = [list(_COLUMNS)]
    for name in _LINES:
        for line in elements_at(root, name):
            rows.append([text_at(line, paths) for paths in _COLUMNS.values()])
    return Table([dict(enumerate(map(Cell, row))) for row in rows])


def _sums(root: Element, currency: str) -> list[str]:
    sums = []
    for label, paths in _SUMS.items():
        if text := text_at(root, paths):
            amount = Amount.of(text)
            sums.append(f"{label}: {amount.decimal if amount else text} {currency}")
    return sums


def _carried(element: Element) -> list[Part]:
    """Name a file that an invoice carries, and show it if it is a PDF or a picture."""
    content = b""
    with suppress(ValueError):
        content = base64.b64decode(element.text or "")
    name = Paragraph(f"Attached: {element.get('filename') or 'a file'}", is_aside=True)
    return [name, AttachedPdf(content) if content.startswith(b"%PDF-") else Picture(content)]
