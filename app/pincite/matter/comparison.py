"""Two versions of a document, clause by clause. Numbering, layout and the style of quotation marks are not changes."""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from typing import Literal, NamedTuple

from pincite.domain.answers import Citation
from pincite.domain.matter import Difference, RedlineParagraph
from pincite.domain.text import squeeze
from pincite.matter.structure import Address, Paragraph, label, references

_PLAIN = str.maketrans("‘’“”‐‑–—", "''\"\"----", "|\u00ad")
_JOINER = re.compile(r"(?:[;,] ?(and|or)|[;,.])$")
_TOKEN = re.compile(r"\d[\d,.]*\d|\w+|\s+|.")
_ALIKE, _ALIKE_IN_PLACE = 0.6, 0.35


class _Unit(NamedTuple):
    address: Address
    number: str
    words: str
    citations: tuple[Citation, ...]
    is_heading: bool = False
    name: str = ""
    """The term that it defines, or the label of its row."""

    @property
    def key(self) -> str:
        text = squeeze(self.words.translate(_PLAIN))
        text = text.casefold() if self.is_heading else text
        return _JOINER.sub("", text) if self.is_heading or self.is_item else text

    @property
    def is_item(self) -> bool:
        return bool(self.address) and self.address[-1][0] == "("

    @property
    def joiner(self) -> str:
        return found[1] or "" if self.is_item and (found := _JOINER.search(self.words)) else ""

    @property
    def clause(self) -> str:
        return ", ".join(filter(None, [label(self.address), self.name])) or "unnumbered"


def word_changes(old: str, new: str) -> list[tuple[Literal["same", "removed", "added"], str]]:
    before, after = _TOKEN.findall(old), _TOKEN.findall(new)
    old_keys, new_keys = (
        [" " if token.isspace() else token.translate(_PLAIN) for token in side] for side in (before, after)
    )
    spans: list[tuple[bool, str, str]] = []
    for tag, a, b, c, d in SequenceMatcher(None, old_keys, new_keys, autojunk=False).get_opcodes():
        was, now = "".join(before[a:b]), "".join(after[c:d])
        is_same = tag == "equal" and not (now.isspace() and spans and b < len(before))
        if spans and not is_same and not spans[-1][0]:
            spans[-1] = (False, spans[-1][1] + was, spans[-1][2] + now)
        else:
            spans.append((is_same, was, now))
    changes: list[tuple[Literal["same", "removed", "added"], str]] = []
    for is_same, was, now in spans:
        changes += [("same", now)] if is_same else [("removed", was), ("added", now)]
    return [change for change in changes if change[1]]


def compare(old: Sequence[Paragraph], new: Sequence[Paragraph]) -> tuple[list[Difference], list[RedlineParagraph]]:
    before, after = _units(old), _units(new)
    partners, in_order, reflowed = _align(before, after)
    numbers = {before[i].address: after[j].address for j, i in partners.items() if before[i].number}
    joiners = {unit.address[:-1]: unit.joiner for unit in before if unit.joiner}
    differences: list[Difference] = []
    redline: list[RedlineParagraph] = []
    paired, done = set(partners.values()), 0

    def leave_out(until: int) -> None:
        nonlocal done
        for index, unit in enumerate(before[done:until], done):
            if ("old", index) not in reflowed:
                redline.append(RedlineParagraph(unit.number, unit.words, "", unit.is_heading))
                if index not in paired:
                    differences.append(Difference(unit.clause, "removed", unit.words, None, unit.citations))
        done = max(done, until + 1)

    for j, unit in enumerate(after):
        was = unit.words if ("new", j) in reflowed else ""
        if j in partners:
            twin = before[partners[j]]
            if j in in_order:
                leave_out(partners[j])
            is_same = unit.key in (twin.key, _renumbered(twin.key, numbers)) and (
                not unit.joiner or joiners.get(twin.address[:-1], unit.joiner) == unit.joiner
            )
            if not is_same or j not in in_order:
                change: Literal["moved", "changed"] = "moved" if is_same else "changed"
                differences.append(
                    Difference(unit.clause, change, twin.words, unit.words, twin.citations + unit.citations)
                )
            was = "" if j not in in_order else unit.words if is_same else twin.words
        elif not was:
            differences.append(Difference(unit.clause, "added", None, unit.words, unit.citations))
        redline.append(RedlineParagraph(unit.number, was, unit.words, unit.is_heading))
    leave_out(len(before))
    return differences, redline


def _units(paragraphs: Sequence[Paragraph]) -> list[_Unit]:
    """A numbered clause takes in the loose paragraphs after it, since formats break those differently."""
    units: list[_Unit] = []
    for p in paragraphs:
        last = units[-1] if units else None
        is_loose = (
            last and last.number and last.address == p.address and p.address[:1] < (":",) and not (p.marker or p.term)
        )
        if p.block.table:
            units += [
                _Unit(p.address, "", row.text, (row.citation(),), name=row.text.partition(" |")[0])
                for row in p.sentences()
            ]
        elif last and (p.continues or is_loose):
            words = f"{last.words}{' ' if p.continues else chr(10)}{p.text}".strip()
            units[-1] = last._replace(words=words, citations=(*last.citations, p.citation()), is_heading=False)
        else:
            is_heading = len(p.words) < 60 and not re.search(r"[.:;,]$|; (?:and|or)$", p.words) and p.marker[:1] != "("
            units.append(_Unit(p.address, p.marker, p.words, (p.citation(),), is_heading, p.term))
    return [unit if unit.words else unit._replace(number="", words=unit.number) for unit in units]


def _align(before: list[_Unit], after: list[_Unit]) -> tuple[dict[int, int], set[int], set[tuple[str, int]]]:
    """Each new unit's old one; which of them keep their order; and the units that only break differently."""
    old, new = [unit.key for unit in before], [unit.key for unit in after]
    partners: dict[int, int] = {}
    reflowed: set[tuple[str, int]] = set()
    gaps: dict[tuple[str, int], int] = {}
    for gap, (tag, a, b, c, d) in enumerate(SequenceMatcher(None, old, new, autojunk=False).get_opcodes()):
        places = [*(("old", i) for i in range(a, b)), *(("new", j) for j in range(c, d))]
        if tag == "equal":
            partners |= zip(range(c, d), range(a, b), strict=True)
        elif _run_together(before[a:b]) == _run_together(after[c:d]):
            reflowed.update(places)
        else:
            gaps |= dict.fromkeys(places, gap)
    in_order, taken = set(partners), set[int]()
    for _, j, i in sorted(_likenesses(before, after, gaps), key=lambda found: -found[0]):
        if j not in partners and i not in taken:
            partners[j] = i
            taken.add(i)
            if all((partners[other] < i) == (other < j) for other in in_order):
                in_order.add(j)
    return partners, in_order, reflowed


def _run_together(units: Sequence[_Unit]) -> str:
    text = " ".join(f"{unit.number * bool(index)} {unit.words}" for index, unit in enumerate(units))
    return "".join(text.translate(_PLAIN).split())


def _likenesses(
    before: list[_Unit], after: list[_Unit], gaps: dict[tuple[str, int], int]
) -> Iterator[tuple[float, int, int]]:
    words = {(side, i): re.findall(r"\w+", (before if side == "old" else after)[i].key.lower()) for side, i in gaps}
    sets = {place: set(found) for place, found in words.items()}
    for new in (place for place in gaps if place[0] == "new"):
        matcher = SequenceMatcher(None, b=words[new], autojunk=False)
        for old in (place for place in gaps if place[0] == "old"):
            was, now = before[old[1]], after[new[1]]
            is_in_place = gaps[old] == gaps[new] and was.clause == now.clause
            least = _ALIKE_IN_PLACE if is_in_place else _ALIKE
            if was.key == now.key:
                yield 2.0, new[1], old[1]
            elif is_in_place and now.name:
                yield 1.5, new[1], old[1]
            elif 2 * len(sets[old] & sets[new]) >= least * (len(sets[old]) + len(sets[new])):
                matcher.set_seq1(words[old])
                if (ratio := matcher.ratio()) >= least:
                    yield ratio + 0.1 * is_in_place, new[1], old[1]


def _renumbered(text: str, numbers: dict[Address, Address]) -> str:
    """With its cross-references following the clauses that they point at."""
    found: dict[tuple[int, int], list[Address]] = {}
    for address, match in references(text):
        if match["numbers"] and not match["within"]:
            found.setdefault(match.span("numbers"), []).append(address)
    for (start, end), addresses in reversed(found.items()):
        parts = re.split(r"(, (?!and)|,? and | & )", text[start:end])
        for index, address in enumerate(addresses):
            if numbers.get(address, address) != address:
                parts[2 * index] = label(numbers[address])
        text = text[:start] + "".join(parts) + text[end:]
    return text
