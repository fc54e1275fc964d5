"""The questions in `questions/reports`, whose answers are formulas over the figures printed on some pages."""

import random
import re
from collections.abc import Callable, Iterator, Sequence
from decimal import Decimal
from pathlib import Path
from typing import NamedTuple

from pincite.answering.question.figures import Asked
from pincite.answering.readings.formula_candidates import test_of
from pincite.domain.library import Document
from pincite.figures.lines import Operand
from pincite.figures.worked import Amount, Applied, Cited, Worked, applied, approximate, constant
from training.figures.examples import Example, Gold, is_close
from training.figures.shelf import Shelf

QUESTIONS = Path(__file__).parents[1] / "questions" / "reports"
_TOKEN = re.compile(r"[a-z]+\(|#-?[\d,.]+|\(-?[\d,.]+\)|-?[\d,]*\.?\d+|[a-z]\d?\.[a-z]+|[;)]")
_TESTS = {"gt": ">", "lt": "<", "ge": ">=", "le": "<=", "better": "better", "worse": "worse"}
_NAMES = {"diff": "-", "pct": "percent", "ratio": "/", "mul": "*"}
_FALLS = re.compile(r"\b(?:f[ae]ll|drop|declin|decreas|cut|down|lower|reduc|shr[iau]nk|less|slump|slid)", re.I)
_WITH_A_STRAY_TURN = 0.25


class Node(NamedTuple):
    name: str
    arguments: tuple["Node", ...] = ()

    def leaves(self) -> list["Node"]:
        return [leaf for argument in self.arguments for leaf in argument.leaves()] if self.arguments else [self]


def parse(answer: str) -> Node:
    """Several answers, parted by semicolons, become the arguments of "several"."""
    stack: list[tuple[str, list[Node]]] = [("several", [])]
    for token in _TOKEN.findall(re.sub(r"^(cagr.*;)(?=\d\))", r"\1#", answer.partition("=")[0].replace(" ", ""))):
        if token.endswith("("):
            stack.append((token[:-1], []))
        elif token == ")":
            if len(stack) > 1:
                name, arguments = stack.pop()
                stack[-1][1].append(Node(name, tuple(arguments)))
        elif token != ";":
            stack[-1][1].append(Node(token))
    parts = stack[0][1]
    return parts[0] if len(parts) == 1 else Node("several", tuple(parts))


def gold_of(node: Node, asked: Asked, resolve: Callable[[Node], tuple[Worked, Operand] | None]) -> Gold | None:
    found = {leaf: resolve(leaf) for leaf in node.leaves() if not leaf.name.startswith("#")}
    if not found or not all(found.values()):
        return None

    def worked(one: Node) -> Worked:
        if known := found.get(one):
            return known[0]
        if not one.arguments:
            value = Decimal(one.name[1:].replace(",", ""))
            sizes = ((given, float(given.value) * (given.scale or 1)) for given in asked.amounts)
            same = (
                a
                for a, size in sizes
                if a.value == value or any(is_close(size, float(value) * 1000**n) for n in range(4))
            )
            return next(same, Amount(value))
        parts = [worked(argument) for argument in one.arguments]
        if one.name == "days":
            return applied("*", applied("/", *parts), constant(365))
        if one.name in ("growth", "fall", "cagr"):
            parts[:2] = parts[1::-1]
        return applied(_NAMES.get(one.name, one.name), *parts)

    arguments = node.arguments or (node,)
    sides = tuple(tuple(known[1] for leaf in side.leaves() if (known := found.get(leaf))) for side in arguments)
    form = "compare" if node.name in _TESTS else node.name if node.arguments else "value"
    try:
        parts = tuple(map(worked, arguments if form in ("compare", "several", "max", "min", "steady") else [node]))
        values = [approximate(part) for part in parts]
    except (KeyError, TypeError):
        return None
    if form == "growth" and values[0] < 0 and _FALLS.search(asked.question.text) and isinstance(parts[0], Applied):
        is_open = re.search(r"(?i)\b(?:up|rise|increase|grow)\b.{0,12}\bor\b", asked.question.text)
        form, parts = (form, parts) if is_open else ("fall", (parts[0]._replace(name="fall"),))
    is_whole = form != "compare" or len(parts) == 2
    wording = _TESTS.get(node.name, "")
    test = test_of(wording, next(known[1] for known in found.values() if known))
    return Gold(form, parts, sides, _inner(arguments), test, wording) if is_whole else None


def _inner(arguments: Sequence[Node]) -> str:
    first, second = (side.name if side.arguments else "" for side in (arguments[0], arguments[-1]))
    is_each = first == second or arguments[-1].name.startswith("#")
    if first in ("pct", "ratio") or (first in ("growth", "fall", "avg") and is_each):
        return "each_ratio" if first in ("pct", "ratio") else f"each_{first}"
    named = {("sum", ""): "first_sum", ("diff", ""): "first_diff", ("", "sum"): "second_sum", ("", "avg"): "second_avg"}
    return named.get((first, second), "" if first or second else "plain")


def _with_cells(node: Node, operands: Sequence[Operand], asked: Asked, before: Sequence[Operand]) -> Gold | None:
    """Of several places that print a figure, the likeliest is the one beside the formula's other figures."""

    def number(leaf: Node) -> Decimal:
        digits = Decimal(re.sub(r"[^\d.]", "", leaf.name).rstrip("."))
        return -digits if leaf.name[0] in "(-" else digits

    leaves = [leaf for leaf in node.leaves() if re.match(r"[-(\d.]", leaf.name)]
    places = {leaf: [o for o in operands if abs(o.figure.number) == abs(number(leaf))] for leaf in leaves}
    words = {word for said in asked.turns for word in said.words}

    def resolve(leaf: Node) -> tuple[Worked, Operand] | None:
        others = [o for other, found in places.items() if other != leaf for o in found] + list(before)

        def likelihood(o: Operand) -> float:
            beside = 2 * any(o.line is other.line for other in others) + any(
                o.line.table is x.line.table for x in others
            )
            fit = max(map(o.fit, asked.periods), default=o.year == o.line.document.card.fiscal_year)
            shared = len(words & (o.line.terms | o.terms)) / (1 if o.line.name else 2) + len(words & o.line.around) / 3
            return beside + fit + shared + 1.2 * o.figure.in_table

        if (best := max(places.get(leaf, ()), key=likelihood, default=None)) is None:
            return None
        return Cited(best.figure, best.figure.number < 0 < number(leaf)), best

    return gold_of(node, asked, resolve)


def written_examples(
    path: Path, document: Document, party: list[Document], group: str, shelf: Shelf
) -> Iterator[Example]:
    seeded, thread, last = random.Random(path.name), list[Example](), list[Example]()
    source = "reworded" if path.name.endswith(".reworded.figures.txt") else "written"
    source = "fictional" if path.parent.name == "fictional" else source
    for line in path.read_text(encoding="utf-8").splitlines():
        if len(fields := line.strip().split("|")) < 4:
            continue
        kind, pages, question, answer = fields[:4]
        if not kind.startswith("+"):
            # In the workspace a new subject follows the last one in the same thread.
            thread = last[-2:] if seeded.random() < _WITH_A_STRAY_TURN else []
        example = Example(question, [party], group, source, earlier=list(thread))
        if (kind := kind.lstrip("+")) in "VXBRM":
            numbers = [int(n) for n in re.findall(r"\d+", pages)] or range(1, document.pages + 1)
            operands = [operand for own in shelf.lines(document, numbers) for operand in own.operands]
            before = thread[-1].gold.operands if thread and thread[-1].gold else []
            example.gold, example.form = _with_cells(parse(answer), operands, example.asked, before), "not found"
        elif kind != "U":
            example.form = "none"
        thread = last = [*thread, example]
        yield example
