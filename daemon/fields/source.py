"""What a document's source is known by, whatever its name is taken to be."""

import re
from collections.abc import Iterator

from stdnum.eu import vat as eu_vat

from scanward.daemon.basics.names import sender_key
from scanward.daemon.basics.text import letters_only
from scanward.daemon.fields.sheet import Sheet

DOMAIN = re.compile(r"(?:www\.|@|https?://)((?:[a-z\d-]{1,63}\.){1,4}[a-z]{2,7})\b", re.IGNORECASE)
# Many people's mail is at these, so they say nothing of a source.
_MAIL_HOSTS = re.compile(
    r"(?:gmail|googlemail|hotmail|outlook|live|yahoo|icloud|gmx|web|t-online|aol|proton\w*|e?mail)\."
)
_VAT = re.compile(r"\b[A-Z]{2} ?(?:\d ?){8,11}(?:B\d\d)?\b")
_NUMBER = re.compile(r"(?<![\w.,/-])(?:[A-Z]{2} ?)?\d[\d ()./-]{3,20}\d(?![\d.,]\d)")
# In characters: a number stands no further from its label.
_LABEL_REACH = 8
# A phone number's last digits are the same however it is dialled.
_PHONE_DIGITS = 7
_KEYS_OF_A_KIND = 3


def domains_in(text: str) -> list[str]:
    """The web and mail domains that a text names."""
    domains = (match[1].lower().removeprefix("www.") for match in DOMAIN.finditer(text))
    return list(dict.fromkeys(domain for domain in domains if not _MAIL_HOSTS.match(domain)))


def source_keys(sheet: Sheet, iban: str | None, heads: list[str], recipient: str | None) -> list[str]:
    """Keys such as "iban:…", "number:…", "phone:…", "web:…" and "head:…". The recipient's, "to:…", is no source's."""
    vat_numbers = [match[0] for match in _VAT.finditer(sheet.text) if eu_vat.is_valid(match[0])]
    phones = map(letters_only, _numbers_after(sheet, "phone"))
    to = sender_key(recipient or "")
    values = {
        "iban": [iban or ""],
        "head": [key for key in map(sender_key, heads) if key != to],
        "to": [to],
        "number": list(map(letters_only, [*vat_numbers, *_numbers_after(sheet, "tax_id")])),
        "phone": [digits[-_PHONE_DIGITS:] for digits in phones if len(digits) >= _PHONE_DIGITS],
        "web": domains_in(sheet.text),
    }
    kept = {kind: list(dict.fromkeys(filter(None, each)))[:_KEYS_OF_A_KIND] for kind, each in values.items()}
    return [f"{kind}:{value}" for kind, each in kept.items() for value in each]


def _numbers_after(sheet: Sheet, cue: str) -> Iterator[str]:
    """A number with a customer's cue is the owner's, which all their senders print."""
    for spot, match in sheet.find(_NUMBER):
        label = spot.label
        is_labelled = any(hit.cue == cue and spot.start - hit.end <= _LABEL_REACH for hit in label.hits)
        if is_labelled and not {"customer", "common"} & label.cues.keys():
            yield match[0]
