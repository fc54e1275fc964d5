"""Which documents may answer a question, and whether it is clear whom the question is about."""

import re
from collections.abc import Collection, Sequence

from msgspec.structs import replace

from pincite.answering.precedence import rivals, same_matter
from pincite.answering.result.finding import Finding
from pincite.answering.result.stopping import declined
from pincite.domain.answers import Choice
from pincite.domain.dates import MONTH
from pincite.domain.library import Document
from pincite.domain.periods import Period
from pincite.retrieval.choice import REPORTS, choose_documents
from pincite.retrieval.glossary import Glossary
from pincite.retrieval.question import Question
from pincite.retrieval.terms import STOPWORDS, terms

_CAPITALISED = re.compile(r"(?<![\w&])[A-Z][a-z]{2,}(?:[A-Z][a-z]+)*(?: [A-Z][a-z]+)*")
_UNLIKELY, _ASIDE = 0.4, 0.6
_LISTED = 12
AS_GOOD_A_FIT = 0.97
"""A contract that fits this nearly as well as the best one is meant as much."""


class Sources:
    def __init__(
        self, question: Question, documents: Sequence[Document], glossary: Glossary, kept: Collection[str] = ()
    ) -> None:
        """`kept` are the documents of the turn that the question follows."""
        self.question = question
        self.documents = {document.name: document for document in documents}
        self.as_of = Period()
        self._kept = [self.documents[name] for name in kept if name in self.documents]
        self.fits = self._fits(question)
        self.unknown_names = _unknown_names(question, glossary)
        likely = [self.documents[name] for name, fit in self.fits.items() if fit >= 0.9]
        deciding = likely[:1] if question.mentions else likely
        self.are_reports = bool(likely) and all(document.card.kind in REPORTS for document in deciding)
        named = (document for mention in question.mentions for document in mention.documents)
        self.has_statements = self.are_reports or any(document.card.kind in REPORTS for document in named)

    def _fits(self, question: Question) -> dict[str, float]:
        fits = dict(choose_documents(question, list(self.documents.values())))
        if on_topic := [d for d in fits if any(d == kept or _belongs(d, kept) for kept in self._kept)]:
            fits = {d: fit if d in on_topic else fit * _ASIDE for d, fit in fits.items()}
        best = max(fits.values(), default=1.0)
        return {d.name: fits[d] / best for d in sorted(fits, key=lambda document: -fits[document])}

    @property
    def companies(self) -> list[Document]:
        """A report of each company that the question could be about."""
        likely = (self.documents[name] for name, fit in self.fits.items() if not self._kept or fit > _ASIDE)
        return rivals([document for document in likely if document.card.kind in REPORTS and document.card.parties])

    def for_period(self, party: int, period: Period) -> dict[str, float]:
        """The sources for one figure, best first.

        The report that fits the whole question leads, so that the years of a comparison come from the same columns.
        """
        question = self.question
        if len(question.mentions) > 1:
            question = replace(question, mentions=question.mentions[party : party + 1])
        overall = self._for_figures(replace(question, periods=(self.as_of,)) if self.as_of else question)
        cards = [self.documents[name].card for name in overall]
        is_ahead = all(card.kind in REPORTS and (card.fiscal_year or 9999) + 1 < (period.year or 0) for card in cards)
        if self.as_of or is_ahead:
            # An older report's schedule for the same year is out of date.
            return {name: fit for name, fit in overall.items() if fit > 0.995}
        own = self._for_figures(replace(question, periods=(period,))) if period.year else overall
        leader = next(iter(overall), None)
        fits = {name: 1.01 if name == leader and fit >= _UNLIKELY else fit for name, fit in own.items()}
        return {name: min(1.0, fits[name]) for name in sorted(fits, key=lambda name: -fits[name])}

    def _for_figures(self, question: Question) -> dict[str, float]:
        """A company's figures are in its accounts sooner than in its contracts."""
        fits = self._fits(question)
        if not self.has_statements:
            return fits
        fits |= {name: fit * _ASIDE for name, fit in fits.items() if self.documents[name].card.kind == "contract"}
        best = max(fits.values(), default=1.0)
        return {name: fits[name] / best for name in sorted(fits, key=lambda name: -fits[name])}

    def covers(self, party: int, period: Period) -> bool:
        """Whether any of a company's reports is near enough to have a statement or a summary for a period."""
        cards = [self.documents[name].card for name in self.for_period(party, period)]
        if period.year is None or any(card.kind not in REPORTS or card.fiscal_year is None for card in cards):
            return True
        ends = [max(card.fiscal_year or 0, card.period_end.year if card.period_end else 0) for card in cards]
        return any(0 <= end - period.year <= 5 for end in ends)


def _belongs(document: Document, kept: Document) -> bool:
    return (document.card.kind == "contract") == (kept.card.kind == "contract") and same_matter(document, kept)


def _unknown_names(question: Question, glossary: Glossary) -> list[str]:
    """Proper names that are no party in the library. Evidence that does not mention them is about something else."""
    names = []
    for found in _CAPITALISED.finditer(question.topic):
        parts = [word for word in found[0].split() if word.lower() not in STOPWORDS]
        is_possessive = question.topic[found.end() : found.end() + 2] in ("'s", "’s")
        name = " ".join(parts)
        is_vocabulary = all(entry for _, _, entry in glossary.scan(terms(name))) or re.fullmatch(MONTH, name, re.I)
        starts_sentence = found.start() == 0 or question.topic[: found.start()].rstrip().endswith((".", "?", ":"))
        if name and not is_vocabulary and (is_possessive or not starts_sentence):
            names.append(name)
    return names


def which_one(candidates: Sequence[Document], documents: Collection[Document]) -> Finding:
    """Ask the user to pick a company or a contract."""
    choices = [
        Choice(_label(one), tuple(d.name for d in documents if d == one or (d.card.parties and _belongs(d, one))))
        for one in candidates[:_LISTED]
    ]
    more = f"; and {len(candidates) - _LISTED} more" if len(candidates) > _LISTED else ""
    listing = "; ".join(choice.label for choice in choices)
    gap = f"The question could mean any of these: {listing}{more}. Name one, or narrow the scope."
    finding = declined(gap, reason="The question is ambiguous.", settled=True)
    finding.choices = choices
    return finding


def _label(document: Document) -> str:
    card = document.card
    return "".join(card.parties) or document.name if card.kind in REPORTS else f"{card.title} ({document.name})"
