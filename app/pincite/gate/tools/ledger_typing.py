"""Give each printed column of a ledger a type and a role, and read its cells by them."""

import re
from collections.abc import Mapping, Sequence
from itertools import chain, permutations
from operator import add, eq
from typing import cast, get_args

from pincite.domain.basis import bases_named
from pincite.domain.dates import MONTH
from pincite.domain.documents import Cell, Table
from pincite.domain.ledgers import DateRole, Kind, LedgerColumn, NumberRole, Role
from pincite.domain.numbers import currency_named, scale_named
from pincite.gate.tools import ledger_dates
from pincite.gate.tools.ledger_draft import SAMPLE, Draft
from pincite.gate.tools.ledger_figures import amounts_in, are_figures
from pincite.retrieval.ledgers import header_words, role_named

DEBIT_MARKS = frozenset("d dr db dbit deb debit s soll out af withdrawal 借".split())
CREDIT_MARKS = frozenset("c cr crdt cred credit h haben in bij deposit 贷".split())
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
_FEW = 8


def drafted(headers: Sequence[str], entries: Sequence[Sequence[Cell]], given: Mapping[int, str]) -> Draft:
    """With what the headers and a sample of the entries tell, and no cells yet."""
    columns = [_typed(at, header, entries, given.get(at, "").partition(":")[0]) for at, header in enumerate(headers)]
    draft = Draft(columns, given)
    for at, header in enumerate(headers):
        if header and header in headers[:at]:
            draft.set(at, name=f"{header} ({headers[:at].count(header) + 1})")
    draft.day = _main_date(draft)
    return draft


def _typed(at: int, header: str, entries: Sequence[Sequence[Cell]], given: str) -> LedgerColumn:
    name = header or f"Column {at + 1}"
    filled = [cells[at] for cells in entries if cells[at].text]
    sample = filled[:: len(filled) // SAMPLE + 1]
    grain = ledger_dates.grain_of(header, [cell.text for cell in sample])
    if given == "balance":
        return LedgerColumn(name, "number", role="balance")
    if given:
        is_date, is_number = given in get_args(DateRole), given in (*get_args(NumberRole), "number")
        role = cast(Role, "" if given in ("text", "number") else given)
        return LedgerColumn(
            name, "date" if is_date else "number" if is_number else "text", role=role, grain=grain or "day"
        )
    if grain:
        return LedgerColumn(name, "date", role=role_named(header, "date") if grain == "day" else "period", grain=grain)
    kind: Kind = "number" if are_figures(header, sample, is_label=not at) else "text"
    if not filled and (role_named(header, "number") or _HEADS_FIGURES.search(header)):
        kind = "number"
    return LedgerColumn(name, kind, role=role_named(header, kind))


def _main_date(draft: Draft) -> int | None:
    """The date of the transaction itself, before those on which it fell due, was paid or was keyed."""
    days = [at for at in draft.of_kind("date") if draft.columns[at].grain == "day"]
    main = min(
        days,
        key=lambda at: ("date", "", "settled", "entered", "due", "period").index(draft.columns[at].role),
        default=None,
    )
    if main is not None:
        draft.set(main, role="date")
    return main


def take_cells(draft: Draft, at: int, cells: Sequence[Cell], head: Table, context: str) -> None:
    column = draft.columns[at]
    texts = draft.data[f"t{at}"] = [cell.text for cell in cells]
    if column.kind == "date" and column.grain != "day":
        draft.data[f"v{at}"] = ledger_dates.period_starts(texts, column.grain)
    elif column.kind == "date":
        order = {"dmy": True, "mdy": False}.get(draft.given.get(at, "").partition(":")[2], head.day_first)
        days = ledger_dates.days_of(texts, order, context)
        draft.data[f"v{at}"] = (
            ledger_dates.once_a_day(texts, days, is_printed=not head.lines) if at == draft.day else days
        )
    elif column.kind == "number":
        draft.data[f"v{at}"] = amounts_in(cells, are_labels=not at, is_balance="balance" in column.name.lower())
        units = {cell.unit for cell in cells} - {""}
        if len(units) > 1:
            draft.data[f"u{at}"] = [cell.unit for cell in cells]
        unit = currency_named(column.name) or (min(units) if len(units) == 1 else "")
        if column.role == "quantity" or unit == "%":
            draft.set(at, unit=unit or ("%" if "%" in column.name else "count"))
            return
        has_own = draft.with_role("currency") is not None or len(units) > 1
        unit = unit or ("" if has_own else head.currency or currency_named(head.units))
        draft.set(at, unit=unit, scale=scale_named(column.name) or scale_named(head.units) or 1)


def date_months(draft: Draft) -> None:
    year = next((at for at in draft.of_kind("date") if draft.columns[at].grain == "year"), None)
    for at in draft.of_kind("text") if year is not None and draft.day is None else ():
        is_named = header_words(draft.columns[at].name) in ("month", "monat", "month name", "calendar month")
        if is_named and (months := ledger_dates.months_of_years(draft.data[f"t{at}"], draft.data[f"v{year}"])):
            draft.data[f"v{at}"] = months
            draft.set(at, kind="date", role="period", grain="month")


def mark_texts(draft: Draft) -> None:
    """Some roles show in a column's few values, whatever its header."""
    for at in draft.of_kind("text"):
        values = {text.lower().rstrip(".") for text in set(draft.data[f"t{at}"][:2000])} - {""}
        if not 0 < len(values) < _FEW:
            continue
        if values <= DEBIT_MARKS | CREDIT_MARKS and (values & DEBIT_MARKS and values & CREDIT_MARKS):
            draft.set(at, role="side")
        elif len({bases_named(value) for value in values if len(value.split()) < 3} - {()}) > 1:
            draft.set(at, role="basis")


def find_tax(draft: Draft) -> None:
    samples = {at: draft.movements(at, None, SAMPLE) for at in draft.of_kind("number")}
    for tax in (at for at in samples if draft.columns[at].role == "tax" and any(samples[at])):
        for net, gross in permutations(sorted(set(samples) - {tax})[:12], 2):
            agreeing = sum(map(eq, map(add, samples[net], samples[tax]), samples[gross]))
            if agreeing > 0.9 * len(samples[tax]) and sum(map(abs, samples[tax])) < sum(map(abs, samples[net])):
                draft.set(net, role="net")
                draft.set(gross, role="gross")
                return


def main_amount(draft: Draft) -> tuple[int] | None:
    figures = [at for at in draft.of_kind("number") if draft.columns[at].role not in ("quantity", "tax")]
    figures = [at for at in figures if any(draft.data[f"v{at}"]) and draft.columns[at].unit != "%"]
    names = {at: header_words(draft.columns[at].name) for at in figures}
    stated = (at for role in ("amount", "signed", "gross") for at in figures if draft.columns[at].role == role)
    named = (at for header in _AMOUNT_HEADERS for at in figures if header.search(names[at]))
    with_pence = (at for at in figures if any(value and value % 1 for value in draft.data[f"v{at}"][:SAMPLE]))
    main = next(chain(stated, named, with_pence, figures), None)
    if main is not None and not draft.columns[main].role:
        draft.set(main, role="amount")
    return None if main is None else (main,)
