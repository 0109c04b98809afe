"""Whose fault a model server's error is."""

import re

from scanward.daemon.model.errors import RequestRefused, ScanwardError, ServerFault, Unavailable

_PERMANENT = re.compile(
    r"image input is not supported|failed to load image|invalid image|invalid_media|exceed_context_size"
    r"|maximum context length|context_length_exceeded|token count exceeds|cannot identify image",
    re.IGNORECASE,
)
_NOT_THE_PAGE = re.compile(r"model_not_found|unable to load runner|loading model|model .{0,80}not found", re.IGNORECASE)
_TOO_LONG = re.compile(r"maximum context length|token count exceeds|max_tokens.{0,40}too large", re.IGNORECASE)
_GARBLED = re.compile(r"UTF-8|failed to parse input at pos|output that does not match the expected", re.IGNORECASE)


class Garbled(ServerFault):
    """The model wrote bytes that are no text, and the same request would give them again."""


def error_for(status: int, message: str) -> ScanwardError:
    """Whose fault an error is. The status alone does not tell: a 500 can be permanent."""
    text = f"the model server answered {status}: {message}"
    if status in (401, 403):
        return Unavailable(f"{text}. Check `api_key_file` or `api_key_env`.")
    if status == 500 and _GARBLED.search(message):
        return Garbled(text)
    if _PERMANENT.search(message):
        return RequestRefused(text)
    if status == 404 or _NOT_THE_PAGE.search(message):
        return Unavailable(f"{text}. Check `url` and `served_name`.")
    if status in (400, 413, 415, 422):
        return RequestRefused(text)
    # A router answers 502 or 504 when the server behind it died on this request.
    return ServerFault(text) if status in (500, 502, 504) else Unavailable(text)


def counts_max_tokens(error: RequestRefused) -> bool:
    """Some servers refuse a request whose prompt fits, because prompt and `max_tokens` together do not."""
    return bool(_TOO_LONG.search(str(error)))
