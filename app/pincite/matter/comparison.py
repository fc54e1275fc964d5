"""Two versions of a document, clause by clause. Numbering, layout and the style of quotation marks are not changes."""

import re
from collections.abc import Sequence
from typing import Literal, NamedTuple

from msgspec.structs import replace

from pincite.domain.answers import Citation
from pincite.domain.documents import Page
from pincite.domain.matter import Difference, RedlineParagraph
from pincite.domain.text import squeeze
from pincite.matter.alignment import PLAIN, gaps_between, paired
from pincite.matter.significance import Significance
from pincite.matter.structure import Address, Paragraph, body_blocks, label, references, split_paragraphs

_JOINER = re.compile(r"(?:[;,] ?(and|or)|[;,.])$")
_PAGE_NUMBER = re.compile(r"(?i)\bpage \d+(?: ?(?:of|/) ?\d+)?|^[-– ]*(?:\d{1,4}|[ivx]{1,5})(?: of \d+)?[-– ]*$")
_MARGIN = "header or footer"


class _Unit(NamedTuple):
    address: Address
    number: str
    words: str
    citations: tuple[Citation, ...]
    is_heading: bool = False
    name: str = ""
    """The term that it defines, or the label of its row."""
    caption: str = ""
    columns: tuple[str, ...] = ()
    """The header over each cell of a table's row, the label's included."""

    @property
    def key(self) -> str:
        text = squeeze(self.words.translate(PLAIN).replace("|", ""))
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


def compared_paragraphs(name: str, pages: Sequence[Page]) -> list[Paragraph]:
    """With each running header and footer once, last and without its page number."""
    in_body = {(page.number, position) for page, position, _ in body_blocks(pages)}
    margins = [(page, at, b) for page in pages for at, b in enumerate(page.blocks) if (page.number, at) not in in_body]
    printed = {block.text for _, _, block in margins}
    once: dict[str, Paragraph] = {}
    for page, position, block in margins:
        text = squeeze(_PAGE_NUMBER.sub("", block.text))
        bare = re.sub(r"^\d+ | \d+$", "", text)
        if any(other != block.text and re.sub(r"^\d+ | \d+$", "", other) == bare for other in printed):
            text = bare
        if re.search(r"\w", text):
            once.setdefault(text, Paragraph(name, page.number, position, replace(block, kind="margin"), text))
    return [*split_paragraphs(name, pages), *once.values()]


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
            is_shifted = is_same and _is_shifted(twin, unit)
            if is_shifted:
                old_row, new_row, cited = _with_headers(twin), _with_headers(unit), twin.citations + unit.citations
                differences.append(Difference(unit.clause, "changed", old_row, new_row, cited, (f"column: {new_row}",)))
                is_same = False
            elif not is_same or (j not in in_order and _MARGIN not in (unit.name, twin.name)):
                change: Literal["moved", "changed"] = "moved" if is_same else "changed"
                differences.append(
                    Difference(unit.clause, change, twin.words, unit.words, twin.citations + unit.citations)
                )
            was = "" if j not in in_order else unit.words if is_same else twin.words
        elif not was:
            differences.append(Difference(unit.clause, "added", None, unit.words, unit.citations))
        redline.append(RedlineParagraph(unit.number, was, unit.words, unit.is_heading))
    leave_out(len(before))
    significance = Significance(old, new)
    weighed = [
        one
        if one.matters or one.change == "moved"
        else replace(one, matters=significance.of(one.old or "", one.new or ""))
        for one in differences
    ]
    return weighed, redline


def _is_shifted(old: _Unit, new: _Unit) -> bool:
    """The same words stand in other columns."""
    was, now = ([bool(cell.strip()) for cell in unit.words.split("|")] for unit in (old, new))
    return len(old.columns) == len(new.columns) > 0 and was != now


def _with_headers(row: _Unit) -> str:
    name, *cells = (cell.strip() for cell in row.words.split("|"))
    headers = (header or f"column {at}" for at, header in enumerate(row.columns[1:], 2))
    return " | ".join([name, *(f"{header}: {cell}" for header, cell in zip(headers, cells, strict=False) if cell)])


def _units(paragraphs: Sequence[Paragraph]) -> list[_Unit]:
    """A numbered clause takes in the loose paragraphs after it, since formats break those differently."""
    units: list[_Unit] = []
    for p in paragraphs:
        last = units[-1] if units else None
        is_loose = (
            last and last.number and last.address == p.address and p.address[:1] < (":",) and not (p.marker or p.term)
        )
        if table := p.block.table:
            columns = (table.corner, *table.columns)
            units += [
                _Unit(p.address, "", row.text, (row.citation(),), name=row.text.partition(" |")[0], columns=columns)
                for row in p.sentences()
            ]
        elif p.block.kind == "margin":
            units.append(_Unit((), "", p.text, (p.citation(p.block.text),), name=_MARGIN))
        elif last and (p.continues or is_loose):
            words = f"{last.words}{' ' if p.continues else chr(10)}{p.text}".strip()
            units[-1] = last._replace(words=words, citations=(*last.citations, p.citation()), is_heading=False)
        else:
            is_heading = len(p.words) < 60 and not re.search(r"[.:;,]$|; (?:and|or)$", p.words) and p.marker[:1] != "("
            units.append(_Unit(p.address, p.marker, p.words, (p.citation(),), is_heading, p.term, p.caption))
    return [unit if unit.words else unit._replace(number="", words=unit.number) for unit in units]


def _align(before: list[_Unit], after: list[_Unit]) -> tuple[dict[int, int], set[int], set[tuple[str, int]]]:
    """Each new unit's old one; which of them keep their order; and the units that only break differently."""
    old, new = [unit.key for unit in before], [unit.key for unit in after]
    reflowed: set[tuple[str, int]] = set()
    for was, now in gaps_between(old, new):
        if _run_together(before[was.start : was.stop]) == _run_together(after[now.start : now.stop]):
            reflowed.update([*(("old", i) for i in was), *(("new", j) for j in now)])
    old_places = [i for i in range(len(old)) if ("old", i) not in reflowed]
    new_places = [j for j in range(len(new)) if ("new", j) not in reflowed]
    names = [_name(before[i]) for i in old_places], [_name(after[j]) for j in new_places]
    partners, in_order = paired([old[i] for i in old_places], [new[j] for j in new_places], names)
    return {new_places[j]: old_places[i] for j, i in partners.items()}, {new_places[j] for j in in_order}, reflowed


def _name(unit: _Unit) -> str:
    """A clause that keeps its caption is the same clause, however it is reworded."""
    return (unit.name or ("" if unit.is_heading else unit.caption)).casefold()


def _run_together(units: Sequence[_Unit]) -> str:
    text = " ".join(f"{unit.number} {unit.words}" if index else unit.words for index, unit in enumerate(units))
    return "".join(text.translate(PLAIN).replace("|", "").split())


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
