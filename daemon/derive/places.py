"""Finding where the owner's changes belong in a text, also after the page has been read anew."""

from dataclasses import replace
from itertools import groupby

from scanward.daemon.basics.markup import escape
from scanward.daemon.basics.text import join_words
from scanward.daemon.derive.draft import Draft, Placed
from scanward.daemon.records.geometry import centre, covered_share, turned_words
from scanward.daemon.records.page import Box, Change, Edit, Word

# A word is at a place if this much of it lies there.
_AT_THE_PLACE = 0.5
# Words are looked up by the square of the page that they lie in. The page has this many each way.
_SQUARES = 32


def located(draft: Draft, edit: Edit, rotation: int) -> tuple[list[Change], list[Change]]:
    """An edit's changes with their spans in the draft, in order; and those whose words have no place there."""
    changes = [
        replace(change, at=turned_words(change.at, rotation), words=turned_words(change.words, rotation))
        for change in edit.changes
    ]
    if edit.made_on == draft.fingerprint:
        return changes, []
    finder = _Finder(draft)
    found: list[Change] = []
    lost: list[Change] = []
    for change in changes:
        moved = finder.moved(change)
        if moved is None:
            lost.append(change)
        else:
            found += moved
    kept: list[Change] = []
    for change in sorted(found, key=lambda change: (change.start, change.end)):
        is_overlapping = bool(kept) and change.start < kept[-1].end
        if is_overlapping:
            lost.append(change)
        else:
            kept.append(change)
    return kept, [change for change in lost if change.words]


def _squares_under(word: Word) -> list[tuple[int, int]]:
    left, top, right, bottom = (int(edge * _SQUARES) for edge in word.box)
    return [(x, y) for x in range(left, right + 1) for y in range(top, bottom + 1)]


class _Finder:
    def __init__(self, draft: Draft) -> None:
        self._draft = draft
        self._owners: dict[Word, int] = {}
        self._squares: dict[tuple[int, int], list[int]] = {}
        for at, each in enumerate(draft.placed):
            if each.is_owners:
                self._owners[each.word] = at
                continue
            for square in _squares_under(each.word):
                self._squares.setdefault(square, []).append(at)

    def moved(self, change: Change) -> list[Change] | None:
        """The change as it stands in this text, in pieces if its words are no longer together. None if it has none."""
        if change.kind == "markup":
            return self._markup(change)
        if change.kind == "add":
            return self._addition(change)
        runs = self._runs_at(change.at)
        if not runs:
            return self._at_empty_doubt(change) or self._within_a_word(change)
        spans = [(run[0].start, run[-1].end) for run in runs]
        first = self._removal(change, *spans[0]) if change.kind == "remove" else _at(change, *spans[0])
        return [first, *(self._removal(Change("remove", 0, 0, gap=" "), *span) for span in spans[1:])]

    def _near(self, words: list[Word]) -> list[int]:
        return sorted({at for word in words for square in _squares_under(word) for at in self._squares.get(square, [])})

    def _runs_at(self, place: list[Word]) -> list[list[Placed]]:
        """The words at a place, in runs. One that the owner wrote has kept its box, and is found by that alone."""
        placed = self._draft.placed
        indexes = {self._owners[word] for word in place if word in self._owners}
        shares: dict[int, float] = {}
        for word in (word for word in place if word not in self._owners):
            for at in self._near([word]):
                shares[at] = shares.get(at, 0) + covered_share(placed[at].word.box, word.box)
        indexes |= {at for at, share in shares.items() if share >= _AT_THE_PLACE}
        runs = groupby(enumerate(sorted(indexes)), lambda pair: pair[1] - pair[0])
        return [[placed[at] for _, at in run] for _, run in runs]

    def _word_around(self, word: Word) -> Placed | None:
        """The word that has taken this one in, as when a new reading leaves out a space."""
        nearby = (self._draft.placed[at] for at in self._near([word]))
        return next((each for each in nearby if covered_share(word.box, each.word.box) >= _AT_THE_PLACE), None)

    def _neighbour(self, change: Change) -> Placed | None:
        if runs := self._runs_at(change.at):
            return runs[-1][-1] if change.side == "after" else runs[0][0]
        return self._word_around(change.at[0])

    def _within_a_word(self, change: Change) -> list[Change] | None:
        around = self._word_around(change.at[0]) if change.at else None
        if around is None:
            return None
        written = self._draft.text[around.start : around.end]
        for old in (escape(join_words(word.text for word in change.at)), change.text):
            if old and written.count(old) == 1:
                whole = written.replace(old, change.text)
                words = [Word(part, around.word.box) for part in whole.split()]
                return [Change("replace", around.start, around.end, whole, [around.word], words)]
        return None

    def _at_empty_doubt(self, change: Change) -> list[Change] | None:
        for doubt in self._draft.doubts:
            if doubt.start == doubt.end and any(_is_on(doubt.box, word) for word in change.at):
                return [_at(change, doubt.start, doubt.end)]
        return None

    def _removal(self, change: Change, start: int, end: int) -> Change:
        text = self._draft.text
        if change.side == "before" and text.endswith(change.gap, 0, start):
            start -= len(change.gap)
        elif change.side == "after" and text.startswith(change.gap, end):
            end += len(change.gap)
        return _at(change, start, end)

    def _addition(self, change: Change) -> list[Change] | None:
        draft = self._draft
        if not change.at:
            gap = "\n\n" if draft.text else ""
            return [replace(change, start=0, end=0, text=change.text.lstrip() + gap)]
        if (neighbour := self._neighbour(change)) is None:
            return None
        if change.side == "after":
            offset = neighbour.end
            start, end = offset, offset + len(change.text)
            is_there = draft.text.startswith(change.text, offset)
        else:
            offset = neighbour.start
            start, end = offset - len(change.text), offset
            is_there = draft.text.endswith(change.text, 0, offset)
        # A better reading may have found the very words that the owner added.
        if is_there and not change.is_repeat:
            found = draft.placed_in(start, end)
            if len(found) == len(change.words) and all(start <= each.start and each.end <= end for each in found):
                return [_at(change, start, end)]
        return [_at(change, offset, offset)]

    def _markup(self, change: Change) -> list[Change]:
        following = self._neighbour(change) if change.at else None
        if change.at and following is None:
            return []
        end = following.start if following else len(self._draft.text)
        previous = self._draft.placed_before(end)
        start = previous.end if previous else 0
        # Where the new reading has other markup, such as a table's, half of it must not be replaced.
        gap = self._draft.text[start:end]
        return [_at(change, start, end)] if gap == change.gap or not gap.strip() else []


def _is_on(box: Box, word: Word) -> bool:
    return covered_share(box, word.box) >= _AT_THE_PLACE or centre(box) == centre(word.box)


def _at(change: Change, start: int, end: int) -> Change:
    return replace(change, start=start, end=end)
