"""What a document's source is known by, whatever its name is taken to be."""

import re
from collections.abc import Sequence

from stdnum.eu import vat as eu_vat

from scanward.daemon.basics.names import sender_key
from scanward.daemon.basics.text import letters_only

_DOMAIN = re.compile(r"(?:www\.|@|https?://)((?:[a-z\d-]+\.)+[a-z]{2,6})\b", re.IGNORECASE)
# Many people's mail is at these, so they say nothing of a source.
_MAIL_HOSTS = re.compile(
    r"(?:gmail|googlemail|hotmail|outlook|live|yahoo|icloud|gmx|web|t-online|aol|proton\w*|e?mail)\."
)
_VAT = re.compile(r"\b[A-Z]{2} ?(?:\d ?){8,11}(?:B\d\d)?\b")
_COMPANY_NUMBER = re.compile(
    r"\b(?:HR[AB]|KvK|SIRE[NT]|ABN|EIN|GSTIN|CHE|(?:company|registered|vat)(?: reg\w*)?(?: no| number)?)"
    r"\W{0,4}((?:[A-Z]{2} ?)?\d[\d .-]{3,18}\d)",
    re.IGNORECASE,
)
_MAX_KEYS = 12


def domains_in(text: str) -> list[str]:
    """The web and mail domains that a text names."""
    domains = (match[1].lower().removeprefix("www.") for match in _DOMAIN.finditer(text))
    return list(dict.fromkeys(domain for domain in domains if not _MAIL_HOSTS.match(domain)))


def source_keys(text: str, iban: str | None, letterhead: str | None, addressee: str | None) -> list[str]:
    """Keys such as "iban:…", "number:…", "web:…" and "head:…". That of the addressee, "to:…", is no source's."""
    numbers = [match[0] for match in _VAT.finditer(text) if eu_vat.is_valid(match[0])] + _COMPANY_NUMBER.findall(text)
    head, to = sender_key(letterhead or ""), sender_key(addressee or "")
    values: dict[str, Sequence[str | None]] = {
        "iban": [iban],
        "head": [head] if head != to else [],
        "to": [to],
        "number": [letters_only(number) for number in numbers],
        "web": domains_in(text),
    }
    keys = [f"{kind}:{value}" for kind, each in values.items() for value in each if value]
    return list(dict.fromkeys(keys))[:_MAX_KEYS]
