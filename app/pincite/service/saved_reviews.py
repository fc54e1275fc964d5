"""A grid that stays on a screen. It is put to the gate again when it is reopened or exported."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from pincite.domain.reviews import Column, ReviewCell
from pincite.service.review_exports import export_review

if TYPE_CHECKING:
    from pincite.service.api import Pincite


def reopened(pincite: Pincite, columns: Sequence[Column], scope: Sequence[str]) -> tuple[list[str], list[ReviewCell]]:
    """The name of every row, and the cells that are done."""
    names = [document.name for document in pincite.documents(scope)]
    return names, pincite.review(columns, scope=scope, saved_only=True) if names else []


def export_shown(
    pincite: Pincite, columns: Sequence[Column], scope: Sequence[str], shown: Iterable[ReviewCell], path: Path
) -> None:
    """The policy may have changed since the cells were shown, so only the denials, which are not saved, are kept."""
    names, saved = reopened(pincite, columns, scope)
    visible = set(names)
    denied = [cell for cell in shown if cell.status == "denied" and cell.document in visible]
    cells = {(cell.document, cell.column): cell for cell in (*denied, *saved)}
    export_review(pincite, columns, sorted(cells.values(), key=lambda cell: cell.document), path)
