"""Questions about the policy, for administrators and auditors, and changes to it, for administrators."""

from collections.abc import Sequence, Set

from msgspec.structs import replace

from pincite.domain.errors import DeniedError, NotFoundError, UsageError
from pincite.domain.rights import Explanation, PolicyChange, PolicyReport, PolicyWarning, Release, RightsChange, Viewer
from pincite.gate.access import Access
from pincite.gate.library.notices import closed_as_a_copy
from pincite.gate.scopes import in_scope
from pincite.gate.task import Task
from pincite.gate.vault import Standing
from pincite.policy import editing, review
from pincite.policy.effects import effects
from pincite.policy.naming import matches_any, resolved
from pincite.policy.policy import Rights, Version
from pincite.policy.rules import Rule
from pincite.policy.targets import fold
from pincite.system import host


class Administrator:
    def __init__(self, task: Task) -> None:
        self._access = Access.of(task)
        self._vault = self._access.vault

    def check(self) -> PolicyReport:
        rights, version = self._look("policy check")
        documents = self._vault.library.catalogue.documents()
        known = {name for name in documents if _may_know(rights, name)}
        walled = documents.keys() - known
        found = review.check(version, {name: document.pages for name, document in documents.items()}, known)
        # A warning with a line repeats only what that line says. The others may name any document.
        warnings = [w for w in found if w.line or not any(name in w.message for name in walled)]
        warnings += [
            PolicyWarning(denies[0].rule.line, f"This also closes {name}: {closed_as_a_copy(name, denies, rights)}")
            for name, denies in version.followed.items()
            if name in known
        ]
        if unknown := len(version.followed.keys() & walled):
            message = f"Documents that are closed as copies, and that you may not know of: {unknown:,}."
            warnings.append(PolicyWarning(None, message))
        return PolicyReport(len(version.statements), version.sha256, tuple(warnings))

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
        before, fields = self._access.standing(), self._resolved(fields)
        recorder = self._recorder("policy grant")
        change = editing.grant(self._vault.policy, fields, recorder, keep_admin=self._access.caller)
        if change is None:
            return None
        notices = []
        if _is_rule(fields) and not matches_any(fields[2], fields[4].strip().lower(), self._known_names(before)):
            notices.append(f"'{fields[2]}' matches no document today. It will bind those that are added later.")
        return self._with_effects(change, before, notices)

    def revoke(self, fields: Sequence[str]) -> PolicyChange:
        self._access.require("admin", reason="The policy cannot be changed")
        before = self._access.standing()
        if not editing.has_line(self._vault.policy, fields):
            # A deny that binds the caller hides its document, and what it names is in the policy for them to read.
            named = {each.target.glob for each in before.policy.statements if isinstance(each, Rule)}
            fields = self._resolved(fields, {name for name in before.holdings.documents if fold(name) in named})
        recorder = self._recorder("policy revoke")
        change = editing.revoke(self._vault.policy, fields, recorder, keep_admin=self._access.caller)
        return self._with_effects(change, before)

    def release(self, patterns: Sequence[str]) -> Release:
        """Let copies stand under the rules for their own names. A deny that is added later follows them again."""
        access = self._access
        access.require("admin", reason="A copy cannot be released")
        if not patterns:
            raise UsageError("Name a document, a folder or a glob.")
        before, rights = access.standing(), access.rights()
        closed = {name: denies for name, denies in before.in_force.followed.items() if rights.allows("admin", name)}
        for pattern in patterns:
            if not any(in_scope(name, [pattern]) for name in closed):
                raise NotFoundError(
                    f"No document named {pattern} is closed as a copy. `pincite policy check` lists them."
                )
        chosen = {name: denies for name, denies in closed.items() if in_scope(name, patterns)}
        lines = sorted({str(deny.rule) for denies in chosen.values() for deny in denies})
        access.record("change", {"tool": "policy release", "removed": lines}, pages=dict.fromkeys(chosen, ()))
        documents = before.holdings.documents
        self._vault.library.catalogue.release(
            (name, documents[name].sha256, deny.key) for name, denies in chosen.items() for deny in denies
        )
        return Release(tuple(chosen), self._effects(before, access.standing()))

    def recover(self) -> PolicyChange | None:
        """The owner can edit the file anyway. This way the trace says who did, and the last policy is not lost."""
        access = self._access
        is_owner = access.caller.name == host.current_account().name and not access.acting_as
        facts = {"tool": "policy recover", "decision": "allow" if is_owner else "deny", "policy": ""}
        access.append("decision", facts)
        if not is_owner:
            raise DeniedError("Only the account that owns the data folder can recover the policy.")
        return editing.recover(self._vault.policy, access.caller, self._recorder("policy recover"))

    def _known_names(self, standing: Standing) -> set[str]:
        rights = standing.in_force.rights(self._access.user)
        failed = (failure.document for failure in self._vault.library.catalogue.failures())
        known = (name for name in (*standing.holdings.documents, *failed) if _may_know(rights, name))
        return {each for name in known for each in self._vault.names_of(name, rights)}

    def _resolved(self, fields: Sequence[str], also_known: Set[str] = frozenset()) -> Sequence[str]:
        if not _is_rule(fields):
            return fields
        kind, who, target, action, effect = fields
        known = self._known_names(self._access.standing()) | also_known
        return kind, who, resolved(target, effect.strip().lower(), known), action, effect

    def _with_effects(self, change: PolicyChange, before: Standing, notices: Sequence[str] = ()) -> PolicyChange:
        after = self._access.standing()
        rights = after.in_force.rights(self._access.user)
        new = [name for name in after.in_force.followed if name not in before.in_force.followed]
        if copies := [name for name in new if _may_know(rights, name)]:
            more = f" and {len(copies) - 1:,} more" * (len(copies) > 1)
            notices = [*notices, f"A deny follows the same content to {copies[0]}{more}. See `pincite policy check`."]
        return replace(change, effects=self._effects(before, after), notices=tuple(notices))

    def _effects(self, before: Standing, after: Standing) -> tuple[RightsChange, ...]:
        """Only documents that the caller may know of are counted."""
        mine = [standing.in_force.rights(self._access.user) for standing in (before, after)]
        documents = after.holdings.documents.items()
        known = {name: d.pages for name, d in documents if any(_may_know(rights, name) for rights in mine)}
        return tuple(effects(before.in_force, after.in_force, known))

    def _look(self, tool: str, **request: object) -> tuple[Rights, Version]:
        self._access.overseeing(tool, request)
        version = self._access.standing().in_force
        rights = version.rights(self._access.user)
        self._access.release(tool, rights, {})
        return rights, version

    def _recorder(self, tool: str) -> editing.Recorder:
        return lambda change: self._access.record("policy", {"tool": tool, **change.facts()})

    def _full_name(self, name: str, rights: Rights) -> str | None:
        documents = self._vault.library.catalogue.documents()
        known = [
            d for d in documents if any(f"/{each}".endswith(f"/{name}") for each in self._vault.names_of(d, rights))
        ]
        known = [each for each in known if _may_know(rights, each)]
        return name if name in known else known[0] if len(known) == 1 else None


def _may_know(rights: Rights, name: str) -> bool:
    return bool(rights.on(name).actions)


def _is_rule(fields: Sequence[str]) -> bool:
    return len(fields) == 5 and fields[0].strip().lower() == "p"
