"""Readings of one clause: its verdict, the words that answer, the whole of it, or a date counted from it."""

import re
from abc import abstractmethod
from dataclasses import dataclass, field
from datetime import date, timedelta

from msgspec.structs import replace

from pincite.answering.evidence.clauses import Clause
from pincite.answering.evidence.papers import Paper
from pincite.answering.investigation import Investigation
from pincite.answering.readings.quantities import quantity_in
from pincite.answering.readings.sources import quotable, rest_on
from pincite.answering.readings.types import Reading
from pincite.answering.result.finding import Finding, stated
from pincite.answering.result.stopping import answered
from pincite.domain.answers import Citation
from pincite.domain.matter import KeyDate
from pincite.domain.text import squeeze
from pincite.matter.counting import Direction, Period, count, written
from pincite.matter.key_dates import CURRENT_END, END, Calendar
from pincite.matter.structure import Paragraph, named

_QUOTED_WHOLE = 450
_RUNS_UP_TO = re.compile(r"(?i)[^.;]{0,60}?\b(?:before|prior to|in advance of|preceding)\b")


@dataclass(frozen=True)
class ClauseReading(Reading):
    paper: Paper
    clause: Clause

    @property
    def place(self) -> str:
        where = named(self.clause.address) or f"page {self.clause.parts[0].page}"
        return f"{where} of {self.clause.document}"

    def closest(self, investigation: Investigation) -> list[Citation]:
        edits = (edit for history in self.paper.history(self.clause.whole) for edit in history.edits)
        unapplied = (c for edit in edits if edit.status == "not applied" for c in edit.instruction.citations)
        return [*self.paper.citations(self.clause, self.clause.whole), *unapplied]

    def run(self, investigation: Investigation) -> Finding:
        finding = answered()
        deletions = [history.deletion for history in self.paper.history(self.clause.whole)]
        if deletions and (deletion := deletions[-1]):
            finding.sentences = [stated(f"{deletion.history}. ", *self.paper.citations(self.clause))]
            return rest_on(finding, investigation, self.paper, self.clause)
        self._state(finding, investigation)
        return rest_on(finding, investigation, self.paper, self.clause, self._quoted())

    @abstractmethod
    def _state(self, finding: Finding, investigation: Investigation) -> None: ...

    def _quoted(self) -> tuple[Paragraph, ...]:
        """An item of a list comes with its lead-in."""
        clause = self.clause
        return (*clause.whole[:1], *clause.parts) if clause.whole[0][:3] != clause.parts[0][:3] else clause.parts


@dataclass(frozen=True)
class Verdict(ClauseReading):
    kind = "verdict"
    is_yes: bool
    also: tuple[Clause, ...] = ()
    """Other clauses that it may rest on."""

    def describe(self) -> str:
        return f"Yes or No, by {self.place}"

    def _state(self, finding: Finding, investigation: Investigation) -> None:
        finding.verdict = self.is_yes

    def run(self, investigation: Investigation) -> Finding:
        finding = super().run(investigation)
        others = (citation for clause in self.also for citation in quotable(self.paper.citations(clause)))
        finding.quotations = list(dict.fromkeys([*finding.quotations, *others]))
        return finding


@dataclass(frozen=True)
class Span(ClauseReading):
    kind = "span"
    words: str
    by_way_of: Clause | None = field(default=None, kw_only=True)
    """The clause that refers to this one."""

    def describe(self) -> str:
        return f"The words that answer, from {self.place}"

    def _state(self, finding: Finding, investigation: Investigation) -> None:
        cited = self.paper.citations(self.clause, self._quoted())
        finding.sentences = [stated(f"{self.words[:1].upper()}{self.words[1:]}. ", *cited, is_extract=True)]
        finding.value, finding.unit = quantity_in(self.words, investigation.question.scale)

    def run(self, investigation: Investigation) -> Finding:
        finding = super().run(investigation)
        return rest_on(finding, investigation, self.paper, self.by_way_of) if self.by_way_of else finding

    def _quoted(self) -> tuple[Paragraph, ...]:
        """Of a long paragraph, from the sentence that answers onwards, since exceptions follow their rule."""
        parts = super()._quoted()
        if len(self.clause.words) > _QUOTED_WHOLE and len(self.clause.whole) == 1:
            sentences = [sentence for part in parts for sentence in part.sentences()]
            start = next((at for at, one in enumerate(sentences) if self.words in squeeze(one.text)), 0)
            return tuple(sentences[start:]) if start else parts
        return parts


@dataclass(frozen=True)
class Excerpt(Span):
    """The clause is sure, but not which of its words answer, so they are not singled out."""

    kind = "passage"

    def describe(self) -> str:
        return f"What {self.place} says"

    def _state(self, finding: Finding, investigation: Investigation) -> None:
        _as_amended(finding, self, investigation)


@dataclass(frozen=True)
class Provision(ClauseReading):
    """A list, a reason or a procedure is given in the paper's own words, which a paraphrase could get wrong."""

    kind = "passage"

    def describe(self) -> str:
        return f"The whole of {self.place}"

    def _state(self, finding: Finding, investigation: Investigation) -> None:
        _as_amended(finding, self, investigation)

    def _quoted(self) -> tuple[Paragraph, ...]:
        """A long list is read in parts, and given whole."""
        clauses = self.paper.clauses
        start = clauses.index(self.clause)
        if len(self.clause.whole) == 1 or self.clause.parts[0].block.table:
            return super()._quoted()
        rest = [other for other in clauses[max(0, start - 3) : start + 4] if other.whole[0] in self.clause.whole]
        return tuple(dict.fromkeys(paragraph for clause in rest for paragraph in clause.whole))


def _as_amended(finding: Finding, reading: ClauseReading, investigation: Investigation) -> None:
    """Rewritten words stand on no page to be quoted from."""
    histories = reading.paper.history(reading.clause.whole)
    if any(history.is_rewritten for history in histories):
        words = squeeze(" ".join(history.shown for history in histories))
        finding.sentences = [stated(f"As amended: {words} ", *reading.closest(investigation), is_extract=True)]


@dataclass(frozen=True)
class Deadline(Span):
    """The reader finds the period. Code counts it, and shows the working."""

    kind = "deadline"
    period: Period
    start: KeyDate
    direction: Direction

    def describe(self) -> str:
        return f"A date counted by {self.place}"

    def _state(self, finding: Finding, investigation: Investigation) -> None:
        start, country = self.start, investigation.run.resources.settings.firm.country
        if start.what == CURRENT_END and self.paper.contract and self._count(start.date, country) < date.today():
            following = Calendar(self.paper.contract).term_ending(start.date + timedelta(1))
            working = (
                f"For the current term the day was {written(self._count(start.date, country))}. {following.working}"
            )
            start = replace(following, what="the end of the next term", working=working)
        day, conventions = count(start.date, self.period, self.direction, country)
        since = ", ".join(dict.fromkeys([start.what, written(start.date)]))
        cited = dict.fromkeys([*self.paper.citations(self.clause, self._quoted()), *start.citations])
        finding.sentences = [stated(f"{written(day)}: that is {self.period} {self.direction} {since}. ", *cited)]
        finding.assumptions += [*filter(None, [start.doubt, start.working]), *conventions]
        finding.assumptions.append("If it is a notice, check the notices clause for when one counts as received.")

    def _count(self, start: date, country: str) -> date:
        return count(start, self.period, self.direction, country).day


def direction_of(clause: Clause, period: str) -> Direction:
    onwards = clause.words[max(0, clause.words.find(period)) :]
    return "before" if _RUNS_UP_TO.match(onwards) else "after"


@dataclass(frozen=True)
class Expiry(ClauseReading):
    kind = "expiry"
    calendar: Calendar

    def describe(self) -> str:
        return f"The end of the term, by {self.place}"

    def _state(self, finding: Finding, investigation: Investigation) -> None:
        end, renewal = self.calendar.anchors[END], self.calendar.renewal
        term = "The initial term" if renewal else "The term"
        finding.sentences = [stated(f"{term} ends on {written(end.date)}. ", *end.citations)]
        finding.assumptions += filter(None, [end.doubt, end.working])
        if renewal:
            current = self.calendar.anchors.get(CURRENT_END)
            since = f", so unless it was ended, the current term ends on {written(current.date)}" if current else ""
            finding.sentences.append(stated(f"It renews for {renewal[0]} at a time{since}. ", *renewal[1].citations))
