"""Which documents are wanted, and in what order, as SQL on `documents d`."""

from dataclasses import dataclass

from scanward.daemon.basics.text import letters_only

# Each is from the largest or latest down, but senders are from A to Z.
ORDERS = {
    "received": "d.id DESC",
    "date": "d.day DESC, d.id DESC",
    "sender": "d.sender_key = '', d.sender_key, d.day DESC, d.id DESC",
    "total": "d.cents DESC NULLS LAST, d.id DESC",
}


@dataclass(frozen=True)
class Filter:
    """Dates are a document's own, or else the day it came, and may be cut short. `arrived` is a time in UTC."""

    state: str | None = None
    verdict: str | None = None
    label: str | None = None
    since: str | None = None
    until: str | None = None
    sender: str | None = None
    kind: str | None = None
    arrived: str | None = None
    keep: bool = False
    trash: bool = False

    def on_documents(self) -> tuple[str, list[str]]:
        """A condition on `documents d`, with its values. A verdict may be that of any of its pages."""
        return self._sql("EXISTS (SELECT 1 FROM pages WHERE verdict = ? AND document = d.id)")

    def on_pages(self) -> tuple[str, list[str]]:
        """A condition on `pages p` and their `documents d`, with its values."""
        return self._sql("p.verdict = ?")

    def _sql(self, verdict: str) -> tuple[str, list[str]]:
        clauses = {
            "d.state = ?": self.state,
            verdict: self.verdict,
            "d.id IN (SELECT document FROM labels WHERE label = ?)": self.label and self.label.casefold(),
            "d.day >= ?": self.since,
            "d.day <= ? || '~'": self.until,  # ~ sorts last, so that "2026" takes in the whole year
            "instr(d.sender_letters, ?)": self.sender and (letters_only(self.sender) or self.sender),
            "d.kind = ?": self.kind and self.kind.lower(),
            "d.received >= ?": self.arrived,
        }
        used = {clause: value for clause, value in clauses.items() if value}
        fixed = ["d.deleted IS NOT NULL" if self.trash else "d.deleted IS NULL"]
        if self.keep:
            fixed.append("d.keep")
        return " AND ".join([*fixed, *used]), list(used.values())
