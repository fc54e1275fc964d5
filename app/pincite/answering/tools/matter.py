"""The contract as amended, its dates, two drafts compared, and mail in order."""

from collections.abc import Iterator
from datetime import date
from typing import Annotated

from msgspec import Meta
from msgspec.structs import replace

from pincite.answering.evidence.handles import Extract, Part
from pincite.answering.tools.library import Library
from pincite.answering.tools.tool import Name, Result, Scope, Text, granted
from pincite.domain.matter import AmendedContract
from pincite.matter import reports


def amendments(
    library: Library,
    document: Name,
    as_of: Annotated[date, Meta(description="YYYY-MM-DD; left out, today")] | None = None,
) -> Result:
    """Show what amendments and side letters have changed in an agreement, and which changes are in force."""
    contract = granted(reports.amendments(library.files(), document, as_of))
    return Result(contract, _shown_changes(contract))


def dates(library: Library, in_: Scope = ()) -> Result:
    """Work out when contracts, as amended, start, expire and renew, and the last days for notice."""
    with library.task.scanning():
        found = reports.key_dates(library.files(), library.settings.firm.country)
    library.task.shown("dates", found)
    parts = (
        Extract(f"{one.date}: {one.what}. {one.working} {one.doubt}", one.citations, is_worked=True)
        for one in found.dates
    )
    undated = (Extract(f"{e.doubt} {e.clause}", e.citations, is_worked=True) for e in found.register if e.citations)
    return Result(found, [*found.warnings, *parts, *undated])


def compare(library: Library, old: Name, new: Name) -> Result:
    """List the clauses that differ between two drafts."""
    found = granted(reports.compare(library.files(), old, new))
    parts = (
        Extract(f"{one.clause} {one.change}. {_change(one.old, one.new)}", one.citations, is_worked=True)
        for one in found.differences
    )
    return Result(replace(found, redline=()), [*found.warnings, f"{len(found.differences)} differences.", *parts])


def timeline(
    library: Library,
    about: Annotated[Text, Meta(description="Words that each entry must have, such as a name")] | None = None,
    in_: Scope = (),
) -> Result:
    """Put mail and dated events in order: who wrote what to whom and when, each message once."""
    with library.task.scanning():
        found = reports.timeline(library.files(), about or "")
    library.task.shown("timeline", found)
    parts = (
        Extract(
            " | ".join(filter(None, [str(e.date), e.who, e.to and f"to {e.to}", e.thread, e.what])), e.citations, True
        )
        for e in found.entries
    )
    return Result(found, [*found.warnings, *parts])


def _shown_changes(contract: AmendedContract) -> Iterator[Part]:
    amended_by = ", ".join(contract.amended_by) or "nothing that was found"
    yield f"{contract.document} as of {contract.as_of}, amended by {amended_by}."
    yield from contract.warnings
    for one in contract.changes:
        since = f" from {one.effective}" if one.effective else ""
        text = f"{one.clause}: {one.change}{since}, {one.status}. {one.reason} {_change(one.old, one.new) or one.words}"
        yield Extract(text, one.citations, is_worked=True)


def _change(old: str | None, new: str | None) -> str:
    return " ".join(f"{label}: {text}" for label, text in (("Was", old), ("Now", new)) if text)
