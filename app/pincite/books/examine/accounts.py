"""Cast a set of accounts, and hold its statements against its notes and against one another."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import NamedTuple

from pincite.books.examine.casting import NOTE_HEADER, cast, figure_columns, significant
from pincite.books.examine.entries import Outcome
from pincite.books.examine.postings import MOST_CITED, NotTestableError
from pincite.books.lists import as_number
from pincite.domain.answers import CellReference, Citation
from pincite.domain.documents import Page, Row, Table, row_text
from pincite.domain.examinations import Flagged
from pincite.domain.numbers import numbers_in, scale_named
from pincite.domain.periods import years_in
from pincite.domain.rights import REDACTED
from pincite.readers.tables.totals import TOTAL_LABEL
from pincite.retrieval.terms import terms

_NOTE_HEADING = re.compile(r"(?:note )?(\d\d?)(?:\.|:|\)| [-–—])? +[^\W\d]", re.I)
_LONGEST_HEADING = 90
_LONGEST_SKIP = 3
_NEAR = Decimal("0.35")
_SIDES = (
    (r"total assets", r"total (?:\S+ ){0,2}(?:liabilities,? and .*(?:equity|funds)|equity and liabilities)"),
    (r"(?:total )?net assets", r"total equity|(?:total )?(?:equity )?shareholders.? (?:funds|equity)|total funds"),
)


class _Placed(NamedTuple):
    """A table, and where it stands."""

    document: str
    page: int
    block: int
    table: Table
    note: int

    def cite(self, row: int, column: int) -> Citation:
        table, own = self.table, self.table.rows[row]
        quote, cell = (
            row_text([own.label, *(c.text for c in own.cells)]),
            CellReference(own.label, table.columns[column]),
        )
        place, address = table.address(row, column) or None, (self.block, row, column)
        return Citation(self.document, self.page, quote, cell, own.cells[column].box, place=place, address=address)

    def name(self, row: int, column: int) -> str:
        label, header = self.table.rows[row].label, self.table.columns[column]
        return f"{f'“{label}”' if label else 'The total'}{f' ({header})' if header else ''} on page {self.page}"


class _Line(NamedTuple):
    """A row of a table whose columns are years."""

    placed: _Placed
    row: int
    columns: dict[int, int]
    """By year."""
    figures: dict[int, Decimal]
    """Without their signs, which differ between a statement and its notes."""

    @property
    def cells(self) -> Row:
        return self.placed.table.rows[self.row]

    def text(self, year: int) -> str:
        return self.cells.cells[self.columns[year]].text


def casting(document: str, pages: Sequence[Page], *, is_whole: bool) -> Outcome:
    tables, notes = _tables_and_notes(document, pages)
    findings, totals = [], 0
    for placed in tables:
        result = cast(placed.table)
        totals += result.totals
        for row, column, summed, parts in result.faults:
            cell, way = placed.table.rows[row].cells[column], "across" if parts[0][0] == row else "down"
            what = f"{placed.name(row, column)} is {cell.text}, but its figures add {way} to {summed:,f}."
            citations = tuple(placed.cite(*at) for at in ((row, column), *parts[:MOST_CITED]))
            findings.append(Flagged("casting", what, as_number(abs((cell.number or 0) - summed)), citations))
    lines = [line for placed in tables for line in _lines(placed)]
    referring = [(line, note) for line in lines if (note := _note_of(line))]
    findings += _against_notes(referring, lines, notes, is_whole=is_whole)
    findings += [*_between_statements(lines), *_balance_sheets(lines)]
    if not totals and not referring and not findings:
        raise NotTestableError("No table of it has a total or refers to a note.")
    how = f"Tables: {len(tables):,}. Totals in them: {totals:,}. References to notes: {len(referring):,}."
    return how, sorted(findings, key=lambda one: one.citations[0].page)


def _tables_and_notes(document: str, pages: Sequence[Page]) -> tuple[list[_Placed], dict[int, list[str]]]:
    """The notes are numbered upwards from after a statement, which tells their headings from other numbered lines."""
    tables, notes, current, has_begun = [], defaultdict[int, list[str]](list), 0, False
    for page in pages:
        for index, block in enumerate(page.blocks):
            table = block.table
            if table and table.statement and any(map(NOTE_HEADER.match, table.columns)):
                current, has_begun = 0, True
            heads = (
                [table.title, table.corner, *(r.label for r in table.rows[:1])] if table else block.text.split("\n")[:1]
            )
            for text in heads if has_begun else ():
                found = _NOTE_HEADING.match(text) if len(text) < _LONGEST_HEADING or table else None
                if (
                    found
                    and (number := int(found[1])) > current
                    and (number <= current + _LONGEST_SKIP or block.kind == "heading")
                ):
                    current = number
            notes[current].append(block.text)
            if table:
                tables.append(_Placed(document, page.number, index, table, current))
    return tables, {number: texts for number, texts in notes.items() if number}


def _lines(placed: _Placed) -> Iterator[_Line]:
    table = placed.table
    years = {
        column: own[0] for column in figure_columns(table) if len(own := list(years_in(table.columns[column]))) == 1
    }
    columns = {year: column for column, year in years.items()}
    if len(columns) == len(years):
        for at, row in enumerate(table.rows):
            numbers = {year: row.cells[column].number for year, column in columns.items()} if row.cells else {}
            if figures := {year: abs(number) for year, number in numbers.items() if number is not None}:
                yield _Line(placed, at, columns, figures)


def _note_of(line: _Line) -> int:
    table = line.placed.table
    column = next((at for at, header in enumerate(table.columns) if NOTE_HEADER.match(header)), None)
    text = line.cells.cells[column].text if column is not None and table.statement else ""
    return int(text) if re.fullmatch(r"\d\d?", text) else 0


def _scale(line: _Line) -> int | None:
    table = line.placed.table
    return scale_named(f"{table.units} {' '.join(table.columns)}")


def _differing(line: _Line, other: _Line) -> list[int]:
    """The years in which two lines differ by more than rounding, if another year shows them to be the same line."""
    years = line.figures.keys() & other.figures.keys()
    is_same = any(line.figures[year] == other.figures[year] and significant(line.figures[year]) > 2 for year in years)
    return sorted(year for year in years if is_same and _are_apart(line.figures[year], other.figures[year]))


def _are_apart(a: Decimal, b: Decimal) -> bool:
    return abs(a - b) > Decimal(1).scaleb(min(0, int(a.as_tuple().exponent), int(b.as_tuple().exponent)))


def _disagreement(line: _Line, other: _Line, year: int, where: str) -> Flagged:
    what = f"{line.placed.name(line.row, line.columns[year])} is {line.text(year)}, but {where} has {other.text(year)}."
    citations = tuple(one.placed.cite(one.row, one.columns[year]) for one in (line, other))
    return Flagged("casting", what, as_number(abs(line.figures[year] - other.figures[year])), citations)


def _against_notes(
    referring: Sequence[tuple[_Line, int]], lines: Sequence[_Line], notes: dict[int, list[str]], *, is_whole: bool
) -> Iterator[Flagged]:
    printed = {number: numbers_in(" ".join(texts)) for number, texts in notes.items()}
    in_note = defaultdict(list)
    for line in lines:
        in_note[line.placed.note].append(line)
    for line, note in referring:
        year = max(line.figures)
        first = line.placed.cite(line.row, line.columns[year])
        if note not in notes:
            is_found = is_whole and sum(own in notes for _, own in referring) >= 0.8 * len(referring)
            if is_found and not any(
                figure in numbers for numbers in printed.values() for figure in line.figures.values()
            ):
                what = f"{line.placed.name(line.row, line.columns[year])} refers to note {note}, which was not found."
                yield Flagged("casting", what, None, (first,))
            continue
        if any(REDACTED in text for text in notes[note]):
            continue
        absent = [own for own, figure in line.figures.items() if figure not in printed[note]]
        totals = [other for other in in_note[note] if _may_be_its_total(line, other)]
        differing = [(other, own) for other in totals for own in _differing(line, other) if own in absent]
        if not differing and len(absent) == len(line.figures) == len(line.columns) == len(totals) == 1:
            theirs = totals[0].figures.get(year, Decimal(0))
            is_near = abs(theirs - line.figures[year]) <= _NEAR * theirs and _are_apart(theirs, line.figures[year])
            differing = [(totals[0], year)] if is_near else []
        for other, own in differing[:1]:
            yield _disagreement(line, other, own, f"note {note} on page {other.placed.page}")
        if not differing and len(absent) == len(line.figures) and sum(map(significant, line.figures.values())) > 5:
            homes = {
                o.placed.note
                for o in lines
                if o.placed.note and o.figures == line.figures and _may_be_its_total(line, o)
            }
            heading = set(terms(notes[min(homes)][0][:_LONGEST_HEADING])) if len(homes) == 1 else set()
            label = set(terms(line.cells.label))
            if label <= heading and label.isdisjoint(terms(" ".join(notes[note]))) and label:
                what = (
                    f"{line.placed.name(line.row, line.columns[year])} refers to note {note}, "
                    f"but is in note {min(homes)}."
                )
                yield Flagged("casting", what, None, (first,))


def _may_be_its_total(line: _Line, other: _Line) -> bool:
    label, scales = other.cells.label, {_scale(line), _scale(other)} - {None}
    is_last = other.row == len(other.placed.table.rows) - 1
    is_total = (is_last and (not label or TOTAL_LABEL.match(label))) or terms(label) == terms(line.cells.label)
    return bool(is_total) and len(scales) < 2


def _between_statements(lines: Sequence[_Line]) -> Iterator[Flagged]:
    """The profit is also the first line of the cash flows. A parent company's own statement is of the same kind."""
    by_label = defaultdict(list)
    for line in (line for line in lines if line.placed.table.statement and not line.placed.note):
        by_label[terms(line.cells.label)].append(line)
    for label, alike in by_label.items():
        for at, line in enumerate(alike if label else ()):
            for other in alike[at + 1 :]:
                is_elsewhere = line.placed.table.statement != other.placed.table.statement
                has_twin = any(
                    o.figures == other.figures and o.placed.table.statement == line.placed.table.statement
                    for o in alike
                )
                for year in _differing(line, other)[:1] if is_elsewhere and not has_twin else ():
                    yield _disagreement(line, other, year, f"page {other.placed.page}")


def _balance_sheets(lines: Sequence[_Line]) -> Iterator[Flagged]:
    sheets = defaultdict(list)
    for line in (line for line in lines if line.placed.table.statement == "balance"):
        sheets[line.placed.page, line.placed.block].append(line)
    for own in sheets.values():
        for sides in _SIDES:
            ours, theirs = ([line for line in own if re.fullmatch(side, line.cells.label, re.I)] for side in sides)
            for year in sorted(ours[-1].figures.keys() & theirs[-1].figures.keys()) if ours and theirs else ():
                if all(_are_apart(ours[-1].figures[year], one.figures.get(year, Decimal(0))) for one in theirs):
                    yield _disagreement(ours[-1], theirs[-1], year, f"“{theirs[-1].cells.label}”")
