"""Snips of cited pages, for a workpaper. Ask for them only once the export itself has been authorised."""

import io
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pincite.domain.answers import Citation
from pincite.domain.errors import UsageError

if TYPE_CHECKING:
    from pincite.service.protocol import Client

Snips = Mapping[Citation, bytes]

_MOST_SNIPS = 2000
_WIDTH_IN_INCHES = 6
_TALLEST_IN_INCHES = 8


def require_room_for_snips(path: Path | None) -> None:
    if path is None or path.suffix.lower() not in (".docx", ".xlsx"):
        raise UsageError("Snips are pictures, so they need an export to .docx or .xlsx.")


def snips_of(pincite: "Client", citations: Iterable[Citation], path: Path) -> Snips:
    """A page that may not be quoted has none."""
    require_room_for_snips(path)
    if len(wanted := dict.fromkeys(citations)) > _MOST_SNIPS:
        raise UsageError(f"An export holds at most {_MOST_SNIPS:,} snips, and this would have {len(wanted):,}.")
    return {citation: png for citation in wanted if isinstance(png := pincite.snip(citation), bytes)}


def add_to_word(document: Any, png: bytes) -> None:
    from docx.shared import Inches

    picture = document.add_picture(io.BytesIO(png), Inches(_WIDTH_IN_INCHES))
    if picture.height > (tallest := Inches(_TALLEST_IN_INCHES)):
        picture.width, picture.height = picture.width * tallest // picture.height, tallest
