"""A document's kind and title, from the top of its first page."""

import re
from dataclasses import dataclass
from statistics import median

from scanward.daemon.fields import vocabulary
from scanward.daemon.fields.amounts import has_amount
from scanward.daemon.fields.rows import Row, top_of, words_of
from scanward.daemon.fields.sheet import is_a_name
from scanward.daemon.model.document import CREDIT_NOTE, Citation
from scanward.daemon.model.geometry import height_of

_TRAILING_NUMBER = re.compile(r"(?:\s+(?:n[°º]|(?:no|nr|number|nummer)\b)|\s*[#:(]|\s+\S*\d).*", re.IGNORECASE)
_LABEL_AND_NUMBER = re.compile(r":\s*\S*\d")
# A longer line mentions a kind, and does not name the document.
_MAX_NAMING_WORDS = 5
_MAX_TITLE_CHARACTERS = 80
# A headline is among the first pieces of text, and this much larger than the usual one.
_FIRST_PIECES, _HEADLINE_SIZE = 12, 1.35
# Trades place against size: a line at the top equals one at the bottom that is this many half sizes larger.
_WEIGHT_OF_PLACE = 3


@dataclass(frozen=True)
class _Piece:
    """Text between two gaps. `size` is its height against the usual one."""

    evidence: Citation
    words: str
    size: float


class Heading:
    """What the first page calls itself."""

    def __init__(self, rows: list[Row]) -> None:
        found = [row.evidence(*span) for row in rows if row.page == rows[0].page for span in row.pieces()]
        usual = median([height_of(each.box) for each in found] or [1]) or 1
        self._pieces = [_Piece(each, words_of(each.text), height_of(each.box) / usual) for each in found]
        with_amounts = {row.evidence(*span) for row in rows if has_amount(row.text) for span in row.pieces()}
        self.kind, self._naming = _kind(self._pieces, with_amounts)

    def title(self, sender: Citation | None) -> str | None:
        """The subject line, or the line that names the kind, or a headline that is not the sender."""
        subjects = (vocabulary.SUBJECT.match(piece.evidence.text) for piece in self._pieces)
        subject = next((match[1] for match in subjects if match), None)
        naming = self._naming and _TRAILING_NUMBER.sub("", self._naming.evidence.text)
        title = subject or naming or self._headline(sender) or self.kind or ""
        title = title.strip(" .,:;-")[:_MAX_TITLE_CHARACTERS]
        if title.isupper() or title.islower():
            title = title.capitalize()
        return title or None

    def _headline(self, sender: Citation | None) -> str | None:
        large = [piece for piece in self._pieces[:_FIRST_PIECES] if piece.size > _HEADLINE_SIZE]
        names = [piece for piece in large if is_a_name(piece.evidence.text)]
        others = [piece for piece in names if sender is None or piece.words not in words_of(sender.text)]
        return max(others, key=lambda piece: piece.size).evidence.text if others else None


def _kind(pieces: list[_Piece], with_amounts: set[Citation]) -> tuple[str | None, _Piece | None]:
    """The kind, and the short line that names it if one does."""
    named = {piece: kind for piece in pieces if (kind := _kind_named_by(piece))}
    # Beside an amount, a credit note is an item of a bill or a statement.
    named = {piece: kind for piece, kind in named.items() if kind != CREDIT_NOTE or piece.evidence not in with_amounts}
    if named:
        naming = max(named, key=_prominence)
        return named[naming], naming
    for kind, pattern in vocabulary.KINDS.items():
        if any(pattern.match(piece.words) for piece in pieces):
            return kind, None
    return None, None


def _kind_named_by(piece: _Piece) -> str | None:
    words = words_of(_TRAILING_NUMBER.sub("", piece.evidence.text))
    is_label = vocabulary.ISSUE_DATE.search(words) or vocabulary.ANY_TOTAL.search(words)
    if is_label or len(words.split()) > _MAX_NAMING_WORDS:
        return None
    if vocabulary.CREDIT_NOTE.search(words):
        return CREDIT_NOTE
    for kind, pattern in vocabulary.KINDS.items():
        if kind != "letter" and pattern.search(words):
            return kind
    return None


def _prominence(piece: _Piece) -> float:
    """A label such as "Invoice number: 4711" names the kind too, but makes a poorer title than a heading does."""
    half_sizes = round(piece.size * 2)
    if _LABEL_AND_NUMBER.search(piece.evidence.text):
        half_sizes -= 1
    return half_sizes - _WEIGHT_OF_PLACE * top_of(piece.evidence.box)
