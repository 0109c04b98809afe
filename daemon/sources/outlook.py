"""Outlook's two formats: a saved .msg, and the winmail.dat that it wraps attachments in."""

import io
from dataclasses import replace
from email.message import EmailMessage
from email.utils import format_datetime
from typing import Any

from scanward.daemon.basics.text import one_line
from scanward.daemon.model.errors import BadFile
from scanward.daemon.sources.charsets import text_in
from scanward.daemon.sources.structured.formats.rich_text import parts_of_rich_text
from scanward.daemon.sources.structured.parts import text_of

_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"
# The names, the sizes and the ids of properties that [MS-OXMSG] and [MS-OXPROPS] give.
_PROPERTIES = "__properties_version1.0"
_ATTACHED_ITEM = "__substg1.0_3701000D"
_HEADER_BYTES = 32
_INNER_HEADER_BYTES = 24
_COMPRESSED_RTF = 0x1009
_SHORT_NAME = 0x3704
_CONTENT_ID = 0x3712


def is_outlook(content: bytes) -> bool:
    """Whether a saved message is a .msg."""
    return content.startswith(_COMPOUND_FILE)


def from_outlook(content: bytes) -> EmailMessage:
    """Give a .msg as an ordinary message, with the messages that are attached to it."""
    from olefile import OleFileIO
    from oxmsg.storage import Storage

    try:
        with OleFileIO(io.BytesIO(content)) as file:
            return _message_in(Storage.from_ole(file))
    except (MemoryError, RecursionError):
        raise
    except Exception as error:  # the library names no errors of its own
        raise BadFile("is an Outlook message that is damaged. Save it again.") from error


def _message_in(storage: Any) -> EmailMessage:
    from oxmsg import Message

    saved, message = Message(storage), EmailMessage()
    sent = saved.sent_date and format_datetime(saved.sent_date)
    for name, value in {"From": saved.sender, "Subject": saved.subject, "Date": sent}.items():
        message[name] = one_line(value or "")
    if html := _html_of(saved):
        message.set_content(html, subtype="html")
    else:
        message.set_content(saved.body or _rich_text_of(saved))
    for attachment, own in zip(saved.attachments, storage.iter_attachment_storages(), strict=True):
        if inner := [each for each in own.storages if each.name == _ATTACHED_ITEM and _is_a_message(each)]:
            message.add_attachment(_message_in(_as_if_saved_alone(inner[0])))
            continue
        name = one_line(attachment.file_name or attachment.properties.str_prop_value(_SHORT_NAME) or "an attached item")
        id = one_line(attachment.properties.str_prop_value(_CONTENT_ID) or "")
        cid = f"<{id}>" if id else None
        message.add_attachment(attachment.file_bytes or b"", "application", "octet-stream", filename=name, cid=cid)
    return message


def _html_of(saved: Any) -> str | None:
    """Give a message's HTML. The code page that it names may be wrong."""
    try:
        html: str | None = saved.html_body
    except UnicodeDecodeError as error:
        return text_in(error.object)
    return html


def _is_a_message(storage: Any) -> bool:
    """Another program's object, such as a pasted sheet, is attached under the same name."""
    return any(stream.name == _PROPERTIES for stream in storage.streams)


def _as_if_saved_alone(storage: Any) -> Any:
    """Give an attached message the longer header that oxmsg expects of a file's own."""
    streams = []
    for stream in storage.streams:
        if stream.name == _PROPERTIES:
            header, rest = stream.bytes_[:_INNER_HEADER_BYTES], stream.bytes_[_INNER_HEADER_BYTES:]
            stream = replace(stream, bytes_=header.ljust(_HEADER_BYTES, b"\0") + rest)
        streams.append(stream)
    return replace(storage, streams=tuple(streams))


def _rich_text_of(saved: Any) -> str:
    from compressed_rtf import decompress

    compressed = saved.properties.binary_prop_value(_COMPRESSED_RTF)
    return text_of(parts_of_rich_text(decompress(compressed))) if compressed else ""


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
