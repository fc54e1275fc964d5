"""A column that no model was trained for is put to the finder and the reader, as a question in `ask` is."""

from pincite.answering.evidence.papers import Paper
from pincite.answering.limits import Run
from pincite.answering.question.roles import as_read
from pincite.answering.score.clauses import Consultation, Read, find
from pincite.answering.score.linear import chance, log_odds
from pincite.domain.reviews import Column
from pincite.inference.trained import provenance
from pincite.matter.values import READERS
from pincite.retrieval.terms import terms
from pincite.review.matching import own_embedder
from pincite.review.trained import Weighing

GENERAL = "column-general"
_CLAUSES_SCORED = 36
_CLAUSES_READ = 4
_EVEN = 0.5
# Brings a share to the scale of the log-odds beside it.
_SPREAD = 5


def consult(run: Run, column: Column, paper: Paper) -> Consultation | None:
    """None if no clause holds a value of the column's type."""
    reader, question = READERS.get(column.type), as_read(column.question, paper.roles)
    clauses = [clause for clause in paper.clauses if not reader or reader(clause.words)]
    if not clauses:
        return None
    return Consultation(run, question, paper, find(run, question, clauses, _CLAUSES_SCORED), _CLAUSES_READ)


def weigh_generally(run: Run, column: Column, paper: Paper) -> Weighing:
    if not (consultation := consult(run, column, paper)):
        return Weighing(0.0, 1.0, ())
    run.relies_on(GENERAL)
    best, features = paper.clauses.index(consultation.best.clause), features_of(column, consultation)
    sure = provenance(GENERAL).thresholds["sure"]
    if column.type == "yes_no":
        yes, says_no = (chance(GENERAL, part, features) for part in ("yes", "says no"))
        return Weighing(yes, 1 - yes, (best,), "Yes", best if says_no > _EVEN else None, sure)
    value, silent = value_in(column, consultation.best), chance(GENERAL, "silent", features)
    right = min(chance(GENERAL, "right", features), 1 - silent) if value else 0.0
    return Weighing(right, silent, (best,), value, sure=sure)


def features_of(column: Column, consultation: Consultation) -> dict[str, float]:
    clauses = [read.clause for read in consultation.reads]
    asked, *vectors = own_embedder().embed([column.question, *(clause.text for clause in clauses)])
    wanted = set(terms(column.question))
    features = {
        "relevance": consultation.best.scores.relevance,
        "found": max(read.found for read in consultation.reads),
        "likeness": _SPREAD * max(float(asked @ vector) for vector in vectors),
        "words": _SPREAD * max(len(wanted & set(clause.terms)) for clause in clauses) / max(1, len(wanted)),
        "silent": log_odds(consultation.best.scores.classes["verdict"]["silent"]),
    }
    if column.type == "yes_no":
        return features | {"margin": consultation.margins["together"] + consultation.margins["weighted"]}
    own = consultation.features("span")
    return features | {"share": own["share"], "edges": own["edges"]}


def value_in(column: Column, read: Read) -> str | None:
    """The reader only points. A date, a period or an amount is parsed from the clause's own words."""
    if not (reader := READERS.get(column.type)):
        return read.span.removeprefix("the ") or None
    words = read.clause.words
    start = words.find(read.span) if read.span else -1
    stated = reader(words)
    pointed = [value for value in stated if start >= 0 and value.start < start + len(read.span) and value.end > start]
    values = {value.text for value in pointed or stated}
    return values.pop() if len(values) == 1 else None
