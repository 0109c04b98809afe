"""What is to be paid or thought of, and when."""

import re
from datetime import date, timedelta
from urllib.parse import quote

from scanward.daemon.basics.text import letters_only, one_line
from scanward.daemon.db.filters import Filter
from scanward.daemon.export.calendar import Appointment, calendar_of
from scanward.daemon.export.public_json import Json
from scanward.daemon.model.document import Document
from scanward.daemon.model.errors import UsageError
from scanward.daemon.model.findings import Finding
from scanward.daemon.service.core import Service

_UNPAID = Filter(flags=("unpaid",))
_MOST_LISTED = 500
_SHORTEST_REFERENCE = 4
# The limits of the EPC's guideline 069-12.
_NAME_CHARACTERS, _TEXT_CHARACTERS, _LARGEST_AMOUNT = 70, 140, 999_999_999.99


def agenda(service: Service, today: date | None = None) -> Json:
    """The unpaid bills with their `sums`, and the owner's own dates that remind, as `entries` from the earliest."""
    store, unpaid = service.store, service.store.documents.select(_UNPAID, sort="due")
    entries = [_entry(each, each.fields.due_date, None) for each in unpaid.documents(_MOST_LISTED)]
    names = [each.name for each in store.settings.fields.all().values() if each.reminds]
    dates = store.documents.own_dates(names, (today or date.today()).isoformat())[:_MOST_LISTED]
    entries += [_entry(service.document(id), day, name) for id, name, day in dates]
    return {"entries": sorted(entries, key=lambda each: each["day"]), "sums": unpaid.sums().by_currency}


def _entry(document: Document, day: str | None, field: str | None) -> Json:
    fields = document.fields
    entry = {
        "document": document.id,
        "version": document.version,
        "title": document.heading,
        "day": day,
        "field": field,
    }
    is_unsure = not field and bool({"total", "due_date"} & {*fields.to_check} or document.questions)
    return entry | {"total": None if field else fields.total, "currency": fields.currency, "unsure": is_unsure}


def line_of(entry: Json) -> str:
    """An entry on one line."""
    return f"{entry['day']} {summary_of(entry)}"


def summary_of(entry: Json) -> str:
    """What an entry is about."""
    what = entry["field"] or " ".join(filter(None, ("Pay", entry["total"], entry["total"] and entry["currency"])))
    return f"{what}: {entry['title']}{' (to check)' if entry['unsure'] else ''}"


def coming(service: Service, today: date, days: int) -> list[Json]:
    """What is due within some days."""
    last = (today + timedelta(days)).isoformat()
    return [each for each in agenda(service, today)["entries"] if today.isoformat() <= each["day"] <= last]


def calendar(service: Service) -> bytes:
    """The agenda as an iCalendar file."""
    return calendar_of(
        Appointment(
            f"{each['document']}-{quote(each['field'] or 'due')}", date.fromisoformat(each["day"]), summary_of(each)
        )
        for each in agenda(service)["entries"]
    )


def why_no_code(document: Document) -> str | None:
    """Why a document must not have a payment code, or None if it may."""
    fields = document.fields
    has_amount = fields.currency == "EUR" and 0 < float(fields.total or 0) <= _LARGEST_AMOUNT
    if not (fields.iban and fields.sender and has_amount):
        return "a payment code needs a sender, an IBAN and a total in euros."
    if fields.paid is not False or document.owner.deleted:
        return "it is not to be paid."
    keys = ("sender", "iban", "total", "currency", *["reference"] * bool(fields.reference))
    if unsure := [key for key in keys if key in fields.to_check or key not in fields.confidence]:
        return f"confirm its {' and '.join(unsure)} first, to get a payment code."
    return "answer the question about it first, to get a payment code." if document.questions else None


def payment_code(service: Service, id: int) -> str:
    """The text of a bill's EPC code. Raises `UsageError` with the reason if it must not have one."""
    document = service.document(id)
    if reason := why_no_code(document):
        raise UsageError(reason)
    fields = document.fields
    name, text = one_line(fields.sender or "")[:_NAME_CHARACTERS], one_line(fields.reference or "")[:_TEXT_CHARACTERS]
    return "\n".join(
        ["BCD", "002", "1", "SCT", "", name, fields.iban or "", f"EUR{fields.total}", "", "", text]
    ).rstrip()


async def notice_payments(service: Service, statement: Document) -> None:
    """Offer to mark each bill as paid whose amount and reference stand together on a statement."""
    unpaid = service.store.documents.select(_UNPAID).documents(_MOST_LISTED)
    bills = [each for each in unpaid if each.id != statement.id and statement.owner.user in (None, each.owner.user)]
    for page in service.store.pages.views(statement.id) if bills else ():
        rows = [
            " ".join(row) for block in page.blocks for row in block.rows or [[line] for line in block.text.splitlines()]
        ]
        for bill in (bill for bill in bills if any(_pays(row, bill) for row in rows)):
            async with service.changing(bill.id) as document:
                text = f"The statement in document {statement.id} shows its amount and reference. Is it paid?"
                document.set_findings("seems_paid", [Finding("seems_paid", text, other=statement.id)])


def _pays(row: str, bill: Document) -> bool:
    reference, total = letters_only(bill.fields.reference or ""), (bill.fields.total or "").replace(".", "")
    amounts = {re.sub(r"\D", "", each) for each in re.findall(r"\d[\d.,']*[.,]\d\d\b", row)}
    is_named = re.search(r"(?<!\d)" + r"\W*".join(map(re.escape, reference)) + r"(?!\d)", row, re.IGNORECASE)
    return len(reference) >= _SHORTEST_REFERENCE and total in amounts and bool(is_named)
