"""Every figure in a draft, with how finely it is printed, and the totals of its tables that do not add up."""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import NamedTuple

from pincite.domain.answers import Citation
from pincite.domain.dates import MONTH
from pincite.domain.documents import Page, Table
from pincite.domain.library import Document, Passage
from pincite.domain.numbers import CURRENCY_CODES, DIGITS, SIGN, currency_named
from pincite.domain.text import sentences
from pincite.figures.cells import Figure, table_figures
from pincite.retrieval.periods import periods_in
from pincite.retrieval.question import SCALE_WORDS

_PRINTED = re.compile(
    rf"(?<![\w.,/:-])(?P<sign>(?:{SIGN}|(?-i:{'|'.join(CURRENCY_CODES)})) ?)?(?P<digits>{DIGITS})"
    rf"(?: ?(?P<scale>{'|'.join(sorted(filter(str.isalpha, SCALE_WORDS), key=len, reverse=True))})\b)?"
    r"(?P<percent> ?%| per ?cent\b)?(?![\w/-]|[.,:]\d)",
    re.I,
)
_NUMBERED = re.compile(r"(?:\b(?:note|section|item|clause|page|no|table|figure|appendix|version|ref)\.?|#) ?$", re.I)
_TOTAL = re.compile(r"(?:grand |sub-? ?)?total\b|.* total$", re.I)


class Stated(NamedTuple):
    printed: str
    number: Decimal
    scale: int
    unit: str
    """A currency or "%"."""
    at: Citation
    """It quotes the sentence or the row."""
    start: int = 0
    before: str = ""
    """The draft's text up to that sentence."""
    cell: Figure | None = None

    @property
    def step(self) -> Decimal:
        """Zeros at the end may be rounding, down to two digits."""
        _, digits, exponent = self.number.as_tuple()
        zeros = len(digits) - len("".join(map(str, digits)).rstrip("0")) if not exponent and self.scale == 1 else 0
        return Decimal(1).scaleb(int(exponent) + max(0, min(zeros, len(digits) - 2)) * (zeros > 1)) * self.scale


def stated_in(document: Document, pages: Sequence[Page]) -> Iterator[Stated]:
    before = ""
    for page in pages:
        for index, block in enumerate(page.blocks):
            if block.table:
                passage = Passage(page.number, index, block.text, table=block.table, box=block.box, block=index)
                for figure in table_figures(document, passage):
                    assert block.table
                    text = block.table.rows[figure.position[1]].cells[figure.position[2]].text
                    unit = "%" if figure.kind == "percent" else figure.currency
                    if any(map(str.isdigit, text)):
                        yield Stated(text, figure.number, figure.scale, unit, figure.citation(), 0, before, figure)
            elif block.kind != "margin":
                for sentence in sentences(block.text):
                    yield from _in_sentence(Citation(document.name, page.number, sentence, box=block.box), before)
                    before = f"{before} {sentence}"[-2000:]


def _in_sentence(at: Citation, before: str) -> Iterator[Stated]:
    text = at.quote or ""
    dates = [mention[:2] for mention in periods_in(text)] + [
        m.span() for m in re.finditer(rf"\b\d\d? {MONTH}", text, re.I)
    ]
    for found in _PRINTED.finditer(text):
        is_marked = found["sign"] or found["scale"] or found["percent"]
        is_a_date = any(start <= found.start("digits") < end for start, end in dates)
        is_a_label = not found.start() or _NUMBERED.search(text[: found.start()]) or found["digits"][0] == "0"
        if is_marked or not (is_a_date or is_a_label or len(found["digits"]) < 2):
            number, scale = (
                Decimal(found["digits"].replace(",", "")),
                SCALE_WORDS.get((found["scale"] or "").lower(), 1),
            )
            unit = "%" if found["percent"] else currency_named(found["sign"] or "")
            yield Stated(found[0], number, scale, unit, at, found.start(), before)


def is_a_total(cell: Figure) -> bool:
    return bool(_TOTAL.match(cell.row))


def wrong_total(stated: Stated, table: Table) -> Decimal | None:
    """What the figures above a printed total, or beside it, add up to, if that is not the total."""
    assert stated.cell
    _, row, column = stated.cell.position
    if stated.unit == "%":
        return None
    if _TOTAL.match(table.rows[row].label):
        above = [
            (bool(_TOTAL.match(r.label)), r.cells[column].number) if r.cells else (False, None)
            for r in table.rows[:row]
        ]
        if (summed := _cast(stated.number, above)) is not None:
            return summed
    if _TOTAL.match(table.columns[column]):
        beside = zip(table.columns[:column], table.rows[row].cells, strict=False)
        return _cast(stated.number, [(bool(_TOTAL.match(h)), c.number) for h, c in beside if c.unit != "%"])
    return None


def _cast(total: Decimal, earlier: Sequence[tuple[bool, Decimal | None]]) -> Decimal | None:
    """It may sum any run of the last figures, with or without the totals among them. The plainest is reported."""
    figures = [(is_total, number) for is_total, number in earlier if number is not None]
    step = Decimal(1).scaleb(int(total.as_tuple().exponent))
    since = max((at + 1 for at, (is_total, _) in enumerate(figures) if is_total), default=0)
    own = [number for _, number in figures[since:]]
    for start in range(len(figures)):
        run = figures[start:]
        details, totals = ([n for is_total, n in run if is_total == wanted] for wanted in (False, True))
        for parts in filter(None, (details, [*totals, *own] if totals else [])):
            if any(
                abs(abs(total) - abs(sum_)) <= step * len(parts) / 2
                for sum_ in (sum(parts[1:], parts[0]), parts[0] - sum(parts[1:]))
            ):
                return None
    plainest = own or [number for is_total, number in figures if is_total]
    return sum(plainest, Decimal(0)) if len(plainest) > 1 else None
