"""Readings that a paper gives by its structure: a numbered clause whole, a party's duties, or a summary."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise

from pincite.answering.evidence.clauses import Clause, split_clauses
from pincite.answering.evidence.papers import Paper, plain_paper
from pincite.answering.investigation import Investigation
from pincite.answering.readings.sources import with_history
from pincite.answering.readings.types import Reading
from pincite.answering.result.finding import Finding, stated
from pincite.answering.result.stopping import answered, declined
from pincite.domain.errors import NotFoundError
from pincite.domain.library import Denial, Document, Location
from pincite.domain.text import sentences, shorten, squeeze
from pincite.matter.structure import Paragraph, address_of, clause_at, references, with_items
from pincite.retrieval.terms import terms

_MOST_PARAGRAPHS = 80
_MOST_DUTIES = 40
_MOST_PAGES = 10
_MOST_PARTS = 8
_LONGEST_LINE = 420
_SHORTEST_LINE = 60
_NAMED = r"[A-Z][\w&-]*(?:\.\w+)*"
_BOUND = re.compile(
    rf"(?:^|[.,;:] |\bthen )(?:[Tt]he )?((?:[Ee]ach|[Nn]either) [Pp]arty|{_NAMED}(?: {_NAMED}){{0,2}})"
    r"(?: hereby| also| further)? (?:shall|must|will|agrees|undertakes|covenants|is responsible)\b"
    r"(?! (?:not )?(?:be (?:entitled|liable|deemed)|have (?:the|no) (?:right|liability|obligation)|mean))"
)


def _set_out(investigation: Investigation, paper: Paper, paragraphs: Sequence[Paragraph], opening: str) -> Finding:
    """Word for word. Amended paragraphs stand on no page, so they are set out in the answer itself."""
    finding, histories = answered(), paper.history(paragraphs)
    if any(history.is_rewritten for history in histories):
        finding.sentences = [stated(f"{opening}, as amended:")]
        finding.sentences += [stated(f"{squeeze(h.shown)} ", *h.citations(), is_extract=True) for h in histories]
    else:
        finding.sentences, finding.quotations = [stated(f"{opening}:")], [p.citation() for p in paragraphs]
    return with_history(finding, investigation, paper, paragraphs)


def _locate(investigation: Investigation, document: Document, target: str) -> Location | None:
    investigation.run.move("locate", "navigate", f"Find {target} of {document.name}.", counts=False)
    try:
        location = investigation.run.tools.navigate(document.name, target)
    except NotFoundError:
        return None
    return None if isinstance(location, Denial) else location


def _section(investigation: Investigation, location: Location) -> list[Paragraph]:
    """From its heading to the next of its rank."""
    name, numbers = location.document, range(location.page, location.last_page + 1)[:_MOST_PAGES]
    pages = investigation.read(name, numbers, reason=f"Read from page {location.page} of {name}.")
    paragraphs = list(plain_paper(investigation.documents[name], pages).paragraphs)
    overview = investigation.open(name, reason=f"See how {name} is laid out.")
    outline = overview.contents.outline if overview else ()
    level = next((entry.level for entry in outline if entry.title == location.title), 0)
    closing = {entry.title for entry in outline if entry.level <= level and entry.title != location.title}
    start = next((at for at, p in enumerate(paragraphs) if location.title[:40].rstrip(" …") in squeeze(p.text)), 0)
    end = next((at for at, p in enumerate(paragraphs) if at > start and squeeze(p.text) in closing), None)
    return paragraphs[start:end]


@dataclass(frozen=True)
class NumberedClause(Reading):
    kind = "clause"
    paper: Paper
    target: str

    def describe(self) -> str:
        return f"The text of {self.target} of {self.paper.document.name}"

    def run(self, investigation: Investigation) -> Finding:
        paper, name = self.paper, self.paper.document.name
        address = next((address for address, _ in references(self.target)), None) or address_of(self.target)
        found = [paper.paragraphs[at] for at in clause_at(paper.paragraphs, address)] if paper.contract else []
        if not found and (location := _locate(investigation, paper.document, self.target)):
            found = _section(investigation, location)
        if not found:
            return declined(f"I looked for {self.target} in {name} and did not find it.", settled=True)
        opening = f"{self.target[0].upper()}{self.target[1:]} of {name} reads"
        finding = _set_out(investigation, paper, found[:_MOST_PARAGRAPHS], opening)
        finding.assumptions += [f"It goes on from page {p.page}." for p in found[_MOST_PARAGRAPHS:][:1]]
        return finding


def parties_bound(paper: Paper) -> list[str]:
    """As the paper calls them, the most often bound first."""
    bound = Counter(name for paragraph in paper.paragraphs for name in _BOUND.findall(paragraph.words))
    return [name for name, _ in bound.most_common() if not name.lower().endswith((" party", "agreement"))]


@dataclass(frozen=True)
class Duties(Reading):
    kind = "duties"
    paper: Paper
    party: str

    def describe(self) -> str:
        return f"The obligations of {self.party} under {self.paper.document.name}"

    def run(self, investigation: Investigation) -> Finding:
        paper, paragraphs = self.paper, self.paper.paragraphs
        binding = (
            at
            for at, paragraph in enumerate(paragraphs)
            if any(name == self.party or name.lower().endswith(" party") for name in _BOUND.findall(paragraph.words))
            and not any(history.deletion for history in paper.history([paragraph]))
        )
        found = list(dict.fromkeys(paragraphs[at] for start in binding for at in with_items(paragraphs, start)))
        opening = f"These paragraphs of {paper.document.name} bind {self.party}"
        finding = _set_out(investigation, paper, found[:_MOST_DUTIES], opening)
        finding.assumptions.append(
            f"These say that {self.party} shall, must or agrees to. A duty worded in another way is not listed."
        )
        if rest := found[_MOST_DUTIES:]:
            finding.sentences.append(stated(f"{len(rest)} more follow, from page {rest[0].page}."))
        return finding


@dataclass(frozen=True)
class Summary(Reading):
    """In the paper's own words, which a paraphrase could get wrong."""

    kind = "summary"
    paper: Paper
    target: str = ""

    def describe(self) -> str:
        return f"A summary of {' of '.join(filter(None, [self.target, self.paper.document.name]))}"

    def run(self, investigation: Investigation) -> Finding:
        document = self.paper.document
        overview = investigation.open(document.name, reason=f"See how {document.name} is laid out.")
        outline = overview.contents.outline if overview else ()
        asked = set(terms(investigation.question.topic)) - set(terms(f"{document.card.title} {document.card.kind}"))
        own = {e.title: {t for t in terms(e.title) if not t[0].isdigit()} - {"item", "note"} for e in outline}
        target = self.target or max((title for title in own if own[title] and own[title] <= asked), key=len, default="")
        # A contract's captions are everyday words, such as "Term".
        target = self.target if self.paper.contract else target
        if target and (location := _locate(investigation, document, target)):
            return self._of_parts(split_clauses(_section(investigation, location)))
        if len({paragraph.page for paragraph in self.paper.paragraphs}) < document.pages and outline:
            top = [entry.page for entry in outline if entry.level == min(other.level for other in outline)]
            lengths = dict(zip(top, (end - start for start, end in pairwise([*top, document.pages])), strict=True))
            longest = sorted(sorted(lengths, key=lambda page: -lengths[page])[:_MOST_PARTS])
            pages = investigation.read(document.name, longest, reason=f"Read the main parts of {document.name}.")
            return self._of_parts(plain_paper(document, pages).clauses)
        return self._of_parts(self.paper.clauses)

    def _of_parts(self, clauses: Iterable[Clause]) -> Finding:
        prose = [clause for clause in clauses if not clause.parts[-1].block.table]
        parts = [list(own) for _, own in groupby(prose, lambda clause: clause.caption)]
        parts = parts if len(parts) > 1 else [[clause] for clause in prose]
        longest = sorted(parts, key=lambda own: -sum(len(clause.words) for clause in own))[:_MOST_PARTS]
        finding = answered()
        for own in (own for own in parts if own in longest):
            lines = ((p, line) for clause in own for p in clause.parts for line in sentences(p.text, _LONGEST_LINE))
            if opening := next(((p, line) for p, line in lines if len(line) >= _SHORTEST_LINE), None):
                cited = opening[0].citation(opening[1])
                finding.sentences.append(stated(f"{squeeze(opening[1])} ", cited, is_extract=True))
        if not finding.sentences:
            return declined(f"{self.paper.document.name} has no running text to sum up there.", settled=True)
        finding.assumptions.append("Each line is the opening sentence of one part.")
        if titles := [shorten(own[0].caption, 40) for own in parts if own not in longest and own[0].caption]:
            finding.assumptions.append(f"Not covered: {shorten('; '.join(dict.fromkeys(titles)), 300)}.")
        return finding
