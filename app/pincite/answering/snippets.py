"""Cut the passages on the desk into sentences, and rank them so that a prompt carries only the best."""

import re
from itertools import dropwhile
from typing import NamedTuple

from pincite.answering.inquiry import Inquiry
from pincite.domain.answers import Citation
from pincite.domain.library import Document, Passage
from pincite.domain.periods import find_date
from pincite.domain.text import sentences, shorten
from pincite.readers.layout.paragraphs import is_heading
from pincite.retrieval.choice import REPORTS
from pincite.retrieval.question import Question
from pincite.retrieval.ranking import Query, relevance
from pincite.retrieval.terms import terms

_EMBEDDED = 28
_LONGEST_SENTENCE = 450
_TABLE_WEIGHT = 0.8
_HYPOTHETICAL = re.compile(r"\b(?:could|may|might|would|no assurance|risk of)\b|^(?:\W*)If\b")
_ABOUT_RISK = re.compile(r"\b(?:risks?|could|may|might|would|threats?|exposed)\b", re.I)
_SIGNPOST = re.compile(
    r"\b(?:refer to|see (?:note|item|part)|(?:detailed|discussed|described) in)\b|\bfollows?:$|\bfollowing table|:$",
    re.I,
)
_POLICY = re.compile(
    r"\baccount(?:s|ed|ing)? for\b(?! (?:\w+ )?\d)|\baccounting\b|\bpolicy\b|\b(?:is|are) (?:recognized|recorded)\b",
    re.I,
)
_ONE_SEGMENT = re.compile(r"^(?:\S+ ){0,4}segments?\b|^(?:which|what).*\bsegments?\b", re.I)
_PARTICULARS = re.compile(r"(?<=[a-z,] )(?!Company)[A-Z][a-z]+|\d[\d,.]*")


class Snippet(NamedTuple):
    document: Document
    passage: Passage
    text: str
    """Verbatim, so that it can be quoted."""
    score: float = 0.0
    coverage: float = 0.0
    similarity: float = 0.0

    def citation(self) -> Citation:
        return Citation(self.document.name, self.passage.page, self.text, box=self.passage.box)

    @property
    def for_model(self) -> str:
        table = self.passage.table
        if table is None or self.text.count("|") == 0 or self.passage.text.startswith(self.text):
            return self.text
        label, *values = self.text.split(" | ")
        cells = [f"{column} {value}".strip() for column, value in zip(table.columns, values, strict=False) if value]
        return shorten(f"{label}: {'; '.join(cells)}", _LONGEST_SENTENCE)

    @property
    def in_context(self) -> str:
        """A row, or a sentence that leans on the one before it, needs its heading to be understood."""
        leans = self.passage.table or re.match(r"(?:It|This|These|Such|The \W?\d)\b", self.text)
        return f"{self.passage.heading[-80:]}: {self.for_model}" if leans and self.passage.heading else self.for_model

    def extended(self, limit: int) -> "Snippet":
        """With the sentences that follow it in its passage, as far as `limit` characters."""
        whole = self.passage.text
        start = whole.find(self.text)
        if self.passage.table:  # A row means nothing without its header.
            return self._replace(text=whole) if len(whole) <= 2 * limit else self
        end = start + len(self.text)
        for sentence in (s for line in whole[end:].splitlines() for s in sentences(line, _LONGEST_SENTENCE)):
            further = whole.find(sentence, end) + len(sentence)
            if further - start > limit or sentence.endswith(":"):
                break
            end = further
        return self._replace(text=whole[start:end])


def split_passage(document: Document, passage: Passage) -> list[Snippet]:
    lines = passage.text.splitlines()
    if passage.table:
        return [Snippet(document, passage, line) for line in lines if line.strip(" |")]
    # The heading is shown as context, not quoted, unless there is nothing else.
    lines = list(dropwhile(lambda line: line in passage.heading and not find_date(line), lines)) or lines
    texts = [sentence for line in lines for sentence in sentences(line, _LONGEST_SENTENCE)]
    snippets, held = [], ""
    for text in texts:
        # A heading, clause number or lead-in says nothing alone, so it joins the sentence after it.
        start = passage.text.find(held) if held else -1
        joined = passage.text[start : passage.text.find(text, start + len(held)) + len(text)] if held else text
        if len(joined) < 45 or (text.endswith(":") and len(joined) < 250):
            held = joined
        else:
            snippets.append(Snippet(document, passage, joined))
            held = ""
    return [*snippets, Snippet(document, passage, held)] if held else snippets


def rank_snippets(inquiry: Inquiry, query: Query) -> list[Snippet]:
    desk, fits = inquiry.desk, inquiry.sources.fits
    snippets = [
        s for (name, _, _), passage in desk.passages.items() for s in split_passage(desk.documents[name], passage)
    ]
    relevances = relevance(query, [(s.passage.heading, s.for_model) for s in snippets], typical_terms=22)
    scored = []
    for snippet, (score, coverage) in zip(snippets, relevances, strict=True):
        rank = inquiry.ranks.get((snippet.document.name, snippet.passage.page, snippet.passage.position), 12)
        if (snippet.document.name, snippet.passage.page, snippet.passage.position) in inquiry.section_openings:
            score, coverage, rank = score + 1, 1.0, 0
        scored.append(snippet._replace(score=0.5 * score + 0.9 / (3 + rank), coverage=coverage))

    def weight(snippet: Snippet) -> float:
        return fits.get(snippet.document.name, 0.7) * _substance(snippet, inquiry.question)

    scored.sort(key=lambda snippet: -snippet.score * weight(snippet))
    best = scored[:_EMBEDDED]
    if best and (embedder := inquiry.run.resources.embedder()):
        asked = re.sub(r"\s+", " ", inquiry.question.topic or inquiry.question.core)
        vectors = embedder.embed([asked, *(snippet.for_model for snippet in best)])
        similarities = (vectors[1:] @ vectors[0]).tolist()
        best = [
            s._replace(score=s.score + 0.9 * value, similarity=value)
            for s, value in zip(best, similarities, strict=True)
        ]
    weighed = [snippet._replace(score=snippet.score * weight(snippet)) for snippet in best]
    distinct: dict[tuple[str, str], Snippet] = {}
    for snippet in sorted(weighed, key=lambda snippet: -snippet.score):
        # A company repeats its sentences from year to year.
        owner = snippet.document.card.registration or snippet.document.name
        distinct.setdefault((owner, snippet.text[:120]), snippet)
    return list(distinct.values())


def _substance(snippet: Snippet, question: Question) -> float:
    """Reports say the same words in warnings, signposts and policies as in the one sentence that gives the facts."""
    if snippet.passage.table:
        return _TABLE_WEIGHT
    if snippet.document.card.kind not in REPORTS:
        return 1.0
    text = snippet.text
    is_warning = _HYPOTHETICAL.search(text) or "forward-looking" in snippet.passage.heading.lower()
    if (
        (is_warning and not _ABOUT_RISK.search(question.core))
        or _SIGNPOST.search(text)
        or is_heading(text.splitlines()[-1])
    ):
        return 0.7
    if any(aside.search(text) and not aside.search(question.core) for aside in (_POLICY, _ONE_SEGMENT)):
        return 0.8
    return 1 + 0.04 * min(3, len(_PARTICULARS.findall(text)))


def alike(first: Snippet, second: Snippet) -> bool:
    ours, theirs = set(terms(first.text)), set(terms(second.text))
    return len(ours & theirs) >= 0.6 * min(len(ours), len(theirs))


def within_budget(snippets: list[Snippet], characters: int) -> list[Snippet]:
    kept: list[Snippet] = []
    used = 0
    for snippet in snippets:
        if kept and (used + len(snippet.for_model) > characters or snippet.score < 0.6 * snippets[0].score):
            break
        kept.append(snippet)
        used += len(snippet.for_model)
    return kept
