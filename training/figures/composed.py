"""Examples that code composes: templates filled from real rows, fictional bulletins, and questions with no answer."""

import dataclasses
import random
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, islice

from pincite.domain.dates import MONTH_NAMES
from pincite.domain.library import Document
from pincite.domain.periods import Period
from pincite.figures.labels import is_a_deduction, label_terms, plain_label
from pincite.figures.lines import Line, Operand
from pincite.figures.metrics import statements_of
from pincite.figures.worked import Cited, Worked, applied
from pincite.retrieval.glossary import Glossary
from training.figures.examples import Example, Gold
from training.figures.shelf import Shelf
from training.figures.wordings import Concept, concepts, lines_in
from training.figures.written import Node, gold_of, parse

_EACH_TEMPLATE = 20
_WITH_AN_ASIDE = 0.22
_BULLETINS = 110
_YEARS = {"y": 0, "x": 1, "w": 2}
_STATEMENTS = {
    "income": "(income statement/statement of income/P&L/statement of operations)",
    "balance": "(balance sheet/statement of financial position)",
    "cash_flow": "(cash flow statement/statement of cash flows)",
}
_WHEN = "( in {y}/ in {y}/ for {y}/, {y}/)(?/)"
_FIRMS = "Alder Foods,Brix Metals,Corran Buses,Delta Clinics,Elm Hotels,Fenwick Mills,Gale Energy,Holt Farms".split(",")
_MEASURES = (
    *"ticket sales,parking income,rent collected,overtime pay,fuel purchases,customs duties,donations".split(","),
    *"grant income,refunds issued,postage,membership fees,royalties,canteen takings,repair costs".split(","),
)
_OF_MONTHS = {
    "year": "(What were/How much was/Give me/) {co} (total/) {a} (in/for/over all of/for calendar/across) {y}"
    "|(Add up/Sum/Total up) {a} for (all twelve months of/every month of/) {y}|(annual/full year/yearly) {a} {y}",
    "one": "(What were/) {co} {a} (in/for) {first} {y}",
    "two": "(What were/What was/How much was/Give me/) {a} (in/for/over) {first} (and/plus) {second} {y} "
    "(together/combined/in total/added up/altogether/taken together/in all)(?/)"
    "|(What were/What was the/) (total/combined/sum of) {a} (for/in) {first} and {second} {y}",
    "both": "(Show/List/What were/) {a} (in/for) {first} and {second} {y}(/ separately/, each/ respectively)",
    "run": "(Total/Add up) {a} from {first} (to/through) {third} {y}",
    "most": "Which month had the (highest/most/biggest) {a}( in {y}/)?",
}


def _worded(template: str, seeded: random.Random, **slots: object) -> str:
    chosen = re.sub(r"\(([^()]*)\)", lambda found: seeded.choice(found[1].split("/")), template)
    text = " ".join(chosen.replace("\\", "/").format(**slots).split())
    return text.lower() if seeded.random() < 0.25 else text


class _Report:
    def __init__(self, document: Document, party: list[Document], group: str, shelf: Shelf, glossary: Glossary) -> None:
        self.document, self.party, self.group, self.year = document, party, group, document.card.fiscal_year or 0
        self.name = " ".join(re.sub(r"(?i)^the |[.,].*", "", document.card.parties[0]).split()[:2]).title()
        lines = shelf.lines(document, range(1, document.pages + 1))
        primary = [line for line in lines if line.is_primary]
        self.statements = statements_of(tuple(primary), glossary)
        self.items = {key: rows[0] for key, rows in self.statements.rows.items() if rows}
        labels = Counter(line.terms for line in lines if line.name)
        once = [line for line in lines if line.name and labels[line.terms] == 1]
        self.rows = [line for line in [*primary, *once] if 0 < len(line.terms) < 6 and self.cell(line, 1)]
        # A cash flow statement gives a balance's movement under the balance's own label.
        balances = [line.terms for line in primary if line.operands[0].figure.statement == "balance"]
        moved = [
            x
            for x in self.rows
            if x.operands[0].figure.statement == "cash_flow" and any(x.terms <= b for b in balances)
        ]
        self.rows = [line for line in self.rows if (len(line.terms) > 1 or line.is_primary) and line not in moved]
        self.worded: dict[Concept, Line] = {}
        """The row of each concept: a primary statement's, or else one that has no rival."""
        dated, by_term = [line for line in lines if line.name and self.cell(line, 0)], defaultdict(list)
        for line in dated:
            for term in line.terms:
                by_term[term].append(line)
        for concept in concepts():
            near = dict.fromkeys(
                line
                for label in concept.printed
                for line in by_term[min(label_terms(label) - {"total", "net"}, default="total")]
            )
            found = [line for line in near if concept.is_the_label_of(line)]
            figures = {abs(cell.value) for line in found if (cell := self.cell(line, 0))}
            chosen = [line for line in found if line.is_primary and line.entity < 1] or found[: len(figures) == 1]
            if len(chosen) == 1 or len(figures) == 1:
                self.worded[concept] = chosen[0]

    def cell(self, line: Line, back: int) -> Operand | None:
        found = [o for o in line.operands if o.period.year and o.fit(Period(self.year - back)) == 1 and o.value]
        return found[0] if len(found) == 1 else None


def templated(
    parties: Mapping[str, list[Document]], excerpts: Sequence[Document], shelf: Shelf, glossary: Glossary
) -> Iterator[Example]:
    seeded = random.Random(0)
    annual = [(d, party, group) for group, party in parties.items() for d in party if d.card.kind == "annual report"]
    reports = [_Report(*one, shelf, glossary) for one in annual if one[0].card.parties]
    reports = [report for report in reports if report.rows and report.items]
    short = [_Report(document, [document], document.name.split("_")[0], shelf, glossary) for document in excerpts]
    templates = [line.split("|") for line in lines_in("templates.txt")]
    of_one_row = [pair for pair in templates if pair[0] in ("a.y", "a.x", "growth(a.y;a.x)") and "{b}" not in pair[1]]
    for concept in concepts():
        whole, parts = ([report for report in some if concept in report.worded] for some in (reports, short))
        for name in concept.wordings * 2 if whole else concept.wordings if parts else ():
            report = seeded.choice(whole if whole and (not parts or seeded.random() < 0.6) else parts)
            formula, wording = ("a.y", name[1:] + _WHEN) if name[0] == "?" else seeded.choice(of_one_row)
            yield from _filled(formula, wording, [report], glossary, seeded, (report.worded[concept], name))
    for formula, wording in templates:
        made = (_filled(formula, wording, reports, glossary, seeded) for _ in range(20 * _EACH_TEMPLATE))
        count = _EACH_TEMPLATE * (4 if formula == "m.y" else 1) // (2 if ">>" in formula else 1)
        yield from chain.from_iterable(islice(filter(None, made), count))


def _filled(
    formula: str,
    wording: str,
    reports: Sequence[_Report],
    glossary: Glossary,
    seeded: random.Random,
    row: tuple[Line, str] | None = None,
) -> list[Example]:
    """A thread, which may be of one question."""
    report = seeded.choice(reports)
    other = seeded.choice([one for one in reports if one.year == report.year])
    key = seeded.choice(sorted(report.items) or [""])
    a, name = row or _some_row(report, key, glossary, 0.0 if "c." in formula else seeded.random(), seeded)
    b, own, before = seeded.choice(a.table), report.cell(a, 0), report.cell(a, 1)
    statement = _STATEMENTS.get(a.operands[0].figure.statement, "")
    lacks_b = "{b}" in wording and (b is a or not 0 < len(b.terms) < 6 or b.terms <= a.terms)
    if lacks_b or ("c." in formula and other.group == report.group) or not own or ("{s}" in wording and not statement):
        return []
    is_no_fall = (
        ("fall" in formula or formula.startswith("diff(a.x;a.y")) and before and abs(own.value) > abs(before.value)
    )
    if is_no_fall or (not row and own.figure.kind == "percent"):
        return []
    healthy = [name for name, metric in glossary.metrics.items() if metric.healthy_from]
    entries = {
        "m": seeded.choice(sorted(glossary.metrics)),
        "h": seeded.choice(healthy),
        "j": seeded.choice(sorted(glossary.judgements)),
    }
    lines = {"a": a, "b": b, "c": other.items.get(key)}
    lines |= {slot: report.statements.line(entry) for slot, entry in entries.items() if f"{slot}." in formula}

    def resolve(leaf: Node) -> tuple[Worked, Operand] | None:
        line = lines[leaf.name[0]]
        if not line or not (cell := report.cell(line, _YEARS[leaf.name[-1]])):
            return None
        is_turned = cell.value < 0 and not line.entry and is_a_deduction(line.name)
        return Cited(cell.figure, True) if is_turned else cell.worked, cell

    near = round(float(f"{abs(float(own.figure.number)) * seeded.uniform(0.7, 1.3):.2g}"))
    number, percent = abs(own.figure.number) if seeded.random() < 0.4 else near, seeded.choice([2, 3, 5, 10, 20])
    scale = {10**3: " thousand", 10**6: seeded.choice([" million", "m"])}.get(own.figure.scale, "")
    spelling = seeded.choice(["{0}", "{0}", "FY{0}", "fiscal {0}", "FY{1}"])
    slots = {slot: spelling.format(report.year - back, (report.year - back) % 100) for slot, back in _YEARS.items()}
    slots |= {
        "a": name,
        "b": plain_label(b.name),
        "s": _worded(statement, seeded),
        "co": report.name,
        "co2": other.name,
    }
    slots |= {
        slot: seeded.choice({**glossary.metrics, **glossary.judgements}[entry].names) for slot, entry in entries.items()
    }
    numbers = {"n": number, "p": percent} | {
        slot: line.bound.value for slot, line in lines.items() if line and line.bound
    }
    parties, thread = [report.party, other.party] if "c." in formula else [report.party], list[Example]()
    for own_formula, own_wording in zip(formula.split(" >> "), wording.split(" >> "), strict=True):
        question = _worded(own_wording, seeded, n=f"${number:,}{scale}", p=percent, **slots)
        if "{co}" in own_wording and seeded.random() < _WITH_AN_ASIDE:
            question = _worded(seeded.choice(lines_in("asides.txt")), seeded, q=question)
        example = Example(question, parties, report.group, "wordings" if row else "templates", earlier=list(thread))
        node = parse(re.sub("#([a-z])", lambda slot: f"#{numbers.get(slot[1], 0)}", own_formula))
        example.gold = gold_of(node, example.asked, resolve)
        thread.append(example)
    return thread if all(example.gold for example in thread) else []


def _some_row(report: _Report, key: str, glossary: Glossary, draw: float, seeded: random.Random) -> tuple[Line, str]:
    if draw < 0.35:
        return report.items[key], seeded.choice(glossary.items[key].names)
    if draw < 0.65 and report.worded:
        concept, line = seeded.choice(list(report.worded.items()))
        return line, seeded.choice([name for name in (*concept.wordings, plain_label(line.name)) if name[:1] != "?"])
    line = seeded.choice(report.rows)
    return line, plain_label(line.name)


def bulletins(shelf: Shelf) -> Iterator[Example]:
    """A year's months lie in two papers, and now and then some lie in neither."""
    seeded = random.Random(0)
    for number in range(_BULLETINS):
        firm, year, measures = (
            seeded.choice(_FIRMS),
            seeded.randrange(2016, 2027),
            seeded.sample(_MEASURES, seeded.randint(1, 3)),
        )
        months = [(year + at // 12, at % 12) for at in range(-seeded.randrange(3), 12 + seeded.randrange(3))]
        cut, lost = seeded.randrange(4, 10), seeded.choice([0, 0, 0, 1, 3])
        documents, is_across = [], seeded.random() < 0.3
        for half in (months[: cut - lost], months[cut:]):
            grid = [[seeded.choice(["Month", ""]), *map(str.capitalize, measures)]]
            grid += [
                [f"{MONTH_NAMES[m]} {y}", *(f"{seeded.randrange(101, 2000):,}" for _ in measures)] for y, m in half
            ]
            rows = ["|" + "|".join(row) + "|" for row in (zip(*grid, strict=True) if is_across else grid)]
            rows.insert(1, "|---" * (rows[0].count("|") - 1) + "|")
            title = seeded.choice(["Monthly Bulletin", "Trading Update", "Management Information", "Statistics"])
            note = seeded.choice(
                ["(in thousands)", "Monthly figures, £'000", "Receipts and payments (in $ millions)", ""]
            )
            issued = f"Issued 9 {MONTH_NAMES[(half[-1][1] + 1) % 12]} {half[-1][0] + (half[-1][1] == 11)}."
            text = f"# {firm} {title}\n\n{issued}\n\n{note}\n\n" + "\n".join(rows) + "\n"
            documents.append(shelf.add(f"bulletin-{number}-{len(documents)}", shelf.read_text(text, ".md")))
        cells = [o for d in documents for line in shelf.lines(d, [1]) for o in line.operands]
        for kind in ("year", "two", *seeded.sample(sorted(_OF_MONTHS), 2)):
            measure, first = seeded.choice(measures), seeded.randrange(10)
            own = {
                o.printed.month: o
                for o in cells
                if o.printed.year == year and measure in f"{o.line.name} {o.figure.column}".lower()
            }
            wanted = {
                "one": [first],
                "two": [first, first + 1],
                "both": [first, first + 1],
                "run": range(first, first + 3),
            }
            found = [own.get(month + 1) for month in wanted.get(kind, range(12))]
            names = dict(zip(("first", "second", "third"), MONTH_NAMES[first:], strict=False))
            question = _worded(
                seeded.choice(_OF_MONTHS[kind].split("|")),
                seeded,
                co=seeded.choice([firm, ""]),
                a=measure,
                y=year,
                **names,
            )
            example = Example(question, [documents], f"bulletin {number}", "bulletins")
            if operands := [operand for operand in found if operand and all(found)]:
                form, parts = (
                    {"one": "value", "both": "several", "most": "max"}.get(kind, "sum"),
                    tuple(o.worked for o in operands),
                )
                is_a_total = form == "sum"
                form = "value" if kind == "year" and not re.match("(?i)add|sum|total up", question) else form
                example.gold = Gold(
                    form, (applied("sum", *parts),) if is_a_total else parts, tuple((o,) for o in operands)
                )
            yield example


def variants(examples: Sequence[Example], parties: Mapping[str, list[Document]]) -> Iterator[Example]:
    """Another year, the row taken out, and a library of several companies where the name is not recognised."""
    seeded = random.Random(0)
    for example in examples:
        if not (gold := example.gold) or example.earlier or len(example.parties) > 1:
            continue
        draw, party = seeded.random(), example.parties[0]
        on_file = [document.card.fiscal_year or gold.operands[0].year for document in party]
        years = set(re.findall(r"(?:\b20|FY ?)(\d\d)\b", example.question, re.I))
        if draw < 0.07 and len(years) == 1 and all(o.year <= max(on_file) for o in gold.operands):
            year = seeded.choice([max(on_file) + seeded.randint(1, 2), min(on_file) - seeded.randint(2, 7)])
            rows = [line for operand in gold.operands for line in operand.line.table]
            if (
                year > 2000
                and not any(o.year == year for line in rows for o in line.operands)
                and (year > max(on_file) or min(on_file) - year > 4 or party[0].pages < 20)
            ):
                question = re.sub(r"(?i)(\b20|FY ?)\d\d\b", rf"\g<1>{year % 100:02}", example.question)
                yield dataclasses.replace(example, question=question, gold=None, form="", source="another year")
        elif 0.07 <= draw < 0.12 and gold.form == "value" and isinstance(gold.parts[0], Cited):
            figures = frozenset([abs(float(gold.operands[0].figure.number))])
            yield dataclasses.replace(example, gold=None, form="", without=figures, source="row removed")
        elif 0.12 <= draw < 0.2 and example.group in parties:
            others = [
                parties[g][-1:] for g in seeded.sample(sorted(parties.keys() - {example.group}), seeded.randint(1, 3))
            ]
            is_there = draw < 0.16
            scope = [[gold.operands[0].line.document], *others] if is_there else [*others, *others[:0]]
            if len(scope) > 1:
                source = "unlinked" if is_there else "another company"
                yield dataclasses.replace(
                    example, parties=scope, gold=gold if is_there else None, form="", is_linked=False, source=source
                )
