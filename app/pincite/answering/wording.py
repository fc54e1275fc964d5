"""Read arithmetic written in English: "the change in X from 2018 to 2019", "X as a share of Y", "A less B"."""

import re
from collections.abc import Callable, Iterator, Sequence
from decimal import Decimal

from msgspec.structs import replace

from pincite.answering.formula import Call, Expression, Need, Number, call, either, map_needs, needs_of
from pincite.answering.vocabulary import NEUTRAL, as_percent, earlier, look_up, named_figure, spellings, trimmed
from pincite.domain.periods import Period
from pincite.retrieval.glossary import Glossary
from pincite.retrieval.question import periods_in, without_source
from pincite.retrieval.terms import terms

Periods = tuple[Period, ...]

_RUN = re.compile(
    r"(?:\b(?:from|between|in|for|of|at|during|as|over|on|the|both|fiscal|years?|end(?:ed|ing)?)[ -])*"
    r"⟨\d+⟩(?: ?(?:, and|,|and|to|-|–|through|versus|vs\.?|from|(?:as )?compared (?:to|with)) ?(?:the |in )?⟨\d+⟩)*"
    r"(?: year[ -]end)?",
    re.I,
)
_GROUP = re.compile(r"⟦(\d+)⟧")
_MOVEMENT = (
    r"(?:change[ds]?|increased?|decreased?|growth|grow|grew|rise|fall|drop|decline[ds]?"
    r"|go(?:ne)? up|went up|movement|variance|difference)"
)
_UP_OR_DOWN = re.compile(r"increase ?(?:/|or)? ?\(?decrease\)?|\(?decrease\)? ?(?:/|or) ?increase", re.I)
_PERCENT = r"(?:percent(?:age)?|%)"
_YEARLY = r"(?:(?:year[ -]o(?:ver|n)[ -]year|yoy|annual|net|absolute|total|overall|dollar) )*"
_TRAILING_YEARLY = re.compile(
    r",? (?:year[ -]o(?:ver|n)[ -]year|yoy|(?:from|over|on) the (?:prior|previous) year)\W*$", re.I
)
_CHANGE = (
    re.compile(
        rf"{_YEARLY}(?P<percent>{_PERCENT} )?{_YEARLY}(?P<word>{_MOVEMENT})(?: rate)? (?:in|of|for) (?P<of>.+)", re.I
    ),
    re.compile(
        rf"(?P<percent>(?:by )?(?:what )?{_PERCENT} (?:did|has"
        rf"|have) )?(?P<of>.+?) {_YEARLY}(?:{_PERCENT} )?(?P<word>{_MOVEMENT})(?: rate)?(?: by)?",
        re.I,
    ),
)
_YEAR_SPAN = r"(?:(?P<years>\d|two|three|four|five)[ -]years? )?"
_AVERAGE = re.compile(
    rf"{_YEAR_SPAN}(?:average|mean|avg)(?: annual)?(?: (?:value|amount))?(?: (?:of|for))? (?P<of>.+)", re.I
)
_CAGR = re.compile(
    rf"{_YEAR_SPAN}(?P<before>.*?)\b(?:cagr|compound(?:ed)? annual growth rate)(?: \(cagr\))?(?P<after>.*)", re.I
)
_SUM = re.compile(
    r"(?P<word>sum|total|combined|cumulative|aggregate)(?: (?:amount|value|sum))?(?: of)? (?P<of>.+)", re.I
)
_SHARE_WORD = rf"(?P<word>{_PERCENT}|proportion|ratio|share|fraction|portion)"
_AS_SHARE = re.compile(rf"(?P<part>.+?),? (?:expressed )?as an? {_SHARE_WORD} of (?P<whole>.+)", re.I)
_SHARE_OF = re.compile(rf"{_SHARE_WORD}(?: \w+)?? (?:of|between) (?P<rest>.+)", re.I)
_PART_THEN_WHOLE = re.compile(r" (?:to|over|among|out of|against|relative to|compared to|within|in|from|and) ", re.I)
_WHOLE_THEN_PART = re.compile(
    r" (?:(?:is|are|was|were) (?:\w+ (?:of|by|to|from|on|for) )?|(?:comes?|came) from |(?:represented"
    r"|made up) (?:by|of) "
    r"|occurred |went (?:to|on) |does |did )",
    re.I,
)
_DIFFERENCE = re.compile(
    r"(?:net )?(?P<word>difference|change|gap)(?: (?:in|of) (?P<of>.+?))? (?:between|from) (?P<pair>.+)", re.I
)
_MARGIN = re.compile(r"(?P<of>.+?) (?:% )?margin(?: %)?", re.I)
_OPERATORS = (
    {" + ": "+", " plus ": "+", " - ": "-", " − ": "-", " minus ": "-", " less ": "-"},
    {"*": "*", "×": "*", " times ": "*", " multiplied by ": "*", "/": "/", " divided by ": "/"},
)
_SMALL_NUMBERS = {"two": 2, "three": 3, "four": 4, "five": 5}
_MOST_YEARS, _DEEPEST, _MOST_SPLITS = 30, 8, 3


class SeveralPeriodsError(Exception):
    """The wording names several periods and nothing to do with them."""


class Wording:
    def __init__(self, glossary: Glossary, definitions: Sequence[tuple[str, str]], *, from_statements: bool) -> None:
        self._glossary = glossary
        self._from_statements = from_statements
        self._groups: list[tuple[Periods, bool]] = []
        self._definitions = {key: (name, body) for name, body in definitions for key in self._keys(name)}
        self.unused_definitions = {name for name, _ in definitions}
        self._depth = 0

    def _keys(self, name: str) -> list[tuple[str, ...] | str]:
        """What a name is known by: its spellings, its bracketed short form, and its glossary entry."""
        forms = [*spellings(name), *re.findall(r"\(([^() ]+)\)", name)]
        entry = look_up(name, self._glossary)
        return [*filter(None, map(terms, forms)), *(entry[:1] if entry else ())]

    def formula(self, text: str, periods: Periods = ()) -> Expression:
        return self._read(self._marked(text), periods)

    def split_periods(self, text: str) -> tuple[str, Periods]:
        """The text without its periods, and those periods in order, with ranges filled in."""
        marked = self._marked(text)
        return _unmarked(marked), self._periods(marked, (), fill=True)

    def period_runs(self, text: str) -> int:
        return len(_GROUP.findall(self._marked(text)))

    def _marked(self, text: str) -> str:
        """Fold each run of periods, with its prepositions, into one token that no operator can split."""
        text = _UP_OR_DOWN.sub("change", _TRAILING_YEARLY.sub("", without_source(text)))
        found = periods_in(text)
        for index, mention in reversed(list(enumerate(found))):
            text = f"{text[: mention.start]}⟨{index}⟩{text[mention.end :]}"

        def fold(run: re.Match[str]) -> str:
            periods = tuple(found[int(index)].period for index in re.findall(r"⟨(\d+)⟩", run[0]))
            is_range = bool(re.search(r"between|⟩ ?(?:to|-|–|through)", run[0], re.I))
            self._groups.append((periods, is_range))
            # In "the share of 2022 revenue" the "of" belongs to the share.
            return "of " * run[0].lower().startswith("of ") + f"⟦{len(self._groups) - 1}⟧"

        return _RUN.sub(fold, text)

    def _periods(self, text: str, default: Periods, *, fill: bool = False) -> Periods:
        periods: list[Period] = []
        for group, is_range in (self._groups[int(index)] for index in _GROUP.findall(text)):
            years = [period.year for period in group if period.year and not period.quarter and not period.month]
            if fill and is_range and len(years) == 2 and abs(years[0] - years[1]) <= _MOST_YEARS:
                group = tuple(Period(year) for year in range(min(years), max(years) + 1))
            periods += group
        return tuple(sorted(set(periods), key=lambda period: period.order)) or default

    def _read(self, text: str, inherited: Periods) -> Expression:
        text = _unwrapped(text.strip(" ?.,"))
        if re.fullmatch(r"\d+(?:\.\d+)?", text):
            return Number(Decimal(text))
        self._depth += 1
        try:
            periods, phrase = self._periods(text, inherited), trimmed(_unmarked(text))
            if named := self._named(phrase, periods):
                return named
            readings = list(self._readings(text, phrase, periods)) if self._depth < _DEEPEST else []
            if len(periods) > 1:
                if not readings:
                    raise SeveralPeriodsError
                return either(*readings)
            # "Average invested capital" may be the label of a row.
            literal = Need(phrase, periods[0] if periods else Period(), exact=bool(readings))
            is_known = readings and all(need.item for need in needs_of(readings[0], all_readings=True))
            return readings[0] if is_known and self._from_statements else either(literal, *readings)
        finally:
            self._depth -= 1

    def _named(self, phrase: str, periods: Periods) -> Expression | None:
        if _operator_split(re.sub(r"\([^()]*\)", "", phrase)) or len(periods) > 1:
            return None
        defined = next((self._definitions[key] for key in self._keys(phrase) if key in self._definitions), None)
        if defined and self._depth < _DEEPEST:
            name, body = defined
            self.unused_definitions.discard(name)
            formula = self.formula(body, periods)
            return as_percent(formula) if "margin" in phrase.lower() and _is_ratio(formula) else formula
        period = periods[0] if periods else Period()
        return named_figure(phrase, period, self._glossary, from_statements=self._from_statements)

    def _readings(self, text: str, phrase: str, periods: Periods) -> Iterator[Expression]:
        rules = (
            self._symbols,
            self._difference,
            self._growth_rate,
            self._change,
            self._average,
            self._share,
            self._sum,
        )
        for rule in (*rules, self._margin):
            try:
                if readings := list(rule(text, phrase, periods)):
                    yield from readings
                    return
            except SeveralPeriodsError:
                continue

    def _at(self, phrase: str, period: Period | None) -> Expression:
        return self._read(phrase, (period,) if period else ())

    def _before_and_after(self, phrase: str, periods: Periods, years: int = 1) -> tuple[Expression, Expression]:
        after = self._at(phrase, periods[-1] if periods else None)
        if len(periods) > 1:
            return self._at(phrase, periods[0]), after
        return map_needs(after, lambda need: earlier(need, years)), after

    def _symbols(self, text: str, _phrase: str, periods: Periods) -> Iterator[Expression]:
        if not (split := _operator_split(text)):
            return
        name, left, right = split
        # In "the change in gains/losses from 2018 to 2019" the sign is part of a label, not the outermost operator.
        is_outermost = len(periods) < 2 or self._depth > 1 or (_GROUP.search(left) and _GROUP.search(right))
        if is_outermost and _has_content(left) and _has_content(right):
            yield call(name, self._read(left, periods[-1:]), self._read(right, periods[-1:]))

    def _change(self, _text: str, phrase: str, periods: Periods) -> Iterator[Expression]:
        found = next(filter(None, (pattern.fullmatch(phrase) for pattern in _CHANGE)), None)
        bare = re.fullmatch(r"(?:net )?difference between (?P<of>.+)", phrase, re.I) if len(periods) == 2 else None
        if bare:
            yield call("-", *reversed(self._before_and_after(bare["of"], periods)))
        if not found or len(periods) > 2 or not _has_content(found["of"]):
            return
        before, after = self._before_and_after(found["of"], periods)
        word, outside = found["word"].lower(), phrase.replace(found["of"], "")
        if re.search(_PERCENT, outside, re.I) or word in ("growth", "grow", "grew"):
            yield call("growth", before, after)
        elif word.startswith(("decreas", "drop", "fall", "declin")):
            yield call("-", before, after)
        else:
            yield call("-", after, before)

    def _difference(self, text: str, phrase: str, periods: Periods) -> Iterator[Expression]:
        """Between two things rather than two periods."""
        found = _DIFFERENCE.fullmatch(trimmed(text) if len(periods) > 1 else phrase)
        listed = re.fullmatch(r"difference (?:in|of) (?P<pair>.+ and .+)", phrase, re.I) if len(periods) < 2 else None
        if not (found := found or listed):
            return
        shared = found.groupdict().get("of") or ""
        for left, right in _splits(found["pair"], re.compile(r" (?:and|to) (?:that of )?", re.I)):
            if len(periods) < 2 or (_GROUP.search(left) and _GROUP.search(right)):
                first, second = (self._read(f"{side} {shared}", periods) for side in (left, right))
                is_change = found.groupdict().get("word", "").lower() == "change"
                yield call("-", second, first) if is_change else call("abs", call("-", first, second))

    def _growth_rate(self, _text: str, phrase: str, periods: Periods) -> Iterator[Expression]:
        if found := _CAGR.fullmatch(phrase):
            years = (periods[-1].year or 0) - (periods[0].year or 0) if len(periods) > 1 else _count(found["years"])
            if years:
                subject = f"{found['before']} {found['after']}"
                yield call("cagr", *self._before_and_after(subject, periods, years), Number(Decimal(years)))

    def _average(self, text: str, phrase: str, periods: Periods) -> Iterator[Expression]:
        if not (found := _AVERAGE.fullmatch(phrase)):
            return
        periods = self._periods(text, periods, fill=True)
        if len(periods) > 1:
            yield Call("avg", tuple(self._at(found["of"], period) for period in periods))
            return
        latest = self._at(found["of"], periods[0] if periods else None)
        if isinstance(latest, Need) and not periods and not found["years"]:
            yield call("avg", replace(latest, every_period=True))
            return
        backs = reversed(range(_count(found["years"]) or 2))
        yield Call("avg", tuple(map_needs(latest, _years_back(back)) for back in backs))

    def _share(self, text: str, _phrase: str, periods: Periods) -> Iterator[Expression]:
        opening = trimmed(re.sub(r"^(?:\W*⟦\d+⟧)+", "", trimmed(text)))
        if found := _AS_SHARE.fullmatch(opening):
            pairs = [(re.sub(rf"^{_PERCENT} of ", "", found["part"], flags=re.I), found["whole"])]
        elif found := _SHARE_OF.fullmatch(opening):
            pairs = [(part, whole) for whole, part in _splits(found["rest"], _WHOLE_THEN_PART, periods_count=True)]
            pairs += _splits(found["rest"], _PART_THEN_WHOLE)
        elif found := re.fullmatch(r"(?P<part>.+?)[ -]to[ -](?P<whole>.+?) (?P<word>ratio)(?: ?⟦\d+⟧)?", opening, re.I):
            pairs = [(found["part"], found["whole"])]
        else:
            return
        name = "percent" if re.fullmatch(rf"{_PERCENT}|share|portion", found["word"], re.I) else "/"
        for part, whole in pairs[:_MOST_SPLITS]:
            part = part if _has_content(part) else f"{_unmarked(whole)} {part}"
            yield call(name, self._read(part, periods), self._read(whole, periods))

    def _sum(self, text: str, phrase: str, periods: Periods) -> Iterator[Expression]:
        if not (found := _SUM.fullmatch(phrase)):
            return
        periods = self._periods(text, periods, fill=True)
        if len(periods) > 1:
            # "Total revenue in 2018 and 2019" names a row and asks for both years; the answer lists the operands.
            yield Call(
                "sum", tuple(self._at(phrase if found["word"].lower() == "total" else found["of"], p) for p in periods)
            )
            return
        for left, right in _splits(found["of"], re.compile(r",? and ", re.I)):
            yield Call("sum", tuple(self._read(part, periods) for part in [*left.split(", "), right]))
        if found["word"].lower() == "sum":
            yield self._read("total " + re.sub(r"^all ", "", found["of"]), periods)

    def _margin(self, _text: str, phrase: str, periods: Periods) -> Iterator[Expression]:
        if found := _MARGIN.fullmatch(re.sub(r" ?\([^()]*\)", "", phrase)):
            part = self._read(found["of"], periods)
            # "Segment operating margin" has the segment's revenue under it, not the company's.
            if all(need.item for need in needs_of(part)):
                yield call("percent", part, self._read("revenue", periods))


def _years_back(years: int) -> Callable[[Need], Need]:
    return lambda need: earlier(need, years) if years else need


def _count(written: str | None) -> int:
    return 0 if not written else int(written) if written.isdigit() else _SMALL_NUMBERS[written.lower()]


def _unmarked(text: str) -> str:
    return " ".join(_GROUP.sub(" ", text).split())


def _has_content(text: str) -> bool:
    return not NEUTRAL.issuperset(terms(_unmarked(text)))


def _is_ratio(formula: Expression) -> bool:
    return isinstance(formula, Call) and formula.name == "/"


def _unwrapped(text: str) -> str:
    while text.startswith("(") and text.endswith(")") and all(depth > 0 for depth in _depths(text)[:-1]):
        text = text[1:-1].strip()
    return text


def _depths(text: str) -> list[int]:
    depths, depth = [], 0
    for character in text:
        depth += (character == "(") - (character == ")")
        depths.append(depth)
    return depths


def _operator_split(text: str) -> tuple[str, str, str] | None:
    """At the last operator of the lowest precedence outside brackets."""
    depths = _depths(text)
    for level in _OPERATORS:
        places = [
            (found.start(), found.end(), name)
            for spelling, name in level.items()
            for found in re.finditer(re.escape(spelling), text, re.I)
            if depths[found.start()] == 0 and found.start() > 0
        ]
        if places:
            start, end, name = max(places)
            return name, text[:start], text[end:]
    return None


def _splits(text: str, joint: re.Pattern[str], *, periods_count: bool = False) -> list[tuple[str, str]]:
    pairs = [(text[: found.start()], text[found.end() :]) for found in joint.finditer(text)]
    whole = [(a, b) for a, b in pairs if _has_content(a) and (_has_content(b) or (periods_count and _GROUP.search(b)))]
    return whole[:_MOST_SPLITS]
