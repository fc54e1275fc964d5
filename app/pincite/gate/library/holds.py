"""Legal holds. A held document can be neither removed nor replaced, whatever the policy allows."""

from collections.abc import Collection, Iterable, Sequence
from datetime import UTC, datetime

from pincite.domain.audit import Hold
from pincite.domain.errors import NotFoundError, UsageError
from pincite.gate.access import Access
from pincite.gate.task import Task
from pincite.gate.vault import in_scope


def held_among(names: Iterable[str], holds: Collection[str]) -> set[str]:
    """A hold on an email or archive covers what it holds, and a hold on an attachment keeps its email."""
    enclosing = {outer for held in holds for outer in _outwards(held)}
    return {name for name in names if name in enclosing or any(outer in holds for outer in _outwards(name))}


def _outwards(name: str) -> list[str]:
    parts = name.split("/")
    return ["/".join(parts[:end]) for end in range(len(parts), 0, -1)]


class Holds:
    def __init__(self, task: Task) -> None:
        self._access = Access.of(task)
        self._library = self._access.vault.library

    def current(self) -> list[Hold]:
        rights = self._access.overseeing("hold list")
        holds = [hold for name, hold in self._library.catalogue.holds().items() if rights.on(name).actions]
        self._access.release("hold list", rights, {}, count=len(holds))
        return holds

    def place(self, patterns: Sequence[str], reason: str) -> list[str]:
        self._access.require("admin", reason="A hold cannot be placed")
        if not reason.strip():
            raise UsageError("A hold needs a reason, such as the name of the matter.")
        with self._library.changing():
            names = self._matching(patterns, self._library.catalogue.documents(), "document")
            pages = dict.fromkeys(names, ())
            self._access.record("change", {"tool": "hold place"}, pages=pages, text={"reason": reason})
            user, now = self._access.caller.name, datetime.now(UTC)
            self._library.catalogue.hold([Hold(name, reason.strip(), user, now) for name in names])
        return names

    def lift(self, patterns: Sequence[str]) -> list[str]:
        self._access.require("admin", reason="A hold cannot be lifted")
        names = self._matching(patterns, self._library.catalogue.holds(), "held document")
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
