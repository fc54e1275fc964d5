"""What is behind the gate, and how it looks to one user. Only this package may touch it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import Path

from pincite.domain.errors import PolicyError
from pincite.domain.library import Document
from pincite.domain.rights import PolicyChange
from pincite.domain.settings import Settings
from pincite.domain.system import Account
from pincite.gate.copies import compared
from pincite.gate.following import Following, PageTracer
from pincite.gate.held import hold_on
from pincite.gate.losses import vouch_for
from pincite.gate.release import cards
from pincite.gate.release.mentions import Mentions
from pincite.gate.release.pages import Pages
from pincite.gate.scopes import in_scope
from pincite.inference.embedder import Embedder
from pincite.policy.editing import record_outside_edit
from pincite.policy.policy import Policy, Rights, Version
from pincite.policy.redaction import Redactor
from pincite.retrieval.glossary import Glossary
from pincite.retrieval.names import Directory
from pincite.retrieval.passages import CHUNKER_VERSION
from pincite.store.holdings import Holdings
from pincite.store.library import Library
from pincite.trace.log import Trace, new_run_id

_VIEWS_KEPT = 16
_TELLING_LENGTH = 5


def vector_fingerprint(embedder: str, passage_characters: int) -> str:
    return f"{embedder}-c{CHUNKER_VERSION}-{passage_characters}"


@dataclass
class View:
    """The library as one user sees it within one scope, under one version of the policy."""

    rights: Rights
    listing: dict[str, Document]
    documents: dict[str, Document]

    @cached_property
    def directory(self) -> Directory:
        return Directory(self.documents.values())

    @cached_property
    def searchable(self) -> dict[Document, list[int]]:
        """With the pages whose text may be searched. Without any, a document is found by its card alone."""
        allowed = ((document, self.rights.on(name)) for name, document in self.documents.items())
        return {document: on.readable("search", document.pages) for document, on in allowed if "search" in on.actions}

    @cached_property
    def card_texts(self) -> dict[str, list[str]]:
        """Each title and party that is long enough to tell from common words, with the documents that bear it."""
        bearers: dict[str, list[str]] = {}
        for name, document in self.documents.items():
            for text in {document.card.title, *document.card.parties, *document.card.aliases}:
                if len(text) >= _TELLING_LENGTH:
                    bearers.setdefault(text, []).append(name)
        return bearers

    @cached_property
    def mentions(self) -> Mentions:
        return Mentions([*self.documents, *self.card_texts])


@dataclass(frozen=True)
class Standing:
    """The policy and the library at one moment. A copy must never be listed under rights that do not know of it."""

    policy: Version
    holdings: Holdings
    following: Following
    in_force: Version
    """With the denies that follow content."""

    @cached_property
    def in_trace(self) -> Version:
        """The trace keeps text under the names that it had then, so there denies follow content to those too."""
        return self.in_force.following(self.following.followed(to_former_names=True), self.holdings.aliases)


@dataclass
class Vault:
    home: Path
    library: Library
    policy: Policy
    trace: Trace
    redactor: Redactor
    settings: Settings
    glossary: Glossary
    embedder: Callable[[], Embedder | None]
    ledgers: dict[object, tuple[int, object]] = field(default_factory=dict)
    """What has been made of ledgers, with the number of pages that each was made from."""
    _views: dict[tuple[Account, bool, tuple[str, ...]], View] = field(default_factory=dict)
    _traced_policy: Version | None = None
    _standing: Standing | None = None

    @cached_property
    def pages(self) -> Pages:
        return Pages(self.library.catalogue, self.redactor)

    @cached_property
    def _tracer(self) -> PageTracer:
        return PageTracer(self.library.catalogue)

    def policy_in_force(self, noticed_by: Account) -> Version:
        """An edit by hand is traced before anything is decided under it."""

        def record(change: PolicyChange) -> None:
            # A run of its own: the lines may name documents that the account at hand must not learn of.
            facts = {"tool": "policy edit", "by": "unknown", **change.facts()}
            self.trace.append(new_run_id(), "policy", user=noticed_by.name, facts=facts)

        while (version := self.policy.current()) is not self._traced_policy:
            if not version.statements:  # Not recorded, so that the last real policy can be recovered.
                raise PolicyError(
                    f"{self.policy.path} is empty, so nothing is allowed. "
                    "The data folder's owner can put the last policy back with `pincite policy recover`."
                )
            record_outside_edit(self.policy, record)
            self._traced_policy = version
        return version

    def standing(self, noticed_by: Account) -> Standing:
        policy, catalogue = self.policy_in_force(noticed_by), self.library.catalogue
        holdings = catalogue.holdings()
        if not (holdings.knows_past and catalogue.is_vouched_for):
            vouch_for(catalogue, self.trace, policy.denies)
            holdings = catalogue.holdings()
        last = self._standing
        if last is None or last.policy is not policy or last.holdings is not holdings:
            holdings = compared(catalogue, partial(_is_watched, policy))
            following = Following(policy, holdings, self._tracer)
            # Rights that have been worked out are kept for as long as the same denies follow.
            earlier = last.in_force if last and last.policy is policy else policy
            in_force = earlier.following(following.followed(), holdings.aliases)
            last = self._standing = Standing(policy, holdings, following, in_force)
        return last

    def names_of(self, name: str, rights: Rights) -> list[str]:
        """A message is also found by the name made of its subject, unless a guess would confirm hidden text."""
        if not (alias := rights.aliases.get(name)):
            return [name]
        allowed = rights.on(name)
        is_open = allowed.allows_everywhere("read") and not self.redactor.spans(alias, allowed.hidden_classes())
        return [name, alias] if is_open else [name]

    def view(self, rights: Rights, listing: dict[str, Document], scope: tuple[str, ...]) -> View:
        key = rights.account, rights.for_agent, scope
        view = self._views.get(key)
        if view is None or view.listing is not listing or view.rights is not rights:
            inside = (
                d
                for d in listing.values()
                if not scope or any(in_scope(n, scope) for n in self.names_of(d.name, rights))
            )
            visible = (d for d in inside if rights.on(d.name).visible)
            shown = {d.name: cards.as_shown(d, rights.on(d.name), self.redactor) for d in visible}
            if len(self._views) >= _VIEWS_KEPT:
                self._views.clear()
            view = self._views[key] = View(rights, listing, shown)
        return view


def _is_watched(policy: Version, holdings: Holdings, name: str) -> bool:
    return policy.denies.singles_out(name, holdings.aliases.get(name)) or bool(hold_on(name, holdings))
