"""One user's run: what they may see, and the record of what they did."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from functools import cached_property
from typing import Any

from msgspec.structs import replace

from pincite.domain.documents import Card, Page
from pincite.domain.errors import DeniedError, NotFoundError
from pincite.domain.library import Document
from pincite.domain.settings import Settings
from pincite.domain.system import Account
from pincite.inference.embedder import Embedder
from pincite.policy.policy import Policy, Rights
from pincite.policy.redaction import Redactor
from pincite.retrieval.glossary import Glossary
from pincite.retrieval.names import Directory
from pincite.store.library import Library
from pincite.trace.log import Trace, new_run_id

_VIEWS_KEPT = 16


@dataclass
class View:
    """The library as one user sees it within one scope, under one version of the policy."""

    rights: Rights
    listing: dict[str, Document]
    documents: dict[str, Document]

    @cached_property
    def directory(self) -> Directory:
        return Directory(self.documents.values())


@dataclass
class Vault:
    """What is behind the gate. Only this package may touch it."""

    library: Library
    policy: Policy
    trace: Trace
    redactor: Redactor
    settings: Settings
    glossary: Glossary
    embedder: Callable[[], Embedder | None]
    views: dict[tuple[Account, tuple[str, ...]], View] = field(default_factory=dict)


def in_scope(name: str, scope: Sequence[str]) -> bool:
    """A scope entry is a document, a folder, or a glob over the whole name or the file name."""
    file_name = name.rpartition("/")[2]
    return not scope or any(
        entry in (name, file_name)
        or name.startswith(entry.rstrip("/") + "/")
        or fnmatchcase(name, entry)
        or fnmatchcase(name, entry.replace("/**/", "/"))
        or fnmatchcase(file_name, entry)
        for entry in scope
    )


class Task:
    def __init__(self, vault: Vault, caller: Account, acting_as: Account | None, scope: tuple[str, ...]) -> None:
        self.id = new_run_id()
        self.scope = scope
        self._vault = vault
        self._caller = caller
        self._acting_as = acting_as
        self._user = acting_as or caller
        self._ended = False

    def record(
        self,
        event: str,
        facts: Mapping[str, Any] | None = None,
        *,
        pages: Mapping[str, Sequence[int]] | None = None,
        text: Mapping[str, Any] | None = None,
    ) -> None:
        """Whatever may quote a document goes in `text`, never in `facts`."""
        acting_as = self._acting_as.name if self._acting_as else None
        self._vault.trace.append(
            self.id,
            event,
            user=self._caller.name,
            acting_as=acting_as,
            facts=facts or {},
            pages=pages or {},
            text=text or {},
        )

    def end(
        self, outcome: str, facts: Mapping[str, Any] | None = None, *, text: Mapping[str, Any] | None = None
    ) -> None:
        if not self._ended:
            self._ended = True
            self.record("end", {"outcome": outcome, **(facts or {})}, text=text)

    def require(self, action: str, document: str | None = None, *, reason: str = "", as_caller: bool = False) -> None:
        """Decide and record an administrative action, and raise if it is refused."""
        rights = self._vault.policy.rights(self._caller if as_caller else self._user)
        allowed = rights.allows(action, document)
        self._decided(action, rights, allowed, [document] if document else [])
        if not allowed:
            where = f" on {document}" if document else ""
            raise DeniedError(f"{reason or 'This is not allowed'}: it needs the `{action}` right{where}.")

    # The rest serves the gate's own tools.

    def _decided(
        self,
        tool: str,
        rights: Rights,
        allowed: bool,
        documents: Iterable[str] = (),
        request: Mapping[str, Any] | None = None,
    ) -> None:
        facts = {"tool": tool, "decision": "allow" if allowed else "deny", "policy": rights.policy_sha256}
        self.record("decision", facts, pages=dict.fromkeys(documents, ()), text=request)

    def _rights(self) -> Rights:
        return self._vault.policy.rights(self._user)

    def _view(self) -> View:
        rights, listing = self._rights(), self._vault.library.catalogue.documents()
        views, key = self._vault.views, (self._user, self.scope)
        view = views.get(key)
        if view is None or view.listing is not listing or view.rights.policy_sha256 != rights.policy_sha256:
            visible = (d for d in listing.values() if in_scope(d.name, self.scope) and rights.on(d.name).visible)
            if len(views) >= _VIEWS_KEPT:
                views.clear()
            view = views[key] = View(rights, listing, {d.name: self._with_visible_card(d, rights) for d in visible})
        return view

    def _with_visible_card(self, document: Document, rights: Rights) -> Document:
        allowed, card = rights.on(document.name), document.card
        if not allowed.allows("read", 1):
            parties = tuple(party for party in card.parties if party in card.title)
            card = Card(card.title, card.kind, parties, (), "", card.period_end, card.fiscal_year, card.quarter)
        card = self._vault.redactor.card(card, allowed.hidden_classes(1))
        return document if card is document.card else replace(document, card=card)

    def _find(self, tool: str, name: str, view: View) -> Document:
        """By its full name, or by an ending that only one visible document has."""
        if name in view.documents:
            return view.documents[name]
        endings = [document for known, document in view.documents.items() if known.endswith("/" + name)]
        if len(endings) == 1:
            return endings[0]
        self._decided(tool, view.rights, False, [name])
        if endings:
            raise NotFoundError(f"{name} could be {' or '.join(document.name for document in endings[:5])}.")
        raise NotFoundError(f"There is no document named {name}. `pincite list` shows the names.")

    def _readable(self, document: Document, action: str, rights: Rights) -> list[int]:
        """No tool uses the text of a page that the user may not read."""
        allowed = rights.on(document.name)
        readable = allowed.pages("read", document.pages)
        return readable if action == "read" else sorted(set(readable) & set(allowed.pages(action, document.pages)))

    def _fetch(self, wanted: Mapping[Document, Iterable[int]], rights: Rights) -> list[tuple[Document, Page]]:
        """The one place where pages leave the store: checked again, and redacted."""
        by_id = {document.id: document for document in wanted}
        pages = self._vault.library.catalogue.pages({document.id: numbers for document, numbers in wanted.items()})
        return [
            (by_id[identifier], self._vault.redactor.page(page, allowed.hidden_classes(number)))
            for (identifier, number), page in pages.items()
            if (allowed := rights.on(by_id[identifier].name)).allows("read", number)
        ]
