"""Who a document is from, and who it is to, by where each name stands."""

import re
from dataclasses import dataclass
from statistics import median

from scanward.daemon.basics.names import sender_key
from scanward.daemon.basics.text import letters_only
from scanward.daemon.fields import vocabulary
from scanward.daemon.fields.rows import Row, words_of
from scanward.daemon.fields.source import domains_in
from scanward.daemon.records.document import Citation
from scanward.daemon.records.geometry import height_of

_PARTS = re.compile(r" [-–] | ?[·•|] ?|, (?!Inc|Ltd|LLC|LLP|S\.A)| ?\(|: ?")
_POSTCODE = re.compile(r"\b(?:\d{4,5} [A-ZÄÖÜÉ]\w|[A-Z]{2},? \d{5}\b|[A-Z]{1,2}\d[A-Z\d]? \d[A-Z]{2}\b)")
_TOWN = re.compile(r"[^,\d]+, [A-Z]{2},? \d{5}|[^,\d]+,? [A-Z]{1,2}\d[A-Z\d]? \d[A-Z]{2}$")
_STREET = re.compile(r"^\d+\w?,? \D|\D \d+ ?\w?$")
_MAX_WORDS = 7
_LEAST_LETTERS, _LETTER_SHARE = 3, 0.7
# In line heights: lines of one block start this near each other, follow at this step, and a letterhead is this deep.
_ALIGNED, _BLOCK_STEP, _LETTERHEAD = 1.0, 2.3, 7
_LARGE = 1.25
_ADDRESS_LINES = 4

# What speaks for a name's being the sender's. It needs `_ENOUGH`.
_LABELLED, _RETURN_LINE, _OWN_DOMAIN, _LEGAL_FORM, _SIGNS = 5.0, 3.0, 2.5, 2.0, 2.0
_IN_LETTERHEAD, _FIRST, _IN_LARGE_TYPE, _OVER_AN_ADDRESS, _REPEATED = 1.0, 1.0, 1.0, 1.0, 1.0
_IN_THE_WINDOW, _ENOUGH = -3.0, 2.5


@dataclass(frozen=True)
class Parties:
    """`letterhead` is the first name on the page, whoever's it is."""

    sender: Citation | None
    addressee: str | None
    letterhead: str | None


class _Sheet:
    """A page's pieces of text, from the top down."""

    def __init__(self, rows: list[Row]) -> None:
        self.pieces = [row.evidence(*span) for row in rows for span in row.pieces()]
        self.usual = median(height_of(piece.box) for piece in self.pieces)
        self._left = {
            row.evidence(*b): row.evidence(*a)
            for row in rows
            for a, b in zip(row.pieces(), row.pieces()[1:], strict=False)
        }

    def left_of(self, piece: Citation) -> str:
        """A label with lines of its own below it is not this piece's."""
        label = self._left.get(piece)
        below = self.block_from(label, 1)[:1] if label else []
        is_its_own = label is not None and not any(is_a_name(each.text) for each in below)
        return label.text if label and is_its_own else ""

    def block_from(self, piece: Citation, step: int) -> list[Citation]:
        """The next few lines below a piece, or above it, that start where it does."""
        at = self.pieces.index(piece)
        block = [piece]
        for other in self.pieces[at + 1 :] if step > 0 else reversed(self.pieces[:at]):
            distance = abs(other.box[1] - block[-1].box[1]) / max(
                self.usual, height_of(other.box), height_of(block[-1].box)
            )
            if distance > _BLOCK_STEP + 1 or len(block) > _ADDRESS_LINES:
                break
            is_aligned = min(abs(other.box[edge] - piece.box[edge]) for edge in (0, 2)) < _ALIGNED * self.usual
            if is_aligned and 1 / 2 < distance < _BLOCK_STEP:
                block.append(other)
        return block[1:]


def parties_of(rows: list[Row], owner: list[str], *, is_known_kind: bool) -> Parties:
    """`owner` are names and addresses that are never the sender's."""
    first = [row for row in rows if row.page == rows[0].page]
    if not first:
        return Parties(None, None, None)
    sheet = _Sheet(first)
    names = [(piece, name) for piece in sheet.pieces if (name := _name_in(piece.text))]
    addressees = [name for piece, name in names if _is_addressee(sheet, piece, owner)]
    heads = [
        piece for piece, _ in names if _heads_an_address(sheet, piece) and not _is_in_letterhead(sheet, piece, names)
    ]
    text = "\n".join(row.text for row in rows)
    scores: dict[str, tuple[float, Citation]] = {}
    for piece, name in names:
        key = sender_key(name)
        if key not in map(sender_key, addressees):
            score = (
                _place_score(sheet, piece, names)
                + _name_score(name, text)
                + _IN_THE_WINDOW * (not addressees and _is_in_window(piece, heads, names, sheet))
            )
            if key not in scores or score > scores[key][0]:
                scores[key] = score, Citation(piece.page, piece.box, name)
    score, sender = max(scores.values(), key=lambda each: each[0], default=(0, None))
    if sender and " " not in sender.text:  # a logo, of which the page may have the whole name
        whole = (each for _, each in scores.values() if words_of(each.text).startswith(f"{words_of(sender.text)} "))
        sender = next(whole, sender)
    is_enough = score >= _ENOUGH or (is_known_kind and score >= _IN_LETTERHEAD + _FIRST)
    others = [
        name for piece, name in names if piece in heads and not (sender and sender_key(name) == sender_key(sender.text))
    ]
    return Parties(sender if is_enough else None, next(iter(addressees + others), None), names[0][1] if names else None)


def _name_in(text: str) -> str | None:
    """A name may follow a label, and an address may follow the name."""
    parts = [part.strip() for part in _PARTS.split(text)]
    label = words_of(parts[0])
    if len(parts) > 1 and text[len(parts[0]) :].lstrip().startswith(":"):
        is_a_party = vocabulary.FROM.search(label) or vocabulary.TO.search(label) or label == "name"
        parts = parts[1:] if is_a_party else [""]
    name = parts[0]
    if _TOWN.match(text):
        return None
    if (form := vocabulary.LEGAL_FORM_AS_PRINTED.search(name)) and _POSTCODE.search(name[form.end() :]):
        name = name[: form.end()]
    return name if is_a_name(name) else None


def is_a_name(text: str) -> bool:
    """Whether some text could be a firm's or a person's name, as opposed to a label, a street or a sentence."""
    words = words_of(text)
    is_wordy = sum(map(str.isalpha, text)) >= max(_LEAST_LETTERS, _LETTER_SHARE * len(text)) and text[:1].isalnum()
    if not is_wordy or len(words.split()) > _MAX_WORDS or re.search(r"[@:?]|\w\.[a-z]{2,3}\b", text):
        return False
    if _STREET.search(text) or _POSTCODE.search(text) or vocabulary.LABEL.search(words):
        return False
    if any(pattern.fullmatch(words) for pattern in (vocabulary.FROM, vocabulary.TO)) or vocabulary.CLOSING.match(words):
        return False
    has_legal_form = bool(vocabulary.LEGAL_FORM.search(words.partition(" ")[2]))
    names_a_kind = any(pattern.search(words) for pattern in vocabulary.KINDS.values())
    return (has_legal_form and not vocabulary.KINDS["letter"].match(words)) or not (
        names_a_kind or text.endswith((".", ","))
    )


def _labels_of(sheet: _Sheet, piece: Citation) -> list[str]:
    """What stands before a piece and over it, nearest first. A form has "Name:" between a heading and the name."""
    own, left = piece.text.partition(":")[0] if ":" in piece.text else "", sheet.left_of(piece)
    labels = [own, left, *(each.text.partition(":")[0] for each in sheet.block_from(piece, -1))]
    if words_of(left) == "name":
        label = next(each for each in reversed(sheet.pieces[: sheet.pieces.index(piece)]) if each.text == left)
        labels = [each.text for each in sheet.block_from(label, -1)]
    return [words_of(label) for label in labels if label]


def _party(sheet: _Sheet, piece: Citation) -> str | None:
    for label in _labels_of(sheet, piece):
        for party, pattern in (("to", vocabulary.TO), ("from", vocabulary.FROM)):
            if (match := pattern.match(label)) and len(label[match.end() :].split()) <= 2:
                return party
    return None


def _is_return_line(text: str) -> bool:
    return bool(_POSTCODE.search(text)) and _name_in(text) is not None


def _is_addressee(sheet: _Sheet, piece: Citation, owner: list[str]) -> bool:
    block = letters_only(" ".join(each.text for each in (piece, *sheet.block_from(piece, 1)[:2])))
    own = letters_only(piece.text)
    if any(
        each in (block if re.search(r"\d", each) and not _is_return_line(piece.text) else own)
        for each in filter(None, map(letters_only, owner))
    ):
        return True
    if vocabulary.TITLE.match(words_of(piece.text)):
        return True
    above = sheet.block_from(piece, -1)[:2]
    is_under_return_line = any(_is_return_line(each.text) for each in above) and _heads_an_address(sheet, piece)
    return (
        _party(sheet, piece) == "to"
        or is_under_return_line
        or any(vocabulary.TITLE.match(words_of(each.text)) for each in above)
    )


def _heads_an_address(sheet: _Sheet, piece: Citation) -> bool:
    return any(_POSTCODE.search(each.text) or _STREET.search(each.text) for each in sheet.block_from(piece, 1)[:2])


def _is_in_letterhead(sheet: _Sheet, piece: Citation, names: list[tuple[Citation, str]]) -> bool:
    return piece.box[1] - sheet.pieces[0].box[1] < _LETTERHEAD * sheet.usual or piece is names[0][0]


def _is_in_window(piece: Citation, heads: list[Citation], names: list[tuple[Citation, str]], sheet: _Sheet) -> bool:
    """An address below the letterhead and in the page's upper half is the addressee's, unless it says otherwise."""
    is_named_above = any(sender_key(names[0][1]) in sender_key(name) for other, name in names if other is piece)
    return piece in heads and piece.box[1] < 1 / 2 and not is_named_above and _party(sheet, piece) != "from"


def _place_score(sheet: _Sheet, piece: Citation, names: list[tuple[Citation, str]]) -> float:
    above = [words_of(each.text) for each in sheet.block_from(piece, -1)]
    is_first_of_block = not any(_name_in(each.text) for each in sheet.block_from(piece, -1)[:1])
    is_in_letterhead = _is_in_letterhead(sheet, piece, names)
    signs = {
        "labelled": _LABELLED
        * (_party(sheet, piece) == "from" and (is_first_of_block or ":" in piece.text + sheet.left_of(piece))),
        "return line": _RETURN_LINE * _is_return_line(piece.text),
        "letterhead": _IN_LETTERHEAD * is_in_letterhead,
        "first": _FIRST * (piece is names[0][0]),
        "large": _IN_LARGE_TYPE * (is_in_letterhead and height_of(piece.box) > _LARGE * sheet.usual),
        "address": _OVER_AN_ADDRESS * _heads_an_address(sheet, piece),
        "signature": _SIGNS * any(map(vocabulary.CLOSING.match, above)),
    }
    return sum(signs.values())


def _name_score(name: str, text: str) -> float:
    key, first_word = sender_key(name), words_of(name).partition(" ")[0]
    domains = [letters_only(domain.rpartition(".")[0]) for domain in domains_in(text)]
    has_domain = any(
        key in domain or domain in key or (len(first_word) > _LEAST_LETTERS and domain.startswith(first_word))
        for domain in domains
        if len(domain) > _LEAST_LETTERS
    )
    has_legal_form = bool(vocabulary.LEGAL_FORM.search(words_of(name).partition(" ")[2]))
    is_repeated = letters_only(text).count(letters_only(name)) > 1
    return _OWN_DOMAIN * has_domain + _LEGAL_FORM * has_legal_form + _REPEATED * is_repeated
