"""In a filing, a column is asked as a question."""

from msgspec.structs import replace

from pincite.answering.ask import Asking
from pincite.answering.release import placed
from pincite.domain.errors import CancelledError
from pincite.domain.library import Document
from pincite.domain.reviews import Column, ReviewCell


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
        value = f"{finding.value:,f}{'' if finding.unit == '%' else ' '}{finding.unit or ''}".strip()
    note = " ".join([*finding.assumptions, *caveats])
    return replace(cell, status="found", present=finding.verdict is not False, value=value, note=note)
