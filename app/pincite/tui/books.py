"""Reconcile two lists, tie out a draft, run audit tests or draw a sample. Each row opens its sources."""

import threading
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, ClassVar

from rich.text import Text
from textual import work
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical
from textual.content import Content
from textual.widgets import Static

from pincite.domain.books import Mark, MarkAction, MatchKey, Pairing, Reconciliation, TieOut
from pincite.domain.examinations import Examination, Sample
from pincite.domain.library import Document
from pincite.service.display import browsing
from pincite.service.exports.grids import FORMATS
from pincite.tui.book_dialogs import ChooseTests, DesignSample, EditKey, PickList, Sign
from pincite.tui.book_sheets import COLUMNS, Line, Result, Sheet, methods_of, sheet_of, statement_of
from pincite.tui.controls import FittedTable
from pincite.tui.dialogs import Choose, Confirm, Notice, Prompt, SaveAs
from pincite.tui.literal import counted, file_name, one_line, tell
from pincite.tui.session import Session, explain, reported
from pincite.tui.turn import Cited

if TYPE_CHECKING:
    from pincite.service.protocol import Client

_INVITATION = """r reconciles two lists, or a list and a folder of invoices.
t ties out a draft against the library.
e examines a ledger, or casts a set of accounts.
d draws a sample of a ledger's rows."""
_JOBS = ("reconcile", "tie_out", "examine", "sample")
_DECISIONS = ("select", "match", "unmatch", "comment")
_NAMES = {Reconciliation: "reconciliation", TieOut: "tie-out", Examination: "audit tests", Sample: "sample"}
_BUSY = "bold $text-primary"


class Books(Vertical):
    DEFAULT_CSS = """
    Books > .status { height: auto; margin: 1 1 0 1; }
    Books > FittedTable { height: 1fr; }
    Books > .about { height: 5; padding: 0 1; border-top: solid $foreground 20%; }
    """
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("space", "select", "Select"),
        Binding("m", "match", "Match"),
        Binding("u", "unmatch", "Unmatch"),
        Binding("c", "comment", "Comment"),
        Binding("g", "sign", "Sign"),
        Binding("x", "export", "Export"),
        Binding("b", "details", "Details"),
        Binding("k", "change_key", "Key"),
        Binding("a", "accept_all", "Accept all"),
        Binding("f", "find", "Find"),
        Binding("r", "reconcile", "Reconcile"),
        Binding("t", "tie_out", "Tie out"),
        Binding("e", "examine", "Examine"),
        Binding("d", "sample", "Sample"),
        Binding("s", "stop", "Stop"),
    ]

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._documents: Sequence[Document] = ()
        self._result: Result | None = None
        self._sides, self._sought = ("", ""), ""
        self._listed: list[Line] = []
        self._selected: dict[Pairing, None] = {}
        self._stop: threading.Event | None = None
        self._tables = {
            kind: FittedTable(columns, dropped_first=["Date"] if "Date" in columns else [])
            for kind, columns in COLUMNS.items()
        }
        self._status, self._about = Static(classes="status"), Static(classes="about")

    @property
    def home(self) -> FittedTable:
        return self._tables[type(self._result) if self._result else Reconciliation]

    @property
    def _line(self) -> Line | None:
        return self._listed[self.home.cursor_row] if self._listed else None

    def compose(self) -> ComposeResult:
        yield from (self._status, *self._tables.values(), self._about)

    def on_mount(self) -> None:
        self._say(Content(_INVITATION))

    def show_library(self, documents: Sequence[Document]) -> None:
        self._documents = documents

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        result = self._result
        if action in _JOBS:
            return not self._stop
        if action in (*_DECISIONS, "sign", "change_key", "accept_all"):
            return isinstance(result, Reconciliation) and (action != "accept_all" or bool(result.suggestions))
        if action in ("details", "find"):
            return isinstance(result, Reconciliation | Examination)
        return bool({"export": result, "stop": self._stop}.get(action, True))

    def _say(self, status: Content) -> None:
        self._result, self._sought, self._selected = None, "", {}
        self._show(Sheet(status, []))

    def _show(self, sheet: Sheet, cursor: int = 0) -> None:
        has_focus, self._listed = self.has_focus_within, sheet.lines
        for table in self._tables.values():
            table.display, table.show_header = table is self.home, bool(sheet.lines)
            table.fill([*map(self._cells, sheet.lines)] if table is self.home else [], cursor)
        self._status.update(sheet.status)
        self.on_data_table_row_highlighted()
        if has_focus:
            self.home.focus()
        self.refresh_bindings()

    def _cells(self, line: Line) -> list[Text]:
        return [Text("● ") + line.cells[0], *line.cells[1:]] if line.pairing in self._selected else line.cells

    async def _run(self, doing: str, job: Callable[["Client"], Result]) -> None:
        self._say(Content.styled(doing, _BUSY))
        try:
            result = await self._session.call(job)
        except Exception as error:
            self._stop = None
            self._say(one_line(explain(error), "$text-error"))
            return
        self._stop, self._result = None, result
        self._show(sheet_of(result))

    def on_data_table_row_highlighted(self) -> None:
        self._about.update(self._line.about if self._line else "")

    def on_data_table_row_selected(self) -> None:
        if self._line and self._line.citations:
            self.post_message(Cited(self._line.citations, 1, ""))

    async def _library(self) -> Sequence[Document]:
        """A key may be pressed before the workspace has listed it."""
        return self._documents or await self._session.call(lambda pincite: pincite.documents())

    async def _pick(self, title: str, first: Sequence[str] = ("ledger", "statement")) -> str | None:
        documents = await self._library()
        likely = [document.name for document in documents if document.card.kind in first]
        names = dict.fromkeys([*likely, *browsing.folders(documents), *(d.name for d in documents)])
        return await self.app.push_screen_wait(PickList(title, list(names)))

    @work(exclusive=True, group="dialog")
    @reported
    async def action_reconcile(self) -> None:
        if (left := await self._pick("Reconcile what?")) and (
            right := await self._pick(f"Against what? {file_name(left)}")
        ):
            self._sides = left, right
            await self._run("Matching…", lambda pincite: pincite.reconcile(left, right, MatchKey()))

    @work(exclusive=True, group="dialog")
    async def action_change_key(self) -> None:
        if isinstance(self._result, Reconciliation) and (key := await self.app.push_screen_wait(EditKey(self._result))):
            await self._run("Matching…", lambda pincite: pincite.reconcile(*self._sides, key))

    def action_select(self) -> None:
        if self._result and self._line and (pairing := self._line.pairing):
            self._selected.pop(pairing) if pairing in self._selected else self._selected.setdefault(pairing)
            self.home.fill([*map(self._cells, self._listed)], self.home.cursor_row)

    def _chosen(self) -> list[Pairing]:
        """Those selected, and the one under the cursor."""
        return [*self._selected, *([self._line.pairing] if self._line and self._line.pairing else [])]

    async def _mark(self, action: MarkAction, pairings: Sequence[Pairing] = (), comment: str = "") -> None:
        if not isinstance(seen := self._result, Reconciliation):
            return
        ids = tuple(dict.fromkeys(item.id for one in pairings for item in (one.left, one.right) if item))
        mark = Mark(action, ids[:1] if action == "note" else ids, comment, seen.digest)
        result = await self._session.call(lambda pincite: pincite.mark_reconciliation(*self._sides, mark, seen.key))
        self._result, self._selected = result, {}
        self._show(sheet_of(result, self._sought), self.home.cursor_row)

    @work(exclusive=True, group="dialog")
    @reported
    async def action_match(self) -> None:
        """On suggestions alone, it accepts each of them."""
        if chosen := self._chosen():
            await self._mark("accept" if all(one.suggested for one in chosen) else "match", chosen)

    @work(exclusive=True, group="dialog")
    @reported
    async def action_unmatch(self) -> None:
        """On rows that are open already, it lets them be matched again."""
        if chosen := self._chosen():
            await self._mark("reset" if all(one.status.endswith("only") for one in chosen) else "unmatch", chosen)

    @work(exclusive=True, group="dialog")
    @reported
    async def action_accept_all(self) -> None:
        if isinstance(result := self._result, Reconciliation):
            question = f"Accept {counted(result.suggestions, 'suggestion')} in your name?"
            if await self.app.push_screen_wait(Confirm("Accept all", question, "Accept")):
                await self._mark("accept")

    @work(exclusive=True, group="dialog")
    @reported
    async def action_comment(self) -> None:
        if chosen := self._chosen()[-1:]:
            prompt = Prompt("Comment on this item", "Such as why it is open. An empty one removes it.")
            if (comment := await self.app.push_screen_wait(prompt)) is not None:
                await self._mark("note", chosen, comment)

    @work(exclusive=True, group="dialog")
    @reported
    async def action_sign(self) -> None:
        if isinstance(self._result, Reconciliation) and (mark := await self.app.push_screen_wait(Sign(self._result))):
            await self._mark(mark.action, (), mark.comment)

    def action_details(self) -> None:
        if isinstance(self._result, Reconciliation):
            self.app.push_screen(Notice("From one balance to the other", statement_of(self._result)))
        elif isinstance(self._result, Examination):
            self.app.push_screen(Notice("What was tested", methods_of(self._result)))

    @work(exclusive=True, group="dialog")
    async def action_find(self) -> None:
        prompt = Prompt("List only the rows with", "A name, an amount, a date or a status", self._sought)
        if (sought := await self.app.push_screen_wait(prompt)) is not None and self._result:
            self._sought = sought
            self._show(sheet_of(self._result, sought))

    @work(exclusive=True, group="dialog")
    @reported
    async def action_examine(self) -> None:
        name = await self._pick("Examine what?", ("ledger", "statement", "annual report"))
        if name and (chosen := await self.app.push_screen_wait(ChooseTests(name))):
            await self._run("Testing…", lambda pincite: pincite.audit_tests(name, *chosen))

    @work(exclusive=True, group="dialog")
    @reported
    async def action_sample(self) -> None:
        if (name := await self._pick("Sample what?")) and (
            design := await self.app.push_screen_wait(DesignSample(name))
        ):
            await self._run("Drawing…", lambda pincite: pincite.sample(name, *design))

    @work(exclusive=True, group="dialog")
    @reported
    async def action_tie_out(self) -> None:
        names = [document.name for document in await self._library()]
        chosen = await self.app.push_screen_wait(Choose("Tie out which draft?", [*map(one_line, names)]))
        if chosen is not None:
            self._tie_out(names[chosen])

    @work(exclusive=True, group="tieout")
    async def _tie_out(self, name: str) -> None:
        stop, closing = threading.Event(), self._session.closing
        self._stop = stop

        def progress(done: int, total: int) -> None:
            said = Content.styled(f"Checking figure {min(done + 1, total)} of {total}…", _BUSY)
            self.call_later(lambda: self._status.update(said) if self._stop else None)

        await self._run(
            "Reading the draft…",
            lambda p: p.tie_out(name, on_progress=progress, should_stop=lambda: stop.is_set() or closing.is_set()),
        )

    def action_stop(self) -> None:
        if self._stop:
            self._stop.set()

    @work(exclusive=True, group="dialog")
    @reported
    async def action_export(self) -> None:
        from pincite.service.exports import books, examinations, reconciliations

        if (result := self._result) is None:
            return
        what, is_a_tie_out = _NAMES[type(result)], isinstance(result, TieOut)
        dialog = SaveAs(
            f"Export the {what}", what, books.FORMATS if is_a_tie_out else FORMATS, offers_snips=is_a_tie_out
        )
        if not (path := await self.app.push_screen_wait(dialog)):
            return

        def export(pincite: "Client") -> None:
            if isinstance(result, Reconciliation):
                reconciliations.export_reconciliation(pincite, result, path)
            elif isinstance(result, TieOut):
                books.export_tie_out(pincite, result, path, snips=dialog.wants_snips)
            elif isinstance(result, Examination):
                examinations.export_examination(pincite, result, path)
            else:
                examinations.export_sample(pincite, result, path)

        await self._session.call(export)
        tell(self, f"Saved {path}")
