"""What the library holds and has held, at one moment. Rights are worked out from it, so it is read as one."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from pincite.domain.audit import Hold
from pincite.domain.library import PACKAGES, Document, Likeness

Named = tuple[str, str]
"""A name, and the hash of the content that it had."""


ClosedPages = Mapping[str, tuple[tuple[int, int], ...]]
"""For each line of the policy that names pages, the ranges of pages that it keeps back."""


class Edition(NamedTuple):
    """One reading of one content under one name."""

    id: str
    name: str
    sha256: str
    pages: int

    @property
    def named(self) -> Named:
        return self.name, self.sha256


class Ruled(NamedTuple):
    """How the policy bears on documents that are about to be replaced or removed."""

    denied: Collection[str] = ()
    """The names that a deny covers."""
    closed: Mapping[str, ClosedPages] = {}
    """Those whose text is kept, so that the rules on them can follow it."""


class ScopeHold(NamedTuple):
    """A hold on a folder or a glob."""

    hold: Hold
    exempt: frozenset[str]
    """The documents from which it has been lifted."""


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
    scope_holds: tuple[ScopeHold, ...]
    former_editions: Mapping[Edition, ClosedPages]
    """Those that a rule covered when they were replaced or removed, the latest last."""
    without_text: frozenset[str]
    """The ids of the former editions whose pages are no longer kept."""
    texts: Mapping[Edition, str]
    """The digest of each edition that has been compared. The page count of one that is wholly gone is 0."""
    watched: frozenset[str]
    """The digests of the texts that every other is compared with."""
    likenesses: Mapping[str, Mapping[str, Likeness]]
    """What other texts are to a watched one, by their digests."""
    subject_names: Mapping[str, str]
    """For each message in a mailbox or an email, the file name that is made of its subject."""
    pending: frozenset[str]
    """What an upgrade has left for the gate to do."""

    @cached_property
    def editions(self) -> dict[str, Edition]:
        return {name: Edition(d.id, name, d.sha256, d.pages) for name, d in self.documents.items()}

    @cached_property
    def with_text(self) -> list[Edition]:
        """All archives and mailboxes have the same few words, so they do not count."""
        every = (*self.editions.values(), *self.former_editions)
        return [e for e in every if e.id not in self.without_text and not e.name.lower().endswith(PACKAGES)]

    @cached_property
    def digests(self) -> dict[str, str]:
        return {edition.id: digest for edition, digest in self.texts.items()}

    @cached_property
    def by_digest(self) -> dict[str, list[Edition]]:
        bearers: dict[str, list[Edition]] = {}
        for edition, digest in self.texts.items():
            bearers.setdefault(digest, []).append(edition)
        return bearers

    @cached_property
    def aliases(self) -> dict[str, str]:
        """Each name that has a message in it, with the name that has its subject there, and the other way round."""
        aliases: dict[str, str] = {}
        for name in {*self.documents, *(name for name, _ in self.former_names)} if self.subject_names else ():
            parts = name.split("/")
            alias = "/".join(self.subject_names.get("/".join(parts[:end]), part) for end, part in enumerate(parts, 1))
            if alias != name:
                aliases |= {name: alias, alias: name}
        return aliases

    def names_of(self, name: str) -> list[str]:
        return [name, self.aliases[name]] if name in self.aliases else [name]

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
