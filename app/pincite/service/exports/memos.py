"""An answer as a memo, in Markdown or DOCX."""

import io
import re
from collections.abc import Iterator
from typing import Literal

from pincite.domain.answers import Answer
from pincite.domain.text import scrub, squeeze
from pincite.service.display import outcomes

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


def _parts(answer: Answer) -> Iterator[tuple[Kind, str]]:
    yield "title", "Memo"
    yield "heading", "Question"
    yield "text", answer.question
    yield "heading", "Answer" if answer.outcome == "answered" else outcomes.HEADLINES[answer.outcome]
    yield "text", outcomes.statement(answer)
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
    yield "heading", "Record"
    yield "text", f"Trace {answer.trace}, {answer.lane} lane. {answer.stop_reason}"


def storable(text: str) -> str:
    """Without the characters that XML forbids or that could reorder a line."""
    return re.sub("[\ufffe\uffff]", "", scrub(text))


def markdown_memo(answer: Answer) -> bytes:
    """Document text is escaped, so that a quotation cannot become a link, an image or HTML."""
    paragraphs = [
        _MARKDOWN_PREFIXES[kind] + _MARKDOWN_SIGNS.sub(r"\\\g<0>", squeeze(storable(text)))
        for kind, text in _parts(answer)
    ]
    return ("\n\n".join(paragraphs) + "\n").encode()


def word_memo(answer: Answer) -> bytes:
    import docx

    document = docx.Document()
    document.core_properties.author = "Pincite"
    document.core_properties.comments = f"Trace {answer.trace}"
    for kind, text in _parts(answer):
        document.add_paragraph(storable(text), _WORD_STYLES[kind])
    file = io.BytesIO()
    document.save(file)
    return file.getvalue()
