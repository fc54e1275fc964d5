"""Key dates as an iCalendar file (RFC 5545) of all-day events."""

import hashlib
import re
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime, timedelta
from pathlib import Path

from pincite.domain.matter import KeyDate
from pincite.service.display.outcomes import place
from pincite.service.exports.files import write_file
from pincite.service.exports.grids import check_destination
from pincite.service.exports.memos import storable
from pincite.service.protocol import Client

FORMATS = {".ics": "Calendar"}
_LONGEST_LINE = 75


def export_dates(pincite: Client, dates: Sequence[KeyDate], path: Path) -> None:
    check_destination(path, FORMATS)
    pincite.authorise_review_export([c.document for one in dates for c in one.citations], str(path))
    events = (line for one in dates for line in _event(one))
    lines = ["BEGIN:VCALENDAR", "VERSION:2.0", "PRODID:-//Pincite//Key dates//EN", *events, "END:VCALENDAR"]
    write_file(path, "".join(map(_folded, lines)).encode())


def _event(one: KeyDate) -> Iterator[str]:
    # Without the date in its id, importing again after an amendment moves the event rather than doubles it.
    uid = hashlib.sha256(f"{one.document}\n{one.what}".encode(errors="replace")).hexdigest()[:32]
    summary = f"{one.what[0].upper()}{one.what[1:]}: {one.document.rpartition('/')[2]}"
    description = "\n".join(filter(None, [one.working, *dict.fromkeys(map(place, one.citations))]))
    yield from ("BEGIN:VEVENT", f"UID:{uid}@pincite", f"DTSTAMP:{datetime.now(UTC):%Y%m%dT%H%M%SZ}")
    yield from (f"DTSTART;VALUE=DATE:{one.date:%Y%m%d}", f"DTEND;VALUE=DATE:{one.date + timedelta(1):%Y%m%d}")
    yield from (f"SUMMARY:{_escaped(summary)}", f"DESCRIPTION:{_escaped(description)}", "END:VEVENT")


def _escaped(text: str) -> str:
    return re.sub(r"[\\;,]", r"\\\g<0>", storable(text)).replace("\n", r"\n")


def _folded(line: str) -> str:
    """At 75 bytes, and never inside a character."""
    parts = [""]
    for character in line:
        if len((parts[-1] + character).encode()) > _LONGEST_LINE:
            parts.append(" ")
        parts[-1] += character
    return "".join(f"{part}\r\n" for part in parts)
