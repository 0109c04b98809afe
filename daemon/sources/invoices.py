"""Electronic invoices in the two syntaxes of EN 16931: UBL, and CII as in ZUGFeRD. XRechnung is either."""

import re
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from scanward.daemon.basics.names import sender_key
from scanward.daemon.basics.text import one_line
from scanward.daemon.model.fields import CARD, CREDIT_NOTE, DIRECT_DEBIT, SELF_BILLED, TRANSFER

INVOICE_TAG = re.compile(r"xsd:(?:Invoice|CreditNote)-2}(?:Invoice|CreditNote)$|}CrossIndustry(?:Invoice|Document)$")
# Each value's paths, of which the first that is there counts. One that starts with a slash starts at the root.
FIELDS = {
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
MANDATE = "DirectDebitMandateID PaymentMandate/ID"


def invoice_values(xml: bytes) -> dict[str, str]:
    """An invoice's fields. One that is not well-formed has none."""
    try:
        return values_of(invoice_in(xml))
    except (ElementTree.ParseError, LookupError, ValueError):
        return {}


def invoice_in(xml: bytes) -> Element:
    """Parse an invoice. One that came over Peppol may still be in its envelope."""
    root = ElementTree.fromstring(xml)
    return next((element for element in root.iter() if INVOICE_TAG.search(element.tag)), root)


def values_of(root: Element) -> dict[str, str]:
    """Give the fields that an invoice states."""
    values = {key: text_at(root, paths) for key, paths in FIELDS.items()}
    for key in ("date", "due_date"):
        values[key] = re.sub(r"^(\d{4})-?(\d\d)-?(\d\d).*", r"\1-\2-\3", values[key])
    if text_at(root, _TYPE_CODE) in _CREDIT_CODES or root.tag.endswith("}CreditNote"):
        values["kind"] = CREDIT_NOTE
    elif values["total"]:
        values["kind"] = "invoice"
    values["payment_means"] = _means(root)
    if sender_key(values["payee"]) == sender_key(values["sender"]):
        del values["payee"]
    return {key: value for key, value in values.items() if value}


def _means(root: Element) -> str:
    """Tell how an invoice is paid. If a transfer is among several ways, the buyer may have to act."""
    if text_at(root, _TYPE_CODE) in _SELF_BILLED_CODES:
        return SELF_BILLED
    stated = [_MEANS.get(one_line(code.text or ""), "") for code in elements_at(root, _MEANS_CODE)]
    if TRANSFER in stated:
        return TRANSFER
    return DIRECT_DEBIT if text_at(root, MANDATE) else next(filter(None, stated), "")


def elements_at(root: Element, paths: str) -> list[Element]:
    """List the elements at the first of some paths that has any."""
    for path in paths.split():
        if found := root.findall(("." if path.startswith("/") else ".//") + re.sub(r"\w+", r"{*}\g<0>", path)):
            return found
    return []


def text_at(root: Element, paths: str) -> str:
    """Give the text at the first of some paths that is there."""
    return next((one_line(each.text or "") for each in elements_at(root, paths)), "")
