"""All that stands on a document's pages and could be the value of a field."""

from collections.abc import Mapping
from functools import cached_property

from scanward.daemon.basics.names import sender_key
from scanward.daemon.basics.text import letters_only
from scanward.daemon.basics.trees import Measurements
from scanward.daemon.config.settings import DateOrder
from scanward.daemon.fields.amount_due import find_amounts_due
from scanward.daemon.fields.amounts import find_amounts, size_of
from scanward.daemon.fields.candidates import Candidate
from scanward.daemon.fields.countries import signs_of_countries
from scanward.daemon.fields.currencies import find_currencies
from scanward.daemon.fields.dates import Dates
from scanward.daemon.fields.identifiers import find_accounts, find_references
from scanward.daemon.fields.kinds import find_kinds
from scanward.daemon.fields.names import find_names
from scanward.daemon.fields.payment_means import find_payment_means
from scanward.daemon.fields.sheet import Sheet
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
)
# A name is a short form of another if it is at least this share of it.
_SHORT_FORM = 0.4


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

    def candidates(self, field: str, chosen: Mapping[str, Candidate]) -> list[Candidate]:
        """A field's possible values, measured in the light of those `chosen` for the fields before it."""
        if not self.sheet.rows:
            return []
        sender, date, total = chosen.get("sender"), chosen.get("date"), chosen.get("total")
        # A reminder prints the date of another document, under the label that a bill has for its own.
        kind: Measurements = {"of_a_reminder": "kind" in chosen and chosen["kind"].value == "reminder"}
        match field:
            case "kind":
                return find_kinds(self.sheet, len(self.amounts))
            case "sender":
                return self._names
            case "recipient":
                return [each for each in self._names if not (sender and agree("sender", each.value, sender.value))]
            case "date":
                return [each.measured(kind) for each in self.dates.of_issue()]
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
    if field in ("sender", "recipient"):
        short, long = sorted((letters_only(one), letters_only(other)), key=len)
        return short in long and len(short) >= _SHORT_FORM * len(long)
    return key_of(field, one) == key_of(field, other)
