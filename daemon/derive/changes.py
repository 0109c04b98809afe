"""Turning what the owner typed into changes at places on the paper."""

from dataclasses import replace
from itertools import groupby

from rapidfuzz.distance import Levenshtein

from scanward.daemon.basics.markup import escape, plain_word
from scanward.daemon.basics.text import join_words
from scanward.daemon.derive.draft import Draft, Placed, word_spans
from scanward.daemon.records.geometry import corners, spread_words, stretch_of, turned_words, union
from scanward.daemon.records.page import Change, Doubt, Word

# Text typed onto a page without words is laid out in rows of this many, within this margin.
_WORDS_A_ROW = 12
_MARGIN = 0.05
_ROW_PITCH = 0.025
_ROW_FILL = 0.7
# Added words get this share of their neighbour's box. The PDF's text layer makes room for them.
_SHARE_FOR_ADDED = 0.4


def changes_between(draft: Draft, markdown: str, rotation: int) -> list[Change]:
    """The changes that make `markdown` of the draft's text."""
    return [_unturned(change, rotation) for change in _Comparison(draft, markdown).changes()]


def settlement(draft: Draft, doubt: Doubt, text: str, rotation: int) -> Change:
    """The change that puts plain `text` in the place of a doubt."""
    start, end = doubt.start, doubt.end
    placed = draft.placed_in(start, end)
    at = [each.word for each in placed] or [Word(doubt.text, doubt.box)]
    if text == doubt.text:
        change = Change("confirm", start, end, draft.text[start:end], at, [_certain(each.word) for each in placed])
    elif not text:
        gap = " " if draft.text[start - 1 : start] == " " and draft.text[end : end + 1] in (" ", "") else ""
        change = Change("remove", start - len(gap), end, at=at, gap=gap)
    else:
        quad = draft.lines[doubt.line].quad
        words = spread_words(quad, text, *stretch_of(quad, doubt.box))
        is_unread = start == end  # such writing has no place in the text yet, and becomes a paragraph
        before = "\n\n" if is_unread and draft.text[:start].strip() else ""
        after = "\n\n" if is_unread and draft.text[end : end + 1].strip() else ""
        change = Change("replace", start, end, before + escape(text) + after, at, words)
    return _unturned(change, rotation)


def _certain(word: Word) -> Word:
    return Word(word.text, word.box)


def _unturned(change: Change, rotation: int) -> Change:
    at = [_certain(word) for word in change.at]
    return replace(change, at=turned_words(at, -rotation), words=turned_words(change.words, -rotation))


class _Text:
    """Markdown as words, and the gaps of space and markup around them. Gap N stands before word N."""

    def __init__(self, markdown: str) -> None:
        self.markdown = markdown
        self.spans = word_spans(markdown)
        self.words = [markdown[start:end] for start, end in self.spans]

    def gap_span(self, index: int) -> tuple[int, int]:
        start = self.spans[index - 1][1] if index else 0
        return start, self.spans[index][0] if index < len(self.spans) else len(self.markdown)

    def gap(self, index: int) -> str:
        return self.markdown[slice(*self.gap_span(index))]

    def span(self, words: range) -> tuple[int, int]:
        return self.spans[words[0]][0], self.spans[words[-1]][1]

    def part(self, words: range) -> str:
        return self.markdown[slice(*self.span(words))]

    def plain(self, words: range) -> list[str]:
        return [plain_word(self.words[index]) for index in words]


class _Comparison:
    def __init__(self, draft: Draft, markdown: str) -> None:
        self._draft = draft
        self._old, self._new = _Text(draft.text), _Text(markdown)

    def changes(self) -> list[Change]:
        """In the order of the text. Each stretch is dealt with together with the gaps on both its sides."""
        found: list[Change | None] = []
        steps = Levenshtein.opcodes(self._old.words, self._new.words)
        follows_difference = False
        for is_equal, group in groupby(steps, lambda step: step.tag == "equal"):
            run = list(group)
            old, new = range(run[0].src_start, run[-1].src_end), range(run[0].dest_start, run[-1].dest_end)
            if is_equal:
                gaps = list(zip(old, new, strict=True))
                found += [self._markup(*pair) for pair in (gaps[1:] if follows_difference else gaps)]
            else:
                found += self._differing(old, new)
            follows_difference = not is_equal
        if not follows_difference:
            found.append(self._markup(len(self._old.words), len(self._new.words)))
        return [change for change in found if change]

    def _differing(self, old: range, new: range) -> list[Change | None]:
        if not old:
            return self._added(old.start, new)
        if not new:
            return self._removed(old, new.start)
        pairs = [(old, new)]
        if len(old) == len(new):
            pairs = [(old[at : at + 1], new[at : at + 1]) for at in range(len(old))]
        found = []
        for old_part, new_part in pairs:
            found += [self._markup(old_part.start, new_part.start), self._replaced(old_part, new_part)]
        return [*found, self._markup(old.stop, new.stop)]

    def _markup(self, old_gap: int, new_gap: int) -> Change | None:
        old, new = self._old.gap(old_gap), self._new.gap(new_gap)
        if old == new:
            return None
        start, end = self._old.gap_span(old_gap)
        following = self._draft.placed_after(end)
        return Change("markup", start, end, new, [following.word] if following else [], gap=old)

    def _replaced(self, old: range, new: range) -> Change:
        start, end = self._old.span(old)
        placed, texts = self._draft.placed_in(start, end), self._new.plain(new)
        if len(placed) == len(texts):
            words = [Word(text, each.word.box) for text, each in zip(texts, placed, strict=True)]
        elif placed:
            words = self._spread_over(placed, texts)
        else:
            words = self._beside(self._draft.placed_before(start), texts, is_after=True)
        return Change("replace", start, end, self._new.part(new), [each.word for each in placed], words)

    def _added(self, old_gap: int, new: range) -> list[Change | None]:
        """The gap that was there stays on one side of the new words, and they bring the other with them."""
        start, end = self._old.gap_span(old_gap)
        before, after = self._new.gap(new.start), self._new.gap(new.stop)
        previous, following = self._draft.placed_before(start), self._draft.placed_after(end)
        text, texts = self._new.part(new), self._new.plain(new)
        old_gap_is_before = before == self._old.gap(old_gap) and before != after
        if following and (not previous or old_gap_is_before):
            words = self._beside(following, texts, is_after=False)
            added = Change("add", end, end, text + after, [following.word], words, after, "before")
            added = replace(added, is_repeat=self._old.markdown.endswith(added.text, 0, end))
            return [self._markup(old_gap, new.start), added]
        at = [previous.word] if previous else []
        words = self._beside(previous, texts, is_after=True)
        added = Change("add", start, start, before + text, at, words, before, "after")
        added = replace(added, is_repeat=self._old.markdown.startswith(added.text, start))
        return [added, self._markup(old_gap, new.stop)]

    def _removed(self, old: range, new_gap: int) -> list[Change | None]:
        """The words take one of their gaps with them."""
        start, end = self._old.span(old)
        before, after = self._old.gap(old.start), self._old.gap(old.stop)
        at = [each.word for each in self._draft.placed_in(start, end)]
        if before == self._new.gap(new_gap) and before != after:
            return [Change("remove", start, end + len(after), at=at, gap=after, side="after")]
        return [Change("remove", start - len(before), end, at=at, gap=before), self._markup(old.stop, new_gap)]

    def _spread_over(self, placed: list[Placed], texts: list[str]) -> list[Word]:
        """Each line gets as large a share of the new words as it had of the old."""
        words: list[Word] = []
        used = 0
        for line, group in groupby(placed, lambda each: each.line):
            boxes = [each.word.box for each in group]
            used += len(boxes)
            own = texts[len(words) : round(len(texts) * used / len(placed))]
            quad = self._draft.lines[line].quad
            words += spread_words(quad, join_words(own), *stretch_of(quad, union(boxes)))
        return words

    def _beside(self, neighbour: Placed | None, texts: list[str], *, is_after: bool) -> list[Word]:
        if neighbour is None:
            return _in_rows(texts)
        quad = self._draft.lines[neighbour.line].quad
        first, last = stretch_of(quad, neighbour.word.box)
        room = _SHARE_FOR_ADDED * (last - first)
        stretch = (last - room, last) if is_after else (first, first + room)
        return spread_words(quad, join_words(texts), *stretch)


def _in_rows(texts: list[str]) -> list[Word]:
    rows = [join_words(texts[at : at + _WORDS_A_ROW]) for at in range(0, len(texts), _WORDS_A_ROW)]
    pitch = min(_ROW_PITCH, (1 - 2 * _MARGIN) / len(rows))
    words = []
    for number, row in enumerate(rows):
        top = _MARGIN + number * pitch
        words += spread_words(corners((_MARGIN, top, 1 - _MARGIN, top + _ROW_FILL * pitch)), row, 0, 1)
    return words
