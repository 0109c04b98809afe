"""Finding the owner on a page."""

from rapidfuzz import fuzz

from scanward.daemon.basics.text import letters_only
from scanward.daemon.fields.candidates import Candidate
from scanward.daemon.fields.household import Household
from scanward.daemon.fields.rows import words_of
from scanward.daemon.fields.sheet import Sheet, Spot

# In percent: a word this like one of a name's is a misreading of it.
_SAME_WORD = 85
# A name stands no more lines than this over its street.
_LINES_TO_THE_STREET = 2


def is_the_owner(name: Candidate, household: Household) -> bool:
    """Whether a name is one of the owner's, or heads one of their addresses."""
    if name.spot is None:
        return False
    texts = [name.value, *([name.spot.piece.text] if name.measurements["share_of_piece"] > 0.5 else [])]
    if any(letters_only(known) in letters_only(text) for known in _known(household) for text in texts):
        return True
    is_on_one_line = name.measurements["address_follows"]
    block = "" if is_on_one_line else "".join(line.text for line in name.spot.piece.downwards(_LINES_TO_THE_STREET))
    return any(letters_only(address) in letters_only(name.value + block) for address in _named(household.addresses))


def _known(household: Household) -> list[str]:
    return _named([*household.names, *household.recipients])


def _named(texts: list[str]) -> list[str]:
    return [text for text in texts if letters_only(text)]


def find_addressee(sheet: Sheet, names: list[str]) -> tuple[str, Spot] | None:
    """The first of the owner's names on the pages. Of two in one line, the longer counts."""
    for piece in (piece for row in sheet.pieces for piece in row):
        words = words_of(piece.text).split()
        if found := [name for name in _named(names) if _is_among(words_of(name).split(), words)]:
            return max(found, key=len), piece
    return None


def _is_among(name: list[str], words: list[str]) -> bool:
    """In any order, as in "Maddingley, Hester"."""
    return all(any(fuzz.ratio(part, word) >= _SAME_WORD for word in words) for part in name)
