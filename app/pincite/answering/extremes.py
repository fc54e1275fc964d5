"""Answer "which segment had the highest ...": find the table that lists the alternatives, and compare in code."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from msgspec.structs import replace

from pincite.answering.figures import Figure
from pincite.answering.formula import Need
from pincite.answering.inquiry import Inquiry
from pincite.answering.matching import label_terms, period_score
from pincite.answering.plans import LEAST, MOST, Plan
from pincite.answering.vocabulary import NEUTRAL
from pincite.answering.working import Applied, Cited, Worked
from pincite.domain.periods import Period
from pincite.retrieval.glossary import Topic
from pincite.retrieval.question import without_source
from pincite.retrieval.ranking import Concept, make_query

_NOT_AN_ALTERNATIVE = re.compile(
    r"^$|\b(?:total|consolidated|worldwide|eliminations?|corporate|unallocated|intersegment|reconciling"
    r"|subtotal)\b|^(?:all )?other",
    re.I,
)
_ABOUT_GROWTH = re.compile(
    r"grow|grew|drop|f[ae]ll\b|increas|decreas|declin|perform|drag|chang|fastest|slowest|shr[iau]nk", re.I
)
_SHOWS_CHANGE = re.compile(r"change|growth|increase|decrease|comparable sales|organic", re.I)
_QUESTION_WORDS = re.compile(
    rf"\b(?:{MOST}|{LEAST}|perform\w*|experienc\w*|saw|proportion\w*|exclud\w*|impact|market|brought|if we"
    r"|contribut\w*)\b",
    re.I,
)
_LEAST_COVERAGE = 0.72


class Lineup(NamedTuple):
    """Figures that stand side by side in one table, and the words that say what they are."""

    members: list[tuple[str, Figure]]
    measure: str
    context: str


def compare(inquiry: Inquiry, plan: Plan) -> tuple[Plan, list[Worked]] | None:
    question = inquiry.question
    period = max(question.periods, key=lambda period: period.order, default=Period())
    topic = without_source(plan.subject)
    concepts = make_query(replace(question, topic=topic), inquiry.run.glossary).concepts
    asked = label_terms(_QUESTION_WORDS.sub(" ", topic)) - NEUTRAL
    concepts = tuple(
        concept for concept in concepts if asked & set(concept.own) and not _ABOUT_GROWTH.match(concept.own[0])
    )
    growth = bool(_ABOUT_GROWTH.search(topic))
    fits = inquiry.sources.for_period(0, period)
    figures = [figure for figure in inquiry.desk.figures if figure.in_table and fits.get(figure.document.name, 0) > 0.7]
    scored = []
    for lineup in _lineups(figures):
        figure = lineup.members[0][1]
        shows_change = bool(_SHOWS_CHANGE.search(lineup.measure))
        in_period = period_score(period, figure) if period.year else float(_is_latest(figure, figures))
        if (
            in_period
            and (growth or not shows_change)
            and (not question.statements or figure.statement in question.statements)
        ):
            fit = _coverage(concepts, lineup, inquiry.desk.page_terms(figure))
            is_share = (
                figure.kind == "percent" and not shows_change and not re.search(r"%|percent|margin|rate|share", topic)
            )
            if fit >= _LEAST_COVERAGE and not (growth and is_share):
                scored.append(
                    (
                        fit * fits[figure.document.name]
                        + 0.1 * shows_change
                        + 0.05 * (figure.kind == "percent")
                        - 0.1 * is_share,
                        lineup,
                        shows_change,
                    )
                )
    if not scored:
        return None
    _, lineup, shows_change = max(scored, key=lambda entry: entry[0])
    worked: list[Worked] = []
    for label, figure in lineup.members:
        cited = Cited(Need(label, period), figure)
        before = _a_year_before(figure, figures) if growth and not shows_change else None
        if growth and not shows_change and (before is None or before.number <= 0):
            return None
        worked.append(Applied("growth", (Cited(Need(label, before.fiscal), before), cited)) if before else cited)
    measure = lineup.measure + " (growth)" * (growth and not shows_change)
    formulas = tuple((label, Need(label)) for label, _ in lineup.members)
    return Plan("parties", measure, formulas, plan.claim), worked


def _lineups(figures: list[Figure]) -> Iterator[Lineup]:
    down: dict[object, list[Figure]] = defaultdict(list)
    across: dict[object, list[Figure]] = defaultdict(list)
    subtotals = _subtotal_rows(figures)
    for figure in figures:
        table = figure.document.name, figure.page, figure.position[0]
        across[table, figure.position[1], figure.period, figure.kind].append(figure)
        if (table, figure.position[1]) not in subtotals:
            down[table, figure.position[2], figure.parents[-1:], figure.kind].append(figure)
    for group in down.values():
        members = [(figure.row, figure) for figure in group if not _NOT_AN_ALTERNATIVE.search(figure.row)]
        if len({label for label, _ in members}) == len(members) > 1:
            first = group[0]
            yield Lineup(
                members, " ".join([*first.parents[-1:], first.column]), " ".join([*first.parents, first.title])
            )
    for group in across.values():
        members = [(f.column, f) for f in group if label_terms(f.column) and not _NOT_AN_ALTERNATIVE.search(f.column)]
        if len({label for label, _ in members}) == len(members) > 1 and not any(
            _SHOWS_CHANGE.search(f.column) for f in group
        ):
            yield Lineup(members, group[0].row, " ".join([*group[0].parents, group[0].title]))


def _subtotal_rows(figures: list[Figure]) -> set[tuple[object, int]]:
    """Rows that add up two or more just above them, whatever they are called."""
    columns: dict[object, list[Figure]] = defaultdict(list)
    for figure in figures:
        if figure.position[2] == 0:
            columns[figure.document.name, figure.page, figure.position[0]].append(figure)
    return {
        (table, figure.position[1])
        for table, column in columns.items()
        for end, figure in enumerate(column)
        if figure.number and any(sum(f.number for f in column[start:end]) == figure.number for start in range(end - 1))
    }


def _coverage(concepts: tuple[Concept, ...], lineup: Lineup, page: frozenset[str]) -> float:
    measure, context = label_terms(lineup.measure), label_terms(lineup.context)
    places = ((measure, 1.0), (measure | context, 0.85), (page, 0.45))
    credits = [
        next(
            (credit for found, credit in places if any(set(name) <= found for name in (concept.own, *concept.others))),
            0.0,
        )
        for concept in concepts
    ]
    # "Which region" is not answered by a table of segments on a page that also mentions regions.
    if any(
        isinstance(concept.entry, Topic) and credit < 0.85 for concept, credit in zip(concepts, credits, strict=True)
    ):
        return 0.0
    wanted = {term for concept in concepts for name in (concept.own, *concept.others) for term in name}
    unasked = len({term for term in measure - wanted - NEUTRAL if not _SHOWS_CHANGE.match(term)})
    return sum(credits) / max(1, len(credits)) - 0.03 * min(unasked, 4)


def _same_line(first: Figure, second: Figure) -> bool:
    same_table = (first.document, first.page, first.position[0]) == (second.document, second.page, second.position[0])
    return same_table and first.row == second.row and label_terms(first.column) == label_terms(second.column)


def _is_latest(figure: Figure, figures: list[Figure]) -> bool:
    return all(other.fiscal.order <= figure.fiscal.order for other in figures if _same_line(figure, other))


def _a_year_before(figure: Figure, figures: list[Figure]) -> Figure | None:
    fiscal = figure.fiscal
    wanted = (fiscal.year or 0) - 1, fiscal.quarter, fiscal.months
    earlier = (
        f for f in figures if _same_line(figure, f) and (f.fiscal.year, f.fiscal.quarter, f.fiscal.months) == wanted
    )
    return next((other for other in earlier if other.parents == figure.parents), None)
