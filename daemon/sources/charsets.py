"""Bytes as text."""

import chardet
import webencodings

from scanward.daemon.model.errors import BadFile

# In these, the byte of "£" is a letter, and a bank's list of amounts is taken for Thai.
_THAI = ("cp874", "tis-620")


def text_in(content: bytes, declared: str | None = None) -> str:
    """Decode a text by the charset that its sender `declared`, or else by the one that it seems to be in."""
    if declared and webencodings.lookup(declared):
        return str(webencodings.decode(content, declared)[0])
    era, length = chardet.EncodingEra.MODERN_WEB, len(content) or 1
    detected = chardet.detect(content, encoding_era=era, max_bytes=length, exclude_encodings=_THAI)
    if not detected["encoding"]:
        raise BadFile("is named as text, but holds something else.")
    return content.decode(detected["encoding"], "replace")
