"""Questions about text, from every source, each tied to the clauses that decide it."""

import random
import re
import zlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import groupby
from pathlib import Path
from typing import Any

from pincite.answering.question.roles import as_read
from pincite.domain.documents import Block, Page
from pincite.matter.values import dates_in, durations_in
from training.papers import (
    QUESTIONS,
    Paper,
    contracts,
    file_paper,
    fingerprint,
    is_held_out,
    plain_words,
    records,
    span_in,
    text_paper,
)

FIGURE_QUESTIONS = sorted(QUESTIONS.glob("reports/**/*.figures.txt"))
NEVER_TAUGHT = (
    "Post-Termination Services",
    "Revenue/Profit Sharing",
    "Ip Ownership Assignment",
    "Non-Transferable License",
    "Covenant Not To Sue",
    "Liquidated Damages",
)
"""Categories that no model sees, so that a review of a new column can be measured."""
VALUE_CATEGORIES = (
    "Document Name",
    "Parties",
    "Agreement Date",
    "Effective Date",
    "Expiration Date",
    "Renewal Term",
    "Notice Period To Terminate Renewal",
    "Governing Law",
    "Warranty Duration",
)
_COMMON_CATEGORIES = (
    "Termination For Convenience",
    "Change Of Control",
    "Anti-Assignment",
    "Cap On Liability",
    "Non-Compete",
    "Audit Rights",
    "Exclusivity",
)
_REPORT_FOLDERS = ("finance/filings", "wording/ifrs", "accounts/practice")
_OF_FIGURES = ("V|", "X|", "B|", "R|", "U|")
_STANCES = {"Entailment": "yes", "Contradiction": "no", "NotMentioned": "silent"}
_OPPOSITE = {"yes": "no", "no": "yes", "silent": "silent"}
_WITH_AN_EARLIER_QUESTION = 0.1
_LONGEST_CONTRACT = 120_000


@dataclass(eq=False)
class Example:
    paper: Paper
    question: str
    kind: str
    """yes, no, span, passage, compute or silent."""
    decisive: list[int] = field(default_factory=list)
    """Any one of these clauses settles it, with the help of `related`."""
    related: list[int] = field(default_factory=list)
    """For a silent paper, the near misses."""
    answer: str = ""
    earlier: str = ""
    source: str = "written"

    @property
    def asked(self) -> str:
        return as_read(self.question, self.paper.roles, self.earlier)

    @property
    def is_held_out(self) -> bool:
        return is_held_out(self.paper.name)


def paper_texts(data: Path) -> dict[str, str]:
    texts = {contract["contract"]: contract["text"] for contract in contracts(data)}
    return texts | {paper["paper"]: paper["text"] for paper in records(QUESTIONS / "papers.jsonl")}


def written(data: Path, work: Path) -> Iterator[Example]:
    texts, seeded = paper_texts(data), random.Random(0)
    for name, lines in groupby(records(QUESTIONS / "clauses.jsonl"), lambda line: line["paper"]):
        text, rows = texts[name], list(lines)
        paper = text_paper(name, text, work)
        for number, row in enumerate(rows):
            found = [paper.holding(text[start:end]) for start, end in row["at"]]
            answer = text[slice(*row["answer"])] if "answer" in row else ""
            example = _example(paper, row["question"], row["kind"], found, answer)
            if row.get("follows"):
                example.earlier = rows[number - 1]["question"]
            elif seeded.random() < _WITH_AN_EARLIER_QUESTION:
                example.earlier = rows[max(0, number - seeded.randint(1, 3))]["question"] if number else ""
            if example.decisive or example.kind == "silent":
                yield example


def _example(paper: Paper, question: str, kind: str, found: Sequence[list[int]], answer: str = "") -> Example:
    every = list(dict.fromkeys(at for holding in found for at in holding))
    first = [at for holding in found[:1] for at in holding if not answer or span_in(paper.clauses[at], answer)]
    decisive = [] if kind == "silent" else first[:1]
    return Example(paper, question, kind, decisive, [at for at in every if at not in decisive], answer)


def report_prose(data: Path, work: Path) -> Iterator[Example]:
    excerpts = {paper.name: paper for paper, _ in _excerpts(data)}
    for name, rows in groupby(records(QUESTIONS / "report_prose.jsonl"), lambda line: line["paper"]):
        paper = excerpts.get(name) or file_paper(data / name, work)
        for row in rows:
            for at, clause in enumerate(paper.clauses):
                words = plain_words(clause.words) if clause.parts[0].page in row["pages"] else []
                runs = (words[start : start + row["words"]] for start in range(len(words)))
                if quoted := next((run for run in runs if fingerprint(run) == row["fingerprint"]), None):
                    answer = " ".join(quoted) if row["kind"] == "span" else ""
                    yield Example(paper, row["question"], row["kind"], [at], answer=answer, source="reports")
                    break


def whole_reports(data: Path) -> dict[str, Path]:
    return {path.name: path for folder in _REPORT_FOLDERS for path in (data / folder).iterdir()}


def report_figures(data: Path, work: Path) -> Iterator[Example]:
    """Questions for a figure that is printed, that must be worked out, or that the report lacks."""
    reports = whole_reports(data)
    for path in FIGURE_QUESTIONS:
        if report := reports.get(f"{path.name.partition('.')[0]}.pdf"):
            paper, by_page = file_paper(report, work), defaultdict(list)
            for at, clause in enumerate(paper.clauses):
                by_page[str(clause.parts[0].page)].append(at)
            lines = (line.split("|")[:4] for line in path.read_text().splitlines() if line[:2] in _OF_FIGURES)
            for kind, page, question, answer in lines:
                if kind != "V":
                    yield Example(paper, question, "silent" if kind == "U" else "compute", source="figures")
                elif own := [at for at in by_page[page] if _prints(paper.clauses[at].words, answer)]:
                    # A short figure elsewhere is a coincidence.
                    elsewhere = enumerate(paper.clauses if len(answer) > 2 else ())
                    holding = [at for at, clause in elsewhere if _prints(clause.words, answer)]
                    yield Example(paper, question, "span", own[:1], holding, answer, source="figures")


def _prints(words: str, figure: str) -> bool:
    digits = figure.strip("()-")
    return digits in words and bool(re.search(rf"(?<![\d.,]){re.escape(digits)}(?![.,]?\d)", words))


@cache
def _excerpts(data: Path) -> list[tuple[Paper, list[dict[str, Any]]]]:
    """TAT-QA's pages of one report together stand for it."""
    by_report: dict[str, list[dict[str, Any]]] = defaultdict(list)
    for page in records(data / "training/table_questions.jsonl.gz"):
        by_report[page["report"]].append(page)
    found = []
    for name, pages in by_report.items():
        prose = ("\n".join(line for line in page["page"].splitlines() if "|" not in line) for page in pages)
        found.append((Paper(name, [Page(number, _blocks(text)) for number, text in enumerate(prose, 1)]), pages))
    return found


def public_reports(data: Path) -> Iterator[Example]:
    """TAT-QA's questions that a sentence answers."""
    for paper, pages in _excerpts(data):
        for number, page in enumerate(pages, 1):
            own = [at for at, clause in enumerate(paper.clauses) if clause.parts[0].page == number]
            for row in (row for row in page["questions"] if row["type"] in ("span", "multi-span")):
                answers = [str(answer) for answer in row["answer"]]
                holding = [at for at in own if all(span_in(paper.clauses[at], answer) for answer in answers)]
                if holding and any(character.isalpha() for character in answers[0]):
                    kind, answer = ("span", answers[0]) if len(answers) == 1 else ("passage", "")
                    yield Example(paper, row["question"], kind, holding[:1], holding[1:], answer, source="reports")


def public_verdicts(data: Path) -> Iterator[tuple[str, str, str]]:
    """A question, a passage and its verdict, from BoolQ and ShARC."""
    for row in records(data / "training/yes_no.jsonl.gz"):
        yield row["question"], row["passage"], "yes" if row["answer"] else "no"
    for row in records(data / "training/rules.jsonl.gz"):
        if verdict := {"Yes": "yes", "No": "no", "Irrelevant": "silent"}.get(row["answer"]):
            told = (f"{turn['follow_up_question']} {turn['follow_up_answer']}." for turn in row["history"])
            yield as_read(" ".join([row["scenario"], *told, row["question"]]), {}), row["snippet"], verdict


def _blocks(text: str) -> tuple[Block, ...]:
    return tuple(Block(line.strip()) for line in text.splitlines() if line.strip())


def column_wordings() -> dict[str, list[str]]:
    """By category. Those of the opposite polarity are under its name after "!"."""
    wordings: dict[str, list[str]] = defaultdict(list)
    for row in records(QUESTIONS / "columns.jsonl"):
        wordings[row["kind"]].append(row["question"])
    return wordings


def commercial_columns(data: Path, work: Path) -> Iterator[Example]:
    wordings, seeded = column_wordings(), random.Random(0)
    for contract in (one for one in contracts(data) if len(one["text"]) < _LONGEST_CONTRACT):
        paper = text_paper(contract["contract"], contract["text"], work)
        for label in contract["labels"]:
            category, quotations = label["category"], label["clauses"]
            is_common = category in _COMMON_CATEGORIES or category in VALUE_CATEGORIES
            if category in NEVER_TAUGHT or not (quotations or is_common or seeded.random() < 0.15):
                continue
            found = list(dict.fromkeys(at for quotation in quotations for at in paper.holding(quotation)[:1]))
            kind = "silent" if not quotations else "span" if category in VALUE_CATEGORIES else "yes"
            answer = _value(category, label["answer"] or "", quotations[0]) if kind == "span" else ""
            if answer:
                found.sort(key=lambda at: not span_in(paper.clauses[at], answer))
            if found or kind == "silent":
                question = seeded.choice(wordings[category])
                kind = "passage" if category == "Parties" and found else kind
                yield Example(paper, question, kind, found[:2], found[2:], answer, source="columns")


def _value(category: str, answer: str, quotation: str) -> str:
    """The labels give a tidied value and a whole sentence. The words wanted are where the two meet."""
    if category == "Governing Law":
        return answer.split(",")[0].split(";")[0]
    if category == "Document Name":
        return quotation
    numbers = set(plain_words(answer))
    dates, durations = dates_in(quotation) if category.endswith("Date") else [], durations_in(quotation)
    fitting = [one for one in dates if one.text and one.text[2:4] == answer[-2:]]
    fitting += [one for one in durations if one.text and one.text.split()[0] in numbers and "/" not in answer]
    fitting += durations[:1] if category == "Expiration Date" and len(durations) == 1 else []
    return quotation[fitting[0].start : fitting[0].end] if fitting else ""


def nda_columns(data: Path) -> Iterator[Example]:
    """Only the evidence of these agreements is public, so an agreement is the evidence for all its statements."""
    wordings, seeded = column_wordings(), random.Random(0)
    rows = list(records(data / "training/nda_evidence.jsonl.gz"))
    names = {text: f"nda{at}" for at, text in enumerate(dict.fromkeys(row["statement"] for row in rows))}
    for number, group in groupby(rows, lambda row: row["agreement"]):
        own = list(group)
        in_order = sorted(own, key=lambda row: (row["stance"] == "NotMentioned", zlib.crc32(row["text"].encode())))
        paper = _agreement(f"nda-{number}", [row["text"] for row in in_order])
        for row in own:
            kind, name = _STANCES[row["stance"]], names[row["statement"]]
            found = [] if kind == "silent" else paper.holding(row["text"])
            if seeded.random() < 0.12:
                kind, name = _OPPOSITE[kind], f"!{name}"
            if found or kind == "silent":
                yield Example(paper, seeded.choice(wordings[name]), kind, found[:1], found[1:], source="columns")


def _agreement(name: str, evidence: Sequence[str]) -> Paper:
    lines = dict.fromkeys(line.strip() for text in evidence for line in text.splitlines())
    return Paper(name, [Page(1, _blocks("\n".join(lines)))])
