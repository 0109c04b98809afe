"""What texts mean, as unit vectors. The product of two is their likeness in meaning."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cache, lru_cache

import numpy as np
from numpy.typing import NDArray

from scanward.daemon.basics.token_table import DIMENSIONS, token_ids, token_table, words_in

Vector = NDArray[np.float32]


@cache
def _rows_and_scales() -> tuple[NDArray[np.int8], Vector]:
    table = token_table()
    return np.asarray(table.rows).reshape(-1, DIMENSIONS), np.asarray(table.scales)


@lru_cache(8192)
def _sum_of_rows(word: str) -> Vector:
    (rows, scales), ids = _rows_and_scales(), token_ids(word)
    vector: Vector = scales[ids] @ rows[ids]
    return vector


def unit(vector: Vector) -> Vector:
    """Scale a vector to a length of 1. One without length stays as it is."""
    return vector / np.float32(np.linalg.norm(vector) or 1)


def vector_of_words(words: Iterable[str]) -> Vector:
    """Give the meaning of some words from `words_in`, as a unit vector. That of no words is all zeros."""
    nothing = np.zeros(DIMENSIONS, np.float32)
    return unit(sum(map(_sum_of_rows, words), nothing))


def vector_of(text: str) -> Vector:
    """Give the meaning of a text, as a unit vector."""
    return vector_of_words(words_in(text))


def vectors_of(texts: Sequence[str]) -> Vector:
    """Give a row for each text."""
    return np.array([vector_of(text) for text in texts], np.float32).reshape(len(texts), DIMENSIONS)


def rarity_of(text: str) -> float:
    """Measure how rare a text's rarest word is, as the negative log of its probability. A made-up name is very rare."""
    score_of = token_table().splitter.get_score
    return max((-sum(map(score_of, token_ids(word))) for word in words_in(text)), default=0)


class Examples:
    """Groups of texts that another text can be compared with."""

    def __init__(self, groups: Mapping[str, Sequence[str]]) -> None:
        self.names = list(groups)
        self._vectors = vectors_of([text for texts in groups.values() for text in texts])
        sizes = [len(texts) for texts in groups.values()]
        self._starts = np.cumsum([0, *sizes[:-1]])

    def likeness(self, vectors: Vector) -> Vector:
        """Give each vector's likeness to the nearest example of each group, as a row."""
        return np.maximum.reduceat(vectors @ self._vectors.T, self._starts, axis=-1)
