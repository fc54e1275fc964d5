"""Answer a question whose plan needs figures."""

import re
from decimal import Decimal

from msgspec.structs import replace

from pincite.answering.extremes import compare
from pincite.answering.findings import Finding
from pincite.answering.formula import Call, Expression, Need, map_needs, needs_of
from pincite.answering.inquiry import STATEMENT_NAMES, Inquiry
from pincite.answering.plans import Plan
from pincite.answering.resolving import Resolver
from pincite.answering.stopping import Standing, stop
from pincite.answering.verdicts import Verdict
from pincite.answering.vocabulary import NEUTRAL, metric_formula, named_figure
from pincite.answering.working import Worked
from pincite.domain.answers import Citation
from pincite.domain.periods import Period
from pincite.retrieval.glossary import Item, Metric
from pincite.retrieval.ranking import FILLER
from pincite.retrieval.terms import stems, terms

_ASKS_IF_IT_APPLIES = re.compile(r"\bnot\b.{0,30}\b(?:useful|relevant|meaningful|applicable|appropriate)\b", re.I)
_ZERO_IF_ABSENT = re.compile(r"\bif\b.*\b(?:not|no|none)\b.*\b(?:state|say|answer|use|put|report) (?:0|zero)\b", re.I)
_LENDER_ROW = re.compile(r"net interest income|(?:provisions? for|total) (?:credit|loan) losses|noninterest", re.I)
# What a question may say about the arithmetic itself, beyond naming its figures.
_ARITHMETIC = frozenset(
    stems(
        """add altogether average bigger change climb combined compare difference divided drop excess fall fast
        faster fraction gap go grew grow growth higher increase decrease less lower more multiple per
        percent percentage portion proportion rate ratio relative rise share slice smaller sold sell sum
        times together total versus vs went""".split()
    )
)


def answer_with_figures(inquiry: Inquiry, plan: Plan) -> Finding:
    inquiry.run.open = [str(need) for need in plan.needs]
    if plan.kind == "extreme":
        return _extreme(inquiry, plan)
    resolver = Resolver(inquiry)
    if finding := _solve(inquiry, plan, resolver):
        return finding
    if finding := _does_not_apply(inquiry, plan, resolver) or _zero_if_absent(inquiry, plan, resolver):
        return finding
    if (
        inquiry.deep
        and (replanned := _model_plan(inquiry, plan))
        and (finding := _solve(inquiry, replanned, Resolver(inquiry)))
    ):
        finding.assumptions.append("The model chose the formula.")
        return finding
    _, reason = stop(Standing(1, resolver.barren_rounds, moves_left=False)) or ("", "")
    finding = Finding("insufficient", gaps=list(dict.fromkeys(resolver.gaps.values())), stop_reason=reason)
    finding.settled = inquiry.deep and bool(resolver.not_reported) and not plan.is_look_up
    for operand in resolver.found:
        finding.cite(operand.figure.citation())
    return finding


def metric_does_not_apply(inquiry: Inquiry, plan: Plan) -> Finding | None:
    """For a question in words about a metric, such as why it moved."""
    if not isinstance(plan.entry, Metric) or not _ASKS_IF_IT_APPLIES.search(inquiry.question.text):
        return None
    resolver = Resolver(inquiry)
    period = max(inquiry.question.periods, key=lambda period: period.order, default=Period())
    resolver.resolve(metric_formula(plan.entry, period, inquiry.run.glossary))
    return _does_not_apply(inquiry, plan, resolver)


def _solve(inquiry: Inquiry, plan: Plan, resolver: Resolver) -> Finding | None:
    worked: list[Worked] = []
    for _, formula in reversed(plan.formulas):
        one = resolver.resolve(formula)
        if one is not None:
            worked.insert(0, one)
        elif not (plan.claim == "steady" and len(worked) > 1):
            return None
    if not plan.is_look_up:
        inquiry.run.move("answer", "calculate", "Every figure is found; work out the result.", counts=False)
    finding = Verdict(inquiry.question, plan, worked).finding()
    inquiry.run.open = []
    return finding


def _extreme(inquiry: Inquiry, plan: Plan) -> Finding:
    compared = compare(inquiry, plan)
    if inquiry.deep:
        hits = inquiry.search(
            f"{plan.subject} {' '.join(map(str, inquiry.question.periods))}",
            "Look more widely for a table of the alternatives.",
            inquiry.sources.fits,
            limit=20,
        )
        if inquiry.all_tools and hits:
            pages = [hit.page for hit in hits if hit.document == hits[0].document and hit.page]
            inquiry.read(hits[0].document, list(dict.fromkeys(pages))[:6], "Read the tables on the best pages.")
        compared = compare(inquiry, plan)
    if compared is None:
        return Finding("insufficient", gaps=["No table that lists the alternatives with this measure was found."])
    inquiry.run.move("answer", "calculate", "Compare the alternatives.", counts=False)
    return Verdict(inquiry.question, *compared).finding()


def _does_not_apply(inquiry: Inquiry, plan: Plan, resolver: Resolver) -> Finding | None:
    """A lender reports no cost of sales, operating income or current assets, and ratios of them mean nothing."""
    if not resolver.not_reported or not plan.entry or not _ASKS_IF_IT_APPLIES.search(inquiry.question.text):
        return None
    need, row = resolver.not_reported[-1]
    if inquiry.all_tools:
        inquiry.read_statement(row.document.name, "income", "the kind of business")
    rows = (f for f in inquiry.desk.figures if f.document == row.document and f.statement == "income")
    if not (sign := next((figure for figure in rows if _LENDER_ROW.search(figure.row)), None)):
        return None
    finding = Finding("answered")
    finding.text = (
        f"{plan.entry.names[0].capitalize()} is not a meaningful measure here: the company does not report"
        f" {need.phrase} in its {STATEMENT_NAMES[row.statement]}. It reports as a lender, with lines such as"
        f" “{sign.row}”. {finding.cite(sign.citation())}"
    )
    return finding


def _zero_if_absent(inquiry: Inquiry, plan: Plan, resolver: Resolver) -> Finding | None:
    """Only when the question itself says to take a missing line as zero."""
    if not plan.is_look_up or not resolver.not_reported or not _ZERO_IF_ABSENT.search(inquiry.question.text):
        return None
    need, row = resolver.not_reported[-1]
    finding = Finding("answered", value=Decimal(0), computed={Decimal(0)})
    mark = finding.cite(Citation(row.document.name, row.page))
    finding.text = f"0. The {STATEMENT_NAMES[row.statement]} has no line for {need.phrase}. {mark}"
    return finding


def _model_plan(inquiry: Inquiry, plan: Plan) -> Plan | None:
    """When the rules see no arithmetic, the model writes the formula. It may drop nothing that was asked."""
    question, glossary = inquiry.question, inquiry.run.glossary
    asked = terms(question.topic)
    if not plan.is_look_up or all(need.item for need in plan.needs) or not _ARITHMETIC & set(asked):
        return None
    inquiry.run.move(
        "plan", "model", "The wording gave no figures that exist; ask the model for a formula.", counts=False
    )
    formula = inquiry.model.plan(question.core)
    if not isinstance(formula, Call):
        return None
    names = {term for mention in question.mentions for term in terms(mention.name)}

    def grounded(need: Need) -> Expression:
        phrase = " ".join(word for word in need.phrase.split() if not (terms(word) and names.issuperset(terms(word))))
        period = need.period if question.periods else Period()
        named = named_figure(phrase, period, glossary, from_statements=inquiry.sources.has_statements)
        return named or replace(need, phrase=phrase, period=period)

    formula = map_needs(formula, grounded)
    needs = list(needs_of(formula))
    used = {term for need in needs for term in terms(need.phrase)}
    for start, end, entry in glossary.scan(asked):
        if isinstance(entry, Item) and any(glossary.items.get(need.item) is entry for need in needs):
            used |= set(asked[start:end])
    years = {period.year for period in question.periods}
    if (
        set(asked) - used - _ARITHMETIC - NEUTRAL - FILLER
        or years - {need.period.year for need in needs}
        or len(set(needs)) < 2
    ):
        return None
    return Plan("figure", plan.subject, (("", formula),))
