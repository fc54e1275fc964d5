"""Turn a phrase into a need or a formula, by the question's own definitions and then the glossary."""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from pincite.answering.formula import Call, Expression, Name, Need, call, either, map_needs, parse_formula
from pincite.domain.periods import Period
from pincite.retrieval.glossary import Entry, Glossary, Item, Metric
from pincite.retrieval.terms import STOPWORDS, stems, words

# Words around the name of a figure that do not change which figure it is.
NEUTRAL_WORDS = frozenset(
    """actual amount annual approximately balance bring brought calculate calculated carried carry company
    compute consolidated current-year end ended figure find fiscal full generate generated give held
    hold incur incurred just last latest level list look made make most number out overall period please
    post posted pull quantity recent recorded report reported roughly show spend spent tell unadjusted
    up value worth year years yearly big large earn earned like come came""".split()
)
NEUTRAL = frozenset(stems(sorted(NEUTRAL_WORDS)))
_EDGE_WORDS = STOPWORDS | {"s", "end", "year", "fiscal", "period", "tell", "show", "give", "please", "calculate"}


def trimmed(phrase: str) -> str:
    """Without the small words that removing a company or period leaves at its ends."""
    parts = phrase.strip(" ?.,:;!").split()
    while parts and parts[0].lower().strip(",'’").removesuffix("'s").removesuffix("’s") in _EDGE_WORDS:
        parts.pop(0)
    while parts and parts[-1].lower().strip(",?") in _EDGE_WORDS:
        parts.pop()
    return " ".join(parts).strip(" ,")


def spellings(phrase: str) -> Iterator[str]:
    """The phrase, then ever barer forms of it."""
    without_asides = re.sub(r"\([^()]*\)|\[[^\[\]]*\]", " ", phrase)
    for form in (phrase, without_asides):
        kept = [word for word in words(form) if word not in NEUTRAL_WORDS]
        yield form
        yield " ".join(kept)
        yield " ".join(word for word in kept if word not in ("total", "pay", "paid", "ratio"))


def look_up(phrase: str, glossary: Glossary) -> tuple[str, Entry] | None:
    named = (glossary.named(form) for form in spellings(phrase))
    return next((found for found in named if found and isinstance(found[1], Item | Metric)), None)


def earlier(need: Need, years: int = 1) -> Need:
    period = need.period
    if period.year is None:
        return replace(need, back=need.back + years)
    return replace(need, period=replace(period, year=period.year - years, day=None))


def expand(formula: str, period: Period, glossary: Glossary) -> Expression:
    """A glossary formula in terms of line items. A percentage comes out times 100."""

    def visit(node: Expression) -> Expression:
        if isinstance(node, Name):
            if node.key in glossary.items:
                return Need(glossary.items[node.key].names[0], period, item=node.key)
            return metric_formula(glossary.metrics[node.key], period, glossary)
        if not isinstance(node, Call):
            return node
        arguments = tuple(map(visit, node.arguments))
        if node.name == "prev":
            return map_needs(arguments[0], earlier)
        if node.name == "mean":
            return call("avg", map_needs(arguments[0], earlier), arguments[0])
        return Call(node.name, arguments)

    return visit(parse_formula(formula))


def metric_formula(metric: Metric, period: Period, glossary: Glossary) -> Expression:
    formula = expand(metric.formula, period, glossary)
    return as_percent(formula) if metric.unit == "%" else formula


def as_percent(ratio: Expression) -> Expression:
    if isinstance(ratio, Call) and ratio.name == "/":
        return call("percent", *ratio.arguments)
    return call("percent", ratio, parse_formula("1"))


def named_figure(phrase: str, period: Period, glossary: Glossary, *, from_statements: bool) -> Expression | None:
    """With statements at hand a metric is computed, since printed ones are often a segment's or adjusted."""
    found = look_up(phrase, glossary)
    if found is None:
        return None
    key, entry = found
    if not isinstance(entry, Metric):
        return Need(entry.names[0] if from_statements else phrase, period, item=key)
    formula = metric_formula(entry, period, glossary)
    return formula if from_statements else either(Need(phrase, period), formula)
