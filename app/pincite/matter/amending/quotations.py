"""Stand a number in for each quotation, so that quoted words are not taken for the instruction's own."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from pincite.domain.documents import Block
from pincite.domain.text import sentences

QUOTE = r"⟦(\d+)⟧"
_SINGLE = re.compile(r"‘[^‘]*’(?![a-z])|(?<![\w'])'[^ ].*?'(?=[ ,.;]|$)'?")
_DEFINES = re.compile(r",? (?:shall |will )?(?:means?|ha(?:s|ve) the|includes?|is|refers?)\b|:")


class Quotation(NamedTuple):
    blocks: tuple[Block, ...]
    printed: str
    is_set_out: bool = False
    """It follows a colon, as the text of a clause does."""

    @property
    def words(self) -> str:
        return " ".join(block.text for block in self.blocks)


def double_quoted(text: str) -> Iterator[tuple[int | None, int | None]]:
    """The outermost pairs of marks. None stands for a mark that is in another paragraph."""
    opened: list[int] = []
    for mark in re.finditer('["“”]', text):
        at = mark.start()
        is_after_space = not at or text[at - 1] in " ([:—" or (opened and opened[-1] == at - 1)
        if mark[0] == "“" or (mark[0] == '"' and is_after_space and text[at + 1 : at + 2].strip()):
            opened.append(at)
        elif len(opened) > 1:
            opened.pop()
        elif opened or not text[at - 1 : at].isdigit():
            yield (opened.pop() if opened else None), at + 1
    if opened:
        yield opened[0], None


def opens_quotation(text: str) -> bool:
    """A definition also starts with a quotation mark, but that is round its term alone."""
    start, end = next(double_quoted(text), (None, None))
    return start == 0 and (end is None or not _DEFINES.match(text, end))


def closing_of(text: str) -> int | None:
    """Where a quotation that began with this paragraph, or before it, ends."""
    ends = (end for start, end in double_quoted(text) if start is None or (start == 0 and opens_quotation(text)))
    return next(ends, None)


class Quotations:
    def __init__(self) -> None:
        self._known: list[Quotation] = []

    def __getitem__(self, number: str) -> Quotation:
        return self._known[int(number)]

    def masked(self, text: str) -> str:
        text = re.sub("[⟦⟧]", "", text)
        for start, end in reversed(list(double_quoted(text))):
            if start is not None and end is not None:
                text = text[:start] + self._inline(text[start:end]) + text[end:]
        return _SINGLE.sub(lambda found: self._inline(self.unmasked(found[0])), text)

    def set_out(self, blocks: Sequence[Block]) -> str:
        return self._add(Quotation(tuple(blocks), "\n".join(block.text for block in blocks), is_set_out=True))

    def mark(self, punctuation: str) -> str:
        return self._add(Quotation((Block(punctuation),), punctuation))

    def unmasked(self, masked: str) -> str:
        return re.sub(QUOTE, lambda found: self[found[1]].printed, masked)

    def sentences(self, masked: str) -> list[str]:
        """A stop inside the closing quotation mark ends a sentence too."""
        ends = [0]
        for found in re.finditer(rf"{QUOTE} (?=[A-Z])", masked):
            if self[found[1]].words.endswith("."):
                ends.append(found.end())
        runs = (masked[start:end] for start, end in zip(ends, [*ends[1:], None], strict=True))
        return [sentence for run in runs for sentence in sentences(run, 100_000)]

    def _inline(self, printed: str) -> str:
        return self._add(Quotation((Block(printed[1:-1].strip()),), printed))

    def _add(self, quotation: Quotation) -> str:
        self._known.append(quotation)
        return f"⟦{len(self._known) - 1}⟧"
