"""Debts: each bill with its copies, reminders and payments, and what is left to pay by when.

All here is a pure function of the papers, so the order in which they came cannot matter.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property

from scanward.daemon.model.amount import Amount
from scanward.daemon.model.debt_papers import DebtPaper, are_copies, carries, names, payment_of, repeats_amount
from scanward.daemon.model.findings import Finding
from scanward.daemon.model.standing import Due, Standing


@dataclass(eq=False)
class Demand:
    """One paper with its copies, the original first. It is `about` the earlier demands that it asks for again."""

    papers: list[DebtPaper]
    about: list["Demand"] = field(default_factory=list)

    @cached_property
    def paper(self) -> DebtPaper:
        """The copy that speaks for all: the first that is to be paid."""
        return next((each for each in self.papers if each.is_owed), self.papers[0])

    @property
    def is_marked_paid(self) -> bool:
        return any(each.is_marked_paid for each in self.papers)

    @cached_property
    def bills(self) -> frozenset[int]:
        """The ids of all that it asks for. A reminder whose bill is not here stands for that bill."""
        earlier = frozenset[int]().union(*(each.bills for each in self.about))
        return earlier if self.paper.is_a_reminder and earlier else earlier | {self.papers[0].id}

    @property
    def order(self) -> tuple[bool, str, int, int]:
        """Of two demands for the same bills, the later one compares as greater."""
        paper = self.paper
        return paper.is_a_reminder, paper.date or "", paper.amount_due.cents if paper.amount_due else 0, paper.id

    def replaces(self, other: "Demand") -> bool:
        """Whether paying this pays the other too."""
        if not self.paper.is_owed:
            return False
        return other.bills < self.bills or (other.bills == self.bills and other.order < self.order)


@dataclass(frozen=True)
class Debt:
    """The `current` demand, with the `earlier` ones that it replaces, latest first."""

    current: Demand
    earlier: list[Demand]

    @property
    def demands(self) -> list[Demand]:
        return [self.current, *self.earlier]

    @property
    def due(self) -> Due | None:
        """What is left to pay. Where the current demand names no amount or day, an earlier one does."""
        if self.current.is_marked_paid:
            return None
        copies = [each for each in self.current.papers if each.is_owed]
        amounts = {each.amount_due.cents for each in copies if each.amount_due}
        accounts = {each.iban for each in copies if each.iban}
        due_date = next(filter(None, map(_earliest_due_date, self.demands)), None)
        amount = next(filter(None, map(_least_amount, self.demands)), None)
        return Due(
            day=due_date or self.current.paper.date or self.current.paper.received,
            has_due_date=due_date is not None,
            amount=amount.decimal if amount else None,
            is_disputed=len(amounts) > 1 or len(accounts) > 1,
        )


def _earliest_due_date(demand: Demand) -> str | None:
    return min((each.due_date for each in demand.papers if each.due_date), default=None)


def _least_amount(demand: Demand) -> Amount | None:
    amounts = [each.amount_due for each in demand.papers if each.is_owed and each.amount_due]
    return min(amounts, key=lambda amount: amount.cents, default=None)


class Ledger:
    """The debts among some papers, which must include all that any of them is related to."""

    def __init__(self, papers: Iterable[DebtPaper]) -> None:
        # The household's copy is the original, since a user's own is hidden from the others.
        self._papers = sorted(papers, key=lambda each: (each.owner is not None, not each.is_imported, each.id))
        self._demands = _with_their_copies(self._papers)
        for demand in self._demands:
            demand.about = _asked_for_again(demand, self._demands)
        self.debts = [
            Debt(demand, sorted(filter(demand.replaces, self._demands), key=lambda each: each.order, reverse=True))
            for demand in self._demands
            if demand.paper.is_owed and not any(other.replaces(demand) for other in self._demands)
        ]

    def standings(self) -> dict[int, Standing]:
        """Tell how each paper stands, by its id."""
        standings = {each.id: Standing() for each in self._papers}
        paid = self._paid_demands()
        for demand in self._demands:
            original, *copies = demand.papers
            for paper in demand.papers:
                standings[paper.id].is_paid = demand in paid
            for copy in copies:
                standings[copy.id].copy_of = original.id
                standings[copy.id].findings.append(_question_on_copy(copy, original))
            standings[demand.paper.id].findings += _notes_on_earlier(demand, paid)
        for debt in self.debts:
            current = debt.current.paper
            if due := debt.due:
                standings[current.id].due = due
                for asked, question in self._questions_on_payments(debt, paid):
                    standings[asked.id].findings.append(question)
            others = (paper.id for demand in debt.demands for paper in demand.papers)
            standings[current.id].replaces = sorted(id for id in others if id != current.id)
        return standings

    def marked_with(self, id: int, *, is_paid: bool) -> list[int]:
        """List the papers that are paid, or not paid, together with one.

        Paying a bill does not pay a later demand that asks for other bills too.
        """
        own = next(demand for demand in self._demands if id in [each.id for each in demand.papers])
        together = [
            demand
            for demand in self._demands
            if demand.bills <= own.bills or (not is_paid and own.bills <= demand.bills)
        ]
        return sorted(paper.id for demand in together for paper in demand.papers)

    def _paid_demands(self) -> set[Demand]:
        marked = [demand for demand in self._demands if demand.is_marked_paid]
        return {*marked, *(demand for demand in self._demands if any(each.replaces(demand) for each in marked))}

    def _questions_on_payments(self, debt: Debt, paid: set[Demand]) -> list[tuple[DebtPaper, Finding]]:
        """Ask about an unpaid debt of which a part is marked as paid, or shows on a statement."""
        questions: dict[Demand, Finding] = {}
        for demand in debt.demands:
            is_whole = demand.bills == debt.current.bills
            if demand in paid:
                questions.setdefault(debt.current, _question_on_mark(demand.paper, is_whole=is_whole))
            elif question := self._question_on_statement(demand):
                questions.setdefault(debt.current if is_whole else demand, question)
        return [(demand.paper, question) for demand, question in questions.items()]

    def _question_on_statement(self, demand: Demand) -> Finding | None:
        for statement in self._papers:
            for paper in demand.papers:
                if amount := payment_of(paper, statement):
                    text = f"The statement in document {statement.id} shows {amount} under its reference. Is it paid?"
                    return Finding("seems_paid", text, other=statement.id)
        return None


def _with_their_copies(papers: list[DebtPaper]) -> list[Demand]:
    """Group papers that are copies of each other, directly or through a third. Their order is kept."""
    groups: list[list[int]] = []
    for at, paper in enumerate(papers):
        same = [group for group in groups if any(are_copies(paper, papers[other]) for other in group)]
        groups = [group for group in groups if group not in same]
        groups.append(sorted([at, *(other for group in same for other in group)]))
    return [Demand([papers[at] for at in group]) for group in sorted(groups)]


def _asked_for_again(demand: Demand, demands: list[Demand]) -> list[Demand]:
    """Find what a reminder reminds of, or what a bill carries as arrears. In doubt it is nothing, and all stays due."""
    others = [each for each in demands if each is not demand]
    if not demand.paper.is_a_reminder:
        carried = [each for each in others if carries(demand.paper, each.paper)]
        return sorted(carried, key=lambda each: (each.paper.date, each.order))[-1:]
    named = [each for each in others if _is_named(each, demand)]
    if bills := [each for each in named if not each.paper.is_a_reminder]:
        return _meant_among(bills, demand.paper)
    alike = [each for each in others if repeats_amount(demand.paper, each.paper)]
    if len(alike) == 1:
        return alike
    earlier_reminders = [each for each in named if each.order < demand.order and _asks_no_less(demand, each)]
    return sorted(earlier_reminders, key=lambda each: each.order)[-1:]


def _is_named(earlier: Demand, reminder: Demand) -> bool:
    return any(names(ours, theirs) for ours in reminder.papers for theirs in earlier.papers)


def _asks_no_less(later: Demand, earlier: Demand) -> bool:
    ours, theirs = later.paper.amount_due, earlier.paper.amount_due
    return not (ours and theirs) or ours.cents >= theirs.cents


def _meant_among(named: list[Demand], reminder: DebtPaper) -> list[Demand]:
    """Choose among the bills whose numbers a reminder gives. One number on several bills is the customer's."""
    if len(named) == 1:
        return named
    asked = reminder.amount_due
    has_distinct_numbers = len({each.paper.reference for each in named}) == len(named)
    together = sum(each.paper.amount_due.cents for each in named if each.paper.amount_due)
    if has_distinct_numbers and asked and together <= asked.cents:
        return named
    its_own = [each for each in named if each.paper.reference == reminder.reference]
    alike = [each for each in named if asked and asked.is_same_as(each.paper.amount_due)]
    return next((choice for choice in (its_own, alike) if len(choice) == 1), [])


def _question_on_copy(copy: DebtPaper, original: DebtPaper) -> Finding:
    """Ask about a later copy. If the first scan is poor, the copy is not the one to delete."""
    is_as_whole = copy.written_pages >= original.written_pages
    if original.is_scan_poor and is_as_whole and not copy.is_to_scan_again:
        text = f"It seems to be a better scan of document {original.id}, and can take its place."
        return Finding("better_scan", text, other=original.id)
    text = f"It seems to be the same as document {original.id}, so only one of them counts."
    return Finding("duplicate", text, other=original.id)


def _notes_on_earlier(demand: Demand, paid: set[Demand]) -> list[Finding]:
    notes = []
    for earlier in demand.about:
        text = "It reminds of" if demand.paper.is_a_reminder else "It includes the arrears of"
        text += f" document {earlier.paper.id}"
        if earlier in paid and demand not in paid:
            text += ", which you marked as paid"
        notes.append(Finding("reminder", f"{text}.", other=earlier.paper.id))
    return notes


def _question_on_mark(paid: DebtPaper, *, is_whole: bool) -> Finding:
    if is_whole:
        text = f"You marked document {paid.id} as paid, and this asks for it again. Did your payment arrive?"
        return Finding("seems_paid", text, other=paid.id)
    text = f"Its amount includes document {paid.id}, which you marked as paid. If that arrived, lower the amount due."
    return Finding("arrears_paid", text, other=paid.id)
