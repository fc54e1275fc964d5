"""Questions about the policy, for administrators and auditors, and changes to it, for administrators."""

from collections.abc import Sequence

from msgspec import to_builtins
from msgspec.structs import replace

from pincite.domain.errors import NotFoundError
from pincite.domain.rights import Explanation, PolicyChange, PolicyReport, Viewer
from pincite.gate.access import Access
from pincite.gate.task import Task
from pincite.policy import editing, review
from pincite.policy.policy import Rights, Version
from pincite.policy.targets import fold


class Administrator:
    def __init__(self, task: Task) -> None:
        self._access = Access.of(task)
        self._vault = self._access.vault

    def check(self) -> PolicyReport:
        rights, version = self._look("policy check")
        documents = self._vault.library.catalogue.documents()
        walled = [name for name in documents if not _may_know(rights, name)]
        found = review.check(version, {name: document.pages for name, document in documents.items()})
        # A warning with a line repeats only what that line says. The others may name any document.
        warnings = tuple(w for w in found if w.line or not any(name in w.message for name in walled))
        return PolicyReport(len(version.statements), version.sha256, warnings)

    def explain(self, user: str, action: str, document: str | None, page: int | None) -> Explanation:
        """The document need not exist yet."""
        rights, version = self._look("policy explain", user=user, action=action, document=document, page=page)
        name = document and (self._full_name(document, rights) or document)
        account = review.account_for(user)
        explanation = version.rights(account).explain(action, name, page)
        if not account.groups and fold(user) not in review.names_in(version):
            doubt = f"'{user}' is no account here and no name in the policy."
            return replace(explanation, reason=f"{explanation.reason} {doubt}")
        return explanation

    def viewers(self, document: str) -> tuple[str, list[Viewer]]:
        rights, version = self._look("policy who", document=document)
        if not (name := self._full_name(document, rights)):
            raise NotFoundError(f"There is no document named {document}. `pincite list` shows the names.")
        return name, review.who_can_see(version, name)

    def grant(self, fields: Sequence[str]) -> PolicyChange | None:
        self._access.require("admin", reason="The policy cannot be changed")
        recorder = self._recorder("policy grant")
        return editing.grant(self._vault.policy, fields, recorder, keep_admin=self._access.caller)

    def revoke(self, fields: Sequence[str]) -> PolicyChange:
        self._access.require("admin", reason="The policy cannot be changed")
        recorder = self._recorder("policy revoke")
        return editing.revoke(self._vault.policy, fields, recorder, keep_admin=self._access.caller)

    def _look(self, tool: str, **request: object) -> tuple[Rights, Version]:
        rights = self._access.overseeing(tool, request)
        self._access.release(tool, rights, {})
        return rights, self._vault.policy_in_force(self._access.caller)

    def _recorder(self, tool: str) -> editing.Recorder:
        return lambda change: self._access.record("policy", {"tool": tool, **to_builtins(change)})

    def _full_name(self, name: str, rights: Rights) -> str | None:
        known = [each for each in self._vault.library.catalogue.documents() if f"/{each}".endswith(f"/{name}")]
        known = [each for each in known if _may_know(rights, each)]
        return name if name in known else known[0] if len(known) == 1 else None


def _may_know(rights: Rights, name: str) -> bool:
    return bool(rights.on(name).actions)
