"""A second firm's books, laid out as an American package exports them, with questions whose answers are computed here.

    python benchmarks/other_books.py FOLDER
    pincite add FOLDER/calloway --text-only
    pincite eval FOLDER/cases.jsonl

Everything in it is fictional, and the questions are model-labelled.
"""

import csv
import json
import random
import sys
from collections import Counter
from datetime import date, timedelta
from decimal import Decimal
from pathlib import Path
from typing import NamedTuple

from openpyxl import Workbook

FIRM, END = "Calloway Dental Supply, Inc.", date(2025, 3, 31)
CUSTOMERS = [
    "Bayside Smiles LLC",
    "Dr. Okafor DDS",
    "Pinecrest Orthodontics",
    "Redwood Family Dental",
    "Summit Oral Surgery",
]
CUSTOMERS += ["Lakeview Pediatric", "Harbor Point Clinic", "Mesa Verde Dental", "Northgate Periodontics"]
REPS = dict(zip(CUSTOMERS, ["Dana", "Luis", "Priya"] * 3, strict=True))
ACCOUNTS = {"6100 Advertising": 900, "6200 Insurance": 2100, "6300 Shipping": 350, "6400 Software": 480}
PAYEES = ["Zephyr Parcel", "Brightline Media", "Keystone Mutual", "Nimbus Cloud"]
PLAN = {"Product Sales": 210_000, "Service Income": 18_000, "Cost of Goods Sold": 121_000, "Payroll": 52_000}
PLAN |= {"Occupancy": 9_500, "Utilities": 1_800}
MONTHS = [date(2024 + (month > 12), (month - 1) % 12 + 1, 1) for month in range(7, 19)]
CHANCE = random.Random(13)
ACTUAL = {line: [round(size * CHANCE.uniform(0.95, 1.05)) for _ in MONTHS[:9]] for line, size in PLAN.items()}
ACTUAL["Utilities"][7] = 2_610


class Sale(NamedTuple):
    day: date
    number: int
    customer: str
    amount: Decimal
    open: Decimal

    @property
    def due(self):
        return self.day + timedelta(30)


def _amount(most):
    return Decimal(CHANCE.randrange(most * 10, most * 100)) / 100


def _sales():
    for index in range(640):
        day, amount = MONTHS[0] + timedelta(index * 274 // 640), _amount(6000)
        is_open = CHANCE.random() < (0.7 if (END - day).days < 45 else 0.05)
        yield Sale(day, 10400 + index, CHANCE.choice(CUSTOMERS), amount, amount * is_open)


SALES = list(_sales())
COSTS = [
    (account, MONTHS[0] + timedelta(day), CHANCE.choice(PAYEES), _amount(size))
    for account, size in ACCOUNTS.items()
    for day in sorted(CHANCE.sample(range(274), 70))
]


def _save(path, title, rows):
    workbook = Workbook()
    workbook.active.title = "Sheet1"
    for row in [[FIRM], *([line] for line in title), [], *rows]:
        workbook.active.append(row)
    workbook.save(path)


def write_books(folder):
    folder.mkdir(parents=True)
    with (folder / "Invoice List by Date.csv").open("w", newline="") as file:
        lines = [
            [f"{s.day:%m/%d/%Y}", s.number, s.customer, f"{s.due:%m/%d/%Y}", f"${s.amount:,.2f}", f"${s.open:,.2f}"]
            for s in SALES
        ]
        totals = [f"${sum(s[field] for s in SALES):,.2f}" for field in (3, 4)]
        header = ["Date", "Num", "Customer", "Due Date", "Amount", "Open Balance"]
        csv.writer(file).writerows(
            [[FIRM], ["Invoice List by Date"], [], header, *lines, ["TOTAL", "", "", "", *totals]]
        )
    contacts = [[name, rep, "Net 30", "Yes" if name.startswith(("Mesa", "Dr")) else "No"] for name, rep in REPS.items()]
    _save(
        folder / "Customer Contact List.xlsx",
        ["Customer Contact List"],
        [["Customer", "Sales Rep", "Terms", "Credit Hold"], *contacts],
    )
    rows = [["", "Date", "Transaction Type", "Name", "Amount", "Balance"]]
    for account in ACCOUNTS:
        rows.append([account])
        balance = 0
        for _, day, payee, amount in (cost for cost in COSTS if cost[0] == account):
            rows.append(["", f"{day:%m/%d/%Y}", "Expense", payee, amount, balance := balance + amount])
        rows.append([f"Total for {account}", "", "", "", balance])
    _save(folder / "General Ledger.xlsx", ["General Ledger", "July 1, 2024 - March 31, 2025"], rows)
    rows = [["", *(f"{month:%b %Y}" for month in MONTHS for _ in "ab")], ["", *["Actual", "Budget"] * 12]]
    for line, size in PLAN.items():
        rows += {"Product Sales": [["Income"]], "Cost of Goods Sold": [["Expenses"]]}.get(line, [])
        rows.append([line, *(value for actual in [*ACTUAL[line], 0, 0, 0] for value in (actual, size))])
    _save(folder / "Budget vs Actuals FY25.xlsx", ["Budget vs. Actuals: FY25 P&L (USD)"], rows)


def total(field, keep):
    return float(sum(sale[field] for sale in SALES if keep(sale)))


def spent(account="", payee="", months=range(13)):
    return float(sum(a for own, day, who, a in COSTS if account in own and payee in who and day.month in months))


def cases():
    billed, owed = Counter(), Counter()
    for sale in SALES:
        billed[sale.customer] += sale.amount
        owed[sale.customer] += sale.open
    unpaid, largest = next(s for s in SALES if s.open), max(SALES, key=lambda sale: sale.amount)
    late = sum(s.open for s in SALES if 31 <= (END - s.due).days <= 60)
    return {
        "How much did we invoice Pinecrest in February 2025?": total(
            3, lambda s: "Pine" in s.customer and s.day.month == 2
        ),
        "what does redwood family dental owe us": total(4, lambda s: "Redwood" in s.customer),
        "Who are our three biggest customers?": [name[:8] for name, _ in billed.most_common(3)],
        "Which customer has the highest open balance?": [owed.most_common(1)[0][0][:8]],
        "How many invoices did we issue in January?": sum(s.day.month == 1 for s in SALES),
        "What's the average invoice amount for Bayside Smiles?": float(
            billed[CUSTOMERS[0]] / sum(s.customer == CUSTOMERS[0] for s in SALES)
        ),
        "What was our biggest single invoice?": [f"{largest.number}"],
        f"How much is still open on invoice {unpaid.number}?": float(unpaid.open),
        "Show the AR aging as of March 31, 2025": [f"{late:,.0f}"[:-1]],
        "How much is past due?": total(4, lambda s: s.due < END),
        "Total invoiced by sales rep": [f"{total(3, lambda s: REPS[s.customer] == 'Luis'):,.0f}"[:-1]],
        "Which customers are on credit hold?": ["Mesa Verde", "Okafor"],
        "Count the invoices under $1,000": sum(sale.amount < 1000 for sale in SALES),
        "How much did we spend on advertising in December 2024?": spent("Adv", months=[12]),
        "Total expenses with Zephyr Parcel": spent(payee="Zephyr"),
        "How much did we invoice Quartz Hill Dental?": None,
        "How much did we invoice on Fridays?": None,
        "What was the payroll budget for March 2025?": PLAN["Payroll"],
        "How far over budget were utilities in February 2025?": ["810"],
        "Were product sales ahead of plan in January 2025?": [
            "^Yes" if ACTUAL["Product Sales"][6] > 210_000 else "^No"
        ],
        "Which expenses ran more than 20% above budget in February 2025?": ["Utilities"],
        "What was service income in November 2024?": ACTUAL["Service Income"][4],
        "What were actual product sales for FY25?": None,
    }


def further_cases():
    by_payee = Counter()
    for _, _, payee, amount in COSTS:
        by_payee[payee] += amount
    smallest, settled = min(SALES, key=lambda sale: sale.amount), next(s for s in SALES if not s.open)
    return {
        "what have we billed harbor point since we started keeping these books": total(
            3, lambda s: "Harbor" in s.customer
        ),
        "Total invoiced in November 2024": total(3, lambda s: s.day.month == 11),
        "What's Summit Oral Surgery's open balance?": total(4, lambda s: "Summit" in s.customer),
        "How many invoices went to Northgate Periodontics?": sum("Northgate" in s.customer for s in SALES),
        "Which invoice was the smallest?": [f"{smallest.number}"],
        f"Who was invoice {settled.number} for?": [settled.customer[:8]],
        "Number of invoices above $5,500": sum(sale.amount > 5500 for sale in SALES),
        "Give me invoiced amounts month by month": [f"{total(3, lambda s: s.day.month == 9):,.0f}"[:-1]],
        "Who is the sales rep for Pinecrest Orthodontics?": [REPS["Pinecrest Orthodontics"]],
        "What did shipping cost us in October 2024?": spent("Shipping", months=[10]),
        "Which vendor did we spend the most with?": [by_payee.most_common(1)[0][0][:8]],
        "how much went to Nimbus Cloud in January 2025": spent(payee="Nimbus", months=[1]),
        "What did we spend on legal fees?": None,
        "How much did we invoice Canadian customers?": None,
        "What did we budget for occupancy in December 2024?": PLAN["Occupancy"],
        "Actual payroll for August 2024": ACTUAL["Payroll"][1],
        "Did cost of goods sold exceed budget in October 2024?": [
            "^Yes" if ACTUAL["Cost of Goods Sold"][3] > PLAN["Cost of Goods Sold"] else "^No"
        ],
        "payroll variance, January 2025": [f"{abs(ACTUAL['Payroll'][6] - PLAN['Payroll']):,}"],
        "What is the full-year budget for service income?": 12 * PLAN["Service Income"],
        "What was actual payroll in May 2025?": None,
    }


def main(folder):
    write_books(folder / "calloway")
    with (folder / "cases.jsonl").open("w") as file:
        for number, (question, wanted) in enumerate((cases() | further_cases()).items()):
            expect = (
                {"matches": wanted, "within": 4000}
                if isinstance(wanted, list)
                else {"value": wanted, "tolerance": 0.01}
            )
            expect = {"outcome": "insufficient"} if wanted is None else {"outcome": "answered", **expect}
            case = {"id": f"other-{number}", "tag": "books", "question": question, "expect": expect}
            print(json.dumps(case | {"reference": str(wanted)}), file=file)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
