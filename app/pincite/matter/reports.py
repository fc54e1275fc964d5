"""What the commands and the tools report of a matter, with no quotation that the policy forbids."""

from collections import Counter
from datetime import date

from msgspec.structs import replace

from pincite.domain.errors import NotFoundError, UsageError
from pincite.domain.library import Denial
from pincite.domain.matter import AmendedContract, Amendment, Comparison, KeyDates, Ruling, Timeline
from pincite.matter import comparison
from pincite.matter.chronology import chronology
from pincite.matter.comparison import compared_paragraphs
from pincite.matter.files import Files
from pincite.matter.key_dates import Calendar
from pincite.matter.links import is_amendment
from pincite.matter.structure import address_named, definition_of, label


def amendments(files: Files, document: str, as_of: date | None) -> AmendedContract | Denial:
    agreement = files.agreement_of(files.find(document))
    if not files.pages(agreement):
        return Denial("read", agreement.name)
    contract = files.contract(agreement, as_of or date.today())
    copy = list(contract.text.conformed())
    changes = []
    for edit in contract.text.edits:
        one, decision = edit.instruction, edit.decision
        cited = (*one.citations, *(paragraph.citation() for paragraph in edit.originals))
        old, new = (files.extract(words, cited) or None for words in (edit.old, edit.new))
        if decision and decision.text:
            decision = replace(decision, text=files.extract(decision.text, cited))
        shown_at = tuple(at for at, shown in enumerate(copy) if any(own is edit for own in shown.edits))
        change = Amendment(edit.clause, edit.kind, edit.status, one.effective, old, new, files.shown(cited), one.id)
        words = files.extract(one.text, one.citations)
        changes.append(replace(change, words=words, reason=edit.reason, decision=decision, paragraphs=shown_at))
    left = Counter(edit.document for edit in contract.text.edits if edit.status == "not applied")
    beside = Counter(edit.document for edit in contract.text.edits if edit.status == "beside the clause")
    warnings = [
        *contract.warnings,
        *(
            f"{d.name} is linked to no agreement. If it amends this one, `pincite link` says so."
            for d in files.strays(agreement)
        ),
        *(f"Not applied, and shown in square brackets: {n} of the changes made by {name}." for name, n in left.items()),
        *(
            f"{name} has terms that replace no words and may still override some: {n}, in square brackets."
            for name, n in beside.items()
        ),
        *map(str, filter(None, [files.closed(agreement)])),
    ]
    sources = [*(amendment.name for amendment in contract.amendments), *(e.document for e in contract.text.edits)]
    return AmendedContract(
        agreement.name,
        contract.text.as_of,
        tuple(dict.fromkeys(sources)),
        tuple(changes),
        tuple(files.extract(shown.text, shown.citations) for shown in copy),
        tuple(warnings),
        tuple(shown.kind for shown in copy),
        tuple(annex.name for annex in files.annexes(agreement)),
    )


def decide_change(
    files: Files, document: str, change: str, ruling: Ruling, clause: str, text: str | None
) -> AmendedContract | Denial:
    agreement = files.agreement_of(files.find(document))
    if not files.pages(agreement):
        return Denial("read", agreement.name)
    in_force = files.contract(agreement, date.max).text
    edit = next((edit for edit in in_force.edits if edit.instruction.id == change), None)
    if edit is None:
        raise NotFoundError(f"{agreement.name} has no change {change}. `pincite amendments` shows each one's id.")
    if (ruling == "corrected") != (text is not None):
        raise UsageError("A correction, and nothing else, needs the text of the clause.")
    if ruling == "corrected":
        clause = clause.strip() or edit.term or label(edit.address)
        is_term = definition_of(in_force.paragraphs, clause.strip('"“”'))
        if not (address_named(clause) or is_term or (text and not clause)):
            raise UsageError(f"{clause!r} is neither a clause's number, such as 8.2(c), nor a defined term.")
    elif ruling == "accepted" and edit.status == "not applied" and not edit.fits and not edit.decision:
        raise UsageError(f"That change has no reading to accept, so correct it instead. {edit.reason}")
    files.decide(agreement, edit.instruction, ruling, clause, text)
    return amendments(files, agreement.name, None)


def compare(files: Files, old: str, new: str) -> Comparison | Denial:
    """Both must be open in full, or a closed page would pass for a deleted one."""
    first, second = files.find(old), files.find(new)
    if denial := files.closed(first) or files.closed(second):
        return denial
    if empty := next((d for d in (first, second) if not files.paragraphs(d)), None):
        raise UsageError(f"{empty.name} has no text to compare.")
    differences, redline = comparison.compare(*(compared_paragraphs(d.name, files.pages(d)) for d in (first, second)))
    shown = (
        replace(
            one,
            old=one.old and files.extract(one.old, one.citations),
            new=one.new and files.extract(one.new, one.citations),
            citations=files.shown(one.citations),
            matters=tuple(files.extract(matter, one.citations) for matter in one.matters),
        )
        for one in differences
    )
    is_quotable = all(files.may_quote(d.name, page.number) for d in (first, second) for page in files.pages(d))
    warnings = [
        f"{d.name} has redacted text, in which a change cannot be seen."
        for d in (first, second)
        if files.is_redacted(d)
    ]
    warnings += [
        f"{d.name} was read by OCR, so a change may be a misreading."
        for d in (first, second)
        if any(p.ocr for p in files.pages(d))
    ]
    return Comparison(first.name, second.name, tuple(shown), tuple(redline) if is_quotable else (), tuple(warnings))


def timeline(files: Files, about: str) -> Timeline:
    found = chronology(files, about)
    entries = (
        replace(e, what=files.extract(e.what, e.citations), citations=files.shown(e.citations)) for e in found.entries
    )
    return Timeline(tuple(entries), (*found.warnings, *files.unreadable()))


def key_dates(files: Files, country: str) -> KeyDates:
    contracts = [d for d in files.documents.values() if d.card.kind == "contract" and not is_amendment(d)]
    dates, register, warnings = [], [], files.unreadable()
    for agreement in files.in_turn(d for d in contracts if d == files.drafts.of(d)[-1]):
        contract = files.contract(agreement, date.today(), with_outside=True)
        calendar = Calendar(contract, country)
        found, entry = calendar.key_dates(), calendar.entry()
        following = entry.next and replace(entry.next, citations=files.shown(entry.next.citations))
        clause = entry.clause and files.extract(entry.clause, entry.citations)
        register.append(replace(entry, next=following, clause=clause, citations=files.shown(entry.citations)))
        dates += [replace(one, citations=files.shown(one.citations)) for one in found]
        warnings += [*contract.warnings, *map(str, filter(None, [files.closed(agreement)]))]
        warnings += [
            f"{e.history}, which these dates do not allow for."
            for e in contract.text.edits
            if e.status in ("not applied", "not yet in force")
        ]
        if not (found or entry.citations):
            warnings.append(f"No key date was recognised in {agreement.name}.")
    register.sort(key=lambda entry: entry.next.date if entry.next else date.max)
    return KeyDates(tuple(sorted(dates, key=lambda one: one.date)), tuple(dict.fromkeys(warnings)), tuple(register))
