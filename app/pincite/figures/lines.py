"""Rows and sentences, each with its figures and with the words by which the trained models know it."""

from collections import defaultdict
from dataclasses import dataclass, field
from functools import lru_cache

from pincite.domain.library import Document, Passage
from pincite.domain.periods import Period, years_in
from pincite.domain.text import first_words, last_words
from pincite.figures.cells import Figure, fiscal_period, period_fit, table_figures
from pincite.figures.labels import entity_of, is_a_deduction, label_terms
from pincite.figures.sentences import sentence_figures, sentence_of
from pincite.figures.worked import Amount, Cited, Worked, approximate
from pincite.retrieval.choice import REPORTS
from pincite.retrieval.figure_lines import line_terms, row_name, sentence_headings

_TITLE_WORDS = 16
_CONTEXT_WORDS = 12
_SENTENCE_WORDS = 60
_NEAR_BEFORE = 8
_NEAR_AFTER = 4


@dataclass(eq=False, slots=True)
class Line:
    """A row, a sentence, or a metric of the glossary."""

    document: Document
    name: str
    place: str
    """The title of its table, and the headings above it."""
    terms: frozenset[str]
    around: frozenset[str] = frozenset()
    """The terms of its parents, title and headings."""
    words: frozenset[str] = frozenset()
    """Its terms, and those of a length of time that it names, such as "within six months"."""
    parents: frozenset[str] = frozenset()
    title: frozenset[str] = frozenset()
    columns: frozenset[str] = frozenset()
    beside: frozenset[str] = frozenset()
    """The terms of all the rows of its table."""
    operands: "list[Operand]" = field(default_factory=list)
    table: "list[Line]" = field(default_factory=list)
    """Every line of its table, or of its paragraph."""
    is_total: bool = False
    is_primary: bool = False
    entity: int = 0
    entry: str = ""
    """The glossary's key for a metric."""
    bound: Amount | None = None
    """From where the glossary holds a metric to be healthy, or a judgement to be true."""
    is_better_lower: bool = False
    is_judgement: bool = False

    @property
    def text(self) -> str:
        return self.name or first_words(self.operands[0].figure.quote, _SENTENCE_WORDS)


@dataclass(eq=False, slots=True)
class Operand:
    """A figure, or a formula that stands for one."""

    worked: Worked
    line: Line
    figure: Figure
    """The first that it rests on."""
    printed: Period
    age: str = ""
    """ "current", "prior", "older" or "future", by its report's year. What is learnt by age holds for any report."""
    terms: frozenset[str] = frozenset()
    """Those of its column, without the period."""
    near: frozenset[str] = frozenset()
    """Those of its column, or of the few words on either side of it in a sentence."""
    value: float = field(init=False)
    period: Period = field(init=False)
    """By its company's fiscal year."""

    def __post_init__(self) -> None:
        self.value = approximate(self.worked)
        self.period = fiscal_period(self.printed, self.line.document.card)

    @property
    def year(self) -> int:
        """An undated figure is taken to be of its document's year."""
        return self.period.year or self.line.document.card.fiscal_year or 0

    def is_a_month_of(self, wanted: Period) -> bool:
        """Of a whole year, in a paper that gives its figures month by month."""
        own, is_a_year = self.printed, not (wanted.month or wanted.quarter) and wanted.months in (None, 12)
        is_monthly = own.month and not (own.day or own.months) and self.line.document.card.kind not in REPORTS
        return bool(is_a_year and is_monthly and self.figure.in_table) and own.year == wanted.year

    def fit(self, wanted: Period) -> float:
        is_flow = self.figure.statement in ("income", "cash_flow")
        return period_fit(wanted, self.printed, self.line.document.card, is_flow=is_flow)


@lru_cache(maxsize=4096)
def lines_of(document: Document, passage: Passage, context: str, is_primary: bool) -> dict[int, Line]:
    """By the place of each row or sentence."""
    lines = _rows(document, passage, context) if passage.table else _sentences(document, passage, context)
    table = list(lines.values())
    beside = frozenset[str]().union(*(line.terms for line in table))
    for line in table:
        line.table, line.is_primary, line.beside = table, is_primary, beside
    return lines


def _rows(document: Document, passage: Passage, context: str) -> dict[int, Line]:
    assert passage.table
    by_row: dict[int, list[Figure]] = defaultdict(list)
    for figure in table_figures(document, passage):
        by_row[figure.position[1]].append(figure)
    lines = {}
    for index, figures in by_row.items():
        first, row = figures[0], passage.table.rows[index]
        name, parents = row_name(row), " / ".join(first.parents[-2:])
        place = [last_words(first.title, _TITLE_WORDS), last_words(context, _CONTEXT_WORDS)]
        line = Line(document, name, " / ".join(filter(None, place)), label_terms(name))
        line.words = line.terms if years_in(name) else line.terms.union(line_terms(name))
        line.parents, line.title = label_terms(parents), label_terms(first.title) or label_terms(context)
        line.around = line.parents | line.title | label_terms(context)
        line.is_better_lower = is_a_deduction(name)
        line.is_total = row.is_total or not row.label or "total" in line.terms
        line.entity = entity_of(*first.parents[:1], first.title[:80], context)
        line.operands = [Operand(Cited(f), line, f, f.period, terms=label_terms(f.column)) for f in figures]
        for operand in line.operands:
            operand.age, column = _age(operand), operand.figure.column
            operand.near = operand.terms if operand.printed else operand.terms.union(line_terms(column))
        line.columns = frozenset[str]().union(*(operand.near for operand in line.operands))
        if not line.words and (first.period.month or first.period.quarter) and years_in(name):
            line.words = line.columns  # With months down the side, the columns name the things.
        lines[index] = line
    return lines


def _sentences(document: Document, passage: Passage, context: str) -> dict[int, Line]:
    lines: dict[int, Line] = {}
    headings = sentence_headings(passage)
    for figure in sentence_figures(document, passage):
        sentence, (start, end) = figure.quote, figure.span
        if (line := lines.get(sentence_of(figure))) is None:
            heading = headings[sentence_of(figure)] or context.rpartition(" / ")[2]
            around = label_terms(heading) | label_terms(context)
            line = Line(document, "", first_words(heading, _CONTEXT_WORDS), label_terms(sentence), around)
            lines[sentence_of(figure)] = line
            line.entity, line.words, line.title = entity_of(context), line.terms, label_terms(heading)
        operand = Operand(Cited(figure), line, figure, figure.period, terms=label_terms(figure.row))
        before, after = sentence[:start].split()[-_NEAR_BEFORE:], first_words(sentence[end:], _NEAR_AFTER)
        operand.age, operand.near = _age(operand), label_terms(" ".join([*before, after]))
        line.operands.append(operand)
    return lines


def _age(operand: Operand) -> str:
    year = operand.period.year
    latest = operand.line.document.card.fiscal_year or max(
        (o.period.year or 0 for o in operand.line.operands), default=0
    )
    if not year or not latest:
        return ""
    return {0: "current", 1: "prior"}.get(latest - year, "older" if year < latest else "future")
