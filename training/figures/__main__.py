"""Trains the lexicon, the linear models and the three sets of trees, in about twenty minutes on one core.

The lexicon and the linear models are fitted on everything, and again without each quarter of the companies. The trees
learn from the scores of those that never saw a question's company.
"""

import gc
import sys
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from pincite.answering.evidence.pool import Pool
from pincite.answering.score import figure_reader, figure_words
from pincite.answering.score.figure_formulas import formula_table
from pincite.answering.score.figure_lines import LineWeighing
from pincite.answering.score.figure_operands import OperandWeighing
from pincite.answering.score.figure_ranker import FORMULAS, LINES, OPERANDS, Ranked, by_answer, chances_of, shortlist
from pincite.answering.score.figure_texts import in_words
from pincite.answering.score.judging import MOST_READ, as_judged
from pincite.figures.lines import Operand
from pincite.inference.trained import Provenance
from pincite.retrieval.glossary import Glossary
from training import judged
from training.figures import fitting
from training.figures.collection import all_examples, weighing_of
from training.figures.examples import FOLDS, Example, gives
from training.figures.linear import fit_readers
from training.figures.shelf import Shelf
from training.figures.teaching import lesson, relevance
from training.figures.words import kindred, lexicons
from training.saving import save
from training.trees import save_trees

_DATA = (
    "Model-written questions and templates in training/questions/reports, on public annual reports",
    "FinQA and ConvFinQA (Chen et al.), MIT",
    "TAT-QA (Zhu et al.), CC BY 4.0, as collected in UDA, CC BY-SA 4.0",
    "Likenesses of words from all-MiniLM-L6-v2, Apache-2.0",
)
_LEFT_OUT = [*range(FOLDS), None]
_HARD_LINES = 12
# Questions are classed by a model that learns from everything. For the rest, one in so many of some kinds is enough.
_ONE_IN = {"tables": 2, "wordings": 4, "another year": 2, "unlinked": 2}
_HARD_OPERANDS = -3


def manifest(description: str, **fields: dict[str, float]) -> Provenance:
    return Provenance(description, "python -m training.figures", _DATA, **fields)  # type: ignore[arg-type]


def train_lexicon(examples: Sequence[Example], kin: np.ndarray) -> list[figure_words.Lexicon]:
    *by_fold, whole = lexicons(examples, kin, _LEFT_OUT)
    save(figure_words.MODEL, whole, manifest("Which words of a question name a figure, and what they stand for"))
    return list(map(figure_words.Lexicon, by_fold))


def train_reader(
    examples: Sequence[Example], known: Sequence[figure_words.Lexicon], weighings: dict[Example, LineWeighing]
) -> list[figure_reader.Reader]:
    lessons = [lesson(example, known[example.fold], weighings.get(example)) for example in examples]
    *by_fold, whole = fit_readers(lessons, _LEFT_OUT)
    save(figure_reader.MODEL, whole, manifest("Linear models over the words of a question and of a label"))
    return list(map(figure_reader.Reader, by_fold))


def train_lines(
    weighings: dict[Example, LineWeighing], readers: Sequence[figure_reader.Reader]
) -> dict[Example, OperandWeighing]:
    labels = [relevance(*pair) for pair in weighings.items()]
    tables = [weighing.table(readers[example.fold]) for example, weighing in weighings.items()]
    fitted = fitting.fit_singly(list(weighings), tables, labels, [t["rough_rank"] < _HARD_LINES for t in tables], 0.08)
    save_trees(
        LINES, fitted.boosters, fitted.features, manifest("Whether a row or sentence is one that is asked about")
    )
    return {
        example: OperandWeighing(weighing, table, log_odds, readers[example.fold])
        for (example, weighing), table, log_odds in zip(weighings.items(), tables, fitted.log_odds, strict=True)
    }


def train_operands(weighings: dict[Example, OperandWeighing]) -> list[dict[Operand, float]]:
    operands = [weighing.operands() for weighing in weighings.values()]
    tables = [weighing.table(own)[0] for weighing, own in zip(weighings.values(), operands, strict=True)]
    labels = [np.array([fitting.is_operand(o, e) for o in own]) for e, own in zip(weighings, operands, strict=True)]
    hard = [(table["line"] > _HARD_OPERANDS) | (table["used"] > 0) | (table["back"] > 0) for table in tables]
    fitted = fitting.fit_singly(list(weighings), tables, labels, hard, 0.15)
    save_trees(OPERANDS, fitted.boosters, fitted.features, manifest("Whether a figure is one that is asked about"))
    return list(map(chances_of, operands, fitted.log_odds))


def train_formulas(
    weighings: dict[Example, OperandWeighing], chances: Sequence[dict[Operand, float]]
) -> dict[Example, list[Ranked]]:
    examples, candidates, tables, labels = [], [], [], []
    for (example, weighing), own in zip(weighings.items(), chances, strict=True):
        if listed := shortlist(weighing, own):
            examples.append(example)
            candidates.append(listed)
            tables.append(formula_table(weighing, own, listed))
            labels.append(np.array([bool(example.gold and gives(c, example.gold)) for c in listed]))
    fitted = fitting.fit_formulas(examples, tables, labels)
    scale = fitting.calibration(examples, fitted.log_odds, labels)
    described = manifest("Which formula a question means, if any", thresholds=scale)
    save_trees(FORMULAS, fitted.boosters, fitted.features, described)
    return {
        example: by_answer(listed, log_odds * scale["sharpness"] + scale["bias"], weighings[example].pool)
        for example, listed, log_odds in zip(examples, candidates, fitted.log_odds, strict=True)
    }


def as_offered(example: Example, pool: Pool, ranked: Sequence[Ranked]) -> judged.Question:
    gold = example.gold
    offered = [
        judged.Offered(in_words(candidate, pool), bool(gold and gives(candidate, gold)), chance)
        for candidate, chance in ranked[: MOST_READ["deep"]]
    ]
    if gold and not any(one.right for one in offered):
        offered.append(judged.Offered(in_words(gold.candidate, pool), True, 0.0, added=True))
    question = as_judged(example.question, [earlier.question for earlier in example.earlier])
    return judged.Question(question, example.group, example.source, offered, bool(gold) or example.form == "not found")


def main(data: Path, work: Path) -> None:
    gc.disable()  # Millions of small objects are kept to the end, and the collector would walk them again and again.
    shelf, glossary = Shelf(work), Glossary()
    examples = all_examples(data, shelf, glossary)
    kin = kindred(shelf.texts(), (example.question for example in examples))
    known = train_lexicon(examples, kin)
    kept = [example for at, example in enumerate(examples) if (at + at // 6) % _ONE_IN.get(example.source, 1) == 0]
    lines = {e: weighing for e in kept if (weighing := weighing_of(e, shelf, known[e.fold], glossary))}
    weighings = train_lines(lines, train_reader(examples, known, lines))
    ranked = train_formulas(weighings, train_operands(weighings))
    judged.record((as_offered(e, w.pool, ranked.get(e, ())) for e, w in weighings.items()), work)


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
