"""Removes hidden classes of text before anything else sees it."""

import re
from bisect import bisect_right
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import cache
from itertools import accumulate
from typing import TYPE_CHECKING

import re2
from msgspec.structs import replace

from pincite.domain.documents import Block, Box, Card, Cell, OutlineEntry, Page, Table
from pincite.domain.errors import PolicyError
from pincite.domain.rights import REDACTED, TEXT_CLASSES
from pincite.policy.targets import fold

if TYPE_CHECKING:
    from pincite.policy.detectors import Detector, Span

_LOOKALIKES = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)} | dict.fromkeys(map(ord, "‐‑‒–−"), ord("-"))
_LOOKALIKES |= {ord("￥"): ord("¥"), ord("’"): ord("'")} | dict.fromkeys(range(0xD800, 0xE000), ord("?"))
_OTHER_DIGIT = re.compile(r"[^\D0-9]")
_PADDING = re.compile(r"[\u00ad\u200b-\u200f\u2060\ufeff]+|(?<=\s)\s+")
# A line break or the space after a hyphen may lie inside a value, unless a capitalised word follows.
_WRAP = re.compile(r"(?:(?<!\s)(?=\s*\n)|(?<=\S-))\s++(?![A-Z][a-z])")
_HYPHENATION = re.compile(r"-[^\S\n]*\n\s*")
_NEIGHBOUR = 200


@cache
def _built_in() -> "dict[str, Detector]":
    # Compiling the patterns takes longer than most calls that hide nothing.
    from pincite.policy import amounts, detectors

    return {
        "email": detectors.emails,
        "phone": detectors.phones,
        "account": detectors.accounts,
        "national_id": detectors.national_ids,
        "amount": amounts.amounts,
    }


class Redactor:
    """Every method returns its argument itself when no class is hidden. The class "*" stands for all of them."""

    def __init__(self, site_patterns: Mapping[str, str]) -> None:
        """A site pattern that is named like a built-in class adds to it."""
        self._site = [(fold(name), _site_detector(name, pattern)) for name, pattern in site_patterns.items()]
        self.classes = TEXT_CLASSES | {name for name, _ in self._site}

    def spans(self, text: str, classes: Collection[str]) -> "list[Span]":
        """The start and end of each hidden stretch, in order and apart."""
        if not classes:
            return []
        detectors = self._detectors(classes)
        if not text.isascii():
            text = _OTHER_DIGIT.sub(lambda digit: str(int(digit[0])), text.translate(_LOOKALIKES))
        found: list[Span] = []
        for reading, places in _readings(text).items():
            found += [(places[a], places[b - 1] + 1) for detect in detectors for a, b in detect(reading) if a < b]
        return _merged(found)

    def text(self, text: str, classes: Collection[str]) -> str:
        return _blanked(text, self.spans(text, classes))

    def page(self, page: Page, classes: Collection[str], *, before: str = "", after: str = "") -> Page:
        """`before` and `after` are the body text of the neighbouring pages, for a value that wraps over a page."""
        if not classes:
            return page
        body = [piece for block in page.blocks if block.kind != "margin" for piece in _pieces(block)]
        margins = [piece for block in page.blocks if block.kind == "margin" for piece in _pieces(block)]
        in_body = iter(self._spans_across([f"{before[-_NEIGHBOUR:]}\n", *body, f"{after[:_NEIGHBOUR]}\n"], classes)[1:])
        in_margins = iter(self._spans_across(margins, classes))
        blocks = tuple(self._block(b, in_margins if b.kind == "margin" else in_body, classes) for b in page.blocks)
        blocks = _without_listed_figures(blocks) if _hides_money(classes) else blocks
        return replace(page, blocks=blocks, label=self.text(page.label, classes))

    def cell_boxes(self, page: Page, classes: Collection[str]) -> list[Box]:
        """Where hidden cells lie. A page image needs these as well as `spans`, which cannot know a bare amount."""
        return [
            box
            for block, shown in zip(page.blocks, self.page(page, classes).blocks, strict=True)
            if block.table and shown.table
            for row, shown_row in zip(block.table.rows, shown.table.rows, strict=True)
            for cell, shown_cell in zip(row.cells, shown_row.cells, strict=True)
            if cell != shown_cell and (box := cell.box or block.box)
        ]

    def card(self, card: Card, classes: Collection[str]) -> Card:
        if not classes:
            return card
        return replace(
            card,
            title=self.text(card.title, classes),
            parties=tuple(self.text(party, classes) for party in card.parties),
            aliases=tuple(self.text(alias, classes) for alias in card.aliases),
            people=tuple(self.text(person, classes) for person in card.people),
            registration=self.text(card.registration, classes),
        )

    def outline(self, entries: Sequence[OutlineEntry], classes: Collection[str]) -> Sequence[OutlineEntry]:
        if not classes:
            return entries
        return tuple(replace(entry, title=self.text(entry.title, classes)) for entry in entries)

    def _detectors(self, classes: Collection[str]) -> "list[Detector]":
        if unknown := sorted(set(classes) - self.classes - {"*"}):
            raise PolicyError(
                f"The policy hides see:{unknown[0]}, but no pattern defines that class, so nothing is released. "
                f"The classes are {', '.join(sorted(self.classes))}."
            )
        return [detect for name, detect in (*_built_in().items(), *self._site) if name in classes or "*" in classes]

    def _spans_across(self, pieces: Sequence[str], classes: Collection[str]) -> "list[list[Span]]":
        """Read the pieces as one text, and give each its share of what is hidden."""
        starts = list(accumulate(map(len, pieces), initial=0))
        # Read alone too: a site pattern may be anchored, and a neighbour may spoil a match.
        shares = [self.spans(piece[:-1], classes) if piece.strip() else [] for piece in pieces]
        for start, end in self.spans("".join(pieces), classes):
            for place in range(bisect_right(starts, start) - 1, bisect_right(starts, end - 1)):
                first, last = max(start - starts[place], 0), min(end - starts[place], len(pieces[place]) - 1)
                if first < last:
                    shares[place].append((first, last))
        return shares

    def _block(self, block: Block, shares: "Iterator[list[Span]]", classes: Collection[str]) -> Block:
        if not block.table:
            return replace(block, text=_blanked(block.text, next(shares)))
        table = self._table(block.table, shares, classes)
        return replace(block, text=table.as_text(), table=table)

    def _table(self, table: Table, shares: "Iterator[list[Span]]", classes: Collection[str]) -> Table:
        in_headers, in_labels, *in_columns = _money_in(table, classes)
        headers = zip((table.corner, *table.columns), in_headers, strict=True)
        corner, *columns = (_blanked(header, next(shares) + money) for header, money in headers)
        labels: dict[str, str] = {}
        rows = []
        for line, row in enumerate(table.rows):
            spans = next(shares) + in_labels[line] + self._spans_under(table.corner, row.label, classes)
            label = labels[row.label] = _blanked(row.label, spans)
            cells = []
            for place, cell in enumerate(row.cells):
                column = table.columns[place] if place < len(table.columns) else ""
                spans = next(shares) + in_columns[place][line]
                if cell.text and (0, len(cell.text)) not in spans:
                    spans += self._spans_under(column, cell.text, classes)
                    spans += self._spans_under(row.label, cell.text, classes)
                cells.append(Cell(_blanked(cell.text, spans), box=cell.box) if spans else cell)
            parents = (labels.get(parent) or self.text(parent, classes) for parent in row.parents)
            marks = row.marks if label == row.label else ()
            rows.append(replace(row, label=label, cells=tuple(cells), parents=tuple(parents), marks=marks))
        title, units = self.text(table.title, classes), self.text(table.units, classes)
        return replace(table, title=title, units=units, corner=corner, columns=tuple(columns), rows=tuple(rows))

    def _spans_under(self, heading: str, text: str, classes: Collection[str]) -> "list[Span]":
        """A heading such as "Account no." says what the bare number under or beside it is."""
        if not heading or not re.search(r"\d", text):
            return []
        lead = f"{heading}: "
        return [(max(a - len(lead), 0), b - len(lead)) for a, b in self.spans(lead + text, classes) if b > len(lead)]


def _hides_money(classes: Collection[str]) -> bool:
    return "amount" in classes or "*" in classes


def _money_in(table: Table, classes: Collection[str]) -> "list[list[list[Span]]]":
    """In each header, in each label, and then in each row of each column."""
    from pincite.policy.amounts import in_column, in_header

    headers, rows = (table.corner, *table.columns), table.rows
    width = max((len(row.cells) for row in rows), default=0)
    if not _hides_money(classes):
        return [[[] for _ in texts] for texts in (headers, *[rows] * (width + 1))]
    columns = (
        in_column(heading, [row.cells[place] if place < len(row.cells) else Cell() for row in rows])
        for place, heading in enumerate([*table.columns, *[""] * width][:width])
    )
    labels = in_column(table.corner, [Cell(row.label) for row in rows], are_labels=True)
    return [list(map(in_header, headers)), labels, *columns]


def _without_listed_figures(blocks: Sequence[Block]) -> tuple[Block, ...]:
    """A table of one column is read as paragraphs, each a bare figure."""
    from pincite.policy.amounts import is_figure

    return tuple(
        replace(block, text=REDACTED) if block.kind != "margin" and not block.table and is_figure(block.text) else block
        for block in blocks
    )


def _site_detector(name: str, pattern: str) -> "Detector":
    options = re2.Options()
    options.log_errors = False
    try:
        compiled = re2.compile(pattern, options)
    except re2.error as error:
        cause = error.args[0].decode(errors="replace") if isinstance(error.args[0], bytes) else error
        raise PolicyError(f"The pattern for see:{name} is not valid RE2 ({cause}), so nothing is released.") from None
    if compiled.fullmatch(""):
        raise PolicyError(f"The pattern for see:{name} matches empty text; make it require at least one character.")
    return lambda text: (found.span() for found in compiled.finditer(text))


def _pieces(block: Block) -> list[str]:
    """Each ends in what parts it from the next: only after a paragraph may a word go on."""
    if not block.table:
        return [block.text + ("\t" if block.kind == "heading" else "\n")]
    rows = (text for row in block.table.rows for text in (row.label, *(cell.text for cell in row.cells)))
    return [f"{text}\t" for text in (block.table.corner, *block.table.columns, *rows)]


def _readings(text: str) -> dict[str, Sequence[int]]:
    """The ways to put the text on one line, each with the place that every character came from."""
    padding, wraps, hyphens = ([gap.span() for gap in each.finditer(text)] for each in (_PADDING, _WRAP, _HYPHENATION))
    # Closing every other break mends a value that wraps once and ends its line, without gluing the next word to it.
    return dict(_without(text, padding + gaps) for gaps in ([], wraps[::2], wraps[1::2], wraps, hyphens))


def _without(text: str, gaps: "list[Span]") -> tuple[str, Sequence[int]]:
    edges = [0, *(edge for gap in _merged(gaps) for edge in gap), len(text)]
    kept = list(zip(edges[::2], edges[1::2], strict=True))
    places = [place for start, end in kept for place in range(start, end)] if gaps else range(len(text))
    return re.sub(r"[^\S ]", " ", "".join(text[start:end] for start, end in kept)), places


def _merged(spans: "Iterable[Span]") -> "list[Span]":
    merged: list[Span] = []
    for start, end in sorted(spans):
        if merged and start <= merged[-1][1]:
            merged[-1] = merged[-1][0], max(end, merged[-1][1])
        else:
            merged.append((start, end))
    return merged


def _blanked(text: str, spans: "Iterable[Span]") -> str:
    for start, end in reversed(_merged(spans)):
        text = text[:start] + REDACTED + text[end:]
    return text
