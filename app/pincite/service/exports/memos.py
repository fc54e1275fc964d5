"""An answer or a thread as a memo, in Markdown or DOCX."""

import io
import re
from collections.abc import Iterator, Sequence
from datetime import date
from types import MappingProxyType
from typing import Literal, NamedTuple

from pincite.domain.answers import Answer, AnswerTable
from pincite.domain.tables import table_cells
from pincite.domain.text import listed, scrub, squeeze
from pincite.service.display import outcomes
from pincite.service.exports.snips import Snips, add_to_word

Kind = Literal["title", "heading", "text", "item", "quote"]

_WORD_STYLES: dict[Kind, str] = {
    "title": "Title",
    "heading": "Heading 1",
    "text": "Normal",
    "item": "List Bullet",
    "quote": "Quote",
}
_MARKDOWN_PREFIXES: dict[Kind, str] = {"title": "# ", "heading": "## ", "text": "", "item": "- ", "quote": "> "}
# A mark like [1] stays readable: it cannot become a link, since "(" after it and other brackets are escaped.
_MARKDOWN_SIGNS = re.compile(r"[\\`*_<>&~$|]|\[(?!\d+\])|(?<=\])[(:]|^[#+=-]|(?:(?<=^\d)|(?<=^\d\d))[.)](?= )")


class Memo(NamedTuple):
    answers: Sequence[Answer]
    author: str
    matter: str
    day: date
    snips: Snips = MappingProxyType({})


def _parts(memo: Memo) -> Iterator[tuple[Kind, str] | AnswerTable | bytes]:
    """Bytes are a picture."""
    yield "title", "Memo"
    heading = {"Date": f"{memo.day.day} {memo.day:%B %Y}", "Author": memo.author, "Matter": memo.matter}
    yield from (("text", f"{name}: {text}") for name, text in heading.items() if text)
    for number, answer in enumerate(memo.answers, 1):
        yield "heading", f"Question {number}" if len(memo.answers) > 1 else "Question"
        yield from _answer(answer, memo.snips)
    yield "heading", "Record"
    traces = listed([answer.trace for answer in memo.answers])
    yield "text", f"Prepared with Pincite from the documents cited. Reference in its audit trail: {traces}."


def _answer(answer: Answer, snips: Snips) -> Iterator[tuple[Kind, str] | AnswerTable | bytes]:
    yield "text", answer.question
    if answer.understood_as and not answer.understood_as.endswith(answer.question):
        yield "text", f"Understood as: {answer.understood_as}"
    yield "heading", "Answer" if answer.outcome == "answered" else outcomes.HEADLINES[answer.outcome]
    yield "text", outcomes.statement(answer)
    if answer.table:
        yield answer.table
    if calculation := answer.calculation:
        yield "heading", "Calculation"
        yield "text", calculation.formula
        for operand in calculation.operands:
            yield "item", f"{operand.name}: {outcomes.figure(operand.value)} {operand.unit} [{operand.citation}]"
        yield "text", f"{calculation.expression} = {outcomes.figure(calculation.result)}"
    for heading, items in (("Assumptions", answer.assumptions), ("Missing", answer.gaps)):
        if items:
            yield "heading", heading
            yield from (("item", item) for item in items)
    if answer.citations:
        yield "heading", "Sources" if answer.outcome in ("answered", "conflict") else "Found so far"
    for mark, citation in enumerate(answer.citations, 1):
        yield "text", f"[{mark}] {outcomes.place(citation)}"
        if citation.quote:
            yield "quote", citation.quote
        if citation in snips:
            yield snips[citation]


def storable(text: str) -> str:
    """Without the characters that XML forbids or that could reorder a line."""
    return re.sub("[\ufffe\uffff]", "", scrub(text))


def markdown_memo(memo: Memo) -> bytes:
    """Document text is escaped, so that a quotation cannot become a link, an image or HTML."""
    paragraphs = [
        _markdown_table(part) if isinstance(part, AnswerTable) else _MARKDOWN_PREFIXES[part[0]] + _escaped(part[1])
        for part in _parts(memo)
        if not isinstance(part, bytes)
    ]
    return ("\n\n".join(paragraphs) + "\n").encode()


def _escaped(text: str) -> str:
    return _MARKDOWN_SIGNS.sub(r"\\\g<0>", squeeze(storable(text)))


def _markdown_table(table: AnswerTable) -> str:
    header, *rows = ([_escaped(cell) for cell in row] for row in table_cells(table))
    rule = ["---", *["---:"] * (len(header) - 1)]
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, rule, *rows))


def word_memo(memo: Memo) -> bytes:
    import docx

    document = docx.Document()
    document.core_properties.author = storable(memo.author)[:255] or "Pincite"
    document.core_properties.comments = f"Trace {memo.answers[-1].trace}"
    for part in _parts(memo):
        if isinstance(part, bytes):
            add_to_word(document, part)
        elif isinstance(part, AnswerTable):
            grid = document.add_table(0, len(part.columns), "Light List")
            for row in table_cells(part):
                for cell, text in zip(grid.add_row().cells, row, strict=True):
                    cell.text = storable(text)
        else:
            document.add_paragraph(storable(part[1]), _WORD_STYLES[part[0]])
    file = io.BytesIO()
    document.save(file)
    return file.getvalue()
