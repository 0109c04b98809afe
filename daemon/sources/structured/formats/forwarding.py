"""Finding the message that a mail forwards. Its sender and its date count, and not the forwarder's."""

import re
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from itertools import groupby
from pathlib import Path
from typing import Any

from scanward.daemon.sources.structured.parts import Paragraph, Part, Table, text_of

# A plain text may quote a line with ">", and make its label bold with "*".
_HEADER = re.compile(r"[>*\s]*(?P<label>[^:*\n]{1,20}?)\s?:\**\s*(?P<value>.*)")
_PREFIX = re.compile(r"\W*(\w+) ?:")
_LEAST_HEADERS = 2
_LINES_OF_A_MARKER = 3


@dataclass(frozen=True)
class Headers:
    """Some header lines that stand together. `values` are by the keys of [labels] in forwarding.toml."""

    lines: range
    values: dict[str, str]


@cache
def _words() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))


def first_sent(parts: list[Part]) -> Headers | None:
    """Find the headers of the message that was written first, among a mail's parts, which start with its own."""
    lines = text_of(parts).split("\n")
    found: Headers | None = None
    for headers in _all_headers(lines):
        if found and "@" not in headers.values["from"] and "subject" not in headers.values:
            continue  # a ticket also says "From" and "To"
        if found and not _forwards(found, lines[found.lines.stop : headers.lines.start]):
            break  # it is a reply, which quotes an earlier message
        found = headers
    return found


def with_forwarders_aside(parts: list[Part]) -> list[Part]:
    """Mark all that stands above the first message, and the line that names its recipients, as giving no field."""
    first = first_sent(parts)
    if first is None:
        return parts
    marked: list[Part] = []
    start = 0
    for part in parts:
        lines = text_of([part]).split("\n") if isinstance(part, Paragraph | Table) else []
        if not lines or start >= first.lines.stop:
            marked.append(part)
        else:
            whole = part if isinstance(part, Paragraph) else Paragraph("")
            flags = [_is_aside(number, line, first) for number, line in enumerate(lines, start)]
            for is_aside, own in groupby(zip(flags, lines, strict=True), lambda pair: pair[0]):
                marked.append(replace(whole, text="\n".join(line for _, line in own), is_aside=is_aside))
        start += len(lines)
    return marked


def _is_aside(number: int, line: str, first: Headers) -> bool:
    return number < first.lines.start or (number in first.lines and _header_in(line)[0] == "to")


def _header_in(line: str) -> tuple[str, str]:
    """Give the key and the value of a header's line. Any other line has no key."""
    if match := _HEADER.fullmatch(line):
        for key, labels in _words()["labels"].items():
            if match["label"].casefold() in labels:
                return key, match["value"]
    return "", ""


def _all_headers(lines: list[str]) -> Iterator[Headers]:
    """Find each run of header lines that names a sender and something more."""
    start = 0
    values: dict[str, str] = {}
    for number, line in enumerate([*lines, ""]):  # the empty line ends the last run
        key, value = _header_in(line)
        # A key that comes again belongs to the next message, if no text stands between the two.
        if not key or (key in values and key != "to"):
            if "from" in values and len(values) >= _LEAST_HEADERS:
                yield Headers(range(start, number), values)
            start = number if key else number + 1
            values = {}
        if key:
            values[key] = value


def _forwards(headers: Headers, text: list[str]) -> bool:
    """Tell whether a message forwards the next one, by its subject or by the last lines of its text."""
    prefix = _PREFIX.match(headers.values.get("subject", ""))
    ending = " ".join(text[-_LINES_OF_A_MARKER:]).casefold()
    has_a_marker = any(marker in ending for marker in _words()["markers"])
    return has_a_marker or bool(prefix and prefix[1].casefold() in _words()["prefixes"])
