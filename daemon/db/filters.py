"""Which documents are wanted, and in what order, as SQL on `documents d`."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace

from scanward.daemon.basics.text import letters_only
from scanward.daemon.db.names import KEYS
from scanward.daemon.db.visibility import visible_to
from scanward.daemon.model.amount import cents_of

# Each is from the largest or latest down, but senders are from A to Z, and "fed" and "due" from the earliest.
ORDERS = {
    "received": "d.id DESC",
    "fed": "d.received, d.id",
    "date": "d.day DESC, d.id DESC",
    "sender": "(SELECT key FROM senders WHERE id = d.sender_id) NULLS LAST, d.day DESC, d.id DESC",
    "due": "d.due NULLS LAST, d.id",
    "total": "d.cents DESC NULLS LAST, d.id DESC",
}


def _in_cents(decimal: str) -> str:
    return str(cents_of(decimal))


# Each filter's condition, and the form that its value is compared in.
_CONDITIONS: dict[str, tuple[str, Callable[[str], str]]] = {
    "state": ("d.state = ?", str),
    "paper": ("d.paper = ?", str),
    "verdict": ("EXISTS (SELECT 1 FROM pages WHERE verdict = ? AND document = d.id)", str),
    "label": ("d.id IN (SELECT document FROM document_labels JOIN labels ON id = label WHERE key = ?)", KEYS["labels"]),
    "since": ("d.day >= ?", str),
    "until": ("d.day <= ? || '~'", str),  # ~ sorts last, so that "2026" takes in the whole year
    "sender": ("instr(d.sender_letters, ?)", lambda part: letters_only(part) or part),
    "sender_is": ("d.sender_id = (SELECT id FROM senders WHERE key = ?)", KEYS["senders"]),
    "kind": ("d.kind_id = (SELECT id FROM kinds WHERE key = ?)", KEYS["kinds"]),
    "addressee": ("instr(d.addressee, ?)", lambda part: letters_only(part) or part),
    "arrived": ("d.received >= ?", str),
    "ids": (
        """d.id IN (SELECT chosen.id FROM json_each(?) CROSS JOIN documents chosen
        ON chosen.id BETWEEN json_extract(value, '$[0]') AND json_extract(value, '$[1]'))""",
        str,
    ),
}
FILTERS = tuple(_CONDITIONS)
# These are reached through a query's words.
_CONDITIONS |= {
    "has": ("d.id IN (SELECT document FROM own_fields WHERE key = ?)", str.casefold),
    "at_least": ("d.cents >= ?", _in_cents),
    "at_most": ("d.cents <= ?", _in_cents),
    "covers_since": ("d.period_end >= ?", str),
    "covers_until": ("d.period_start <= ? || '~'", str),
    "labelled": ("EXISTS (SELECT ? FROM document_labels WHERE document = d.id)", str),
    "after": ("d.received > ?", str),
    "before": ("d.id < ?", str),
    "account": ("d.account = ?", str),
    "among": ("d.id IN (SELECT value FROM json_each(?))", str),
}
# The filters that are on or off.
_FLAGS = {"keep": "d.keep", "check": "d.to_check", "review": "d.needs_owner", "new": "d.is_new"}
# A user's own reminder replaces a bill of the household's only for those who see it.
_FLAGS["unpaid"] = """d.due IS NOT NULL AND d.id NOT IN
    (SELECT replaced FROM debt_replacements CROSS JOIN documents d ON d.id = document WHERE {visible})"""
FLAGS = tuple(_FLAGS)
_FLAGS |= {"has_account": "d.account IS NOT NULL", "fed": "d.is_fed", "poor_scan": "d.is_scan_poor"}
_FLAGS["rejudged"] = "d.is_rejudged AND d.keep"

Condition = tuple[str, str]


@dataclass(frozen=True)
class Filter:
    """All `conditions` apply. Each is one of `FILTERS` with its value. So do all `flags`, which are of `FLAGS`.

    Dates are a document's own, or else of its period, or else the day it came. They may be cut short.
    `arrived` is a time in UTC.
    """

    conditions: tuple[Condition, ...] = ()
    flags: tuple[str, ...] = ()
    trash: bool = False
    viewer: str | None = None

    @classmethod
    def of(cls, **conditions: str) -> "Filter":
        """As in `Filter.of(state="failed")`."""
        return cls(tuple(conditions.items()))

    def narrowed(self, conditions: Iterable[Condition]) -> "Filter":
        """Give this filter with more conditions. One called "is" names a flag, or the trash."""
        narrower = self
        for name, value in conditions:
            if (name, value) == ("is", "trash"):
                narrower = replace(narrower, trash=True)
            elif name == "is":
                narrower = replace(narrower, flags=(*narrower.flags, value))
            else:
                narrower = replace(narrower, conditions=(*narrower.conditions, (name, value)))
        return narrower

    def among(self, ids: Iterable[int]) -> "Filter":
        """This filter, for some documents only."""
        return self.narrowed([("among", str(sorted(ids)))])

    def values(self, name: str) -> list[str]:
        """All that was given for one filter."""
        return [value for key, value in self.conditions if key == name]

    def on_documents(self) -> tuple[str, list[str]]:
        """A condition on `documents d`, with its values. A verdict may be that of any of its pages."""
        return self._sql(_CONDITIONS)

    def on_pages(self) -> tuple[str, list[str]]:
        """A condition on `pages p` and their `documents d`, with its values."""
        return self._sql(_CONDITIONS | {"verdict": ("p.verdict = ?", str)})

    def _sql(self, known: dict[str, tuple[str, Callable[[str], str]]]) -> tuple[str, list[str]]:
        clauses, values = ["d.deleted IS NOT NULL" if self.trash else "d.deleted IS NULL"], []
        clauses += [visible_to(self.viewer)]
        clauses += [_FLAGS[flag].format(visible=visible_to(self.viewer)) for flag in self.flags]
        for name, value in self.conditions:
            clause, compared = known[name]
            clauses.append(clause)
            values.append(compared(value))
        return " AND ".join(clauses), values
