"""An answer in words for people, shared by the screen and the memo."""

from pincite.domain.answers import Answer, Citation, Outcome
from pincite.domain.text import shorten

HEADLINES: dict[Outcome, str] = {
    "answered": "Answered",
    "insufficient": "Not enough evidence",
    "conflict": "The sources disagree",
    "denied": "Closed by the policy",
    "budget": "Out of budget",
    "cancelled": "Stopped",
}
_LIKELY = 0.65
_VERY_LIKELY = 0.9
_ADVICE: dict[Outcome, str] = {
    "insufficient": "Name the company and period, use the document's own words, or add the document that holds it.",
    "conflict": "Open both sources and decide which holds, or ask again within one document.",
    "denied": "Ask your administrator for the right to read it, and give them the trace id.",
    "budget": "Ask for one thing at a time, or within one document.",
}


def advice(answer: Answer) -> str:
    return _ADVICE.get(answer.outcome, "")


def sureness(confidence: float) -> str:
    """A measured chance, as a person would weigh it."""
    if confidence < _LIKELY:
        return f"doubtful (right about {max(1, round(10 * confidence))} times in 10)"
    if confidence < _VERY_LIKELY:
        return f"likely (right about {round(10 * confidence)} times in 10)"
    return f"very likely (right about {min(19, round(20 * confidence))} times in 20)"


def statement(answer: Answer) -> str:
    """The answer's text, or why there is none when the text only repeats the gaps."""
    repeats_gaps = answer.gaps and all(gap in answer.answer for gap in answer.gaps)
    if answer.outcome in ("answered", "conflict") or (answer.gaps and not repeats_gaps):
        return answer.answer
    return answer.stop_reason if repeats_gaps or answer.outcome != "insufficient" else answer.answer


def position(citation: Citation) -> str:
    """A file with no fixed pages is cited by its cells, clause or heading."""
    return shorten(citation.place, 80) if citation.place else f"page {citation.page}"


def place(citation: Citation) -> str:
    where = f"{citation.document}, {position(citation)}"
    return f"{where}, row “{citation.cell.row}”, column “{citation.cell.column}”" if citation.cell else where


def figure(value: float) -> str:
    return f"{value:,.6f}".rstrip("0").rstrip(".")
