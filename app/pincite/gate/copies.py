"""Compares the texts that a deny or a hold covers with all others, once, and notes which are copies."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import TYPE_CHECKING

from msgspec import DecodeError

from pincite.domain.library import Likeness
from pincite.store.catalogue import Catalogue
from pincite.store.holdings import Edition, Holdings

if TYPE_CHECKING:
    from pincite.policy.wording import Sketch, Wording

_MISSES_BEFORE_GIVING_UP = 5
_MOST_COPIES = 500
_WORDINGS_KEPT = 16


def wording_of(catalogue: Catalogue, edition: Edition) -> "Wording":
    return next(_wordings(catalogue, [edition]))


def compared(catalogue: Catalogue, is_watched: Callable[[Holdings, str], bool]) -> Holdings:
    """The library at a moment at which no comparison is due. A library without denies and holds needs none."""
    while _is_due(holdings := catalogue.holdings(), is_watched):
        with catalogue.texts.comparing():
            if _is_due(holdings := catalogue.holdings(), is_watched):
                _compare(catalogue, holdings, [e for e in holdings.with_text if is_watched(holdings, e.name)])
    return holdings


def _is_due(holdings: Holdings, is_watched: Callable[[Holdings, str], bool]) -> bool:
    digests = holdings.digests
    if holdings.watched and any(edition.id not in digests for edition in holdings.with_text):
        return True
    unwatched = (edition for edition in holdings.with_text if digests.get(edition.id) not in holdings.watched)
    return any(is_watched(holdings, edition.name) for edition in unwatched)


def _compare(catalogue: Catalogue, holdings: Holdings, sources: Sequence[Edition]) -> None:
    from pincite.policy.wording import Sketch

    known = {digest: Sketch(*sketch) for digest, sketch in catalogue.texts.sketches().items()}
    unread = [edition for edition in holdings.with_text if holdings.digests.get(edition.id) not in known]
    read, new = {}, {}
    for edition, wording in zip(unread, _wordings(catalogue, unread), strict=True):
        digest = read[edition] = wording.digest if wording.words else edition.id
        if digest not in known:
            new[digest] = wording.sketch()
    digests = holdings.digests | {edition.id: digest for edition, digest in read.items()}
    editions = {digests[edition.id]: edition for edition in holdings.with_text}
    sketches = {digest: known.get(digest) or new[digest] for digest in editions}
    watched = holdings.watched & editions.keys()
    newly_watched = {digests[edition.id] for edition in sources} - watched
    search = _Search(catalogue, editions, sketches)
    search.among(sketches, newly_watched, as_sources=True)
    search.among(watched, new, as_sources=False)
    # A document that was removed meanwhile has been read without its pages.
    if {*unread, *search.opened} <= set(catalogue.holdings().with_text):
        catalogue.texts.note(read, new, newly_watched, search.found)


class _Search:
    def __init__(self, catalogue: Catalogue, editions: Mapping[str, Edition], sketches: "Mapping[str, Sketch]") -> None:
        self._catalogue, self._editions, self._sketches = catalogue, editions, sketches
        self._wording = lru_cache(_WORDINGS_KEPT)(self._open)
        self.found: dict[tuple[str, str], Likeness] = {}
        self.opened: set[Edition] = set()

    def among(self, pool: Collection[str], digests: Collection[str], *, as_sources: bool) -> None:
        from pincite.policy.likeness import likeness
        from pincite.policy.lookalikes import Lookalikes

        if not digests:
            return
        lookalikes = Lookalikes({digest: self._sketches[digest] for digest in sorted(pool)})
        for digest in sorted(digests):
            hits = misses = 0
            for other in (other for other in lookalikes.of(self._sketches[digest]) if other != digest):
                source, receiver = (digest, other) if as_sources else (other, digest)
                if kind := likeness(self._wording(source), self._wording(receiver)):
                    self.found[source, receiver] = kind
                hits, misses = (hits + 1, 0) if kind else (hits, misses + 1)
                if misses == _MISSES_BEFORE_GIVING_UP or hits == _MOST_COPIES:
                    break

    def _open(self, digest: str) -> "Wording":
        self.opened.add(self._editions[digest])
        return wording_of(self._catalogue, self._editions[digest])


def _wordings(catalogue: Catalogue, editions: Sequence[Edition]) -> "Iterator[Wording]":
    """A document whose stored pages are damaged has no words. `doctor` reports it, and it must not stop the others."""
    from pincite.policy.wording import Wording

    for edition in catalogue.in_turn(editions):
        pages = []
        with suppress(DecodeError):
            pages = list(catalogue.pages({edition.id: range(1, edition.pages + 1)}).values())
        yield Wording(pages, edition.pages)
