"""The findings of audit tests, or a sample, as a workpaper."""

from pathlib import Path

from pincite.domain.answers import Citation
from pincite.domain.examinations import Examination, Sample
from pincite.service.display.books import where
from pincite.service.display.examinations import design_of, result_of
from pincite.service.exports.books import authorise
from pincite.service.exports.grids import Grid, Value, money, write_grids
from pincite.service.protocol import Client

_FINDING = ("Test", "Finding", "Amount", "Sources", "Rows")


def export_examination(pincite: Client, result: Examination, path: Path) -> None:
    cited = (citation for one in result.findings for citation in one.citations)
    authorise(pincite, result.trace, [*(Citation(name, 1) for name in result.documents), *cited], path)
    rows: list[list[Value]] = [
        [
            *(one.test, one.what, money(one.amount), "\n".join(map(where, one.citations))),
            "\n".join(dict.fromkeys(citation.quote for citation in one.citations if citation.quote)),
        ]
        for one in result.findings
    ]
    summary: list[list[Value]] = [[one.test, result_of(one), one.how] for one in result.tests]
    summary.append([])
    summary += [[None, None, note] for note in (result.name, *result.notes, f"Trace {result.trace}")]
    sheets = [Grid("Summary", ("Test", "Result", "Method"), summary, is_a_list=False)]
    sheets += [
        Grid(t.test.title(), _FINDING, [row for row in rows if row[0] == t.test]) for t in result.tests if t.findings
    ]
    if result.digits:
        counts = [
            [one.digit, one.count, round(100 * one.share, 1), round(100 * one.expected, 1)] for one in result.digits
        ]
        sheets.append(Grid("First digits", ("Digit", "Amounts", "Share %", "Expected %"), counts))
    write_grids(path, sheets, Grid("Findings", _FINDING, rows))


def export_sample(pincite: Client, result: Sample, path: Path) -> None:
    cited = (citation for item in result.items for citation in item.citations)
    authorise(pincite, result.trace, [*(Citation(name, 1) for name in result.documents), *cited], path)
    header = ("Item", "Row", "Source", "Book value", "Audited value", "Comment", "Always taken", *result.columns)
    rows: list[list[Value]] = [
        [
            number,
            one.row,
            where(one.citations[0]),
            money(one.amount),
            None,
            None,
            "Yes" if one.is_certain else "",
            *one.cells,
        ]
        for number, one in enumerate(result.items, 1)
    ]
    notes = result.name, *design_of(result), *result.notes, f"Trace {result.trace}"
    grid = Grid("Sample", header, rows)
    write_grids(path, [grid, Grid("Method", ["Method"], [[note] for note in notes], is_a_list=False)], grid)
