"""A contract as amended, two drafts compared, a chronology and key dates."""

from collections.abc import Sequence
from datetime import date
from typing import TYPE_CHECKING

from pincite.domain.errors import NotFoundError
from pincite.domain.library import Denial
from pincite.domain.matter import AmendedContract, Comparison, KeyDates, Ruling, Suggestion, Timeline
from pincite.gate.task import Task
from pincite.service.session import Session

if TYPE_CHECKING:
    from pincite.matter.files import Files


def _files(task: Task) -> "Files":
    from pincite.matter.files import Files

    files = Files(task)
    if task.scope and not files.documents:
        raise NotFoundError(f"No document matches {', '.join(task.scope)}. `pincite list` shows the names.")
    return files


def amendments(session: Session, document: str, as_of: date | None = None) -> AmendedContract | Denial:
    """Given an amendment, this is about the agreement that it amends."""
    from pincite.matter import reports

    with session.task("amendments") as task:
        contract = reports.amendments(_files(task), document, as_of)
        task.end("denied" if isinstance(contract, Denial) else "done")
        return contract


def decide_change(
    session: Session, document: str, change: str, ruling: Ruling, *, clause: str = "", text: str | None = None
) -> AmendedContract | Denial:
    """Accept, reject or correct the change with this id. A correction gives the whole `text` of a `clause`.

    The clause is the change's own unless one is given, and an empty text deletes it.
    """
    from pincite.matter import reports

    with session.task("amendment decision") as task:
        contract = reports.decide_change(_files(task), document, change, ruling, clause, text)
        task.end("denied" if isinstance(contract, Denial) else "done")
        return contract


def suggest_changes(session: Session, document: str, change: str = "") -> list[Suggestion]:
    """Have the chat model read the change with this id, or each that has no reading. Nothing is applied."""
    from pincite.review.suggestions import suggestions

    with session.task("amendment suggestions") as task:
        files = _files(task)
        return list(suggestions(task, files, files.agreement_of(files.find(document)), change, session.resources()))


def compare(session: Session, old: str, new: str) -> Comparison | Denial:
    """Both must be open in full, or a closed page would pass for a deleted one."""
    from pincite.matter import reports

    with session.task("compare") as task:
        comparison = reports.compare(_files(task), old, new)
        task.end("denied" if isinstance(comparison, Denial) else "done")
        return comparison


def word_original(session: Session, document: str) -> bytes | None:
    """The Word file as it was added, to mark up. None if it is no such file, or if any of it is closed to this user."""
    from pincite.gate.tools.originals import word_original

    with session.task("original") as task:
        return word_original(task, document)


def timeline(session: Session, scope: Sequence[str] = (), *, about: str = "") -> Timeline:
    from pincite.matter import reports

    with session.task("timeline", scope, about) as task:
        with task.scanning():
            found = reports.timeline(_files(task), about)
        return task.shown("timeline", found)


def key_dates(session: Session, scope: Sequence[str] = ()) -> KeyDates:
    """Of each contract as amended, also by amendments outside the scope. Of several drafts, only the latest counts."""
    from pincite.inference.trained import provenance
    from pincite.matter import reports
    from pincite.matter.wording import MODEL

    with session.task("dates", scope) as task:
        with task.scanning():
            found = reports.key_dates(_files(task), session.workspace.settings.firm.country)
        shown = task.shown("dates", found)
        task.end("done", {"trained": {MODEL: provenance(MODEL).sha256}})
        return shown
