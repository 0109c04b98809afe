"""What is odd about a document, by its sender's earlier ones."""

import re
from datetime import date, timedelta
from itertools import pairwise
from statistics import median

from scanward.daemon.basics.text import has_digit, letters_only, searchable
from scanward.daemon.db.filters import Filter
from scanward.daemon.model.document import Document
from scanward.daemon.model.findings import Code, Finding
from scanward.daemon.service.core import Service
from scanward.daemon.service.due import notice_payments
from scanward.daemon.service.sources import is_same_source

_MOST_COMPARED = 40
# A paper is the same as another if this share of its numbers is on both. A scan misreads a few.
_SAME_NUMBERS = 0.85
# So many bills or statements make a habit, if no gap between them is off the usual one by more than this share.
_A_HABIT, _IRREGULAR = 3, 0.35
_SHORTEST_HABIT_DAYS, _GRACE_DAYS = 20, 7
# An amount is unusual above this many times the usual one, and the highest of the last so many.
_TIMES_THE_USUAL, _TIMES_THE_HIGHEST, _BILLS_REMEMBERED = 1.8, 1.4, 12


def compare(service: Service, document: Document) -> None:
    """Give a document the findings that its sender's history calls for. An import gets none."""
    history = [] if document.arrival.is_imported else history_of(service, document)
    twins = _duplicate(service, document, history)
    others = [] if twins else [each for each in history if not _is_asked(each, "duplicate")]
    document.set_findings("duplicate", twins)
    document.set_findings("reminder", _reminder(service, document, others))
    document.set_findings("other_account", _other_account(document, history))
    document.set_findings("unusual_amount", _unusual_amount(document, others))


def history_of(service: Service, document: Document) -> list[Document]:
    """The documents from the same sender that came before one, by their dates."""
    store, sender, keys = service.store, document.fields.sender, document.source_keys
    by_name = store.documents.select(Filter.of(sender_is=sender)).ids(_MOST_COMPARED) if sender else []
    ids = {id for id in (*by_name, *store.names.with_keys(keys)[-_MOST_COMPARED:]) if id < document.id}
    found = (
        each for each in map(store.documents.get, ids) if each.id in by_name or is_same_source(keys, each.source_keys)
    )
    return sorted(found, key=lambda each: (each.fields.date or "", each.id))


def _is_asked(document: Document, code: Code) -> bool:
    return any(each.code == code for each in document.questions)


def _duplicate(service: Service, document: Document, history: list[Document]) -> list[Finding]:
    own = document.fields
    for other in history:
        theirs = other.fields
        if own.total != theirs.total or (own.kind == "reminder") != (theirs.kind == "reminder"):
            continue
        # What stands as a reference may be a customer's number, so another date is another bill.
        if own.date == theirs.date and (own.date or own.total) and _have_the_same_numbers(service, document, other):
            text = f"It seems to be the same as document {other.id}, so only one of them counts."
            return [Finding("duplicate", text, other=other.id)]
    return []


def _have_the_same_numbers(service: Service, one: Document, other: Document) -> bool:
    """Two sure references settle it. Two receipts of one day and sum differ in their time."""
    references = [each.fields.reference for each in (one, other) if "reference" not in each.fields.to_check]
    if len(references) == 2 and all(references) and one.fields.total:
        return len({letters_only(each or "") for each in references}) == 1
    texts = [service.store.pages.first_words(each.id) for each in (one, other)]
    times = [set(re.findall(r"\b\d\d?:\d\d\b", text)) for text in texts]
    ours, theirs = (
        {word for word in searchable(text).split() if has_digit(word) or not one.fields.total} for text in texts
    )
    is_alike = len(ours & theirs) >= _SAME_NUMBERS * max(len(ours), len(theirs), 1)
    return is_alike and not (all(times) and times[0].isdisjoint(times[1]))


def _reminder(service: Service, document: Document, history: list[Document]) -> list[Finding]:
    """It is tied to the latest bill or reminder whose number it names, or else whose total it repeats."""
    if document.fields.kind != "reminder":
        return []
    text = letters_only(service.store.pages.first_words(document.id))
    bills = [each for each in history if each.fields.kind in ("invoice", "reminder")]
    named = [each for each in bills if each.fields.reference and letters_only(each.fields.reference) in text]
    alike = [each for each in named or bills if each.fields.total == document.fields.total]
    for bill in (alike or named)[-1:]:
        paid = ", which you marked as paid" * bool(bill.fields.paid)
        return [Finding("reminder", f"It reminds of document {bill.id}{paid}.", other=bill.id)]
    return []


def _other_account(document: Document, history: list[Document]) -> list[Finding]:
    """An account that is itself in question vouches for nothing."""
    iban, place = document.fields.iban, document.fields.evidence.get("iban")
    known = [each for each in history if each.fields.iban and not _is_asked(each, "other_account")]
    if not iban or not known or iban in [each.fields.iban for each in known]:
        return []
    text = (
        f"The account to pay into, {iban}, is on none of this sender's earlier bills. The last had "
        f"{known[-1].fields.iban}. Ask the sender, by a number that you know, before you pay."
    )
    return [
        Finding("other_account", text, place.page if place else None, place.box if place else None, other=known[-1].id)
    ]


def _unusual_amount(document: Document, history: list[Document]) -> list[Finding]:
    own = document.fields
    alike = [each.fields for each in history if (each.fields.kind, each.fields.currency) == ("invoice", own.currency)]
    bills = [each for each in alike if each.total and each.date and each.date < (own.date or "")][-_BILLS_REMEMBERED:]
    totals = [float(each.total or 0) for each in bills]
    if own.kind != "invoice" or not own.total or not usual_gap([each.date or "" for each in bills]):
        return []
    if float(own.total) <= max(_TIMES_THE_USUAL * median(totals), _TIMES_THE_HIGHEST * max(totals)):
        return []
    return [
        Finding("unusual_amount", f"Its total, {own.total}, is far above this sender's usual {median(totals):.2f}.")
    ]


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


async def tell_earlier_documents(service: Service, document: Document) -> None:
    """A statement that has come ends the question after it, and may show that bills are paid."""
    if document.fields.kind == "statement" and not document.owner.deleted:
        await _end_wait_for_statement(service.for_document(document), document)
        await notice_payments(service, document)


async def _end_wait_for_statement(service: Service, statement: Document) -> None:
    for other in history_of(service, statement):
        if other.findings_with("statement_missing") and (other.fields.date or "") < (statement.fields.date or ""):
            async with service.changing(other.id) as document:
                document.set_findings("statement_missing", [])
