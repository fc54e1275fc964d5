"""Wording that the readers share. A notice never quotes the document."""

from collections.abc import Iterable, Sequence

TRACKED_CHANGES = "It has tracked changes, which are read as accepted."
STRUCK_TEXT = "It has struck-through text, which is left out."
HIDDEN_TEXT = "It has hidden text, which is left out."

_MOST_NAMED = 8


def some(places: Sequence[str]) -> str:
    more = f" and {len(places) - _MOST_NAMED:,} more" if len(places) > _MOST_NAMED else ""
    return ", ".join(places[:_MOST_NAMED]) + more


def runs(numbers: Iterable[int]) -> list[tuple[int, int]]:
    """The first and last of each run of consecutive numbers."""
    found: list[tuple[int, int]] = []
    for number in sorted(set(numbers)):
        if found and found[-1][1] == number - 1:
            found[-1] = found[-1][0], number
        else:
            found.append((number, number))
    return found


def pages_named(numbers: Sequence[int]) -> str:
    ranges = [str(first) if first == last else f"{first}-{last}" for first, last in runs(numbers)]
    return f"page{'s' * (len(set(numbers)) > 1)} {some(ranges)}"
