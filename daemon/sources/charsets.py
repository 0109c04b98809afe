"""Bytes as text. The libraries are loaded only when needed, since the daemon's main process is to stay small."""

from scanward.daemon.model.errors import BadFile


def guessed(content: bytes) -> str | None:
    """The encoding that some text seems to be in. None if it is no text."""
    import chardet

    return chardet.detect(content, encoding_era=chardet.EncodingEra.MODERN_WEB, max_bytes=len(content) or 1)["encoding"]


def text_of(content: bytes) -> str:
    """A file of plain text."""
    if not (encoding := guessed(content)):
        raise BadFile("is named as text, but holds something else.")
    return content.decode(encoding, "replace")


def as_a_browser_reads(content: bytes, declared: str | None, *, is_html: bool) -> str:
    """By its byte order mark, or else what its sender `declared`, what its HTML says, or what it seems to be."""
    import webencodings
    from tinyhtml5.inputstream import HTMLInputStream

    stream = HTMLInputStream(content if is_html else b"", transport_encoding=declared, likely_encoding=guessed(content))
    return str(webencodings.decode(content, stream.encoding[0])[0])
