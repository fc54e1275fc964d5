"""Cut a passage into sentences or rows that can be quoted."""

from itertools import dropwhile
from typing import NamedTuple

from pincite.domain.answers import Citation
from pincite.domain.dates import find_date
from pincite.domain.library import Document, Passage
from pincite.domain.text import sentences, shorten
from pincite.retrieval.terms import terms

_LONGEST_SENTENCE = 450


class Snippet(NamedTuple):
    document: Document
    passage: Passage
    text: str
    """Verbatim, so that it can be quoted."""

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


def alike(first: Snippet, second: Snippet) -> bool:
    ours, theirs = set(terms(first.text)), set(terms(second.text))
    return len(ours & theirs) >= 0.6 * min(len(ours), len(theirs))
