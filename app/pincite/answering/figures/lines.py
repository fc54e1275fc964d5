"""What the needs of one plan tell about each other: a phrase keeps its line, and figures tend to share a table."""

from collections import Counter
from collections.abc import Sequence

from pincite.answering.evidence.cells import Figure
from pincite.answering.evidence.labels import label_terms, plain_label
from pincite.answering.figures.match import Matcher, period_score
from pincite.answering.loop.investigation import Investigation
from pincite.answering.plan.formula import Need
from pincite.answering.plan.grammar import FUNCTIONS
from pincite.domain.answers import Citation
from pincite.domain.periods import Period
from pincite.retrieval.terms import terms

_SAME_TABLE, _FITS = 0.09, 0.6


class Lines:
    def __init__(self, investigation: Investigation, needs: Sequence[Need], cited: dict[str, Citation]) -> None:
        """`cited` has the cell that an earlier turn, or the user, gave a phrase."""
        self.evidence, self.glossary = investigation.evidence, investigation.run.glossary
        self._sources, self._needs, self._cited = investigation.sources, needs, cited
        planned = terms(" ".join([*(need.phrase for need in needs), *FUNCTIONS, "percentage"]))
        self.asked = frozenset(terms(investigation.question.text))
        self._context = self.asked - set(planned)
        self._matchers: dict[tuple[str, str, bool], Matcher] = {}
        self._fits: dict[tuple[int, Period], dict[str, float]] = {}
        self._found: dict[tuple[str, int, bool], Figure] = {}

    def matcher(self, need: Need) -> Matcher:
        if (key := (need.phrase, need.item, need.of_parent)) not in self._matchers:
            self._matchers[key] = Matcher(need, self.glossary, self._context)
        return self._matchers[key]

    def spells_out(self, label: str) -> bool:
        return plain_label(label) in plain_label(self._sources.question.text)

    def fits(self, need: Need) -> dict[str, float]:
        if (key := (need.party, need.period)) not in self._fits:
            self._fits[key] = self._sources.for_period(*key)
        return self._fits[key]

    def keep(self, need: Need, figure: Figure) -> None:
        self._found.setdefault((need.phrase, need.party, need.of_parent), figure)

    def known(self, need: Need) -> Figure | None:
        """The figure that this phrase has meant so far."""
        key, cited = (need.phrase, need.party, need.of_parent), self._cited.get(need.phrase)
        if key not in self._found and cited:
            there = [figure for figure in self.evidence.figures if _is_cited(figure, cited)]
            # A sentence is cited whole, so it tells the figure only if it lists one thing.
            if len({figure.position[1] for figure in there}) == 1:
                self._found[key] = there[0]
        return self._found.get(key)

    def groups(self) -> set[tuple[object, tuple[str, ...]]]:
        """The tables and headings under which figures were found."""
        return {(figure.table, figure.parents) for figure in self._found.values()}

    def parts_of(self, need: Need) -> list[Figure]:
        """For "total rent", the figures already found for a rent."""
        own = set(terms(need.phrase))
        others = (other for other in self._needs if "total" in own - set(terms(other.phrase)))
        alike = (other for other in others if own - {"total"} <= set(terms(other.phrase)) and other.party == need.party)
        found = (known for other in alike if (known := self.known(other)))
        return [known for known in found if label_terms(known.row) != label_terms(need.phrase)]

    def support(self, need: Need) -> dict[tuple[str, int, int], float]:
        """Credit for each table that also holds the plan's other needs."""
        others = [other for other in self._needs if other != need and other.party == need.party]
        held: Counter[tuple[str, int, int]] = Counter()
        for other in others:
            matcher, known = self.matcher(other), self.known(other)
            if known and other.phrase != need.phrase:
                held[known.table] += 1
                continue
            held.update(
                {
                    figure.table
                    for figure in self.evidence.figures
                    if matcher.score(figure, self.evidence.page_terms(figure)) >= _FITS
                    and period_score(other.period, figure)
                }
            )
        return {table: _SAME_TABLE * count / len(others) for table, count in held.items()}


def _is_cited(figure: Figure, cited: Citation) -> bool:
    own = figure.citation()
    is_there = (own.document, own.page, own.address) == (cited.document, cited.page, cited.address)
    return is_there and (own.address is not None or own.quote == cited.quote)
