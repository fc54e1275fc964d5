"""Fill one cell from one document. What is not clear is unsure, never a guess."""

import re
from collections.abc import Sequence

from msgspec.structs import replace

from pincite.answering.chat.calls import ONE_LINE, Model
from pincite.answering.plan.grammar import one_of
from pincite.answering.text.clauses import Provision
from pincite.answering.text.reading import put_to_model, with_question
from pincite.answering.text.snippets import alike
from pincite.domain.answers import Citation
from pincite.domain.numbers import numbers_in
from pincite.domain.reviews import ReviewCell, Status
from pincite.domain.text import shorten
from pincite.matter.contract_dates import find_date
from pincite.matter.values import READERS
from pincite.retrieval.terms import terms
from pincite.review.clauses import Brief, Candidate, Clauses
from pincite.review.jurisdictions import jurisdiction_in

READING_VERSION = 3
"""Raise this when cells would come out differently, so that saved ones are redone."""

# Thresholds on the model's log-odds and the ranking's scores; docs/evaluation.md says how they were set.
_YES, _NO = 0.5, -1.5
_STATES_IT, _DOUBT = 0.0, 1.5
_SCORE_WEIGHT, _FULL_SCORE = 6.0, 1.5
_CLAUSES_READ, _CHARACTERS_READ, _VALUES_READ, _TRIED_ALONE = 6, 900, 2, 2
_WORTH_WEIGHING, _WORTH_READING, _ON_TOPIC = 0.55, 0.7, 0.8
_NEGATIVE = re.compile(r"(?i)\b(?:not|no|neither|nothing|never|without|prohibited)\b")
_READ_WITH_THE_BEST, _NEAR_THE_BEST, _TWIN = 0.7, 0.75, 0.85


def _earlier_twin_first(candidates: list[Candidate]) -> list[Candidate]:
    """Of two clauses that say nearly the same, the first is the agreement's own and the second an exhibit's."""
    if len(candidates) == 2 and candidates[1].score >= _TWIN * candidates[0].score:
        first, second = (candidate.provision.sentence for candidate in candidates)
        if second.passage.page < first.passage.page and alike(first, second):
            return candidates[::-1]
    return candidates


def _read_together(ranked: Sequence[Candidate]) -> list[Provision]:
    """The best clause, and those nearly as good that there is room for."""
    chosen = [ranked[0].provision]
    for provision, score in ranked[1:_CLAUSES_READ]:
        size = sum(len(one.for_model) for one in (*chosen, provision))
        if score >= _READ_WITH_THE_BEST * ranked[0].score and size <= _CHARACTERS_READ:
            chosen.append(provision)
    return chosen


def _paragraphs(provisions: Sequence[Provision]) -> tuple[Citation, ...]:
    citations = (citation for provision in provisions for citation in provision.in_paragraph().citations())
    return tuple({(citation.page, citation.quote): citation for citation in citations}.values())


class CellReader:
    def __init__(self, clauses: Clauses, brief: Brief, model: Model) -> None:
        self._clauses, self._brief, self._model = clauses, brief, model
        self._question = brief.column.question

    def read(self) -> ReviewCell:
        kind = self._brief.column.type
        if kind == "yes_no":
            return self._yes_or_no()
        if self._brief.role in ("made", "effective"):
            sentences = [(snippet.text, snippet.passage.page) for snippet in self._clauses.all]
            dated = find_date(sentences, "made" if self._brief.role == "made" else "effective")
            if dated is None:
                return self._cell("not_found", searched="The preamble, the signatures and every date in the text.")
            citations = (self._clauses.all[dated.position].citation(),)
            if dated.value is None:
                return replace(self._cell("unsure", citations), note="Its day and month could be either way round.")
            return replace(self._cell("found", citations, dated.value), note=dated.note)
        return self._value()

    def _yes_or_no(self) -> ReviewCell:
        ranked = self._clauses.ranked(self._brief)
        if not ranked or ranked[0].score < _WORTH_WEIGHING:
            return self._not_found("No")
        best, read = ranked[0], _read_together(ranked)
        if precedent := self._brief.precedent:
            ruled = [p for p in read if precedent.governs(p.text) or precedent.governs(p.in_paragraph().sentence.text)]
            if ruled and precedent.present:
                return self._cell("found", _paragraphs(ruled[:1]), "Yes")
            if not (read := [provision for provision in read if provision not in ruled]):
                return self._no(best)
            best = next(candidate for candidate in ranked if candidate.provision == read[0])
        # Asked only for a verdict, the model says Yes to whatever contracts usually provide.
        if self._margin("on_topic", read) + _SCORE_WEIGHT * (min(best.score, _FULL_SCORE) - 1) <= 0:
            return self._not_found("No")
        verdict = self._margin("verdict", read)
        if verdict <= _NO:
            return self._no(best)
        if verdict <= _YES:
            return self._cell("unsure", _paragraphs(read))
        return self._cell("found", _paragraphs(self._saying_yes(read)), "Yes")

    def _margin(self, prompt: str, provisions: Sequence[Provision]) -> float:
        in_order = sorted(provisions, key=self._clauses.provisions.index)
        return self._model.margin(prompt, with_question(put_to_model(in_order), self._question))

    def _saying_yes(self, read: list[Provision]) -> list[Provision]:
        """One clause if it is enough by itself, or else all that were read."""
        if _paragraphs(read) == _paragraphs(read[:1]):
            return read
        return next(([one] for one in read[:_TRIED_ALONE] if self._margin("verdict", [one]) > 0), read)

    def _no(self, best: Candidate) -> ReviewCell:
        """The model also answers No to a clause that is silent on the point, and that one must not be cited."""
        is_negative = best.score >= _ON_TOPIC and _NEGATIVE.search(best.provision.text)
        about = f'Clause: "{best.provision.for_model}"\n\nAccording to this clause: {self._question}'
        if is_negative and self._model.margin("denies_clause", about) > 0:
            return self._cell("not_found", _paragraphs([best.provision]), "No")
        return self._not_found("No")

    def _shortlist(self) -> list[Candidate]:
        reader = READERS.get(self._brief.column.type)
        ranked = self._clauses.ranked(self._brief, lambda provision: not reader or bool(reader(provision.words)))
        return [c for c in ranked[:_VALUES_READ] if c.score >= max(_WORTH_READING, _NEAR_THE_BEST * ranked[0].score)]

    def _value(self) -> ReviewCell:
        doubtful = None
        for provision, score in _earlier_twin_first(self._shortlist()):
            if (precedent := self._brief.precedent) and not precedent.present and precedent.governs(provision.text):
                continue
            margin = self._model.margin(
                "read_clause", f"Clause: {provision.for_model}\n\n{self._question} Is that stated?"
            )
            # The model takes any period of notice for the one asked about, so the words must match too.
            is_on_topic = score >= _ON_TOPIC
            if is_on_topic and margin > _STATES_IT and (value := self._value_in(provision)):
                return self._cell("found", provision.citations(), value)
            doubtful = doubtful or (provision if margin > (-_DOUBT if is_on_topic else _DOUBT) else None)
        return self._cell("unsure", doubtful.citations()) if doubtful else self._not_found()

    def _value_in(self, provision: Provision) -> str | None:
        """The model only points; the value is parsed from the clause's own words."""
        text = provision.for_model
        if reader := READERS.get(self._brief.column.type):
            stated = {text[value.start : value.end]: value.text for value in reader(text)}
            if len(set(stated.values())) == 1:
                return next(iter(stated.values()))
            return stated.get(self._quoted(text, f"root ::= {one_of(stated)}")) if stated else None
        span = self._quoted(text).strip(' ."')
        claimed, numbers = set(terms(span)) - set(terms(self._question)), numbers_in(span)
        if not (claimed or numbers) or not claimed <= set(terms(text)) or not numbers <= numbers_in(text):
            return None
        return jurisdiction_in(span) if self._brief.role == "law" else span.removeprefix("the ")

    def _quoted(self, clause: str, grammar: str = ONE_LINE) -> str:
        return self._model.write("read_clause", f"Clause: {clause}\n\n{self._question} Quote it.", 40, grammar)

    def _not_found(self, value: str | None = None) -> ReviewCell:
        # A precedent's words are another document's.
        sample = "that of a decided cell" if self._brief.precedent else shorten(self._brief.sample, 160)
        searched = f"{len(self._clauses.provisions)} clauses, for the question and for wording like: {sample}"
        return self._cell("not_found", value=value, searched=searched)

    def _cell(
        self, status: Status, citations: tuple[Citation, ...] = (), value: str | None = None, searched: str = ""
    ) -> ReviewCell:
        present = {"found": True, "not_found": False}.get(status)
        return ReviewCell(
            self._clauses.document.name, self._brief.column.name, status, present, value, citations, searched
        )
