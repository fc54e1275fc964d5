"""The clause finder and the clause reader.

Each is tuned in rounds, on a fresh sample of the examples. A round takes one core about six minutes for the finder
and twenty for the reader. Neither has stopped improving, so add rounds on a machine that has the time.
"""

import random
import re
import subprocess
import sys
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path

from pincite.domain.rights import REDACTED
from pincite.inference.encoder import FINDER, READER
from pincite.inference.trained import Provenance
from training import clause_examples
from training.clause_examples import Example
from training.encoders import Group, Pair, pack, store
from training.papers import records, span_in

_ROUNDS = 3
# Of the questions that were written for this, and of the public ones.
_FINDER_SHARES = (0.55, 0.05)
_READER_SHARES = (0.75, 0.1)
_READER_SEES_A_RIVAL = 0.4
_LONGEST_TAUGHT = 780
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
    "Says whether a clause settles a question, with which verdict or in which words.", "training/clauses.py", _DATA
)
_TUNING = {
    FINDER: ({}, _FINDER, 1e-3, ("--frozen=2", "--rank=32", "--tokens=2400")),
    READER: ({"verdict": _VERDICTS}, _READER, 8e-4, ("--frozen=6", "--rank=16", "--tokens=1500")),
}


def examples(data: Path, work: Path) -> list[Example]:
    return [
        *clause_examples.written(data, work),
        *clause_examples.report_prose(data, work),
        *clause_examples.public_reports(data),
        *clause_examples.commercial_columns(data, work),
        *clause_examples.nda_columns(data),
    ]


def _sampled(taught: Sequence[Example], shares: tuple[float, float], seeded: random.Random) -> Iterator[Example]:
    for example in taught:
        is_short = all(len(example.paper.clauses[at].text) <= _LONGEST_TAUGHT for at in example.decisive[:1])
        if seeded.random() < shares[example.source != "written"] and is_short:
            yield example


def _rivals(example: Example, among: int, count: int, seeded: random.Random) -> list[str]:
    """Some of the clauses that words put first, but none that might settle it."""
    clauses = example.paper.clauses
    known = set() if example.kind == "silent" else {clauses[at].words for at in (*example.decisive, *example.related)}
    ranked = (clauses[at] for at in example.paper.index.ranked(example.asked))
    texts = [clause.text for clause in ranked if clause.words not in known and len(clause.text) <= _LONGEST_TAUGHT]
    return seeded.sample(texts[:among], min(count, len(texts)))


def _blanked(pair: Pair) -> Pair:
    """Where a figure was blanked out, the reader must point at the blank, and not at the next best figure."""
    words, (first, last) = pair.text.split(), pair.span or (0, -1)
    for at in range(first, last + 1):
        words[at] = _FIGURE.sub(_BLANKS[len(words) % len(_BLANKS)], words[at])
    return pair._replace(text=" ".join(words))


def finder_groups(taught: Sequence[Example], data: Path, work: Path, seeded: random.Random) -> Iterator[Group]:
    # `search` is ordered by the finder too, and is asked for figures as often as for words.
    for example in _sampled([*taught, *clause_examples.report_figures(data, work)], _FINDER_SHARES, seeded):
        for at in example.decisive[:1]:
            rivals = (Pair(text, False) for text in _rivals(example, 6, 2, seeded))
            yield Group(example.asked, [Pair(example.paper.clauses[at].text, True), *rivals])
    texts = {row["clause"]: row["text"] for row in records(data / "training/clauses.jsonl.gz")}
    for request in records(data / "training/clause_grades.jsonl.gz"):
        good, bad = ([c for c, grade in request["grades"].items() if grade in band] for band in ((3, 4), (0, 1)))
        for clause in (clause for clause in good[:6] if seeded.random() < _FINDER_SHARES[1]):
            rivals = (Pair(texts[one], False) for one in seeded.sample(bad, min(len(bad), 2)))
            yield Group(seeded.choice(request["wordings"]), [Pair(texts[clause], True), *rivals])


def reader_groups(taught: Sequence[Example], seeded: random.Random) -> Iterator[Group]:
    for example in _sampled(taught, _READER_SHARES, seeded):
        silent, verdict = ({"verdict": kind} if example.kind in _VERDICTS else {} for kind in ("silent", example.kind))
        decisive = (example.paper.clauses[at] for at in example.decisive[:1])
        pairs = [Pair(clause.text, True, verdict, span_in(clause, example.answer)) for clause in decisive]
        pairs = [_blanked(pair) if seeded.random() < _BLANKED else pair for pair in pairs]
        if not pairs or seeded.random() < _READER_SEES_A_RIVAL:
            pairs += [Pair(text, False, silent) for text in _rivals(example, 3, 1, seeded)]
        yield Group(example.asked, pairs)


def tune_round(model: str, number: int, groups: Callable[[random.Random], Iterator[Group]], work: Path) -> None:
    heads, manifest, rate, options = _TUNING[model]
    folder = work / model
    pack(model, list(groups(random.Random(number))), heads, folder)
    start = [f"--start={folder}/round-{number - 1}.npz"] if number else []
    command = [str(folder), f"--name=round-{number}", "--epochs=1", f"--rate={rate / (1 + number) ** 0.5}"]
    subprocess.run([sys.executable, "-m", "training.tuning", *command, *start, *options], check=True)
    store(model, folder, folder / f"round-{number}.npz", manifest)


def main(data: Path, work: Path) -> None:
    taught = [example for example in examples(data, work) if not example.is_held_out]
    for number in range(_ROUNDS):
        tune_round(FINDER, number, partial(finder_groups, taught, data, work), work)
        tune_round(READER, number, partial(reader_groups, taught), work)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
