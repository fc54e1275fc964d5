"""A ledger query to see and edit, with its result, the rows behind each group, and their pages."""

from collections.abc import Iterable, Sequence
from typing import ClassVar, cast, get_args

from rich.text import Text
from textual import on, work
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical
from textual.content import Content
from textual.screen import ModalScreen
from textual.widget import Widget
from textual.widgets import DataTable, Footer, Input, Label, Select, Static

from pincite.domain.answers import Citation
from pincite.domain.errors import UsageError
from pincite.domain.ledgers import Entry, Ledger, Operation
from pincite.domain.pivots import ROLES, Pivot, QueryResult
from pincite.service.display.queries import column_rows, headline, pivot_words, shown_rows
from pincite.service.exports.grids import FORMATS
from pincite.tui.book_dialogs import PickList
from pincite.tui.desks import Desk
from pincite.tui.dialogs import Choose, Dialog, Prompt, SaveAs
from pincite.tui.literal import MUTED, cell, counted, lines, one_line, tell
from pincite.tui.session import Session, explain, reported
from pincite.tui.turn import Cited

_ROWS_SHOWN = 500
_BOXES = {
    "Table": "a document, DOCUMENT#SHEET or a glob; ctrl+o lists them",
    "of": "a column, or A - B; empty is the amount",
    "Where": "Vendor ~ acme; Date in Q1 2024; Net > 500",
    "Against": "another filter to compare with, such as Date in 2023",
    "By": "a column, month, quarter or year; ; parts two",
    "Top": "5 or -5",
    "Having": "> 1000",
}
_SHOWS = (("amounts", ""), ("shares", "share"), ("changes", "change"))


class PivotScreen(ModalScreen[Pivot | None]):
    """It closes with the query as it was last run."""

    DEFAULT_CSS = """
    PivotScreen { background: $background; }
    PivotScreen .line { height: 1; margin: 0 1; }
    PivotScreen .line Label { color: $text-muted; margin: 0 1; }
    PivotScreen .line Label.first { width: 8; margin: 0; }
    PivotScreen .line Input { width: 1fr; background: $panel; }
    PivotScreen .line Input.short { width: 10; }
    PivotScreen .line Select { width: 14; }
    PivotScreen #about { height: auto; max-height: 6; margin: 1 1 0 1; }
    PivotScreen DataTable { height: 1fr; margin-top: 1; }
    """
    AUTO_FOCUS = ""

    def __init__(self, session: Session, names: Sequence[str], pivot: Pivot | None) -> None:
        super().__init__()
        self._pivoting = Pivoting(session, names, pivot)
        self._desk = Desk(session, self._pivoting, lambda: self._pivoting.home)

    def compose(self) -> ComposeResult:
        yield self._desk
        yield Footer(compact=True, show_command_palette=False)


class Pivoting(Vertical):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape", "back", "Back"),
        Binding("ctrl+o", "pick_table", "Table"),
        Binding("ctrl+r", "saved", "Saved"),
        Binding("ctrl+s", "save", "Save"),
        Binding("ctrl+g", "roles", "Columns"),
        Binding("ctrl+e", "export", "Export", priority=True),
        Binding("down", "app.focus_next", show=False),
        Binding("up", "app.focus_previous", show=False),
    ]

    def __init__(self, session: Session, names: Sequence[str], pivot: Pivot | None) -> None:
        super().__init__()
        self._session, self._names, self._first = session, names, pivot
        self._boxes = {
            name: Input(placeholder=hint, compact=True, select_on_focus=False) for name, hint in _BOXES.items()
        }
        self._operation = Select([(name, name) for name in get_args(Operation)], allow_blank=False, compact=True)
        self._show = Select(_SHOWS, allow_blank=False, compact=True)
        self._about, self._table = Static(id="about"), DataTable[Text](cursor_type="row")
        self._result: QueryResult | None = None
        self._entries: Sequence[Entry] | None = None
        """The rows in the table, while it shows rows and not groups."""

    @property
    def home(self) -> Widget:
        return self._table if self._table.row_count else self._boxes["Table"]

    def compose(self) -> ComposeResult:
        box = self._boxes
        for first, *rest in (
            ("Table", box["Table"]),
            ("Measure", self._operation, Label("of"), box["of"], Label("as"), self._show),
            ("Where", box["Where"]),
            ("Against", box["Against"]),
            (
                "By",
                box["By"],
                *(part for name in ("Top", "Having") for part in (Label(name), box[name].add_class("short"))),
            ),
        ):
            yield Horizontal(Label(str(first), classes="first"), *cast(list[Widget], rest), classes="line")
        yield from (self._about, self._table)

    def on_mount(self) -> None:
        self._about.update("Name a table and press Enter. No model is used.")
        self._boxes["Table"].focus()
        if self._first:
            self._load(self._first)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        return action not in ("save", "export") or self._result is not None

    def _load(self, pivot: Pivot) -> None:
        ranked = pivot.top or -pivot.bottom
        parts = pivot.tables, [pivot.measure], pivot.where, pivot.against, pivot.by, [str(ranked or "")], [pivot.having]
        for box, texts in zip(self._boxes.values(), parts, strict=True):
            box.value = one_line("; ".join(text.replace(";", "\\;") for text in texts)).plain
        with self.prevent(Select.Changed):
            self._operation.value, self._show.value = pivot.operation, pivot.show
        self._run()

    def _listed(self, name: str) -> tuple[str, ...]:
        parts = self._boxes[name].value.replace("\\;", "\0").split(";")
        return tuple(part.strip().replace("\0", ";") for part in parts if part.strip())

    def _pivot(self) -> Pivot:
        if not (ranked := self._boxes["Top"].value.strip() or "0").removeprefix("-").isdecimal():
            raise UsageError("Top is a number of groups, such as 5, or -5 for the smallest.")
        return Pivot(
            self._listed("Table"),
            self._operation.selection or "sum",
            ";".join(self._listed("of")),
            self._listed("Where"),
            self._listed("By"),
            max(int(ranked), 0),
            max(-int(ranked), 0),
            self._boxes["Having"].value,
            self._show.selection or "",  # type: ignore[arg-type]
            self._listed("Against"),
        )

    @on(Select.Changed)
    def _run_again(self, changed: Select.Changed) -> None:
        if changed.select.has_focus_within and self._listed("Table"):
            self._run()

    @on(Input.Submitted)
    @work(exclusive=True, group="query")
    async def _run(self) -> None:
        """The last result must not be taken for this query's."""
        self._result = None
        self._fill((), [], Content.styled("Adding up…", "bold $text-primary"))
        try:
            pivot = self._pivot()
            self._result = await self._session.call(lambda pincite: pincite.query(pivot))
            await (self._show_groups() if self._result.query.groups or pivot.against else self._show_rows(()))
        except Exception as error:
            self._fill((), [], one_line(explain(error), "$text-error"))

    def _fill(self, header: Sequence[str], rows: Sequence[Sequence[Text]], about: Content) -> None:
        self._about.update(about)
        self._table.clear(columns=True)
        # Left to itself, the table measures its rows later, and a busy machine may leave them cut short.
        for title, *cells in zip(map(cell, header), *rows, strict=True):
            self._table.add_column(title, width=max(text.cell_len for text in (title, *cells)))
        self._table.add_rows(rows)
        self.refresh_bindings()

    def _summary(self, more: str = "") -> Content:
        assert self._result is not None
        notes = one_line(" ".join(self._result.notes), MUTED) if self._result.notes else None
        return lines(one_line(f"{headline(self._result)} {more}", "bold"), one_line(self._result.understood_as), notes)

    async def _show_groups(self) -> None:
        assert self._result is not None and self._result.table is not None
        labels, rows, self._entries = len(self._result.query.groups), shown_rows(self._result), None
        cells = [
            [cell(text) if at < labels else _figure(text) for at, text in enumerate(row)] for row in rows[:_ROWS_SHOWN]
        ]
        more = f"The first {_ROWS_SHOWN} of {len(rows):,} groups." if len(rows) > _ROWS_SHOWN else ""
        self._fill(self._result.table.columns, cells, self._summary(more))

    async def _show_rows(self, group: Sequence[str]) -> None:
        assert self._result is not None
        query = self._result.query
        limit = query.limit if query.operation == "rows" and query.limit else _ROWS_SHOWN
        rows = await self._session.call(lambda pincite: pincite.ledger_rows(query, group, limit))
        self._entries, shown = rows.entries, [at for at, column in enumerate(rows.columns) if column.filled]
        cells = [
            [(cell if rows.columns[at].kind in ("text", "date") else _figure)(entry.cells[at][:60]) for at in shown]
            for entry in rows.entries
        ]
        first = f"The first {len(cells)} are shown." if len(cells) < rows.count else ""
        own = f"{' · '.join(label or '(blank)' for label in group)}: {counted(rows.count, 'row')}. " if group else ""
        self._fill([rows.columns[at].name for at in shown], cells, self._summary(own + first))

    @on(DataTable.RowSelected)
    @work(exclusive=True, group="query")
    @reported
    async def _open(self) -> None:
        at, result = self._table.cursor_row, self._result
        if self._entries is not None:
            entry = self._entries[at]
            self.post_message(
                Cited([Citation(entry.document, entry.page, entry.quote, place=entry.place or None)], 1, "")
            )
        elif result and result.table:
            await self._show_rows([str(label) for label in result.table.rows[at][: len(result.query.groups)]])

    async def action_back(self) -> None:
        desk = self.query_ancestor(Desk)
        if desk.source.display:
            desk.source.hide()
        elif self._entries is not None and self._result and self._result.query.groups:
            await self._show_groups()
        else:
            self.screen.dismiss(self._result.pivot if self._result else None)

    @work(exclusive=True, group="dialog")
    async def action_pick_table(self) -> None:
        if name := await self.app.push_screen_wait(PickList("Which table?", self._names)):
            self._boxes["Table"].value = one_line(name.replace(";", "\\;")).plain
            self._run()

    @work(exclusive=True, group="dialog")
    @reported
    async def action_saved(self) -> None:
        if not (saved := await self._session.call(lambda pincite: pincite.saved_queries())):
            raise UsageError("You have no saved queries. Ctrl+S saves this one.")
        choices = [
            one_line(name, "bold") + one_line(f" · {pivot_words(pivot)}", MUTED).pad_left(1)
            for name, pivot in saved.items()
        ]
        if (at := await self.app.push_screen_wait(Choose("Run which query?", choices))) is not None:
            self._load(list(saved.values())[at])

    @work(exclusive=True, group="dialog")
    @reported
    async def action_save(self) -> None:
        if (result := self._result) and (name := await self.app.push_screen_wait(Prompt("Save the query", "Its name"))):
            await self._session.call(lambda pincite: pincite.save_query(name, result.pivot))
            tell(self, f"Saved the query as {name}")

    @work(exclusive=True, group="dialog")
    @reported
    async def action_export(self) -> None:
        from pincite.service.exports.queries import export_query

        if (result := self._result) and (
            path := await self.app.push_screen_wait(SaveAs("Export the result and its rows", "query", FORMATS))
        ):
            await self._session.call(lambda pincite: export_query(pincite, result, path))
            tell(self, f"Saved {path}")

    @work(exclusive=True, group="dialog")
    @reported
    async def action_roles(self) -> None:
        tables = self._listed("Table")[:1]
        ledger = await self._session.call(lambda pincite: pincite.column_roles(tables))
        if roles := await self.app.push_screen_wait(EditRoles(ledger)):
            await self._session.call(lambda pincite: pincite.column_roles(tables, roles))
            self._run()


def _figure(text: str) -> Text:
    figure = cell(text)
    figure.justify = "right"
    return figure


class EditRoles(Dialog[dict[str, str]]):
    DEFAULT_CSS = """
    EditRoles #dialog { width: 96%; max-width: 110; overflow-y: auto; }
    EditRoles .field > Static { width: 1fr; margin-left: 1; color: $text-muted; text-wrap: nowrap; }
    """
    HINT = "tab next column · enter choose · esc cancel"
    AUTO_FOCUS = "Select"

    def __init__(self, ledger: Ledger) -> None:
        super().__init__("The role of each column, in this file and all like it", "Keep")
        self._ledger, self._given = ledger, dict(ledger.given)
        self._selects: dict[int, Select[str]] = {}

    def fields(self) -> Iterable[Widget]:
        for at, (column, (name, kind, _, values)) in enumerate(
            zip(self._ledger.columns, column_rows(self._ledger), strict=True)
        ):
            if not column.is_derived:
                given = self._given.get(at, "auto")
                roles = dict.fromkeys(("auto", given, "date:dmy", "date:mdy", *ROLES))
                read_as = "auto" if at in self._given else f"auto: {column.role or column.kind}"
                options = [(read_as if role == "auto" else role, role) for role in roles]
                self._selects[at] = Select(options, allow_blank=False, value=given, compact=True)
                yield Horizontal(
                    Label(one_line(name)), self._selects[at], Static(one_line(values or kind)), classes="field"
                )

    def result(self) -> dict[str, str]:
        chosen = {at: select.selection or "auto" for at, select in self._selects.items()}
        return {
            self._ledger.columns[at].name: role for at, role in chosen.items() if role != self._given.get(at, "auto")
        }
