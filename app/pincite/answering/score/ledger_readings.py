"""What the last trees see of a whole ledger query: above all, what it leaves of the question unexplained."""

from collections.abc import Sequence
from math import log
from typing import Any

from pincite.answering.evidence.ledgers import Book, Filter
from pincite.answering.score.ledger_features import Facts, Sense
from pincite.domain.basis import basis_of
from pincite.domain.ledgers import Condition, Report

_MET = -12.0


def gives(book: Book, report: Report, sides: Sequence[Condition]) -> dict[str, bool]:
    """Which of the `WANTS` a reading is made to meet."""
    columns = [book.ledger.columns[at] for one in (report.query, report.against) if one for at in one.columns]
    bases = {basis_of(text) for text in (*(one.name for one in columns), *(t for one in sides for t in one.operands))}
    return {
        "percent": report.comparison in ("share", "growth"),
        "comparison": bool(report.against or report.query.columns[1:]) and report.query.operation != "duplicates",
        "days": columns[0].kind == "date" and report.query.operation in ("average", "median"),
        "actual": "actual" in bases,
        "budget": "budget" in bases,
    }


def unmet(wants: Facts, book: Book, report: Report, sides: Sequence[Condition]) -> Facts:
    """Where the ledger has no option that meets a want, choosing another costs nothing, so only this shows it."""
    is_met = gives(book, report, sides)
    is_met["comparison"] |= bool(report.query.groups)
    is_met["actual"] |= book.is_dated
    is_met["budget"] |= "has budget" in book.traits and "has actual" not in book.traits
    return {f"wants {name}": _MET if is_met[name] else want for name, want in wants.items()}


def reading_facts(
    book: Book,
    filters: Sequence[Filter],
    said: set[int],
    chosen: Sequence[Any],
    report: Report,
    sides: Sequence[int],
    sense: Sense,
) -> Facts:
    """`said` are the words that the filters account for."""
    terms, query, fits, ledger = book.terms, report.query, book.period_fits, book.ledger
    weights, spoken = sense.weights, [one for one in filters if one.kind == "value"]
    queries = [one for one in (query, report.against) if one]
    measured = {at for one in queries for at in (*one.columns, *one.added)}
    columns = measured | {group.column for group in query.groups} | {one.condition.column for one in filters}
    columns |= {one.condition.other for one in filters if one.condition.other is not None}
    taken = said | {at for one in chosen[1].sides for at in book.words_for(one)}
    sizes = {query.limit, *(float(one) for one in (query.bound.operands if query.bound else ()))}
    taken |= {at for one in terms.numbers if float(one.value) in sizes for at in one.words}
    in_used = [max(book.in_headers[column][at] for column in columns) for at in range(len(weights))]
    left = [
        at
        for at in range(len(weights))
        if at not in taken and in_used[at] < 0.6 and book.match.in_name[at] < 0.6 and fits[at] < 2
    ]
    loose = [weights[at] for at in left if at in book.loose]
    values = [weights[at] * book.in_values[at] for at in left if not fits[at]]
    unused = [
        at
        for at, share in enumerate(book.header_shares)
        if at not in columns and any(book.in_headers[at][place] > 0.9 for place in left)
    ]
    numbered = {at: one.form for one in terms.numbers for at in one.words if not fits[at]}
    basis = ledger.with_role("basis")
    figures = measured | {at for at, one in enumerate(ledger.columns) if one.kind != "text"}
    split = {query.columns[0], *(group.column for group in query.groups)}
    return {
        f"operation {chosen[0][0]}": 1,
        f"layout {chosen[0][1]}": 1,
        "compares": bool(report.against),
        "loose": max(loose, default=0),
        "loose sum": sum(loose),
        "loose count": len(loose),
        "left": sum(weights[at] for at in left),
        "owner left": max((sense.owner[at] for at in left), default=0),
        "as a value left": max((sense.value[at] for at in left), default=0),
        "as a column left": max((sense.column[at] for at in left), default=0),
        "least as a value": min((max(sense.value[at] for at in one.words) for one in spoken), default=1),
        "value in a name": max((sense.value[at] for at in range(len(weights)) if at not in (*taken, *left)), default=0),
        "value left": max(values, default=0),
        "header left": max((book.header_shares[at] for at in unused), default=0),
        "figure header left": max(
            (book.header_shares[at] for at in unused if ledger.columns[at].kind != "text"), default=0
        ),
        "period left": sum(bool(fits[at]) for at in left),
        "outside left": sum(fits[at] < 0 for at in left),
        "money left": any(numbered.get(at) in ("money", "bare") for at in left),
        "number left": any(at in numbered for at in left),
        "rows": log(1 + min(side.bit_count() for side in sides)),
        "share of rows": sides[0].bit_count() / max(book.ordinary.bit_count(), 1),
        "outside": any(one.facts.get("meets") == 0 for one in filters),
        "too fine": any(one.facts.get("too fine") for one in filters),
        "least share": min((one.facts["share"] * one.facts["likeness"] for one in spoken), default=1),
        "mixes bases": basis is not None and basis not in columns and not chosen[1].sides,
        "loose name": sum(terms.shape(at) in ("title", "upper") for at in left if at in book.loose),
        "measure named": max(book.header_shares[at] for at in measured),
        "measure is main": measured == {ledger.amount},
        "other period": any(book.dating(at) == "another period" for at in measured),
        "group named": min((book.header_shares[one.column] for one in query.groups), default=1),
        "unspoken filters": sum(one.kind in ("implied", "relative") for one in filters),
        "carried filters": sum(one.kind == "carried" for one in filters),
        "filter in name": max((book.match.in_name[at] for one in spoken for at in one.words), default=0),
        "passed over": max((one.facts.get("passed over", 0) for one in filters), default=0),
        "is a plan": "has budget" in book.traits and "has actual" not in book.traits,
        "both ways": ledger.runs_both_ways and not chosen[1].sides,
        "whole statement": "with totals" in book.traits
        and not query.groups
        and not any(ledger.columns[at].kind == "text" for at in columns),
        "all periods": ledger.with_role("period") is not None
        and not any(ledger.columns[at].kind == "date" for at in columns),
        "idle group": any(one.condition.column in split for one in spoken),
        "named better": max(book.header_shares[at] for at in figures) - min(book.header_shares[at] for at in measured),
        "least likeness": min((one.facts["likeness"] for one in spoken), default=1),
        "by description": any(ledger.columns[one.condition.column].role == "description" for one in spoken),
        "follows up": book.is_followed_up,
        "question length": len(weights),
    }
