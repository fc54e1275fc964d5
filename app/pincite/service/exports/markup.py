"""A playbook review as comments and tracked changes in a copy of the contract's own Word file."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from pincite.domain.errors import DeniedError, UsageError
from pincite.domain.reviews import Column, ReviewCell
from pincite.domain.text import sentences, squeeze
from pincite.retrieval.terms import terms, words
from pincite.review.candidates import VALUE_READERS
from pincite.review.playbook import nearest_acceptable, rule_in_words
from pincite.service.exports.files import write_file
from pincite.service.exports.grids import check_destination
from pincite.service.exports.reviews import answer_of
from pincite.service.exports.tracking import Element, Tracker, open_word, paragraphs, saved, text_of

if TYPE_CHECKING:
    from pincite.service.protocol import Client

FORMATS = {".docx": "Word file with comments and tracked changes"}
_RUN_OF_WORDS = 4
_MOSTLY = 0.6
_SHORTEST_CLAUSE = 12
_LONGEST_SENTENCE = 10_000
_NUMBER = re.compile(r"\s*(?:(?:\d+\.)*\d+\.?|\(\w{1,4}\))\s+")
_TYPED = re.compile(r"\s*((?:\d+\.)*)(\d{1,3})(\.?\s+)")
_AFTER_THE_TERMS = re.compile(
    r"(?i)\s*(?:in witness|as witness|signed\b|executed\b|(?:schedule|exhibit|annex|appendix) \w+\W*$)"
)


class Spot(NamedTuple):
    """A sentence in the Word file."""

    paragraph: Element
    start: int
    end: int

    @property
    def text(self) -> str:
        return text_of(self.paragraph)[self.start : self.end]


def contract_to_mark(pincite: "Client", columns: Sequence[Column], scope: Sequence[str], path: Path) -> str:
    """The one Word file in scope. Amendments and annexes beside it may be of other kinds."""
    check_destination(path, FORMATS)
    if not any(column.has_rule for column in columns):
        raise UsageError("A markup needs a playbook: no column of this checklist says what is acceptable.")
    in_word = [document for document in pincite.documents(scope) if document.name.lower().endswith(".docx")]
    names = [document.name for document in in_word if not document.card.amends] or [d.name for d in in_word]
    if len(names) != 1:
        raise UsageError(
            f"A markup is a copy of one Word (.docx) file, and {len(names)} are in scope. Name it with --in."
        )
    return names[0]


def export_markup(
    pincite: "Client", columns: Sequence[Column], cells: Sequence[ReviewCell], name: str, path: Path
) -> None:
    check_destination(path, FORMATS)
    own = {cell.column: cell for cell in cells if cell.document == name}
    cited = {citation.document for cell in own.values() for citation in cell.citations}
    pincite.authorise_review_export(sorted({name, *cited}), str(path))
    if not (original := pincite.word_original(name)):
        raise DeniedError(f"A markup holds {name} whole, so it needs the rights to read, quote and export all of it.")
    if not (document := open_word(original)):
        raise UsageError(f"{name} is locked or cannot be written to. Save it from Word without a password, and add it.")
    Markup(document).mark([(column, own[column.name]) for column in columns if column.name in own])
    write_file(path, saved(document))


class Markup:
    def __init__(self, document: Any) -> None:
        self._tracker = Tracker(document)
        self._paragraphs = [paragraph for paragraph in paragraphs(document) if text_of(paragraph).strip()]
        self._changes: dict[Element, list[tuple[int, int, str]]] = {}

    def mark(self, cells: Sequence[tuple[Column, ReviewCell]]) -> None:
        if not self._paragraphs:
            raise UsageError("The Word file has no text of its own to mark.")
        spots = [self._spot(column, cell) for column, cell in cells]
        comments, last = [], self._last_clause()
        for (column, cell), spot in zip(cells, spots, strict=True):
            if cell.position in (None, "acceptable"):
                continue
            at, is_proposed = spot.paragraph if spot else self._paragraphs[0], False
            if cell.position == "missing" and column.fallback:
                at = last = self._tracker.insert_after(last, _next_number(last) + column.fallback)
                is_proposed = True
            elif cell.position == "deviates" and spot and all(c.document == cell.document for c in cell.citations):
                is_proposed = self._change(column, cell, spot, is_shared=spots.count(spot) > 1)
            comments.append((at, _comment(column, cell, is_proposed=is_proposed)))
        for paragraph, changes in self._changes.items():
            text = text_of(paragraph)
            for start, end, new in sorted(changes, reverse=True):
                text = text[:start] + new + text[end:]
            self._tracker.rewrite(paragraph, text)
        for paragraph, comment in comments:
            self._tracker.comment(paragraph, comment)

    def _change(self, column: Column, cell: ReviewCell, spot: Spot, *, is_shared: bool) -> bool:
        """Whether the fallback went in. A sentence that also holds another term, or runs on into a list, is kept."""
        changes = self._changes.setdefault(spot.paragraph, [])
        if column.fallback and not is_shared and spot.text.rstrip('"”’)').endswith("."):
            changes.append((spot.start, spot.end, column.fallback))
            return True
        stated = _values(column, cell, spot.text)
        if len(stated) == 1 and (better := nearest_acceptable(column, cell.value or "")):
            start, end = (spot.start + edge for edge in stated[0])
            if not any(start < other[1] and other[0] < end for other in changes):
                changes.append((start, end, better))
        return False

    def _spot(self, column: Column, cell: ReviewCell) -> Spot | None:
        """The sentence of the first cited clause that holds the value, or else is most like the column's words."""
        quote = next((c.quote for c in cell.citations if c.document == cell.document and c.quote), "")
        quoted = _runs(quote)
        spots = [
            spot
            for paragraph in self._paragraphs
            if quoted & _runs(text_of(paragraph))
            for spot in _sentences(paragraph)
            if len((own := _runs(spot.text)) & quoted) > _MOSTLY * min(len(own), len(quoted))
        ]
        wanted = set(terms(f"{column.question} {column.fallback}"))

        def fit(spot: Spot) -> tuple[bool, bool, int]:
            is_verbatim = " ".join(words(spot.text)) in " ".join(words(quote))
            return bool(_values(column, cell, spot.text)), is_verbatim, len(wanted & set(terms(spot.text)))

        return max(spots, key=fit, default=None)

    def _last_clause(self) -> Element:
        """Of the body, before the signatures and the schedules."""
        last = self._paragraphs[0]
        for at, paragraph in enumerate(self._paragraphs):
            text = text_of(paragraph)
            if _AFTER_THE_TERMS.match(text) and at and last is not self._paragraphs[0]:
                break
            is_numbered = _NUMBER.match(text) or paragraph.xpath("w:pPr/w:numPr")
            is_clause = len(text.split()) >= _SHORTEST_CLAUSE or (is_numbered and text.rstrip().endswith("."))
            if is_clause and not paragraph.xpath("ancestor::w:tbl | ancestor::w:txbxContent"):
                last = paragraph
        return last


def _next_number(paragraph: Element) -> str:
    """Where the clauses' numbers are typed. Word's own numbering goes on by itself."""
    if not _NUMBER.match(text_of(paragraph)):
        return ""
    earlier = (
        _TYPED.match(text_of(own)) for own in [paragraph, *paragraph.itersiblings(paragraph.tag, preceding=True)]
    )
    found = next(filter(None, earlier), None)
    return f"{found[1]}{int(found[2]) + 1:0{len(found[2])}}{found[3]}" if found else ""


def _runs(text: str) -> set[tuple[str, ...]]:
    own = words(text)
    return {tuple(own[at : at + _RUN_OF_WORDS]) for at in range(len(own) - _RUN_OF_WORDS + 1)}


def _sentences(paragraph: Element) -> list[Spot]:
    text, spots = text_of(paragraph), []
    at = numbered.end() if (numbered := _NUMBER.match(text)) else 0
    for sentence in sentences(squeeze(text[at:]), _LONGEST_SENTENCE):
        if found := re.compile(r"\s+".join(map(re.escape, sentence.split()))).search(text, at):
            spots.append(Spot(paragraph, *found.span()))
            at = found.end()
    return spots


def _values(column: Column, cell: ReviewCell, text: str) -> list[tuple[int, int]]:
    """Where the cell's value is written."""
    reader = VALUE_READERS.get(column.type)
    if reader:
        return [(value.start, value.end) for value in reader(re.sub(r"\s", " ", text)) if value.text == cell.value]
    places = VALUE_READERS["place"](text) if column.type == "text" else ()
    return [(value.start, value.end) for value in places if value.text == cell.value]


def _comment(column: Column, cell: ReviewCell, *, is_proposed: bool) -> str:
    found = {"missing": "Not found in the contract.", "unsure": "Unsure: check this by hand."}
    parts = [
        column.question,
        found.get(cell.position or "") or f"The contract says: {answer_of(column, cell)}.",
        f"Acceptable: {rule_in_words(column)}.",
        cell.note,
        f"Fallback wording: {column.fallback}" if column.fallback and not is_proposed else "",
    ]
    return " ".join(filter(None, parts))
