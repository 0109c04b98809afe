"""The payments that a bank statement shows going out."""

from typing import NamedTuple

from scanward.daemon.fields.amounts import has_cents, signed_amount
from scanward.daemon.fields.sheet import Sheet, Spot
from scanward.daemon.model.amount import PRINTED, Amount
from scanward.daemon.model.fields import Payment
from scanward.daemon.model.geometry import centre
from scanward.daemon.model.view import PageView

# An entry's reference may stand in the lines under it.
_MOST_ROWS_OF_AN_ENTRY = 4
_MAX_CHARACTERS = 300
# German statements put a letter after each amount.
_MARKS_OF_MONEY_IN = ("+", "H", "CR")
_MARKS_OF_MONEY_OUT = ("S", "DR", "D")
_COMING_BACK = {"refund", "credit_note", "money_in"}


class _Entry(NamedTuple):
    """A row with an amount. Its `balance` is a second amount at the row's end."""

    spot: Spot
    amount: Amount
    balance: Amount | None


def payments_on(pages: list[PageView]) -> list[Payment]:
    """List the entries by which money leaves the account. One whose direction cannot be told is listed."""
    sheet = Sheet(pages)
    entries = _entries(sheet)
    columns = _columns(sheet)
    # Where a statement marks what goes out, an entry without a mark comes in.
    marks_money_out = any(_direction_by_mark(entry) == "out" and not _direction_by_words(entry) for entry in entries)
    payments = []
    balance_before = None
    for at, entry in enumerate(entries):
        direction = (
            _direction_by_words(entry)
            or _direction_by_mark(entry)
            or _direction_by_balance(entry, balance_before)
            or _direction_by_column(entry, columns)
            or ("in" if marks_money_out else "out")
        )
        is_a_balance = "balance" in entry.spot.label.cues
        balance_before = entry.amount if is_a_balance and not entry.balance else entry.balance
        if direction == "out" and not is_a_balance:
            end = entries[at + 1].spot.at if at + 1 < len(entries) else len(sheet.rows)
            rows = sheet.rows[entry.spot.at : min(end, entry.spot.at + _MOST_ROWS_OF_AN_ENTRY)]
            text = " ".join(word.word.text for row in rows for word in row.words)
            payments.append(Payment(abs(entry.amount).decimal, text[:_MAX_CHARACTERS]))
    return payments


def _entries(sheet: Sheet) -> list[_Entry]:
    by_row: dict[int, list[tuple[Spot, Amount]]] = {}
    for spot, match in sheet.find(PRINTED):
        # "12.03." is a date.
        if has_cents(match) and not spot.after.text.startswith("."):
            by_row.setdefault(spot.at, []).append((spot, signed_amount(match)))
    entries = []
    for amounts in by_row.values():
        if len(amounts) == 1:
            entries.append(_Entry(*amounts[0], balance=None))
        else:
            entries.append(_Entry(*amounts[-2], balance=amounts[-1][1]))
    return entries


def _columns(sheet: Sheet) -> dict[str, float]:
    """Find the middles of the headings "Paid in" and "Paid out", where they share a row."""
    for at, hits in enumerate(sheet.hits):
        headings = {hit.cue.removeprefix("money_"): hit for hit in hits if hit.cue in ("money_in", "money_out")}
        if len(headings) == 2:
            return {way: centre(Spot(sheet, at, hit.start, hit.end).box)[0] for way, hit in headings.items()}
    return {}


def _direction_by_words(entry: _Entry) -> str | None:
    """Give "in" for an entry that is called a refund or the like.

    A card's statement gives a refund a minus, so the word counts before the sign.
    """
    cues = entry.spot.before.cues
    return "in" if _COMING_BACK & cues.keys() and "card" not in cues else None


def _direction_by_mark(entry: _Entry) -> str | None:
    after = next(iter(entry.spot.after.text.upper().split()), "")
    if after in _MARKS_OF_MONEY_IN or entry.spot.before.text.rstrip(" €$£").endswith("+"):
        return "in"
    return "out" if after in _MARKS_OF_MONEY_OUT or entry.amount.cents < 0 else None


def _direction_by_balance(entry: _Entry, before: Amount | None) -> str | None:
    if entry.balance is None or before is None:
        return None
    change = (entry.balance - before).cents
    if abs(change) != entry.amount.cents:
        return None
    return "in" if change > 0 else "out"


def _direction_by_column(entry: _Entry, columns: dict[str, float]) -> str | None:
    across = centre(entry.spot.box)[0]
    return min(columns, key=lambda way: abs(columns[way] - across), default=None)
