"""What a document is about: its sender, its dates, its amounts, and where each of them stands."""

from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from scanward.daemon.model.amount import Amount
from scanward.daemon.model.findings import Finding
from scanward.daemon.model.page import Box

# In the place of a kind: a paper with a value of its own, such as a deed or a cheque.
ORIGINAL = "original"
CREDIT_NOTE = "credit note"
# The kinds that Scanward finds. The owner may give a document any other.
KINDS = (
    *("invoice", "receipt", "reminder", CREDIT_NOTE, "quote", "order", "statement", "payslip", "tax form"),
    *("policy", "contract", "certificate", "notice", "letter", "medical", "ticket", "manual", "report"),
)
# The owner is reminded before the period of one of these ends.
KINDS_THAT_END = ("policy", "contract")
NOTHING_TO_PAY = ("receipt", CREDIT_NOTE, "payslip", "quote", "order", "tax form", "manual")

# The values of `payment_means`. Only with a transfer, or with none, does the owner have to pay.
TRANSFER = "transfer"
DIRECT_DEBIT = "direct debit"
CARD = "card"
ALREADY_PAID = "already paid"
SELF_BILLED = "self-billed"
PAYMENT_MEANS = (TRANSFER, DIRECT_DEBIT, CARD, ALREADY_PAID, SELF_BILLED)

# The confidence of what a rule gives, and the most that a model's may be. Only the owner's word has 1.
BY_RULE = 0.99
# The fields that only a bill has.
PAYMENT_DETAILS = ("amount_due", "payment_means", "payment_reference", "payee")
PERIOD_DETAILS = ("period_start", "period_end")
# The fields that have one value, which the owner may set or confirm.
DETAILS = (
    *("title", "date", "sender", "kind", "total", "currency", "reference", "due_date", "iban", "addressee"),
    *PAYMENT_DETAILS,
    *PERIOD_DETAILS,
)


@dataclass(frozen=True, slots=True)
class Citation:
    """Where a field's value stands."""

    page: int
    box: Box
    text: str


@dataclass(frozen=True, slots=True)
class Alternative:
    """A value that a field may have, and where it stands."""

    value: str
    place: Citation | None = None


@dataclass(frozen=True, slots=True)
class Instalment:
    """A part of a bill's sum, and the day to pay it by."""

    day: str
    amount: str


@dataclass(frozen=True, slots=True)
class Payment:
    """Money that a statement shows going out, with the text of its entry."""

    amount: str
    text: str


@dataclass(frozen=True, slots=True)
class PossibleKind:
    """A kind that a page may well be, or `ORIGINAL`."""

    kind: str
    page: int


@dataclass(slots=True)
class Fields:
    """A document's fields. One that is `to_check` may have `alternatives`. Amounts are plain decimals."""

    title: str | None = None
    date: str | None = None
    sender: str | None = None
    kind: str | None = None
    total: str | None = None
    currency: str | None = None
    summary: str | None = None
    tags: list[str] = field(default_factory=list)
    evidence: dict[str, Citation] = field(default_factory=dict)
    reference: str | None = None
    due_date: str | None = None
    iban: str | None = None
    addressee: str | None = None
    # Whether the paper has a value of its own.
    keep: bool | None = False
    # Of paper only.
    may_be: list[PossibleKind] = field(default_factory=list)
    # Among found fields, only release 0.3 set this: False for a bill to pay. `owing.paid` is what counts.
    paid: bool | None = None
    amount_due: str | None = None
    payment_means: str | None = None
    payment_reference: str | None = None
    payee: str | None = None
    period_start: str | None = None
    period_end: str | None = None
    # The text of a payment code that is printed on the bill, and agrees with it.
    printed_code: str | None = None
    instalments: list[Instalment] = field(default_factory=list)
    payments: list[Payment] = field(default_factory=list)
    confidence: dict[str, float] = field(default_factory=dict)
    to_check: list[str] = field(default_factory=list)
    alternatives: dict[str, list[Alternative]] = field(default_factory=dict)
    # What its source is known by, such as "web:example.org"; see `fields/source.py`.
    source_keys: list[str] = field(default_factory=list)
    # What it looked like before anything was learnt for it; see `forms.py`.
    form: str = ""
    # What it is about; see `fields/gist.py`.
    gist: str = ""
    # The document that a learnt field is from, and the labels that a rule gave.
    learnt: dict[str, int] = field(default_factory=dict)
    automatic_labels: list[str] = field(default_factory=list)

    def amount(self, key: str) -> Amount | None:
        """Give "total" or "amount_due" with its currency."""
        return Amount.of(getattr(self, key), self.currency)

    @property
    def is_a_bill(self) -> bool:
        """Whether it asks for money, however that is collected."""
        if self.kind in NOTHING_TO_PAY:
            return False
        if self.kind == "invoice":
            return bool(self.total or self.due_date)
        return self.kind == "reminder" or bool(self.total and self.due_date)

    @property
    def day_of_period(self) -> str | None:
        """The day that stands in for a missing date. A policy is sent as it starts, and most else after it ends."""
        if self.kind in KINDS_THAT_END:
            return self.period_start
        return self.period_end

    def settle(self, key: str, value: str | None, confidence: float) -> None:
        """Give a field a value from elsewhere than its pages, which ends the question about it."""
        if value != getattr(self, key):
            self.evidence.pop(key, None)
        setattr(self, key, value)
        self.to_check = [each for each in self.to_check if each != key]
        self.alternatives.pop(key, None)
        self.confidence.pop(key, None)
        if value is not None:
            self.confidence[key] = confidence

    def sure(self, key: str) -> str | None:
        """Give a field's value unless it is to be checked."""
        value: str | None = getattr(self, key)
        return None if key in self.to_check else value

    def without(self, *keys: str) -> "Fields":
        """Give a copy in which some fields are empty, and are not asked about."""
        empty: dict[str, Any] = dict.fromkeys(keys)
        return replace(
            self,
            evidence={key: place for key, place in self.evidence.items() if key not in keys},
            confidence={key: share for key, share in self.confidence.items() if key not in keys},
            to_check=[key for key in self.to_check if key not in keys],
            alternatives={key: values for key, values in self.alternatives.items() if key not in keys},
            **empty,
        )

    def overruled(self, details: dict[str, Any]) -> "Fields":
        """Give the fields as they count: the found ones, with the owner's `details` over them.

        Only a bill keeps the fields of a payment. Those are found for every kind, so that they are there when the owner
        makes a bill of a receipt.
        """
        fields = self._with_values(details) if details else self
        if "total" in details and "amount_due" not in details and self._is_whole_total_due():
            fields = fields._with_values({"amount_due": details["total"]})
        if fields.is_a_bill or details.get("paid") is not None:
            return fields
        return fields.without(*(key for key in PAYMENT_DETAILS if key not in details))

    def _is_whole_total_due(self) -> bool:
        """Whether nothing on the paper spoke for an amount due other than its total."""
        if "amount_due" in self.alternatives:
            return False
        total = self.amount("total")
        if total is None:
            return self.amount_due is None
        return total.is_same_as(self.amount("amount_due"))

    def _with_values(self, details: dict[str, Any]) -> "Fields":
        """Give a copy with the owner's values. Each is sure, and keeps its place if it is the one that was found."""
        fields = replace(self.without(*details), **details)
        for key, value in details.items():
            if value is not None and key in DETAILS:
                fields.confidence[key] = 1.0
            if value == getattr(self, key) and key in self.evidence:
                fields.evidence[key] = self.evidence[key]
        return fields


class Description(NamedTuple):
    """The fields that some pages give, and where those pages contradict themselves."""

    fields: Fields
    disagreements: list[Finding]
