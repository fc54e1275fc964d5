"""What each way of embedding passages costs, and how well `search` then finds the evidence.

python benchmarks/embedding_study.py DATA WORK    (WORK keeps the libraries, so a second run only searches)
"""

import argparse
import json
import shutil
import time
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from statistics import mean
from typing import NamedTuple

import numpy as np

from pincite.domain.library import Hit
from pincite.domain.settings import read_toml
from pincite.evaluation.cases import Case, Expectation, Place, globs, read_cases
from pincite.inference.embedder import Embedder, RememberingEmbedder
from pincite.inference.models import load_embedder
from pincite.retrieval.passages import embedding_text
from pincite.retrieval.terms import STOPWORDS, words
from pincite.service.api import Pincite
from pincite.service.workspace import Workspace

# A sample of each set, since embedding every passage is what takes long.
FILINGS, CONTRACTS = 9, 25
DEPTH = 20


class StaticEmbedder:
    """A text is the sum of its words, and each word is embedded once, alone."""

    def __init__(self, embedder: Embedder) -> None:
        self._embedder = RememberingEmbedder(embedder, 1_000_000)
        self.fingerprint, self.dimensions = f"static-{embedder.fingerprint}", embedder.dimensions
        self._centre = embedder.embed(sorted(STOPWORDS)).mean(axis=0)

    def embed(self, texts: Sequence[str]) -> np.ndarray:
        counts = [Counter(w for w in words(text) if w.isalpha() and w not in STOPWORDS) for text in texts]
        self._embedder.embed([word for count in counts for word in count])  # In large batches.
        sums = np.array([np.sqrt(list(c.values())) @ (self._embedder.embed(list(c)) - self._centre) for c in counts])
        return (sums / np.maximum(np.linalg.norm(sums, axis=1, keepdims=True), 1e-9)).astype(np.float32)


class Set(NamedTuple):
    name: str
    paths: list[Path]
    cases: list[Case]


def filings(data: Path) -> Set:
    """Figure questions are left out: the glossary finds their statements, whatever the vectors."""
    import pymupdf

    cases = [case for case in read_cases(data / "finance/cases.jsonl") if case.tag == "analysis"]
    asked = Counter(case.evidence[0].document for case in cases)
    kept = sorted(asked, key=lambda name: len(pymupdf.open(data / "finance" / name)) / asked[name])[:FILINGS]
    return Set(
        "filings", [data / "finance" / name for name in kept], [c for c in cases if c.evidence[0].document in kept]
    )


def contracts(data: Path) -> Set:
    questions = {column["name"]: column["question"] for column in read_toml(data / "legal/checklist.toml")["column"]}
    kept = sorted((data / "legal/contracts").iterdir())[:CONTRACTS]
    cases = [
        Case(
            questions[label["column"]],
            Expectation(),
            scope=label["document"],
            evidence=tuple(Place(label["document"], page) for page in label["pages"]),
        )
        for label in map(json.loads, (data / "legal/labels.jsonl").read_text().splitlines())
        if label["pages"] and data / "legal" / label["document"] in kept
    ]
    return Set("contracts", kept, cases)


def notes(data: Path) -> Set:
    """Each question is about one note, which here must be found among them all."""
    cases = read_cases(data / "tables/cases.jsonl")
    unscoped = [Case(case.question, Expectation(), evidence=(Place(globs(case.scope)[0]),)) for case in cases]
    return Set("notes", [data / "tables/notes"], unscoped)


def library(work: Path, documents: Set, way: str, embedder: Embedder | None) -> tuple[Path, float]:
    """Its folder, and the CPU seconds that its vectors took."""
    home, cost = work / documents.name / way, work / documents.name / f"{way}.seconds"
    if not cost.exists():
        shutil.rmtree(home, ignore_errors=True)
        if embedder:
            shutil.copytree(library(work, documents, "keywords", None)[0], home)
        started = time.process_time()
        Pincite(Workspace(home, embedder=lambda: embedder)).add(documents.paths, text_only=not embedder)
        cost.write_text(str(time.process_time() - started if embedder else 0))
    return home, float(cost.read_text())


def reranked(question: str, hits: list[Hit], embedder: Embedder) -> list[Hit]:
    """On demand: embed what the keywords found, and fuse the two orders by reciprocal rank."""
    vectors = embedder.embed([question, *(embedding_text(hit.passage) for hit in hits if hit.passage)])
    places = np.argsort(np.argsort(-vectors[1:] @ vectors[0]))
    return [hits[i] for i in sorted(range(len(hits)), key=lambda i: -1 / (3 + i) - 0.5 / (3 + places[i]))]


def rank_of_evidence(case: Case, hits: Sequence[Hit]) -> float:
    found = (any(p.document == hit.document and p.page in (None, hit.page) for p in case.evidence) for hit in hits)
    return next((rank for rank, is_evidence in enumerate(found, 1) if is_evidence), float("inf"))


def quality(pincite: Pincite, cases: list[Case], on_demand: Embedder | None) -> str:
    ranks = []
    for case in cases:
        hits = pincite.search(case.question, scope=globs(case.scope), limit=DEPTH)
        ranks.append(rank_of_evidence(case, reranked(case.question, hits, on_demand) if on_demand else hits))
    first, top_five = sum(rank == 1 for rank in ranks), sum(rank <= 5 for rank in ranks)
    return f"{first} / {top_five} / {mean(1 / rank for rank in ranks):.2f}"


def study(work: Path, documents: Set, minilm: Embedder) -> None:
    shared = RememberingEmbedder(minilm)  # The ways share their work. The first to ask is the one timed.
    ways = (
        ("keywords", "keywords", None, None),
        ("every passage", "every passage", shared, None),
        ("on demand", "keywords", None, shared),
        ("static", "static", StaticEmbedder(minilm), None),
    )
    for way, stored, embedder, on_demand in ways:
        home, seconds = library(work, documents, stored, embedder)
        pincite = Pincite(Workspace(home, embedder=lambda embedder=embedder: embedder))
        pages = sum(document.pages for document in pincite.documents())
        known = quality(pincite, documents.cases, on_demand)
        pincite.workspace.glossary._by_terms.clear()  # Stands for wordings that the glossary does not know.
        unknown = quality(pincite, documents.cases, on_demand)
        size = f"{pages:,} pages, {len(documents.cases)} questions"
        print(f"| {documents.name} ({size}) | {way} | {seconds / pages * 1000:.0f} | {known} | {unknown} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    args = parser.parse_args()
    print("| Set | Way | CPU ms a page | First / top five / MRR | The same, without the glossary |")
    print("|---" * 5 + "|")
    for documents in (notes, contracts, filings):
        study(args.work, documents(args.data), load_embedder("minilm-l6"))


if __name__ == "__main__":
    main()
