"""A ledger's report in sentences: its result, with the columns, the filters and the number of rows behind it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from decimal import Decimal

from msgspec.structs import replace

from pincite.books import query_words as words
from pincite.books.query import cited, figure, groups_table, rows_table
from pincite.books.reports import IncalculableError, Line, Worked, dates_of, work_out
from pincite.domain.amount_words import money, unit_name
from pincite.domain.answers import AnswerTable, Citation
from pincite.domain.basis import basis_of
from pincite.domain.ledgers import Entry, Ledger, LedgerQuery, Report, Role
from pincite.domain.numbers import rounded
from pincite.domain.text import listed
from pincite.gate.tools.ledger import Ledgers

_ROWS_IN_TEXT = 30
_ROWS_CITED = 10
FEW_ROWS = 3
_ZERO = Decimal(0)


@dataclass
class Worded:
    worked: Worked
    sentences: list[tuple[str | Citation, ...]] = field(default_factory=list)
    value: Decimal | None = None
    unit: str | None = None
    verdict: bool | None = None
    table: AnswerTable | None = None


def in_sentences(gate: Ledgers, ledger: Ledger, report: Report, scale: int | None) -> Worded:
    """`scale` is the one in which amounts are wanted."""
    return _Wording(gate, ledger, work_out(gate, ledger, report, _ROWS_IN_TEXT, skips_errors=True), scale).worded()


class _Wording:
    def __init__(self, gate: Ledgers, ledger: Ledger, worked: Worked, scale: int | None) -> None:
        self._gate, self._ledger, self._columns, self._worked = gate, ledger, ledger.columns, worked
        self._report, self._query, self._tally = worked.report, worked.query, worked.tally
        self._subject = words.subject_words(self._columns, self._query)
        self._worded = Worded(worked)
        # A budget in whole numbers that states no unit may be in thousands, so it is given as it is printed.
        is_known = worked.unit or worked.scale > 1 or ledger.with_role("date") is not None
        is_money = worked.unit not in ("%", "days") and self._query.operation not in ("count", "distinct")
        self._scale = (scale if is_known and is_money else None) or worked.scale
        self._is_as_printed = bool(scale) and scale != self._scale and self._query.operation == "sum"

    def worded(self) -> Worded:
        query, report, ledger = self._query, self._report, self._ledger
        self._require_rows()
        if query.operation in ("rows", "duplicates"):
            self._rows()
        elif report.summary == "columns":
            self._each_column()
        elif query.groups:
            self._groups()
        else:
            self._whole()
        if report.verdict:
            result, found = self._worked.whole.result or _ZERO, self._worked.lines if query.groups else self._tally.rows
            self._worded.verdict = {"any": bool(found), "more": result > 0, "less": result < 0}[report.verdict]
        for warning in self._worked.warnings:
            self._say(warning)
        if self._is_as_printed:
            self._say("The table states no unit, so the figure is as it is printed.")
        has_bases = ledger.with_role("basis") is not None or any(basis_of(one.name) for one in self._columns)
        if not has_bases and (basis := basis_of(ledger.sheet.strip("'"), ledger.title)) in ("budget", "forecast"):
            self._say(f"These figures are from a {basis}.")
        return self._worded

    def _require_rows(self) -> None:
        ledger, worked = self._ledger, self._worked
        may_be_none = self._query.operation in ("count", "distinct", "duplicates") or self._report.verdict == "any"
        for query, tally in ((self._query, self._tally), (self._report.against, worked.other)):
            if query is None or tally is None:
                continue
            where = words.where_words(self._columns, query.conditions)
            for condition in (one for one in query.conditions if one.test == "between"):
                if (dates := dates_of(ledger, condition.column)) and not any(
                    days.meets(dates) for days in words.spans_of(condition)
                ):
                    raise IncalculableError(f"{ledger.name} has no rows{where}: its dates run from {dates}.")
            if not tally.rows and not may_be_none and not (worked.other and (worked.other.rows or self._tally.rows)):
                raise IncalculableError(f"{ledger.name} has no rows{where}.")
        entries, amount = self._tally.entries, ledger.amount
        if (
            self._query.operation == "rows"
            and amount is not None
            and len(entries) == 1
            and entries[0].cells[amount]
            and not entries[0].values[amount]
        ):
            raise IncalculableError(f"{self._columns[amount].name} cannot be read in {self._over()}.")
        is_blank = worked.whole.result is None and not self._query.groups and self._query.operation != "rows"
        if is_blank and self._tally.rows and self._ledger.with_role("date") is not None and not worked.other:
            raise IncalculableError(f"The {self._subject} is blank in {self._over()}.")
        if is_blank and worked.other:
            raise IncalculableError("What it is to be compared with is nil.")

    def _citations(self) -> list[Citation]:
        return self._worked.citations[:_ROWS_IN_TEXT] or [Citation(self._ledger.document, self._ledger.pages[0])]

    def _say(self, *pieces: str | Citation) -> None:
        self._worded.sentences.append(pieces)

    def _over(self) -> str:
        count, ledger = self._tally.rows, self._ledger
        share = f"{count:,} of the {ledger.rows:,}" if count < ledger.rows else f"all {count:,}"
        rows = f"{count:,} {'cell' if count == 1 else 'cells'}" if ledger.is_by_period else f"{share} rows"
        return f"{rows} of {ledger.name}{words.where_words(self._columns, self._query.conditions)}"

    def _scaled(self, value: Decimal | None) -> Decimal:
        return rounded((value or _ZERO) * self._worked.scale / self._scale, 6).normalize()

    def _amount(self, value: Decimal | None, units: Sequence[str] = ()) -> str:
        number, unit = self._scaled(value), self._worked.unit or "".join(units[:1])
        number = _with_pence(number)
        return (
            f"{number:,f}{'%' if unit == '%' else ' days'}"
            if unit in ("%", "days")
            else money(number, self._scale, unit)
        )

    def _set_value(self, value: Decimal | None) -> None:
        if self._report.comparison in ("share", "growth"):
            self._worded.value, self._worded.unit = rounded(value or _ZERO, 4).normalize(), "%"
        else:
            self._worded.value, self._worded.unit = (
                self._scaled(value),
                unit_name(self._scale, self._worked.unit) or None,
            )

    def _line(self, line: Line) -> str:
        """Its amount, with what it is compared with."""
        value, report = line.total.value or _ZERO, self._report
        shown, base = self._amount(value, line.total.units), (line.other.value if line.other else None) or _ZERO
        if report.comparison == "share":
            return f"{rounded(line.result or _ZERO, 2)}% ({shown} of {self._amount(base)})"
        if report.against:
            percent = f", or {rounded(100 * abs(value - base) / abs(base), 2)}%," if base else ""
            moved = f"{self._amount(abs(value - base))}{percent} {'less' if value < base else 'more'}"
            return f"{moved} ({shown} against {self._amount(base)})"
        if (less := line.total.subtracted) and basis_of(self._columns[self._query.columns[1]].name):
            sides = f"{self._amount(value + less)} against {self._amount(less)}"
            return f"{shown} ({sides}, or {rounded(100 * value / abs(less), 1)}%)"
        return shown

    def _sides(self) -> str:
        against = self._report.against
        if against is None or not (
            against.conditions != self._query.conditions or against.columns != self._query.columns
        ):
            return ""
        sides = (
            words.side_words(self._columns, a, b)
            for a, b in ((self._report.query, against), (against, self._report.query))
        )
        return ", for {} against {},".format(*sides)

    def _whole(self) -> None:
        line, entries = self._worked.whole, self._tally.entries
        self._set_value(line.result)
        if self._query.operation in ("opening", "closing") and not self._report.against:
            where = words.where_words(self._columns, self._query.conditions)
            self._say(f"The {self._subject} of {self._ledger.name}{where} is {self._line(line)}. ", cited(entries[0]))
            return
        self._say(
            f"The {self._subject}{self._sides()} is {self._line(line)}, over {self._over()}. ", *self._citations()
        )
        if self._tally.rows <= FEW_ROWS and self._ledger.with_role("date") is not None and not self._report.against:
            self._list(entries)

    def _each_column(self) -> None:
        columns = (*self._query.columns, *self._query.added)
        reports = (Report(replace(self._query, columns=(at,), added=())) for at in columns)
        totals = [
            (self._columns[at].name, work_out(self._gate, self._ledger, one, 0).whole.result)
            for at, one in zip(columns, reports, strict=True)
        ]
        self._say("; ".join(f"{name}: {self._amount(total)}" for name, total in totals) + ".")
        self._say(f"Together that is {self._line(self._worked.whole)}, over {self._over()}. ", *self._citations())
        self._worded.table = AnswerTable(
            ("Column", "Sum"), tuple((name, figure(total or _ZERO)) for name, total in totals)
        )

    def _groups(self) -> None:
        query, lines, summary = self._query, self._worked.lines, self._report.summary
        by = listed([words.grouping_words(self._columns, group) for group in query.groups])
        end = {"top": "highest ", "bottom": "lowest ", "": ""}[query.order]
        subject = f"{end}{self._subject} by {by}{self._sides().rstrip(',')}"
        if bound := self._report.query.bound:
            subject += f", where that {words.RELATIONS[bound.test]} {Decimal(bound.operands[0]):,f}"
        if summary == "count":
            self._worded.value = Decimal(len(lines))
            self._say(f"There {'is' if len(lines) == 1 else 'are'} {len(lines):,}.")
        elif summary == "average" and lines:
            average = sum((line.result or _ZERO for line in lines), _ZERO) / len(lines)
            self._set_value(average)
            self._say(f"The average is {self._amount(average)}, over the {len(lines):,} that have rows.")
        elif len(lines) == 1:
            self._set_value(lines[0].result)
        parts = [
            f"{', '.join(map(words.label_words, line.labels))} {self._line(line)}" for line in lines[:_ROWS_IN_TEXT]
        ]
        parts += [f"and {len(lines) - len(parts):,} more"] if len(lines) > len(parts) else []
        self._say(f"The {subject}: {'; '.join(parts) or 'none'}.")
        whole = self._worked.whole
        is_summed = query.operation == "sum" and whole.total.value is not None and not self._ledger.holds_balances
        is_summed = is_summed and all(self._columns[group.column].role != "basis" for group in query.groups)
        together = f", which together come to {self._amount(whole.total.value)}" if is_summed else ""
        self._say(f"That is over {self._over()}{together}. ", *self._citations())
        self._worded.table = groups_table(self._ledger, self._worked)

    def _rows(self) -> None:
        query, tally, amount = self._query, self._tally, self._ledger.amount
        entries = list(tally.entries[: query.limit or None])
        if query.operation == "duplicates":
            names = listed([self._columns[at].name for at in query.columns])
            where = words.where_words(self._columns, query.conditions)
            self._say(
                f"{tally.rows or 'None':} of the rows of {self._ledger.name}{where} have the same {names} as another. ",
                *self._citations(),
            )
        elif query.order:
            entries += [
                one
                for one in tally.entries[len(entries) :]
                if one.values[query.columns[0]] == entries[-1].values[query.columns[0]] and len(query.columns) == 1
            ]
            ends = (
                ("latest", "earliest")
                if self._columns[query.columns[0]].kind == "date" and not query.columns[1:]
                else ("highest", "lowest")
            )
            self._say(f"The {ends[query.order == 'bottom']} by {words.measure_words(self._columns, query)}:")
        self._list(entries)
        if not query.order and tally.rows > len(entries):
            self._say(f"And {tally.rows - len(entries):,} more.")
        if query.operation == "rows":
            self._say(f"That is {'among ' if query.order else ''}{self._over()}. ", *self._citations())
        shown = query.columns[0] if query.order and self._columns[query.columns[0]].kind != "date" else amount
        values = {entry.values[shown] for entry in entries} if shown is not None and not query.columns[1:] else set()
        if len(values) == 1 and "" not in values and query.operation == "rows" and (query.order or tally.rows == 1):
            self._set_value(-Decimal(values.pop()) if query.is_negated else Decimal(values.pop()))
        elif entries and not query.order and query.operation == "rows" and amount is not None:
            total = work_out(
                self._gate,
                self._ledger,
                Report(replace(query, operation="sum", columns=(amount,))),
                0,
                skips_errors=True,
            ).whole.result
            self._say(f"Their {self._columns[amount].name} comes to {self._amount(total)}.")

    def _list(self, entries: Sequence[Entry]) -> None:
        ledger, query = self._ledger, self._query
        columns = _telling_columns(ledger, query, is_whole=len(entries) <= FEW_ROWS)

        def worded(entry: Entry, at: int) -> str:
            column, value = self._columns[at], entry.values[at]
            if value and column.kind != "date":
                unit = "" if column.unit in ("count", "%") else column.unit
                return f"{column.name} {money(_with_pence(Decimal(value)), column.scale, unit)}"
            text = words.label_words(value) if value and column.grain == "day" else entry.cells[at][:120]
            return text if column.role in ("party", "description", "date", "period") else f"{column.name} {text}"

        for place, entry in enumerate(entries[:_ROWS_IN_TEXT]):
            text = ", ".join(worded(entry, at) for at in columns if entry.cells[at] or entry.values[at])
            self._say(f"{text}. ", *([cited(entry)] if place < _ROWS_CITED else []))
        self._worded.table = (
            rows_table(ledger, entries, columns) if entries and query.operation in ("rows", "duplicates") else None
        )


def _telling_columns(ledger: Ledger, query: LedgerQuery, *, is_whole: bool) -> list[int]:
    """A few rows are given whole, and many by what tells them apart."""
    roles: tuple[Role, ...] = ("reference", "account", "date", "period", "status", "debit", "credit")
    wanted = {*map(ledger.with_role, roles), ledger.with_role("party", "description"), ledger.amount}
    wanted |= {*query.columns, *(one.column for one in query.conditions)}
    is_nameless = ledger.with_role("party", "description", "account") is None
    return [
        at
        for at, column in enumerate(ledger.columns)
        if column.role not in ("signed", "file")
        and (
            at in wanted
            or (is_nameless and column.kind == "text" and column.distinct > 1)
            or (is_whole and column.distinct > 1 and (not column.is_derived or column.role == "section"))
        )
    ]


def _with_pence(number: Decimal) -> Decimal:
    return number if number == number.to_integral_value() or abs(number) < Decimal("0.01") else rounded(number, 2)
