"""Where rules reach through content: to a document's next version, to the same bytes, and to the same text."""

from collections.abc import Collection, Iterator
from functools import cached_property, lru_cache

from pincite.domain.library import Likeness
from pincite.gate.copies import wording_of
from pincite.policy.copies import Deny, Followed, numbers_in, ranges_of
from pincite.policy.policy import Version
from pincite.store.catalogue import Catalogue
from pincite.store.holdings import ClosedPages, Edition, Holdings, Named

_TRACINGS_KEPT = 4096


class PageTracer:
    """Finds pages again in another edition. An edition never changes, so neither does an answer."""

    def __init__(self, catalogue: Catalogue) -> None:
        self._catalogue = catalogue
        self.pages = lru_cache(_TRACINGS_KEPT)(self._pages)

    def _pages(self, source: Edition, closed: frozenset[int], other: Edition, kind: Likeness) -> set[int] | None:
        """None stands for all, as when they cannot be told."""
        from pincite.policy.likeness import carried_pages, quoting_pages

        if (source.sha256, source.pages, _format(source.name)) == (other.sha256, other.pages, "pdf"):
            return set(closed)  # It has only been read again.
        old, new = wording_of(self._catalogue, source), wording_of(self._catalogue, other)
        if not old.words or not new.words:
            return None
        numbers = (carried_pages if kind == "copy" else quoting_pages)(old, closed, new)
        return None if numbers == new.pages.keys() else numbers


class Following:
    def __init__(self, policy: Version, holdings: Holdings, tracer: PageTracer) -> None:
        self._denies, self._holdings, self._tracer = policy.denies, holdings, tracer

    def followed(self, *, to_former_names: bool = False) -> Followed:
        holdings = self._holdings
        # A former name that no deny covered closes nothing, or a later rule on an inbox would close all that passed it.
        sources = holdings.current | {named for named, was_denied in holdings.former_names.items() if was_denied}
        receivers = holdings.current | holdings.former_names.keys() if to_former_names else holdings.current
        followed = {name: list(rules) for name, rules in self._moved.items()}
        for (name, sha256), deny in (*self._by_bytes(sources, receivers), *self._by_text(sources, receivers)):
            repeated = (each for each in followed.get(name, ()) if each.key == deny.key)
            is_implied = any(each.implies(deny) for each in (*self._on(name), *repeated))
            if not is_implied and (name, sha256, deny.key) not in holdings.releases:
                followed.setdefault(name, []).append(deny)
        return {name: tuple(denies) for name, denies in followed.items()}

    def singles_out(self, name: str) -> bool:
        return self._denies.singles_out(name, self._holdings.aliases.get(name))

    def closed_pages(self, name: str) -> ClosedPages:
        """What each page rule keeps back of a document now. Its next version is held against this."""
        count = self._holdings.documents[name].pages
        closed: dict[str, set[int]] = {}
        for each in (*self._denies.page_rules(name), *self._moved.get(name, ())):
            closed.setdefault(each.line, set()).update(numbers_in(each.pages, count))
        return {line: ranges_of(numbers) for line, numbers in closed.items()}

    def _on(self, name: str) -> list[Deny]:
        return self._denies.on(name, self._holdings.aliases.get(name))

    @cached_property
    def _moved(self) -> dict[str, list[Deny]]:
        """A page rule keeps its numbers, and also keeps back the pages to which their content has moved."""
        moved: dict[str, list[Deny]] = {}
        former = {edition.name: (edition, closed) for edition, closed in self._holdings.former_editions.items()}
        for name, (old, closed) in former.items():
            if not closed or not (new := self._holdings.editions.get(name)):
                continue
            for each in (each for each in self._denies.page_rules(name) if closed.get(each.line)):
                numbers = self._tracer.pages(old, numbers_in(closed[each.line], old.pages), new, "copy")
                there = each._replace(pages=ranges_of(numbers or ()), after=old.id)
                is_more = not numbers_in(there.pages, new.pages) <= numbers_in(each.pages, new.pages)
                if is_more and numbers != set() and (name, new.sha256, there.key) not in self._holdings.releases:
                    moved.setdefault(name, []).append(there)
        return moved

    def _from(self, source: Named) -> list[Deny]:
        """The denies on one content, with the pages that they close or closed there."""
        name, denies = source[0], self._on(source[0])
        if source in self._holdings.current:
            moved = (each for each in self._moved.get(name, ()) if each.rule.effect == "deny")
            return [*denies, *(each._replace(after="") for each in moved)]
        closed = self._closed_in_former.get(source, {})
        return [each._replace(pages=closed.get(each.line) or each.pages) if each.pages else each for each in denies]

    @cached_property
    def _closed_in_former(self) -> dict[Named, ClosedPages]:
        return {edition.named: closed for edition, closed in self._holdings.former_editions.items()}

    def _by_bytes(self, sources: Collection[Named], receivers: Collection[Named]) -> Iterator[tuple[Named, Deny]]:
        if not self._denies.are_specific:
            return
        names: dict[str, list[str]] = {}
        for name, sha256 in sorted(sources):
            names.setdefault(sha256, []).append(name)
        by_content: dict[str, Collection[Deny]] = {}
        for name, sha256 in sorted(receivers):
            if names.get(sha256, [name]) == [name]:
                continue
            if sha256 not in by_content:
                denies = (deny for source in reversed(names[sha256]) for deny in self._from((source, sha256)))
                by_content[sha256] = {(deny.rule, deny.pages, _format(deny.source)): deny for deny in denies}.values()
            for deny in (deny for deny in by_content[sha256] if deny.source != name):
                # Under another ending, the same bytes may be cut into other pages.
                yield (name, sha256), deny if _format(name) == _format(deny.source) else deny._replace(pages=())

    def _by_text(self, sources: Collection[Named], receivers: Collection[Named]) -> Iterator[tuple[Named, Deny]]:
        holdings = self._holdings
        for digest, bearers in holdings.by_digest.items() if self._denies.are_specific else ():
            alike: dict[str, Likeness] = {digest: "copy", **holdings.likenesses.get(digest, {})}
            if len(alike) == 1 and len({each.sha256 for each in bearers}) == 1:
                continue
            origins = (each for each in reversed(bearers) if each.named in sources)
            denies = {
                (deny.rule, deny.pages): (origin, deny) for origin in origins for deny in self._from(origin.named)
            }
            for origin, deny in denies.values():
                for other, kind in alike.items():
                    for each in holdings.by_digest.get(other, ()):
                        is_other = each.named in receivers and each.name != origin.name and each.sha256 != origin.sha256
                        if is_other and (there := deny if other == digest else self._carried(deny, origin, each, kind)):
                            yield each.named, there

    def _carried(self, deny: Deny, source: Edition, other: Edition, kind: Likeness) -> Deny | None:
        """A part of a closed document may be an open paper that it quotes, so only a deny on pages follows to one."""
        if not deny.pages and kind != "bundle":
            return deny if kind == "copy" else None
        if not (closed := numbers_in(deny.pages, source.pages)):
            return None
        numbers = self._tracer.pages(source, closed, other, kind)
        return deny._replace(pages=ranges_of(numbers or ())) if numbers is None or numbers else None


def _format(name: str) -> str:
    return name.rpartition(".")[2].lower()
