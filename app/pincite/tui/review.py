"""One checklist put to many documents: the grid fills, and a person checks it."""

import threading
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar

from textual import on, work
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical
from textual.content import Content
from textual.message import Message
from textual.widgets import DataTable, Label, Static

from pincite.domain.answers import Citation
from pincite.domain.errors import UsageError
from pincite.domain.reviews import Action, Column, ReviewCell, ReviewProgress
from pincite.service.exports.grids import FORMATS
from pincite.service.exports.reviews import answer_of, export_shown, reopened
from pincite.tui import review_text
from pincite.tui.dialogs import Prompt, SaveAs
from pincite.tui.literal import MUTED, counted, file_name, one_line, tell
from pincite.tui.pickers import ChecklistPicker, Picker, ScopePicker
from pincite.tui.review_forms import CorrectCell, EditChecklist
from pincite.tui.review_grid import ReviewGrid
from pincite.tui.session import Session, explain, reported
from pincite.tui.turn import Cited

if TYPE_CHECKING:
    from pincite.service.protocol import Client

# One new cell has the whole grid drawn again, which costs more than working out a row.
_SECONDS_BETWEEN_DRAWINGS = 0.7


class Review(Vertical):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape", "stop", "Stop"),
        Binding("r", "fill", "Run", tooltip="Fill the cells that are not done"),
        Binding("c", "confirm", "Confirm"),
        Binding("e", "correct", "Correct"),
        Binding("f", "flag", "Flag"),
        Binding("l", "edit_checklist", "Columns", tooltip="Edit the checklist"),
        Binding("x", "export", "Export"),
        Binding("m", "markup", "Markup", tooltip="Write the playbook's changes into a copy of this Word file"),
        Binding("u", "next_doubt", show=False),
        Binding("k", "choose(True)", show=False),
        Binding("i", "choose(False)", show=False),
    ]

    class Advanced(Message):
        def __init__(self, progress: ReviewProgress) -> None:
            super().__init__()
            self.progress = progress

    class Moved(Message):
        """The cursor is on another cell, which an open source should follow."""

        def __init__(self, cited: Cited | None) -> None:
            super().__init__()
            self.cited = cited

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._stop: threading.Event | None = None
        self._decided_meanwhile: set[tuple[str, str]] = set()
        self._arrived: list[ReviewProgress] = []
        self.table = ReviewGrid()
        self.scopes, self._checklists = ScopePicker(), ChecklistPicker()
        self._status, self._details = Static(classes="status"), Static(id="cell")

    def compose(self) -> ComposeResult:
        yield Horizontal(Label("Checklist"), self._checklists, Label("In"), self.scopes, classes="choices")
        yield self._status
        yield self.table
        yield self._details

    @on(Picker.Picked)
    def _picked(self) -> None:
        self.table.show((), self._checklists.checklist, ())
        self.table.focus()
        self.reopen()

    def reopen(self) -> None:
        """From what is saved, and through the gate, so that the grid follows the library and the policy."""
        if not self._stop:
            self._status.update(Content.styled("Opening…", MUTED))
            self._reopen()

    @work(exclusive=True, group="grid")
    async def _reopen(self) -> None:
        await self._load()
        self._show_state()

    async def _load(self) -> None:
        columns, scope = self._checklists.checklist, self.scopes.scope
        try:
            names, cells = await self._session.call(lambda pincite: reopened(pincite, columns, scope))
        except Exception as error:
            names, cells = [], []
            tell(self, explain(error), "error")
        self.table.show(names, columns, cells)

    def _show_state(self) -> None:
        if not self._stop:
            self._status.update(review_text.at_rest(self.table.cells.values(), self.table.total))
        self._checklists.disabled = self.scopes.disabled = self._stop is not None
        self._show_cell()

    def _show_cell(self) -> None:
        place = self.table.place
        self._details.update(review_text.details(*place, self.table.current) if place else "")
        self.refresh_bindings()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        if action in ("confirm", "correct", "flag"):
            return True if self.table.current and self.table.current.status != "denied" else None
        if action == "markup":
            return not self._stop and any(column.has_rule for column in self._checklists.checklist)
        if action == "stop":
            return self._stop is not None
        if action in ("fill", "edit_checklist", "choose", "export") and self._stop:
            return False
        return True if action != "export" or self.table.cells else None

    def action_fill(self) -> None:
        if not self._stop:
            self._stop = threading.Event()
            self._decided_meanwhile.clear()
            self._arrived.clear()
            self.table.focus()
            self._status.update(review_text.running(None))
            self._show_state()
            self._fill(self._stop)

    @work(exclusive=True, group="grid")
    async def _fill(self, stop: threading.Event) -> None:
        columns, scope, closing = self._checklists.checklist, self.scopes.scope, self._session.closing

        def review(pincite: "Client") -> list[ReviewCell]:
            return pincite.review(
                columns,
                scope=scope,
                on_progress=self._report,
                should_stop=lambda: stop.is_set() or closing.is_set(),
            )

        await self._load()
        try:
            for done in await self._session.call(review):
                self._put(done)
        except Exception as error:
            tell(self, explain(error), "error")
            # The cause may be a change of policy, which also closes cells already shown.
            await self._load()
        self._stop = None
        self._show_state()

    def _report(self, progress: ReviewProgress) -> None:
        """Called on the thread that reviews, which never waits for the screen."""
        self.post_message(self.Advanced(progress))

    def on_review_advanced(self, advanced: Advanced) -> None:
        if not self._arrived:
            self.set_timer(_SECONDS_BETWEEN_DRAWINGS, self._show_arrived)
        self._arrived.append(advanced.progress)

    def _show_arrived(self) -> None:
        arrived, self._arrived = self._arrived, []
        if not self._stop or not arrived:
            return
        for progress in arrived:
            self._put(progress.cell)
        if not self._stop.is_set():
            self._status.update(review_text.running(arrived[-1]), layout=False)
        if any(progress.cell == self.table.current for progress in arrived):
            self._show_cell()

    def _put(self, done: ReviewCell) -> None:
        if (done.document, done.column) not in self._decided_meanwhile:
            self.table.put(done)

    def action_stop(self) -> None:
        if self._stop:
            self._stop.set()
            self._status.update(Content.styled("Stopping…", "bold $text-primary"))

    def _cited(self) -> Cited | None:
        if not (place := self.table.place) or not (done := self.table.current) or not done.citations:
            return None
        return Cited(done.citations, 1, f"{place[1].question} {answer_of(place[1], done)}")

    @on(DataTable.CellHighlighted)
    def _moved(self) -> None:
        self._show_cell()
        self.post_message(self.Moved(self._cited()))

    @on(DataTable.CellSelected)
    def _open_source(self) -> None:
        """Without a clause, the document opens at its start, to be searched by eye."""
        if place := self.table.place:
            self.post_message(self._cited() or Cited([Citation(place[0], 1)], 1, place[1].question))

    def action_next_doubt(self) -> None:
        if not self.table.go_to_next_doubt():
            tell(self, "No cell is left to check.")

    def action_choose(self, checklist: bool) -> None:
        (self._checklists if checklist else self.scopes).focus().action_show_overlay()

    async def _decide(
        self, place: tuple[str, Column], action: Action, value: str | None = None, comment: str = ""
    ) -> None:
        (document, column), scope = place, self.scopes.scope
        done = await self._session.call(
            lambda pincite: pincite.decide(column, document, action, value=value, comment=comment, scope=scope)
        )
        self._decided_meanwhile.add((done.document, done.column))
        self.table.put(done)
        self._show_state()
        if action != "flagged" and not self._stop and len(self.table.cells) == self.table.total:
            self._relearn(column)

    @work(exclusive=True, group="learning")
    @reported
    async def _relearn(self, column: Column) -> None:
        """The column is read again in the light of the decision, which needs no new work on a full grid."""
        scope, before, closing = self.scopes.scope, dict(self.table.cells), self._session.closing
        cells = await self._session.call(
            lambda pincite: pincite.review([column], scope=scope, should_stop=closing.is_set)
        )
        changed = 0
        for done in cells:
            shown = self.table.cells.get((done.document, done.column))
            if shown and shown is before.get((done.document, done.column)) and not shown.decision:
                changed += (shown.status, shown.value) != (done.status, done.value)
                self.table.put(done)
        self._show_state()
        if changed:
            tell(self, f"That changed {counted(changed, 'other cell')} in this column.")

    @work(group="decision")
    @reported
    async def action_confirm(self) -> None:
        if not (place := self.table.place) or not (done := self.table.current):
            return
        if done.status == "unsure":
            self.action_correct()
        else:
            await self._decide(place, "confirmed", done.value or "")

    @work(group="decision")
    @reported
    async def action_correct(self) -> None:
        if not (place := self.table.place) or not (done := self.table.current):
            return
        dialog = CorrectCell(place[1], done)
        while correction := await self.app.push_screen_wait(dialog):
            try:
                await self._decide(place, "corrected", *correction)
                break
            except UsageError as error:
                dialog = CorrectCell(place[1], done, correction, str(error))

    @work(group="decision")
    @reported
    async def action_flag(self) -> None:
        if not (place := self.table.place):
            return
        comment = await self.app.push_screen_wait(Prompt("Flag this cell", "What needs a second look? Optional."))
        if comment is not None:
            await self._decide(place, "flagged", comment=one_line(comment).plain)

    @work(exclusive=True, group="dialog")
    async def action_edit_checklist(self) -> None:
        picker = self._checklists
        edited = await self.app.push_screen_wait(EditChecklist(picker.title, picker.checklist))
        if edited and (edited.saved_as or edited.columns != picker.checklist):
            picker.use(*edited)

    @work(exclusive=True, group="dialog")
    @reported
    async def action_export(self) -> None:
        columns, scope = self._checklists.checklist, self.scopes.scope
        shown = list(self.table.cells.values())
        left = self.table.total - len(shown)
        note = f"Cells not done yet: {left:,}. Documents with no cell done are left out." if left else ""
        dialog = SaveAs("Export the review", f"{self._checklists.title} review", FORMATS, note, offers_snips=True)
        if path := await self.app.push_screen_wait(dialog):
            await self._session.call(
                lambda pincite: export_shown(pincite, columns, scope, shown, path, snips=dialog.wants_snips)
            )
            tell(self, f"Saved {path}")

    @work(exclusive=True, group="dialog")
    @reported
    async def action_markup(self) -> None:
        from pincite.service.exports import markup

        if not (place := self.table.place):
            return
        name, columns, scope = place[0], self._checklists.checklist, self.scopes.scope
        if not name.lower().endswith(".docx"):
            raise UsageError(f"A markup is a copy of a Word (.docx) file, and {name} is not one.")
        if any((name, column.name) not in self.table.cells for column in columns):
            raise UsageError("Fill this row first: press r.")

        def write(pincite: "Client", path: Path) -> None:
            markup.export_markup(pincite, columns, reopened(pincite, columns, scope)[1], name, path)

        dialog = SaveAs("Mark up the contract", f"{Path(file_name(name)).stem} marked up", markup.FORMATS)
        if path := await self.app.push_screen_wait(dialog):
            await self._session.call(lambda pincite: write(pincite, path))
            tell(self, f"Saved {path}")
