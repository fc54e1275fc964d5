import csv
from datetime import UTC, datetime

import pytest
from openpyxl import load_workbook

from pincite.domain.answers import Citation
from pincite.domain.errors import DeniedError, UsageError
from pincite.domain.reviews import Column, Decision, ReviewCell
from pincite.review.checklists import load_checklist, shipped_checklists
from pincite.service.exports.reviews import check_destination, export_review

AGREEMENT = "library/contracts/supply-agreement.pdf"
AMENDMENT = "library/contracts/supply-amendment-1.pdf"
COLUMNS = [Column("=law", "text", "Which law?"), Column("made", "date", "When?"), Column("cap", "yes_no", "Capped?")]
FLAG = Decision("flagged", "ann", datetime(2026, 1, 2, 3, 4, tzinfo=UTC), "@bob, see this")
CELLS = [
    ReviewCell(AGREEMENT, "=law", "found", True, "=1+1", (Citation(AMENDMENT, 2, " -2\x1b+3"),), decision=FLAG),
    ReviewCell(AGREEMENT, "made", "found", True, "2024-03-03", (Citation(AGREEMENT, 1, "3 March 2024"),)),
    ReviewCell(AGREEMENT, "cap", "not_found", False, searched="cap, limit"),
]


def test_a_workbook_holds_answers_quotations_pages_and_review_state_as_text(pincite, tmp_path):
    export_review(pincite, COLUMNS, CELLS, tmp_path / "review.xlsx")
    workbook = load_workbook(tmp_path / "review.xlsx")
    assert list(workbook["Answers"].values)[1] == (AGREEMENT, "=1+1", datetime(2024, 3, 3), "No")
    assert list(workbook["Details"].values)[1][5:] == (
        *(" -2+3", AMENDMENT, 2, None, None),
        *("flagged", "ann", "2026-01-02 03:04", "@bob, see this"),
    )
    for sheet in workbook:
        assert (sheet.freeze_panes, sheet.auto_filter.ref) == ("B2", sheet.dimensions)
        assert all(cell.data_type != "f" for row in sheet for cell in row)
    assert workbook["Answers"]["B2"].quotePrefix


def test_a_csv_file_has_a_row_for_each_cell_and_no_formula(pincite, tmp_path):
    other = next(document.name for document in pincite.documents() if document.name.endswith(".md"))
    export_review(pincite, COLUMNS, [*CELLS, ReviewCell(other, "=law", "unsure")], tmp_path / "review.CSV")
    rows = list(csv.DictReader((tmp_path / "review.CSV").read_text("utf-8-sig").splitlines()))
    assert [row["Answer"] for row in rows] == ["'=1+1", "2024-03-03", "No", "Unsure", "Not done", "Not done"]
    assert (rows[0]["Quotation"], rows[0]["Comment"], rows[2]["Searched"]) == (
        "' -2+3",
        "'@bob, see this",
        "cap, limit",
    )


def test_a_quoted_amendment_needs_the_export_right_too(pincite, demo_home, tmp_path):
    with (demo_home / "policy.csv").open("a") as policy:
        policy.write(f"\np, admin, {AMENDMENT}, export, deny\n")
    with pytest.raises(DeniedError, match="supply-amendment-1"):
        export_review(pincite, COLUMNS, CELLS, tmp_path / "review.xlsx")
    assert not list(tmp_path.glob("*review*"))


@pytest.mark.parametrize(
    ("name", "cause"), [("a.pdf", ".xlsx or .csv"), ("no/a.csv", "no folder"), ("d.csv", "a folder")]
)
def test_a_bad_destination_is_refused(tmp_path, name, cause):
    (tmp_path / "d.csv").mkdir()
    with pytest.raises(UsageError, match=cause):
        check_destination(tmp_path / name)


def test_the_shipped_checklists_load():
    assert {"commercial", "financials", "invoice", "lease", "loan", "nda", "nda-playbook"} <= {*shipped_checklists()}
    assert all(8 <= len(load_checklist(name)) <= 14 for name in shipped_checklists())
