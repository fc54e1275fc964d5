"""The words for a tie-out, the same in every front end."""

from pincite.domain.answers import Citation
from pincite.domain.books import TieOut
from pincite.service.display.outcomes import place

STATUS_NAMES = {"agrees": "Agrees", "differs": "Differs", "not_found": "Not found"}
TICKS = {"agrees": "✓", "differs": "✗", "not_found": "?"}


def figure(number: float | None) -> str:
    return "" if number is None else f"{number + 0:,.2f}"


def where(citation: Citation) -> str:
    return place(citation)[:300]


def tally(result: TieOut) -> str:
    agree, differ, unfound = (
        sum(f.status == status for f in result.figures) for status in ("agrees", "differs", "not_found")
    )
    counts = f"Agree: {agree}. Differ: {differ}. Not found: {unfound}." if result.figures else "It states no figures."
    return " ".join([counts, *result.notes])
