"""Decide what kind of answer a question wants, and which figures it needs."""

import re
from decimal import Decimal
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from pincite.answering.findings import Finding, UnsettledError
from pincite.answering.formula import Call, Expression, Need, call, map_needs, needs_of
from pincite.answering.vocabulary import NEUTRAL, as_percent, earlier, expand, look_up, metric_formula, trimmed
from pincite.answering.wording import SeveralPeriodsError, Wording
from pincite.domain.numbers import DIGITS, SCALES
from pincite.domain.periods import Period
from pincite.retrieval.choice import looks_ahead
from pincite.retrieval.glossary import Entry, Glossary, Judgement, Metric, Topic
from pincite.retrieval.question import Question
from pincite.retrieval.ranking import FILLER, asks_why
from pincite.retrieval.terms import terms

Kind = Literal["figure", "periods", "parties", "threshold", "extreme", "text"]
Claim = Literal["", "up", "down", "better", "worse", "changed", "steady", "above", "below"]

_YES_NO = re.compile(
    r"(?:^|, )(?:is|are|was|were|do|does|did|has|have|had|can|could|may|must|will|would|should)\b", re.I
)
_WH = re.compile(r"\b(?:what|which|who|whom|how|why|when|where)\b", re.I)
_NOT_A_FIGURE = re.compile(
    r"^(?:(?:in|on|by|under|for) )?(?:who|whom|when|where|which|how (?:long|do|can|often))\b|^describe", re.I
)
_ABOUT_THINGS = re.compile(
    r"\b(?:nature|purpose|agenda|name|address|describe|summari[sz]e|happen\w*)\b|^what are (?:the )?(?:major"
    r"|main|key|\w+ that)\b"
    r"|^what (?!percent|proportion|share|amount|fraction|portion|dividend)\w+ (?:does|do|did)\b",
    re.I,
)
_CALCULATE = re.compile(r"\b(?:calculate|compute|work out) ((?:\S+ ?){1,6})", re.I)
_CLAIMS: tuple[tuple[Claim, str], ...] = (
    ("better", r"improv\w*|better|strengthen\w*"),
    ("worse", r"worse\w*|deteriorat\w*|weaken\w*"),
    ("steady", r"consistent|stable|steady|constant|flat"),
    ("up", r"increas\w*|gr[eo]w\w*|ris(?:e|en|ing)|rose|higher|(?:go|gone|going|went) up|up|expand\w*"),
    ("down", r"decreas\w*|declin\w*|drop\w*|f[ae]ll\w*|lower|shr[aiu]nk\w*|reduc\w*|(?:go|gone|going|went) down|down"),
    ("changed", r"chang\w*|differ\w*|mov(?:e|ed)"),
)
_ANY_CLAIM = "|".join(pattern for _, pattern in _CLAIMS)
_TREND_FILLER = re.compile(
    rf"\b(?:{_ANY_CLAIM}|there|any|maintain\w*|keep|kept|remain\w*|stay\w*|profile|trend\w*|historically|been"
    r"|getting|compar\w*|versus|vs|than|over time|based"
    r"|data|or|year[ -]o(?:ver|n)[ -]year|yoy|prior|previous)\b|\([^()]{12,}\)",
    re.I,
)
_BOUND = re.compile(
    r"\b(?:(?P<above>above|over|exceed(?:s|ed)?|(?:more|greater|higher) than|at least)|below|under|(?:less"
    r"|lower) than)"
    rf" [$€£]?(?P<number>{DIGITS}) ?(?P<scale>{'|'.join(SCALES)})?%?|\b(?P<sign>positive|negative)\b",
    re.I,
)
_HEALTHY = re.compile(r"\b(?:healthy|adequate|sufficient|sound|comfortable|good|strong)\b", re.I)
MOST = r"highest|largest|biggest|greatest|most|best|top|fastest|strongest|higher|larger|bigger|more|better"
LEAST = r"lowest|smallest|least|worst|weakest|slowest|lower|smaller|less|worse|drag(?:ged)? down"
_EXTREME = re.compile(
    rf"\bwhich\b.*(?<! at) (?:{MOST}|{LEAST})\b(?! recent| line| than)|\bwhat\b.*\bthe (?:{MOST}"
    rf"|{LEAST})\b(?! recent| line| of)",
    re.I,
)
_COMPARING = re.compile(
    rf"\b(?:{MOST}|{LEAST}|compar\w*|versus|vs|than|or|which|who|company|difference|between)\b", re.I
)
_AMONG = re.compile(r"\b(?:among|between|out of|of) (?P<choices>[^?]+?,? (?:and|or) [^,?]+), which\b", re.I)
_STEADY_PERIODS = 3


class Plan(Struct, frozen=True):
    kind: Kind
    subject: str = ""
    formulas: tuple[tuple[str, Expression], ...] = ()
    """Each with its label: a period, a company or a choice."""
    claim: Claim = ""
    bound: Decimal | None = None
    yes_no: bool = False
    entry: Entry | None = None
    assumption: str = ""

    @property
    def needs(self) -> list[Need]:
        return list(dict.fromkeys(need for _, formula in self.formulas for need in needs_of(formula)))

    @property
    def is_look_up(self) -> bool:
        return self.kind == "figure" and isinstance(self.formulas[0][1], Need)


def is_yes_no(question: Question) -> bool:
    opening = _YES_NO.search(question.core)
    if question.core.endswith(("吗？", "吗?", "吗")) or "是否" in question.core:
        return True
    return bool(opening and not _WH.search(question.core[: opening.end()])) and not re.match(
        r"(?:can|could|would) you\b", question.core, re.I
    )


def make_plan(question: Question, glossary: Glossary, *, from_statements: bool) -> Plan:
    text = re.sub(
        r"^(?:can|could|would) you (?:please )?|\bin terms of [$€£]\w*|[⟦⟧⟨⟩]",
        "",
        question.anonymous.split("?")[0],
        flags=re.I,
    )
    wording = Wording(glossary, question.definitions, from_statements=from_statements)
    planner = _Planner(question, glossary, wording, text)
    try:
        plan = planner.plan()
    except SeveralPeriodsError:
        return Plan("text", yes_no=is_yes_no(question))
    # Falling back on the glossary's formula would answer a different question.
    if plan.formulas and question.definitions and len(wording.unused_definitions) == len(dict(question.definitions)):
        gap = f"The definition of {question.definitions[0][0]} could not be applied to what was asked."
        raise UnsettledError(Finding("insufficient", gaps=[gap], stop_reason="The question was not understood."))
    return plan


def metric_in(text: str, glossary: Glossary) -> Entry | None:
    entries = (entry for _, _, entry in glossary.scan(terms(text)))
    return next((entry for entry in entries if isinstance(entry, Metric)), None)


class _Planner:
    def __init__(self, question: Question, glossary: Glossary, wording: Wording, text: str) -> None:
        self._question, self._glossary, self._wording, self._text = question, glossary, wording, text
        self._bare, periods = wording.split_periods(text)
        self._periods = periods or tuple(sorted(set(question.periods), key=lambda period: period.order))[-1:]
        self._yes_no = is_yes_no(question)

    def plan(self) -> Plan:
        question = self._question
        as_text = Plan("text", yes_no=self._yes_no, entry=metric_in(self._bare, self._glossary))
        if asks_why(question) or (looks_ahead(question) and question.mentions):
            return as_text
        if len(question.mentions) > 1 and (compared := self._parties()):
            return compared
        if _EXTREME.search(self._bare) and not self._yes_no:
            return self._choices() or Plan("extreme", self._bare, claim=self._extreme_claim())
        if self._yes_no:
            return self._threshold() or self._trend() or as_text
        if re.search(r"\bcompare[ds]?\b|\btrend\b|^how (?:has|have|did)\b", self._bare, re.I) and (
            trend := self._trend()
        ):
            return trend
        if listing := self._listing():
            return listing
        if _NOT_A_FIGURE.search(self._bare) or NEUTRAL.issuperset(terms(self._bare)):
            return as_text
        if _ABOUT_THINGS.search(self._bare) and not self._is_named(self._bare):
            return as_text
        return self._figure()

    def _is_named(self, phrase: str) -> bool:
        return look_up(trimmed(phrase), self._glossary) is not None

    def _entry(self, phrase: str) -> Entry | None:
        found = look_up(trimmed(phrase), self._glossary)
        return found[1] if found else metric_in(phrase, self._glossary)

    def _figure(self) -> Plan:
        subject = trimmed(self._bare)
        # "How quickly does it collect? Calculate days sales outstanding." names in the second sentence what it wants.
        command = _CALCULATE.search(self._question.text.partition("?")[2])
        metric = metric_in(command[1], self._glossary) if command else None
        if metric and not any(need.item for need in needs_of(self._wording.formula(subject, self._periods[-1:]))):
            formula = self._wording.formula(metric.names[0], self._periods[-1:])
            return Plan("figure", metric.names[0], (("", formula),), entry=metric)
        try:
            formula = self._wording.formula(self._text, self._periods[-1:])
        except SeveralPeriodsError:
            if self._wording.period_runs(self._text) > 1:
                raise
            return self._by_period(subject, "")
        if self._question.percent or re.search(r"\bpercent", self._text[-20:], re.I):
            formula = _in_percent(formula)
        return Plan("figure", subject, (("", formula),), entry=self._entry(subject))

    def _by_period(self, subject: str, claim: Claim) -> Plan:
        if len(self._periods) > 1:
            formulas = [self._wording.formula(subject, (period,)) for period in self._periods]
        else:
            formulas = [self._wording.formula(subject, self._periods)]
            while len(formulas) < (_STEADY_PERIODS if claim == "steady" else 2):
                formulas.insert(0, map_needs(formulas[0], earlier))
        labelled = tuple(("", formula) for formula in formulas)
        return Plan("periods", subject, labelled, claim, yes_no=self._yes_no, entry=self._entry(subject))

    def _trend(self) -> Plan | None:
        claims = [claim for claim, pattern in _CLAIMS if re.search(rf"\b(?:{pattern})\b", self._bare, re.I)]
        subject = trimmed(" ".join(_TREND_FILLER.sub(" ", self._bare).split()))
        if NEUTRAL.issuperset(terms(subject)) or (self._yes_no and not claims):
            return None
        is_either_or = bool(re.search(rf"\b(?:{_ANY_CLAIM}) or (?:{_ANY_CLAIM})\b", self._bare, re.I))
        plan = self._by_period(subject, claims[0] if self._yes_no and not is_either_or else "")
        tolerance = re.search(rf"({DIGITS}) ?(?:%|percent|point)", self._bare) if plan.claim == "steady" else None
        return replace(plan, bound=Decimal(tolerance[1].replace(",", "")) if tolerance else None)

    def _threshold(self) -> Plan | None:
        period = self._periods[-1] if self._periods else Period()
        entry = self._glossary.judgement_in(self._bare) or metric_in(self._bare, self._glossary)
        if isinstance(entry, Judgement):
            named = self._glossary.metrics.get(entry.formula) or self._glossary.items.get(entry.formula)
            subject = entry.label or (named.names[0] if named else entry.formula)
            formula = expand(entry.formula, period, self._glossary)
            formula = as_percent(formula) if entry.unit == "%" else formula
            bound = Decimal(str(entry.threshold))
            rule = f"The glossary's rule of thumb: {entry.names[0]} means {subject} above {entry.threshold:g}."
            return Plan("threshold", subject, (("", formula),), "above", bound, True, named, rule)
        if isinstance(entry, Metric) and entry.healthy_from is not None and _HEALTHY.search(self._bare):
            formula, bound = metric_formula(entry, period, self._glossary), Decimal(str(entry.healthy_from))
            rule = f"The glossary's rule of thumb: a {entry.names[0]} above {entry.healthy_from:g} is healthy."
            return Plan("threshold", entry.names[0], (("", formula),), "above", bound, True, entry, rule)
        found = _BOUND.search(re.sub(r"\([^()]*\)", "", self._bare))
        if not found or re.search(r"\bany\b", self._bare, re.I):
            return None
        subject = trimmed(re.sub(r"\b(?:based|data)\b", "", self._bare.replace(found[0], " ")))
        claim: Claim = "above" if found["above"] or (found["sign"] or "").lower() == "positive" else "below"
        bound = Decimal((found["number"] or "0").replace(",", "")) * SCALES.get((found["scale"] or "").lower(), 1)
        formulas = (("", self._wording.formula(subject, self._periods[-1:])),)
        return Plan("threshold", subject, formulas, claim, bound, True, self._entry(subject))

    def _listing(self) -> Plan | None:
        """ "Which regions does it operate in?" is answered by the table that lists them."""
        found = terms(self._bare)
        concepts = [(found[start:end], entry) for start, end, entry in self._glossary.scan(found)]
        topic = next((entry for _, entry in concepts if isinstance(entry, Topic) and entry.tabulated), None)
        others = {term for own, entry in concepts if entry is not topic for term in own} - FILLER - NEUTRAL
        if topic is None or others - set(terms("operate sell active reportable")) or not self._question.mentions:
            return None
        return Plan("extreme", f"revenue by {topic.names[0]}")

    def _extreme_claim(self) -> Claim:
        found = re.search(rf"\b(?:(?P<most>{MOST})|{LEAST})\b", self._bare, re.I)
        if found is None:
            return ""
        # The biggest drop is the lowest change.
        is_about_falls = re.search(
            r"\b(?:drop|declin|decreas|f[ae]ll|shr[aiu]nk|reduc|loss\b)", re.sub(r"\(.*?\)", "", self._bare)
        )
        return "above" if bool(found["most"]) != bool(is_about_falls) else "below"

    def _parties(self) -> Plan | None:
        if not _COMPARING.search(self._bare) and not re.search(r"\b(?:and|combined|total)\b", self._bare, re.I):
            return None
        subject = trimmed(re.sub(r"\b(?:combined|together)\b|[,:]", " ", _COMPARING.sub(" ", self._bare), flags=re.I))
        if NEUTRAL.issuperset(terms(subject)):
            return None
        formula = self._wording.formula(subject, self._periods)
        formulas = tuple(
            (mention.name, map_needs(formula, lambda need, party=party: replace(need, party=party)))  # type: ignore[misc]
            for party, mention in enumerate(self._question.mentions)
        )
        if re.search(r"\b(?:combined|together)\b", self._bare, re.I):
            return Plan("figure", f"combined {subject}", (("", Call("sum", tuple(f for _, f in formulas))),))
        return Plan(
            "parties", subject, formulas, self._extreme_claim(), yes_no=self._yes_no, entry=self._entry(subject)
        )

    def _choices(self) -> Plan | None:
        """ "Among A, B and C, which had the most X?" """
        if not (found := _AMONG.search(self._bare)):
            return None
        choices = re.split(r",? (?:and|or) |, ", found["choices"])
        measure = re.sub(rf"\([^()]*\)|\b(?:{MOST}|{LEAST})\b", " ", self._bare[found.end() :], flags=re.I)
        formulas = []
        for choice in choices:
            phrases = [f"{trimmed(choice)} {trimmed(measure)}", f"{trimmed(choice).split()[0]} {trimmed(measure)}"]
            phrase = next((phrase for phrase in phrases if self._is_named(phrase)), phrases[0])
            entry = self._entry(phrase)
            formulas.append((entry.names[0] if entry else choice, self._wording.formula(phrase, self._periods[-1:])))
        return Plan("parties", "", tuple(formulas), self._extreme_claim())


def _in_percent(formula: Expression) -> Expression:
    """A change or ratio that was asked for in percent."""
    if not isinstance(formula, Call):
        return formula
    if formula.name in ("either", "avg"):
        return Call(formula.name, tuple(map(_in_percent, formula.arguments)))
    if formula.name == "-":
        after, before = formula.arguments
        is_change = {need.phrase for need in needs_of(after)} == {need.phrase for need in needs_of(before)}
        is_rate = isinstance(after, Call) and after.name == "percent"
        if is_change:
            return formula if is_rate else call("growth", before, after)
    return as_percent(formula) if formula.name in ("/", "-") else formula
