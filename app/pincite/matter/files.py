"""One run's reading of a matter. Every page comes through the gate, once."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from functools import cached_property
from typing import NamedTuple

from msgspec.structs import replace

from pincite.domain.answers import Citation
from pincite.domain.dates import dates_in
from pincite.domain.documents import Page
from pincite.domain.library import Denial, Document
from pincite.domain.matter import NOT_QUOTABLE, Ruling
from pincite.domain.rights import REDACTED
from pincite.gate.task import Task
from pincite.gate.tools import Tools
from pincite.gate.tools.changes import decide_on, decisions_on
from pincite.gate.tools.scope import beyond_scope
from pincite.matter.amending.binding import unbound
from pincite.matter.amending.instruction import Instruction
from pincite.matter.amending.reading import read_instructions
from pincite.matter.amending.timing import day_made
from pincite.matter.in_force import InForce
from pincite.matter.links import Drafts, Link, Links, is_amendment
from pincite.matter.structure import Paragraph, split_paragraphs

_OPENING = 4000
_LONGEST_UNQUOTED = 12
_ID_LENGTH = 6


class Contract(NamedTuple):
    document: Document
    text: InForce
    amendments: list[Document]
    """Those in scope that could be read."""
    outside: list[Document]
    """Those that the scope leaves out."""
    warnings: list[str]


class Files:
    def __init__(self, task: Task, documents: Sequence[Document] | None = None) -> None:
        """`documents` are those in scope, if they have been listed already."""
        self._task, self._tools = task, Tools(task)
        self.documents = {d.name: d for d in (self._tools.documents() if documents is None else documents)}
        self._pages: dict[str, list[Page]] = {}
        self._quotable: dict[tuple[str, int], bool] = {}

    @cached_property
    def _links(self) -> Links:
        """Among all that the user may know of. An amendment counts even when the scope leaves it out."""
        if not self._task.scope:
            return Links(list(self.documents.values()), self._opening, self.in_turn)
        with beyond_scope(self._task):
            return Links(self._tools.documents(), self._opening, self.in_turn)

    @cached_property
    def drafts(self) -> Drafts:
        return Drafts(self.documents.values())

    def find(self, name: str) -> Document:
        return self.documents[self._tools.full_name(name)]

    def in_turn(self, documents: Iterable[Document]) -> Iterator[Document]:
        """For a loop that reads each, so that the store fetches many at once."""
        return self._tools.in_turn(documents)

    def pages(self, document: Document) -> list[Page]:
        """Those that the user may read."""
        if document.name not in self._pages:
            with beyond_scope(self._task):
                read = self._tools.read(document.name)
            self._pages[document.name] = [] if isinstance(read, Denial) else read
        return self._pages[document.name]

    @property
    def pages_read(self) -> list[tuple[str, Page]]:
        return [(name, page) for name, pages in self._pages.items() for page in pages]

    def forget(self) -> None:
        self._pages.clear()

    def unreadable(self) -> list[str]:
        return [
            f"{failure.document} could not be read: {failure.reason}." for failure in self._tools.unreadable_files()
        ]

    def closed(self, document: Document) -> Denial | None:
        numbers = {page.number for page in self.pages(document)}
        first = next((number for number in range(1, document.pages + 1) if number not in numbers), None)
        return Denial("read", document.name, first if numbers else None) if first else None

    def is_redacted(self, document: Document) -> bool:
        return any(REDACTED in page.text for page in self.pages(document))

    def paragraphs(self, document: Document) -> list[Paragraph]:
        return split_paragraphs(document.name, self.pages(document))

    def links(self, agreement: Document) -> list[Link]:
        return self._links.to(agreement) if agreement.card.kind == "contract" else []

    def agreement_of(self, document: Document) -> Document:
        """The agreement in scope that it amends, or else itself."""
        agreements = self._links.of(document)[0] if is_amendment(document) else []
        return next((agreement for agreement in agreements[::-1] if agreement.name in self.documents), document)

    def restatements(self, agreement: Document) -> list[Document]:
        """The latest first."""
        later = (d for d in self._links.restating(agreement) if not agreement.card.amends)
        return sorted(later, key=lambda document: document.card.period_end or date.min, reverse=True)

    def strays(self, agreement: Document) -> list[Document]:
        return self._links.strays(agreement)

    def annexes(self, agreement: Document) -> list[Document]:
        return self._links.annexes(agreement)

    def contract(self, agreement: Document, as_of: date, *, with_outside: bool = False) -> Contract:
        instructions: list[Instruction] = []
        amendments, outside = [], []
        warnings = [f"{d.name} restates {agreement.name}, and replaces it." for d in self._links.restating(agreement)]
        own, *bound = unbound(self.pages(agreement))
        for pages in bound:
            read = _instructions(agreement, pages, agreement)
            if any(one.effective for one in read):
                instructions += read
            else:
                instructions += _doubted(read, "It is bound in without a date, as a form would be.")
        for amendment, is_certain in self.links(agreement):
            if denial := self.closed(amendment):
                warnings.append(f"{amendment.name} may change {agreement.name}. {denial}")
            elif not is_certain:
                warnings.append(
                    f"{amendment.name} may amend {agreement.name}, but that is not certain, "
                    f"so it was not applied. `pincite link` settles it."
                )
            is_inside = amendment.name in self.documents
            if not is_inside:
                outside.append(amendment)
            if self.pages(amendment) and (is_inside or with_outside):
                amendments.append(amendment)
                parts = unbound(self.pages(amendment))
                read = [one for pages in parts for one in _instructions(amendment, pages, agreement)]
                instructions += read if is_certain else _doubted(read, "It may belong to another agreement.")
                if not read:
                    warnings.append(f"No change was recognised in {amendment.name}. Read it too.")
        with beyond_scope(self._task):
            decisions = decisions_on(self._task, agreement, {one.id: one.citations[0].document for one in instructions})
        text = InForce(split_paragraphs(agreement.name, own), instructions, as_of, decisions)
        return Contract(agreement, text, amendments, outside, warnings)

    def decide(self, agreement: Document, one: Instruction, ruling: Ruling, clause: str, text: str | None) -> None:
        decide_on(self._task, agreement, one.citations[0].document, one.id, ruling, clause, text)

    def may_quote(self, name: str, page: int) -> bool:
        if (name, page) not in self._quotable:
            with beyond_scope(self._task):
                self._quotable[name, page] = self._tools.may_quote(name, page)
        return self._quotable[name, page]

    def shown(self, citations: Iterable[Citation]) -> tuple[Citation, ...]:
        return tuple(c if self.may_quote(c.document, c.page) else replace(c, quote=None) for c in citations)

    def extract(self, text: str, citations: Iterable[Citation]) -> str:
        """A long extract is a quotation by another name."""
        is_free = len(text.split()) <= _LONGEST_UNQUOTED or all(self.may_quote(c.document, c.page) for c in citations)
        return text if is_free else NOT_QUOTABLE

    def _opening(self, document: Document) -> str:
        return " ".join(page.text for page in self.pages(document)[:4])[:_OPENING]


def _instructions(source: Document, pages: Sequence[Page], agreement: Document) -> list[Instruction]:
    texts = [block.text for page in pages for block in page.blocks]
    made = day_made(texts, agreement.card.period_end)
    day = source.card.period_end
    if source != agreement and day and day not in (found.day for found in dates_in(" ".join(texts))):
        made = day  # A person has put it on the card.
    read = read_instructions(source.name, pages, made, agreement.card.title)
    ids = (hashlib.sha256(f"{source.sha256} {one.place}".encode()).hexdigest()[:_ID_LENGTH] for one in read)
    return [one._replace(id=own) for one, own in zip(read, ids, strict=True)]


def _doubted(instructions: Iterable[Instruction], doubt: str) -> list[Instruction]:
    return [one._replace(doubt=doubt) for one in instructions]
