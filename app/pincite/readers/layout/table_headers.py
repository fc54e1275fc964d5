"""Give each column of a printed table the header levels that stand over it."""

import re
from functools import cache

from pincite.domain.dates import MONTH, YEAR
from pincite.readers.layout.lines import Line, Segment, split_at_gaps
from pincite.readers.layout.paragraphs import join_lines

Span = tuple[float, float]

_PERIOD = re.compile(rf"{YEAR}|\b{MONTH}|\bend(?:ed|ing)\b|\b(?:months|weeks|fiscal|years?|as of)\b", re.I)
_HEADER_GAP = 0.45


def column_headers(lines: list[Line], columns: list[Span]) -> tuple[list[str], str]:
    """The header of each column, and the header over the row labels."""
    zones = _zones(columns)
    headers = [""] * len(columns)
    corner: list[str] = []
    for line in reversed(lines):
        words = [word for segment in line.segments for word in segment.words]
        segments = split_at_gaps(words, line.height, _HEADER_GAP)
        over = [segment for segment in segments if (segment.left + segment.right) / 2 > zones[0][0]]
        corner[:0] = [segment.text for segment in segments[: len(segments) - len(over)]]
        over = [part for segment in over for part in _separate(segment, zones, lowest=not any(headers))]
        for segment, covered in zip(over, _spans(over, zones, headers), strict=True):
            for column in covered:
                headers[column] = join_lines([segment.text, headers[column]]).strip()
    return headers, " ".join(corner)


def _zones(columns: list[Span]) -> list[Span]:
    """Figures are right-aligned, so a column owns the space to its left."""
    width = columns[1][1] - columns[0][1] if len(columns) > 1 else 70.0
    first = min(columns[0][0] - 4, columns[0][1] - min(width, 110.0))
    edges = [first, *(right for _, right in columns)]
    return [(edges[index] + 2, edges[index + 1] + 2) for index in range(len(columns))]


def _separate(segment: Segment, zones: list[Span], *, lowest: bool) -> list[Segment]:
    """Cut the lowest header level where narrow columns have run together."""
    if not lowest or len(segment.words) < 2:
        return [segment]
    edges = [right for _, right in zones]
    cuts = [i + 1 for i, word in enumerate(segment.words) if any(abs(word[2] - edge) < 5 for edge in edges)]
    if len(cuts) < 2 or cuts[-1] != len(segment.words):
        return [segment]
    parts = [segment.words[start:end] for start, end in zip([0, *cuts], cuts, strict=False)]
    return [Segment(part[0][0], part[-1][2], " ".join(word[4] for word in part), part) for part in parts]


def _spans(segments: list[Segment], zones: list[Span], below: list[str]) -> list[range]:
    count, width = len(segments), len(zones)
    if not count:
        return []
    if count > width:
        middles = [(left + right) / 2 for left, right in zones]
        nearest = [min(range(width), key=lambda i: abs(middles[i] - (s.left + s.right) / 2)) for s in segments]
        return [range(column, column + 1) for column in nearest]
    size = width // count
    repeats = count > 1 and width % count == 0 and all(below) and below == below[:size] * count
    if count == width or (repeats and len({segment.text for segment in segments}) == count):
        return [range(index * size, (index + 1) * size) for index in range(count)]
    if count == 1 and _PERIOD.search(segments[0].text) and all(re.fullmatch(rf".*{YEAR}\S*", text) for text in below):
        return [range(width)]
    return _centred_spans(segments, zones)


def _centred_spans(segments: list[Segment], zones: list[Span]) -> list[range]:
    """Choose the runs of columns whose middles lie closest to the middles of the headers."""
    pitch = (zones[-1][1] - zones[0][0]) / len(zones)
    # A period usually spans columns; other words usually are the top of one wrapped header.
    bias = [-0.2 if _PERIOD.search(s.text) or s.right - s.left > 1.2 * pitch else 0.12 for s in segments]

    def cost(index: int, first: int, last: int) -> float:
        segment, left, right = segments[index], zones[first][0], zones[last][1]
        off_centre = abs(segment.left + segment.right - left - right) / 2
        if first == last:
            off_centre = min(off_centre, abs(segment.right - right))
        overhang = max(0.0, left - segment.left) + max(0.0, segment.right - right)
        return (off_centre + overhang) / pitch + bias[index] * (last - first)

    @cache
    def best(index: int, column: int) -> tuple[float, tuple[range, ...]]:
        if index == len(segments):
            return 0.0, ()
        end = len(zones) - (len(segments) - index - 1)
        options = [best(index, column + 1)] if column + 1 < end else []
        for last in range(column, end):
            rest_cost, rest = best(index + 1, last + 1)
            options.append((cost(index, column, last) + rest_cost, (range(column, last + 1), *rest)))
        return min(options, key=lambda option: option[0])

    return list(best(0, 0)[1])
