"""A paper as it reads for a question: a contract as amended, one of several drafts, or a run of messages."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from itertools import chain, count

from pincite.answering.evidence.clauses import Clause, citations_of, split_clauses
from pincite.answering.question.roles import roles_in
from pincite.domain.answers import Citation
from pincite.domain.documents import Block, Page
from pincite.domain.library import Document
from pincite.domain.text import listed
from pincite.matter import in_force
from pincite.matter.counting import written
from pincite.matter.files import Contract, Files
from pincite.matter.messages import Message, distinct, split_messages
from pincite.matter.qualifications import exceptions_to
from pincite.matter.structure import Paragraph, clause_at, definition_of, references, split_paragraphs

_PAPERS_REMEMBERED = 32


@dataclass(eq=False)
class Paper:
    document: Document
    paragraphs: Sequence[Paragraph]
    clauses: Sequence[Clause]
    contract: Contract | None = None
    messages: dict[Clause, Message] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    """What to tell the user of the way in which it was read."""

    @cached_property
    def roles(self) -> dict[str, str]:
        return {} if self.messages else roles_in(self.paragraphs)

    def history(self, paragraphs: Iterable[Paragraph]) -> list[in_force.Clause]:
        """How each of a contract's paragraphs came to read as it does."""
        return [self._histories[paragraph] for paragraph in paragraphs if paragraph in self._histories]

    def citations(self, clause: Clause, parts: Sequence[Paragraph] = ()) -> list[Citation]:
        """Of the clause or some parts of it. Amended words stand on no page, so their sources are cited."""
        histories = self.history(clause.whole)
        if not any(history.is_rewritten for history in histories):
            return citations_of(parts or clause.parts)
        rewritten_first = sorted(histories, key=lambda history: not history.is_rewritten)
        return list(dict.fromkeys(citation for history in rewritten_first for citation in history.citations()))

    def exceptions(self, clause: Clause) -> list[Clause]:
        """The other clauses that qualify it."""
        own = [at for at, paragraph in enumerate(self.paragraphs) if paragraph in clause.whole[-1:]]
        qualifying = {self.paragraphs[other] for at in own for other in exceptions_to(self.paragraphs, at)}
        qualifying -= set(clause.whole)
        return [other for other in self.clauses if qualifying and other.whole[-1] in qualifying]

    def pointed_at(self, words: str, origin: Clause) -> list[Clause]:
        """The clauses that some words refer to by number, or that define a term which is all that they say."""
        places = [clause_at(self.paragraphs, address) for address, _ in references(words)]
        places.append(definition_of(self.paragraphs, words.rpartition("the ")[2]))
        wanted = {self.paragraphs[at] for place in places for at in place}
        return [other for other in self.clauses if wanted and other is not origin and wanted.intersection(other.whole)]

    @cached_property
    def _histories(self) -> dict[Paragraph, in_force.Clause]:
        return {clause.now: clause for clause in self.contract.text.clauses} if self.contract else {}


@lru_cache(_PAPERS_REMEMBERED)
def _clauses(paragraphs: tuple[Paragraph, ...]) -> list[Clause]:
    """Keyed by the released text itself, so that no user is handed another's view."""
    return split_clauses(paragraphs)


def plain_paper(document: Document, pages: Sequence[Page]) -> Paper:
    paragraphs = tuple(split_paragraphs(document.name, pages))
    return Paper(document, paragraphs, _clauses(paragraphs))


def contract_paper(contract: Contract, files: Files) -> Paper:
    """With whatever its amendments in force say beyond the changes that were worked in."""
    text = contract.text
    clauses = list(_clauses(tuple(text.paragraphs)))
    for amendment in contract.amendments:
        if not amendment.card.period_end or amendment.card.period_end <= text.as_of:
            clauses += plain_paper(amendment, text.unspent(files.pages(amendment))).clauses
    return Paper(contract.document, text.paragraphs, clauses, contract)


def correspondence(emails: Sequence[Document], files: Files) -> Paper:
    """Each message once, under its own sender and date, without what it quotes."""
    messages: dict[Clause, Message] = {}
    # The lines of a message are not one run of its page's blocks, so each is cited alone.
    positions = count(step=2)
    split = (split_messages(email.name, files.pages(email)) for email in files.in_turn(emails))
    for message in distinct(chain.from_iterable(split)):
        to = listed([str(person) for person in message.recipients[:2]]) or "others"
        caption = f"{message.sender} to {to}, {written(message.day) if message.day else 'undated'}"
        for cited in (line.citation for line in message.body):
            block = Block(cited.quote or "", box=cited.box)
            for clause in split_clauses([Paragraph(cited.document, cited.page, next(positions), block, block.text)]):
                messages[Clause(clause.parts, clause.whole, caption)] = message
    return Paper(emails[0], (), list(messages), messages=messages)
