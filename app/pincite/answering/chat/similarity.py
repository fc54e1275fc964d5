"""How close texts are in meaning. Without an embedder, shared words stand in for it."""

from collections.abc import Sequence

from pincite.inference.embedder import Embedder
from pincite.retrieval.terms import terms


def similarities(wanted: str, texts: Sequence[str], embedder: Embedder | None) -> list[float]:
    if embedder is None or not texts:
        own = set(terms(wanted))
        return [0.6 * len(own & set(terms(text))) / max(1, len(own)) for text in texts]
    vectors = embedder.embed([wanted, *texts])
    return [float(value) for value in vectors[1:] @ vectors[0]]


def nearest(wanted: str, texts: Sequence[str], embedder: Embedder | None) -> list[int]:
    """The texts' indexes, the closest first."""
    scores = similarities(wanted, texts, embedder)
    return sorted(range(len(texts)), key=lambda index: -scores[index])
