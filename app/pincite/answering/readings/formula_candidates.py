"""Every formula that might be meant, given the likeliest operands and the likeliest forms."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import chain, combinations, permutations, starmap
from typing import NamedTuple

from pincite.answering.evidence.pool import Pool
from pincite.answering.question.figures import is_a_share
from pincite.domain.periods import Period
from pincite.figures.labels import is_a_deduction
from pincite.figures.lines import Operand
from pincite.figures.worked import Cited, Worked, applied, approximate, constant, leaves, with_leaves

PAIRS = ("diff", "growth", "fall", "pct", "ratio", "days", "mul", "cagr")
SERIES = ("sum", "avg", "several", "steady")
FORMS = ("none", "value", *PAIRS, *SERIES, "compare", "max", "min")
_OVER_TWO_YEARS = ("growth", "fall", "avg")
_OF_EACH = tuple(f"each_{name}" for name in ("ratio", *_OVER_TWO_YEARS))
INNERS = ("plain", "first_sum", "first_diff", "second_sum", "second_avg", *_OF_EACH)
"""What is done to the operands before the form is applied to them."""
TESTS = (">", "<", ">=", "<=", "better", "worse")
CONSTANTS = ("", "0", "1", "2", "3", "4", "12", "100")
"""Numbers that a question may need without giving them, as in "so what was the average?"."""
_MOST_VALUES = 12
_MOST_OPERANDS = 6
_MOST_WITH_PARTNERS = 3
_MOST_IN_A_PAIR = 4
_MOST_ROWS = 40
_THE_LIKELIEST = 6


class Term(NamedTuple):
    worked: Worked
    operands: tuple[Operand, ...] = ()
    """Empty for a number that the question gives."""


class Candidate(NamedTuple):
    form: str
    inner: str
    terms: tuple[Term, ...]
    parts: tuple[Worked, ...]
    """One formula, or the sides of a comparison, or the rivals of a ranking, or the figures of a table."""
    test: str = ""
    signs: int = 0
    """1 if deductions are taken as positive, 2 if every figure is."""
    source: int = 0
    """How its terms were chosen, if it has a series of them."""
    wording: str = ""
    """The test as the question puts it: which way is "better" depends on the figure."""

    @property
    def operands(self) -> tuple[Operand, ...]:
        return _operands(*(term.operands for term in self.terms))


@lru_cache(maxsize=1024)
def _operands(*sides: tuple[Operand, ...]) -> tuple[Operand, ...]:
    return tuple(dict.fromkeys(chain(*sides)))


class Enumerator:
    def __init__(
        self, pool: Pool, chances: Mapping[Operand, float], constants: Sequence[str] = (), most: int = _MOST_OPERANDS
    ) -> None:
        self._pool = pool
        ranked = sorted(chances, key=lambda operand: -chances[operand])
        self._ranked = ranked
        self._distinct = _distinct(ranked, chances)
        self._best = self._distinct[:most]
        self._given = [Term(amount) for amount in pool.asked.amounts[:3]]
        factors = [amount for amount in pool.asked.amounts[:3] if not is_a_share(amount, pool.asked)]
        self._factors = list(map(Term, dict.fromkeys([*factors, *(constant(c) for c in constants if c and int(c))])))

    def candidates(self, forms: Iterable[str], inners: Iterable[str], tests: Sequence[str]) -> Iterator[Candidate]:
        for inner in inners:
            firsts, seconds = self._sides(inner)
            for form in forms:
                yield from filter(self._is_coherent, self._of_form(form, inner, firsts, seconds, tests))

    def _is_coherent(self, candidate: Candidate) -> bool:
        """Formulas that mean nothing would only take chances from the others."""
        pool, operands = self._pool, candidate.operands
        if all(map(self._is_of_another_time, operands)) or self._is_partial(candidate):
            return False
        if candidate.form in (*SERIES, "max", "min") and any(starmap(self._is_reprinted, combinations(operands, 2))):
            return False
        if candidate.test and operands[0].line.is_judgement:
            return candidate.parts[1] == operands[0].line.bound
        if candidate.form == "mul" and len(operands) == 2 and all(map(_is_money, operands)):
            return operands[0].line is not operands[1].line or operands[0].terms != operands[1].terms
        if 1 < len(pool.asked.question.mentions) <= len(set(pool.parties.values())):
            return len(set(map(pool.party, operands))) >= len(pool.asked.question.mentions)
        first, last = operands[0], operands[-1]
        if candidate.form in ("max", "min") and len({operand.line.is_total for operand in operands}) > 1:
            return len(operands) == 2
        if len(operands) != 2 or candidate.inner != "plain" or not all(o in o.line.operands for o in operands):
            return True
        one, other = first.figure, last.figure
        if not (one.in_table and other.in_table) or first.line is last.line or first.line.terms == last.line.terms:
            return True
        is_one_column = first.line.table is last.line.table and one.position[2] == other.position[2]
        is_over_time = candidate.form in ("growth", "fall", "cagr")
        is_of_two_years = first.period.year and last.period.year and first.year != last.year
        return is_one_column or not (is_over_time or is_of_two_years) or pool.party(first) != pool.party(last)

    def _is_reprinted(self, one: Operand, other: Operand) -> bool:
        """The same figure in another table would be counted twice. The same amount in another month is another."""
        if one.value != other.value or one.line.table is other.line.table:
            return False
        if one.year != other.year or not one.period.may_end_with(other.period):
            return False
        return one.figure.is_telling and self._pool.party(one) == self._pool.party(other)

    def _is_partial(self, candidate: Candidate) -> bool:
        """No period stands for one of another length, a table has no holes, and unnamed rivals come as a whole list."""
        pool, operands, periods = self._pool, candidate.operands, self._pool.asked.periods
        if candidate.form == "value":
            if len(periods) != 1 or (operand := operands[0]).fit(periods[0]):
                return False
            if periods[0].months and operand.year == periods[0].year:
                return pool.at(operand, periods[0]) is not None
            return operand.is_a_month_of(periods[0]) and operand.printed.month != 12
        if (
            candidate.form in ("max", "min")
            and candidate.source == _THE_LIKELIEST
            and len(set(map(pool.party, operands))) < 2
        ):
            labels = [operand.line.terms | operand.terms for operand in operands]
            telling = frozenset.union(*labels) - frozenset.intersection(*labels)
            return bool(telling) and telling.isdisjoint(word for said in pool.asked.turns for word in said.words)
        if candidate.form != "several" or not all(operand.line in pool.entry_words for operand in operands):
            return False
        things, years = {pool.entry_words[o.line] for o in operands}, {operand.year for operand in operands}
        return things != set(pool.entry_words.values()) or len(operands) < len(things) * len(years)

    def _is_of_another_time(self, operand: Operand) -> bool:
        """The year next to one that is named may be meant, as in "the year before 2022"."""
        figure, years = operand.figure, [period.year for period in self._pool.asked.periods if period.year]
        if not years or not operand.period.year or any(operand is turn.result for turn in self._pool.earlier):
            return False
        is_mentioned = any(str(year) in f"{figure.quote} {figure.column} {figure.title}" for year in years)
        return not is_mentioned and not min(years) - 1 <= operand.year <= max(years) + 1

    def _of_form(
        self, form: str, inner: str, firsts: list[Term], seconds: list[Term], tests: Sequence[str]
    ) -> Iterator[Candidate]:
        if form == "sum" and inner == "plain":
            # A total that is printed, or that is already the sum of a year's months.
            totals = [_term(o) for o in self._best[:2] if o.line.is_total or not isinstance(o.worked, Cited)]
            yield from (Candidate(form, inner, (term,), (term.worked,), source=16) for term in totals)
        if form == "value" and inner == "plain":
            yield from (
                Candidate(form, inner, (term,), (term.worked,))
                for term in map(_term, dict.fromkeys([*self._ranked[:3], *self._distinct]))
            )
        elif form in PAIRS or form == "compare":
            for first, second in self._pairs(form, inner, firsts, seconds):
                if form == "compare":
                    sides, own = (
                        (first.worked, second.worked),
                        {test: test_of(test, first.operands[0]) for test in tests},
                    )
                    yield from (Candidate(form, inner, (first, second), sides, own[t], wording=t) for t in tests)
                elif (worked := _pair(form, first, second)) is not None:
                    yield Candidate(form, inner, (first, second), (worked,))
        elif form in (*SERIES, "max", "min") and (inner == "plain" or inner.startswith("each")):
            groups = self._series(inner, firsts) if form in SERIES else self._rivals(inner, firsts)
            distinct = {
                tuple(t.operands for t in terms): (tuple(terms), source) for source, terms in list(groups)[::-1]
            }
            for terms, source in distinct.values():
                parts = tuple(term.worked for term in terms)
                if len(terms) > 1:
                    whole = (applied(form, *parts),) if form in ("sum", "avg") else parts
                    yield Candidate(form, inner, terms, whole, source=source)

    def _pairs(self, form: str, inner: str, firsts: list[Term], seconds: list[Term]) -> list[tuple[Term, Term]]:
        pairs = [(a, b) for a in firsts for b in seconds if not _are_the_same(a, b, inner)]
        numbers = [*self._given, Term(constant(0))] if form == "compare" else self._factors
        pairs += [(a, b) for a in firsts[:_MOST_IN_A_PAIR] for b in numbers if form not in ("days", "cagr")]
        pairs += [(b, a) for a in firsts[:2] for b in numbers if form in ("diff", "pct", "ratio")]
        if inner != "plain":
            return pairs
        for operand in self._best[:_MOST_WITH_PARTNERS]:
            own, partners = _term(operand), [_term(o) for o in self._partners(operand) if o not in self._best]
            pairs += [pair for partner in partners for pair in ((own, partner), (partner, own))]
            pairs += [(own, Term(operand.line.bound))] if form == "compare" and operand.line.bound else []
        return pairs

    def _partners(self, operand: Operand) -> list[Operand]:
        """The same thing at other times, and the totals that it is part of."""
        pool, column = self._pool, _column(operand)
        found = [pool.before(operand), *(pool.at(operand, period) for period in pool.asked.periods[:2])]
        found.append(
            next((o for o in column[column.index(operand) + 1 :] if o.line.is_total), None)
            if operand in column
            else None
        )
        found += [o for o in operand.line.operands if "total" in o.terms and o.figure.in_table][:1]
        return [other for other in dict.fromkeys(found) if other and other is not operand]

    def _sides(self, inner: str) -> tuple[list[Term], list[Term]]:
        best, few = self._best, self._best[:_MOST_IN_A_PAIR]
        plain = [_term(operand) for operand in best]
        if inner == "plain":
            return plain, plain
        if inner in ("first_sum", "second_sum"):
            groups = [*combinations(few, 2), *combinations(few, 3)]
            sums = [_joined("sum", *map(_term, group)) for group in groups]
            return (sums, plain[:5]) if inner == "first_sum" else (plain[:_MOST_IN_A_PAIR], sums)
        if inner == "first_diff":
            return [_joined("-", _term(a), _term(b)) for a, b in permutations(few, 2)], plain[:_MOST_IN_A_PAIR]
        if inner == "each_ratio":
            pairs = [(a, b) for a, b in permutations(few, 2) if a.year == b.year or a.line is b.line]
            # A share is a percentage, but "doubled" and "three times" are plain ratios.
            is_plain = self._given and not self._pool.asked.says_percent and self._pool.asked.amounts[0].value > 0.5
            shares = [_joined("/" if is_plain else "percent", _term(a), _term(b)) for a, b in pairs]
            before = [term for share in shares[:3] if (term := self._moved(share, None))]
            shares = list({term.operands: term for term in (*shares, *before)}.values())
            return shares, shares
        name = inner.partition("_")[2]
        two_years = [term for operand in best if (term := self._with_the_year_before(name, operand))]
        return (plain[:_MOST_IN_A_PAIR], two_years) if inner == "second_avg" else (two_years, two_years)

    def _with_the_year_before(self, name: str, operand: Operand) -> Term | None:
        before = self._pool.before(operand)
        return Term(applied(name, before.worked, operand.worked), (operand, before)) if before else None

    def _moved(self, term: Term, period: Period | None) -> Term | None:
        """The same term for another period, or for the one before."""
        pool = self._pool
        if period and len({operand.year for operand in term.operands}) > 1:
            latest = pool.at(term.operands[0], period)
            return self._with_the_year_before(getattr(term.worked, "name", ""), latest) if latest else None
        moved = [o for operand in term.operands if (o := pool.at(operand, period) if period else pool.before(operand))]
        if len(moved) < len(term.operands):
            return None
        if len(moved) == 1:
            return _term(moved[0])
        name = getattr(term.worked, "name", "")
        is_over_time = name in _OVER_TWO_YEARS
        return Term(applied(name, *(o.worked for o in (moved[::-1] if is_over_time else moved))), tuple(moved))

    def _over_time(self, term: Term) -> Iterator[tuple[int, list[Term]]]:
        asked, first = self._pool.asked, term.operands[0]
        alike = [o for o in self._pool.relatives(first) if o.period and o.period.months == first.period.months]
        near = [o.period for o in alike if o.line.table is first.line.table]
        printed = sorted(dict.fromkeys(near), key=lambda period: period.order)
        of_the_year = sorted({o.period for o in alike if o.year == first.year}, key=lambda period: period.order)
        ways = [asked.periods, asked.span, printed, printed[-3:], printed[-2:], of_the_year]
        for source, periods in enumerate(ways):
            moved = [other for period in periods if (other := self._moved(term, period))]
            if len(moved) == len(periods):
                yield source, list({term.operands: term for term in moved}.values())

    def _series(self, inner: str, firsts: list[Term]) -> Iterator[tuple[int, Sequence[Term]]]:
        for term in firsts[: 3 if inner == "plain" else 6]:
            yield from self._over_time(term)
        yield from ((_THE_LIKELIEST, firsts[:count]) for count in range(2, len(firsts) + 1) if inner == "plain")
        yield from ((7, group) for size in (2, 3) for group in combinations(firsts[: 7 - size], size))
        if inner != "plain" or not self._best:
            return
        pool, asked = self._pool, self._pool.asked
        things: list[Operand] = []
        for operand in self._ranked[:12]:
            if not any(operand in pool.relatives(other) or operand.value == other.value for other in things):
                things.append(operand)
        parties = self._of_each_party()
        # The rows that the question names exactly, each by its likeliest figure.
        exact = {pool.entry_words[o.line]: o for o in reversed(self._ranked) if o.line in pool.entry_words}
        yield 17, [_term(operand) for operand in reversed(exact.values())]
        for source, group in [
            *((8, things[:count]) for count in range(2, 5)),
            (9, parties),
            (17, list(exact.values())[::-1]),
        ]:
            for periods in filter(None, (asked.periods, asked.span)):
                grid = [pool.at(operand, period) for operand in group for period in periods]
                if all(grid):
                    yield source, [_term(operand) for operand in dict.fromkeys(grid) if operand]
        yield 9, [_term(operand) for operand in parties]
        # Neighbouring rows, as in "due within three years".
        column = _column(self._best[0])
        places = sorted(column.index(o) for o in self._best[:3] if o in column)
        for start, end in {(first, last) for first in (0, *places) for last in (*places, len(column) - 2)}:
            if start in places or end in places:
                yield 10, [_term(o) for o in column[start : end + 1][:12] if not o.line.is_total]

    def _of_each_party(self) -> list[Operand]:
        """The likeliest figure of each. One that is named has its contracts too, and other papers are then no party."""
        if len(mentions := self._pool.asked.question.mentions) > 1:
            best = (next((o for o in self._ranked if o.line.document in one.documents), None) for one in mentions)
            return list(dict.fromkeys(filter(None, best)))
        return list({self._pool.party(operand): operand for operand in reversed(self._ranked)}.values())[::-1]

    def _rivals(self, inner: str, firsts: list[Term]) -> Iterator[tuple[int, Sequence[Term]]]:
        name = inner.partition("_")[2]

        def terms(operands: Iterable[Operand]) -> list[Term]:
            if inner == "plain":
                return [_term(operand) for operand in operands]
            return [term for operand in operands if (term := self._with_the_year_before(name, operand))]

        for term in firsts[:2]:
            yield from self._over_time(term)
        if inner not in ("plain", "each_growth", "each_fall"):
            return
        for operand in self._best[:_MOST_IN_A_PAIR]:
            column = _column(operand)
            at = column.index(operand) if operand in column else 0
            # The rows between two totals, or under the one that was chosen.
            start = max((place + 1 for place in range(at) if column[place].line.is_total), default=0)
            end = next((place for place in range(at, len(column)) if column[place].line.is_total), len(column))
            parents = column[min(at, max(start, end - 1))].figure.parents if column else ()
            yield 11, terms(o for o in column[start:end][:_MOST_ROWS] if o.figure.parents == parents)
            yield 12, terms(o for o in column[:_MOST_ROWS] if not o.line.is_total)
            yield 13, terms(o for o in column if o.line.terms == operand.line.terms and o.year == operand.year)
            row = [o for o in operand.line.operands if o.figure.kind == operand.figure.kind and "total" not in o.terms]
            across = [o for o in row if o.year == operand.year]
            # A column that sums the others is no rival, whatever it is called.
            half = sum(o.value for o in across) / 2 if len(across) > 2 else math.nan
            yield 14, terms(o for o in across if o is not across[-1] or not math.isclose(o.value, half))
            yield 15, terms(row)
        of_one_year = [operand for operand in self._best if operand.year == self._best[0].year]
        yield from ((_THE_LIKELIEST, terms(of_one_year[:count])) for count in range(2, len(of_one_year) + 1))
        yield 9, terms(self._of_each_party()[::-1])


def _distinct(ranked: Sequence[Operand], chances: Mapping[Operand, float]) -> list[Operand]:
    """A figure that is printed in several places takes one: if it can, that which is nearest the likelier figures."""
    places: dict[object, list[Operand]] = defaultdict(list)
    for o in ranked:
        places[abs(o.value), o.year, None if o.value else o.line.terms, o.line.is_judgement].append(o)
    chosen: list[Operand] = []
    for own in list(places.values())[:_MOST_VALUES]:
        likely = [operand for operand in own if chances[operand] >= chances[own[0]] / 6] or own
        near = (o for other in chosen[:3] for o in likely if o.line.table is other.line.table)
        chosen.append(next(near, own[0]))
    return chosen


def _is_money(operand: Operand) -> bool:
    return operand.figure.kind == "amount" and bool(operand.figure.currency)


def _term(operand: Operand) -> Term:
    return Term(operand.worked, (operand,))


def test_of(wording: str, first: Operand) -> str:
    if wording not in ("better", "worse"):
        return wording
    return ">" if (wording == "better") != first.line.is_better_lower else "<"


def _joined(name: str, *terms: Term) -> Term:
    return Term(applied(name, *(term.worked for term in terms)), tuple(o for term in terms for o in term.operands))


def _are_the_same(first: Term, second: Term, inner: str) -> bool:
    if inner != "each_ratio":
        return first is second
    # Two shares are set against each other only if they are the same share, of two years or of two things.
    (part, whole), (other_part, other_whole) = first.operands, second.operands
    is_over_time = part.line is other_part.line and whole.line is other_whole.line
    return part is other_part or not (is_over_time or len({part, whole, other_part, other_whole}) == 4)


def _column(operand: Operand) -> list[Operand]:
    place, kind = operand.figure.position[2], operand.figure.kind
    rows = operand.line.table if operand.figure.in_table and not operand.line.entry else [operand.line]
    if not operand.figure.in_table:
        return [other for other in operand.line.operands if other.figure.kind == kind]
    return [o for line in rows for o in line.operands if o.figure.position[2] == place and o.figure.kind == kind]


def _pair(form: str, first: Term, second: Term) -> Worked | None:
    a, b = first.worked, second.worked
    if form in ("growth", "fall"):
        return applied(form, b, a)
    if form == "days":
        return applied("*", applied("/", a, b), constant(365))._replace(label="days")
    if form == "cagr":
        years = first.operands[0].year - second.operands[0].year
        return applied("cagr", b, a, constant(years)) if years > 0 else None
    return applied({"diff": "-", "pct": "percent", "ratio": "/", "mul": "*"}[form], a, b)


def with_signs(candidate: Candidate) -> Iterator[Candidate]:
    """Whether a figure in brackets is meant as negative is for the scorer to say."""
    if any(math.isnan(approximate(part)) for part in candidate.parts):
        return
    yield candidate
    if candidate.form in ("value", "several") or all(o.value >= 0 for term in candidate.terms for o in term.operands):
        return
    negative = {leaf for part in candidate.parts for leaf in leaves(part) if leaf.number < 0}
    deductions = {leaf for leaf in negative if is_a_deduction(leaf.figure.row)}
    for signs, flipped in ((1, deductions), (2, negative if negative != deductions else set())):
        if flipped:
            change = {leaf: Cited(leaf.figure, not leaf.negated) for leaf in flipped}
            parts = tuple(with_leaves(part, lambda leaf, to=change: to.get(leaf, leaf)) for part in candidate.parts)  # type: ignore[misc]
            if not any(math.isnan(approximate(part)) for part in parts):
                yield candidate._replace(parts=parts, signs=signs)
