"""Naming and writing a file for the user."""

import re
from pathlib import Path

from pincite.domain.errors import UsageError
from pincite.system.outputs import delivering, exporting


def documents_folder() -> Path:
    """The user's, or else their home folder."""
    import platformdirs

    folder = platformdirs.user_documents_path()
    return folder if folder.is_dir() else Path.home()


def suggested_path(words: str, suffix: str) -> Path:
    """A name not yet taken."""
    folder = documents_folder()
    stem = "-".join(re.findall(r"[^\W_]+", re.sub(r"['’]s\b", "", words.lower()))[:8])[:60] or "pincite"
    path, copy = folder / f"{stem}{suffix}", 1
    while path.exists():
        copy += 1
        path = folder / f"{stem}-{copy}{suffix}"
    return path


def write_file(path: Path, data: bytes) -> None:
    """Whole or not at all, and readable by its owner alone."""
    try:
        with exporting(path), delivering(path) as file:
            file.write(data)
    except OSError as error:
        raise UsageError(f"{path} cannot be written: {error.strerror}.") from error
