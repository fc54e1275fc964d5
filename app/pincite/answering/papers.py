"""Show the text engine each paper as it reads for this question, and cite what it concludes to the pages as written.

A contract reads as amended, of several drafts only one is read, and an email is its own new words.
"""

import re
from calendar import monthrange
from collections.abc import Iterable, Sequence
from datetime import date
from functools import cached_property

from msgspec.structs import replace

from pincite.answering.chat.calls import Model
from pincite.answering.evidence.released import Evidence
from pincite.answering.limits import Run
from pincite.domain.answers import Citation
from pincite.domain.documents import Block, Page
from pincite.domain.library import Document
from pincite.domain.periods import Period
from pincite.domain.text import listed
from pincite.matter.counting import written
from pincite.matter.files import Contract, Files
from pincite.matter.links import version_in
from pincite.matter.messages import Message, distinct, is_email, split_messages
from pincite.retrieval.periods import periods_in
from pincite.retrieval.question import Question, without
from pincite.retrieval.terms import terms

_SURE = 0.9
_PREPOSITION = re.compile(r"(?i)(?:\b(?:back|as|at|of|in|on|during|for) )+$")


class Papers:
    def __init__(self, run: Run, evidence: Evidence, model: Model) -> None:
        self._run, self._evidence, self._model = run, evidence, model
        self._question: Question | None = None
        self._moment = ""
        self._asked_day: date | None = None
        self._contracts: dict[str, Contract] = {}
        self._emails: dict[str, list[Message]] = {}
        self._prepared: set[str] = set()
        self.notes: dict[str, str] = {}
        """What to tell the user of the way in which a document was read, if it is cited."""
        self.beyond_scope: list[Citation] = []

    @cached_property
    def files(self) -> Files:
        return Files(self._run.task, list(self._evidence.documents.values()))

    @property
    def messages(self) -> list[Message]:
        return distinct(message for messages in self._emails.values() for message in messages)

    def prepare(self, question: Question, names: Iterable[str]) -> None:
        if self._question != question:
            self._question, self._moment, self._contracts, self._prepared = question, "", {}, set()
            self._asked_day = None
            self._evidence.views.clear()
        documents = [self._evidence.documents[name] for name in names if name not in self._prepared]
        self._prepared.update(document.name for document in documents)
        for document in documents:
            if document.card.kind == "contract":
                self._prepare_contract(self.files.agreement_of(document))
        if emails := [document for document in documents if is_email(document)]:
            self._emails |= {d.name: split_messages(d.name, self.files.pages(d)) for d in emails}
            lines = [(message.document, line.citation) for message in self.messages for line in message.body]
            for name in self._emails:
                self._evidence.views[name] = [Page(1, tuple(Block(c.quote or "") for own, c in lines if own == name))]

    def undated(self, question: Question) -> Question:
        """Once a date has chosen the text, the reader would look for it there in vain."""
        if self._moment != "dated":
            return question
        spans = [(found.start, found.end) for found in periods_in(question.text)]
        text = without(question.text, [(len(_PREPOSITION.sub("", question.text[:start])), end) for start, end in spans])
        self._question = replace(question, text=text.replace(" ?", "?"), periods=())
        self._asked_day = self._asked_day or max(_last_day(period) for period in question.periods if period.year)
        return self._question

    def contract(self, agreement: Document) -> Contract:
        """On the day that the question is about, once it has been prepared."""
        if agreement.name not in self._contracts:
            self._contracts[agreement.name] = self.files.contract(agreement, date.today())
        return self._contracts[agreement.name]

    def drafts(self, document: Document) -> list[Document]:
        return self.files.drafts.of(document)

    def meant(self, question: Question, document: Document) -> Document:
        """The agreement behind an amendment, or the draft that the question means."""
        self.prepare(question, ())
        agreement = self.files.agreement_of(document)
        drafts = self.drafts(agreement)
        if len(drafts) == 1:
            return agreement
        return (named_drafts(question, drafts) or drafts[: 1 if self._when() == "originally" else None])[-1]

    def take_pages_cited(self, citations: Iterable[Citation]) -> None:
        """They were released to this run, but the final check looks for them in the evidence."""
        evidence = self._evidence
        for name, number in dict.fromkeys((c.document, c.page) for c in citations):
            if (name, number) not in evidence.pages_read:
                pages = self.files.pages(evidence.documents[name])
                evidence.take_pages(name, [page for page in pages if page.number == number])

    def _prepare_contract(self, agreement: Document) -> None:
        assert self._question
        views, drafts = self._evidence.views, self.drafts(agreement)
        if len(drafts) > 1:
            agreement = self.meant(self._question, agreement)
            others = [draft.name for draft in drafts if draft != agreement]
            views |= {name: [] for name in others}
            which = "the latest version" if agreement == drafts[-1] else "an earlier version"
            self.notes[agreement.name] = f"{agreement.name} is {which}. Not read: {listed(others)}."
            self._evidence.take_pages(agreement.name, self.files.pages(agreement))
        if agreement.name in views or not self.files.links(agreement) or not self.contract(agreement).amendments:
            return
        contract = self.contract(agreement)
        reason = f"Read {agreement.name} with {listed([d.name for d in contract.amendments])}."
        self._run.move("read", "read", reason, counts=False)
        for document in (agreement, *contract.amendments):
            self._evidence.take_pages(document.name, self.files.pages(document))
        if named := named_amendments(self._question, contract):
            views |= {d.name: [] for d in contract.amendments if d not in named}
            views[agreement.name] = self.files.pages(agreement)
            return
        if (day := self._day()) != contract.text.as_of:
            contract = self._contracts[agreement.name] = self.files.contract(agreement, day)
            when = "as first made" if day == date.min else f"as it stood on {written(day)}"
            self.notes[agreement.name] = f"{agreement.name} was read {when}."
        views[agreement.name] = contract.text.pages()
        for amendment in contract.amendments:
            pages = self.files.pages(amendment) if (amendment.card.period_end or date.min) <= day else []
            views[amendment.name] = contract.text.unspent(pages)

    def _when(self) -> str:
        assert self._question
        if not self._moment:
            is_dated = any(period.year for period in self._question.periods)
            chances = self._model.choose("when", self._question.text, ["dated"] * is_dated + ["originally", "unstated"])
            # The model is torn over plain questions, so it must be sure to overrule their plain reading.
            sure = next((moment for moment, chance in chances.items() if chance > _SURE), None)
            self._moment = sure or ("dated" if is_dated else "unstated")
        return self._moment

    def _day(self) -> date:
        assert self._question
        if self._when() == "dated":
            return self._asked_day or max(_last_day(period) for period in self._question.periods if period.year)
        return date.min if self._when() == "originally" else date.today()


def named_drafts(question: Question, drafts: Sequence[Document]) -> list[Document]:
    asked = set(version_in(question.text))
    return [draft for draft in drafts if asked & set(version_in(draft.name.rpartition("/")[2]))]


def named_amendments(question: Question, contract: Contract) -> list[Document]:
    """Those that the question calls by what sets their titles apart, such as "Second Amendment"."""
    asked, common = set(terms(question.text)), set(terms(contract.document.card.title))
    titles = {d: set(terms(d.card.title.partition(":")[0])) - common - {"no"} for d in contract.amendments}
    return [amendment for amendment, own in titles.items() if len(own) > 1 and own <= asked]


def _last_day(period: Period) -> date:
    year, month, day = period.order
    return date(year, month, min(day or 31, monthrange(year, month)[1]))
