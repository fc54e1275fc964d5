"""Bring forward the items that the last period's reconciliation was signed with. They are read again from its files."""

from collections.abc import Sequence
from decimal import Decimal
from typing import NamedTuple

from msgspec.structs import replace

from pincite.books.reconcile.marks import series_of
from pincite.books.reconcile.sides import LEFT, RIGHT, Row, rows_of, side_named
from pincite.books.tables import matching
from pincite.domain.books import UNUSED, Decided, MatchKey, OpenPart, Reconciliation
from pincite.domain.errors import UsageError
from pincite.domain.library import Document
from pincite.gate.task import Task
from pincite.gate.tools.reconciliations import Decisions, Tables


class Brought(NamedTuple):
    rows: tuple[Sequence[Row], Sequence[Row]] = ((), ())
    closing: tuple[Decimal | None, ...] = (None, None)
    source: str = ""
    parts: Sequence[OpenPart] = ()

    @property
    def comments(self) -> dict[str, str]:
        return {id_: comment for part in self.parts for id_, comment in part.comments}


def brought_forward(
    task: Task, tables: Sequence[Tables], rows: Sequence[Sequence[Row]], key: MatchKey, documents: Sequence[Document]
) -> Brought:
    if key.after == UNUSED:
        return Brought()
    signed = {sides: one for sides, one in Decisions(task).signed().items() if not _overlap(sides, tables)}
    if not (sides := _named(signed, key.after, documents) if key.after else _last_period(signed, tables, rows)):
        return Brought()
    Decisions(task).about(*sides)  # What was said of the items goes with them, so its release is recorded.
    last, found = signed[sides], (list[Row](), list[Row]())
    source = " against ".join(map(str, sides))
    present = {row.item.id for side in rows for row in side}
    for part in last.open_parts:
        wanted = f"{part.document}#{part.sheet}" if part.sheet else part.document
        own = {row.item.id: row for row in rows_of(side_named(task, wanted, documents), part.key, part.side)}
        if not own.keys() >= set(part.ids):
            raise UsageError(
                f"{part.document} has changed since {source} was signed, so its open items cannot be brought forward. "
                "Sign that reconciliation again, or start afresh."
            )
        for row in (own[id_] for id_ in part.ids if id_ not in present):
            row.item = replace(row.item, brought_forward=True)
            found[part.side].append(row)
    closing = tuple(None if balance is None else Decimal(str(balance)) for balance in last.closing)
    return Brought(found, closing, source, last.open_parts)


def _overlap(sides: Sequence[Tables], tables: Sequence[Tables]) -> bool:
    return all(one.overlaps(other) for one, other in zip(sides, tables, strict=True))


def _named(
    signed: dict[tuple[Tables, Tables], Decided], wanted: tuple[str, str], documents: Sequence[Document]
) -> tuple[Tables, Tables]:
    named = [matching(name, documents) for name in wanted]
    for sides in reversed(signed):
        if all(
            any(document.name in side.documents for document in found) and sheet.lower() in ("", side.sheet.lower())
            for side, (found, sheet) in zip(sides, named, strict=True)
        ):
            return sides
    raise UsageError(f"No other reconciliation of {wanted[0]} against {wanted[1]} has been signed by its preparer.")


def _last_period(
    signed: dict[tuple[Tables, Tables], Decided], tables: Sequence[Tables], rows: Sequence[Sequence[Row]]
) -> tuple[Tables, Tables] | None:
    """The latest that was signed of files named like these, and that ends before the middle of these."""
    days = sorted(row.day for side in rows for row in side if row.day) if signed else []
    series = [series_of(*one) for one in tables]
    earlier = {
        sides: one.ends
        for sides, one in signed.items()
        if days and one.ends and one.ends.toordinal() < days[len(days) // 2]
        if [series_of(*side) for side in sides] == series
    }
    return max(earlier, key=lambda sides: earlier[sides], default=None)


def open_parts(result: Reconciliation, tables: Sequence[Tables], brought: Brought) -> list[OpenPart]:
    """Where the rows that are not matched can be found again."""
    origins = {id_: replace(part, ids=(), comments=()) for part in brought.parts for id_ in part.ids}
    parts: dict[OpenPart, dict[str, str]] = {}
    for pairing in (one for one in result.pairings if one.status != "matched"):
        comments = {item.id: pairing.comment for item in [pairing.left or pairing.right] if item}
        for side, item in ((LEFT, pairing.left), (RIGHT, pairing.right)):
            if item and item.brought_forward:
                parts.setdefault(origins[item.id], {})[item.id] = comments.get(item.id, "")
            elif item:
                sheet = "" if tables[side].documents[1:] else tables[side].sheet
                own = parts.setdefault(OpenPart(side, item.document, sheet, result.key), {})
                own[item.id] = comments.get(item.id, "")
    return [
        replace(part, ids=tuple(own), comments=tuple(pair for pair in own.items() if pair[1]))
        for part, own in parts.items()
    ]
