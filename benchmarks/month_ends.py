"""Reconcile seeded month-ends whose true matches are known.

    python benchmarks/month_ends.py DATA_FOLDER WORK_FOLDER [FIRST_SEED]

Each cash book is a month of real payments from DATA_FOLDER/ledgers/practice. Its bank statement is made up: names are
cut short or missing, payments clear late or not at all, and some are batched, mistyped, net of a fee or posted twice.
Decoys have the amount and the day of a payment that has not cleared, and another payee. Rows of one payee, amount and
day cannot be told apart, and count as one another.
"""

import csv
import random
import re
import shutil
import sys
from collections import Counter, defaultdict
from datetime import date, timedelta
from decimal import Decimal
from pathlib import Path
from typing import NamedTuple

from pincite import Pincite, Workspace
from pincite.domain.pivots import Pivot

MONTH_ENDS = 20
FILES = (
    *("Cabinet Office spend April 2010.csv", "Cabinet Office spend April 2022.csv", "DCMS spend October 2013.csv"),
    *("Calderdale purchase cards December 2015 return.csv", "DCMS spend November 2013.csv"),
    *("Home Office April 2011.xls", "Home Office spend October 2014.csv", "Partnerships for Schools April 2010.csv"),
    *("QCDA payments October 2010.csv", "QCDA transparency report April 2010.csv"),
)
NARRATIVES = ("{name}", "FPO {name}", "BACS PAYMENT TO {name}", "{name} {own}", "CHAPS {own} {name}")


class Payment(NamedTuple):
    day: date
    payee: str
    reference: str
    amount: Decimal


class Line(NamedTuple):
    day: date
    text: str
    amount: Decimal
    payments: tuple[Payment, ...] = ()
    kind: str = "single"


def payments_in(pincite, name):
    ledger = pincite.column_roles([name])
    rows = pincite.ledger_rows(pincite.query(Pivot((name,), "count")).query)
    day, payee = ledger.with_role("date"), ledger.with_role("party")
    reference = next(at for at, column in enumerate(ledger.columns) if re.search(r"(?i)trans\w+ n", column.name))
    return [
        Payment(date.fromisoformat(e.values[day]), e.cells[payee], e.cells[reference], Decimal(e.values[ledger.amount]))
        for e in rows.entries
        if e.values[day] and e.values[ledger.amount] and Decimal(e.values[ledger.amount])
    ]


def transposed(amount, chance):
    digits = list(f"{amount:.2f}")
    places = [
        at for at in range(len(digits) - 1) if digits[at] != digits[at + 1] and "".join(digits[at : at + 2]).isdigit()
    ]
    if places := [at for at in places if at or digits[1] != "0"]:
        at = chance.choice(places)
        digits[at : at + 2] = digits[at + 1], digits[at]
    return Decimal("".join(digits))


def month_end(payments, chance):
    """The cash book's rows and the bank's lines."""
    narrative, width = chance.choice(NARRATIVES), chance.choice([18, 18, 24, 35])
    quoted = chance.choice([0, 0, 0.4, 0.9])
    book, lines, rest = list(payments), [], list(payments)

    def clear(parts, kind, amount=None, text=None):
        first = max(parts)
        name = re.sub(r"[^\w& ]", "", first.payee.upper())[:width].strip()
        text = text or narrative.format(name=name, own=f"{chance.randrange(16**6):06X}Z")
        if kind != "cheque" and len(parts) == 1 and chance.random() < quoted:
            text += f" REF {first.reference}"
        day = first.day + timedelta(chance.randint(7, 20) if kind == "late" else chance.choice([0, 0, 1, 1, 2, 3]))
        day += timedelta((7 - day.weekday()) * (day.weekday() > 4))
        lines.append(Line(day, text, amount or sum(part.amount for part in parts), tuple(parts), kind))
        for part in parts:
            rest.remove(part)

    days = Counter(one.day for one in rest if one.amount > 0)
    if runs := sorted(day for day, count in days.items() if 3 <= count <= max(4, len(payments) // 25)):
        day = chance.choice(runs)
        clear([one for one in rest if one.day == day and one.amount > 0], "run", text=f"BACS RUN {day:%d%m}")
    together = defaultdict(list)
    for one in rest:
        together[one.payee, one.day].append(one)
    for parts in together.values():
        if len(parts) > 1 and sum(part.amount for part in parts) > 0 and chance.random() < 0.3:
            clear(parts, "batch")
    payees = sorted({one.payee for one in payments})
    for one in list(rest):
        luck = chance.random()
        if luck < 0.04:
            if luck < 0.015 and (other := chance.choice(payees))[:4].lower() != one.payee[:4].lower():
                lines.append(Line(one.day, narrative.format(name=other.upper()[:width], own="0A0A0AZ"), one.amount))
        elif luck < 0.05 and (slip := transposed(one.amount, chance)) != one.amount:
            clear([one], "transposed", slip)
        elif luck < 0.06 and one.amount > 200:
            clear([one], "fee", one.amount - chance.choice([Decimal(15), Decimal(25), Decimal("7.50")]))
        elif luck < 0.08:
            clear([one], "cheque", text=f"CHEQUE {chance.randrange(10**5, 10**6)}")
        else:
            clear([one], "late" if luck < 0.09 else "single")
            book += [one] if luck > 0.99 else []
    last = max(one.day for one in payments)
    lines += [Line(last, "ACCOUNT CHARGES", Decimal("42.50")), Line(last, "INTEREST", Decimal("-311.07"))]
    chance.shuffle(lines)
    return sorted(book, key=lambda one: one.day), sorted(lines, key=lambda line: line.day)


def write(folder, seed, book, lines):
    with (folder / f"cash-{seed}.csv").open("w", newline="", encoding="utf-8") as file:
        rows = ((one.day, one.payee, one.reference, f"{-one.amount:.2f}") for one in book)
        csv.writer(file).writerows([("Date", "Payee", "Reference", "Amount"), *rows])
    balance, rows = Decimal(2_000_000_000), [("Date", "Description", "Paid out", "Paid in", "Balance")]
    for line in lines:
        balance -= line.amount
        sides = (f"{line.amount:.2f}", "") if line.amount > 0 else ("", f"{-line.amount:.2f}")
        rows.append((f"{line.day:%d %b %Y}", line.text, *sides, f"{balance:.2f}"))
    with (folder / f"bank-{seed}.csv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(rows)


def score(result, book, lines):
    """A link is one payment with the bank's line that it cleared in."""

    def row(item):
        return int(re.search(r"\d+$", item.place)[0]) - 2

    def link(payment, line):
        # Two lines that clear like payments are alike too, whatever their days.
        return (
            payment.payee,
            payment.amount,
            payment.day,
            line.amount,
            *sorted({(p.payee, p.day) for p in line.payments}),
        )

    true = Counter(link(payment, line) for line in lines for payment in line.payments)
    kinds = {link(payment, line): line.kind for line in lines for payment in line.payments}
    groups, tally = defaultdict(list), Counter(true=true.total())
    for at, one in enumerate(result.pairings):
        if one.status in ("matched", "differs"):
            groups[one.group or -at - 1].append(one)
    for group in groups.values():
        first = group[0]
        for payment in (book[row(one.left)] for one in group if one.left):
            own = [link(payment, lines[row(one.right)]) for one in group if one.right]
            found = next((one for one in own if true[one] > 0), None)
            true[found] -= 1
            tally["found" if found else "false, suggested" if first.suggested else f"false, {first.status}"] += 1
            if first.status == "matched":
                tally.update(matched=1, suggested=first.suggested)
    tally.update(f"missed {kinds[one]}" for one in true.elements())
    return tally


def main(data, work, first_seed):
    shutil.rmtree(work / "month-ends", ignore_errors=True)
    (folder := work / "month-ends/files").mkdir(parents=True)
    sources = Pincite(Workspace(work / "payments"))
    sources.add([data / "ledgers/practice" / name for name in FILES], text_only=True)
    payments = [payments_in(sources, name) for name in FILES]
    seeds = range(first_seed, first_seed + MONTH_ENDS)
    made = {seed: month_end(payments[seed % len(FILES)], random.Random(seed)) for seed in seeds}
    for seed, sides in made.items():
        write(folder, seed, *sides)
    pincite, whole = Pincite(Workspace(work / "month-ends/home")), Counter()
    pincite.add([folder], text_only=True)
    for seed, sides in made.items():
        whole += (tally := score(pincite.reconcile(f"cash-{seed}.csv", f"bank-{seed}.csv"), *sides))
        print(seed, FILES[seed % len(FILES)], dict(tally))
    print(dict(whole))
    print(
        f"Found {whole['found'] / whole['true']:.1%} of {whole['true']:,} true links; "
        f"{whole['suggested'] / whole['matched']:.1%} of the matched are suggested; "
        f"{whole['false, matched']} false ones are matched without being suggested."
    )


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), int(sys.argv[3]) if sys.argv[3:] else 0)
