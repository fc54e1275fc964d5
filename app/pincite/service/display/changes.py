"""A contract's amendments in words, and the paragraphs of a page that they concern."""

from collections.abc import Sequence

from pincite.domain.documents import Page
from pincite.domain.library import Document
from pincite.domain.matter import AmendedContract, Amendment, Difference

_FIRST = "amount column date period party negation obligation"
_MOST_NAMED = 4


def amendment_heading(one: Amendment) -> str:
    when = f"from {one.effective}" if one.effective else "from a date that is not clear"
    notes: list[str] = [] if one.status == "applied" else [one.status]
    if one.decision:
        notes.append(f"{one.decision.ruling} by {one.decision.user}")
    heading = f"{one.clause or 'No clause named'}: {one.change}, {when}"
    return f"{heading} ({'; '.join(notes)})" if notes else heading


def amendment_words(one: Amendment) -> tuple[str, str]:
    """Before and after. A change that was not worked in is shown as the amendment words it."""
    if one.new is None and one.change != "deleted":
        return one.words, one.words
    return one.old or "", one.new or ""


def first_things(differences: Sequence[Difference]) -> list[str]:
    """What matters, each thing once with the clauses that have it. A party that is renamed throughout is one line."""
    clauses: dict[str, list[str]] = {}
    for one in differences:
        for matter in one.matters:
            clauses.setdefault(matter, []).append(one.clause)
    lines = []
    for matter in sorted(clauses, key=lambda matter: _FIRST.find(matter.partition(":")[0])):
        named, more = clauses[matter][:_MOST_NAMED], len(clauses[matter]) - _MOST_NAMED
        lines.append(f"{matter} ({'; '.join(named)}{f' and {more} more' if more > 0 else ''})")
    return lines


def amendable(documents: Sequence[Document]) -> set[str]:
    """Any agreement may have an amendment bound in, which its card does not show."""
    contracts = (document for document in documents if document.card.kind == "contract")
    return {d.name for d in contracts if not d.card.amends or "restated" in d.card.title.lower()}


def on_page(contract: AmendedContract, page: Page) -> dict[int, Sequence[Amendment]]:
    """By the block's position."""

    def concerns(one: Amendment, index: int) -> bool:
        block = page.blocks[index]
        own = (c for c in one.citations if (c.document, c.page) == (contract.document, page.number))
        return any(c.quote in block.text if c.quote else bool(c.box) and c.box == block.box for c in own)

    found = {index: [one for one in contract.changes if concerns(one, index)] for index in range(len(page.blocks))}
    return {index: changes for index, changes in found.items() if changes}
