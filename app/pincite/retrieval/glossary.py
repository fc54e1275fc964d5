"""Line items, formulas and synonyms: the shipped glossary and the site's additions."""

import re
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Literal

import msgspec
from msgspec import Struct, field

from pincite.domain.documents import Statement
from pincite.domain.errors import PinciteError
from pincite.domain.settings import read_toml
from pincite.retrieval.terms import terms

Unit = Literal["", "%", "ratio", "days"]


class Entry(Struct, frozen=True, forbid_unknown_fields=True):
    names: tuple[str, ...]


class Item(Entry, frozen=True):
    statement: Statement = ""
    rows: tuple[str, ...] = ()
    parts: str = ""
    """Rows to add up when no row holds the whole."""
    net_of: str = ""
    """A deduction that, printed under the row, makes the subtotal after it the figure meant."""
    otherwise: str = ""
    """A formula for when the statement has no such row."""
    outflow: bool = False
    """Printed with either sign, and meant as a positive amount."""
    deducted: bool = False
    """Taken off the row above, and printed with either sign."""
    optional: bool = False
    """Counts as zero inside a formula when the statement has no such row."""
    kind: Literal["amount", "per_share"] = "amount"


class Metric(Entry, frozen=True):
    formula: str
    unit: Unit = ""
    lower_is_better: bool = False
    healthy_from: float | None = None


class Judgement(Entry, frozen=True):
    formula: str
    threshold: float = field(name="from")
    label: str = ""
    unit: Unit = ""


class Topic(Entry, frozen=True):
    finds: tuple[str, ...] = ()
    tabulated: bool = False
    """Has no effect. A site's glossary may still have it."""
    section: str = ""
    """Where a report opens with the answer."""


class _Sections(Struct, frozen=True, forbid_unknown_fields=True):
    items: dict[str, Item]
    metrics: dict[str, Metric]
    judgements: dict[str, Judgement]
    topics: dict[str, Topic]


_NAME = re.compile(r"\b[a-z_][a-z_\d]*\b(?!\()")


class Glossary:
    def __init__(self, site_file: Path | None = None) -> None:
        data = read_toml(Path(__file__).with_name("glossary.toml"))
        if site_file and site_file.exists():
            for section, entries in read_toml(site_file).items():
                data[section] = data.get(section, {}) | entries if isinstance(entries, dict) else entries
        try:
            sections = msgspec.convert(data, _Sections)
            self.items, self.metrics, self.judgements = sections.items, sections.metrics, sections.judgements
            self._check()
        except (ValueError, re.error) as error:
            raise PinciteError(f"{site_file}: {error}") from error
        groups = (self.judgements, sections.topics, self.items, self.metrics)
        self._by_terms: dict[tuple[str, ...], tuple[str, Entry]] = {
            terms(name): (key, entry) for group in groups for key, entry in group.items() for name in entry.names
        }

    @cached_property
    def figure_entries(self) -> list[tuple[str, Entry, list[tuple[str, ...]]]]:
        """Each item, metric and judgement, with its key and the terms of its names."""
        entries: dict[str, Entry] = {**self.items, **self.metrics, **self.judgements}
        return [(key, entry, [terms(name) for name in entry.names]) for key, entry in entries.items() if entry.names]

    def _check(self) -> None:
        for key, item in self.items.items():
            for pattern in (*item.rows, item.parts, item.net_of):
                re.compile(pattern)
            list(self._items_of(item.otherwise, (key,)))
        for key, entry in (*self.metrics.items(), *self.judgements.items()):
            list(self._items_of(entry.formula, (key,)))  # type: ignore[attr-defined]

    def named(self, phrase: str) -> tuple[str, Entry] | None:
        """The entry that a whole phrase names."""
        return self._by_terms.get(terms(phrase))

    def scan(self, stems: tuple[str, ...]) -> Iterator[tuple[int, int, Entry | None]]:
        """Cut a run of terms into the longest known phrases and the single terms between them."""
        start = 0
        while start < len(stems):
            ends = range(min(len(stems), start + 7), start, -1)
            end = next((end for end in ends if stems[start:end] in self._by_terms), None)
            yield start, end or start + 1, self._by_terms[stems[start:end]][1] if end else None
            start = end or start + 1

    def statements_of(self, entry: Entry) -> list[Statement]:
        """Where the figures behind an entry are printed."""
        if isinstance(entry, Metric | Judgement):
            return list(dict.fromkeys(item.statement for item in self._items_of(entry.formula, ()) if item.statement))
        return [entry.statement] if isinstance(entry, Item) and entry.statement else []

    def _items_of(self, formula: str, inside: tuple[str, ...]) -> Iterator[Item]:
        for name in _NAME.findall(formula):
            if name in inside:
                raise ValueError(f"the formula of {name} depends on itself")
            if name in self.items:
                yield self.items[name]
            elif name in self.metrics:
                yield from self._items_of(self.metrics[name].formula, (*inside, name))
            else:
                raise ValueError(f"the formula {formula!r} uses {name}, which is neither an item nor a metric")
