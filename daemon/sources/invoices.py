"""Electronic invoices in the two syntaxes of EN 16931: UBL, and CII as in ZUGFeRD. XRechnung is either."""

import re
from html import escape
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from scanward.daemon.basics.names import sender_key
from scanward.daemon.basics.text import one_line
from scanward.daemon.model.amount import Amount
from scanward.daemon.model.fields import CARD, CREDIT_NOTE, DIRECT_DEBIT, SELF_BILLED, TRANSFER
from scanward.daemon.sources.markup import lines_as_html, table_as_html

# Each value's paths, of which the first that is there counts. One that starts with a slash starts at the root.
_FIELDS = {
    "reference": "ExchangedDocument/ID HeaderExchangedDocument/ID /ID",
    "date": "IssueDateTime/DateTimeString /IssueDate",
    "due_date": "DueDateDateTime/DateTimeString /DueDate PaymentDueDate",
    "sender": "SellerTradeParty/Name AccountingSupplierParty//RegistrationName AccountingSupplierParty//PartyName/Name",
    "total": "GrandTotalAmount TaxInclusiveAmount PayableAmount",
    "currency": "InvoiceCurrencyCode DocumentCurrencyCode",
    "iban": "PayeePartyCreditorFinancialAccount/IBANID PayeeFinancialAccount/ID",
    "amount_due": "DuePayableAmount PayableAmount",
    "payment_reference": "PaymentReference PaymentID",
    "payee": "PayeeTradeParty/Name PayeeParty/PartyName/Name",
}
_TYPE_CODE = "ExchangedDocument/TypeCode HeaderExchangedDocument/TypeCode /InvoiceTypeCode /CreditNoteTypeCode"
# The codes of UNTDID 1001 that EN 16931 counts as credit notes.
_CREDIT_CODES = {"81", "83", "261", "262", "296", "308", "381", "396", "420", "458", "532"}
# With these, the buyer has written the invoice, and it is the buyer who pays.
_SELF_BILLED_CODES = {"389", "261", "527"}
_MEANS_CODE = "SpecifiedTradeSettlementPaymentMeans/TypeCode PaymentMeansCode"
# By the codes of UNTDID 4461. Any other, such as cash, says nothing of who has to act.
_MEANS = {
    **dict.fromkeys(("30", "31", "42", "58"), TRANSFER),
    **dict.fromkeys(("49", "59"), DIRECT_DEBIT),
    **dict.fromkeys(("48", "54", "55"), CARD),
}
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
    "Total": _FIELDS["total"],
    "Prepaid": "TotalPrepaidAmount PrepaidAmount",
    "Rounding": "RoundingAmount PayableRoundingAmount",
    "Amount due": _FIELDS["amount_due"],
}
_NOTES = "IncludedNote/Content", "Note", "SpecifiedTradePaymentTerms/Description"
_MANDATE = "DirectDebitMandateID PaymentMandate/ID"


def invoice_values(xml: bytes) -> dict[str, str]:
    """An invoice's fields. One that is not well-formed has none."""
    try:
        return _values(ElementTree.fromstring(xml))
    except (ElementTree.ParseError, LookupError, ValueError):
        return {}


def _values(root: Element) -> dict[str, str]:
    values = {key: _text(root, paths) for key, paths in _FIELDS.items()}
    for key in ("date", "due_date"):
        values[key] = re.sub(r"^(\d{4})-?(\d\d)-?(\d\d).*", r"\1-\2-\3", values[key])
    if _text(root, _TYPE_CODE) in _CREDIT_CODES or root.tag.endswith("}CreditNote"):
        values["kind"] = CREDIT_NOTE
    elif values["total"]:
        values["kind"] = "invoice"
    values["payment_means"] = _means(root)
    if sender_key(values["payee"]) == sender_key(values["sender"]):
        del values["payee"]
    return {key: value for key, value in values.items() if value}


def _means(root: Element) -> str:
    """Tell how an invoice is paid. If a transfer is among several ways, the buyer may have to act."""
    if _text(root, _TYPE_CODE) in _SELF_BILLED_CODES:
        return SELF_BILLED
    stated = [_MEANS.get(one_line(code.text or ""), "") for code in _found(root, _MEANS_CODE)]
    if TRANSFER in stated:
        return TRANSFER
    return DIRECT_DEBIT if _text(root, _MANDATE) else next(filter(None, stated), "")


def invoice_as_html(xml: bytes) -> str:
    """Its parties, lines, sums and notes."""
    root = ElementTree.fromstring(xml)
    values = _values(root)
    parties = [party for paths in _PARTIES for party in _found(root, paths)[:1]]
    addresses = [lines_as_html("\n".join(filter(None, (_text(party, each) for each in _ADDRESS)))) for party in parties]
    facts = [f"{label}: {values[key]}" for key, label in _LABELS.items() if key in values]
    if means := _MEANS_IN_WORDS.get(values.get("payment_means", "")):
        mandate = _text(root, _MANDATE)
        facts.append(f"{means}, mandate {mandate}" if mandate else means)
    lines = [[_text(line, paths) for paths in _COLUMNS.values()] for name in _LINES for line in _found(root, name)]
    amounts = {label: _amount(_text(root, paths)) for label, paths in _SUMS.items()}
    sums = [f"{label}: {amount} {values.get('currency', '')}" for label, amount in amounts.items() if amount]
    notes = [each.text or "" for path in _NOTES for each in _found(root, path)]
    heading = f"<h1>{escape(values.get('kind', 'invoice').capitalize())}</h1>"
    parts = [*addresses, heading, lines_as_html("\n".join(facts)), table_as_html([list(_COLUMNS), *lines])]
    return "<br>".join([*parts, lines_as_html("\n".join(sums)), lines_as_html("\n".join(notes))])


def _amount(text: str) -> str:
    amount = Amount.of(text)
    return amount.decimal if amount else text


def _found(root: Element, paths: str) -> list[Element]:
    for path in paths.split():
        if found := root.findall(("." if path.startswith("/") else ".//") + re.sub(r"\w+", r"{*}\g<0>", path)):
            return found
    return []


def _text(root: Element, paths: str) -> str:
    return next((one_line(each.text or "") for each in _found(root, paths)), "")
