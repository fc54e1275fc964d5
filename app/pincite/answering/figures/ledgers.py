"""Answer a filtered sum, average or count from a spreadsheet. No model is needed, and none is asked."""

from collections.abc import Sequence
from decimal import Decimal

from pincite.answering.figures.ledger_queries import Query, UnclearError, asks_for_a_tally, read_query
from pincite.answering.loop.investigation import Investigation
from pincite.answering.loop.moves import Read
from pincite.answering.result.finding import Finding, Sentence
from pincite.answering.result.stopping import Standing, answered, declined, ended
from pincite.domain.answers import CellReference, Citation
from pincite.domain.library import Denial, Hit
from pincite.domain.numbers import SCALES, currency_named, numbers_in, plain, rounded, scale_named
from pincite.domain.text import listed
from pincite.gate.tools.ledger import Filter, Ledger, Ledgers, Tally
from pincite.gate.tools.ledger_tables import folded
from pincite.readers.formats import is_spreadsheet
from pincite.retrieval.question import unit_spans, without

_MOST_SPREADSHEETS = 12
_LONG = 200
"""Rows. No single cell of a list this long is the total that a question asks for."""
_RELATIONS = {"in": "is", "not in": "is not", "<": "is below", "<=": "is at most", ">": "is above", ">=": "is at least"}
_DATE_RELATIONS = {"<=": "is on or before", ">=": "is on or after"}


def ledger_answer(investigation: Investigation, hits: Sequence[Hit]) -> Finding | None:
    """None unless the question is a tally of a spreadsheet's rows."""
    text, documents = investigation.question.text, investigation.sources.documents
    question = without(text, unit_spans(text))
    best = hits[0].document if hits else ""
    names = [name for name in dict.fromkeys([*(hit.document for hit in hits), *documents]) if is_spreadsheet(name)]
    if not names or not asks_for_a_tally(question) or (best and not any(hit.document in names for hit in hits)):
        return None
    gate = Ledgers(investigation.run.task)
    investigation.run.move("inspect", "ledger", "Look for a table whose rows the question adds up.", counts=False)
    queries: list[tuple[Ledger, Query]] = []
    obstacle: Finding | None = None
    for name in names[:_MOST_SPREADSHEETS]:
        investigation.run.check()
        ledgers = gate.describe(name, question)
        if isinstance(ledgers, Denial):
            obstacle = _denied(ledgers) if name == best and ledgers.page else obstacle
            continue
        for ledger in ledgers:
            try:
                queries.append((ledger, read_query(question, ledger)))
            except UnclearError as cause:
                if name == best and ledger.rows > _LONG:
                    obstacle = obstacle or _declined(f"The rows of {name} were not added up: {cause}.")
    queries = [(ledger, query) for ledger, query in queries if _is_a_list(ledger, query)]
    if not queries:
        return obstacle
    queries = _named_in(question, queries)
    if len(queries) > 1:
        places = listed([f"{ledger.document} ({ledger.sheet})" for ledger, _ in queries[:5]], "or")
        is_long = any(ledger.rows > _LONG for ledger, _ in queries)
        return _declined(f"The rows could be those of {places}. Name one, or use --in.") if is_long else None
    ledger, query = queries[0]
    investigation.run.move("read", "ledger", f"Add up the matching rows of {ledger.document}.")
    tally = gate.tally(ledger, query.filters, query.column)
    return _denied(tally) if isinstance(tally, Denial) else _finding(investigation, ledger, query, tally)


def _is_a_list(ledger: Ledger, query: Query) -> bool:
    """A short table may be a statement, whose own total is the one that is meant."""
    return ledger.rows > _LONG or not (ledger.has_sections or (ledger.has_totals and not query.filters))


def _named_in(question: str, queries: list[tuple[Ledger, Query]]) -> list[tuple[Ledger, Query]]:
    def is_named(ledger: Ledger) -> bool:
        file_name = ledger.document.rpartition("/")[2].rpartition(".")[0]
        return any(f" {folded(name)} " in f" {folded(question)} " for name in (ledger.sheet, file_name))

    return [(ledger, query) for ledger, query in queries if is_named(ledger)] or queries


def _declined(gap: str) -> Finding:
    return declined(gap, reason="The rows could not be added up.", settled=True)


def _denied(denial: Denial) -> Finding:
    finding = ended(Standing(1, closed_source=True), "A total needs every row.")
    finding.gaps, finding.settled = [str(denial)], True
    return finding


def _condition(ledger: Ledger, chosen: Filter) -> str:
    column = ledger.columns[chosen.column]
    relation = (_DATE_RELATIONS if column.kind == "date" else _RELATIONS)[chosen.operator]
    return f"{column.name} {relation} {listed([str(operand) for operand in chosen.operands], 'or')}"


def _finding(investigation: Investigation, ledger: Ledger, query: Query, tally: Tally) -> Finding | None:
    where = f" where {listed([_condition(ledger, chosen) for chosen in query.filters])}" if query.filters else ""
    is_count = query.operation in ("count", "distinct")
    if tally.unreadable:
        return _declined(
            f"{tally.unreadable} of {ledger.document} is missing, ambiguous or hidden, and could change the result."
        )
    if tally.rows < 2 and ledger.rows <= _LONG:
        return None  # A look-up, which the other lanes do better.
    if not tally.rows or not (is_count or tally.filled):
        return _declined(f"{ledger.document} has no rows{where}.")
    if not is_count and (len(tally.units) > 1 or (tally.units == ("%",) and query.operation == "sum")):
        return _declined(f"The rows{where} are in {listed(list(tally.units))}, which cannot be added up.")
    name, rows = ledger.columns[query.column].name, f"{tally.rows:,} row{'s' * (tally.rows > 1)}"
    if is_count:
        value, unit = Decimal(tally.rows if query.operation == "count" else tally.distinct), None
        counted = f"{value:,} different values of {name} in {rows}" if query.operation == "distinct" else rows
        text = f"{ledger.document} has {counted}{where}."
    else:
        value = tally.total if query.operation == "sum" else rounded(tally.total / tally.filled, 4)
        value, unit = _in_unit(value, investigation, ledger, name, tally)
        figure = f"{value:,.2f}" if value.normalize().as_tuple().exponent == -1 else plain(value)
        text = f"The {query.operation} of {name}{where} is {figure}{f' {unit}' if unit else ''}, over {rows}."
    finding = answered()
    finding.value, finding.unit = value, unit
    pages = tuple(row.page for row in tally.first_rows)
    investigation.reread(Read("Read the first of the rows, to quote them.", ledger.document, pages))
    whole = Citation(ledger.document, pages[0], place=tally.place)
    finding.sentences = [Sentence((f"{text} ", whole), frozenset(numbers_in(text)))]
    for row in tally.first_rows:
        cell = None if is_count else CellReference(row.label, name)
        finding.background.append(Citation(ledger.document, row.page, row.text, cell, place=row.place))
    if tally.is_net and not is_count:
        finding.assumptions.append("Negative amounts are set off against positive ones.")
    if tally.totals_left_out:
        finding.assumptions.append(f"Rows that are themselves totals are left out ({tally.totals_left_out:,}).")
    return finding


def _in_unit(
    value: Decimal, investigation: Investigation, ledger: Ledger, header: str, tally: Tally
) -> tuple[Decimal, str | None]:
    own = scale_named(header) or scale_named(ledger.units) or 1
    scale = investigation.question.scale or own
    words = {size: f"{word}s" for word, size in SCALES.items()}
    scale = scale if scale in words else 1
    currency = next(iter(tally.units), "") or currency_named(f"{header} {ledger.units}")
    return value * own / scale, f"{currency} {words.get(scale, '')}".strip() or None
