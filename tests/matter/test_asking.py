"""Questions on a matter. The scripted model copies from its prompt, so an answer shows which text it was given."""

import re

import pytest

from pincite.domain.answers import Request
from pincite.domain.errors import DeniedError
from pincite.domain.reviews import Column
from tests.matter.papers import FIRST, LETTER, LICENCE, NEW, OLD, SECOND

NOTICE = "How much written notice must the Licensee give to end the agreement?"


def copying(pattern, sentence):
    return lambda prompt: sentence.format(re.search(pattern, prompt.user)[0])


notice = copying(r"\w+ months", "The Licensee must give {}' written notice.")
fee = copying(r"£[\d,]+", "The Licensee shall pay a fee of {} a year.")


def cited(answer):
    return {citation.document for citation in answer.citations}


def test_an_answer_uses_the_text_in_force_and_cites_both_documents(ask):
    answer = ask(NOTICE, fact=notice)
    assert "six months" in answer.answer and cited(answer) == {LICENCE, FIRST}
    assert f"Clause 3.1 was amended by {FIRST} with effect from 9 January 2018." in answer.assumptions


@pytest.mark.parametrize(
    ("day", "when", "value"),
    [("", "unstated", 12500), (" in February 2018", "dated", 10000), ("", "originally", 10000)],
)
def test_a_figure_is_that_of_the_day_asked_about(ask, day, when, value):
    answer = ask(f"What fee does the Licensee pay{day}?", kind="figure", when=when, fact=fee)
    assert answer.value == value and any("will be amended" in note for note in answer.assumptions)


def test_a_deleted_term_is_not_given_as_if_it_stood(ask):
    answer = ask("How much is the exit charge?", fact="The exit charge is £700.")
    assert answer.answer.startswith(f"Clause 3.2(b) was deleted by {SECOND}") and answer.value is None


def test_a_change_that_could_not_be_applied_is_a_warning(ask):
    answer = ask("How long must the Licensor keep insurance?", fact="The Licensor shall keep insurance for six years.")
    assert answer.answer.startswith(f"Warning: {SECOND} changes clause 4.3") and "broker" in answer.answer


def test_an_amendment_outside_the_scope_is_told_of_as_far_as_the_policy_allows(ask, pincite, deny):
    answer = ask(NOTICE, [LICENCE], fact=notice)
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
    answer = ask("What does clause 3.2 of the licence say?", kind="clause")
    assert "returned the manuals" in answer.answer and "(b) [deleted]" in answer.answer and "700" not in answer.answer


def test_a_rule_brings_its_exception_and_a_term_its_definition(ask):
    answer = ask("What is the Licensor's liability limited to?", fact="The Licensor's liability is limited to £50,000.")
    assert "does not apply to fraud" in answer.answer
    assert (
        "31 August 2090" in ask(NOTICE, fact="The Licensee may end it on the Exit Date by six months' notice.").answer
    )


def test_an_exception_with_a_figure_of_its_own_is_read_with_the_rule(ask, pincite, tmp_path):
    (tmp_path / "nda").mkdir()
    clauses = "7.1 This Agreement lasts for 2 years.\n\n7.2 The duties survive for 6 years after that."
    (tmp_path / "nda" / "a.md").write_text(f"# Secrecy Agreement\n\n{clauses}")
    pincite.add([tmp_path / "nda"], text_only=True)
    replies = ["This Agreement lasts for 2 years.", "The duties survive for 6 years."]
    assert ask("How long does this agreement last?", ["nda"], fact=replies).value == 6


def test_a_deadline_is_counted_by_code(ask):
    answer = ask(
        "What is the last day for notice to end it on the Exit Date?",
        matter="deadline",
        count="6 months before the Exit Date",
    )
    assert answer.answer.startswith("28 February 2090: that is 6 months before the Exit Date, 31 August 2090.")
    assert cited(answer) == {LICENCE, FIRST} and any("calendar months" in note for note in answer.assumptions)
    assert ask(answer.question, count="6 months after the Exit Date").outcome == "insufficient"
    answer = ask("By when must Bo reply?", ["case/mail"], count="10 business days after the date of the message")
    assert answer.answer.startswith("17 March 2020")


@pytest.mark.parametrize(
    ("question", "replies", "present", "absent"),
    [
        ("When does the licence end?", {"matter": "expiry"}, "ends on 31 May 2021", "2090"),
        ("Who are the parties to the licence?", {"matter": "parties"}, "Orla Foods Limited and Tern Air", "Skua"),
        ("What does Exit Date mean?", {"matter": "meaning"}, "31 August 2090", "2016"),
        ("What must Orla do under the licence?", {"matter": "duties", "party": "Licensor"}, "keep insurance", "a fee"),
        (
            "Was the fee in the licence changed?",
            {"matter": "changes", "kind": "yes", "extent": "one"},
            "Yes. Clause 2.1",
            "3.1",
        ),
        ("How do the haulage drafts differ?", {"matter": "changes"}, "removed ‘90,000’; added ‘20,000’", "fraud"),
        ("Summarise the licence.", {"kind": "summary"}, "Payment: The Licensee shall pay a fee of £12,500", "10,000"),
        ("What happened about the pallets?", {"matter": "timeline"}, "3 March 2020, Ann Lee to Bo Finch", "wrote:"),
        ("What is Skua's latest offer?", {"matter": "latest", "writer": "Skua"}, "£6,500", "4,000"),
        ("What was the first offer?", {"matter": "first"}, "£4,000", "6,500"),
        (
            "Who said that the gate was unlocked?",
            {"matter": "who"},
            "Cy Moor (Skua) wrote this to Bo Finch on 5 March",
            "6 March",
        ),
    ],
)
def test_questions_that_code_answers_once_the_model_has_sorted_them(ask, question, replies, present, absent):
    answer = ask(question, **replies)
    assert answer.outcome == "answered" and present in answer.answer and absent not in answer.answer


@pytest.mark.parametrize(("which", "draft"), [("", NEW), (" in v1", OLD)])
def test_of_two_drafts_the_latest_is_read_unless_another_is_named(ask, which, draft):
    limit = copying(r"£[\d,]+", "The Carrier's liability is limited to {}.")
    assert cited(ask(f"What is the Carrier's liability limited to{which}?", fact=limit)) == {draft}


def test_a_question_for_every_contract_offers_a_review_and_then_runs_it(ask, pincite, chat, deny):
    deny(OLD, "read")
    offer = ask("Which of our contracts limit liability?", kind="every", each="Is liability limited?")
    assert offer.outcome == "insufficient" and "3 contracts" in offer.answer and not chat.asked("verdict")
    chat.replies |= {"draft_clause": "Liability is limited to a sum.", "verdict": lambda p: "limited to" in p.user}
    answer = pincite.ask(Request(offer.question, choice=offer.choices[0]))
    assert answer.answer == f"Found in 2 of 3 contracts: {LICENCE} [1]; {NEW} [2]. Not read: {OLD}."


def test_a_review_cell_is_read_from_the_text_in_force(pincite, chat):
    chat.replies["draft_clause"] = "The Licensee may end this Agreement by written notice."
    columns = [Column("notice", "duration", NOTICE)]
    cell = next(cell for cell in pincite.review(columns, scope=["case/deal"]) if cell.document == LICENCE)
    assert (cell.value, [citation.document for citation in cell.citations]) == ("6 months", [FIRST, LICENCE])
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
    return lambda question, **replies: ask(question, ["storage"], **replies)


def test_no_yes_rests_on_a_deleted_clause_that_has_a_caption(ask_of_storage):
    read = []

    def judge(prompt):
        read.extend(line for line in prompt.user.splitlines() if "$900" in line)
        return "The text states that Orla shall pay an exit fee of $900. Yes"

    answer = ask_of_storage("Is there an exit fee on leaving?", kind="yes", judge=judge)
    assert answer.answer.startswith("Clause 1.2 was deleted")
    assert read and all("no longer applies" in line for line in read)


def test_a_duty_is_found_after_a_caption(ask_of_storage):
    assert "keep the goods dry" in ask_of_storage("List the duties of Tern.", kind="list", matter="duties").answer


def test_a_blanked_figure_is_not_replaced_by_its_neighbour(ask_of_storage):
    late = "Late payments bear a service fee of 2% a month."
    answer = ask_of_storage("How much is the storage fee?", fact=late)
    assert answer.outcome == "insufficient" and "blanked out" in answer.answer
    assert ask_of_storage("What is the fee for late payments?", fact=late).value == 2


def test_the_name_of_a_contract_does_not_rank_its_preamble_first(ask_of_storage):
    def fact(prompt):
        return "NONE" if "is between" in prompt.user else "Tern shall keep the goods dry at all times."

    assert "goods dry" in ask_of_storage("Under the Tern storage contract, who keeps things dry?", fact=fact).answer
