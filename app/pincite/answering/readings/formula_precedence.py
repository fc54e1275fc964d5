"""Which figure holds when two documents give the same thing differently."""

from collections.abc import Sequence
from datetime import date

from pincite.answering.result.finding import UnsettledError, stated
from pincite.answering.result.numbers import printed
from pincite.answering.result.stopping import Standing, ended
from pincite.figures.cells import Figure
from pincite.figures.names import full_name
from pincite.figures.worked import Cited
from pincite.retrieval.choice import REPORTS


def prevailing(chosen: Figure, others: Sequence[Figure]) -> tuple[Figure, str]:
    """The figure that holds, and what to say of the others. Raises if they conflict."""
    agreeing = {chosen.document, *(figure.document for figure in others if figure.agrees_with(chosen))}
    differing = [figure for figure in others if figure.document not in agreeing and not figure.superseded]
    if not differing:
        return chosen, ""
    by_date = sorted([chosen, *differing], key=_issued)
    if restated := [figure for figure in by_date if figure.restated]:
        new = restated[-1]
        old = next(figure for figure in by_date if figure is not new)
        return new, f"{new.document.name} supersedes the figure in {old.document.name}, page {old.page}."
    other, issues = differing[0], {(_issued(figure), figure.document.card.kind) for figure in by_date}
    if all(figure.document.card.kind in REPORTS for figure in by_date) and len(issues) > 1:
        return chosen, f"{other.document.name}, page {other.page}, shows another figure, not marked as restated."
    wanted = full_name(Cited(chosen)) if chosen.in_table else "this figure"
    first, second = ((f"{f.document.name} gives {printed(f)} ", f.citation()) for f in (chosen, other))
    finding = ended(Standing(1, disagreement=True))
    finding.sentences = [stated(f"The sources disagree on {wanted}: ", *first, "; ", *second, ".")]
    finding.gaps, finding.settled = [f"Which source holds for {wanted}."], True
    raise UnsettledError(finding)


def _issued(figure: Figure) -> tuple[date, bool]:
    return figure.document.card.period_end or date.min, figure.document.card.amends
