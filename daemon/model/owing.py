"""Whether one bill, taken by itself, is the owner's to pay."""

from datetime import date, timedelta

from scanward.daemon.model.document import Document
from scanward.daemon.model.fields import ALREADY_PAID, CARD, DIRECT_DEBIT, SELF_BILLED, Fields
from scanward.daemon.model.findings import Finding

# A bill that is older than this when it comes is from a box of old post.
DAYS_UNTIL_HISTORY = 60
_REASONS = {
    DIRECT_DEBIT: "It is not due, as the sender collects it",
    CARD: "It is not due, as it is paid by card",
    ALREADY_PAID: "It is not due, as it has been paid",
    SELF_BILLED: "It is not due, as it is self-billed: its buyer wrote it, and pays it",
}
_NOTHING_LEFT = "It is not due, as nothing is left to pay"


def is_owed(document: Document) -> bool:
    """Whether the owner has, or had, to pay a document.

    Their own mark outweighs all that it says: "paid" and "not paid" both make it owed, and None is "nothing to pay".
    """
    details, fields = document.owner.details, document.fields
    if "paid" in details:
        return details["paid"] is not None
    if not fields.is_a_bill:
        return False
    if not document.progress.is_up_to_date:
        # Release 0.3 filed it, and set `paid` to False for a bill to pay. That holds until the `update` step has run.
        return document.found.paid is False or _has_owners_due_date(document)
    return why_not_due(document) is None


def paid(document: Document) -> bool | None:
    """Tell whether a document is paid. None stands for nothing to pay."""
    if document.standing.is_paid or document.owner.details.get("paid"):
        return True
    return False if is_owed(document) else None


def why_not_due(document: Document) -> str | None:
    """Say why the owner need not pay a bill. Any other document, and a bill that they marked, has no reason."""
    fields = document.fields
    if not fields.is_a_bill or "paid" in document.owner.details or not document.progress.is_up_to_date:
        return None
    if stated := stated_reason(document):
        return stated.text
    if _has_owners_due_date(document):
        return None
    if document.arrival.is_imported:
        return "It is not due, as it was imported with your earlier post."
    if _is_history(fields, document.progress.due_since or document.arrival.received[:10]):
        return f"It is not due, as it was more than {DAYS_UNTIL_HISTORY} days overdue when Scanward first saw it."
    return None


def stated_reason(document: Document) -> Finding | None:
    """Give a note with the words by which a bill itself says that it is not due."""
    fields = document.fields
    if not fields.is_a_bill or "paid" in document.owner.details:
        return None
    amount_due = fields.amount("amount_due")
    if fields.payment_means in _REASONS:
        key, reason = "payment_means", _REASONS[fields.payment_means]
    elif amount_due and amount_due.cents <= 0 and "amount_due" not in fields.to_check:
        key, reason = "amount_due", _NOTHING_LEFT
    else:
        return None
    place = fields.evidence.get(key)
    if place is None:
        return Finding("not_due", f"{reason}.")
    return Finding("not_due", f"{reason}: “{place.text}”", place.page, place.box)


def _has_owners_due_date(document: Document) -> bool:
    """Whether the owner gave a due date other than the one that was found."""
    return document.fields.due_date not in (None, document.found.due_date)


def _is_history(fields: Fields, first_seen: str) -> bool:
    """Whether a bill was long overdue when it was first seen. If its day is in doubt, every reading must say so."""
    key = "due_date" if fields.due_date else "date"
    day: str | None = getattr(fields, key)
    if day is None:
        return False
    long_ago = (date.fromisoformat(first_seen) - timedelta(DAYS_UNTIL_HISTORY)).isoformat()
    possible_days = [day, *(each.value for each in fields.alternatives.get(key, []))]
    return max(possible_days) < long_ago
