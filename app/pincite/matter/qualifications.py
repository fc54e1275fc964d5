"""What a rule must be read with: its list, its exceptions, and the definitions of its terms."""

import re
from collections.abc import Iterator, Sequence

from pincite.matter.structure import Address, Paragraph, clause_at, defined_terms, references, with_items

_EXCEPTS = re.compile(
    r"(?i)\b(?:do(?:es)?|shall|will) not (?:apply|limit|prevent|restrict|extend)|\bnothing in\b|\bnotwithstanding\b"
    r"|\bdespite\b|\bhas no effect unless"
)
_QUALIFIES = re.compile(r"(?i)(?:^|[.;] )(?:however|but|except|unless|provided|notwithstanding the|the foregoing)\b")
_SUBJECT_TO = re.compile(r"(?i)\b(?:subject to|(?:except|save|other than) (?:as|for)(?: \w+){0,3}) $")
_TERM_ENDS = re.compile(
    r"(?i)\b(?:agreement|term)\b.{0,40}\b(?:ends?|expires?|terminates?|lasts?|continues?|remains?)\b"
)
_OUTLIVES = re.compile(
    r"(?i)\bsurviv|\b(?:continue|remain|appl)\w*.{0,60}\b(?:after|following) .{0,30}\b(?:ends|terminat|expir)"
)
_MOST_DEFINITIONS = 2


def exceptions_to(paragraphs: Sequence[Paragraph], index: int) -> Iterator[int]:
    rule = paragraphs[index]
    own = with_items(paragraphs, index)
    if len(own) > 1 or (len(rule.sentences()) > 1 and (_QUALIFIES.search(rule.words) or _EXCEPTS.search(rule.words))):
        yield from own
    for address, found in references(rule.text):
        if _SUBJECT_TO.search(rule.text[: found.start()]):
            yield from clause_at(paragraphs, address)
    for other, paragraph in enumerate(paragraphs):
        is_next = other == own.stop and paragraph.address[:1] == rule.address[:1] and _QUALIFIES.match(paragraph.words)
        is_sibling = bool(rule.address) and paragraph.address[:1] == rule.address[:1]
        outlives = is_sibling and _TERM_ENDS.search(rule.text) and _OUTLIVES.search(paragraph.text)
        if other != index and (
            is_next or outlives or (_EXCEPTS.search(paragraph.text) and _names(paragraph, rule.address))
        ):
            yield from with_items(paragraphs, other)


def definitions_used(paragraphs: Sequence[Paragraph], index: int, answer: str) -> Iterator[int]:
    """Of the terms that both the rule and the answer use."""
    rule = paragraphs[index]
    used = [term for term in defined_terms(paragraphs) if term in rule.text and term in answer and term != rule.term]
    listed = [i for term in used for i, paragraph in enumerate(paragraphs) if paragraph.term == term]
    for start in listed[:_MOST_DEFINITIONS]:
        yield from with_items(paragraphs, start)


def _names(paragraph: Paragraph, address: Address) -> bool:
    return any(address[: len(target)] == target for target, _ in references(paragraph.words))
