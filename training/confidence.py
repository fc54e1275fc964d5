"""The weights of a clause's answer, and then the one confidence, from Pincite's own answers.

The questions are about papers that no encoder was trained on. No line of the evaluation data is read.
"""

import json
import random
import shutil
import sys
import zlib
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import msgspec
import numpy as np

from pincite.answering.evidence.clauses import Clause
from pincite.answering.loop.planned import propose
from pincite.answering.loop.second_reader import agreement, opinion_on
from pincite.answering.propose.clauses import consult, form_wanted
from pincite.answering.propose.documents import Library
from pincite.answering.readings.text import ClauseReading, Excerpt, Provision, Span, Verdict
from pincite.answering.score.clauses import WEIGHER, Consultation
from pincite.answering.score.confidence import CONFIDENCE, Weighed, threshold
from pincite.answering.score.linear import log_odds
from pincite.domain.answers import Answer, Request
from pincite.inference.trained import Provenance
from pincite.service.session import Session
from training import clause_examples
from training.clause_examples import Example
from training.linear import Rows, held_out_chances, save_linear
from training.papers import as_saved, fingerprint, plain_words
from training.trials import investigating, library

# The fictional papers are short, so too many would flatter the finder.
_FICTIONAL_ONE_IN = 2
# Few questions for a figure are taken for ones about text.
_OF_FIGURES_ONE_IN = 3
_OPINIONS = 100
_IN_DOUBT = 0.85
_LEAST_OVERLAP = 0.4
_ANSWERS = Provenance(
    "Turns the clause reader's scores into the chance that a verdict, a span or a whole clause is right.",
    "training/confidence.py",
    ("Model-written questions and fictional papers (training/questions)", "CUAD v1 (The Atticus Project), CC BY 4.0"),
    thresholds={
        "paper": 0.12,
        "silence": 0.15,
        "rival paper": 0.1,
        "also quoted": 0.2,
        "on the point": 4.0,
        "words stated": 0.75,
        "main term": 0.7,
    },
)
_CONFIDENCE = Provenance(
    "The chance that an answer is right, whichever proposer gave it.",
    "training/confidence.py",
    (*_ANSWERS.data, "Model-written questions on public annual reports (training/questions)"),
    thresholds={
        # At these, about one held-out question in twenty gets a wrong answer.
        "text": 0.75,
        "figure": 0.65,
        "ledger": 0.75,
        "job": 0.5,
        "source": 0.1,
        "rival source": 0.25,
        "second opinion": 0.5,
        "choice": 0.15,
        "rival paper": 0.25,
        "two papers": 100.0,
    },
)


def held_out(data: Path, work: Path) -> tuple[Session, list[tuple[Example, Request]]]:
    texts, folder = clause_examples.paper_texts(data), work / "papers"
    folder.mkdir(exist_ok=True)
    trials = []
    for example in (example for example in clause_examples.written(data, work) if example.is_held_out):
        name = f"{fingerprint([example.paper.name])}.txt"
        if example.paper.name.startswith("fictional") and zlib.crc32(example.question.encode()) % _FICTIONAL_ONE_IN:
            continue
        (folder / name).write_text(as_saved(texts[example.paper.name]))
        earlier = (Answer("", "fast", "", "answered", "", "", question=example.earlier),) if example.earlier else ()
        trials.append((example, Request(example.question, "fast", (f"papers/{name}",), earlier=earlier)))
    return library(work / "homes/papers", [folder]), trials


def held_out_reports(data: Path, work: Path) -> tuple[Session, list[tuple[Example, Request]]]:
    """A long report has words on every subject, so the same scores mean less there than in a contract."""
    reports, folder = clause_examples.whole_reports(data), work / "reports"
    folder.mkdir(exist_ok=True)
    of_figures = list(clause_examples.report_figures(data, work))[::_OF_FIGURES_ONE_IN]
    every = (*clause_examples.report_prose(data, work), *of_figures)
    held = [example for example in every if example.is_held_out and example.paper.name in reports]
    for name in {example.paper.name for example in held}:
        shutil.copy2(reports[name], folder)
    trials = [(one, Request(one.question, "fast", (f"reports/{one.paper.name}",))) for one in held]
    return library(work / "homes/reports", [folder]), trials


def _decides(example: Example, clause: Clause) -> bool:
    decisive = () if example.kind == "silent" else (*example.decisive, *example.related)
    return any(example.paper.clauses[at].words == clause.words for at in decisive)


def is_right(example: Example, reading: ClauseReading) -> bool:
    if example.kind == "silent" or isinstance(reading, Verdict) != (example.kind in ("yes", "no")):
        return False
    if isinstance(reading, Verdict):
        return reading.is_yes == (example.kind == "yes")
    if not (isinstance(reading, Span) and example.answer) or isinstance(reading, Excerpt):
        return _decides(example, reading.clause)
    given, wanted = set(plain_words(reading.words)), set(plain_words(example.answer))
    overlap = len(given & wanted) / max(1, min(len(given), len(wanted)))
    return overlap >= _LEAST_OVERLAP if _decides(example, reading.clause) else given == wanted


def _is_answered(example: Example, reading: ClauseReading) -> bool:
    """The right clause is not enough where it must be applied to the asker's own figures."""
    return (example.kind != "compute" or reading.kind == "deadline") and is_right(example, reading)


def _consulted(
    session: Session, trials: Sequence[tuple[Example, Request]]
) -> Iterator[tuple[Example, Consultation, dict[str, float] | None]]:
    for example, request in trials:
        with investigating(session, request) as investigation:
            papers = Library(investigation)
            consultation = consult(investigation, papers.paper(next(iter(papers.chances))))
            yield example, consultation, consultation.margins if form_wanted(investigation) == "verdict" else None


def _fit_answers(session: Session, trials: Sequence[tuple[Example, Request]]) -> None:
    """Each part is fitted to what the one before it chose."""
    clauses = [
        (consultation.rivalry(read), _decides(example, read.clause))
        for example, consultation, _ in _consulted(session, trials)
        for read in consultation.reads
    ]
    save_linear(WEIGHER, {"clause": clauses}, _ANSWERS)
    consulted = list(_consulted(session, trials))
    sides = [(margins, one.kind == "yes") for one, _, margins in consulted if margins and one.kind in ("yes", "no")]
    save_linear(WEIGHER, {"clause": clauses, "side": sides}, _ANSWERS)
    parts: dict[str, list[tuple[dict[str, float], bool]]] = defaultdict(list, clause=clauses, side=sides)
    for example, consultation, margins in consulted:
        paper, best = consultation.paper, consultation.best
        readings: list[ClauseReading] = [Span(paper, best.clause, best.span), Provision(paper, best.clause)]
        for reading in [Verdict(paper, best.clause, consultation.verdict)] if margins else readings:
            parts[reading.kind].append((consultation.features(reading.kind), is_right(example, reading)))
    save_linear(WEIGHER, parts, _ANSWERS)


def _text_rows(session: Session, trials: Sequence[tuple[Example, Request]]) -> Iterator[tuple[Weighed, bool]]:
    for example, request in trials:
        with investigating(session, request) as investigation:
            for best in [one for one in propose(Library(investigation)) if one.source == "text"][:1]:
                yield best, isinstance(best.reading, ClauseReading) and _is_answered(example, best.reading)


def _second_opinions(session: Session, trials: Sequence[tuple[Example, Request]], work: Path) -> Mapping[str, Rows]:
    """Each costs seconds, so they are kept as they come, and only readings in doubt are put to the chat model."""
    path, parts = work / "second-opinions.json", defaultdict[str, list[tuple[dict[str, float], bool]]](list)
    known: dict[str, float] = json.loads(path.read_text()) if path.exists() else {}
    verdicts = [trial for trial in trials if trial[0].kind in ("yes", "no", "silent")]
    others = [trial for trial in trials if trial[0].kind not in ("yes", "no", "silent")]
    for example, request in (trial for own in (verdicts, others) for trial in random.Random(0).sample(own, len(own))):
        with investigating(session, request) as investigation:
            for best in propose(Library(investigation))[:1]:
                reading, is_in_doubt = best.reading, threshold("second opinion") <= best.confidence < _IN_DOUBT
                if isinstance(reading, ClauseReading) and is_in_doubt and len(parts[opinion_on(reading)]) < _OPINIONS:
                    said = str(reading.is_yes) if isinstance(reading, Verdict) else reading.describe()
                    key = fingerprint([request.question, reading.clause.words, said])
                    known[key] = known[key] if key in known else agreement(investigation, reading)
                    path.write_text(json.dumps(known))
                    features = {"first": log_odds(best.confidence), "second": known[key]}
                    parts[opinion_on(reading)].append((features, _is_answered(example, reading)))
    return parts


def _scores(rows: Rows) -> dict[str, float]:
    """Each answer is weighed by a fit that did not see it."""
    chances = held_out_chances(rows)
    is_right = np.array([right for _, right in rows])
    sure = chances >= _CONFIDENCE.thresholds["text"]
    measured = {
        "sure": sure.mean(),
        "right when sure": is_right[sure].mean(),
        "confidence when sure": chances[sure].mean(),
    }
    return {"answers": len(chances)} | {name: round(float(value), 3) for name, value in measured.items()}


def main(data: Path, work: Path) -> None:
    session, trials = held_out(data, work)
    _fit_answers(session, trials)
    weighed = [*_text_rows(session, trials), *_text_rows(*held_out_reports(data, work))]
    random.Random(0).shuffle(weighed)
    parts: dict[str, Rows] = {"text": [(best.features, is_right) for best, is_right in weighed]}
    manifest = msgspec.structs.replace(_CONFIDENCE, scores=_scores(parts["text"]))
    save_linear(CONFIDENCE, parts, manifest)
    save_linear(CONFIDENCE, {**parts, **_second_opinions(session, trials, work)}, manifest)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
