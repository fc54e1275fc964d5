"""Adding, removing and correcting documents."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace

from pincite.domain.documents import Card
from pincite.domain.errors import CancelledError, NotFoundError
from pincite.domain.library import AddReport, Progress
from pincite.gate.library.curation import Curator
from pincite.service.session import Session, ignore

if TYPE_CHECKING:
    from pincite.ingest.discovery import AddOrder
    from pincite.ingest.handover import Files


def add(
    session: Session,
    paths: Sequence[Path],
    *,
    collection: str | None = None,
    text_only: bool = False,
    password: str | None = None,
    force_ocr: bool = False,
    reread: bool = False,
    purged_too: bool = False,
    scheduler: str | None = None,
    on_progress: Callable[[Progress], None] = ignore,
    on_wait: Callable[[], None] = ignore,
) -> AddReport:
    """To stop early, raise `CancelledError` from `on_progress`. What is stored by then stays."""
    from pincite.ingest.discovery import AddOrder, survey
    from pincite.ingest.handover import OwnFiles

    order = AddOrder([survey(path) for path in paths], collection, text_only, password, force_ocr, reread, scheduler)
    return add_ordered(session, order, purged_too, lambda _: OwnFiles(), on_progress, on_wait)


def add_ordered(
    session: Session,
    order: "AddOrder",
    purged_too: bool,
    files: Callable[[Path], "Files"],
    on_progress: Callable[[Progress], None],
    on_wait: Callable[[], None],
    command: str = "add",
) -> AddReport:
    """`files` is given a folder for its copies."""
    from pincite.ingest.adding import Adding
    from pincite.ingest.spreading import on_cluster

    settings = session.workspace.settings.cluster
    with session.task(command) as task, (curator := Curator(task, purged_too=purged_too)).changing(on_wait):
        keeps_vectors = curator.keeps_vectors()  # Asked first: this run may replace every document that has some.
        with curator.scratch() as scratch, on_cluster(order.scheduler, settings, curator) as (make_pool, refusals):
            adding = Adding(
                curator, files(scratch), scratch, on_progress, force_ocr=order.force_ocr, make_pool=make_pool
            )
            report = adding.run(order.listings, order.collection, order.password, reread=order.reread)
        report = replace(report, notices=(*report.notices, *refusals, *curator.notices(adding.names)))
        if order.text_only or not adding.names or not keeps_vectors:
            return report
        if (embedder := session.workspace.embedder()) is None:
            advice = "No embedder: search goes by keywords. Run `pincite models fetch`, then add again."
            return replace(report, notices=(*report.notices, advice))
        for progress in curator.embed(embedder, adding.names):
            on_progress(progress)
        return report


def remove(
    session: Session,
    patterns: Sequence[str],
    *,
    confirm: Callable[[list[str]], bool],
    on_wait: Callable[[], None] = ignore,
    should_stop: Callable[[], bool] = bool,
    purge: bool = False,
    on_notice: Callable[[str], None] = ignore,
) -> list[str]:
    """Remove the documents, folders or globs named, if `confirm` agrees. `purge` also erases their text.

    `on_notice` is told of the copies under other names that a purge has left.
    """
    with session.task("remove") as task:
        curator = Curator(task)
        matches = {pattern: curator.resolve(pattern, removed_too=purge) for pattern in patterns}
        if unknown := [pattern for pattern, names in matches.items() if not names]:
            raise NotFoundError(f"There is no document named {unknown[0]}. `pincite list` shows the names.")
        names = sorted({name for names in matches.values() for name in names})
        if not confirm(names):
            task.end("cancelled")
            return []
        with curator.changing(on_wait):
            if should_stop():  # The wait may have been long.
                raise CancelledError("Stopped. Nothing was removed.")
            if purge:
                for notice in curator.purge(names):
                    on_notice(notice)
            else:
                curator.remove(names)
                curator.tidy()
        return names


def correct_card(session: Session, document: str, card: Card) -> None:
    with session.task("correct card") as task:
        Curator(task).correct_card(document, card)


def collections(session: Session) -> dict[str, Path]:
    """The folder of each collection that the user may add to."""
    with session.task("collections") as task:
        return Curator(task).collections()
