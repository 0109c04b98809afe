"""What the readers of office files share."""

import re
import zipfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from scanward.daemon.basics.limits import MAX_BYTES, MAX_TEXT_BYTES
from scanward.daemon.model.errors import BadFile
from scanward.daemon.sources.structured.parts import Part

_ROMAN = {"m": 1000, "cm": 900, "d": 500, "cd": 400, "c": 100, "xc": 90, "l": 50, "xl": 40}
_ROMAN |= {"x": 10, "ix": 9, "v": 5, "iv": 4, "i": 1}
_LARGEST_IN_LETTERS = 3999
_ALPHABET = "abcdefghijklmnopqrstuvwxyz"
# Beside a page's number, "Page 1 of 3" has no more words than this.
_WORDS_OF_A_PAGE_NUMBER = 2
_LONGEST_PAGE_NUMBER = 3


@dataclass(frozen=True)
class Office:
    """An office file's `parts`, and a `note` on what its owner should know of them.

    `as_seen` gives a copy for LibreOffice, which lacks all that is deleted or hidden. A sheet has none.
    """

    parts: list[Part]
    as_seen: Callable[[], bytes] | None = None
    note: str | None = None


def require_within_limit(path: Path) -> None:
    """Refuse an office file that would unpack to too much."""
    with zipfile.ZipFile(path) as file:
        members = file.infolist()
    if sum(each.file_size for each in members if each.filename.endswith((".xml", ".rels"))) > MAX_TEXT_BYTES:
        raise BadFile(f"holds more than {MAX_TEXT_BYTES // 1024**2} MiB of text. Save the part that matters as PDF.")
    if sum(each.file_size for each in members) > MAX_BYTES:
        raise BadFile(f"unpacks to more than {MAX_BYTES // 1024**3} GiB. Save it as PDF.")


def says_only_the_page(text: str) -> bool:
    """Tell whether a line that has a page's number says nothing else. "Invoice 2026-0042, page 1" does."""
    words, numbers = re.findall(r"[^\W\d]+", text), re.findall(r"\d+", text)
    has_another_number = len(numbers) > 2 or any(len(number) > _LONGEST_PAGE_NUMBER for number in numbers)
    return len(words) <= _WORDS_OF_A_PAGE_NUMBER and not has_another_number


def numeral(number: int, style: str) -> str:
    """Write a clause's number in the style of "1", "01", "a", "A", "i" or "I"."""
    if style.lower() not in ("a", "i") or not 0 < number <= _LARGEST_IN_LETTERS:
        return f"{number:02}" if style == "01" else str(number)
    if style.lower() == "a":
        rounds, letter = divmod(number - 1, len(_ALPHABET))
        text = _ALPHABET[letter] * (rounds + 1)
    else:
        text = ""
        for letters, value in _ROMAN.items():
            times, number = divmod(number, value)
            text += letters * times
    return text.upper() if style.isupper() else text
