"""Reconcile two lists, or tie out a draft. Each row opens its sources."""

import threading
from collections.abc import Sequence
from typing import ClassVar, NamedTuple

from rich.text import Text
from textual import work
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical
from textual.content import Content
from textual.widgets import Static

from pincite.domain.answers import Citation
from pincite.domain.books import MatchKey, Pairing, Reconciliation, TiedFigure, TieOut
from pincite.domain.library import Document
from pincite.service.display import browsing
from pincite.service.display.books import STATUS_NAMES, figure, item_name, tally, where
from pincite.service.exports.grids import FORMATS
from pincite.tui.book_dialogs import EditKey, PickList
from pincite.tui.controls import FittedTable
from pincite.tui.dialogs import Choose, SaveAs
from pincite.tui.literal import MUTED, cell, file_name, lines, one_line, tell
from pincite.tui.session import Session, explain, reported
from pincite.tui.turn import Cited

_MOST_OF_A_STATUS = 300
_STYLES = {"differs": "bold #d9534f", "matched": "#3c9a5f", "agrees": "#3c9a5f"}
_INVITATION = "r reconciles two lists, or a list and a folder of invoices. t ties out a draft against the library."


class _Row(NamedTuple):
    cells: list[Text]
    about: Content
    citations: Sequence[Citation]


class Books(Vertical):
    DEFAULT_CSS = """
    Books > .status { height: auto; margin: 1 1 0 1; }
    Books > FittedTable { height: 1fr; }
    Books > .about { height: 5; padding: 0 1; border-top: solid $foreground 20%; }
    """
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("r", "reconcile", "Reconcile"),
        Binding("t", "tie_out", "Tie out"),
        Binding("k", "change_key", "Key"),
        Binding("x", "export", "Export"),
        Binding("s", "stop", "Stop"),
    ]

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._documents: Sequence[Document] = ()
        self._result: Reconciliation | TieOut | None = None
        self._sides = "", ""
        self._listed: list[_Row] = []
        self._stop: threading.Event | None = None
        self._items = FittedTable(
            {"Status": 10, "Item": 0, "Date": 10, "Left": 13, "Right": 13}, dropped_first=["Date"]
        )
        self._figures = FittedTable({"Result": 9, "Read as": 0, "Draft": 16, "Source": 18})
        self._status, self._about = Static(classes="status"), Static(classes="about")

    @property
    def home(self) -> FittedTable:
        return self._figures if isinstance(self._result, TieOut) else self._items

    def compose(self) -> ComposeResult:
        yield from (self._status, self._items, self._figures, self._about)

    def on_mount(self) -> None:
        self._show(None, [], Content(_INVITATION))

    def show_library(self, documents: Sequence[Document]) -> None:
        self._documents = documents

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        needs = {"change_key": isinstance(self._result, Reconciliation), "export": self._result, "stop": self._stop}
        return bool(needs.get(action, action not in ("reconcile", "tie_out") or not self._stop))

    def _show(self, result: Reconciliation | TieOut | None, rows: list[_Row], status: Content) -> None:
        has_focus, self._result, self._listed = self.has_focus_within, result, rows
        for table in (self._items, self._figures):
            table.display, table.show_header = table is self.home, bool(rows)
            table.fill([row.cells for row in rows] if table is self.home else [])
        self._status.update(status)
        self.on_data_table_row_highlighted()
        if has_focus:
            self.home.focus()
        self.refresh_bindings()

    def on_data_table_row_highlighted(self) -> None:
        self._about.update(self._listed[self.home.cursor_row].about if self._listed else "")

    def on_data_table_row_selected(self) -> None:
        if citations := self._listed[self.home.cursor_row].citations:
            self.post_message(Cited(citations, 1, ""))

    @work(exclusive=True, group="dialog")
    async def action_reconcile(self) -> None:
        lists = [d.name for d in self._documents if d.card.kind in ("ledger", "statement")]
        names = list(dict.fromkeys([*lists, *browsing.folders(self._documents), *(d.name for d in self._documents)]))
        left = await self.app.push_screen_wait(PickList("Reconcile what?", names))
        if left and (right := await self.app.push_screen_wait(PickList(f"Against what? {file_name(left)}", names))):
            self._sides = left, right
            await self._reconcile(MatchKey())

    @work(exclusive=True, group="dialog")
    async def action_change_key(self) -> None:
        if isinstance(self._result, Reconciliation) and (key := await self.app.push_screen_wait(EditKey(self._result))):
            await self._reconcile(key)

    async def _reconcile(self, key: MatchKey) -> None:
        self._show(None, [], Content.styled("Matching…", "bold $text-primary"))
        try:
            result = await self._session.call(lambda pincite: pincite.reconcile(*self._sides, key))
        except Exception as error:
            self._show(None, [], one_line(explain(error), "$text-error"))
            return
        by_status = (
            [one for one in result.pairings if one.status == s]
            for s in dict.fromkeys(p.status for p in result.pairings)
        )
        self._show(result, [_pairing(one) for own in by_status for one in own[:_MOST_OF_A_STATUS]], _summary(result))

    @work(exclusive=True, group="dialog")
    async def action_tie_out(self) -> None:
        names = [document.name for document in self._documents]
        chosen = await self.app.push_screen_wait(Choose("Tie out which draft?", [*map(one_line, names)]))
        if chosen is not None:
            self._tie_out(names[chosen])

    @work(exclusive=True, group="tieout")
    async def _tie_out(self, name: str) -> None:
        stop, closing = threading.Event(), self._session.closing
        self._stop = stop

        def progress(done: int, total: int) -> None:
            said = Content.styled(f"Checking figure {min(done + 1, total)} of {total}…", "bold $text-primary")
            self.call_later(lambda: self._status.update(said) if self._stop else None)

        self._show(None, [], Content.styled("Reading the draft…", "bold $text-primary"))
        try:
            result = await self._session.call(
                lambda p: p.tie_out(name, on_progress=progress, should_stop=lambda: stop.is_set() or closing.is_set())
            )
        except Exception as error:
            self._stop = None
            self._show(None, [], one_line(explain(error), "$text-error"))
            return
        self._stop = None
        status = lines(one_line(name, "bold"), one_line(tally(result)))
        self._show(result, [_figure(one) for one in result.figures], status)

    def action_stop(self) -> None:
        if self._stop:
            self._stop.set()

    @work(exclusive=True, group="dialog")
    @reported
    async def action_export(self) -> None:
        from pincite.service.exports.books import export_reconciliation, export_tie_out

        result = self._result
        what = "tie-out" if isinstance(result, TieOut) else "reconciliation"
        if result and (path := await self.app.push_screen_wait(SaveAs(f"Export the {what}", what, FORMATS))):
            if isinstance(result, TieOut):
                await self._session.call(lambda pincite: export_tie_out(pincite, result, path))
            else:
                await self._session.call(lambda pincite: export_reconciliation(pincite, result, path))
            tell(self, f"Saved {path}")


def _summary(result: Reconciliation) -> Content:
    left, right = (f"{file_name(side.name)} {figure(side.total)}" for side in (result.left, result.right))
    parts = (f"{STATUS_NAMES[one.status]} {one.items:,}: {figure(one.difference)}" for one in result.subtotals)
    is_cut = any(one.items > _MOST_OF_A_STATUS for one in result.subtotals)
    warnings = [*result.left.left_out, *result.right.left_out]
    return lines(
        one_line(f"{left} less {right} = {figure(result.difference)} {result.unit}", "bold"),
        one_line(" · ".join(parts)),
        one_line(f"By {result.key}." + f" The first {_MOST_OF_A_STATUS} of each are listed." * is_cut, MUTED),
        one_line(f"Left out: {' '.join(warnings[:3])}" * bool(warnings), "$text-warning"),
    )


def _status(status: str) -> Text:
    return cell(STATUS_NAMES[status], _STYLES.get(status, "#c77f1a"))


def _pairing(one: Pairing) -> _Row:
    item = one.left or one.right
    amounts = (Text(f"{figure(side.amount):>13}" if side else "") for side in (one.left, one.right))
    cells = [_status(one.status), cell(item_name(item)), cell(str(item and (item.date or ""))), *amounts]
    note = f"{one.note} Left less right: {figure(one.difference)}."
    return _Row(
        cells, lines(one_line(note, "bold"), *(one_line(where(c), MUTED) for c in one.citations)), one.citations
    )


def _figure(one: TiedFigure) -> _Row:
    cells = [_status(one.status), cell(one.read_as), cell(one.figure), cell(one.source_text)]
    sources = (one_line(where(citation), MUTED) for citation in one.citations[:1])
    return _Row(cells, lines(one_line(one.note, "bold"), one_line(one.text), *sources), (*one.citations, one.at))
