"""What the policy says, as values that any layer may hold."""

from typing import Any, Literal

from msgspec import Struct

READING_ACTIONS = frozenset({"search", "open", "navigate", "read", "grep", "quote"})
ACTIONS = READING_ACTIONS | {"export", "mcp", "add", "remove", "audit", "admin"}
WHOLE_DOCUMENT_ACTIONS = frozenset({"add", "remove", "admin"})
TEXT_CLASSES = frozenset({"email", "phone", "account", "national_id", "amount"})
SEE = "see:"
REDACTED = "[REDACTED]"

Effect = Literal["allow", "deny"]


class Zone(Struct, frozen=True):
    """Pages that the same rules cover, from `first_page` up to the next zone."""

    first_page: int
    actions: frozenset[str] = frozenset()
    hidden: frozenset[str] = frozenset()


class DocumentRights(Struct, frozen=True, cache_hash=True):
    """One user's rights on one document. The default is none at all."""

    actions: frozenset[str] = frozenset()
    """Allowed on at least part of the document."""
    zones: tuple[Zone, ...] = (Zone(1),)

    @property
    def visible(self) -> bool:
        return not self.actions.isdisjoint(READING_ACTIONS)

    @property
    def is_unaltered(self) -> bool:
        """Every page is treated alike and hides nothing, so whatever is read is read as it is stored."""
        return len(self.zones) == 1 and not self.zones[0].hidden

    def allows(self, action: str, page: int | None = None) -> bool:
        """Without a page: on at least part of the document."""
        if action.startswith(SEE):
            return self.allows("read", page) and self.hidden_classes(page).isdisjoint({action.removeprefix(SEE), "*"})
        return action in self.actions and (page is None or action in self._zone(page).actions)

    def allows_everywhere(self, action: str) -> bool:
        return all(self.allows(action, zone.first_page) for zone in self.zones)

    def pages(self, action: str, page_count: int) -> list[int]:
        ends = [*(zone.first_page for zone in self.zones[1:]), page_count + 1]
        return [
            page
            for zone, end in zip(self.zones, ends, strict=True)
            if self.allows(action, zone.first_page)
            for page in range(zone.first_page, min(end, page_count + 1))
        ]

    def readable(self, action: str, page_count: int) -> list[int]:
        """No tool uses the text of a page that the user may not read."""
        if len(self.zones) == 1:
            return list(range(1, page_count + 1)) if "read" in self.actions and action in self.actions else []
        return [page for page in self.pages("read", page_count) if self.allows(action, page)]

    def hidden_classes(self, page: int | None = None) -> frozenset[str]:
        """The classes that `see:` rules deny; "*" is all of them. Without a page: those hidden on any page."""
        if page is None:
            return frozenset().union(*(zone.hidden for zone in self.zones))
        return self._zone(page).hidden

    def _zone(self, page: int) -> Zone:
        for zone in reversed(self.zones):
            if zone.first_page <= page:
                return zone
        return Zone(page)


class Explanation(Struct, frozen=True):
    allowed: bool
    reason: str
    rule: str = ""
    """The deciding rule; empty when no rule applies."""
    line: int | None = None
    """Its line in policy.csv; None for the built-in rule of the role admin."""
    via: tuple[str, ...] = ()
    """From the account, through its groups and roles, to the rule's subject."""


class PolicyWarning(Struct, frozen=True):
    line: int | None
    message: str


class PolicyReport(Struct, frozen=True):
    lines: int
    sha256: str
    warnings: tuple[PolicyWarning, ...]


class Viewer(Struct, frozen=True):
    """A name that has a reading action on a document."""

    name: str
    kind: Literal["user", "group", "role"]
    rights: DocumentRights


class RightsChange(Struct, frozen=True):
    """What an edit did for one name in the policy."""

    name: str
    kind: Literal["user", "group", "role"]
    change: Literal["gains", "loses"]
    actions: tuple[str, ...]
    documents: int
    pages: int


class PolicyChange(Struct, frozen=True):
    """An edit. The lines and hashes are traced."""

    before_sha256: str
    after_sha256: str
    added: tuple[str, ...] = ()
    removed: tuple[str, ...] = ()
    effects: tuple[RightsChange, ...] = ()
    notices: tuple[str, ...] = ()

    def facts(self) -> dict[str, Any]:
        return {field: getattr(self, field) for field in ("before_sha256", "after_sha256", "added", "removed")}


class Release(Struct, frozen=True):
    """Copies that the denies on their content no longer bind."""

    documents: tuple[str, ...]
    effects: tuple[RightsChange, ...]
