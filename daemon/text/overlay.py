"""Laying the owner's edits over a page's text, also over a later reading than the one that they were made on."""

import math
from dataclasses import replace
from functools import cached_property
from itertools import pairwise

from scanward.daemon.basics.markup import escape, plain_word
from scanward.daemon.basics.text import join_words
from scanward.daemon.model.geometry import BoxIndex, centre, corners, covered_share, same_row, union
from scanward.daemon.model.page import END, Anchor, Edit, Line, Mark, Rewording, Token, Word
from scanward.daemon.text.draft import Draft

# A word is at a place if this much of it lies there.
_AT_THE_PLACE = 0.5
_START = "start"


def overlaid(draft: Draft, edits: list[Edit]) -> Draft:
    """The text after some edits. Each costs as much as it changes, however long the text is."""
    if not edits:
        return draft
    text = _Text(draft)
    for edit in edits:
        for rewording in edit.rewordings:
            text.reword(rewording)
        for respacing in edit.respacings:
            token = text.neighbour(respacing.at, is_last=False)
            # Where a new reading has other markup, such as a table's, half of it must not be replaced.
            if token and (token.gap == respacing.old or not token.gap.strip()):
                text.set_gap(token, respacing.new)
    return text.draft()


def joined_gap(before: str, after: str) -> str:
    """The gap that is left where the words between two gaps have gone. No markup or line break is lost."""
    if before.strip() and after.strip():
        return before + after
    return max(after, before, key=lambda gap: (bool(gap.strip()), gap.count("\n"), len(gap)))


class _Text:
    """Tokens as a linked list, by id."""

    def __init__(self, draft: Draft) -> None:
        self._as_read = draft
        self._tokens = {token.id: token for token in draft.tokens}
        self._next = dict(pairwise([_START, *self._tokens]))
        self._previous = {following: id for id, following in self._next.items()}
        self._line_count = len(draft.lines)
        self._changed_lines: set[int] = set()

    def draft(self) -> Draft:
        tokens = [self._tokens[self._next[_START]]]
        while tokens[-1].id != END.id:
            tokens.append(self._tokens[self._next[tokens[-1].id]])
        return Draft(tokens, self._lines(tokens))

    def _lines(self, tokens: list[Token]) -> list[Line]:
        """A changed line keeps those of its words that are not in the text, such as a bullet."""
        lines, in_text = list(self._as_read.lines), {token.id for token in self._as_read.tokens}
        words: dict[int, list[Word]] = {index: [] for index in sorted(self._changed_lines)}
        for token in tokens:
            if token.written and token.line in words:
                words[token.line].append(token.word)
        lines += [Line(corners(END.word.box), [])] * (self._line_count - len(lines))
        for index, own in words.items():
            apart = [word for at, word in enumerate(lines[index].words) if f"{index}.{at}" not in in_text]
            lines[index] = replace(lines[index], words=apart + own, digital=False)
            if own and index >= len(self._as_read.lines):
                lines[index] = Line(corners(union(word.box for word in own)), own)
        return lines

    def set_gap(self, token: Token, gap: str) -> None:
        self._tokens[token.id] = replace(self._tokens[token.id], gap=gap)

    def reword(self, change: Rewording) -> None:
        """Words that no longer find their place end the text, as a doubt."""
        if not change.at:
            self._append(change.tokens)
        elif change.side == "instead" and (found := self._found(change.at) or self._part_of_a_word(change)):
            self._replace(found, change.tokens)
        elif change.side != "instead" and (beside := self.neighbour(change.at[0], is_last=change.side == "after")):
            self._add(beside, change)
        elif change.tokens:
            words = [token.word for token in change.tokens]
            text, box = join_words(word.text for word in words), union(word.box for word in words)
            mark = Mark("unverified", text, "", box, len(words))
            self._append([replace(token, gap=token.gap and " ", mark=mark) for token in change.tokens])

    def _replace(self, old: list[Token], new: list[Token]) -> None:
        if [token.word.text for token in old] != [token.word.text for token in new]:
            self._changed_lines |= {token.line for token in old}
        ids = {token.id for token in old}
        firsts = [token for token in old if self._previous[token.id] not in ids]
        if new:
            self._insert(firsts[0].id, _beside(old, [replace(new[0], gap=firsts[0].gap), *new[1:]]))
            self._remove_run(firsts.pop(0), ids)
        for first in firsts:
            gap = self._tokens[first.id].gap
            following = self._remove_run(first, ids)
            self.set_gap(following, joined_gap(gap, following.gap))

    def _add(self, neighbour: Token, change: Rewording) -> None:
        tokens = _beside([neighbour], change.tokens)
        there = self._run_from(neighbour, len(tokens), self._next if change.side == "after" else self._previous)
        # A better reading may have found the very words that the owner added.
        is_found = [token.written for token in there] == [token.written for token in tokens]
        if is_found and not change.is_repeat and not any(token.is_owners for token in there):
            self._replace(there, change.tokens)
            return
        self._changed_lines.add(neighbour.line)
        if change.side == "after":
            self._insert(self._next[neighbour.id], tokens)
        else:
            self._insert(neighbour.id, [replace(tokens[0], gap=neighbour.gap), *tokens[1:]])
            self.set_gap(neighbour, " ")

    def _append(self, tokens: list[Token]) -> None:
        """They get a paragraph, and lines of their own."""
        placed: list[Token] = []
        for token in tokens:
            if not placed or not same_row(placed[-1].word.box, token.word.box):
                self._changed_lines.add(self._line_count)
                self._line_count += 1
            placed.append(replace(token, line=self._line_count - 1))
        end = self._tokens[END.id]
        gap = "" if self._next[_START] == END.id else f"{end.gap}\n\n"
        self._insert(END.id, [replace(placed[0], gap=gap), *placed[1:]])
        self.set_gap(end, "")

    def _insert(self, following: str, tokens: list[Token]) -> None:
        self._tokens |= {token.id: token for token in tokens}
        self._link([self._previous[following], *(token.id for token in tokens), following])

    def _remove_run(self, first: Token, ids: set[str]) -> Token:
        """Remove a token and those of `ids` that follow it directly. Returns the next one."""
        id = first.id
        while id in ids:
            del self._tokens[id]
            id = self._next[id]
        self._link([self._previous[first.id], id])
        return self._tokens[id]

    def _link(self, ids: list[str]) -> None:
        for id, following in pairwise(ids):
            self._next[id], self._previous[following] = following, id

    def _run_from(self, token: Token, count: int, steps: dict[str, str]) -> list[Token]:
        """Up to `count` tokens on one side of a token, in reading order."""
        run: list[Token] = []
        id = steps.get(token.id)
        while len(run) < count and id in self._tokens:
            run.append(self._tokens[id])
            id = steps.get(id)
        return run if steps is self._next else run[::-1]

    def neighbour(self, anchor: Anchor, *, is_last: bool) -> Token | None:
        """The first or the last of the words that now stand at a place."""
        found = self._found([anchor])
        return found[-1 if is_last else 0] if found else self._around(anchor.word)

    def _found(self, anchors: list[Anchor]) -> list[Token]:
        """The words at some places. A word is found by its id, unless that now means another."""
        found: dict[str, Token] = {}
        shares: dict[str, float] = {}
        for anchor in anchors:
            token = self._tokens.get(anchor.id)
            if token and (token.is_owners or token.id == END.id or _is_same(token.word, anchor.word)):
                found[token.id] = token
                continue
            for near in self._near(anchor.word):
                shares[near.id] = shares.get(near.id, 0) + covered_share(near.word.box, anchor.word.box)
                if shares[near.id] >= _AT_THE_PLACE:
                    found[near.id] = near
        return list(found.values())

    @cached_property
    def _index(self) -> BoxIndex[str]:
        return BoxIndex((token.word.box, token.id) for token in self._as_read.tokens[:-1])

    def _near(self, word: Word) -> list[Token]:
        return [self._tokens[id] for id in self._index.near(word.box) if id in self._tokens]

    def _around(self, word: Word) -> Token | None:
        """The word that has taken this one in, as when a new reading leaves out a space."""
        return next(
            (each for each in self._near(word) if covered_share(word.box, each.word.box) >= _AT_THE_PLACE), None
        )

    def _part_of_a_word(self, change: Rewording) -> list[Token]:
        """Cut the words that the owner changed out of one that has taken them in."""
        whole = self._around(change.at[0].word)
        old = escape(join_words(anchor.word.text for anchor in change.at))
        new = join_words(token.written for token in change.tokens)
        part = next((each for each in (old, new) if whole and each and whole.written.count(each) == 1), None)
        if whole is None or part is None:
            return []
        pieces = [
            replace(whole, id=f"{whole.id}/{at}", gap="", written=text, word=Word(plain_word(text), whole.word.box))
            for at, text in enumerate(whole.written.partition(part))
            if text
        ]
        self._replace([whole], pieces)
        for piece in pieces:
            self._index.add(piece.word.box, piece.id)
        return [self._tokens[f"{whole.id}/1"]]


def _is_same(word: Word, other: Word) -> bool:
    return (word.text, word.box) == (other.text, other.box)


def _beside(neighbours: list[Token], tokens: list[Token]) -> list[Token]:
    """The tokens, each in the line and the kind of block of its nearest neighbour."""
    same_box = {each.word.box: each for each in neighbours}

    def placed(token: Token) -> Token:
        middle = centre(token.word.box)
        nearest = same_box.get(token.word.box) or min(
            neighbours, key=lambda each: math.dist(centre(each.word.box), middle)
        )
        return replace(token, line=nearest.line, kind=nearest.kind)

    return list(map(placed, tokens))
