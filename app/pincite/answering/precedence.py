"""Which source holds when two speak of the same thing: amendments, restatements and conflicts."""

from collections.abc import Sequence
from datetime import date

from pincite.answering.evidence.cells import Figure
from pincite.answering.result.finding import Finding, Pieces, Sentence, UnsettledError
from pincite.answering.result.numbers import printed
from pincite.answering.result.stopping import Standing, ended
from pincite.domain.library import Document
from pincite.retrieval.choice import REPORTS
from pincite.retrieval.names import entities, party_key


def same_matter(first: Document, second: Document) -> bool:
    """Whether two documents speak for the same company or contract, as far as their cards tell."""
    parties = [{party_key(party) for party in document.card.parties} for document in (first, second)]
    if "contract" in (first.card.kind, second.card.kind):
        shared = len(parties[0] & parties[1])
        amends = first.card.amends or second.card.amends
        return (
            first.name == second.name
            or (amends and shared >= max(1, min(2, *map(len, parties))))
            or (first.card.kind != second.card.kind and (shared > 0 or not all(parties)))
        )
    return not all(parties) or len(entities([first, second])) == 1


def rivals(documents: Sequence[Document]) -> list[Document]:
    """One document for each different company or contract among them."""
    distinct: list[Document] = []
    for document in documents:
        if not any(same_matter(document, other) for other in distinct):
            distinct.append(document)
    return distinct


def amendments_of(contract: Document, documents: Sequence[Document]) -> list[Document]:
    """Those of the documents that amend it, the latest first."""
    card = contract.card
    amendments = [
        other
        for other in documents
        if card.kind == other.card.kind == "contract"
        and other.card.amends
        and not card.amends
        and same_matter(contract, other)
        and (other.card.period_end or date.max) >= (card.period_end or date.min)
    ]
    return sorted(amendments, key=_issued, reverse=True)


def restating(reports: Sequence[Document], year: int, latest_asked: int) -> list[Document]:
    """Amended reports for a year, and the next year's report, whose comparatives may be restated."""
    return [
        report
        for report in reports
        if (card := report.card).kind == "annual report"
        and (card.fiscal_year == year + 1 == latest_asked + 1 or (card.amends and card.fiscal_year == year))
    ]


def prevailing(wanted: str, chosen: Figure, others: Sequence[Figure]) -> tuple[Figure, str]:
    """The figure that holds, and what to say of the others. Raises if they conflict."""
    comparable = [f for f in others if same_matter(f.document, chosen.document) and f.kind == chosen.kind]
    agreeing = {figure.document for figure in comparable if figure.agrees_with(chosen)}
    differing = [figure for figure in comparable if figure.document not in agreeing]
    if not differing:
        return chosen, ""
    by_date = sorted([chosen, *differing], key=lambda figure: _issued(figure.document))
    if restated := [figure for figure in by_date if figure.restated]:
        new = restated[-1]
        old = next(figure for figure in by_date if figure is not new)
        return new, f"{new.document.name} supersedes the figure in {old.document.name}, page {old.page}."
    other, issues = differing[0], {(_issued(f.document), f.document.card.kind) for f in by_date}
    if all(figure.document.card.kind in REPORTS for figure in by_date) and len(issues) > 1:
        return chosen, f"{other.document.name}, page {other.page}, shows another figure, not marked as restated."
    sides = [(f"{f.document.name} gives {printed(f)} ", f.citation()) for f in (chosen, other)]
    raise UnsettledError(conflict(wanted, *sides))


def conflict(wanted: str, first: Pieces, second: Pieces) -> Finding:
    finding = ended(Standing(1, disagreement=True))
    finding.sentences = [
        Sentence((f"The sources disagree{f' on {wanted}' * bool(wanted)}: ", *first, "; ", *second, "."))
    ]
    finding.gaps, finding.settled = [f"Which source holds{f' for {wanted}' * bool(wanted)}."], True
    return finding


def _issued(document: Document) -> tuple[date, bool]:
    return document.card.period_end or date.min, document.card.amends
