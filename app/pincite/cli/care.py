from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pincite.cli.options import Commands


def register(commands: Commands) -> None:
    pass
