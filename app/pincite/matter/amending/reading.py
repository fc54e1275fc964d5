"""Turn every operative paragraph of an amendment into instructions, so that none goes unaccounted for."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import date

from pincite.domain.documents import Block, Page
from pincite.matter.amending.instruction import Instruction
from pincite.matter.amending.layout import Layout, Unit
from pincite.matter.amending.leftovers import HYPOTHETICAL, LIMITED, leftovers, without_asides
from pincite.matter.amending.places import Places, places_in
from pincite.matter.amending.roles import read_order, swap
from pincite.matter.amending.timing import Days, Timing
from pincite.matter.amending.vocabulary import (
    IS,
    PUT,
    REMOVE,
    REPLACE,
    SIGNATURE,
    WAS,
    is_formality,
    is_instruction,
    is_label,
    is_order,
)
from pincite.matter.structure import ANNEX, CLAUSE, Address, references
from pincite.matter.values import READERS
from pincite.retrieval.terms import terms

_CONDITION = re.compile(
    r"(?i)\b(?:(?<!as )if|unless|until(?! \w+ \d| \d)|provided that|conditional|so long as|while|whilst|during"
    r"|only|solely|for the period"
    r"|in the event|subject to(?! the (?:terms|provisions)))\b"
)
_ANNOUNCES = re.compile(r"(?i)\b(?:agree[sd]?|amended|varied)\b.*\b(?:follow\w+|below)\b")
_ANY_CONTRACT = frozenset(terms("agreement contract deed original existing current base main prior said"))
_ALIAS_REACH = 260


def read_instructions(name: str, pages: Sequence[Page], made: date | None, title: str = "") -> list[Instruction]:
    """`title` is the agreement's."""
    reader = _Reader(Layout(name, pages), made)
    found = _merged(list(reader.instructions()))
    turns: Counter[tuple[int, ...]] = Counter()
    for at, one in enumerate(found):
        found[at] = one._replace(place=(*one.place, turns[one.place]))
        turns[one.place] += 1
    return _without_other_documents(found, reader.text, title)


def is_formal(text: str) -> bool:
    """The title, preamble, boilerplate or signatures, which name the contract and give none of its terms."""
    return is_label(text) or bool(SIGNATURE.match(text)) or is_formality(text)


class _Reader:
    def __init__(self, layout: Layout, made: date | None) -> None:
        self._layout, self._quotations = layout, layout.quotations
        self.text = " ".join(item.text for item in layout.items)
        self._days = Days(self.text, made)
        self._is_signed = "/s/" in self.text
        self._unused = dict(layout.attachments)
        self._headings: list[tuple[tuple[str, ...], Places, Timing | None]] = []
        self._own_numbers = {unit.item.number.strip(".") for unit in layout.units}

    def instructions(self) -> Iterator[Instruction]:
        has_begun = False
        for unit in self._layout.units:
            self._headings = [h for h in self._headings if unit.outline[: len(h[0])] == h[0]]
            found = list(self._read(unit))
            # Before the first change or number, a paragraph is part of the preamble unless it binds someone.
            binds = re.search(r"\b(?:shall|will|must|may|agrees? (?:to|that))\b", unit.masked)
            has_begun = has_begun or bool(binds) or any(one.action != "own term" for one in found)
            has_begun = has_begun or bool(_ANNOUNCES.search(unit.masked))
            if has_begun or unit.item.number[:1].isdigit():
                yield from found
        for items in self._unused.values():
            cited = tuple(dict.fromkeys(citation for item in items for citation in item.citations))
            text = "\n".join(item.text for item in items)
            yield Instruction("own term", cited, text, self._days.general.day, place=items[0].place)

    def _read(self, unit: Unit) -> Iterator[Instruction]:
        context = self._headings[-1][1] if self._headings else Places()
        timing = next((h[2] for h in reversed(self._headings) if h[2]), self._days.general)
        if unit.is_heading:
            own, words = self._days.of(unit.masked)
            self._headings.append((unit.outline, places_in(words, self._quotations, context)[0], own))
            return
        blank = Instruction("unclear", unit.citations, "", timing.day, place=unit.item.place)
        if unit.item.block.table:
            target = next(iter(context.targets), ())
            yield blank._replace(action="qualify" if target else "own term", text=unit.masked, target=target)
            return
        sentences = self._quotations.sentences(unit.masked)
        for at, sentence in enumerate(sentences):
            own, masked = self._days.of(sentence)
            one = self._timed(blank._replace(text=self._quotations.unmasked(sentence)), own or timing)
            places, bare = places_in(without_asides(masked), self._quotations, context)
            if _is_caption(sentence, is_first=at == 0 and (len(sentences) > 1 or bool(unit.item.number))):
                context = places
                if len(sentences) == 1:
                    self._headings.append((unit.outline, places, own))
            elif is_formality(sentence) or (masked.endswith(":") and not places.targets and "agree" in masked.lower()):
                if own and masked.endswith(":"):
                    self._headings.append((unit.outline, places, own))
            elif is_instruction(masked) or (is_order(masked) and places.targets):
                if _CONDITION.search(masked) and (
                    "⟦" in bare or not re.search(r"(?i)\b(?:amended|modified) (?:to|so|such)", bare)
                ):
                    one = one._replace(doubt=one.doubt or "It depends on a condition.")
                yield from self._order(masked, one, context, places)
                context = places._replace(new=())
            elif re.search(rf"(?i){WAS}(?: as follows| in \w+ entirety)?[:,]? ⟦\d+⟧\W*$", sentence):
                # It only recalls the old words. The order that follows may not name the clause again.
                context = places
                self._headings.append((unit.outline, places, own))
            elif swapped := swap(bare, self._quotations, one._replace(target=next(iter(places.targets), ()))):
                yield swapped
            else:
                yield from self._statement(bare, one, places, context)

    def _timed(self, one: Instruction, timing: Timing) -> Instruction:
        if timing.awaits_event:
            return one._replace(effective=None, doubt="It takes effect on an event.")
        if timing.day is None and not self._is_signed:
            return one._replace(doubt="The amendment shows neither a date nor a signature.")
        return one._replace(effective=timing.day)

    def _order(self, masked: str, one: Instruction, context: Places, places: Places) -> Iterator[Instruction]:
        named = [*places.attached, *places.new, *places.targets]
        attached = next((address for address in named if address in self._layout.attachments), None)
        if not attached and len(self._unused) == 1 and "⟦" not in masked and re.search(ANNEX, masked):
            attached = next(iter(self._unused))
        if not attached or not re.search(rf"(?i)\b(?:attached|annexed|hereto|this \w+|in the {ANNEX})\b", masked):
            yield from read_order(masked, self._quotations, one, context)
            return
        self._unused.pop(attached, None)
        heading, *items = self._layout.attachments[attached]
        body = tuple(item.block if item.block.table else Block(item.text, item.block.kind) for item in items)
        cited = (citation for item in (heading, *items) for citation in item.citations)
        text = "\n".join([one.text, *(block.text for block in body)])
        one = one._replace(
            citations=tuple(dict.fromkeys([*one.citations, *cited])), text=text, document=places.document
        )
        target = next(iter([*places.targets, *places.new]), attached)
        if re.search(r"(?i)\b(?:replac|substitut|supersed|restat|entirety)", masked):
            is_whole = not leftovers(masked)[0] and not LIMITED.search(masked)
            yield one._replace(action="restate" if is_whole else "revise", target=target, body=body)
        elif re.search(rf"(?i)\b{PUT}", masked) and target == attached:
            yield one._replace(
                action="add", target=target, body=(Block(heading.text, "heading"), *body), is_new_number=True
            )
        else:
            yield one._replace(target=target)

    def _statement(self, masked: str, one: Instruction, places: Places, context: Places) -> Iterator[Instruction]:
        """A sentence that orders no change to the text. It may still set a value, or qualify a clause."""
        overrides = re.match(r"(?i)despite|notwithstanding", masked)
        targets = [t for t in places.targets if t in context.targets or overrides or self._is_theirs(t, masked)]
        sets_value = re.search(rf"\b{IS}\b", masked) and any(read(masked) for read in READERS.values())
        one = one._replace(action="value" if sets_value and not overrides else "qualify", term=places.term)
        may_order = re.search(rf"(?i)\b(?:{REMOVE}|{REPLACE}|{PUT})", masked) and not HYPOTHETICAL.search(masked)
        if targets and may_order and not overrides:
            one = one._replace(action="value", is_ordered=True)
        if targets or places.term or one.action == "value":
            yield from (one._replace(target=target) for target in targets or [()])
        else:
            yield one._replace(action="own term")

    def _is_theirs(self, target: Address, masked: str) -> bool:
        """An amendment's own terms refer to its own clauses, and to statutes."""
        after = next((masked[found.end() :] for address, found in references(masked) if address == target), "")
        if re.match(r"[-\w]*,? (?:of|to) the ", after):
            return bool(
                re.match(r",? (?:of|to) the (?:[A-Z]\w+ )*(?:Agreement|Contract|Lease|Licen[cs]e|[A-Z]{2,5})\b", after)
            )
        return ".".join(target) not in self._own_numbers and target not in self._layout.attachments


def _is_caption(sentence: str, *, is_first: bool) -> bool:
    words = re.sub(rf"(?:{CLAUSE}|{ANNEX})s? \S+|\(.*?\)", "", sentence).strip(" .:–—-").split()
    is_titled = all(word[0].isupper() or len(word) < 5 for word in words) and not is_order(sentence)
    return is_first and is_titled and len(words) < 9 and not re.search(r"[⟦$£€%]|\b(?:is|are|may|will)\b", sentence)


def _merged(found: list[Instruction]) -> list[Instruction]:
    """Neighbouring sentences that are only shown, and in the same place, are shown as one."""
    merged: list[Instruction] = []
    for one in found:
        last = merged[-1] if merged else None
        is_alike = last and (last.action, last.target, last.term, last.effective) == (
            one.action,
            one.target,
            one.term,
            one.effective,
        )
        if last and is_alike and (one.action == "own term" or (one.action == "qualify" and last.place == one.place)):
            joint = " " if one.citations[0] in last.citations else "\n"
            citations = tuple(dict.fromkeys(last.citations + one.citations))
            merged[-1] = last._replace(text=last.text + joint + one.text, citations=citations)
        else:
            merged.append(one)
    return merged


def _without_other_documents(found: list[Instruction], text: str, title: str) -> list[Instruction]:
    """One amendment may change two agreements, or an earlier amendment."""
    own = set(terms(title)) - _ANY_CONTRACT
    initials = "".join(word[0] for word in title.upper().split() if word.isalpha() and len(word) > 3)

    def fit(name: str) -> float:
        words = set(terms(name)) - _ANY_CONTRACT
        if "Amendment" in name:
            return -1
        if name == initials or (words and words <= own):
            return 1
        coined = re.search(rf"[\"“]{re.escape(name)}[\"”]", text)
        lead = (
            re.split(r"(?i)whereas|;|\. [A-Z]", text[max(0, coined.start() - _ALIAS_REACH) : coined.start()])[-1]
            if coined
            else ""
        )
        return 1 if not words or (own and own <= set(terms(lead))) else 0

    # "Of the Products" names no document.
    papers = {
        one.document
        for one in found
        if re.search(r"Agreement|Contract|Lease|Licen[cs]e|Amendment|Note|Deed", one.document)
    }
    fits = {name: fit(name) for name in papers}
    others = {name for name, value in fits.items() if value < max(0, *fits.values())}
    return [
        one._replace(action="unclear", target=(), term="", caption="", doubt=f"It changes the {one.document}.")
        if one.document in others
        else one
        for one in found
    ]
