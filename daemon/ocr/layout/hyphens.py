"""What a hyphen at a line's end means: "treat-ment" is one word, and "well-known" keeps it."""

import gzip
import re
from dataclasses import replace
from functools import cache
from pathlib import Path

from scanward.daemon.basics.text import HYPHENS
from scanward.daemon.model.page import Block, Cell, Join, Line

# The languages that join small-letter words with a hyphen. Elsewhere, a small letter after one goes on with the word.
HYPHENATING_LANGUAGES = ("en", "fr")
# As in "Ein- und Ausgang", where the hyphen stands for a word's end.
_CONJUNCTIONS = {"und", "oder", "bzw", "sowie", "and", "or", "och", "og"}
# Shorter parts are in a lexicon by chance.
_SHORTEST_COMPOUND = 4
_LAST_LETTERS = re.compile(r"[^\W\d_]+$")
_FIRST_LETTERS = re.compile(r"[^\W\d_]+")


def join_hyphenated(blocks: list[Block], lines: list[Line]) -> list[Block]:
    """The blocks, with the right join after every line that ends in a hyphen."""
    on_page = {word.text.casefold().strip(".,;:!?()\"'") for line in lines for word in line.words}
    return [
        replace(block, rows=[[_joined(cell, lines, on_page) for cell in row] for row in block.rows]) for block in blocks
    ]


def _joined(cell: Cell, lines: list[Line], on_page: set[str]) -> Cell:
    runs, last_word, last_line = [], "", -1
    for run in cell:
        join: Join = "row" if run.join == "row" else "space"
        if run.start < run.end:
            words = lines[run.line].words
            if run.line != last_line and last_word.endswith(HYPHENS):
                join = _join_of(last_word, words[run.start].text, on_page) or join
            last_word, last_line = words[run.end - 1].text, run.line
        runs.append(replace(run, join=join))
    return runs


def _join_of(before: str, after: str, on_page: set[str]) -> Join | None:
    head, tail = _LAST_LETTERS.search(before[:-1]), _FIRST_LETTERS.match(after)
    if not head or not tail or tail[0] in _CONJUNCTIONS:
        return None
    first, second = head[0].casefold(), tail[0].casefold()
    if before.endswith(("¬", "\xad")) or first + second in on_page:
        return "word"
    if not tail[0][0].islower():
        return None if before.isupper() else "hyphen"
    return "hyphen" if f"{first}-{second}" in on_page or _is_compound(first, second) else "word"


def _is_compound(first: str, second: str) -> bool:
    """Whether the parts are words and the whole is none."""
    has_parts = False
    for words in map(_lexicon, HYPHENATING_LANGUAGES):
        if f"\n{first}{second}\n" in words:
            return False
        has_parts |= f"\n{first}\n" in words and f"\n{second}\n" in words
    return has_parts and len(first) + len(second) > _SHORTEST_COMPOUND


def word_list_of(language: str) -> Path:
    """Give the file of a language's words, which `training/word_lists.py` writes."""
    return Path(__file__).with_name(f"words_{language}.txt.gz")


@cache
def _lexicon(language: str) -> str:
    """Give a language's words, with a line for each. Searching that a few times is quicker than making a set of it."""
    return gzip.decompress(word_list_of(language).read_bytes()).decode()
