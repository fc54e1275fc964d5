"""Correct which agreement an amendment belongs to. The link is part of the amendment's card."""

from typing import TYPE_CHECKING

from msgspec.structs import replace

from pincite.domain.errors import DeniedError, UsageError
from pincite.domain.library import Denial, Document

if TYPE_CHECKING:
    from pincite.service.protocol import Client


def link(pincite: "Client", amendment: str, agreement: str | None) -> tuple[str, str | None]:
    """None says that it amends nothing. Returns the two full names."""
    own, other = _document(pincite, amendment), _document(pincite, agreement) if agreement else None
    if other and other.sha256 == own.sha256:
        raise UsageError("A document cannot amend itself.")
    if other and (other.card.kind != "contract" or other.card.agreement):
        raise UsageError(
            f"{other.name} is not an agreement by its card. Correct its kind to contract in the Library tab."
        )
    card = (
        replace(own.card, kind="contract", amends=True, agreement=other.sha256)
        if other
        else replace(own.card, amends=False, agreement="")
    )
    pincite.correct_card(own.name, card)
    return own.name, other.name if other else None


def _document(pincite: "Client", name: str) -> Document:
    opened = pincite.open(name)
    if isinstance(opened, Denial):
        raise DeniedError(str(opened))
    return opened.document
