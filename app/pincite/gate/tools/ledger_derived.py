"""Add the columns that a ledger does not print: its sections, its two sides, and a signed amount."""

import re
from collections.abc import Sequence
from operator import eq
from typing import Any, cast

from msgspec.structs import replace

from pincite.domain.days import plainly_in
from pincite.domain.ledgers import LedgerColumn, Role
from pincite.gate.tools.ledger_draft import ZERO, Draft
from pincite.gate.tools.ledger_typing import CREDIT_MARKS, DEBIT_MARKS, main_amount


def add_sections(draft: Draft, headings: Sequence[tuple[str, str]]) -> None:
    nearest, outermost = ([under[level] for under in headings] for level in (0, 1))
    if len(set(nearest)) > 1 or (draft.day is not None and any(nearest)):
        _derive(draft, LedgerColumn("Section", "text", role="section"), nearest)
    if outermost != nearest:
        _derive(draft, LedgerColumn("Main section", "text", role="section"), outermost)


def split_by_side(draft: Draft) -> None:
    """An amount with a mark beside it is given a column for each side, like a ledger that prints them so."""
    side = draft.with_role("side")
    if side is None or draft.with_role("debit") is not None or not (main := main_amount(draft)):
        return
    texts, values = draft.data[f"t{main[0]}"], draft.data[f"v{main[0]}"]
    marks = [text.lower().rstrip(".") for text in draft.data[f"t{side}"]]
    # Where the amounts have their signs already, those of one side are all negative.
    signs = {(mark in DEBIT_MARKS, value < 0) for mark, value in zip(marks, values, strict=True) if value}
    is_signed = signs in ({(True, True), (False, False)}, {(True, False), (False, True)})
    for name, role, own in (("Debits", "debit", DEBIT_MARKS), ("Credits", "credit", CREDIT_MARKS)):
        picked = [
            (v if v is None or not is_signed else abs(v)) if m in own else None
            for m, v in zip(marks, values, strict=True)
        ]
        shown = [text if mark in own else "" if mark else text for mark, text in zip(marks, texts, strict=True)]
        at = _derive(draft, replace(draft.columns[main[0]], name=name, role=cast(Role, role)), shown, picked)
        _copy_units(draft, main[0], at)


def add_signed(draft: Draft) -> tuple[int] | None:
    """A journal counts its debits as positive, and a bank statement what comes in."""
    debit, credit = draft.with_role("debit"), draft.with_role("credit")
    if debit is None or credit is None or plainly_in(draft.columns[debit].name):
        return None
    sides = [draft.movements(at, None) for at in (debit, credit)]
    debits, credits = ([-value for value in side] if sum(side) < 0 and max(side) <= 0 else side for side in sides)
    values = [a - b for a, b in zip(debits, credits, strict=True)]
    names = [draft.columns[at].name for at in (debit, credit)]
    if "movement" in draft.data:
        is_bank = sum(map(eq, values, draft.data["movement"])) < len(values) / 2
    else:
        accounts = (draft.data[f"t{at}"] for at, c in enumerate(draft.columns) if c.role in ("account", "section"))
        is_journal = draft.day is None or not sum(values) or any(len(set(texts)) > 2 for texts in accounts)
        is_bank = not is_journal or not re.search("deb|dr|soll|借", names[0], re.I)
    pairs = zip(
        draft.data[f"t{debit}"],
        draft.data[f"v{debit}"],
        draft.data[f"t{credit}"],
        draft.data[f"v{credit}"],
        strict=True,
    )
    unread = [a if a and x is None else b if b and y is None else None if a or b else "" for a, x, b, y in pairs]
    signed = [(ZERO - v if is_bank else v) if text is None else None for v, text in zip(values, unread, strict=True)]
    name = " less ".join(names[::-1] if is_bank else names)
    texts = [f"{value:f}" if text is None else text for value, text in zip(signed, unread, strict=True)]
    column = replace(
        draft.columns[debit], name=name, role="signed", unit=draft.columns[debit].unit or draft.columns[credit].unit
    )
    at = _derive(draft, column, texts, signed)
    _copy_units(draft, debit, at)
    return (at,)


def _derive(draft: Draft, column: LedgerColumn, texts: list[str], values: list[Any] | None = None) -> int:
    at = len(draft.columns)
    draft.columns.append(replace(column, is_derived=True))
    draft.data[f"t{at}"] = texts
    if values is not None:
        draft.data[f"v{at}"] = values
    return at


def _copy_units(draft: Draft, source: int, target: int) -> None:
    if f"u{source}" in draft.data:
        draft.data[f"u{target}"] = draft.data[f"u{source}"]
