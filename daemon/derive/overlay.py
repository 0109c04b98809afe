"""Laying one of the owner's edits over a page's text, its lines and its doubts."""

import math
from bisect import bisect_left, bisect_right
from dataclasses import replace
from itertools import accumulate, groupby

from scanward.daemon.basics.text import join_words
from scanward.daemon.derive.draft import Draft, Placed, word_spans
from scanward.daemon.derive.places import located
from scanward.daemon.records.geometry import centre, contains, corners, same_row, union
from scanward.daemon.records.page import Change, Doubt, Edit, Line, Word


def overlaid(draft: Draft, edit: Edit, rotation: int) -> Draft:
    """The draft after an edit. Words that no longer find their place end the text, as a doubt."""
    changes, lost = located(draft, edit, rotation)
    result = _Overlay(draft, changes).result()
    for change in lost:
        result = _with_lost(result, change)
    return result


def _with_lost(draft: Draft, change: Change) -> Draft:
    written = join_words(change.text[start:end] for start, end in word_spans(change.text))
    gap, end = "\n\n" if draft.text else "", len(draft.text)
    result = _Overlay(draft, [Change("add", end, end, gap + written, words=change.words)]).result()
    text, box = join_words(word.text for word in change.words), union(word.box for word in change.words)
    result.doubts.append(Doubt(text, "", box, end + len(gap), len(result.text), len(result.lines) - 1))
    return result


class _Overlay:
    """`changes` are in the order of the text, and do not overlap."""

    def __init__(self, draft: Draft, changes: list[Change]) -> None:
        self._old, self._changes = draft, changes
        self._lines = list(draft.lines)
        self._ends = [change.end for change in changes]
        self._shifts = [0, *accumulate(len(change.text) - (change.end - change.start) for change in changes)]
        self._text = _spliced(draft.text, changes)
        self._spans = word_spans(self._text)

    def result(self) -> Draft:
        old, placed, position = self._old, [], 0
        for change, shift in zip(self._changes, self._shifts, strict=False):
            placed += _moved(self._wholly_in(position, change.start), shift)
            placed += self._place(change, shift)
            position = change.end
        placed += _moved(self._wholly_in(position, len(old.text)), self._shifts[-1])
        doubts = [rest for doubt in old.doubts for rest in self._left_of(doubt)]
        return Draft(self._text, placed, doubts, self._lines)

    def _wholly_in(self, start: int, end: int) -> list[Placed]:
        return [each for each in self._old.placed_in(start, end) if start <= each.start and each.end <= end]

    def _spans_in(self, start: int, end: int) -> list[tuple[int, int]]:
        """The words of the new text within a span."""
        first = bisect_right(self._spans, start, key=lambda span: span[1])
        last = bisect_left(self._spans, end, key=lambda span: span[0])
        return [(max(left, start), min(right, end)) for left, right in self._spans[first:last]]

    def _place(self, change: Change, shift: int) -> list[Placed]:
        """Put the change's words into the lines, in the place of those that it covers."""
        covered = self._old.placed_in(change.start, change.end)
        if change.kind == "confirm" and self._old.text[change.start : change.end] == change.text:
            return _moved(covered, shift)
        neighbours = covered or self._neighbours(change)
        words = [replace(word) for word in change.words]  # lines know their words by identity
        homes = self._homes(words, neighbours)
        for line, group in groupby(zip(homes, words, strict=True), lambda pair: pair[0]):
            beside = next((each.word for each in neighbours if each.line == line), None)
            self._insert(line, [word for _, word in group], beside, is_after=not covered and change.side == "after")
        gone = {id(each.word) for each in covered}
        for line in {each.line for each in covered}:
            self._set_words(line, [word for word in self._lines[line].words if id(word) not in gone])
        kind = neighbours[0].kind if neighbours else "paragraph"
        spans = self._spans_in(change.start + shift, change.start + shift + len(change.text))
        return [
            Placed(start, end, word, line, kind, is_owners=True)
            for (start, end), word, line in zip(spans, words, homes, strict=False)
        ]

    def _neighbours(self, change: Change) -> list[Placed]:
        if change.kind != "add" or not change.at:
            return []
        old = self._old
        found = old.placed_before(change.start) if change.side == "after" else old.placed_after(change.end)
        return [found] if found else []

    def _homes(self, words: list[Word], neighbours: list[Placed]) -> list[int]:
        """The line of each word: that of its nearest neighbour, or else a new one."""
        if neighbours:
            return [
                min(neighbours, key=lambda each: math.dist(centre(each.word.box), centre(word.box))).line
                for word in words
            ]
        rows: list[list[Word]] = []
        for word in words:
            if rows and same_row(rows[-1][-1].box, word.box):
                rows[-1].append(word)
            else:
                rows.append([word])
        homes = []
        for row in rows:
            self._lines.append(Line(corners(union(word.box for word in row)), []))
            homes += [len(self._lines) - 1] * len(row)
        return homes

    def _insert(self, line: int, new: list[Word], beside: Word | None, *, is_after: bool) -> None:
        words = self._lines[line].words
        step = 1 if is_after else 0
        at = next((at + step for at, word in enumerate(words) if word is beside), len(words))
        self._set_words(line, words[:at] + new + words[at:])

    def _set_words(self, line: int, words: list[Word]) -> None:
        self._lines[line] = replace(self._lines[line], words=words, digital=False)

    def _left_of(self, doubt: Doubt) -> list[Doubt]:
        """A doubt ends with its words. Of an unverified span, those that were not touched stay in doubt."""
        if doubt.start == doubt.end:
            places = (word.box for change in self._changes if change.kind != "add" for word in change.at)
            is_settled = any(contains(place, centre(doubt.box)) for place in places)
            return [] if is_settled else [self._shifted(doubt)]
        touching = self._touching(doubt.start, doubt.end)
        if not touching:
            return [self._shifted(doubt)]
        if doubt.kind == "disputed" and any(change.kind != "add" for change in touching):
            return []
        rest = []
        for start, end in _outside(doubt, touching):
            if words := self._wholly_in(start, end):
                text, box = join_words(each.word.text for each in words), union(each.word.box for each in words)
                rest.append(self._shifted(Doubt(text, "", box, words[0].start, words[-1].end, words[0].line)))
        return rest

    def _touching(self, start: int, end: int) -> list[Change]:
        found = []
        for at in range(bisect_right(self._ends, start), len(self._changes)):
            change = self._changes[at]
            if change.start >= end:
                break
            if change.kind != "markup":
                found.append(change)
        return found

    def _shifted(self, doubt: Doubt) -> Doubt:
        start = doubt.start + self._shifts[bisect_right(self._ends, doubt.start)]
        if doubt.start == doubt.end:
            return replace(doubt, start=max(start, 0), end=max(start, 0))
        return replace(doubt, start=start, end=doubt.end + self._shifts[bisect_right(self._ends, doubt.end - 1)])


def _spliced(text: str, changes: list[Change]) -> str:
    pieces, position = [], 0
    for change in changes:
        pieces += [text[position : change.start], change.text]
        position = change.end
    return "".join(pieces) + text[position:]


def _moved(placed: list[Placed], shift: int) -> list[Placed]:
    return [each._replace(start=each.start + shift, end=each.end + shift) for each in placed] if shift else placed


def _outside(doubt: Doubt, changes: list[Change]) -> list[tuple[int, int]]:
    starts = [doubt.start, *(change.end for change in changes)]
    ends = [*(change.start for change in changes), doubt.end]
    return [(start, end) for start, end in zip(starts, ends, strict=True) if start < end]
