"""Debts: each bill with its copies, reminders and payments, and what is left to pay by when.

A paper and its copies are one `Demand`. A reminder, or a bill with arrears, is a demand that replaces earlier ones.
A `Debt` is a demand that nothing replaces, with all that it replaces. The `Ledger` finds the debts among some papers.

All here is a pure function of the papers, so the order in which they came cannot matter.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from itertools import product

from scanward.daemon.model.amount import Amount
from scanward.daemon.model.debt_papers import (
    DebtPaper,
    are_copies,
    carries_as_arrears,
    gives_number_of,
    payment_of,
    repeats_amount,
)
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
        """The ids of the bills that it asks for. A reminder whose bill is not here stands for that bill."""
        bills: set[int] = set()
        for earlier in self.about:
            bills |= earlier.bills
        if not self.paper.is_a_reminder or not bills:
            bills.add(self.papers[0].id)
        return frozenset(bills)

    @property
    def order(self) -> tuple[bool, str, int, int]:
        """A key to sort by. Of two demands for the same bills, the later one compares as greater."""
        paper = self.paper
        cents = paper.amount_due.cents if paper.amount_due else 0
        return paper.is_a_reminder, paper.date or "", cents, paper.id

    def replaces(self, other: "Demand") -> bool:
        """Whether paying this pays the other too."""
        if not self.paper.is_owed:
            return False
        if other.bills == self.bills:
            return other.order < self.order
        return other.bills.issubset(self.bills)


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
        self._papers = sorted(papers, key=_originals_first)
        self._demands = _with_their_copies(self._papers)
        for demand in self._demands:
            demand.about = _asked_for_again(demand, self._demands)
        self.debts = _debts_among(self._demands)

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
            due = debt.due
            if due:
                standings[current.id].due = due
                for asked, question in self._questions_on_payments(debt, paid):
                    standings[asked.id].findings.append(question)
            standings[current.id].replaces = [id for id in _ids_of_papers(debt.demands) if id != current.id]
        return standings

    def marked_with(self, id: int, *, is_paid: bool) -> list[int]:
        """List the papers that get the same mark when the owner marks one as paid, or as not paid.

        Either mark holds for the demands that ask for no other bills than this paper does. A later demand that asks
        for other bills too is not paid with it, but cannot stay paid without it.
        """
        own = next(demand for demand in self._demands if id in _ids_of_papers([demand]))
        together = []
        for demand in self._demands:
            is_a_part_of_it = demand.bills.issubset(own.bills)
            includes_it = demand.bills.issuperset(own.bills)
            if is_a_part_of_it or (includes_it and not is_paid):
                together.append(demand)
        return _ids_of_papers(together)

    def _paid_demands(self) -> set[Demand]:
        """Give the demands that the owner marked as paid, and those that these replace."""
        paid = set()
        for demand in self._demands:
            if demand.is_marked_paid:
                paid.add(demand)
                paid.update(filter(demand.replaces, self._demands))
        return paid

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


def _originals_first(paper: DebtPaper) -> tuple[bool, bool, int]:
    """Give the key that sorts an original before its copies: the household's, then an import, then the oldest."""
    # A user's own paper is hidden from the others, so the household's must not be a copy of it.
    is_private = paper.owner is not None
    return is_private, not paper.is_imported, paper.id


def _ids_of_papers(demands: list[Demand]) -> list[int]:
    """List the ids of all the papers of some demands, in ascending order."""
    ids = []
    for demand in demands:
        ids += [paper.id for paper in demand.papers]
    return sorted(ids)


def _debts_among(demands: list[Demand]) -> list[Debt]:
    """Make a debt of each demand that is owed and that no other replaces."""
    debts = []
    for demand in demands:
        if not demand.paper.is_owed or any(other.replaces(demand) for other in demands):
            continue
        earlier = [other for other in demands if demand.replaces(other)]
        earlier.sort(key=lambda each: each.order, reverse=True)
        debts.append(Debt(demand, earlier))
    return debts


def _with_their_copies(papers: list[DebtPaper]) -> list[Demand]:
    """Group papers that are copies of each other, directly or through a third. Their order is kept."""
    groups: list[list[int]] = []  # of positions in `papers`
    for at, paper in enumerate(papers):
        joined = [at]
        unrelated = []
        for group in groups:
            if any(are_copies(paper, papers[other]) for other in group):
                joined += group
            else:
                unrelated.append(group)
        groups = [*unrelated, sorted(joined)]
    demands = []
    for group in sorted(groups):
        demands.append(Demand([papers[at] for at in group]))
    return demands


def _asked_for_again(demand: Demand, demands: list[Demand]) -> list[Demand]:
    """Find what a reminder reminds of, or what a bill carries as arrears. In doubt it is nothing, and all stays due."""
    others = [each for each in demands if each is not demand]
    if demand.paper.is_a_reminder:
        return _reminded_of(demand, others)
    carried = [each for each in others if carries_as_arrears(demand.paper, each.paper)]
    if not carried:
        return []
    return [max(carried, key=lambda each: (each.paper.date, each.order))]


def _reminded_of(reminder: Demand, others: list[Demand]) -> list[Demand]:
    """Find the bills that a reminder names, or else the one bill with its amount, or else the reminder before it."""
    named = [each for each in others if _is_named(each, reminder)]
    named_bills = [each for each in named if not each.paper.is_a_reminder]
    if named_bills:
        return _meant_among(named_bills, reminder.paper)
    with_its_amount = [each for each in others if repeats_amount(reminder.paper, each.paper)]
    if len(with_its_amount) == 1:
        return with_its_amount
    earlier_reminders = [each for each in named if _came_before(each, reminder) and _asks_no_less(reminder, each)]
    if not earlier_reminders:
        return []
    return [max(earlier_reminders, key=lambda each: each.order)]


def _is_named(earlier: Demand, reminder: Demand) -> bool:
    """Whether any copy of a reminder gives the number of any copy of an earlier paper."""
    return any(gives_number_of(ours, theirs) for ours, theirs in product(reminder.papers, earlier.papers))


def _came_before(other: Demand, reminder: Demand) -> bool:
    """Whether another reminder counts as the earlier one.

    One without a date may be later than any that has one. Taking it for earlier could lead demands in a circle.
    """
    if reminder.paper.date and not other.paper.date:
        return False
    return other.order < reminder.order


def _asks_no_less(later: Demand, earlier: Demand) -> bool:
    """Whether a later demand's amount is at least an earlier one's. A missing amount does not speak against that."""
    later_amount = later.paper.amount_due
    earlier_amount = earlier.paper.amount_due
    if later_amount is None or earlier_amount is None:
        return True
    return later_amount.cents >= earlier_amount.cents


def _meant_among(named: list[Demand], reminder: DebtPaper) -> list[Demand]:
    """Choose among the bills whose numbers a reminder gives.

    It is about all of them if it asks for at least their sum. Otherwise its own reference or its amount must single
    one out.
    """
    if len(named) == 1:
        return named
    asked = reminder.amount_due
    # A number that stands on several bills is the customer's, and tells nothing of which bills are meant.
    has_distinct_numbers = len({each.paper.reference for each in named}) == len(named)
    cents_of_all = sum(each.paper.amount_due.cents for each in named if each.paper.amount_due)
    if has_distinct_numbers and asked and cents_of_all <= asked.cents:
        return named
    with_its_reference = [each for each in named if each.paper.reference == reminder.reference]
    if len(with_its_reference) == 1:
        return with_its_reference
    with_its_amount = [each for each in named if asked and asked.is_same_as(each.paper.amount_due)]
    return with_its_amount if len(with_its_amount) == 1 else []


def _question_on_copy(copy: DebtPaper, original: DebtPaper) -> Finding:
    """Ask about a later copy. If the first scan is poor, the copy is not the one to delete."""
    is_as_whole = copy.written_pages >= original.written_pages
    if original.is_scan_poor and is_as_whole and not copy.is_to_scan_again:
        text = f"It seems to be a better scan of document {original.id}, and can take its place."
        return Finding("better_scan", text, other=original.id)
    text = f"It seems to be the same as document {original.id}, so only one of them counts."
    return Finding("duplicate", text, other=original.id)


def _notes_on_earlier(demand: Demand, paid: set[Demand]) -> list[Finding]:
    """Give a note for each earlier paper that a demand asks for again."""
    notes = []
    for earlier in demand.about:
        text = "It reminds of" if demand.paper.is_a_reminder else "It includes the arrears of"
        text += f" document {earlier.paper.id}"
        if earlier in paid and demand not in paid:
            text += ", which you marked as paid"
        notes.append(Finding("reminder", f"{text}.", other=earlier.paper.id))
    return notes


def _question_on_mark(paid: DebtPaper, *, is_whole: bool) -> Finding:
    """Ask about a debt with a paper that is marked as paid. That `is_whole` if it asks for all the debt's bills."""
    if is_whole:
        text = f"You marked document {paid.id} as paid, and this asks for it again. Did your payment arrive?"
        return Finding("seems_paid", text, other=paid.id)
    text = f"Its amount includes document {paid.id}, which you marked as paid. If that arrived, lower the amount due."
    return Finding("arrears_paid", text, other=paid.id)
