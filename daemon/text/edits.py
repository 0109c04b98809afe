"""Turning what the owner typed into an edit: changes to words, each at its place on the paper."""

import re
from bisect import bisect_left, bisect_right
from dataclasses import replace
from itertools import count, groupby

from rapidfuzz.distance import Levenshtein

from scanward.daemon.basics.markup import escape, plain_word
from scanward.daemon.basics.text import CJK
from scanward.daemon.model.geometry import corners, spread_words, stretch_of, union
from scanward.daemon.model.page import END, Anchor, Doubt, Edit, Quad, Respacing, Rewording, Token, Word
from scanward.daemon.text.draft import Draft
from scanward.daemon.text.overlay import overlaid

# A table's rule, and a line's leading marks, are markup. So is a bar. All else that is not space is a word.
_PIECE = re.compile(
    rf"^[ \t]*\|[ \t:|]*-{{3}}[- \t:|]*$|^[ \t]*(?:(?:#{{1,6}}|[-+*>]) +)+"
    rf"|(?P<word>[{CJK}]|(?:\\\||[^\s|{CJK}])+)",
    re.MULTILINE,
)
# Text typed onto a page without words is laid out in rows of this many, within this margin.
_WORDS_A_ROW = 12
_MARGIN = 0.05
_ROW_PITCH = 0.025
_ROW_FILL = 0.7
# Added words get this share of their neighbour's box. The PDF's text layer makes room for them.
_SHARE_FOR_ADDED = 0.4

_Span = tuple[int, int]


def retyping(draft: Draft, markdown: str, number: int) -> Edit:
    """The edit that makes `markdown` of a text. `number` counts the page's earlier edits."""
    typing = _Typing(draft, markdown, number)
    spans, old, previous = _word_spans(markdown), [], None
    starts = _kept_tokens(draft, markdown, spans) | {END.id: len(markdown)}
    position = 0
    for token in draft.tokens:
        if token.id not in starts:
            old += [token] if token.written else []
            continue
        start = starts[token.id]
        if old or markdown[position:start] != token.gap:
            first = bisect_right(spans, position, key=lambda span: span[1])
            within = spans[first : bisect_left(spans, start, key=lambda span: span[0])]
            new = [(max(left, position), min(right, start)) for left, right in within if position < start]
            typing.reword(old, new, previous, token, position)
        typing.starts[token.id] = start
        old, previous, position = [], token, start + len(token.written)
    return typing.edit()


def settlement(draft: Draft, doubt: Doubt, text: str, number: int) -> Edit:
    """The edit that puts plain `text` in the place of a doubt."""
    if text == doubt.text:
        return replace(confirmation(draft, [doubt], number), kind="settle")
    before, after = draft.text[: doubt.start], draft.text[doubt.end :]
    if doubt.start == doubt.end:  # such writing has no place in the text yet, and becomes a paragraph
        before += "\n\n" if before.strip() else ""
        after = f"\n\n{after}" if after[:1].strip() else after
    elif not text and before.endswith(" ") and after[:1] in (" ", ""):
        before = before[:-1]
    typing = _Typing(draft, before + escape(text) + after, number)
    old, shift = draft.doubts[doubt], len(typing.markdown) - len(draft.text)
    for each in draft.placed:
        if each not in old and each.token.written:
            typing.starts[each.token.id] = each.start if each.start < doubt.start else each.start + shift
    new = [(len(before) + start, len(before) + end) for start, end in _word_spans(escape(text))]
    typing.replace([each.token for each in old], new)
    return replace(typing.edit(), kind="settle")


def confirmation(draft: Draft, doubts: list[Doubt], number: int) -> Edit:
    """The edit that says of some doubts that they read as they stand."""
    ids, rewordings, respacings = (f"+{number}.{at}" for at in count()), [], []
    for run in (draft.doubts[doubt] for doubt in doubts):
        old = [each.token for each in run]
        new = [replace(token, id=next(ids), mark=None) for token in old if token.written]
        rewordings.append(Rewording(list(map(_anchor, old)), new))
    if not all(rewording.tokens for rewording in rewordings):
        respacings = _respacings(draft, rewordings, draft.text, _starts_after(draft, rewordings))
    return Edit("approve", rewordings=rewordings, respacings=respacings)


def _starts_after(draft: Draft, confirmations: list[Rewording]) -> dict[str, int]:
    """Where each token starts, under the id that it has once it is confirmed."""
    starts = {each.token.id: each.start for each in draft.placed if each.token.written}
    for rewording in confirmations:
        old = [starts[anchor.id] for anchor in rewording.at if anchor.id in starts]
        starts |= dict(zip((token.id for token in rewording.tokens), old, strict=True))
    return starts


def _word_spans(markdown: str) -> list[_Span]:
    """Where the words of some Markdown stand. What lies between them is space and markup."""
    return [match.span() for match in _PIECE.finditer(markdown) if match["word"]]


def _anchor(token: Token) -> Anchor:
    return Anchor(token.id, Word(token.word.text, token.word.box))


def _kept_tokens(draft: Draft, markdown: str, spans: list[_Span]) -> dict[str, int]:
    """Where in the typed text each token starts that the owner left as it was."""
    old_spans = _word_spans(draft.text)
    old, new = [draft.text[slice(*span)] for span in old_spans], [markdown[slice(*span)] for span in spans]
    shifts = {-1: 0}
    for block in Levenshtein.opcodes(old, new).as_matching_blocks():
        shifts |= {block.a + at: spans[block.b + at][0] - old_spans[block.a + at][0] for at in range(block.size)}
    starts, position = {}, 0
    for start, _, token in draft.placed:
        shift = shifts.get(bisect_right(old_spans, start, key=lambda span: span[0]) - 1)
        if shift is None or start + shift < position or not token.written:
            continue
        if markdown.startswith(token.written, start + shift):
            starts[token.id] = start + shift
            position = start + shift + len(token.written)
    return starts


def _respacings(draft: Draft, rewordings: list[Rewording], markdown: str, starts: dict[str, int]) -> list[Respacing]:
    """What is left to change after the words, so that the text is exactly `markdown`."""
    tokens = overlaid(draft, [Edit("text", rewordings=rewordings)]).tokens
    respacings, position, unread = [], 0, []
    for token in tokens:
        if not token.written and token.id != END.id:
            unread.append(token)
            continue
        start = starts.get(token.id, len(markdown))
        gap = markdown[position:start]
        for each in (*unread, token):
            own = gap if each is token else each.gap * gap.startswith(each.gap)
            if own != each.gap:
                respacings.append(Respacing(_anchor(each), each.gap, own))
            gap = gap[len(own) :]
        position, unread = start + len(token.written), []
    return respacings


class _Typing:
    """Gathers an edit. `starts` says where each token of the new text starts in `markdown`."""

    def __init__(self, draft: Draft, markdown: str, number: int) -> None:
        self.markdown = markdown
        self.starts: dict[str, int] = {}
        self._draft, self._ids = draft, (f"+{number}.{at}" for at in count())
        self._rewordings: list[Rewording] = []

    def edit(self) -> Edit:
        respacings = _respacings(self._draft, self._rewordings, self.markdown, self.starts)
        return Edit("text", rewordings=self._rewordings, respacings=respacings)

    def reword(self, old: list[Token], new: list[_Span], previous: Token | None, following: Token, start: int) -> None:
        """Put the words at `new` in the place of the tokens between two that stay. That stretch has its `start`."""
        if len(old) == len(new):
            for token, span in zip(old, new, strict=True):
                if token.written == self.markdown[slice(*span)]:
                    self.starts[token.id] = span[0]
                else:
                    self.replace([token], [span])
        elif old:
            self.replace(old, new)
        elif previous is None and following.id == END.id:
            self._rewordings.append(Rewording([], self._tokens(new, _in_rows(self._texts(new)), start), "after"))
        else:
            gap = self.markdown[start : new[0][0]]
            starts_a_row = gap == following.gap != " " and following.id != END.id
            self._add(following if starts_a_row or not previous else previous, new, start, following)

    def replace(self, old: list[Token], new: list[_Span]) -> None:
        texts = self._texts(new)
        if len(old) == len(new):
            words = [Word(text, token.word.box) for text, token in zip(texts, old, strict=True)]
        else:
            words = self._spread_over(old, texts)
        self._rewordings.append(Rewording(list(map(_anchor, old)), self._tokens(new, words, None)))

    def _add(self, neighbour: Token, new: list[_Span], start: int, following: Token) -> None:
        quad, is_before = self._draft.lines[neighbour.line].quad, neighbour is following
        first, last = stretch_of(quad, neighbour.word.box)
        room = _SHARE_FOR_ADDED * (last - first)
        stretch = (first, first + room) if is_before else (last - room, last)
        tokens = self._tokens(new, _spread(quad, self._texts(new), *stretch), start)
        at = self._draft.tokens.index(neighbour)
        there = (
            self._draft.tokens[max(at - len(new), 0) : at] if is_before else self._draft.tokens[at + 1 :][: len(new)]
        )
        is_repeat = [token.written for token in there] == [token.written for token in tokens]
        self._rewordings.append(Rewording([_anchor(neighbour)], tokens, "before" if is_before else "after", is_repeat))

    def _texts(self, spans: list[_Span]) -> list[str]:
        return [plain_word(self.markdown[start:end]) for start, end in spans]

    def _tokens(self, spans: list[_Span], words: list[Word], position: int | None) -> list[Token]:
        """The first has a gap of its own only if it is known from what `position` that runs."""
        tokens = []
        for (start, end), word in zip(spans, words, strict=True):
            gap = "" if position is None else self.markdown[position:start]
            tokens.append(Token(next(self._ids), gap, self.markdown[start:end], word))
            self.starts[tokens[-1].id], position = start, end
        return tokens

    def _spread_over(self, old: list[Token], texts: list[str]) -> list[Word]:
        """Each line gets as large a share of the new words as it had of the old."""
        words: list[Word] = []
        used = 0
        for line, group in groupby(old, lambda token: token.line):
            boxes = [token.word.box for token in group]
            used += len(boxes)
            quad = self._draft.lines[line].quad
            own = texts[len(words) : round(len(texts) * used / len(old))]
            words += _spread(quad, own, *stretch_of(quad, union(boxes)))
        return words


def _spread(quad: Quad, texts: list[str], first: float, last: float) -> list[Word]:
    """A word for each text, laid evenly over a stretch of a line."""
    places = spread_words(quad, " ".join("x" * max(len(text), 1) for text in texts), first, last)
    return [Word(text, place.box) for text, place in zip(texts, places, strict=True)]


def _in_rows(texts: list[str]) -> list[Word]:
    rows = [texts[at : at + _WORDS_A_ROW] for at in range(0, len(texts), _WORDS_A_ROW)]
    pitch = min(_ROW_PITCH, (1 - 2 * _MARGIN) / len(rows))
    words = []
    for number, row in enumerate(rows):
        top = _MARGIN + number * pitch
        words += _spread(corners((_MARGIN, top, 1 - _MARGIN, top + _ROW_FILL * pitch)), row, 0, 1)
    return words
