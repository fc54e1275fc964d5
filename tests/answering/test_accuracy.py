"""Floors for the models that read text and figures, on fictional papers and questions that no recipe has seen."""

import pytest

from pincite.answering.question.kinds import kinds_of, likeliest
from pincite.domain.answers import Request
from tests.conftest import open_pincite

PAPERS = {
    "Marlowe catering.md": """# Catering Services Agreement

This Agreement is made on 4 February 2025 between Marlowe Kitchens Limited (the "Caterer") and Ostrava Bank plc \
(the "Client").

1. The Caterer shall operate the staff restaurant from 7.30 a.m. to 3 p.m. on each working day.

2. The Client shall pay a management fee of £8,400 a month, within 21 days of each invoice.

3. Title to the kitchen equipment remains with the Client at all times.

4. The Caterer shall not subcontract any of the services without the Client's prior written consent.

5. Either party may terminate this Agreement without cause on four months' written notice.

6. In any proceedings the prevailing party shall be entitled to recover its reasonable legal costs.

7. Neither party shall be liable for loss of profit or for any consequential loss.

8. The Client may examine the Caterer's books and records once in each year.

9. The Caterer shall maintain public liability insurance of not less than £5,000,000.

10. This Agreement is governed by the law of Scotland.
""",
    "Quillon studio lease.md": """# Lease

This Lease is made on 9 June 2024 between Quillon Estates Limited (the "Landlord") and Ostrava Bank plc (the "Tenant").

1. The Tenant shall pay a rent of £31,000 a year, by equal quarterly payments in advance.

2. The Tenant shall lodge a deposit of £7,750 on completion.

3. The Tenant shall not underlet the whole or any part of the Premises.

4. The Landlord shall keep the roof and the structure in good repair.

5. The Tenant may erect internal non-structural partitions without the Landlord's consent.

6. Overdue sums bear interest at 4% above base rate.

7. The Landlord may enter the Premises on 48 hours' notice to inspect them.
""",
}
ANSWERS = {
    "how much do we pay Marlowe each month": "£8,400",
    "How long have we got to settle Marlowe's bills?": "21 days",
    "Can Marlowe farm the work out to someone else without asking us?": "No.",
    "Can we walk away from the catering contract for no reason?": "Yes.",
    "If we sue Marlowe and win, do we get our lawyers' fees back?": "Yes.",
    "Can we claim lost profits from Marlowe?": "No.",
    "are we allowed to audit Marlowe": "Yes.",
    "how much cover does Marlowe have to carry": "£5,000,000",
    "Whose law applies to the catering agreement?": "Scotland",
    "What is the yearly rent for the Quillon studio?": "£31,000",
    "Can we sublet part of the Quillon studio?": "No.",
    "Who fixes a leaking roof under the Quillon lease?": "Landlord",
    "Do we need Quillon's permission to put up a partition wall?": "No.",
    "how much warning does Quillon give before coming in": "48 hours",
    "Can we keep a dog at the Quillon studio?": None,
    "What is Marlowe's charge for a wedding?": None,
    "What is the rent under the Pemberton lease?": None,
}
ACCOUNTS = """# Tarnwick Ferries Limited

Annual report for the year ended 31 December 2025

## Consolidated income statement

(in £ thousands)

||2025|2024|
|---|---|---|
|Revenue|48,210|44,900|
|Cost of sales|(30,150)|(29,400)|
|Gross profit|18,060|15,500|
|Administrative expenses|(9,340)|(8,870)|
|Operating profit|8,720|6,630|
|Finance costs|(1,090)|(1,560)|
|Profit before tax|7,630|5,070|

## 4. Revenue by route

(in £ thousands)

||2025|2024|
|---|---|---|
|Northern isles|21,400|20,950|
|Estuary crossing|17,310|14,200|
|Freight charters|9,500|9,750|
|Total|48,210|44,900|

## 7. Employees

The average number of employees was 412 (2024: 398). Wages and salaries were £14.6 million (2024: £13.8 million).
"""
FIGURES = {
    "tarnwick turnover 2025": "48,210",
    "What were Tarnwick's overheads in 2024?": "8,870",
    "How much interest did Tarnwick pay on its debt in 2025?": "1,090",
    "tarnwick pre-tax profit, 2024": "5,070",
    "How many people worked at Tarnwick in 2025?": "412",
    "By what percentage did Tarnwick's estuary takings grow in 2025?": "21.9",
    "What share of Tarnwick's 2025 revenue came from freight?": "19.7",
    "Which of Tarnwick's routes earned the most in 2025?": "Northern isles is",
    "Did Tarnwick's finance costs drop by more than 20% in 2025?": "Yes.",
    "Did Tarnwick's finance costs rise by more than 20% in 2025?": "No.",
    "What did Tarnwick spend on fuel in 2025?": None,
    "What was Tarnwick's revenue in 2021?": None,
}
KINDS = {
    "What was Ostrava's net interest margin in 2024?": ("figure", "plain"),
    "how did staff costs in 2023 compare with 2022": ("figure", "plain"),
    "total paid to Marlowe in March by cost centre": ("ledger", "plain"),
    "Reconcile the June bank statement to the cash book": ("ledger", "reconcile"),
    "Can the caterer change its prices?": ("text", "plain"),
    "Has the deposit ever been amended?": ("text", "changed"),
    "What is different in the second draft of the lease?": ("text", "changes"),
    "Which has the longer notice period, the Marlowe contract or the Quillon lease?": ("text", "compare"),
    "What was Quillon's most recent proposal on the dilapidations?": ("text", "latest"),
    "Which of our contracts let us audit the supplier?": ("text", "every"),
    "Write a letter telling Quillon that the roof leaks": ("text", "draft"),
    "Give me an overview of the catering deal": ("text", "summary"),
}


def answers_from(root, papers, questions):
    (root / "papers").mkdir()
    for name, text in papers.items():
        (root / "papers" / name).write_text(text, encoding="utf-8")
    pincite = open_pincite(root / "home")
    pincite.add([root / "papers"], text_only=True)
    return {question: pincite.ask(Request(question, "fast")) for question in questions}


def assert_floor(answers, expected, least_right):
    given = {question: answer.answer for question, answer in answers.items() if answer.outcome == "answered"}
    wrong = {question: text for question, text in given.items() if (expected[question] or "\0") not in text}
    assert len(wrong) <= 1 and len(given) - len(wrong) >= least_right, (wrong, expected.keys() - given.keys())


@pytest.fixture(scope="module")
def answers(tmp_path_factory):
    return answers_from(tmp_path_factory.mktemp("accuracy"), PAPERS, ANSWERS)


def test_most_answers_are_right_and_hardly_any_is_wrong(answers):
    assert_floor(answers, ANSWERS, 11)


def test_most_figures_are_right_and_hardly_any_is_wrong(tmp_path):
    assert_floor(answers_from(tmp_path, {"Tarnwick 2025.md": ACCOUNTS}, FIGURES), FIGURES, 8)


def test_the_paper_that_is_named_is_cited_first(answers):
    named = {question: word for question in ANSWERS for word in ("Marlowe", "Quillon") if word in question}
    assert all(word in answers[question].citations[0].document for question, word in named.items())


def test_the_kind_of_most_questions_is_told():
    told = {question: kinds_of(question) for question in KINDS}
    wrong = [q for q, kinds in told.items() if (likeliest(kinds.source), likeliest(kinds.job)) != KINDS[q]]
    assert len(wrong) <= 2, wrong
