"""The words of a PDF page as a person would read them, apart from what is hidden, struck out or stamped on it."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from itertools import groupby
from operator import itemgetter
from statistics import median_low
from typing import NamedTuple

import pymupdf

from pincite.domain.documents import Box
from pincite.readers.footnotes import raised
from pincite.readers.layout.lines import Word
from pincite.readers.pdf.characters import Character, text_lines, words_of
from pincite.readers.pdf.forms import Notes, drawn_boxes, with_fields
from pincite.readers.pdf.marks import Marks
from pincite.readers.pdf.overlays import is_stamp, may_be_stamped, overprints, turn_of
from pincite.readers.pdf.struck import crossing, struck

PlacedWord = tuple[float, float, float, float, str, int, int, int]
"""A word, with the numbers of its block, of its line there, and its own."""
Sieve = Callable[[list[Character]], list[Character]]

_LONE_MARK = re.compile(r"\d\d?(?:,\d\d?)*\)?|[a-hA-H]|\(\w\w?\)")


class Printed(NamedTuple):
    by_turn: dict[int, list[Word]]
    """The words that run each way, under the degrees by which to turn them."""
    overlays: list[list[Word]]
    """The lines of watermarks and stamps."""
    struck: Sequence[Box] = ()
    """Where characters were left out because a line runs through them."""

    @property
    def words(self) -> list[Word]:
        return [word for words in (*self.by_turn.values(), *self.overlays) for word in words]


def printed_words(
    text: pymupdf.TextPage, placed: Sequence[PlacedWord], marks: Marks, notes: Notes, visible: Sieve | None
) -> Printed:
    """`visible` is given where the page may hide text, and keeps the characters of a line that can be seen."""
    words: list[Word] = list(map(itemgetter(slice(5)), placed))
    usual_height = median_low([word[3] - word[1] for word in words[:: len(words) // 30 + 1]] or [0.0])
    turns = marks.turns
    level = [word[:5] for word in placed if word[5] not in turns] if turns else words
    rules, is_stamped = crossing(marks.rules, level), may_be_stamped(level, usual_height)
    if visible or rules or notes.strikes or is_stamped or marks.has_special_text:
        printed = _from_characters(text, level, rules, notes, visible, is_stamped)
    elif turns:
        printed = Printed({0: level}, [])
        for (block, _), line in groupby((word for word in placed if word[5] in turns), lambda word: word[5:7]):
            _file_under(printed, turns[block], [word[:5] for word in line])
    else:
        printed = Printed({0: words}, [])
    level = printed.by_turn.get(0, [])
    for typed in notes.typed:
        if (own := [word for word in level if word in typed]) and overprints(own, level):
            printed.overlays.append(own)
            level = [word for word in level if word not in own]
    if fields := notes.fields + drawn_boxes(marks.squares, marks.small_shapes, level):
        level = with_fields(level, fields)
    printed.by_turn[0] = _with_lone_marks(level, usual_height)
    return printed


def _file_under(printed: Printed, turn: int | None, line: list[Word]) -> None:
    if turn is not None:
        printed.by_turn.setdefault(turn, []).extend(line)
    elif line:
        printed.overlays.append(line)


def _from_characters(
    text: pymupdf.TextPage,
    level: list[Word],
    rules: Sequence[Box],
    notes: Notes,
    visible: Sieve | None,
    is_stamped: bool,
) -> Printed:
    lines = list(text_lines(text))
    upright = [line.characters for line in lines if turn_of(line.direction) == 0]
    gone = struck([c for line in upright for c in line], rules, notes.strikes) if rules or notes.strikes else set()
    sizes: Counter[float] = Counter()
    for characters in upright:
        sizes[characters[len(characters) // 2].style.size] += len(characters)
    usual_size = max(sizes, key=sizes.__getitem__, default=0.0)
    printed = Printed({}, [], [character.box for character in gone])
    for line in lines:
        turn = turn_of(line.direction)
        characters = visible(line.characters) if visible else line.characters
        characters = [character for character in characters if character not in gone] if gone else characters
        words = list(words_of(characters, is_level=turn == 0))
        _file_under(printed, None if is_stamped and turn == 0 and is_stamp(line, level, usual_size) else turn, words)
    return printed


def _with_lone_marks(words: list[Word], usual_height: float) -> list[Word]:
    """Join to its word each footnote mark that the file sets down by itself."""
    most = 0.85 * usual_height
    marks = [word for word in words if word[3] - word[1] < most and _LONE_MARK.fullmatch(word[4])]
    if not marks or len(marks) > 60:
        return words
    words = list(words)
    for mark in marks:
        left, top, right, bottom, text = mark
        near, far = left + 1, left - 0.6 * (bottom - top)
        for place in [place for place, word in enumerate(words) if far < word[2] < near and word[1] < bottom < word[3]]:
            base = words[place]
            height = base[3] - base[1]
            if bottom - top < 0.85 * height and base[3] - bottom > 0.2 * height and base[4][-1] not in "/⁄":
                # After a figure it takes no room, so that the figure stays in line with those above it.
                runs_on = any(0 <= word[0] - right < height and word[1] < bottom < word[3] for word in words)
                end = base[2] if base[4][-1] in "0123456789%)" and not runs_on else right
                words[place] = (base[0], base[1], end, base[3], base[4] + raised(text, base[4]))
                words.remove(mark)
                break
    return words
