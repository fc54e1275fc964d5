"""Tell the text of a page from what is printed across it or beside it: watermarks, stamps and sideways margins."""

import math
from collections.abc import Sequence

import pymupdf

from pincite.readers.layout.lines import Word
from pincite.readers.pdf.characters import Character, TextLine

_LEVEL_WITHIN = 6
"""Degrees. The text layer of a scan leans a little."""
_TALL = 1.4


def turn_of(direction: tuple[float, float]) -> int | None:
    """The degrees by which to turn a line to read it, or None for one that runs at a slant."""
    degrees = -math.degrees(math.atan2(direction[1], direction[0]))
    nearest = round(degrees / 90) * 90
    return nearest % 360 if abs(degrees - nearest) < _LEVEL_WITHIN else None


def may_be_stamped(words: Sequence[Word], usual_height: float) -> bool:
    """Whether large letters share their place, or their line, with ordinary words."""
    least = _TALL * usual_height
    for tall in [word for word in words if word[3] - word[1] > least and len(word[4]) > 2][:40]:
        beside = [word for word in words if tall[1] < (word[1] + word[3]) / 2 < tall[3] and word[3] - word[1] <= least]
        if beside and (tall[4].isupper() or any(word[0] < tall[2] and tall[0] < word[2] for word in beside)):
            return True
    return False


def is_stamp(line: TextLine, words: Sequence[Word], usual_size: float) -> bool:
    """Large letters on top of other words, or in pale or coloured capitals among them."""
    letters = [character for character in line.characters if not character.text.isspace()]
    if sum(c.text.isalpha() for c in letters) < 3 or min(c.style.size for c in letters) < _TALL * usual_size:
        return False
    style, baseline = letters[0].style, letters[0].baseline
    left, right = letters[0].box[0], letters[-1].box[2]
    beside = [
        word
        for word in words
        if baseline - 0.8 * style.size < (word[1] + word[3]) / 2 < baseline + 0.1 * style.size
        and word[3] - word[1] < 0.9 * (letters[0].box[3] - letters[0].box[1])
    ]
    if any(left < (word[0] + word[2]) / 2 < right for word in beside):
        return True
    is_among = any(word[2] < left for word in beside) and _is_inked_apart(letters[0])
    return is_among and "".join(character.text for character in letters).isupper() and len(letters) < 30


def _is_inked_apart(character: Character) -> bool:
    red, green, blue = pymupdf.sRGB_to_rgb(character.style.colour)
    return character.style.alpha < 230 or 110 < min(red, green, blue) < 245 or red > 100 + max(green, blue)


def overprints(typed: Sequence[Word], words: Sequence[Word]) -> bool:
    """Whether a text box lies over other words. One that does not may be filling in a blank."""
    others = [word for word in words if word not in typed and any(map(str.isalnum, word[4]))]
    return any(
        min(a[2], b[2]) - max(a[0], b[0]) > 2 and min(a[3], b[3]) - max(a[1], b[1]) > 0.4 * (b[3] - b[1])
        for a in typed
        for b in others
    )
