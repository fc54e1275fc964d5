"""Rebuild lines from positioned words, and put columns of text in reading order."""

import re
from collections import Counter
from collections.abc import Iterable
from itertools import groupby, pairwise
from statistics import median
from typing import NamedTuple

from pincite.domain.documents import Box

Word = tuple[float, float, float, float, str]

# Gaps are measured in line heights. A space is about 0.25.
_CELL_GAP = 0.7
_KERNING_GAP = 0.07
_SAME_LINE = 0.45
_NARROWEST_SPACE = 0.16
_WIDEST_PADDING = 4.5
"""In characters."""
_AMOUNT = re.compile(r"\W*\d[\d,.]*[,.]\d{2,3}\)?")
_CUT_FIGURE = re.compile(r"\W*[\d,]*\d(?:\. \d+|, \d{3}(?:[.,]\d+)*| \.\d+| ,\d{3}(?:[.,]\d+)*| [.,])\W*")
_GROUPED_TO_THE_POINT = re.compile(r"\W*\d{1,3}(?:,\d{3})+\. \d\d?\W*")


class Segment(NamedTuple):
    """Words with no more than spaces between them."""

    left: float
    right: float
    text: str
    words: list[Word]


class Line(NamedTuple):
    top: float
    bottom: float
    segments: list[Segment]

    @property
    def height(self) -> float:
        return self.bottom - self.top

    @property
    def left(self) -> float:
        return self.segments[0].left

    @property
    def right(self) -> float:
        return self.segments[-1].right

    @property
    def text(self) -> str:
        return " ".join(segment.text for segment in self.segments)


def box_around(lines: list[Line]) -> Box:
    left, right = min(line.left for line in lines), max(line.right for line in lines)
    return round(left, 1), round(lines[0].top, 1), round(right, 1), round(lines[-1].bottom, 1)


def build_lines(words: Iterable[Word]) -> list[Line]:
    lines: list[Line] = []
    current: list[Word] = []
    limit = 0.0
    for word in sorted(words, key=lambda word: word[1] + word[3]):
        middle = (word[1] + word[3]) / 2
        if not current or middle > limit:
            if current:
                lines.append(_line(current))
            current, limit = [], middle + _SAME_LINE * (word[3] - word[1])
        current.append(word)
    return [*lines, _line(current)] if current else lines


def _line(words: list[Word]) -> Line:
    typical = words[len(words) // 2]
    words.sort()
    segments = split_at_gaps(words, max(typical[3] - typical[1], 1.0))
    if len(segments) > 2 and _is_padded_prose(segments):
        segments = [_segment([word for segment in segments for word in segment.words])]
    return Line(typical[1], typical[3], segments)


def _is_padded_prose(segments: list[Segment]) -> bool:
    """Typewritten text is justified with extra spaces, which are as wide as the gaps between a table's columns."""
    if not any(map(str.isalpha, segments[-1].text)) or any(_AMOUNT.fullmatch(one.text) for one in segments):
        return False
    if sum(word[4].islower() for segment in segments[1:] for word in segment.words) < 2:
        return False
    pitches = [(word[2] - word[0]) / len(word[4]) for segment in segments for word in segment.words]
    pitch = median(pitches)
    is_typewritten = sum(abs(own - pitch) < 0.07 * pitch for own in pitches) > 0.8 * len(pitches)
    return is_typewritten and all(b.left - a.right < _WIDEST_PADDING * pitch for a, b in pairwise(segments))


def split_at_gaps(words: list[Word], height: float, gap: float = _CELL_GAP) -> list[Segment]:
    segments = []
    wide, tight = gap * height, _KERNING_GAP * height
    current = [words[0]]
    last = words[0]
    for word in words[1:]:
        space = word[0] - last[2]
        if space > wide:
            segments.append(_segment(current))
            current = [word]
        elif (
            last[4][-1] in "0123456789.," and word[4][0] in "0123456789.," and _is_one_figure(last, word, words, height)
        ):
            word = current[-1] = (last[0], last[1], word[2], last[3], last[4] + word[4])
        elif space >= tight:
            current.append(word)
        elif word[4] == last[4] and word[0] - last[0] < wide / 4 < last[2] - word[0]:
            continue  # Bold faked by printing twice.
        elif space > -wide / 2 and word[4].isalpha() and last[4].isalpha():
            word = current[-1] = (last[0], last[1], word[2], last[3], last[4] + word[4])
        else:
            current.append(word)
        last = word
    return [*segments, _segment(current)]


def _is_one_figure(first: Word, second: Word, line: list[Word], height: float) -> bool:
    """Bold figures are often set in pieces, with a little too much room around the point."""
    text = f"{first[4]} {second[4]}"
    if not _CUT_FIGURE.fullmatch(text):
        return False
    # A full space may end a sentence, but no sentence ends a line, or a cell, with one bare digit.
    is_last = not any(word[0] - second[0] > 0 and word[0] - second[2] < _CELL_GAP * height for word in line)
    is_cell = is_last and not any(
        word[0] < first[0] and first[0] - word[2] < _CELL_GAP * height and word[4][-1].isalpha() for word in line
    )
    is_cut_at_point = ". " in text and (is_cell or (is_last and bool(_GROUPED_TO_THE_POINT.fullmatch(text))))
    return second[0] - first[2] < _NARROWEST_SPACE * height or is_cut_at_point


def _segment(words: list[Word]) -> Segment:
    return Segment(words[0][0], words[-1][2], " ".join([word[4] for word in words]), words)


def reading_order(lines: list[Line], page_width: float) -> list[list[Line]]:
    """Regions to read one after another: full-width bands, and the left then the right of two-column bands."""
    gutter = _gutter(lines, page_width)
    if gutter is None:
        return [lines]
    regions: list[list[Line]] = [[]]
    for crosses, group in groupby(lines, lambda line: any(s.left < gutter < s.right for s in line.segments)):
        band = list(group)
        left = [word for line in band for s in line.segments if s.right <= gutter for word in s.words]
        right = [word for line in band for s in line.segments if s.left >= gutter for word in s.words]
        starts = sum(s.text[0].isalpha() and 0 <= s.left - gutter < 25 for line in band for s in line.segments)
        prose = sum(_is_prose(segment, page_width) for line in band for segment in line.segments)
        if not crosses and starts >= 3 and prose >= 3:
            regions += [build_lines(left), build_lines(right), []]
        else:
            regions[-1] += band
    return [region for region in regions if region]


def _is_prose(segment: Segment, page_width: float) -> bool:
    return len(segment.words) >= 5 and 0.27 < (segment.right - segment.left) / page_width < 0.48


def _gutter(lines: list[Line], page_width: float) -> float | None:
    prose = [s for line in lines for s in line.segments if _is_prose(s, page_width)]
    starts = Counter(round(s.left / 4) * 4 for s in prose if 0.44 < s.left / page_width < 0.58)
    if not starts:
        return None
    start, count = starts.most_common(1)[0]
    # Prose beside short labels is a table of definitions, whose rows must stay together.
    return start - 5.0 if count >= 4 and sum(s.right < start for s in prose) >= 4 else None
