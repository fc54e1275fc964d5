"""Hebrew and Arabic: from the order in which letters and words stand on a page to the order in which they are read."""

import re
import unicodedata
from collections.abc import Sequence
from itertools import groupby

from pincite.readers.layout.lines import Word, build_lines

_LETTERS = "\u0590-\u05ff\u0600-\u065f\u066e-\u06ef\u06fa-\u06ff\u0750-\u077f\ufb1d-\ufdff\ufe70-\ufefc"
RIGHT_TO_LEFT = re.compile(f"[{_LETTERS}]")
_LEFT_TO_RIGHT = re.compile(rf"[^\W\d_{_LETTERS}]")
# Numbers and Latin words keep their own order inside a right-to-left word.
_KEPT_ORDER = re.compile(r"[$]*L(?:[.]*L)*[$]*|.")
_MIRRORED = str.maketrans("()[]", ")(][")


def logical_word(letters: Sequence[str]) -> str:
    """A word of a right-to-left line, given its letters from left to right."""
    shape = "".join(map(_class_of, letters))
    text = "".join("".join(letters[part.start() : part.end()]) for part in reversed([*_KEPT_ORDER.finditer(shape)]))
    # Files differ in whether they give the bracket that was typed or the one that is seen.
    if text.startswith((")", "]")) or text.rstrip(".,:;").endswith(("(", "[")):
        text = text.translate(_MIRRORED)
    return unicodedata.normalize("NFKC", text)


def _class_of(letter: str) -> str:
    if RIGHT_TO_LEFT.match(letter):
        return "R"
    return "L" if letter.isalnum() else "$" if letter in "$€£₪%" else "." if letter in ".,:/-@'٫٬" else "?"


def runs_right_to_left(text: str) -> bool:
    return len(RIGHT_TO_LEFT.findall(text)) > len(_LEFT_TO_RIGHT.findall(text))


def in_reading_order(words: Sequence[Word], mirror: float | None) -> list[Word]:
    """The words moved so that they read from left to right. A right-to-left page is flipped within width `mirror`."""
    moved: list[Word] = []
    for segment in (segment for line in build_lines(words) for segment in line.segments):
        left = segment.left if mirror is None else mirror - segment.right
        spare = segment.right - segment.left - sum(word[2] - word[0] for word in segment.words)
        # The page's direction settles a mixed line, unless the other script is nearly all of it.
        has_both = RIGHT_TO_LEFT.search(segment.text) and _LEFT_TO_RIGHT.search(segment.text)
        is_reversed = runs_right_to_left(segment.text) or (mirror is not None and bool(has_both))
        for word in _read(segment.words, is_reversed):
            moved.append((left, word[1], left + word[2] - word[0], word[3], word[4]))
            left = moved[-1][2] + spare / max(1, len(segment.words) - 1)
    return moved


def _read(words: list[Word], is_reversed: bool) -> list[Word]:
    """Runs of the other script, with the numbers between their words, go against the direction of the line."""
    ordered = words[::-1] if is_reversed else words
    own, other = (RIGHT_TO_LEFT, _LEFT_TO_RIGHT) if is_reversed else (_LEFT_TO_RIGHT, RIGHT_TO_LEFT)
    read: list[Word] = []
    for is_own, group in groupby(ordered, lambda word: bool(own.search(word[4]))):
        run = list(group)
        foreign = [] if is_own else [place for place, word in enumerate(run) if other.search(word[4])]
        if foreign:
            run[foreign[0] : foreign[-1] + 1] = run[foreign[0] : foreign[-1] + 1][::-1]
        read += run
    return read
