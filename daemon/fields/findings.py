"""All the dates, amounts and accounts on a document's pages, among which every field must be found."""

from decimal import Decimal
from typing import Protocol

from scanward.daemon.basics.iban import compact, is_iban
from scanward.daemon.config.settings import DateOrder
from scanward.daemon.fields.amounts import find_amounts, parse_amount
from scanward.daemon.fields.dates import find_dates
from scanward.daemon.fields.identifiers import find_ibans
from scanward.daemon.fields.rows import rows_of, words_of
from scanward.daemon.model.document import Citation, Fields
from scanward.daemon.model.view import PageView

# A shorter text is on any page by chance.
_LEAST_CHARACTERS = 3
# No sender or reference is longer, and the limit keeps the search of a long row short.
_MAX_WORDS = 16


class Found(Protocol):
    """A value and where it stands."""

    @property
    def value(self) -> str | None: ...

    @property
    def evidence(self) -> Citation: ...


def cite(fields: Fields, key: str, found: Found | Citation | None) -> None:
    """Give a field its value and its evidence, if something was found."""
    if isinstance(found, Citation):
        setattr(fields, key, found.text)
        fields.evidence[key] = found
    elif found:
        setattr(fields, key, found.value)
        fields.evidence[key] = found.evidence


class Findings:
    """What stands on some pages."""

    def __init__(self, pages: list[PageView], order: DateOrder | None) -> None:
        self.rows = rows_of(pages)
        self.dates = find_dates(self.rows, order)
        self.amounts = find_amounts(self.rows)
        accounts = find_ibans(self.rows)
        self.ibans = [each for each in accounts if is_iban(each.value)]
        self.wrong_ibans = [each for each in accounts if not is_iban(each.value)]

    def look_up(self, key: str, value: str) -> Found | Citation | None:
        """Where the pages have a value that someone claims for a field."""
        if key in ("date", "due_date"):
            return next((each for each in self.dates if each.value and value in (each.value, each.evidence.text)), None)
        if key == "total":
            amount = parse_amount(value)
            same = (each for each in self.amounts if amount is not None and each.size == abs(Decimal(amount)))
            return max(same, key=lambda each: each.score, default=None)
        if key == "iban":
            return next((each for each in self.ibans if each.value == compact(value)), None)
        return self._as_spelled(value)

    def _as_spelled(self, text: str) -> Citation | None:
        wanted = words_of(text)
        if len(wanted) < _LEAST_CHARACTERS:
            return None
        for row in (row for row in self.rows if wanted in words_of(row.text)):
            for at, first in enumerate(row.words):
                for last in row.words[at : at + _MAX_WORDS]:
                    if words_of(row.text[first.start : last.end]) == wanted:
                        found = row.evidence(first.start, last.end)
                        return Citation(found.page, found.box, found.text.strip(" ,:;-#"))
        return None
