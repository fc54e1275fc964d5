"""What people decided about the changes that amendments make. Each is kept as a decided cell of its agreement's row."""

from collections.abc import Mapping
from datetime import UTC, datetime

from pincite.domain.errors import DeniedError
from pincite.domain.library import Document
from pincite.domain.matter import ChangeDecision, Ruling
from pincite.domain.reviews import Action, Decision, ReviewCell
from pincite.gate.access import Access
from pincite.gate.task import Task

_ACTIONS: dict[Ruling, Action] = {"accepted": "confirmed", "corrected": "corrected", "rejected": "flagged"}
_RULINGS = {action: ruling for ruling, action in _ACTIONS.items()}


def decisions_on(task: Task, agreement: Document, changes: Mapping[str, str]) -> dict[str, ChangeDecision]:
    """The latest on each change. `changes` gives the amendment that makes each, by its id.

    A correction may repeat any words of either document, so only those who see both whole are shown it.
    """
    access = Access.of(task)
    stored = access.vault.library.catalogue.reviews.decisions(agreement.name) if changes else {}
    found = {}
    for change, amendment in changes.items():
        cells = [cell for basis, cell in stored.get(_key(change), []) if basis.startswith(agreement.sha256)]
        if cells and (made := cells[-1].decision):
            is_open = _sees_whole(access, agreement.name, amendment)
            clause, text = (cells[-1].column, cells[-1].value) if is_open else ("", None)
            found[change] = ChangeDecision(_RULINGS[made.action], made.user, made.time, clause, text)
            if text:
                pages: dict[str, list[int]] = {agreement.name: [], amendment: []}
                access.release("amendments", access.rights(), pages, {"correction": text})
    return found


def decide_on(
    task: Task, agreement: Document, amendment: str, change: str, ruling: Ruling, clause: str, text: str | None
) -> None:
    """It changes what everyone reads as the contract, so it needs the right to add it."""
    access = Access.of(task)
    access.require("add", agreement.name, reason="A change cannot be decided")
    if not _sees_whole(access, agreement.name, amendment):
        raise DeniedError("To decide on a change you must be allowed to read both documents in full.")
    decision = Decision(_ACTIONS[ruling], access.user.name, datetime.now(UTC))
    cell = ReviewCell(agreement.name, clause, "found", value=text, decision=decision)
    sources = list(dict.fromkeys([amendment, agreement.name]))
    details = {"tool": "amendments", "action": ruling, "change": change}
    access.record("change", details, pages=dict.fromkeys(sources, ()), text={"clause": clause, "text": text})
    access.vault.library.catalogue.reviews.save({_key(change): cell}, agreement.sha256, sources)


def _sees_whole(access: Access, *names: str) -> bool:
    rights = (access.rights().on(name) for name in names)
    return all(allowed.allows_everywhere("read") and not allowed.hidden_classes() for allowed in rights)


def _key(change: str) -> str:
    return f"change: {change}"
