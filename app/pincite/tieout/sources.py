"""The cells and sentences of the library that may be a claim's source, and how well their labels fit it."""

import re
from collections.abc import Collection, Hashable, Iterator, Mapping
from decimal import Decimal
from enum import IntEnum
from functools import cached_property, lru_cache
from typing import NamedTuple, get_args

from pincite.answering.limits import Run
from pincite.domain.answers import Citation
from pincite.domain.basis import bases_named, is_variance
from pincite.domain.documents import Page, Statement
from pincite.domain.library import Denial, Document
from pincite.domain.periods import Period
from pincite.figures.cells import Figure, period_fit
from pincite.figures.labels import ASIDE, label_terms, plain_label, undated
from pincite.gate.tools.ledger_tables import is_long
from pincite.retrieval import choice
from pincite.retrieval.choice import REPORTS
from pincite.retrieval.figure_lines import line_terms
from pincite.retrieval.glossary import Entry, Glossary, Item, Metric
from pincite.retrieval.ledgers import DAY
from pincite.retrieval.statements import primary_pages
from pincite.retrieval.terms import terms
from pincite.tieout.claims import Claim, Claims
from pincite.tieout.draft_figures import Stated, in_table

Concepts = frozenset[str | Entry]

_LISTS = ("ledger", "statement")
_BOOKS = (*_LISTS, "budget", "invoice")
_LIGHT = frozenset(
    terms("total amount value balance number figure annual year financial period cost expense charge spend spending")
)
_OF_THE_WHOLE = frozenset(
    terms("group consolidated actual budget forecast debit credit restated audited unaudited gbp usd eur m k bn")
)
_PARENT = re.compile(r"\b(?:parent|company)\b(?! and)", re.I)
_HITS = 12
_MOST_REPORTS = 2
_KEPT = 8192
_SAME_PERIOD = 0.85


class Standing(IntEnum):
    """Which source holds, where two differ."""

    WORDS = 0
    SUMMARY = 1
    BOOKS = 2
    STATEMENT = 3


class Fit(IntEnum):
    NONE = 0
    PARTLY = 1
    """It shares a telling word with the claim."""
    COVERS = 2
    """It has all the claim's words, and more."""
    EXACT = 3


class Source:
    def __init__(self, stated: Stated, document: Document, glossary: Glossary, said: Claim | None = None) -> None:
        """`said` is for a figure in a sentence."""
        self.stated, self.document, self.said, self._glossary = stated, document, said, glossary

    @property
    def standing(self) -> Standing:
        cell, kind = self.stated.cell, self.document.card.kind
        if cell is None:
            return Standing.BOOKS if kind in _BOOKS else Standing.WORDS
        if kind in REPORTS and cell.statement and not _PARENT.search(f"{cell.title[:60]} {cell.column}"):
            return Standing.STATEMENT
        return Standing.BOOKS if kind in _BOOKS else Standing.SUMMARY

    @cached_property
    def label(self) -> str:
        """In a list of accounts the code comes first, and the name stands in the next column."""
        if (cell := self.stated.cell) is None:
            return self.said.subject if self.said else ""
        texts = (part for part in cell.quote.split(" | ") if re.search(r"[^\W\d]{3}", undated(part)))
        label = cell.row if re.search(r"[^\W\d]{3}", undated(cell.row)) else next(texts, "")
        return label if set(terms(undated(label))) - _LIGHT else " ".join([*cell.parents[-1:]]) or cell.title[-60:]

    @cached_property
    def _around(self) -> Concepts:
        cell, card = self.stated.cell, self.document.card
        texts = [cell.quote, cell.column, cell.title[-200:], *cell.parents] if cell else [self.stated.at.quote or ""]
        texts += [card.title, *card.parties[:1]]
        return frozenset().union(*(concepts(text, self._glossary) | _plain(text) for text in texts))

    def fit(self, subject: str, *, is_equal: bool) -> Fit:
        """A cell with the claim's very figure may be named by the rest of its row, or by its document."""
        wanted, words, cell = concepts(subject, self._glossary), _plain(subject), self.stated.cell
        own, own_words = _named_by(self.label, self._glossary), _plain(ASIDE.sub(" ", self.label))
        column = label_terms(cell.column) - _LIGHT - _OF_THE_WHOLE if cell else frozenset()
        if cell and not (wanted & own or words & (own_words | column)):
            return Fit.PARTLY if is_equal and words and words <= self._around else Fit.NONE
        if wanted <= own | self._around or words <= self._around:
            # One entry of a ledger is not all that was paid to its party.
            is_an_entry = cell and self.document.card.kind in _LISTS and any(map(DAY.match, cell.quote.split(" | ")))
            is_named = bool(own) and (own <= wanted or own_words <= words) and not is_an_entry
            return Fit.EXACT if is_named and {word for word in column if word.isalpha()} <= words else Fit.COVERS
        entries = [{one for one in side if isinstance(one, Entry)} for side in (wanted, own)]
        is_another = all(entries) and entries[0].isdisjoint(entries[1])
        return Fit.PARTLY if not is_another and 2 * len(words & self._around) >= len(words) else Fit.NONE

    def says_more_than(self, subject: str) -> bool:
        """Its label has small words that may make it another thing, and no name in the glossary makes them one."""
        shared = _named_by(self.label, self._glossary) & concepts(subject, self._glossary)
        words = plain_label(self.label).removeprefix("total ").split()
        return len(words) > len(subject.split()) and not any(isinstance(one, Entry) for one in shared)

    def is_of(self, period: Period, basis: str) -> bool:
        if self.said:
            own = self.said.period
            is_then = not (own and period) or (own.year, own.month or period.month) == (
                period.year,
                period.month or own.month,
            )
            return is_then and own.quarter == period.quarter and self.said.basis == basis
        cell = self.stated.cell
        assert cell
        if cell.superseded or cell.basis.replace("actual", "") != basis or self.is_a_change:
            return False
        return _period_fit(period, cell) >= _SAME_PERIOD

    @property
    def is_a_change(self) -> bool:
        cell = self.stated.cell
        return bool(self.said and self.said.against) or bool(
            cell and is_variance(cell.column.replace("%", "")) and len(bases_named(cell.column)) != 1
        )


def _period_fit(period: Period, cell: Figure) -> float:
    """A list of balances is of the day in its title, and a report's year is the one that ends on its date."""
    card, is_flow = cell.document.card, cell.statement in ("income", "cash_flow")
    fit, end = period_fit(period, cell.period, card, is_flow=is_flow) if period else 1.0, card.period_end
    if period.month and end and end.month == period.month and (period.day or period.months == 12):
        is_undated = not cell.period and end.year == period.year
        is_its_year = card.kind == "annual report" and period_fit(Period(period.year), cell.period, card)
        return max(fit, float(is_undated or bool(is_its_year)))
    return fit


def share_named(subject: str, text: str) -> float:
    """Of the subject's telling words, those that the text has."""
    return len(words & _plain(text)) / len(words) if (words := _plain(subject)) else 0.0


@lru_cache(maxsize=_KEPT)
def _named_by(label: str, glossary: Glossary) -> Concepts:
    printed = plain_label(label)
    items = (item for item in glossary.items.values() if any(re.fullmatch(row, printed) for row in item.rows))
    return frozenset([item]) if (item := next(items, None)) else concepts(ASIDE.sub(" ", label), glossary)


@lru_cache(maxsize=_KEPT)
def _plain(text: str) -> frozenset[str]:
    return frozenset(_as_result(text)) - _LIGHT


def _as_result(text: str) -> tuple[str, ...]:
    """A loss is a profit with the other sign."""
    text = re.sub(r"(?i)\W*profit\W*/\W*loss\W*|\W*loss\W*/\W*profit\W*|\bloss\b", " profit ", undated(text) or text)
    return line_terms(re.sub(r"(?i)\btaxation\b", "tax", text))


@lru_cache(maxsize=_KEPT)
def concepts(text: str, glossary: Glossary) -> Concepts:
    """Its words, with each name that the glossary knows as the one thing that it stands for."""
    words, found = _as_result(text), set[str | Entry]()
    for start, end, entry in glossary.scan(words):
        found |= {entry} if isinstance(entry, Item | Metric) else set(words[start:end]) - _LIGHT
    return frozenset(found)


class Shelf:
    """Each page is read once, however many claims it is tried for."""

    def __init__(self, run: Run, documents: Mapping[str, Document]) -> None:
        self._run, self._documents = run, documents
        self._pages: dict[tuple[str, int], list[Source]] = {}
        self._found: dict[Hashable, list[tuple[str, int]]] = {}
        self._statements: dict[str, list[tuple[str, int]]] = {}

    def sources(self, claim: Claim, names: Collection[str]) -> list[Source]:
        """The primary statements, the pages that speak of its subject, and those that have its digits."""
        size = claim.stated.size
        if not any(map(str.isdigit, claim.subject)):
            # Unless an entry is named by its number, a long ledger is there to be added up, and would crowd others out.
            names = [name for name in names if not is_long(self._documents[name])]
        digits = (f"{(size / scale).normalize():f}" for scale in (1, Decimal("1e3"), Decimal("1e6")) if size >= scale)
        queries = f"{claim.subject} {claim.period}", f"{claim.subject} {claim.stated.number} {' '.join(digits)}"
        fits = {name: choice.period_fit(self._documents[name].card, claim.period) for name in names}
        best = max(fits.values(), default=1.0)
        hits = [page for query in queries for page in self._search(query, {n: fit / best for n, fit in fits.items()})]
        reports = dict.fromkeys(name for name in (*(name for name, _ in hits), *names) if self._is_a_report(name))
        likeliest = sorted(reports, key=lambda name: (-fits[name], -(self._documents[name].card.fiscal_year or 0)))
        statements = [page for name in likeliest[:_MOST_REPORTS] for page in self._statements_of(name)]
        pages = dict.fromkeys([*statements, *hits])
        for name in dict.fromkeys(name for name, number in pages if (name, number) not in self._pages):
            read = self._run.tools.read(name, [n for own, n in pages if own == name and (name, n) not in self._pages])
            for page in [] if isinstance(read, Denial) else read:
                self._pages[name, page.number] = list(self._of_page(self._documents[name], page))
        return [source for page in pages for source in self._pages.get(page, ())]

    def _is_a_report(self, name: str) -> bool:
        return self._documents[name].card.kind in REPORTS

    def _statements_of(self, name: str) -> list[tuple[str, int]]:
        if name not in self._statements:
            opened = self._run.tools.open(name)
            tables = () if isinstance(opened, Denial) else opened.contents.tables
            numbers = [page for kind in get_args(Statement) if kind for page in primary_pages(tables, kind)]
            self._statements[name] = [(name, number) for number in numbers]
        return self._statements[name]

    def _search(self, query: str, within: Mapping[str, float]) -> list[tuple[str, int]]:
        if (key := (query, *within.items())) not in self._found:
            hits = self._run.tools.search(query, limit=_HITS, within=within, by_meaning=False) if within else []
            self._found[key] = [(hit.document, hit.passage.page) for hit in hits if hit.passage]
        return self._found[key]

    def _of_page(self, document: Document, page: Page) -> Iterator[Source]:
        glossary = self._run.glossary
        for index, block in enumerate(page.blocks):
            if block.table:
                yield from (Source(one, document, glossary) for one in in_table(document, page.number, index, block))
        year = Period(document.card.fiscal_year) if document.card.kind in REPORTS else Period()
        for said in Claims(document, year).of_page(page, with_tables=False):
            yield Source(said.stated, document, glossary, said)


class Found(NamedTuple):
    """A figure that a claim is held against."""

    number: Decimal
    scale: int
    unit: str
    citations: tuple[Citation, ...]
    step: Decimal
    """How finely it is known."""
    note: str = ""

    @property
    def size(self) -> Decimal:
        return abs(self.number) * self.scale


def as_found(source: Source) -> Found:
    one = source.stated
    step = Decimal(1).scaleb(min(0, int(one.number.as_tuple().exponent))) * one.scale
    return Found(one.number, one.scale, one.unit, (one.at,), step)
