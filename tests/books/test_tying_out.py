import docx
import pytest
from openpyxl import load_workbook

from pincite.domain.answers import Request
from pincite.domain.errors import CancelledError, DeniedError
from pincite.service.api import Pincite
from pincite.service.exports.books import export_tie_out
from tests.books.firm import ENTRIES
from tests.readers.samples import write

ACCOUNTS = """# Elm Ltd

Annual report and financial statements for the year ended 31 December 2024

## Highlights

| | 2024 £'000 |
|---|---|
| Turnover | 12,490 |

## Profit and loss account for the year ended 31 December 2024

| | 2024 £'000 | 2023 £'000 |
|---|---|---|
| Turnover | 12,940 | 11,615 |
| Cost of sales | (8,540) | (7,782) |
| Gross profit | 4,400 | 3,833 |
| Administrative expenses | (4,825) | (2,868) |
| Operating profit/(loss) | (425) | 965 |
"""


def results(pincite, draft, **options):
    return [(one.figure, one.status, one.source_value) for one in pincite.tie_out(draft, **options).figures]


def test_each_figure_is_held_against_the_same_thing_for_the_same_period(pincite, tmp_path):
    result = pincite.tie_out("memo.md")
    assert [(one.figure, one.status, one.source_value) for one in result.figures] == [
        ("£1.1k", "agrees", 1.102),
        ("£123", "differs", 132),
        ("£303", "differs", 293),  # That is the budget's figure for April.
        ("250", "not_found", None),  # Only a copy of the memo has it.
        ("134", "agrees", 134),
        ("294", "agrees", 294),
        ("482", "differs", 428),
    ]
    assert result.figures[1].citations[0].place == "Actual!D4" and "freight was £123" in result.figures[1].text
    export_tie_out(pincite, result, tmp_path / "t.xlsx")
    workbook = load_workbook(tmp_path / "t.xlsx")
    assert [cell.value for cell in workbook["Tie-out"][3]][:2] == ["Differs", "£123"]
    assert workbook["Draft"]["B2"].value == "Sales in March 2024 were £1.1k [✓1] and freight was £123 [✗2]."


def test_the_statement_holds_against_a_summary_and_changes_are_worked_out(alone):
    memo = """# Board paper

    Revenue in 2024 was £12,490,000. Gross profit rose 15% to £4.4m (2023: £3.8m). Cost of sales fell by £758,000.
    We made an operating profit of £425,000, and administrative expenses were £4.8bn.
    """.replace("    ", "")
    pincite = alone(accounts_md=ACCOUNTS, paper_md=memo)
    figures = pincite.tie_out("paper.md").figures
    assert [(one.figure, one.status) for one in figures] == [
        ("£12,490,000", "differs"),
        ("15%", "agrees"),
        ("£4.4m", "agrees"),
        ("£3.8m", "agrees"),
        ("£758,000", "differs"),
        ("£425,000", "differs"),
        ("£4.8bn", "differs"),
    ]
    assert figures[0].source_value == 12_940_000 and "has the draft's" in figures[0].note
    assert "other sign" in figures[4].note and "other sign" in figures[5].note and "not the scale" in figures[6].note


def test_a_part_or_a_rounder_figure_settles_nothing(alone):
    notes = """
## North

| | 2024 £'000 |
|---|---|
| Marketing | 310 |

## South

| | 2024 £'000 |
|---|---|
| Marketing | 240 |

The order book stood at £17m in 2024.
"""
    memo = "# Board paper\n\nMarketing was £550,000 in 2024. We have an order book of £16.6m."
    figures = alone(accounts_md=ACCOUNTS + notes, paper_md=memo).tie_out("paper.md").figures
    assert "differs" not in {one.status for one in figures}
    assert figures[1].status == "not_found" and "closest is £17 million" in figures[1].note


def test_a_draft_that_names_no_company_is_of_the_one_that_it_agrees_with(alone):
    other = ACCOUNTS.replace("Elm", "Oak").replace("12,940", "15,310").replace("4,400", "6,770")
    memo = "# Board paper\n\nTurnover in 2024 was £14.1m. Gross profit was £6.77m. Turnover was £12.9m."
    assert results(alone(elm_md=ACCOUNTS, oak_md=other, paper_md=memo), "paper.md") == [
        ("£14.1m", "not_found", None),
        ("£6.77m", "agrees", 6.77),
        ("£12.9m", "differs", 15.31),
    ]


def test_a_figure_may_be_a_sum_of_a_ledger(pincite, tmp_path):
    own = [entry for entry in ENTRIES if entry.vendor == "Yarrow plc" and entry.day.year == 2023]
    net, gross = sum(entry.net for entry in own), sum(entry.gross for entry in own)
    text = f"Spend with Yarrow plc in 2023 was {net:,.2f}.\n\nWe were invoiced {gross:,.2f} by Yarrow plc in 2023."
    pincite.add([write(tmp_path / "drafts/suppliers.md", f"# Suppliers\n\n{text}")], text_only=True)
    assert results(pincite, "suppliers.md") == [(f"{total:,.2f}", "agrees", float(total)) for total in (net, gross)]


def test_a_word_draft_gets_its_tick_marks_in_place(pincite, tmp_path):
    draft = docx.Document()
    paragraph = draft.add_paragraph("Freight in March 2024 was ")
    paragraph.add_run("£132").bold = True
    paragraph.add_run(" and wages were £132 too.")
    (tmp_path / "drafts").mkdir()
    draft.save(tmp_path / "drafts/note.docx")
    pincite.add([tmp_path / "drafts"], text_only=True)
    export_tie_out(pincite, pincite.tie_out("note.docx", scope=["plan.xlsx"]), tmp_path / "t.docx", snips=True)
    ticked = docx.Document(tmp_path / "t.docx")
    assert ticked.paragraphs[0].text == "Freight in March 2024 was £132✓1 and wages were £132✗2 too."
    assert ticked.paragraphs[0].runs[1].bold and len(ticked.inline_shapes) == 2


def test_any_other_draft_is_set_again_for_those_who_may_quote_it(pincite, demo_home, tmp_path):
    export_tie_out(pincite, pincite.tie_out("memo.md", scope=["plan.xlsx"]), tmp_path / "t.docx")
    cells = [cell.text for cell in docx.Document(tmp_path / "t.docx").tables[0].columns[1].cells]
    assert cells[1:] == ["134✓5", "294✓6", "482✗7"]
    with (demo_home / "policy.csv").open("a") as policy:
        policy.write("p, ann, **, *, allow\np, ann, **, export, allow\np, ann, books/memo.md, quote, deny\n")
    ann = Pincite(pincite.workspace, acting_as="ann")
    with pytest.raises(DeniedError):
        export_tie_out(ann, ann.tie_out("memo.md", scope=["plan.xlsx"]), tmp_path / "ann.docx")


def test_the_sources_can_be_narrowed_and_the_work_stopped(pincite):
    assert {one[1] for one in results(pincite, "memo.md", scope=["memo*", "vendors.csv"])[:-1]} == {"not_found"}
    with pytest.raises(CancelledError):
        pincite.tie_out("memo.md", should_stop=lambda: True)


def test_a_question_can_ask_for_it(pincite):
    answer = pincite.ask(Request("Check the figures in the memo", scope=("memo.md", "plan.xlsx")))
    assert "3 agree with their sources and 3 differ" in answer.answer and "the source has £132" in answer.answer
