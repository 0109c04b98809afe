"""What is to be paid or thought of, and when."""

from dataclasses import asdict, dataclass
from datetime import date, timedelta
from urllib.parse import quote

from scanward.daemon.db.filters import Filter
from scanward.daemon.export.calendar import Appointment, calendar_of
from scanward.daemon.export.public_json import Json
from scanward.daemon.model.amount import Amount, sums_by_currency
from scanward.daemon.model.document import Document
from scanward.daemon.service.core import Service

# What is further off than this is listed, but is not due yet.
DAYS_UNTIL_LATER = 90
_DAYS_OF_WARNING = 31
_DECIDING_FIELDS = {"amount_due", "due_date", "payment_means"}


@dataclass(frozen=True)
class Entry:
    """An unpaid bill, or else a `field` of a document that has a day: the owner's own, an instalment, an end."""

    document: int
    version: int
    title: str
    day: str
    owner: str | None
    field: str | None
    amount_due: str | None
    currency: str | None
    has_due_date: bool
    unsure: bool

    @classmethod
    def of_bill(cls, bill: Document) -> "Entry":
        """Make the entry of a bill that is due."""
        due, fields = bill.standing.due, bill.fields
        assert due
        is_unsure = due.is_disputed or fields.amount_due is None or bool(_DECIDING_FIELDS & {*fields.to_check})
        return cls(
            document=bill.id,
            version=bill.version,
            title=bill.heading,
            day=due.day,
            owner=bill.owner.user,
            field=None,
            amount_due=due.amount,
            currency=fields.currency,
            has_due_date=due.has_due_date,
            unsure=is_unsure or bool(bill.questions),
        )

    @classmethod
    def of_date(cls, document: Document, field: str, day: str, amount: str | None = None) -> "Entry":
        """Make an entry that only reminds, and goes when its day has passed."""
        return cls(
            document=document.id,
            version=document.version,
            title=document.heading,
            day=day,
            owner=document.owner.user,
            field=field,
            amount_due=amount,
            currency=document.fields.currency,
            has_due_date=True,
            unsure=False,
        )

    @property
    def amount(self) -> Amount | None:
        return Amount.of(self.amount_due, self.currency)

    @property
    def summary(self) -> str:
        """What it is about, on one line."""
        what = self.field or "Pay"
        if self.amount:
            what += f", {self.amount}" if self.field else f" {self.amount}"
        return f"{what}: {self.title}{' (to check)' if self.unsure else ''}"


def entries(service: Service, today: date) -> list[Entry]:
    """List all unpaid bills, later instalments, ends of policies, and own dates that remind, from the earliest."""
    store, since = service.store, today.isoformat()
    unpaid = store.documents.select(Filter(flags=("unpaid",)), sort="due").documents()
    found = [Entry.of_bill(bill) for bill in unpaid]
    for id in store.documents.with_instalments(since):
        found += _later_instalments(service.document(id), since)
    found += [_end_of(service.document(id), today) for id in store.documents.ending(since)]
    names = [each.name for each in store.settings.fields.all().values() if each.reminds]
    for id, name, day in store.documents.own_dates(names, since):
        found.append(Entry.of_date(service.document(id), name, day))
    return sorted(found, key=lambda entry: entry.day)


def _end_of(document: Document, today: date) -> Entry:
    """Remind of a policy's or a contract's end a month ahead, and after that on its last day."""
    end = str(document.fields.period_end)
    ahead = date.fromisoformat(end) - timedelta(_DAYS_OF_WARNING)
    return Entry.of_date(document, f"Ends on {end}", ahead.isoformat() if ahead >= today else end)


def _later_instalments(bill: Document, since: str) -> list[Entry]:
    instalments = bill.fields.instalments
    return [
        Entry.of_date(bill, f"Instalment {number} of {len(instalments)}", each.day, each.amount)
        for number, each in enumerate(instalments, 1)
        if number > 1 and each.day >= since
    ]


def agenda(service: Service) -> Json:
    """Give the `entries`, and the `sums` of the bills among them that are not for `later`."""
    today = date.today()
    last_day = (today + timedelta(DAYS_UNTIL_LATER)).isoformat()
    found = entries(service, today)
    amounts = [each.amount for each in found if each.field is None and each.day <= last_day]
    return {
        # `total` is what release 0.3 called an entry's amount.
        "entries": [asdict(each) | {"total": each.amount_due, "later": each.day > last_day} for each in found],
        "sums": sums_by_currency(amount for amount in amounts if amount),
    }


def coming(service: Service, today: date, days: int) -> list[Entry]:
    """List what is due within some days, or is overdue."""
    last_day = (today + timedelta(days)).isoformat()
    return [each for each in entries(service, today) if each.day <= last_day]


def calendar(service: Service) -> bytes:
    """Give the entries as an iCalendar file."""
    return calendar_of(
        Appointment(f"{each.document}-{quote(each.field or 'due')}", date.fromisoformat(each.day), each.summary)
        for each in entries(service, date.today())
    )
