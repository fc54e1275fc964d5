"""Readings of what changed: between two drafts, or by a contract's amendments."""

from dataclasses import dataclass

from pincite.answering.investigation import Investigation
from pincite.answering.readings.types import Reading
from pincite.answering.result.finding import Finding, Sentence, stated
from pincite.answering.result.stopping import answered, declined
from pincite.domain.library import Document
from pincite.domain.matter import Difference
from pincite.domain.text import shorten, squeeze
from pincite.matter.alignment import word_changes
from pincite.matter.comparison import compare, compared_paragraphs
from pincite.matter.files import Contract
from pincite.matter.in_force import Edit

_MOST_LISTED = 30
_LONGEST = 320


@dataclass(frozen=True)
class Differences(Reading):
    kind = "changes"
    old: Document
    new: Document

    def describe(self) -> str:
        return f"What changed from {self.old.name} to {self.new.name}"

    def run(self, investigation: Investigation) -> Finding:
        files, old, new = investigation.files, self.old, self.new
        investigation.run.move("read", "read", f"Compare {old.name} with {new.name}.", counts=False)
        if denial := files.closed(old) or files.closed(new):
            return declined(f"The two cannot be compared. {denial}")
        before, after = (compared_paragraphs(d.name, files.pages(d)) for d in (old, new))
        differences, _ = compare(before, after)
        finding, opening = answered(), f"From {old.name} to {new.name}"
        if differences:
            count = "1 change" if len(differences) == 1 else f"{len(differences)} changes"
            finding.sentences = [stated(f"{opening}, {count}:"), *map(_difference, differences[:_MOST_LISTED])]
        else:
            cited = (paragraph.citation() for paragraph in (*before[:1], *after[:1]))
            finding.sentences = [stated(f"{opening}, no change but of numbering or layout. ", *cited)]
        if len(differences) > _MOST_LISTED:
            finding.sentences.append(stated(f"These are the first {_MOST_LISTED}. `pincite compare` lists them all."))
        if files.is_redacted(old) or files.is_redacted(new):
            finding.assumptions.append("A change inside redacted text cannot be seen.")
        return finding


def _difference(one: Difference) -> Sentence:
    where = f"Clause {one.clause}" if one.clause[:1].isdigit() else one.clause
    where = "An unnumbered paragraph" if one.clause == "unnumbered" else where
    words = squeeze(one.new or one.old or "")
    if one.change == "changed":
        changes = ((how, shorten(squeeze(text), _LONGEST)) for how, text in word_changes(one.old or "", one.new or ""))
        said = f"changes: {'; '.join(f'{how} ‘{text}’' for how, text in changes if how != 'same')}."
        said = f"{said} It now reads: {words}" if len(words) <= _LONGEST else said
    else:
        said = f"is {one.change}: {shorten(words, _LONGEST)}"
    return stated(f"{where} {said} ", *one.citations[:1], *one.citations[1:][-1:], is_extract=True)


@dataclass(frozen=True)
class Amendments(Reading):
    kind = "changes"
    contract: Contract
    edits: tuple[Edit, ...]
    verdict: bool | None = None

    def describe(self) -> str:
        return f"What its amendments changed in {self.contract.document.name}"

    def run(self, investigation: Investigation) -> Finding:
        finding = answered()
        finding.verdict = self.verdict
        for edit in self.edits[:_MOST_LISTED]:
            cited = [*edit.instruction.citations[:1], *(paragraph.citation() for paragraph in edit.originals[:1])]
            finding.sentences.append(stated(f"{edit.history}. ", *cited))
            finding.quotations += edit.instruction.citations
        if len(self.edits) > _MOST_LISTED:
            finding.sentences.append(stated(f"These are the first {_MOST_LISTED} of {len(self.edits)} changes."))
        finding.quotations = list(dict.fromkeys(finding.quotations))
        finding.assumptions += self.contract.warnings
        return finding
