"""What is odd about a document, by its sender's earlier ones."""

from datetime import date, timedelta
from itertools import pairwise
from statistics import median

from scanward.daemon.db.filters import Filter
from scanward.daemon.model.amount import Amount
from scanward.daemon.model.document import Document
from scanward.daemon.model.findings import Finding
from scanward.daemon.model.sources import is_same_source
from scanward.daemon.service.core import Service

# So many of a sender's latest documents are looked at, of those that could matter.
_MOST_COMPARED = 40
# So many bills or statements make a habit, if no gap between them is off the usual one by more than this share.
_A_HABIT = 3
_IRREGULAR = 0.35
_SHORTEST_HABIT_DAYS = 20
_GRACE_DAYS = 7
# An amount is unusual above this many times the usual one, and the highest of the last so many.
_TIMES_THE_USUAL = 1.8
_TIMES_THE_HIGHEST = 1.4
_BILLS_REMEMBERED = 12


def compare(service: Service, document: Document) -> None:
    """Give a document the findings that its sender's history calls for. An import gets none."""
    is_new_post = not document.arrival.is_imported
    document.set_findings("other_account", _other_account(service, document) if is_new_post else [])
    document.set_findings("unusual_amount", _unusual_amount(service, document) if is_new_post else [])


def history_of(service: Service, document: Document, wanted: Filter) -> list[Document]:
    """List the latest documents that pass a filter, of those that came from the same sender before one, by date."""
    documents, sender, keys = service.store.documents, document.fields.sender, document.source_keys
    earlier = wanted.narrowed([("before", str(document.id))])
    found = {}
    if sender:
        by_name = documents.select(earlier.narrowed([("sender_is", sender)])).documents(_MOST_COMPARED)
        found = {each.id: each for each in by_name}
    for other in map(documents.get, set(documents.with_source_keys(keys, earlier, _MOST_COMPARED)) - found.keys()):
        if is_same_source(keys, other.source_keys):
            found[other.id] = other
    return sorted(found.values(), key=lambda each: (each.fields.date or "", each.id))


def _other_account(service: Service, document: Document) -> list[Finding]:
    """Warn of an account that the sender has never given before. One that is itself in question vouches for nothing."""
    iban, place = document.fields.iban, document.fields.evidence.get("iban")
    if not iban or history_of(service, document, Filter.of(account=iban)):
        return []
    known = history_of(service, document, Filter(flags=("has_account",)))
    if not known:
        return []
    last = known[-1]
    text = (
        f"The account to pay into, {iban}, is on none of this sender's earlier bills. The last had "
        f"{last.fields.iban}. Ask the sender, by a number that you know, before you pay."
    )
    return [Finding("other_account", text, place.page if place else None, place.box if place else None, other=last.id)]


def _unusual_amount(service: Service, document: Document) -> list[Finding]:
    """Warn of a regular bill that is far above its usual total."""
    own = document.fields
    total = own.amount("total")
    if own.kind != "invoice" or total is None or own.date is None:
        return []
    earlier: list[tuple[str, int]] = []
    for bill in history_of(service, document, Filter.of(kind="invoice", until=own.date)):
        day, amount = bill.fields.date, bill.fields.amount("total")
        if day and day < own.date and amount and amount.currency == total.currency and not bill.standing.copy_of:
            earlier.append((day, amount.cents))
    earlier = earlier[-_BILLS_REMEMBERED:]
    if not usual_gap([day for day, _ in earlier]):
        return []
    totals = [cents for _, cents in earlier]
    if total.cents <= max(_TIMES_THE_USUAL * median(totals), _TIMES_THE_HIGHEST * max(totals)):
        return []
    usual = Amount.of_cents(round(median(totals)))
    return [Finding("unusual_amount", f"Its total, {own.total}, is far above this sender's usual {usual}.")]


def usual_gap(days: list[str]) -> timedelta | None:
    """The time between some dates, if the latest of them come regularly."""
    gaps = [later - earlier for earlier, later in pairwise(sorted(map(date.fromisoformat, days)))][-_BILLS_REMEMBERED:]
    if len(gaps) < _A_HABIT - 1 or (usual := sorted(gaps)[len(gaps) // 2]).days < _SHORTEST_HABIT_DAYS:
        return None
    regular = sum(abs(gap - usual) <= _IRREGULAR * usual for gap in gaps)
    return usual if regular >= (1 - _IRREGULAR) * len(gaps) and regular >= _A_HABIT - 1 else None


async def notice_missing_statements(service: Service, today: date) -> None:
    """Mark a sender's last statement if the next is overdue. One that is long overdue has simply ended."""
    latest: dict[tuple[str | None, str | None], list[Document]] = {}
    for id in service.store.documents.select(Filter.of(kind="statement"), sort="date").ids():
        if (document := service.store.documents.get(id)).fields.date and document.fields.sender:
            latest.setdefault((document.fields.sender, document.owner.user), []).append(document)
    for statements in latest.values():
        last, gap = statements[0], usual_gap([each.fields.date or "" for each in statements])
        expected = date.fromisoformat(last.fields.date or "") + (gap or timedelta())
        is_late = gap and timedelta(_GRACE_DAYS) + _IRREGULAR * gap < today - expected < 2 * gap
        if is_late and not last.findings_with("statement_missing"):
            async with service.changing(last.id) as document:
                text = f"The next statement from this sender was expected about {expected}, and has not come."
                document.add_findings([Finding("statement_missing", text)])


async def end_wait_for_statement(asking: Service, statement: Document) -> None:
    """End the question after a missing statement, if this document is that statement."""
    if statement.fields.kind != "statement" or statement.owner.deleted:
        return
    service = asking.for_document(statement)
    for other in history_of(service, statement, Filter.of(kind="statement")):
        if other.findings_with("statement_missing") and (other.fields.date or "") < (statement.fields.date or ""):
            async with service.changing(other.id) as document:
                document.set_findings("statement_missing", [])
