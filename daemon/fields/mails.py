"""What the mail that a document came with says of its fields. It only favours values that stand on the pages."""

import datetime
from contextlib import suppress
from email.utils import parseaddr, parsedate_to_datetime

from scanward.daemon.basics.names import sender_key
from scanward.daemon.basics.text import letters_only
from scanward.daemon.fields.source import domains_in
from scanward.daemon.model.mail import Mail

# In nats. These are set by hand, since no labelled mail was at hand.
_NAMED, _RECENT = 1.5, 0.7
_DAYS_BEFORE_THE_MAIL = 7
_SHORTEST_MATCH = 4


def favour_of(mails: list[Mail], field: str, value: str) -> float:
    """What is added to a candidate's score."""
    return max((_favour(mail, field, value) for mail in mails), default=0)


def _favour(mail: Mail, field: str, value: str) -> float:
    key = sender_key(value) if field == "sender" else letters_only(value)
    if len(key) < _SHORTEST_MATCH or field in ("kind", "recipient", "amount_due", "payment_means", "period", "title"):
        return 0
    if field == "sender":
        name, address = parseaddr(mail.first_sender or mail.sender)
        sites = [letters_only(part) for domain in domains_in(address) for part in domain.split(".")[:-1]]
        is_named = key == sender_key(name) or any(
            key.startswith(site) for site in sites if len(site) >= _SHORTEST_MATCH
        )
        return _NAMED * is_named
    if field == "date":
        with suppress(ValueError):
            sent = parsedate_to_datetime(mail.first_date if mail.first_sender else mail.date)
            days = (sent.date() - datetime.date.fromisoformat(value)).days
            return _RECENT * (0 <= days <= _DAYS_BEFORE_THE_MAIL)
    return _NAMED * (key in map(letters_only, mail.subject.split()))
