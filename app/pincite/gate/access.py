"""A task from inside the gate: what its user may see, and the record of each decision and release."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from msgspec import to_builtins

from pincite.domain.audit import Record
from pincite.domain.documents import Page
from pincite.domain.errors import DeniedError, NotFoundError
from pincite.domain.library import Document
from pincite.domain.system import Account
from pincite.gate.release import cards
from pincite.gate.release.released import Released, hidden_fact
from pincite.gate.release.scans import pages_in
from pincite.gate.task import RightsWithdrawnError, T, Task
from pincite.gate.vault import Standing, Vault, View
from pincite.policy.policy import Rights
from pincite.trace.log import new_run_id
from pincite.trace.search import strings_in


class Access(Task):
    def __init__(self, vault: Vault, caller: Account, acting_as: Account | None, scope: tuple[str, ...]) -> None:
        self.id = new_run_id()
        self.scope = scope
        self.vault = vault
        self.caller = caller
        self.acting_as = acting_as
        self.user = acting_as or caller
        self._for_agent = False
        self._ended = False
        self._only_counts = False
        self.reads_for_code = False
        """Whether whole pages go to code or the model, and a person sees only what is made of them."""
        self.released = Released()
        self._checked: Rights | None = None
        self._listed: View | None = None
        self._cards_used: set[str] = set()

    @staticmethod
    def of(task: Task) -> "Access":
        assert isinstance(task, Access)
        return task

    def record(
        self,
        event: str,
        facts: Mapping[str, Any] | None = None,
        *,
        pages: Mapping[str, Sequence[int]] | None = None,
        text: Mapping[str, Any] | None = None,
    ) -> None:
        if event != "model":  # That has happened already, and belongs in the trace regardless.
            self.stop_if_withdrawn()
        elif self._has_purged_text():
            text = None
        if text:
            self._note_cards_in(text)
        self.append(event, facts, pages, text)

    def end(
        self, outcome: str, facts: Mapping[str, Any] | None = None, *, text: Mapping[str, Any] | None = None
    ) -> None:
        if not self._ended:
            self._ended = True
            self.append("end", {"outcome": outcome, **(facts or {})}, None, text)

    def require(self, action: str, document: str | None = None, *, reason: str = "", as_caller: bool = False) -> None:
        policy = self.standing().in_force if document else self.vault.policy_in_force(self.caller)
        rights = policy.rights(self.caller if as_caller else self.user)
        allowed = rights.on(document).allows_everywhere(action) if document else rights.allows(action)
        self.decided(action, rights, allowed, [document] if document else [])
        if not allowed:
            where = f" on {document}" if document else ""
            raise DeniedError(f"{reason or 'This is not allowed'}: it needs the `{action}` right{where}.")

    def hand_to_agent(self) -> None:
        self._for_agent = True
        rights = self.rights()
        documents = self.vault.library.catalogue.documents
        allowed = rights.allows("mcp") or any(rights.allows("mcp", name) for name in documents())
        self.decided("mcp", rights, allowed)
        if not allowed:
            raise DeniedError(
                f"{self.user.name} has the `mcp` right on no document, so none is handed to another program. "
                f"An administrator grants it with: pincite policy grant {self.user.name} mcp 'COLLECTION/**'"
            )

    @contextmanager
    def scanning(self) -> Iterator[None]:
        self.decided("scan", self.rights(), True)
        self._only_counts = True
        try:
            yield
        finally:
            self._only_counts = False
        pages = self.released.pages
        self.record("scan", {"documents": len(pages), "count": sum(map(len, pages.values()))})

    def shown(self, tool: str, result: T) -> T:
        self.stop_if_withdrawn()
        text, documents = {"result": to_builtins(result)}, self.standing().holdings.documents
        pages = pages_in(text, self.released.documents)
        hashes = {name: documents[name].sha256 for name in pages if name in documents}
        self._note_cards_in(text)
        self.release(tool, self.rights(), pages, text, sha256=hashes)
        return result

    def note_listed(self, view: View) -> None:
        self._listed = view

    def append(
        self,
        event: str,
        facts: Mapping[str, Any] | None,
        pages: Mapping[str, Sequence[int]] | None = None,
        text: Mapping[str, Any] | None = None,
    ) -> None:
        self.vault.trace.append(
            self.id,
            event,
            user=self.caller.name,
            acting_as=self.acting_as.name if self.acting_as else None,
            facts=facts or {},
            pages=pages or {},
            text=text or {},
        )

    def decided(
        self,
        tool: str,
        rights: Rights,
        allowed: bool,
        documents: Iterable[str] = (),
        request: Mapping[str, Any] | None = None,
    ) -> None:
        if allowed and self._only_counts:
            return
        facts = {"tool": tool, "decision": "allow" if allowed else "deny", "policy": rights.policy_sha256}
        self.append("decision", facts, dict.fromkeys(documents, ()), request)

    def release(
        self,
        tool: str,
        rights: Rights,
        pages: Mapping[str, Sequence[int]],
        text: Mapping[str, Any] | None = None,
        **facts: Any,
    ) -> None:
        hidden = hidden_fact(pages, rights)
        self.released.add(pages, hidden)
        if rights is not self._checked:
            self._checked = None
        if self._only_counts:
            return
        self.append("release", {"tool": tool, **facts, **({"hidden": hidden} if hidden else {})}, pages, text)

    def overseeing(self, tool: str, request: Mapping[str, Any] | None = None) -> None:
        """Decide and record a look that administrators and auditors may both take."""
        rights = self.home_rights()
        allowed = rights.allows("admin") or rights.allows("audit")
        self.decided(tool, rights, allowed, request=request)
        if not allowed:
            raise DeniedError(f"`{tool}` needs the `admin` or the `audit` right.")

    def _has_purged_text(self) -> bool:
        """Whatever this run recorded or saved now would come after the erasure."""
        if not self.released.documents:
            return False
        holdings = self.vault.library.catalogue.holdings()
        return any(p.name in self.released.documents and p.name not in holdings.documents for p in holdings.purges)

    def stop_if_withdrawn(self) -> None:
        if self._has_purged_text():
            self.decided("continue", self.rights(), False)
            raise RightsWithdrawnError("A document that had been read was purged meanwhile.")
        if self.released.documents and (rights := self.rights()) is not self._checked:
            if not self.released.is_open(rights):
                self.decided("continue", rights, False)
                raise RightsWithdrawnError("The policy changed meanwhile, and now closes text that had been read.")
            self._checked = rights

    def _note_cards_in(self, text: Mapping[str, Any]) -> None:
        """A listing names no documents in the trace, or every question would concern them all. Using a card does."""
        if not (view := self._listed):
            return
        said, known = view.mentions.within("\n".join(strings_in(dict(text)))), self.released.documents
        used: dict[str, list[int]] = {name: [] for name in sorted(said - known) if name in view.documents}
        for part, names in view.card_texts.items() if said else ():
            if part in said and self._cards_used.isdisjoint(names):
                name = next((name for name in names if name in known), names[0])
                self._cards_used.add(name)
                used[name] = cards.readable_sources(view.documents[name], view.rights.on(name))
        if used:
            self.release("card", view.rights, used)

    def owns(self, record: Record) -> bool:
        """What an administrator did under this user's name is not the user's own."""
        user = self.user.name
        return (record.acting_as or record.user) == user and record.user in (user, self.caller.name)

    def standing(self) -> Standing:
        return self.vault.standing(self.caller)

    def home_rights(self) -> Rights:
        """Enough for actions on the whole home, and at hand even when the store is not. Never for a document."""
        return self.vault.policy_in_force(self.caller).rights(self.user, for_agent=self._for_agent)

    def rights(self) -> Rights:
        return self.standing().in_force.rights(self.user, for_agent=self._for_agent)

    def rights_in_trace(self) -> Rights:
        return self.standing().in_trace.rights(self.user, for_agent=self._for_agent)

    def view(self) -> View:
        standing = self.standing()
        rights = standing.in_force.rights(self.user, for_agent=self._for_agent)
        return self.vault.view(rights, standing.holdings.documents, self.scope)

    def find(self, tool: str, name: str, view: View) -> Document:
        """By its full name, or by an ending that only one visible document has."""
        if name in view.documents:
            return view.documents[name]
        endings = [document for known, document in view.documents.items() if known.endswith("/" + name)] or [
            document
            for known, document in view.documents.items()
            if f"/{view.rights.aliases.get(known)}".endswith("/" + name) and self.vault.names_of(known, view.rights)[1:]
        ]
        if len(endings) == 1:
            return endings[0]
        self.decided(tool, view.rights, False, [name, *(document.name for document in endings[:5])])
        if endings:
            raise NotFoundError(f"{name} could be {' or '.join(document.name for document in endings[:5])}.")
        raise NotFoundError(f"There is no document named {name}. `pincite list` shows the names.")

    def readable(self, document: Document, action: str, rights: Rights) -> list[int]:
        return rights.on(document.name).readable(action, document.pages)

    def fetch(self, wanted: Mapping[Document, Iterable[int]], rights: Rights) -> list[tuple[Document, Page]]:
        return self.vault.pages.fetch(wanted, rights)
