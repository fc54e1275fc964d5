"""In a filing, a column is asked as a question."""

from msgspec.structs import replace

from pincite.answering.ask import Asking
from pincite.answering.release import placed
from pincite.domain.errors import CancelledError
from pincite.domain.library import Document
from pincite.domain.reviews import Column, ReviewCell
from pincite.retrieval.periods import periods_in


def asked_of(column: Column, document: Document) -> str:
    """A column that names no period means each filing's own."""
    card = document.card
    if not card.fiscal_year or periods_in(column.question):
        return column.question
    period = f"Q{card.quarter} {card.fiscal_year}" if card.quarter else card.fiscal_year
    return f"{column.question.rstrip(' ?.')} in {period}?"


def report_cell(column: Column, document: Document, asking: Asking) -> ReviewCell:
    finding = asking.conclusion()
    if finding.outcome == "cancelled":
        raise CancelledError("Stopped.")
    citations, caveats = placed(finding.citations, asking.investigation)
    cell = ReviewCell(document.name, column.name, "unsure", citations=tuple(citations), note=" ".join(finding.gaps))
    if finding.outcome == "denied":
        return replace(cell, status="denied", citations=())
    if finding.outcome != "answered":
        is_absent = finding.outcome == "insufficient" and not finding.citations
        return replace(cell, status="not_found", present=False, searched=cell.note, note="") if is_absent else cell
    value = " ".join(sentence.words.strip() for sentence in finding.sentences)
    if column.type == "yes_no":
        if finding.verdict is None:
            return cell
        value = "Yes" if finding.verdict else "No"
    elif finding.value is not None:
        unit = "" if finding.unit == "ratio" else finding.unit or ""
        value = f"{finding.value:,f}{'' if unit == '%' else ' '}{unit}".strip()
    note = " ".join([*finding.assumptions, *caveats])
    return replace(cell, status="found", present=finding.verdict is not False, value=value, note=note)
