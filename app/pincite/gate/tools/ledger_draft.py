"""A ledger's columns and their cells, while their types and roles are being worked out."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any

from msgspec.structs import replace

from pincite.domain.ledgers import Kind, LedgerColumn, Role

SAMPLE = 200
"""So many rows are enough to tell what a column holds."""
ZERO = Decimal(0)


@dataclass
class Draft:
    columns: list[LedgerColumn]
    given: Mapping[int, str]
    """The roles that a person has set, by column."""
    day: int | None = None
    """The column of each row's own date."""
    data: dict[str, list[Any]] = field(default_factory=dict)
    """Under the names that `as_table` reads: `t0` has the first column's texts, `v0` its values and `u0` its units."""
    doubts: list[str] = field(default_factory=list)

    def of_kind(self, kind: Kind) -> list[int]:
        return [at for at, column in enumerate(self.columns) if column.kind == kind]

    def with_role(self, role: Role) -> int | None:
        return next((at for at, column in enumerate(self.columns) if column.role == role), None)

    def set(self, at: int, **changes: Any) -> None:
        """What a person has said of a column stands."""
        if at not in self.given or "role" not in changes:
            self.columns[at] = replace(self.columns[at], **changes)

    def movements(self, plus: int, other: int | None, count: int | None = None, sign: int = -1) -> list[Decimal]:
        first = [value or ZERO for value in self.data[f"v{plus}"][:count]]
        if other is None:
            return first
        return [a + sign * (b or ZERO) for a, b in zip(first, self.data[f"v{other}"], strict=False)]
