"""Key dates as an iCalendar file (RFC 5545) of all-day events."""

import hashlib
from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import UTC, date, datetime, timedelta
from pathlib import Path

from pincite.domain.matter import KeyDate
from pincite.service.display.outcomes import place
from pincite.service.exports.files import write_file
from pincite.service.exports.grids import check_destination
from pincite.service.exports.memos import storable
from pincite.service.protocol import Client

FORMATS = {".ics": "Calendar"}


def export_dates(pincite: Client, dates: Sequence[KeyDate], path: Path) -> None:
    from icalendar import Calendar, Event

    check_destination(path, FORMATS)
    pincite.authorise_review_export([c.document for one in dates for c in one.citations], str(path))
    calendar = Calendar(version="2.0", prodid="-//Pincite//Key dates//EN")
    for uid, one in _identified(dates):
        summary = f"{one.what[0].upper()}{one.what[1:]}: {one.document.rpartition('/')[2]}"
        description = "\n".join(filter(None, [one.working, *dict.fromkeys(map(place, one.citations))]))
        event = Event(uid=uid, summary=storable(summary), description=storable(description))
        event.add("dtstamp", datetime.now(UTC))
        event.add("dtstart", one.date)
        if one.date < date.max:  # Without an end it lasts one day too, but not every calendar knows that.
            event.add("dtend", one.date + timedelta(1))
        calendar.add_component(event)
    write_file(path, calendar.to_ical())


def _identified(dates: Sequence[KeyDate]) -> Iterator[tuple[str, KeyDate]]:
    """Without the date in its id, importing again after an amendment moves an event rather than doubles it."""
    earlier = Counter[str]()
    for one in sorted(dates, key=lambda one: one.date):
        name = f"{one.document}\n{one.what}"
        numbered = f"{name}\n{earlier[name]}" if earlier[name] else name
        earlier[name] += 1
        yield f"{hashlib.sha256(numbered.encode(errors='replace')).hexdigest()[:32]}@pincite", one
