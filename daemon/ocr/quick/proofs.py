"""Deciding between a number and its rival, by the pixels and by what the page itself can prove."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from decimal import Decimal
from functools import lru_cache, partial

from stdnum import luhn

from scanward.daemon.basics.iban import ibans_in, is_iban
from scanward.daemon.model.amount import Amount
from scanward.daemon.model.geometry import overlap_x
from scanward.daemon.model.page import Line
from scanward.daemon.ocr.quick.numbers import Place, Rival

# In nats. A check may choose a rival within the first, and one ahead by the second is shown first.
_CLOSE_CALL, _AHEAD = 2.0, -2.0
# The squeezed first look loses some of a run of equal digits. A second look this far ahead has counted them.
_FAR_AHEAD = -8.0
# Only a word with cents and no letters before them is added up.
_WITH_CENTS = re.compile(r"\W*[\d.,'’]+[.,]\d\d\D?")
_CARD_GROUP = re.compile(r"\d{4}")
_REPEATS = re.compile(r"(\d)\1+")
_CARD_GROUPS = 4
_MAX_ADDENDS = 40
# A shorter number may be on a page twice by chance.
_TELLING_DIGITS = 4

Check = Callable[[list[str]], bool]


def settle_numbers(lines: list[Line], rivals: dict[Place, Rival], unsure: list[Place]) -> list[Line]:
    """Give the lines, with a doubt on each `unsure` number that nothing proves, and on an IBAN that is wrong."""
    numbers = _Numbers(lines, rivals, unsure)
    for places in _ibans(lines):
        if not numbers.prove(places, lambda texts: is_iban("".join(texts))):
            numbers.doubt(places)
    for places in _cards(lines):
        numbers.prove(places, lambda texts: luhn.is_valid("".join(texts)))
    for places in _sums(lines, rivals):
        if not numbers.prove(places, _adds_up):
            numbers.dispute(places, _adds_up)
    numbers.prove_by_repeats()
    return numbers.with_disputes()


class _Numbers:
    def __init__(self, lines: list[Line], rivals: dict[Place, Rival], unsure: list[Place]) -> None:
        self._lines = [replace(line, words=list(line.words)) for line in lines]
        self._rivals = dict(rivals)
        self._suspects = set(unsure)

    def prove(self, places: list[Place], check: Check) -> bool:
        """If some words pass a check as they are, or with exactly one of the rivals, that settles them all.

        A check decides only a close call. What is clearly printed stays, since paper has wrong sums and digits too.
        """
        if not check([self._text(place) for place in places]):
            mending = self._only_mending_rival(places, check)
            if mending is None or not self._is_close(mending):
                return False
            self._change(mending, text=self._rivals[mending].text)
        for place in places:
            self._rivals.pop(place, None)
            self._suspects.discard(place)
        return True

    def dispute(self, places: list[Place], check: Check) -> None:
        """Offer the one rival with which some words would pass a check, though the pixels speak against it."""
        if mending := self._only_mending_rival(places, check):
            self._suspects.add(mending)

    def _only_mending_rival(self, places: list[Place], check: Check) -> Place | None:
        texts = [self._text(place) for place in places]
        mending = [
            place
            for at, place in enumerate(places)
            if place in self._rivals and check([*texts[:at], self._rivals[place].text, *texts[at + 1 :]])
        ]
        return mending[0] if len(mending) == 1 else None

    def doubt(self, places: list[Place]) -> None:
        if not any(self._lines[line].digital for line, _ in places):
            for place in places:
                self._change(place, doubt="unverified")

    def prove_by_repeats(self) -> None:
        """The same number printed elsewhere, and read there beyond doubt."""
        places = [(index, at) for index, line in enumerate(self._lines) for at in range(len(line.words))]
        sure = Counter(self._text(place) for place in places if not self._is_close(place))
        for place in filter(self._is_close, places):
            text, rival = self._text(place), self._rivals[place].text
            if _digit_count(text) >= _TELLING_DIGITS and bool(sure[text]) != bool(sure[rival]):
                self.prove([place], partial(_is_among, sure))

    def with_disputes(self) -> list[Line]:
        for place in self._suspects - self._rivals.keys():
            self._change(place, doubt="unverified")
        for place in (each for each in self._rivals if each in self._suspects or self._rivals[each].margin < _AHEAD):
            first, rival = self._text(place), self._rivals[place]
            is_ahead = rival.margin < _AHEAD and _digit_count(rival.text) >= _digit_count(first)
            text, other = (rival.text, first) if is_ahead else (first, rival.text)
            if is_ahead and rival.margin < _FAR_AHEAD and _REPEATS.sub(r"\1", first) == _REPEATS.sub(r"\1", text):
                self._change(place, text=text)
            else:
                self._change(place, text=text, other=other, doubt="disputed")
        return self._lines

    def _is_close(self, place: Place) -> bool:
        return place in self._rivals and self._rivals[place].margin < _CLOSE_CALL

    def _text(self, place: Place) -> str:
        line, at = place
        return self._lines[line].words[at].text

    def _change(self, place: Place, **values: str) -> None:
        line, at = place
        words = self._lines[line].words
        words[at] = replace(words[at], **values)  # type: ignore[arg-type]


def _digit_count(text: str) -> int:
    return sum(map(str.isdigit, text))


def _is_among(sure: Counter[str], texts: list[str]) -> bool:
    return texts[0] in sure


def _ibans(lines: list[Line]) -> Iterator[list[Place]]:
    for index, line in enumerate(lines):
        for span in ibans_in([word.text for word in line.words]):
            yield [(index, at) for at in span]


def _cards(lines: list[Line]) -> Iterator[list[Place]]:
    for index, line in enumerate(lines):
        groups = [at for at, word in enumerate(line.words) if _CARD_GROUP.fullmatch(word.text)]
        if len(groups) == _CARD_GROUPS and groups[-1] - groups[0] < _CARD_GROUPS:
            yield [(index, at) for at in groups]


def _sums(lines: list[Line], rivals: dict[Place, Rival]) -> Iterator[list[Place]]:
    """Every run of three or more amounts, one under the other, of which some have a rival. Net plus tax is one."""
    words = {(index, at): word for index, line in enumerate(lines) for at, word in enumerate(line.words)}
    amounts = sorted(
        (place for place in words if _value(words[place].text) is not None), key=lambda place: words[place].box[1]
    )
    for doubted in (place for place in amounts if place in rivals):
        column = [place for place in amounts if overlap_x(words[place].box, words[doubted].box) > 0]
        at = column.index(doubted)
        for first in range(max(0, at - _MAX_ADDENDS), at + 1):
            for last in range(max(first + 2, at), min(len(column), first + _MAX_ADDENDS)):
                yield column[first : last + 1]


@lru_cache(maxsize=1024)
def _value(text: str) -> Decimal | None:
    amount = Amount.in_word(text) if _WITH_CENTS.fullmatch(text) else None
    return amount.value if amount else None


def _adds_up(texts: list[str]) -> bool:
    """Whether the last amount is the sum of the others. Adding nothing proves nothing."""
    values = [value for value in map(_value, texts) if value is not None]
    if len(values) != len(texts):
        return False
    addends = [value for value in values[:-1] if value]
    return len(addends) > 1 and sum(addends) == values[-1]
