"""Take out the line numbers that pleadings, transcripts and patents print in the margin."""

from itertools import pairwise

from pincite.readers.layout.lines import Line, build_lines

_FEWEST = {1: 6, 5: 3, 10: 3}
"""For each step between numbers, how many make a series."""


def without_line_numbers(lines: list[Line]) -> list[Line]:
    for side in (0, -1):
        numbered = [place for place, line in enumerate(lines) if line.segments[side].words[side][4].isdecimal()]
        if len(numbered) >= min(_FEWEST.values()) and (series := _series(lines, numbered, side)):
            numbers = {lines[place].segments[side].words[side] for place in series}
            lines = build_lines(w for line in lines for s in line.segments for w in s.words if w not in numbers)
    return lines


def _series(lines: list[Line], numbered: list[int], side: int) -> list[int]:
    """The lines whose numbers count up in a margin of their own, beside prose that takes no notice of them."""
    words = {place: lines[place].segments[side].words[side] for place in numbered}
    outermost = (max if side else min)(words.values(), key=lambda word: word[0])
    places = [p for p, w in words.items() if w[0] < outermost[2] + 2 and outermost[0] - 2 < w[2] and len(w[4]) < 5]
    steps = [int(words[b][4]) - int(words[a][4]) for a, b in pairwise(places)]
    step = max(_FEWEST, key=steps.count)
    # Numbers start again on each page of a transcript that is printed two pages to a sheet.
    places = sorted({p for pair, size in zip(pairwise(places), steps, strict=True) if size == step for p in pair})
    if len(places) < _FEWEST[step] or steps.count(step) < 0.8 * len(steps):
        return []
    span = lines[places[0] : places[-1] + 1]
    numbers = {words[place] for place in places}
    left, right = min(word[0] for word in numbers), max(word[2] for word in numbers)
    others = [[w for s in line.segments for w in s.words if w not in numbers] for line in span]
    intruders = sum(any(w[2] > left - 1 if side else w[0] < right + 1 for w in line) for line in others)
    if intruders or len(span) > 2.2 * step * len(places) or len(span) < 0.6 * step * (len(places) - 1):
        return []
    # The rows of a table and the items of a list are numbered too, but each starts afresh.
    filled = [line for line in others if line]
    blank = len(others) - len(filled)
    if sum(len(line.segments) > 2 and line.text[-1].isdigit() for line in span) > 0.5 * len(filled):
        return []
    running = sum(
        bool(line) and line[0][4][0].islower() and len(above) > 3 and above[-1][4][-1] not in ".;:"
        for place, (above, line) in enumerate(pairwise(others), places[0] + 1)
        if step > 1 or place in places
    )
    return places if filled and running + blank >= max(2, 0.12 * len(places)) else []
