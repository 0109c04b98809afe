"""File names that a person would choose, safe on any share whatever a title holds."""

import re
import unicodedata
from pathlib import PurePosixPath

from scanward.daemon.basics.text import one_line
from scanward.daemon.model.document import Document
from scanward.daemon.model.fields import PERIOD_DETAILS

ORIGINALS = "originals"
UNFILED = "unfiled"
UNREAD = "unread"
TRASH = "trash"

_FORBIDDEN = re.compile(r'[<>:"/\\|?*]')
_DEVICE = re.compile(r"(?:con|prn|aux|nul|com\d|lpt\d)(?:\..*)?", re.IGNORECASE)
_MISSING = "\0"
# This stands for the present title in a template, to see what the template puts around it.
_MARK = "\1"
_AROUND_MISSING = re.compile(r"[ ,_-]*(?:[(\[]?\0[)\]]?[ ,_-]*)+")
_MAX_VALUE_BYTES = 90
_MAX_NAME_BYTES = 200
_VARIANTS = 20
_FIELDS = ("date", "sender", "kind", "total", "currency", "reference", "due_date", "iban", *PERIOD_DETAILS)


def safe(text: str, limit: int = _MAX_NAME_BYTES) -> str:
    """Text as one part of a path, of at most `limit` bytes."""
    text = one_line(_FORBIDDEN.sub(" ", unicodedata.normalize("NFC", text)))
    text = text.encode()[:limit].decode(errors="ignore").strip(" .").lstrip("-~ .")
    return f"_{text}" if _DEVICE.fullmatch(text) else text


def unread_stem(id: int, name: str) -> str:
    """Where the JSON of a document without text lies."""
    return f"{UNREAD}/{safe(f'{id} {PurePosixPath(name).stem}')}"


def trash_stem(document: Document) -> str:
    """Where a deleted document's files lie."""
    return f"{TRASH}/{safe(f'{document.id} {document.heading}')}"


def _values_of(document: Document) -> dict[str, str | None]:
    """Give each placeholder's value. One that is unsure has none."""
    fields = document.fields
    date = fields.sure("date")
    year, month, day = date.split("-") if date else (None, None, None)
    name = PurePosixPath(document.name).stem
    return {
        **{key: fields.sure(key) for key in _FIELDS},
        # An undated paper, such as a tax form, lies under the year that it covers.
        "year": year or (fields.day_of_period or "")[:4],
        "month": month,
        "day": day,
        "title": fields.sure("title") or name,
        "label": next(iter(document.owner.labels), None),
        "name": name,
        "id": str(document.id),
        "received": document.arrival.received[:10],
    }


def title_for(document: Document, template: str) -> str:
    """Give the title that a template makes for a document. One that the template has made already stays as it is."""
    values = {key: value or _MISSING for key, value in _values_of(document).items()}
    title = values["title"]
    before, _, after = _AROUND_MISSING.sub(" ", template.format_map(values | {"title": _MARK})).strip().partition(_MARK)
    if "{title}" in template and title.startswith(before) and title.endswith(after):
        return title
    return one_line(_AROUND_MISSING.sub(" ", template.format_map(values)))[:_MAX_NAME_BYTES]


def stem_for(document: Document, template: str) -> str:
    """Give the path that the template makes for a document, without a suffix."""
    filled = {key: safe(value or "", _MAX_VALUE_BYTES) or _MISSING for key, value in _values_of(document).items()}
    *folders, last = template.split("/")
    parts = [_part(folder, filled) or ("Undated" if "{year}" in folder else "") for folder in folders]
    parts = [*filter(None, parts), _part(last, filled) or f"Document {document.id}"]
    if len(parts) > 1 and parts[0].casefold() in (ORIGINALS, UNFILED, UNREAD, TRASH):
        parts[0] += "_"
    return "/".join(parts)


def _part(template: str, values: dict[str, str]) -> str:
    """A missing value takes its separators with it."""
    return safe(_AROUND_MISSING.sub(" ", template.format_map(values)))


def variants(stem: str, id: int) -> list[str]:
    """What to try when a name is taken."""
    return [
        stem,
        *(f"{stem} ({number})" for number in range(2, _VARIANTS + 1)),
        *(f"{stem} ({id}-{number})" for number in range(1, _VARIANTS + 1)),
    ]
