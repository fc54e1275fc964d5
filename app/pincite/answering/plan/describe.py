"""A plan in plain words, for `understood_as`."""

from pincite.answering.plan.types import TRENDS, Claim, Figures, Measure, Part, Ranking
from pincite.answering.result.numbers import money
from pincite.domain.text import listed

_RELATIONS = {">": "above", ">=": "at least", "<": "below", "<=": "at most", "=": "equal to"}
_TRENDS = {"rose": "rise", "fell": "fall", "improved": "improve", "worsened": "worsen", "changed": "change"}
_TEXT_KINDS = {
    "yes": "Yes or No, from the text",
    "fact": "A fact from the text",
    "list": "A list from the text",
    "why": "The reason given in the text",
    "explain": "An account from the text",
    "summary": "A summary",
    "clause": "The words of a clause",
    "every": "A question for every document",
}


def describe(part: Part, question: str) -> str:
    parties = list(dict.fromkeys(filter(None, (measure.party for measure in part.measures))))
    where = f" for {listed(parties)}" * bool(parties) + f", as reported for {part.as_of}" * bool(part.as_of)
    if isinstance(part, Figures):
        text = _measures(part.measures) + where
    elif isinstance(part, Claim):
        text = _claim(part, where)
    elif isinstance(part, Ranking):
        rank = "highest" if part.highest else "lowest"
        things = _measures(part.measures) + where
        text = f"The {part.among} with the {rank} {things}" if part.among else f"The {rank} of {things}"
    else:
        text = f"{_TEXT_KINDS[part.kind]}: {question}"
    return text[:1].upper() + text[1:]


def _measures(measures: tuple[Measure, ...]) -> str:
    names = list(dict.fromkeys(measure.name for measure in measures))
    periods = list(dict.fromkeys(str(measure.period) for measure in measures if measure.period))
    if len(periods) > 1 or (len(names) > 1 and periods):
        return f"{listed(names)} in {listed(periods)}"
    return listed(list(dict.fromkeys(measure.dated_name for measure in measures)))


def _claim(claim: Claim, where: str) -> str:
    first, last = claim.measures[0], claim.measures[-1]
    if claim.test in TRENDS:
        span = f" from {first.period} to {last.period}" if last.period else " in the latest year"
        return f"Did {last.name}{where} {'not ' * claim.negated}{_TRENDS.get(claim.test, 'stay steady')}{span}?"
    sides = [f"{m.dated_name}{f' for {m.party}' * bool(m.party)}" for m in (first, last)]
    other = money(claim.bound.value, claim.bound.scale or 1, "") if claim.bound else sides[1]
    return f"Is {sides[0]} {'not ' * claim.negated}{_RELATIONS[claim.test]} {other}?"
