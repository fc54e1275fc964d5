"""What the Books screen shows of each job: a few lines about it, and rows that open their sources."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from rich.text import Text
from textual.content import Content

from pincite.domain.answers import Citation
from pincite.domain.books import Pairing, Reconciliation, TiedFigure, TieOut
from pincite.domain.examinations import Examination, Sample
from pincite.service.display import reconciliations as words
from pincite.service.display.books import STATUS_NAMES, figure, tally, where
from pincite.service.display.examinations import design_of, result_of
from pincite.tui.literal import MUTED, cell, file_name, lines, literal, one_line

Result = Reconciliation | TieOut | Examination | Sample

COLUMNS: dict[type[Result], dict[str, int]] = {
    Reconciliation: {"Status": 12, "Item": 0, "Date": 10, "Left": 14, "Right": 14},
    TieOut: {"Result": 9, "Read as": 0, "Draft": 16, "Source": 18},
    Examination: {"Test": 10, "Finding": 0, "Amount": 14},
    Sample: {"Row": 7, "Item": 0, "Date": 10, "Amount": 14},
}

_MOST_OF_A_KIND = 300
_RED = "bold #d9534f"
_AMBER = "#c77f1a"
_GREEN = "#3c9a5f"
_STYLES = {"Differs": _RED, "Matched": _GREEN, "Agrees": _GREEN}


class Line(NamedTuple):
    cells: list[Text]
    about: Content
    citations: Sequence[Citation]
    pairing: Pairing | None = None


class Sheet(NamedTuple):
    status: Content
    lines: list[Line]


def sheet_of(result: Result, sought: str = "") -> Sheet:
    """Of a long list, the first of each kind that hold the words sought."""
    if isinstance(result, TieOut):
        return Sheet(lines(one_line(result.document, "bold"), one_line(tally(result))), [*map(_figure, result.figures)])
    if isinstance(result, Sample):
        return _sample(result)
    return _reconciliation(result, sought) if isinstance(result, Reconciliation) else _examination(result, sought)


def _first_of_each(texts: Sequence[tuple[str, str]], sought: str) -> tuple[list[int], str]:
    """`texts` has each row's kind and its words. Gives the places to list, and what to say of the others."""
    wanted, seen, kept = sought.casefold().split(), Counter[str](), []
    for at, (kind, text) in enumerate(texts):
        if all(word in f"{kind} {text}".casefold() for word in wanted):
            seen[kind] += 1
            kept += [at] if seen[kind] <= _MOST_OF_A_KIND else []
    cut = f"The first {_MOST_OF_A_KIND} of each kind are listed; f finds others." if len(kept) < seen.total() else ""
    return kept, f"Only rows with “{sought}”. {cut}" if wanted else cut


def _amount(number: float | None) -> Text:
    return Text(f"{figure(number):>14}")


def _status(name: str) -> Text:
    return cell(name, _STYLES.get(name, _AMBER))


def _reconciliation(result: Reconciliation, sought: str) -> Sheet:
    def text(one: Pairing) -> str:
        items = (item for item in (one.left, one.right) if item and sought)
        return " ".join(f"{words.item_name(i)} {i.date} {figure(i.amount)} {i.amount:.2f} {i.id}" for i in items)

    kept, cut = _first_of_each([(words.status_name(one), text(one)) for one in result.pairings], sought)
    left, right = (
        f"{file_name(side.name)} {figure(side.total + side.brought_forward)}" for side in (result.left, result.right)
    )
    doubts = words.warnings(result) + (
        ["The opening balances differ: b shows by how much."] if words.unexplained(result) else []
    )
    status = lines(
        one_line(f"{left} less {right} = {figure(result.difference)} {result.unit}", "bold"),
        one_line(words.counts(result)),
        one_line(" ".join([*words.basis(result), cut]), MUTED),
        one_line(" ".join(doubts[:3]), "$text-warning"),
        *(
            one_line(words.signed(one), "$text-success" if one.is_current else "$text-warning")
            for one in result.sign_offs
        ),
    )
    return Sheet(status, [_pairing(result.pairings[at]) for at in kept])


def _pairing(one: Pairing) -> Line:
    items = [item for item in (one.left, one.right) if item]
    amounts = (_amount(item.amount if item else None) for item in (one.left, one.right))
    name = f"{'✎ ' if one.comment else ''}{words.item_name(items[0])}"
    cells = [_status(words.status_name(one)), cell(name), cell(str(items[0].date or "")), *amounts]
    gap = f"Left less right: {figure(one.difference)}." if one.status == "differs" and not one.group else ""
    about = lines(
        one_line(f"{words.remark(one)} {gap}", "bold"),
        one_line(one.comment, "italic"),
        *(
            one_line(f"{item.date or ''} {words.item_name(item)} · {where(citation)}", MUTED)
            for item, citation in zip(items, one.citations, strict=True)
        ),
    )
    return Line(cells, about, one.citations, one)


def statement_of(result: Reconciliation) -> Content:
    def set_out(line: words.Line) -> Content:
        return literal(
            f"{line.label:<36}{figure(line.left):>16}{figure(line.right):>16}", "bold" if line.is_total else ""
        )

    header = literal(f"{result.unit:<36}{'Left':>16}{'Right':>16}", MUTED)
    doubts = (one_line(warning, "$text-warning") for warning in words.warnings(result))
    return lines(
        header, *map(set_out, words.balances(result)), Content(" "), *map(set_out, words.proof(result)), *doubts
    )


def _figure(one: TiedFigure) -> Line:
    cells = [_status(STATUS_NAMES[one.status]), cell(one.read_as), cell(one.figure), cell(one.source_text)]
    sources = (one_line(where(citation), MUTED) for citation in one.citations[:1])
    return Line(cells, lines(one_line(one.note, "bold"), one_line(one.text), *sources), (*one.citations, one.at))


def _examination(result: Examination, sought: str) -> Sheet:
    kept, cut = _first_of_each([(one.test, one.what) for one in result.findings], sought)
    methods = {one.test: one.how for one in result.tests}
    status = lines(
        one_line(result.name, "bold"),
        one_line(" · ".join(f"{one.test} {result_of(one)}" for one in result.tests)),
        one_line(cut, MUTED),
        one_line(" ".join(result.notes[:3]), "$text-warning"),
    )
    listed = [
        Line(
            [cell(one.test, _AMBER), cell(one.what), _amount(one.amount)],
            lines(
                one_line(one.what, "bold"), one_line(where(one.citations[0]), MUTED), one_line(methods[one.test], MUTED)
            ),
            one.citations,
        )
        for one in (result.findings[at] for at in kept)
    ]
    return Sheet(status, listed)


def methods_of(result: Examination) -> Content:
    tests = (lines(one_line(f"{one.test}: {result_of(one)}", "bold"), one_line(one.how)) for one in result.tests)
    bars = [
        literal(f"{one.digit} {one.share:>6.1%}, expected {one.expected:>5.1%} {'█' * min(40, round(100 * one.share))}")
        for one in result.digits
    ]
    return lines(*tests, *bars, *(one_line(note, "$text-warning") for note in result.notes))


def _sample(result: Sample) -> Sheet:
    status = lines(
        one_line(result.name, "bold"),
        one_line(" ".join(design_of(result))),
        one_line(" ".join(result.notes[:3]), "$text-warning"),
    )
    listed = [
        Line(
            [Text(f"{one.row:>7,}"), cell(one.what), cell(str(one.date or "")), _amount(one.amount)],
            lines(one_line(one.citations[0].quote or ""), one_line(where(one.citations[0]), MUTED)),
            one.citations,
        )
        for one in result.items
    ]
    return Sheet(status, listed)
