"""An e-mail: the scans attached to it, and its own text."""

import html
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass
from email import policy
from email.message import EmailMessage
from email.parser import BytesParser
from pathlib import Path

import nh3

from scanward.daemon.basics.limits import MAX_ATTACHMENTS, MAX_MAIL_BYTES, MAX_MAIL_DEPTH
from scanward.daemon.basics.text import display_name
from scanward.daemon.records.errors import BadFile

_MAX_NAME = 200
_SHOWN_HEADERS = ("From", "To", "Date", "Subject")
_TAGS = {"p", "br", "div", "b", "strong", "i", "em", "ul", "ol", "li", "blockquote", "pre", "h1", "h2", "h3", "h4"}
_TAGS |= {"table", "thead", "tbody", "tr", "td", "th"}
# A smaller image is a logo or a tracking pixel. One that the text itself shows must be as large as a photo.
_LEAST_PIXELS, _LEAST_PIXELS_IN_THE_TEXT, _LEAST_SIDE = 120_000, 1_000_000, 200


@dataclass(frozen=True)
class Attachment:
    """A part of a message, decoded. It `is_in_the_text` if the message's HTML shows it."""

    name: str
    content: bytes
    is_in_the_text: bool

    def is_ornament(self) -> bool:
        """Whether it is an image too small to be a page."""
        from PIL import Image  # too large for a daemon at rest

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
    try:
        return BytesParser(policy=policy.default).parsebytes(path.read_bytes().removeprefix(b"\xef\xbb\xbf"))
    except RecursionError:
        raise _too_deep() from None


def _too_deep() -> BadFile:
    return BadFile(f"has messages within messages more than {MAX_MAIL_DEPTH} deep. Save its attachments instead.")


def attachments(message: EmailMessage) -> list[Attachment]:
    """Every part with content, those of forwarded messages too."""
    parts = list(_leaves(message, 0))
    texts = b"".join(_bytes(part) for part in parts if part.get_content_type() == "text/html")
    shown = set(re.findall(rb"cid:([^\"'\s>)]+)", texts))
    found = [
        Attachment(
            _file_name(part),
            _bytes(part),
            str(part.get("Content-ID", "")).strip("<> ").encode(errors="replace") in shown,
        )
        for part in parts
    ]
    if len(found) > MAX_ATTACHMENTS:
        raise BadFile(f"has more than {MAX_ATTACHMENTS} parts. Save its attachments instead.")
    return found


def _file_name(part: EmailMessage) -> str:
    """Without the folders that a sender may have put before it."""
    path = (part.get_filename() or "").replace("\\", "/")
    return display_name(path.rpartition("/")[2])[:_MAX_NAME]


def _leaves(part: EmailMessage, depth: int) -> Iterator[EmailMessage]:
    if depth > MAX_MAIL_DEPTH:
        raise _too_deep()
    if not part.is_multipart():
        yield part
        return
    for inner in part.iter_parts():
        assert isinstance(inner, EmailMessage)
        yield from _leaves(inner, depth + (part.get_content_maintype() == "message"))


def _bytes(part: EmailMessage) -> bytes:
    content = part.get_payload(decode=True)
    return content if isinstance(content, bytes) else b""


def as_html(message: EmailMessage) -> str:
    """Its headers and its text, and that of the messages that it forwards. Nothing in it can load anything."""
    headers = "".join(
        f"<div>{name}: {html.escape(str(message[name]))}</div>" for name in _SHOWN_HEADERS if message[name]
    )
    body = message.get_body(("html", "plain"))
    try:
        text = body.get_content() if body else ""
    except LookupError:
        raise BadFile("is an e-mail in an unknown character set. Save it as PDF instead.") from None
    if body and body.get_content_subtype() == "html":
        text = nh3.clean(text, tags=_TAGS, attributes={}, clean_content_tags={"script", "style", "title"})
    else:
        text = "".join(f"<div>{html.escape(row) or '&nbsp;'}</div>" for row in text.splitlines())
    forwarded = [
        part.get_content() for part in message.iter_attachments() if part.get_content_type() == "message/rfc822"
    ]
    return f"{headers}<hr>{text}" + "".join(f"<hr>{as_html(each)}" for each in forwarded)
