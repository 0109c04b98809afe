"""File names that a person would choose, safe on any share whatever a title holds."""

import re
import string
import unicodedata
from pathlib import PurePosixPath

from scanward.daemon.records import Document
from scanward.daemon.text import one_line

DEFAULT_TEMPLATE = "{year}/{date} {sender} - {title}"
PLACEHOLDERS = ("year", "month", "day", "date", "sender", "title", "kind", "total", "label", "name", "id", "received")
ORIGINALS, UNREAD, TRASH = "originals", "unread", "trash"

_FORBIDDEN = re.compile(r'[<>:"/\\|?*]')
_DEVICE = re.compile(r"(?:con|prn|aux|nul|com\d|lpt\d)(?:\..*)?", re.IGNORECASE)
_MISSING = "\0"
_AROUND_MISSING = re.compile(r"[ ,_-]*(?:[(\[]?\0[)\]]?[ ,_-]*)+")
_MAX_VALUE_BYTES = 90
_MAX_NAME_BYTES = 200


def check_template(template: str) -> None:
    for _, field, spec, conversion in string.Formatter().parse(template):
        if field is not None and (field not in PLACEHOLDERS or spec or conversion):
            raise ValueError(f"`{{{field}}}` is not a placeholder. Choose from: {', '.join(PLACEHOLDERS)}")
    if template.startswith("/") or ".." in template.split("/") or not template.strip():
        raise ValueError("should be a path inside the archive, such as " + DEFAULT_TEMPLATE)


def safe(text: str, limit: int = _MAX_NAME_BYTES) -> str:
    text = one_line(_FORBIDDEN.sub(" ", unicodedata.normalize("NFC", text)))
    text = text.encode()[:limit].decode(errors="ignore").strip(" .").lstrip("-~ .")
    return f"_{text}" if _DEVICE.fullmatch(text) else text


def unread_stem(id: int, name: str) -> str:
    return f"{UNREAD}/{safe(f'{id} {PurePosixPath(name).stem}')}"


def trash_stem(document: Document) -> str:
    return f"{TRASH}/{safe(f'{document.id} {document.heading}')}"


def stem_for(document: Document, template: str) -> str:
    year, month, day = document.date.split("-") if document.date else (None, None, None)
    name = PurePosixPath(document.name).stem
    values = {
        "year": year,
        "month": month,
        "day": day,
        "date": document.date,
        "sender": document.sender,
        "title": document.title or name,
        "kind": document.kind,
        "total": document.total,
        "label": next(iter(document.labels), None),
        "name": name,
        "id": str(document.id),
        "received": document.received[:10],
    }
    filled = {key: safe(value or "", _MAX_VALUE_BYTES) or _MISSING for key, value in values.items()}
    *folders, last = template.split("/")
    parts = [_part(folder, filled) or ("Undated" if "{year}" in folder else "") for folder in folders]
    parts = [*filter(None, parts), _part(last, filled) or f"Document {document.id}"]
    if len(parts) > 1 and parts[0].casefold() in (ORIGINALS, UNREAD, TRASH):
        parts[0] += "_"
    return "/".join(parts)


def _part(template: str, values: dict[str, str]) -> str:
    """A missing value takes its separators with it."""
    return safe(_AROUND_MISSING.sub(" ", template.format_map(values)))


def variants(stem: str, id: int) -> list[str]:
    """What to try when a name is taken."""
    return [
        stem,
        *(f"{stem} ({number})" for number in range(2, 21)),
        *(f"{stem} ({id}-{number})" for number in range(1, 21)),
    ]
