"""Changes to policy.csv. Each is recorded before it takes effect, and leaves every other line as it was."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from hashlib import sha256
from pathlib import Path

from msgspec.structs import replace

from pincite.domain.errors import NotFoundError, PolicyError, UsageError
from pincite.domain.rights import PolicyChange
from pincite.domain.system import Account
from pincite.policy.parsing import PolicyText, separator_of
from pincite.policy.policy import Policy, Version
from pincite.policy.rules import ADMIN, Statement, line_of, statement_of
from pincite.system.files import file_lock, write_atomically

Recorder = Callable[[PolicyChange], None]
"""Writes a change to the trace. If it raises, the change is not made."""


def grant(
    policy: Policy, fields: Sequence[str], record: Recorder, *, keep_admin: Account | None = None
) -> PolicyChange | None:
    """Add ("p", WHO, DOCUMENTS, ACTION, EFFECT) or ("g", MEMBER, ROLE). Returns None if the policy has it already."""
    statement = _statement(policy, fields)
    with _locked(policy):
        old = policy.current()
        if any(each.meaning == statement.meaning for each in old.statements):
            return None
        return _commit(policy, old, _with_line(old, statement), record, keep_admin)


def _with_line(version: Version, statement: Statement) -> PolicyText:
    text = PolicyText.decode(version.data)
    lines = list(text.lines)
    ending = "\r\n" if lines and lines[0].endswith("\r\n") else "\n"
    if lines and not lines[-1].endswith(("\r", "\n")):
        lines[-1] += ending
    separator = separator_of(lines[(version.statements[-1].line or 1) - 1]) if version.statements else ","
    lines.append(line_of(statement.fields, ", " if separator == "," else separator) + ending)
    return replace(text, lines=tuple(lines))


def revoke(
    policy: Policy, fields: Sequence[str], record: Recorder, *, keep_admin: Account | None = None
) -> PolicyChange:
    """Remove every line that means the same as `fields`."""
    statement = _statement(policy, fields)
    with _locked(policy):
        old = policy.current()
        doomed = {each.line for each in old.statements if each.meaning == statement.meaning}
        if not doomed:
            raise NotFoundError(
                f"The policy has no line '{statement}'. 'pincite policy explain' names the line that grants a right; "
                "to take back part of a wider rule, add a deny."
            )
        text = PolicyText.decode(old.data)
        kept = tuple(line for number, line in enumerate(text.lines, 1) if number not in doomed)
        return _commit(policy, old, replace(text, lines=kept), record, keep_admin)


def recover(policy: Policy, owner: Account, record: Recorder) -> PolicyChange | None:
    """Put the last recorded policy in the place of an empty or missing one, and make `owner` an administrator.

    A policy that does not parse is left alone: its faulty line may be a deny that the last one lacks.
    """
    with _locked(policy):
        old = policy.current() if policy.path.exists() else policy.parse(b"")
        new = old if old.statements else policy.parse(_last_recorded(policy) or b"")
        if not new.rights(owner).allows("admin"):
            new = policy.parse(_with_line(new, _statement(policy, ["g", f"user:{owner.name}", ADMIN])).encode())
        if not (verdict := new.rights(owner).explain("admin", None)).allowed:
            raise PolicyError(f"{owner.name} cannot be made an administrator. {verdict.reason} Edit {policy.path}.")
        if new is old:
            return None
        change = _difference(old.sha256, old.statements, new)
        record(change)
        write_atomically(policy.path, new.data)
        write_atomically(_recorded_path(policy), new.data)
        return change


def has_line(policy: Policy, fields: Sequence[str]) -> bool:
    try:
        meaning = _statement(policy, fields).meaning
    except UsageError:
        return False
    return any(each.meaning == meaning for each in policy.current().statements)


def record_outside_edit(policy: Policy, record: Recorder) -> PolicyChange | None:
    """Record, once, how the policy differs from the one last recorded. Cheap when it does not."""
    if _last_recorded(policy) == policy.current().data:
        return None
    with _locked(policy):
        return _catch_up(policy, policy.current(), record)


def _statement(policy: Policy, fields: Sequence[str]) -> Statement:
    try:
        return statement_of([field.strip() for field in fields] or [""], None, policy.classes)
    except ValueError as error:
        raise UsageError(f"That is not a valid policy line: {error}.") from None


@contextmanager
def _locked(policy: Policy) -> Iterator[None]:
    try:
        with file_lock(policy.lock_path):
            yield
    except OSError as error:
        raise PolicyError(f"Cannot write beside {policy.path}: {error.strerror}.") from error


def _recorded_path(policy: Policy) -> Path:
    return policy.path.with_name(".policy.recorded")


def _last_recorded(policy: Policy) -> bytes | None:
    try:
        return _recorded_path(policy).read_bytes()
    except OSError:
        return None


def _catch_up(policy: Policy, current: Version, record: Recorder) -> PolicyChange | None:
    before = _last_recorded(policy)
    if before == current.data:
        return None
    try:
        statements = PolicyText.decode(before or b"").statements()
    except PolicyError:
        statements = []
    change = _difference("" if before is None else sha256(before).hexdigest(), statements, current)
    record(change)
    write_atomically(_recorded_path(policy), current.data)
    return change


def _difference(before_sha256: str, before: Sequence[Statement], after: Version) -> PolicyChange:
    old, new = ({each.meaning: str(each) for each in side} for side in (before, after.statements))
    added = tuple(line for meaning, line in new.items() if meaning not in old)
    removed = tuple(line for meaning, line in old.items() if meaning not in new)
    return PolicyChange(before_sha256, after.sha256, added, removed)


def _commit(policy: Policy, old: Version, text: PolicyText, record: Recorder, keep: Account | None) -> PolicyChange:
    new = policy.parse(text.encode())
    if keep and old.rights(keep).allows("admin") and not new.rights(keep).allows("admin"):
        raise UsageError(f"That would take 'admin' from {keep.name}. Have another administrator make the change.")
    _catch_up(policy, old, record)
    change = _difference(old.sha256, old.statements, new)
    record(change)
    write_atomically(policy.path, new.data)
    write_atomically(_recorded_path(policy), new.data)
    return change
