"""Read a printed list of dated entries, such as a bank statement, by the columns of its header.

Its entries wrap, its dates may be given once a day and most of its amounts are blank, so figures alone do not line up.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

from msgspec.structs import replace

from pincite.domain.documents import Block, Cell, Row, Table
from pincite.domain.numbers import MONEY, currency_named
from pincite.readers.layout.lines import Line, Segment, Word, box_around, split_at_gaps
from pincite.readers.tables.cells import typed
from pincite.retrieval.ledgers import DAY

_DATE_HEADER = re.compile(r"(?:[\w.]+ )?(?:date|datum)|date of \w+|buchung\w*|posted", re.I)
_MONEY_HEADER = re.compile(
    r"(?:(?:running |net |gross |total )?(?:amount|balance)|debits?|credits?|(?:paid |money )?(?:in|out)|withdrawals?"
    rf"|deposits?|payments?|receipts?|charges?|betrag|saldo|soll|haben|net|vat|tax|gross|total)"
    rf"(?: ?\(?(?:{MONEY})\)?)?",
    re.I,
)
_WORDS_HEADER = re.compile(
    r"descr|detail|narrat|particular|memo|transaction|merchant|payee|supplier|vendor|customer|\bname|text|zweck", re.I
)
_AMOUNT = re.compile(r"(\S{0,4} ?[\d,.' ]*\d[.,]\d\d\)?-?)(?: ?(?:[CD]R?|OD|€))?", re.I)
_SUMMING = re.compile(r"(?:sub-? ?)?totals?\b|.*\b(?:balance|forward)\b", re.I)
_COLUMN_GAP = 0.45
_WRAPPED = 0.6
_FARTHEST = 4.0
_FEWEST_ENTRIES = 2


class _Column(NamedTuple):
    left: float
    right: float
    name: str

    @property
    def is_money(self) -> bool:
        return bool(_MONEY_HEADER.fullmatch(self.name))


class Entries(NamedTuple):
    start: int
    end: int
    """The lines that it takes."""
    block: Block


def entries_in(lines: Sequence[Line]) -> Entries | None:
    """The first such list."""
    for start in range(len(lines) - 1):
        if found := _header_at(lines, start):
            columns, body = found
            reader = _Reader(columns)
            end = reader.read(lines, body)
            if reader.is_a_list():
                corner, *headers = (column.name for column in columns)
                currency = currency_named(" ".join([*headers, *(cell.text for cell in reader.amounts())]))
                table = Table(tuple(headers), reader.rows(), corner=corner, currency=currency, is_entries=True)
                return Entries(start, end, Block(table.as_text(), "table", box_around(list(lines[start:end])), table))
    return None


def _pieces(line: Line) -> list[Segment]:
    return split_at_gaps([word for segment in line.segments for word in segment.words], line.height, _COLUMN_GAP)


def _header_at(lines: Sequence[Line], start: int) -> tuple[list[_Column], int] | None:
    """The columns, and the line after the header, which may have two."""
    line, below = lines[start], lines[start + 1]
    if len(line.segments) < 3 or not _WORDS_HEADER.search(line.text) or any(map(str.isdigit, line.text)):
        return None
    columns = [_Column(piece.left, piece.right, piece.text) for piece in _pieces(line)]
    is_two_lines = _gap(line, below) < _WRAPPED and not any(map(str.isdigit, below.text)) and len(below.segments) > 1
    for piece in _pieces(below) if is_two_lines else ():
        at = next((i for i, c in enumerate(columns) if c.left < piece.right and piece.left < c.right), None)
        above = _Column(piece.left, piece.right, "") if at is None else columns.pop(at)
        name = f"{above.name} {piece.text}".strip()
        columns = sorted([*columns, _Column(min(above.left, piece.left), max(above.right, piece.right), name)])
    is_dated = any(_DATE_HEADER.fullmatch(column.name) for column in columns[:3])
    return (columns, start + 1 + is_two_lines) if is_dated and columns[-1].is_money else None


def _gap(above: Line, line: Line) -> float:
    return (line.top - above.bottom) / max(line.height, 1.0)


class _Reader:
    def __init__(self, columns: list[_Column]) -> None:
        self._columns = columns
        self._money = [at for at, column in enumerate(columns) if column.is_money]
        self._date = next(at for at, column in enumerate(columns) if _DATE_HEADER.fullmatch(column.name))
        self._rows: list[list[Cell]] = []
        self._ends_with_amounts = False

    def read(self, lines: Sequence[Line], start: int) -> int:
        """Returns the line after the last entry."""
        end, kept = start, 0
        for at in range(start, len(lines)):
            gap = _gap(lines[at - 1], lines[at])
            if gap > _FARTHEST or (at + 1 < len(lines) and _header_at(lines, at)):
                break
            cells = self._cells(lines[at])
            if any(cells[column].text and not _AMOUNT.fullmatch(cells[column].text) for column in self._money):
                break
            self._take(cells, is_close=gap < _WRAPPED)
            if self._has_amount(self._rows[-1]):
                end, kept = at + 1, len(self._rows)
        del self._rows[kept:]
        return end

    def _has_amount(self, cells: Sequence[Cell]) -> bool:
        return any(cells[column].text for column in self._money)

    def _take(self, cells: list[Cell], *, is_close: bool) -> None:
        """The amount of an entry of several lines stands on its first line or on its last."""
        last = self._rows[-1] if self._rows else None
        is_dated = bool(DAY.match(cells[self._date].text))
        if last is None or is_dated:
            self._rows.append(cells)
            return
        is_open = not self._has_amount(last) and any(cell.text for cell in last[1:])
        is_summing = any(_SUMMING.match(cell.text) for cell in cells)
        if self._has_amount(cells):
            goes_on = is_open and not is_summing
        else:
            is_heading = not any(cell.text for cell in cells[1:]) and (not self._date or not is_close)
            goes_on = not is_heading and (is_open or (is_close and not self._ends_with_amounts))
        if not goes_on:
            self._rows.append(cells)
            return
        self._ends_with_amounts = self._ends_with_amounts or self._has_amount(cells)
        last[:] = [
            replace(old, text=f"{old.text} {new.text}", number=None)
            if old.text and new.text
            else new
            if new.text
            else old
            for old, new in zip(last, cells, strict=True)
        ]

    def _cells(self, line: Line) -> list[Cell]:
        held: list[list[Word]] = [[] for _ in self._columns]
        for piece in _pieces(line):
            words = list(piece.words)
            while words and (amount := self._last_amount(words, held)):
                held[amount[0]], words = words[amount[1] :], words[: amount[1]]
            if words:
                at = self._under(words[0][0], words[-1][2])
                # A date that fills its column may touch the words beside it.
                after = self._columns[min(at + 1, len(held) - 1)].left - 2
                is_cut = at == self._date and DAY.match(piece.text) and at + 1 < len(held)
                held[at] += [word for word in words if not is_cut or word[0] < after]
                held[min(at + 1, len(held) - 1)] += [word for word in words if is_cut and word[0] >= after]
        return [self._cell(words, line, at) for at, words in enumerate(held)]

    def _last_amount(self, words: list[Word], held: list[list[Word]]) -> tuple[int, int] | None:
        """The column of an amount at the end of these words, and where among them it starts."""
        for first in range(max(len(words) - 3, 0), len(words)):
            text, left, right = " ".join(word[4] for word in words[first:]), words[first][0], words[-1][2]
            found = _AMOUNT.fullmatch(text)
            if found and typed(found[1]).number is not None and right > self._columns[self._money[0]].left - 4:
                at = min(self._money, key=lambda at: self._distance(at, left, right))
                if not held[at] and self._columns[self._under(left, right)].is_money:
                    return at, first
        return None

    def _distance(self, at: int, left: float, right: float) -> float:
        column = self._columns[at]
        return min(
            abs(column.left - left), abs(column.right - right), abs(column.left + column.right - left - right) / 2
        )

    def _under(self, left: float, right: float) -> int:
        places = range(len(self._columns))
        met = (at for at in places if self._columns[at].left < right and left < self._columns[at].right)
        return next(met, min(places, key=lambda at: self._distance(at, left, right)))

    def _cell(self, words: list[Word], line: Line, at: int) -> Cell:
        if not words:
            return Cell()
        text = " ".join(word[4] for word in sorted(words))
        box = round(min(words)[0], 1), round(line.top, 1), round(max(words)[2], 1), round(line.bottom, 1)
        return typed(text, box) if at in self._money else Cell(text, box=box)

    def amounts(self) -> list[Cell]:
        return [row[column] for row in self._rows for column in self._money if row[column].text]

    def is_a_list(self) -> bool:
        entries = [row for row in self._rows if self._has_amount(row)]
        dates = [row[self._date].text for row in entries if row[self._date].text]
        days = sum(bool(DAY.match(text)) for text in dates)
        return len(entries) >= min(_FEWEST_ENTRIES, len(self._rows)) and days > 0 and 3 * days >= len(dates)

    def rows(self) -> tuple[Row, ...]:
        return tuple(
            Row(label.text, tuple(cells) if any(c.text for c in cells) else ()) for label, *cells in self._rows
        )
