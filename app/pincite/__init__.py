"""Offline answers about a firm's documents, cited to the page and cell. docs/python.md describes this API."""

import os
from importlib import import_module
from typing import TYPE_CHECKING

# onnxruntime writes a device id and calls home as soon as it is imported, and PyMuPDF may import it too.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

__version__ = "0.2.0"

if TYPE_CHECKING:
    from pincite.domain.answers import Answer, Calculation, Citation, Request, Usage
    from pincite.domain.audit import Hold, TraceQuery, Verification
    from pincite.domain.care import AcceptedLoss, Backup, Diagnosis, Restored
    from pincite.domain.documents import Card, Page, Table
    from pincite.domain.errors import (
        CancelledError,
        DeniedError,
        ModelError,
        ModelMissingError,
        NotFoundError,
        PinciteError,
        PolicyError,
        StoreError,
        StoreLostError,
        TraceError,
        UnreadableFileError,
        UsageError,
    )
    from pincite.domain.history import Recheck, RunSummary, ShownRecord
    from pincite.domain.library import AddReport, Denial, Document, Failure, Hit, Location, Match, Overview, Progress
    from pincite.domain.reviews import Column, ReviewCell, ReviewProgress
    from pincite.domain.rights import Explanation, PolicyChange, PolicyReport, Release, RightsChange, Viewer
    from pincite.domain.system import Account, Site
    from pincite.service.api import Pincite
    from pincite.service.protocol import Client
    from pincite.service.workspace import Workspace

__all__ = [
    "AcceptedLoss",
    "Account",
    "AddReport",
    "Answer",
    "Backup",
    "Calculation",
    "CancelledError",
    "Card",
    "Citation",
    "Client",
    "Column",
    "Denial",
    "DeniedError",
    "Diagnosis",
    "Document",
    "Explanation",
    "Failure",
    "Hit",
    "Hold",
    "Location",
    "Match",
    "ModelError",
    "ModelMissingError",
    "NotFoundError",
    "Overview",
    "Page",
    "Pincite",
    "PinciteError",
    "PolicyChange",
    "PolicyError",
    "PolicyReport",
    "Progress",
    "Recheck",
    "Release",
    "Request",
    "Restored",
    "ReviewCell",
    "ReviewProgress",
    "RightsChange",
    "RunSummary",
    "ShownRecord",
    "Site",
    "StoreError",
    "StoreLostError",
    "Table",
    "TraceError",
    "TraceQuery",
    "UnreadableFileError",
    "Usage",
    "UsageError",
    "Verification",
    "Viewer",
    "Workspace",
]
# The light ones first, so that naming a type does not load the gate.
_HOMES = (
    *(f"domain.{name}" for name in "errors answers audit care documents history library reviews rights system".split()),
    *("service.workspace", "service.protocol", "service.api"),
)


def __getattr__(name: str) -> object:
    """Loaded on first use: every command and reading process imports this module, and most need none of these."""
    if name not in __all__:
        raise AttributeError(f"module 'pincite' has no attribute {name!r}")
    modules = (import_module(f"pincite.{home}") for home in _HOMES)
    return next(getattr(module, name) for module in modules if hasattr(module, name))
