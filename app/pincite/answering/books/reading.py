"""Read what the model wrote into a typed query, and refuse one that does not fit its ledger."""

import re
from datetime import timedelta
from decimal import Decimal
from typing import NamedTuple, cast

from msgspec.structs import replace

from pincite.answering.books.days import Days
from pincite.answering.books.offer import TODAY, Field, Offer, label
from pincite.answering.plan.types import PlanError
from pincite.domain.basis import bases_named
from pincite.domain.ledgers import Condition, Grouping, Ledger, LedgerColumn, LedgerQuery, Named, Operation, Step, Test
from pincite.retrieval.terms import terms

_TOKEN = re.compile(r'\[[^\]]*\]|"[^"]*"|[^\s,]+')
_SIGNS = (">", ">=", "<", "<=", "=", "!=")
_MOST_IMPLIED = 2
_TOTALS = ("sum", "average", "count", "distinct")


class Asked(NamedTuple):
    """A query, and what the question's words were used for."""

    query: LedgerQuery
    ledgers: tuple[Ledger, ...]
    """The one whose rows are counted, then the one that it is joined to."""
    form: str
    """The first word written."""
    claim: Condition | None
    """For `check`: on the rows, or with column -1 on their total."""
    named: tuple[Named, ...]
    periods: tuple[Days, ...]
    numbers: tuple[Decimal, ...]
    fields: tuple[Field, ...]

    @property
    def columns(self) -> tuple[LedgerColumn, ...]:
        own, *joined = self.ledgers
        return (*own.columns, *(replace(c, name=f"{c.name} in {label(one)}") for one in joined for c in one.columns))


class Reader:
    def __init__(self, offer: Offer, written: str) -> None:
        self._offer, self._tokens = offer, _TOKEN.findall(written)
        names = [token[1:-1] for token in self._tokens if token[0] == "["]
        if not names or any(name not in offer.fields for name in names):
            raise PlanError("names no column of the table")
        self._fields = [offer.fields[name] for name in names]
        self._ledgers = self._tables()
        self._named: list[Named] = []
        self._periods: list[Days] = []
        self._numbers: list[Decimal] = []

    def read(self) -> Asked:
        form, ledger = self._tokens[0], self._ledgers[0]
        join = self._offer.joins[ledger] if self._ledgers[1:] else None
        try:
            query, claim = self._head(LedgerQuery(ledger.document, ledger.position, "rows", (), join=join))
            conditions = []
            while self._takes("where", "and"):
                conditions.append(self._condition())
        except (IndexError, KeyError, ArithmeticError, ValueError) as error:
            raise PlanError("is not a whole query") from error
        if self._tokens:
            raise PlanError("is not a whole query")
        used = tuple(self._named), tuple(self._periods), tuple(self._numbers), tuple(self._fields)
        query = replace(query, conditions=_merged([c for c in conditions if not _cuts_a_balance(c, query)]))
        asked = _counting_things(Asked(query, self._ledgers, form, claim, *used), self._offer.question)
        return _on_one_basis(_with_one_balance(asked))

    def _tables(self) -> tuple[Ledger, ...]:
        used = list(dict.fromkeys(field.ledger for field in self._fields))
        if len(used) == 1:
            return (used[0],)
        for ledger in used:
            if (partner := self._offer.partner(ledger)) and set(used) == {ledger, partner}:
                return ledger, partner
        raise PlanError("mixes tables that share no key")

    def _takes(self, *words: str) -> str:
        return self._tokens.pop(0) if self._tokens and self._tokens[0] in words else ""

    def _expects(self, *words: str) -> str:
        if not (word := self._takes(*words)):
            raise PlanError("is not a whole query")
        return word

    def _field(self, *kinds: str) -> tuple[int, Field]:
        field = self._offer.fields[self._tokens.pop(0)[1:-1]]
        if kinds and field.column.kind not in kinds:
            raise PlanError(f"takes {field.name} for a {kinds[0]}")
        return field.position + (field.ledger != self._ledgers[0]) * len(self._ledgers[0].columns), field

    def _has_column(self) -> bool:
        return bool(self._tokens) and self._tokens[0][0] == "["

    def _number(self, *given: int) -> Decimal:
        number = Decimal(self._tokens.pop(0))
        if number not in (0, *given, *(amount.value for amount in self._offer.amounts)):
            raise PlanError(f"has a number that is not in the question: {number}")
        self._numbers.append(number)
        return number

    def _period(self) -> Days:
        for spelling in sorted(self._offer.periods, key=len, reverse=True):
            if self._tokens[: len(words := spelling.split())] == words:
                del self._tokens[: len(words)]
                self._periods.append(self._offer.periods[spelling])
                return self._periods[-1]
        raise PlanError("has a period that is not in the question")

    def _head(self, query: LedgerQuery) -> tuple[LedgerQuery, Condition | None]:
        if order := self._takes("top", "bottom"):
            query = replace(query, order=order, limit=int(self._number(1, 10)))
            groups = () if self._takes("rows") else (self._group(),)
            self._expects("by")
            ranked = (
                self._total(query) if groups else replace(query, columns=self._measure("number", "date", "balance"))
            )
            return replace(ranked, groups=groups), None
        if self._takes("check"):
            if self._has_column():
                claim = self._condition()
                return replace(query, columns=(claim.column,)), claim
            return self._total(query), self._bound()
        if word := self._takes("opening", "closing"):
            return replace(query, operation=word, columns=(self._field("balance")[0],)), None
        if word := self._takes("list", "any", "duplicates"):
            columns = [self._field()[0]]
            while self._has_column():
                columns.append(self._field()[0])
            operation = "duplicates" if word == "duplicates" else "rows"
            return replace(query, operation=operation, columns=tuple(dict.fromkeys(columns))), None
        query = self._total(query)
        if self._takes("by"):
            query = replace(query, groups=(self._group(),))
            if self._tokens and self._tokens[0] not in ("where", "having"):
                query = replace(query, groups=tuple(dict.fromkeys([*query.groups, self._group()])))
            if self._takes("having") and self._expects("total"):
                query = replace(query, bound=self._bound())
        return query, None

    def _bound(self) -> Condition:
        return Condition(-1, cast(Test, self._expects(*_SIGNS[:4])), (f"{self._number():f}",))

    def _total(self, query: LedgerQuery) -> LedgerQuery:
        operation = cast(Operation, self._expects(*_TOTALS))
        columns = self._measure("number") if operation in ("sum", "average") else (self._field()[0],)
        if operation in ("sum", "average") and max(columns) >= len(self._ledgers[0].columns):
            raise PlanError("would count a figure of the joined table once for each row")
        return replace(query, operation=operation, columns=columns)

    def _measure(self, *kinds: str) -> tuple[int, ...]:
        first, field = self._field(*kinds)
        if not self._takes("-"):
            return (first,)
        second, other = self._field("number")
        if first == second or (field.column.unit, field.column.scale) != (other.column.unit, other.column.scale):
            raise PlanError(f"cannot take {other.name} from {field.name}")
        return first, second

    def _group(self) -> Grouping:
        if not (step := self._takes("month", "quarter", "year", "age")):
            return Grouping(self._field()[0])
        self._expects("of")
        column = self._field("date")[0]
        return Grouping(
            column, cast(Step, step), self._period().last if step == "age" and self._expects("at") else None
        )

    def _condition(self) -> Condition:
        index, field = self._field()
        if self._takes("is"):
            return Condition(index, "filled" if (self._takes("not"), self._expects("blank"))[0] else "blank")
        if field.column.kind == "text":
            return self._on_values(index, field)
        if field.column.kind == "date" and (word := self._takes("in", "from")):
            if self._tokens[0] == TODAY and word == "in" and TODAY not in self._offer.question.lower():
                raise PlanError("has a period that is not in the question")
            first = self._period()
            last = self._period() if word == "from" and self._expects("to") else first
            return Condition(index, "between", (str(first.first), str(last.last)))
        sign = self._expects(*_SIGNS)
        test = cast(Test, {"=": "is", "!=": "is not"}.get(sign, sign))
        if self._has_column():
            return Condition(index, test, other=self._field(field.column.kind)[0])
        if field.column.kind != "date":
            return Condition(index, test, (f"{self._number() / field.column.scale:f}",))
        days = self._period()
        day = days.first if sign in ("<", ">=") else days.last
        if way := self._takes("-", "+"):
            day += timedelta(int(self._number()) * (-1 if way == "-" else 1))
            self._expects("days")
        return Condition(index, test, (str(day),))

    def _on_values(self, index: int, field: Field) -> Condition:
        is_negated, spellings = self._expects("=", "!=") == "!=", [self._tokens.pop(0)[1:-1]]
        while self._takes("or"):
            spellings.append(self._tokens.pop(0)[1:-1])
        if unknown := [spelling for spelling in spellings if spelling not in field.values]:
            raise PlanError(f"has a value that {field.name} does not: {unknown[0]}")
        named = [field.values[spelling] or Named(0, 0, spelling, (spelling,)) for spelling in spellings]
        if sum(not one.end for one in named) > _MOST_IMPLIED:
            raise PlanError(f"has values of {field.name} that the question does not name")
        self._named += named
        if all(one.values for one in named):
            values = tuple(dict.fromkeys(value for one in named for value in one.values))
            return Condition(index, "is not" if is_negated else "is", values)
        return Condition(index, "has not" if is_negated else "has", tuple(one.shown for one in named))


def _merged(conditions: list[Condition]) -> tuple[Condition, ...]:
    """No row is in both the North and the East, so "North and East" means either."""
    merged: dict[object, Condition] = {}
    for condition in conditions:
        key = condition.column if condition.test == "is" and condition.other is None else condition
        operands = (*merged[key].operands, *condition.operands) if key == condition.column and key in merged else ()
        merged[key] = replace(condition, operands=tuple(dict.fromkeys(operands))) if operands else condition
    return tuple(merged.values())


def _cuts_a_balance(condition: Condition, query: LedgerQuery) -> bool:
    """Debits less credits is a balance only over the rows of both sides, whatever their signs."""
    is_a_balance = query.operation == "sum" and len(query.columns) == 2 and condition.column in query.columns
    return is_a_balance and (condition.other in query.columns or condition.operands == ("0",))


def _counting_things(asked: Asked, question: str) -> Asked:
    """A count of vendors is not one of their rows, and a count of payment dates leaves out the blank ones."""
    query = asked.query
    index, column = query.columns[0], asked.columns[query.columns[0]]
    used = [one.column for one in query.conditions] + [one.column for one in query.groups]
    if query.operation != "count" or index in used:
        return asked
    if column.kind == "text" and column.distinct < column.filled / 2 and set(terms(column.name)) & set(terms(question)):
        return asked._replace(query=replace(query, operation="distinct"))
    if column.filled < asked.ledgers[0].rows and index < len(asked.ledgers[0].columns):
        return asked._replace(query=replace(query, conditions=(*query.conditions, Condition(index, "filled"))))
    return asked


def _with_one_balance(asked: Asked) -> Asked:
    """The balance on a day is that of the last row up to it, and each account has its own."""
    query = asked.query
    if query.operation not in ("opening", "closing"):
        return asked
    sections = {index for index, column in enumerate(asked.columns) if column.role == "section"}
    if sections - {c.column for c in query.conditions if c.test == "is" and len(c.operands) == 1}:
        raise PlanError("does not say which section's balance is meant")
    test, end = (">=", 0) if query.operation == "opening" else ("<=", 1)
    conditions = (
        replace(c, test=test, operands=(c.operands[end],)) if c.test == "between" else c for c in query.conditions
    )
    return asked._replace(query=replace(query, conditions=tuple(conditions)))


def _on_one_basis(asked: Asked) -> Asked:
    """Where budget and actual rows stand in one list, a total is of the actual ones unless it says otherwise."""
    query = asked.query
    told_apart = {group.column for group in query.groups}
    told_apart |= {c.column for c in query.conditions if c.test == "is" and len(c.operands) == 1}
    for index, column in enumerate(asked.columns):
        if column.role == "basis" and index not in told_apart and (query.operation != "rows" or query.order):
            actual = tuple(value for value in column.commonest if bases_named(value) == ("actual",))
            if not actual or any(condition.column == index for condition in query.conditions):
                raise PlanError(f"would mix the kinds of {column.name}")
            query = replace(query, conditions=(*query.conditions, Condition(index, "is", actual)))
    return asked._replace(query=query)
