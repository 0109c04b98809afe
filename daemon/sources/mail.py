"""An e-mail: the scans attached to it, and its own text."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from email import policy
from email.headerregistry import HeaderRegistry
from email.message import EmailMessage
from email.parser import BytesHeaderParser, BytesParser
from pathlib import Path
from typing import Any

from scanward.daemon.basics.limits import MAX_ATTACHMENTS, MAX_DEPTH, MAX_MAIL_BYTES
from scanward.daemon.model.errors import BadFile, PastLimit
from scanward.daemon.sources.charsets import text_in
from scanward.daemon.sources.outlook import from_outlook, is_outlook
from scanward.daemon.sources.signed_mail import SIGNED_NAME, signed_message

# Signatures and the like, which belong to the message and say nothing.
_TRIMMINGS = (
    "application/pkcs7-signature",
    "application/x-pkcs7-signature",
    "application/pgp-signature",
    "text/x-amp-html",
)
_SIGNED = ("application/pkcs7-mime", "application/x-pkcs7-mime")
_LONGEST_HEADER = 8000


def _header(name: str, value: str) -> Any:
    """Python's parser fails on some malformed addresses and dates, in ways of its own. Those stay text.

    Its time and memory grow with the square of a header's length, so a header is cut at a length that no real one has.
    """
    value = value[:_LONGEST_HEADER]
    try:
        return policy.default.header_factory(name, value)
    except Exception:
        return HeaderRegistry(use_default_map=False)(name, value)


_LENIENT = policy.default.clone(header_factory=_header)


@dataclass(frozen=True)
class Attachment:
    """A part of a message, decoded. It `is_in_the_text` if the message's HTML shows it."""

    name: str
    content: bytes
    content_id: str
    is_in_the_text: bool


def parse(path: Path) -> EmailMessage:
    """A saved message."""
    if path.stat().st_size > MAX_MAIL_BYTES:
        raise BadFile(f"is an e-mail of more than {MAX_MAIL_BYTES // 1024**2} MiB. Save its attachments instead.")
    content = path.read_bytes()
    try:
        message = from_outlook(content) if is_outlook(content) else _parsed(content)
        _unwrap_signed(message, 0)
    except RecursionError:
        raise _too_deep() from None
    return message


def _parsed(content: bytes) -> EmailMessage:
    return BytesParser(policy=_LENIENT).parsebytes(content.removeprefix(b"\xef\xbb\xbf"))


def _unwrap_signed(message: EmailMessage, depth: int) -> None:
    """Put each signed message in the place of the part that holds it."""
    for part in list(_leaves(message, depth)):
        name = (part.get_filename() or "").lower()
        is_signed = name == SIGNED_NAME or (not name and part.get_content_type() in _SIGNED)
        if is_signed and (content := signed_message(_bytes(part))):
            inner = _parsed(content)
            _unwrap_signed(inner, depth + 1)
            part.clear_content()
            part.set_raw("Content-Type", "multipart/mixed")
            part.set_payload([inner])


def headers_of(path: Path, names: list[str]) -> dict[str, str]:
    """Read some headers of a saved message. One that it lacks is empty."""
    with path.open("rb") as file:
        headers = BytesHeaderParser(policy=_LENIENT).parse(file)
    return {name: str(headers[name] or "") for name in names}


def _too_deep() -> PastLimit:
    return PastLimit(f"has messages within messages more than {MAX_DEPTH} deep. Save its attachments instead.")


def attachments(message: EmailMessage) -> list[Attachment]:
    """Every part that is not the text itself, those of forwarded messages too."""
    parts = list(_leaves(message, 0))
    texts = b"".join(_bytes(part) for part in parts if part.get_content_type() == "text/html")
    shown = set(re.findall(rb"cid:([^\"'\s>)]+)", texts))
    if len(parts) > MAX_ATTACHMENTS:
        raise PastLimit(f"has more than {MAX_ATTACHMENTS} parts. Save its attachments instead.")
    found = []
    for part in parts:
        if not is_text(part) and part.get_content_type() not in _TRIMMINGS:
            id = str(part.get("Content-ID", "")).strip("<> ")
            found.append(Attachment(part.get_filename() or "", _bytes(part), id, id.encode(errors="replace") in shown))
    return found


def is_text(part: EmailMessage) -> bool:
    """Tell whether a part is shown as the message's text."""
    return part.get_content_disposition() != "attachment" and part.get_content_type() in ("text/html", "text/plain")


def text_of(part: EmailMessage) -> str:
    """Decode a part that is text. One that holds something else says nothing."""
    with suppress(BadFile):
        charset = part.get_content_charset()  # many programs say "us-ascii" of whatever they send
        return text_in(_bytes(part), None if charset == "us-ascii" else charset)
    return ""


def _leaves(part: EmailMessage, depth: int) -> Iterator[EmailMessage]:
    if depth > MAX_DEPTH:
        raise _too_deep()
    if not part.is_multipart():
        yield part
        return
    for inner in inner_parts(part):
        yield from _leaves(inner, depth + (part.get_content_maintype() == "message"))


def _bytes(part: EmailMessage) -> bytes:
    content = part.get_payload(decode=True)
    return content if isinstance(content, bytes) else b""


def inner_parts(part: EmailMessage) -> list[EmailMessage]:
    """List the parts, or the message, that a part holds."""
    return [each for each in part.iter_parts() if isinstance(each, EmailMessage)]
