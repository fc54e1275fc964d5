import csv

import pytest
from openpyxl import load_workbook

from pincite.domain.documents import Block, Page
from pincite.domain.errors import CancelledError, UsageError
from pincite.review.term_report import page_ranges, parse_terms, split_terms
from pincite.review.term_search import Searched
from tests.conftest import open_pincite

AGREEMENT = "library/contracts/supply-agreement.pdf"
REPORT = "library/finance/annual-report-2025.pdf"
TEXT = (
    "Either party may terminate this Agreement for\nconvenience. The Supplier’s fee, once terminated, is a non-\n"
    "refundable café fee of $5.00 under 8.2(a). Coffee and TERMS AND CONDITIONS. 终止合同"
)


def deny(home, target, action):
    with (home / "policy.csv").open("a") as policy:
        policy.write(f"\np, admin, {target}, {action}, deny\n")


@pytest.mark.parametrize(
    ("term", "hits"),
    [
        ("fee", 2),
        ("terminate", 1),
        ("terminat*", 2),
        ("terminat!", 2),
        ("for convenience", 1),
        ("supplier's", 1),
        ("non-refundable", 1),
        ("café", 1),
        ("终止", 1),
        ("$5.00", 1),
        ("8.2(a)", 1),
        ('"TERMS AND CONDITIONS"', 1),
        (r"/\$\d+|coffee/", 2),
        ("terminate w/4 convenience", 1),
        ("terminate w/3 convenience", 0),
        ("convenience W/4 terminate", 1),
        ("convenience pre/4 terminate", 0),
        ('"either party" pre/200 "for convenience"', 1),
        ("fee w/1 fee", 0),
        ("terminate /4 convenience", 1),
        ("terminate /3 convenience", 0),
        ('(cancel OR terminat*) w/4 ("for cause" OR convenience)', 1),
    ],
)
def test_terms_match_whole_words_across_lines(term, hits):
    (parsed,) = parse_terms([term])
    assert len(Searched([Page(1, (Block(TEXT),))]).hits([parsed.condition])) == hits


@pytest.mark.parametrize(
    ("term", "cause"),
    [
        ("a w/0 b", "from 1 to 200"),
        ("a w/ b", "from 1 to 200"),
        ("a /q b", "connectors are"),
        ("(a AND b) /5 c", "joined by OR"),
        ("a w/5", "each side"),
        ("a w/5 b w/5 c", "one w/N"),
        ("/(a/", "not valid"),
        ("indemnif(y|ies)", "/pattern/"),
        ("fee OR", "need a word"),
        ("*", "no word"),
        (" ", "at least one term"),
    ],
)
def test_a_term_that_would_give_a_false_zero_is_refused(term, cause):
    with pytest.raises(UsageError, match=cause):
        parse_terms([term])


@pytest.mark.parametrize(
    ("term", "hits"), [("rent /s due", 1), ("rent /s late", 0), ("late /p rent", 1), ("rent /p keys", 0)]
)
def test_terms_in_one_sentence_or_paragraph(term, hits):
    text = "The rent of Wren, Inc. under clause 2.1 is due. Late sums bear interest.\nKeys are returned."
    assert len(Searched([Page(1, (Block(text),))]).hits([parse_terms([term])[0].condition])) == hits


def test_terms_on_one_line_and_page_ranges():
    assert split_terms('a w/2 b; /x;y/ ;; "p; q";') == ["a w/2 b", "/x;y/", '"p; q"']
    assert page_ranges([2, 4, 5, 6, 9]) == "2, 4-6, 9"


def test_the_counts_are_those_of_the_pages_as_read(pincite):
    report = pincite.term_report(["Harbourlight", "zeppelin"])
    counts = {
        (document.name, page.number): count
        for document in pincite.documents()
        for page in pincite.read(document.name)[1]
        if (count := page.text.lower().count("harbourlight"))
    }
    assert {(found.document, found.page): found.hits for found in report.hits} == counts
    assert [total.hits for total in report.totals()] == [sum(counts.values()), 0]
    assert (len(report.searched), report.unsearched) == (6, ())
    with pytest.raises(CancelledError):
        pincite.term_report(["fee"], should_stop=lambda: True)


def test_closed_pages_are_listed_and_an_invisible_document_is_not(pincite, demo_home):
    deny(demo_home, "library/bulletins/**", "*")
    deny(demo_home, f"{REPORT}#2-3", "read")
    deny(demo_home, AGREEMENT, "grep")
    report = pincite.term_report(["the"])
    assert [(gap.document, gap.pages) for gap in report.unsearched] == [(AGREEMENT, ()), (REPORT, (2, 3))]
    assert all("policy" in gap.reason for gap in report.unsearched)
    assert not {(REPORT, 2), (REPORT, 3), (AGREEMENT, 1)} & {(found.document, found.page) for found in report.hits}
    assert "bulletin" not in repr(report)


def test_unreadable_files_and_redacted_text_are_listed(tmp_path):
    (tmp_path / "papers").mkdir()
    (tmp_path / "papers" / "note.md").write_text("Write to ann@example.com about the rent.")
    (tmp_path / "papers" / "broken.pdf").write_bytes(b"%PDF-1.7 nothing")
    pincite = open_pincite(tmp_path / "home")
    pincite.add([tmp_path / "papers"], text_only=True)
    deny(tmp_path / "home", "**", "see:email")
    report = pincite.term_report(["example", "rent"])
    assert [total.hits for total in report.totals()] == [0, 1]
    broken, note = report.unsearched
    assert (broken.document, broken.reason[:8]) == ("papers/broken.pdf", "Not read")
    assert (note.pages, "redacted" in note.reason) == ((1,), True)


def test_the_command_reports_and_exports(cli, demo_home, tmp_path):
    (tmp_path / "terms.txt").write_text("=zeppelin\n\nnotice\n")
    deny(demo_home, f"{REPORT}#2", "read")
    arguments = ("terms", "notice", "--file", tmp_path / "terms.txt", "--out")
    status, out, _ = cli(*arguments, tmp_path / "terms.xlsx", "--json")
    assert (status, [total["term"] for total in out["terms"]]) == (0, ["notice", "=zeppelin"])
    workbook = load_workbook(tmp_path / "terms.xlsx")
    assert sum(row[3] for row in list(workbook["By page"].values)[1:]) == out["terms"][0]["hits"] > 0
    assert (workbook["By document"].max_row, workbook["By document"]["C1"].data_type) == (7, "s")
    assert list(workbook["Not searched"].values)[1][:2] == (REPORT, "2")

    assert "Not searched" in cli(*arguments, tmp_path / "terms.csv")[1]
    *_, absent, closed = csv.reader((tmp_path / "terms.csv").read_text("utf-8-sig").splitlines())
    assert (absent[0], absent[3], closed[1]) == ("'=zeppelin", "0", REPORT)

    deny(demo_home, REPORT, "export")
    assert cli("terms", "zeppelin", "--out", tmp_path / "denied.csv")[0] == 4
    assert not (tmp_path / "denied.csv").exists()
    assert cli("terms")[0] == cli("terms", "--file", tmp_path / "none.txt")[0] == 2
    assert "No document matches nowhere" in cli("terms", "fee", "--in", "nowhere")[2]
