"""Key dates as an iCalendar file (RFC 5545) of all-day events, or as a register in a spreadsheet."""

import hashlib
from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import UTC, date, datetime, timedelta
from pathlib import Path

from pincite.domain.matter import KeyDate, KeyDates
from pincite.service.display.outcomes import place
from pincite.service.exports.files import write_file
from pincite.service.exports.grids import Grid, Value, check_destination, write_grids
from pincite.service.exports.memos import storable
from pincite.service.protocol import Client

FORMATS = {".ics": "Calendar", ".xlsx": "Register, as an Excel workbook", ".csv": "Register, as comma-separated values"}
_REGISTER = ("Contract", "Parties", "Starts", "Ends", "Renews for", "Next date", "What falls due", "To be checked")


def export_dates(pincite: Client, found: KeyDates, path: Path) -> None:
    check_destination(path, FORMATS)
    cited = (citation.document for one in found.dates for citation in one.citations)
    listed = () if path.suffix.lower() == ".ics" else found.register
    quoted = (citation.document for entry in listed for citation in entry.citations)
    pincite.authorise_review_export([*cited, *(entry.document for entry in listed), *quoted], str(path))
    if path.suffix.lower() == ".ics":
        write_file(path, _calendar(found.dates))
        return
    rows: list[list[Value]] = [
        [
            e.document,
            "; ".join(e.parties),
            e.starts,
            e.ends,
            e.renews,
            e.next.date if e.next else None,
            e.next.what if e.next else None,
            f"{e.doubt} {e.clause}".strip(),
        ]
        for e in found.register
    ]
    dates: list[list[Value]] = [
        [one.date, one.document, one.what, one.working, one.doubt, "; ".join(dict.fromkeys(map(place, one.citations)))]
        for one in found.dates
    ]
    register = Grid("Register", _REGISTER, rows)
    write_grids(
        path,
        [register, Grid("Dates", ("Date", "Contract", "What", "Working", "To be checked", "Source"), dates)],
        register,
    )


def _calendar(dates: Sequence[KeyDate]) -> bytes:
    from icalendar import Calendar, Event

    calendar = Calendar(version="2.0", prodid="-//Pincite//Key dates//EN")
    for uid, one in _identified(dates):
        summary = f"{one.what[0].upper()}{one.what[1:]}: {one.document.rpartition('/')[2]}"
        summary = f"To be checked: {summary}" if one.doubt else summary
        description = "\n".join(filter(None, [one.doubt, one.working, *dict.fromkeys(map(place, one.citations))]))
        event = Event(uid=uid, summary=storable(summary), description=storable(description))
        event.add("dtstamp", datetime.now(UTC))
        event.add("status", "TENTATIVE" if one.doubt else "CONFIRMED")
        event.add("dtstart", one.date)
        if one.date < date.max:  # Without an end it lasts one day too, but not every calendar knows that.
            event.add("dtend", one.date + timedelta(1))
        calendar.add_component(event)
    return bytes(calendar.to_ical())


def _identified(dates: Sequence[KeyDate]) -> Iterator[tuple[str, KeyDate]]:
    """Without the date in its id, importing again after an amendment moves an event rather than doubles it."""
    earlier = Counter[str]()
    for one in sorted(dates, key=lambda one: one.date):
        name = f"{one.document}\n{one.what}"
        numbered = f"{name}\n{earlier[name]}" if earlier[name] else name
        earlier[name] += 1
        yield f"{hashlib.sha256(numbered.encode(errors='replace')).hexdigest()[:32]}@pincite", one
