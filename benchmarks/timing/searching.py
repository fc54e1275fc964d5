"""Give a library stand-in vectors, and print the median milliseconds of each kind of search.

python -m timing.searching CASES HOME FOLDER [BARE]
"""

import json
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import median

import lancedb
import numpy as np
import pyarrow
from lancedb.index import FTS

from pincite.domain.settings import Settings
from pincite.evaluation.cases import read_cases
from pincite.inference.embedder import Embedder
from pincite.inference.models import _encoder_in, load_embedder
from pincite.retrieval import terms
from pincite.retrieval.passages import split_page
from pincite.service.api import Pincite
from pincite.service.workspace import Workspace
from pincite.store.catalogue import Catalogue

Search = Callable[[str], object]


class StandIn:
    """Random vectors cost as much to search as real ones. All are near enough to count, so none spares a fetch."""

    def __init__(self, real: Embedder, *, pays: bool) -> None:
        self.fingerprint, self.dimensions = "stand-in", real.dimensions
        self._real, self._pays = real, pays
        self._random = np.random.default_rng(int(pays))

    def embed(self, texts: Sequence[str]) -> np.ndarray:
        if self._pays:
            self._real.embed(texts)
        vectors = self._random.random((len(texts), self.dimensions), dtype=np.float32)
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def bare_search(home: Path, folder: Path, embedder: Embedder) -> Search:
    """The same passages in one table, with LanceDB's defaults. Its query's vector costs it nothing."""
    catalogue = Catalogue(home)
    pages = (page for document in catalogue.documents().values() for page in catalogue.all_pages(document))
    texts = [passage.text for page in pages for passage in split_page(page, Settings().chunking.passage_characters)]
    vectors = pyarrow.FixedSizeListArray.from_arrays(embedder.embed(texts).reshape(-1), embedder.dimensions)
    rows = pyarrow.table({"text": texts, "vector": vectors})
    table = lancedb.connect(folder).create_table("passages", rows)
    table.create_index("text", config=FTS())
    return lambda text: (
        table.search(query_type="hybrid").vector(embedder.embed([text])[0]).text(text).limit(10).to_list()
    )


def median_milliseconds(cases: Path, search: Search) -> float:
    """Other questions warm it up. Each timed question is asked once."""
    times = []
    for case in sorted(read_cases(cases), key=lambda case: bool(case.evidence)):
        started = time.perf_counter()
        search(case.question)
        if case.evidence:
            times.append(time.perf_counter() - started)
    return median(times) * 1000


def main(cases: Path, home: Path, folder: Path, bare: Path | None = None) -> None:
    real = load_embedder(Settings().models.embedder)
    free, paying = StandIn(real, pays=False), StandIn(real, pays=True)
    times = {"keywords": median_milliseconds(cases, Pincite(Workspace(home, embedder=lambda: None)).search)}
    Pincite(Workspace(home, embedder=lambda: free)).add([folder])
    for cached in (terms.terms, terms._unspaced_terms, _encoder_in):  # They would remember the round before.
        cached.cache_clear()
    times["hybrid"] = median_milliseconds(cases, Pincite(Workspace(home, embedder=lambda: paying)).search)
    if bare:
        times["bare"] = median_milliseconds(cases, bare_search(home, bare, free))
    print(json.dumps(times))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
