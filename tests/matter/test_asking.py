"""Questions on a matter, with the trained finder and reader."""

import pytest

from pincite.domain.answers import Request
from pincite.domain.errors import DeniedError
from pincite.domain.reviews import Column
from tests.matter.papers import FIRST, LETTER, LICENCE, NEW, OLD, SECOND

NOTICE = "How much written notice must the Licensee give to end the agreement?"


def cited(answer):
    return {citation.document for citation in answer.citations}


def test_an_answer_uses_the_text_in_force_and_cites_both_documents(ask):
    answer = ask(NOTICE)
    assert "six months" in answer.answer and cited(answer) == {LICENCE, FIRST}
    assert f"Clause 3.1 was amended by {FIRST} with effect from 9 January 2018." in answer.assumptions


@pytest.mark.parametrize(
    ("question", "value"),
    [
        ("What yearly fee does the Licensee pay?", 12500),
        ("What was the Licensee's yearly fee as at February 2018?", 10000),
        ("What was the Licensee's yearly fee originally, before any amendment?", 10000),
    ],
)
def test_a_figure_is_that_of_the_day_asked_about(ask, pincite, question, value):
    answer = ask(question)
    if answer.outcome == "insufficient":  # The reader doubts a clause that lacks the question's date.
        answer = pincite.ask(Request(question, scope=("case",), choice=answer.choices[0]))
    assert f"£{value:,}" in answer.answer[:80]
    assert any("will be amended" in note for note in answer.assumptions)


def test_a_deleted_term_is_not_given_as_if_it_stood(ask):
    answer = ask("How much is the exit charge?")
    assert answer.answer.startswith(f"Clause 3.2(b) was deleted by {SECOND}") and answer.value is None


def test_a_clause_whose_change_could_not_be_applied_is_no_answer_and_comes_with_a_warning(ask, pincite):
    declined = ask("How long must the Licensor keep insurance?", ["case/deal"])
    assert declined.outcome == "insufficient" and {LICENCE, SECOND} <= cited(declined)
    answer = pincite.ask(Request(declined.question, scope=("case/deal",), choice=declined.choices[0]))
    assert f"Warning: {SECOND} changes clause 4.3" in answer.answer and "broker" in answer.answer


def test_an_amendment_outside_the_scope_is_told_of_as_far_as_the_policy_allows(ask, pincite, deny):
    answer = ask(NOTICE, [LICENCE])
    assert answer.answer.startswith(f"Warning: {FIRST}, which is outside the scope") and "six months" in answer.answer
    assert cited(answer) == {LICENCE}
    deny(FIRST, "export")
    with pytest.raises(DeniedError, match="export"):
        pincite.authorise_export(answer, "clipboard")
    deny(FIRST, "read")
    answer = ask(NOTICE, [LICENCE])
    assert "six" not in repr(answer) and any(FIRST in note for note in answer.assumptions)
    deny(FIRST, "*")
    assert FIRST not in repr(ask(NOTICE, [LICENCE]))


def test_a_clause_comes_whole_and_as_amended(ask):
    answer = ask("What does clause 3.2 of the licence say?")
    assert "returned the manuals" in answer.answer and "(b) [deleted]" in answer.answer and "700" not in answer.answer


def test_a_rule_brings_its_exception_and_a_term_its_definition(ask):
    answer = ask("What is the Licensor's liability limited to?")
    assert "does not apply to fraud" in answer.answer
    assert "31 August 2090" in ask("How much notice must the Licensee give to leave on the Exit Date?").answer


def test_a_term_is_quoted_with_what_outlives_it(ask, pincite, tmp_path):
    (tmp_path / "nda").mkdir()
    clauses = "7.1 This Agreement lasts for 2 years.\n\n7.2 The duties survive for 6 years after that."
    (tmp_path / "nda" / "a.md").write_text(f"# Secrecy Agreement\n\n{clauses}")
    pincite.add([tmp_path / "nda"], text_only=True)
    answer = ask("How long does this agreement last?", ["nda"])
    assert answer.value == 2 and "survive for 6 years" in answer.answer


def test_the_end_of_a_term_is_counted_by_code(ask, pincite, tmp_path):
    (tmp_path / "hire").mkdir()
    term = "1. This Agreement begins on 1 June 2016 and continues for five years.\n\n2. The Hirer shall pay £90 a week."
    (tmp_path / "hire" / "a.md").write_text(f"# Hire Agreement\n\n{term}", encoding="utf-8")
    pincite.add([tmp_path / "hire"], text_only=True)
    assert "ends on 31 May 2021" in ask("When does the agreement expire?", ["hire"]).answer


def test_a_deadline_is_counted_by_code(ask):
    answer = ask("What is the last day for notice to end the licence on the Exit Date?")
    assert answer.answer.startswith("28 February 2090: that is 6 months before the Exit Date, 31 August 2090.")
    assert cited(answer) == {LICENCE, FIRST} and any("calendar months" in note for note in answer.assumptions)
    answer = ask("By when must Bo reply?", ["case/mail"])
    assert answer.answer.startswith("17 March 2020")


@pytest.mark.parametrize(
    ("question", "present", "absent"),
    [
        ("Who are the parties to the licence?", "Orla Foods Limited", "Skua"),
        ("What does Exit Date mean?", "31 August 2090", "2016"),
        ("List all of Orla's obligations under the licence.", "keep insurance", "a fee"),
        (
            "Was the fee in the licence changed?",
            "Yes. Clause 2.1",
            "3.1",
        ),
        ("How do the haulage drafts differ?", "removed ‘90,000’; added ‘20,000’", "fraud"),
        ("Summarise the licence.", "Price: £12,500 a year", "10,000"),
        ("What happened about the pallets?", "3 March 2020, Ann Lee to Bo Finch", "wrote:"),
        ("What is Skua's latest offer?", "£6,500", "4,000"),
        ("What was the first offer for the lost pallets?", "£4,000", "6,500"),
        (
            "Who said that the gate was unlocked?",
            "Cy Moor (Skua) wrote this to Bo Finch on 5 March",
            "6 March",
        ),
    ],
)
def test_each_kind_of_question_has_its_reading(ask, question, present, absent):
    answer = ask(question)
    assert answer.outcome == "answered" and present in answer.answer and absent not in answer.answer


@pytest.mark.parametrize(("which", "draft"), [("", NEW), (" in v1", OLD)])
def test_of_two_drafts_the_latest_is_read_unless_another_is_named(ask, which, draft):
    assert cited(ask(f"What is the Carrier's liability limited to{which}?")) == {draft}


def test_a_question_for_every_contract_offers_a_review_and_then_runs_it(ask, pincite, chat, deny):
    deny(OLD, "read")
    offer = ask("Which of our contracts limit liability?", each="Is liability limited?")
    assert offer.outcome == "insufficient" and "3 contracts" in offer.answer and not chat.asked("verdict")
    answer = pincite.ask(Request(offer.question, choice=offer.choices[0]))
    assert f"of 3 contracts: {LICENCE} [1]" in answer.answer and answer.answer.endswith(f"{NEW} [2]. Not read: {OLD}.")


def test_a_review_cell_is_read_from_the_text_in_force(pincite, chat):
    columns = [Column("notice", "duration", NOTICE)]
    cell = next(cell for cell in pincite.review(columns, scope=["case/deal"]) if cell.document == LICENCE)
    assert (cell.value, cell.citations[0].document, cited(cell)) == ("6 months", FIRST, {FIRST, LICENCE})
    (cell,) = pincite.review(columns, scope=[LICENCE])
    assert cell.value == "3 months" and f"{LETTER} amends the contract, but is outside the scope" in cell.note


STORAGE = """# Storage Agreement

This Storage Agreement is dated 2 May 2019 and is between Orla Foods, Inc. ("Orla") and Tern Depots LLC ("Tern").

1.1 Care. Tern shall keep the goods dry at all times.

1.2 Exit Fee. On leaving, Orla shall pay an exit fee of $900.

2. Storage Fees

2.1 Orla shall pay $[***] on the first day of each month.

2.2 Late payments bear a service fee of 2% a month.
"""
ITS_AMENDMENT = """# Amendment to Storage Agreement

This Amendment is dated 3 June 2020 and amends the Storage Agreement dated 2 May 2019 between Orla Foods, Inc. and \
Tern Depots LLC.

1. Section 1.2 is deleted.
"""


@pytest.fixture
def ask_of_storage(ask, pincite, tmp_path):
    (folder := tmp_path / "storage").mkdir()
    (folder / "agreement.md").write_text(STORAGE)
    (folder / "amendment.md").write_text(ITS_AMENDMENT)
    pincite.add([folder], text_only=True)
    return lambda question: ask(question, ["storage"])


def test_no_yes_rests_on_a_deleted_clause_that_has_a_caption(ask_of_storage):
    answer = ask_of_storage("Is there an exit fee on leaving?")
    assert answer.answer.startswith("Clause 1.2 was deleted")


def test_a_duty_is_found_after_a_caption(ask_of_storage):
    assert "keep the goods dry" in ask_of_storage("List the duties of Tern.").answer


def test_a_blanked_figure_is_not_replaced_by_its_neighbour(ask_of_storage):
    answer = ask_of_storage("How much is the storage fee?")
    assert answer.outcome == "insufficient" and any("$[***]" in c.quote for c in answer.citations[:2])
    assert ask_of_storage("What is the fee for late payments?").value == 2


def test_the_name_of_a_contract_does_not_rank_its_preamble_first(ask_of_storage):
    assert "goods dry" in ask_of_storage("Under the Tern storage contract, who keeps things dry?").answer
