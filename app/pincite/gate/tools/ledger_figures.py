"""Tell a ledger's columns of figures from those of codes, and read their amounts."""

import re
from collections.abc import Sequence
from decimal import Decimal

from pincite.domain.basis import bases_named
from pincite.domain.days import plainly_in
from pincite.domain.documents import Cell
from pincite.domain.numbers import own_scale
from pincite.domain.rights import REDACTED
from pincite.readers.tables.cells import typed
from pincite.readers.tables.decimal_marks import is_ambiguous_number
from pincite.retrieval.ledgers import header_words, role_named

_IDENTIFIER = re.compile(
    r"\b(?:id|no|nr|num|number|code|account|acct|ref|reference|cent(?:er|re)|zip|konto|subcategory)$|#|^fund$"
    r"|^(?!.*\b(?:prior|last|this|current|previous|next|full|per|actual|budget)\b).*\b(?:year|month|period)$"
)
_NAMES_MONEY = re.compile(
    r"amount|amt|value|total|spend|cost|paid|price|sum|betrag|net|gross|revenue|sales|dollars|金额"
)
_SIDE = re.compile(r"(.*\d\)?) ?(C|D|CR|DR|OD|S|H)\.?", re.I)
_LONGEST_CODE = 5
_FEW = 8


def are_figures(header: str, sample: Sequence[Cell], *, is_label: bool) -> bool:
    words = header_words(header)
    figures = sum(c.number is not None or c.text == REDACTED or _number(c.text) is not None for c in sample)
    if figures <= len(sample) / 2 or any(re.fullmatch(r"0\d+", cell.text) for cell in sample):
        return False
    is_whole = all(re.fullmatch(r"\d+(?:\.0)?", cell.text) for cell in sample if cell.text != REDACTED)
    if _IDENTIFIER.search(words):
        return not is_whole and bool(_NAMES_MONEY.search(words))
    # Whole numbers that are all of one length are codes, unless their header says otherwise.
    is_uniform = len(sample) > _FEW and len({len(cell.text) for cell in sample}) == 1 and len(sample[0].text) > 3
    is_named = _NAMES_MONEY.search(words) or role_named(header, "number") or plainly_in(header) or bases_named(header)
    # "Agency" holds codes, and so does "Agency Cd", but "Agency Request" holds amounts.
    is_short = all(len(cell.text) <= _LONGEST_CODE for cell in sample)
    is_a_code = role_named(header if is_short else words.rpartition(" ")[2], "text")
    return bool(is_named) or not (is_whole and (is_uniform or is_label or is_a_code))


def _number(text: str, *, is_balance: bool = False) -> Decimal | None:
    """With its side: 12.50 CR is negative, but a balance in credit is positive, and an overdrawn one negative."""
    side = _SIDE.fullmatch(text)
    number = typed(side[1] if side else text).number
    return -number if number and side and side[2][0].upper() in ("DOS" if is_balance else "CH") else number


def amounts_in(cells: Sequence[Cell], *, are_labels: bool, is_balance: bool) -> list[Decimal | None]:
    def amount(cell: Cell) -> Decimal | None:
        if cell.number is None:
            # Labels are kept as text, and their decimal mark is not known.
            is_readable = (
                cell.text and (are_labels or _SIDE.fullmatch(cell.text)) and not is_ambiguous_number(cell.text)
            )
            return _number(cell.text, is_balance=is_balance) if is_readable else None
        return cell.number if cell.text[-1].isdigit() else cell.number * (own_scale(cell.text) or 1)

    return [amount(cell) for cell in cells]
