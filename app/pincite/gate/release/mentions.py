"""Which of many names or titles a text holds, in time that grows with their sum and not with their product."""

from collections.abc import Iterable

_OPENING = 5
_FEW = 200


class Mentions:
    def __init__(self, sought: Iterable[str]) -> None:
        self._sought = set(sought)
        self._one_by_one: list[str] = []
        self._lengths: dict[str, set[int]] = {}
        """Of those that open with the same few letters."""
        for each in self._sought:
            if len(self._sought) <= _FEW or len(each) < _OPENING:
                self._one_by_one.append(each)
            else:
                self._lengths.setdefault(each[:_OPENING], set()).add(len(each))

    def within(self, text: str) -> set[str]:
        """Also those that overlap, or lie inside another."""
        starts = range(len(text) if self._lengths else 0)
        pieces = (text[at : at + size] for at in starts for size in self._lengths.get(text[at : at + _OPENING], ()))
        return self._sought.intersection(pieces) | {each for each in self._one_by_one if each in text}
