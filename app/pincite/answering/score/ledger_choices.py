"""The trained parts that choose among the options for each part of a ledger query."""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from pincite.answering.score.ledger_network import Network
from pincite.answering.score.trees import Features, load_trees
from pincite.inference.trained import load_trained

WORDS = "ledger-words"
SOURCES = "ledger-sources"
FILTERS = "ledger-filters"
READINGS = "ledger-readings"


class Forest(Protocol):
    def chances(self, rows: Sequence[Features]) -> NDArray[np.float64]: ...


class Ranker(NamedTuple):
    network: Network
    forests: Mapping[str, Forest]


@cache
def load_ranker() -> Ranker:
    forests = {name: load_trees(name) for name in (SOURCES, FILTERS, READINGS)}
    return Ranker(Network(load_trained(WORDS).arrays), forests)
