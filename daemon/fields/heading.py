"""A document's kind, title and sender, from the top of its first page."""

import re
from dataclasses import dataclass
from statistics import median

from scanward.daemon.fields import vocabulary
from scanward.daemon.fields.rows import Row, words_of
from scanward.daemon.records.document import Citation

_TRAILING_NUMBER = re.compile(r"(?:\s+(?:n[°º]|(?:no|nr|number|nummer)\b)|\s*[#:]|\s+\S*\d).*", re.IGNORECASE)
_ADDRESS_PARTS = re.compile(r" [-–·•|] |, (?!Inc|Ltd|LLC)| ?\(")
_MAX_WORDS = 7


@dataclass(frozen=True)
class _Piece:
    evidence: Citation
    words: str
    size: float


@dataclass(frozen=True)
class Heading:
    kind: str | None
    title: str | None
    sender: Citation | None


def heading_of(rows: list[Row]) -> Heading:
    first = [row for row in rows if row.page == rows[0].page]
    if not first:
        return Heading(None, None, None)
    found = [row.evidence(*span) for row in first for span in row.pieces()]
    usual = median(each.box[3] - each.box[1] for each in found) or 1
    pieces = [_Piece(each, words_of(each.text), (each.box[3] - each.box[1]) / usual) for each in found]
    pieces.sort(key=lambda piece: piece.evidence.box[1])
    kind, naming = _kind(pieces)
    subject = next((match[1] for piece in pieces if (match := vocabulary.SUBJECT.match(piece.evidence.text))), None)
    sender = _sender([piece for piece in pieces if piece is not naming], usual, is_known_kind=kind is not None)
    title = subject or (naming and _TRAILING_NUMBER.sub("", naming.evidence.text)) or _headline(pieces, sender)
    return Heading(kind, _tidy(title or kind or "") or None, sender)


def _kind(pieces: list[_Piece]) -> tuple[str | None, _Piece | None]:
    """The kind, and the short line that names it if one does."""
    named = []
    for piece in pieces:
        words = words_of(_TRAILING_NUMBER.sub("", piece.evidence.text))
        is_label = vocabulary.ISSUE_DATE.search(words) or vocabulary.ANY_TOTAL.search(words)
        for kind, pattern in vocabulary.KINDS.items():
            if kind != "letter" and len(words.split()) <= 5 and pattern.search(words) and not is_label:
                named.append((round(piece.size * 2) - 3 * piece.evidence.box[1], kind, piece))
                break
    if named:
        return max(named, key=lambda each: each[0])[1:]
    for kind, pattern in vocabulary.KINDS.items():
        if any(pattern.match(piece.words) for piece in pieces):
            return kind, None
    return None, None


def _is_a_name(text: str) -> bool:
    words = words_of(text)
    letters = sum(char.isalpha() for char in text)
    is_label = (
        text.endswith(":") or "@" in text or vocabulary.ADDRESSEE.search(words) or vocabulary.ANY_DATE.match(words)
    )
    is_salutation = vocabulary.KINDS["letter"].match(words)
    is_wordy = letters >= max(3, 0.7 * len(text)) and text[:1].isalnum() and not text.split()[-1].isdigit()
    return is_wordy and len(words.split()) <= _MAX_WORDS and not (is_label or is_salutation)


def _sender(pieces: list[_Piece], usual: float, *, is_known_kind: bool) -> Citation | None:
    """A company at the top, or else whoever heads a bill or a letter."""
    limit = pieces[0].evidence.box[1] + 14 * usual if pieces else 0
    names = []
    for piece in pieces:
        name = _ADDRESS_PARTS.split(piece.evidence.text)[0].strip()
        names_a_kind = any(pattern.search(piece.words) for pattern in vocabulary.KINDS.values())
        if _is_a_name(name) and not names_a_kind and piece.evidence.box[1] <= limit:
            names.append((piece, Citation(piece.evidence.page, piece.evidence.box, name)))
    companies = [name for _, name in names if vocabulary.LEGAL_FORM.search(words_of(name.text).partition(" ")[2])]
    if companies or not is_known_kind:
        return next(iter(companies), None)
    top = [(piece, name) for piece, name in names[:3] if not name.text[0].islower() and not name.text.endswith(".")]
    return max(top, key=lambda each: each[0].size > 1.3, default=(None, None))[1]


def _headline(pieces: list[_Piece], sender: Citation | None) -> str | None:
    large = [piece for piece in pieces[:12] if piece.size > 1.35 and _is_a_name(piece.evidence.text)]
    large = [piece for piece in large if sender is None or piece.evidence.box != sender.box]
    return max(large, key=lambda piece: piece.size).evidence.text if large else None


def _tidy(title: str) -> str:
    title = title.strip(" .,:;-")[:80]
    return title.capitalize() if title.isupper() or title.islower() else title
