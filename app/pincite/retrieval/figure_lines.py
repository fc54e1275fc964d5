"""Rank a document's rows, and its sentences that state figures. Statistics come from the pages given."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from difflib import get_close_matches
from functools import lru_cache

import numpy as np
from msgspec.structs import replace

from pincite.domain.documents import Page, Row
from pincite.domain.library import LineHit, LineSearch, Passage, TableEntry
from pincite.domain.periods import years_in
from pincite.domain.text import sentences
from pincite.retrieval.passages import split_page
from pincite.retrieval.statements import primary_pages
from pincite.retrieval.terms import terms

ROWS = 96
SENTENCES = 32
_STATES_A_FIGURE = re.compile(r"[$€£¥₹] ?\d|\d ?%|(?<![\d.,(])(?!(?:19|20)\d\d\b)\d[\d.,]*(?:[a-z]| [a-z]{3})")
_NON = re.compile(r"\bnon[- ]+")
_BRITISH_ENDING = re.compile(r"is(?<=\w{4}is)(?=ations?\b|e[ds]?\b|ing\b|able\b)")
_HEADING_WORDS = 14
# How much a term counts, by where it stands.
_UNDER_A_PARENT = 0.75
_IN_A_COLUMN = 0.6
_IN_THE_TITLE = 0.55
_IN_A_HEADING = 0.3
_SPELT_OTHERWISE = 0.7
_WORTH_RESPELLING = 0.45
_PRIMARY_BONUS = 0.12


@lru_cache(maxsize=16384)
def line_terms(text: str) -> tuple[str, ...]:
    """Like `terms`, but "non-current" is one word, "%" is a word, and British and American endings are alike."""
    text = text.lower().replace("%", " percent ").replace("percentage", "percent")
    return terms(_BRITISH_ENDING.sub("iz", _NON.sub("non", text)))


def passage_sentences(passage: Passage) -> list[str]:
    return [sentence for line in passage.text.splitlines() for sentence in sentences(line)]


def is_named_second(row: Row) -> bool:
    """A list of holdings prints the number held before the name."""
    is_a_count = "," in row.label and row.label.replace(",", "").isdigit()
    return is_a_count and bool(row.cells) and row.cells[0].number is None and row.cells[0].text[:1].isalpha()


def row_name(row: Row) -> str:
    """A row of figures with no label is the total of those above it."""
    if is_named_second(row):
        return row.cells[0].text
    return row.label or " ".join(["Total", *row.parents[-1:]])


def sentence_headings(passage: Passage) -> list[str]:
    """For each sentence, the nearest line of the passage that looks like a heading over it."""
    headings, latest = [], passage.heading
    for line in passage.text.splitlines():
        latest = line if _is_a_heading(line) else latest
        headings += [latest] * len(sentences(line))
    return headings


def passages_in_context(page: Page, size: int) -> Iterator[tuple[Passage, str]]:
    """Each passage, with the page's first headings and the last one above it."""
    opening = [block.text for block in page.blocks[:3] if block.kind in ("heading", "margin")]
    headings = [" ".join(heading.split()[:_HEADING_WORDS]) for heading in opening if len(terms(heading)) > 1]
    latest, above = "", Passage(0, 0, "")
    for passage in split_page(page, size):
        table, lead_in = passage.table, ""
        if table and not table.title and not above.table:
            lead_in = " ".join(above.text.split()[-2 * _HEADING_WORDS :])
        has_a_header = table and any(len(term) > 1 for term in terms(" ".join(table.columns)))
        if table and not has_a_header and above.table and len(table.columns) == len(above.table.columns):
            # It goes on under the header of the table above, in units of its own.
            columns = (" ".join(map(str, years_in(column))) or column for column in above.table.columns)
            passage = replace(passage, table=replace(table, columns=tuple(columns)))
        own = f"{table.title} {lead_in}" if table else passage.heading
        yield (
            passage,
            " / ".join([*(h for h in dict.fromkeys([*headings, latest]) if h not in own), lead_in]).strip(" /"),
        )
        latest, above = (
            latest if table else next(filter(_is_a_heading, passage.text.splitlines()[::-1]), latest),
            passage,
        )


def _is_a_heading(line: str) -> bool:
    """Many reports set their notes' headings in the type of the text."""
    return len(line.split()) < 10 and line[-1:].isalpha() and not line[:1].islower()


class LineIndex:
    def __init__(self, pages: Sequence[Page], size: int) -> None:
        tables = [TableEntry(p.number, t.title, len(t.rows), t.statement) for p in pages for t in p.tables]
        primary = {
            (page, kind) for kind in {t.statement for t in tables} - {""} for page in primary_pages(tables, kind)
        }
        self.passages = [pair for page in pages for pair in passages_in_context(page, size)]
        kinds = [(passage.page, passage.table.statement if passage.table else "") for passage, _ in self.passages]
        self.is_primary = np.array([kind in primary for kind in kinds], bool)
        postings: dict[str, list[tuple[int, float]]] = defaultdict(list)
        places: list[tuple[int, int, bool, bool]] = []
        for at, (passage, context) in enumerate(self.passages):
            for index, is_total, weights in _lines(passage, context):
                for term, weight in weights.items():
                    postings[term].append((len(places), weight))
                places.append((at, index, passage.table is not None, is_total))
        self._passage, self._index, self._is_row, self._is_total = np.array(places, int).reshape(-1, 4).T
        self._postings = {}
        self._label_mass = np.ones(len(places))
        for term, entries in postings.items():
            lines, field = np.array([line for line, _ in entries]), np.array([weight for _, weight in entries])
            rarity = math.log(1.5 + len(places) / (2 + float((field**2).sum())))
            self._postings[term] = lines, field, rarity
            self._label_mass[lines[field == 1]] += rarity
        self._by_initial: dict[str, list[str]] = defaultdict(list)
        for term in postings:
            self._by_initial[term[0]].append(term)
        self.spellings = lru_cache(1024)(self._spellings)

    def count(self, term: str) -> int:
        return len(self._postings[term][0]) if term in self._postings else 0

    def best(self, name: str, sought: Mapping[str, float], share: float) -> list[LineHit]:
        matched, of_label, mass = np.zeros(len(self._index)), np.zeros(len(self._index)), 1.0
        for term, weight in self._as_spelt_here(sought).items():
            lines, field, rarity = self._postings[term]
            matched[lines] += weight * rarity * field
            of_label[lines] += min(1.0, 1.5 * weight) * rarity * (field == 1)
            mass += weight**2 * rarity
        scores = matched / mass * (0.6 + 0.8 * of_label / self._label_mass)
        # What is asked about is often set against its table's total or its neighbours.
        best_of_table = np.zeros(len(self.passages))
        np.maximum.at(best_of_table, self._passage, scores)
        scores += best_of_table[self._passage] * self._is_row * (0.2 + 0.2 * self._is_total)
        scores *= 1 + 2 * _PRIMARY_BONUS * self.is_primary[self._passage]
        scores += _PRIMARY_BONUS * self.is_primary[self._passage] * (0.5 + self._is_total / 2)
        order = np.argsort(-scores, kind="stable")
        rows, stated = order[self._is_row[order] == 1], order[self._is_row[order] == 0]
        chosen = [*rows[: round(ROWS * share)], *stated[: math.ceil(SENTENCES * share)]]
        places = zip(*(array[chosen].tolist() for array in (self._passage, self._index, scores)), strict=True)
        return [self.hit(name, *place) for place in places]

    def hit(self, name: str, passage: int, index: int = 0, score: float = 0.0) -> LineHit:
        found, context = self.passages[passage]
        return LineHit(name, found, index, context, score, bool(self.is_primary[passage]))

    def _as_spelt_here(self, sought: Mapping[str, float]) -> dict[str, float]:
        found = {term: weight for term, weight in sought.items() if term in self._postings}
        for term, weight in sought.items():
            for other in self.spellings(term) if weight >= _WORTH_RESPELLING else ():
                found[other] = max(found.get(other, 0), _SPELT_OTHERWISE * weight)
        return found

    def _spellings(self, term: str) -> tuple[str, ...]:
        """A word that the document lacks may be cut short, misspelt, or spelt as in another country."""
        if len(term) < 3 or not term.isalpha() or self.count(term) > 2:
            return ()
        alike = [other for other in self._by_initial.get(term[0], []) if other != term]
        longer = sorted((other for other in alike if other.startswith(term[:6])), key=self.count, reverse=True)
        near = [other for other in alike if abs(len(other) - len(term)) < 2 and len(set(other) ^ set(term)) < 3]
        return *longer[:3], *get_close_matches(term, near, 2, 0.8)


@lru_cache(maxsize=24)
def line_index(pages: tuple[Page, ...], size: int) -> LineIndex:
    """Keyed by the pages as one user sees them, so that no other user's text can move a score."""
    return LineIndex(pages, size)


def search_lines(
    indexes: Mapping[str, LineIndex], sought: Mapping[str, float], shares: Mapping[str, float]
) -> LineSearch:
    hits = [hit for name, index in indexes.items() for hit in index.best(name, sought, shares[name])]
    statements = [
        index.hit(name, int(at)) for name, index in indexes.items() for at in np.flatnonzero(index.is_primary)
    ]
    counts = {name: {term: index.count(term) for term in sought} for name, index in indexes.items()}
    spellings = {
        term: tuple(other for index in indexes.values() for other in index.spellings(term))
        for term, weight in sought.items()
        if weight >= _WORTH_RESPELLING
    }
    return LineSearch(tuple(hits), tuple(statements), counts, spellings)


def _lines(passage: Passage, context: str) -> Iterator[tuple[int, bool, dict[str, float]]]:
    around = dict.fromkeys(line_terms(context), _IN_A_HEADING)
    if (table := passage.table) is None:
        headings = sentence_headings(passage)
        for index, sentence in enumerate(passage_sentences(passage)):
            if _STATES_A_FIGURE.search(sentence):
                heading = dict.fromkeys(line_terms(headings[index]), _IN_THE_TITLE)
                yield index, False, around | heading | dict.fromkeys(line_terms(sentence), 1.0)
        return
    around |= dict.fromkeys(line_terms(f"{table.title} {table.corner}"), _IN_THE_TITLE)
    around |= dict.fromkeys(line_terms(" ".join(table.columns)), _IN_A_COLUMN)
    for index, row in enumerate(table.rows):
        if any(cell.number is not None for cell in row.cells):
            own = line_terms(row_name(row))
            weights = around | dict.fromkeys(line_terms(" ".join(row.parents)), _UNDER_A_PARENT)
            weights |= dict.fromkeys(_initials(own), _UNDER_A_PARENT) | dict.fromkeys(own, 1.0)
            yield index, row.is_total or "total" in own or index == len(table.rows) - 1, weights


def _initials(label: Sequence[str]) -> list[str]:
    """People abbreviate a label, or a few words of it, by its first letters."""
    letters = "".join(term[0] for term in label[:8] if term.isalpha())
    return [letters[at : at + size] for size in (3, 4) for at in range(len(letters) - size + 1)]
