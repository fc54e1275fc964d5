"""What every kind of table shares: clean labels, parent headings, and telling a header from data."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from msgspec.structs import replace

from pincite.domain.dates import YEAR
from pincite.domain.documents import Block, Box, Cell, Row, Table
from pincite.readers.footnotes import marks_in

_YEAR_CELL = re.compile(r"(?:19[5-9]\d|20\d\d)(?:\s*(?:\(\w{1,2}\)|\*+),?)*|20\d\d[1-9]")
_FOOTNOTE_MARKS = re.compile(r"(?<=\S)(?:\s*(?:\((?:\d{1,2}|[a-hA-H])\),?|[*†‡⁰¹²³⁴-⁹]+))+$")
_YEAR = re.compile(YEAR)
_LEADING_MARK = re.compile(r"(?:^| )\([a-h1-9]\)(?= )")
_LEADERS = re.compile(r"(?:\s*[.…_]){3,}\s*$")
_ENTITY = re.compile(r"(?:the )?(?:group|consolidated|(?:parent )?company|parent):?", re.I)
_CLOSES_SECTION = re.compile(r"total\b|(?:net )?cash (?:\(?(?:provided|used|flows?|from)\b).*activities", re.I)


class DraftRow(NamedTuple):
    label: str
    cells: tuple[Cell, ...]
    indent: float = 0.0


def is_figure(cell: Cell) -> bool:
    """A number that is not merely a year, which would make its line a header."""
    return cell.number is not None and not _YEAR_CELL.fullmatch(cell.text)


def clean_label(label: str) -> str:
    if label[-1:].isalpha():  # Most labels, and these patterns are slow to fail.
        return label.strip()
    return _FOOTNOTE_MARKS.sub("", _LEADERS.sub("", label)).strip()


def table_block(columns: Sequence[str], drafts: Sequence[DraftRow], corner: str, box: Box | None = None) -> Block:
    currencies = Counter(cell.unit for draft in drafts for cell in draft.cells if cell.unit not in ("", "%"))
    currency = currencies.most_common(1)[0][0] if currencies else ""
    headers = tuple(clean_label(_LEADING_MARK.sub("", column)) for column in columns)
    table = Table(headers, _with_entities(drafts, corner), corner=corner, currency=currency)
    return Block(table.as_text(), "table", box, table)


def _with_entities(drafts: Sequence[DraftRow], corner: str) -> tuple[Row, ...]:
    """Under "Group" or "Company" stands everything up to the other, whatever subtotals come between."""
    starts = [place for place, draft in enumerate(drafts) if not draft.cells and _ENTITY.fullmatch(draft.label)]
    if len(starts) + bool(_ENTITY.fullmatch(corner)) < 2:
        return _with_parents(drafts)
    rows: list[Row] = []
    for start, end in pairwise([-1, *starts, len(drafts)]):
        entity = drafts[start].label if start >= 0 else corner
        rows += [Row(entity)] if start >= 0 else []
        over = (entity.rstrip(":"),) if _ENTITY.fullmatch(entity) else ()
        rows += [replace(row, parents=(*over, *row.parents)) for row in _with_parents(drafts[start + 1 : end])]
    return tuple(rows)


def _with_parents(drafts: Sequence[DraftRow]) -> tuple[Row, ...]:
    rows = []
    headings: list[DraftRow] = []
    indented_under: set[DraftRow] = set()
    previous_was_heading = False
    for draft in drafts:
        label = clean_label(draft.label)
        closing = not label or bool(_CLOSES_SECTION.match(label))
        while headings and label:
            outdent = headings[-1].indent - draft.indent
            if draft.cells:
                ended = not closing and (outdent > 2 or (outdent > -2 and headings[-1] in indented_under))
            else:
                ended = outdent > -2 and not previous_was_heading
            if not ended:
                break
            headings.pop()
        marks = tuple(marks_in(draft.label)) if label != draft.label else ()
        rows.append(Row(label, draft.cells, tuple(heading.label for heading in headings), marks=marks))
        if not draft.cells:
            headings.append(DraftRow(label.rstrip(":"), (), draft.indent))
        elif headings and closing and not _YEAR.search(headings[-1].label):
            headings.pop()
        elif headings and draft.indent > headings[-1].indent + 2:
            indented_under.add(headings[-1])
        previous_was_heading = not draft.cells
    return tuple(rows)
