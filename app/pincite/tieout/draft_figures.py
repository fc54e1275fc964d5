"""Every figure that a page states, with how finely it is printed."""

import re
from collections.abc import Iterator
from decimal import Decimal
from typing import NamedTuple

from pincite.domain.answers import Citation
from pincite.domain.dates import MONTH
from pincite.domain.documents import Block, row_text
from pincite.domain.library import Document, Passage
from pincite.domain.numbers import CURRENCY_CODES, DIGITS, SIGN, currency_named
from pincite.figures.cells import Figure, table_figures
from pincite.retrieval.periods import periods_in
from pincite.retrieval.question import SCALE_WORDS

_PRINTED = re.compile(
    rf"(?<![\w.,/:-])(?P<sign>(?:{SIGN}|(?-i:{'|'.join(CURRENCY_CODES)})) ?)?(?P<digits>{DIGITS})"
    rf"(?: ?(?P<scale>{'|'.join(sorted(filter(str.isalpha, SCALE_WORDS), key=len, reverse=True))})\b)?"
    r"(?:(?P<percent> ?%| per ?cent\b)|(?P<minor>p\b| pence\b| cents\b))?(?![\w/-]|[.,:]\d)",
    re.I,
)
_NUMBERED = re.compile(
    r"(?:\b(?:note|section|item|clause|page|no|table|figure|appendix|version|ref|invoice|account|I?FRS|IAS)\.?|#) ?$",
    re.I,
)


class Stated(NamedTuple):
    printed: str
    number: Decimal
    scale: int
    unit: str
    """A currency or "%"."""
    at: Citation
    """It quotes the sentence or the row."""
    start: int = 0
    cell: Figure | None = None

    @property
    def end(self) -> int:
        return self.start + len(self.printed)

    @property
    def size(self) -> Decimal:
        return abs(self.number) * self.scale

    @property
    def step(self) -> Decimal:
        """Zeros at the end may be rounding, down to two digits."""
        _, digits, exponent = self.number.as_tuple()
        zeros = len(digits) - len("".join(map(str, digits)).rstrip("0")) if not exponent and self.scale == 1 else 0
        return Decimal(1).scaleb(int(exponent) + (min(zeros, len(digits) - 2) if zeros > 1 else 0)) * self.scale


def in_table(document: Document, page: int, index: int, block: Block) -> Iterator[Stated]:
    assert block.table
    passage = Passage(page, index, block.text, table=block.table, box=block.box, block=index)
    for figure in table_figures(document, passage):
        row, column = block.table.rows[figure.position[1]], figure.position[2]
        text = row.cells[column].text
        start = len(row_text([row.label, *(cell.text for cell in row.cells[: column + 1])])) - len(text)
        unit = "%" if figure.kind == "percent" else figure.currency
        if any(map(str.isdigit, text)):
            yield Stated(text, figure.number, figure.scale, unit, figure.citation(), start, figure)


def in_sentence(at: Citation) -> Iterator[Stated]:
    text = at.quote or ""
    dates = [mention[:2] for mention in periods_in(text)]
    dates += [found.span() for found in re.finditer(rf"\b\d\d? {MONTH}", text, re.I)]
    for found in _PRINTED.finditer(text):
        is_marked = found["sign"] or found["scale"] or found["percent"] or found["minor"]
        is_a_date = any(start <= found.start("digits") < end for start, end in dates)
        is_a_label = not found.start() or _NUMBERED.search(text[: found.start()]) or found["digits"][0] == "0"
        if is_marked or not (is_a_date or is_a_label or len(found["digits"]) < 2):
            number, scale = (
                Decimal(found["digits"].replace(",", "")),
                SCALE_WORDS.get((found["scale"] or "").lower(), 1),
            )
            unit = "%" if found["percent"] else currency_named(found["sign"] or "")
            yield Stated(found[0], number, scale, unit, at, found.start())
