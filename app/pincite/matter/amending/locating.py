"""Find the paragraphs that an instruction is about."""

import re
from collections.abc import Sequence

from pincite.matter.amending.instruction import Instruction, Part
from pincite.matter.structure import Address, Paragraph, clause_at, definition_of, label


class MisfitError(Exception):
    """The instruction does not fit the agreement. The message says why."""


def place_of(one: Instruction, paragraphs: Sequence[Paragraph]) -> range:
    if one.part and one.part.unit == "recital":
        return _recital(one.part, paragraphs)
    if one.term and (defining := definition_of(paragraphs, one.term)):
        return defining
    if one.target:
        return find_clause(paragraphs, one.target)
    headed = [at for at, p in enumerate(paragraphs) if one.caption and p.caption.casefold() == one.caption.casefold()]
    if len(headed) != 1:
        return range(0)
    if paragraphs[headed[0]].marker:
        return clause_at(paragraphs, paragraphs[headed[0]].address)
    later = (at for at, p in enumerate(paragraphs) if at > headed[0] and (p.block.kind == "heading" or p.caption))
    return range(headed[0], next(later, headed[0] + 1))


def find_clause(paragraphs: Sequence[Paragraph], address: Address) -> range:
    """As a reader would: 3.1 may be printed 3.01, 3(1) or 3(B) for 3(b), and a table of contents is no clause."""

    def plain(parts: Address) -> Address:
        return tuple(part.strip("()").lstrip("0").lower() for part in parts)

    printed = dict.fromkeys(p.address[: len(address)] for p in paragraphs)
    for candidate in sorted((a for a in printed if a and plain(a) == plain(address)), key=lambda a: a != address):
        start, runs = 0, []
        while run := clause_at(paragraphs[start:], candidate):
            runs.append(range(start + run.start, start + run.stop))
            start += run.stop
        is_text = (run for run in runs if any(re.search(r"[a-z\])”\"][.;:]|\|", paragraphs[at].words) for at in run))
        return next(is_text, runs[-1])
    return range(0)


def check_place(one: Instruction, place: range, paragraphs: Sequence[Paragraph]) -> None:
    """A number that disagrees with the heading or the term beside it may be that of another version."""
    if not place or one.action in ("words", "add"):
        return
    own = " ".join(paragraphs[at].text for at in place).casefold()
    if one.term and not definition_of(paragraphs, one.term) and (len(place) > 1 or one.term.casefold() not in own):
        raise MisfitError("The definition that it names was not found.")
    headed = [p.address for p in paragraphs if one.caption and p.caption.casefold() == one.caption.casefold()]
    address = paragraphs[place.start].address
    if headed and one.caption.casefold() not in own and not any(address[: len(other)] == other for other in headed):
        raise MisfitError(f"It gives clause {label(address)} the heading of clause {label(headed[0])}.")


def narrowed(place: range, part: Part, paragraphs: Sequence[Paragraph]) -> range:
    """To the paragraph, the table or the opening words of a clause."""
    own = [at for at in place if not paragraphs[at].continues]
    if part.unit == "table":
        tables = [at for at in place if paragraphs[at].block.table]
        if not tables or tables[-1] - tables[0] >= len(tables):
            raise MisfitError("It is not clear which table it means.")
        return range(tables[0], tables[-1] + 1)
    own = own[1:] if paragraphs[own[0]].words.rstrip(".") in ("", paragraphs[own[0]].caption) else own
    if part.words:
        holding = [turn for turn, at in enumerate(own) if part.words.casefold() in paragraphs[at].text.casefold()]
        chosen = range(holding[0], holding[0] + 1) if len(holding) == 1 else range(0)
    else:
        chosen = part.of(len(own))
    # The items of a list may or may not count as paragraphs.
    has_items = part.unit == "paragraph" and not part.words and any(paragraphs[at].marker for at in own[1:])
    if not chosen or len(own) < 2 or has_items:
        raise MisfitError("It is not clear which paragraph it means.")
    return range(own[chosen[0]], own[chosen.stop] if chosen.stop < len(own) else place.stop)


def _recital(part: Part, paragraphs: Sequence[Paragraph]) -> range:
    body = next((at for at, p in enumerate(paragraphs) if p.address[:1] == ("1",)), len(paragraphs))
    recitals = [at for at, p in enumerate(paragraphs[:body]) if re.match(r"(?i:whereas)|\(?[A-H][.)] ", p.text)]
    chosen = [recitals[turn] for turn in part.of(len(recitals))]
    is_alone = chosen and paragraphs[chosen[0]].text.lower().count("whereas") < 2
    return range(chosen[0], chosen[0] + 1) if is_alone else range(0)
