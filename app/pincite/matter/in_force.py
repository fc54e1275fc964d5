"""Apply instructions to an agreement. A change is made only where it fits in exactly one way."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import date
from itertools import count, groupby
from typing import NamedTuple

from msgspec.structs import replace

from pincite.domain.answers import Citation
from pincite.domain.documents import Block, BlockKind, Page
from pincite.domain.matter import ChangeDecision, EditKind, EditStatus
from pincite.domain.text import squeeze
from pincite.matter.amending.instruction import Instruction
from pincite.matter.amending.locating import MisfitError, find_clause, place_of
from pincite.matter.amending.reading import is_formal
from pincite.matter.amending.rewriting import Rewriter, Splice
from pincite.matter.amending.stated_values import as_words
from pincite.matter.counting import written
from pincite.matter.structure import Address, Paragraph, address_named, label, named

_KINDS: dict[str, EditKind] = {
    "words": "words replaced",
    "value": "words replaced",
    "restate": "restated",
    "revise": "restated",
    "append": "added",
    "prepend": "added",
    "add": "added",
    "delete": "deleted",
    "renumber": "renumbered",
    "qualify": "qualified",
    "own term": "own terms",
    "unclear": "unclear",
}
_LONGEST_DELETED = 300


class Edit(NamedTuple):
    instruction: Instruction
    kind: EditKind
    status: EditStatus
    address: Address
    term: str
    old: str
    new: str
    originals: tuple[Paragraph, ...]
    """The agreement's own paragraphs that it concerns."""
    reason: str = ""
    """Why it was not applied."""
    decision: ChangeDecision | None = None
    fits: bool = True
    """It has a reading that could be worked in."""
    text_before: tuple[Paragraph, ...] = ()
    """The whole agreement as this change found it, kept only if it was not applied."""

    def __hash__(self) -> int:
        return hash(self.instruction.place)

    @property
    def document(self) -> str:
        return self.instruction.citations[0].document

    @property
    def clause(self) -> str:
        return " ".join(filter(None, [label(self.address), self.term and f"“{self.term}”"]))

    @property
    def subject(self) -> str:
        return f"the definition of {self.term}" if self.term else named(self.address) or "the agreement"

    @property
    def history(self) -> str:
        """Such as "Clause 8.1 was amended by X with effect from 1 May 2024"."""
        verb = {"deleted": "deleted", "restated": "replaced", "qualified": "qualified"}.get(self.kind, "amended")
        if self.instruction.action == "add" and self.status != "not applied":
            verb = "added"
        if self.subject == "the agreement" or self.status == "not applied":
            verb = "amended" if self.kind not in ("added", "own terms") else "supplemented"
        tense = "will be" if self.status == "not yet in force" else "was"
        day = f" with effect from {written(self.instruction.effective)}" if self.instruction.effective else ""
        return f"{self.subject[0].upper()}{self.subject[1:]} {tense} {verb} by {self.document}{day}"


class Clause(NamedTuple):
    """A paragraph as it reads now."""

    now: Paragraph
    originals: tuple[Paragraph, ...]
    edits: tuple[Edit, ...] = ()

    @property
    def is_rewritten(self) -> bool:
        return any(edit.status == "applied" for edit in self.edits) or not self.originals

    @property
    def deletion(self) -> Edit | None:
        applied = [edit for edit in self.edits if edit.status == "applied"]
        return applied[-1] if applied and not applied[-1].new else None

    @property
    def shown(self) -> str:
        if self.deletion:
            return f"{self.now.marker} [deleted]".strip()
        return f"[{self.edits[0].document}: {self.now.text}]" if self._is_beside else self.now.text

    @property
    def kind(self) -> BlockKind:
        """By its words more than by its type, which a reader may have misjudged."""
        now = self.now
        if self._is_beside:
            return "margin"
        if now.block.kind == "table" or " | " in now.text:
            return "table"
        is_numbered_heading = now.marker and len(now.address) == 1 and now.words == now.heading
        is_in_bold = now.block.kind == "heading" and now.block.text == now.text and not now.text.endswith(".")
        return "heading" if is_numbered_heading or is_in_bold else "paragraph"

    @property
    def _is_beside(self) -> bool:
        return not self.originals and self.edits[0].status != "applied"

    def citations(self, quote: str = "") -> list[Citation]:
        """The amendments behind these words, the latest first, then the agreement."""
        if not self.is_rewritten:
            return [self.now.citation(quote)]
        made = [edit for edit in self.edits[::-1] if edit.status == "applied"] or self.edits
        originals = self.originals or made[0].originals
        return [*(c for edit in made for c in edit.instruction.citations), *(p.citation() for p in originals[:1])]


class Shown(NamedTuple):
    """A paragraph of the conformed copy."""

    text: str
    kind: BlockKind
    edits: tuple[Edit, ...]
    citations: list[Citation]


class InForce:
    def __init__(
        self,
        paragraphs: Sequence[Paragraph],
        instructions: Iterable[Instruction],
        as_of: date,
        decisions: Mapping[str, ChangeDecision] | None = None,
    ) -> None:
        self.as_of = as_of
        self.clauses = [Clause(paragraph, (paragraph,)) for paragraph in paragraphs]
        self.edits: list[Edit] = []
        self._positions = count(-1, -1)
        for instruction in sorted(instructions, key=lambda one: one.effective or date.max):
            self._take(instruction, (decisions or {}).get(instruction.id))

    @property
    def paragraphs(self) -> list[Paragraph]:
        return [clause.now for clause in self.clauses]

    def pages(self, *, with_deleted: bool = True) -> list[Page]:
        """The text in force, in the form that a reader gives."""
        pages: dict[int, list[Block]] = {}
        kept = (clause.now for clause in self.clauses if with_deleted or not clause.deletion)
        for (page, _), group in groupby(kept, lambda p: (p.page, p.position)):
            first, *rest = group
            pages.setdefault(page, []).append(replace(first.block, text=" ".join(p.text for p in (first, *rest))))
        return [Page(number, tuple(blocks)) for number, blocks in pages.items()]

    def conformed(self) -> Iterator[Shown]:
        """The text in force. What was not worked in follows the clause that it concerns, or else the whole."""
        apart = [
            e
            for e in self.edits
            if e.status == "not applied" or (e.kind, e.status) == ("own terms", "beside the clause")
        ]
        ends = {id(edit): at for at, clause in enumerate(self.clauses) for edit in clause.edits}
        for at, clause in enumerate(self.clauses):
            made = tuple(edit for edit in clause.edits if edit.status == "applied" or not clause.originals)
            yield Shown(clause.shown, clause.kind, made, clause.citations())
            yield from _notes(edit for edit in apart if ends.get(id(edit)) == at)
        yield from _notes(edit for edit in apart if id(edit) not in ends)

    def unspent(self, amendment: Sequence[Page]) -> list[Page]:
        """An amendment without its formalities, and what has been worked in or is not yet in force."""
        kept = [
            e
            for e in self.edits
            if e.status == "not applied" or (e.kind, e.status) == ("own terms", "beside the clause")
        ]
        spent = {c.quote for e in self.edits for c in e.instruction.citations}
        spent |= {b.text for page in amendment for b in page.blocks if not b.table and is_formal(b.text)}
        spent -= {c.quote for e in kept for c in e.instruction.citations}
        return [Page(page.number, tuple(b for b in page.blocks if b.text not in spent)) for page in amendment]

    def holding(self, page: int, quote: str) -> list[int]:
        """The paragraphs that a quotation from `pages` is in, or runs over."""
        on_page = [(i, c.now.text) for i, c in enumerate(self.clauses) if c.now.page == page]
        inside = [i for i, text in on_page if quote in text][:1]
        return inside or [i for i, text in on_page if len(text) > 8 and (text[:40] in quote or text[-40:] in quote)]

    def _take(self, one: Instruction, decision: ChangeDecision | None) -> None:
        paragraphs = self.paragraphs
        one = _as_decided(as_words(one, paragraphs) if one.action == "value" else one, decision, paragraphs)
        place = place_of(one, paragraphs)
        if one.action == "qualify" and not place:
            one = one._replace(action="own term", target=(), term="")
        status, reason, splices = self._outcome(one, is_accepted=bool(decision and decision.ruling == "accepted"))
        before = [c for span in [s.place for s in splices] or [place] for c in self.clauses[span.start : span.stop]]
        after = [paragraph for splice in splices for paragraph in splice.after]
        first = next(iter([*(clause.now for clause in before), *after]), None)
        term = first.term if first and (one.term or max(len(before), len(after)) == 1) else one.term
        kind = "definition changed" if term and before and after else _KINDS[one.action]
        originals = tuple(dict.fromkeys(p for clause in before for p in clause.originals))
        old, new = ("\n".join(p.text for p in side) for side in ([c.now for c in before], after))
        address = first.address if first and (before or first.marker or not one.target) else one.target
        fits = bool(splices) or one.action in ("qualify", "own term")
        found = () if status == "applied" else tuple(paragraphs)
        edit = Edit(one, kind, status, address, term, old, new, originals, reason, decision, fits, found)
        self.edits.append(edit)
        if status == "applied":
            for splice in reversed(splices):
                self._apply(edit, splice)
            return
        # What names a clause that is not there is shown beside the nearest one above it.
        above = (find_clause(paragraphs, one.target[:depth]) for depth in range(len(one.target) - 1, 0, -1))
        place = place or (splices[0].place if splices else range(0)) or next(filter(None, above), range(0))
        self.clauses[place.start : place.stop] = [
            c._replace(edits=(*c.edits, edit)) for c in self.clauses[place.start : place.stop]
        ]
        if status == "beside the clause" and place:
            near = paragraphs[place[-1]]
            beside = Paragraph(near.document, near.page, next(self._positions), Block(one.text), one.text, "", address)
            self.clauses.insert(place.stop, Clause(beside, (), (edit,)))

    def _outcome(self, one: Instruction, *, is_accepted: bool) -> tuple[EditStatus, str, list[Splice]]:
        reason, splices = "" if is_accepted else one.doubt, []
        is_beside = one.action in ("qualify", "own term")
        if not (is_accepted or is_beside or reason) and self._may_be_renumbered(one):
            reason = "An earlier change renumbers the clauses, so it may mean another."
        if not is_beside:
            try:
                splices = Rewriter(self.paragraphs, self._positions.__next__).splices(one)
            except MisfitError as misfit:
                reason = reason or str(misfit)
        if one.effective and one.effective > self.as_of:
            return "not yet in force", "", splices
        if not one.effective and not reason and self.as_of < date.today():
            reason = "Its date is not known."
        return "not applied" if reason else "beside the clause" if is_beside else "applied", reason, splices

    def _may_be_renumbered(self, one: Instruction) -> bool:
        """Words that are found prove the place. A number alone does not."""
        unmade = (e.instruction for e in self.edits if e.kind == "renumbered" and e.status == "not applied")
        parents = [other.target[:-1] for other in unmade if other.citations[0].document != one.citations[0].document]
        return one.action != "words" and bool(one.target) and any(one.target[: len(p)] == p for p in parents)

    def _apply(self, edit: Edit, splice: Splice) -> None:
        place, after = splice
        before = self.clauses[place.start : place.stop]
        unchanged = {clause.now: clause for clause in before}
        earlier = tuple(dict.fromkeys(known for clause in before for known in clause.edits))
        originals = tuple(dict.fromkeys(p for clause in before for p in clause.originals))
        if not after:
            # Left in place, so that a question about the clause learns that it is gone.
            gone = squeeze(" ".join(clause.now.words for clause in before))[:_LONGEST_DELETED].rstrip(".;, ")
            # As one sentence, or a part of it would be read without the words that say so.
            gone = re.sub(r"\.[\"”’]? ", ", ", gone)
            text = f"{before[0].now.marker} This was deleted and no longer applies: {gone}.".strip()
            after = [before[0].now._replace(text=text, block=Block(text), position=next(self._positions))]
        self.clauses[place.start : place.stop] = [
            unchanged.get(p) or Clause(p, originals, (*earlier, edit)) for p in after
        ]


def _as_decided(one: Instruction, decision: ChangeDecision | None, paragraphs: Sequence[Paragraph]) -> Instruction:
    if not decision or decision.ruling == "accepted":
        return one
    if decision.ruling == "rejected":
        return one._replace(doubt=f"{decision.user} rejected it.")
    if decision.text is None:
        return one._replace(doubt=f"{decision.user} corrected it, in words that you may not see.")
    if decision.clause:
        target = address_named(decision.clause)
        one = one._replace(target=target, term="" if target else decision.clause.strip('"“”'), caption="")
    body = tuple(Block(line) for line in decision.text.splitlines() if line.strip())
    one = one._replace(part=None, body=body, doubt="", is_new_number=bool(one.target))
    return one._replace(action="add" if not place_of(one, paragraphs) else "restate" if body else "delete")


def _notes(edits: Iterable[Edit]) -> Iterator[Shown]:
    """One sentence may make several changes, and is shown once."""
    for (document, text, status), group in groupby(edits, lambda e: (e.document, e.instruction.text, e.status)):
        own = tuple(group)
        opening = "Not applied. " if status == "not applied" else ""
        yield Shown(f"[{opening}{document}: {text}]", "margin", own, list(own[0].instruction.citations))
