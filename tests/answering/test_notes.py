"""The ranker of formulas on a fictional British report: notes, prose, Group against Company, and an accuracy floor."""

import pytest

from tests.answering.test_figures import EXTRA, table

YEARS = "|2024 £'000|2023 £'000"


def note(title, *rows, header=YEARS):
    return f"## {title}\n{table(header, *rows, note='')}\n"


REPORT = (
    "# Wrenfield Group plc\n\nAnnual report and financial statements for the year ended 31 December 2024\n\n"
    + note(
        "Consolidated income statement",
        *("Revenue|36,500|30,100", "Cost of sales|(21,900)|(18,400)", "Gross profit|14,600|11,700"),
        *("Administrative expenses|(9,850)|(8,920)", "Operating profit|4,750|2,780", "Finance costs|(410)|(365)"),
        *("Profit before tax|4,340|2,415", "Taxation|(1,085)|(520)", "Profit for the year|3,255|1,895"),
    )
    + note(
        "Consolidated balance sheet",
        *("Property, plant and equipment|12,340|11,020", "Inventories|2,150|1,980", "Trade receivables|4,380|3,910"),
        *("Cash and cash equivalents|2,760|1,540", "Total assets|21,630|18,450", "Trade payables|3,120|2,870"),
        *("Borrowings|5,400|5,725", "Total liabilities|8,520|8,595", "Net assets|13,110|9,855"),
    )
    + note(
        "Company balance sheet",
        *("Investment in subsidiaries|7,250|7,250", "Cash and cash equivalents|315|128", "Total assets|7,565|7,378"),
    )
    + note(
        "4. Revenue by region",
        "United Kingdom|19,300|17,600",
        "Europe|11,450|9,900",
        "Asia|5,750|2,600",
        "|36,500|30,100",
    )
    + note(
        "6. Staff costs",
        "Wages and salaries|6,120|5,480",
        "Social security costs|655|590",
        "Pension costs|245|215",
        "Total|7,020|6,285",
    )
    + "The average number of employees during the year was 156 (2023: 141).\n\n"
    + "## 7. Auditor's remuneration\n\nFees for the audit of the Group were £84,000 (2023: £71,000).\n\n"
    + "## 9. Dividends\n\nThe directors propose a final dividend of 2.4p per share (2023: 1.9p).\n\n"
    + note(
        "15. Maturity of borrowings",
        "Within one year|900|825",
        "Between one and five years|3,100|3,300",
        "After five years|1,400|1,600",
        "Total|5,400|5,725",
    )
)
# The shipped model gets 15 right and declines 6. It answers one wrongly: R&D, with administrative expenses.
FEWEST_RIGHT, MOST_WRONG = 14, 1
CASES = {
    "wrenfield top line FY24": 36500,
    "Wrenfield PBT for 2023?": 2415,
    "wrenfield overheads 24": 9850,
    "How much did Wrenfield's customers owe it at the 2024 year end?": 4380,
    "wrenfield group cash at 31/12/24": 2760,
    "How much cash did the Wrenfield parent company hold on its own at the end of 2024?": 315,
    "wrenfield wage bill 2024": 6120,
    "wrenfield avg headcount 2023": 141,
    "What did Wrenfield pay its auditors for 2024?": 84000,
    "wrenfield final divi per share, 2024": 2.4,
    "How much of Wrenfield's debt falls due after five years?": 1400,
    "wrenfield sales growth % FY24": 21.26,
    "wrenfield gross margin 2024": 40,
    "What share of Wrenfield's 2024 revenue came from Europe, in %?": 31.37,
    "By how much did Wrenfield's borrowings fall in 2024?": 325,
    "Wrenfield's UK and Europe sales together in 2024": 30750,
    "Wrenfield's profit after tax was up in 2024, wasn't it?": "Yes.",
    "Did Wrenfield's finance costs go down in 2024?": "No.",
    "Which region brought in the least revenue for Wrenfield in 2024?": "Asia",
    "How many customers did Wrenfield have in 2024?": None,
    "Wrenfield revenue in 2020": None,
    "What was Wrenfield's R&D spend in 2024?": None,
}


def test_accuracy_floor(ask, add):
    add(report=REPORT)
    right, wrong = [], []
    for question, expected in CASES.items():
        answer = ask(question, lane="fast")
        if answer.outcome != "answered":
            right += [question] if expected is None else []
        elif answer.answer.startswith(expected) if isinstance(expected, str) else answer.value == expected is not None:
            right.append(question)
        else:
            wrong.append((question, answer.answer))
    assert len(right) >= FEWEST_RIGHT and len(wrong) <= MOST_WRONG, (CASES.keys() - set(right), wrong)


def test_pence_are_not_called_pounds(ask, add):
    add(report=REPORT)
    answer = ask("What final dividend per share did Wrenfield propose for 2023?")
    assert (answer.value, answer.unit) == (1.9, "pence") and "“The directors propose" in answer.answer


@pytest.mark.parametrize(
    "text",
    [
        "In 2022 towage costs rose from $4 million to $7 million.",
        "Towage costs were $7 million (9 percent of sales) in 2022 and $4 million (6 percent of sales) in 2021.",
        "rates were flat . towage costs were $ 7 million and $ 4 million in 2022 and 2021 . dues were $ 9 million .",
        "Towage costs for 2022 were £7m (2021: £4m).",
        "Towage costs for 2022 were £7m (December 31, 2021 – £4m).",
    ],
)
def test_a_sentence_gives_a_figure_its_own_year(ask, add, text):
    add(note=text)
    assert ask("What were towage costs in 2021?", scope=EXTRA).value == 4


def test_a_table_takes_the_sentence_that_introduces_it(ask_and_pick, add):
    prose = "The following table shows dredging provisions (in millions)."
    add(
        note=table(
            "|2022|2021", "Balance at January 1|$40|$31", "Added|9|9", "Balance at December 31|$49|$40", note=prose
        )
    )
    answer = ask_and_pick("How big were dredging provisions at the end of 2022?", "Balance at December 31", scope=EXTRA)
    assert (answer.value, answer.unit) == (49, "USD millions")
