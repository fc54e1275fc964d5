"""Trains the lexicon, the linear models and the three sets of trees, in about twenty minutes on one core.

The lexicon and the linear models are fitted four times: on everything, and without each third of the companies. The
trees learn from the scores of those that never saw a question's company.
"""

import random
import sys
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from pincite.answering.evidence.pool import Pool
from pincite.answering.score import figure_reader, figure_words
from pincite.answering.score.figure_features import Weighing
from pincite.answering.score.figure_ranker import FORMULAS, LINES, OPERANDS
from pincite.inference.trained import Provenance
from pincite.retrieval.glossary import Glossary
from training.figures import fitting
from training.figures.collection import all_examples, learn_lexicon, pool_of
from training.figures.examples import FOLDS, Example
from training.figures.linear import fit_readers
from training.figures.shelf import Shelf
from training.figures.teaching import lesson
from training.saving import save
from training.trees import save_trees

_PLENTIFUL = ("tables", "programs", "wordings", "templates")
_DATA = (
    "Model-written questions and templates in training/questions/reports, on public annual reports",
    "FinQA and ConvFinQA (Chen et al.), MIT",
    "TAT-QA (Zhu et al.), CC BY 4.0, as collected in UDA, CC BY-SA 4.0",
)


def manifest(description: str, **fields: dict[str, float]) -> Provenance:
    return Provenance(description, "python -m training.figures", _DATA, **fields)  # type: ignore[arg-type]


def train_lexicon(examples: Sequence[Example], shelf: Shelf, glossary: Glossary) -> list[Pool]:
    entries = [(key, *entry) for key, found in learn_lexicon(examples).items() for entry in found]
    arrays = dict(zip(("asked", "label", "weight"), map(np.array, zip(*entries, strict=True)), strict=True))
    save(figure_words.MODEL, arrays, manifest("The words of row labels that a question's words stand for"))
    lexicons = [learn_lexicon([example for example in examples if example.fold != fold]) for fold in range(FOLDS)]
    return [pool_of(example, shelf, lexicons[example.fold], glossary) for example in examples]


def train_reader(examples: Sequence[Example], pools: Sequence[Pool]) -> list[figure_reader.Reader]:
    seeded = random.Random(0)
    lessons = [lesson(example, pool, seeded) for example, pool in zip(examples, pools, strict=True)]
    *by_fold, whole = fit_readers(lessons, [*range(FOLDS), None])
    save(figure_reader.MODEL, whole, manifest("Linear models over the words of a question and of a label"))
    return [figure_reader.Reader(arrays) for arrays in by_fold]


def train_trees(examples: Sequence[Example], weighings: Sequence[Weighing]) -> dict[str, float]:
    lines = fitting.fit_lines(examples, weighings)
    save_trees(LINES, lines.booster, lines.features, manifest("Whether a row or sentence is one that is asked about"))
    operands = fitting.fit_operands(examples, weighings)
    save_trees(OPERANDS, operands.booster, operands.features, manifest("Whether a figure is one that is asked about"))
    candidates, tables, labels, features = fitting.formula_tables(examples, weighings, operands)
    formulas = fitting.fit_formulas(examples, tables, labels, features)
    scale = fitting.calibration(examples, formulas.log_odds, labels)
    scores = fitting.measured(examples, candidates, formulas.log_odds, scale)
    described = manifest("Which formula a question means, if any", scores=scores, thresholds=scale)
    save_trees(FORMULAS, formulas.booster, features, described)
    return scores


def main(data: Path, work: Path) -> None:
    shelf, glossary = Shelf(work), Glossary()
    examples = all_examples(data, shelf, glossary)
    pools = train_lexicon(examples, shelf, glossary)
    readers = train_reader(examples, pools)
    # Half of the plentiful kinds is enough for the trees.
    kept = [at for at, example in enumerate(examples) if at % 2 or example.source not in _PLENTIFUL]
    weighings = [Weighing(pools[at], readers[examples[at].fold]) for at in kept]
    for name, score in train_trees([examples[at] for at in kept], weighings).items():
        print(f"{name}: {score:.1%}")


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
