"""Apply instructions to an agreement. A change is made only where it fits in exactly one way."""

import re
from collections.abc import Iterable, Sequence
from datetime import date
from itertools import count, groupby
from typing import NamedTuple

from msgspec.structs import replace

from pincite.domain.answers import Citation
from pincite.domain.documents import Block, Page
from pincite.domain.matter import EditKind, EditStatus
from pincite.domain.text import sentences, squeeze
from pincite.matter.counting import written
from pincite.matter.instructions import Instruction, is_formal
from pincite.matter.structure import (
    Address,
    Paragraph,
    clause_at,
    defined_terms,
    definition_of,
    label,
    named,
    split_paragraphs,
)
from pincite.matter.values import READERS, Value

_KINDS: dict[str, EditKind] = {
    "words": "words replaced",
    "value": "words replaced",
    "restate": "restated",
    "append": "added",
    "add": "added",
    "delete": "deleted",
    "qualify": "qualified",
    "unclear": "unclear",
}
_SETS = re.compile(r"\b(?:is|are|be|to|with|by(?<=replaced by))(?: now)?(?: the sum of)? $")
_SAME_WORDS = {"per": "a", "each": "a", "annum": "year", "annually": "year", "monthly": "month"}
_ALIKE = dict.fromkeys("'’", "['’]") | dict.fromkeys('"“”', '["“”]') | {" ": r"\s+"}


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

    @property
    def document(self) -> str:
        return self.instruction.citations[0].document

    @property
    def clause(self) -> str:
        return " ".join(filter(None, [label(self.address), f"“{self.term}”" * bool(self.term)]))

    @property
    def subject(self) -> str:
        return f"the definition of {self.term}" if self.term else named(self.address) or "the agreement"

    @property
    def history(self) -> str:
        """Such as "Clause 8.1 was amended by X with effect from 1 May 2024"."""
        verb = {"deleted": "deleted", "restated": "replaced", "qualified": "qualified"}.get(self.kind, "amended")
        verb = "added" if self.instruction.action == "add" else verb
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
        is_beside = not self.originals and self.edits[0].status != "applied"
        return f"[{self.edits[0].document}: {self.now.text}]" if is_beside else self.now.text

    def citations(self, quote: str = "") -> list[Citation]:
        """The amendments behind these words, the latest first, then the agreement."""
        if not self.is_rewritten:
            return [self.now.citation(quote)]
        made = [edit for edit in self.edits[::-1] if edit.status == "applied"] or self.edits
        originals = self.originals or made[0].originals
        return [*(c for edit in made for c in edit.instruction.citations), *(p.citation() for p in originals[:1])]


class InForce:
    def __init__(self, paragraphs: Sequence[Paragraph], instructions: Iterable[Instruction], as_of: date) -> None:
        self.as_of = as_of
        self.clauses = [Clause(paragraph, (paragraph,)) for paragraph in paragraphs]
        self.edits: list[Edit] = []
        self._positions = count(-1, -1)
        for instruction in sorted(instructions, key=lambda one: one.effective or date.max):
            self._take(instruction)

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

    def unspent(self, amendment: Sequence[Page]) -> list[Page]:
        """An amendment without its formalities, and what has been worked in or is not yet in force."""
        spent = {c.quote for e in self.edits if e.status != "not applied" for c in e.instruction.citations}
        spent |= {b.text for page in amendment for b in page.blocks if not b.table and is_formal(b.text)}
        spent -= {c.quote for e in self.edits if e.status == "not applied" for c in e.instruction.citations}
        return [Page(page.number, tuple(b for b in page.blocks if b.text not in spent)) for page in amendment]

    def holding(self, page: int, quote: str) -> list[int]:
        """The paragraphs that a quotation from `pages` is in, or runs over."""
        on_page = [(i, c.now.text) for i, c in enumerate(self.clauses) if c.now.page == page]
        inside = [i for i, text in on_page if quote in text][:1]
        return inside or [i for i, text in on_page if len(text) > 8 and (text[:40] in quote or text[-40:] in quote)]

    def _take(self, one: Instruction) -> None:
        paragraphs = self.paragraphs
        if one.action == "value":
            one = _as_words(one, paragraphs)
        place = _place(one, paragraphs)
        if one.action == "qualify" and not place:
            return  # It stands on its own, as a term of the amendment.
        rewritten = self._rewritten(one, place) if one.effective else None
        status: EditStatus = "applied" if rewritten else "not applied"
        if one.effective and one.effective > self.as_of:
            status = "not yet in force"
        elif one.action == "qualify":
            status = "beside the clause"
        place, after = rewritten or (place, [])
        before = self.clauses[place.start : place.stop]
        first = next(iter([*(clause.now for clause in before), *after]), None)
        term = first.term if first and (one.term or max(len(before), len(after)) == 1) else one.term
        kind = "definition changed" if term and before and after else _KINDS[one.action]
        originals = tuple(dict.fromkeys(p for clause in before for p in clause.originals))
        texts = ("\n".join(p.text for p in side) for side in ([c.now for c in before], after))
        edit = Edit(
            one, kind, status, first.address if first else one.target, term, next(texts), next(texts), originals
        )
        self.edits.append(edit)
        if status == "applied":
            self._apply(edit, place, after)
            return
        self.clauses[place.start : place.stop] = [c._replace(edits=(*c.edits, edit)) for c in before]
        if status == "beside the clause":
            (beside,) = self._fresh([Block(one.text)], place.stop - 1)[:1]
            beside = beside._replace(text=one.text, marker="", address=edit.address)
            self.clauses.insert(place.stop, Clause(beside, (), (edit,)))

    def _apply(self, edit: Edit, place: range, after: list[Paragraph]) -> None:
        before = self.clauses[place.start : place.stop]
        if edit.instruction.action in ("words", "append") or edit.instruction.sentence is not None:
            changed = [
                c if c.now == p else Clause(p, c.originals, (*c.edits, edit))
                for c, p in zip(before, after, strict=True)
            ]
        else:
            earlier = tuple(dict.fromkeys(known for clause in before for known in clause.edits))
            if not after:
                # Left in place, so that a question about the clause learns that it is gone.
                gone = squeeze(" ".join(clause.now.words for clause in before))[:300].rstrip(".;, ")
                # As one sentence, or a part of it would be read without the words that say so.
                gone = re.sub(r"\.[\"”’]? ", ", ", gone)
                text = f"{before[0].now.marker} This was deleted and no longer applies: {gone}.".strip()
                after = [before[0].now._replace(text=text, block=Block(text), position=next(self._positions))]
            changed = [Clause(paragraph, edit.originals, (*earlier, edit)) for paragraph in after]
        self.clauses[place.start : place.stop] = changed

    def _rewritten(self, one: Instruction, place: range) -> tuple[range, list[Paragraph]] | None:
        """What is replaced, and by what."""
        before = self.paragraphs[place.start : place.stop]
        if one.action == "add":
            return self._added(one)
        if not before:
            return None
        if one.action == "words":
            return _with_words_replaced(one, place, before)
        new = " ".join(block.text for block in one.body)
        if one.sentence is not None and one.action in ("restate", "delete"):
            return _with_sentence_replaced(one.sentence, new, place, before)
        if one.action == "append" and not before[-1].block.table:
            return place[-1:], [before[-1]._replace(text=f"{before[-1].text} {new}")]
        if one.action == "delete":
            return place, []
        if one.action != "restate":
            return None
        after = self._fresh(one.body, place.start)
        if after and not after[0].marker and (marker := before[0].marker):
            after = self._fresh([Block(f"{marker} {one.body[0].text}"), *one.body[1:]], place.start)
        return (place, after) if after else None

    def _added(self, one: Instruction) -> tuple[range, list[Paragraph]] | None:
        paragraphs, body = self.paragraphs, list(one.body)
        anchor = clause_at(paragraphs, one.target)
        first = next(iter(split_paragraphs("", [Page(1, one.body)], one.target)), None)
        if first is None or not paragraphs:
            return None
        address = first.address if first.marker else one.target if one.is_new_number or not anchor else ()
        if address and clause_at(paragraphs, address):
            return None  # The later clauses would be renumbered, and later instructions might mean either.
        if address and not first.marker and not body[0].table:
            number = address[-1] if address[-1][0] == "(" else label(address) + "." * (len(address) == 1)
            body[0] = Block(f"{number} {body[0].text}")
        parent = clause_at(paragraphs, address[:-1]) or anchor
        numbered = [i for i, p in enumerate(paragraphs) if p.address[:1] and p.address[0][0].isdigit()]
        index = parent.stop if parent else numbered[-1] + 1 if numbered else len(paragraphs)
        return range(index, index), self._fresh(body, index - 1)

    def _fresh(self, blocks: Sequence[Block], beside: int) -> list[Paragraph]:
        near = self.clauses[beside].now
        paragraphs = split_paragraphs(near.document, [Page(near.page, tuple(blocks))], near.address)
        return [p._replace(position=next(self._positions)) for p in paragraphs]


def _place(one: Instruction, paragraphs: Sequence[Paragraph]) -> range:
    if one.term:
        return definition_of(paragraphs, one.term)
    if one.action == "words" and not one.target:
        return range(len(paragraphs))
    place = clause_at(paragraphs, one.target)
    defines = split_paragraphs("", [Page(1, one.body[:1])]) if one.action == "restate" else []
    # "Section 1.1 is amended by restating this definition" leaves the section's other definitions alone.
    if defines and defines[0].term and (not place or sum(bool(paragraphs[i].term) for i in place) > 1):
        return definition_of(paragraphs, defines[0].term) if len(one.body) == 1 else range(0)
    return place


def _with_words_replaced(
    one: Instruction, place: range, before: list[Paragraph]
) -> tuple[range, list[Paragraph]] | None:
    if not one.old.strip():
        return None
    pattern = re.compile(rf"(?<!\w){''.join(_ALIKE.get(c) or re.escape(c) for c in one.old.strip())}(?!\w|[,.]\d)")
    hits = [index for index, paragraph in enumerate(before) for _ in pattern.finditer(paragraph.text)]
    if not hits or (len(hits) > 1 and not one.everywhere):
        return None

    def rewrite(paragraph: Paragraph) -> Paragraph:
        text, changes = pattern.subn(lambda _: one.new, paragraph.text)
        if not changes:
            return paragraph
        # A table's cells would still hold the old words.
        block = Block(text) if paragraph.block.table else paragraph.block
        return paragraph._replace(text=re.sub(r" +(?=[ ,.;])", "", text), block=block)

    return place[hits[0] : hits[-1] + 1], list(map(rewrite, before[hits[0] : hits[-1] + 1]))


def _with_sentence_replaced(
    index: int, new: str, place: range, before: list[Paragraph]
) -> tuple[range, list[Paragraph]] | None:
    # A caption is not counted as a sentence.
    parts = [part for part in sentences(before[0].words, 100_000) if len(part.split()) > 4]
    if len(before) > 1 or index >= len(parts) or not parts:
        return None
    return place, [before[0]._replace(text=squeeze(before[0].text.replace(parts[index], new, 1)))]


def _as_words(one: Instruction, paragraphs: Sequence[Paragraph]) -> Instruction:
    """ "The Rent is increased to £90,000" replaces the one amount in the clause that sets the Rent."""
    opening = re.split(r"\b(?:is|are|shall|will)\b", one.text)[0]
    subjects = (
        t for t in defined_terms(paragraphs) if re.search(rf"(?:^|, |^[Tt]he |, the ){re.escape(t)}\b", opening)
    )
    term = one.term or next(subjects, "")
    place, defining = clause_at(paragraphs, one.target), definition_of(paragraphs, term) if term else range(0)
    if defining and (not place or defining.start in place):
        place = defining
        one = one._replace(term=term)
    is_change = re.search(r"\b(?:is|are|be) (?:hereby )?\w+ed\b", one.text)
    unclear = one._replace(action="unclear" if is_change and (place or one.target) else "qualify")
    text = " ".join(paragraphs[index].text for index in place)
    for reader in READERS.values():
        stated = [v for v in reader(one.text) if v.start >= len(opening)]
        was = [v.text for v in stated if one.text[: v.start].endswith("from ")]
        new = [v for v in stated if _SETS.search(one.text[: v.start])]
        old = [v for v in reader(text) if not was or v.text in was]
        if len(new) == 1 and len(old) == 1 and len(stated) == 1 + len(was) and _adds_nothing(one.text, new[0], text):
            return one._replace(action="words", old=_spelling(text, old[0]), new=_spelling(one.text, new[0]))
    # A term that is only mentioned, as in "the Tenant is to paint", is not being changed.
    is_valued = any(reader(one.text) and reader(text) for reader in READERS.values())
    return (
        unclear._replace(action="unclear")
        if is_valued and one.term
        else unclear
        if is_change
        else unclear._replace(term="")
    )


def _spelling(text: str, value: Value) -> str:
    return text[value.start : value.end]


def _adds_nothing(instruction: str, value: Value, clause: str) -> bool:
    """What follows the new value must be in the clause already, or a month's rent could become a year's."""

    def words(text: str) -> set[str]:
        return {_SAME_WORDS.get(word, word) for word in re.findall(r"[a-z]+", text.lower())}

    is_spelt_out = re.search(r"(?i)(?:dollars|pounds|euros|percent|per cent) \(", clause)
    return words(instruction[value.end :]) <= words(clause) | {"a"} and not is_spelt_out
