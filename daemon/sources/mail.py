"""An e-mail: the scans attached to it, and its own text."""

import html
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass
from email import policy
from email.headerregistry import HeaderRegistry
from email.message import EmailMessage
from email.parser import BytesHeaderParser, BytesParser
from pathlib import Path
from typing import Any

from PIL import Image

from scanward.daemon.basics.limits import MAX_ATTACHMENTS, MAX_DEPTH, MAX_MAIL_BYTES
from scanward.daemon.model.errors import BadFile, PastLimit
from scanward.daemon.sources.charsets import as_a_browser_reads
from scanward.daemon.sources.markup import harmless, lines_as_html, plain_text_of
from scanward.daemon.sources.outlook import from_outlook, is_outlook

_SHOWN_HEADERS = ("From", "To", "Date", "Subject")
# Signatures and the like, which belong to the message and say nothing.
_TRIMMINGS = (
    "application/pkcs7-signature",
    "application/x-pkcs7-signature",
    "application/pgp-signature",
    "text/x-amp-html",
)
# A smaller image is a logo or a tracking pixel. One that the text itself shows must be as large as a photo.
_LEAST_PIXELS, _LEAST_PIXELS_IN_THE_TEXT, _LEAST_SIDE = 120_000, 1_000_000, 200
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
    is_in_the_text: bool

    def is_ornament(self) -> bool:
        """Whether it is an image too small to be a page."""
        try:
            width, height = Image.open(io.BytesIO(self.content)).size
        except (OSError, ValueError, SyntaxError, Image.DecompressionBombError):
            return False
        least = _LEAST_PIXELS_IN_THE_TEXT if self.is_in_the_text else _LEAST_PIXELS
        return width * height < least or min(width, height) < _LEAST_SIDE


def parse(path: Path) -> EmailMessage:
    """A saved message."""
    if path.stat().st_size > MAX_MAIL_BYTES:
        raise BadFile(f"is an e-mail of more than {MAX_MAIL_BYTES // 1024**2} MiB. Save its attachments instead.")
    if is_outlook(content := path.read_bytes()):
        return from_outlook(content)
    try:
        return BytesParser(policy=_LENIENT).parsebytes(content.removeprefix(b"\xef\xbb\xbf"))
    except RecursionError:
        raise _too_deep() from None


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
    found = [
        Attachment(
            part.get_filename() or "",
            _bytes(part),
            str(part.get("Content-ID", "")).strip("<> ").encode(errors="replace") in shown,
        )
        for part in parts
        if not _is_text(part) and part.get_content_type() not in _TRIMMINGS
    ]
    if len(parts) > MAX_ATTACHMENTS:
        raise PastLimit(f"has more than {MAX_ATTACHMENTS} parts. Save its attachments instead.")
    return found


def _is_text(part: EmailMessage) -> bool:
    return part.get_content_disposition() != "attachment" and part.get_content_type() in ("text/html", "text/plain")


def _leaves(part: EmailMessage, depth: int) -> Iterator[EmailMessage]:
    if depth > MAX_DEPTH:
        raise _too_deep()
    if not part.is_multipart():
        yield part
        return
    for inner in _inner_parts(part):
        yield from _leaves(inner, depth + (part.get_content_maintype() == "message"))


def _bytes(part: EmailMessage) -> bytes:
    content = part.get_payload(decode=True)
    return content if isinstance(content, bytes) else b""


def as_html(message: EmailMessage) -> str:
    """Its headers and its text, and that of the messages that it forwards. Nothing in it can load anything."""
    return _headers_as_html(message) + _parts_as_html(message)


def plain_text(message: EmailMessage) -> str:
    """What `as_html` shows below the message's own headers, without markup."""
    return plain_text_of(_parts_as_html(message))


def _headers_as_html(message: EmailMessage) -> str:
    rows = (f"<div>{name}: {html.escape(str(message[name]))}</div>" for name in _SHOWN_HEADERS if message[name])
    return "".join(rows) + "<hr>"


def _parts_as_html(part: EmailMessage) -> str:
    """Every part that a mail program shows as text. Of alternatives, that is the richest."""
    kind = part.get_content_type()
    if kind == "message/rfc822":
        return "".join(f"<hr>{_headers_as_html(each)}{_parts_as_html(each)}" for each in _inner_parts(part))
    if kind == "multipart/alternative":
        return next(filter(None, map(_parts_as_html, reversed(_inner_parts(part)))), "")
    if part.is_multipart():
        return "".join(map(_parts_as_html, _inner_parts(part)))
    if not _is_text(part):
        return ""
    text = as_a_browser_reads(_bytes(part), part.get_content_charset(), is_html=kind == "text/html")
    return harmless(text) if kind == "text/html" else lines_as_html(text)


def _inner_parts(part: EmailMessage) -> list[EmailMessage]:
    return [each for each in part.iter_parts() if isinstance(each, EmailMessage)]
