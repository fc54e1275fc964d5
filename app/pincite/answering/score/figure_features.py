"""What the trees are told of each operand, and of each formula over the likeliest operands."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from itertools import pairwise

from pincite.answering.evidence.pool import Pool
from pincite.answering.readings.formula_candidates import FORMS, INNERS, Candidate, Term
from pincite.answering.score.figure_reader import Reader
from pincite.figures.labels import LIGHT, entity_of, is_a_deduction, label_terms
from pincite.figures.lines import Line, Operand
from pincite.figures.worked import Amount, Applied, approximate
from pincite.retrieval.choice import REPORTS
from pincite.retrieval.terms import terms

_BEST_LINES = 16
_MOST_OF_A_LINE = 14
_LIKELY = 20
_KINDS = ("amount", "percent", "per_share")
_ABSENT = -9.0
_OF_A_SIDE = """chance line detail fit back result same_line position year_position baseline is_total
    in_table kind is_deduction negative asked_rank age is_metric used turn_shift""".split()
_OF_THE_BEST = """line_gap detail_gap label_covered asked_covered words doc_fit party_gap agreeing is_primary
    named entity column_covered column_terms is_dated scale_known absent absent_names has_own_word line_rank
    label_sought rare_covered named_share words_left
    read read_gap by_words_gap in_statement_named is_denied""".split()
_AGAINST_THE_BEST = ("rare_in_label", "rare_covered", "label_sought", "label_pairs", "named")
Row = dict[str, float]


class Weighing:
    """One question's operands, as the linear models and their words describe them."""

    def __init__(self, pool: Pool, reader: Reader) -> None:
        self.pool, self._reader, asked = pool, reader, pool.asked
        self.classes = reader.classes(asked.text)
        self._read = dict(zip(pool.lines, reader.log_odds(asked.text, [line.text for line in pool.lines]), strict=True))
        self._best_read = max(self._read.values(), default=0.0)
        self._words = frozenset(asked.words) - LIGHT
        self._thread_words = self._words.union(*asked.earlier_words) - LIGHT
        self._pairs = set(pairwise(asked.words))
        self._best_by_words = max(pool.lines.values(), default=0) or 1.0
        self._years = [period.year for period in asked.periods if period.year]
        self.of_question = self._question_features()
        self._of_documents = {name: self._document_features(name) for name in pool.documents}
        self._rarities = {name: self._rarities_in(name) for name in pool.documents}
        self._namesakes = Counter(line.terms for line in pool.lines)
        self._odds: dict[Line, float] = {}
        self._details: dict[str, float] = {}
        self._of_lines: dict[Line, Row] = {}
        self.rows: dict[Operand, Row] = {}

    def line_rows(self) -> list[Row]:
        """A line is good or bad by its rivals, so some features are also given against the best of them."""
        rows = [self._line_features(line) for line in self.pool.lines]
        for name in _AGAINST_THE_BEST:
            best = max((row[name] for row in rows), default=0)
            for row in rows:
                row[f"{name}_behind"] = best - row[name]
        for rank, row in enumerate(sorted(rows, key=lambda row: -row["read"] - 4 * row["by_words_gap"] - row["named"])):
            row["rough_rank"] = -rank
        return rows

    def keep(self, log_odds: Sequence[float]) -> None:
        """Given the log-odds of each line, describe the figures of the best."""
        pool = self.pool
        self._odds = dict(zip(pool.lines, log_odds, strict=True))
        ranked = sorted(self._odds, key=lambda line: -self._odds[line])
        self._ranks = {line: rank for rank, line in enumerate(ranked)}
        self._of_each_party = {pool.parties.get(line.document.name): line for line in reversed(ranked)}
        self._best = max(log_odds, default=0.0)
        self.of_question["best_line"] = self._best
        recalled = [operand.line for turn in pool.earlier[:3] for operand in turn.operands]
        named = [line for line, share in pool.named.items() if share > 1]
        kept = [
            line
            for line in [*ranked[:_BEST_LINES], *self._of_each_party.values(), *recalled, *named]
            if line in self._odds
        ]
        details = list(dict.fromkeys(text for line in kept for text in details_of(line)))
        self._details = dict(zip(details, self._reader.log_odds(pool.asked.text, details), strict=True))
        self._of_lines, self.rows = {}, {}
        for operand in self._operands(list(dict.fromkeys(kept))):
            self.features(operand)
        mass: dict[float, float] = defaultdict(float)
        for operand, row in self.rows.items():
            mass[abs(operand.value)] += row["line_chance"]
        for operand, row in self.rows.items():
            row["agreeing"] = mass[abs(operand.value)] - row["line_chance"] if operand.value else 0

    def _operands(self, kept: Sequence[Line]) -> list[Operand]:
        pool, found = self.pool, []
        for line in kept:
            own = sorted(line.operands, key=lambda o: -self._details.get(o.detail, 0))[:_MOST_OF_A_LINE]
            found += own
            for period in pool.asked.periods[:3] if self._ranks[line] < 4 else ():
                for one in {operand.terms: operand for operand in own[::-1]}.values():
                    if not any(other.fit(period) for other in pool.relatives(one)) and (made := pool.at(one, period)):
                        found += [made] if all(made.worked != other.worked for other in found) else []
        return [*found, *(turn.result for turn in pool.earlier[:4])]

    def _question_features(self) -> Row:
        pool, asked, form = self.pool, self.pool.asked, self.classes["form"]
        row = {f"{head}_{name}": chance for head in ("shift", "thing") for name, chance in self.classes[head].items()}
        return row | {
            "is_value": form["value"],
            "is_prose": form["none"],
            "is_over_time": form["diff"] + form["growth"] + form["fall"] + form["cagr"],
            "is_share": form["pct"] + form["ratio"] + form["days"],
            "is_series": form["sum"] + form["avg"] + form["several"],
            "is_ranking": form["max"] + form["min"],
            "is_comparison": form["compare"],
            "best_read": self._best_read,
            "periods": len(asked.periods),
            "span": len(asked.span),
            "words": len(self._words),
            "says_percent": asked.says_percent,
            "wants_scale": bool(asked.question.scale),
            "turns": len(pool.earlier),
            "last_form": FORMS.index(pool.earlier[0].form) if pool.earlier else -1,
            "mentions": len(asked.question.mentions),
            "parties": len({pool.parties[name] for name, d in pool.documents.items() if d.card.parties}),
        }

    def _document_features(self, name: str) -> Row:
        pool, document, counts = self.pool, self.pool.documents[name], self.pool.counts.get(name, {})
        absent = {word for word in self._words if not counts.get(word)}
        others = [found for other, found in pool.counts.items() if pool.parties[other] != pool.parties[name]]
        own_words = (counts.get(word, 0) > 8 and not any(c.get(word) for c in others) for word in self._words)
        return {
            "is_report": document.card.kind in REPORTS,
            "doc_fit": pool.fits[name],
            "absent": len(absent) / (len(self._words) + 0.5) if document.pages > 20 else -1,
            "absent_names": len(absent & pool.asked.names),
            "has_own_word": bool(others) and any(own_words),
        }

    def _rarities_in(self, name: str) -> dict[str, float]:
        """Each of the question's words that the document has, with its share of what they tell."""
        counts = self.pool.counts.get(name, {})
        weights = {word: 1 / math.log(3 + counts[word]) ** 2 for word in self._words if counts.get(word)}
        whole = sum(weights.values()) + 0.01
        return {word: weight / whole for word, weight in weights.items()}

    def _line_features(self, line: Line) -> Row:
        pool, own, words = self.pool, line.terms - LIGHT, self._words
        read = self._read.get(line, _ABSENT)
        places = [at for at, word in enumerate(pool.asked.words) if word in own]
        columns = frozenset().union(*(operand.terms for operand in line.operands)) if line.name else frozenset()
        last = pool.earlier[0].operands if pool.earlier else ()
        rarities, named = self._rarities.get(line.document.name, {}), pool.named.get(line, 0)
        left, sought = words - own - line.around - columns, pool.sought
        return {
            **self.of_question,
            **self._of_documents.get(line.document.name, self._of_documents[next(iter(pool.documents))]),
            "read": read,
            "read_gap": read - self._best_read,
            "by_words": pool.lines.get(line, 0),
            "by_words_gap": pool.lines.get(line, 0) / self._best_by_words,
            "label_sought": self._share_sought(own),
            "label_pairs": len(self._pairs.intersection(pairwise(terms(line.name or line.text)))),
            "label_asked": len(own & words),
            "label_covered": len(own & words) / (len(own) + 0.1),
            "label_in_thread": len(own & self._thread_words) / (len(own) + 0.1),
            "label_terms": len(own),
            "around_covered": len(line.around & words - own) / (len(words) + 0.1),
            "columns_asked": len(columns & words - own),
            "words_left": len(left),
            "rare_in_label": sum(rarities[word] for word in own.intersection(rarities)),
            "rare_covered": sum(rarities[word] for word in rarities.keys() - left),
            "around_sought": sum(sought[term] for term in (line.around | columns).difference(own).intersection(sought)),
            "namesakes": self._namesakes[line.terms],
            "page": line.operands[0].figure.page / line.document.pages,
            "named": named,
            "named_share": (named - 1) * 10 / (len(pool.asked.words) + 0.1) if named > 1 else 0,
            "position": sum(places) / len(places) / len(pool.asked.words) if places else -1,
            "in_table": bool(line.name),
            "is_total": line.is_total,
            "is_primary": line.is_primary,
            "is_metric": bool(line.entry),
            "is_deduction": is_a_deduction(line.name),
            "entity": line.entity,
            "kind": _KINDS.index(line.operands[0].figure.kind),
            "row_place": line.table.index(line) / len(line.table),
            "in_line": len(line.operands),
            "year_in_label": any(str(year) in line.name for year in self._years),
            "line_fit": max((o.fit(p) for o in line.operands for p in pool.asked.periods), default=-1),
            "same_line": next((at for at, t in enumerate(pool.earlier, 1) for o in t.operands if o.line is line), 0),
            "same_table": any(operand.line.table is line.table for operand in last),
            "same_label": any(operand.line.terms == line.terms for operand in last),
        }

    def _ranked_line_features(self, line: Line) -> Row:
        odds = self._odds.get(line, _ABSENT)
        of_its_party = self._of_each_party.get(self.pool.parties.get(line.document.name), line)
        return self._line_features(line) | {
            "line": odds,
            "line_chance": 1 / (1 + math.exp(-odds)),
            "line_gap": odds - self._best,
            "party_gap": odds - self._odds.get(of_its_party, odds),
            "line_rank": self._ranks.get(line, 99),
            "best_in_table": max(self._odds.get(other, _ABSENT) for other in line.table),
            "best_detail": max(self._details.get(operand.detail, 0) for operand in line.operands),
            "line_year": max(operand.year for operand in line.operands),
        }

    def features(self, operand: Operand) -> Row:
        if operand in self.rows:
            return self.rows[operand]
        line, figure, asked, year = operand.line, operand.figure, self.pool.asked, operand.year
        if line not in self._of_lines:
            self._of_lines[line] = self._ranked_line_features(line)
        row = self.rows[operand] = dict(self._of_lines[line])
        fits = [operand.fit(period) for period in asked.periods]
        own_year, fit = line.document.card.fiscal_year or 0, max(fits, default=-1)
        is_made = operand not in line.operands
        detail = row["best_detail"] if is_made else self._details.get(operand.detail, 0)
        column, matched = operand.terms - LIGHT, asked.periods[fits.index(fit)] if fit > 0 else None
        places = [at for at, word in enumerate(asked.words) if word in column]
        row |= {
            "detail": detail,
            "detail_gap": detail - row.pop("best_detail"),
            "column_terms": len(column),
            "column_covered": len(column & self._thread_words) / (len(column) + 0.1),
            "column_sought": self._share_sought(column),
            "column_asked": len(column & self._words),
            "column_is_total": bool(operand.terms & {"total", "consolid"}),
            "column_is_change": bool(operand.terms & {"chang", "increas", "decreas", "varianc"})
            or figure.column == "change",
            "column_place": figure.position[2],
            "position": row["position"] if row["position"] >= 0 or not places else places[0] / len(asked.words),
            "asked_covered": self.covered([operand]),
            "entity": (entity_of(figure.column) if figure.in_table else 0) or line.entity,
            "in_table": figure.in_table,
            "kind": _KINDS.index(figure.kind),
            "has_currency": bool(figure.currency),
            "scale_known": figure.scale_known,
            "digits": len(figure.number.normalize().as_tuple().digits) if figure.number else 0,
            "negative": operand.value < 0,
            "in_statement_named": (figure.statement in asked.question.statements) if asked.question.statements else -1,
            "is_denied": bool(figure.denied & self._words),
            "is_superseded": figure.superseded,
            "basis": ("", "actual", "budget", "forecast").index(figure.basis),
            "fit": fit,
            "is_dated": bool(operand.period.year),
            "months": operand.period.months or 0,
            "is_part_year": operand.period.quarter in (1, 2, 3),
            "year_position": asked.periods.index(matched) if matched else -1,
            "baseline": matched in asked.baselines,
            "asked_rank": sum(other > year for other in set(self._years)) if matched else -1,
            "in_span": any(map(operand.fit, asked.span)),
            "from_latest_asked": year - max(self._years) if self._years and year else _ABSENT,
            "from_earliest_asked": year - min(self._years) if self._years and year else _ABSENT,
            "age": own_year - year if own_year else _ABSENT,
            "line_year": row["line_year"] - year,
            "report_is_asked": own_year in self._years,
            "agreeing": 0,
        }
        row |= self._thread_features(operand)
        return row

    def _thread_features(self, operand: Operand) -> Row:
        turns = self.pool.earlier
        if not turns:
            return {"turn_shift": _ABSENT}
        last, figure = turns[0].operands, operand.figure
        back = next((at for at, turn in enumerate(turns, 1) if turn.result is operand), 0)
        is_a_result = bool(back) and operand not in turns[back - 1].operands
        difference = next((t.operands for t in turns if t.form in ("diff", "sum", "growth")), ())
        return {
            "back": back,
            "result": FORMS.index(turns[back - 1].form) if is_a_result else 0,
            "used": next((at for at, turn in enumerate(turns, 1) if operand in turn.operands), 0),
            "role_before": difference.index(operand) + 1 if operand in difference else 0,
            "same_column": any(o.figure.column == figure.column for o in last),
            "same_column_terms": any(o.terms == operand.terms for o in last),
            "same_document": last[0].line.document.name == operand.line.document.name,
            "turn_shift": operand.year - turns[0].result.year if operand.year and turns[0].result.year else _ABSENT,
        }

    def _share_sought(self, label: frozenset[str]) -> float:
        return sum(self.pool.sought.get(term, 0) for term in label) / (len(label) + 0.1)

    def explained(self, operand: Operand) -> frozenset[str]:
        """The question's words that its labels have, or that the glossary gives as their name."""
        line = operand.line
        near = (
            line.terms | operand.terms | label_terms(" ".join(operand.figure.parents)) if line.name else operand.terms
        )
        return self._words & (near | self._entry_words.get(line.entry or line.terms, frozenset()))

    def rarity(self, words: Iterable[str]) -> float:
        rarities = next(iter(self._rarities.values()))
        return sum(rarities.get(word, 0.1) for word in words)

    @cached_property
    def _entry_words(self) -> dict[object, frozenset[str]]:
        return {line.entry or line.terms: words for line, words in self.pool.entry_words.items()}

    def covered(self, operands: Sequence[Operand]) -> float:
        """The share of the question's words that their labels and headings have."""
        left = self._words
        for operand in operands:
            left = left - operand.line.terms - operand.line.around - operand.terms
        return 1 - len(left) / (len(self._words) + 0.1)


def details_of(line: Line) -> list[str]:
    return [operand.detail for operand in line.operands] if len(line.operands) > 1 or line.name else []


def candidate_features(
    weighing: Weighing, chances: Mapping[Operand, float], candidates: Sequence[Candidate]
) -> list[Row]:
    pool, classes, asked = weighing.pool, weighing.classes, weighing.pool.asked
    ranked = sorted(chances, key=lambda operand: -chances[operand])[:8]
    by_value: dict[float, float] = defaultdict(float)
    for operand, chance in chances.items():
        by_value[abs(operand.value)] += chance
    answered = [turn.result.value for turn in pool.earlier]
    likely = sorted(chances, key=lambda operand: -chances[operand])[:_LIKELY]
    explicable = frozenset().union(*map(weighing.explained, likely))
    named = frozenset().union(*pool.entry_words.values())
    sides: dict[tuple[str, Term], Row] = {}
    groups: dict[tuple[Operand, ...], Row] = {}

    def side(prefix: str, term: Term) -> Row:
        if (prefix, term) not in sides:
            row = {"chance": -1.0}
            if term.operands:
                row = weighing.features(term.operands[0]) | {"chance": chances.get(term.operands[0], 0)}
            sides[prefix, term] = {f"{prefix}_{name}": row.get(name, 0) for name in _OF_A_SIDE}
        return sides[prefix, term]

    def group(operands: tuple[Operand, ...]) -> Row:
        rows, own = [weighing.features(o) for o in operands], [chances.get(o, 0.0) for o in operands]
        values, best = {abs(o.value) for o in operands}, rows[own.index(max(own))]
        figures = [operand.figure for operand in operands]
        money = [figure for figure in figures if figure.kind == "amount" and figure.currency]
        told = [weighing.explained(operand) for operand in operands]
        explained, by_line = frozenset().union(*told), dict(zip((o.line for o in operands), told, strict=True))
        # What each line adds to the others shows whether it was asked for.
        adds = [w.difference(*(x for other, x in by_line.items() if other is not line)) for line, w in by_line.items()]
        fitted = [any(o.fit(period) for o in operands) for period in asked.periods]
        return (
            weighing.of_question
            | {name: best[name] for name in _OF_THE_BEST}
            | {
                "operands": len(operands),
                "least_chance": min(own),
                "mean_chance": sum(own) / len(own),
                "most_chance": max(own),
                "least_of_value": min(by_value[value] for value in values),
                "left_out": max((chances[o] for o in ranked if abs(o.value) not in values), default=0),
                "least_line": min(row["line"] for row in rows),
                "least_detail_gap": min(row["detail_gap"] for row in rows),
                "least_fit": min(row["fit"] for row in rows),
                "periods_left": fitted.count(False),
                "span_left": sum(not any(o.fit(period) for o in operands) for period in asked.span),
                "covered": weighing.covered(operands),
                "explained": weighing.rarity(explained),
                "unexplained": weighing.rarity(explicable - explained),
                "named_left": len(named - explained),
                "least_added": min(map(weighing.rarity, adds)),
                "unasked": sum(row["fit"] == 0 for row in rows),
                "sum_of_chances": sum(own),
                "log_chance": sum(math.log(chance + 0.01) for chance in own),
                "lead": min(own) / (chances[ranked[0]] + 1e-6),
                "lines": len({o.line for o in operands}),
                "tables": len({id(o.line.table) for o in operands}),
                "years": len({o.year for o in operands}),
                "columns": len({o.terms for o in operands}),
                "kinds": len({figure.kind for figure in figures}),
                "scales": len({figure.scale for figure in money}),
                "entities": len({row["entity"] for row in rows}),
                "totals": sum(row["is_total"] for row in rows) / len(rows),
                "repeats": len(operands) - len(values),
                "negatives": sum(o.value < 0 for o in operands) / len(operands),
                "parties_left": len(asked.question.mentions) - len({pool.party(o) for o in operands}),
                "documents": len({o.line.document.name for o in operands}),
            }
        )

    rows = []
    for candidate in candidates:
        operands, (first, *_), last = tuple(candidate.operands), candidate.terms, candidate.terms[-1]
        if operands not in groups:
            groups[operands] = group(operands)
        value, given = approximate(candidate.parts[0]), [t.worked for t in candidate.terms if not t.operands]
        row = groups[operands] | side("a", first)
        row |= {
            "form": FORMS.index(candidate.form),
            "form_chance": classes["form"][candidate.form],
            "form_gap": classes["form"][candidate.form] - max(classes["form"].values()),
            "inner": INNERS.index(candidate.inner),
            "inner_chance": classes["inner"][candidate.inner],
            "test_chance": classes["test"].get(candidate.test, -1),
            "signs": candidate.signs,
            "rough": math.log(classes["form"][candidate.form] * classes["inner"][candidate.inner] + 1e-4)
            + row["log_chance"] / len(operands),
            "is_percent": candidate.form in ("pct", "growth", "fall", "cagr")
            or getattr(candidate.parts[0], "name", "") == "percent"
            or row["a_kind"] == 1,
            "source": candidate.source,
            "terms": len(candidate.terms),
            "amounts_left": len(asked.amounts) - sum(amount in asked.amounts for amount in given),
            "given": -1 if not given else 0 if given[0] not in asked.amounts else 1 + _fits(given[0], candidate),
            "size": math.copysign(math.log10(abs(value) + 1), value),
            "is_repeated": value in answered,
        }
        if len(candidate.terms) > 1:
            row |= side("b", last)
            row |= _relation(first, last, row)
        rows.append(row)
    for name in ("rough", "explained", "mean_chance"):
        best_of_form: dict[float, float] = {}
        for row in rows:
            best_of_form[row["form"]] = max(row[name], best_of_form.get(row["form"], -math.inf))
        most = max(best_of_form.values(), default=0)
        for row in rows:
            row[f"{name}_behind"], row[f"{name}_in_form"] = most - row[name], best_of_form[row["form"]] - row[name]
    return rows


def _fits(given: object, candidate: Candidate) -> float:
    """How near a number of the question is, in size, to the figure that it is put with."""
    assert isinstance(given, Amount)
    other = next(term.worked for term in candidate.terms if term.operands)
    sizes = (abs(approximate(other, scaled=bool(given.scale))), abs(approximate(given)))
    return min(sizes) / (max(sizes) or 1)


def _relation(first: Term, second: Term, row: Row) -> Row:
    a, b = approximate(first.worked), approximate(second.worked)
    found = {"size_gap": math.log10(abs(a) + 1e-3) - math.log10(abs(b) + 1e-3) if a == a and b == b else 0}
    if not first.operands or not second.operands:
        return found
    one, other = first.operands[0], second.operands[0]
    is_placed = row["a_position"] >= 0 and row["b_position"] >= 0
    is_one_table = one.line.table is other.line.table
    return found | {
        "one_line": one.line is other.line,
        "one_column": one.figure.column == other.figure.column,
        "year_gap": one.year - other.year,
        "is_later": (one.period.order > other.period.order) - (one.period.order < other.period.order),
        "row_gap": one.figure.position[1] - other.figure.position[1] if is_one_table else 99,
        "column_gap": one.figure.position[2] - other.figure.position[2],
        "named_first": row["b_position"] - row["a_position"] if is_placed else 0,
        "dated_first": row["b_year_position"] - row["a_year_position"],
        "is_its_base": isinstance(one.worked, Applied)
        and (other.worked == one.worked.arguments[-1]) + 2 * (other.worked == one.worked.arguments[0]),
    }
