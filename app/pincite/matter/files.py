"""One run's reading of a matter. Every page comes through the gate, once."""

from collections.abc import Iterable, Sequence
from datetime import date
from functools import cached_property
from typing import NamedTuple

from msgspec.structs import replace

from pincite.domain.answers import Citation
from pincite.domain.documents import Page
from pincite.domain.library import Denial, Document
from pincite.domain.rights import REDACTED
from pincite.gate.task import Task
from pincite.gate.tools import Tools
from pincite.gate.tools.scope import beyond_scope
from pincite.matter.in_force import InForce
from pincite.matter.instructions import Instruction, read_instructions
from pincite.matter.links import Drafts, Link, Links, is_amendment
from pincite.matter.structure import Paragraph, split_paragraphs
from pincite.matter.values import dates_in

_OPENING, _LONGEST_UNQUOTED = 1800, 12
NOT_QUOTABLE = "The policy does not let you quote it; see the page cited."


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
            return Links(list(self.documents.values()), self._opening)
        with beyond_scope(self._task):
            return Links(self._tools.documents(), self._opening)

    @cached_property
    def drafts(self) -> Drafts:
        return Drafts(self.documents.values())

    def find(self, name: str) -> Document:
        return self.documents[self._tools.full_name(name)]

    def pages(self, document: Document) -> list[Page]:
        """Those that the user may read."""
        if document.name not in self._pages:
            with beyond_scope(self._task):
                read = self._tools.read(document.name)
            self._pages[document.name] = [] if isinstance(read, Denial) else read
        return self._pages[document.name]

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

    def contract(self, agreement: Document, as_of: date, *, with_outside: bool = False) -> Contract:
        instructions: list[Instruction] = []
        amendments, outside = [], []
        warnings = [f"{d.name} restates {agreement.name}, and replaces it." for d in self._links.restating(agreement)]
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
                read = read_instructions(amendment.name, self.pages(amendment), self._made(amendment, agreement))
                instructions += read if is_certain else [one._replace(action="unclear") for one in read if one.target]
        return Contract(
            agreement, InForce(self.paragraphs(agreement), instructions, as_of), amendments, outside, warnings
        )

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
        return " ".join(page.text for page in self.pages(document)[:2])[:_OPENING]

    def _made(self, amendment: Document, agreement: Document) -> date | None:
        """Its card has the first date in it, which may be the agreement's."""
        if amendment.card.period_end not in (None, agreement.card.period_end):
            return amendment.card.period_end
        days = (date.fromisoformat(value.text) for value in dates_in(self._opening(amendment)) if value.text)
        return next((day for day in days if day != agreement.card.period_end), amendment.card.period_end)
