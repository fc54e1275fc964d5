"""Split a printed line into its label and its values."""

import re
from operator import itemgetter
from typing import NamedTuple

from pincite.domain.documents import Cell
from pincite.domain.numbers import CURRENCY_SIGNS, DASHES, SIGN, parse_cell
from pincite.readers.layout.lines import Line, Segment, Word
from pincite.readers.tables.rows import is_figure

_NUMERIC_WORD = re.compile(rf"[{DASHES}(+]?(?:{SIGN})?[{DASHES}(+]?[\d,.]*%?\)?%?(?:{SIGN})?(?:\(\w\w?\))*[*⁰¹²³⁴-⁹]*")
_MARK = re.compile(r"(?:\([a-h]\),?|[*†‡]+)+")
_FIGURE_OR_MARK = re.compile(f"{_NUMERIC_WORD.pattern}|{_MARK.pattern}")
_TEXT = itemgetter(4)
_LEADER = re.compile(r"[.…_]+")
_BULLETS = frozenset(["-", "--", "–", "—", "•"])
_CLOSERS = frozenset(["%", ")", ")%", "%)"])


class Value(NamedTuple):
    left: float
    right: float
    cell: Cell


class TableLine(NamedTuple):
    line: Line
    label: str
    label_right: float
    values: list[Value]
    is_data: bool


def split_line(line: Line) -> TableLine:
    segments = line.segments
    if len(segments) == 1 and ". ." not in segments[0].text and "..." not in segments[0].text:
        return TableLine(line, segments[0].text, line.right, [], False)
    if len(segments) > 2 and segments[0].text in _BULLETS and segments[1].text[0].isalpha():
        segments = segments[1:]
    label, tail = _label_and_tail(segments[0])
    groups = _value_groups(tail, segments[1:], line.height)
    top, bottom = round(line.top, 1), round(line.bottom, 1)
    values = [value for group in groups if (value := _value(group, top, bottom))]
    # A number that opens the line numbers a clause or names a row; it is a value only beside other values.
    if not label and values and (len(values) == 1 or not is_figure(values[0].cell) or values[1].cell.number is None):
        is_lone_figure = len(values) == 1 and values[0].cell.unit != ""
        if not is_lone_figure:
            label, values = groups[0], values[1:]
    figures = sum(is_figure(value.cell) for value in values)
    wordy = sum(len(value.cell.text) > 45 for value in values)
    is_data = figures > 0 and (figures > wordy or len(values) > 2)
    text = " ".join(word[4] for word in label)
    return TableLine(line, text, label[-1][2] if label else line.left, values, is_data)


def _label_and_tail(segment: Segment) -> tuple[list[Word], list[Word]]:
    """Dot leaders or a currency sign can tie the first value to the label."""
    words = segment.words
    start = len(words)
    while start and _NUMERIC_WORD.fullmatch(words[start - 1][4]):
        start -= 1
    if start == 0:
        return [], words
    for index in range(start, len(words)):
        led = words[index - 1][4].endswith("..") or _LEADER.fullmatch(words[index - 1][4])
        if (led and not _LEADER.fullmatch(words[index][4])) or words[index][4] in CURRENCY_SIGNS:
            return words[:index], words[index:]
    return words, []


def _value_groups(tail: list[Word], segments: list[Segment], height: float) -> list[list[Word]]:
    """The words of each value: a sign joins the number after it, a bracket or % the number before."""
    groups: list[list[Word]] = []
    opened = False
    for words in [tail, *(segment.words for segment in segments)]:
        if not all(map(_FIGURE_OR_MARK.fullmatch, map(_TEXT, words))):
            groups.append(groups.pop() + words if opened else list(words))
            opened = False
            continue
        for position, word in enumerate(words):
            text = word[4]
            is_mark = _MARK.fullmatch(text) or (
                position > 0 and not opened and text[0] == "(" and len(text) == 3 and word[3] - word[1] < 0.85 * height
            )
            if _LEADER.fullmatch(text) or is_mark:
                continue
            if len(text) > 1 and text[-1] == "$" and text[-2] in "0123456789)%" + DASHES:
                word = (*word[:4], text[:-1])  # The next column's sign, printed against this number.
            if groups and (opened or text in _CLOSERS):
                groups[-1].append(word)
            else:
                groups.append([word])
            opened = text.strip("(") in ("", *CURRENCY_SIGNS)
    return groups


def _value(words: list[Word], top: float, bottom: float) -> Value | None:
    core = [word for word in words if word[4] not in CURRENCY_SIGNS and word[4] not in _CLOSERS]
    if not core:
        return None
    left, right = core[0][0], core[-1][2]
    text = ("" if len(core) == 1 else " ").join(word[4] for word in words)
    box = round(left, 1), top, round(right, 1), bottom
    return Value(left, right, parse_cell(text, box))
