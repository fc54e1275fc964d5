"""Fill the gaps in a card from a model's reading. Only the words of the card's own page can be stored."""

from collections.abc import Sequence
from pathlib import PurePosixPath

from msgspec import to_builtins
from msgspec.structs import replace

from pincite.domain.library import Document
from pincite.domain.text import squeeze
from pincite.gate.access import Access
from pincite.gate.task import Task
from pincite.retrieval.choice import REPORTS

_MOST_PARTIES, _SHORTEST = 4, 2


def card_page(document: Document) -> int:
    """The page whose rights already decide who is shown the card's parties."""
    return min(document.card_pages, default=1)


def _lacks_a_title(document: Document) -> bool:
    return document.card.title in ("", PurePosixPath(document.name).stem)


class CardChecks:
    def __init__(self, task: Task) -> None:
        self._access = Access.of(task)

    def is_due(self, name: str) -> bool:
        """A card is shared, so it is checked only for a user who sees the whole document as it is stored."""
        view = self._access.view()
        if name not in view.documents:
            return False
        document, allowed = view.listing[name], view.rights.on(name)
        is_unsure = not document.card.parties or _lacks_a_title(document)
        is_whole = allowed.is_unaltered and allowed.allows_everywhere("read")
        return document.card.kind in (*REPORTS, "contract") and is_unsure and is_whole and not document.card_checked

    def complete(self, name: str, title: str, parties: Sequence[str]) -> bool:
        """Whether anything was filled in. The card counts as checked either way."""
        access, view = self._access, self._access.view()
        is_due = self.is_due(name)
        access.decided("check card", view.rights, is_due, [name])
        if not is_due:
            return False
        document = view.listing[name]
        number, card = card_page(document), document.card
        printed = " ".join(
            squeeze(page.text) for _, page in access.vault.pages.fetch({document: [number]}, view.rights)
        )

        def is_printed(words: str) -> bool:
            return len(words) >= _SHORTEST and words != "none" and words in printed

        if not card.parties:
            named = tuple(dict.fromkeys(filter(is_printed, parties)))
            card = replace(card, parties=named[: 1 if card.kind in REPORTS else _MOST_PARTIES])
        if _lacks_a_title(document) and document.title_page == number and is_printed(title):
            card = replace(card, title=title)
        access.release("check card", view.rights, {name: [number]}, {"after": to_builtins(card)})
        access.record("change", {"tool": "check card"}, pages={name: ()})
        access.vault.library.catalogue.correct(document, card)
        return card != document.card
