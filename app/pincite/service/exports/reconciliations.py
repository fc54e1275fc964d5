"""A reconciliation as a workbook to sign and file."""

from pathlib import Path

from pincite.domain.answers import Citation
from pincite.domain.books import Item, Pairing, Reconciliation
from pincite.service.display import reconciliations as words
from pincite.service.display.books import where
from pincite.service.exports.books import authorise
from pincite.service.exports.grids import Bold, Grid, Money, Value, money, write_grids
from pincite.service.protocol import Client

_ITEM = ("reference", "name", "date", "amount", "source")
_HEADER = (
    *("Status", *(f"{side} {name}" for side in ("Left", "Right") for name in _ITEM)),
    *("Difference", "Note", "Comment", "Batch", "Ids"),
)
_SHEETS = ("Differs", "Left only", "Right only", words.SUGGESTED, "Matched")


def export_reconciliation(pincite: Client, result: Reconciliation, path: Path) -> None:
    authorise(pincite, result.trace, (c for pairing in result.pairings for c in pairing.citations), path)
    rows = [_row(pairing) for pairing in result.pairings]
    sheets = [Grid(name, _HEADER, [row for row in rows if row[0] == name]) for name in _SHEETS]
    write_grids(path, [_summary(result), *sheets], Grid("Items", _HEADER, rows))


def _summary(result: Reconciliation) -> Grid:
    def figures(line: words.Line) -> list[Value]:
        amounts = (None if one is None else Money(one, line.is_total) for one in (line.left, line.right))
        return [Bold(line.label) if line.is_total else line.label, *amounts]

    unit = f" ({result.unit})" if result.unit else ""
    sides = result.left, result.right
    rows: list[list[Value]] = [["List", *(side.name for side in sides)]]
    rows += [[end, *(side.period and side.period[at] for side in sides)] for at, end in enumerate(("From", "To"))]
    rows += [*map(figures, words.balances(result)), [], *map(figures, words.proof(result)), []]
    rows += [[note] for note in (words.counts(result), *words.basis(result), *words.warnings(result))]
    rows.append([])
    rows += [[Bold(words.signed(one)), f"Trace {one.trace}"] for one in result.sign_offs]
    rows += [[Bold(f"Not yet {done}")] for done in ("prepared", "reviewed")[len(result.sign_offs) :]]
    rows += [[f"Trace {result.trace}"], [f"Digest {result.digest}"]]
    return Grid("Summary", ["Reconciliation", f"Left{unit}", f"Right{unit}"], rows, is_a_list=False)


def _row(one: Pairing) -> list[Value]:
    ids = " ".join(item.id for item in (one.left, one.right) if item)
    said = words.remark(one), one.comment
    return [
        words.status_name(one),
        *_item(one.left),
        *_item(one.right),
        money(one.difference),
        *said,
        one.group or None,
        ids,
    ]


def _item(item: Item | None) -> list[Value]:
    if item is None:
        return [None] * len(_ITEM)
    source = where(Citation(item.document, item.page, place=item.place))
    return [item.reference, item.name, item.date, money(item.amount), source]
