"""All that stands on a document's pages and could be the value of a field."""

from collections.abc import Mapping
from functools import cached_property

from scanward.daemon.basics.names import sender_key
from scanward.daemon.basics.text import letters_only
from scanward.daemon.basics.token_table import words_in
from scanward.daemon.basics.trees import Measurements
from scanward.daemon.config.settings import DateOrder
from scanward.daemon.fields.amount_due import find_amounts_due
from scanward.daemon.fields.amounts import find_amounts, size_of
from scanward.daemon.fields.candidates import Candidate
from scanward.daemon.fields.countries import signs_of_countries
from scanward.daemon.fields.currencies import find_currencies
from scanward.daemon.fields.dates import Dates
from scanward.daemon.fields.identifiers import find_accounts, find_references
from scanward.daemon.fields.kinds import Fit, find_kinds
from scanward.daemon.fields.name_signs import find_names
from scanward.daemon.fields.payment_means import find_payment_means
from scanward.daemon.fields.periods import find_periods
from scanward.daemon.fields.sheet import Sheet
from scanward.daemon.fields.titles import find_titles
from scanward.daemon.model.amount import cents_of
from scanward.daemon.model.view import PageView

# In the order in which they are chosen. The recipient is no field; it shows who is not the sender of other letters.
RANKED = (
    "kind",
    "sender",
    "recipient",
    "date",
    "due_date",
    "total",
    "currency",
    "reference",
    "iban",
    "amount_due",
    "payment_means",
    "period",
    "title",
)
# The first day of the time that one of these covers is not its date.
_WITH_A_PERIOD = ("statement", "payslip", "policy")
# A name is a short form of another if it is at least this share of it.
_SHORT_FORM = 0.4
# Two titles call a paper the same if they share a word of so many letters.
_TELLING_WORD = 4


class Survey:
    """`usual` is the order of the owner's dates."""

    def __init__(self, pages: list[PageView], usual: DateOrder | None) -> None:
        self.sheet = Sheet(pages)
        self._by_country = signs_of_countries(self.sheet)
        self.dates = Dates(self.sheet, self._by_country, usual)

    @cached_property
    def amounts(self) -> list[Candidate]:
        return find_amounts(self.sheet)

    @cached_property
    def _names(self) -> list[Candidate]:
        return find_names(self.sheet)

    @cached_property
    def fit(self) -> Fit:
        """How well the first page fits each sort. A sheet without rows has none."""
        return Fit(self.sheet)

    def candidates(self, field: str, chosen: Mapping[str, Candidate]) -> list[Candidate]:
        """List a field's possible values, measured in the light of those `chosen` for the fields before it."""
        if not self.sheet.rows:
            return []
        if field == "kind":
            return find_kinds(self.sheet, self.fit, len(self.amounts))
        # The same label means one thing on a bill and another on a statement.
        kind = chosen["kind"].value if "kind" in chosen else None
        of_its_kind: Measurements = {f"of.{kind}": True}
        return [each.measured(of_its_kind) for each in self._values(field, kind, chosen)]

    def _values(self, field: str, kind: str | None, chosen: Mapping[str, Candidate]) -> list[Candidate]:
        sender, date, total = chosen.get("sender"), chosen.get("date"), chosen.get("total")
        match field:
            case "sender":
                return self._names
            case "recipient":
                return [each for each in self._names if not (sender and agree("sender", each.value, sender.value))]
            case "date" if kind in _WITH_A_PERIOD:
                return [each for each in self.dates.of_issue() if not each.measurements["starts_a_period"]]
            case "date":
                return self.dates.of_issue()
            case "due_date":
                return self.dates.to_pay_by(date)
            case "total":
                return self.amounts
            case "currency" if self.amounts:
                return find_currencies(
                    self.sheet, self._by_country, total.spot if total else None, date.value if date else None
                )
            case "reference":
                return find_references(self.sheet)
            case "iban":
                return find_accounts(self.sheet)
            case "amount_due":
                return find_amounts_due(self.amounts, total)
            case "payment_means":
                return find_payment_means(self.sheet, total)
            case "period":
                return find_periods(self.sheet, self.dates.candidates, date)
            case "title":
                return find_titles(self.sheet, self.fit, kind, sender)
        return []


def key_of(field: str, value: str) -> str:
    """What two spellings of one value share."""
    if field == "total":
        return str(size_of(value))
    if field == "amount_due":
        return str(cents_of(value))
    return sender_key(value) if field in ("sender", "recipient") else letters_only(value)


def agree(field: str, one: str, other: str) -> bool:
    """Whether two values say the same. A name does so with or without its legal form or its trade."""
    if field == "title":
        shared = set(words_in(one)) & set(words_in(other))
        return any(len(word) >= _TELLING_WORD for word in shared) or key_of(field, one) == key_of(field, other)
    if field in ("sender", "recipient"):
        short, long = sorted((letters_only(one), letters_only(other)), key=len)
        return short in long and len(short) >= _SHORT_FORM * len(long)
    return key_of(field, one) == key_of(field, other)
