"""A first page's pieces of text, and which of them stand together as a name, a label or an address."""

import re
from itertools import pairwise
from statistics import median

from scanward.daemon.fields import vocabulary
from scanward.daemon.fields.rows import Row, top_of, words_of
from scanward.daemon.model.document import Citation
from scanward.daemon.model.geometry import height_of

_PARTS = re.compile(r" [-–] | ?[·•|] ?|, (?!Inc|Ltd|LLC|LLP|S\.A)| ?\(|: ?")
_POSTCODE = re.compile(r"\b(?:\d{4,5} [A-ZÄÖÜÉ]\w|[A-Z]{2},? \d{5}\b|[A-Z]{1,2}\d[A-Z\d]? \d[A-Z]{2}\b)")
_TOWN = re.compile(r"[^,\d]+, [A-Z]{2},? \d{5}|[^,\d]+,? [A-Z]{1,2}\d[A-Z\d]? \d[A-Z]{2}$")
_STREET = re.compile(r"^\d+\w?,? \D|\D \d+ ?\w?$")
_LABEL_OR_LINK = re.compile(r"[@:?]|\w\.[a-z]{2,3}\b")
# A name has at most this many words, and at least this number and this share of letters.
_MAX_WORDS = 7
_LEAST_LETTERS, _LETTER_SHARE = 3, 0.7
# In line heights: lines of one block start or end this near each other, and follow at a step between these two.
_ALIGNED = 1.0
_LEAST_STEP, _BLOCK_STEP = 0.5, 2.3
# A block is followed for this many lines, which is enough for an address.
_ADDRESS_LINES = 4
# A label such as "Invoice to" may go on for this many words.
_WORDS_AFTER_A_LABEL = 2


class Sheet:
    """A page's `pieces` of text from the top down, and in `names` the name that each holds, if any."""

    def __init__(self, rows: list[Row]) -> None:
        by_row = [[row.evidence(*span) for span in row.pieces()] for row in rows]
        self.pieces = [piece for row in by_row for piece in row]
        self.names = {piece: name for piece in self.pieces if (name := name_in(piece.text))}
        self.line_height = median(height_of(piece.box) for piece in self.pieces)
        self._left = {right: left for row in by_row for left, right in pairwise(row)}
        self._places = {piece: at for at, piece in enumerate(self.pieces)}

    def left_of(self, piece: Citation) -> str:
        """The label before a piece. One with a name of its own below it is not this piece's."""
        label = self._left.get(piece)
        if label is None or any(is_a_name(each.text) for each in self.below(label)[:1]):
            return ""
        return label.text

    def above(self, piece: Citation) -> list[Citation]:
        """The few lines over a piece that start or end where it does, nearest first."""
        return self._block(piece, range(self._places[piece] - 1, -1, -1))

    def below(self, piece: Citation) -> list[Citation]:
        """The few lines under a piece that start or end where it does."""
        return self._block(piece, range(self._places[piece] + 1, len(self.pieces)))

    def _block(self, piece: Citation, places: range) -> list[Citation]:
        block = [piece]
        for other in (self.pieces[at] for at in places):
            height = max(self.line_height, height_of(other.box), height_of(block[-1].box))
            distance = abs(top_of(other.box) - top_of(block[-1].box)) / height
            if distance > _BLOCK_STEP + 1 or len(block) > _ADDRESS_LINES:
                break
            is_aligned = _offset(other, piece) < _ALIGNED * self.line_height
            if is_aligned and _LEAST_STEP < distance < _BLOCK_STEP:
                block.append(other)
        return block[1:]

    def heads_an_address(self, piece: Citation) -> bool:
        """Whether a street or a town follows a piece."""
        return any(_POSTCODE.search(each.text) or _STREET.search(each.text) for each in self.below(piece)[:2])

    def party(self, piece: Citation) -> str | None:
        """Which of "to" and "from" the labels near a piece say first, if either."""
        for label in self._labels_of(piece):
            for party, pattern in (("to", vocabulary.TO), ("from", vocabulary.FROM)):
                match = pattern.match(label)
                if match and len(label[match.end() :].split()) <= _WORDS_AFTER_A_LABEL:
                    return party
        return None

    def _labels_of(self, piece: Citation) -> list[str]:
        """What stands before a piece and over it. A form has "Name:" between a heading and the name."""
        left = self.left_of(piece)
        if words_of(left) == "name":
            labels = [each.text for each in self.above(self._left[piece])]
        else:
            own = piece.text.partition(":")[0] if ":" in piece.text else ""
            labels = [own, left, *(each.text.partition(":")[0] for each in self.above(piece))]
        return [words_of(label) for label in labels if label]


def _offset(one: Citation, other: Citation) -> float:
    """How far apart two pieces start or end, whichever is less."""
    left, _, right, _ = one.box
    other_left, _, other_right, _ = other.box
    return min(abs(left - other_left), abs(right - other_right))


def name_in(text: str) -> str | None:
    """The name in a piece of text, without a label before it or an address after it."""
    if _TOWN.match(text):
        return None
    first, *rest = (part.strip() for part in _PARTS.split(text))
    name, label = first, words_of(first)
    if rest and text[len(first) :].lstrip().startswith(":"):
        is_a_party = vocabulary.FROM.search(label) or vocabulary.TO.search(label) or label == "name"
        name = rest[0] if is_a_party else ""
    form = vocabulary.LEGAL_FORM_AS_PRINTED.search(name)
    if form and _POSTCODE.search(name[form.end() :]):
        name = name[: form.end()]
    return name if is_a_name(name) else None


def is_a_name(text: str) -> bool:
    """Whether some text could be a firm's or a person's name, as opposed to a label, a street or a sentence."""
    words = words_of(text)
    is_wordy = sum(map(str.isalpha, text)) >= max(_LEAST_LETTERS, _LETTER_SHARE * len(text)) and text[:1].isalnum()
    if not is_wordy or len(words.split()) > _MAX_WORDS or _LABEL_OR_LINK.search(text):
        return False
    if _STREET.search(text) or _POSTCODE.search(text) or vocabulary.LABEL.search(words):
        return False
    if vocabulary.FROM.fullmatch(words) or vocabulary.TO.fullmatch(words) or vocabulary.CLOSING.match(words):
        return False
    if has_legal_form(text) and not vocabulary.KINDS["letter"].match(words):
        return True
    names_a_kind = any(pattern.search(words) for pattern in vocabulary.KINDS.values())
    return not names_a_kind and not text.endswith((".", ","))


def has_legal_form(name: str) -> bool:
    """Whether a name goes on with Ltd, GmbH or the like."""
    _, _, after_first_word = words_of(name).partition(" ")
    return bool(vocabulary.LEGAL_FORM.search(after_first_word))


def is_return_line(text: str) -> bool:
    """Whether one line holds a name and its address, as that over a letter's window does."""
    return bool(_POSTCODE.search(text)) and name_in(text) is not None
