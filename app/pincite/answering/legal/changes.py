"""What changed: between two drafts, or by a contract's amendments."""

from collections.abc import Sequence

from pincite.answering.legal.focus import provision, ranked, the_agreement
from pincite.answering.loop.investigation import Investigation
from pincite.answering.papers import named_amendments, named_drafts
from pincite.answering.result.finding import Finding, Sentence, stated
from pincite.answering.result.stopping import answered, declined
from pincite.answering.text.sections import named_clause
from pincite.domain.library import Document
from pincite.domain.matter import Difference
from pincite.domain.text import shorten, squeeze
from pincite.matter.alignment import word_changes
from pincite.matter.comparison import compare
from pincite.matter.files import Contract
from pincite.matter.in_force import Edit
from pincite.matter.structure import address_of, references

_MOST_LISTED, _LONGEST, _NEAR = 30, 320, 0.8


def what_changed(investigation: Investigation, *, is_yes_or_no: bool) -> Finding | None:
    papers = investigation.papers
    if not (agreement := the_agreement(investigation, by_words=True)):
        return None
    if len(drafts := papers.drafts(agreement)) > 1:
        named = named_drafts(investigation.question, drafts)
        new = named[-1] if named and named[-1] != drafts[0] else drafts[-1]
        old = named[0] if named and named[0] != new else drafts[drafts.index(new) - 1]
        return _between(investigation, old, new)
    return _by_amendments(investigation, papers.contract(agreement), is_yes_or_no=is_yes_or_no)


def _between(investigation: Investigation, old: Document, new: Document) -> Finding:
    files = investigation.papers.files
    investigation.run.move("read", "read", f"Compare {old.name} with {new.name}.", counts=False)
    if denial := files.closed(old) or files.closed(new):
        return declined(f"The two cannot be compared. {denial}")
    before, after = files.paragraphs(old), files.paragraphs(new)
    differences, _ = compare(before, after)
    finding = answered()
    count = (
        f"{len(differences)} change{'s' * (len(differences) != 1)}"
        if differences
        else "no change but of numbering or layout"
    )
    openings = [] if differences else [p.citation() for p in (*before[:1], *after[:1])]
    finding.sentences = [stated(f"From {old.name} to {new.name}, {count}{':' if differences else '. '}", *openings)]
    finding.sentences += map(_difference, differences[:_MOST_LISTED])
    if len(differences) > _MOST_LISTED:
        finding.sentences.append(stated(f"These are the first {_MOST_LISTED}. `pincite compare` lists them all."))
    if files.is_redacted(old) or files.is_redacted(new):
        finding.assumptions.append("A change inside redacted text cannot be seen.")
    return finding


def _difference(one: Difference) -> Sentence:
    where = (
        "An unnumbered paragraph"
        if one.clause == "unnumbered"
        else f"{'Clause ' * one.clause[0].isdigit()}{one.clause}"
    )
    if one.change == "changed":
        words = squeeze(one.new or "")
        said = f"changes: {_in_words(one)}" + f" It now reads: {words}" * (len(words) <= _LONGEST)
    else:
        said = f"is {one.change}: {shorten(squeeze(one.new or one.old or ''), _LONGEST)}"
    return stated(f"{where} {said} ", *one.citations[:1], *one.citations[1:][-1:], is_extract=True)


def _in_words(one: Difference) -> str:
    told = (
        f"{how} ‘{shorten(squeeze(words), _LONGEST)}’"
        for how, words in word_changes(one.old or "", one.new or "")
        if how != "same"
    )
    return f"{'; '.join(told)}."


def _by_amendments(investigation: Investigation, contract: Contract, *, is_yes_or_no: bool) -> Finding | None:
    named = {document.name for document in named_amendments(investigation.question, contract)}
    edits = [edit for edit in contract.text.edits if not named or edit.document in named]
    concerned = _concerned(investigation, contract, edits)
    if not concerned:
        return None
    finding = answered()
    finding.verdict = True if is_yes_or_no and _asks_whether_changed(investigation) else None
    for edit in concerned[:_MOST_LISTED]:
        cited = [*edit.instruction.citations[:1], *(paragraph.citation() for paragraph in edit.originals[:1])]
        finding.sentences.append(stated(f"{edit.history}. ", *cited))
        finding.quotations += edit.instruction.citations
    finding.assumptions += contract.warnings
    return finding


def _asks_whether_changed(investigation: Investigation) -> bool:
    """ "Is the rent unchanged?" is the same question with the other answer."""
    return investigation.model.margin("polarity", investigation.question.text) > 0


def _concerned(investigation: Investigation, contract: Contract, edits: Sequence[Edit]) -> list[Edit]:
    """All of them, unless the question is about one clause or subject."""
    question = investigation.question.text
    if target := named_clause(question):
        address = next((address for address, _ in references(target)), None) or address_of(target)
        return [edit for edit in edits if edit.address[: len(address)] == address]
    if not edits or next(iter(investigation.model.choose("extent", question, ["one", "all"]))) == "all":
        return list(edits)
    clauses = {
        provision(investigation, c.now.citation(), c.now.words): c for c in contract.text.clauses if c.now.address
    }
    best = ranked(investigation, list(clauses))
    near = [clauses[one.provision] for one in best if one.score >= _NEAR * best[0].score]
    return [edit for edit in edits if any(edit in clause.edits for clause in near)]
