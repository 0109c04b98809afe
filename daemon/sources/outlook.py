"""Outlook's two formats: a saved .msg, and the winmail.dat that it wraps attachments in."""

from email.message import EmailMessage
from email.utils import format_datetime

from scanward.daemon.basics.text import one_line
from scanward.daemon.model.errors import BadFile

_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"


def is_outlook(content: bytes) -> bool:
    """Whether a saved message is a .msg."""
    return content.startswith(_COMPOUND_FILE)


def from_outlook(content: bytes) -> EmailMessage:
    """A .msg as an ordinary message. An attachment that is itself an Outlook item has no content."""
    from oxmsg import Message

    try:
        saved = Message.load(content)
        headers = {
            "From": saved.sender,
            "Subject": saved.subject,
            "Date": saved.sent_date and format_datetime(saved.sent_date),
        }
        html, text = saved.html_body, saved.body
        files = [(each.file_name or "an attached item", each.file_bytes or b"") for each in saved.attachments]
    except Exception as error:  # the library names no errors of its own
        raise BadFile("is an Outlook message that is damaged. Save it again.") from error
    message = EmailMessage()
    for name, value in headers.items():
        message[name] = one_line(value or "")
    message.set_content(html or text or "", subtype="html" if html else "plain")
    for name, data in files:
        message.add_attachment(data, "application", "octet-stream", filename=one_line(name))
    return message


def winmail_files(content: bytes) -> list[tuple[str, bytes]]:
    """The name and content of each file in a winmail.dat, and of its text if it has no files."""
    from tnefparse import TNEF

    try:
        wrapped = TNEF(content, do_checksum=False)
        files = [(each.long_filename(), each.data) for each in wrapped.attachments]
        texts = {"message.html": wrapped.htmlbody, "message.txt": wrapped.body, "message.rtf": wrapped.rtfbody}
    except Exception as error:  # the library names no errors of its own
        raise BadFile("is a winmail.dat that is damaged. Ask for it to be sent again.") from error
    return (
        files or [(name, text.encode() if isinstance(text, str) else text) for name, text in texts.items() if text][:1]
    )
