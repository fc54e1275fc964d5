"""Holds the store against the trace, which lies in other files and records every change to it."""

from typing import NamedTuple

from pincite.policy.copies import Denies
from pincite.store.catalogue import Catalogue
from pincite.store.holdings import Purge
from pincite.store.witness import lost
from pincite.trace.changes import Changes, changes_in
from pincite.trace.log import Trace
from pincite.trace.verification import verify


class Losses(NamedTuple):
    documents: set[str]
    holds: set[str]
    returned: set[str]
    """Removed or purged, yet in the store."""


def losses_of(catalogue: Catalogue, changes: Changes) -> Losses:
    holdings = catalogue.holdings()
    absent = {name for name, _ in changes.stored.items() - holdings.current}
    if absent:
        absent -= {failure.document for failure in catalogue.failures()}
    return Losses(absent, changes.held - holdings.holds.keys(), changes.removed & holdings.documents.keys())


def require_no_loss(catalogue: Catalogue, trace: Trace) -> Changes:
    changes = changes_in(trace)
    losses = losses_of(catalogue, changes)
    # Another process may have changed both meanwhile, and a damaged trace is no witness.
    if any(losses) and changes_in(trace) == changes and verify(trace).ok:
        counts = zip(("documents missing", "holds missing", "removed documents back"), losses, strict=True)
        found = ", ".join(f"{what}: {len(names):,}" for what, names in counts if names)
        raise lost(trace.files.folder.parent, f"is older than the trace ({found})")
    return changes


def vouch_for(catalogue: Catalogue, trace: Trace, denies: Denies) -> None:
    """For a store that is new here: just made, restored, or last used by a Pincite that kept no former names."""
    changes, holdings = require_no_loss(catalogue, trace), catalogue.holdings()
    former = changes.names - holdings.current
    kept = {sha256 for _, sha256 in holdings.current}
    purges = [
        Purge(name, sha256, sha256 not in kept, changes.purged[name])
        for name, sha256 in sorted(former)
        if name in changes.purged and name not in holdings.documents
    ]
    catalogue.vouch({named: denies.singles_out(named[0]) for named in former}, purges)
