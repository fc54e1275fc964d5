"""Finish a finding that rests on a contract or an email: its true sources, its exceptions, and any warning."""

import re
from collections.abc import Callable, Iterator, Sequence

from msgspec.structs import replace

from pincite.answering.evidence.released import Evidence
from pincite.answering.legal.focus import provision
from pincite.answering.loop.investigation import Investigation
from pincite.answering.result.finding import Finding, Sentence, stated
from pincite.answering.text.reading import Reading
from pincite.answering.text.spans import stated_value
from pincite.domain.answers import Citation
from pincite.domain.text import shorten, squeeze
from pincite.matter.counting import written
from pincite.matter.files import Contract
from pincite.matter.in_force import Clause
from pincite.matter.qualifications import definitions_used, exceptions_to
from pincite.matter.structure import named
from pincite.matter.values import amounts_in, durations_in
from pincite.retrieval.choice import REPORTS

_Sources = Callable[[Citation], list[Citation]]
_MOST_ADDED, _LONGEST_ADDED, _LONGEST_WARNING, _LONGEST_WHOLE = 6, 900, 400, 500


def sourced(finding: Finding, investigation: Investigation) -> Finding:
    papers, documents = investigation.papers, investigation.evidence.documents
    if finding.is_worded:
        _recite(finding, lambda citation: [_with_paragraph(citation, investigation.evidence)])
    for name in dict.fromkeys(citation.document for citation in finding.citations):
        if documents[name].card.kind == "contract":
            _Sourcing(finding, investigation, papers.contract(documents[name])).finish()
        if name in papers.notes:
            finding.assumptions.append(papers.notes[name])
    for message in papers.messages:
        cited = (c.quote for c in finding.citations if c.document == message.document and c.quote)
        if message.is_quoted and any(quote in (line.citation.quote or "") for quote in cited for line in message.lines):
            day = f" of {written(message.day)}" if message.day else ""
            finding.assumptions.append(
                f"{message.document} only quotes this, from {message.sender.name}'s message{day}."
            )
    papers.take_pages_cited(finding.citations)
    return finding


def _recite(finding: Finding, marked: _Sources, quoted: _Sources | None = None) -> None:
    def pieces(sentence: Sentence) -> Iterator[str | Citation]:
        seen: set[Citation] = set()
        for piece in sentence.pieces:
            fresh = [] if isinstance(piece, str) else [c for c in dict.fromkeys(marked(piece)) if c not in seen]
            seen = set() if isinstance(piece, str) else seen.union(fresh)
            yield from [piece] if isinstance(piece, str) else fresh

    finding.sentences = [sentence._replace(pieces=tuple(pieces(sentence))) for sentence in finding.sentences]
    finding.quotations = list(dict.fromkeys(c for one in finding.quotations for c in (quoted or marked)(one)))


def _with_paragraph(citation: Citation, evidence: Evidence) -> Citation:
    """A decision or a rule is seldom all in one sentence. A report's paragraphs run on to other subjects."""
    if not citation.quote or evidence.documents[citation.document].card.kind in REPORTS:
        return citation
    blocks = (b for page in evidence.pages_of(citation.document) if page.number == citation.page for b in page.blocks)
    whole = next((b.text for b in blocks if citation.quote in b.text and not b.table), "")
    return replace(citation, quote=whole) if 0 < len(whole) <= _LONGEST_WHOLE else citation


class _Sourcing:
    def __init__(self, finding: Finding, investigation: Investigation, contract: Contract) -> None:
        self._finding, self._investigation, self._contract = finding, investigation, contract
        self._papers, self._question = investigation.papers, investigation.question.text
        self._name, self._clauses = contract.document.name, contract.text.clauses

    def finish(self) -> None:
        finding = self._finding
        is_answer = finding.outcome == "answered"
        touched = [index for citation in finding.citations for index in self._under(citation)]
        if is_answer and finding.is_worded and touched:
            self._say_if_deleted(next((self._clauses[i] for i in touched if self._clauses[i].deletion), None))
            self._read_again(touched)
            added = self._qualifications(touched)
            finding.quotations += [self._clauses[index].now.citation() for index in added]
            touched += added
        self._cite_as_written()
        clauses = [self._clauses[index] for index in dict.fromkeys(touched)]
        if is_answer:
            finding.sentences[:0] = [*self._outside(clauses), *self._unapplied(clauses)]
            finding.assumptions += self._contract.warnings

    def _under(self, citation: Citation) -> list[int]:
        quote = citation.quote
        if citation.document != self._name or not quote:
            return []
        as_written = (
            i for i, c in enumerate(self._clauses) for p in c.originals if p.page == citation.page and quote in p.text
        )
        return self._contract.text.holding(citation.page, quote) or list(as_written)[:1]

    def _say_if_deleted(self, clause: Clause | None) -> None:
        """The model may have worded the deleted term as if it stood."""
        if clause and clause.deletion:
            finding = self._finding
            finding.sentences = [stated(f"{clause.deletion.history}. ", *clause.citations())]
            finding.value = finding.unit = None
            finding.verdict = False if finding.verdict is False else None

    def _read_again(self, touched: Sequence[int]) -> None:
        """An exception with a period or an amount of its own may hold the figure that was asked for."""
        finding, investigation, paragraphs = self._finding, self._investigation, self._contract.text.paragraphs
        rule = paragraphs[touched[0]]
        unread = [paragraphs[index] for index in exceptions_to(paragraphs, touched[0]) if index not in touched]
        rivals = [p for p in unread if any(read(p.text) and read(rule.text) for read in (durations_in, amounts_in))]
        if finding.value is None or not rivals or len(rivals[0].text) > _LONGEST_WHOLE:
            return
        both = [provision(investigation, p.citation(), p.words) for p in (rule, rivals[0])]
        reading = Reading(investigation, both, self._question)
        text = reading.write("fact", 60)
        sentence = reading.checked(text)
        finding.sentences = [sentence or stated("The contract provides as follows.")]
        value = stated_value(text, reading.sources(text)[0].sentence, investigation.question) if sentence else None
        finding.value, finding.unit = value or (None, None)

    def _qualifications(self, touched: Sequence[int]) -> list[int]:
        paragraphs = self._contract.text.paragraphs
        said = " ".join([self._question, *(sentence.words for sentence in self._finding.sentences)])
        rule = touched[0]
        found = [*exceptions_to(paragraphs, rule), *definitions_used(paragraphs, rule, said)]
        quoted = " ".join(citation.quote or "" for citation in self._finding.quotations)
        fresh = (i for i in dict.fromkeys(found) if paragraphs[i].words not in quoted)
        added = [index for index in fresh if len(paragraphs[index].text) <= _LONGEST_ADDED][:_MOST_ADDED]
        if rule in added:
            finding = self._finding
            finding.quotations = [c for c in finding.quotations if self._under(c) != [rule]]
        return added

    def _cite_as_written(self) -> None:
        finding, before = self._finding, self._finding.citations

        def rewritten(citation: Citation) -> list[Clause]:
            """The paragraphs under a citation, if it is of words that stand on no page."""
            clauses = [self._clauses[index] for index in self._under(citation)]
            return (
                clauses if any(c.is_rewritten and _overlap(citation.quote or "", c.now.text) for c in clauses) else []
            )

        def sources(citation: Citation) -> list[Citation]:
            return [own for clause in rewritten(citation) for own in clause.citations()] or [citation]

        def quotable(citation: Citation) -> list[Citation]:
            """Of amended words the amendment is quoted, and the words that it replaced are only cited."""
            each = [clause.citations() for clause in rewritten(citation)] or [[citation]]
            return [c for found in each for c in found if c.document == found[0].document]

        _recite(finding, sources, quotable)
        behind = (c for citation in before for c in sources(citation) if [citation] != sources(citation))
        finding.background = list(dict.fromkeys([*(c for one in finding.background for c in sources(one)), *behind]))

    def _unapplied(self, clauses: Sequence[Clause]) -> Iterator[Sentence]:
        finding = self._finding
        cited = set(finding.citations)
        for edit in dict.fromkeys(edit for clause in clauses for edit in clause.edits):
            words = edit.instruction.citations
            if edit.status == "not applied" or (edit.status == "applied" and cited.isdisjoint(words)):
                how = (
                    "in a way that could not be applied with certainty" if edit.status == "not applied" else "as quoted"
                )
                yield stated(f"Warning: {edit.document} changes {edit.subject} {how}. ", *words[:1])
                finding.quotations += [c for c in words if c not in finding.quotations]
                continue
            if not any(edit.history in sentence.words for sentence in finding.sentences):
                finding.assumptions.append(f"{edit.history}.")
            if edit.status == "beside the clause":
                finding.quotations += [c for c in words if c not in finding.quotations]
        unplaced = (e.document for e in self._contract.text.edits if e.status == "not applied" and not e.originals)
        finding.assumptions += [
            f"{name} makes a change that could not be placed in {self._name}. Read it too."
            for name in dict.fromkeys(unplaced)
        ]

    def _outside(self, clauses: Sequence[Clause]) -> Iterator[Sentence]:
        contract, files = self._contract, self._papers.files
        if not contract.outside:
            return
        self._finding.assumptions += [
            f"{d.name} amends {self._name}, but is outside the scope." for d in contract.outside
        ]
        whole = files.contract(contract.document, contract.text.as_of, with_outside=True)
        originals = {paragraph for clause in clauses for paragraph in clause.originals}
        for edit in whole.text.edits[::-1]:
            is_in_force = edit.status != "not yet in force"
            if edit.document not in files.documents and is_in_force and originals.intersection(edit.originals):
                cited = edit.instruction.citations
                words = files.extract(shorten(squeeze(" ".join(c.quote or "" for c in cited)), _LONGEST_WARNING), cited)
                self._papers.beyond_scope += files.shown(cited)
                place = named(edit.address) or "this"
                yield stated(
                    f"Warning: {edit.document}, which is outside the scope, changes {place}: "
                    f"{re.sub(r'^[0-9.]+ ', '', words)}"
                )


def _overlap(quote: str, text: str) -> bool:
    return quote in text or (text[:40] in quote and text[-40:] in quote)
