"""A bill's payment code. It is given only when all that it holds is sure."""

from scanward.daemon.model import owing
from scanward.daemon.model.amount import Amount
from scanward.daemon.model.document import Document
from scanward.daemon.model.errors import UsageError
from scanward.daemon.model.payment_codes import LARGEST_CENTS, epc_text, values_in
from scanward.daemon.service.core import Service


def code_of(service: Service, id: int) -> str:
    """Give the text of a bill's EPC code. Raises `UsageError` with the reason if it must not have one."""
    bill = service.document(id)
    if reason := why_no_code(service, bill):
        raise UsageError(reason)
    fields = bill.fields
    amount = fields.amount("amount_due")
    assert amount and fields.iban
    if fields.printed_code and _agrees_with_printed_code(bill):
        return fields.printed_code
    name, reference = fields.payee or fields.sender, fields.payment_reference or fields.reference
    return epc_text(name or "", fields.iban, amount, reference or "")


def _agrees_with_printed_code(bill: Document) -> bool:
    """Whether the code on the bill asks for the amount due, and the owner has corrected nothing else in it."""
    fields, found = bill.fields, bill.found
    printed = values_in(fields.printed_code or "")
    asked = Amount.of(printed.get("total"), printed.get("currency"))
    is_corrected = (fields.payee, fields.payment_reference) != (found.payee, found.payment_reference)
    is_same_amount = asked is not None and asked.is_same_as(fields.amount("amount_due"))
    return is_same_amount and printed.get("iban") == fields.iban and not is_corrected


def why_no_code(service: Service, bill: Document) -> str | None:
    """Say why a document must not have a payment code, or give None if it may."""
    fields = bill.fields
    if bill.owner.deleted or owing.paid(bill) is not False:
        reason = owing.why_not_due(bill)
        return reason[0].lower() + reason[1:] if reason else "it is not to be paid."
    if fields.amount_due is None and not bill.progress.is_up_to_date:
        return "its amount due has not been looked for yet. Wait until the daemon is idle, or set it."
    amount = fields.amount("amount_due")
    is_in_euros = amount is not None and amount.currency == "EUR" and 0 < amount.cents <= LARGEST_CENTS
    if not (fields.iban and (fields.payee or fields.sender) and is_in_euros):
        return "a payment code needs a sender, an IBAN and an amount due in euros."
    if unsure := _unsure_fields(bill):
        names = " and ".join(key.replace("_", " ") for key in unsure)
        return f"confirm its {names} first, to get a payment code."
    if bill.questions:
        return "answer the question about it first, to get a payment code."
    return _objection_in_its_debt(service, bill)


def _unsure_fields(bill: Document) -> list[str]:
    """List the fields that a code would hold and that are unsure. Those that release 0.2 found have no confidence."""
    fields = bill.fields
    keys = ["payee" if fields.payee else "sender", "iban", "amount_due", "currency"]
    if fields.payment_reference:
        keys.append("payment_reference")
    elif fields.reference:
        keys.append("reference")
    unsure = [key for key in keys if key in fields.to_check or key not in fields.confidence]
    return [*unsure, "payment_means"] if "payment_means" in fields.to_check else unsure


def _objection_in_its_debt(service: Service, bill: Document) -> str | None:
    """Say why the other papers of a bill's debt speak against paying it by a code, or give None."""
    documents = service.store.documents
    for later in map(documents.get, documents.replacing(bill.id)):
        if later.fields.iban:
            return f"document {later.id} is due in its place."
    if bill.standing.due and bill.standing.due.is_disputed:
        return "its copies differ in their amount or their account. Correct or delete the wrong one first."
    for earlier in map(documents.get, bill.standing.replaces):
        if any(question.code == "seems_paid" for question in earlier.questions):
            return f"it includes document {earlier.id}, which seems to be paid. Answer the question about that first."
    return None
