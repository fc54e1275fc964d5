"""What the library holds and has held, at one moment. Rights are worked out from it, so it is read as one."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from pincite.domain.audit import Hold
from pincite.domain.library import Document

Named = tuple[str, str]
"""A name, and the hash of the content that it had."""


class Purge(NamedTuple):
    name: str
    sha256: str
    """Empty for a file that could not be read."""
    everywhere: bool
    """No other document had this content, so it is erased and kept out under any name."""
    finished: bool = False


@dataclass(frozen=True, eq=False)
class Holdings:
    documents: dict[str, Document]
    holds: dict[str, Hold]
    former_names: Mapping[Named, bool]
    """Each with whether a deny covered it when it was removed or replaced."""
    releases: frozenset[tuple[str, str, str]]
    """A name, its content's hash, and a deny that no longer follows the content there."""
    purges: tuple[Purge, ...]
    knows_past: bool
    """Whether former names and purges from before they were stored have been taken from the trace."""

    @cached_property
    def current(self) -> set[Named]:
        return {(name, document.sha256) for name, document in self.documents.items()}

    @cached_property
    def unfinished_purges(self) -> list[Purge]:
        return [purge for purge in self.purges if not purge.finished]

    def contents_of(self, names: Iterable[str]) -> set[Named]:
        """Every content that these names have or have had."""
        wanted = set(names)
        return {named for named in (*self.current, *self.former_names) if named[0] in wanted}
