"""Fits the chance that a lesson is right, by teaching each column anew from a few of its labelled contracts."""

import random
from collections.abc import Iterator, Sequence

from pincite.answering.score.linear import chance
from pincite.domain.reviews import Column
from pincite.inference.trained import Provenance
from pincite.review.candidates import Views
from pincite.review.learning import LESSONS, Example, Lesson
from training.clause_examples import NEVER_TAUGHT, column_wordings
from training.column_labels import Label
from training.column_scorers import Corpus
from training.column_topics import TAUGHT, Taught
from training.linear import save_linear

_DECISIONS = (2, 4, 8, 16, 30)
_TRIED = 30
_SHOWN_THE_CLAUSE = 0.7
_RAREST = 0.12
_PRIOR_WEIGHT = 0.6


def taught_from(taught: Taught, question: str, decided: Sequence[tuple[Views, Label]], seeded: random.Random) -> Lesson:
    form, examples = taught.topic.form, []
    for views, label in decided:
        is_present = label.stance == "yes"
        cited = label.clauses[0] if is_present and label.clauses and seeded.random() < _SHOWN_THE_CLAUSE else None
        examples.append(Example(views, is_present, cited, min(label.values, default=None)))
    column = Column("new", form if form != "place" else "text", question)
    return Lesson(column, "clause" if form == "yes_no" else form, examples)


def trials(corpus: Corpus, topics: Sequence[Taught]) -> Iterator[tuple[int, dict[str, float], bool]]:
    seeded, wordings = random.Random(0), column_wordings()
    for taught in (one for one in topics if wordings[one.key]):
        own = zip(corpus.views, corpus.papers, strict=True)
        papers = [(views, one.labels[taught.key]) for views, one in own if one.is_whole and taught.key in one.labels]
        if sum(label.stance == "yes" for _, label in papers) < _RAREST * len(papers):
            continue
        for count in _DECISIONS:
            seeded.shuffle(papers)
            lesson = taught_from(taught, seeded.choice(wordings[taught.key]), papers[:count], seeded)
            for views, label in papers[count : count + _TRIED]:
                if scored := lesson.features(views):
                    yield count, scored[1], label.stance == "yes"


def train_lessons(corpus: Corpus, sure: float) -> None:
    yes_no = [one for one in TAUGHT if one.topic.form == "yes_no"]
    rows = [
        (features, is_yes) for _, features, is_yes in trials(corpus, [t for t in yes_no if t.key not in NEVER_TAUGHT])
    ]
    about = "The chance that a paper has what the decided cells of a column have.", "training/columns.py"
    data = ("CUAD v1 (The Atticus Project), CC BY 4.0", "ContractNLI train (Koreeda and Manning), CC BY 4.0")
    manifest = Provenance(*about, data, {}, {"prior weight": _PRIOR_WEIGHT, "sure": sure})
    save_linear(LESSONS, {"lesson": rows}, manifest)
    unseen = list(trials(corpus, [one for one in yes_no if one.key in NEVER_TAUGHT]))
    for count in _DECISIONS:
        own = [(chance(LESSONS, "lesson", features), is_yes) for n, features, is_yes in unseen if n == count]
        right = [(given > 0.5) == is_yes for given, is_yes in own if max(given, 1 - given) >= sure]
        manifest.scores[f"after {count} decisions: right when decided"] = round(sum(right) / max(1, len(right)), 3)
        manifest.scores[f"after {count} decisions: unsure"] = round(1 - len(right) / len(own), 3)
    print(manifest.scores)
    save_linear(LESSONS, {"lesson": rows}, manifest)
