"""What a document adds to the sum of a list."""

from scanward.daemon.model.amount import Amount
from scanward.daemon.model.document import Document
from scanward.daemon.model.fields import CREDIT_NOTE

# A reminder repeats a bill, a quote or an order is no bill yet, and a payslip is income.
# They have a sum only in a list that asks for their kind.
KINDS_SUMMED_ALONE = ("reminder", "quote", "order", "payslip")
_KINDS_SPENT = ("invoice", "receipt", CREDIT_NOTE, "ticket")
# A number on one of these may be a balance, an income or a limit.
_KINDS_WITH_OTHER_NUMBERS = ("letter", "notice", "contract", "certificate", "policy", "tax form", "report", "manual")


def spent(document: Document) -> Amount | None:
    """Give a document's total if that is money which was paid or is owed. A credit note's is negative."""
    fields = document.fields
    total = fields.amount("total")
    if total is None or fields.kind in (*KINDS_SUMMED_ALONE, "statement"):
        return None
    if fields.kind == CREDIT_NOTE:
        return -abs(total)
    if fields.kind in _KINDS_SPENT or fields.is_a_bill or document.owner.details.get("paid") is not None:
        return total
    if fields.kind in _KINDS_WITH_OTHER_NUMBERS:
        return None
    # It has no kind, or one of the owner's own.
    is_vouched_for = "total" in document.owner.details or document.found.kind in _KINDS_SPENT
    return total if is_vouched_for else None
