"""The policy and legal holds."""

from collections.abc import Sequence

from pincite.domain.audit import Hold
from pincite.domain.rights import Explanation, PolicyChange, PolicyReport, Release, Viewer
from pincite.gate.library.holds import Holds
from pincite.gate.oversight.administration import Administrator
from pincite.service.session import Session


def check_policy(session: Session) -> PolicyReport:
    with session.task("policy check") as task:
        return Administrator(task).check()


def explain(
    session: Session, user: str, action: str, document: str | None = None, page: int | None = None
) -> Explanation:
    with session.task("policy explain") as task:
        return Administrator(task).explain(user, action, document, page)


def viewers(session: Session, document: str) -> tuple[str, list[Viewer]]:
    """The document's full name, and who can see it."""
    with session.task("policy who") as task:
        return Administrator(task).viewers(document)


def grant(session: Session, fields: Sequence[str]) -> PolicyChange | None:
    """Add a policy line, given as its fields. A short name is resolved. None if the policy has it already."""
    with session.task("policy grant") as task:
        return Administrator(task).grant(fields)


def revoke(session: Session, fields: Sequence[str]) -> PolicyChange:
    with session.task("policy revoke") as task:
        return Administrator(task).revoke(fields)


def release_copies(session: Session, patterns: Sequence[str]) -> Release:
    """Lift from these documents the denies that follow their content from another name."""
    with session.task("policy release") as task:
        return Administrator(task).release(patterns)


def recover_policy(session: Session) -> PolicyChange | None:
    """For the data folder's owner, when the policy is empty, missing or without them. None if nothing was amiss."""
    with session.task("policy recover") as task:
        return Administrator(task).recover()


def holds(session: Session) -> list[Hold]:
    with session.task("hold list") as task:
        return Holds(task).current()


def place_hold(session: Session, patterns: Sequence[str], reason: str) -> list[str]:
    with session.task("hold place") as task:
        return Holds(task).place(patterns, reason)


def lift_hold(session: Session, patterns: Sequence[str]) -> list[str]:
    with session.task("hold lift") as task:
        return Holds(task).lift(patterns)
