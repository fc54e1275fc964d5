"""Which documents are under legal hold: by name, by their folder, or as copies."""

from functools import lru_cache

from msgspec.structs import replace

from pincite.domain.audit import Hold
from pincite.gate.scopes import in_scope
from pincite.store.holdings import Holdings, ScopeHold


@lru_cache(maxsize=1)
def placed_holds(holdings: Holdings) -> dict[str, Hold]:
    placed = dict(holdings.holds)
    for each in holdings.scope_holds:
        for name in (name for name in holdings.documents if covers(each, name, holdings)):
            hold = placed.get(name, each.hold)
            placed[name] = replace(hold, document=name, scope=hold.scope or each.hold.scope)
    return placed


def covers(hold: ScopeHold, name: str, holdings: Holdings) -> bool:
    return name not in hold.exempt and any(in_scope(each, [hold.hold.scope]) for each in holdings.names_of(name))


def hold_on(name: str, holdings: Holdings) -> Hold | None:
    """The one that was placed on it, or on the email or archive that it is in."""
    placed = placed_holds(holdings)
    return next((placed[outer] for outer in outwards(name) if outer in placed), None) if placed else None


def all_holds(holdings: Holdings) -> dict[str, Hold]:
    """Those that were placed, and one on every other document with the same bytes or text as a held one."""
    if not (placed := placed_holds(holdings)):
        return {}
    held = {name: hold for name in holdings.documents if (hold := hold_on(name, holdings))}
    by_content: dict[str, Hold] = {}
    for name, hold in held.items():
        document = holdings.documents[name]
        by_content.setdefault(document.sha256, hold)
        if digest := holdings.digests.get(document.id):
            alike = holdings.likenesses.get(digest, {})
            for each in (digest, *(other for other, kind in alike.items() if kind == "copy")):
                by_content.setdefault(each, hold)
    copies = {
        name: replace(source, document=name, copy_of=source.document, scope="")
        for name, document in holdings.documents.items()
        if name not in held
        and (source := by_content.get(document.sha256) or by_content.get(holdings.digests.get(document.id, "")))
    }
    return placed | copies


def outwards(name: str) -> list[str]:
    parts = name.split("/")
    return ["/".join(parts[:end]) for end in range(len(parts), 0, -1)]
