"""Boosted trees, run with numpy."""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pincite.inference.trained import Trained, load_trained

Features = Mapping[str, float]


class Trees:
    """A leaf is a node that leads to itself, so that every row can take as many steps as the deepest one."""

    def __init__(self, trained: Trained) -> None:
        self.features = trained.manifest.names["features"]
        self.thresholds = trained.manifest.thresholds
        self._arrays = trained.arrays

    def log_odds(self, rows: Sequence[Features] | NDArray[Any]) -> NDArray[np.float64]:
        """Rows are named features, of which the missing count as 0, or a matrix in the order of `features`."""
        table = rows.astype(np.float32) if isinstance(rows, np.ndarray) else matrix(rows, self.features)
        arrays, flat = self._arrays, table.ravel()
        starts = np.arange(len(table))[:, None] * len(self.features)
        nodes = np.tile(arrays["roots"], (len(table), 1))
        for _ in range(int(arrays["depth"])):
            goes_right = flat[starts + arrays["feature"][nodes]] > arrays["split"][nodes]
            nodes = arrays["children"][2 * nodes + goes_right]
        return np.asarray(arrays["value"][nodes].sum(axis=1, dtype=np.float64))

    def chances(self, rows: Sequence[Features] | NDArray[Any]) -> NDArray[np.float64]:
        return np.asarray(1 / (1 + np.exp(-self.log_odds(rows))))


def matrix(rows: Sequence[Features], names: Sequence[str]) -> NDArray[np.float32]:
    return np.array([[row.get(name, 0) for name in names] for row in rows], np.float32).reshape(-1, len(names))


@cache
def load_trees(name: str) -> Trees:
    return Trees(load_trained(name))
