"""Reviews through the API."""

import pymupdf
import pytest

from pincite.domain.errors import DeniedError, UsageError
from pincite.domain.reviews import Column
from pincite.matter.values import amounts_in, dates_in, durations_in
from pincite.review.checklists import checklist_text, load_checklist
from pincite.review.jurisdictions import jurisdictions_in
from tests.conftest import open_pincite

CONTRACT = "library/contracts/supply-agreement.pdf"
AMENDMENT = "library/contracts/supply-amendment-1.pdf"
ASSIGNMENT = Column("assignment", "yes_no", "Is consent needed to assign the agreement?")
MADE = Column("made", "date", "On what date was the agreement made?")
PAYMENT = Column("payment", "duration", "Within how many days must each invoice be paid?")


def review(pincite, *columns, scope=(CONTRACT,), **options):
    return pincite.review(columns, scope=scope, **options)


def as_ann(home, chat, *rules):
    with (home / "policy.csv").open("a") as policy:
        policy.write("\n" + "\n".join(rules) + "\n")
    return open_pincite(home, chat, acting_as="ann")


@pytest.mark.parametrize(
    ("reader", "text", "values"),
    [
        (dates_in, "made this 2nd day of September 1998 and March 1,2001", ["1998-09-02", "2001-03-01"]),
        (dates_in, "13/07/05, 03/04/2020 and February 30, 2020", ["2005-07-13", None]),
        (durations_in, "one hundred and eighty days or ninety (90) days' notice", ["180 days", "90 days"]),
        (
            durations_in,
            "successive one-year terms, from month to month, 5 business days",
            ["1 year", "1 month", "5 business days"],
        ),
        (amounts_in, "up to $1.5 million or ten percent (10%)", ["$1.5 million", "10%"]),
    ],
)
def test_values_are_parsed_by_code(reader, text, values):
    assert [value.text for value in reader(text)] == values


@pytest.mark.parametrize(
    ("span", "place"),
    [
        ("the laws of the State of New York", "New York"),
        ("the commonwealth of virginia", "Virginia"),
        ("the laws of the Republic of Costa Rica", "Costa Rica"),
        ("Swiss law", "Switzerland"),
        ("the laws of england and wales", "England and Wales"),
    ],
)
def test_a_governing_law_is_named_by_its_place(span, place):
    assert [value.text for value in jurisdictions_in(f"It is governed by {span}.")] == [place]


def test_an_agreement_s_own_clause_comes_before_its_exhibit_s(pincite, tmp_path):
    (tmp_path / "deals").mkdir()
    own = "12. This Agreement is governed by the laws of Ontario, whatever the place of delivery."
    with pymupdf.open() as pdf:
        for text in (own, "4. This Agreement is governed by the laws of Texas, whatever the place."):
            pdf.new_page().insert_text((72, 300), text)
        pdf.save(tmp_path / "deals" / "a.pdf")
    pincite.add([tmp_path / "deals"], text_only=True)
    (cell,) = review(pincite, Column("law", "text", "Which law governs the agreement?"), scope=("deals",))
    assert (cell.value, cell.citations[0].quote) == ("Ontario", own)


def test_cells_are_typed_and_cited(pincite):
    assignment, made, insurance = review(pincite, ASSIGNMENT, MADE, Column("i", "yes_no", "Is insurance required?"))
    assert (assignment.status, assignment.present, assignment.citations[0].page) == ("found", True, 2)
    assert "9.1 Neither party may assign" in assignment.citations[0].quote
    assert made.value == "2024-03-03"
    assert (insurance.status, insurance.present, insurance.citations) == ("not_found", False, ()) and insurance.searched


def test_an_unsure_cell_cites_the_likeliest_clause(pincite, in_doubt):
    (cell,) = review(pincite, Column("how", "text", "How must each invoice be paid?"))
    assert (cell.status, cell.present, cell.value, cell.read_as) == ("unsure", None, None, None) and cell.citations


def test_an_amendment_gives_the_term_but_not_the_date(pincite):
    payment, made, *_ = review(pincite, PAYMENT, MADE, scope=("library/contracts",))
    assert (payment.document, payment.value, payment.citations[0].document) == (CONTRACT, "45 days", AMENDMENT)
    assert made.value == "2024-03-03" and AMENDMENT in made.note


def test_a_no_cites_the_clause_that_says_so_but_not_one_that_is_silent(pincite, deals):
    secret = "The Recipient shall hold the Confidential Information in strict confidence and protect it with due care."
    ban = "On request the Recipient shall return all Confidential Information, and shall not retain any copies of it."
    deals(banned=[secret, ban], silent=[secret])
    banned, silent = review(pincite, Column("kept", "yes_no", "Archive copy allowed?"), scope=("deals",))
    assert (banned.value, silent.value, silent.citations) == ("No", "No", ()) and ban in banned.citations[0].quote


def test_a_cell_of_other_models_still_opens_and_is_redone_by_the_next_run(pincite, monkeypatch):
    review(pincite, ASSIGNMENT)
    monkeypatch.setattr("pincite.review.grid.READING_VERSION", 0)
    (earlier,) = review(pincite, ASSIGNMENT, saved_only=True)
    assert earlier.value == "Yes" and "earlier reading" in earlier.note
    assert "earlier reading" not in review(pincite, ASSIGNMENT)[0].note


def test_the_trace_names_the_models(pincite):
    review(pincite, ASSIGNMENT)
    assert set(pincite.records(pincite.runs()[0].id)[-1].facts["trained"]) == {"column-matcher", "column-scorers"}


def test_a_filing_is_asked_about_its_own_period_unless_the_column_names_one(pincite, chat):
    ratio = Column("ratio", "amount", "What was the current ratio?")
    earlier = Column("earlier", "amount", "What was net income in 2024?")
    own, named = review(pincite, ratio, earlier, scope=("library/finance/annual-*",))
    assert (own.value, len(own.citations), named.value, chat.prompts) == ("2.45", 2, "188 USD millions", [])


def test_a_stopped_review_resumes_and_redoes_only_what_changed(pincite, in_doubt):
    columns = [Column(name, "yes_no", f"Must the haulier wash its {name}?") for name in ("lorries", "trailers")]
    first = review(pincite, *columns, should_stop=lambda: bool(in_doubt))
    assert len(first) == 1 and review(pincite, *columns, saved_only=True) == first
    assert len(review(pincite, *columns)) == len(in_doubt) == 2
    review(pincite, Column("lorries", "yes_no", "Must the haulier paint its lorries?"))
    assert len(in_doubt) == 3


def test_a_correction_is_traced_and_outlives_a_new_version(pincite, tmp_path):
    folder = tmp_path / "deals"
    folder.mkdir()
    (folder / "a.md").write_text("# Agreement\n\nThis Agreement is made on May 1, 2020.")
    pincite.add([folder], text_only=True)
    review(pincite, MADE, scope=("deals",))
    pincite.decide(MADE, "deals/a.md", "corrected", value="2 May 2020")
    assert any(record.facts.get("action") == "corrected" for record in pincite.records(pincite.runs()[0].id))
    (folder / "a.md").write_text("# Agreement\n\nThis Agreement is made on May 9, 2020.")
    pincite.add([folder], text_only=True)
    (cell,) = review(pincite, MADE, scope=("deals",))
    assert (cell.value, cell.decision.action) == ("2020-05-02", "corrected") and "check it" in cell.note


def test_a_correction_must_fit_its_column(pincite):
    with pytest.raises(UsageError, match="2025-03-31"):
        pincite.decide(MADE, CONTRACT, "corrected", value="03/04/2020")


def test_saved_cells_and_decisions_do_not_cross_the_gate(pincite, demo_home, chat):
    review(pincite, ASSIGNMENT)
    pincite.decide(ASSIGNMENT, CONTRACT, "corrected", value="Yes", comment="See the consent clause", scope=[CONTRACT])
    ann = as_ann(demo_home, chat, "p, ann, library/**, *, allow", f"p, ann, {CONTRACT}#2, read, deny")
    assert review(ann, ASSIGNMENT, saved_only=True) == []
    (cell,) = review(ann, ASSIGNMENT)
    assert (cell.status, cell.present, cell.citations, cell.decision) == ("denied", None, (), None)
    with pytest.raises(DeniedError):
        ann.authorise_review_export([CONTRACT], "grid.csv")


def test_a_page_that_may_not_be_exported_blocks_the_grid(demo_home, chat):
    rules = "p, ann, library/**, *, allow", "p, ann, library/**, export, allow", f"p, ann, {CONTRACT}#2, export, deny"
    with pytest.raises(DeniedError, match="export"):
        as_ann(demo_home, chat, *rules).authorise_review_export([CONTRACT], "grid.csv")


def test_without_quote_a_saved_cell_cites_only_its_page(pincite, demo_home, chat):
    review(pincite, ASSIGNMENT)
    ann = as_ann(demo_home, chat, "p, ann, library/**, *, allow", "p, ann, library/**, quote, deny")
    (citation,) = review(ann, ASSIGNMENT, saved_only=True)[0].citations
    assert (citation.page, citation.quote) == (2, None)


def test_a_purge_erases_saved_cells_and_decisions(pincite, demo_home):
    review(pincite, ASSIGNMENT)
    pincite.decide(ASSIGNMENT, CONTRACT, "flagged", comment="zebrafinch", scope=[CONTRACT])
    assert b"zebrafinch" in (demo_home / "library.duckdb").read_bytes()
    pincite.remove([CONTRACT], confirm=bool, purge=True)
    everything = b"".join(path.read_bytes() for path in demo_home.rglob("*") if path.is_file())
    assert b"zebrafinch" not in everything and b"Neither party may assign" not in everything


def test_the_command(cli, demo_home, tmp_path):
    (tmp_path / "list.toml").write_text(checklist_text([MADE]))
    status, cells, _ = cli("review", tmp_path / "list.toml", "--in", CONTRACT, "--out", tmp_path / "grid.csv", "--json")
    wanted = {"document": CONTRACT, "column": "made", "status": "found", "present": True, "value": "2024-03-03"}
    assert status == 0 and cells[0].items() >= wanted.items()
    assert "2024-03-03" in (tmp_path / "grid.csv").read_text()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "at least one"),
        ('[[column]]\nname="a"\ntype="flag"\nquestion="q"', "flag.*yes_no"),
        (checklist_text([MADE] * 2), "Two columns"),
    ],
)
def test_a_bad_checklist_names_the_cause(tmp_path, text, cause):
    (tmp_path / "list.toml").write_text(text)
    with pytest.raises(UsageError, match=cause):
        load_checklist(str(tmp_path / "list.toml"))


def test_reopening_a_grid_reads_only_the_documents_that_have_cells(pincite, deals, in_doubt):
    deals(a=["The buyer may paint the hull."], b=["The seller may paint the mast."])
    columns = [Column("paint", "yes_no", "May anything be painted?")]
    filled = pincite.review(columns, scope=["deals/a.md"])
    assert pincite.review(columns, saved_only=True) == filled
    assert {name for record in pincite.records(pincite.runs(1)[0].id) for name in record.pages} == {"deals/a.md"}
