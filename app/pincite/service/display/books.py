"""The words for a reconciliation and a tie-out, the same in every front end."""

from pincite.domain.answers import Citation
from pincite.domain.books import Item, Reconciliation, TieOut
from pincite.service.display.outcomes import place

STATUS_NAMES = {"matched": "Matched", "differs": "Differs", "left_only": "Left only", "right_only": "Right only"}
STATUS_NAMES |= {"agrees": "Agrees", "not_found": "Not found"}


def figure(number: float) -> str:
    return f"{number:,.2f}"


def where(citation: Citation) -> str:
    return place(citation)[:300]


def item_name(item: Item | None) -> str:
    return " ".join(dict.fromkeys(filter(None, [item.reference, item.name]))) if item else ""


def totals(result: Reconciliation) -> list[tuple[str, str, str]]:
    """The two sides and their difference, then the parts that make it up."""
    sides = zip(("Left", "Right"), (result.left, result.right), strict=True)
    return [
        *((f"{label}: {side.name}", f"{side.items:,}", figure(side.total)) for label, side in sides),
        (f"Difference{f' ({result.unit})' * bool(result.unit)}", "", figure(result.difference)),
        *((f"  {STATUS_NAMES[one.status]}", f"{one.items:,}", figure(one.difference)) for one in result.subtotals),
    ]


def tally(result: TieOut) -> str:
    agree, differ, unfound = (
        sum(f.status == status for f in result.figures) for status in ("agrees", "differs", "not_found")
    )
    counts = f"Agree: {agree}. Differ: {differ}. Not found: {unfound}." if result.figures else "It states no figures."
    return " ".join([counts, *result.notes])
