"""Boosted trees as plain arrays, so that using a trained model takes only numpy."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

# By name. One that is left out is 0.
Measurements = dict[str, float]


@dataclass(frozen=True)
class Forest:
    """Trees whose leaves add up to a score. Their nodes share one numbering, and a leaf leads to itself.

    A node leads `right` if its `column`, an index into `names`, is above its `limit`.
    """

    names: NDArray[np.str_]
    roots: NDArray[np.int32]
    column: NDArray[np.int32]
    limit: NDArray[np.float32]
    left: NDArray[np.int32]
    right: NDArray[np.int32]
    value: NDArray[np.float32]

    def scores(self, cases: Sequence[Measurements]) -> NDArray[np.float64]:
        """Each case's score."""
        table = table_of(cases, self.names.tolist())
        rows = np.arange(len(cases))[:, None]
        nodes = np.tile(self.roots, (len(cases), 1))
        while True:
            is_above = table[rows, self.column[nodes]] > self.limit[nodes]
            following = np.where(is_above, self.right[nodes], self.left[nodes])
            if np.array_equal(following, nodes):
                return np.asarray(self.value[nodes].sum(axis=1), np.float64)
            nodes = following


def table_of(cases: Sequence[Measurements], names: list[str]) -> NDArray[np.float32]:
    """A row for each case and a column for each name."""
    columns = {name: at for at, name in enumerate(names)}
    table = np.zeros((len(cases), len(names)), np.float32)
    for row, case in zip(table, cases, strict=True):
        known = case.keys() & columns.keys()
        row[[columns[name] for name in known]] = [case[name] for name in known]
    return table
