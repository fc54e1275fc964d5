"""The lines that one question's formulas may draw on."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from pincite.answering.question.figures import Asked
from pincite.domain.library import Document, LineHit, LineSearch, Passage
from pincite.domain.periods import Period
from pincite.figures.derived import derived
from pincite.figures.labels import label_terms
from pincite.figures.lines import Line, Operand, lines_of
from pincite.figures.metrics import statements_of
from pincite.figures.worked import Cited, Worked
from pincite.retrieval.glossary import Glossary
from pincite.retrieval.names import entities
from pincite.retrieval.terms import terms

_MOST_ENTRIES = 5
_LEAST_OF_A_NAME = 0.55


class Earlier(NamedTuple):
    """A turn of the thread that was read as being about figures."""

    form: str
    result: Operand
    operands: tuple[Operand, ...]
    sureness: float = 1.0


def earlier_turn(form: str, worked: Worked, operands: Sequence[Operand], sureness: float = 1.0) -> Earlier:
    """Its result can be used like a figure."""
    last = max(operands, key=lambda operand: operand.period.order)
    is_a_figure = isinstance(worked, Cited) or worked == last.worked
    result = last if is_a_figure else Operand(worked, last.line, last.figure, last.printed, "", last.terms, last.near)
    return Earlier(form, result, tuple(operands), sureness)


class Pool:
    def __init__(
        self,
        asked: Asked,
        documents: Mapping[Document, float],
        sought: Mapping[str, float],
        found: LineSearch,
        earlier: Sequence[Earlier] = (),
        read: Callable[[Document, Passage, str, bool], dict[int, Line]] = lines_of,
    ) -> None:
        """`documents` has how well each fits the question. `earlier` has the latest turn first."""
        self.asked, self.sought, self.earlier, self.counts = asked, sought, earlier, found.counts
        self.spellings, self._read = found.spellings, read
        self._tables: dict[tuple[str, int, int], dict[int, Line]] = {}
        self.documents = {document.name: document for document in documents}
        self.fits = {document.name: fit for document, fit in documents.items()}
        self.parties = {d.name: at for at, group in enumerate(entities(documents)) for d in group}
        self.lines = {line: hit.score for hit in found.hits if (line := self._table(hit).get(hit.index))}
        """Each with its score by words alone."""
        for operand in (operand for turn in earlier[:3] for operand in turn.operands):
            self.lines.setdefault(operand.line, 0.0)
        self.named: dict[Line, float] = {}
        """The rows and metrics that the glossary knows, each with how much of its name the question has."""
        self.entry_words: dict[Line, frozenset[str]] = {}
        """For those that it names exactly, the words that do so."""
        self._statements: dict[str, list[Line]] = defaultdict(list)
        for hit in found.statements:
            self._statements[hit.document] += self._table(hit).values()
        self._relatives: dict[Operand, list[Operand]] = {}
        self._moved: dict[tuple[Operand, Period], Operand | None] = {}

    def add_entries(self, glossary: Glossary) -> None:
        sought = self.sought
        words = terms(self.asked.question.topic)
        own = {id(entry): frozenset(words[start:end]) for start, end, entry in glossary.scan(words) if entry}
        shares, exactly = {}, {key: own[id(entry)] for key, entry, _ in glossary.figure_entries if id(entry) in own}
        for key, _, names in glossary.figure_entries:
            exact = 1 + len(exactly[key]) / 10 if key in exactly else 0
            near = (name for name in names if not sought.keys().isdisjoint(name))
            shares[key] = exact or max((sum(sought.get(t, 0) for t in n) / (len(n) + 0.3) for n in near), default=0)
        best = sorted((key for key in shares if shares[key] >= _LEAST_OF_A_NAME), key=lambda key: -shares[key])
        for name, lines in self._statements.items():
            statements = statements_of(tuple(lines), glossary)
            for key in best[: _MOST_ENTRIES if self.fits[name] > 0.7 else 2]:
                for line in statements.rows.get(key) or filter(None, [statements.line(key)]):
                    self.named.setdefault(line, shares[key])
                    self.lines.setdefault(line, 0.0)
                    self.entry_words |= {line: exactly[key]} if key in exactly else {}

    def party(self, operand: Operand) -> int:
        return self.parties.get(operand.line.document.name, -1)

    def relatives(self, operand: Operand) -> list[Operand]:
        """The same thing for any period, the nearest source first."""
        if operand not in self._relatives:
            line, figure = operand.line, operand.figure
            if line.entry:
                found = [o for other in [line, *self.lines] if other.entry == line.entry for o in other.operands]
            elif figure.in_table:
                tables = [line.table, *(o.table for o in self._by_terms[line.terms] if o.table is not line.table)]
                namesakes = self._by_terms[line.terms]
                is_unique = len(line.terms) > 1 and len({row.document.name for row in namesakes}) == len(namesakes)
                found = [
                    other
                    for row in [line, *(row for table in tables for row in table if row.terms == line.terms)]
                    for other in row.operands
                    if other.terms == operand.terms and (row is line or _are_alike(operand, other, is_unique))
                ]
            else:
                stated = (o for other in self.lines if other is not line and not other.name for o in other.operands)
                found = [o for o in line.operands if o.figure.column == figure.column]
                found += [other for other in stated if other.terms == operand.terms and other.terms]
            self._relatives[operand] = [
                other
                for other in dict.fromkeys([operand, *found])
                if other.figure.kind == figure.kind and self._are_of_one_party(operand, other)
            ]
        return self._relatives[operand]

    def at(self, operand: Operand, period: Period) -> Operand | None:
        if (operand, period) not in self._moved:
            family = self.relatives(operand)
            best = max(family, key=lambda other: other.fit(period))
            self._moved[operand, period] = best if best.fit(period) else derived(period, family)
        return self._moved[operand, period]

    def before(self, operand: Operand) -> Operand | None:
        """The same thing a year earlier, or else in the period before."""
        period = operand.period
        earlier = [o for o in self.relatives(operand) if o.period.year and o.period.order[:2] < period.order[:2]]
        like = [o for o in earlier if o.period.order[1] == period.order[1] and o.period.months == period.months]
        return max(like or earlier, key=lambda other: other.period.order[:2], default=None)

    def _are_of_one_party(self, first: Operand, second: Operand) -> bool:
        is_anonymous = not (first.line.document.card.parties and second.line.document.card.parties)
        return is_anonymous or self.party(first) == self.party(second)

    @cached_property
    def _by_terms(self) -> dict[frozenset[str], list[Line]]:
        found = defaultdict(list)
        for line in self.lines:
            if line.name and not line.entry:
                found[line.terms].append(line)
        return found

    def _table(self, hit: LineHit) -> dict[int, Line]:
        if (key := (hit.document, hit.passage.page, hit.passage.position)) not in self._tables:
            self._tables[key] = self._read(self.documents[hit.document], hit.passage, hit.context, hit.is_primary)
        return self._tables[key]


def _are_alike(first: Operand, second: Operand, is_unique: bool) -> bool:
    """Rows of one label hold the same thing if they stand under the same headings, or no document has two of them."""
    one, other = first.figure, second.figure
    if first.line.table is second.line.table:
        return first.line.around == second.line.around and first.period != second.period
    if first.line.entity != second.line.entity or one.statement != other.statement or one.basis != other.basis:
        return False
    if one.statement or is_unique:
        return one.parents[-1:] == other.parents[-1:]
    shared = len(first.line.around & second.line.around) / (len(first.line.around | second.line.around) or 1)
    is_a_report = one.document.card.kind.endswith("report")
    return (
        one.parents == other.parents and label_terms(one.title) == label_terms(other.title) and shared >= 0.8
        if is_a_report
        else bool(first.line.terms | first.terms or shared)
    )
