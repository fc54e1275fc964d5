"""The folders on this machine that a user may pick from."""

import os
from pathlib import Path

_MOST_LISTED = 500


def subfolders(path: Path) -> list[Path]:
    """Those inside a folder, or those that a half-typed name could become."""
    parent, start = (path, "") if os.path.isdir(path) else (path.parent, path.name.casefold())
    try:
        with os.scandir(parent) as listing:
            names = [entry.name for entry in listing if os.path.isdir(entry) and not entry.name.startswith(".")]
    except (OSError, ValueError):
        return []
    matching = sorted((name for name in names if name.casefold().startswith(start)), key=str.casefold)
    return [parent / name for name in matching[:_MOST_LISTED]]
