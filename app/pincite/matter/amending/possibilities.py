"""The ways in which a change that was not applied could be meant. Each uses only the two documents' own words."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from pincite.domain.text import sentences, shorten
from pincite.matter.amending.instruction import Instruction
from pincite.matter.amending.locating import find_clause, place_of
from pincite.matter.amending.quotations import double_quoted
from pincite.matter.amending.vocabulary import REMOVE
from pincite.matter.structure import Address, Paragraph
from pincite.matter.values import READERS
from pincite.retrieval.terms import terms

_FEWEST_SHARED_TERMS = 2
_SHORTEST_CLAUSE = 5
_SHOWN = 90
_AROUND = 30


class Possibility(NamedTuple):
    description: str
    text: str
    """The whole clause as it would then read."""


class Subject(NamedTuple):
    """The clause that a change is about."""

    address: Address
    term: str
    paragraphs: Sequence[Paragraph]

    @property
    def text(self) -> str:
        return "\n".join(paragraph.text for paragraph in self.paragraphs)


def subject_of(one: Instruction, paragraphs: Sequence[Paragraph]) -> Subject | None:
    """The clause that it names, or else the numbered one that has most of its words."""
    if place := place_of(one, paragraphs):
        first = paragraphs[place.start]
        return Subject(first.address, one.term and first.term, paragraphs[place.start : place.stop])
    wanted = set(terms(one.text))
    shared = {at: len(wanted & set(terms(p.text))) for at, p in enumerate(paragraphs) if p.address}
    best = max(shared, key=lambda at: (shared[at], -len(paragraphs[at].text)), default=None)
    if best is None or shared[best] < _FEWEST_SHARED_TERMS:
        return None
    place = find_clause(paragraphs, paragraphs[best].address)
    return Subject(paragraphs[best].address, "", paragraphs[place.start : place.stop])


def possibilities(one: Instruction, subject: Subject) -> list[Possibility]:
    """The smallest changes first."""
    quoted = [one.text[start + 1 : end - 1] for start, end in double_quoted(one.text) if start is not None and end]
    found = [*_with_other_words(quoted, subject.text), *_with_other_values(one.text, subject.text)]
    set_out = " ".join(block.text for block in one.body) or one.text.partition(": ")[2]
    new = set_out or next((words for words in quoted if len(words.split()) >= _SHORTEST_CLAUSE), "")
    found += _with_other_sentences(new.strip('"“”'), subject, removes=bool(re.search(f"(?i){REMOVE}", one.text)))
    return list({one.text: one for one in found if one.text != subject.text}.values())


def _with_other_words(quoted: Sequence[str], clause: str) -> Iterator[Possibility]:
    phrases = [words.strip(" .,;") for words in quoted if words.strip(" .,;")]
    for old in phrases:
        for found in re.finditer(rf"(?<!\w){re.escape(old)}(?!\w)", clause):
            for new in [other for other in phrases if other != old] or [""]:
                yield _replacing(clause, *found.span(), new)


def _with_other_values(instruction: str, clause: str) -> Iterator[Possibility]:
    for read in READERS.values():
        for old in read(clause):
            for new in (value for value in read(instruction) if value.text != old.text):
                yield _replacing(clause, old.start, old.end, instruction[new.start : new.end])


def _with_other_sentences(new: str, subject: Subject, *, removes: bool) -> Iterator[Possibility]:
    clause, first = subject.text, subject.paragraphs[0]
    start = len(first.marker)
    if first.heading and first.heading != first.words.rstrip(".") and not first.term:
        start = clause.index(first.heading, start) + len(first.heading) + 1
    own = [sentence for line in clause[start:].splitlines() for sentence in sentences(line, 100_000)]
    if new or removes:
        for sentence in own if len(own) > 1 else ():
            at = clause.index(sentence, start)
            yield _replacing(clause, at, at + len(sentence), new)
    if new:
        yield Possibility("Keep the clause, and add the new words at its end.", f"{clause} {new}")
        whole = new if new.startswith(first.marker) else f"{clause[:start]} {new}".strip()
        yield Possibility("Replace the whole clause with the new words.", whole)
    elif removes:
        yield Possibility("Delete the whole clause.", "")


def _replacing(clause: str, start: int, end: int, new: str) -> Possibility:
    old = clause[start:end]
    lead = " ".join(clause[max(0, start - _AROUND) : start].split()[1:])
    which = f"“{shorten(old, _SHOWN)}”" + (f" after “{lead}”" if lead and clause.count(old) > 1 else "")
    description = f"Replace {which} with “{shorten(new, _SHOWN)}”." if new else f"Delete {which}."
    return Possibility(description, re.sub(r" +(?=[ ,.;])", "", clause[:start] + new + clause[end:]).strip())
