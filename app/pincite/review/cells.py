"""Fill one cell from one document. What is not clear is unsure, never a guess."""

from msgspec.structs import replace

from pincite.answering.model_calls import Model
from pincite.answering.snippets import Snippet
from pincite.answering.spans import grounded
from pincite.domain.reviews import ReviewCell, Status
from pincite.domain.text import shorten, squeeze
from pincite.retrieval.names import Directory
from pincite.retrieval.question import parse_question
from pincite.review.clauses import Brief, Clauses
from pincite.review.contract_dates import find_date, role_of
from pincite.review.values import READERS

READING_VERSION = 1
"""Raise this when cells would come out differently, so that saved ones are redone."""

# Thresholds on the model's log-odds; docs/review.md says how they were set.
_YES, _NO = 0.0, -2.0
_STATES_IT, _MAY_STATE_IT = -1.5, -3.0
_CERTAIN = 2.0
_CLAUSES_READ, _VALUES_READ = 3, 2
_WORTH_READING = 0.7
_NEAR_THE_BEST = 0.75


class CellReader:
    def __init__(self, clauses: Clauses, brief: Brief, model: Model) -> None:
        self._clauses, self._brief, self._model = clauses, brief, model
        self._question = brief.column.question

    def read(self) -> ReviewCell:
        kind = self._brief.column.type
        if kind == "yes_no":
            return self._yes_or_no()
        if kind == "date" and (role := role_of(self._question)):
            dated = find_date(self._clauses.all, role)
            if dated is None:
                return self._cell("not_found", searched="The preamble, the signatures and every date in the text.")
            if dated.value is None:
                return replace(self._cell("unsure", dated.clause), note="Its day and month could be either way round.")
            return replace(self._cell("found", dated.clause, dated.value), note=dated.note)
        return self._value()

    def _shortlist(self, count: int) -> list[Snippet]:
        reader = READERS.get(self._brief.column.type)
        ranked = self._clauses.ranked(self._brief, lambda clause: not reader or bool(reader(squeeze(clause.text))))
        return [c for c in ranked[:count] if c.score >= max(_WORTH_READING, _NEAR_THE_BEST * ranked[0].score)]

    def _yes_or_no(self) -> ReviewCell:
        margins: list[tuple[float, Snippet]] = []
        for clause in self._shortlist(_CLAUSES_READ):
            margins.append((self._model.weigh_clause(self._question, squeeze(clause.for_model)), clause))
            if margins[-1][0] > _CERTAIN:
                break
        margin, best = max(margins, key=lambda pair: pair[0], default=(_NO, None))
        if margin <= _NO:
            return self._not_found("No")
        return self._cell("found", best, "Yes") if margin > _YES else self._cell("unsure", best)

    def _value(self) -> ReviewCell:
        doubtful = None
        for clause in self._shortlist(_VALUES_READ):
            margin = self._model.screen(self._question, clause.in_context)
            if margin > _STATES_IT and (value := self._value_in(clause)):
                return self._cell("found", clause, value)
            doubtful = doubtful or (clause if margin > _MAY_STATE_IT else None)
        return self._cell("unsure", doubtful) if doubtful else self._not_found()

    def _value_in(self, clause: Snippet) -> str | None:
        """The model only points; the value is parsed from the clause's own words."""
        reader, text = READERS.get(self._brief.column.type), squeeze(clause.for_model)
        stated = {value.text for value in reader(text)} if reader else set()
        if len(stated) == 1 and self._brief.column.type != "duration":
            return stated.pop()
        span = self._model.extract(self._question, [text])
        if span is None or not grounded(span, [clause], parse_question(self._question, Directory(()))):
            return None
        if reader is None:
            return span.rstrip(".").removeprefix("the ")
        return next((value.text for value in reader(span) if value.text in stated), None)

    def _not_found(self, value: str | None = None) -> ReviewCell:
        sample = shorten(self._brief.sample, 160)
        searched = f"{len(self._clauses.all)} clauses, for the question and for wording like: {sample}"
        return self._cell("not_found", value=value, searched=searched)

    def _cell(
        self, status: Status, clause: Snippet | None = None, value: str | None = None, searched: str = ""
    ) -> ReviewCell:
        present = {"found": True, "not_found": False}.get(status)
        citations = (clause.citation(),) if clause else ()
        return ReviewCell(
            self._clauses.document.name, self._brief.column.name, status, present, value, citations, searched
        )
