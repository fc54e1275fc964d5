"""Find the papers that a question is about, and open each as it is meant: amended, dated, or in one draft."""

import math
from collections import Counter
from collections.abc import Sequence
from datetime import date
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from pincite.answering.evidence.papers import Paper, contract_paper, correspondence, plain_paper
from pincite.answering.investigation import Investigation
from pincite.answering.question.kinds import likeliest
from pincite.answering.question.references import last_day_named, named_drafts
from pincite.answering.score.documents import DOCUMENT_FINDER, Candidate, label_terms, log_odds
from pincite.domain.documents import Page
from pincite.domain.library import Document
from pincite.domain.text import listed, unaccented
from pincite.inference.encoder import softmax
from pincite.matter.counting import written
from pincite.matter.messages import is_email
from pincite.readers.formats import is_spreadsheet
from pincite.retrieval.choice import REPORTS
from pincite.retrieval.terms import terms

_CANDIDATES = 8
_BY_LABEL = 4
_READ_WHOLE = 40
_PAGES_OF_A_LONG_ONE = {"fast": 10, "deep": 24}
_MOST_EMAILS = 300
# A report of the wrong year or company has much the same words, so its card counts for more.
_FIT_WEIGHT = 8
_UNFITTING = 0.3
# One row of these would pass for a total.
_OF_ROWS = ("ledger", "budget")


class Library:
    """The papers of one question."""

    def __init__(self, investigation: Investigation) -> None:
        self.investigation, self._files = investigation, investigation.files
        self._papers: dict[tuple[str, str], Paper] = {}

    @cached_property
    def chances(self) -> dict[Document, float]:
        """That each is the one meant, the likeliest first. An agreement stands for its amendments and drafts."""
        families = self._families
        chances = softmax(self.odds(self.investigation.question.text))[:-1] if families else np.ones(0)
        if self.investigation.is_narrowed and families:
            chances /= chances.sum()
        return dict(sorted(zip(families, chances.tolist(), strict=True), key=lambda pair: -pair[1]))

    def odds(self, question: str) -> NDArray[np.float64]:
        """For each candidate, and last for none of them."""
        investigation = self.investigation
        investigation.run.relies_on(DOCUMENT_FINDER)
        fits = [investigation.sources.get(d.name, _UNFITTING) if d.card.kind in REPORTS else 1 for d in self._families]
        return np.asarray(log_odds(question, self._candidates) + _FIT_WEIGHT * np.log(np.maximum([*fits, 1], 0.05)))

    def named(self, most: int) -> list[Document]:
        """For a question about several: each in turn is the likeliest once the words for the others are taken out."""
        families = list(self._families)
        if self.investigation.is_narrowed and len(families) <= most:
            return families
        words, chosen = self.investigation.question.text.split(), list[int]()
        while len(chosen) < min(most, len(families)):
            odds = self.odds(" ".join(words))
            odds[[*chosen, -1]] = -math.inf
            best = int(odds.argmax())
            gains = [odds[best] - self.odds(" ".join(words[:at] + words[at + 1 :]))[best] for at in range(len(words))]
            rest = " ".join(words)
            is_mentioned = not set(terms(unaccented(rest))).isdisjoint(set().union(*label_terms(families[best])))
            if (chosen and not is_mentioned) or (len(chosen) > 1 and families[best] not in self.called_by_name(rest)):
                break
            chosen.append(best)
            words = [word for word, gain in zip(words, gains, strict=True) if gain < 0.2 * max(gains)]
        return [families[at] for at in chosen]

    def called_by_name(self, question: str) -> list[Document]:
        """The contracts that have one of its proper names to themselves, in their file name or among their parties."""
        asked = set(terms(unaccented(" ".join(word for word in question.split() if word[0].isupper()))))
        contracts = (document for document in self._families if document.card.kind == "contract")
        shared = {d: asked & label_terms(d)[0].union(terms(unaccented(" ".join(d.card.parties)))) for d in contracts}
        holders = Counter(term for own in shared.values() for term in own)
        return [document for document, own in shared.items() if any(holders[term] == 1 for term in own)]

    def without_others(self, paper: Paper, among: Sequence[Paper]) -> str:
        """The question without the words that name the other papers."""
        labels = {one: set().union(*label_terms(one.document), *map(terms, one.roles)) for one in among}
        foreign = set().union(*labels.values()) - labels[paper] - {t for clause in paper.clauses for t in clause.terms}
        return " ".join(word for word in self.investigation.question.text.split() if foreign.isdisjoint(terms(word)))

    def family(self, document: Document) -> list[Document]:
        return self._families[document]

    def paper(self, document: Document) -> Paper:
        key = document.name, "" if self._is_read_whole(document) else self.investigation.lanes.lane
        if key not in self._papers:
            self._papers[key] = self._open(document)
        return self._papers[key]

    @cached_property
    def _families(self) -> dict[Document, list[Document]]:
        families: dict[Document, list[Document]] = {}
        for document in self._shortlist():
            is_contract = document.card.kind == "contract"
            head = self._files.drafts.of(self._files.agreement_of(document))[-1] if is_contract else document
            head = next(filter(is_email, families), head) if is_email(document) else head
            if head in families or len(families) < _CANDIDATES:
                families[head] = list(dict.fromkeys([*families.get(head, [head]), document]))
        return families

    @cached_property
    def _candidates(self) -> list[Candidate]:
        in_thread = set(self.investigation.thread.documents)
        return [
            Candidate(family, "\n".join(map(self._text, family)), any(d.name in in_thread for d in family))
            for family in self._families.values()
        ]

    def _shortlist(self) -> list[Document]:
        investigation, documents = self.investigation, self.investigation.documents
        asked = set(terms(unaccented(investigation.question.text)))
        shared = {name: asked & set().union(*label_terms(document)) for name, document in documents.items()}
        counts = Counter(term for own in shared.values() for term in own)
        weights = {name: sum(1 / counts[term] for term in own) for name, own in shared.items() if own}
        names = [
            *investigation.thread.documents,
            *list(investigation.sources)[: _BY_LABEL if investigation.question.mentions else 0],
            *sorted(weights, key=lambda name: -weights[name])[:_BY_LABEL],
            *(hit.document for hit in investigation.hits),
            *self._unlabelled(),
            *list(investigation.sources)[:_CANDIDATES],
        ]
        found = (documents[name] for name in dict.fromkeys(names))
        return [d for d in found if not is_spreadsheet(d.name) or (d.pages == 1 and d.card.kind not in _OF_ROWS)]

    def _unlabelled(self) -> list[str]:
        """A letter or an email may speak of a party that its card does not name."""
        investigation = self.investigation
        others = (d for name, d in investigation.documents.items() if name not in investigation.sources)
        within = {d.name: 1 for d in others if d.card.kind not in (*REPORTS, "contract") and not is_spreadsheet(d.name)}
        reason = "Look in the papers that are not filed under that name."
        hits = (
            investigation.search(investigation.question.text, within, reason=reason, limit=_BY_LABEL) if within else []
        )
        return [hit.document for hit in hits]

    def _text(self, document: Document) -> str:
        if self._is_read_whole(document):
            return "\n".join(page.text for page in self._files.pages(document))
        return "\n".join(hit.excerpt for hit in self.investigation.hits if hit.document == document.name)

    def _is_read_whole(self, document: Document) -> bool:
        return document.card.kind == "contract" or document.pages <= _READ_WHOLE

    def _open(self, document: Document) -> Paper:
        if self.investigation.run.request.search_only:
            return plain_paper(document, self.investigation.evidence.pages_of(document.name))
        if not self._is_read_whole(document):
            return plain_paper(document, self._likely_pages(document))
        self.investigation.run.move("read", "read", f"Read {document.name} clause by clause.", counts=False)
        if is_email(document):
            return self._correspondence(self._families[document])
        if document.card.kind == "contract":
            return self._contract(document)
        return plain_paper(document, self._files.pages(document))

    def _likely_pages(self, document: Document) -> list[Page]:
        investigation, most = self.investigation, _PAGES_OF_A_LONG_ONE[self.investigation.lanes.lane]
        hits = [hit for hit in investigation.hits if hit.document == document.name]
        if investigation.is_deep or len(hits) < len(investigation.hits) / 2:
            reason = f"Find the likely pages of {document.name}."
            hits += investigation.search(investigation.question.text, {document.name: 1}, reason=reason, limit=2 * most)
        numbers = list(dict.fromkeys(hit.page for hit in hits if hit.page))[:most]
        return investigation.read(document.name, sorted(numbers), reason=f"Read the likely pages of {document.name}.")

    def _contract(self, latest: Document) -> Paper:
        investigation, drafts = self.investigation, self._files.drafts.of(latest)
        moment = likeliest(investigation.kinds.moment)
        agreement = (named_drafts(investigation.asked, drafts) or drafts[: 1 if moment == "original" else None])[-1]
        day = last_day_named(investigation.question) if moment == "dated" else None
        day = date.min if moment == "original" else day or date.today()
        paper = contract_paper(self._files.contract(agreement, day), self._files)
        if len(drafts) > 1:
            which = "the latest version" if agreement == latest else "an earlier version"
            others = listed([draft.name for draft in drafts if draft != agreement])
            paper.notes.append(f"{agreement.name} is {which}. Not read: {others}.")
        if day != date.today() and paper.contract and paper.contract.amendments:
            when = "as first made" if day == date.min else f"as it stood on {written(day)}"
            paper.notes.append(f"{agreement.name} was read {when}.")
        return paper

    def _correspondence(self, found: Sequence[Document]) -> Paper:
        """Of a large mailbox, the emails that share most people with those found, and are nearest in time."""
        people, day = {person for email in found for person in email.card.people}, found[0].card.period_end

        def distance(email: Document) -> tuple[bool, int, int]:
            days = (email.card.period_end - day).days if email.card.period_end and day else 0
            return email not in found, len(set(email.card.people) - people), abs(days)

        emails = sorted(filter(is_email, self.investigation.documents.values()), key=distance)
        paper = correspondence(emails[:_MOST_EMAILS], self._files)
        if len(emails) > _MOST_EMAILS:
            paper.notes.append(f"{len(emails) - _MOST_EMAILS} emails, the least related, were not read.")
        if closed := sum(not self._files.pages(email) for email in emails[:_MOST_EMAILS]):
            paper.notes.append(f"The policy does not let you read {closed} of the emails in scope.")
        return paper
