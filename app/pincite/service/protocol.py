"""What a front end may call, whether the work is done in its own process or by the service.

Each call is described where it is implemented: `api.Pincite` names the module.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

from msgspec import Struct

if TYPE_CHECKING:
    from pincite.domain.answers import Answer, Event, Request
    from pincite.domain.audit import Hold, TraceQuery, Verification
    from pincite.domain.books import MatchKey, Reconciliation, TieOut
    from pincite.domain.care import AcceptedLoss, Backup, Diagnosis, Restored
    from pincite.domain.documents import Box, Card, Page
    from pincite.domain.history import Recheck, RunSummary, ShownRecord
    from pincite.domain.ledgers import LedgerQuery, LedgerRows
    from pincite.domain.library import AddReport, Denial, Document, Failure, Hit, Location, Match, Overview, Progress
    from pincite.domain.matter import AmendedContract, Comparison, KeyDates, Timeline
    from pincite.domain.reviews import Action, Column, ReviewCell, ReviewProgress
    from pincite.domain.rights import Explanation, PolicyChange, PolicyReport, Release, Viewer
    from pincite.evaluation.cases import Case
    from pincite.evaluation.scoring import Scored
    from pincite.review.term_report import TermReport


class Site(Struct, frozen=True):
    """What a user should know of the installation before asking. It holds nothing from a document."""

    notices: list[str]
    model_server: str
    """The llama.cpp server that answers in place of the built-in model, if there is one."""


class Client(Protocol):
    is_remote: bool
    """Whether the work is done by the service, in another process."""

    @property
    def site(self) -> Site: ...

    def add(
        self,
        paths: Sequence[Path],
        *,
        collection: str | None = None,
        text_only: bool = False,
        password: str | None = None,
        force_ocr: bool = False,
        reread: bool = False,
        purged_too: bool = False,
        scheduler: str | None = None,
        on_progress: Callable[[Progress], None] = ...,
        on_wait: Callable[[], None] = ...,
    ) -> AddReport: ...

    def remove(
        self,
        patterns: Sequence[str],
        *,
        confirm: Callable[[list[str]], bool],
        on_wait: Callable[[], None] = ...,
        should_stop: Callable[[], bool] = ...,
        purge: bool = False,
        on_notice: Callable[[str], None] = ...,
    ) -> list[str]: ...

    def correct_card(self, document: str, card: Card) -> None: ...

    def collections(self) -> dict[str, Path]: ...

    def documents(self, scope: Sequence[str] = ()) -> list[Document]: ...

    def unreadable_files(self, scope: Sequence[str] = ()) -> list[Failure]: ...

    def search(
        self, query: str, *, scope: Sequence[str] = (), limit: int = 10, seen: Sequence[tuple[str, int]] = ()
    ) -> list[Hit]: ...

    def open(self, document: str) -> Overview | Denial: ...

    def navigate(self, document: str, target: str, position: int = 0) -> Location | Denial: ...

    def read(
        self, document: str, page: int | None = None, *, section: str | None = None
    ) -> tuple[str, list[Page]] | Denial: ...

    def grep(
        self,
        pattern: str,
        document: str | None = None,
        *,
        scope: Sequence[str] = (),
        regex: bool | None = None,
        context: int = 80,
    ) -> list[Match] | Denial: ...

    def page_image(
        self, document: str, page: int, highlight: Sequence[Box] = (), quote: str | None = None
    ) -> bytes | Denial: ...

    def ask(
        self, request: Request, *, on_event: Callable[[Event], None] = ..., should_stop: Callable[[], bool] = ...
    ) -> Answer: ...

    def evaluate(
        self,
        cases: Sequence[Case],
        lanes: Sequence[str],
        results: Path | None = None,
        should_stop: Callable[[], bool] = ...,
    ) -> Iterator[Scored]: ...

    def whole_question(self, text: str, previous: str) -> str: ...

    def mark_wrong(self, run: str, right_answer: str | None) -> str: ...

    def history(self, limit: int = 50) -> list[Answer]: ...

    def authorise_export(self, answer: Answer, destination: str) -> None: ...

    def review(
        self,
        columns: Sequence[Column],
        *,
        scope: Sequence[str] = (),
        on_progress: Callable[[ReviewProgress], None] = ...,
        should_stop: Callable[[], bool] = ...,
        saved_only: bool = False,
    ) -> list[ReviewCell]: ...

    def decide(
        self,
        column: Column,
        document: str,
        action: Action,
        *,
        value: str | None = None,
        comment: str = "",
        scope: Sequence[str] = (),
    ) -> ReviewCell: ...

    def authorise_review_export(self, documents: Sequence[str], destination: str) -> None: ...

    def term_report(
        self, terms: Sequence[str], *, scope: Sequence[str] = (), should_stop: Callable[[], bool] = ...
    ) -> TermReport: ...

    def amendments(self, document: str, as_of: date | None = None) -> AmendedContract | Denial: ...

    def compare(self, old: str, new: str) -> Comparison | Denial: ...

    def timeline(self, scope: Sequence[str] = (), *, about: str = "") -> Timeline: ...

    def key_dates(self, scope: Sequence[str] = ()) -> KeyDates: ...

    def ledger_rows(self, query: LedgerQuery, group: Sequence[str] = (), limit: int | None = None) -> LedgerRows: ...

    def reconcile(self, left: str, right: str, key: MatchKey = ...) -> Reconciliation: ...

    def tie_out(
        self,
        document: str,
        *,
        scope: Sequence[str] = (),
        on_progress: Callable[[int, int], None] = ...,
        should_stop: Callable[[], bool] = ...,
    ) -> TieOut: ...

    def runs(self, limit: int = 20) -> list[RunSummary]: ...

    def records(self, run: str) -> list[ShownRecord]: ...

    def search_trace(self, query: TraceQuery) -> list[ShownRecord]: ...

    def verify_trace(self, checkpoints: Sequence[bytes] = (), public_key: bytes | None = None) -> Verification: ...

    def export_trace(self, path: Path, query: TraceQuery | None = None) -> Verification: ...

    def checkpoint(self) -> bytes: ...

    def public_key(self) -> bytes: ...

    def recheck(self, run: str) -> Recheck: ...

    def check_policy(self) -> PolicyReport: ...

    def explain(self, user: str, action: str, document: str | None = None, page: int | None = None) -> Explanation: ...

    def viewers(self, document: str) -> tuple[str, list[Viewer]]: ...

    def grant(self, fields: Sequence[str]) -> PolicyChange | None: ...

    def revoke(self, fields: Sequence[str]) -> PolicyChange: ...

    def release_copies(self, patterns: Sequence[str]) -> Release: ...

    def recover_policy(self) -> PolicyChange | None: ...

    def holds(self) -> list[Hold]: ...

    def place_hold(self, patterns: Sequence[str], reason: str) -> list[str]: ...

    def lift_hold(self, patterns: Sequence[str]) -> list[str]: ...

    def examine(self, *, quick: bool = False) -> list[Diagnosis]: ...

    def rebuild_index(
        self,
        *,
        text_only: bool = False,
        on_progress: Callable[[Progress], None] = ...,
        on_wait: Callable[[], None] = ...,
    ) -> int: ...

    def accept_loss(self) -> AcceptedLoss: ...

    def backup(self, write: Callable[[bytes], None], *, on_wait: Callable[[], None] = ...) -> Backup: ...

    def restore(self, read: Callable[[], bytes], *, on_wait: Callable[[], None] = ...) -> Restored: ...

    def admit_agent(self) -> None: ...

    def call_tool(self, tool: str, arguments: dict[str, Any], *, should_stop: Callable[[], bool] = ...) -> str: ...
