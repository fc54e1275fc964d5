"""Footnote marks, which every reader writes as "(1)", and the notes that they point to."""

import re
from collections.abc import Iterable

from pincite.domain.documents import Block

_MARKS = re.compile(r"\d{1,3}(?: ?[,;] ?\d{1,3})*|[a-z](?:, ?[a-z])*|[A-H](?:, ?[A-H])*")
_MEASURE = re.compile(r"(?<![\w$€£.,])(?:\d[\d,.]*)?(?:[kcm]?m|ft|yd)$")
_RAISED_DIGITS, _DIGITS = "⁰¹²³⁴⁵⁶⁷⁸⁹", "0123456789"
_TO_RAISED, _FROM_RAISED = str.maketrans(_DIGITS, _RAISED_DIGITS), str.maketrans(_RAISED_DIGITS, _DIGITS)
_MARK = re.compile(rf"\((\d{{1,3}}|[a-zA-H]|[ivx]{{2,4}})\)|([{_RAISED_DIGITS}]+|\*+|[†‡])")
_LONGEST_NOTE = 500


def raised(text: str, before: str = "") -> str:
    """Superscript as plain text, so that a mark cannot become a digit of the figure `before` it."""
    mark = text.strip()
    if not _MARKS.fullmatch(mark.removesuffix(")")):
        return text
    if mark in ("2", "3") and _MEASURE.search(before[-20:]):
        return text.translate(_TO_RAISED)
    return text.replace(mark, "".join(f"({part})" for part in re.findall(r"\w+", mark)))


def joined_runs(runs: Iterable[tuple[str, bool]]) -> str:
    """The text of a paragraph from its runs, each with whether it is raised."""
    text, lifted = "", ""
    for run, is_raised in (*runs, ("", False)):
        if is_raised:
            lifted += run
        else:
            # The top of a fraction is raised too.
            text += (f" {lifted}" if run.startswith(("/", "⁄")) else raised(lifted, text)) if lifted else ""
            text, lifted = text + run, ""
    return text


def marks_in(text: str) -> list[str]:
    """The marks after a figure or label. Brackets that open a cell make a negative number, not a mark."""
    found = (mark for mark in _MARK.finditer(text) if any(map(str.isalnum, text[: mark.start()])))
    return [(mark[1] or mark[2]).translate(_FROM_RAISED) for mark in found]


def note_for(mark: str, blocks: Iterable[Block]) -> str:
    """The first note with this mark among the blocks, or "". Several notes may share a paragraph or a table."""
    own, lifted = re.escape(mark), re.escape(mark.translate(_TO_RAISED))
    bare = rf"(?:Footnote |Endnote |Note )?{own}(?:[.:)]? +|(?=[A-Z][a-z]))|{lifted}(?<=[{_RAISED_DIGITS}*†‡]) ?"
    opening = re.compile(rf"(?:^(?:{bare})|(?:^|(?<=\. ))\({own}\) ?)(?:\| )?(?=[^\W\d_]|[$€£“\"])", re.M)
    for block in blocks:
        if (found := opening.search(block.text)) and not (block.table and "|" in _line_after(block.text, found.end())):
            return re.split(r"(?<=\.) \(\w{1,2}\) ?(?=[A-Z])", _line_after(block.text, found.end()))[0][:_LONGEST_NOTE]
    return ""


def _line_after(text: str, start: int) -> str:
    return text[start:].partition("\n")[0]
