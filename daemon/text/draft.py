"""A page's text as a list of tokens. Its Markdown and the offsets in that follow from them."""

from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from typing import NamedTuple

from scanward.daemon.basics.text import join_words
from scanward.daemon.model.geometry import union
from scanward.daemon.model.page import Doubt, Line, Mark, Token


class Placed(NamedTuple):
    """A token and its span of the Markdown."""

    start: int
    end: int
    token: Token


@dataclass(frozen=True)
class Draft:
    """`tokens` are in reading order and end with `END`. `lines` hold the same words by their place on the paper."""

    tokens: list[Token]
    lines: list[Line]

    @cached_property
    def text(self) -> str:
        """The Markdown."""
        return "".join(token.gap + token.written for token in self.tokens)

    @cached_property
    def placed(self) -> list[Placed]:
        """Every token but the last, with its span."""
        placed, end = [], 0
        for token in self.tokens[:-1]:
            start = end + len(token.gap)
            end = start + len(token.written)
            placed.append(Placed(start, end, token))
        return placed

    @cached_property
    def doubts(self) -> dict[Doubt, list[Placed]]:
        """The doubts in reading order, each with its tokens."""
        runs = [(mark, list(run)) for mark, run in groupby(self.placed, lambda each: each.token.mark) if mark]
        return {_doubt(mark, run): run for mark, run in runs}


def _doubt(mark: Mark, run: list[Placed]) -> Doubt:
    """If the owner has changed some words of a doubt, the others stay unverified."""
    words = [each.token.word for each in run]
    if len(run) != mark.length:
        mark = Mark("unverified", join_words(word.text for word in words), "", union(word.box for word in words))
    return Doubt(mark.text, mark.other, mark.box, run[0].start, run[-1].end, run[0].token.line, mark.kind)
