"""Decisions on reconciliations. One is shown only to those who may see all that its author saw of both sides."""

from collections.abc import Sequence
from datetime import UTC, datetime
from typing import NamedTuple

from msgspec import to_builtins
from msgspec.structs import replace

from pincite.domain.books import Decided, Mark, OpenPart, Reconciliation
from pincite.domain.ledgers import table_name
from pincite.gate.access import Access
from pincite.gate.task import Task
from pincite.gate.vault import View


class Tables(NamedTuple):
    """One side."""

    documents: tuple[str, ...]
    sheet: str

    def __str__(self) -> str:
        more = f" and {len(self.documents) - 1:,} more" if self.documents[1:] else ""
        return table_name(self.documents[0], self.sheet) + more

    def overlaps(self, other: "Tables") -> bool:
        """A folder that has gained or lost a file is the same side."""
        is_same_sheet = self.sheet == other.sheet or len(self.documents) + len(other.documents) > 2
        return is_same_sheet and not set(self.documents).isdisjoint(other.documents)


class Decisions:
    def __init__(self, task: Task) -> None:
        self._access = Access.of(task)
        self._store = self._access.vault.library.catalogue.reconciliations
        self.user = self._access.user.name

    def about(self, left: Tables, right: Tables) -> list[Decided]:
        """The oldest first."""
        view = self._access.view()
        found = [
            (sides, one) for sides, one in self._visible(view) if sides[0].overlaps(left) and sides[1].overlaps(right)
        ]
        self._release(view, found)
        return [one for _, one in found]

    def signed(self) -> dict[tuple[Tables, Tables], Decided]:
        """For each reconciliation that stands signed, its preparer's entry, without what was said in it."""
        signed: dict[tuple[Tables, Tables], Decided] = {}
        for sides, one in self._visible(self._access.view()):
            if one.action in ("prepare", "reopen"):
                signed.pop(sides, None)
            if one.action == "prepare":
                signed[sides] = replace(one, comment="")
        return signed

    def add(
        self,
        sides: Sequence[Tables],
        mark: Mark,
        groups: Sequence[tuple[str, ...]],
        seen: Reconciliation,
        parts: Sequence[OpenPart],
    ) -> Decided:
        access, (left, right) = self._access, sides
        names = [*left.documents, *right.documents, *(part.document for part in parts)]
        entry = Decided(
            *(mark.action, self.user, datetime.now(UTC), access.id, seen.key, (left.sheet, right.sheet)),
            caller=access.caller.name,
            groups=tuple(groups),
            comment=mark.comment.strip(),
            digest=seen.digest,
            hidden=tuple(sorted(_hidden(access.view(), names))),
            open_parts=tuple(parts),
            closing=(seen.left.closing, seen.right.closing),
            ends=max((side.period[1] for side in (seen.left, seen.right) if side.period), default=None),
        )
        facts = {"tool": "reconcile", "action": mark.action, "digest": seen.digest}
        text = {
            "rows": groups,
            "comment": entry.comment,
            "key": str(seen.key),
            "subtotals": to_builtins(seen.subtotals),
        }
        access.record("change", facts, pages=dict.fromkeys(names, ()), text=text)
        self._store.add(left.documents, right.documents, entry)
        return entry

    def _visible(self, view: View) -> list[tuple[tuple[Tables, Tables], Decided]]:
        """A file that has since left a folder is in nobody's view, so it is the policy that is asked."""
        return [
            ((Tables(tuple(lefts), one.sheets[0]), Tables(tuple(rights), one.sheets[1])), one)
            for lefts, rights, one in self._store.entries()
            for names in [[*lefts, *rights, *(part.document for part in one.open_parts)]]
            if all(view.rights.on(name).allows_everywhere("read") for name in names)
            and _hidden(view, names) <= set(one.hidden)
        ]

    def _release(self, view: View, found: Sequence[tuple[tuple[Tables, Tables], Decided]]) -> None:
        if found:
            names = {name for sides, _ in found for side in sides for name in side.documents}
            said = [[one.action, one.user, one.comment] for _, one in found]
            self._access.release("reconcile", view.rights, dict.fromkeys(sorted(names), ()), {"decisions": said})


def _hidden(view: View, names: Sequence[str]) -> set[str]:
    return {hidden for name in names for hidden in view.rights.on(name).hidden_classes()}
