"""The labels in `questions/reports/wordings.txt`, with what staff call them."""

from functools import cache
from typing import NamedTuple

from pincite.figures.labels import label_terms
from pincite.figures.lines import Line
from pincite.retrieval.figure_lines import line_terms
from training.figures.written import QUESTIONS

_OPTIONAL = label_terms("total net")


class Concept(NamedTuple):
    printed: tuple[str, ...]
    contexts: tuple[frozenset[str], ...]
    wordings: tuple[str, ...]

    @property
    def labels(self) -> list[frozenset[str]]:
        """A label too bare to stand alone takes its context."""
        own = [label_terms(label) for label in self.printed]
        return [label | context for label in own for context in (len(label) < 3 and self.contexts) or [frozenset()]]

    @property
    def phrases(self) -> list[tuple[str, ...]]:
        """One label is a wording of another, too."""
        texts = [*self.wordings, *(() if self.contexts else self.printed)]
        joined = (
            text.replace("{co}'s", "").replace("{co}", "").replace("b/f", "bf").replace("c/f", "cf") for text in texts
        )
        return list(dict.fromkeys(filter(None, map(line_terms, joined))))

    def is_the_label_of(self, line: Line) -> bool:
        def fits(printed: str) -> bool:
            own = label_terms(printed)
            return own <= line.terms if printed.endswith("*") else own - _OPTIONAL == line.terms - _OPTIONAL

        is_placed = not self.contexts or any(context <= line.around | line.terms for context in self.contexts)
        return is_placed and any(
            fits(printed) for printed in self.printed if label_terms(printed) - _OPTIONAL or line.is_total
        )


@cache
def lines_in(name: str) -> list[str]:
    return [line for line in (QUESTIONS / name).read_text(encoding="utf-8").splitlines() if not line.startswith("#")]


@cache
def concepts() -> list[Concept]:
    found = []
    for line in lines_in("wordings.txt"):
        printed, _, wordings = line.partition(": ")
        labels, _, contexts = printed.partition("@")
        placed = tuple(map(label_terms, filter(None, contexts.split("; "))))
        found.append(Concept(tuple(filter(label_terms, labels.split("; "))), placed, tuple(wordings.split(", "))))
    return found
