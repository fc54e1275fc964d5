"""A column that no model was trained for is put to the finder and the reader, as a question in `ask` is."""

from pincite.answering.evidence.papers import Paper
from pincite.answering.limits import Run
from pincite.answering.question.roles import as_read
from pincite.answering.score.clauses import Consultation, Read, find
from pincite.domain.reviews import Column
from pincite.matter.values import READERS
from pincite.review.trained import Weighing

_CLAUSES_SCORED = 36
_CLAUSES_READ = 4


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
    best, silent = paper.clauses.index(consultation.best.clause), 1 - sum(consultation.shares)
    if column.type == "yes_no":
        right = consultation.chance("verdict")
        if consultation.verdict:
            return Weighing(right, min(silent, 1 - right), (best,), "Yes")
        return Weighing(0.0, max(silent, right), (best,), "Yes", best if right > silent else None)
    value = value_in(column, consultation.best)
    return Weighing(consultation.chance("span") if value else 0.0, silent, (best,), value)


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
