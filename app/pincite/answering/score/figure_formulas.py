"""What the trees are told of each formula over the likeliest figures."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from pincite.answering.evidence.pool import Pool
from pincite.answering.readings.formula_candidates import FORMS, INNERS, Candidate, Term
from pincite.answering.score.figure_lines import Table, columns_of
from pincite.answering.score.figure_matching import Array
from pincite.answering.score.figure_operands import OperandWeighing
from pincite.answering.score.figure_reader import Classes
from pincite.domain.periods import Period
from pincite.figures.lines import Operand
from pincite.figures.worked import Amount, Applied, approximate

_MOST_DESCRIBED = 12
_RIVALS = 10
_AS_BEFORE = 0.1
_EITHER_WAY = 0.5
_OF_A_SIDE = """line fit back result same_line position year_position baseline is_total in_table own_kind is_deduction
    sign asked_rank age is_metric used role_before turn_shift column_is_total column_is_change label_meant""".split()
_OF_THE_BEST = """line_gap detail_in_line label_asked label_extra phrase loose_label loose_label_behind exact_all
    doc_fit party_gap agreeing is_primary named recalled entity_chance kind_chance place_chance near_extra near_meant
    parents_extra is_dated scale_known absent absent_names has_own_word read read_behind namesakes pages digits
    in_statement_named is_denied is_given is_made fit_before last_label label_in_thread""".split()
_OF_A_RELATION = "size_gap one_line one_column year_gap is_later row_gap column_gap is_its_base order_chance".split()
_OF_A_FORM = """form inner form_chance inner_chance form_gap labelled_form labelled_inner test_chance constant_chance
    named_chance dated_chance labelled_none sign_chance signs is_percent source terms amounts_left given size
    is_repeated is_as_before""".split()


def rough_odds(candidate: Candidate, weighing: OperandWeighing, chances: Mapping[Operand, float]) -> float:
    """By the earlier stages alone."""
    operands, classes = candidate.operands, weighing.classes
    form, inner = _chances(candidate, classes)
    likelihood = (
        (form + _AS_BEFORE * _is_as_before(candidate, weighing.pool))
        * inner
        * classes["test"].get(candidate.wording, 1)
    )
    mean = sum(math.log(chances.get(operand, 0) + 0.01) for operand in operands) / len(operands)
    return 0.7 * math.log(likelihood + 1e-3) + mean


def _chances(candidate: Candidate, classes: Classes) -> tuple[float, float]:
    """Of its form and of its inner form. A metric has done the division that the question seems to ask for."""
    form, inner = classes["form"][candidate.form], classes["inner"][candidate.inner]
    if not candidate.operands[0].line.entry or candidate.inner != "plain":
        return form, inner
    if candidate.form == "value":
        return form + sum(classes["form"][name] for name in ("pct", "ratio", "days")), 1.0
    return form, inner + classes["inner"]["each_ratio"]


def _is_as_before(candidate: Candidate, pool: Pool) -> bool:
    return bool(pool.earlier) and pool.earlier[0].form == candidate.form


def formula_table(
    weighing: OperandWeighing, chances: Mapping[Operand, float], candidates: Sequence[Candidate]
) -> Table:
    pool, matching, classes = weighing.pool, weighing.matching, weighing.classes
    rivals = sorted(chances, key=lambda operand: -chances[operand])[:_RIVALS]
    operands = list(dict.fromkeys([*rivals, *(operand for candidate in candidates for operand in candidate.operands)]))
    places = {operand: at for at, operand in enumerate(operands)}
    table, explained, everywhere = weighing.table(operands)
    # A short formula repeats its first operand, so that all are as long.
    used = [[places[operand] for operand in candidate.operands[:_MOST_DESCRIBED]] for candidate in candidates]
    sizes = np.array(list(map(len, used)))
    grid = np.array([own + own[:1] * (sizes.max() - len(own)) for own in used])
    is_used, own_chances = np.arange(sizes.max()) < sizes[:, None], np.array([chances.get(o, 0) for o in operands])

    def mean(values: Array) -> Array:
        return np.asarray((values[grid] * is_used).sum(1) / sizes)

    def distinct(keys: Sequence[object]) -> Array:
        codes = np.sort(np.array([keys.index(key) for key in keys])[grid], axis=1)
        return np.asarray(1 + (np.diff(codes, axis=1) > 0).sum(1))

    def left(periods: Sequence[Period]) -> Array:
        fits = np.array([[o.fit(period) > 0 for period in periods] for o in operands], np.bool_)
        return np.asarray((~fits.reshape(len(operands), len(periods))[grid].any(1)).sum(1))

    values = np.array([abs(operand.value) for operand in operands])
    is_same, told = values[:, None] == values, explained[grid].max(1)
    own = table.columns(grid[np.arange(len(grid)), own_chances[grid].argmax(1)], _OF_THE_BEST) | {
        "operands": sizes,
        "least_chance": own_chances[grid].min(1),
        "mean_chance": mean(own_chances),
        "most_chance": own_chances[grid].max(1),
        "least_of_value": (is_same @ own_chances)[grid].min(1),
        "left_out": (~is_same[grid].any(1) * own_chances).max(1),
        "all_left_out": ~is_same[grid].any(1) @ own_chances,
        "least_line": table["line"][grid].min(1),
        "least_meant": table["label_meant"][grid].min(1),
        "most_detail_in_line": table["detail_in_line"][grid].max(1),
        "least_fit": table["fit"][grid].min(1),
        "periods_left": left(pool.asked.periods),
        "span_left": left(pool.asked.span),
        "covered": matching.covered(everywhere[grid].max(1)),
        "explained": matching.covered(told),
        "missed": matching.worst_missed(everywhere[grid].max(1)),
        "explained_by_rivals": np.maximum(0, (explained * own_chances[:, None] ** 0.3).max(0) - told) @ matching.needs,
        "explained_elsewhere": np.maximum(0, weighing.best_explained - everywhere[grid].max(1)) @ matching.needs,
        # What the lines add to the best of them shows whether they were all asked for.
        "added": told @ matching.needs - (explained @ matching.needs)[grid].max(1),
        "totals": mean(table["is_total"]),
        "negatives": mean(table["sign"] < 0),
        "lines": distinct([operand.line for operand in operands]),
        "labels": distinct([operand.line.terms for operand in operands]),
        "tables": distinct([id(operand.line.table) for operand in operands]),
        "years": distinct([operand.year for operand in operands]),
        "columns": distinct([operand.terms for operand in operands]),
        "kinds": distinct([operand.figure.kind for operand in operands]),
        "scales": distinct([operand.figure.scale for operand in operands]),
        "entities": distinct((table["own_entity"] > 0).tolist()),
        "repeats": sizes - distinct(values.tolist()),
        "parties_left": len(pool.asked.question.mentions) - distinct(list(map(pool.party, operands))),
        "rough": np.array([rough_odds(candidate, weighing, chances) for candidate in candidates]),
    }
    for prefix, side in (("a_", 0), ("b_", -1)):
        terms = [candidate.terms[side] for candidate in candidates]
        rows = np.array([places[term.operands[0]] if term.operands else -1 for term in terms])
        own |= table.columns(rows, _OF_A_SIDE, prefix) | {f"{prefix}chance": np.where(rows < 0, -1, own_chances[rows])}
        own[f"{prefix}column_position"] = table["column_position"][rows]
    for name in ("position", "column_position", "year_position"):
        a, b = own[f"a_{name}"], own[f"b_{name}"]
        own[f"{name}_first"] = (b - a) * (np.minimum(a, b) >= 0)
    # The question is classed again without the words that each formula's labels account for.
    labelled = [
        frozenset(w for w, is_in in zip(matching.words, row, strict=True) if is_in) for row in (told > 0.6).tolist()
    ]
    again = {words: weighing.reader.classes(pool.asked.turns, words) for words in set(labelled)}
    described = [
        (*_form(c, pool, classes, again[x]), *_relation(c, again[x])) for c, x in zip(candidates, labelled, strict=True)
    ]
    own |= columns_of(described, [*_OF_A_FORM, *_OF_A_RELATION])
    named_first = np.where(own["position_first"], own["position_first"], own["column_position_first"])
    for name, first in (("named_chance", named_first), ("dated_chance", own["year_position_first"])):
        own[name] = np.where(first > 0, own[name], np.where(first < 0, 1 - own[name], _EITHER_WAY))
    orders = [own["named_chance"], own["dated_chance"], np.where(own["is_later"], own["order_chance"], _EITHER_WAY)]
    own["way_round"] = np.log(np.maximum(orders, 0.01) / _EITHER_WAY).sum(0)
    own["rough_labelled"] = (
        own["way_round"] / 2 + own["rough"] + np.log((own["labelled_form"] + 1e-3) / (own["form_chance"] + 1e-3))
    )
    is_of_a_form = own["form"][:, None] == own["form"]
    for name in ("rough", "rough_labelled", "explained", "covered", "mean_chance"):
        own[f"{name}_behind"] = own[name].max() - own[name]
        own[f"{name}_in_form"] = np.where(is_of_a_form, own[name], -99).max(1) - own[name]
    return Table(len(candidates), {**own, **weighing.of_question})


def _form(candidate: Candidate, pool: Pool, classes: Classes, labelled: Classes) -> tuple[float, ...]:
    form, first, amounts = candidate.form, candidate.parts[0], pool.asked.amounts
    value, given = approximate(first), [term.worked for term in candidate.terms if not term.operands]
    constants = [str(a.value) for a in given if isinstance(a, Amount) and a not in amounts]
    is_percent = getattr(first, "name", "") in ("percent", "growth", "fall", "cagr")
    return (
        FORMS.index(form),
        INNERS.index(candidate.inner),
        *(chances := _chances(candidate, classes)),
        chances[0] - max(classes["form"].values()),
        *_chances(candidate, labelled),
        labelled["test"].get(candidate.wording, -1),
        labelled["constant"].get("".join(constants), 0),
        labelled["named"]["first"],
        labelled["dated"]["first"],
        labelled["form"]["none"],
        labelled["sign"]["negative" if value < 0 else "positive"],
        candidate.signs,
        is_percent or (form not in ("ratio", "mul") and candidate.operands[0].figure.kind == "percent"),
        candidate.source,
        len(candidate.terms),
        len(amounts) - sum(amount in amounts for amount in given),
        _given(given[0], candidate, pool, classes) if given and isinstance(given[0], Amount) else -1,
        math.copysign(math.log10(abs(value) + 1), value),
        any(value == turn.result.value for turn in pool.earlier),
        _is_as_before(candidate, pool),
    )


def _given(given: Amount, candidate: Candidate, pool: Pool, classes: Classes) -> float:
    """A constant has its chance. A number of the question has more, the nearer it is in size to the figure."""
    if given == candidate.operands[0].line.bound and given not in pool.asked.amounts:
        return 3
    if given not in pool.asked.amounts:
        return classes["constant"].get(str(given.value), 0)
    other = next(term.worked for term in candidate.terms if term.operands)
    sizes = (abs(approximate(other, scaled=bool(given.scale))), abs(approximate(given)))
    return 1 + min(sizes) / (max(sizes) or 1)


def _relation(candidate: Candidate, classes: Classes) -> tuple[float, ...]:
    if len(candidate.terms) < 2:
        return (0,) * len(_OF_A_RELATION)
    first, second = candidate.terms[0], candidate.terms[-1]
    a, b = (math.log10(abs(approximate(term.worked)) + 1e-3) for term in (first, second))
    if not first.operands or not second.operands:
        return a - b, *(0,) * (len(_OF_A_RELATION) - 1)
    one, other = first.operands[0], second.operands[0]
    bases = one.worked.arguments if isinstance(one.worked, Applied) else ()
    return (
        a - b,
        one.line is other.line,
        one.figure.column == other.figure.column,
        one.year - other.year,
        ("earlier", "same", "later").index(order := order_of(first, second)) - 1,
        one.figure.position[1] - other.figure.position[1] if one.line.table is other.line.table else 99,
        one.figure.position[2] - other.figure.position[2],
        (other.worked == bases[-1]) + 2 * (other.worked == bases[0]) if bases else 0,
        classes["order"][order],
    )


def order_of(first: Term, second: Term) -> str:
    one, other = (term.operands[0].period.order[:2] for term in (first, second))
    return "same" if one == other or not (one[0] and other[0]) else "later" if one > other else "earlier"
