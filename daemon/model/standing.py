"""How one document stands in its debt. `debts.py` works that out from all the papers of the debt."""

from dataclasses import dataclass, field

from scanward.daemon.model.findings import Code, Finding

# The findings that follow from a document's debt. Nothing else sets them.
OF_DEBTS: tuple[Code, ...] = ("duplicate", "better_scan", "reminder", "seems_paid", "arrears_paid")


@dataclass(frozen=True, slots=True)
class Due:
    """What is left to pay, and by when. Without `has_due_date`, the `day` is the paper's own.

    It `is_disputed` if its copies name different amounts or accounts.
    """

    day: str
    has_due_date: bool
    amount: str | None
    is_disputed: bool


@dataclass(slots=True)
class Standing:
    """Only the one paper that speaks for an unpaid debt has `due`. It `replaces` the debt's other papers."""

    copy_of: int | None = None
    is_paid: bool = False
    due: Due | None = None
    replaces: list[int] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
