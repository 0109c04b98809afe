"""Due dates as an iCalendar file."""

from collections.abc import Iterable
from datetime import UTC, date, datetime, timedelta
from typing import NamedTuple


class Appointment(NamedTuple):
    """`key` stays the same while its day or its words change, so that a calendar moves it."""

    key: str
    day: date
    summary: str


def calendar_of(appointments: Iterable[Appointment]) -> bytes:
    """Each is an event that lasts its whole day."""
    from icalendar import Calendar, Event  # it is large, and seldom needed

    calendar = Calendar({"prodid": "-//Scanward//Due dates//EN", "version": "2.0", "x-wr-calname": "Scanward"})
    for each in appointments:
        event = Event({"uid": f"{each.key}@scanward", "transp": "TRANSPARENT"})
        days = {"dtstart": each.day, "dtend": each.day + timedelta(days=1), "dtstamp": datetime.now(UTC)}
        for name, value in (days | {"summary": each.summary}).items():
            event.add(name, value)
        calendar.add_component(event)
    return bytes(calendar.to_ical())
