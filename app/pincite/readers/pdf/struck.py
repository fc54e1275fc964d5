"""Find the text of a PDF page that a line strikes through."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from operator import itemgetter

import pymupdf

from pincite.domain.documents import Box
from pincite.readers.layout.lines import Word
from pincite.readers.pdf.characters import Character


def annotated_strikes(annotation: pymupdf.Annot, matrix: pymupdf.Matrix) -> list[Box]:
    """The areas that a strike-out annotation covers."""
    corners = annotation.vertices or []
    areas = [pymupdf.Quad(corners[start : start + 4]).rect for start in range(0, len(corners) - 3, 4)]
    return [(box.x0, box.y0, box.x1, box.y1) for area in areas or [annotation.rect] for box in [area * matrix]]


def crossing(rules: Sequence[Box], words: Sequence[Word]) -> list[Box]:
    """The rules that pass through the middle of a word. Underlines and the rules of tables do not."""
    if not rules:
        return []
    heights = sorted({(rule[1] + rule[3]) / 2 for rule in rules})
    found: set[Box] = set()
    for top, bottom in set(map(itemgetter(1, 3), words)):
        first, last = (bisect_left(heights, top + share * (bottom - top)) for share in (0.35, 0.7))
        if first < last:
            near = [rule for rule in rules if heights[first] <= (rule[1] + rule[3]) / 2 <= heights[last - 1]]
            line = [word for word in words if word[1] == top and word[3] == bottom and word[4].strip("_-–—.")]
            found.update(r for r in near if any(min(r[2], w[2]) - max(r[0], w[0]) > 2 for w in line))
    return sorted(found)


def struck(characters: Sequence[Character], rules: Iterable[Box], areas: Iterable[Box]) -> set[Character]:
    found = {c for area in areas for c in characters if _is_within(c, area) and area[1] < _waist(c) < area[3]}
    for rule in rules:
        height = (rule[1] + rule[3]) / 2
        crossed = [c for c in characters if 0.14 < (c.baseline - height) / (c.style.size or 1) < 0.56]
        letters = [character for character in crossed if _is_within(character, rule)]
        if any(character.text.isalnum() or character.text in "$€£%,.;:()" for character in letters):
            # A line that runs far past the words is part of a form or a chart, which they happen to lie on.
            overhang = max(min(c.box[0] for c in letters) - rule[0], rule[2] - max(c.box[2] for c in letters))
            found.update(letters if overhang < 2 * letters[0].style.size else ())
    return {character for character in found if not character.text.isspace()}


def _is_within(character: Character, box: Box) -> bool:
    return box[0] <= (character.box[0] + character.box[2]) / 2 <= box[2]


def _waist(character: Character) -> float:
    return character.baseline - 0.3 * character.style.size
