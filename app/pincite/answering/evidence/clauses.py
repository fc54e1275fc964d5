"""Cut a paper into clauses: each short enough to read at once, with the caption and lead-in that it is read under."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby

from pincite.domain.answers import Citation
from pincite.domain.documents import Table
from pincite.domain.text import sentences, shorten, squeeze
from pincite.matter.structure import Address, Paragraph
from pincite.retrieval.terms import terms

_LONGEST_WHOLE = 950
_LONGEST_PART = 700
_SHORTEST = 110
_LONGEST_CAPTION = 80
_LONGEST_LEAD_IN = 220
_LONGEST_LIST = 40
_RULED_LINE = re.compile(r"[-_=.*]{5,}")
_ENDS_A_SENTENCE = re.compile(r"[.?!][\"”’)\]]*$")
_INTRODUCES = re.compile(r":-?$|[—–]$")


@dataclass(frozen=True, eq=False)
class Clause:
    parts: tuple[Paragraph, ...]
    """Its own words: whole paragraphs, or sentences of a long one."""
    whole: tuple[Paragraph, ...]
    """The paragraphs that those are in, after the lead-in of their list."""
    caption: str = ""
    lead_in: str = ""

    @property
    def document(self) -> str:
        return self.parts[0].document

    @property
    def address(self) -> Address:
        """A heading is read with the paragraph under it, which is the one to name."""
        return next((part for part in self.parts if not _is_heading(part)), self.parts[0]).address

    @property
    def tables(self) -> list[Table]:
        return [part.block.table for part in self.parts if part.block.table]

    @cached_property
    def words(self) -> str:
        return squeeze(" ".join(part.text for part in self.parts))

    @cached_property
    def text(self) -> str:
        """What a model reads. It has as many words as `words`, after those of the caption and the lead-in."""
        caption = f"{self.caption}." if self.caption and self.caption not in self.words[:_LONGEST_CAPTION] else ""
        # Capitals cost twice the tokens and are understood less well.
        pieces = (_calm(piece) for piece in (caption, self.lead_in, *(part.text for part in self.parts)))
        return _RULED_LINE.sub("***", squeeze(" ".join(pieces)))

    @cached_property
    def terms(self) -> tuple[str, ...]:
        return terms(self.text)

    def span(self, first: int, last: int) -> str:
        """The words as printed, for a span of the words of `text`. It is empty if they are all in the context."""
        own = self.words.split()
        context = len(self.text.split()) - len(own)
        return " ".join(own[max(0, first - context) : max(0, last + 1 - context)])


def split_clauses(paragraphs: Sequence[Paragraph]) -> list[Clause]:
    clauses: list[Clause] = []
    for caption, provision in _provisions(paragraphs):
        last = clauses[-1] if clauses else None
        length = sum(len(paragraph.text) for paragraph in provision)
        if length > _LONGEST_WHOLE:
            clauses += _parts(caption, provision)
        elif last and _is_a_fragment(last, provision[0]) and len(last.words) + length < _LONGEST_PART:
            clauses[-1] = Clause((*last.parts, *provision), (*last.whole, *provision), last.caption)
        else:
            clauses.append(Clause(provision, provision, caption))
    return [clause for clause in clauses if clause.terms]


def read_together(clauses: Sequence[Clause]) -> str:
    return " … ".join(clause.text for clause in clauses)


def are_bare_tables(clauses: Sequence[Clause]) -> bool:
    """Rows, with no more than titles and footers beside them."""
    others = [clause for clause in clauses if not clause.tables]
    has_prose = any(_ENDS_A_SENTENCE.search(part.text) for clause in others for part in clause.parts)
    return len(others) < len(clauses) / 2 and not has_prose


def citations_of(parts: Sequence[Paragraph]) -> list[Citation]:
    """One for each run of text on a page."""
    runs: list[list[Paragraph]] = []
    for part in parts:
        before = runs[-1][-1] if runs else None
        if before and before[:2] == part[:2] and _follows(before, part):
            runs[-1].append(part)
        else:
            runs.append([part])
    return [run[0].citation(_as_printed(run)) for run in runs]


def _as_printed(run: Sequence[Paragraph]) -> str:
    blocks = (list(parts) for _, parts in groupby(run, lambda part: part.position))
    return "\n".join(("\n" if parts[0].block.table else " ").join(part.text for part in parts) for parts in blocks)


def _follows(before: Paragraph, after: Paragraph) -> bool:
    if before.position == after.position:
        return squeeze(f"{before.text} {after.text}") in squeeze(after.block.text)
    is_next = after.position == before.position + 1
    return is_next and before.block.text.endswith(before.text) and after.block.text.startswith(after.text)


def _is_a_fragment(clause: Clause, following: Paragraph) -> bool:
    """A line of a form or a title page says little alone."""
    is_numbered_sentence = clause.parts[0].marker and _ENDS_A_SENTENCE.search(clause.words)
    is_short = len(clause.words) < _SHORTEST and not (clause.lead_in or is_numbered_sentence)
    return is_short and clause.document == following.document and clause.parts[0].address == following.address


def _provisions(paragraphs: Sequence[Paragraph]) -> Iterator[tuple[str, tuple[Paragraph, ...]]]:
    """Each paragraph with the rest of its sentence or the list that it opens, and its caption."""
    captions: dict[Address, str] = {}
    heading, start = "", 0
    while start < len(paragraphs):
        first, body = paragraphs[start], start
        while body < min(start + 3, len(paragraphs) - 1) and _is_heading(paragraphs[body]):
            heading = paragraphs[body].words.strip(".: ") or heading
            if paragraphs[body].address:
                captions.setdefault(paragraphs[body].address, heading)
            body += 1
        end = body + 1
        while end < len(paragraphs) and end - body < _LONGEST_LIST and _goes_on(paragraphs[body:end], paragraphs[end]):
            end += 1
        address = paragraphs[body].address
        if address and first.marker and first.caption:
            captions.setdefault(first.address, first.caption)
        above = (captions.get(address[:depth]) for depth in range(len(address), 0, -1))
        yield next(filter(None, above), "" if address else heading), tuple(paragraphs[start:end])
        start = end


def _is_heading(paragraph: Paragraph) -> bool:
    words = paragraph.words.rstrip(".: ")
    if paragraph.block.table or len(words) > _LONGEST_CAPTION:
        return False
    is_titled = words == paragraph.caption and (words.isupper() or words.istitle() or paragraph.marker[:1].isdigit())
    return not words or paragraph.block.kind == "heading" or is_titled


def _goes_on(so_far: Sequence[Paragraph], following: Paragraph) -> bool:
    first, last = so_far[0], so_far[-1]
    if following.continues:
        return True
    if following.term or following.block.kind == "heading" or last.block.table:
        return False
    is_item = following.address[: len(first.address)] == first.address and following.address != first.address
    opener = next((one for one in so_far if not one.continues and one is not first), None)
    # "The parties agree as follows:" opens the whole agreement, not a list.
    if following.marker[:1].isdigit() and not first.address and (following.caption or len(following.sentences()) > 1):
        return False
    if opener is None:
        return bool(_INTRODUCES.search(last.text)) or (is_item and not _ENDS_A_SENTENCE.search(last.text))
    is_like_the_items = is_item and bool(following.marker)
    is_bullet = not following.text[:1].isalnum() and following.text[:1] == opener.text[:1] and not following.marker
    is_open = not _ENDS_A_SENTENCE.search(last.text) and following.address[:1] == first.address[:1]
    return is_like_the_items or is_bullet or is_open


def _parts(caption: str, provision: Sequence[Paragraph]) -> Iterator[Clause]:
    pieces = [
        (paragraph, paragraph._replace(text=text))
        for paragraph in provision
        for text in (paragraph.text.splitlines() if paragraph.block.table else sentences(paragraph.text, _LONGEST_PART))
    ]
    groups: list[list[tuple[Paragraph, Paragraph]]] = [[]]
    for paragraph, piece in pieces:
        held = sum(len(part.text) for _, part in groups[-1])
        if held >= _SHORTEST and held + len(piece.text) > _LONGEST_PART:
            groups.append([])
        groups[-1].append((paragraph, piece))
    opener: tuple[Paragraph, Paragraph] | None = None
    before = ""
    for group in groups:
        own = list({id(paragraph): paragraph for paragraph, _ in group}.values())
        first, lead_in = group[0][1], ""
        if first.block.table and not first.block.text.startswith(first.text):
            lead_in = shorten(first.block.text.partition("\n")[0], _LONGEST_LEAD_IN)
        elif opener and opener[0] is not own[0] and (own[0].marker or not _ENDS_A_SENTENCE.search(before)):
            lead_in, own = _ending(opener[1].text), [opener[0], *own]
        elif before and not _ENDS_A_SENTENCE.search(before):
            lead_in = shorten(before, _LONGEST_LEAD_IN)
        yield Clause(tuple(part for _, part in group), tuple(own), caption, lead_in)
        opener = opener or next((pair for pair in group if _INTRODUCES.search(pair[1].text)), None)
        before = before if lead_in and not _ENDS_A_SENTENCE.search(group[-1][1].text) else group[-1][1].text


def _ending(text: str) -> str:
    return text if len(text) <= _LONGEST_LEAD_IN else "… " + text[-_LONGEST_LEAD_IN:].partition(" ")[2]


def _calm(text: str) -> str:
    return text.capitalize() if sum(map(str.isupper, text)) > sum(map(str.islower, text)) else text
