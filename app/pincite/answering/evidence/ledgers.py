"""A ledger as one question meets it: which of the question's words it has, and where."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

from pincite.answering.question.ledger_terms import Terms
from pincite.books.reports import dates_of
from pincite.books.year_ends import YearEnd
from pincite.domain.basis import bases_named
from pincite.domain.days import Days, Written, days_named
from pincite.domain.ledgers import Condition, Match, Report
from pincite.retrieval.ledger_words import label
from pincite.retrieval.ledgers import header_words
from pincite.retrieval.terms import STOPWORDS


@dataclass
class Filter:
    condition: Condition
    kind: str
    words: tuple[int, ...]
    """Those of the question that it stands for. It may stand for none."""
    tags: tuple[str, ...]
    facts: dict[str, float] = field(default_factory=dict)
    context: tuple[str, ...] = ()
    rows: int = 0
    """Those that pass it, as the bits of a number."""

    @property
    def is_of_time(self) -> bool:
        return self.kind == "period" or "time" in self.facts


class Book:
    def __init__(self, terms: Terms, match: Match, year_end: YearEnd, earlier: Sequence[Report]) -> None:
        """`earlier` are the thread's reports, the latest first."""
        self.terms, self.match, self.ledger, self.year_end = terms, match, match.ledger, year_end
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
        self.filled: dict[int, int] = {}
        """Likewise the rows that have a debit, and those that have a credit, by column."""

    @cached_property
    def in_headers(self) -> list[list[float]]:
        """For each column, how well its header has each word."""
        return [
            label(*map(header_words, (c.name, *c.other_names))).likeness(self.terms.words) for c in self.ledger.columns
        ]

    @cached_property
    def header_shares(self) -> list[float]:
        return [
            max(label(header_words(name)).share(self.terms.words) for name in (c.name, *c.other_names))
            for c in self.ledger.columns
        ]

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
            if max(own) < 0.6 and at not in figures and terms.words[at].text not in STOPWORDS
        ]

    @cached_property
    def masks(self) -> dict[int, str]:
        """What stands for the words of periods, so that a question teaches of all periods."""
        return {at: "@when" for places, one in self.terms.periods if one.year or one.months == 1 for at in places}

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
