"""The looks at the library. Each carries its reason, which the user and the trace are given before it is taken."""

from collections.abc import Mapping
from typing import NamedTuple


class Search(NamedTuple):
    reason: str
    query: str
    within: Mapping[str, float] | None = None
    limit: int = 8
    unseen: bool = False


class Open(NamedTuple):
    reason: str
    document: str


class Navigate(NamedTuple):
    """Find a place and read its first pages."""

    reason: str
    document: str
    target: str
    pages: int = 2


class Read(NamedTuple):
    reason: str
    document: str
    pages: tuple[int, ...]


class Grep(NamedTuple):
    """Find the exact words and read the first pages that have them."""

    reason: str
    document: str
    pattern: str
    regex: bool = False
    pages: int = 4


Move = Search | Open | Navigate | Read | Grep
