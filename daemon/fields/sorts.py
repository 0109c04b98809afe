"""The sorts of paper that households get, such as "electricity bill", and how well a page fits each.

A row of sorts.tsv has a sort's kind, words that such a paper is `about`, and its names in each language, with a slash
between them. The first name is the one that titles use. The first sort of a kind is the kind in general.
"""

import csv
import math
from collections import Counter
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from scanward.daemon.basics.token_table import words_in
from scanward.daemon.fields.meaning import Examples, Vector, vector_of_words, vectors_of
from scanward.daemon.model.fields import CREDIT_NOTE

# Two words that are less alike than this do not count as the same, and ones that are more alike count in full.
_UNRELATED = 0.55
_SAME = 0.9
# A page's first so many different words say what it is about.
_WORDS_READ = 400
# The first sort of these kinds is one among equals, since no paper calls itself "Medical".
_WITHOUT_A_GENERAL_NAME = (None, "medical", "tax form", "ticket")
_OF_TRADE = ("invoice", "receipt", "reminder", CREDIT_NOTE, "quote")


@dataclass(frozen=True, eq=False)
class Sort:
    """A sort of paper. One that `is_general` is named by its kind alone, as "Invoice" is."""

    kind: str | None
    about: str
    names: dict[str, list[str]]
    is_general: bool

    def name_in(self, language: str) -> str:
        """Give the name that a title uses."""
        return self.names.get(language, self.names["en"])[0]

    def headings_in(self, language: str) -> list[str]:
        """List what such a paper may call itself. Any may be headed in English, and a firm's bill in any language."""
        abroad = [names[0] for names in self.names.values()] if self.is_general and self.kind in _OF_TRADE else []
        return self.names["en"] + self.names.get(language, []) + abroad


@cache
def sorts() -> list[Sort]:
    """List the sorts, in the order of the file."""
    found: list[Sort] = []
    with Path(__file__).with_name("sorts.tsv").open(encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file, delimiter="\t"):
            kind, about = row.pop("kind") or None, row.pop("about")
            is_first = all(each.kind != kind for each in found)
            names = {language: text.split("/") for language, text in row.items()}
            found.append(Sort(kind, about, names, is_general=is_first and kind not in _WITHOUT_A_GENERAL_NAME))
    return found


@cache
def positions_by_kind() -> dict[str | None, list[int]]:
    """Give the positions of each kind's sorts. Those of no kind are under None."""
    positions: dict[str | None, list[int]] = {}
    for at, sort in enumerate(sorts()):
        positions.setdefault(sort.kind, []).append(at)
    return positions


def general_sort(kind: str | None) -> Sort:
    """Give the first sort of a kind."""
    return sorts()[positions_by_kind()[kind][0]]


@cache
def _names(language: str) -> Examples:
    return Examples({str(at): each.headings_in(language) for at, each in enumerate(sorts())})


def likeness_to_names(texts: list[str], language: str) -> Vector:
    """Give each text's likeness to the names of each sort, as a row."""
    return _names(language).likeness(vectors_of(texts))


@cache
def names_as_words(language: str) -> dict[tuple[str, ...], list[int]]:
    """Give the positions of the sorts that each name stands for."""
    positions: dict[tuple[str, ...], list[int]] = {}
    for at, sort in enumerate(sorts()):
        for name in sort.headings_in(language):
            positions.setdefault(tuple(words_in(name)), []).append(at)
    return positions


class _Subjects:
    """The words that the sorts are about. A word that few sorts share has more weight."""

    def __init__(self) -> None:
        own_words = [set(words_in(each.about)) for each in sorts()]
        counts = Counter(word for words in own_words for word in words)
        words = sorted(counts)
        self.word_vectors = vectors_of(words)
        self.weights = np.zeros((len(own_words), len(words)), np.float32)
        columns = {word: at for at, word in enumerate(words)}
        for row, own in zip(self.weights, own_words, strict=True):
            for word in own:
                row[columns[word]] = math.log(len(own_words) / counts[word])
        self.wholes = vectors_of([f"{each.name_in('en')} {each.about}" for each in sorts()])


@cache
def _subjects() -> _Subjects:
    return _Subjects()


def meaning_of_sort(position: int) -> Vector:
    """Give the meaning of a sort's name and of what it is about."""
    vector: Vector = _subjects().wholes[position]
    return vector


@dataclass(frozen=True)
class Contents:
    """How a text's words fit each sort, in the order of `sorts`.

    `coverage` is the share of a sort's words that the text has, in some language. `gist` is the likeness of the whole.
    """

    coverage: Vector
    gist: Vector
    meaning: Vector

    @classmethod
    def of(cls, text: str) -> "Contents":
        """Measure a text."""
        subjects = _subjects()
        words = list(dict.fromkeys(words_in(text)))[:_WORDS_READ]
        nearest = (vectors_of(words) @ subjects.word_vectors.T).max(axis=0, initial=0)
        presence = np.clip((nearest - _UNRELATED) / (_SAME - _UNRELATED), 0, 1)
        meaning = vector_of_words(words)
        return cls(subjects.weights @ presence / subjects.weights.sum(axis=1), subjects.wholes @ meaning, meaning)
