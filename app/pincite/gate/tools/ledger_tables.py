"""Give each column of a ledger a type and a role, and work out what is not printed: sections and signed amounts."""

import hashlib
import re
from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal
from itertools import chain, combinations, pairwise, permutations
from operator import add, eq
from typing import Any, cast, get_args

from msgspec.structs import replace

from pincite.domain.basis import bases_named
from pincite.domain.dates import MONTH
from pincite.domain.days import plainly_in
from pincite.domain.documents import Cell, Page
from pincite.domain.ledgers import DateRole, Kind, Ledger, LedgerColumn, NumberRole, Role
from pincite.domain.library import Document
from pincite.domain.numbers import currency_named, scale_named
from pincite.gate.tools import ledger_dates
from pincite.gate.tools.ledger_balances import direction_of, steps_of
from pincite.gate.tools.ledger_figures import amounts_in, are_figures
from pincite.gate.tools.ledger_rows import Gathered, as_entries, as_statement, gathered, sections
from pincite.readers.formats import is_spreadsheet
from pincite.retrieval.ledgers import header_of, header_words, role_named
from pincite.store.ledger_cells import ORDINARY, LedgerCells, Origin, as_table, with_counts

VERSION = 4
"""Raise this when cells would come out differently, so that stored ones are not used."""

Layouts = Mapping[str, Mapping[int, str]]
"""The roles that people have set, by layout and column."""

_LONG = 8
_AMOUNT_HEADERS = [
    re.compile(words)
    for words in (
        r"^(?:total |transaction |payment )?(?:amount|amt|betrag|金额)\b(?! (?:paid|due|applied|refunded|out))",
        r"^(?:grand |invoice |line )?total$",
        r"^actuals?\b|^expended|^gross\b|^net book",
        r"\b(?:value|spend|revenue|sales|fees|expenditures?)\b",
        r"amount|amt|total|\bnet\b|\bsum\b|cost|balance",
    )
]
_HEADS_FIGURES = re.compile(rf"\d|^(?:current|not (?:yet )?due|{MONTH})$", re.I)
_OF_BALANCES = re.compile(r"balance sheet|trial balance|\bag(?:e?ing|ed)\b|\bas (?:of|at)\b|financial position", re.I)
_YEAR_ENDS = re.compile(r"\b(?:year|12 months|twelve months) (?:end(?:ed|ing)?|to)\b", re.I)
_DEBIT_MARKS = frozenset("d dr db dbit deb debit s soll out af withdrawal 借".split())
_CREDIT_MARKS = frozenset("c cr crdt cred credit h haben in bij deposit 贷".split())
_VOID = frozenset("reverted declined failed void voided cancelled canceled denied deleted storniert abgelehnt".split())
_BALANCE = re.compile("balance|saldo", re.I)
_PROVES_A_BALANCE = 0.6
_SAMPLE = 200
_FEW = 8
_ZERO = Decimal(0)


def is_long(document: Document) -> bool:
    """Long enough that putting it together for each question would be felt."""
    return document.pages > _LONG and is_spreadsheet(document.name)


def ledgers_in(pages: Iterable[Page], reader_version: int, layouts: Layouts) -> list[LedgerCells]:
    """They are not yet named: a document's name can change while its cells are kept."""
    typings = [typing for table in gathered(pages, reader_version) if (typing := _Typing(table, layouts)).lines]
    covers = [one for one, below in pairwise(typings) if one.is_cover_of(below)]
    return [typing.cells(position) for position, typing in enumerate(one for one in typings if one not in covers)]


class _Typing:
    def __init__(self, table: Gathered, layouts: Layouts) -> None:
        self._head = head = table.head
        printed = (head.corner, *head.columns)
        headers = [header if head.lines or head.is_entries else header_of(header) for header in printed]
        above = (text.removesuffix(header) for text, header in zip(printed, headers, strict=True))
        self._title = " ".join(" ".join([head.title or table.context[:300], *above]).split())
        self._context = f"{table.context}\n{self._title}"
        self._layout = hashlib.sha256("\n".join(map(header_words, headers)).encode()).hexdigest()[:24]
        self._given = layouts.get(self._layout, {})
        entries = [line.cells for line in table.lines if line.cells and not line.is_total]
        self._columns = [self._typed(at, header, entries) for at, header in enumerate(headers)]
        for at, header in enumerate(headers):
            if header and header in headers[:at]:
                self._set(at, name=f"{header} ({headers[:at].count(header) + 1})")
        self._day = self._main_date()
        self._holds_balances = self._day is None and (
            head.statement == "balance" or bool(_OF_BALANCES.search(self._title))
        )
        figures = self._of_kind("number")
        if self._day is None or not figures:
            is_of_names = self._columns[0].role == "party"
            lines = table.lines if is_of_names else as_statement(table.lines, figures, self._holds_balances)
        else:
            amounts = [at for at in figures if not _BALANCE.search(headers[at])] or figures
            lines = as_entries(table.lines, self._day, amounts, [*self._of_kind("text"), self._day])
        rows = [line for line in lines if line.cells]
        # A statement's totals are kept, to be given when they are asked for by name.
        kept = [at for at, line in enumerate(rows) if not line.is_total or self._day is None]
        self._totals = sum(line.is_total for line in rows)
        self._sections = [under[at] for at in kept] if (under := sections(lines)) else []
        self.lines = [rows[at] for at in kept]
        self._data: dict[str, list[Any]] = {}
        self._doubts: list[str] = []

    def is_cover_of(self, below: "_Typing") -> bool:
        """A few labels with their values, such as who prepared the list of entries under them."""
        is_brief = len(self._columns) == 2 and len(self.lines) < _FEW
        return is_brief and self._head.sheet == below._head.sheet and below._day is not None

    def _of_kind(self, kind: Kind) -> list[int]:
        return [at for at, column in enumerate(self._columns) if column.kind == kind]

    def _with_role(self, role: Role) -> int | None:
        return next((at for at, column in enumerate(self._columns) if column.role == role), None)

    def _set(self, at: int, **changes: Any) -> None:
        """What a person has said of a column stands."""
        if at not in self._given or "role" not in changes:
            self._columns[at] = replace(self._columns[at], **changes)

    def _typed(self, at: int, header: str, entries: Sequence[Sequence[Cell]]) -> LedgerColumn:
        name = header or f"Column {at + 1}"
        filled = [cells[at] for cells in entries if cells[at].text]
        sample = filled[:: len(filled) // _SAMPLE + 1]
        grain = ledger_dates.grain_of(header, [cell.text for cell in sample])
        if (given := self._given.get(at, "").partition(":")[0]) == "balance":
            return LedgerColumn(name, "number", role="balance")
        if given:
            is_date, is_number = given in get_args(DateRole), given in (*get_args(NumberRole), "number")
            role = cast(Role, "" if given in ("text", "number") else given)
            return LedgerColumn(
                name, "date" if is_date else "number" if is_number else "text", role=role, grain=grain or "day"
            )
        if grain:
            return LedgerColumn(
                name, "date", role=role_named(header, "date") if grain == "day" else "period", grain=grain
            )
        kind: Kind = "number" if are_figures(header, sample, is_label=not at) else "text"
        if not filled and (role_named(header, "number") or _HEADS_FIGURES.search(header)):
            kind = "number"
        return LedgerColumn(name, kind, role=role_named(header, kind))

    def _main_date(self) -> int | None:
        """The date of the transaction itself, before those on which it fell due, was paid or was keyed."""
        days = [at for at in self._of_kind("date") if self._columns[at].grain == "day"]
        main = min(
            days,
            key=lambda at: ("date", "", "settled", "entered", "due", "period").index(self._columns[at].role),
            default=None,
        )
        if main is not None:
            self._set(main, role="date")
        return main

    def cells(self, position: int) -> LedgerCells:
        head, data = self._head, self._data
        data["page"], data["line"] = [line.page for line in self.lines], [line.number for line in self.lines]
        label = next((at for at in self._of_kind("text") if any(line.cells[at].text for line in self.lines)), 0)
        data["aside"] = [label if line.is_total else ORDINARY for line in self.lines]
        for at, cells in enumerate(zip(*(line.cells for line in self.lines), strict=True)):
            self._take(at, cells)
        quoted = tuple(range(len(self._columns)))
        self._date_months()
        self._mark_texts()
        void = self._set_void_aside()
        self._add_sections()
        self._find_tax()
        self._split_by_side()
        self._find_balance()
        amount = self._signed() or self._main_amount()
        if self._with_role("party") is None and self._day is None and not self._columns[label].role:
            self._set(label, role="account")
        data["n"] = [*range(len(data["page"]))]
        table = as_table(data, self._columns)
        year_end = _YEAR_ENDS.search(self._title)
        ledger = Ledger(
            "",
            position,
            head.sheet,
            self._title,
            tuple(self._columns),
            data["aside"].count(ORDINARY),
            (self.lines[0].page, self.lines[-1].page),
            self._totals,
            amount=None if amount is None else amount[0],
            void=void,
            holds_balances=self._holds_balances,
            year_end=next((p.month for p in plainly_in(self._title[year_end.end() :])), 0) if year_end else 0,
            layout=self._layout,
            given=tuple(sorted(self._given.items())),
            doubts=tuple(self._doubts),
        )
        origin = Origin("", head.sheet, head.letters, quoted, head.letters[:1] + head.letters[-1:])
        return LedgerCells(with_counts(ledger, table), (origin,), table)

    def _take(self, at: int, cells: Sequence[Cell]) -> None:
        column, head = self._columns[at], self._head
        texts = self._data[f"t{at}"] = [cell.text for cell in cells]
        if column.kind == "date" and column.grain != "day":
            self._data[f"v{at}"] = ledger_dates.period_starts(texts, column.grain)
        elif column.kind == "date":
            order = {"dmy": True, "mdy": False}.get(self._given.get(at, "").partition(":")[2], head.day_first)
            days = ledger_dates.days_of(texts, order, self._context)
            self._data[f"v{at}"] = (
                ledger_dates.once_a_day(texts, days, is_printed=not head.lines) if at == self._day else days
            )
        elif column.kind == "number":
            self._data[f"v{at}"] = amounts_in(cells, are_labels=not at, is_balance="balance" in column.name.lower())
            units = {cell.unit for cell in cells} - {""}
            if len(units) > 1:
                self._data[f"u{at}"] = [cell.unit for cell in cells]
            unit = currency_named(column.name) or (min(units) if len(units) == 1 else "")
            if column.role == "quantity" or unit == "%":
                self._set(at, unit=unit or ("%" if "%" in column.name else "count"))
                return
            has_own = self._with_role("currency") is not None or len(units) > 1
            unit = unit or ("" if has_own else head.currency or currency_named(head.units))
            self._set(at, unit=unit, scale=scale_named(column.name) or scale_named(head.units) or 1)

    def _date_months(self) -> None:
        year = next((at for at in self._of_kind("date") if self._columns[at].grain == "year"), None)
        for at in self._of_kind("text") if year is not None and self._day is None else ():
            is_named = header_words(self._columns[at].name) in ("month", "monat", "month name", "calendar month")
            if is_named and (months := ledger_dates.months_of_years(self._data[f"t{at}"], self._data[f"v{year}"])):
                self._data[f"v{at}"] = months
                self._set(at, kind="date", role="period", grain="month")

    def _mark_texts(self) -> None:
        """Some roles show in a column's few values, whatever its header."""
        for at in self._of_kind("text"):
            values = {text.lower().rstrip(".") for text in set(self._data[f"t{at}"][:2000])} - {""}
            if not 0 < len(values) < _FEW:
                continue
            if values <= _DEBIT_MARKS | _CREDIT_MARKS and (values & _DEBIT_MARKS and values & _CREDIT_MARKS):
                self._set(at, role="side")
            elif len({bases_named(value) for value in values if len(value.split()) < 3} - {()}) > 1:
                self._set(at, role="basis")

    def _set_void_aside(self) -> int:
        aside, count = self._data["aside"], 0
        for at in (at for at, column in enumerate(self._columns) if column.role == "status"):
            void = {text for text in set(self._data[f"t{at}"]) if text.lower() in _VOID}
            for row in (row for row, text in enumerate(self._data[f"t{at}"]) if text in void) if void else ():
                aside[row], count = at, count + (aside[row] == ORDINARY)
        return count

    def _derive(self, column: LedgerColumn, texts: list[str], values: list[Any] | None = None) -> int:
        at = len(self._columns)
        self._columns.append(replace(column, is_derived=True))
        self._data[f"t{at}"] = texts
        if values is not None:
            self._data[f"v{at}"] = values
        return at

    def _add_sections(self) -> None:
        nearest, outermost = ([under[level] for under in self._sections] for level in (0, 1))
        if len(set(nearest)) > 1 or (self._day is not None and any(nearest)):
            self._derive(LedgerColumn("Section", "text", role="section"), nearest)
        if outermost != nearest:
            self._derive(LedgerColumn("Main section", "text", role="section"), outermost)

    def _find_tax(self) -> None:
        samples = {at: self._movements(at, None, _SAMPLE) for at in self._of_kind("number")}
        for tax in (at for at in samples if self._columns[at].role == "tax" and any(samples[at])):
            for net, gross in permutations(sorted(set(samples) - {tax})[:12], 2):
                agreeing = sum(map(eq, map(add, samples[net], samples[tax]), samples[gross]))
                if agreeing > 0.9 * len(samples[tax]) and sum(map(abs, samples[tax])) < sum(map(abs, samples[net])):
                    self._set(net, role="net")
                    self._set(gross, role="gross")
                    return

    def _main_amount(self) -> tuple[int] | None:
        figures = [at for at in self._of_kind("number") if self._columns[at].role not in ("quantity", "tax")]
        figures = [at for at in figures if any(self._data[f"v{at}"]) and self._columns[at].unit != "%"]
        names = {at: header_words(self._columns[at].name) for at in figures}
        stated = (at for role in ("amount", "signed", "gross") for at in figures if self._columns[at].role == role)
        named = (at for header in _AMOUNT_HEADERS for at in figures if header.search(names[at]))
        with_pence = (at for at in figures if any(value and value % 1 for value in self._data[f"v{at}"][:_SAMPLE]))
        main = next(chain(stated, named, with_pence, figures), None)
        if main is not None and not self._columns[main].role:
            self._set(main, role="amount")
        return None if main is None else (main,)

    def _split_by_side(self) -> None:
        """An amount with a mark beside it is given a column for each side, like a ledger that prints them so."""
        side = self._with_role("side")
        if side is None or self._with_role("debit") is not None or not (main := self._main_amount()):
            return
        texts, values = self._data[f"t{main[0]}"], self._data[f"v{main[0]}"]
        marks = [text.lower().rstrip(".") for text in self._data[f"t{side}"]]
        # Where the amounts have their signs already, those of one side are all negative.
        signs = {(mark in _DEBIT_MARKS, value < 0) for mark, value in zip(marks, values, strict=True) if value}
        is_signed = signs in ({(True, True), (False, False)}, {(True, False), (False, True)})
        for name, role, own in (("Debits", "debit", _DEBIT_MARKS), ("Credits", "credit", _CREDIT_MARKS)):
            picked = [
                (v if v is None or not is_signed else abs(v)) if m in own else None
                for m, v in zip(marks, values, strict=True)
            ]
            shown = [text if mark in own else "" if mark else text for mark, text in zip(marks, texts, strict=True)]
            at = self._derive(replace(self._columns[main[0]], name=name, role=cast(Role, role)), shown, picked)
            self._copy_units(main[0], at)

    def _copy_units(self, source: int, target: int) -> None:
        if f"u{source}" in self._data:
            self._data[f"u{target}"] = self._data[f"u{source}"]

    def _signed(self) -> tuple[int] | None:
        """A journal counts its debits as positive, and a bank statement what comes in."""
        debit, credit = self._with_role("debit"), self._with_role("credit")
        if debit is None or credit is None or plainly_in(self._columns[debit].name):
            return None
        sides = [self._movements(at, None) for at in (debit, credit)]
        debits, credits = ([-value for value in side] if sum(side) < 0 and max(side) <= 0 else side for side in sides)
        values = [a - b for a, b in zip(debits, credits, strict=True)]
        names = [self._columns[at].name for at in (debit, credit)]
        if "movement" in self._data:
            is_bank = sum(map(eq, values, self._data["movement"])) < len(values) / 2
        else:
            accounts = (self._data[f"t{at}"] for at, c in enumerate(self._columns) if c.role in ("account", "section"))
            is_journal = self._day is None or not sum(values) or any(len(set(texts)) > 2 for texts in accounts)
            is_bank = not is_journal or not re.search("deb|dr|soll|借", names[0], re.I)
        pairs = zip(
            self._data[f"t{debit}"],
            self._data[f"v{debit}"],
            self._data[f"t{credit}"],
            self._data[f"v{credit}"],
            strict=True,
        )
        unread = [a if a and x is None else b if b and y is None else None if a or b else "" for a, x, b, y in pairs]
        signed = [
            (_ZERO - v if is_bank else v) if text is None else None for v, text in zip(values, unread, strict=True)
        ]
        name = " less ".join(names[::-1] if is_bank else names)
        texts = [f"{value:f}" if text is None else text for value, text in zip(signed, unread, strict=True)]
        column = replace(
            self._columns[debit], name=name, role="signed", unit=self._columns[debit].unit or self._columns[credit].unit
        )
        at = self._derive(column, texts, signed)
        self._copy_units(debit, at)
        return (at,)

    def _find_balance(self) -> None:
        """A column that moves from row to row by the amounts beside it."""
        numeric, given = self._of_kind("number"), self._with_role("balance")
        printed = [at for at in numeric if not self._columns[at].is_derived and at not in self._given]
        named = [at for at in printed if _BALANCE.search(self._columns[at].name)]
        likely = [] if self._day is None else [*dict.fromkeys([*named, *printed[::-1][:2]])]
        is_two_sided = self._with_role("debit") is not None and self._with_role("credit") is not None
        for column in likely if given is None else [given]:
            balances, others = self._data[f"v{column}"][:_SAMPLE], [at for at in numeric if at != column][-6:]
            ways = [(one, None, 0) for one in others] + [
                (*pair, sign) for pair in combinations(others, 2) for sign in (-1, 1)
            ]
            fits = [
                (direction_of(balances, self._movements(a, b, _SAMPLE, sign)), (a, b, None, sign))
                for a, b, sign in ways
            ]
            (agreeing, sign, turn), way = max(fits, key=lambda fit: fit[0][0], default=((0.0, 0, 0), (0, 0, None, 0)))
            if agreeing > _PROVES_A_BALANCE:
                self._run_balance(column, [sign * amount for amount in self._movements(*way)], turn)
                return
            if column == given or (
                column in named and (is_two_sided or "running" in self._columns[column].name.lower())
            ):
                days = [day for day in self._data.get(f"v{self._day}", ()) if day]
                self._run_balance(column, None, -1 if days and days[0] > days[-1] else 1)
                return

    def _run_balance(self, column: int, movements: list[Decimal] | None, turn: int) -> None:
        balances = self._data[f"v{column}"]
        self._columns[column] = replace(self._columns[column], kind="balance", role="balance")
        self._data["turn"] = [turn * at for at in range(len(balances))]
        if movements is None:
            self._doubts.append(f"{self._columns[column].name} does not follow from the amounts beside it.")
            return
        self._data["movement"] = movements
        if self._with_role("section") is None and self._with_role("account") is None:
            live = [
                amount if aside == ORDINARY else _ZERO
                for amount, aside in zip(movements, self._data["aside"], strict=True)
            ]
            if breaks := sum(moved != amount for moved, amount in steps_of(balances, live, turn)):
                self._doubts.append(
                    f"{self._columns[column].name} does not follow from the amounts in {breaks:,} of the rows, "
                    "so rows may be missing or misread."
                )

    def _movements(self, plus: int, other: int | None, count: int | None = None, sign: int = -1) -> list[Decimal]:
        first = [value or _ZERO for value in self._data[f"v{plus}"][:count]]
        if other is None:
            return first
        return [a + sign * (b or _ZERO) for a, b in zip(first, self._data[f"v{other}"], strict=False)]
