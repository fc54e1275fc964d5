"""What the library must hold, going by the changes that the trace records."""

from dataclasses import dataclass, field

from pincite.trace.files import failing_as
from pincite.trace.log import CANNOT_READ, Trace

ACCEPT_LOSS = "accept loss"
_CHANGES = f"event = 'change' AND tool IN ('add', 'remove', 'purge', 'hold place', 'hold lift', '{ACCEPT_LOSS}')"


@dataclass
class Changes:
    """A change is recorded before it is made, so only one whose run ended well is certain."""

    stored: dict[str, str] = field(default_factory=dict)
    """Certainly added, with each content's hash."""
    removed: set[str] = field(default_factory=set)
    held: set[str] = field(default_factory=set)
    names: set[tuple[str, str]] = field(default_factory=set)
    """Every name that was offered, with each content that it had."""
    purged: dict[str, bool] = field(default_factory=dict)
    """Those not added since, each with whether its purge certainly finished."""


def changes_in(trace: Trace) -> Changes:
    with failing_as(CANNOT_READ), trace.index.opened() as database:
        records = list(trace.index.records(database, f"WHERE {_CHANGES} ORDER BY id"))
        ended_well = f"event = 'end' AND outcome = 'done' AND run IN (SELECT run FROM records WHERE {_CHANGES})"
        done = {run for (run,) in database.execute(f"SELECT run FROM records WHERE {ended_well}")}
    changes = Changes()
    for record in records:
        tool, names, is_certain = record.facts["tool"], record.pages.keys(), record.run in done
        if tool == ACCEPT_LOSS:
            changes = Changes(names=changes.names, purged=changes.purged)
        elif tool == "hold lift":
            changes.held -= names
        elif tool == "hold place":
            changes.held |= names if is_certain else set()
        else:
            for name in names:
                changes.stored.pop(name, None)
            if tool == "add":
                hashes = record.facts.get("sha256", {})
                changes.removed -= names
                changes.names |= hashes.items()
                changes.stored |= hashes if is_certain else {}
                for name in hashes:
                    changes.purged.pop(name, None)
            else:
                changes.removed |= names if is_certain else set()
                changes.purged |= dict.fromkeys(names, is_certain) if tool == "purge" else {}
    return changes
