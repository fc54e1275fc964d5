"""The documents, their cards and their state."""

from collections.abc import Sequence
from pathlib import Path
from typing import ClassVar

from rich.text import Text
from textual import work
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical
from textual.content import Content
from textual.message import Message
from textual.widgets import Input, Select, Static

from pincite.domain.answers import Citation
from pincite.service.display import browsing
from pincite.service.display.browsing import Entry
from pincite.service.display.links import link
from pincite.tui.controls import FittedTable
from pincite.tui.dialogs import Choose, Confirm
from pincite.tui.forms import Addition, CorrectCard
from pincite.tui.literal import MUTED, cell, counted, file_name, lines, one_line, tell
from pincite.tui.session import Session, reported
from pincite.tui.turn import Cited

_COLUMNS = {"Document": 0, "Company or parties": 0, "Kind": 16, "Period": 10, "Pages": 5, "State": 15}
_ALL = (Content("All collections"), "")
_MOST_ROWS = 500


class Library(Vertical):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("a", "app.add_folder", "Add"),
        Binding("f,slash,ctrl+f", "filter", "Filter"),
        Binding("q", "ask_within", "Ask in it", tooltip="Ask about this document only"),
        Binding("c", "correct", "Card", tooltip="Correct the company or period"),
        Binding("r", "rescan", "Re-scan", tooltip="Look for new, changed and deleted files"),
        Binding("x,delete", "remove", "Remove"),
        Binding("X", "remove(True)", "Remove the collection", show=False),
        Binding("l", "link", "Link an amendment", show=False),
        Binding("m", "amendments", "Amendments", show=False),
        Binding("down", "to_table", show=False),
    ]

    class Changed(Message):
        pass

    class Rescan(Message):
        def __init__(self, additions: Sequence[Addition]) -> None:
            super().__init__()
            self.additions = additions

    class AskWithin(Message):
        def __init__(self, document: str) -> None:
            super().__init__()
            self.document = document

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._shelf: Sequence[Entry] = ()
        self._listed: list[Entry] = []
        self.table = FittedTable(_COLUMNS, dropped_first=("Kind", "Pages", "Company or parties"))
        self._filter = Input(placeholder="Filter by name, company, year or state", compact=True)
        self._collection = Select([_ALL], allow_blank=False, compact=True)
        self._count, self._card = Static(classes="count"), Static(id="card")

    def compose(self) -> ComposeResult:
        yield Horizontal(self._filter, self._collection, self._count, classes="filters")
        yield self.table
        yield self._card

    def show(self, shelf: Sequence[Entry]) -> None:
        self._shelf = shelf
        names, chosen = sorted({entry.collection for entry in shelf}), self._collection.selection
        with self.prevent(Select.Changed):
            self._collection.set_options([_ALL, *((one_line(name), name) for name in names)])
            self._collection.value = chosen if chosen in names else ""
        self._list()

    def _list(self) -> None:
        current = self._entry.name if self._entry else ""
        matching = browsing.filtered(self._shelf, self._filter.value, self._collection.selection or "")
        self._listed = matching[:_MOST_ROWS]
        cursor = next((index for index, entry in enumerate(self._listed) if entry.name == current), 0)
        self.table.fill([self._row(entry) for entry in self._listed], cursor)
        part = f"{len(self._listed)} of " if len(self._listed) < len(self._shelf) else ""
        self._count.update(part + counted(len(self._shelf), "file"))
        self.on_data_table_row_highlighted()

    def _row(self, entry: Entry) -> list[Text]:
        name = cell(file_name(entry.name))
        if not (document := entry.document):
            return [name, cell(entry.problem, "italic"), Text(), Text(), Text(), cell("✕ failed", "bold #d9534f")]
        card, pages = document.card, Text(f"{document.pages:>5}")
        parties = cell("; ".join(card.parties or card.people))
        return [name, parties, cell(card.kind), cell(browsing.period(card)), pages, cell(entry.state)]

    @property
    def _entry(self) -> Entry | None:
        row = self.table.cursor_row
        return self._listed[row] if 0 <= row < len(self._listed) else None

    def on_data_table_row_highlighted(self) -> None:
        if not (entry := self._entry):
            advice = "No file matches the filter." if self._shelf else "The library is empty. Press a to add a folder."
            self._card.update(advice)
            return
        about = []
        if document := entry.document:
            card = document.card
            facts = (
                card.kind,
                *card.parties,
                *card.people,
                *card.aliases,
                browsing.period(card),
                counted(document.pages, "page"),
            )
            about = [one_line(card.title, "bold"), one_line(" · ".join(filter(None, facts)))]
        notes = one_line(" ".join(entry.notes), "$text-warning" if document else "$text-error")
        self._card.update(lines(one_line(entry.name, MUTED), *about, notes))

    def on_data_table_row_selected(self) -> None:
        if self._entry and self._entry.document:
            self.post_message(Cited([Citation(self._entry.name, 1)], 1))

    def on_input_changed(self) -> None:
        self._list()

    def on_input_submitted(self) -> None:
        self.table.focus()

    def on_select_changed(self) -> None:
        self._list()
        if self.has_focus_within:
            self.table.focus()

    @work(exclusive=True, group="dialog")
    @reported
    async def action_link(self) -> None:
        if not (self._entry and self._entry.document):
            return
        name = self._entry.name
        agreements = [
            e.name for e in self._shelf if e.document and e.document.card.kind == "contract" and e.name != name
        ]
        choices = [one_line("It amends nothing", "italic"), *map(one_line, agreements)]
        if (
            chosen := await self.app.push_screen_wait(Choose(f"What does {file_name(name)} amend?", choices))
        ) is not None:
            await self._session.call(lambda pincite: link(pincite, name, agreements[chosen - 1] if chosen else None))
            tell(self, "The link is saved.")
            self.post_message(self.Changed())

    @work(exclusive=True, group="dialog")
    @reported
    async def action_amendments(self) -> None:
        from pincite.tui.amendments import Changes

        if self._entry and self._entry.document:
            name = self._entry.name
            self.app.push_screen(Changes(self._session, await self._session.call(lambda p: p.amendments(name))))

    def action_filter(self) -> None:
        self._filter.focus()

    def action_to_table(self) -> None:
        self.table.focus()

    def action_ask_within(self) -> None:
        if self._entry and self._entry.document:
            self.post_message(self.AskWithin(self._entry.name))

    @work(exclusive=True, group="dialog")
    @reported
    async def action_correct(self) -> None:
        if not self._entry or not (document := self._entry.document):
            return
        if card := await self.app.push_screen_wait(CorrectCard(document.name, document.card)):
            await self._session.call(lambda pincite: pincite.correct_card(document.name, card))
            tell(self, "The card is corrected.")
            self.post_message(self.Changed())

    @work(exclusive=True, group="dialog")
    @reported
    async def action_rescan(self) -> None:
        folders: dict[str, Path] = await self._session.call(lambda pincite: pincite.collections())
        chosen = self._collection.selection
        if additions := [Addition(folder, name) for name, folder in folders.items() if chosen in ("", name)]:
            self.post_message(self.Rescan(additions))
        else:
            tell(self, "There is no folder that you may re-scan.")

    @work(exclusive=True, group="dialog")
    @reported
    async def action_remove(self, whole_collection: bool = False) -> None:
        if not (entry := self._entry):
            return
        names = [e.name for e in self._shelf if e.collection == entry.collection] if whole_collection else [entry.name]
        what = f"the {counted(len(names), 'file')} of {entry.collection}" if whole_collection else entry.name
        question = (
            f"Remove {what} from the library?\n\nYour own files stay where they are, so a re-scan adds them again."
        )
        if await self.app.push_screen_wait(Confirm("Remove", question, "Remove")):
            await self._session.call(
                lambda pincite: pincite.remove(names, confirm=lambda found: set(found) <= set(names))
            )
            tell(self, f"Removed {what}.")
            self.post_message(self.Changed())
