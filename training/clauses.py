"""The clause finder and the reader. Run the recipe `figures` first, as the reader also learns its formulas.

Each model goes once through several samples of the examples, and each sample sets a question against other rivals.
"""

import random
import re
import subprocess
import sys
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path

import numpy as np

from pincite.domain.rights import REDACTED
from pincite.inference.encoder import FINDER, READER
from pincite.inference.trained import Provenance
from training import clause_examples, judged
from training.clause_examples import Example
from training.encoders import Group, Pair, pack, store
from training.papers import records, span_in

_SAMPLES = {FINDER: 4, READER: 3}
# The public questions have few wordings, so each sample takes only a share of them.
_SHARES = {"columns": 0.35, "figures": 0.5, "public": 0.5}
_RIVALS = {FINDER: (7, 20), READER: (2, 6)}
"""How many rivals a question has, and among how many of the clauses that words put first."""
_BLANKED = 0.1
_BLANKS = ("[***]", "***", "[*]", REDACTED, "____")
_FIGURE = re.compile(r"\d(?:[\d,.]*\d)?")
_VERDICTS = ("yes", "no", "silent")
_DATA = (
    "Model-written questions and fictional papers (training/questions)",
    "CUAD v1 (The Atticus Project), CC BY 4.0",
    "ContractNLI train (Koreeda and Manning), CC BY 4.0",
    "TAT-QA (Zhu et al.), CC BY 4.0, as collected in UDA, CC BY-SA 4.0",
)
_FINDER = Provenance(
    "Scores a clause against a question.",
    "training/clauses.py",
    (*_DATA, "ACORD (The Atticus Project), CC BY 4.0"),
    thresholds={"search weight": 0.3},
)
_READER = Provenance(
    "Says whether a clause or a formula answers a question, and gives a clause's verdict or words.",
    "training/clauses.py",
    (
        *_DATA,
        "FinQA and ConvFinQA (Chen et al.), MIT",
        "BoolQ dev (Clark et al.) and ShARC dev (Saeidi et al.), CC BY-SA 3.0",
    ),
)
_TUNING = {
    FINDER: ({}, _FINDER, ("--rate=1.2e-3", "--rank=32")),
    READER: ({"verdict": _VERDICTS}, _READER, ("--rate=4e-4", "--rank=32")),
}


def examples(data: Path, work: Path) -> list[Example]:
    return [
        *clause_examples.written(data, work),
        *clause_examples.report_prose(data, work),
        *clause_examples.report_figures(data, work),
        *clause_examples.public_reports(data),
        *clause_examples.commercial_columns(data, work),
        *clause_examples.nda_columns(data),
    ]


def _sampled(taught: Sequence[Example], seeded: random.Random) -> Iterator[Example]:
    return (example for example in taught if seeded.random() < _SHARES.get(example.source, 1))


@cache
def _nearest(example: Example) -> list[str]:
    """The clauses that words put first, but none that might settle it. A silent paper's near misses lead."""
    clauses, is_silent = example.paper.clauses, example.kind == "silent"
    known = set() if is_silent else {clauses[at].words for at in (*example.decisive, *example.related)}
    ranked = (clauses[at] for at in (*example.related, *example.paper.index.ranked(example.asked)[:40]))
    return list(dict.fromkeys(clause.text for clause in ranked if clause.words not in known))


def _rivals(example: Example, model: str, seeded: random.Random) -> list[str]:
    (count, among), texts = _RIVALS[model], _nearest(example)
    return texts[:1] + seeded.sample(texts[1:among], max(0, min(count, len(texts)) - 1))


def _blanked(pair: Pair) -> Pair:
    """Where a figure was blanked out, the reader must point at the blank, and not at the next best figure."""
    words, (first, last) = pair.text.split(), pair.span or (0, -1)
    for at in range(first, last + 1):
        words[at] = _FIGURE.sub(_BLANKS[len(words) % len(_BLANKS)], words[at])
    return pair._replace(text=" ".join(words))


def finder_groups(taught: Sequence[Example], data: Path, seeded: random.Random) -> Iterator[Group]:
    for example in _sampled(taught, seeded):
        for at in example.decisive[:1]:
            rivals = (Pair(text, False) for text in _rivals(example, FINDER, seeded))
            yield Group(example.asked, [Pair(example.paper.clauses[at].text, True), *rivals])
    texts = {row["clause"]: row["text"] for row in records(data / "training/clauses.jsonl.gz")}
    for request in records(data / "training/clause_grades.jsonl.gz"):
        good, bad = ([c for c, grade in request["grades"].items() if grade in band] for band in ((3, 4), (0, 1)))
        for clause in (clause for clause in good[:6] if seeded.random() < _SHARES["public"]):
            rivals = (Pair(texts[one], False) for one in seeded.sample(bad, min(len(bad), 2)))
            yield Group(seeded.choice(request["wordings"]), [Pair(texts[clause], True), *rivals])


def reader_groups(taught: Sequence[Example], data: Path, work: Path, seeded: random.Random) -> Iterator[Group]:
    for example in _sampled(taught, seeded):
        silent, verdict = ({"verdict": kind} if example.kind in _VERDICTS else {} for kind in ("silent", example.kind))
        decisive = [example.paper.clauses[at] for at in example.decisive[:1]]
        if example.source == "figures" and any(part.block.table for clause in decisive for part in clause.parts):
            continue  # A table's figures are read as formulas.
        pairs = [Pair(clause.text, True, verdict, span_in(clause, example.answer)) for clause in decisive]
        pairs = [_blanked(pair) if seeded.random() < _BLANKED else pair for pair in pairs]
        yield Group(example.asked, pairs + [Pair(text, False, silent) for text in _rivals(example, READER, seeded)])
    for question, passage, kind in clause_examples.public_verdicts(data):
        if seeded.random() < _SHARES["public"]:
            yield Group(question, [Pair(passage, kind != "silent", {"verdict": kind})])
    yield from judged.taught_groups(work, seeded)


def all_groups(model: str, taught: Sequence[Example], data: Path, work: Path) -> Iterator[Group]:
    for seeded in map(random.Random, range(_SAMPLES[model])):
        yield from finder_groups(taught, data, seeded) if model == FINDER else reader_groups(taught, data, work, seeded)
    yield from judged.held_out_groups(work) if model == READER else ()


def main(data: Path, work: Path) -> None:
    taught = [one for one in examples(data, work) if not one.is_held_out and (one.decisive or one.kind == "silent")]
    for model, (heads, manifest, options) in _TUNING.items():
        pack(model, list(all_groups(model, taught, data, work)), heads, folder := work / model)
        command = [sys.executable, "-m", "training.tuning", str(folder), f"--hold-out={judged.HELD_OUT}", *options]
        subprocess.run(command, check=True)
        store(model, folder, folder / "adapter.npz", manifest)
    judged.fit_judge(np.load(work / READER / "adapter-scores.npz")["logits"][:, 0], work)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
