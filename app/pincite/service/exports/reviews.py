"""A review as a spreadsheet to hand over."""

import re
from collections.abc import Iterable, Sequence
from datetime import UTC, date
from pathlib import Path
from typing import TYPE_CHECKING

from pincite.domain.reviews import Column, ReviewCell
from pincite.review.playbook import rule_in_words
from pincite.service.display.outcomes import place
from pincite.service.exports.grids import Grid, Picture, Value, check_destination, write_grids
from pincite.service.exports.snips import snips_of

if TYPE_CHECKING:
    from pincite.service.protocol import Client

__all__ = ["answer_of", "check_destination", "export_review", "export_shown", "reopened"]

_DETAILS = (
    *("Document", "Column", "Question", "Answer", "Status", "Quotation", "Source", "Page", "Note", "Searched"),
    *("Review", "Reviewed by", "Reviewed at (UTC)", "Comment"),
)
_RULE = ("Position", "Acceptable", "Fallback wording")
_NOT_DONE = "Not done"


def export_review(
    pincite: "Client", columns: Sequence[Column], cells: Sequence[ReviewCell], path: Path, *, snips: bool = False
) -> None:
    """The ending of `path` chooses the format. Raises `DeniedError` without the `export` right."""
    check_destination(path)
    # A cell may quote another document than its row's, such as an amendment. A denied cell holds nothing.
    used = {cell.document for cell in cells if cell.status != "denied"}
    used |= {citation.document for cell in cells for citation in cell.citations}
    pincite.authorise_review_export(sorted(used), str(path))

    found = {(cell.document, cell.column): cell for cell in cells}
    documents = list(dict.fromkeys(cell.document for cell in cells))
    answers = Grid(
        "Answers",
        ["Document", *(column.name for column in columns)],
        [[name, *(_typed(column, found.get((name, column.name))) for column in columns)] for name in documents],
    )
    details = Grid(
        "Details",
        _DETAILS,
        [_details(name, column, found.get((name, column.name))) for name in documents for column in columns],
    )
    checklist = Grid("Checklist", ["Column", "Type", "Question"], [[c.name, c.type, c.question] for c in columns])
    issues = []
    if any(column.has_rule for column in columns):
        rules = [_rule(column, found.get((name, column.name))) for name in documents for column in columns]
        rows = [[*row, *rule] for row, rule in zip(details.rows, rules, strict=True)]
        details = Grid("Details", (*_DETAILS, *_RULE), rows)
        issues = [Grid("Issues", details.header, [r for r in rows if r[len(_DETAILS)] not in ("", "acceptable")])]
    sheets = [answers, *issues, details, checklist, *([_snips(pincite, columns, cells, path)] if snips else [])]
    write_grids(path, sheets, details)


def _snips(pincite: "Client", columns: Sequence[Column], cells: Sequence[ReviewCell], path: Path) -> Grid:
    pictures, named = (
        snips_of(pincite, (c for cell in cells for c in cell.citations), path),
        {c.name: c for c in columns},
    )
    rows: list[list[Value]] = [
        [cell.document, cell.column, answer_of(named[cell.column], cell), place(citation), Picture(pictures[citation])]
        for cell in cells
        for citation in cell.citations
        if citation in pictures and cell.column in named
    ]
    return Grid("Snips", ["Document", "Column", "Answer", "Source", "Snip"], rows, is_a_list=False)


def _rule(column: Column, cell: ReviewCell | None) -> list[Value]:
    return [(cell.position if cell else "") or "", rule_in_words(column), column.fallback]


def reopened(pincite: "Client", columns: Sequence[Column], scope: Sequence[str]) -> tuple[list[str], list[ReviewCell]]:
    """The name of every row, and the cells that are done."""
    names = [document.name for document in pincite.documents(scope)]
    return names, pincite.review(columns, scope=scope, saved_only=True) if names else []


def export_shown(
    pincite: "Client",
    columns: Sequence[Column],
    scope: Sequence[str],
    shown: Iterable[ReviewCell],
    path: Path,
    *,
    snips: bool = False,
) -> None:
    """The policy may have changed since the cells were shown, so only the denials, which are not saved, are kept."""
    names, saved = reopened(pincite, columns, scope)
    visible = set(names)
    denied = [cell for cell in shown if cell.status == "denied" and cell.document in visible]
    cells = {(cell.document, cell.column): cell for cell in (*denied, *saved)}
    export_review(pincite, columns, sorted(cells.values(), key=lambda cell: cell.document), path, snips=snips)


def answer_of(column: Column, cell: ReviewCell) -> str:
    """What a cell says, in a few words."""
    if cell.status in ("unsure", "denied"):
        return cell.status.title()
    if column.type == "yes_no":
        return "Yes" if cell.present else "No"
    return cell.value or ("Found" if cell.present else "Not found")


def _typed(column: Column, cell: ReviewCell | None) -> Value:
    """A date is stored as a date, so that it sorts and filters as one."""
    answer = answer_of(column, cell) if cell else _NOT_DONE
    if column.type == "date" and re.fullmatch(r"(19|2\d)\d\d-\d\d-\d\d", answer):
        try:
            return date.fromisoformat(answer)
        except ValueError:
            return answer
    return answer


def _details(document: str, column: Column, cell: ReviewCell | None) -> list[Value]:
    row: list[Value] = [document, column.name, column.question, _typed(column, cell)]
    if cell is None:
        return row + [""] * (len(_DETAILS) - len(row))
    cited = cell.citations
    row += [
        cell.status.replace("_", " "),
        "\n\n".join(citation.quote for citation in cited if citation.quote),
        "\n".join(citation.document for citation in cited) if any(c.document != document for c in cited) else "",
        cited[0].page if len(cited) == 1 else ", ".join(str(citation.page) for citation in cited),
        cell.note,
        cell.searched,
    ]
    if not (decision := cell.decision):
        return [*row, "not reviewed", "", "", ""]
    return [*row, decision.action, decision.user, f"{decision.time.astimezone(UTC):%Y-%m-%d %H:%M}", decision.comment]
