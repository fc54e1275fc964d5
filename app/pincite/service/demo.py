"""The fictional library that a bundle carries, so that a newcomer sees a cited answer at once."""

import shutil
import sys
from pathlib import Path

from pincite.domain.errors import NotFoundError
from pincite.service.exports.files import documents_folder

SOURCE = Path(sys.prefix, "share", "pincite", "demo")
COLLECTION = "Pincite demo"
QUESTION = "What was Harbourlight's capital expenditure in 2025?"


def is_available() -> bool:
    return SOURCE.is_dir()


def place_files() -> Path:
    """Among the user's documents, where they can be opened, and where an upgrade does not move them."""
    if not is_available():
        raise NotFoundError("The demo library comes with the bundle. In a checkout, run `make demo`.")
    folder = documents_folder() / COLLECTION
    for source in SOURCE.rglob("*"):
        if source.is_file() and not (copy := folder / source.relative_to(SOURCE)).exists():
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(source, copy)
    return folder
