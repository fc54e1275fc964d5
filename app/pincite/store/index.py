"""The full-text and vector index, in LanceDB. It only proposes pages, and can always be rebuilt from DuckDB."""

import os
import re
import shutil
import warnings
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import timedelta
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pincite.domain.errors import StoreError
from pincite.retrieval.terms import INDEX_VERSION

if TYPE_CHECKING:
    import numpy

Allowed = Mapping[str, Collection[int] | None]
"""The pages that may be searched in each document, by its id. None stands for all."""

_TEXT = f"text-{INDEX_VERSION}"
# A file this full is left alone, so that a small `add` does not rewrite the whole table.
_COMPACTION = {"target_rows_per_fragment": 32_768}
# LanceDB takes longer to plan a filter on more documents than this than to search without one.
_LONGEST_FILTER = 500
_WIDENING = 8

os.environ.setdefault("LANCEDB_LOG", "error")


class Index:
    def __init__(self, folder: Path) -> None:
        self._folder = folder.resolve()
        self._tables: dict[str, Any] = {}
        self._connection: Any = None

    def has_text(self) -> bool:
        return (self._folder / f"{_TEXT}.ready").exists()

    def create_text(self) -> None:
        """Start an empty full-text table, in place of any that is unfinished or of another version."""
        import pyarrow

        for stale in self._folder.glob("text-*"):
            shutil.rmtree(stale) if stale.is_dir() else stale.unlink()
        schema = pyarrow.schema(
            [("document", pyarrow.string()), ("page", pyarrow.int32()), ("terms", pyarrow.string())]
        )
        with _explained():
            table = self._tables[_TEXT] = self._connect().create_table(_TEXT, schema=schema)
            _index_terms(table)

    def mark_text_ready(self) -> None:
        (self._folder / f"{_TEXT}.ready").touch()

    def add_text(self, rows: Sequence[tuple[str, int, str]]) -> None:
        import pyarrow

        if rows:
            with _explained():
                table = self._table(_TEXT)
                table.add(pyarrow.table(list(map(list, zip(*rows, strict=True))), schema=table.schema))

    def add_vectors(
        self, fingerprint: str, document: str, places: Sequence[tuple[int, int]], vectors: "numpy.ndarray"
    ) -> None:
        import pyarrow

        rows = pyarrow.table(
            {
                "document": [document] * len(places),
                "page": pyarrow.array([page for page, _ in places], pyarrow.int32()),
                "position": pyarrow.array([position for _, position in places], pyarrow.int32()),
                "vector": pyarrow.FixedSizeListArray.from_arrays(vectors.reshape(-1), vectors.shape[1]),
            }
        )
        name = _vector_table(fingerprint)
        with _explained():
            if self.has_vectors(fingerprint):
                self._table(name).delete(_among([document]))  # Left by a run that was killed.
                self._table(name).add(rows)
                return
            for stale in self._folder.glob("vectors-*"):
                shutil.rmtree(stale) if stale.is_dir() else stale.unlink()
            self._tables[name] = self._connect().create_table(name, rows)
            (self._folder / f"{name}.ready").touch()

    def has_vectors(self, fingerprint: str) -> bool:
        return (self._folder / f"{_vector_table(fingerprint)}.ready").exists()

    def embedded_documents(self, fingerprint: str) -> set[str]:
        return self._documents_in(_vector_table(fingerprint)) if self.has_vectors(fingerprint) else set()

    def indexed_documents(self) -> set[str]:
        return self._documents_in(_TEXT)

    def tidy(self, live: Collection[str]) -> None:
        """Drop the rows of documents that are gone, and index the rows that are new."""
        with _explained():
            for name in (path.stem for path in self._folder.glob("*.ready")):
                table = self._table(name)
                if dead := self._documents_in(name) - set(live):
                    table.delete(_among(dead))
                is_new = name != _TEXT and _index_documents(table)
                if dead or is_new or any(table.index_stats(i.name).num_unindexed_rows for i in table.list_indices()):
                    # Old versions stay a while for searches that are still running on them.
                    table.optimize(cleanup_older_than=timedelta(minutes=10), compaction_options=_COMPACTION)

    def shed_deleted(self) -> None:
        """Deleted rows stay in old versions, in data files and among the index's words until all three are redone."""
        with _explained():
            for name in (path.stem for path in self._folder.glob("*.ready")):
                table = self._table(name)
                table.optimize(compaction_options={"materialize_deletions_threshold": 0.0})
                if name == _TEXT:
                    _index_terms(table)
                with warnings.catch_warnings(action="ignore"):
                    table.optimize(cleanup_older_than=timedelta(0), delete_unverified=True)

    def score_text(self, words: str, allowed: Allowed, limit: int) -> dict[tuple[str, int], float]:
        """The best pages first, by document id and number."""
        if not allowed or not words:
            return {}
        if len(allowed) <= _LONGEST_FILTER:
            return self._best_text(words, limit, _filter(allowed))
        # A score does not depend on the filter, so the best of all pages are sifted until enough are left.
        asked = limit
        while True:
            best = self._best_text(words, asked := asked * _WIDENING)
            kept = [place for place in best if _is_allowed(*place, allowed)]
            if len(kept) >= limit or len(best) < asked:
                return {place: best[place] for place in kept[:limit]}

    def _best_text(self, words: str, limit: int, condition: str = "") -> dict[tuple[str, int], float]:
        from pincite.store.lance import MatchQuery

        with _explained():
            query = MatchQuery(words, "terms")  # type: ignore[call-arg]
            search = self._table(_TEXT).search(query, query_type="fts")
            if condition:
                search = search.where(condition, prefilter=True)
            rows = search.select(["document", "page", "_score"]).limit(limit).to_list()
        return {(row["document"], row["page"]): row["_score"] for row in rows}

    def search_vectors(
        self, fingerprint: str, vector: "numpy.ndarray", allowed: Allowed, limit: int
    ) -> dict[tuple[str, int, int], float]:
        """The similarity of the nearest passages, by document id, page and position."""
        if not allowed or not self.has_vectors(fingerprint):
            return {}
        with _explained():
            search = self._table(_vector_table(fingerprint)).search(vector).distance_type("dot")
            search = search.where(_filter(allowed), prefilter=True).select(
                ["document", "page", "position", "_distance"]
            )
            rows = search.limit(limit).to_list()
        return {(row["document"], row["page"], row["position"]): 1 - row["_distance"] for row in rows}

    def _documents_in(self, name: str) -> set[str]:
        with _explained():
            column = self._table(name).search().select(["document"]).limit(None).to_arrow()["document"]
            return set(column.unique().to_pylist())

    def _connect(self) -> Any:
        if self._connection is None:
            from pincite.store.lance import connect

            self._connection = connect(self._folder, read_consistency_interval=timedelta(0))
        return self._connection

    def _table(self, name: str) -> Any:
        if name not in self._tables:
            self._tables[name] = self._connect().open_table(name)
        return self._tables[name]


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except (RuntimeError, ValueError, OSError) as error:
        cause = str(error).splitlines()[0][:200]
        raise StoreError(f"The index cannot be used ({cause}). Delete the index folder to have it rebuilt.") from error


def _index_terms(table: Any) -> None:
    from pincite.store.lance import FTS

    table.create_index(
        "terms", config=FTS(with_position=False, remove_stop_words=True, ascii_folding=True), replace=True
    )


def _index_documents(table: Any) -> bool:
    """Without this a vector search in one document scans them all. Returns whether it had to be made."""
    from pincite.store.lance import Bitmap

    if is_missing := not any(index.columns == ["document"] for index in table.list_indices()):
        table.create_index("document", config=Bitmap())
    return is_missing


def _vector_table(fingerprint: str) -> str:
    return "vectors-" + re.sub(r"[^A-Za-z0-9]+", "-", fingerprint)


def _among(document_ids: Collection[str]) -> str:
    # Ids are hexadecimal and made by us, so they need no quoting.
    return "document IN ('" + "', '".join(document_ids) + "')"


def _is_allowed(document: str, page: int, allowed: Allowed) -> bool:
    pages = allowed.get(document, ())
    return pages is None or page in pages


def _filter(allowed: Allowed) -> str:
    """One condition for each stretch of pages, not for each document: a rule on many documents gives few stretches."""
    whole = [document for document, pages in allowed.items() if pages is None]
    by_stretch: dict[tuple[int, int], list[str]] = {}
    for document, pages in allowed.items():
        for _, run in groupby(enumerate(sorted(pages or ())), lambda pair: pair[1] - pair[0]):
            numbers = [page for _, page in run]
            by_stretch.setdefault((numbers[0], numbers[-1]), []).append(document)
    partial = [f"(page >= {first} AND page <= {last} AND {_among(ids)})" for (first, last), ids in by_stretch.items()]
    return " OR ".join([_among(whole), *partial])
