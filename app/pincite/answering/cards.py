"""Have the model check a card that the rules were unsure of: once, and only when a question comes across it."""

import re
from collections.abc import Iterable

from pincite.answering.chat.calls import Model
from pincite.answering.limits import Run
from pincite.domain.library import Denial, Document
from pincite.gate.library.card_checks import CardChecks, card_page

_OPENING, _CHECKED_AT_ONCE = 600, 2
_GRAMMAR = r'root ::= "Title: " [^\n]{1,100} "\nNames: " [^\n]{1,160}'


def check_cards(run: Run, documents: Iterable[Document]) -> bool:
    """Whether any card has changed."""
    gate, has_changed = CardChecks(run.task), False
    for document in [document for document in documents if gate.is_due(document.name)][:_CHECKED_AT_ONCE]:
        pages = run.tools.read(document.name, [card_page(document)])
        if isinstance(pages, Denial):
            continue
        run.move("inspect", "model", f"Check whose document {document.name} is.", counts=False)
        written = Model(run).write("card", pages[0].text[:_OPENING], 60, _GRAMMAR)
        found = re.fullmatch(r"Title: (.*)\nNames: (.*)", written)
        title, names = (found[1], found[2].split("; ")) if found else ("", [])
        has_changed |= gate.complete(document.name, title, names)
    return has_changed
