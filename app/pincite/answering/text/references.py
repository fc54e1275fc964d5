"""Follow a cross-reference, defined term or footnote to the text that it points at."""

import re
from typing import Literal, NamedTuple

from pincite.answering.evidence.released import Evidence
from pincite.answering.loop.moves import Grep, Move, Navigate, Read
from pincite.answering.text.snippets import Snippet, split_passage
from pincite.retrieval.passages import split_page

NUMBERED = re.compile(
    r"\b(?i:section|clause|article|note|schedule|exhibit|annex|appendix|item)"
    r" (?:\d+[A-Za-z]?(?:\.\d+)*|[IVX]+|[A-Z])\b(?:\(\w{1,4}\))*"
)
_REFERENCE = re.compile(rf"\b(?i:in|under|per|see|to|by) ({NUMBERED.pattern})")
_DEFINED_TERM = re.compile(
    r"\b(?:the|an?|any|each) ((?:[A-Z][a-z]+ ){0,3}(?:Period|Date|Fee|Rate|Price|Term|Amount|Cap|Territory"
    r"|Limit|Notice|Threshold))\b"
)
_FOOTNOTE = re.compile(r"(?<=[a-z.%])(\(\d\)|\*+)(?=\s|$)")
_FOLLOWED, _PASSAGE = 3, 700


class Lead(NamedTuple):
    kind: Literal["reference", "term", "footnote"]
    target: str
    origin: Snippet

    def __str__(self) -> str:
        verb = {"reference": "Follow the reference to", "term": "Find the definition of", "footnote": "Read footnote"}
        return f"{verb[self.kind]} {self.target}"


def leads_in(snippet: Snippet, text: str | None = None) -> list[Lead]:
    """The pointers in a snippet, or in just the part of it given."""
    text = snippet.text if text is None else text
    found = [
        Lead("reference", match[1], snippet)
        for match in _REFERENCE.finditer(f"in {text}")
        if not snippet.text.startswith(match[1])
    ]
    terms = [match[1] for match in _DEFINED_TERM.finditer(f"the {text}")]
    found += [Lead("term", term, snippet) for term in terms if not re.search(rf"[\"“]{term}[\"”]", snippet.text)]
    found += [Lead("footnote", match[1], snippet) for match in _FOOTNOTE.finditer(text)]
    return list(dict.fromkeys(found))


def move_to(lead: Lead) -> Move:
    name, reason = lead.origin.document.name, f"{lead}, which the evidence relies on."
    if lead.kind == "reference":
        return Navigate(reason, name, lead.target, pages=1)
    if lead.kind == "term":
        return Grep(reason, name, _opening(lead), regex=True, pages=1)
    return Read(reason, name, (lead.origin.passage.page,))


def _opening(lead: Lead) -> str:
    if lead.kind == "term":
        return rf"[\"“]{lead.target}[\"”]|\b{lead.target} (?:shall )?means?\b"
    number = re.escape(lead.target.partition(" ")[2].partition("(")[0])
    numbered = f"|{number}[.) ]" if number[:1].isdigit() else ""
    return rf"(?im)^(?:{re.escape(lead.target)}(?![\w.]\w){numbered})"


def at_target(evidence: Evidence, lead: Lead) -> list[Snippet]:
    """The first sentences at the lead's target, if that is in evidence."""
    document = lead.origin.document
    released = sorted((item for item in evidence.passages.items() if item[0][0] == document.name), key=lambda i: i[0])
    as_read = (p for page in evidence.views.get(document.name, ()) for p in split_page(page, _PASSAGE))
    passages = as_read if document.name in evidence.views else (passage for _, passage in released)
    snippets = [snippet for passage in passages for snippet in split_passage(document, passage)]
    for start, snippet in enumerate(snippets):
        texts = [snippet.text, *[snippet.passage.heading] * (lead.kind == "reference")]
        if any(re.search(_opening(lead), text) for text in texts) and lead.origin.text not in snippet.text:
            return snippets[start : start + (_FOLLOWED if lead.kind == "reference" else 1)]
    return []
