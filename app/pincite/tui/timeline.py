"""The chronology of messages and dated events, and the contracts' key dates for a calendar."""

from datetime import date
from typing import ClassVar

from textual import on, work
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical, VerticalScroll
from textual.content import Content
from textual.widgets import Input, Label, Static

from pincite.domain.matter import Timeline, TimelineEntry
from pincite.service.display.dates import standing
from pincite.service.display.outcomes import place
from pincite.tui.controls import FittedTable
from pincite.tui.dialogs import Notice, SaveAs
from pincite.tui.literal import MUTED, cell, counted, lines, one_line, tell
from pincite.tui.pickers import Picker, ScopePicker
from pincite.tui.session import Session, explain, reported
from pincite.tui.turn import Cited


class Chronology(Vertical):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("f,slash,ctrl+f", "to_box", "About"),
        Binding("x", "export", "Export"),
        Binding("k", "key_dates", "Key dates"),
        Binding("w", "warnings", "Left out"),
        Binding("down", "to_table", show=False),
    ]

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._shown = Timeline(())
        self._asked: tuple[tuple[str, ...], str] = ((), "")
        self.box = Input(placeholder="About what? Enter alone lists everything", compact=True, select_on_focus=False)
        self.scopes = ScopePicker()
        self.table = FittedTable({"Date": 10, "Who": 18, "What": 0}, dropped_first=["Who"])
        self._status, self._detail = Static(classes="status"), Static()

    @property
    def home(self) -> Input | FittedTable:
        return self.table if self._shown.entries else self.box

    def compose(self) -> ComposeResult:
        yield Horizontal(self.box, Label("In"), self.scopes, classes="choices")
        yield self._status
        yield self.table
        yield VerticalScroll(self._detail, classes="detail")

    def on_mount(self) -> None:
        self._show(Timeline(()), Content("Lists messages and dated events in order. No model is used."))

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        return bool({"export": self._shown.entries, "warnings": self._shown.warnings}.get(action, True))

    @on(Input.Submitted)
    @on(Picker.Picked)
    @work(exclusive=True, group="timeline")
    async def _list(self) -> None:
        scope, about = self._asked = self.scopes.scope, self.box.value
        self._show(Timeline(()), Content.styled("Reading…", "bold $text-primary"))
        try:
            timeline = await self._session.call(lambda pincite: pincite.timeline(scope, about=about))
        except Exception as error:
            self._show(Timeline(()), one_line(explain(error), "$text-error"))
            return
        left_out = Content.styled("Some things are left out: w lists them." * bool(timeline.warnings), "$text-warning")
        self._show(timeline, Content.styled(f"{counted(len(timeline.entries), 'event')}. ", "bold") + left_out)
        if self.has_focus_within:
            self.home.focus()

    def _show(self, timeline: Timeline, status: Content) -> None:
        self._shown = timeline
        self.table.fill([[cell(e.when, "bold"), cell(e.who), cell(e.what)] for e in timeline.entries])
        self._status.update(status)
        self.on_data_table_row_highlighted()
        self.refresh_bindings()

    @property
    def _current(self) -> TimelineEntry | None:
        return self._shown.entries[self.table.cursor_row] if self._shown.entries else None

    def on_data_table_row_highlighted(self) -> None:
        self._detail.update(_detail(entry) if (entry := self._current) else "")

    def on_data_table_row_selected(self) -> None:
        if entry := self._current:
            self.post_message(Cited(entry.citations, 1, f"{entry.when}: {entry.who}"))

    def action_to_box(self) -> None:
        self.box.focus()

    def action_to_table(self) -> None:
        self.table.focus()

    def action_warnings(self) -> None:
        self.app.push_screen(Notice("Left out", lines(*map(one_line, self._shown.warnings))))

    @work(exclusive=True, group="dialog")
    @reported
    async def action_export(self) -> None:
        from pincite.service.exports.timelines import FORMATS, export_timeline

        scope, about = self._asked
        if path := await self.app.push_screen_wait(SaveAs("Export the timeline", f"timeline {about}", FORMATS)):
            # Read again: the policy may have changed since.
            await self._session.call(lambda p: export_timeline(p, p.timeline(scope, about=about), path))
            tell(self, f"Saved {path}")

    @work(exclusive=True, group="dialog")
    @reported
    async def action_key_dates(self) -> None:
        from pincite.service.exports.calendars import FORMATS, export_dates

        scope = self.scopes.scope
        found = await self._session.call(lambda pincite: pincite.key_dates(scope))
        entries = [lines(one_line(e.document, "bold"), one_line(standing(e, date.today()))) for e in found.register]
        entries += [
            lines(
                one_line(f"{d.date}  {d.what}", "bold"),
                one_line(d.document, MUTED),
                one_line(f"{d.doubt} {d.working}".strip(), "$text-warning" if d.doubt else ""),
            )
            for d in found.dates
        ]
        entries += [one_line(warning, "$text-warning") for warning in found.warnings]
        await self.app.push_screen_wait(
            Notice("Key dates", Content("\n\n").join(entries) or Content("No contract is in scope."))
        )
        if found.dates and (
            path := await self.app.push_screen_wait(SaveAs("Save them for a calendar", "key dates", FORMATS))
        ):
            await self._session.call(lambda p: export_dates(p, p.key_dates(scope), path))
            tell(self, f"Saved {path}")


def _detail(entry: TimelineEntry) -> Content:
    heading = " · ".join(filter(None, [f"{entry.who}{entry.to and f' to {entry.to}'}", entry.thread]))
    return lines(one_line(heading, "bold"), one_line(entry.what), one_line(place(entry.citations[0]), MUTED))
