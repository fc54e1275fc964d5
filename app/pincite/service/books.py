"""The firm's own books: the rows behind an answer, reconciliations and tie-outs."""

from collections.abc import Callable, Sequence
from typing import get_args

from msgspec import to_builtins
from msgspec.structs import replace

from pincite.domain.answers import Citation, Request
from pincite.domain.books import Mark, MarkAction, MatchKey, Reconciliation, TiedFigure, TieOut
from pincite.domain.errors import DeniedError, UsageError
from pincite.domain.ledgers import LedgerQuery, LedgerRows
from pincite.domain.library import Denial
from pincite.domain.rights import REDACTED
from pincite.gate.tools import in_scope
from pincite.service.session import Session, ignore

_PROPOSED = MatchKey()


def ledger_rows(
    session: Session, query: LedgerQuery, group: Sequence[str] = (), limit: int | None = None
) -> LedgerRows:
    """`query` is an answer's. `group` has the labels of one row of its table."""
    from pincite.gate.tools.ledger import Ledgers

    if limit is not None and limit < 0:
        raise UsageError("The limit cannot be negative.")
    with session.task("ledger rows") as task:
        rows = Ledgers(task).rows(query, group, limit)
        if isinstance(rows, Denial):
            raise DeniedError(str(rows))
        return rows


def reconcile(session: Session, left: str, right: str, key: MatchKey = _PROPOSED) -> Reconciliation:
    """Each side is a document, DOCUMENT#SHEET, a folder or a glob. What `key` leaves open is proposed."""
    from pincite.books.reconcile.job import Reconciling

    with session.task("reconcile", question=f"{left} against {right}") as task:
        result = Reconciling(task, left, right, key).result()
        text = {"key": str(result.key), "subtotals": to_builtins(result.subtotals)}
        task.record("reconcile", {"digest": result.digest}, text=text)
        return result


def mark_reconciliation(
    session: Session, left: str, right: str, mark: Mark, key: MatchKey = _PROPOSED
) -> Reconciliation:
    """Match, unmatch, annotate or sign. It is kept, and the reconciliation is given as it then stands."""
    from pincite.books.reconcile.job import Reconciling

    if mark.action not in get_args(MarkAction):
        raise UsageError(f"{mark.action} is no action. They are: {', '.join(get_args(MarkAction))}.")
    with session.task(f"reconcile {mark.action}", question=f"{left} against {right}") as task:
        return Reconciling(task, left, right, key).mark(mark)


def tie_out(
    session: Session,
    document: str,
    *,
    scope: Sequence[str] = (),
    on_progress: Callable[[int, int], None] = ignore,
    should_stop: Callable[[], bool] = bool,
) -> TieOut:
    """`scope` limits the sources. A stop raises `CancelledError`, since some of the figures would pass for all."""
    from pincite.answering.limits import Run
    from pincite.readers.provenance import with_provenance
    from pincite.tieout.tying import Tying

    with session.task("tieout", question=document) as task:
        resources = session.resources()
        run = Run(task, Request(document), resources, ignore, should_stop, resources.settings.deep)
        tools, name = run.tools, run.tools.full_name(document)
        library, pages = {one.name: one for one in tools.documents()}, tools.read(name)
        if isinstance(pages, Denial):
            raise DeniedError(str(pages))
        sources = [one for one in library.values() if in_scope(one.name, scope)]
        if scope and not sources:
            raise UsageError(f"No document matches {', '.join(scope)}. `pincite list` shows the names.")
        tying, figures = Tying(run, library[name], pages, sources), list[TiedFigure]()

        def shown(citation: Citation) -> Citation:
            return citation if tools.may_quote(citation.document, citation.page) else replace(citation, quote=None)

        on_progress(0, len(tying.claims))
        for figure in tying.figures():
            (at, *citations), caveats = with_provenance(
                [figure.at, *figure.citations], library, tools.read, tools.may_quote
            )
            at, note = shown(at), " ".join(filter(None, [figure.note, *dict.fromkeys(caveats)]))
            figures.append(
                replace(figure, text=at.quote or "", at=at, citations=tuple(map(shown, citations)), note=note)
            )
            on_progress(len(figures), len(tying.claims))
        notes = ["Pages of it that you may not read are not checked."] * (len(pages) < library[name].pages)
        notes += ["Text that the policy hides from you is not checked."] * any(REDACTED in page.text for page in pages)
        task.record("tieout", {"figures": len(figures)}, text={"figures": to_builtins(figures)})
        return TieOut(name, tuple(figures), tuple(notes), task.id)
