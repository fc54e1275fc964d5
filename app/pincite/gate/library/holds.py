"""Legal holds. Held content can be neither removed nor replaced, under any name, whatever the policy allows."""

from collections.abc import Collection, Iterable, Sequence
from datetime import UTC, datetime

from msgspec.structs import replace

from pincite.domain.audit import Hold
from pincite.domain.errors import NotFoundError, UsageError
from pincite.gate.access import Access
from pincite.gate.held import all_holds, covers, outwards, placed_holds
from pincite.gate.library.upkeep import changing
from pincite.gate.scopes import in_scope
from pincite.gate.task import Task
from pincite.store.holdings import Holdings


def held_among(names: Iterable[str], holdings: Holdings) -> set[str]:
    """A hold on an email or archive covers what it holds, and a hold on an attachment keeps its email."""
    holds = all_holds(holdings)
    enclosing = {outer for held in holds for outer in outwards(held)}
    return {name for name in names if name in enclosing or any(outer in holds for outer in outwards(name))}


def with_held_content(names: Collection[str], holdings: Holdings) -> set[str]:
    """Those that have, or once had, the content of a held document. The trace may keep it under their names."""
    held = {holdings.documents[name].sha256 for name in held_among(holdings.documents, holdings)}
    return {name for name, sha256 in holdings.contents_of(names) if sha256 in held}


class Holds:
    def __init__(self, task: Task) -> None:
        self._access = Access.of(task)
        self._library = self._access.vault.library

    def current(self) -> list[Hold]:
        self._access.overseeing("hold list")
        rights, holdings = self._access.rights(), self._access.standing().holdings
        holds = [
            hold if not hold.copy_of or rights.on(hold.copy_of).actions else replace(hold, reason="", copy_of="?")
            for name, hold in sorted(all_holds(holdings).items())
            if rights.on(name).actions
        ]
        # One whose papers have all been let go would otherwise be in force unseen.
        in_use = {hold.scope for hold in placed_holds(holdings).values()}
        idle = (each.hold for each in holdings.scope_holds if each.hold.scope not in in_use)
        holds += [hold for hold in idle if rights.on(hold.scope.rstrip("/")).actions]
        self._access.release("hold list", rights, {}, count=len(holds))
        return holds

    def place(self, patterns: Sequence[str], reason: str) -> list[str]:
        """A hold on a folder or a glob also covers what is added there later."""
        self._access.require("admin", reason="A hold cannot be placed")
        if not reason.strip():
            raise UsageError("A hold needs a reason, such as the name of the matter.")
        with changing(self._access.vault, self._access.caller):
            holdings = self._access.standing().holdings
            names = self._matching(patterns, holdings.documents, holdings, "document")
            own_names = {each for name in names for each in holdings.names_of(name)}
            own_names |= {name.rpartition("/")[2] for name in own_names}
            scopes = [pattern for pattern in dict.fromkeys(patterns) if pattern not in own_names]
            facts = {"tool": "hold place", "scope": scopes}
            self._access.record("change", facts, pages=dict.fromkeys(names, ()), text={"reason": reason})
            hold = Hold("", reason.strip(), self._access.caller.name, datetime.now(UTC))
            self._library.catalogue.hold(
                [replace(hold, document=name) for name in names], [replace(hold, scope=scope) for scope in scopes]
            )
        return names

    def lift(self, patterns: Sequence[str]) -> list[str]:
        """A document that is named leaves its folder's hold. Lifting a folder's leaves what another's covers."""
        self._access.require("admin", reason="A hold cannot be lifted")
        with changing(self._access.vault, self._access.caller):
            holdings = self._access.standing().holdings
            holds, scopes = all_holds(holdings), [each.hold.scope for each in holdings.scope_holds]
            ending = {pattern: [scope for scope in scopes if _is_within(scope, pattern)] for pattern in patterns}
            ended = sorted({scope for scopes in ending.values() for scope in scopes})
            named = [pattern for pattern in patterns if not ending[pattern]]
            matching = self._matching(patterns, holds, holdings, "held document", needed=named)
            names = [name for name in matching if not holds[name].copy_of]
            if not names and not ended:
                raise UsageError(f"{matching[0]} is held as a copy. `pincite hold list` shows the hold to lift.")
            exempt = {name for name in names if named and any(in_scope(n, named) for n in holdings.names_of(name))}
            remaining = [each for each in holdings.scope_holds if each.hold.scope not in ended]
            freed = [name for name in names if name in exempt or not any(covers(h, name, holdings) for h in remaining)]
            self._access.record("change", {"tool": "hold lift", "scope": ended}, pages=dict.fromkeys(names, ()))
            self._library.catalogue.lift_holds(names, ended, sorted(exempt))
        return freed

    def _matching(
        self,
        patterns: Sequence[str],
        among: Iterable[str],
        holdings: Holdings,
        what: str,
        needed: Sequence[str] | None = None,
    ) -> list[str]:
        if not patterns:
            raise UsageError("Name a document, a folder or a glob.")
        rights = self._access.rights()
        known = {name: holdings.names_of(name) for name in among if rights.allows("admin", name)}
        for pattern in patterns if needed is None else needed:
            if not any(in_scope(each, [pattern]) for names in known.values() for each in names):
                raise NotFoundError(f"There is no {what} named {pattern}.")
        return [name for name, names in known.items() if any(in_scope(each, patterns) for each in names)]


def _is_within(scope: str, pattern: str) -> bool:
    """`matters/smith`, `matters/smith/` and `matters/smith/**` are one folder."""
    folder = pattern.rstrip("*").rstrip("/") if pattern.endswith(("/*", "/**", "/")) else pattern
    return in_scope(scope, [pattern, folder])
