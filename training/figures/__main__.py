"""Trains the lexicon, the encoder and the two sets of trees. A stage whose results are in WORK_FOLDER is not repeated.

The encoder is tuned four times: on everything, and without each third of the companies. The trees learn from the
scores of the encoder that never saw a question's company. Tuning takes minutes on a GPU, and about a day on two cores.
"""

import random
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from pincite.answering.evidence.pool import Pool
from pincite.answering.score.figure_features import HEADS, Weighing
from pincite.answering.score.figure_ranker import ENCODER, FORMULAS, OPERANDS
from pincite.answering.score.figure_words import MODEL
from pincite.inference.trained import Provenance
from pincite.retrieval.glossary import Glossary
from training import encoders
from training.figures import fitting
from training.figures.collection import all_examples, learn_lexicon, pool_of
from training.figures.examples import FOLDS, Example
from training.figures.shelf import Shelf
from training.figures.teaching import lessons, to_score
from training.saving import save
from training.trees import save_trees

_DATA = (
    "Model-written questions and templates in training/questions/reports, on public annual reports",
    "FinQA and ConvFinQA (Chen et al.), MIT",
    "TAT-QA (Zhu et al.), CC BY 4.0, as collected in UDA, CC BY-SA 4.0",
)
_TUNING = ("--epochs", "3", "--rank", "32", "--rate", "1e-3", "--tokens", "32000")


def manifest(description: str, **fields: dict[str, float]) -> Provenance:
    return Provenance(description, "python -m training.figures", _DATA, **fields)  # type: ignore[arg-type]


def save_lexicon(examples: Sequence[Example]) -> None:
    entries = [(key, *entry) for key, found in learn_lexicon(examples).items() for entry in found]
    arrays = dict(zip(("asked", "label", "weight"), map(np.array, zip(*entries, strict=True)), strict=True))
    save(MODEL, arrays, manifest("The words of row labels that a question's words stand for"))


def pools_of(examples: Sequence[Example], shelf: Shelf, glossary: Glossary) -> list[Pool]:
    lexicons = [learn_lexicon([example for example in examples if example.fold != fold]) for fold in range(FOLDS)]
    return [pool_of(example, shelf, lexicons[example.fold], glossary) for example in examples]


def pack(examples: Sequence[Example], pools: Sequence[Pool], folder: Path) -> None:
    seeded, pairs = random.Random(0), list(zip(examples, pools, strict=True))
    groups = [group for example, pool in pairs for group in lessons(example, pool, seeded)]
    encoders.pack(ENCODER, [*groups, *(to_score(pool, example.fold) for example, pool in pairs)], HEADS, folder)


def tune(folder: Path) -> None:
    def run(module: str, *arguments: object) -> None:
        subprocess.run([sys.executable, "-m", module, *map(str, (folder, *arguments))], check=True)

    for fold in range(FOLDS):
        if not (folder / f"scores{fold}.npz").exists():
            run("training.tuning", "--name", f"fold{fold}", "--hold-out", fold, *_TUNING)
            run("training.figures.scoring", folder, fold)
    if not (folder / "adapter.npz").exists():
        run("training.tuning", *_TUNING)


def fit(examples: Sequence[Example], pools: Sequence[Pool], folder: Path) -> dict[str, float]:
    weighings = [Weighing(*pair) for pair in zip(pools, fitting.encoders(examples, pools, folder), strict=True)]
    operands = fitting.fit_operands(examples, weighings)
    save_trees(OPERANDS, operands.booster, operands.features, manifest("Whether a figure is one that is asked about"))
    candidates, tables, labels, features = fitting.formula_tables(examples, weighings, operands)
    formulas = fitting.fit_formulas(examples, tables, labels, features)
    scale = fitting.calibration(examples, formulas.held_out, labels)
    scores = fitting.measured(examples, candidates, formulas.held_out, scale)
    described = manifest("Which formula a question means, if any", scores=scores, thresholds=scale)
    save_trees(FORMULAS, formulas.booster, features, described)
    return scores


def main(data: Path, work: Path) -> None:
    shelf, glossary, folder = Shelf(work), Glossary(), work / ENCODER
    examples = all_examples(data, shelf, glossary)
    save_lexicon(examples)
    pools = pools_of(examples, shelf, glossary)
    if not (folder / "pairs.npz").exists():
        pack(examples, pools, folder)
    tune(folder)
    described = manifest("Finds the rows, columns and sentences that a question is about, and its arithmetic")
    encoders.store(ENCODER, folder, folder / "adapter.npz", described)
    for name, score in fit(examples, pools, folder).items():
        print(f"{name}: {score:.1%}")


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
