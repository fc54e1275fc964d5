"""A ledger as one question meets it: which of the question's words it has, and where."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

from pincite.answering.question.ledger_terms import Sentence, Terms
from pincite.books.reports import dates_of
from pincite.books.year_ends import YearEnd, year_end_by_dates
from pincite.domain.basis import bases_named
from pincite.domain.days import DECEMBER, Days, Written, days_named, plainly_in, without_periods
from pincite.domain.ledgers import Condition, LedgerColumn, Match, Report, Role
from pincite.retrieval.ledger_words import FILLERS, label
from pincite.retrieval.ledgers import header_words

_SIDES: tuple[Role, ...] = ("debit", "credit")
_PLAIN_ROLES = (*_SIDES, "balance", "user")
"""Each is what people call such a column, whatever its header."""


@dataclass
class Filter:
    condition: Condition
    kind: str
    words: tuple[int, ...]
    """Those of the question that it stands for. It may stand for none."""
    tags: tuple[str, ...]
    facts: dict[str, float] = field(default_factory=dict)
    marks: tuple[str, ...] = ()
    """What else the network is told of it."""
    rows: int = 0
    """Those that pass it, as the bits of a number."""

    @property
    def is_of_time(self) -> bool:
        return self.kind == "period" or "time" in self.facts

    @property
    def is_looked_up(self) -> bool:
        return "looked up" in self.facts


class Book:
    def __init__(self, terms: Terms, match: Match, year_end: YearEnd, earlier: Sequence[Report]) -> None:
        """`earlier` are the thread's reports, the latest first."""
        self.terms, self.match, self.ledger, self.year_end = terms, match, match.ledger, year_end
        if not year_end.source and any(one.is_fiscal for _, one in terms.periods):
            self.year_end = year_end_by_dates(self.ledger) or year_end
        own = self.ledger.query("rows", (0,))
        tables = own.document, own.position, own.others, own.by_period
        self.is_in_thread = bool(earlier)
        self.earlier = [
            one
            for one in earlier
            if (one.query.document, one.query.position, one.query.others, one.query.by_period) == tables
        ]
        self.is_followed_up = bool(self.earlier) and self.earlier[0] is earlier[0]
        self._namings: dict[int, str] = {}
        self.ordinary = 0
        """The rows that are no totals and not void, as the bits of a number."""
        self.rows: dict[Condition, int] = {}
        """Likewise those that pass each condition that has been tried."""

    @cached_property
    def sides(self) -> list[Condition]:
        """What a measure may be confined to: a budget or its actuals, or else the money out or the money in."""
        ledger, basis = self.ledger, self.ledger.with_role("basis")
        if basis is not None:
            return [Condition(basis, "is", (value,)) for value in ledger.columns[basis].commonest]
        if ledger.with_role("signed") is not None:
            return [Condition(at, "filled") for at in map(ledger.with_role, _SIDES) if at is not None]
        signs = Condition(ledger.amount or 0, "<", ("0",)), Condition(ledger.amount or 0, ">", ("0",))
        return [*signs] if ledger.runs_both_ways else []

    def words_for(self, side: Condition) -> list[int]:
        named = bases_named("".join(side.operands))
        return [at for at, word in enumerate(self.terms.words) if named and bases_named(word.text) == named]

    @cached_property
    def in_headers(self) -> list[list[float]]:
        """For each column, how well its header has each word. FY21 and 2021 are the same to a header."""
        found = []
        for column in self.ledger.columns:
            names = column.name, *column.other_names, *([column.role] if column.role in _PLAIN_ROLES else [])
            own = label(*map(header_words, names)).likeness(self.terms.words)
            dated = self._of_its_period(column)
            found.append([1.0 if at in dated else likeness for at, likeness in enumerate(own)])
        return found

    def _of_its_period(self, column: LedgerColumn) -> set[int]:
        headed = {(one.year, one.month, one.part) for one in plainly_in(column.name)}
        return {at for places, one in self.terms.periods if (one.year, one.month, one.part) in headed for at in places}

    def dating(self, at: int) -> str:
        """Whether a column that is headed by a period is of the one asked about."""
        column = self.ledger.columns[at]
        is_dated = plainly_in(column.name) and self.terms.periods
        return "" if not is_dated else "its period" if self._of_its_period(column) else "another period"

    @cached_property
    def header_shares(self) -> list[float]:
        def share(column: LedgerColumn, name: str) -> float:
            words = label(header_words(without_periods(name) if self._of_its_period(column) else name))
            return words.share(self.terms.words) if words.words else float(bool(self._of_its_period(column)))

        return [max(share(one, name) for name in (one.name, *one.other_names)) for one in self.ledger.columns]

    @cached_property
    def in_any_header(self) -> list[float]:
        return [max(column[at] for column in self.in_headers) for at in range(len(self.terms.words))]

    @cached_property
    def in_values(self) -> list[float]:
        """How well each word names a value: by its spelling, and by how much of the value is named."""
        found = [0.0] * len(self.terms.words)
        for mention in self.match.mentions:
            for at in mention.words:
                found[at] = max(found[at], mention.likeness * (0.5 + mention.share / 2))
        return found

    @cached_property
    def loose(self) -> list[int]:
        """The words that it has nowhere, and that are no period or number."""
        terms = self.terms
        figures = {at for places, _ in terms.periods for at in places} | {
            at for one in terms.numbers for at in one.words
        }
        found = zip(self.match.in_name, self.in_any_header, self.in_values, strict=True)
        return [
            at
            for at, own in enumerate(found)
            if max(own) < 0.6 and at not in figures and terms.words[at].text not in FILLERS
        ]

    def words_naming(self, *columns: int) -> list[int]:
        return [at for column in columns for at, likeness in enumerate(self.in_headers[column]) if likeness]

    @cached_property
    def period_fits(self) -> list[int]:
        """For each word of a period: 2 if it names the ledger, 1 if the ledger has days in it, else -1. Else 0."""
        fits, known = [0] * len(self.terms.words), [*self.named_periods, *filter(None, [self.dates])]
        years = [year for days in known for year in range(days.first.year, days.last.year + 1)][-40:]
        is_of_one_day = self.ledger.holds_balances and not self.dates
        for places, one in self.terms.periods:
            month = one.month or (known[0].last.month if one.day and known else 0)
            ways = (one._replace(year=year, month=month) for year in ([one.year] if one.year else years))
            spans = {days for way in ways for end in {DECEMBER, self.year_end.month} if (days := way.days(end))}
            names = any(
                days.holds(own) or (is_of_one_day and days.meets(own)) for days in spans for own in self.named_periods
            )
            meets = any(days.meets(own) for days in spans for own in known)
            for at in places:
                meets = meets or self.in_any_header[at] == 1
                fits[at] = max(fits[at] or -1, 2 if names else 1 if meets else -1)
        return fits

    @cached_property
    def sentence(self) -> Sentence:
        """With where the ledger has each word, so that a question teaches of all ledgers."""
        match, columns, shares = self.match, self.ledger.columns, self.header_shares
        whole, *words, end = map(list, self.terms.sentence)
        whole += [*self.traits, f"thread {self.is_in_thread} {self.is_followed_up}"]
        for at, known in enumerate(words):
            name, rarity = match.in_name[at], match.rarity[at]
            known += [f"@name {name > 0.8} {rarity > 0.7}"] if name else ["@other name"] if rarity else []
            known += ["@loose"] if at in self.loose else []
            known += [f"@fit {self.period_fits[at]}"] if self.period_fits[at] else []
            if self.in_any_header[at]:
                best = max(range(len(columns)), key=lambda own: self.in_headers[own][at] * (1 + shares[own]))
                column, extent = columns[best], f"{shares[best] == 1} {self.in_any_header[at] > 0.9}"
                kind = f"{column.kind} {column.distinct == column.filled} {best == self.ledger.amount}"
                known += [f"@header {one}" for one in (kind, column.role, extent)]
            if own := [one for one in match.mentions if at in one.words]:
                one = max(own, key=lambda one: one.likeness * (len(one.words) + 2 * one.share))
                extent = f"{round(3 * one.share)} {one.likeness > 0.9} {len(one.words) > 1}"
                role = "total" if one.is_total else columns[one.column].role
                known += [f"@value {mark}" for mark in (extent, role, at == one.words[0])]
        return tuple(map(tuple, (whole, *words, end)))

    @cached_property
    def dates(self) -> Days | None:
        column = self.ledger.with_role("date", "period")
        return None if column is None else dates_of(self.ledger, column)

    @cached_property
    def periods(self) -> list[tuple[tuple[int, ...], Written]]:
        """The question's, and any number of two digits that could be one of this ledger's years."""
        found, dates = list(self.terms.periods), self.dates
        taken = {at for places, _ in found for at in places}
        years = {f"{year % 100:02}": year for year in range(dates.first.year, dates.last.year + 1)} if dates else {}
        short = ((at, word) for at, word in enumerate(self.terms.words) if word.text in years and at not in taken)
        return found + [((at,), Written(word.start, word.end, years[word.text])) for at, word in short]

    @cached_property
    def named_periods(self) -> list[Days]:
        """Those of its files' names and of its title."""
        named = [Days(one.first, one.last) for one in self.ledger.sources if one.first and one.last]
        return [*named, *filter(None, [days_named(self.ledger.title.partition(":")[2] or self.ledger.title)])]

    @cached_property
    def traits(self) -> tuple[str, ...]:
        ledger = self.ledger
        roles = {f"has {column.role}" for column in ledger.columns if column.role}
        texts = (
            text
            for column in ledger.columns
            for text in (column.name, *(column.commonest if column.role == "basis" else ()))
        )
        bases = {f"has {basis}" for text in (*texts, ledger.document.rpartition("/")[2]) for basis in bases_named(text)}
        kinds = {
            "by period": ledger.is_by_period,
            "both ways": ledger.runs_both_ways,
            "of balances": ledger.holds_balances,
            "with totals": ledger.totals and not self.is_dated,
        }
        return tuple(sorted(roles | bases | {kind for kind, holds in kinds.items() if holds}))

    @property
    def is_dated(self) -> bool:
        return self.ledger.with_role("date") is not None

    def column_tags(self, at: int) -> tuple[str, ...]:
        column = self.ledger.columns[at]
        stems = (f"header {word.stem}" for word in label(header_words(column.name)).words[:4] if word.text.isalpha())
        bases = (f"basis {basis}" for basis in bases_named(column.name))
        return f"role {column.role or column.kind}", *stems, *bases

    def naming(self, at: int) -> str:
        """How far the question names a column, and whether it names another better."""
        if at not in self._namings:
            self._namings[at] = self._naming(at)
        return self._namings[at]

    def _naming(self, at: int) -> str:
        strengths = [sum(likeness) + share for likeness, share in zip(self.in_headers, self.header_shares, strict=True)]
        shared = [
            other
            for other, own in enumerate(self.in_headers)
            if any(a and b for a, b in zip(own, self.in_headers[at], strict=True))
        ]
        if not shared:
            return "unnamed"
        extent = "whole" if self.header_shares[at] == 1 else "part"
        return f"{extent} {'best' if strengths[at] >= max(strengths[other] for other in shared) else 'beaten'}"
