"""Tell a ledger's entries from its totals, and give each entry the name that its group states once."""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from decimal import Decimal
from itertools import accumulate, compress, pairwise
from operator import not_

from msgspec.structs import replace

from pincite.domain.documents import Cell, Row, Table
from pincite.readers.tables.totals import TOTAL_LABEL

_ONLY_A_TOTAL = re.compile(
    r"(?:grand |sub-? ?)?totals?(?: (?:for|of) .*)?:?|.* (?:sub)?total:?"
    r"|(?:zwischen|gesamt)?summe:?|gesamt:?|[合总小]计"
    r"|(?:opening|closing) balance|(?:balance |total )?(?:(?:brought|carried) (?:forward|down)|[bc]/f(?:wd)?)",
    re.I,
)
_REMARK = re.compile("memo|note|comment|remark", re.I)
_OPTIONAL = re.compile(rf"{_REMARK.pattern}|ref|status|descr|detail|flag|paid|approv|che(?:que|ck)|\bpo\b", re.I)
_DIGITS = re.compile(r"[\W\d_]+")
_CENT = Decimal("0.011")
_ZERO = Decimal(0)


def with_ledger_totals(table: Table, summing_lines: Collection[int]) -> Table:
    """`summing_lines` are the lines on which a formula adds up other cells of its own column."""
    places = [place for place, row in enumerate(table.rows) if row.cells]
    headers = (table.corner, *table.columns)
    ledger = _Ledger([table.rows[place] for place in places], headers)
    stated = {at for at, place in enumerate(places) if table.lines[place] in summing_lines or ledger.is_labelled(at)}
    totals, proved = ledger.totals(stated)
    last = len(places) - 1
    if len(proved) < 2 and last not in proved and last > 2:
        # A pivot table puts each total above its rows, so it starts with one.
        _, above = _Ledger(ledger.rows[::-1], headers).totals({last - at for at in totals})
        totals |= {last - at for at in above} if len(above) > 1 and last in above else set()
    if not totals:
        return table
    marked = {places[at] for at in totals}
    rows = tuple(replace(row, is_total=True) if place in marked else row for place, row in enumerate(table.rows))
    return replace(table, rows=rows, adds_up=ledger.adds_up(totals, proved))


class _Ledger:
    def __init__(self, rows: Sequence[Row], headers: Sequence[str]) -> None:
        self.rows = rows
        columns = list(zip(*((Cell(row.label), *row.cells) for row in rows), strict=True))
        numeric = [
            2 * sum(c.number is not None for c in column) > sum(bool(c.text) for c in column) for column in columns
        ]
        self._amounts = [
            [_ZERO if cell.unit == "%" else cell.number or _ZERO for cell in column]
            for column, is_numeric in zip(columns, numeric, strict=True)
            if is_numeric
        ]
        self._texts = [
            [c.text for c in column] for column, is_numeric in zip(columns, numeric, strict=True) if not is_numeric
        ]
        self._usually_filled = [
            column
            for column, header in zip(self._texts, compress(headers, map(not_, numeric)), strict=True)
            if sum(map(bool, column)) > 0.55 * len(rows) and not _REMARK.search(header)
        ]
        self._labels = {text for column in self._texts for text in set(column) if _may_say_total(text)}

    def is_labelled(self, at: int) -> bool:
        """ "Total Energies" is a supplier if its row is as full as the others."""
        texts = [column[at] for column in self._texts if column[at] in self._labels]
        if all(text.lower().endswith("balance") for text in texts) and sum(bool(c[at]) for c in self._texts) > 3:
            return False  # The memo of a real posting.
        if any(_ONLY_A_TOTAL.fullmatch(text) for text in texts):
            return (
                self._gaps(at) > 0
                or len(self._usually_filled) < 3
                or any(len(text.split()) < 2 or text.lower().endswith("forward") for text in texts)
            )
        return bool(texts) and self._gaps(at) > 0 and texts[0] == next(c[at] for c in self._texts if c[at])

    def _gaps(self, at: int) -> int:
        return sum(not column[at] for column in self._usually_filled)

    def totals(self, stated: set[int]) -> tuple[set[int], set[int]]:
        """All the totals, and those of them that the figures prove."""
        totals, proved = stated | self._recurring(stated), set()
        starts = [[_ZERO] * len(self._amounts)]
        """The sums of the entries before each place where a total may start counting."""
        sums, since, previous = starts[0], 0, None
        for at in range(len(self.rows)):
            figures = [column[at] for column in self._amounts]
            recent = starts if len(starts) < 40 else [starts[0], *starts[-39:]]
            is_sum = any(_agree(figures, sums, start) for start in recent)
            is_carried = previous == at - 1 and _agree(figures, [column[at - 1] for column in self._amounts], starts[0])
            if (is_sum or is_carried) and (at in totals or self._stands_apart(at, since, figures)):
                totals.add(at)
                proved.add(at)
            if at in totals:
                # What is brought forward at the very top is part of every sum that is carried on.
                opening = [[a - b for a, b in zip(sums, figures, strict=True)]] if at == 0 else []
                starts += [*opening, sums] if since or opening else []
                since, previous = 0, at
            else:
                sums, since = [a + b for a, b in zip(sums, figures, strict=True)], since + 1
        return totals, proved

    def _stands_apart(self, at: int, entries: int, figures: list[Decimal]) -> bool:
        """An entry may equal the sum of those before it by chance. A total also looks different."""
        texts = [column[at] for column in self._texts]
        if not any(texts) and self._usually_filled:
            return True
        is_labelled = any(text in self._labels for text in texts)
        if self._gaps(at) > (entries == 1 and not is_labelled):
            return True
        # Round figures agree by chance far more often.
        digits = _digits(figures)
        is_last = at == len(self.rows) - 1
        if is_labelled and entries != 1 and (digits > 2 or is_last):
            return True
        is_new = any(
            text and column.count(text) == 1 and not text[0].isdigit()
            for text, column in zip(texts, self._texts, strict=True)
        )
        if not entries:
            return is_new and is_last and at > 3 and digits > 2
        return is_new and entries >= 3 and entries + digits >= 7 and (digits > 1 or is_last)

    def _recurring(self, stated: set[int]) -> set[int]:
        """Rows that share a word, whatever it means, and each sum the rows since the last of them."""
        entries = [[_ZERO if at in stated else figure for at, figure in enumerate(column)] for column in self._amounts]
        running = [[_ZERO, *accumulate(column)] for column in entries]
        found: set[int] = set()
        for places in self._rows_by_word():
            if (
                2 <= len(places) <= 0.7 * len(self.rows)
                and places[-1] >= len(places) + 1
                and not stated.issuperset(places)
            ):
                found |= set(places) if self._each_sums(places, running, stated) else set()
        return found

    def _rows_by_word(self) -> list[list[int]]:
        by_word: dict[tuple[int, str], list[int]] = defaultdict(list)
        for number, column in enumerate(self._texts):
            words = {text: _DIGITS.sub(" ", text).split() for text in set(column)}
            for at, text in enumerate(column):
                for word in {*words[text][:1], *words[text][-1:]}:
                    by_word[number, word].append(at)
        return list(by_word.values())

    def _each_sums(self, places: list[int], running: list[list[Decimal]], stated: set[int]) -> bool:
        widest = 0
        for last, at in pairwise([-1, *places]):
            figures = [column[at] for column in self._amounts]
            sums, start = [column[at] for column in running], [column[last + 1] for column in running]
            carried = [a - column[last] for a, column in zip(start, self._amounts, strict=True)] if last >= 0 else start
            is_grand = at == places[-1] and last == at - 1 and len(places) > 2
            if at and not (is_grand or _agree(figures, sums, start) or _agree(figures, sums, carried)):
                return False
            widest = max(widest, sum(between not in stated for between in range(last + 1, at)))
        # A first row is taken on trust, and one round figure that agrees proves little.
        return widest > 1 and (len(places) - (places[0] == 0) > 1 or _digits(figures) > 2)

    def adds_up(self, totals: set[int], proved: set[int]) -> bool:
        """Only a list of entries is judged here, and only by rows that say they are totals."""
        if len(self._usually_filled) < 2 and len(self.rows) <= 200:
            return True
        claimed = (at for at in totals - proved if at and any(TOTAL_LABEL.match(c[at]) for c in self._texts))
        is_above_its_rows = len(totals) > 1 and len(self.rows) - 1 not in totals
        return is_above_its_rows or not any(column[at] for at in claimed for column in self._amounts)


def _digits(figures: Sequence[Decimal]) -> int:
    return max((len(figure.normalize().as_tuple().digits) for figure in figures), default=0)


def _may_say_total(text: str) -> bool:
    return len(text) < 80 and bool(TOTAL_LABEL.match(text) or _ONLY_A_TOTAL.fullmatch(text))


def _agree(figures: Sequence[Decimal], sums: Sequence[Decimal], start: Sequence[Decimal]) -> bool:
    """A balance, a price or a number beside the sums need not add up."""
    matches = filled = 0
    for figure, total, before in zip(figures, sums, start, strict=True):
        if figure:
            filled += 1
            matches += abs(total - before - figure) < _CENT
    return matches > 0 and 2 * matches >= filled


def with_group_names(table: Table) -> tuple[Table, list[int]]:
    """The table with blanks filled from above in the columns that name groups, and those columns, labels first."""
    grid = [[row.label, *(cell.text for cell in row.cells)] for row in table.rows]
    entries = [place for place, row in enumerate(table.rows) if row.cells and not row.is_total]
    if len(entries) < 3:
        return table, []
    first_amount = next(
        (c for c in range(1, len(table.columns) + 1) if any(table.rows[p].cells[c - 1].number for p in entries[:20])), 0
    )
    has_details = any(all(grid[place][column] for place in entries) for column in range(first_amount))
    filled: list[int] = []
    for column, header in enumerate((table.corner, *table.columns)[:first_amount]):
        blanks = sum(not grid[place][column] for place in entries)
        names = [
            line[column]
            for line, row in zip(grid, table.rows, strict=True)
            if column < len(line) and line[column] and not row.is_total
        ]
        is_outermost = column == len(filled)
        is_grouped = all(a != b for a, b in pairwise(names)) if is_outermost else len(set(names)) == len(names) > 1
        is_sparse = blanks >= (0.25 if has_details else 0.45) * len(entries) and blanks > 1
        if header and is_sparse and is_grouped and not _OPTIONAL.search(header) and _fill(grid, table.rows, column):
            filled.append(column)
    rows = (
        tuple(
            replace(
                row,
                label=line[0],
                cells=tuple(c if c.text == t else Cell(t) for c, t in zip(row.cells, line[1:], strict=True)),
            )
            for row, line in zip(table.rows, grid, strict=True)
        )
        if filled
        else table.rows
    )
    return replace(table, rows=rows), filled


def _fill(grid: list[list[str]], rows: Sequence[Row], column: int) -> bool:
    """Nothing is filled if some entry has no name above it, since the blanks then mean something else."""
    names, name = [], ""
    for line, row in zip(grid, rows, strict=True):
        name = name if row.is_total or column >= len(line) else line[column] or name
        if row.cells and not row.is_total:
            names.append((line, name))
    if not all(name for _, name in names):
        return False
    for line, name in names:
        line[column] = name
    return True
