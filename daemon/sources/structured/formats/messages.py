"""A mail's parts: its headers, its text, and the messages that are attached to it."""

from email.message import EmailMessage

from scanward.daemon.basics.text import one_line
from scanward.daemon.sources import mail
from scanward.daemon.sources.structured.formats.html import parts_of_html
from scanward.daemon.sources.structured.formats.plain_text import parts_of_text
from scanward.daemon.sources.structured.parts import Paragraph, Part, tidied

_SHOWN_HEADERS = ("From", "Date", "Subject", "To")


def parts_of_message(message: EmailMessage) -> list[Part]:
    """Give all that a mail program shows of a message. The first part has its headers."""
    pictures = {each.content_id: each.content for each in mail.attachments(message) if each.content_id}
    return [_headers_of(message), *tidied(_body_of(message, pictures))]


def _headers_of(message: EmailMessage) -> Paragraph:
    return Paragraph("\n".join(f"{name}: {one_line(str(message[name]))}" for name in _SHOWN_HEADERS if message[name]))


def _body_of(part: EmailMessage, pictures: dict[str, bytes]) -> list[Part]:
    """Give the text of a message, or of one of its MIME parts. Of alternatives, the last that has any is shown."""
    kind = part.get_content_type()
    if not part.is_multipart():
        if not mail.is_text(part):
            return []
        return parts_of_html(mail.text_of(part), pictures) if kind == "text/html" else parts_of_text(mail.text_of(part))
    parts: list[Part] = []
    for inner in mail.inner_parts(part):
        own = _body_of(inner, pictures)
        if kind == "message/rfc822":
            parts += [Paragraph("Forwarded message", "heading", 2), _headers_of(inner), *own]
        elif kind == "multipart/alternative":
            parts = tidied(own) or parts
        else:
            parts += own
    return parts
