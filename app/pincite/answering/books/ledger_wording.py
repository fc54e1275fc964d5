"""Word the result of a ledger query: what it came to, which columns and filters it used, and over how many rows."""

import operator
from collections.abc import Sequence
from datetime import date, timedelta
from decimal import Decimal

from msgspec.structs import replace

from pincite.answering.books.days import Days
from pincite.answering.books.offer import TODAY, Offer, main_date
from pincite.answering.books.reading import Asked
from pincite.answering.books.stating import amount, state
from pincite.answering.loop.investigation import Investigation
from pincite.answering.loop.moves import Read
from pincite.answering.result.finding import Finding
from pincite.answering.result.numbers import plain_number, unit_name
from pincite.answering.result.stopping import answered, declined
from pincite.domain.answers import AnswerTable, CellReference, Citation
from pincite.domain.basis import basis_of
from pincite.domain.ledgers import Condition, Entry, Grouping, LedgerColumn, Tally, Total
from pincite.domain.library import Denial
from pincite.domain.numbers import currency_named, plain, rounded
from pincite.domain.text import listed
from pincite.gate.tools.ledger import Ledgers
from pincite.retrieval.values import name_key

_RELATIONS = {"is": "is", "is not": "is not", "has": "contains", "has not": "does not contain"}
_RELATIONS |= {"<": "is below", "<=": "is at most", ">": "is above", ">=": "is at least"}
_RELATIONS |= {"blank": "is blank", "filled": "is not blank", "between": "is in"}
_DATE_RELATIONS = {"<": "is before", "<=": "is on or before", ">": "is after", ">=": "is on or after"}
_OPERATORS = {">": operator.gt, ">=": operator.ge, "<": operator.lt, "<=": operator.le}
_ROWS_IN_TEXT, _ROWS_CITED, _SHORT_OF = 30, 5, timedelta(20)


def described(asked: Asked) -> str:
    query, columns = asked.query, asked.columns
    by = listed([_grouping(columns, group) for group in query.groups])
    subject = _subject(asked) + f" by {by}" * bool(by)
    if query.order:
        subject = f"{query.order} {query.limit} for {subject}" if by else f"{query.order} {query.limit} {subject}"
    tables = " joined to ".join(ledger.name for ledger in asked.ledgers)
    return f"{subject[0].upper()}{subject[1:]} in {tables}{_where(asked)}."


def _subject(asked: Asked) -> str:
    query = asked.query
    names = [asked.columns[column].name for column in query.columns]
    if query.operation == "rows":
        return f"rows by {' less '.join(names)}" if query.order else listed(names)
    return {
        "count": "number of rows",
        "distinct": f"number of different values of {names[0]}",
        "duplicates": f"rows with the same {listed(names)}",
        "opening": f"opening {names[0]}",
        "closing": f"closing {names[0]}",
    }.get(query.operation, f"{query.operation} of {' less '.join(names)}")


def _grouping(columns: Sequence[LedgerColumn], group: Grouping) -> str:
    name, at = columns[group.column].name, f" at {Days(group.as_of, group.as_of)}" if group.as_of else ""
    return name if group.step == "value" else f"{group.step} of {name}{at}"


def _condition(columns: Sequence[LedgerColumn], condition: Condition) -> str:
    column, operands = columns[condition.column], list(condition.operands)
    relation = (_DATE_RELATIONS if column.kind == "date" else {}).get(condition.test, _RELATIONS[condition.test])
    if condition.other is not None:
        operands = [columns[condition.other].name]
    elif column.kind == "date" and operands:
        operands = [str(Days(date.fromisoformat(operands[0]), date.fromisoformat(operands[-1])))]
    elif column.kind != "text":
        operands = [plain(Decimal(operand)) for operand in operands]
    return f"{column.name} {relation} {listed(operands, 'or')}".strip()


def _where(asked: Asked) -> str:
    conditions = [_condition(asked.columns, condition) for condition in asked.query.conditions]
    return f" where {listed(conditions)}" if conditions else ""


class LedgerWording:
    def __init__(self, investigation: Investigation, offer: Offer, asked: Asked, tally: Tally) -> None:
        self._investigation, self._offer, self._asked, self._tally = investigation, offer, asked, tally
        self._query, self._columns, self._ledger = asked.query, asked.columns, asked.ledgers[0]
        self._column = self._columns[self._query.columns[0]]
        self._is_count = self._query.operation in ("count", "distinct")
        self._finding = answered()

    def finding(self, gate: Ledgers) -> Finding:
        query, tally, finding = self._query, self._tally, self._finding
        if refusal := self._refusal():
            return declined(refusal, reason="The rows give no result.", settled=True)
        if query.groups:
            self._groups()
        elif query.operation == "duplicates":
            self._duplicates()
        elif query.operation == "rows":
            self._rows(gate)
        else:
            self._total()
        if not any(citation.quote for citation in finding.citations):
            finding.background = [self._cited(entry) for entry in tally.entries[:_ROWS_CITED]]
        finding.query = query
        finding.assumptions += self._assumptions()
        pages = tuple(citation.page for citation in finding.citations)
        self._investigation.reread(Read("Read the first of the rows, to quote them.", self._ledger.document, pages))
        return finding

    def _refusal(self) -> str:
        query, tally, name, where = self._query, self._tally, self._ledger.name, _where(self._asked)
        if tally.unreadable:
            return f"{tally.unreadable} of {name} is missing, ambiguous or hidden, and could change the result."
        for condition in query.conditions:
            column = self._columns[condition.column]
            days = Days(*map(date.fromisoformat, condition.operands)) if condition.test == "between" else None
            if days and column.first and column.last and not days.meets(column.first, column.last):
                return f"{name} has no rows{where}: its dates run from {Days(column.first, column.last)}."
        may_be_none = self._is_count or self._asked.form in ("any", "duplicates", "list")
        if not tally.rows:
            return "" if may_be_none and not query.groups else f"{name} has no rows{where}."
        if tally.whole and tally.whole.value is None:
            return f"{self._column.name} is blank in all rows of {name}{where}."
        for total in [*([tally.whole] if tally.whole and (query.order or not query.groups) else ()), *tally.groups]:
            if len(units := {currency_named(unit) or unit for unit in total.units}) > 1:
                return f"The rows{where} are in {listed(sorted(units))}, which cannot be added up or compared."
        if query.operation == "sum" and self._column.unit == "%" and tally.rows > 1:
            return f"{self._column.name} is a percentage, which cannot be added up."
        return ""

    def _over(self) -> str:
        tally, ledger = self._tally, self._ledger
        share = f"{tally.rows:,} of the" if tally.rows < ledger.rows else "all"
        return f"{share} {ledger.rows:,} rows of {ledger.name}{_where(self._asked)}"

    def _whole(self) -> Citation:
        page = self._tally.entries[0].page if self._tally.entries else self._ledger.pages[0]
        return Citation(self._ledger.document, page, place=self._tally.place or None)

    def _cited(self, entry: Entry) -> Citation:
        # The first column holds a table's labels, and a joined one is on another page.
        is_a_cell = 0 < self._query.columns[0] < len(self._ledger.columns) and not self._is_count
        cell = CellReference(entry.cells[0], self._column.name) if is_a_cell else None
        return Citation(self._ledger.document, entry.page, entry.quote, cell, place=entry.place or None)

    def _unit(self, units: Sequence[str]) -> tuple[int, str]:
        """The scale to show, and the currency."""
        own = next((currency_named(unit) or unit for unit in units), self._column.unit)
        if self._is_count or own == "count":
            return 1, ""
        return 1 if own == "%" else self._investigation.question.scale or self._column.scale, own

    def _scaled(self, value: Decimal | None, units: Sequence[str]) -> Decimal:
        scale = self._unit(units)[0]
        return rounded((value or Decimal(0)) * (1 if self._is_count else self._column.scale) / scale, 6).normalize()

    def _shown(self, value: Decimal | None, units: Sequence[str]) -> str:
        scaled = self._scaled(value, units)
        return amount(rounded(scaled, 2) if self._query.operation == "average" else scaled, *self._unit(units))

    def _set_value(self, value: Decimal | None, units: Sequence[str]) -> None:
        self._finding.value, self._finding.unit = self._scaled(value, units), unit_name(*self._unit(units)) or None

    def _total(self) -> None:
        total, claim = self._tally.whole, self._asked.claim
        assert total is not None
        self._set_value(total.value, total.units)
        shown = f"{self._shown(total.value, total.units)}{self._variance(total)}"
        if self._query.operation in ("opening", "closing"):
            entry, name = self._tally.entries[0], self._ledger.name
            words = f"The {_subject(self._asked)} of {name}{_where(self._asked)} is {shown}. "
            state(self._finding, words, self._cited(entry))
        else:
            state(self._finding, f"The {_subject(self._asked)} is {shown}, over {self._over()}. ", self._whole())
        if claim:
            size = (total.value or 0) * (1 if self._is_count else self._column.scale)
            self._finding.verdict = _OPERATORS[claim.test](size, Decimal(claim.operands[0]))
        self._note_a_part()

    def _variance(self, total: Total) -> str:
        """Between two bases, the difference is also given in percent."""
        bases = [basis_of(self._columns[column].name) for column in self._query.columns]
        if len(set(bases) - {""}) < 2 or total.value is None or total.subtracted is None:
            return ""
        base = total.subtracted if bases[1] != "actual" else total.value + total.subtracted
        return f" ({rounded(total.value / abs(base) * 100, 1)}% of {bases[bases[1] != 'actual']})" if base else ""

    def _groups(self) -> None:
        query, tally = self._query, self._tally
        groups = list(tally.groups[: query.limit or None])
        groups += [tied for tied in tally.groups[len(groups) :] if query.limit and tied.value == groups[-1].value]
        by = [_grouping(self._columns, group) for group in query.groups]
        subject = f"{_subject(self._asked)} by {listed(by)}"
        if query.order:
            subject = f"{'highest' if query.order == 'top' else 'lowest'} {subject}"
        if query.bound:
            subject += f", where that {_RELATIONS[query.bound.test]} {plain(Decimal(query.bound.operands[0]))}"
        parts = [
            f"{', '.join(label or '(blank)' for label in one.labels)} {self._shown(one.value, one.units)}"
            + self._variance(one)
            for one in groups[:_ROWS_IN_TEXT]
        ]
        count = len(groups) if query.limit else tally.group_count
        parts += [f"and {count - len(parts):,} more"] * (count > len(parts))
        state(self._finding, f"The {subject}: {'; '.join(parts) or 'none'}.")
        whole, together = tally.whole, ""
        if whole and len(whole.units) < 2 and query.operation == "sum" and not self._parts_bases():
            together = f", which together come to {self._shown(whole.value, whole.units)}"
        state(self._finding, f"That is over {self._over()}{together}. ", self._whole())
        if len(groups) == 1:
            self._set_value(groups[0].value, groups[0].units)
        units = {unit_name(*self._unit(one.units)) for one in groups}
        heading = _subject(self._asked)[0].upper() + _subject(self._asked)[1:]
        heading += f" ({units.pop()})" if len(units) == 1 and any(units) else ""
        rows = ((*one.labels, plain_number(self._scaled(one.value, one.units)), one.rows) for one in groups)
        self._finding.table = AnswerTable((*by, heading, "Rows"), tuple(rows))
        self._note_a_part()

    def _parts_bases(self) -> bool:
        return any(self._columns[group.column].role == "basis" for group in self._query.groups)

    def _duplicates(self) -> None:
        tally, columns = self._tally, self._query.columns
        names = listed([self._columns[column].name for column in columns])
        self._finding.verdict = bool(tally.rows)
        share = f"{tally.rows:,}" if tally.rows else "None"
        among = f"{self._ledger.rows:,} rows of {self._ledger.name}{_where(self._asked)}"
        state(self._finding, f"{share} of the {among} have the same {names} as another. ", self._whole())
        self._list(tally.entries, self._identifying())

    def _rows(self, gate: Ledgers) -> None:
        query, tally, finding = self._query, self._tally, self._finding
        entries = list(tally.entries[: query.limit or None])
        if self._asked.form == "any":
            finding.verdict = bool(entries)
        if claim := self._asked.claim:
            passing = gate.tally(replace(query, conditions=(*query.conditions, claim)), 0)
            count = 0 if isinstance(passing, Denial) else passing.rows
            is_known = not isinstance(passing, Denial) and not passing.unreadable
            finding.verdict = bool(count) if is_known and count in (0, tally.rows) else None
            if is_known and finding.verdict is None:
                state(finding, f"{_condition(self._columns, claim)} in {count:,} of {tally.rows:,} rows.")
        if not entries:
            among = f"{self._ledger.rows:,} rows of {self._ledger.name}"
            state(finding, f"None of the {among} is one{_where(self._asked)}. ", self._whole())
            return
        if query.order:
            entries += [e for e in tally.entries[len(entries) :] if self._measure(e) == self._measure(entries[-1])]
            words = ("latest", "earliest") if self._column.kind == "date" else ("highest", "lowest")
            names = " less ".join(self._columns[column].name for column in query.columns)
            state(finding, f"The {words[query.order == 'bottom']} by {names}:")
        is_a_set = not query.order and not claim and len(query.columns) == 1 and self._column.kind == "text"
        if is_a_set and len(entries) > 1 and self._column.distinct < self._column.filled / 2:
            self._set_of_values(gate)
            return
        self._list(entries, self._identifying())
        state(finding, f"That is {'among ' * bool(query.order)}{self._over()}. ", self._whole())
        is_one = len(entries) == 1 and self._column.kind in ("number", "balance") and not claim
        if is_one and (query.order or len(query.columns) == 1) and (value := self._measure(entries[0])):
            self._set_value(Decimal(value), tally.whole.units if tally.whole else ())

    def _set_of_values(self, gate: Ledgers) -> None:
        """Asked which vendors, the answer names each once."""
        query = replace(self._query, operation="count", groups=(Grouping(self._query.columns[0]),))
        tally = gate.tally(query, _ROWS_CITED)
        if not isinstance(tally, Denial):
            self._query, self._tally, self._is_count = query, tally, True
            self._asked = self._asked._replace(query=query)
            self._groups()

    def _measure(self, entry: Entry) -> str:
        first, *less = (entry.values[column] for column in self._query.columns)
        return str(Decimal(first or 0) - Decimal(less[0] or 0)) if less and self._query.order else first

    def _identifying(self) -> list[int]:
        """The columns asked for, and enough others to know a row by."""
        own = self._ledger.columns
        texts = [i for i, c in enumerate(own) if c.kind == "text" and c.commonest and c.filled > self._ledger.rows / 2]
        reference = sorted(texts, key=lambda index: -own[index].distinct)[:1]
        name = sorted(texts, key=lambda index: -sum(map(str.isalpha, "".join(own[index].commonest))))[:1]
        dated = main_date(self._ledger)
        day = [own.index(dated)] if dated else []
        amounts = [i for i, column in enumerate(own) if column.kind == "number" and column.unit != "count"]
        has_amount = any(column in amounts for column in self._query.columns)
        tested = [c.column for c in self._query.conditions if c.test not in ("is", "blank")]
        return list(
            dict.fromkeys([*reference, *name, *day, *self._query.columns, *tested, *amounts[-3:] * (not has_amount)])
        )

    def _list(self, entries: Sequence[Entry], columns: Sequence[int]) -> None:
        def cell(entry: Entry, index: int) -> str | int | float:
            is_number = self._columns[index].kind != "date" and entry.values[index]
            return (
                plain_number(Decimal(entry.values[index])) if is_number else entry.values[index] or entry.cells[index]
            )

        def worded(entry: Entry, index: int) -> str:
            column, value = self._columns[index], entry.values[index]
            if value and column.kind != "date":
                value = amount(Decimal(value), column.scale, column.unit * (column.unit != "count"))
            is_named = column.kind != "text" or (index in self._query.columns and index not in columns[:2])
            return f"{column.name} " * is_named + (value or entry.cells[index] or "blank")

        for place, entry in enumerate(entries[:_ROWS_IN_TEXT]):
            shown = [index for index in columns if entry.cells[index] or index in self._query.columns]
            text = ", ".join(worded(entry, index) for index in shown)
            state(self._finding, f"{text}. ", *[self._cited(entry)] * (place < 2 * _ROWS_CITED))
        count = len(entries) if self._query.order else self._tally.rows
        if count > _ROWS_IN_TEXT:
            state(self._finding, f"And {count - _ROWS_IN_TEXT:,} more.")
        if entries:
            rows = tuple(tuple(cell(entry, index) for index in columns) for entry in entries)
            self._finding.table = AnswerTable(tuple(self._columns[index].name for index in columns), rows)

    def _note_a_part(self) -> None:
        dated = main_date(self._ledger)
        if not (dated and dated.first and dated.last) or self._query.operation in ("opening", "closing"):
            return
        tested = [c for c in self._query.conditions if c.test == "between" and self._columns[c.column] != dated]
        for days in (span.days for span in self._offer.spans if span.days.meets(dated.first, dated.last)):
            is_short = dated.last + _SHORT_OF < days.last or days.first < dated.first - _SHORT_OF
            if is_short and not tested and self._ledger.rows > len(days.months):
                part = "a part year" if len(days.months) == 12 else f"only part of {days}"
                state(self._finding, f"The ledger runs from {Days(dated.first, dated.last)}, so this is {part}.")

    def _assumptions(self) -> list[str]:
        asked, tally, notes = self._asked, self._tally, []
        for named in (named for named in asked.named if named.alike):
            if alike := [f"“{v}”" for v in named.alike if not any(v in other.values for other in asked.named)]:
                notes.append(f"“{named.shown}” is not taken to include {listed(alike, 'or')}.")
        for named in (named for named in asked.named if named.holders):
            notes.append(f"“{named.shown}” takes in {listed([f'“{value}”' for value in named.holders])}.")
        keys: dict[str, list[str]] = {}
        for label in (group.labels[0] for group in tally.groups if len(group.labels) == 1):
            keys.setdefault(name_key(label), []).append(f"“{label}”")
        notes += [f"{listed(names)} are counted apart." for names in keys.values() if len(names) > 1][:_ROWS_CITED]
        today = self._offer.periods[TODAY]
        is_counted_from = any(span.is_assumed for span in self._offer.spans)
        if is_counted_from or (today in asked.periods and all(span.days != today for span in self._offer.spans)):
            notes.append(f"Dates are counted from {today}, where the ledger ends.")
        if any(group.as_of and group.as_of < today.first for group in self._query.groups):
            notes.append("The rows have their latest status, which may not be the one that they had on that day.")
        if any(
            self._offer.question[s.start : s.end].upper().startswith(("F", "Q", "H")) and len(s.days.months) > 1
            for s in self._offer.spans
        ):
            notes.append("Years and quarters are the calendar's.")
        if self._column.role in ("net", "gross") and not self._is_count and self._query.operation != "duplicates":
            notes.append(f"{self._column.name} is {'before' if self._column.role == 'net' else 'with'} tax.")
        blank = self._ledger.rows - self._column.filled
        if self._query.operation in ("sum", "average") and 0 < blank <= self._ledger.rows / 4:
            notes.append(f"{self._column.name} is blank in {blank:,} of the ledger's rows.")
        if tally.is_net and len(self._query.columns) == 1:
            notes.append("Negative amounts are set off against positive ones.")
        if self._ledger.totals:
            notes.append(f"Rows that are themselves totals are left out ({self._ledger.totals:,}).")
        if tally.unjoined:
            notes.append(f"{asked.ledgers[1].name} has no entry for {tally.unjoined:,} of the rows.")
        if (basis := basis_of(self._ledger.sheet.strip("'"), self._ledger.title)) in ("budget", "forecast"):
            state(self._finding, f"These are {basis} figures.")
        return notes
