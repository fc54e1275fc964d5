"""Answer a part of a question whose plan needs figures."""

from msgspec.structs import replace

from pincite.answering.figures.compute import Applied, Cited, Worked, operands
from pincite.answering.figures.parts import are_parts
from pincite.answering.figures.phrasing import FigureWording
from pincite.answering.figures.rankings import RankingGoal
from pincite.answering.figures.resolve import Resolver
from pincite.answering.loop.investigation import Investigation
from pincite.answering.loop.run import pursue
from pincite.answering.plan.formula import Call
from pincite.answering.plan.types import Claim, Figures, Measure, Ranking
from pincite.answering.result.finding import Finding
from pincite.answering.result.stopping import declined
from pincite.domain.answers import Citation
from pincite.retrieval.glossary import Metric

_MISSES_IN_A_TABLE = 3


def answer_with_figures(
    investigation: Investigation, part: Figures | Claim | Ranking, cited: dict[str, Citation]
) -> Finding:
    run = investigation.run
    run.open = [str(need) for need in part.needs]
    if isinstance(part, Ranking) and part.among:
        return _among(investigation, part)
    resolver, found = Resolver(investigation, part.needs, cited), {}
    is_table = isinstance(part, Figures) and len(part.measures) > 1
    for tried, measure in enumerate(sorted(part.measures, key=lambda m: m.period.order, reverse=True), 1):
        if (worked := resolver.resolve(measure.formula)) is not None and any(operands(worked)):
            found[measure] = worked
        elif not is_table or tried - len(found) >= (_MISSES_IN_A_TABLE if found or measure.entry else 1):
            break
    solved = [(measure, found[measure]) for measure in part.measures if measure in found]
    is_enough = len(solved) == len(part.measures) or (
        isinstance(part, Claim) and part.test == "steady" and len(solved) > 1
    )
    if not is_enough:
        return _not_found(investigation, part, resolver, solved if is_table else [])
    if any(isinstance(worked, Applied) for worked in found.values()) or not isinstance(part, Figures):
        run.move("answer", "calculate", "Every figure is found; work out the result.", counts=False)
    wording = FigureWording(investigation.question, solved)
    if isinstance(part, Claim):
        finding = wording.claim(part)
    elif isinstance(part, Ranking):
        finding = wording.ranking(_labels(part.measures), highest=part.highest, measure_name=_shared_name(part))
    else:
        finding = (
            wording.figure() if not is_table else wording.table(part.measures, adds_up=_add_up(investigation, solved))
        )
    finding.assumptions += [*part.assumptions, *dict.fromkeys(filter(None, (_definition(*pair) for pair in solved)))]
    run.open = []
    return finding


def _add_up(investigation: Investigation, solved: list[tuple[Measure, Worked]]) -> bool:
    figures = [worked.figure for _, worked in solved if isinstance(worked, Cited)]
    return len(figures) == len(solved) and are_parts(figures, investigation.evidence.table_of(figures[0]))


def _definition(measure: Measure, worked: Worked) -> str:
    def uses_the_glossary(formula: object) -> bool:
        return isinstance(formula, Call) and (
            formula.name == "metric" or any(map(uses_the_glossary, formula.arguments))
        )

    entry = measure.entry
    is_computed = not all(operand.need.reported for operand in operands(worked))
    if not isinstance(entry, Metric) or not is_computed or not uses_the_glossary(measure.formula):
        return ""
    return f"{entry.names[0][0].upper()}{entry.names[0][1:]} is taken as {entry.formula.replace('_', ' ')}."


def _labels(measures: tuple[Measure, ...]) -> list[str]:
    """What tells the measures apart."""
    for labels in ([m.party for m in measures], [m.name for m in measures], [str(m.period) for m in measures]):
        if len(set(labels)) == len(measures):
            return labels
    return [f"{m.party} {m.dated_name}".strip() for m in measures]


def _shared_name(part: Ranking) -> str:
    names = {measure.name for measure in part.measures}
    return names.pop() if len(names) == 1 else "figure"


def _among(investigation: Investigation, part: Ranking) -> Finding:
    field, barren = pursue(investigation, RankingGoal(investigation, part))
    (measure,) = part.measures
    if field is None:
        gap = f"I looked for a table of {measure.dated_name} for each {part.among}, and found none."
        return declined(gap, barren_rounds=barren)
    investigation.run.move("answer", "calculate", "Compare the alternatives.", counts=False)
    labels = [label for label, _ in field.lineup.members]
    solved = [(replace(measure, name=label), worked) for label, worked in zip(labels, field.worked, strict=True)]
    caveat = "" if field.lineup.total else " of those in the table"
    finding = FigureWording(investigation.question, solved).ranking(
        labels, highest=part.highest, measure_name=measure.name, caveat=caveat
    )
    if caveat:
        finding.assumptions.append(f"The rows add up to no printed total, so they may not cover every {part.among}.")
    return finding


def _not_found(
    investigation: Investigation,
    part: Figures | Claim | Ranking,
    resolver: Resolver,
    solved: list[tuple[Measure, Worked]],
) -> Finding:
    finding = declined(*dict.fromkeys(resolver.gaps.values()), barren_rounds=resolver.barren_rounds)
    finding.choices = resolver.choices
    finding.background = [operand.figure.citation() for operand in resolver.found]
    finding.settled = bool(resolver.choices or resolver.found)
    if solved:
        finding.table = FigureWording(investigation.question, solved).table(part.measures).table
    return finding
