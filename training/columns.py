"""Trains the models of a review: python -m training.columns DATA_FOLDER WORK_FOLDER [PART]..."""

import sys
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from pincite.inference.trained import Provenance
from pincite.review.candidates import Views
from pincite.review.trained import OUTCOMES, SCORERS
from training.column_general import train_general
from training.column_labels import labelled_contracts, labelled_ndas
from training.column_lessons import train_lessons
from training.column_matcher import train_matcher
from training.column_scorers import Corpus, Fitted, fit_topic, rarity_in
from training.column_topics import TAUGHT, Taught
from training.saving import save

SURE = 0.72
# The labels of commercial contracts disagree more, so a chance as high as an NDA's is seldom reached.
_SURE_OF_A_CONTRACT = 0.65
_SILENT = OUTCOMES.index("silent")
_DATA = (
    "CUAD v1 (The Atticus Project), CC BY 4.0",
    "ContractNLI train (Koreeda and Manning), CC BY 4.0",
    "training/questions/column_values.jsonl and the patterns of training/column_labels.py, model-labelled",
)


def read_corpus(data: Path, work: Path) -> tuple[Corpus, np.ndarray]:
    papers = [one for one in (*labelled_contracts(data, work), *labelled_ndas(data, work)) if one.paper.clauses]
    rarity = rarity_in(papers)
    return Corpus(papers, [Views(one.paper.clauses, rarity) for one in papers]), rarity


def _sure(taught: Taught) -> float:
    return SURE if taught.key.startswith("nda") else _SURE_OF_A_CONTRACT


def tally(taught: Taught, fitted: Fitted) -> np.ndarray:
    """Of whole papers: the cells, those decided, and those right."""
    found, other, silent = fitted.chances.T
    is_yes_no = taught.topic.form == "yes_no"
    counts = np.array([one.is_whole for one in fitted.papers])
    says_found, says_absent = found >= _sure(taught), (silent + other if is_yes_no else silent) >= _sure(taught)
    is_absent = fitted.outcomes != 0 if is_yes_no else fitted.outcomes == _SILENT
    right = (says_found & (fitted.outcomes == 0)) | (says_absent & is_absent)
    return np.array([counts.sum(), (says_found | says_absent)[counts].sum(), right[counts].sum()])


def train_scorers(corpus: Corpus, rarity: np.ndarray, taught: Sequence[Taught] = TAUGHT) -> None:
    arrays, scores, names = {"rarity": rarity.astype(np.float16)}, {}, dict[str, tuple[str, ...]]()
    for one in taught:
        fitted = fit_topic(one, corpus)
        arrays |= fitted.arrays
        names[one.topic.form] = (*names.get(one.topic.form, ()), one.name)
        cells, decided, right = tally(one, fitted)
        scores[f"{one.name}: right when decided"] = round(right / decided, 3)
        scores[f"{one.name}: unsure"] = round(1 - decided / cells, 3)
        print(f"{one.key}: {right} right of {decided} decided of {cells}", flush=True)
    sure = {one.name: _sure(one) for one in taught}
    description = "For each trained column of a review, linear scorers of clauses and values, and their calibrator."
    scores = {name: float(score) for name, score in scores.items()}
    save(SCORERS, arrays, Provenance(description, "training/columns.py", _DATA, scores, sure, names))


def main(data: Path, work: Path, parts: Sequence[str]) -> None:
    if "matcher" in parts:
        train_matcher(data)
    if {"scorers", "lessons"} & set(parts):
        corpus, rarity = read_corpus(data, work)
        if "scorers" in parts:
            train_scorers(corpus, rarity)
        train_lessons(corpus, SURE)
    if "general" in parts:
        train_general(data, work, SURE)


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3:] or ("scorers", "matcher", "lessons", "general"))
