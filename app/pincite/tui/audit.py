"""The trace: its runs, each run's timeline, and the state of the chain."""

from collections.abc import Sequence
from typing import ClassVar

from rich.text import Text
from textual import work
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical, VerticalScroll
from textual.content import Content
from textual.widgets import Input, Select, Static

from pincite.domain.errors import DeniedError
from pincite.domain.history import RunSummary
from pincite.service.display import runs as run_views
from pincite.tui.controls import FittedTable, Hanging
from pincite.tui.dialogs import SaveAs
from pincite.tui.literal import MUTED, cell, counted, lines, one_line, tell
from pincite.tui.session import Session, reported

_COLUMNS = {"When": 12, "User": 10, "Outcome": 12, "Question or command": 0}
_KINDS: list[tuple[str, run_views.RunKind]] = [
    ("Questions", "questions"),
    ("Denials", "denials"),
    ("Changes, exports", "changes"),
    ("Everything", "everything"),
]
_FORMATS = {".zip": "Signed pack that an auditor can verify", ".html": "Report to read", ".csv": "Records for Excel"}
_RUNS_AT_A_TIME = 1000


class Audit(Horizontal):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape", "back", "Back"),
        Binding("f,slash,ctrl+f", "filter", "Filter"),
        Binding("d", "denials", "Denials"),
        Binding("r", "reload", "Refresh", tooltip="List the runs and verify the chain again"),
        Binding("m", "older", "Older"),
        Binding("x", "export", "Export", tooltip="Save the trace for an auditor"),
        Binding("down", "to_table", show=False),
    ]

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._limit = _RUNS_AT_A_TIME
        self._runs: Sequence[RunSummary] = ()
        self._listed: Sequence[RunSummary] = ()
        self.table = FittedTable(_COLUMNS, dropped_first=("User",))
        self._filter = Input(placeholder="User, date, document or words, then Enter", compact=True)
        self._kind = Select(_KINDS, allow_blank=False, compact=True)
        self._count, self._chain = Static(classes="count"), Static(id="chain")
        self._title, self._moments = Static(classes="title"), Hanging()
        self._timeline = VerticalScroll(self._title, self._moments, id="moments")

    def compose(self) -> ComposeResult:
        with Vertical(classes="main"):
            yield Horizontal(self._filter, self._kind, self._count, classes="filters")
            yield self.table
            yield self._chain
        yield self._timeline

    def take_focus(self) -> None:
        self.action_back()
        self.action_reload()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        is_reading = self.has_class("-reading")
        return {"back": is_reading or self._filter.has_focus, "older": len(self._runs) >= self._limit}.get(action, True)

    def action_reload(self) -> None:
        self._load()
        self._verify()

    def action_older(self) -> None:
        self._limit += _RUNS_AT_A_TIME
        self._load()

    @work(exclusive=True, group="runs")
    @reported
    async def _load(self) -> None:
        self._runs = await self._session.call(lambda pincite: pincite.runs(self._limit))
        self._list()
        self.refresh_bindings()

    @work(exclusive=True, group="list")
    @reported
    async def _list(self) -> None:
        runs, kind, words = self._runs, self._kind.selection or "questions", self._filter.value
        self._listed = await self._session.call(lambda pincite: run_views.find_runs(pincite, runs, kind, words))
        self.table.fill([_row(run) for run in self._listed])
        self._count.update(counted(len(self._listed), "run"))

    @work(exclusive=True, group="chain")
    @reported
    async def _verify(self) -> None:
        self._chain.update(Content.styled("Verifying the chain…", MUTED))
        try:
            verification = await self._session.call(lambda pincite: pincite.verify_trace())
        except DeniedError:
            self._chain.update(Content.styled("These are your own runs. The chain needs the audit right.", MUTED))
            return
        sign, style = ("✓", "$text-success") if verification.ok else ("✕", "bold $text-error")
        self._chain.update(one_line(f"{sign} {run_views.chain_state(verification)}", style))

    def on_input_submitted(self) -> None:
        self._list()
        self.table.focus()

    def on_input_changed(self, event: Input.Changed) -> None:
        if not event.value and self._runs:
            self._list()

    def on_select_changed(self) -> None:
        if self._runs:
            self._list()
            self.action_back()

    @work(exclusive=True, group="timeline")
    @reported
    async def on_data_table_row_selected(self) -> None:
        run = self._listed[self.table.cursor_row]
        records = await self._session.call(lambda pincite: pincite.records(run.id))
        title = f"Run {run.id} · {run.started.astimezone():%Y-%m-%d} · {run_views.who(run)}"
        moments = [_moment(moment) for moment in run_views.timeline(records)]
        self._title.update(one_line(title, "bold"))
        self._moments.show(moments)
        self.add_class("-reading")
        self._timeline.focus().scroll_home(animate=False)
        self.refresh_bindings()

    def action_back(self) -> None:
        self.remove_class("-reading")
        self.table.focus()
        self.refresh_bindings()

    def action_to_table(self) -> None:
        if self._filter.has_focus:
            self.table.focus()

    def action_filter(self) -> None:
        self.remove_class("-reading")
        self._filter.focus()

    def action_denials(self) -> None:
        self._kind.value = "questions" if self._kind.selection == "denials" else "denials"

    @work(exclusive=True, group="dialog")
    @reported
    async def action_export(self) -> None:
        dialog = SaveAs("Export the trace", "pincite trace", _FORMATS)
        if path := await self.app.push_screen_wait(dialog):
            await self._session.call(lambda pincite: pincite.export_trace(path))
            tell(self, f"Saved {path}")


def _row(run: RunSummary) -> list[Text]:
    outcome = cell(run.outcome or "unfinished", "bold #d9534f" if run.outcome in ("denied", "failed") else "")
    asked = run.question or "(withheld)" if run.command == "ask" else f"{run.command} {run.question or ''}"
    return [cell(f"{run.started.astimezone():%b %d %H:%M}"), cell(run_views.who(run)), outcome, cell(asked)]


def _moment(moment: run_views.Moment) -> tuple[Content, Content]:
    is_routine = moment.record.event == "decision" and not moment.denied
    sign, style = ("⊘", "bold $text-error") if moment.denied else ("·", MUTED) if is_routine else ("●", "bold")
    time = Content.styled(f"{moment.record.time.astimezone():%H:%M:%S}", MUTED) + one_line(sign, style).pad(1, 1)
    details = (one_line(detail, MUTED if is_routine else "") for detail in moment.details)
    return time, lines(one_line(moment.title, style), *details)
