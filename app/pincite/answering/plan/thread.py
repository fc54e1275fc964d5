"""A thread of questions. A follow-up that only swaps a period, a company or an exact name is completed by code."""

import re
from collections.abc import Iterable, Sequence
from itertools import pairwise

from pincite.answering.plan.formula import Expression
from pincite.answering.plan.rules import JOINTS
from pincite.answering.plan.types import PlanError
from pincite.answering.plan.written import read_formula
from pincite.domain.answers import Answer, Turn
from pincite.domain.library import Document
from pincite.domain.text import listed, squeeze
from pincite.retrieval.glossary import Glossary
from pincite.retrieval.names import Directory
from pincite.retrieval.periods import periods_in
from pincite.retrieval.question import Question, Span, without
from pincite.retrieval.terms import STOPWORDS, terms, words

_JOINTS = JOINTS | {"about", "how", "it", "its", "their", "then"}
_TURNS_KEPT = 6
_POSSESSIVE = re.compile(r"['’]s?$")
_EARLIER = re.compile(r"\b(?:(?:previous|prior|preceding) year|(?:a )?year (?:before|earlier)(?: that)?)\b", re.I)
_LATER = re.compile(r"\b(?:(?:next|following) year|(?:a )?year (?:after|later)(?: that)?)\b", re.I)
_YEAR = re.compile(r"(?<!\d)(?:19|20)\d\d(?!\d)|(?<=FY)\d\d(?!\d)", re.I)
_UP_TO = re.compile(r" ?(?:-|–|to|through) ?")
_NAME = re.compile(r"(?:[A-Z\d][\w&.'’-]* ?)+")


class Thread:
    """What the earlier turns offer. Their text is never trusted: cited pages are read again through the gate."""

    def __init__(self, earlier: Sequence[Answer], documents: Iterable[Document]) -> None:
        visible = {document.name for document in documents}
        self._answers = [answer for answer in earlier if answer.outcome != "cancelled"][-_TURNS_KEPT:]
        self._cited = [[c for c in answer.citations if c.document in visible] for answer in self._answers]
        turns = [answer.turn or Turn(answer.question) for answer in self._answers]
        self.question = turns[-1].question if turns else ""
        self.parties = turns[-1].parties if turns else ()
        self.documents = [citation.document for cited in self._cited[-1:] for citation in cited]
        self._formula = turns[-1].formula if turns and turns[-1].is_figure else ""
        # A formula that came to nothing is only of use to the very next question.
        kept = (
            turn for turn, a in zip(turns, self._answers, strict=True) if a.outcome == "answered" or turn is turns[-1]
        )
        self.results = [formula for turn in kept if (formula := _formula(turn))]
        self.rows = {
            phrase: answer.citations[mark - 1]
            for answer, turn in zip(self._answers, turns, strict=True)
            for phrase, mark in turn.rows
            if turn.parties == self.parties and 0 < mark <= len(answer.citations)
        }

    def for_other_years(self, whole: str) -> str | None:
        """The last formula, if the question differs from the last one in its years alone."""
        old, new = (re.findall(r"\b\d{4}\b", text) for text in (self.question, whole))
        if not (self._formula and old) or _YEAR.sub("", whole) != _YEAR.sub("", self.question):
            return None
        years = dict(zip(old, new, strict=False))
        if not set(re.findall(r"\b\d{4}\b", self._formula)) <= set(years):
            return None
        return re.sub(r"\b\d{4}\b", lambda year: years[year[0]], self._formula)

    def in_other_units(self, question: Question) -> str | None:
        """The last formula, if the question names a scale and nothing else."""
        is_bare = question.scale and not question.periods and not terms(question.topic)
        return self._formula if is_bare else None

    def pages(self, *, all_turns: bool) -> dict[str, tuple[int, ...]]:
        cited = [citation for cited in self._cited[0 if all_turns else -1 :] for citation in cited]
        names = dict.fromkeys(citation.document for citation in cited)
        return {name: tuple(sorted({c.page for c in cited if c.document == name})) for name in names}


def _formula(turn: Turn) -> Expression | None:
    try:
        return read_formula(turn.formula, {}) if turn.formula else None
    except PlanError:
        return None


class _Parts:
    """The companies and periods of a question, as written."""

    def __init__(self, text: str, directory: Directory) -> None:
        self.text = text
        self.company_spans = sorted(
            (m.start, m.start + len(_POSSESSIVE.sub("", text[m.start : m.end]))) for m in directory.mentions(text)
        )
        self.period_spans = [(period.start, period.end) for period in periods_in(text)]
        self.companies = [text[start:end] for start, end in self.company_spans]
        self.periods = [text[start:end] for start, end in self.period_spans]
        self.rest = re.sub(r"(?:^| )['’]s?(?=\W|$)", "", without(text, self.company_spans + self.period_spans))

    @property
    def as_ranges(self) -> list[str]:
        """The periods, with the two ends of a run kept together."""
        if len(self.periods) != 2:
            return self.periods
        (start, first_end), (last_start, end) = self.period_spans
        return [self.text[start:end]] if _UP_TO.fullmatch(self.text[first_end:last_start]) else self.periods


def completed(text: str, previous: str, documents: Iterable[Document], glossary: Glossary) -> str | None:
    """The whole question, if code can account for every word of the follow-up."""
    directory = Directory(documents)
    before, now = _Parts(squeeze(previous), directory), _Parts(squeeze(text), directory)
    periods, rest = now.periods, now.rest
    if before.periods and (relative := _EARLIER.search(rest) or _LATER.search(rest)):
        step = -1 if relative.re is _EARLIER else 1
        periods = [_YEAR.sub(lambda year: f"{int(year[0]) + step:02}", period) for period in before.periods]
        rest = without(rest, [relative.span()])
    topic, companies = _trimmed(rest), now.companies
    if before.companies and not companies and _NAME.fullmatch(topic) and not glossary.named(topic):
        # A company that the library lacks must be declined, not answered for the previous one.
        return _substituted(before, [topic], periods)
    if not topic:
        return _substituted(before, companies, periods) if companies or periods else None
    if set(terms(topic)) < set(terms(_trimmed(before.rest))) and not companies:
        return None  # It may be short for the earlier figure.
    if not glossary.named(topic) or (companies and periods) or set(words(topic)) & STOPWORDS - _JOINTS:
        return None
    companies, periods = companies or before.companies, periods or before.as_ranges
    owner, when = f"{listed(companies)}'s " * bool(companies), f" in {listed(periods)}" * bool(periods)
    return f"What {'was' if periods else 'is'} {owner}{topic}{when}?" if owner or when else None


def _trimmed(text: str) -> str:
    """Without the small words at either end."""
    parts = re.sub(r"[?!]|[.,]$", " ", text).split()
    kept = [index for index, part in enumerate(parts) if not _JOINTS.issuperset(words(part))]
    return " ".join(parts[kept[0] : kept[-1] + 1]) if kept else ""


def _substituted(before: _Parts, companies: list[str], periods: list[str]) -> str:
    if len(periods) == 1 < len(before.periods) and _YEAR.fullmatch(periods[0]):
        periods = _moved_to(int(periods[0]), before.periods) or periods
    elif len(periods) == 1 == len(before.periods) and _YEAR.search(before.periods[0]):
        if _YEAR.fullmatch(periods[0]):
            periods = [_YEAR.sub(periods[0], before.periods[0])]
        elif not re.search(r"\d\d", periods[0]):
            periods = [f"{periods[0]} {_YEAR.findall(before.periods[0])[-1]}"]
    text = before.text
    edits = _edits(before.company_spans, companies) + _edits(before.period_spans, periods)
    for (start, end), new in sorted(edits, reverse=True):
        text = text[:start] + new + text[end:]
    if companies and not before.companies:
        text = _extended(text, f"for {listed(companies)}")
    return _extended(text, f"in {listed(periods)}") if periods and not before.periods else text


def _moved_to(year: int, periods: list[str]) -> list[str]:
    """A comparison keeps its length: "from 2018 to 2019", then "and 2017?", is from 2016 to 2017."""
    years = [int(found) for period in periods for found in _YEAR.findall(period) if len(found) == 4]
    if len(years) != len(periods):
        return []
    return [_YEAR.sub(str(old + year - max(years)), period) for old, period in zip(years, periods, strict=True)]


def _edits(spans: Sequence[Span], new: list[str]) -> list[tuple[Span, str]]:
    if not spans or not new:
        return []
    if len(spans) == len(new):
        return list(zip(spans, new, strict=True))
    joined_by_a_word = all(b[0] - a[1] <= len("'s and ") for a, b in pairwise(spans))
    if joined_by_a_word:
        return [((spans[0][0], spans[-1][1]), listed(new))]
    return [(span, listed(new)) for span in spans]


def _extended(question: str, phrase: str) -> str:
    asked, mark, instructions = question.partition("?")
    return f"{asked.rstrip(' .')} {phrase}{mark or '?'}{instructions}"
