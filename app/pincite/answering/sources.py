"""Which documents may answer a question, and whether it is clear whom the question is about."""

import re
from collections.abc import Sequence

from msgspec.structs import replace

from pincite.domain.library import Document
from pincite.domain.periods import MONTH, Period
from pincite.retrieval.choice import REPORTS, choose_documents
from pincite.retrieval.glossary import Glossary
from pincite.retrieval.names import entities, party_key
from pincite.retrieval.question import Question
from pincite.retrieval.terms import STOPWORDS, terms

_CAPITALISED = re.compile(r"(?<![\w&])[A-Z][a-z]{2,}(?:[A-Z][a-z]+)*(?: [A-Z][a-z]+)*")
_UNLIKELY = 0.4
_LISTED = 12


class Sources:
    def __init__(self, question: Question, documents: Sequence[Document], glossary: Glossary) -> None:
        self.question = question
        self.documents = {document.name: document for document in documents}
        self.fits = {document.name: fit for document, fit in choose_documents(question, documents)}
        self.unknown_names = _unknown_names(question, glossary)
        likely = [self.documents[name] for name, fit in self.fits.items() if fit >= 0.9]
        self.has_statements = bool(likely) and all(document.card.kind in REPORTS for document in likely[:1])
        if not question.mentions:
            self.has_statements = bool(likely) and all(document.card.kind in REPORTS for document in likely)

    def for_period(self, party: int, period: Period) -> dict[str, float]:
        """The sources for one figure, best first.

        The report that fits the whole question leads, so that the years of a comparison come from the same columns.
        """
        question = self.question
        if len(question.mentions) > 1:
            question = replace(question, mentions=question.mentions[party : party + 1])
        documents = list(self.documents.values())
        overall = dict(choose_documents(question, documents))
        own = dict(choose_documents(replace(question, periods=(period,)), documents)) if period.year else overall
        leader = max(overall, key=lambda document: overall[document], default=None)
        fits = {d.name: 1.01 if d is leader and fit >= _UNLIKELY else fit for d, fit in own.items()}
        return {name: min(1.0, fits[name]) for name in sorted(fits, key=lambda name: -fits[name])}

    def covers(self, period: Period) -> bool:
        """Whether any of the named company's reports is near enough to speak of a period."""
        cards = [self.documents[name].card for name in self.fits]
        if period.year is None or any(card.kind not in REPORTS or card.fiscal_year is None for card in cards):
            return True
        return any(-1 <= (card.fiscal_year or 0) - period.year <= 4 for card in cards)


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


def same_matter(first: Document, second: Document) -> bool:
    """Whether two documents speak for the same company or contract, as far as their cards tell."""
    parties = [{party_key(party) for party in document.card.parties} for document in (first, second)]
    if "contract" in (first.card.kind, second.card.kind):
        shared = len(parties[0] & parties[1])
        amends = first.card.amends or second.card.amends
        return (
            first.name == second.name
            or (amends and shared >= max(1, min(2, *map(len, parties))))
            or (first.card.kind != second.card.kind and (shared > 0 or not all(parties)))
        )
    return not all(parties) or len(entities([first, second])) == 1


def rivals(documents: Sequence[Document]) -> list[Document]:
    """One document for each different company or contract among them."""
    distinct: list[Document] = []
    for document in documents:
        if not any(same_matter(document, other) for other in distinct):
            distinct.append(document)
    return distinct


def which_one(documents: Sequence[Document]) -> str:
    names = [
        f"{document.card.title} ({document.name})"
        if document.card.kind not in REPORTS
        else "".join(document.card.parties) or document.name
        for document in documents
    ]
    more = f"; and {len(names) - _LISTED} more" if len(names) > _LISTED else ""
    return f"The question could mean any of these: {'; '.join(names[:_LISTED])}{more}. Name one, or narrow the scope."
