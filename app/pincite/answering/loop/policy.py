"""A small model chooses the next move from a short digest: what is open, what was found, and where it could look."""

import re
from collections.abc import Mapping, Sequence
from string import ascii_lowercase
from typing import NamedTuple

from pincite.answering.chat.similarity import nearest
from pincite.answering.loop.investigation import Investigation
from pincite.answering.loop.moves import Grep, Move, Open, Read, Search
from pincite.answering.plan.grammar import one_of
from pincite.domain.text import shorten, squeeze

_PLACES, _FOUND, _LABEL = 3, 2, 60


class Digest(NamedTuple):
    wanted: str
    found: Sequence[str]
    """The nearest things so far, none of which will do."""
    within: Mapping[str, float]
    leads: Sequence[tuple[str, Move]] = ()
    """Moves that the evidence itself suggests, each with its label."""


def choose_move(investigation: Investigation, digest: Digest) -> Move | None:
    best = next(iter(digest.within), None)
    if best is None:
        return None
    places = [*digest.leads, *_unread_places(investigation, best, digest.wanted)][:_PLACES]
    offered = dict(zip(ascii_lowercase, (place for place in places if investigation.allows(place[1])), strict=False))
    lines = [f"Wanted: {digest.wanted}"]
    lines += [f"Found only: {'; '.join(shorten(squeeze(text), _LABEL) for text in digest.found[:_FOUND]) or 'nothing'}"]
    lines += [f"{letter}: {label}" for letter, (label, _) in offered.items()]
    verbs = ["search", *["grep"] * investigation.all_tools]
    grammar = f'root ::= "stop" | {one_of(verbs)} " " [^\\n<]{{3,70}}' + f' | "read " {one_of(offered)}' * bool(offered)
    investigation.run.move("plan", "model", f"Choose where to look next for “{digest.wanted}”.", counts=False)
    verb, _, rest = investigation.model.write("move", "\n".join(lines), 16, grammar).partition(" ")
    if verb == "read" and rest in offered:
        return offered[rest][1]
    if not re.search(r"\w", rest):
        return None
    investigation.rewordings.append(rest)
    if verb == "grep":
        return Grep(f"Look for the exact words “{rest}”.", best, rest)
    return Search(f"Search for “{rest}”.", rest, digest.within, limit=12) if verb == "search" else None


def _unread_places(investigation: Investigation, name: str, wanted: str) -> list[tuple[str, Move]]:
    """The sections and tables whose titles are nearest to what is wanted."""
    if investigation.has_read_all([name]):
        return []
    overview = investigation.open(Open(f"See which sections and tables {name} has.", name))
    if overview is None:
        return []
    entries = [(e.title, e.page) for e in overview.contents.outline]
    entries += [(table.title, table.page) for table in overview.contents.tables]
    unread = {
        shorten(squeeze(title), _LABEL): page
        for title, page in reversed(entries)
        if title and (name, page) not in investigation.evidence.pages_read
    }
    titles = list(unread)
    order = nearest(wanted, titles, investigation.run.resources.embedder())[:_PLACES]
    return [(titles[i], Read(f"Read “{titles[i]}”.", name, (unread[titles[i]], unread[titles[i]] + 1))) for i in order]
