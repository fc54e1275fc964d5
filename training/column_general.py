"""Fits the calibrator of the general engine, on papers that no encoder was trained on, and tries it on new columns."""

import random
from collections.abc import Iterator, Sequence
from pathlib import Path
from types import SimpleNamespace
from typing import Any, NamedTuple

from pincite.answering.evidence.papers import Paper, plain_paper
from pincite.answering.score.linear import chance
from pincite.domain.reviews import Column
from pincite.inference.models import load_encoder
from pincite.inference.trained import Provenance
from pincite.review.general import GENERAL, consult, features_of
from training import clause_examples
from training.column_labels import labelled_contracts
from training.column_matcher import asks_whether, wordings
from training.column_topics import TAUGHT
from training.linear import save_linear
from training.papers import QUESTIONS, is_held_out, plain_words, records, text_pages

_CELLS_OF_COLUMNS = 70
_QUESTIONS_EACH = {"yes": 16, "no": 16, "span": 28, "silent": 30}
_CELLS_TRIED = 90
_RAREST = 0.15
_RUN: Any = SimpleNamespace(
    score=lambda name, question, texts: load_encoder(name, threads=1).read(question, texts, bool)
)


class Trial(NamedTuple):
    paper: str
    column: Column
    stance: str
    answer: str = ""


def column_trials(data: Path, work: Path, *, never_taught: bool) -> list[Trial]:
    """Held-out contracts, each asked about columns in a wording drawn at random."""
    seeded, phrased = random.Random(0), [one for one in wordings(data) if one.is_same and asks_whether(one.question)]
    papers, trials = list(labelled_contracts(data, work, is_held_out)), []
    for at, taught in enumerate(TAUGHT):
        labels = [(one.name, one.labels[taught.key].stance) for one in papers if taught.key in one.labels]
        is_common = sum(stance == "yes" for _, stance in labels) > _RAREST * len(labels)
        is_new = taught.key in clause_examples.NEVER_TAUGHT
        if taught.topic.form == "yes_no" and (is_new if never_taught else is_common and not is_new):
            questions = [one.question for one in phrased if one.topic == at]
            trials += [Trial(name, Column(taught.key, "yes_no", seeded.choice(questions)), own) for name, own in labels]
    return seeded.sample(trials, _CELLS_TRIED if never_taught else _CELLS_OF_COLUMNS)


def question_trials(data: Path) -> Iterator[Trial]:
    texts, every = clause_examples.paper_texts(data), records(QUESTIONS / "clauses.jsonl")
    rows = [row for row in every if is_held_out(row["paper"]) and not row.get("follows")]
    random.Random(0).shuffle(rows)
    for kind, count in _QUESTIONS_EACH.items():
        for row in [row for row in rows if row["kind"] == kind][:count]:
            is_yes_no = kind in ("yes", "no") or (kind == "silent" and asks_whether(row["question"].capitalize()))
            answer = texts[row["paper"]][slice(*row["answer"])] if "answer" in row else ""
            yield Trial(row["paper"], Column("new", "yes_no" if is_yes_no else "text", row["question"]), kind, answer)


def measured(trials: Sequence[Trial], data: Path, work: Path) -> Iterator[tuple[Trial, dict[str, float], str]]:
    """Each with its features and the reader's span."""
    texts, papers = clause_examples.paper_texts(data), dict[str, Paper]()
    for trial in trials:
        if trial.paper not in papers:
            document: Any = SimpleNamespace(name=trial.paper)
            papers[trial.paper] = plain_paper(document, text_pages(texts[trial.paper], work))
        if consultation := consult(_RUN, trial.column, papers[trial.paper]):
            yield trial, features_of(trial.column, consultation), consultation.best.span


def fit_general(
    seen: Sequence[tuple[Trial, dict[str, float], str]], new: Sequence[tuple[Trial, dict[str, float], str]], sure: float
) -> None:
    verdicts = [(features, trial.stance) for trial, features, _ in seen if trial.column.type == "yes_no"]
    values = [one for one in seen if one[0].column.type != "yes_no"]
    parts = {
        "yes": [(features, stance == "yes") for features, stance in verdicts],
        "says no": [(features, stance == "no") for features, stance in verdicts if stance != "yes"],
        "right": [(features, _is_right(span, trial.answer)) for trial, features, span in values],
        "silent": [(features, trial.stance == "silent") for trial, features, _ in values],
    }
    data = (
        "Model-written questions and fictional papers (training/questions)",
        "CUAD v1 (The Atticus Project), CC BY 4.0",
    )
    about = "Turns the clause reader's scores into the chances of a cell in an untrained column."
    manifest = Provenance(about, "training/columns.py", data, {}, {"sure": sure})
    save_linear(GENERAL, parts, manifest)
    given = [(chance(GENERAL, "yes", features), trial.stance == "yes") for trial, features, _ in new]
    right = [(own > 0.5) == is_yes for own, is_yes in given if max(own, 1 - own) >= sure]
    manifest.scores["new columns: cells"] = len(given)
    manifest.scores["new columns: right when decided"] = round(sum(right) / len(right), 3)
    manifest.scores["new columns: unsure"] = round(1 - len(right) / len(given), 3)
    print(manifest.scores)
    save_linear(GENERAL, parts, manifest)


def _is_right(span: str, answer: str) -> bool:
    given, wanted = set(plain_words(span)), set(plain_words(answer))
    return len(given & wanted) > len(given | wanted) / 2 or (bool(wanted) and wanted <= given)


def train_general(data: Path, work: Path, sure: float) -> None:
    seen = [*column_trials(data, work, never_taught=False), *question_trials(data)]
    new = column_trials(data, work, never_taught=True)
    fit_general(list(measured(seen, data, work)), list(measured(new, data, work)), sure)
