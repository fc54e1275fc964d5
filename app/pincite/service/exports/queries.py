"""A query's result and the rows behind it, as a spreadsheet."""

from datetime import date
from pathlib import Path

from pincite.domain.answers import Answer, AnswerTable
from pincite.domain.errors import UsageError
from pincite.domain.ledgers import Entry, LedgerRows
from pincite.domain.pivots import QueryResult
from pincite.service.exports.grids import Grid, Value, check_destination, write_grids
from pincite.service.protocol import Client


def export_query(pincite: Client, result: QueryResult, path: Path) -> None:
    """A CSV file has room for one grid, so it holds the groups if there are any."""
    is_grouped = result.query.operation not in ("rows", "duplicates")
    about: list[list[Value]] = [["Result", result.value], ["Rows", result.rows]]
    about += [["Note", note] for note in result.notes]
    answer = Answer(
        result.trace,
        "fast",
        "",
        "answered",
        "",
        "",
        citations=result.citations,
        understood_as=result.understood_as,
        query=result.query,
    )
    _export(
        pincite, answer, result.table if is_grouped else None, about, path, is_flat=not (is_grouped and result.table)
    )


def export_rows(pincite: Client, answer: Answer, path: Path) -> None:
    """Every row that the answer covers, after its own table."""
    _export(pincite, answer, answer.table, [["Question", answer.question]], path, is_flat=True)


def _export(
    pincite: Client, answer: Answer, table: AnswerTable | None, about: list[list[Value]], path: Path, *, is_flat: bool
) -> None:
    if answer.query is None:
        raise UsageError("This answer is not from a ledger, so it has no rows to save.")
    check_destination(path)
    rows = pincite.ledger_rows(answer.query)
    pincite.authorise_review_export(rows.documents, str(path))
    pincite.authorise_export(
        Answer(answer.trace, "fast", "", "answered", "", "", citations=answer.citations), str(path)
    )
    header = [*(column.name for column in rows.columns), "Source"]
    grid = Grid("Rows", header, [[*_cells(rows, entry), entry.place or f"page {entry.page}"] for entry in rows.entries])
    result = [Grid("Result", table.columns, table.rows)] if table else []
    notes = Grid("About", ["", ""], [["Query", answer.understood_as], *about, ["Trace", answer.trace]])
    write_grids(path, [*result, grid, notes], grid if is_flat else result[0])


def _cells(rows: LedgerRows, entry: Entry) -> list[Value]:
    return [
        text
        if not value or column.grain != "day"
        else date.fromisoformat(value)
        if column.kind == "date"
        else float(value)
        for column, text, value in zip(rows.columns, entry.cells, entry.values, strict=True)
    ]
