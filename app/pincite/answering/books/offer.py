"""What a query may be made of: the likely ledgers' columns, and the values, periods and numbers of the question."""

import re
from collections.abc import Iterator, Sequence
from datetime import date
from decimal import Decimal
from typing import NamedTuple

from msgspec.structs import replace

from pincite.answering.books.days import Days, Span, respelt, spans_in
from pincite.answering.plan.grammar import one_of
from pincite.domain.ledgers import Join, Ledger, LedgerColumn, Named
from pincite.domain.numbers import DIGITS
from pincite.domain.rights import REDACTED
from pincite.domain.text import NUMBER_WORDS, shorten, squeeze
from pincite.retrieval.question import SCALE_WORDS, unit_spans

TODAY = "today"
_NUMBER = re.compile(
    rf"(?<![\w.-])(-?)({DIGITS})(?: ?({'|'.join(filter(str.isalpha, SCALE_WORDS))})\b)?(?![\w-])"
    rf"|\b({'|'.join(NUMBER_WORDS)})\b",
    re.I,
)
_MOST_COLUMNS, _FEW_VALUES, _LONGEST_LIST, _LONGEST_NAME = 24, 6, 60, 32


class Field(NamedTuple):
    """A column under the name that the model knows it by."""

    name: str
    ledger: Ledger
    position: int
    column: LedgerColumn

    @property
    def values(self) -> dict[str, Named | None]:
        """Those that a condition may use, by their spelling: the question's own, and all of a short list."""
        column = self.column
        is_short = column.distinct <= _FEW_VALUES and len("".join(column.commonest)) <= _LONGEST_LIST
        listed = [value for value in column.commonest if is_short and value == _plain(value)]
        named = list(column.named)
        # The rows of an undated list are different things, so a part of their names offers each by itself.
        for one in (one for one in column.named if one.holders and not main_date(self.ledger)):
            named.remove(one)
            named += [
                replace(one, shown=value, values=(value,), alike=one.holders, holders=()) for value in one.holders
            ]
        return dict.fromkeys(listed) | {_plain(one.shown): one for one in named}


class Amount(NamedTuple):
    start: int
    end: int
    value: Decimal
    is_in_digits: bool


def main_date(ledger: Ledger) -> LedgerColumn | None:
    """When the rows were entered: every row has it, and it comes before their due and payment dates."""
    dated = [column for column in ledger.columns if column.last and column.filled > 0.9 * ledger.rows]
    return min(dated, key=lambda column: column.last or date.max, default=None)


def amounts_in(text: str) -> Iterator[Amount]:
    for found in _NUMBER.finditer(text):
        sign, digits, scale, word = found.groups()
        size = Decimal(NUMBER_WORDS[word.lower()] if word else sign + digits.replace(",", ""))
        yield Amount(*found.span(), (size * SCALE_WORDS[scale.lower()] if scale else size).normalize(), not word)


def blanked(text: str, spans: Sequence[tuple[int, int]]) -> str:
    """Everything else keeps its place."""
    for start, end in spans:
        text = f"{text[:start]}{' ' * (end - start)}{text[end:]}"
    return text


def periods_for(question: str, ledger: Ledger, today: date) -> list[Span]:
    """A year inside a reference, or a month inside a name, is no period."""
    named = [one for column in ledger.columns for one in column.named if one.values]
    spans = spans_in(question, today)
    inside = [s for s in spans for o in named if o.start <= s.start and s.end <= o.end and (o.start, o.end) != s[:2]]
    return [span for span in spans if span not in inside]


class Offer:
    def __init__(self, question: str, ledgers: Sequence[Ledger], joins: dict[Ledger, Join], today: date) -> None:
        """`joins` has, for a ledger, the other one that it looks values up in."""
        self.question, self.ledgers, self.joins, self.today = question, ledgers, joins, today
        self.spans = periods_for(question, ledgers[0], today)
        self.periods = {str(span.days): span.days for span in self.spans} | {TODAY: Days(today, today)}
        # "Over 2000" looks like a year, so a bare year is offered as a number too.
        dates = [span[:2] for span in self.spans if not question[span.start : span.end].isdigit()]
        self.amounts = list(amounts_in(blanked(question, [*dates, *unit_spans(question)])))
        self.fields: dict[str, Field] = {}
        for ledger in ledgers:
            for index, column in _shown_columns(ledger):
                name = shorten(_plain(column.name), _LONGEST_NAME).removesuffix(" …")
                name = f"{label(ledger)} {name}" if name in self.fields else name
                name += f" {len(self.fields)}" * (name in self.fields)
                self.fields[name] = Field(name, ledger, index, column)

    def partner(self, ledger: Ledger) -> Ledger | None:
        join = self.joins.get(ledger)
        place = join and (join.document, join.position)
        return next((other for other in self.ledgers if (other.document, other.position) == place), None)

    @property
    def text(self) -> str:
        tables = (
            f"{label(ledger)}: {', '.join(_described(f) for f in self.fields.values() if f.ledger == ledger)}"
            for ledger in self.ledgers
        )
        return "\n".join([*tables, self.asked])

    @property
    def asked(self) -> str:
        return respelt(self.question, self.spans)

    @property
    def grammar(self) -> str:
        numbers = dict.fromkeys([*(f"{amount.value:f}" for amount in self.amounts), "0"])
        counts = dict.fromkeys([*(n for n in numbers if n.isdigit() and 0 < int(n) <= 1000), "1", "10"])
        rules = [f'root ::= "none" | {" | ".join(f"query{n}" for n in range(len(self.ledgers)))}']
        rules += [f"number ::= {one_of(numbers)}", f"count ::= {one_of(counts)}", f"period ::= {one_of(self.periods)}"]
        rules += ['sign ::= " > " | " >= " | " < " | " <= "', 'blank ::= " is blank" | " is not blank"']
        for place, ledger in enumerate(self.ledgers):
            fields = [field for field in self.fields.values() if field.ledger in (ledger, self.partner(ledger))]
            rules += _rules(fields, place)
        return "\n".join(rules)


def _rules(fields: Sequence[Field], n: int) -> Iterator[str]:
    columns = {
        kind: one_of(names)
        for kind in ("text", "number", "date", "balance")
        if (names := [f"[{field.name}]" for field in fields if field.column.kind == kind])
    }
    text, number, day, balance = (columns.get(kind) for kind in ("text", "number", "date", "balance"))
    column = one_of(f"[{field.name}]" for field in fields)
    sparse = [f"[{field.name}]" for field in fields if field.column.filled < field.ledger.rows]
    conditions = [f"{one_of(sparse)} blank"] * bool(sparse)
    groups, ordered = [text] * bool(text), [*filter(None, [day, balance])]
    for field in (field for field in fields if field.values):
        value = one_of(f'"{value}"' for value in field.values)
        conditions.append(f'{one_of([f"[{field.name}]"])} (" = " | " != ") {value} (" or " {value}){{0,5}}')
    totals = [f'"count " {column}', *([f'"distinct " {text}'] * bool(text))]
    if number:
        measure = f'{number} (" - " {number})?'
        totals.append(f'("sum " | "average ") {measure}')
        ordered.append(measure)
        conditions.append(f'{number} (sign | " = " | " != ") (number | {number})')
    if balance:
        conditions.append(f"{balance} sign number")
    if day:
        point = 'period ((" - " | " + ") number " days")?'
        conditions.append(f'{day} (" in " period | " from " period " to " period | sign ({point} | {day}))')
        groups.append(f'("month" | "quarter" | "year") " of " {day} | "age of " {day} " at " period')
    group = " | ".join(f"({one})" for one in groups) or column
    ranked = [f'group{n} " by " total{n}', *(f'"rows by " {one}' for one in ordered)]
    heads = [
        f'total{n} (" by " group{n} (", " group{n})? (" having total" sign number)?)?',
        f'("top " | "bottom ") count " " ({" | ".join(ranked)})',
        f'("list " | "duplicates ") {column} (", " {column}){{0,3}}',
        f'"any " {column} | "check " (condition{n} | total{n} sign number)',
        *([f'("opening " | "closing ") {balance}'] * bool(balance)),
    ]
    yield f'query{n} ::= ({" | ".join(heads)}) (" where " condition{n} (" and " condition{n}){{0,4}})?'
    yield f"total{n} ::= {' | '.join(totals)}"
    yield f"group{n} ::= {group}"
    yield f"condition{n} ::= {' | '.join(conditions) or f'{column} blank'}"


def _shown_columns(ledger: Ledger) -> list[tuple[int, LedgerColumn]]:
    """Of a very wide table, those that the question names a value of come first."""
    filled = [(index, column) for index, column in enumerate(ledger.columns) if column.filled]
    return sorted(sorted(filled, key=lambda pair: (not pair[1].named, pair[1].kind == "text"))[:_MOST_COLUMNS])


def _described(field: Field) -> str:
    column = field.column
    if column.kind != "text":
        return f"{field.name} ({column.kind})"
    samples = [shorten(_plain(value), 24) for value in column.commonest[:1] if REDACTED not in value]
    return f"{field.name} ({', '.join(field.values or [f'{sample}…' for sample in samples])})"


def label(ledger: Ledger) -> str:
    sheet = ledger.sheet.strip("'")
    is_telling = sheet and not re.fullmatch(r"\w+ ?\d", sheet)
    name = sheet if is_telling else ledger.document.rpartition("/")[2].rpartition(".")[0]
    return squeeze(re.sub(r"[\W_\d]+", " ", name))[:_LONGEST_NAME] or "Table"


def _plain(text: str) -> str:
    """Without the marks that a query is read by."""
    return squeeze(re.sub(r'[\[\]"\\]', " ", text))
