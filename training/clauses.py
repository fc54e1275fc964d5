"""The clause finder, which also tells kinds of question, and then the clause reader."""

import random
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path

import numpy as np

from pincite.answering.evidence.clauses import read_together
from pincite.answering.question.kinds import HEADS, with_earlier
from pincite.inference.trained import Provenance
from pincite.matter.values import dates_in, durations_in
from training import clause_examples
from training.clause_examples import Example
from training.encoders import Group, Pair, pack, store
from training.papers import QUESTIONS, records, span_in

LEDGER_QUESTIONS = sorted(QUESTIONS.glob("ledgers/*.txt"))
_SCORED = 1
_RIVALS_TAUGHT = 15
_RIVALS_SCORED = 32
_VERDICTS = ("yes", "no", "silent")
_DATA = (
    "Model-written questions and fictional papers (training/questions)",
    "CUAD v1 and ACORD (The Atticus Project), CC BY 4.0",
    "ContractNLI train (Koreeda and Manning), CC BY 4.0",
    "TAT-QA (Zhu et al.), CC BY 4.0, as collected in UDA, CC BY-SA 4.0",
)
_FINDER = Provenance(
    "Scores a clause against a question, and says what kind a question is.",
    "training/clauses.py",
    (*_DATA, "FinQA and ConvFinQA (Chen et al.), MIT"),
    thresholds={"search weight": 0.3},
)
_READER = Provenance(
    "Says whether a clause settles a question, with which verdict or in which words.",
    "training/clauses.py",
    (*_DATA, "ShARC dev (Saeidi et al.) and BoolQ dev (Clark et al.), CC BY-SA 3.0"),
)


def examples(data: Path, work: Path) -> list[Example]:
    return [
        *clause_examples.written(data, work),
        *clause_examples.report_prose(data, work),
        *clause_examples.public_reports(data),
        *clause_examples.commercial_columns(data, work),
        *clause_examples.nda_columns(data),
    ]


def _shortlist(example: Example) -> list[int]:
    """The clauses that words put first, but for those that might settle it."""
    known = set() if example.kind == "silent" else {*example.decisive, *example.related}
    texts = {example.paper.clauses[at].words for at in known}
    ranked = example.paper.index.ranked(example.asked)
    return [at for at in ranked if at not in known and example.paper.clauses[at].words not in texts][:_RIVALS_SCORED]


def finder_groups(taught: Sequence[Example], data: Path, work: Path) -> Iterator[Group]:
    """The first groups are only scored, one for each example, to find the rivals that the reader must learn from."""
    seeded, shortlists = random.Random(0), [_shortlist(example) for example in taught]
    for example, rivals in zip(taught, shortlists, strict=True):
        yield Group(example.asked, [Pair(example.paper.clauses[at].text) for at in rivals], _SCORED, is_taught=False)
    for example, rivals in zip(taught, shortlists, strict=True):
        clauses, count = example.paper.clauses, _RIVALS_TAUGHT if example.source == "written" else _RIVALS_TAUGHT // 2
        rest = rivals[count // 2 :]
        chosen = rivals[: count // 2] + seeded.sample(rest, min(len(rest), count - count // 2))
        pairs = [Pair(clauses[at].text, True) for at in example.decisive]
        yield Group(example.asked, pairs + [Pair(clauses[at].text, False) for at in chosen])
    yield from _graded_clauses(data)
    # `search` is ordered by the finder too, and is asked for figures as often as for words.
    for example in clause_examples.report_figures(data, work):
        clauses, rivals = example.paper.clauses, _shortlist(example)[:_RIVALS_TAUGHT]
        pairs = [Pair(clauses[at].text, False) for at in seeded.sample(rivals, len(rivals) // 2)]
        yield Group(example.asked, [Pair(clauses[example.decisive[0]].text, True), *pairs])
    for question, classes in _kinds(taught, data):
        yield Group(question, [Pair("", classes=classes)])


def _graded_clauses(data: Path) -> Iterator[Group]:
    texts = {row["clause"]: row["text"] for row in records(data / "training/clauses.jsonl.gz")}
    seeded = random.Random(0)
    for request in records(data / "training/clause_grades.jsonl.gz"):
        good, bad = ([c for c, grade in request["grades"].items() if grade in band] for band in ((3, 4), (0, 1)))
        for clause in seeded.sample(good, min(len(good), 6)):
            rivals = [Pair(texts[one], False) for one in seeded.sample(bad, min(len(bad), 5))]
            yield Group(seeded.choice(request["wordings"]), [Pair(texts[clause], True), *rivals])


def _form(example: Example) -> dict[str, str]:
    if example.kind == "silent":
        return {}
    is_counted = example.kind == "compute" and durations_in(example.answer) and any(map(str.isdigit, example.question))
    if is_counted or (example.kind == "span" and dates_in(example.answer)):
        return {"form": "date"}
    return {"form": "verdict" if example.kind in _VERDICTS else example.kind}


def _kinds(taught: Sequence[Example], data: Path) -> Iterator[tuple[str, dict[str, str]]]:
    seeded, plain = random.Random(0), {"job": "plain", "moment": "now"}
    for example in taught:
        if example.source != "columns" or seeded.random() < 0.15:
            yield with_earlier(example.question, example.earlier), plain | {"source": "text"} | _form(example)
    for source, question, earlier in _figure_questions(data):
        yield with_earlier(question, earlier), {"job": "plain", "source": source}
    for row in records(QUESTIONS / "kinds.jsonl"):
        kind = row["kind"]
        if kind in HEADS["job"]:
            classes = {"job": kind} | ({"source": "ledger"} if kind == "reconcile" else {})
        elif kind in HEADS["moment"]:
            classes = plain | {"source": "text", "moment": kind}
        elif kind == "ledger":
            classes = {"job": "plain", "source": "ledger"}
        else:
            classes = plain | {"source": "text", "form": "date" if kind in ("expiry", "deadline") else "passage"}
        yield row["question"], classes
        yield row["question"].lower().rstrip("?."), classes
        yield with_earlier(row["question"], seeded.choice(taught).question), classes


def _figure_questions(data: Path) -> Iterator[tuple[str, str, str]]:
    seeded = random.Random(0)
    for source, files, at in (("figure", clause_examples.FIGURE_QUESTIONS, 2), ("ledger", LEDGER_QUESTIONS, 1)):
        lines = [line.split("|") for path in files for line in path.read_text().splitlines() if "|" in line]
        for before, line in pairwise(lines):
            if line[0] not in ("U", "+U") and seeded.random() < 0.7:
                yield source, line[at], before[at] if line[0].startswith("+") else ""
    for page in records(data / "training/programs.jsonl.gz"):
        for thread in [page["questions"][:1], *page["threads"][:1]]:
            asked = ["", *(turn["question"] for turn in thread)]
            yield from (("figure", asked[at], asked[at - 1]) for at in range(1, len(asked)) if seeded.random() < 0.5)
    for page in records(data / "training/table_questions.jsonl.gz"):
        for row in page["questions"]:
            is_figure = row["type"] == "arithmetic" or not any(map(str.isalpha, str(row["answer"])))
            if is_figure and seeded.random() < 0.4:
                yield "figure", row["question"], ""


def reader_groups(taught: Sequence[Example], finder: Path, data: Path) -> Iterator[Group]:
    """It learns from the rivals that the finder will hand it."""
    scores, seeded, start = np.load(finder / "adapter-scores.npz")["logits"][:, 0], random.Random(0), 0
    for example in taught:
        rivals = _shortlist(example)
        hardest, *others = [rivals[at] for at in np.argsort(-scores[start : start + len(rivals)])[:5]] or [None]
        start += len(rivals)
        count = 2 if example.source == "written" else 1
        chosen = [] if hardest is None else [hardest, *seeded.sample(others, min(len(others), count))]
        yield Group(example.asked, _reader_pairs(example, chosen, seeded))
    yield from _public_verdicts(data)


def _reader_pairs(example: Example, rivals: Sequence[int], seeded: random.Random) -> list[Pair]:
    clauses = example.paper.clauses
    is_verdict = example.kind in _VERDICTS
    silent, verdict = ({"verdict": kind} if is_verdict else {} for kind in ("silent", example.kind))
    pairs = [Pair(clauses[at].text, False, silent) for at in rivals]
    for at in example.decisive:
        pairs.append(Pair(clauses[at].text, True, verdict, span_in(clauses[at], example.answer)))
    if is_verdict and (example.source == "written" or seeded.random() < 0.5):
        together = list(dict.fromkeys([*example.decisive[:1], *example.related[:1], *_shortlist(example)[:2]]))[:2]
        pairs.append(Pair(read_together([clauses[at] for at in sorted(together)]), None, verdict))
    return pairs


def _public_verdicts(data: Path) -> Iterator[Group]:
    for row in records(data / "training/yes_no.jsonl.gz"):
        yield Group(row["question"], [Pair(row["passage"], None, {"verdict": "yes" if row["answer"] else "no"})])
    by_rule: dict[str, list[Group]] = defaultdict(list)
    for row in records(data / "training/rules.jsonl.gz"):
        if row["answer"] in ("Yes", "No"):
            told = " ".join(f"{turn['follow_up_question']} {turn['follow_up_answer']}." for turn in row["history"])
            pair = Pair(row["snippet"], None, {"verdict": row["answer"].lower()})
            by_rule[row["snippet"]].append(Group(f"{row['scenario']} {told} {row['question']}", [pair]))
    for groups in by_rule.values():
        yield from groups[:8]


def _tune(model: str, folder: Path, manifest: Provenance, *options: str) -> None:
    subprocess.run([sys.executable, "-m", "training.tuning", str(folder), *options], check=True)
    store(model, folder, folder / "adapter.npz", manifest)


def main(data: Path, work: Path) -> None:
    taught = [example for example in examples(data, work) if not example.is_held_out]
    finder, reader = work / "clause-finder", work / "clause-reader"
    pack("clause-finder", list(finder_groups(taught, data, work)), HEADS, finder)
    _tune(
        "clause-finder",
        finder,
        _FINDER,
        "--hold-out",
        str(_SCORED),
        "--epochs",
        "3",
        "--rank",
        "32",
        "--tokens",
        "36000",
    )
    pack("clause-reader", list(reader_groups(taught, finder, data)), {"verdict": _VERDICTS}, reader)
    _tune("clause-reader", reader, _READER, "--epochs=2", "--rank=16")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
