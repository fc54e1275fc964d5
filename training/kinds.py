"""The kinds of question: where its answer stands, its form, the moment that it means, and its job."""

import random
import sys
import zlib
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_matrix
from sklearn.linear_model import LogisticRegression

from pincite.answering.question.kinds import BUCKETS, JOB_IN_BOOKS, QUESTION_KINDS, Kinds, wording
from pincite.inference.trained import Provenance
from pincite.matter.values import dates_in, durations_in
from training import clause_examples
from training.papers import QUESTIONS, is_held_out, records
from training.saving import save

LEDGER_QUESTIONS = sorted([*QUESTIONS.glob("ledgers/*.txt"), *QUESTIONS.glob("ledgers/libraries/*.txt")])
_PLAIN = {"job": "plain", "moment": "now"}
_OF_A_FIGURE = {JOB_IN_BOOKS: "plain", "source": "figure"}
# By the letter that opens a line of a report's questions.
_OF_A_REPORT = {
    "V": {"form": "span"},
    "X": {"form": "compute"},
    "B": {"form": "verdict"},
    "S": {"source": "text", "form": "span"},
    "L": {"source": "text", "form": "passage"},
    "Y": {"source": "text", "form": "verdict"},
    "N": {"source": "text", "form": "verdict"},
}
_FORMS = {"expiry": "date", "deadline": "date", "parties": "passage", "meaning": "passage"}
_JOINED = 0.2
_JOINS = (", and ", ", and ", " and ", "? And ", "? Also, ")
_SHORT = 12
_STRENGTH = 20
_BALANCE = 0.35
_SMALLEST_WEIGHT = 0.15


class Labelled(NamedTuple):
    question: str
    earlier: str
    classes: dict[str, str]
    is_held_out: bool = False


def _form(kind: str, question: str, answer: str) -> dict[str, str]:
    is_counted = kind == "compute" and durations_in(answer) and any(map(str.isdigit, question))
    if is_counted or (kind == "span" and dates_in(answer)):
        return {"form": "date"}
    return {} if kind == "silent" else {"form": "verdict" if kind in ("yes", "no") else kind}


def _is_one_short_question(row: dict[str, Any]) -> bool:
    return not row.get("follows") and len(row["question"].split()) <= _SHORT and ". " not in row["question"]


def _about_text(data: Path) -> Iterator[Labelled]:
    texts, seeded = clause_examples.paper_texts(data), random.Random(0)
    rows = [*records(QUESTIONS / "clauses.jsonl"), *records(QUESTIONS / "report_prose.jsonl")]
    for before, row in pairwise(rows):
        answer = texts[row["paper"]][slice(*row["answer"])] if "answer" in row else ""
        earlier = before["question"] if row.get("follows") or seeded.random() < 0.1 else ""
        classes = _PLAIN | {"source": "text"} | _form(row["kind"], row["question"], answer)
        yield Labelled(row["question"], earlier, classes, is_held_out(row["paper"]))
        is_a_pair = before["paper"] == row["paper"] and all(map(_is_one_short_question, (before, row)))
        if is_a_pair and seeded.random() < _JOINED:
            second = row["question"][0].lower() + row["question"][1:]
            joined = before["question"].rstrip("?") + seeded.choice(_JOINS) + second
            yield Labelled(joined, "", {"job": "two"}, is_held_out(row["paper"]))
    for row in records(QUESTIONS / "columns.jsonl"):
        yield Labelled(row["question"], "", _PLAIN | {"source": "text"})
    for row in records(data / "training/yes_no.jsonl.gz"):
        if seeded.random() < 0.3:
            yield Labelled(row["question"], "", {"form": "verdict"})
    for example in clause_examples.public_reports(data):
        yield Labelled(example.question, "", _PLAIN | {"source": "text"} | _form(example.kind, "", example.answer))


def _about_figures(data: Path) -> Iterator[Labelled]:
    for source, files, at in (("figure", clause_examples.FIGURE_QUESTIONS, 2), ("ledger", LEDGER_QUESTIONS, 1)):
        lines = [line.split("|") for path in files for line in path.read_text().splitlines() if "|" in line]
        for before, line in pairwise(lines):
            classes = {JOB_IN_BOOKS: "plain", "source": source} | _OF_A_REPORT.get(line[0].lstrip("+"), {})
            yield Labelled(line[at], before[at] if line[0].startswith("+") else "", classes)
    for page in records(data / "training/programs.jsonl.gz"):
        for thread in [page["questions"][:1], *page["threads"][:1]]:
            for earlier, question in pairwise(["", *(turn["question"] for turn in thread)]):
                yield Labelled(question, earlier, _OF_A_FIGURE)
    for page in records(data / "training/table_questions.jsonl.gz"):
        for row in page["questions"]:
            if row["type"] == "arithmetic" or not any(map(str.isalpha, str(row["answer"]))):
                yield Labelled(row["question"], "", _OF_A_FIGURE)


def _jobs() -> Iterator[Labelled]:
    rows, seeded = list(records(QUESTIONS / "kinds.jsonl")), random.Random(0)
    for row in rows:
        kind, question = row["kind"], row["question"]
        if kind in ("original", "dated"):
            classes = _PLAIN | {"source": "text", "moment": kind}
        elif kind in _FORMS:
            classes = _PLAIN | {"source": "text", "form": _FORMS[kind]}
        elif kind in ("verdict", "span", "date", "passage", "compute"):
            classes = _PLAIN | {"source": "text", "form": kind}
        elif kind == "ledger":
            classes = {JOB_IN_BOOKS: "plain", "source": "ledger"}
        elif kind in ("reconcile", "tieout"):
            classes = {"job": kind, JOB_IN_BOOKS: kind, "source": "ledger"}
        else:
            classes = {"job": kind, "source": "text"}
        classes = {"moment": "now"} | classes
        is_held = zlib.crc32(question.encode()) % 10 == 0
        yield Labelled(question, "", classes, is_held)
        yield Labelled(
            question.rstrip("?."), seeded.choice([*rows, *[{"question": ""}] * len(rows)])["question"], classes, is_held
        )


def main(data: Path, work: Path) -> None:
    rows = [*_about_text(data), *_about_figures(data), *_jobs()]
    buckets = [wording(row.question, row.earlier) for row in rows]
    values = np.concatenate([np.full(len(own), len(own) ** -0.5, np.float32) for own in buckets])
    table = csr_matrix((values, np.concatenate(buckets), np.cumsum([0, *map(len, buckets)])), (len(rows), BUCKETS))
    arrays, names, scores = {}, {}, {}
    for head in (*Kinds._fields, JOB_IN_BOOKS):
        labels = np.array([row.classes.get(head, "") for row in rows])
        held = np.array([row.is_held_out for row in rows])
        taught, tested = (labels != "") & ~held, (labels != "") & held
        # Most of the examples are plain questions, which would drown the rare kinds.
        weights = {name: (taught.sum() / count) ** _BALANCE for name, count in Counter(labels[taught]).items()}
        weights = {name: weight / min(weights.values()) for name, weight in weights.items()}
        model = LogisticRegression(class_weight=weights, C=_STRENGTH, solver="saga", tol=5e-3, random_state=0).fit(
            table[taught], labels[taught]
        )
        names[head], scores[head] = tuple(model.classes_.tolist()), round(model.score(table[tested], labels[tested]), 3)
        kept = np.where(abs(model.coef_) < _SMALLEST_WEIGHT, 0, np.round(model.coef_ * 8) / 8)
        arrays |= {head: kept.T.astype(np.float16), f"{head} bias": model.intercept_}
    sources = (
        "Model-written questions (training/questions)",
        "FinQA and ConvFinQA (Chen et al.), MIT",
        "TAT-QA (Zhu et al.), CC BY 4.0, as collected in UDA, CC BY-SA 4.0",
        "BoolQ dev (Clark et al.), CC BY-SA 3.0",
    )
    manifest = Provenance("Says what kind a question is.", "training/kinds.py", sources, scores, names=names)
    save(QUESTION_KINDS, arrays, manifest)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
