"""Which fields each kind of document needs. Only those are worth a question to the owner."""

from scanward.daemon.model.fields import CREDIT_NOTE, NOTHING_TO_PAY, Fields

_WITH_A_TOTAL = ("invoice", "receipt", "reminder", "payslip", "quote", CREDIT_NOTE)
# Their period dates these, or nothing does.
_OFTEN_UNDATED = ("policy", "tax form", "manual")
_OFTEN_UNSIGNED = ("ticket", "manual")
# What else there is to pay for may be asked for by a letter of any kind.
_FOR_PAYING = ("due_date", "iban", "reference")


def must_have(field: str, fields: Fields) -> bool:
    """Whether a document is incomplete without a field, so that the owner is asked even if nothing was found."""
    match field:
        case "sender":
            return fields.kind not in _OFTEN_UNSIGNED
        case "date":
            return fields.kind not in (*_OFTEN_UNDATED, "order")
        case "total":
            return fields.kind in _WITH_A_TOTAL
        case "currency":
            return fields.total is not None
    return False


def is_worth_asking(field: str, fields: Fields) -> bool:
    """Whether something depends on a field that is likely but unsure. If nothing does, it is left empty."""
    if field == "currency":
        return fields.total is not None
    if field == "date":
        return fields.kind not in _OFTEN_UNDATED
    if field not in _FOR_PAYING:
        return True
    if field == "due_date":
        if fields.kind in NOTHING_TO_PAY:
            return False
        return fields.total is not None or fields.kind in ("invoice", "reminder")
    # A credit note's number ties it to the bill that it lessens.
    return fields.is_a_bill or fields.kind == "invoice" or (field == "reference" and fields.kind == CREDIT_NOTE)
