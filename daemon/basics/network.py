"""A network of one hidden layer as plain arrays, so that using it takes only numpy."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from scanward.daemon.basics.trees import Measurements, table_of


@dataclass(frozen=True)
class Network:
    """`inner` has a row for each of the `names` of measurements, and a column for each hidden unit.

    A measurement counts only between the `lowest` and the `highest` value that training has seen.
    """

    names: NDArray[np.str_]
    lowest: NDArray[np.float32]
    highest: NDArray[np.float32]
    inner: NDArray[np.float32]
    inner_bias: NDArray[np.float32]
    outer: NDArray[np.float32]
    outer_bias: NDArray[np.float32]

    def scores(self, cases: Sequence[Measurements]) -> NDArray[np.float64]:
        """Give each case's score."""
        table = table_of(cases, self.names.tolist()).clip(self.lowest, self.highest)
        hidden = np.maximum(table @ self.inner + self.inner_bias, 0)
        return np.asarray(hidden @ self.outer + self.outer_bias, np.float64)
