"""Legal holds. Held content can be neither removed nor replaced, under any name, whatever the policy allows."""

from collections.abc import Collection, Iterable, Sequence
from datetime import UTC, datetime

from msgspec.structs import replace

from pincite.domain.audit import Hold
from pincite.domain.errors import NotFoundError, UsageError
from pincite.gate.access import Access
from pincite.gate.library.upkeep import changing
from pincite.gate.task import Task
from pincite.gate.vault import in_scope
from pincite.store.holdings import Holdings


def all_holds(holdings: Holdings) -> dict[str, Hold]:
    """Those that were placed, and one on every other document with the same content as a held one."""
    placed = holdings.holds
    by_content: dict[str, Hold] = {}
    for name, document in holdings.documents.items() if placed else ():
        if hold := next((placed[outer] for outer in _outwards(name) if outer in placed), None):
            by_content.setdefault(document.sha256, hold)
    copies = {
        name: replace(hold, document=name, copy_of=hold.document)
        for name, document in holdings.documents.items()
        if (hold := by_content.get(document.sha256)) and placed.keys().isdisjoint(_outwards(name))
    }
    return placed | copies


def held_among(names: Iterable[str], holdings: Holdings) -> set[str]:
    """A hold on an email or archive covers what it holds, and a hold on an attachment keeps its email."""
    holds = all_holds(holdings)
    enclosing = {outer for held in holds for outer in _outwards(held)}
    return {name for name in names if name in enclosing or any(outer in holds for outer in _outwards(name))}


def with_held_content(names: Collection[str], holdings: Holdings) -> set[str]:
    """Those that have, or once had, the content of a held document. The trace may keep it under their names."""
    held = {holdings.documents[name].sha256 for name in held_among(holdings.documents, holdings)}
    return {name for name, sha256 in holdings.contents_of(names) if sha256 in held}


def _outwards(name: str) -> list[str]:
    parts = name.split("/")
    return ["/".join(parts[:end]) for end in range(len(parts), 0, -1)]


class Holds:
    def __init__(self, task: Task) -> None:
        self._access = Access.of(task)
        self._library = self._access.vault.library

    def current(self) -> list[Hold]:
        self._access.overseeing("hold list")
        rights = self._access.rights()
        holds = [
            hold if not hold.copy_of or rights.on(hold.copy_of).actions else replace(hold, reason="", copy_of="?")
            for name, hold in sorted(all_holds(self._access.standing().holdings).items())
            if rights.on(name).actions
        ]
        self._access.release("hold list", rights, {}, count=len(holds))
        return holds

    def place(self, patterns: Sequence[str], reason: str) -> list[str]:
        self._access.require("admin", reason="A hold cannot be placed")
        if not reason.strip():
            raise UsageError("A hold needs a reason, such as the name of the matter.")
        with changing(self._access.vault, self._access.caller):
            names = self._matching(patterns, self._library.catalogue.documents(), "document")
            pages = dict.fromkeys(names, ())
            self._access.record("change", {"tool": "hold place"}, pages=pages, text={"reason": reason})
            user, now = self._access.caller.name, datetime.now(UTC)
            self._library.catalogue.hold([Hold(name, reason.strip(), user, now) for name in names])
        return names

    def lift(self, patterns: Sequence[str]) -> list[str]:
        self._access.require("admin", reason="A hold cannot be lifted")
        with changing(self._access.vault, self._access.caller):
            holds = all_holds(self._library.catalogue.holdings())
            matching = self._matching(patterns, holds, "held document")
            if not (names := [name for name in matching if not holds[name].copy_of]):
                raise UsageError(f"{matching[0]} is held as a copy. `pincite hold list` shows the hold to lift.")
            self._access.record("change", {"tool": "hold lift"}, pages=dict.fromkeys(names, ()))
            self._library.catalogue.lift_holds(names)
        return names

    def _matching(self, patterns: Sequence[str], among: Iterable[str], what: str) -> list[str]:
        if not patterns:
            raise UsageError("Name a document, a folder or a glob.")
        rights = self._access.rights()
        known = [name for name in among if rights.allows("admin", name)]
        for pattern in patterns:
            if not any(in_scope(name, [pattern]) for name in known):
                raise NotFoundError(f"There is no {what} named {pattern}.")
        return [name for name in known if in_scope(name, patterns)]
