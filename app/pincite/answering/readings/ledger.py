"""A query of a ledger as a reading: run over every row, and worded with its columns, filters and number of rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal

from msgspec import json
from msgspec.structs import replace

from pincite.answering.investigation import Investigation
from pincite.answering.readings.types import Reading
from pincite.answering.result.finding import Finding, stated
from pincite.answering.result.numbers import money, unit_name
from pincite.answering.result.stopping import Standing, answered, declined, ended
from pincite.books import query_words as words
from pincite.books.query import figure, groups_table, rows_table
from pincite.books.reports import IncalculableError, Line, Worked, dates_of, notes_on, part_periods, work_out
from pincite.books.year_ends import YearEnd
from pincite.domain.answers import AnswerTable, Citation
from pincite.domain.basis import basis_of
from pincite.domain.days import Days
from pincite.domain.errors import DeniedError
from pincite.domain.ledgers import Entry, LedgerQuery, Match, Report, Role
from pincite.domain.numbers import rounded
from pincite.domain.text import listed
from pincite.gate.tools.ledger import Ledgers

_ROWS_IN_TEXT = 30
_ROWS_CITED = 5
_FEW_ROWS = 3
_ZERO = Decimal(0)


@dataclass(frozen=True)
class LedgerReading(Reading):
    kind = "ledger"
    match: Match
    report: Report
    year_end: YearEnd | None = None
    """Given where it decides a period."""
    is_counted_back: bool = False
    """A period is counted from the ledger's last day."""

    def describe(self) -> str:
        return words.report_words(self.match.ledger, self.report)

    def remembered(self) -> str:
        return json.encode(self.report).decode()

    def run(self, investigation: Investigation) -> Finding:
        investigation.run.move("read", "ledger", "Run the query over every row.", counts=investigation.is_deep)
        gate, ledger = Ledgers(investigation.run.task), self.match.ledger
        try:
            self._require_every_file(investigation)
            worked = work_out(gate, ledger, self.report, _ROWS_IN_TEXT, skips_errors=True)
            finding = _Wording(self, worked, gate, investigation).finding()
        except DeniedError as denial:
            finding = ended(Standing(1, closed_source=True))
            finding.gaps = [str(denial)]
        except IncalculableError as cause:
            finding = declined(str(cause), reason="The rows give no result.", settled=True)
        return finding

    def _require_every_file(self, investigation: Investigation) -> None:
        """A total of only the months that the user may read would pass for the whole."""
        ledger, queries = self.match.ledger, [one for one in (self.report.query, self.report.against) if one]

        def may_need(query: LedgerQuery, days: Days) -> bool:
            dated = [c for c in query.conditions if c.test == "between" and ledger.columns[c.column].role == "date"]
            is_by_file = any(c.test == "is" and ledger.columns[c.column].role == "file" for c in query.conditions)
            return not is_by_file and all(any(span.meets(days) for span in words.spans_of(one)) for one in dated)

        needed = [
            one.document
            for one in self.match.closed
            if not (one.first and one.last) or any(may_need(query, Days(one.first, one.last)) for query in queries)
        ]
        if denials := investigation.run.tools.restrictions(needed) if needed else []:
            raise DeniedError(str(denials[0]))


class _Wording:
    def __init__(self, reading: LedgerReading, worked: Worked, gate: Ledgers, investigation: Investigation) -> None:
        self._reading, self._worked, self._gate, self._investigation = reading, worked, gate, investigation
        self._report, self._query, self._tally = reading.report, worked.query, worked.tally
        self._ledger, self._columns = reading.match.ledger, reading.match.ledger.columns
        self._subject = words.subject_words(self._columns, self._query)
        self._finding = answered()
        # A budget in whole numbers that states no unit may be in thousands, so it is given as it is printed.
        is_known = worked.unit or worked.scale > 1 or self._ledger.with_role("date") is not None
        is_money = worked.unit not in ("%", "days") and self._query.operation not in ("count", "distinct")
        self._scale = (investigation.question.scale if is_known and is_money else None) or worked.scale

    def finding(self) -> Finding:
        finding, query, report = self._finding, self._query, self._report
        self._require_rows()
        self._read_cited_pages()
        if query.operation in ("rows", "duplicates"):
            self._rows()
        elif report.summary == "columns":
            self._each_column()
        else:
            self._groups() if query.groups else self._whole()
        if report.verdict:
            result, found = self._worked.whole.result or _ZERO, self._worked.lines if query.groups else self._tally.rows
            finding.verdict = {"any": bool(found), "more": result > 0, "less": result < 0}[report.verdict]
        if self._tally.skipped:
            self._say(f"Cells that hold no figure are left out. The first is {self._tally.skipped}.")
        for note in part_periods(self._ledger, [one for one in (query, report.against) if one]):
            self._say(note)
        if not any(citation.quote for citation in finding.citations):
            finding.background = [self._cited(entry) for entry in self._tally.entries[:_ROWS_CITED]]
        finding.query, finding.assumptions = query, self._assumptions()
        return finding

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

    def _read_cited_pages(self) -> None:
        pages: dict[str, list[int]] = {}
        for one in [
            *self._citations(),
            *(Citation(e.document, e.page) for e in self._tally.entries[: 2 * _ROWS_CITED]),
        ]:
            pages.setdefault(one.document, []).append(one.page)
        for name, numbers in pages.items():
            self._investigation.evidence.take_pages(
                name, self._investigation.run.tools.read(name, sorted(set(numbers)))
            )

    def _citations(self) -> list[Citation]:
        return self._worked.citations[:_ROWS_IN_TEXT] or [Citation(self._ledger.document, self._ledger.pages[0])]

    def _cited(self, entry: Entry) -> Citation:
        """An entry that was printed on two lines is cited without a quotation."""
        citation = Citation(entry.document, entry.page, entry.quote or None, place=entry.place or None)
        return citation if self._investigation.evidence.holding(citation) else replace(citation, quote=None)

    def _say(self, *pieces: str | Citation) -> None:
        self._finding.sentences.append(stated(*pieces))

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
            self._finding.value, self._finding.unit = rounded(value or _ZERO, 4).normalize(), "%"
        else:
            self._finding.value, self._finding.unit = (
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
            self._say(
                f"The {self._subject} of {self._ledger.name}{where} is {self._line(line)}. ", self._cited(entries[0])
            )
            return
        self._say(
            f"The {self._subject}{self._sides()} is {self._line(line)}, over {self._over()}. ", *self._citations()
        )
        if self._tally.rows <= _FEW_ROWS and self._ledger.with_role("date") is not None and not self._report.against:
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
        self._finding.table = AnswerTable(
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
            self._finding.value = Decimal(len(lines))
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
        self._finding.table = groups_table(self._ledger, self._report, self._worked)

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
            self._set_value(Decimal(values.pop()))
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
        """One row is given whole, and many by what tells them apart."""
        ledger, query = self._ledger, self._query
        roles: tuple[Role, ...] = (
            "reference",
            "party",
            "description" if ledger.with_role("party") is None else "party",
            "account",
            "date",
            "period",
            "status",
        )
        wanted = {ledger.with_role(role) for role in roles} | {
            ledger.amount,
            *query.columns,
            *(one.column for one in query.conditions),
        }
        wanted |= {
            at
            for at, column in enumerate(self._columns)
            if column.role in ("debit", "credit")
            or (
                column.kind == "text"
                and column.distinct > 1
                and ledger.with_role("party", "description", "account") is None
            )
        }
        is_whole = len(entries) <= _FEW_ROWS
        columns = [
            at
            for at, column in enumerate(self._columns)
            if column.role not in ("signed", "file")
            and (
                at in wanted
                or (is_whole and (column.distinct > 1 or column.role == "status") and not column.is_derived)
            )
        ]

        def worded(entry: Entry, at: int) -> str:
            column, value = self._columns[at], entry.values[at]
            if value and column.kind != "date":
                unit = "" if column.unit in ("count", "%") else column.unit
                return f"{column.name} {money(_with_pence(Decimal(value)), column.scale, unit)}"
            text = words.label_words(value) if value and column.grain == "day" else entry.cells[at][:120]
            return text if column.role in ("party", "description", "date", "period") else f"{column.name} {text}"

        for place, entry in enumerate(entries[:_ROWS_IN_TEXT]):
            text = ", ".join(worded(entry, at) for at in columns if entry.cells[at] or entry.values[at])
            self._say(f"{text}. ", *([self._cited(entry)] if place < 2 * _ROWS_CITED else []))
        self._finding.table = (
            rows_table(ledger, entries, columns) if entries and query.operation in ("rows", "duplicates") else None
        )

    def _assumptions(self) -> list[str]:
        ledger, reading = self._ledger, self._reading
        notes = notes_on(ledger, self._worked, reading.year_end)
        for condition in (one for one in self._query.conditions if one.test == "is"):
            own = [one for one in reading.match.mentions if one.column == condition.column and not one.is_part]
            said = next((one.words for one in own if one.values == condition.operands), None)
            if others := [
                f"“{value}”"
                for one in own
                if one.words == said and one.rank < 0
                for value in one.values
                if value not in condition.operands
            ]:
                notes.append(f"“{condition.operands[0]}” is not taken to include {listed(others[:_ROWS_CITED], 'or')}.")
        if reading.is_counted_back and (last := ledger.columns[ledger.with_role("date", "period") or 0].last):
            notes.append(f"Dates are counted from {Days(last, last)}, where the ledger ends.")
        if (
            self._investigation.question.scale
            and self._scale != self._investigation.question.scale
            and self._query.operation == "sum"
        ):
            self._say("The table states no unit, so the figure is as it is printed.")
        if (
            (basis := basis_of(ledger.sheet.strip("'"), ledger.title)) in ("budget", "forecast")
            and ledger.with_role("basis") is None
            and not any(basis_of(column.name) for column in ledger.columns)
        ):
            self._say(f"These figures are from a {basis}.")
        return notes


def _with_pence(number: Decimal) -> Decimal:
    return number if number == number.to_integral_value() or abs(number) < Decimal("0.01") else rounded(number, 2)
