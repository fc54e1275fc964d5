"""Checklists as the workspace opens and saves them. They hold no document content."""

from collections.abc import Sequence
from pathlib import Path

from pincite.domain.errors import UsageError
from pincite.domain.reviews import Column
from pincite.review.checklists import checked, checklist_text, load_checklist, shipped_checklists
from pincite.service.exports.files import write_file

__all__ = ["checked", "copy_checklist", "load_checklist", "save_checklist", "shipped_checklists"]


def save_checklist(columns: Sequence[Column], path: Path) -> None:
    write_file(path, checklist_text(checked(columns)).encode())


def copy_checklist(columns: Sequence[Column], path: Path) -> None:
    if path.exists():
        raise UsageError(f"{path} exists already, and may hold your own edits. Choose another name.")
    save_checklist(columns, path)
