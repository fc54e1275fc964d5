"""One user's run: what they may see, and the record of what they did."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from pincite.domain.audit import Record
from pincite.domain.documents import Page
from pincite.domain.errors import DeniedError, NotFoundError
from pincite.domain.library import Document
from pincite.domain.system import Account
from pincite.gate import cards
from pincite.gate.released import Released, hidden_fact
from pincite.gate.vault import Vault, View, in_scope
from pincite.policy.policy import Rights
from pincite.trace.log import new_run_id
from pincite.trace.search import strings_in

__all__ = ["RightsWithdrawnError", "Task", "View", "in_scope"]


class RightsWithdrawnError(DeniedError):
    """The policy has closed something that the run already holds, so the run must not go on."""


class Task:
    def __init__(self, vault: Vault, caller: Account, acting_as: Account | None, scope: tuple[str, ...]) -> None:
        self.id = new_run_id()
        self.scope = scope
        self._vault = vault
        self._caller = caller
        self._acting_as = acting_as
        self._user = acting_as or caller
        self._for_agent = False
        self._ended = False
        self._released = Released()
        self._checked_policy = ""
        self._listed: View | None = None
        self._cards_used: set[str] = set()

    def record(
        self,
        event: str,
        facts: Mapping[str, Any] | None = None,
        *,
        pages: Mapping[str, Sequence[int]] | None = None,
        text: Mapping[str, Any] | None = None,
    ) -> None:
        """Whatever may quote a document goes in `text`, never in `facts`.

        Raises `RightsWithdrawnError` rather than record a next step that would use text which is now closed.
        """
        if event != "model":  # That has happened already, and belongs in the trace regardless.
            self._stop_if_withdrawn()
        if text:
            self._note_cards_in(text)
        self._append(event, facts, pages, text)

    def end(
        self, outcome: str, facts: Mapping[str, Any] | None = None, *, text: Mapping[str, Any] | None = None
    ) -> None:
        if not self._ended:
            self._ended = True
            self._append("end", {"outcome": outcome, **(facts or {})}, None, text)

    def require(self, action: str, document: str | None = None, *, reason: str = "", as_caller: bool = False) -> None:
        """Decide and record an administrative action, and raise if it is refused."""
        rights = self._vault.policy_in_force(self._caller).rights(self._caller if as_caller else self._user)
        allowed = rights.on(document).allows_everywhere(action) if document else rights.allows(action)
        self._decided(action, rights, allowed, [document] if document else [])
        if not allowed:
            where = f" on {document}" if document else ""
            raise DeniedError(f"{reason or 'This is not allowed'}: it needs the `{action}` right{where}.")

    def hand_to_agent(self) -> None:
        """From here on the run's text goes to another program, so it sees only pages that also have `mcp`."""
        self._for_agent = True
        rights = self._rights()
        documents = self._vault.library.catalogue.documents
        allowed = rights.allows("mcp") or any(rights.allows("mcp", name) for name in documents())
        self._decided("mcp", rights, allowed)
        if not allowed:
            raise DeniedError(
                f"{self._user.name} has the `mcp` right on no document, so none is handed to another program. "
                f"An administrator grants it with: pincite policy grant {self._user.name} mcp 'COLLECTION/**'"
            )

    # The rest serves the gate's own tools.

    def _append(
        self,
        event: str,
        facts: Mapping[str, Any] | None,
        pages: Mapping[str, Sequence[int]] | None = None,
        text: Mapping[str, Any] | None = None,
    ) -> None:
        self._vault.trace.append(
            self.id,
            event,
            user=self._caller.name,
            acting_as=self._acting_as.name if self._acting_as else None,
            facts=facts or {},
            pages=pages or {},
            text=text or {},
        )

    def _decided(
        self,
        tool: str,
        rights: Rights,
        allowed: bool,
        documents: Iterable[str] = (),
        request: Mapping[str, Any] | None = None,
    ) -> None:
        facts = {"tool": tool, "decision": "allow" if allowed else "deny", "policy": rights.policy_sha256}
        self._append("decision", facts, dict.fromkeys(documents, ()), request)

    def _release(
        self,
        tool: str,
        rights: Rights,
        pages: Mapping[str, Sequence[int]],
        text: Mapping[str, Any] | None = None,
        **facts: Any,
    ) -> None:
        hidden = hidden_fact(pages, rights)
        self._released.add(pages, hidden)
        if rights.policy_sha256 != self._checked_policy:
            self._checked_policy = ""
        self._append("release", {"tool": tool, **facts, **({"hidden": hidden} if hidden else {})}, pages, text)

    def _overseeing(self, tool: str, request: Mapping[str, Any] | None = None) -> Rights:
        """Decide and record a look that administrators and auditors may both take."""
        rights = self._rights()
        allowed = rights.allows("admin") or rights.allows("audit")
        self._decided(tool, rights, allowed, request=request)
        if not allowed:
            raise DeniedError(f"`{tool}` needs the `admin` or the `audit` right.")
        return rights

    def _stop_if_withdrawn(self) -> None:
        if self._released.documents and (rights := self._rights()).policy_sha256 != self._checked_policy:
            if not self._released.is_open(rights):
                self._decided("continue", rights, False)
                raise RightsWithdrawnError("The policy changed meanwhile, and now closes text that had been read.")
            self._checked_policy = rights.policy_sha256

    def _note_cards_in(self, text: Mapping[str, Any]) -> None:
        """A listing names no documents in the trace, or every question would concern them all. Using a card does."""
        if not (view := self._listed):
            return
        said, known = "\n".join(strings_in(dict(text))), self._released.documents
        used: dict[str, list[int]] = {name: [] for name in view.documents if name not in known and name in said}
        for part, names in view.card_texts.items():
            if part in said and self._cards_used.isdisjoint(names):
                name = next((name for name in names if name in known), names[0])
                self._cards_used.add(name)
                used[name] = cards.readable_sources(view.documents[name], view.rights.on(name))
        if used:
            self._release("card", view.rights, used)

    def _owns(self, record: Record) -> bool:
        """What an administrator did under this user's name is not the user's own."""
        user = self._user.name
        return (record.acting_as or record.user) == user and record.user in (user, self._caller.name)

    def _rights(self) -> Rights:
        return self._vault.policy_in_force(self._caller).rights(self._user, for_agent=self._for_agent)

    def _view(self) -> View:
        return self._vault.view(self._rights(), self.scope)

    def _find(self, tool: str, name: str, view: View) -> Document:
        """By its full name, or by an ending that only one visible document has."""
        if name in view.documents:
            return view.documents[name]
        endings = [document for known, document in view.documents.items() if known.endswith("/" + name)]
        if len(endings) == 1:
            return endings[0]
        self._decided(tool, view.rights, False, [name, *(document.name for document in endings[:5])])
        if endings:
            raise NotFoundError(f"{name} could be {' or '.join(document.name for document in endings[:5])}.")
        raise NotFoundError(f"There is no document named {name}. `pincite list` shows the names.")

    def _readable(self, document: Document, action: str, rights: Rights) -> list[int]:
        """No tool uses the text of a page that the user may not read."""
        allowed = rights.on(document.name)
        if len(allowed.zones) == 1:
            is_open = "read" in allowed.actions and action in allowed.actions
            return list(range(1, document.pages + 1)) if is_open else []
        return [page for page in allowed.pages("read", document.pages) if allowed.allows(action, page)]

    def _fetch(self, wanted: Mapping[Document, Iterable[int]], rights: Rights) -> list[tuple[Document, Page]]:
        return self._vault.pages.fetch(wanted, rights)
