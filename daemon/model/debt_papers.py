"""What a document brings to a debt, and how two such papers may belong together.

Each relation here is a function of the two papers alone. `keys_of` gives the keys by which related papers find
each other, so that no search goes through the whole archive.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property

from scanward.daemon.basics.names import sender_key
from scanward.daemon.basics.text import fold, has_digit, letters_only, searchable
from scanward.daemon.model.amount import Amount
from scanward.daemon.model.document import Document
from scanward.daemon.model.fields import Payment
from scanward.daemon.model.owing import is_owed
from scanward.daemon.model.sources import is_same_source

# A paper is the same as another if this share of its numbers is on both. A scan misreads a few.
_MIN_SHARE_OF_SAME_NUMBERS = 0.85
# A shorter reference stands on any page by chance.
_MIN_REFERENCE_CHARACTERS = 4
# An amount alone ties a paper only to a bill that is no older than this.
_MOST_DAYS_BY_AMOUNT = 120
_TIME_OF_DAY = re.compile(r"\b\d\d?:\d\d\b")


@dataclass(frozen=True)
class DebtPaper:
    """All of a document that debts depend on. Its text is read only if a relation needs it."""

    id: int
    owner: str | None
    is_imported: bool
    received: str
    sender: str
    source_keys: list[str]
    date: str | None
    due_date: str | None
    total: Amount | None
    amount_due: Amount | None
    iban: str | None
    reference: str | None
    is_reference_sure: bool
    payment_reference: str | None
    is_a_bill: bool
    is_a_reminder: bool
    is_owed: bool
    is_marked_paid: bool
    # The owner has said that it is no duplicate.
    is_no_copy: bool
    is_scan_poor: bool
    is_to_scan_again: bool
    written_pages: int
    payments: list[Payment]
    read_text: Callable[[int], str] = field(repr=False, compare=False)

    @classmethod
    def of(cls, document: Document, read_text: Callable[[int], str]) -> "DebtPaper":
        """Take what matters from a document. `read_text` gives the text of a document's first pages."""
        fields = document.fields
        owed = is_owed(document)
        return cls(
            id=document.id,
            owner=document.owner.user,
            is_imported=document.arrival.is_imported,
            received=document.arrival.received[:10],
            sender=sender_key(fields.sender or ""),
            source_keys=document.source_keys,
            date=fields.date or fields.day_of_period,
            due_date=fields.due_date,
            total=fields.amount("total"),
            amount_due=fields.amount("amount_due") or fields.amount("total"),
            iban=fields.iban,
            reference=fields.reference,
            is_reference_sure="reference" not in fields.to_check,
            payment_reference=fields.payment_reference,
            is_a_bill=fields.is_a_bill or owed,
            is_a_reminder=fields.kind == "reminder",
            is_owed=owed,
            is_marked_paid=bool(document.owner.details.get("paid")),
            is_no_copy=any(each.is_accepted for each in document.findings_with("duplicate", "better_scan")),
            is_scan_poor=document.progress.is_scan_poor,
            is_to_scan_again=document.status.paper == "rescan",
            written_pages=document.progress.written_pages,
            payments=fields.payments if fields.kind == "statement" else [],
            read_text=read_text,
        )

    @cached_property
    def text(self) -> str:
        return self.read_text(self.id)

    @property
    def sure_reference(self) -> str | None:
        """The reference, if that alone tells this paper from another of the same day and total."""
        if self.reference and self.is_reference_sure and self.total:
            return letters_only(self.reference)
        return None

    @property
    def arrears(self) -> Amount | None:
        """What a bill asks for beyond its own total."""
        if self.is_a_bill and not self.is_a_reminder and self.total and self.amount_due:
            beyond = self.amount_due - self.total
            return beyond if beyond.cents > 0 else None
        return None


def keys_of(paper: DebtPaper) -> tuple[set[str], set[str]]:
    """Give the keys that a paper offers, and those that it seeks. Of two related papers, one seeks the other.

    A "copy:" key finds the same paper again. A "number:" key leads from a reminder to its bill, and an "amount:" key
    from a reminder, from arrears or from a statement's payment to a bill.
    """
    offered: set[str] = set()
    sought: set[str] = set()
    if paper.date or paper.total:
        total_cents = paper.total.cents if paper.total else None
        copy = f"copy:{paper.date}:{total_cents}"
        exact_copy = f"{copy}:{paper.sure_reference}" if paper.sure_reference else copy
        offered |= {copy, exact_copy}
        sought.add(exact_copy)
    if paper.is_a_bill:
        offered |= {f"amount:{amount.cents}" for amount in (paper.total, paper.amount_due) if amount}
        digit_runs = re.findall(r"\d+", paper.reference or "")
        if digit_runs:
            offered.add(f"number:{digit_runs[-1]}")
    if paper.is_a_reminder:
        sought |= {f"number:{run}" for run in re.findall(r"\d+", f"{paper.text} {paper.reference}")}
    asked_for_again = paper.amount_due if paper.is_a_reminder else paper.arrears
    payments = [Amount.of(payment.amount) for payment in paper.payments]
    sought |= {f"amount:{amount.cents}" for amount in (asked_for_again, *payments) if amount}
    return offered, sought


def may_share_a_debt(one: DebtPaper, other: DebtPaper) -> bool:
    """Whether either of two papers may be a copy of the other, remind of it, or carry it as arrears."""
    if are_copies(one, other):
        return True
    relations = (gives_number_of, repeats_amount, carries_as_arrears)
    return any(relation(one, other) or relation(other, one) for relation in relations)


def are_copies(one: DebtPaper, other: DebtPaper) -> bool:
    """Whether the same paper has come twice."""
    if one.is_no_copy or other.is_no_copy:
        return False
    # The program that two imports came from has told them apart already.
    if one.is_imported and other.is_imported:
        return False
    # What stands as a reference may be a customer's number, so another date is another bill.
    if one.date != other.date or one.is_a_reminder != other.is_a_reminder:
        return False
    if not _have_the_same_total(one, other) or not _have_one_sender(one, other):
        return False
    if one.sure_reference and other.sure_reference:
        return one.sure_reference == other.sure_reference
    return _have_the_same_numbers(one, other)


def _have_the_same_total(one: DebtPaper, other: DebtPaper) -> bool:
    """Whether two papers of one date agree in their total. Two that have none agree only if they do have a date."""
    if one.total:
        return one.total.is_same_as(other.total)
    return bool(one.date) and other.total is None


def _have_the_same_numbers(one: DebtPaper, other: DebtPaper) -> bool:
    """Whether two papers print nearly the same numbers. Papers without a total are compared by all their words."""
    # Two receipts of one day and sum may differ in nothing but their time.
    our_times = set(_TIME_OF_DAY.findall(one.text))
    their_times = set(_TIME_OF_DAY.findall(other.text))
    if our_times and their_times and our_times.isdisjoint(their_times):
        return False
    ours = set(searchable(one.text).split())
    theirs = set(searchable(other.text).split())
    if one.total:
        ours = set(filter(has_digit, ours))
        theirs = set(filter(has_digit, theirs))
    return len(ours & theirs) >= _MIN_SHARE_OF_SAME_NUMBERS * max(len(ours), len(theirs), 1)


def gives_number_of(reminder: DebtPaper, earlier: DebtPaper) -> bool:
    """Whether a reminder gives the number of an earlier bill or reminder."""
    reference = earlier.reference or ""
    if not _may_remind_of(reminder, earlier) or not has_digit(reference):
        return False
    has_the_same_reference = re.findall(r"\w+", fold(reference)) == re.findall(r"\w+", fold(reminder.reference or ""))
    return has_the_same_reference or _quotes(reminder.text, reference)


def repeats_amount(reminder: DebtPaper, bill: DebtPaper) -> bool:
    """Whether a reminder asks for a recent bill's amount, and names no other bill."""
    if not _may_remind_of(reminder, bill) or bill.is_a_reminder or not _is_recent(bill, reminder):
        return False
    if not (reminder.amount_due and reminder.amount_due.is_same_as(bill.amount_due)):
        return False
    if reminder.reference:
        return not bill.reference and _quotes(bill.text, reminder.reference)
    if not bill.reference:
        return True
    # A number that the reminder prints in the form of the bill's, and that is not the bill's, is another bill's.
    form = re.sub(r"\d", r"\\d", re.escape(bill.reference))
    return not re.search(rf"(?<!\w){form}(?!\w)", reminder.text, re.IGNORECASE)


def carries_as_arrears(bill: DebtPaper, earlier: DebtPaper) -> bool:
    """Whether a bill's arrears are what an earlier paper asked for."""
    if not (bill.arrears and earlier.is_a_bill and bill.arrears.is_same_as(earlier.amount_due)):
        return False
    if not (bill.date and earlier.date and earlier.date < bill.date):
        return False
    return _is_recent(earlier, bill) and _have_one_sender(bill, earlier)


def payment_of(bill: DebtPaper, statement: DebtPaper) -> Amount | None:
    """Find the entry of a statement that has a bill's amount and one of its references."""
    if not bill.is_a_bill or not _is_in_order(bill, statement):
        return None
    references = [each for each in (bill.reference, bill.payment_reference) if each]
    for payment in statement.payments:
        amount = Amount.of(payment.amount)
        if amount is None or not (amount.is_same_as(bill.amount_due) or amount.is_same_as(bill.total)):
            continue
        if any(_quotes(payment.text, reference) for reference in references):
            return amount
    return None


def _may_remind_of(reminder: DebtPaper, earlier: DebtPaper) -> bool:
    """Whether one paper is a reminder, and the other is a bill from the same sender that is not later."""
    if not reminder.is_a_reminder or not earlier.is_a_bill or reminder.id == earlier.id:
        return False
    return _is_in_order(earlier, reminder) and _have_one_sender(reminder, earlier)


def _is_in_order(earlier: DebtPaper, later: DebtPaper) -> bool:
    """Whether the dates allow that one paper came before another. A missing date allows it."""
    if not (earlier.date and later.date):
        return True
    return earlier.date <= later.date


def _is_recent(earlier: DebtPaper, later: DebtPaper) -> bool:
    if not (earlier.date and later.date):
        return True
    return (date.fromisoformat(later.date) - date.fromisoformat(earlier.date)).days <= _MOST_DAYS_BY_AMOUNT


def _have_one_sender(one: DebtPaper, other: DebtPaper) -> bool:
    return bool(one.sender and one.sender == other.sender) or is_same_source(one.source_keys, other.source_keys)


def _quotes(text: str, reference: str) -> bool:
    """Whether a text has a reference, however that is spaced, and not just as a part of a longer number."""
    characters = letters_only(reference)
    if len(characters) < _MIN_REFERENCE_CHARACTERS:
        return False
    spaced_anyhow = r"\W*".join(map(re.escape, characters))
    return bool(re.search(rf"(?<!\d){spaced_anyhow}(?!\d)", fold(text)))
