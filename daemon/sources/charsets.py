"""Bytes as text."""

import chardet
import webencodings

from scanward.daemon.model.errors import BadFile


def text_in(content: bytes, declared: str | None = None) -> str:
    """Decode a text by the charset that its sender `declared`, or else by the one that it seems to be in."""
    if declared and webencodings.lookup(declared):
        return str(webencodings.decode(content, declared)[0])
    detected = chardet.detect(content, encoding_era=chardet.EncodingEra.MODERN_WEB, max_bytes=len(content) or 1)
    if not detected["encoding"]:
        raise BadFile("is named as text, but holds something else.")
    return content.decode(detected["encoding"], "replace")
