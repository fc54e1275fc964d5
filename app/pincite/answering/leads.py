"""Follow a cross-reference, defined term or footnote to the text that it points at."""

import re
from typing import Literal, NamedTuple

from pincite.answering.inquiry import Inquiry
from pincite.answering.snippets import Snippet, split_passage

_REFERENCE = re.compile(
    r"\b(?:in|under|per|see|to|by) ((?:Section|Clause|Article|Note|Schedule|Exhibit|Annex|Appendix|Item)"
    r" (?:\d+[A-Z]?(?:\.\d+)*|[IVX]+|[A-Z])\b(?:\(\w{1,4}\))*)",
    re.I,
)
_DEFINED_TERM = re.compile(
    r"\b(?:the|an?|any|each) ((?:[A-Z][a-z]+ ){0,3}(?:Period|Date|Fee|Rate|Price|Term|Amount|Cap|Territory"
    r"|Limit|Notice|Threshold))\b"
)
_FOOTNOTE = re.compile(r"(?<=[a-z.%])(\(\d\)|\*+)(?=\s|$)")
_FOLLOWED = 3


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


def follow(inquiry: Inquiry, lead: Lead) -> list[Snippet]:
    """The first sentences at the lead's target."""
    document, reason = lead.origin.document, f"{lead}, which the evidence relies on."
    if lead.kind == "reference":
        location = inquiry.navigate(document.name, lead.target, reason)
        pages, opening = ([location.page], re.escape(location.title[:30])) if location else ([], "")
    elif lead.kind == "term":
        opening = rf"[\"“]{lead.target}[\"”]|\b{lead.target} (?:shall )?means?\b"
        pages = [match.page for match in inquiry.grep(opening, document.name, reason, regex=True)[:1]]
    else:
        pages, opening = [lead.origin.passage.page], rf"(?m)^{re.escape(lead.target)}"
    inquiry.read(document.name, pages, f"Read {lead.target}.")
    passages = sorted(
        (key, passage) for key, passage in inquiry.desk.passages.items() if key[0] == document.name and key[1] in pages
    )
    snippets = [snippet for _, passage in passages for snippet in split_passage(document, passage)]
    for start, snippet in enumerate(snippets):
        opens = re.search(opening, snippet.text) or (
            lead.kind == "reference" and re.search(opening, snippet.passage.heading)
        )
        if opens and snippet.text != lead.origin.text:
            return snippets[start : start + (_FOLLOWED if lead.kind == "reference" else 1)]
    return []
