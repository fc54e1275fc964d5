"""The words for a reconciliation, the same in every front end."""

from datetime import UTC
from decimal import Decimal
from typing import NamedTuple

from pincite.domain.books import Item, Number, Pairing, Reconciliation, SignOff

STATUS_NAMES = {"matched": "Matched", "differs": "Differs", "left_only": "Left only", "right_only": "Right only"}
SUGGESTED = "Suggested"


class Line(NamedTuple):
    label: str
    left: Number | None = None
    right: Number | None = None
    is_total: bool = False


def status_name(pairing: Pairing) -> str:
    return SUGGESTED if pairing.suggested and pairing.status == "matched" else STATUS_NAMES[pairing.status]


def item_name(item: Item | None) -> str:
    return " ".join(dict.fromkeys(filter(None, [item.reference, item.name]))) if item else ""


def remark(pairing: Pairing) -> str:
    is_brought = any(item.brought_forward for item in (pairing.left, pairing.right) if item)
    is_guess = pairing.suggested and pairing.status == "differs"
    parts = ["Brought forward." if is_brought else "", "A suggested pair." if is_guess else "", pairing.note]
    return " ".join(filter(None, parts))


def balances(result: Reconciliation) -> list[Line]:
    """Each side from its opening to its closing balance, as far as those are known."""
    left, right = result.left, result.right
    rows = Line(f"Rows ({left.items:,} and {right.items:,})", left.total, right.total)
    if left.opening is None and right.opening is None:
        return [rows]
    return [
        Line("Opening balance", left.opening, right.opening),
        rows,
        Line("Closing balance", left.closing, right.closing, is_total=True),
    ]


def proof(result: Reconciliation) -> list[Line]:
    """From the left side's balance, or its total, to the right side's. Each figure is in `left`."""
    left, right = result.left, result.right
    has_balances = left.closing is not None and right.closing is not None
    what = "closing balance" if has_balances else "total"
    subtotals = {one.status: one for one in result.subtotals}
    lines = [Line(f"Left {what}", left.closing if has_balances else left.total, is_total=True)]
    if not has_balances and (left.brought_forward or right.brought_forward):
        lines.append(Line("Brought forward, left less right", _less(left.brought_forward, right.brought_forward)))
    for status, words in (
        ("left_only", "Left only, sign reversed"),
        ("right_only", "Right only"),
        ("differs", "Differences"),
    ):
        one = subtotals[status]  # type: ignore[index]
        lines.append(Line(f"{words} ({one.items:,})", _less(0, one.difference)))
    if gap := unexplained(result):
        lines.append(Line("Opening balances differ, unexplained", gap))
    return [*lines, Line(f"Right {what}", right.closing if has_balances else right.total, is_total=True)]


def unexplained(result: Reconciliation) -> Number:
    """What the items that were brought forward leave of the difference between the opening balances."""
    left, right = result.left, result.right
    if left.opening is None or right.opening is None:
        return 0
    return _less(_less(right.opening, right.brought_forward), _less(left.opening, left.brought_forward))


def _less(first: Number, second: Number) -> float:
    return float(Decimal(str(first)) - Decimal(str(second)))


def counts(result: Reconciliation) -> str:
    suggested = sum(one.suggested and one.status == "matched" for one in result.pairings)
    parts = [f"{STATUS_NAMES[one.status]} {one.items:,}" for one in result.subtotals]
    if suggested:
        parts[0] += f", of which {suggested:,} suggested"
    return " · ".join(parts)


def warnings(result: Reconciliation) -> list[str]:
    sides = result.left, result.right
    return [*(f"Left out: {cause}" for side in sides for cause in side.left_out), *sides[0].doubts, *sides[1].doubts]


def basis(result: Reconciliation) -> list[str]:
    brought = [f"Open items are brought forward from {result.after}."] if result.after else []
    return [f"Matched by {result.key}.", *brought]


def signed(sign_off: SignOff) -> str:
    done = "Prepared" if sign_off.role == "preparer" else "Reviewed"
    words = f"{done} by {sign_off.user} on {sign_off.time.astimezone(UTC):%Y-%m-%d at %H:%M} UTC"
    lapsed = "" if sign_off.is_current else ", but it has changed since"
    return f"{words}{lapsed}. {sign_off.comment}".strip()
