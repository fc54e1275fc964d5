"""FinQA, ConvFinQA and TAT-QA. Their answers come with no cells, so the likeliest formula that gives each is sought."""

import gzip
import html
import json
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import date
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from pincite.answering.evidence.pool import Earlier, Pool, earlier_turn
from pincite.answering.question.figures import Asked
from pincite.answering.readings.formula_candidates import CONSTANTS, INNERS, Candidate, Enumerator, with_signs
from pincite.domain.documents import Card, Content
from pincite.domain.errors import UnreadableFileError
from pincite.domain.library import Document, LineSearch
from pincite.figures.lines import Line, Operand
from pincite.figures.worked import approximate
from training.figures.examples import Example, Gold, winner
from training.figures.shelf import Shelf

_NUMBER = re.compile(r"(?<![\w.])\d[\d,]*(?:\.\d+)?|\.\d+")
_IN_PERCENT = re.compile(r"percent|%|growth|\brate\b|return|\broi\b|margin|portion", re.I)
_FORMS = ("value", "diff", "sum", "avg", "ratio", "growth", "fall", "pct", "mul")
# What the search for a formula favours, so that a coincidence is seldom taken for the answer.
_HINTS = {
    "avg": "averag|mean",
    "sum": "total|sum|combin|together| and ",
    "growth": "chang|grow|increas|return",
    "fall": "decl|decreas|drop|reduc|fall",
    "diff": "chang|differ|increas|decreas|decl|less|more|minus|net|exclud|vari|grow",
}


def records(data: Path, name: str) -> list[dict[str, Any]]:
    with gzip.open(data / "training" / f"{name}.jsonl.gz", "rt", encoding="utf-8") as file:
        return [json.loads(line) for line in file]


def page_content(page: str, shelf: Shelf) -> Content:
    parts = []
    for line in page.splitlines():
        if "|" not in line:
            parts.append(f"<p>{html.escape(line)}</p>" if line.strip() else "")
        elif not line.startswith("---"):
            cells = (
                re.sub(r" \( [\d.]+ ?%? ?\)", "", cell.strip()) if re.match(r"\s*\$? ?-\d", cell) else cell.strip()
                for cell in line.split("|")
            )
            parts.append(f"<table><tr>{''.join(f'<td>{html.escape(cell)}</td>' for cell in cells)}</tr></table>")
    text = "".join(parts).replace("</table><table>", "").replace(" .</p><p>", " . ")
    return shelf.read_text(f'<!doctype html><meta charset="utf-8">{text}', ".html")


def reports(rows: Sequence[dict[str, Any]], shelf: Shelf, *, by_company: bool) -> dict[str, tuple[Document, list[Any]]]:
    """The pages of one report, bound together. Each comes with its record and with itself as a document."""
    grouped = defaultdict(list)
    for row in rows:
        grouped[row["report"].rpartition("/")[0] if by_company else row["report"]].append(row)
    found = {}
    for name, own in grouped.items():
        pages, singles = [], []
        for number, row in enumerate(own, 1):
            try:
                content = page_content(row["page"], shelf)
            except UnreadableFileError:
                continue
            pages.append(replace(content.pages[0], number=number))
            singles.append((row, number, shelf.add(f"{name}#{number}", content)))
        year = int(name[-4:]) if name[-4:].isdigit() else 2019
        party = re.sub(r"[-_/]", " ", name[:-5]).title()
        card = Card(name, "annual report", (party,), fiscal_year=year, period_end=_year_end(own, year))
        found[name] = shelf.add(name, Content(tuple(pages)), card), singles
    return found


def _year_end(rows: Sequence[dict[str, Any]], year: int) -> date:
    text = " ".join(row["page"] for row in rows).lower()
    ends = {3: "march", 6: "june", 9: "september", 12: "december"}
    return date(year, max(ends, key=lambda month: text.count(ends[month]) + month / 100), 30)


def public_examples(bound: dict[str, tuple[Document, list[Any]]], shelf: Shelf) -> Iterator[Example]:
    for name, (whole, singles) in bound.items():
        group = re.split(r"[/_]", name)[0]
        for row, number, single in singles:
            for at, thread in enumerate([*([turn] for turn in row["questions"]), *row.get("threads", ())]):
                is_whole = len(thread) == 1 and at % 2 == 0 and len(singles) > 1
                document, page = (whole, number) if is_whole else (single, 1)
                earlier: list[Example] = []
                for turn in thread:
                    source = "threads" if len(thread) > 1 else "programs" if "program" in turn else "tables"
                    example = Example(turn["question"].strip(), [[document]], group, source, earlier=list(earlier))
                    _label(example, turn, shelf.lines(document, [page]))
                    earlier.append(example)
                    # A ranking whose rivals were not found would teach that the right one is wrong.
                    yield from [example] if example.form != "unknown" else ()


def earlier_turns(example: Example) -> list[Earlier]:
    turns = []
    for gold in (other.gold for other in reversed(example.earlier) if other.gold):
        part = winner(gold.form, gold.parts) if gold.form in ("max", "min") else gold.parts[0]
        operands = gold.sides[gold.parts.index(part)] if gold.form in ("max", "min") else gold.operands
        turns += [earlier_turn(gold.form, part, operands)] if operands else []
    return turns


def _label(example: Example, turn: dict[str, Any], lines: Sequence[Line]) -> None:
    answers = turn["answer"] if isinstance(turn["answer"], list) else [turn["answer"]]
    bare = [re.sub(r"[$£€,%\s]|million|thousand|billion", "", answer) for answer in answers]
    asked, turns = example.asked, earlier_turns(example)
    are_figures = all(
        re.fullmatch(r"[-(]?\d*\.?\d+(?:e-?\d+)?\)?", a) and not re.fullmatch(r"(?:19|20)\d\d", raw)
        for a, raw in zip(bare, answers, strict=True)
    )
    pool = Pool(asked, dict.fromkeys(example.parties[0], 1.0), {}, LineSearch((), (), {}), turns)
    pool.lines |= dict.fromkeys(lines, 0.0)
    priors = {o: _prior(o, asked, turns) for line in lines for o in line.operands}
    if not are_figures or turn.get("type") == "count":
        example.gold = _ranking(pool, priors, answers)
        is_short = len(answers[0]) < 30
        is_a_choice = is_short and re.search(r"(?i)which|what year", example.question)
        is_computed = "program" in turn or (is_short and re.search(r"(?i)how many|^(?:was|did|is) ", example.question))
        example.form = "unknown" if is_a_choice and not example.gold else "not found" if is_computed else "none"
        return
    example.form, values = "not found", [float(a.strip("()")) * (-1 if a[0] == "(" else 1) for a in bare]
    if "program" in turn:
        used = {float(n.replace(",", "")) for n in _NUMBER.findall(re.sub(r"#\d|const_m?", " ", turn["program"]))}
        if not turn["program"].startswith("table_"):
            priors = {o: prior for o, prior in priors.items() if abs(float(o.figure.number)) in used}
        priors |= {t.result: 9 - at for at, t in enumerate(turns[:3]) if t.result not in t.operands}
    if turn.get("type") in ("span", "multi-span"):
        found = [
            max((o for o in priors if abs(float(o.figure.number)) == abs(v)), key=priors.__getitem__, default=None)
            for v in values
        ]
        if operands := [operand for operand in found if operand and all(found)]:
            form = "value" if len(operands) == 1 else "several"
            example.gold = Gold(form, tuple(o.worked for o in operands), tuple((o,) for o in operands))
        return
    example.gold = _search(pool, priors, values[0], turn)


def _prior(operand: Operand, asked: Asked, turns: Sequence[Earlier]) -> float:
    words, before, line = set(asked.words), {word for said in asked.turns[1:] for word in said.words}, operand.line
    own = line.terms if line.name else operand.terms
    score = 2 * len(words & own) / (len(own) + 1) + 0.5 * len(words & own) + 0.25 * len(before & own)
    score += 0.6 * len(words & operand.terms) * bool(line.name) + 0.15 * len(words & (line.around | line.terms))
    fit = max(map(operand.fit, (*asked.periods, *asked.span)), default=0)
    used = any(o.line is line for turn in turns for o in turn.operands)
    return score + 0.8 * fit + 0.7 * operand.figure.in_table + 0.6 * line.is_total + used


def _search(pool: Pool, priors: dict[Operand, float], value: float, turn: dict[str, Any]) -> Gold | None:
    text, is_program = turn["question"].lower(), "program" in turn
    in_percent = turn.get("scale") == "percent" or (
        is_program
        and bool(
            _IN_PERCENT.search(text)
            or (any("percent" in said.words for said in pool.asked.turns[1:4]) and len(pool.asked.words) < 3)
        )
    )
    tolerance = 6e-6 if is_program else 0.0051

    def is_right(candidate: Candidate) -> bool:
        is_percent = candidate.form in ("growth", "fall", "pct") or candidate.inner in ("each_ratio", "each_growth")
        if (is_percent and not in_percent and is_program) or (
            candidate.form == "ratio" and in_percent and abs(value) < 20
        ):
            return False
        # In a thread, "and in whole dollars?" is not answered by the same figure in millions.
        scales = (1, 1e3, 1e6, 1e-3, 1e-6) if pool.asked.question.scale or len(pool.asked.turns) == 1 else (1,)
        factors = ((1, 100) if is_percent else scales) if is_program else (1,)
        got = {approximate(candidate.parts[0], scaled=scaled) for scaled in (True, False)}
        return any(abs(one - value * k) <= tolerance * k + abs(one) * 1e-6 for one in got for k in factors)

    def likelihood(candidate: Candidate) -> float:
        own = [priors.get(operand, 1.0) for operand in candidate.operands]
        hinted = candidate.form not in _HINTS or bool(re.search(_HINTS[candidate.form], text))
        is_plain = candidate.form == "value" and not is_program
        return (
            sum(own) / len(own)
            + 2 * hinted
            - 0.1 * candidate.signs
            - 3 * is_plain
            + 4 * (is_program and candidate.form == "value")
        )

    constants = [c for c in CONSTANTS if is_program and re.search(rf"[( _]{c}[,)]", turn["program"])]
    tries = [(INNERS[:1], _FORMS, []), (INNERS[:1], _FORMS[:5] + _FORMS[7:], constants)]
    nested = [inner for inner in INNERS[1:] if inner != "each_fall"]
    for inners, forms, numbers in [*tries[: 1 + bool(constants)], (nested, ("diff", "pct", "ratio", "avg"), [])]:
        listed = Enumerator(pool, priors, numbers, 8).candidates(forms, inners, ())
        if priors and (found := [c for one in listed for c in with_signs(one) if is_right(c)]):
            best = max(found, key=likelihood)
            return Gold(best.form, best.parts, tuple(term.operands for term in best.terms), best.inner)
    return None


def _ranking(pool: Pool, priors: dict[Operand, float], answers: Sequence[str]) -> Gold | None:
    text = pool.asked.question.text.lower()
    is_most, is_least = re.search("larg|high|most|great|bigg", text), re.search("small|low|least", text)
    if len(answers) > 1 or not priors or bool(is_most) == bool(is_least) or re.search(r"than|why|chang", text):
        return None
    form, wanted = "max" if is_most else "min", answers[0].lower().strip()
    for candidate in Enumerator(pool, priors, most=4).candidates([form], ["plain"], ()):
        best = candidate.terms[candidate.parts.index(winner(form, candidate.parts))].operands[0]
        rivals = [term.operands[0] for term in candidate.terms]
        names = [f"{operand.line.name} {operand.figure.column}".lower() for operand in rivals]
        is_over_time = len({operand.line for operand in rivals}) == 1
        if is_over_time and max(priors.get(o, 0) for o in rivals) < max(priors.values()):
            continue  # Any row has a highest year.
        if wanted in names[rivals.index(best)] and sum(wanted in name for name in names) == 1:
            return Gold(form, candidate.parts, tuple(term.operands for term in candidate.terms))
    return None
