"""What `doctor`, `backup` and `restore` report."""

from datetime import datetime
from typing import Literal

from msgspec import Struct

BACKUP_DESCRIPTION = "pincite-backup.json"
"""The first file in every backup."""


class Diagnosis(Struct, frozen=True):
    """A warning costs speed or quality. A failure costs answers, data or secrecy."""

    check: str
    status: Literal["ok", "warning", "failed", "skipped"]
    message: str
    remedy: str = ""


class Backup(Struct, frozen=True):
    created: datetime
    version: str
    """Of the Pincite that wrote it."""
    documents: int
    pages: int
    records: int
    """The length of the trace in it."""


class Restored(Struct, frozen=True):
    backup: Backup
    kept: str
    """The folder that now holds whatever the backup's files replaced."""
    warnings: tuple[str, ...] = ()


class AcceptedLoss(Struct, frozen=True):
    """How the store differs from what the trace records."""

    documents: tuple[str, ...]
    holds: tuple[str, ...]
    returned: tuple[str, ...]
    """Documents that had been removed or purged, and are back."""
    kept: str
    """The folder with the kept originals that no document accounts for, if there were any."""
