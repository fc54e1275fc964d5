"""Amendments, comparisons, chronologies, key dates, search terms and memos, as a user reaches them."""

import re
import zipfile

import docx
import openpyxl
import pytest

from pincite.domain.errors import UsageError
from tests.matter.papers import FIRST, LETTER, LICENCE, NEW, OLD, SECOND


def test_a_contract_s_history_and_its_text_on_a_day(cli, demo_home):
    _, contract, _ = cli("amendments", FIRST, "--json")
    assert (contract["document"], contract["amended_by"]) == (LICENCE, [FIRST, LETTER, SECOND])
    assert [(one["clause"], one["status"]) for one in contract["changes"]] == [
        ("3.1", "applied"),
        ("2.1", "applied"),
        ("2.2", "beside the clause"),
        ("3.2(b)", "applied"),
        ("4.3", "not applied"),
        ("2.1", "not yet in force"),
    ]
    assert "[-three-]{+six+} months" in cli("amendments", LICENCE)[1]
    assert "£12,500" in cli("amendments", LICENCE, "--text")[1]
    assert "£10,000" in cli("amendments", LICENCE, "--text", "--as-of", "2018-02-28")[1]
    assert cli("amendments", LICENCE, "--as-of", "soon")[0] == 2


def test_a_person_corrects_a_link(cli, pincite):
    assert cli("link", FIRST, "--none")[0] == 0
    assert FIRST not in pincite.amendments(LICENCE).amended_by
    assert cli("link", FIRST, NEW)[0] == 0
    assert (pincite.amendments(NEW).amended_by, pincite.amendments(LICENCE).amended_by) == ((FIRST,), (LETTER, SECOND))
    assert "itself" in cli("link", FIRST, FIRST)[2]


def test_an_amendment_that_fits_two_agreements_or_is_a_draft_is_not_applied_until_linked(cli, pincite, tmp_path):
    (tmp_path / "two").mkdir()
    made = "This Agreement is made on 1 May 2020 between Wren Limited and Kite Limited.\n\n1.1 {}"
    for name in ("north", "south"):
        (tmp_path / "two" / f"{name}.md").write_text("# Lease Agreement\n\n" + made.format(f"It lets the {name} yard."))
    (tmp_path / "two" / "change.md").write_text("# Amendment to Lease\n\n" + made.format("Clause 1.1 is deleted."))
    pincite.add([tmp_path / "two"], text_only=True)
    contract = pincite.amendments("north.md")
    assert contract.changes[0].status == "not applied" and "pincite link" in contract.warnings[0]
    (tmp_path / "two" / "south.md").rename(tmp_path / "south.md")
    (tmp_path / "two" / "change.md").rename(tmp_path / "two" / "change draft.md")
    pincite.add([tmp_path / "two"], text_only=True)
    assert pincite.amendments("north.md").changes[0].status == "not applied"
    cli("link", "change draft.md", "north.md")
    assert pincite.amendments("north.md").changes[0].status == "applied"


def test_compare_ignores_renumbering_and_writes_tracked_changes(cli, demo_home, tmp_path):
    status, found, _ = cli("compare", OLD, NEW, "--out", tmp_path / "redline.docx", "--json")
    assert status == 0
    assert [(one["clause"], one["change"]) for one in found] == [
        ("1.2", "removed"),
        ("1.2", "changed"),
        ("1.4", "added"),
    ]
    assert [citation["document"] for citation in found[1]["citations"]] == [OLD, NEW]
    xml = zipfile.ZipFile(tmp_path / "redline.docx").read("word/document.xml").decode()
    assert re.search(r"<w:del [^>]*><w:r><w:delText>90,000<.*?<w:ins [^>]*><w:r><w:t>20,000<", xml)
    assert "must end in .docx" in cli("compare", OLD, NEW, "--out", tmp_path / "redline.pdf")[2]


def test_a_closed_version_is_not_compared_and_an_unquotable_one_makes_no_redline(cli, deny, tmp_path):
    deny(OLD, "quote")
    _, found, errors = cli("compare", OLD, NEW, "--json", "--out", tmp_path / "a.docx")
    assert "`quote`" in errors and found[0]["citations"][0]["quote"] is None and not (tmp_path / "a.docx").exists()
    deny(OLD, "read")
    assert cli("compare", OLD, NEW)[0] == 4


def test_the_timeline_has_each_message_once_under_its_own_sender(cli, pincite, tmp_path):
    _, entries, _ = cli("timeline", "--in", "case/mail", "--json", "--out", tmp_path / "t.xlsx")
    assert [(entry["date"], entry["who"], entry["what"][:14]) for entry in entries] == [
        ("2020-03-02", "Bo Finch", "We offer £4,00"),
        ("2020-03-03", "Ann Lee", "We reject that"),
        ("2020-03-05", "Cy Moor", "The depot gate"),
        ("2020-03-06", "Bo Finch", "We could stret"),
    ]
    assert openpyxl.load_workbook(tmp_path / "t.xlsx").active["B4"].value == "Cy Moor"
    cli("timeline", "--about", "fee", "--out", tmp_path / "t.docx")
    assert [row.cells[0].text for row in docx.Document(tmp_path / "t.docx").tables[0].rows[1:]] == [
        "2018-03-01",
        "2089-01-01",
    ]
    assert pincite.open("1.eml").document.card.people == ("Bo Finch", "Ann Lee")
    assert cli("timeline", "--in", "nowhere")[0] == 1


def test_key_dates_follow_the_amendments_into_a_calendar(cli, demo_home, tmp_path):
    _, dates, errors = cli("dates", "--in", LICENCE, "--json", "--out", tmp_path / "d.ics")
    assert [one["date"] for one in dates] == ["2016-06-01", "2021-05-31", "2090-02-28", "2090-08-31"]
    assert "6 months before the Exit Date" in dates[2]["working"] and "4.3" in errors
    lines = (tmp_path / "d.ics").read_bytes().split(b"\r\n")
    assert b"DTSTART;VALUE=DATE:20900228" in lines and max(map(len, lines)) <= 75


@pytest.mark.parametrize(
    ("term", "found"),
    [
        ("offer AND reject", "2"),
        ("offer NOT (reject OR depot)", "1"),
        ("reject OR unlocked", "23"),
        ("pallets from:skua", "13"),
        ('offer to:"Bo Finch"', "2"),
        ("offer after:2020-03-02 before:2020-03-06", "2"),
    ],
)
def test_terms_combine(pincite, term, found):
    hits = pincite.term_report([term], scope=["case/mail"]).hits
    assert "".join(hit.document[-5] for hit in hits) == found
    assert all(hit.first in hit.snippet != hit.first for hit in hits)


@pytest.mark.parametrize(
    ("term", "cause"),
    [("offer AND", "need a word"), ("(a OR b", "not closed"), ("NOT offer", "no words"), ("a after:May", "a date")],
)
def test_a_bad_term_names_the_cause(pincite, term, cause):
    with pytest.raises(UsageError, match=cause):
        pincite.term_report([term])


def test_a_memo_holds_a_whole_thread(cli, demo_home, chat, tmp_path, monkeypatch):
    monkeypatch.setattr("pincite.service.workspace.Workspace._load_chat", lambda _: chat)
    chat.replies["kind"] = "clause"
    lines = (f'{{"question": "What does clause {n} say?", "in": "{LICENCE}"}}\n' for n in ("4.1", "4.2"))
    (tmp_path / "q.jsonl").write_text("".join(lines))
    cli("ask", "--batch", tmp_path / "q.jsonl", "--memo", tmp_path / "m.md", "--author", "Ann Lee")
    memo = (tmp_path / "m.md").read_text()
    assert all(part in memo for part in ("Date: ", "Author: Ann Lee", "Matter: case/deal", "Question 2", "fraud"))
    assert "lane" not in memo


def change(pincite, clause):
    return next(one for one in pincite.amendments(LICENCE).changes if one.clause == clause)


def test_a_person_corrects_rejects_and_accepts_changes(cli, pincite):
    unclear, notice = change(pincite, "4.3"), change(pincite, "3.1")
    assert "correct it instead" in cli("amendments", LICENCE, "--accept", unclear.id)[2]
    assert "no change" in cli("amendments", LICENCE, "--accept", "none")[2]
    assert "neither" in cli("amendments", LICENCE, "--correct", unclear.id, "Words.", "--clause", "the end")[2]
    _, text, warnings = cli("amendments", LICENCE, "--correct", unclear.id, "It insures for ever.", "--text")
    assert "4.3 It insures for ever." in text and "six years" not in text and "Not applied" not in warnings
    assert "giving three months'" in cli("amendments", LICENCE, "--reject", notice.id, "--text")[1]
    assert "giving six months'" in cli("amendments", LICENCE, "--accept", notice.id, "--text")[1]
    assert change(pincite, "3.1").decision.ruling == "accepted"


def test_a_correction_is_shown_only_to_those_who_see_both_documents_whole(cli, pincite, deny):
    unclear = change(pincite, "4.3")
    pincite.decide_change(LICENCE, unclear.id, "corrected", text="It insures for a secret sum.")
    deny(SECOND, "see:amount")
    assert "secret" not in repr(pincite.amendments(LICENCE)) and change(pincite, "4.3").status == "not applied"
    assert cli("amendments", LICENCE, "--reject", unclear.id)[0] == 4


def test_the_conformed_copy_gives_the_source_of_each_change(cli, deny, tmp_path):
    assert cli("amendments", LICENCE, "--out", tmp_path / "c.docx")[0] == 0
    copy = docx.Document(tmp_path / "c.docx")
    text = [paragraph.text for paragraph in copy.paragraphs]
    assert text[text.index("4.3 The Licensor shall keep insurance for six years.") + 1].startswith("[Not applied.")
    assert any(FIRST in comment.text and "£10,000" in comment.text for comment in copy.comments)
    deny(FIRST, "quote")
    assert cli("amendments", LICENCE, "--out", tmp_path / "d.docx")[0] == 4 and not (tmp_path / "d.docx").exists()


def test_a_family_has_its_bound_amendments_and_its_order_forms(pincite, tmp_path):
    (tmp_path / "yard").mkdir()
    parties = "between Wren Limited and Kite Limited, each of which is to be bound by it"
    (tmp_path / "yard" / "storage.md").write_text(
        f"# Storage Agreement\n\nThis Agreement is made on 1 May 2020 {parties}.\n\n1.1 The rent is "
        f"£5.\n\nSigned by Wren\n\n"
        '# Amendment No. 1\n\nThis Amendment is made on 1 May 2021.\n\n1. In clause 1.1, "£5" is replaced by "£6".'
    )
    (tmp_path / "yard" / "bay.md").write_text(f"# Order Form\n\nUnder the Storage Agreement of 1 May 2020 {parties}.")
    pincite.add([tmp_path / "yard"], text_only=True)
    contract = pincite.amendments("storage.md")
    assert contract.text[-2:] == ("1.1 The rent is £6.", "Signed by Wren") and contract.annexes == ("yard/bay.md",)


def test_the_chat_model_suggests_a_reading_and_only_a_person_applies_it(
    cli, pincite, chat, deny, tmp_path, monkeypatch
):
    monkeypatch.setattr("pincite.service.workspace.Workspace._load_chat", lambda _: chat)
    (tmp_path / "yard").mkdir()
    made = "is made on 1 May {} between Wren Limited and Kite Limited."
    (tmp_path / "yard/storage.md").write_text(
        f"# Storage Agreement\n\nThis Agreement {made.format(2020)}\n\n1.1 Wren stores the goods. Kite has a discount "
        "on every pallet that it sends in the month of June."
    )
    (tmp_path / "yard/change.md").write_text(
        f"# Amendment to Storage Agreement\n\nThis Amendment {made.format(2021)}\n\n1. The discount in clause "
        "1.1 is deleted."
    )
    pincite.add([tmp_path / "yard"], text_only=True)
    chat.replies["change"] = "B"
    (suggestion,) = pincite.suggest_changes("storage.md")
    assert (suggestion.clause, suggestion.new) == ("1.1", "1.1 Wren stores the goods.")
    assert f"--correct {suggestion.change} " in cli("amendments", "storage.md", "--suggest")[1]
    assert pincite.amendments("storage.md").changes[0].status == "not applied"
    deny("yard/storage.md", "quote")
    assert "pallet" not in repr(pincite.suggest_changes("storage.md"))
    chat.replies["change"] = "D"
    assert pincite.suggest_changes("storage.md") == []
