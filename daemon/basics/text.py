"""Small rules about characters that reading, filing and search share."""

import os
import re
import unicodedata
from collections.abc import Iterable

CJK = "\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff"
HAN = re.compile(f"[{CJK}]")
_UNSPACED = re.compile(f"[{CJK}\u3000-\u303f\uff00-\uffef]")
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
WORD = re.compile(f"[{CJK}]|[^\\s{CJK}]+")
# With the start of its town, or the end of its state, since the digits alone could be anything.
POSTCODE = re.compile(
    r"\b(?:\d{4,5}(?: ?[A-Z]{2})?|\d\d-\d{3}|\d{3} \d\d),? [A-ZÀ-Þ]\w|\b[A-Z]{2},? \d{5}\b|[A-Z\d] \d[A-Z]{2}\b"
)
HYPHENS = ("-", "¬", "‐", "\xad")
TICKED, UNTICKED = "☒", "☐"
_STROKED = str.maketrans({"ł": "l", "ø": "o", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe"})


class _Folding(dict[int, str]):
    def __missing__(self, code: int) -> str:
        parts = unicodedata.normalize("NFKD", chr(code)).casefold().translate(_STROKED)
        kept = (char if char.isalnum() else " " for char in parts if unicodedata.category(char)[0] != "M")
        self[code] = "".join(kept)
        return self[code]


_FOLDING = _Folding()


def fold(text: str) -> str:
    """Lower case with no accents, and a space for all that is no letter or digit."""
    return text.translate(_FOLDING)


def letters_only(text: str) -> str:
    """Folded text without its spaces, by which two readings are compared."""
    return fold(text).replace(" ", "")


def searchable(text: str) -> str:
    """Folded, with a space on either side of every word.

    A Chinese character counts as a word, so that the trigram index finds words of one or two.
    """
    words = HAN.sub(lambda char: f" {char[0]} ", fold(text)).split()
    return f" {' '.join(words)} "


def printable(text: str) -> str:
    """Without the control characters that a terminal would obey. Newlines and tabs stay."""
    return _UNPRINTABLE.sub("", text)


def one_line(text: str) -> str:
    """Printable text with single spaces."""
    return " ".join(printable(text).split())


def display_name(name: str | bytes | os.PathLike[str]) -> str:
    """A file's name as text that is safe to show."""
    return unicodedata.normalize("NFC", one_line(os.fsencode(name).decode(errors="replace")))


def is_utf8(name: str) -> bool:
    """Whether a file's name is text. Only such a name can be stored in the database or in JSON."""
    return not re.search("[\ud800-\udfff]", name)


def glue_between(before: str, after: str) -> str:
    """A space, or none between Chinese and Japanese words."""
    if not before or not after or (_UNSPACED.match(before[-1]) and _UNSPACED.match(after[0])):
        return ""
    return " "


def join_words(words: Iterable[str]) -> str:
    """Words with a space between them, where their script has one."""
    text = ""
    for word in words:
        text += glue_between(text, word) + word
    return text


def has_digit(text: str) -> bool:
    return any(char.isdigit() for char in text)


def counted(count: int, noun: str) -> str:
    """As in "1 page" and "2 pages"."""
    if count == 1:
        return f"1 {noun}"
    return f"{count} {noun}{'es' if noun.endswith('ch') else 's'}"


def capitalized(text: str) -> str:
    """With a capital first letter. Unlike `str.capitalize`, this leaves the other capitals alone."""
    return text[:1].upper() + text[1:]


def runs_leftwards(text: str) -> bool:
    """Whether most letters are of a script that is written from right to left."""
    if text.isascii():
        return False
    directions = [unicodedata.bidirectional(char) for char in text]
    return directions.count("R") + directions.count("AL") > directions.count("L")
