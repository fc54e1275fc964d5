"""Run a query that a person or a model wrote by the names of columns."""

from collections.abc import Sequence
from decimal import Decimal

from pincite.books.pivots import NoColumnError, report_of
from pincite.books.query_words import grouping_words, report_words, side_words, subject_words
from pincite.books.reports import Line, Worked, notes_on, work_out
from pincite.books.tables import ledger_named
from pincite.books.year_ends import YearEnd, year_end_of
from pincite.domain.answers import AnswerTable, Citation
from pincite.domain.days import plainly_in
from pincite.domain.errors import UsageError
from pincite.domain.ledgers import Entry, Ledger, NoPeriodsError, Report, UnlikeTablesError
from pincite.domain.numbers import SCALES, rounded
from pincite.domain.pivots import Pivot, QueryResult
from pincite.domain.settings import Firm
from pincite.gate.task import Task
from pincite.gate.tools import Tools
from pincite.gate.tools.ledger import Ledgers

_ROWS_LISTED = 1000
_ROWS_CITED = 5

Figure = str | int | float | None


def run_query(task: Task, pivot: Pivot, firm: Firm) -> QueryResult:
    ledger, year_end, report = _understood(task, pivot, firm)
    query = report.query
    lists_rows = query.operation in ("rows", "duplicates")
    entries = (query.limit or _ROWS_LISTED) if lists_rows else 0
    worked = work_out(Ledgers(task), ledger, report, entries, skips_errors=True)
    periods = (period for text in (*pivot.where, *pivot.against) for period in plainly_in(text))
    is_financial = any(one.is_fiscal or one.part for one in periods) or any(
        g.step in ("quarter", "year") for g in query.groups
    )
    notes = [*worked.warnings, *notes_on(ledger, worked, year_end if is_financial else None)]
    if not worked.tally.rows:
        notes.insert(0, "No row passes the filters.")
    if lists_rows and not query.limit and worked.tally.rows > entries:
        notes.insert(0, f"Only the first {entries:,} rows are listed. An export has them all.")
    is_percent = report.comparison == "share" and not (query.groups and pivot.show)
    value = worked.whole.total.value if query.groups and pivot.show else worked.whole.result
    scale = next((f"{word}s" for word, size in SCALES.items() if size == worked.scale > 1), "")
    return QueryResult(
        None if lists_rows else figure(value),
        rows_table(ledger, worked.tally.entries)
        if lists_rows
        else groups_table(ledger, worked, pivot.show == "change"),
        worked.tally.rows,
        (*worked.citations, *map(cited, worked.tally.entries[:_ROWS_CITED])),
        "%" if is_percent else f"{worked.unit} {scale}".strip(),
        report_words(ledger, worked.report),
        tuple(notes),
        pivot,
        worked.query,
        ledger,
        task.id,
    )


def _understood(task: Task, pivot: Pivot, firm: Firm) -> tuple[Ledger, YearEnd, Report]:
    """By the printed columns, or else by the periods of a table that has them as columns."""

    def fits(table: Ledger) -> bool:
        try:
            return bool(report_of(pivot, table, 12))
        except UsageError:
            return False

    def read(*, by_period: bool) -> tuple[Ledger, YearEnd, Report]:
        ledger = ledger_named(task, pivot.tables, fits, by_period=by_period)
        year_end = year_end_of(ledger, firm, Tools(task).documents())
        return ledger, year_end, report_of(pivot, ledger, year_end.month)

    try:
        return read(by_period=False)
    except (NoColumnError, UnlikeTablesError) as missing:
        try:
            return read(by_period=True)
        except (NoColumnError, NoPeriodsError, UnlikeTablesError):
            raise missing from None


def cited(entry: Entry) -> Citation:
    return Citation(entry.document, entry.page, entry.quote or None, place=entry.place or None)


def figure(value: Decimal | None, places: int = 6) -> int | float | None:
    if value is None:
        return None
    return int(value) if value == value.to_integral_value() else float(rounded(value, places))


def rows_table(ledger: Ledger, entries: Sequence[Entry], columns: Sequence[int] = ()) -> AnswerTable:
    columns = columns or [at for at, column in enumerate(ledger.columns) if column.filled and column.role != "signed"]

    def cell(entry: Entry, at: int) -> Figure:
        column, value = ledger.columns[at], entry.values[at]
        if column.kind == "date":
            return value if value and column.grain == "day" else entry.cells[at]
        return figure(Decimal(value)) if value else entry.cells[at]

    rows = tuple(tuple(cell(entry, at) for at in columns) for entry in entries)
    return AnswerTable(tuple(ledger.columns[at].name for at in columns), rows)


def groups_table(ledger: Ledger, worked: Worked, shows_change: bool = False) -> AnswerTable | None:
    """Each row starts with its group's labels."""
    report, columns = worked.report, ledger.columns
    query, against = report.query, report.against
    if not (query.groups or against):
        return None
    subject = subject_words(columns, query)
    heads = [subject[0].upper() + subject[1:]]
    is_of_all = against is not None and bool(query.groups) and not against.groups
    if against and not is_of_all:
        heads = [side_words(columns, query, against), side_words(columns, against, query)]
    if against:
        heads += ["Share %"] if report.comparison == "share" else ["Difference", "Change %"]

    def figures(line: Line) -> list[Decimal | None]:
        other = line.other.value if line.other else None
        if report.comparison == "share":
            return [line.total.value, *([] if is_of_all else [other]), line.result]
        return [line.total.value, other, *_change(line.total.value, other)] if against else [line.total.value]

    rows, before = [], dict[tuple[str, ...], Decimal | None]()
    for line in worked.lines if query.groups else [worked.whole]:
        changes = _change(line.total.value, before[line.labels[:-1]]) if line.labels[:-1] in before else (None, None)
        before[line.labels[:-1]] = line.total.value
        rows.append((*line.labels, *(figure(one, 4) for one in (*figures(line), *(changes if shows_change else ())))))
    labels = [grouping_words(columns, group) for group in query.groups]
    return AnswerTable((*labels, *heads, *(("Change", "Change %") if shows_change else ())), tuple(rows))


def _change(value: Decimal | None, base: Decimal | None) -> tuple[Decimal, Decimal | None]:
    moved = (value or Decimal(0)) - (base or 0)
    return moved, rounded(100 * moved / abs(base), 2) if base else None
