"""Taking a message out of its S/MIME signature. The signature is not checked."""

from contextlib import suppress

from asn1crypto.cms import ContentInfo

SIGNED_NAME = "smime.p7m"
_SEQUENCE = b"\x30"


def signed_message(content: bytes) -> bytes | None:
    """Give the message within an smime.p7m, or None if it is encrypted or damaged."""
    if content[:1] != _SEQUENCE:  # Outlook gives this name also to a message that has its signature beside it
        return content if b"content-type:" in content.lower() else None
    with suppress(ValueError, TypeError, KeyError):
        wrapped = ContentInfo.load(content)
        if wrapped["content_type"].native == "signed_data":
            inner = wrapped["content"]["encap_content_info"]["content"].native
            return inner if isinstance(inner, bytes) else None
    return None
