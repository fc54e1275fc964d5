"""The tests of a ledger's entries. Each gives what it looked for, and its findings."""

import re
from collections import Counter
from collections.abc import Hashable, Sequence
from datetime import date
from decimal import Decimal
from functools import cache

from pincite.books.examine.postings import NotTestableError, Postings, grouped
from pincite.domain.days import days_named
from pincite.domain.examinations import Flagged, Thresholds
from pincite.domain.rights import REDACTED
from pincite.domain.text import listed
from pincite.retrieval.names import party_key

Outcome = tuple[str, list[Flagged]]

_KEYED = re.compile(r"post|book|record|regist|captur|buchung", re.I)
_PADDING = re.compile(r"[\W_]+|(?<!\d)0+(?=\d)")
_WEEKEND = {5: "Saturday", 6: "Sunday"}
_REFERENCE_VARIES = 0.2


def duplicates(postings: Postings, _: Thresholds) -> Outcome:
    listing, journals, groups = postings.listing, postings.journals, postings.groups
    party, account = listing.party_column(), listing.ledger.with_role("account", "section")
    whose = listing.ledger.with_role("description") if party is None else party
    names = list(map(cache(party_key), listing.texts(whose)))
    accounts = listing.texts(None if journals and account == journals.column else account)

    def content(rows: Sequence[int], sign: int = 1) -> Hashable:
        return tuple(sorted((names[at], accounts[at], sign * postings.amounts[at]) for at in rows))

    ways: list[tuple[str, Sequence[Hashable]]] = []
    for column in (at for at in postings.references if not journals or at != journals.column):
        codes = [_PADDING.sub("", listing.entries[rows[0]].cells[column]).lower() for rows in groups]
        # What most rows share, such as a contract's number, does not tell one bill from the next.
        if len(set(codes)) > _REFERENCE_VARIES * sum(map(bool, codes)):
            ways.append((postings.name_of(column), [code if any(map(str.isdigit, code)) else None for code in codes]))
    if postings.dated is not None:
        ways.append((postings.name_of(postings.dated), [postings.day(rows) for rows in groups]))
    if not ways:
        raise NotTestableError("It has neither a reference nor a date.")
    hidden = {at for at, text in enumerate(listing.texts(whose)) if REDACTED in text}
    contents = [content(rows) if postings.size(rows) and hidden.isdisjoint(rows) else None for rows in groups]
    shared = ["lines" if journals else "amount", *([] if whose is None or journals else [postings.name_of(whose)])]
    findings, seen = [], set[int]()
    for name, marks in ways:
        keys = [(one, mark) if one and mark else None for one, mark in zip(contents, marks, strict=True)]
        counts = Counter(keys)
        for alike in (alike for alike in grouped(keys) if alike[1:] and not seen.issuperset(alike)):
            first = groups[alike[0]]
            # A posting that was reversed and made again stands once.
            if (extra := len(alike) - 1 - counts[content(first, -1), marks[alike[0]]]) > 0:
                seen.update(alike)
                what = f"{postings.label(first)} occurs {len(alike)} times with the same {listed([*shared, name])}."
                rows = [at for one in alike for at in groups[one]]
                findings.append(postings.flag("duplicates", what, extra * postings.size(first), rows))
    how = f"The same {listed(shared)}, with the same {listed([name for name, _ in ways], 'or')}."
    return how, findings


def _dates(postings: Postings) -> tuple[int, int | None]:
    """The column of the date that a row bears, and that of the day on which it was entered."""
    listing, own = postings.listing, postings.dated
    if own is None:
        raise NotTestableError("It has no column of dates.")
    others = [at for at in listing.named("date").values() if at != own and listing.columns[at].grain == "day"]
    keyed = [at for at in others if listing.columns[at].role == "entered"]
    keyed += [at for at in others if not listing.columns[at].role and _KEYED.search(postings.name_of(at))]
    keyed += [at for at in others if not listing.columns[at].role and _KEYED.search(postings.name_of(own))]
    if not keyed:
        return own, None
    # "Entry date" and "Posted" are each used in both senses. The later is the day of entering.
    gaps = [(b - a).days for a, b in zip(postings.days, listing.days(keyed[0]), strict=True) if a and b]
    return (keyed[0], own) if sum(gap < 0 for gap in gaps) > sum(gap > 0 for gap in gaps) else (own, keyed[0])


def weekend(postings: Postings, _: Thresholds) -> Outcome:
    columns = {at: postings.listing.days(at) for at in _dates(postings) if at is not None}
    findings = []
    for rows in postings.groups:
        found = {
            f"{postings.name_of(column)} {day} is a {_WEEKEND[day.weekday()]}": None
            for column, days in columns.items()
            for at in rows
            if (day := days[at]) and day.weekday() in _WEEKEND
        }
        if found:
            what = f"{postings.label(rows)}: {listed(list(found))}."
            findings.append(postings.flag("weekend", what, postings.size(rows), rows))
    return f"A Saturday or a Sunday in {listed(list(map(postings.name_of, columns)), 'or')}.", findings


def round_sums(postings: Postings, limits: Thresholds) -> Outcome:
    findings = []
    for rows in postings.groups:
        if own := [amount for at in rows if (amount := postings.amounts[at]) and not amount % limits.round_to]:
            amount = max(map(abs, own)) if postings.journals else own[0]
            findings.append(postings.flag("round", f"{postings.label(rows)} has a round {amount:,.0f}.", amount, rows))
    return f"A multiple of {limits.round_to:,} in {postings.name_of(postings.measure[0])}.", findings


def late(postings: Postings, limits: Thresholds) -> Outcome:
    listing, (own, keyed) = postings.listing, _dates(postings)
    days, entered, end = listing.days(own), listing.days(keyed), limits.period_end
    if end is None and not listing.ledger.sources[1:] and (stated := days_named(listing.ledger.title)):
        # A title may name a year that is not the calendar's, or the day of printing. Then many rows lie beyond it.
        is_its_own = 10 * sum(not stated.first <= day <= stated.last for day in days if day) <= len(days)
        end = stated.last if is_its_own else None
    tests = [f"{postings.name_of(own)} is after {end}"] if end else []
    if keyed is not None:
        after = f", or after {end}" if limits.period_end else ""
        tests.append(f"{postings.name_of(keyed)} is over {limits.late_days} days after {postings.name_of(own)}{after}")
    if not tests:
        raise NotTestableError("It does not say when its rows were entered, and the end of its period is not given.")

    def why(day: date | None, made: date | None) -> str:
        if day and made and (made - day).days > limits.late_days:
            return f"is dated {day} and was entered on {made}, {(made - day).days:,} days later"
        if day and end and day > end:
            return f"is dated after the period's end on {end}"
        is_after_the_close = made and limits.period_end and made > limits.period_end
        return f"was entered on {made}, after the period's end on {end}" if is_after_the_close else ""

    findings = [
        postings.flag("late", f"{postings.label(rows)} {cause}.", postings.size(rows), rows)
        for rows in postings.groups
        if (cause := next(filter(None, (why(days[at], entered[at]) for at in rows)), ""))
    ]
    return f"{'; or '.join(tests)}.", findings


def unbalanced(postings: Postings, _: Thresholds) -> Outcome:
    if journals := postings.journals:
        how = f"Debits against credits for each {postings.name_of(journals.column)}."
        sets = [(postings.label(rows), rows, [postings.amounts[at] for at in rows]) for rows in journals.rows]
    else:
        how, sets = "All the debits against all the credits.", _trial_balances(postings)
    findings = []
    for name, rows, amounts in sets:
        if gap := sum(amounts, Decimal(0)):
            debits = sum((amount for amount in amounts if amount > 0), Decimal(0))
            what = f"{name} is out by {abs(gap):,.2f}: debits {debits:,.2f}, credits {debits - gap:,.2f}."
            findings.append(postings.flag("unbalanced", what, abs(gap), rows))
    return how, findings


def _trial_balances(postings: Postings) -> list[tuple[str, list[int], list[Decimal]]]:
    """There may be a pair of columns for each month, or for the opening balance, the movement and the closing one."""
    listing, rows = postings.listing, list(range(len(postings.amounts)))
    debits, credits = ([at for at, one in enumerate(listing.columns) if one.role == r] for r in ("debit", "credit"))
    if postings.dated is not None or not debits or len(debits) != len(credits):
        raise NotTestableError("No column numbers journals whose debits and credits mostly cancel out.")
    if not debits[1:]:
        return [("The list", rows, postings.amounts)]
    return [
        (" against ".join(map(postings.name_of, pair)), rows, list(filter(None, listing.amounts(pair))))
        for pair in zip(debits, credits, strict=True)
    ]
