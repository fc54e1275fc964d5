"""Tells whoever changes the library where the same content lies. A document is named only if they may know of it."""

from collections.abc import Collection, Iterator, Sequence

from pincite.gate.held import all_holds
from pincite.gate.vault import Standing
from pincite.policy.copies import Deny
from pincite.policy.policy import Rights
from pincite.policy.targets import containers_of
from pincite.system import host

_MOST_NAMED = 10


def of_added(names: Collection[str], left_out: Collection[str], standing: Standing, rights: Rights) -> list[str]:
    # A file that comes under a deny also closes the copies that were there before it.
    closed = [
        f"{name}: {closed_as_a_copy(name, denies, rights)}"
        for name, denies in standing.in_force.followed.items()
        if name in names or (rights.on(name).actions and any(deny.source in names for deny in denies))
    ]
    held = [
        f"{name}: it is under legal hold, since it has the same content as {_known(hold.copy_of, rights)}."
        for name, hold in all_holds(standing.holdings).items()
        if hold.copy_of and name in names
    ]
    return [
        *_first_of(closed, "are closed as copies. `pincite policy check` lists them"),
        *_first_of(held, "are held as copies. `pincite hold list` lists them"),
        *_first_of(list(_purged(left_out, standing)), "were left out as purged"),
    ]


def closed_as_a_copy(name: str, denies: Sequence[Deny], rights: Rights) -> str:
    if (first := denies[0]).after:
        ranges = ", ".join(str(start) if start == end else f"{start}-{end}" for start, end in first.pages)
        effect = f"keeps back their content, on these pages: {ranges}" if ranges else "keeps back all of it"
        return (
            f"its pages have changed, so line {first.rule.line} of the policy {effect}. An administrator can mend "
            f"the line's page numbers, or let them stand with: pincite policy release {host.quote(name)}"
        )
    return (
        f"it has the same content as {_known(denies[0].source, rights)}, so the denies on that bind it too. "
        f"An administrator can lift them with: pincite policy release {host.quote(name)}"
    )


def of_remaining(copies: Collection[str], rights: Rights) -> list[str]:
    named = dict.fromkeys(_known(name, rights) for name in copies)
    notices = [f"The same content is still in {name}. Purge that too if it must go." for name in named]
    return _first_of(notices, "still have it")


def _purged(left_out: Collection[str], standing: Standing) -> Iterator[str]:
    for name in sorted(left_out):
        if not any(outer in left_out for outer in containers_of(name)):
            kept = [outer for outer in containers_of(name) if outer in standing.holdings.documents]
            inside = f" The kept original of {kept[0]} holds it: purge that too." if kept else ""
            yield f"{name}: left out, because it was purged. Delete the file, or add it with --purged-too.{inside}"


def _known(name: str, rights: Rights) -> str:
    return name if rights.on(name).actions else "another document"


def _first_of(notices: list[str], what: str) -> list[str]:
    more = len(notices) - _MOST_NAMED
    return [*notices[:_MOST_NAMED], f"{more:,} more {what}."] if more > 0 else notices
