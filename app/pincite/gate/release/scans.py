"""The record of a job in which code goes through many pages and a person sees only the result."""

from collections.abc import Collection, Iterator, Mapping
from typing import Any

from pincite.gate.release.mentions import Mentions
from pincite.trace.search import strings_in


def pages_in(result: Any, scanned: Collection[str]) -> dict[str, list[int]]:
    """The pages that a result cites, and without pages the scanned documents that it only names."""
    pages: dict[str, set[int]] = {}
    for name, number in _places(result):
        pages.setdefault(name, set()).add(number)
    said = Mentions(name for name in scanned if name not in pages).within("\n".join(set(strings_in(result))))
    named: dict[str, list[int]] = {name: [] for name in scanned if name in said}
    return named | {name: sorted(numbers) for name, numbers in pages.items()}


def _places(value: Any) -> Iterator[tuple[str, int]]:
    if isinstance(value, Mapping):
        if isinstance(value.get("document"), str) and isinstance(value.get("page"), int):
            numbers = range(value["page"], max(value["page"], value.get("last_page") or 0) + 1)
            yield from ((value["document"], number) for number in numbers)
        value = list(value.values())
    if isinstance(value, list | tuple):
        for each in value:
            yield from _places(each)
